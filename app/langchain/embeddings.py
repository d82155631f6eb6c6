"""The default embedder, or another by name, for LangChain."""

from langchain_core.embeddings import Embeddings

from pincite.chunking.hub import DEFAULT_MODEL
from pincite.indexing.models.embedders import EARLIER_ALIASES, embedder_name, load_embedder


class PinciteEmbeddings(Embeddings):
    """The default embedder, or another by name. A text past the model's limit is embedded in parts."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        # A vector store does not record its model, so no alias may come to mean another.
        self.model = embedder_name(EARLIER_ALIASES.get(model, model))
        self.named_embedder = load_embedder(self.model)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self.named_embedder.embed_documents(texts)

    def embed_query(self, text: str) -> list[float]:
        return self.named_embedder.embed_query(text)

"""An index's embedder and chunk settings, and the chunking that follows from them."""

from dataclasses import dataclass

from pincite.chunking import CHUNKER_VERSION, Chunk, chunk
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL
from pincite.indexing.embedders import Embeddings, chunk_limits
from pincite.indexing.errors import EmbedderError
from pincite.loader import PARSER_VERSION
from pincite.loader.document import Document


@dataclass(slots=True, frozen=True)
class Settings:
    """`max_tokens` and `tokenizer` default to the embedder's own."""

    embedder: str = DEFAULT_MODEL
    max_tokens: int | None = None
    overlap: int = 0
    tokenizer: str | None = None

    @property
    def recipe(self) -> str:
        """Files that were read by another recipe are read again."""
        return f"{PARSER_VERSION} {CHUNKER_VERSION} {self.max_tokens} {self.overlap} {self.tokenizer}"

    def chunks(self, document: Document, embedder: Embeddings | None) -> list[Chunk]:
        """The document's chunks, none of which the embedder would cut short."""
        limits = chunk_limits(embedder)
        if not limits:
            max_tokens = self.max_tokens or DEFAULT_MAX_TOKENS
            return chunk(document, max_tokens=max_tokens, overlap=self.overlap, tokenizer=self.tokenizer)
        tokenizer, limit = limits
        if self.tokenizer or (self.max_tokens or 0) > limit:
            raise EmbedderError(
                f"{self.embedder} reads at most {limit} tokens, counted by its own tokenizer; "
                "give no other tokenizer and no higher limit"
            )
        max_tokens = self.max_tokens or min(limit, DEFAULT_MAX_TOKENS)
        return chunk(document, max_tokens=max_tokens, overlap=self.overlap, tokenizer=tokenizer)

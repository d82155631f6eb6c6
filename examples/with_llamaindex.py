"""Pincite's chunks in LlamaIndex, and a quote checked against what it retrieves.

pip install llama-index-core
python examples/with_llamaindex.py
"""

from pathlib import Path

from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.schema import TextNode

import pincite
from pincite.langchain import PinciteEmbeddings

MODEL = PinciteEmbeddings()


class LocalEmbedding(BaseEmbedding):
    """Any of LlamaIndex's embedding models will do. This one needs no key."""

    def _get_text_embedding(self, text):
        return MODEL.embed_documents([text])[0]

    def _get_query_embedding(self, query):
        return MODEL.embed_query(query)

    async def _aget_query_embedding(self, query):
        return MODEL.embed_query(query)


chunks = pincite.chunk(pincite.load(Path(__file__).parent / "report.pdf"))
# The text has its title and headings already, so the template leaves the metadata out.
nodes = [
    TextNode(id_=one.uuid, text=one.embed_text, metadata=one.metadata, text_template="{content}")
    for one in chunks
]
retriever = VectorStoreIndex(nodes, embed_model=LocalEmbedding()).as_retriever(similarity_top_k=5)
print(pincite.cite("burst mains fell from 212 to 164", among=retriever.retrieve("How many mains burst?")))

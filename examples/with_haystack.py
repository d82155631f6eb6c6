"""Pincite's chunks in Haystack, and a quote checked against what it retrieves.

pip install haystack-ai
python examples/with_haystack.py
"""

from pathlib import Path

from haystack import Document
from haystack.document_stores.in_memory import InMemoryDocumentStore

import pincite

chunks = pincite.chunk(pincite.load(Path(__file__).parent / "report.pdf"))
store = InMemoryDocumentStore()
store.write_documents([Document(id=one.uuid, content=one.embed_text, meta=one.metadata) for one in chunks])

print(pincite.cite("burst mains fell from 212 to 164", among=store.bm25_retrieval("burst mains", top_k=3)))

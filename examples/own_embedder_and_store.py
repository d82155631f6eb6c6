"""Pincite's chunks with an embedder and a vector store of your own. Their boxes survive the trip.

python examples/own_embedder_and_store.py
"""

import re
import zlib
from pathlib import Path

from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

import pincite
from pincite.langchain import PinciteLoader, locations

FOLDER = Path(__file__).parent
QUESTION = "thermocouples sealed into asphalt"


class HashedWords(Embeddings):
    """Any LangChain `Embeddings` will do. This one needs no model: it notes which words a text has."""

    def embed_query(self, text):
        found = {zlib.crc32(word.encode()) % 1024 for word in re.findall(r"\w+", text.lower())}
        return [float(bucket in found) for bucket in range(1024)]

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


# Your embedder in Pincite's index. Set `max_tokens`, and `tokenizer`, to suit your model.
with pincite.Index(".pincite-own", embedder=HashedWords(), max_tokens=200) as index:
    index.sync(FOLDER)
    chunk = index.search(QUESTION, mode="vector")[0].chunk
    print("Pincite's index:", chunk.headings[-1], chunk.locations[0])

# Your embedder in any LangChain vector store.
store = InMemoryVectorStore(HashedWords())
store.add_documents(PinciteLoader(FOLDER, max_tokens=200).load())
(passage,) = store.similarity_search(QUESTION, k=1)
print("Your own store:", passage.metadata["headings"].split(" > ")[-1], locations(passage)[0])

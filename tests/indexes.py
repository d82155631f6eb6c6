"""PDFs and an instant embedder for tests of the index."""

import re
import socket
import zlib

import numpy as np

from tests.pdfs import PROSE, Pdf

TOPICS = dict(
    zip(
        ["Sources", "Settling", "Filters", "Chlorine", "Pumping", "Leaks", "Testing", "Drought", "Billing"],
        PROSE,
        strict=True,
    )
)


class WordEmbeddings:
    """Counts words in buckets, and keeps the texts that it was asked for."""

    def __init__(self, model="words"):
        self.model = model
        self.texts = []

    def embed_documents(self, texts):
        self.texts += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        buckets = [zlib.crc32(word.encode()) % 128 for word in re.findall(r"\w+", text.lower())]
        return np.bincount([0, *buckets], minlength=128).astype(float).tolist()


def write_pdf(path, sections):
    """One page and one chunk for each heading of `sections`, a dictionary or names from `TOPICS`."""
    if not isinstance(sections, dict):
        sections = {name: TOPICS[name] for name in sections}
    pdf = Pdf()
    for number, (heading, text) in enumerate(sections.items()):
        page = pdf.page()
        page.prose(page.heading(150 + 20 * number, heading), text, f"More on {heading.lower()}: {text}")
    pdf.to_bytes()
    pdf.file.set_metadata({"title": "Waterworks Manual"})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pdf.to_bytes())
    return path


def contents(index):
    """All that a user can see of an index."""
    hits = [(hit.chunk.id, round(hit.score, 3)) for hit in index.search("water in the pipes", k=100)]
    return index.files(), index.chunks(), hits


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def chroma_metadata(folder):
    """The metadata of the records in an index's own collection, as a user of Chroma would read it."""
    import chromadb

    settings = chromadb.Settings(anonymized_telemetry=False)
    with chromadb.PersistentClient(folder / "vectors.chroma", settings) as client:
        return client.get_collection("pincite").get()["metadatas"]


def ids_in_chroma(folder):
    return sorted(record["id"] for record in chroma_metadata(folder))

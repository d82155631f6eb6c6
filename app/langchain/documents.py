"""LangChain's documents: their ids and metadata."""

import json
import re
import uuid
from collections.abc import Iterable, Mapping

from langchain_core.documents import Document

import pincite
from pincite.chunking import Chunk
from pincite.loader.model.geometry import Location, location_values, read_locations
from pincite.loader.pdf.metadata import INFO_KEYS

Metadata = dict[str, str | int | float]

_MEMORY_ADDRESS = re.compile(r" at 0x\w+")
# Stores such as Qdrant take only UUIDs as ids. To change this is to change every document's id.
_CHUNK_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "pincite:chunk")
_KEYS_OF_A_SAVE = ("digest", "moddate", "creationdate")  # these differ between saves of the same content


def locations(document: Document) -> list[Location]:
    """Where a chunk or element is printed, also after a trip through a vector store. Pages count from 1."""
    return read_locations(json.loads(document.metadata.get("locations", "[]")))


def content_key(document: Document) -> str:
    """A `key_encoder` for LangChain's `index`, with which a PDF that is only saved again embeds nothing."""
    metadata = {key: value for key, value in document.metadata.items() if key not in _KEYS_OF_A_SAVE}
    text = json.dumps([document.page_content, metadata], sort_keys=True, default=stable_text)
    return str(uuid.uuid5(_CHUNK_NAMESPACE, text))


def stable_text(value: object) -> str:
    """Text for a value that JSON lacks, which is the same in every run."""
    if isinstance(value, set | frozenset):
        return str(sorted(map(str, value)))
    return _MEMORY_ADDRESS.sub("", str(value))


def file_metadata(pdf: pincite.Document, source: str) -> Metadata:
    """The keys of `PyPDFLoader` and `PyMuPDFLoader`, and the file's SHA-256."""
    about = pdf.metadata
    return {name: getattr(about, name) for name in INFO_KEYS} | {
        "source": source,
        "file_path": source,
        "digest": pdf.digest,
        "total_pages": pdf.page_count,
        "format": f"PDF {about.pdf_version}",
        "creationdate": about.created,
        "moddate": about.modified,
    }


def place(headings: Iterable[str], boxes: list[Location], label: str) -> Metadata:
    """The keys that say where a chunk or element is. `page` counts from 0, as in other loaders."""
    return {
        "page": min(box.page for box in boxes) - 1,
        "page_label": label,
        "headings": " > ".join(headings),
        "locations": json.dumps(location_values(boxes)),
    }


def chunk_document(one: Chunk, shared: Mapping[str, str | int | float]) -> Document:
    """The chunk with its own metadata over what its file's documents share."""
    own: Metadata = {"source": one.source, "title": one.title, "tokens": one.tokens, "chunk_id": one.id}
    own |= {"digest": one.digest, "text_length": len(one.text)}
    if one.unsure:
        own["unsure"] = one.unsure
    return Document(
        one.embed_text,
        id=str(uuid.uuid5(_CHUNK_NAMESPACE, one.id)),
        metadata={**shared, **own, **place(one.headings, one.locations, one.page_labels[0])},
    )

"""LangChain's documents of chunks, and what those of one file share."""

import json
import re
import uuid
from collections.abc import Mapping

from langchain_core.documents import Document

import pincite
from pincite.chunking.model import UUID_NAMESPACE, Chunk, Metadata
from pincite.loader.model.geometry import Location, read_locations
from pincite.loader.pdf.metadata import INFO_KEYS

_MEMORY_ADDRESS = re.compile(r" at 0x\w+")
_KEYS_OF_A_SAVE = ("digest", "moddate", "creationdate")  # these differ between saves of the same content


def locations(document: Document) -> list[Location]:
    """Where a chunk or element is printed, also after a trip through a vector store. Pages count from 1."""
    return read_locations(json.loads(document.metadata.get("locations", "[]")))


def content_key(document: Document) -> str:
    """A `key_encoder` for LangChain's `index`, with which a PDF that is only saved again embeds nothing."""
    metadata = {key: value for key, value in document.metadata.items() if key not in _KEYS_OF_A_SAVE}
    text = json.dumps([document.page_content, metadata], sort_keys=True, default=stable_text)
    return str(uuid.uuid5(UUID_NAMESPACE, text))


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


def chunk_document(one: Chunk, shared: Mapping[str, object]) -> Document:
    """The chunk with its own metadata over what its file's documents share."""
    return Document(one.embed_text, id=one.uuid, metadata={**shared, **one.metadata})

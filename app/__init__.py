"""Load PDFs into structured elements, chunk and search them, and cite the exact lines."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pincite.loader import Document, find_pdfs, load, load_many
from pincite.loader.annotated import annotated_pdf
from pincite.loader.elements import (
    Caption,
    Cell,
    Element,
    Footnote,
    Heading,
    Image,
    ListBlock,
    ListItem,
    Row,
    Table,
)
from pincite.loader.errors import (
    DamagedPdfError,
    DownloadError,
    EmptyFileError,
    LoadError,
    NotPdfError,
    PageRangeError,
    PasswordError,
    PinciteError,
    UnreadableFileError,
)
from pincite.loader.geometry import Box, Location, to_top_left

if TYPE_CHECKING:
    from pincite.chunking import Chunk, chunk
    from pincite.indexing import Hit, Index

__all__ = [
    "Box", "Caption", "Cell", "Chunk", "DamagedPdfError", "Document", "DownloadError", "Element",
    "EmptyFileError", "Footnote", "Heading", "Hit", "Image", "Index", "ListBlock", "ListItem", "LoadError",
    "Location", "NotPdfError", "PageRangeError", "PasswordError", "PinciteError", "Row", "Table",
    "UnreadableFileError", "annotated_pdf", "chunk", "find_pdfs", "load", "load_many", "to_top_left",
]  # fmt: skip

# Imported on first use, so that loading a PDF does not wait for tokenizers and databases.
_LAZY = {"Chunk": "chunking", "chunk": "chunking", "Hit": "indexing", "Index": "indexing"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module 'pincite' has no attribute {name!r}")
        return getattr(import_module(f"pincite.{_LAZY[name]}"), name)

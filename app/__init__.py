"""Load PDFs into structured elements, chunk and search them, and cite the exact lines."""

# Before PyMuPDF, which loads the system's C++ library; conda's SQLite needs its own, newer one.
import sqlite3  # noqa: F401
from typing import TYPE_CHECKING

from pincite.loader import Document, Limits, LoadOptions, convert_many, find_pdfs, load, load_many
from pincite.loader.export.highlight import highlight_pdf, highlight_png
from pincite.loader.model.elements import (
    Caption,
    Cell,
    Chart,
    Element,
    Footnote,
    Heading,
    Image,
    ListBlock,
    ListItem,
    Row,
    Table,
)
from pincite.loader.model.errors import (
    ChangedFileError,
    CrashError,
    DamagedPdfError,
    DocumentJsonError,
    DownloadError,
    EmptyFileError,
    EndpointError,
    LabelNotFoundError,
    LimitError,
    LoadError,
    NotPdfError,
    PageRangeError,
    PasswordError,
    PinciteError,
    SectionNotFoundError,
    UnreadableFileError,
    UnreadPageError,
    WriteError,
)
from pincite.loader.model.geometry import Box, Location, to_top_left
from pincite.loader.model.lazy_names import lazy_names
from pincite.loader.model.records import Annotation, Field, Link
from pincite.loader.model.report import Report

if TYPE_CHECKING:
    from pincite.chunking import Chunk, chunk
    from pincite.chunking.citing import cite, evidence
    from pincite.forms import FormTable, read_forms
    from pincite.indexing import Hit, Index
    from pincite.loader.citation import Citation, Evidence
    from pincite.loader.export.annotated import annotated_pdf
    from pincite.loader.export.inspection import inspect
    from pincite.loader.query.diff import Change, diff
    from pincite.loader.query.regions import Region
    from pincite.loader.query.sections import Section

__all__ = [
    "Annotation", "Box", "Caption", "Cell", "Change", "ChangedFileError", "Chart", "Chunk", "Citation",
    "CrashError", "DamagedPdfError", "Document", "DocumentJsonError", "DownloadError", "Element",
    "EmptyFileError", "EndpointError", "Evidence", "Field", "Footnote", "FormTable", "Heading", "Hit",
    "Image", "Index", "LabelNotFoundError", "LimitError", "Limits", "Link", "ListBlock", "ListItem",
    "LoadError", "LoadOptions", "Location", "NotPdfError", "PageRangeError", "PasswordError", "PinciteError",
    "Region", "Report", "Row", "Section", "SectionNotFoundError", "Table", "UnreadPageError",
    "UnreadableFileError", "WriteError", "annotated_pdf", "chunk", "cite", "convert_many", "diff", "evidence",
    "find_pdfs", "highlight_pdf", "highlight_png", "inspect", "load", "load_many", "read_forms",
    "to_top_left",
]  # fmt: skip

if not TYPE_CHECKING:
    # Imported on first use, so that loading a PDF waits for nothing that it does not need.
    __getattr__ = lazy_names(
        __name__,
        {
            "pincite.chunking": "Chunk chunk",
            "pincite.forms": "FormTable read_forms",
            "pincite.indexing": "Hit Index",
            "pincite.chunking.citing": "cite evidence",
            "pincite.loader.citation": "Citation Evidence",
            "pincite.loader.export.annotated": "annotated_pdf",
            "pincite.loader.export.inspection": "inspect",
            "pincite.loader.query.diff": "Change diff",
            "pincite.loader.query.regions": "Region",
            "pincite.loader.query.sections": "Section",
        },
    )


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

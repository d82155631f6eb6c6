"""The corpus's format: a PDF beside a JSON file that lists its blocks in reading order.

Furniture comes first on its page, and footnotes last. "Chapter 2" and its title are one heading. Chart titles
and a filing's risk factors count as headings. Subtitles, authors, addresses, dates and index entries are
paragraphs. References and untitled clauses are list items.
"""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import pymupdf

Role = Literal[
    "title",
    "heading",
    "paragraph",
    "list_item",
    "caption",
    "note",
    "code",
    "formula",
    "furniture",
    "contents",
    "table",
    "figure",
]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Block:
    """A piece of text as printed, and its role. Pages count from 1; a box is in points from the top left."""

    role: Role
    text: str
    level: int | None = None
    run_in: bool | None = None
    page: int | None = None
    box: Box | None = None
    table: int | None = None  # rows of one table on a page have the same number
    header: bool | None = None  # of a table's row


@dataclass(frozen=True)
class Truth:
    """What is known of one PDF. It is `complete` if the blocks hold all of its text."""

    source: str
    kind: str
    language: str
    complete: bool
    blocks: Sequence[Block]


def save(out: Path, name: str, pdf: pymupdf.Document, truth: Truth) -> None:
    """Write a PDF and its truth, without the bookmarks, tags and links that would give the truth away."""
    for key in ("Outlines", "StructTreeRoot", "MarkInfo", "Names", "Dests"):
        pdf.xref_set_key(pdf.pdf_catalog(), key, "null")
    for number in range(len(pdf)):
        pdf.xref_set_key(pdf.page_xref(number), "Annots", "null")
    folder = out / truth.source
    folder.mkdir(parents=True, exist_ok=True)
    pdf.save(folder / f"{name}.pdf", garbage=1, deflate=True, no_new_id=True)
    record = asdict(truth, dict_factory=lambda items: {k: v for k, v in items if v is not None})
    (folder / f"{name}.json").write_text(json.dumps(record, ensure_ascii=False), encoding="utf-8")


def letters(text: str) -> str:
    """The letters and digits of a text in lower case, for comparing it with what a page prints."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))

"""Loads one PDF."""

import re
from collections.abc import Iterable

import pymupdf

from pincite.loader.document import Document, Page
from pincite.loader.errors import PageRangeError
from pincite.loader.layout.assemble import assemble
from pincite.loader.layout.furniture import printed_numbers
from pincite.loader.layout.page import PageLayout, analyse_page
from pincite.loader.metadata import page_labels, read_metadata, read_outline
from pincite.loader.mupdf_reader import read_page
from pincite.loader.report import Report
from pincite.loader.source import Source, name_of, open_pdf, read_bytes
from pincite.loader.struct_tree import is_tagged, tags_headings

# Raise this whenever the same file would load differently, so that indexes read their files again.
PARSER_VERSION = 1

Pages = str | int | Iterable[int] | None
_RANGE = re.compile(r"\s*(\d+)\s*(?:(-)\s*(\d*)\s*)?")


def load(
    source: Source, *, pages: Pages = None, password: str | None = None, use_struct_tree: bool | None = None
) -> Document:
    """Loads a PDF from a path, bytes or a binary file.

    `pages` are numbers from 1, or text such as "1-3,7". `use_struct_tree` forces the use of a tagged PDF's
    structure, or of layout analysis; by default the tags are used on each page where they are sound.
    """
    name = name_of(source)
    with open_pdf(read_bytes(source), name, password) as pdf:
        numbers = select_pages(pages, pdf.page_count, name)
        return make_document(pdf, name, read_pages(pdf, numbers, use_struct_tree))


def parse_ranges(text: str) -> list[range]:
    """ "1-3,7" as ranges; "5-" runs to the end."""
    ranges = []
    for part in text.split(","):
        match = _RANGE.fullmatch(part)
        if not match or not 0 < int(match[1]) <= int(match[3] or match[1]):
            raise ValueError(f"pages must look like 1-3,7 and count from 1, not {text!r}")
        ranges.append(range(int(match[1]), int(match[3] or (10**9 if match[2] else match[1])) + 1))
    return ranges


def select_pages(pages: Pages, count: int, name: str) -> list[int]:
    if pages is None:
        return list(range(1, count + 1))
    wanted = (
        parse_ranges(pages) if isinstance(pages, str) else [{pages} if isinstance(pages, int) else set(pages)]
    )
    if any(0 in part for part in wanted):
        raise ValueError("pages count from 1")
    numbers = [number for number in range(1, count + 1) if any(number in part for part in wanted)]
    if not numbers:
        raise PageRangeError(name, f"has {count} page{'s' * (count != 1)}, and none of those asked for")
    return numbers


def read_pages(pdf: pymupdf.Document, numbers: list[int], use_struct_tree: bool | None) -> list[PageLayout]:
    with_tags = is_tagged(pdf) and (tags_headings(pdf) if use_struct_tree is None else use_struct_tree)
    marks = (read_page(pdf[number - 1], with_tags=with_tags) for number in numbers)
    return [analyse_page(page, force_tags=bool(use_struct_tree)) for page in marks]


def make_document(pdf: pymupdf.Document, name: str, layouts: list[PageLayout]) -> Document:
    outline = read_outline(pdf)
    blocks = [layout.blocks for layout in layouts]
    elements = assemble(blocks, outline)
    labels = page_labels(pdf) or printed_numbers(blocks)
    return Document(
        source=name,
        page_count=pdf.page_count,
        pages=[Page(p.number, labels.get(p.number) or str(p.number), p.width, p.height) for p in layouts],
        elements=elements,
        metadata=read_metadata(pdf),
        outline=outline,
        is_tagged=is_tagged(pdf),
        report=Report([layout.report for layout in layouts]),
    )

"""Loads one PDF."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from pincite.loader.document import Document
from pincite.loader.errors import PageRangeError, UnreadPageError
from pincite.loader.finishing import make_document
from pincite.loader.images import export_images
from pincite.loader.ocr import DEFAULT_LANGUAGE
from pincite.loader.reading import ReaderChoice, ReadOptions, read_pages
from pincite.loader.scans import OcrMode
from pincite.loader.source import PathLike, Source, digest_of, name_of, open_pdf, read_bytes

# Raise this whenever the same file would load differently, so that indexes read their files again.
PARSER_VERSION = 1

Pages = str | int | Iterable[int] | None
_RANGE = re.compile(r"\s*(\d+)\s*(?:(-)\s*(\d*)\s*)?")


def load(
    source: Source,
    *,
    pages: Pages = None,
    password: str | None = None,
    use_struct_tree: bool | None = None,
    ocr: OcrMode = "auto",
    ocr_language: str = DEFAULT_LANGUAGE,
    reader: ReaderChoice = "auto",
    strict: bool = False,
    images: PathLike | None = None,
) -> Document:
    """Loads a PDF from a path, bytes or a binary file.

    `pages` are numbers from 1, or text such as "1-3,7". `password` defaults to $PINCITE_PASSWORD.
    `use_struct_tree` forces the use of a tagged PDF's structure, or of layout analysis; by default the tags
    are used on each page where they are sound. `ocr_language` is Tesseract's, such as "deu" or "eng+fra".
    `strict` fails on any page that is unread or lost. `images` is a folder to export pictures to.
    """
    for option, given, kind in (("ocr", ocr, OcrMode), ("reader", reader, ReaderChoice)):
        if given not in get_args(kind):
            raise ValueError(f"{option} must be one of {', '.join(get_args(kind))}, not {given!r}")
    name, data = name_of(source), read_bytes(source)
    with open_pdf(data, name, password) as file:
        numbers = select_pages(pages, file.pdf.page_count, name)
        results = read_pages(file, numbers, ReadOptions(use_struct_tree, ocr, ocr_language, reader))
        document = make_document(file, results)
        document.digest = digest_of(data)
        if strict and (problems := document.report.problems):
            raise UnreadPageError(name, "; ".join(problems))
        if images is not None:
            export_images(file.pdf, document, Path(images))
        return document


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

"""The boxes of single characters, for the few lines that a citation marks."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

import pymupdf
from more_itertools import map_reduce

from pincite.loader.formats.conversion import has_digest
from pincite.loader.model.errors import LoadError
from pincite.loader.model.geometry import Box, Location, Rect, to_box, to_rect, union
from pincite.loader.pdf.glyphs import read_glyphs
from pincite.loader.pdf.source import Source, name_of, open_pdf, read_bytes
from pincite.loader.pdf.text_page import blocks_of, run_page

_MARGIN = 2  # points


class Character(NamedTuple):
    """A character, and its box on the page as displayed."""

    text: str
    bbox: Box


def read_characters(
    source: Source, digest: str, areas: Iterable[Location], password: str | None = None
) -> dict[int, list[Character]]:
    """The characters in and around the areas, by page and in the order in which they are painted.

    There are none if the file is missing or locked, or if there is a `digest` and its SHA-256 is another.
    """
    boxes = map_reduce(areas, attrgetter("page"), attrgetter("bbox"), union)
    if not boxes:
        return {}
    try:
        data = read_bytes(source)
        if not has_digest(data, digest):
            return {}
        with open_pdf(data, name_of(source), password) as file:
            numbers = [number for number in boxes if 1 <= number <= file.pdf.page_count]
            return {number: _characters_in(file.pdf[number - 1], boxes[number]) for number in numbers}
    except LoadError:
        return {}


def _characters_in(page: pymupdf.Page, area: Box) -> list[Character]:
    height = page.rect.height
    text_page = run_page(page, pymupdf.mupdf.FZ_STEXT_CLIP)
    # PyMuPDF turns only what lies inside this box into Python objects, which is most of the work.
    clip = text_page.m_internal.mediabox
    left, top, right, bottom = to_rect(area, height)
    clip.x0, clip.y0, clip.x1, clip.y1 = left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN
    glyphs = read_glyphs(blocks_of(text_page, with_glyphs=True))
    return [Character(glyph.text, to_box(Rect(*glyph[1:5]), height)) for glyph in glyphs]

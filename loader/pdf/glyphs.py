"""A page's single characters, each with its box."""

from collections.abc import Iterator
from typing import NamedTuple

from pincite.loader.model.page_content import ASCENT, DESCENT
from pincite.loader.pdf.text_page import Data


class Glyph(NamedTuple):
    """A printed character. One on a level line is as tall as that line."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    baseline: float
    size: float
    is_level: bool


def read_glyphs(blocks: list[Data]) -> Iterator[Glyph]:
    """Those of PyMuPDF's raw blocks, in their order and without white space."""
    for block in blocks:
        yield from read_glyphs(block.get("blocks", []))
        for line in block.get("lines", ()):
            yield from _glyphs_of(line)


def _glyphs_of(line: Data) -> Iterator[Glyph]:
    is_level = line["dir"][0] > 0.99
    for span in line["spans"]:
        size = span["size"]
        for character in span["chars"]:
            x0, y0, x1, y1 = character["bbox"]
            baseline = character["origin"][1]
            if is_level:  # fonts often state wrong heights
                y0, y1 = baseline - ASCENT * size, baseline + DESCENT * size
            elif line["wmode"]:  # MuPDF places a vertical font's boxes one glyph too far along
                y0, y1 = y0 - size, y1 - size
            if not character["c"].isspace():
                yield Glyph(character["c"], x0, y0, x1, y1, baseline, size, is_level)

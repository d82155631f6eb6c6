"""What a reader finds on a page: the one interface between readers and layout analysis.

Coordinates here are in points from the top left of the page as displayed, with y growing downwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from pincite.loader.model.formulas import FormulaLine, InkedGlyph
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.outlines import Outline
from pincite.loader.model.report import SetAside
from pincite.loader.model.thresholds import SCAN_SHARE

# Fonts often state wrong heights, so a line's extent above and below its baseline comes from its size.
ASCENT = 0.8
DESCENT = 0.22
SLANTED = 4  # the `rotation` of text that runs along neither edge of the page
BLACK, WHITE = 0, 0xFFFFFF
REDACTED = "[redacted]"  # stands in for words that are blacked out
OCR_FONT = "OCR"
DOUBTFUL = "[?]"  # follows a number that OCR may have misread
_NOWHERE = Rect(0.0, 0.0, 0.0, 0.0)


def contrast(one: int, other: int) -> int:
    """The largest difference between two colours in red, green or blue."""
    return max(abs((one >> bits & 255) - (other >> bits & 255)) for bits in (16, 8, 0))


class Style(NamedTuple):
    font: str
    size: float
    color: int = 0
    bold: bool = False
    italic: bool = False
    mono: bool = False


@dataclass(slots=True, eq=False)
class Tag:
    """A node of the structure tree, under its standard role: "P", "H2", "LI", "TD" and so on."""

    role: str
    parent: "Tag | None"
    children: "list[Tag]" = field(default_factory=list)
    rect: Rect = _NOWHERE
    alt: str = ""


@dataclass(slots=True)
class Span:
    """Text in one style on one baseline. Right-to-left text comes a word a span, in logical order."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    style: Style
    rotation: int = 0  # the writing direction, in quarter turns clockwise from left-to-right
    tag: Tag | None = None
    opens_strike: bool = False  # it is the first word of a passage that is struck out
    closes_strike: bool = False
    formula: FormulaLine | None = None  # then `text` is its LaTeX between dollar signs, and is never cut

    @property
    def rect(self) -> Rect:
        return Rect(self.x0, self.y0, self.x1, self.y1)


class Word(NamedTuple):
    """A glyph or a word and its box, before it has a style: as a reader or OCR first gives it."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float


class Shape(NamedTuple):
    """A painted path. A straight line along an edge of the page counts as a rectangle."""

    x0: float
    y0: float
    x1: float
    y1: float
    is_rect: bool
    stroked: bool
    color: int

    @property
    def rect(self) -> Rect:
        return Rect(self.x0, self.y0, self.x1, self.y1)


@dataclass(slots=True, frozen=True)
class PageContent:
    """`spans` are the visible text, in the order of the structure tree if it was read, else as painted."""

    number: int
    width: float
    height: float
    spans: list[Span] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    images: list[Rect] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    unseen: list[Rect] = field(default_factory=list)  # where words are covered, or lost in their background
    bars: list[Rect] = field(default_factory=list)  # black ones that are part of a scan
    read_outlines: Callable[[], list[Outline]] = list  # slow, and so only for pages that may have charts

    @property
    def rect(self) -> Rect:
        return Rect(0.0, 0.0, self.width, self.height)

    def is_scan(self, picture: Rect) -> bool:
        """Whether the picture is so large that it is a scan of the page."""
        return area_of(picture) >= SCAN_SHARE * area_of(self.rect)

    def on_page(self, rect: Rect) -> Rect:
        """The part of the rectangle that lies on the page."""
        return Rect(max(rect[0], 0), max(rect[1], 0), min(rect[2], self.width), min(rect[3], self.height))


def glyph_span(glyph: InkedGlyph, like: Span) -> Span:
    """The span of a sign or word that was read for a formula, in the style of another."""
    top, bottom = glyph.baseline - ASCENT * glyph.size, glyph.baseline + DESCENT * glyph.size
    if glyph.y1 - glyph.y0 > glyph.size:  # a large sign hangs from its baseline
        top, bottom = glyph.y0, glyph.y1
    text = glyph.text if glyph.in_math_font else glyph.extracted
    return Span(text, glyph.x0, top, glyph.x1, bottom, like.style, 0, like.tag)

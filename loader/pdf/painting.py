"""How a page was painted: what a reader knows, beyond its content, about which text can be seen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from pincite.loader.model.geometry import Rect
from pincite.loader.pdf.glyphs import Glyph

ANY_COLOR = -1  # that of a picture, or of paint through which what is behind it shows


class Paint(NamedTuple):
    """An area that is painted: a fill, a thick stroke or a picture. It starts with a `Shape`'s fields."""

    x0: float
    y0: float
    x1: float
    y1: float
    is_rect: bool  # else it may fill only a part of its box
    stroked: bool  # then it counts as painted last, as its place in the order is not known
    color: int
    spans_before: int


@dataclass(slots=True)
class Painting:
    """Spans are named by their index."""

    paints: list[Paint] = field(default_factory=list)
    unpainted: set[int] = field(default_factory=set)
    stencils: set[int] = field(default_factory=set)  # a gradient or a picture is painted through these
    is_complete: bool = True  # else something that is not listed here may hide any of the text
    glyphs_in: Callable[[Rect], list[Glyph]] = lambda area: []  # reads them, which is slow

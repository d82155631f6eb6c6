"""How a page was painted: what a reader knows, beyond its content, about which text can be seen."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Shape


@dataclass(slots=True)
class Painting:
    """Spans are named by their index. Each fill and picture comes with the count of spans before it."""

    unpainted: set[int] = field(default_factory=set)
    reprinted: set[int] = field(default_factory=set)  # a copy of these was printed later, in the same place
    fills: list[tuple[int, Shape]] = field(default_factory=list)
    pictures: list[tuple[int, Rect]] = field(default_factory=list)
    thick_strokes: list[Rect] = field(default_factory=list)  # and other areas whose letters may not show
    is_complete: bool = True  # else there may be marks on the page that are not listed here
    # Reads the box of each character of the spans, in order and without white space. It is slow.
    glyph_boxes: Callable[[], list[Rect]] = list

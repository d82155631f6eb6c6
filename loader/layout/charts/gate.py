"""Tells from the boxes of a page's shapes whether its paths are worth reading for charts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from operator import itemgetter

from pincite.loader.model.frames import width_of
from pincite.loader.model.page_content import WHITE, Shape, contrast

ColoredBox = tuple[int, ...]  # rounded edges, and a colour

# In points.
THINNEST_BAR = 2.0
LARGEST_MARKER = 14.0
_CELL_GAP = 3
_CELL_INSET = 2
_THICKNESS_STEP = 3  # rounded edges make equal bars differ
_FEWEST_PIECES = 5  # steps of a line that are each a path
_FEWEST_CELLS = 3
_PALEST = 64  # from white; text must stay legible on a table's shading
# From a box, the start, end and sides of a bar that points up, down, left and right.
_WAYS = itemgetter(3, 1, 0, 2), itemgetter(1, 3, 0, 2), itemgetter(2, 0, 1, 3), itemgetter(0, 2, 1, 3)


def may_have_charts(shapes: list[Shape]) -> bool:
    """Whether there is a curve, a line in pieces, or bars of unequal length that start from one line."""
    solid = [s for s in shapes if min(s.x1 - s.x0, s.y1 - s.y0) > THINNEST_BAR and s.color != WHITE]
    if _has_curve([shape for shape in solid if not shape.is_rect]):
        return True
    boxes = without_shading([(round(s.x0), round(s.y0), round(s.x1), round(s.y1), s.color) for s in solid])
    return any(_has_bars(map(way, boxes)) for way in _WAYS)


def _has_curve(curves: list[Shape]) -> bool:
    return len(curves) >= _FEWEST_PIECES or any(width_of(curve) > LARGEST_MARKER for curve in curves)


def without_shading(boxes: list[ColoredBox]) -> list[ColoredBox]:
    """A table's shading is a pale colour that goes on in the next cell, or lies on that of its row."""
    in_rows = sorted({(color, y1, x0, x1, y0) for x0, y0, x1, y1, color in boxes})
    cells = Counter(
        color
        for (color, bottom, _, right, top), (*row, left, _, next_top) in pairwise(in_rows)
        if row == [color, bottom] and left - right <= _CELL_GAP and abs(next_top - top) <= _CELL_INSET
    )
    shades = {color for color, n in cells.items() if n >= _FEWEST_CELLS and contrast(color, WHITE) < _PALEST}
    return [box for box in boxes if box[-1] not in shades]


def _has_bars(bars: Iterable[tuple[int, ...]]) -> bool:
    """The stripes of a table have few lengths."""
    ends: defaultdict[object, dict[int, int]] = defaultdict(dict)
    for start, end, side, other_side in bars:
        ends[start, (other_side - side) // _THICKNESS_STEP][side] = end
    return any(len(set(own.values())) > max(len(own) / 2, 1) for own in ends.values())

"""The boxes of a chunk's own lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from pincite.chunking.blocks import Block, cell_lines
from pincite.loader.elements import LineBox
from pincite.loader.geometry import Location

# In heights of a line.
_WIDEST_GAP = 1.2
_EDGE_TOLERANCE = 2.0
_START, _END = attrgetter("start"), attrgetter("end")


class Span(NamedTuple):
    """`block.text[start:end]`."""

    block: Block
    start: int
    end: int


def locate(spans: Iterable[Span]) -> list[Location]:
    """One box for each run of adjacent lines.

    Lines of two elements share a box only if their edges agree: a box around a wide title and a narrow
    column would take in the next column too.
    """
    found: list[Location] = []
    page, element = 0, None
    left = bottom = right = top = 0.0

    def close() -> None:
        if page:
            found.append(Location(page, (round(left, 2), round(bottom, 2), round(right, 2), round(top, 2))))

    for span in spans:
        for line_page, (x0, y0, x1, y1), _, _ in _lines(span):
            height = min(y1 - y0, x1 - x0)
            adjacent = line_page == page and x0 < right and x1 > left
            adjacent = adjacent and y0 < top and bottom - y1 < _WIDEST_GAP * height and y0 < bottom + height
            if adjacent and span.block.element is not element:
                adjacent = max(abs(x0 - left), abs(x1 - right)) < _EDGE_TOLERANCE * height
            if adjacent:
                left, bottom, right, top = min(left, x0), min(bottom, y0), max(right, x1), max(top, y1)
            else:
                close()
                page, left, bottom, right, top = line_page, x0, y0, x1, y1
            element = span.block.element
    close()
    return found


def _lines(span: Span) -> list[LineBox]:
    block, start, end = span
    if end - start == len(block.text):
        return block.lines
    lines = cell_lines(block.row) if block.row else block.lines
    return (
        lines[bisect_right(lines, start, key=_END) : bisect_left(lines, end, key=_START)] or block.lines[:1]
    )

"""Reading frames. Layout analysis sees all text as running left to right, with lines going down.

Sideways, vertical and right-to-left pages are turned or mirrored into such a frame, and results turned back.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Protocol, TypeVar

from pincite.loader.model.geometry import Box, Rect
from pincite.loader.model.page_content import SLANTED, Shape, Span


class Boxed(Protocol):
    @property
    def x0(self) -> float: ...
    @property
    def y0(self) -> float: ...
    @property
    def x1(self) -> float: ...
    @property
    def y1(self) -> float: ...


class Worded(Protocol):
    @property
    def text(self) -> str: ...


B = TypeVar("B", bound=Boxed)
T = TypeVar("T")
_LEVEL = 0.55  # of the lower item's height; items that share so much are on one row
BY_X, BY_TOP, BY_BOTTOM = attrgetter("x0"), attrgetter("y0"), attrgetter("y1")


def width_of(item: Boxed) -> float:
    return item.x1 - item.x0


def height_of(item: Boxed) -> float:
    return item.y1 - item.y0


def middle_x(item: Boxed) -> float:
    return (item.x0 + item.x1) / 2


def middle_y(item: Boxed) -> float:
    return (item.y0 + item.y1) / 2


def gap_between(one: Boxed, other: Boxed) -> float:
    """From side to side. It is negative where one is over the other."""
    return max(one.x0 - other.x1, other.x0 - one.x1)


def joined_text(items: Iterable[Worded], separator: str = " ") -> str:
    return separator.join([item.text for item in items])


def around(items: Sequence[Boxed]) -> Rect:
    """The smallest rectangle around the items."""
    first = items[0]
    x0, y0, x1, y1 = first.x0, first.y0, first.x1, first.y1
    for item in items:  # several times faster than `min` and `max`
        if item.x0 < x0:
            x0 = item.x0
        if item.y0 < y0:
            y0 = item.y0
        if item.x1 > x1:
            x1 = item.x1
        if item.y1 > y1:
            y1 = item.y1
    return Rect(x0, y0, x1, y1)


def is_inside(item: Boxed, rect: Rect, margin: float = 0.0) -> bool:
    """Whether the item's centre lies in the rectangle."""
    return (
        rect[1] - margin <= (item.y0 + item.y1) / 2 <= rect[3] + margin
        and rect[0] - margin <= (item.x0 + item.x1) / 2 <= rect[2] + margin
    )


def shares_width(one: Boxed, other: Boxed) -> bool:
    """Whether one is over the other, wholly or in part."""
    return one.x0 < other.x1 and other.x0 < one.x1


def shares_height(one: Boxed, other: Boxed) -> bool:
    """Whether one is beside the other, wholly or in part."""
    return one.y0 < other.y1 and other.y0 < one.y1


def runs_of(items: Iterable[T], is_next: Callable[[T, T], bool]) -> list[list[T]]:
    """The items in their order, cut between any two for which `is_next` is false."""
    runs: list[list[T]] = []
    for item in items:
        if runs and is_next(runs[-1][-1], item):
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def rows_of(items: list[B]) -> list[list[B]]:
    """Items that lie side by side, top to bottom and left to right."""
    rows: list[list[B]] = []
    top = bottom = 0.0
    for item in sorted(items, key=lambda item: item.y0 + item.y1):
        y0, y1 = item.y0, item.y1
        if rows and y0 < bottom and min(bottom, y1) - max(top, y0) > _LEVEL * min(y1 - y0, bottom - top):
            rows[-1].append(item)
            if bottom - top < y1 - y0 < 1.8 * (bottom - top):
                top, bottom = y0, y1
        else:
            rows.append([item])
            top, bottom = y0, y1
    for row in rows:
        if len(row) > 1:
            row.sort(key=BY_X)
    return rows


def stacks_of(items: Iterable[B], gap: float) -> list[list[B]]:
    """Items that lie over one another, left to right. More than `gap` parts two stacks."""
    stacks: list[list[B]] = []
    right = -math.inf
    for item in sorted(items, key=BY_X):
        if item.x0 > right + gap:
            stacks.append([])
        stacks[-1].append(item)
        if item.x1 > right:
            right = item.x1
    return stacks


@dataclass(slots=True, frozen=True)
class Frame:
    page: int
    page_width: float
    page_height: float
    rotation: int = 0
    mirrored: bool = False

    @property
    def width(self) -> float:
        return self.page_height if self.rotation % 2 else self.page_width

    @property
    def height(self) -> float:
        return self.page_width if self.rotation % 2 else self.page_height

    @property
    def _is_upright(self) -> bool:
        return not (self.rotation or self.mirrored)

    def enter(self, rect: Rect) -> Rect:
        """A rectangle of the page as displayed, in this frame."""
        x0, y0, x1, y1 = rect
        width, height = self.page_width, self.page_height
        for _ in range(self.rotation):
            x0, y0, x1, y1, width, height = y0, width - x1, y1, width - x0, height, width
        return Rect(*(width - x1, y0, width - x0, y1) if self.mirrored else (x0, y0, x1, y1))

    def leave(self, rect: Rect) -> Rect:
        """The reverse of `enter`."""
        x0, y0, x1, y1 = rect
        width, height = self.width, self.height
        if self.mirrored:
            x0, x1 = width - x1, width - x0
        for _ in range(self.rotation):
            x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
        return Rect(x0, y0, x1, y1)

    def to_box(self, rect: Rect) -> Box:
        """A rectangle of this frame as a public box, cut to the page."""
        x0, y0, x1, y1 = rect if self._is_upright else self.leave(rect)
        width, height = self.page_width, self.page_height
        if x0 < 0 or y0 < 0 or x1 > width or y1 > height:
            x0, x1 = min(max(x0, 0), width), max(min(x1, width), 0)
            y0, y1 = min(max(y0, 0), height), max(min(y1, height), 0)
        return Box((x0, height - y1, x1, height - y0))

    def enter_spans(self, spans: list[Span]) -> list[Span]:
        return (
            spans
            if self._is_upright
            else [_placed(span, self.enter(span.rect), -self.rotation) for span in spans]
        )

    def leave_spans(self, spans: list[Span]) -> list[Span]:
        return (
            spans
            if self._is_upright
            else [_placed(span, self.leave(span.rect), self.rotation) for span in spans]
        )

    def enter_shapes(self, shapes: list[Shape]) -> list[Shape]:
        return (
            shapes if self._is_upright else [Shape(*self.enter(shape.rect), *shape[4:]) for shape in shapes]
        )


def reading_frame(spans: list[Span], page: int = 0, width: float = 0, height: float = 0) -> Frame:
    """The frame in which most of the text runs from left to right."""
    lengths = [0] * (SLANTED + 1)
    for span in spans:
        lengths[span.rotation] += len(span.text)
    return Frame(page, width, height, lengths.index(max(lengths[:SLANTED])))


def _placed(span: Span, rect: Rect, rotations: int) -> Span:
    rotation = SLANTED if span.rotation == SLANTED else (span.rotation + rotations) % 4
    return Span(span.text, *rect, span.style, rotation, span.tag, span.opens_strike, span.closes_strike)

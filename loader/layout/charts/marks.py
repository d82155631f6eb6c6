"""Finds the marks of charts that have axes: bars that stand on one line, and the points of lines.

A plot has its own coordinates, so that upright and lying charts are read alike: x runs along the categories,
and y grows with the values.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import dist
from typing import NamedTuple, TypeVar

from more_itertools import map_reduce, split_when, unique_justseen

from pincite.loader.layout.charts.gate import LARGEST_MARKER, THINNEST_BAR, without_shading
from pincite.loader.model.frames import Boxed, around, is_inside, middle_x, middle_y
from pincite.loader.model.geometry import Rect, area_of, size_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.outlines import Outline, Point
from pincite.loader.model.page_content import WHITE

T = TypeVar("T")

# In points.
ALIGNED = 0.8
_SHORTEST_BAR = 0.2
_WIDEST_JOINT = 2.5  # between the segments of a stack
_SHORTEST_LINE = 25.0

_SAME_LENGTH = 0.005  # of a bar, besides a point
_BAR_FILL = 0.85  # of its box, at the least: corners may be rounded
_MOST_POINTS = 100  # of a line; a longer one is a curve, whose points have no names


class Look(NamedTuple):
    """What tells one series from another."""

    color: int
    marker: tuple[int, int] | None = None
    dashes: str = ""


@dataclass(slots=True, frozen=True, eq=False)
class Mark:
    """A bar or a point. Its value is measured at `end`, and from `start` if it stands on another bar."""

    rect: Rect  # on the page
    look: Look
    x: float
    end: float
    start: float
    thickness: float = 0  # 0 for a point
    is_stacked: bool = False


@dataclass(slots=True, frozen=True, eq=False)
class Plot:
    """Marks that may share their categories, in the order of x."""

    is_lying: bool
    marks: list[Mark]

    def enter(self, box: Boxed) -> Rect:
        """A box on the page, in the plot's coordinates."""
        return turned(box, self.is_lying)

    @property
    def rect(self) -> Rect:
        return around([mark.rect for mark in self.marks])

    @property
    def bars(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.thickness]

    @property
    def looks(self) -> set[Look]:
        return {mark.look for mark in self.marks}

    def joined(self, marks: list[Mark]) -> "Plot":
        return Plot(self.is_lying, sorted(self.marks + marks, key=lambda mark: mark.x))


def turned(box: Boxed, is_lying: bool) -> Rect:
    return Rect(box.y0, box.x0, box.y1, box.x1) if is_lying else Rect(box.x0, -box.y1, box.x1, -box.y0)


def middle(box: Boxed) -> Point:
    return middle_x(box), middle_y(box)


def alike(items: Iterable[T], measure: Callable[[T], float], tolerance: float = ALIGNED) -> list[list[T]]:
    """The items in groups whose measures are nearly equal, smallest first."""
    return list(split_when(sorted(items, key=measure), lambda a, b: measure(b) - measure(a) > tolerance))


def color_of(outline: Outline) -> int:
    """Its fill, or its stroke if it is hollow."""
    fill, stroke = outline.paint.fill, outline.paint.stroke
    if fill is None or (fill == WHITE and stroke is not None):
        return WHITE if stroke is None else stroke
    return fill


def _filled_share(outline: Outline) -> float:
    """Of its box."""
    course = outline.course
    area = abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise([*course, course[0]]))) / 2
    return area / (area_of(outline[:4]) or 1)


def is_box(outline: Outline) -> bool:
    return outline.paint.fill is not None and _filled_share(outline) > _BAR_FILL


def look_of(outline: Outline) -> Look:
    """That of a marker, or of a piece of line."""
    if not _is_marker(outline):
        return Look(color_of(outline), None, outline.paint.dashes)
    corners = len(set(outline.course))
    return Look(color_of(outline), (corners if corners < 7 else 0, round(4 * _filled_share(outline))))


def _is_marker(outline: Outline) -> bool:
    narrow, wide = sorted(size_of(outline[:4]))
    return 1 < wide < LARGEST_MARKER and narrow > 0.7 * wide and len(outline.course) > 2


def bar_plots(outlines: list[Outline]) -> Iterator[Plot]:
    """Equally thick bars that start from one line, as they are, upright and lying."""
    boxes = {  # of several in one place, the last one shows
        tuple(map(round, outline[:4])): outline
        for outline in outlines
        if color_of(outline) != WHITE and is_box(outline)
    }
    unshaded = without_shading([(*edges, color_of(box)) for edges, box in boxes.items()])
    for is_lying in (False, True):
        bars = [bar for box in unshaded if (bar := _as_bar(boxes[box[:4]], is_lying))]
        for equally_thick in alike(bars, lambda bar: bar.thickness, ALIGNED * 1.3):
            for marks in _on_baselines(_stacks(_without_tracks(equally_thick))):
                if any(abs(bar.end - bar.start) > LARGEST_MARKER for bar in marks):
                    yield Plot(is_lying, marks)


def _as_bar(outline: Outline, is_lying: bool) -> Mark | None:
    left, low, right, high = turned(outline, is_lying)
    if right - left < THINNEST_BAR or high - low < _SHORTEST_BAR:
        return None
    return Mark(Rect(*outline[:4]), Look(color_of(outline)), (left + right) / 2, high, low, right - left)


def _without_tracks(bars: list[Mark]) -> list[Mark]:
    """Where all boxes of a colour are the same, they are the tracks behind bars, or the cells of a table."""
    extents = map_reduce(bars, lambda bar: bar.look, lambda bar: (bar.start, bar.end))
    tracks = {
        look
        for look, (first, *rest) in extents.items()
        if len(rest) > 1 and all(dist(first, one) < 1 + _SAME_LENGTH * (one[1] - one[0]) for one in rest)
    }
    return [bar for bar in bars if bar.look not in tracks]


def _stacks(bars: list[Mark]) -> list[list[Mark]]:
    stacks: list[list[Mark]] = []
    for column in alike(bars, lambda bar: bar.x):
        column.sort(key=lambda bar: bar.start)
        stacks += split_when(column, lambda lower, upper: upper.start - lower.end > _WIDEST_JOINT)
    return stacks


def _on_baselines(stacks: list[list[Mark]]) -> Iterator[list[Mark]]:
    """The bars of each line on which several stacks have an edge. Those under it point down."""
    edges = [(y, n) for n, stack in enumerate(stacks) for bar in stack for y in (bar.start, bar.end)]
    lines = [(line[0][0], {n for _, n in line}) for line in alike(edges, lambda edge: edge[0])]
    taken: set[int] = set()
    for base, members in sorted(lines, key=lambda line: -len(line[1])):
        if len(members := members - taken) > 1:
            taken |= members
            marks = [_from_base(bar, base, stacks[n]) for n in sorted(members) for bar in stacks[n]]
            if len({round(mark.end) for mark in marks}) > max(len(stacks[n]) for n in members):
                yield marks


def _from_base(bar: Mark, base: float, stack: list[Mark]) -> Mark:
    start, end = (bar.end, bar.start) if bar.start + bar.end < 2 * base else (bar.start, bar.end)
    return replace(bar, start=start, end=end, is_stacked=len(stack) > 1 and abs(start - base) > ALIGNED)


def point_plots(outlines: list[Outline]) -> Iterator[Plot]:
    """One for each line. Its look has the marker that most of its points have."""
    markers = Nearby(list(filter(_is_marker, outlines)))
    for line in _polylines(outlines):
        looks = Counter(look_of(marker) for x, y in line.nodes for marker in markers.touching(x, y, x, y))
        own = (look.marker for look, count in looks.most_common() if 2 * count > len(line.nodes))
        look = Look(color_of(line), next(own, None), line.paint.dashes)
        yield Plot(False, [Mark(Rect(x, y, x, y), look, x, -y, -y) for x, y in line.nodes])


def _polylines(outlines: list[Outline]) -> list[Outline]:
    """The strokes that run from left to right, whole although each segment may be a path of its own."""
    by_end: dict[tuple[object, ...], Outline] = {}
    for line in outlines:
        runs_left = all(a[0] >= b[0] for a, b in pairwise(line.nodes))
        nodes = list(unique_justseen(sorted(line.nodes) if runs_left else line.nodes))
        if line.paint.fill is None and all(a[0] < b[0] for a, b in pairwise(nodes)):
            before = by_end.pop((line.paint, *map(round, nodes[0])), None)
            whole = line._replace(nodes=before.nodes + nodes[1:] if before else nodes)
            by_end[line.paint, *map(round, nodes[-1])] = whole
    return [line for line in by_end.values() if _is_series(line.nodes)]


def _is_series(nodes: list[Point]) -> bool:
    is_level = len({round(y, 1) for _, y in nodes}) == 1
    return 2 < len(nodes) <= _MOST_POINTS and nodes[-1][0] - nodes[0][0] > _SHORTEST_LINE and not is_level


def is_drawn_over(points: Plot, bars: Plot) -> bool:
    """Whether the points are a line across the bars, which may rise above them."""
    x0, y0, x1, y1 = bars.rect
    area = Rect(x0, y0 - (y1 - y0), x1, y1)
    return not bars.is_lying and all(is_inside(mark.rect, area, ALIGNED) for mark in points.marks)

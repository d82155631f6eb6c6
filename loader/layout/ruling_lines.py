"""Sorts a page's paths into rules, shaded areas and drawings."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pincite.loader.model.frames import height_of, width_of
from pincite.loader.model.geometry import Edges, Rect, area_of
from pincite.loader.model.page_content import BLACK, WHITE, Shape
from pincite.loader.model.thresholds import SAME_RULE, SHORTEST_RULE, THICKEST_RULE, TOUCHING

# In points.
FRAME_INSET = 3 * TOUCHING  # a vertical rule nearer than this to a lattice's edge is its frame
_TALLEST_SPACER = 40.0
_SEAM = 0.3
_HALF_STROKE = 0.5
_LONG_PATH = 3 * THICKEST_RULE  # a shorter one that is no rectangle may be a drawn sign

_BACKGROUND = 0.8  # of the page
_RECENT = 30  # areas that may hold the next one
_FEWEST_BOXES = 4  # in a table of one column
_AT, _START, _END = map(itemgetter, range(3))


class Rule(NamedTuple):
    """A horizontal rule at height `at`, or a vertical one at that distance from the left."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class RulingLines:
    """Rules, sorted by `at`. The edges of shaded areas count as rules."""

    horizontal: list[Rule]
    vertical: list[Rule]
    drawn_vertical: list[Rule] = field(default_factory=list)  # lines, not edges or gaps of shading

    def within(self, rect: Rect, margin: float = TOUCHING) -> "RulingLines":
        x0, y0, x1, y1 = rect

        def reaching(rules: list[Rule], low: float, start: float, high: float, end: float) -> list[Rule]:
            return [r for r in between(rules, low - margin, high + margin) if r.start < end and r.end > start]

        across = reaching(self.horizontal, y0, x0, y1, x1)
        return RulingLines(across, reaching(self.vertical, *rect), reaching(self.drawn_vertical, *rect))


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, low, key=_AT) : bisect_right(rules, high, key=_AT)] if rules else []


def level_with(verticals: list[Rule], y: float) -> list[Rule]:
    return [rule for rule in verticals if rule.start <= y <= rule.end]


def sort_shapes(shapes: list[Shape], page_area: float) -> tuple[RulingLines, list[Shape], list[Shape]]:
    """The rules, the shaded areas and the curved or slanted paths."""
    if not shapes:
        return RulingLines([], []), [], []
    strokes: list[Edges] = []
    seams: list[Edges] = []  # white strokes over shading
    fills: list[Shape] = []
    drawings = []
    shades = {s.color for s in shapes if height_of(s) > THICKEST_RULE and width_of(s) > THICKEST_RULE}
    shades -= {WHITE, BLACK}
    for shape in shapes:
        x0, y0, x1, y1, is_rect, stroked, color = shape
        width, height = x1 - x0, y1 - y0
        is_thin = height <= THICKEST_RULE or width <= THICKEST_RULE
        if color in shades and not stroked and width <= THICKEST_RULE < height < _TALLEST_SPACER:
            fills.append(shape)  # a narrow cell of a shaded row
        elif is_thin and (is_rect or max(width, height) > _LONG_PATH):
            if color != WHITE or fills:
                (seams if color == WHITE else strokes).append((x0, y0, x1, y1))
        elif width * height > _BACKGROUND * page_area:
            continue
        elif not is_rect:
            drawings.append(shape)
        elif color != WHITE and stroked:
            strokes += _sides(shape, _HALF_STROKE)
        elif color != WHITE:
            fills.append(shape)
    fills = _join_fills(fills)
    edges = strokes + seams + [side for fill in fills for side in _sides(fill, 0)]
    turned, drawn = ([(y0, x0, y1, x1) for x0, y0, x1, y1 in own] for own in (edges, strokes))
    return RulingLines(_rules(edges), _rules(turned), _rules(drawn)), fills, drawings


def _sides(shape: Shape, inset: float) -> list[Edges]:
    x0, y0, x1, y1 = shape.x0 + inset, shape.y0 + inset, shape.x1 - inset, shape.y1 - inset
    return [(x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1)]


def _join_fills(fills: list[Shape]) -> list[Shape]:
    """One area for what looks like one: a band painted cell by cell, or a cell painted line by line."""
    levels: list[list[Shape]] = []
    for fill in sorted(fills, key=lambda fill: (fill.color, fill.y0 + fill.y1)):
        first = levels[-1][0] if levels else None
        if (
            first
            and first.color == fill.color
            and abs(first.y0 - fill.y0) + abs(first.y1 - fill.y1) < TOUCHING
        ):
            levels[-1].append(fill)
        else:
            levels.append([fill])
    bands = [
        level[0]._replace(x0=x0, x1=x1)
        for level in levels
        for x0, x1 in _runs([(fill.x0, fill.x1) for fill in level], _SEAM)
    ]
    areas: list[Shape] = []
    for band in sorted(bands, key=lambda band: (round(band.y0), band.x0 - band.x1)):
        x0, _, x1, y1, _, _, color = band
        if not [
            a
            for a in areas[-_RECENT:]
            if a.y1 > y1 - 1 and a.color == color and a.x0 - 1 < x0 < x1 < a.x1 + 1
        ]:
            areas.append(band)
    return areas


def _rules(strokes: list[Edges]) -> list[Rule]:
    """The horizontal ones, with the dashes and per-cell strokes of one line joined."""
    pieces = sorted(
        [
            ((y0 + y1) / 2, x0, x1)
            for x0, y0, x1, y1 in strokes
            if y1 - y0 <= THICKEST_RULE and y1 - y0 < 2 * (x1 - x0)
        ]
    )
    rules = []
    stop = 0
    while (first := stop) < len(pieces):
        lowest = pieces[first][0]
        stop = bisect_right(pieces, lowest + SAME_RULE, key=_AT)
        at = (lowest + pieces[stop - 1][0]) / 2
        runs = _runs([piece[1:] for piece in pieces[first:stop]], TOUCHING)
        rules += [Rule(at, start, end) for start, end in runs if end - start >= SHORTEST_RULE]
    return rules


def _runs(extents: list[tuple[float, float]], gap: float) -> list[list[float]]:
    """The start and end of each chain of extents that are no further apart than `gap`."""
    runs: list[list[float]] = []
    for start, end in sorted(extents):
        if not runs or start > runs[-1][1] + gap:
            runs.append([start, end])
        elif end > runs[-1][1]:
            runs[-1][1] = end
    return runs


def _crossings(ruling: RulingLines) -> Iterator[tuple[Rule, list[int]]]:
    """Each horizontal rule that meets vertical ones, with their indexes. It sweeps down the page."""
    verticals = ruling.vertical
    waiting = sorted(range(len(verticals)), key=lambda index: -verticals[index].start)
    reaching: list[int] = []
    for y, level in groupby(ruling.horizontal, key=_AT):
        while waiting and verticals[waiting[-1]].start - TOUCHING <= y:
            reaching.append(waiting.pop())
        reaching = sorted([index for index in reaching if y <= verticals[index].end + TOUCHING])
        xs = [verticals[index].at for index in reaching]
        for rule in level:
            if met := reaching[
                bisect_left(xs, rule.start - TOUCHING) : bisect_right(xs, rule.end + TOUCHING)
            ]:
                yield rule, met


def lattices(ruling: RulingLines) -> list[Rect]:
    """The extent of each group of touching rules that has inner columns or many rows, smallest first."""
    found = []
    for across, down in _touching_groups(ruling) if ruling.vertical else ():
        x0, x1 = min(map(_START, across)), max(map(_END, across))
        has_columns = between(sorted(down), x0 + FRAME_INSET, x1 - FRAME_INSET)
        if has_columns or (len(across) > _FEWEST_BOXES and len(down) > 1):
            found.append(Rect(x0, min(map(_START, down)), x1, max(map(_END, down))))
    return sorted(found, key=area_of)


def _touching_groups(ruling: RulingLines) -> Iterable[tuple[list[Rule], set[Rule]]]:
    """The horizontal and the vertical rules of each."""
    owner = list(range(len(ruling.vertical)))

    def root(index: int) -> int:
        while owner[index] != index:
            owner[index] = index = owner[owner[index]]
        return index

    crossings = list(_crossings(ruling))
    for _, met in crossings:
        first = root(met[0])
        for index in met[1:]:
            owner[root(index)] = first
    groups: dict[int, tuple[list[Rule], set[Rule]]] = {}
    for rule, met in crossings:
        across, down = groups.setdefault(root(met[0]), ([], set()))
        across.append(rule)
        down.update(map(ruling.vertical.__getitem__, met))
    return groups.values()

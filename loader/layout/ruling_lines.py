"""Sorts a page's paths into rules, shaded areas and drawings."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import BLACK, WHITE, Shape
from pincite.loader.model.thresholds import SAME_RULE, SHORTEST_RULE, THICKEST_RULE, TOUCHING

# In points.
_TALLEST_SPACER = 40.0
_SEAM = 0.3
_AT, _START = itemgetter(0), itemgetter(1)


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
        return RulingLines(
            [r for r in between(self.horizontal, y0 - margin, y1 + margin) if r.start < x1 and r.end > x0],
            [r for r in between(self.vertical, x0 - margin, x1 + margin) if r.start < y1 and r.end > y0],
            [
                r
                for r in between(self.drawn_vertical, x0 - margin, x1 + margin)
                if r.start < y1 and r.end > y0
            ],
        )


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, low, key=_AT) : bisect_right(rules, high, key=_AT)] if rules else []


def sort_shapes(shapes: list[Shape], page_area: float) -> tuple[RulingLines, list[Shape], list[Shape]]:
    """The rules, the shaded areas and the curved or slanted paths."""
    if not shapes:
        return RulingLines([], []), [], []
    across: list[tuple[float, float, float]] = []
    down: list[tuple[float, float, float]] = []
    fills: list[Shape] = []
    white_down: list[tuple[float, float, float]] = []
    drawings = []
    shades = {s.color for s in shapes if s.x1 - s.x0 > THICKEST_RULE < s.y1 - s.y0 and not s.stroked}
    shades -= {WHITE, BLACK}
    for shape in shapes:
        x0, y0, x1, y1, is_rect, stroked, color = shape
        width, height = x1 - x0, y1 - y0
        is_thin = width <= THICKEST_RULE or height <= THICKEST_RULE
        if width <= THICKEST_RULE < height < _TALLEST_SPACER and color in shades and is_rect and not stroked:
            fills.append(shape)  # a narrow cell of a shaded row
        elif is_thin and (is_rect or max(width, height) > 3 * THICKEST_RULE):
            if color == WHITE and not fills:
                continue
            if height <= THICKEST_RULE and width > 0.5 * height:
                across.append(((y0 + y1) / 2, x0, x1))
            if width <= THICKEST_RULE and height > 0.5 * width:
                (white_down if color == WHITE else down).append(((x0 + x1) / 2, y0, y1))
        elif width * height > 0.8 * page_area:
            continue
        elif not is_rect:
            drawings.append(shape)
        elif stroked and color != WHITE:
            across += [(y0 + 0.5, x0, x1), (y1 - 0.5, x0, x1)]
            down += [(x0 + 0.5, y0, y1), (x1 - 0.5, y0, y1)]
        elif color != WHITE and not stroked:
            fills.append(shape)
    drawn_verticals = _join_rules(down)
    fills = _join_fills(fills)
    for x0, y0, x1, y1, _, _, _ in fills:
        across += [(y0, x0, x1), (y1, x0, x1)]
        down += [(x0, y0, y1), (x1, y0, y1)]
    verticals = _join_rules(down + white_down) if fills or white_down else list(drawn_verticals)
    return RulingLines(_join_rules(across), verticals, drawn_verticals), fills, drawings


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
    bands = []
    for level in levels:
        level.sort()
        x0, y0, x1, y1, _, _, color = level[0]
        for fill in level:
            if fill.x0 > x1 + _SEAM:
                bands.append(Shape(x0, y0, x1, y1, True, False, color))
                x0 = fill.x0
            if fill.x1 > x1:
                x1 = fill.x1
        bands.append(Shape(x0, y0, x1, y1, True, False, color))
    areas: list[Shape] = []
    for band in sorted(bands, key=lambda band: (round(band.y0), band.x0 - band.x1)):
        x0, _, x1, y1, _, _, color = band
        reaching = [area for area in areas[-30:] if area[3] > y1 - 1]
        if not (reaching and any(a.color == color and a.x0 < x0 + 1 and a.x1 > x1 - 1 for a in reaching)):
            areas.append(band)
    return areas


def _join_rules(pieces: list[tuple[float, float, float]]) -> list[Rule]:
    """Joins the dashes and per-cell strokes of one line."""
    pieces.sort()
    rules = []
    stop = 0
    while (first := stop) < len(pieces):
        lowest = pieces[first][0]
        stop = bisect_right(pieces, (lowest + SAME_RULE, math.inf), first + 1)
        at = (lowest + pieces[stop - 1][0]) / 2
        level = sorted(pieces[first:stop], key=_START)
        _, start, end = level[0]
        for _, low, high in level:
            if low > end + TOUCHING:
                rules.append((at, start, end))
                start = low
            if high > end:
                end = high
        rules.append((at, start, end))
    return [Rule(at, start, end) for at, start, end in rules if end - start >= SHORTEST_RULE]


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


def lattices(ruling: RulingLines) -> list[tuple[Rect, bool]]:
    """The extent of each group of touching rules, smallest first, and whether it has inner uprights."""
    if not ruling.vertical:
        return []
    verticals = ruling.vertical
    owner = list(range(len(verticals)))

    def root(index: int) -> int:
        while owner[index] != index:
            owner[index] = owner[owner[index]]
            index = owner[index]
        return index

    touched: list[tuple[int, Rule]] = []
    for rule, met in _crossings(ruling):
        touched.append((met[0], rule))
        for index in met[1:]:
            owner[root(index)] = root(met[0])
    groups: dict[int, RulingLines] = {}
    for index, rule in touched:
        groups.setdefault(root(index), RulingLines([], [])).horizontal.append(rule)
    for index, upright in enumerate(verticals):
        if group := groups.get(root(index)):
            group.vertical.append(upright)
    found = []
    for group in groups.values():
        x0, x1 = min(r.start for r in group.horizontal), max(r.end for r in group.horizontal)
        y0, y1 = min(r.start for r in group.vertical), max(r.end for r in group.vertical)
        has_column_rules = any(
            x0 + 3 * TOUCHING < upright.at < x1 - 3 * TOUCHING for upright in group.vertical
        )
        if has_column_rules or (len(group.horizontal) > 4 and len(group.vertical) > 1):
            found.append(((x1 - x0) * (y1 - y0), Rect(x0, y0, x1, y1), has_column_rules))
    return [(rect, has_column_rules) for _, rect, has_column_rules in sorted(found)]

"""Parts the texts of neighbouring cells that touch, by the edges that their columns keep in other rows."""

import math
import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pincite.loader.layout.lines import Line, compose
from pincite.loader.layout.ruling_lines import Rule, between, level_with
from pincite.loader.layout.tables.columns import GridCell
from pincite.loader.layout.tables.rows import GridRow
from pincite.loader.layout.tables.values import is_amount, is_value
from pincite.loader.model.frames import joined_text, width_of
from pincite.loader.model.page_content import Span
from pincite.loader.text.cutting import cut

# A word, up to any capital or digit that suggests the start of another: "door" of "doorPaid".
_WORD = re.compile(r"[^ ]+?(?= |$|(?<=[a-zß-ÿ\d.,)])[A-ZÀ-Þ]|(?<=[a-z])\d)")
_LEFT, _CENTRE, _RIGHT = 0, 0.5, 1  # shares of a cell's width
_MOST_COLUMNS = 8  # that one run of text is tried against
_MOST_CELLS = 0.6  # the share of a column's that must line up

# In font sizes.
_ALIGNED = 0.15
_NEARLY_ALIGNED = 0.6  # the places of a span's characters are only estimated


class _Column(NamedTuple):
    guides: dict[float, float]  # where its cells' left edges, centres or right edges line up
    is_flush_left: bool
    starts_small: bool  # any of its cells does

    def may_start_with(self, word: str) -> bool:
        return word[0] not in "&/-–" and (self.starts_small or not word[0].islower())

    def misfit(self, words: list[Span]) -> float:
        x0, x1 = words[0].x0, words[-1].x1
        return min((abs(x0 + anchor * (x1 - x0) - x) for anchor, x in self.guides.items()), default=math.inf)


def spanning_cells(strips: list[GridRow]) -> list[tuple[int, GridCell]]:
    """Those that span a few columns and stand beside others, each after the index of its line."""
    return [
        (index, cell)
        for index, strip in enumerate(strips)
        for cell in strip
        if 0 < cell.last - cell.first < _MOST_COLUMNS and len(strip) > 1 and not cell.is_number
    ]


def overrunning_cells(strips: list[GridRow], verticals: list[Rule]) -> list[tuple[int, GridCell]]:
    """The spanning cells through whose text a vertical rule runs."""
    return [
        (index, cell)
        for index, cell in spanning_cells(strips)
        for line in cell.lines[:1]
        if level_with(between(verticals, line.x0, line.x1), line.baseline)
    ]


def part_crowded_cells(strips: list[GridRow], crowded: list[tuple[int, GridCell]], header_lines: int) -> None:
    """Makes each of the `crowded` cells one for each of its columns, if these then line up with theirs."""
    numbers = {number for _, cell in crowded for number in range(cell.first, cell.last + 1)}
    columns = {number: _column(strips, number) for number in numbers}
    for index, cell in crowded:
        own = [columns[number] for number in range(cell.first, cell.last + 1)]
        if parts := _parts(cell.lines[0], own, is_name=index < max(header_lines, 1)):
            place = strips[index].index(cell)
            strips[index][place : place + 1] = [GridCell([p], n, n) for n, p in enumerate(parts, cell.first)]


def _column(strips: list[GridRow], number: int) -> _Column:
    lines = [cell.lines[0] for strip in strips for cell in strip if cell.first == number == cell.last]
    guides: dict[float, float] = {}
    for anchor in (_LEFT, _CENTRE, _RIGHT) if len(lines) > 1 else ():
        places = [line.x0 + anchor * width_of(line) for line in lines]
        x = median(places)
        if sum(abs(place - x) < _ALIGNED * lines[0].size for place in places) >= _MOST_CELLS * len(lines):
            guides[anchor] = x
    are_like_numbers = len(guides) > 1 and is_value(lines[-1].text)  # of one width, and so flush either way
    return _Column(
        guides, _LEFT in guides and not are_like_numbers, any(line.text[0].islower() for line in lines)
    )


def _parts(line: Line, columns: list[_Column], *, is_name: bool) -> list[Line]:
    """One for each column, or none. Only a name is cut by the right edge or the centre of its first part."""
    rest = [word for span in line.spans for word in ([span] if span.formula else cut(span, _WORD))]
    parts = []
    for column, following in pairwise(columns):
        misfits = [
            (_misfit(rest[:index], rest[index:], column, following, is_name), index)
            for index in range(1, len(rest))
            if following.may_start_with(rest[index].text)
        ]
        misfit, index = min(misfits, default=(math.inf, 0))
        if misfit > _NEARLY_ALIGNED * line.size:
            return []
        parts.append(rest[:index])
        rest = rest[index:]
    return [compose(part, line.order, line.mirrored) for part in (*parts, rest)]


def _misfit(left: list[Span], right: list[Span], column: _Column, following: _Column, is_name: bool) -> float:
    """How far a cut is from where the columns put it. Between two that are flush away from it, any fits."""
    if following.is_flush_left:
        return max(column.misfit(left), following.misfit(right))
    if is_name:
        return math.inf if column.is_flush_left or not following.guides else column.misfit(left)
    ends_in_amount = _RIGHT in following.guides and is_amount(joined_text(right))
    return following.misfit(right) if ends_in_amount else math.inf

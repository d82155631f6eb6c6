"""Finds a table's columns, from vertical rules and from the white space that runs down between cells."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise

from pincite.loader.layout.lines import Line, merge
from pincite.loader.layout.patterns import ONLY_MARKER
from pincite.loader.layout.tables.values import is_value, share
from pincite.loader.model.frames import middle_x
from pincite.loader.model.thresholds import TOUCHING

Extent = tuple[float, float]
_Gap = tuple[Line, Line, int]  # the cells on either side, and the index of their row

_IN_LINE, _UNDER_A_NAME = 0.3, 0.6  # font sizes
_MOST_VALLEYS = 200  # no table has so many columns, and each costs a look at every gap
_CLEAR_MAJORITY = 2  # rows that respect a gap, for each that crosses it
_MOST_ROWS = 0.6  # the share of them in which an unruled column must show, between ruled ones


@dataclass(slots=True, eq=False)
class GridCell:
    """The text of one cell, or of one line of it, from column `first` to column `last`."""

    lines: list[Line]
    first: int
    last: int
    row: int = 0
    last_row: int = 0

    def shares_a_column(self, other: "GridCell") -> bool:
        return self.first <= other.last and other.first <= self.last

    @property
    def is_number(self) -> bool:
        return is_value(self.lines[-1].text)


def lines_up(one: Line, other: Line, within: float = _IN_LINE) -> bool:
    """Whether the two share their left edge, their right edge or their centre."""
    left, right, slack = one.x0 - other.x0, one.x1 - other.x1, within * one.size
    return abs(left) < slack or abs(right) < slack or abs(left + right) < 2 * slack


def find_dividers(rows: list[list[Line]], column_rules: list[float]) -> list[float]:
    """Where columns part: at the rules, and at white gaps that more rows respect than cross."""
    split = [row for row in rows if len(row) > 1]
    gaps = _unruled_gaps(split, column_rules)
    dividers = list(column_rules)
    for cover, x in _valleys(rows) if gaps else ():
        parted = [gap for gap in gaps if gap[0].x1 <= x <= gap[1].x0]
        if not parted:
            continue
        is_named = column_rules and not cover and _names_values(parted[0], split)
        if is_named or _is_divider(x, parted, cover, split, len(rows), bool(column_rules)):
            dividers.append(x)
            gaps = [gap for gap in gaps if not gap[0].x1 <= x <= gap[1].x0]
    return sorted(dividers) if column_rules else _without_empty_columns(dividers, rows)


def _unruled_gaps(rows: list[list[Line]], rules: list[float]) -> list[_Gap]:
    return [
        (left, right, index)
        for index, row in enumerate(rows)
        for left, right in pairwise(row)
        if not rules or bisect_left(rules, left.x1 - TOUCHING) == bisect_right(rules, right.x0 + TOUCHING)
    ]


def _valleys(rows: list[list[Line]]) -> list[tuple[int, float]]:
    """The places that fewer cells cover than beside them: how many of rows with several do, and where.

    The least covered come first. A lone line only breaks a tie, and after that the width does.
    """
    steps: defaultdict[float, int] = defaultdict(int)
    for row in rows:
        weight = len(rows) if len(row) > 1 else 1
        for cell in row:
            steps[cell.x0] += weight
            steps[cell.x1] -= weight
    edges = sorted(steps)
    changes = list(map(steps.__getitem__, edges))
    stretches = zip(accumulate(changes), pairwise(edges), pairwise(changes), strict=False)
    valleys = [
        (cover, left - right, (left + right) / 2)
        for cover, (left, right), (fall, rise) in stretches
        if fall < 0 < rise
    ]
    return [(cover // len(rows), x) for cover, _, x in sorted(valleys)[:_MOST_VALLEYS]]


def _is_divider(
    x: float, parted: list[_Gap], cover: int, split: list[list[Line]], rows: int, is_ruled: bool
) -> bool:
    """`cover` counts the `split` rows with a cell across `x`, and `rows` counts all rows."""
    if cover and len(parted) == 1 and rows > 3:
        return False
    above = split[: parted[0][2]]  # cells above the first parted row are spanning headers
    crossings = cover and cover - sum([cell.x0 < x < cell.x1 for row in above for cell in row])
    if not is_ruled:
        return len(parted) > _CLEAR_MAJORITY * crossings
    values = sum(is_value(right.text) for _, right, _ in parted)
    markers = sum(ONLY_MARKER.fullmatch(left.text) is not None for left, _, _ in parted)
    is_list = 2 * markers > len(parted) > 2 * values
    runs_through = len(parted) >= max(2, _MOST_ROWS * rows) and not crossings and not is_list
    return runs_through or values >= max(3, _MOST_ROWS * len(parted), 3 * crossings)


def _names_values(gap: _Gap, rows: list[list[Line]]) -> bool:
    """Whether two names in one box, such as "MIN" and "MAX", stand apart and have values in line below."""
    left, right, index = gap
    if right.x0 - left.x1 < left.size or is_value(left.text) or is_value(right.text):
        return False
    are_values = [
        is_value(cell.text)
        for row in rows[index + 1 :]
        for cell in row
        if lines_up(left, cell, _UNDER_A_NAME) or lines_up(right, cell, _UNDER_A_NAME)
    ]
    return share(are_values) > _MOST_ROWS and are_values[0]  # or else it is one name, justified and wrapped


def _without_empty_columns(dividers: list[float], rows: list[list[Line]]) -> list[float]:
    centres = sorted([middle_x(cell) for row in rows for cell in row])
    return list({bisect_left(centres, x): x for x in sorted(dividers)}.values())


def place_in_columns(row: list[Line], dividers: list[float]) -> list[GridCell]:
    """A cell spans the columns that it reaches well into, unless the next cell stands there."""
    entries: list[GridCell] = []
    taken = -1  # the last column so far
    for cell in row:
        x0, x1, size = cell.x0, cell.x1, cell.size
        slack = (size if size < x1 - x0 else x1 - x0) / 2
        first, last = bisect_left(dividers, x0 + slack), bisect_left(dividers, x1 - slack)
        if first <= taken:
            if entries[-1].first < first:  # the one before overhangs its column
                entries[-1].last = first - 1
            elif last > taken:
                first = taken + 1
            else:
                entries[-1].lines = [merge([*entries[-1].lines, cell])]
                continue
        taken = last if last > first else first
        entries.append(GridCell([cell], first, taken))
    return entries

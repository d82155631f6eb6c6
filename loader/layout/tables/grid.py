"""Makes a table's cells from its lines and rules, whether it has all, some or none of its rules."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from pincite.loader.layout.blocks import Block, CellText, TablePart
from pincite.loader.layout.lines import Line
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.layout.tables.columns import (
    GridCell,
    cells_in,
    find_dividers,
    find_inner_rules,
    place_in_columns,
)
from pincite.loader.layout.tables.rows import GridRow, bottom, header_tiers, is_record, split_band, top
from pincite.loader.model.frames import Frame, rows_of
from pincite.loader.model.geometry import Rect

_MOST_HEADER_LINES = 8


@dataclass(slots=True)
class Grid:
    """The filled cells, row by row, and the edges of the columns and rows."""

    rows: list[GridRow]
    xs: list[float]
    ys: list[float]
    header_rows: int

    @property
    def column_count(self) -> int:
        return len(self.xs) - 1

    @property
    def entries(self) -> list[GridCell]:
        return [entry for row in self.rows for entry in row]


def borderless_grid(rows: list[list[Line]], ruling: RulingLines, rect: Rect) -> Grid:
    """The grid of a table whose cells are not boxed. `rows` hold cells already."""
    dividers = find_dividers(rows, [])
    xs = [rect[0], *dividers, rect[2]]
    strips = [place_in_columns(row, dividers) for row in rows]
    extents = _text_extents(strips, xs)
    levels = [rule.at for rule in _dividing_rules(ruling.horizontal, extents)]
    count = _count_header_lines(strips, ruling.horizontal, rect)
    tiers = header_tiers(strips[:count], ruling.horizontal, extents) if count else []
    bands: dict[int, list[GridRow]] = {}
    for strip in strips[count:]:
        bands.setdefault(bisect_left(levels, (top(strip) + bottom(strip)) / 2), []).append(strip)
    wide = _dividing_rules(ruling.horizontal, [(extents[0][0], extents[-1][1])])
    ruled = _is_ruled_by_row(list(bands.values())) and len(wide) >= len(bands) - 1
    right_edges = [right for _, right in extents]
    body = [row for band in bands.values() for row in split_band(band, right_edges, ruled=ruled)]
    for index, row in enumerate(body, len(tiers)):
        for entry in row:
            entry.row = entry.last_row = index
    grid_rows = tiers + body
    ends = [max((e.lines[-1].y1 for e in row if e.row == e.last_row), default=top(row)) for row in grid_rows]
    starts = [
        min((e.lines[0].y0 for e in row), default=end) for row, end in zip(grid_rows, ends, strict=True)
    ]
    ys = sorted(
        [rect[1], *((end + start) / 2 for end, start in zip(ends, starts[1:], strict=False)), rect[3]]
    )
    return Grid(grid_rows, xs, ys, len(tiers) or _styled_header(grid_rows))


def ruled_grid(lines: list[Line], ruling: RulingLines, rect: Rect) -> Grid:
    """The grid of a table whose rules cross. A missing rule merges the cells on either side."""
    column_rules = find_inner_rules(ruling.vertical, rect[0], rect[2], lines)
    rules = _dividing_rules(ruling.horizontal, list(pairwise([rect[0], *column_rules, rect[2]])), share=0.93)
    levels = find_inner_rules([Rule(rule.at, 0, 99) for rule in rules], rect[1], rect[3], lines, across=True)
    printed: list[list[Line]] = [[] for _ in range(len(levels) + 1)]
    for line in lines:
        printed[bisect_left(levels, (line.y0 + line.y1) / 2)].append(line)
    banded = [
        [cells for row in rows_of(band) if (cells := cells_in(row, ruling.vertical))] for band in printed
    ]
    dividers = find_dividers([row for band in banded for row in band], column_rules)
    xs = [rect[0], *dividers, rect[2]]
    bands = [[place_in_columns(row, dividers) for row in band] for band in banded]
    right_edges = [right for _, right in _text_extents([strip for band in bands for strip in band], xs)]
    ruled = _is_ruled_by_row(bands)
    rows: list[GridRow] = []
    ys = [rect[1]]
    for band, level in zip(bands, [*levels, rect[3]], strict=True):
        is_header = not rows and len(bands) > 1 and len(band) <= _MOST_HEADER_LINES
        parts = split_band(band, right_edges, ruled=ruled or is_header) if band else [[]]
        ys += [*((bottom(high) + top(low)) / 2 for high, low in pairwise(parts)), level]
        rows += parts
    ys.sort()
    for index, row in enumerate(rows):
        for entry in row:
            entry.row = entry.last_row = index
        _span_columns(row, xs, (ys[index] + ys[index + 1]) / 2, ruling.vertical)
    _span_rows(rows, xs, ys, levels, rules)
    return _without_slivers(Grid(rows, xs, ys, _ruled_header(rows)), lines[0].size)


def _without_slivers(grid: Grid, size: float) -> Grid:
    """Drops the blank rows that are mere padding, such as between a cell's edge and its shading."""
    kept = [n for n, row in enumerate(grid.rows) if row or grid.ys[n + 1] - grid.ys[n] > 1.25 * size]
    for entry in grid.entries:
        entry.row, entry.last_row = bisect_left(kept, entry.row), bisect_left(kept, entry.last_row + 1) - 1
    ys = [grid.ys[0], *(grid.ys[n] for n in kept[1:]), grid.ys[-1]]
    return Grid([grid.rows[n] for n in kept], grid.xs, ys, bisect_left(kept, grid.header_rows))


def _text_extents(strips: list[GridRow], xs: list[float]) -> list[tuple[float, float]]:
    columns: list[list[Line]] = [[] for _ in xs[1:]]
    for strip in strips:
        for entry in strip:
            if entry.first == entry.last:
                columns[entry.first] += entry.lines
    return [
        (min([line.x0 for line in column]), max([line.x1 for line in column])) if column else edges
        for column, edges in zip(columns, pairwise(xs), strict=True)
    ]


def _dividing_rules(rules: list[Rule], extents: list[tuple[float, float]], share: float = 0.8) -> list[Rule]:
    """The rules that cross a whole column, which an underline does not."""
    return [
        r
        for r in rules
        if any(min(r.end, x1) - max(r.start, x0) >= share * (x1 - x0) - 2 for x0, x1 in extents)
    ]


def _is_ruled_by_row(bands: list[list[GridRow]]) -> bool:
    """Whether rules part all rows, and not just the header and totals from the body."""
    longest = max(bands, key=len, default=[])
    if len(bands) >= 4 or len(longest) <= 0.5 * sum(map(len, bands)):
        return True
    starts = [s for s in longest if s[0].first == 0 and len(s) > 1 and not s[0].lines[0].text[0].islower()]
    is_level = all(abs(strip[0].lines[0].y1 - strip[-1].lines[0].y1) < 1.5 for strip in starts)
    return len(starts) < 3 or not is_level


def _count_header_lines(strips: list[GridRow], rules: list[Rule], rect: Rect) -> int:
    """The lines above the first rule across the table, or else above the first row of figures."""
    first_record = next(
        (n for n, strip in enumerate(strips) if is_record(strip) and strip[0].first == 0), None
    )
    most = len(strips) - 1 if first_record is None else max(first_record, 1)
    for count in range(1, min(most, _MOST_HEADER_LINES, len(strips) - 1) + 1):
        under = between(rules, bottom(strips[count - 1]) - 3, top(strips[count]) + 2)
        is_ruled = any(rule.end - rule.start > 0.9 * (rect[2] - rect[0]) for rule in under)
        is_group_title = (
            count > 1
            and strips[count - 1][-1].first == 0
            and (
                strips[count - 1][0].lines[0].text[-1] == ":"
                or between(rules, bottom(strips[count - 2]) - 3, top(strips[count - 1]) + 2)
            )
        )
        if is_group_title and any(len(strip) > 1 for strip in strips[:count]):
            return count - 1
        if is_ruled and any(len(strip) > 1 for strip in strips[:count]):
            return (
                count
                if first_record != 0 or strips[0][-1].lines[0].style != strips[-1][-1].lines[0].style
                else 0
            )
    count = first_record if first_record and first_record <= _MOST_HEADER_LINES else 0
    while count and strips[count - 1][-1].first == 0:  # titles of row groups
        count -= 1
    return count


def _styled_header(rows: list[GridRow]) -> int:
    return 1 if rows and not is_record(rows[0]) else 0


def _ruled_header(rows: list[GridRow]) -> int:
    if len(rows) < 2 or not rows[0] or (is_record(rows[0]) and not rows[0][-1].lines[0].style.bold):
        return 0
    count = max(entry.last_row for entry in rows[0]) + 1
    while (
        count < min(4, len(rows) - 1)
        and any(e.first < e.last for e in rows[count - 1])
        and not is_record(rows[count])
    ):
        count += 1
    return min(count, len(rows) - 1)


def _span_columns(row: GridRow, xs: list[float], y: float, verticals: list[Rule]) -> None:
    """Spreads a cell that is alone between two rules over the columns between them."""
    here = [rule for rule in verticals if rule.start <= y <= rule.end]
    stops = [0, *(n for n, x in enumerate(xs[1:-1], 1) if between(here, x - 6, x + 6)), len(xs) - 1]
    for first, stop in pairwise(stops):
        inside = [entry for entry in row if first <= entry.first < stop]
        if len(inside) == 1 and not (inside[0].is_number and inside[0].row and len(stops) == 2):
            inside[0].first, inside[0].last = first, max(stop - 1, inside[0].last)


def _span_rows(
    rows: list[GridRow], xs: list[float], ys: list[float], levels: list[float], rules: list[Rule]
) -> None:
    """Merges cells down a column where a rule that parts the other columns is missing."""
    for column, (x0, x1) in enumerate(pairwise(xs)):
        middle = (x0 + x1) / 2
        stops = [
            index
            for index, y in enumerate(ys[1:-1], 1)
            if y not in levels or any(rule.start < middle < rule.end for rule in between(rules, y - 1, y + 6))
        ]
        for first, stop in pairwise([0, *stops, len(rows)]):
            if stop - first < 2:
                continue
            inside = [
                entry for row in rows[first:stop] for entry in row if entry.first <= column <= entry.last
            ]
            if not inside or any((e.first, e.last) != (column, inside[0].last) for e in inside):
                continue
            others = [
                e for row in rows for e in row if e.row < stop and e.last_row >= first and e not in inside
            ]
            if any(e.first <= inside[0].last and column <= e.last for e in others):
                continue
            if len(inside) == stop - first > 2 or any(
                _are_apart(high, low) for high, low in pairwise(inside)
            ):
                continue
            for entry in inside:
                rows[entry.row].remove(entry)
            lines = [line for entry in inside for line in entry.lines]
            rows[first].append(GridCell(lines, column, inside[0].last, first, stop - 1))
            rows[first].sort(key=lambda entry: entry.first)


def _are_apart(high: GridCell, low: GridCell) -> bool:
    return (high.is_number and low.is_number) or low.lines[0].y0 - high.lines[-1].y1 > 0.7 * low.lines[0].size


def _owners(grid: Grid) -> dict[tuple[int, int], GridCell]:
    """The entry at each filled position. Where entries overlap, the later one gives way or is joined."""
    owners: dict[tuple[int, int], GridCell] = {}
    for index, row in enumerate(grid.rows):
        for entry in row:
            columns = range(entry.first, entry.last + 1)
            free = [column for column in columns if (index, column) not in owners]
            if not free:
                owners[index, entry.first].lines += entry.lines
                continue
            width = next((n for n, column in enumerate(free) if column != free[0] + n), len(free))
            entry.row, entry.first, entry.last = index, free[0], free[width - 1]
            for covered in range(index, entry.last_row + 1):
                for column in free[:width]:
                    owners[covered, column] = entry
    return owners


def table_block(grid: Grid, frame: Frame) -> Block:
    """The block for a grid that has been accepted as a table."""
    lines = [line for entry in grid.entries for line in entry.lines]
    owners = _owners(grid)
    rows = []
    for index in range(len(grid.rows)):
        cells = []
        for column in range(grid.column_count):
            if (entry := owners.get((index, column))) is None:
                cells.append(CellText([], column))
            elif entry.row == index and entry.first == column:
                spans = entry.last_row - index + 1, entry.last - column + 1
                cells.append(CellText([line.text for line in entry.lines], column, *spans))
        rows.append(cells)
    # A first row of words counts as a header anyway; only one that looks different shows a new table.
    head = [entry for row in grid.rows[: grid.header_rows] for entry in row]
    is_distinct = bool(head) and (head[-1].lines[0].style != lines[-1].style or is_record(grid.rows[-1]))
    first = grid.rows[0]
    is_title = (
        len(grid.rows) > 2 and len(first) == len(first[0].lines) == 1 and not first[0].last_row
        if first
        else False
    )
    return Block(
        "table",
        frame,
        *Rect(grid.xs[0], grid.ys[0], grid.xs[-1], grid.ys[-1]),
        style=lines[len(lines) // 2].style,
        order=min(line.order for line in lines),
        table=TablePart(
            rows, grid.xs, grid.ys, grid.header_rows, is_distinct, first[0].lines[0] if is_title else None
        ),
    )

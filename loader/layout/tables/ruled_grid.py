"""Makes the cells of a table whose rules cross."""

from bisect import bisect_left, insort
from collections import Counter
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between, level_with
from pincite.loader.layout.tables.cells import cells_in
from pincite.loader.layout.tables.columns import GridCell, find_dividers, place_in_columns
from pincite.loader.layout.tables.crowded_cells import overrunning_cells, part_crowded_cells
from pincite.loader.layout.tables.grid import (
    Grid,
    dividing_rules,
    grid_of_strips,
    is_ruled_by_row,
    text_extents,
)
from pincite.loader.layout.tables.header_odds import count_header_lines
from pincite.loader.layout.tables.row_odds import Band, Body
from pincite.loader.layout.tables.row_spans import lift_centred_cells, span_rows
from pincite.loader.layout.tables.rows import BY_FIRST, BY_LAST, GridRow, bottom, number_rows, top
from pincite.loader.model.frames import height_of, middle_x, middle_y, rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.thresholds import DOUBLE_RULE, TOUCHING

# In font sizes.
_SHORTEST_COLUMN_RULE = 0.8
_BLANK_ROW, _BLANK_COLUMN = 1.25, 2.0  # the least that is meant to be empty, and is no mere padding
_APART = 0.7  # between lines that are not of one cell
_TALL_FORM = 30

_CELL_EDGE = 0.93  # the share of its column that a rule crosses; an underline crosses less
_NEAR_RULE = 6.0  # points from the edge of a cell
_TALLEST_SPAN = 8  # rows


def ruled_grid(lines: list[Line], ruling: RulingLines, rect: Rect) -> Grid:
    """A missing rule merges the cells on either side, unless the table has only a few rules anyway."""
    has_frame = between(ruling.drawn_vertical, rect.x0 - DOUBLE_RULE, rect.x0 + DOUBLE_RULE)
    column_rules = _column_rules(ruling.vertical, lines, rect)
    rules = dividing_rules(ruling.horizontal, list(pairwise([rect.x0, *column_rules, rect.x1])), _CELL_EDGE)
    if has_frame:  # then a cell's edge meets a vertical rule
        rules = [
            rule for rule in rules if between(ruling.vertical, rule.start - TOUCHING, rule.end + TOUCHING)
        ]
    centres = [middle_y(line) for line in lines]
    levels = _inner_edges(rules, rect.y0, rect.y1, centres, _BLANK_ROW * lines[0].size)
    banded = _cells_by_band(lines, levels, ruling.vertical)
    dividers = find_dividers([row for band in banded for row in band], column_rules)
    xs = [rect.x0, *dividers, rect.x1]
    bands = [[place_in_columns(row, dividers) for row in band] for band in banded]
    strips = [strip for band in bands for strip in band]
    if len(dividers) > len(column_rules) and not has_frame:
        return grid_of_strips(strips, xs, ruling, rect)
    part_crowded_cells(strips, overrunning_cells(strips, ruling.vertical), 0)
    body = Body(bands, text_extents(strips, xs), xs, is_ruled_by_row(bands), is_boxed=True)
    rows, ys = _rows(body, [rect.y0, *levels, rect.y1])
    _span_columns(rows, xs, ys, ruling.vertical)
    _span_rows(rows, xs, ys, levels, rules)
    xs = _drop_shared_columns([cell for row in rows for cell in row], xs)
    return _without_slivers(Grid(rows, xs, ys, _count_header_rows(rows, rules, xs)), lines[0].size)


def _column_rules(verticals: list[Rule], lines: list[Line], rect: Rect) -> list[float]:
    """A tall form has boxes for single digits and ticks here and there, which make no columns."""
    size, height = lines[0].size, height_of(rect)
    lengths: Counter[int] = Counter()
    for rule in verticals if height >= _TALL_FORM * size else ():
        lengths[round(rule.at)] += round(rule.end - rule.start)
    short = {at for at, length in lengths.items() if length < 0.1 * height}
    combs = short if len(short) > 8 else ()
    rules = [
        r for r in verticals if r.end - r.start > _SHORTEST_COLUMN_RULE * size and round(r.at) not in combs
    ]
    centres = [middle_x(line) for line in lines]
    return _inner_edges(rules, rect.x0, rect.x1, centres, _BLANK_COLUMN * size)


def _inner_edges(
    rules: list[Rule], start: float, end: float, centres: list[float], blank: float
) -> list[float]:
    """The places of the rules that have, on either side, one of the lines' `centres` or `blank` room."""
    centres = sorted(centres)

    def has_room(low: float, high: float) -> bool:
        has_text = bisect_left(centres, low) < bisect_left(centres, high)
        return high - low > (DOUBLE_RULE if has_text else blank)

    edges = [start]
    for rule in rules:
        if has_room(edges[-1], rule.at) and has_room(rule.at, end):
            edges.append(rule.at)
    return edges[1:]


def _cells_by_band(lines: list[Line], levels: list[float], verticals: list[Rule]) -> list[list[list[Line]]]:
    """The cells of each printed line, between each two of the rules at these heights."""
    bands: list[list[Line]] = [[] for _ in range(len(levels) + 1)]
    for line in lines:
        bands[bisect_left(levels, middle_y(line))].append(line)
    return [[cells for row in rows_of(band) if (cells := cells_in(row, verticals))] for band in bands]


def _rows(body: Body, edges: list[float]) -> tuple[list[GridRow], list[float]]:
    """The rows of the bands between these `edges`, and their own edges."""
    rows: list[GridRow] = []
    for band in body.bands:
        strips, lifted = lift_centred_cells(band, ruled=body.is_ruled_by_row or not rows)
        own = Band(strips, body).rows()
        edges += [(bottom(high) + top(low)) / 2 for high, low in pairwise(own)]
        span_rows(own, lifted, [], body.extents)
        rows += own or [[]]
    number_rows(rows)
    return rows, sorted(edges)


def _drop_shared_columns(cells: list[GridCell], xs: list[float]) -> list[float]:
    """Keeps the fewest columns that give each cell one, and those that are blank. Returns their edges.

    A form's boxes differ in width from row to row, and each of their edges would otherwise make a column.
    """
    kept = {cell.first for cell in cells if cell.first == cell.last}
    blank = set(range(len(xs) - 1)) - kept
    if not blank:
        return xs
    for cell in sorted(cells, key=BY_LAST):
        own = range(cell.first, cell.last + 1)
        blank.difference_update(own)
        if kept.isdisjoint(own):
            kept.add(cell.last)
    columns = sorted(kept | blank)
    for cell in cells:
        cell.first, cell.last = bisect_left(columns, cell.first), bisect_left(columns, cell.last + 1) - 1
    return [xs[0], *(xs[n] for n in columns[1:]), xs[-1]]


def _without_slivers(grid: Grid, size: float) -> Grid:
    """Drops the blank rows that are mere padding, such as between a cell's edge and its shading."""
    kept = [n for n, row in enumerate(grid.rows) if row or grid.ys[n + 1] - grid.ys[n] > _BLANK_ROW * size]
    for entry in grid.entries:
        entry.row, entry.last_row = bisect_left(kept, entry.row), bisect_left(kept, entry.last_row + 1) - 1
    ys = [grid.ys[0], *(grid.ys[n] for n in kept[1:]), grid.ys[-1]]
    return Grid([grid.rows[n] for n in kept], grid.xs, ys, bisect_left(kept, grid.header_rows))


def _count_header_rows(rows: list[GridRow], rules: list[Rule], xs: list[float]) -> int:
    """Blank rows are passed over, and the header goes down as far as its cells do."""
    filled = [row for row in rows if row]
    header = filled[: count_header_lines(filled, rules, xs, is_boxed=True)]
    return min(max((cell.last_row + 1 for row in header for cell in row), default=0), len(rows) - 1)


def _span_columns(rows: list[GridRow], xs: list[float], ys: list[float], verticals: list[Rule]) -> None:
    """Spreads each cell that is alone between two vertical rules over the columns between them."""
    drawn = {rule.at for rule in verticals}
    for index, row in enumerate(rows):
        if not 0 < len(row) < len(xs) - 1:
            continue
        here = level_with(verticals, (ys[index] + ys[index + 1]) / 2)
        ruled = [n for n, x in enumerate(xs[1:-1], 1) if between(here, x - _NEAR_RULE, x + _NEAR_RULE)]
        cells = _reaching(rows, index, index + 1)
        for first, stop in pairwise([0, *ruled, len(xs) - 1]):
            inside = [cell for cell in cells if first <= cell.first < stop]
            is_merged = ruled and drawn.issuperset(xs[first + 1 : stop])  # other rows have the rules
            if len(inside) == 1 and (is_merged or not inside[0].is_number or not inside[0].row):
                inside[0].first, inside[0].last = first, max(stop - 1, inside[0].last)


def _reaching(rows: list[GridRow], first: int, stop: int) -> list[GridCell]:
    """The cells of these rows, and those that span down into them."""
    near = rows[max(first - _TALLEST_SPAN, 0) : stop]
    return [cell for row in near for cell in row if cell.last_row >= first]


def _span_rows(
    rows: list[GridRow], xs: list[float], ys: list[float], levels: list[float], rules: list[Rule]
) -> None:
    """Merges cells down a column where a rule that parts the other columns is missing."""
    whole = [Rule(0, xs[0], xs[-1])]  # between rows that no rule parts anywhere
    edges = [between(rules, y - 1, y + _NEAR_RULE) if y in levels else whole for y in ys[1:-1]]
    for column, (x0, x1) in enumerate(pairwise(xs)):
        x = (x0 + x1) / 2
        stops = {n for n, edge in enumerate(edges, 1) for rule in edge if rule.start < x < rule.end}
        for first, stop in pairwise([0, *sorted(stops), len(rows)]):
            if stop - first > 1:
                _merge_down(rows, column, first, stop)


def _merge_down(rows: list[GridRow], column: int, first: int, stop: int) -> None:
    """Makes one cell of a column's cells in these rows, if they read as one."""
    near = _reaching(rows, first, stop)
    head = next((cell for cell in near if cell.first == column), None)
    if not head:
        return
    cells = list(filter(head.shares_a_column, near))
    is_stack = all(
        (c.first, c.last) == (column, head.last) and first <= c.row <= c.last_row < stop for c in cells
    )
    fills_each_row = len(cells) == stop - first > 2
    if is_stack and not fills_each_row and not any(map(_are_apart, cells, cells[1:])):
        for cell in cells:
            rows[cell.row].remove(cell)
        merged = GridCell([line for cell in cells for line in cell.lines], column, head.last, first, stop - 1)
        insort(rows[first], merged, key=BY_FIRST)


def _are_apart(high: GridCell, low: GridCell) -> bool:
    gap = (low.lines[0].y0 - high.lines[-1].y1) / low.lines[0].size
    return gap > _APART or (high.is_number and low.is_number)

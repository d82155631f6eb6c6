"""Makes the cells of a table whose rules cross."""

from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.layout.tables.columns import (
    GridCell,
    cells_in,
    find_dividers,
    find_inner_rules,
    place_in_columns,
)
from pincite.loader.layout.tables.grid import (
    Grid,
    dividing_rules,
    grid_of_strips,
    is_ruled_by_row,
    text_extents,
)
from pincite.loader.layout.tables.header_odds import MOST_HEADER_LINES, count_header_lines
from pincite.loader.layout.tables.row_odds import Band, Body
from pincite.loader.layout.tables.row_spans import lift_centred_cells, span_rows
from pincite.loader.layout.tables.rows import GridRow, bottom, number_rows, top
from pincite.loader.model.frames import rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.thresholds import TOUCHING


def ruled_grid(lines: list[Line], ruling: RulingLines, rect: Rect) -> Grid:
    """A missing rule merges the cells on either side, unless the table has only a few rules anyway."""
    column_rules = find_inner_rules(
        _without_combs(ruling.vertical, rect, lines[0].size), rect.x0, rect.x1, lines
    )
    rules = dividing_rules(ruling.horizontal, list(pairwise([rect.x0, *column_rules, rect.x1])), share=0.93)
    has_frame = bool(between(ruling.drawn_vertical, rect.x0 - 4, rect.x0 + 4))
    if has_frame:
        rules = [rule for rule in rules if not _is_underline(rule, ruling.vertical)]
    levels = find_inner_rules([Rule(rule.at, 0, 99) for rule in rules], rect.y0, rect.y1, lines, across=True)
    printed: list[list[Line]] = [[] for _ in range(len(levels) + 1)]
    for line in lines:
        printed[bisect_left(levels, (line.y0 + line.y1) / 2)].append(line)
    banded = [
        [cells for row in _printed_rows(band) if (cells := cells_in(row, ruling.vertical))]
        for band in printed
    ]
    dividers = find_dividers([row for band in banded for row in band], column_rules)
    xs = [rect.x0, *dividers, rect.x1]
    bands = [[place_in_columns(row, dividers) for row in band] for band in banded]
    strips = [strip for band in bands for strip in band]
    if len(dividers) > len(column_rules) and not has_frame:
        return grid_of_strips(strips, xs, ruling, rect)
    body = Body(bands, text_extents(strips, xs), xs, is_ruled_by_row(bands), is_boxed=True)
    rows: list[GridRow] = []
    ys = [rect.y0]
    for band, level in zip(bands, [*levels, rect.y1], strict=True):
        is_header = not rows and len(bands) > 1 and len(band) <= MOST_HEADER_LINES
        parts, edges = _rows_between_rules(band, body, ruled=body.is_ruled_by_row or is_header)
        ys += [*edges, level]
        rows += parts
    ys.sort()
    number_rows(rows)
    for index, row in enumerate(rows):
        _span_columns(
            row, rows[max(index - 8, 0) : index], xs, (ys[index] + ys[index + 1]) / 2, ruling.vertical
        )
    _span_rows(rows, xs, ys, levels, rules)
    return _without_slivers(Grid(rows, xs, ys, _count_header_rows(rows, rules, xs)), lines[0].size)


def _without_combs(verticals: list[Rule], rect: Rect, size: float) -> list[Rule]:
    """A tall form has boxes for single digits and ticks here and there, which make no columns."""
    height = rect.y1 - rect.y0
    if height < 30 * size:
        return verticals
    lengths: Counter[int] = Counter()
    for rule in verticals:
        lengths[round(rule.at)] += round(rule.end - rule.start)
    short = {at for at, length in lengths.items() if length < 0.1 * height}
    return [rule for rule in verticals if round(rule.at) not in short] if len(short) > 8 else verticals


def _is_underline(rule: Rule, verticals: list[Rule]) -> bool:
    """In a framed table, a cell's edge meets a vertical rule."""
    return not between(verticals, rule.start - TOUCHING, rule.end + TOUCHING)


def _printed_rows(lines: list[Line]) -> list[list[Line]]:
    """A label that is turned on its side stands beside several rows, and must not draw them into one."""
    tall = [line for line in lines if line.y1 - line.y0 > 1.8 * line.size]
    for line in tall if len(tall) == 1 and len(lines) > 3 else ():
        y = (line.y0 + line.y1) / 2
        line.y0, line.y1 = y - line.size / 2, y + line.size / 2
    return rows_of(lines)


def _rows_between_rules(
    strips: list[GridRow], body: Body, *, ruled: bool
) -> tuple[list[GridRow], list[float]]:
    """The rows, and the edges between them."""
    if not strips:
        return [[]], []
    strips, lifted = lift_centred_cells(strips, body.extents, ruled=ruled)
    rows = Band(strips, body).rows(is_ruled_off=ruled and not lifted)
    edges = [(bottom(high) + top(low)) / 2 for high, low in pairwise(rows)]
    span_rows(rows, lifted, [], body.extents)
    return rows, edges


def _without_slivers(grid: Grid, size: float) -> Grid:
    """Drops the blank rows that are mere padding, such as between a cell's edge and its shading."""
    kept = [n for n, row in enumerate(grid.rows) if row or grid.ys[n + 1] - grid.ys[n] > 1.25 * size]
    for entry in grid.entries:
        entry.row, entry.last_row = bisect_left(kept, entry.row), bisect_left(kept, entry.last_row + 1) - 1
    ys = [grid.ys[0], *(grid.ys[n] for n in kept[1:]), grid.ys[-1]]
    return Grid([grid.rows[n] for n in kept], grid.xs, ys, bisect_left(kept, grid.header_rows))


def _count_header_rows(rows: list[GridRow], rules: list[Rule], xs: list[float]) -> int:
    """Blank rows are passed over, and the header goes down as far as its cells do."""
    filled = [row for row in rows if row]
    header = filled[: count_header_lines(filled, rules, xs, is_boxed=True)]
    return min(max((cell.last_row + 1 for row in header for cell in row), default=0), len(rows) - 1)


def _span_columns(
    row: GridRow, above: list[GridRow], xs: list[float], y: float, verticals: list[Rule]
) -> None:
    """Spreads a cell that is alone between two rules over the columns between them."""
    here = [rule for rule in verticals if rule.start <= y <= rule.end]
    stops = [0, *(n for n, x in enumerate(xs[1:-1], 1) if between(here, x - 6, x + 6)), len(xs) - 1]
    cells = row + [cell for other in above for cell in other if row and cell.last_row >= row[0].row]
    for first, stop in pairwise(stops):
        inside = [entry for entry in cells if first <= entry.first < stop]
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
            if (
                inside[-1].last_row >= stop
                or len(inside) == stop - first > 2
                or any(_are_apart(high, low) for high, low in pairwise(inside))
            ):
                continue
            for entry in inside:
                rows[entry.row].remove(entry)
            lines = [line for entry in inside for line in entry.lines]
            rows[first].append(GridCell(lines, column, inside[0].last, first, stop - 1))
            rows[first].sort(key=lambda entry: entry.first)


def _are_apart(high: GridCell, low: GridCell) -> bool:
    return (high.is_number and low.is_number) or low.lines[0].y0 - high.lines[-1].y1 > 0.7 * low.lines[0].size

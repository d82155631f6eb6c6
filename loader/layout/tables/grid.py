"""A table's cells in rows and columns, made from its printed lines where no boxes show them."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from pincite.loader.layout.blocks import Block, CellText, TablePart
from pincite.loader.layout.lines import Line
from pincite.loader.layout.marked_text import has_marks
from pincite.loader.layout.ruling_lines import Rule, RulingLines
from pincite.loader.layout.tables.columns import Extent, GridCell, find_dividers, place_in_columns
from pincite.loader.layout.tables.crowded_cells import part_crowded_cells
from pincite.loader.layout.tables.header_odds import count_header_lines
from pincite.loader.layout.tables.headers import header_tiers
from pincite.loader.layout.tables.row_odds import Band, Body
from pincite.loader.layout.tables.row_spans import lift_centred_cells, span_rows
from pincite.loader.layout.tables.rows import (
    GridRow,
    bottom,
    is_address,
    is_record,
    middle,
    number_rows,
    top,
)
from pincite.loader.model.frames import Frame
from pincite.loader.model.geometry import Rect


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
    strips = [place_in_columns(row, dividers) for row in rows]
    return grid_of_strips(strips, [rect.x0, *dividers, rect.x1], RulingLines(ruling.horizontal, []), rect)


def grid_of_strips(strips: list[GridRow], xs: list[float], ruling: RulingLines, rect: Rect) -> Grid:
    """The grid of printed lines whose cells are placed in the columns between `xs`."""
    count = count_header_lines(strips, ruling.horizontal, xs, is_boxed=False)
    part_crowded_cells(strips, count)
    extents = text_extents(strips, xs)
    tiers = header_tiers(strips[:count], ruling, extents) if count else []
    body, lifted = _body_rows(strips[count:], ruling.horizontal, extents, xs)
    for row in body:
        _span_centred_title(row, extents)
    ends = [max((c.lines[-1].y1 for c in row if c.row == c.last_row), default=top(row)) for row in tiers]
    ends += map(bottom, body)
    starts = [top(row) for row in tiers + body]
    ys = [rect.y0, *((end + start) / 2 for end, start in zip(ends, starts[1:], strict=False)), rect.y1]
    span_rows(body, lifted, ruling.horizontal, extents)
    rows = tiers + body
    number_rows(rows)
    return Grid(rows, xs, sorted(ys), len(tiers))


def _body_rows(
    strips: list[GridRow], rules: list[Rule], extents: list[Extent], xs: list[float]
) -> tuple[list[GridRow], list[GridCell]]:
    """The rows, and the cells that stand between two of them."""
    levels = [rule.at for rule in dividing_rules(rules, extents)]
    bands = _bands(strips, levels)
    wide = dividing_rules(rules, [(extents[0][0], extents[-1][1])])
    ruled = is_ruled_by_row(bands) and len(wide) >= max(len(bands) - 1, 1)
    kept, lifted = lift_centred_cells(strips, extents, ruled=ruled)
    if len(kept) < len(strips):
        bands = _bands(kept, levels)
    body = Body(bands, extents, xs, ruled, is_boxed=False)
    return [row for band in bands for row in Band(band, body).rows(is_ruled_off=ruled)], lifted


def _bands(strips: list[GridRow], levels: list[float]) -> list[list[GridRow]]:
    bands: dict[int, list[GridRow]] = {}
    if not levels:
        return [strips] if strips else []
    for strip in strips:
        bands.setdefault(bisect_left(levels, middle(strip)), []).append(strip)
    return list(bands.values())


def _span_centred_title(row: GridRow, extents: list[Extent]) -> None:
    """The title of a group of rows may be centred over all columns, or over all but the labels."""
    cell, line = row[-1], row[-1].lines[0]
    if len(extents) < 2 or len(row) > 2 or cell.is_number or (len(row) == 2 and row[0].last > 0):
        return
    x0, x1 = extents[cell.first]
    keeps_to_column = (
        cell.first == cell.last and min(line.x0 - x0, abs(line.x0 + line.x1 - x0 - x1) / 2) < 3 * line.size
    )
    if keeps_to_column and (cell.last == 0 or len(extents) < 3):
        return
    for first in (0, 1) if len(row) == 1 else (1,):
        is_centred = abs(line.x0 + line.x1 - extents[first][0] - extents[-1][1]) < 2 * line.size
        if is_centred and (first == 0 or cell.first < cell.last):
            cell.first, cell.last = first, len(extents) - 1
            return


def text_extents(strips: list[GridRow], xs: list[float]) -> list[Extent]:
    """How far the text of each column reaches."""
    columns: list[list[Line]] = [[] for _ in xs[1:]]
    for strip in strips:
        for entry in strip:
            if entry.first == entry.last:
                columns[entry.first] += entry.lines
    return [
        (min([line.x0 for line in column]), max([line.x1 for line in column])) if column else edges
        for column, edges in zip(columns, pairwise(xs), strict=True)
    ]


def dividing_rules(rules: list[Rule], extents: list[Extent], share: float = 0.8) -> list[Rule]:
    """The rules that cross a whole column, which an underline does not."""
    found = []
    for rule in rules:
        _, start, end = rule
        for x0, x1 in extents:
            if (end if end < x1 else x1) - (start if start > x0 else x0) >= share * (x1 - x0) - 2:
                found.append(rule)
                break
    return found


def is_ruled_by_row(bands: list[list[GridRow]]) -> bool:
    """Whether rules part all rows, and not just the header and totals from the body."""
    longest = max(bands, key=len, default=[])
    if sum(is_record(strip) and strip[0].first == 0 for strip in longest) > 3:
        return False
    if len(bands) >= 4 or is_address(longest) or len(longest) <= 0.5 * sum(map(len, bands)):
        return True
    starts = [s for s in longest if s[0].first == 0 and len(s) > 1 and not s[0].lines[0].text[0].islower()]
    is_level = all(abs(strip[0].lines[0].y1 - strip[-1].lines[0].y1) < 1.5 for strip in starts)
    return len(starts) < 3 or not is_level


def _cell_texts(grid: Grid, *, with_sources: bool) -> list[list[CellText]]:
    """A cell for every position. Where entries overlap, the later one gives way or is joined."""
    owners: list[list[GridCell | None]] = [[None] * grid.column_count for _ in grid.rows]
    for index, (row, own) in enumerate(zip(grid.rows, owners, strict=True)):
        for entry in row:
            entry.row = index
            if entry.first == entry.last and entry.last_row == index and own[entry.first] is None:
                own[entry.first] = entry  # as most are
            else:
                _take_free_positions(entry, owners)
    return [
        [
            CellText([], column)
            if entry is None
            else CellText(
                [line.text for line in entry.lines],
                column,
                entry.last_row - index + 1,
                entry.last - column + 1,
                entry.lines if with_sources else (),
            )
            for column, entry in enumerate(own)
            if entry is None or (entry.row == index and entry.first == column)
        ]
        for index, own in enumerate(owners)
    ]


def _take_free_positions(entry: GridCell, owners: list[list[GridCell | None]]) -> None:
    own = owners[entry.row]
    free = [column for column in range(entry.first, entry.last + 1) if own[column] is None]
    if owner := None if free else own[entry.first]:
        owner.lines += entry.lines
        return
    width = next((n for n, column in enumerate(free) if column != free[0] + n), len(free))
    entry.first, entry.last = free[0], free[width - 1]
    for covered in owners[entry.row : entry.last_row + 1]:
        covered[entry.first : entry.last + 1] = [entry] * width


def table_block(grid: Grid, frame: Frame) -> Block:
    """The block for a grid that has been accepted as a table."""
    lines = [line for row in grid.rows for entry in row for line in entry.lines]
    rows = _cell_texts(grid, with_sources=has_marks([span for line in lines for span in line.spans]))
    labels = [row[0].lines[0].x0 if row and row[0].first == 0 else grid.xs[0] for row in grid.rows]
    # A first row of words counts as a header anyway; only one that looks different shows a new table.
    head = [entry for row in grid.rows[: grid.header_rows] for entry in row]
    is_distinct = bool(head) and (head[-1].lines[0].style != lines[-1].style or is_record(grid.rows[-1]))
    return Block(
        "table",
        frame,
        *Rect(grid.xs[0], grid.ys[0], grid.xs[-1], grid.ys[-1]),
        style=lines[len(lines) // 2].style,
        order=min([line.order for line in lines]),
        table=TablePart(
            rows,
            grid.xs,
            grid.ys,
            grid.header_rows,
            is_distinct,
            [x - grid.xs[0] for x in labels],
            _lone_top_line(grid),
        ),
    )


def _lone_top_line(grid: Grid) -> Line | None:
    """The first row's text, if that is one line and a whole table remains without it."""
    cells = grid.rows[0] if len(grid.rows) > 2 else []
    is_lone = len(cells) == 1 and len(cells[0].lines) == 1 and cells[0].last_row == 0
    return cells[0].lines[0] if is_lone else None

"""A table's cells in rows and columns, made from its printed lines where no boxes show them."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import groupby, pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between, level_with
from pincite.loader.layout.tables.columns import Extent, GridCell, find_dividers, lines_up, place_in_columns
from pincite.loader.layout.tables.crowded_cells import part_crowded_cells, spanning_cells
from pincite.loader.layout.tables.header_odds import count_header_lines
from pincite.loader.layout.tables.headers import header_tiers
from pincite.loader.layout.tables.row_odds import Band, Body
from pincite.loader.layout.tables.row_spans import lift_centred_cells, span_rows
from pincite.loader.layout.tables.rows import GridRow, bottom, is_record, number_rows, overlaps, top
from pincite.loader.model.frames import middle_y
from pincite.loader.model.geometry import Rect

_ACROSS = 0.8  # the share of a column that a rule must cross to part its cells
_MOST_STACKED = 3  # records between two rules, if these part all rows
_MANY_BANDS = 4
_DEEPEST_INDENT, _OUT_OF_LINE = 3, 1.5  # font sizes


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
    def rect(self) -> Rect:
        return Rect(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    @property
    def entries(self) -> list[GridCell]:
        return [entry for row in self.rows for entry in row]


def borderless_grid(rows: list[list[Line]], ruling: RulingLines, rect: Rect, header_lines: int = 0) -> Grid:
    """The grid of a table whose cells are not boxed. `rows` hold cells; 0 `header_lines` is unknown."""
    walls = level_with(between(ruling.drawn_vertical, rect.x0, rect.x1), rows[0][0].baseline)
    is_header_boxed = len(walls) + 1 == len(rows[0]) > 2
    dividers = find_dividers(rows, [rule.at for rule in walls] if is_header_boxed else [])
    strips = [place_in_columns(row, dividers) for row in rows]
    return grid_of_strips(
        strips, [rect.x0, *dividers, rect.x1], RulingLines(ruling.horizontal, []), rect, header_lines
    )


def grid_of_strips(
    strips: list[GridRow], xs: list[float], ruling: RulingLines, rect: Rect, header_lines: int = 0
) -> Grid:
    """The grid of printed lines whose cells are placed in the columns between `xs`."""
    rules = ruling.horizontal
    count = header_lines or count_header_lines(strips, rules, xs, is_boxed=False)
    crowded = [
        (n, cell) for n, cell in spanning_cells(strips) if not _is_over_names(cell, strips[n + 1 : count])
    ]
    part_crowded_cells(strips, crowded, count)
    extents = text_extents(strips, xs)
    tiers = header_tiers(strips[:count], ruling, extents) if count else []
    body, lifted = _body_rows(strips[count:], rules, extents, xs)
    for row in body:
        if len(row) < 3:
            _span_if_centred(row, extents, strips)
    rows = tiers + body
    ends = [*map(_bottom_of_tier, tiers), *map(bottom, body)]
    ys = [(end + top(row)) / 2 for end, row in zip(ends, rows[1:], strict=False)]
    span_rows(body, lifted, rules, extents)
    number_rows(rows)
    return Grid(rows, xs, sorted([rect.y0, *ys, rect.y1]), len(tiers))


def _is_over_names(cell: GridCell, header: list[GridRow]) -> bool:
    """Whether its columns have names of their own in these lines, so that it is meant to span them."""
    return len({low.first for strip in header for _, low in overlaps([cell], strip)}) > 1


def _bottom_of_tier(row: GridRow) -> float:
    return max((cell.lines[-1].y1 for cell in row if cell.row == cell.last_row), default=top(row))


def _body_rows(
    strips: list[GridRow], rules: list[Rule], extents: list[Extent], xs: list[float]
) -> tuple[list[GridRow], list[GridCell]]:
    """The rows, and the cells that stand between two of them."""
    levels = [rule.at for rule in dividing_rules(rules, extents)]
    bands = _bands(strips, levels)
    wide = dividing_rules(rules, [(extents[0][0], extents[-1][1])])
    ruled = len(wide) >= max(len(bands) - 1, 1) and is_ruled_by_row(bands)
    kept, lifted = lift_centred_cells(strips, ruled=ruled)
    if len(kept) < len(strips):
        bands = _bands(kept, levels)
    body = Body(bands, extents, xs, ruled, is_boxed=False)
    return [row for band in bands for row in (Band(band, body).rows() if band[1:] else band)], lifted


def _bands(strips: list[GridRow], levels: list[float]) -> list[list[GridRow]]:
    """The printed lines, grouped by the rules at these heights."""

    def rules_above(strip: GridRow) -> int:
        line = strip[0].lines[0]
        return bisect_left(levels, middle_y(line))

    return [list(band) for _, band in groupby(strips, rules_above)]


def _span_if_centred(row: GridRow, extents: list[Extent], strips: list[GridRow]) -> None:
    """A title, or a figure in line with no column, may be centred over all columns or all values."""
    cell, line = row[-1], row[-1].lines[0]
    is_wide = cell.first < cell.last or cell.is_number
    is_flush = line.x0 - extents[cell.first][0] < _DEEPEST_INDENT * line.size
    is_ordinary = not is_wide and is_flush and cell.first in (0, len(extents) - 1)
    if is_ordinary or (len(row) == 2 and row[0].last > 0):
        return
    for first in range(len(row) - 1, min(len(extents), 2) if is_wide else 1):
        is_centred = abs(line.x0 + line.x1 - extents[first][0] - extents[-1][1]) < 2 * line.size
        if is_centred and not _is_value_of_a_column(cell, strips):
            cell.first, cell.last = first, len(extents) - 1
            return


def _is_value_of_a_column(cell: GridCell, strips: list[GridRow]) -> bool:
    others = (other.lines[0] for strip in strips for other in strip if other is not cell)
    return cell.is_number and any(lines_up(cell.lines[0], other, _OUT_OF_LINE) for other in others)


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


def dividing_rules(rules: list[Rule], extents: list[Extent], share: float = _ACROSS) -> list[Rule]:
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
    labelled = [strip for strip in longest if strip[0].first == 0 and len(strip) > 1]
    if sum(map(is_record, labelled)) > _MOST_STACKED:
        return False
    return (
        len(bands) >= _MANY_BANDS or len(labelled) < _MOST_STACKED or 2 * len(longest) < sum(map(len, bands))
    )

"""Finds the tables whose cells are not boxed, by rows that line up."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.layout.tables.cells import cells_in
from pincite.loader.layout.tables.extents import Stretch, has_columns, is_list_item
from pincite.loader.layout.tables.grid import borderless_grid
from pincite.loader.layout.tables.table_odds import Candidate
from pincite.loader.model.frames import Frame, around

_RULE_MARGIN = 1.5  # font sizes around a table's text


def find_borderless_tables(
    rows: list[list[Line]], ruling: RulingLines, frame: Frame
) -> list[tuple[int, int, Block]]:
    """The tables among a column's rows, each with the index of its first row and of the row after it."""
    cut = _rows_with_cells(rows, ruling)
    if not cut:
        return []
    left, right = min([row[0].x0 for row in rows]), max([row[-1].x1 for row in rows])
    verticals = between(ruling.vertical, left + 1, right - 1)
    cells = [(index in cut and cells_in(row, verticals)) or row for index, row in enumerate(rows)]
    found = []
    floor = done = 0
    for first in sorted(cut):
        if first < done or not has_columns(cells[first]):
            continue
        stretch = Stretch(cells, first, ruling)
        done, end = stretch.stop, stretch.end()
        if end == first + 1:
            continue
        start = stretch.start(floor)
        body = [(n not in cut and cells_in(rows[n], verticals)) or cells[n] for n in range(start, end)]
        if table := _table(body, rows[max(start - 2, 0) : start] + rows[end : end + 2], ruling, frame):
            found.append((start, end, table))
            floor = done = end
    return found


def _table(rows: list[list[Line]], near: list[list[Line]], ruling: RulingLines, frame: Frame) -> Block | None:
    """`near` are the rows just above and below it."""
    rect = around([cell for row in rows for cell in row])
    own = ruling.within(rect, margin=_RULE_MARGIN * rows[0][0].size)
    neighbours = [line for row in near for line in row]
    return Candidate(borderless_grid(rows, own, rect), own, neighbours, is_boxed=False).as_table(frame)


def _rows_with_cells(rows: list[list[Line]], ruling: RulingLines) -> set[int]:
    """Cutting a line into cells is slow, so it is tried only at or next to a sign of them."""
    found: set[int] = set()
    for index, row in enumerate(rows):
        if len(row) > 1:
            if not is_list_item(row):
                found.update((index - 1, index, index + 1))
        elif "...." in row[0].text or (ruling.drawn_vertical and _is_cut_by_rule(row[0], ruling)):
            found.add(index)
    return found - {-1, len(rows)}


def _is_cut_by_rule(line: Line, ruling: RulingLines) -> bool:
    crossing = between(ruling.drawn_vertical, line.x0 + line.size, line.x1 - line.size)
    return any(rule.start < line.y0 + 2 and rule.end > line.y1 - 2 for rule in crossing)

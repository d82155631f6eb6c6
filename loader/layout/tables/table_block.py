"""Makes the block of a grid that has been accepted as a table."""

from pincite.loader.layout.blocks import Block, CellText, TablePart
from pincite.loader.layout.lines import Line
from pincite.loader.layout.marked_text import has_marks
from pincite.loader.layout.ruling_lines import Rule
from pincite.loader.layout.tables.columns import GridCell
from pincite.loader.layout.tables.crowded_cells import overrunning_cells
from pincite.loader.layout.tables.grid import Grid
from pincite.loader.layout.tables.rows import GridRow, is_record
from pincite.loader.model.frames import Frame

_RAGGED = 0.3  # of a table's body rows


def table_block(grid: Grid, frame: Frame, verticals: list[Rule] | None = None) -> Block:
    """`verticals` are the drawn rules among its columns."""
    lines = [line for row in grid.rows for entry in row for line in entry.lines]
    rows = _cell_texts(grid, with_sources=has_marks([span for line in lines for span in line.spans]))
    labels = [row[0].lines[0].x0 if row and row[0].first == 0 else grid.xs[0] for row in grid.rows]
    # A first row of words counts as a header anyway; only one that looks different shows a new table.
    head = [entry for row in grid.rows[: grid.header_rows] for entry in row]
    is_distinct = bool(head) and (head[-1].lines[0].style != lines[-1].style or is_record(grid.rows[-1]))
    return Block(
        "table",
        frame,
        *grid.rect,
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
            bool(verticals and _is_ragged(grid.rows[grid.header_rows :], verticals)),
        ),
    )


def _is_ragged(body: list[GridRow], verticals: list[Rule]) -> bool:
    return len(dict(overrunning_cells(body, verticals))) > max(_RAGGED * len(body), 1)


def _lone_top_line(grid: Grid) -> Line | None:
    """The first row's text, if that is one line and a whole table remains without it."""
    cells = grid.rows[0] if len(grid.rows) > 2 else []
    is_lone = len(cells) == 1 and len(cells[0].lines) == 1 and cells[0].last_row == 0
    return cells[0].lines[0] if is_lone else None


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

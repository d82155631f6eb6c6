"""Makes the public `Table` of a table's parts on one or more pages."""

from collections.abc import Callable, Sequence

from pincite.loader.layout.blocks import Block, CellText
from pincite.loader.layout.lines import Line
from pincite.loader.layout.marked_text import marked_text
from pincite.loader.model.elements import Cell, LineBox, Row, Table
from pincite.loader.model.geometry import Rect
from pincite.loader.text.cleaning import join_lines
from pincite.loader.text.stacking import stack_rows


def table_element(first: Block, is_used: Callable[[str], bool]) -> Table:
    """`is_used` tells whether the document has a word, which decides a hyphen at the end of a cell's line."""
    assert first.table
    rows: list[Row] = []
    for part in (first, *first.continued):
        if part.finishes_row:
            for cell, rest in zip(rows[-1].cells, rest_of_row(part), strict=True):
                _continue(cell, rest, part, is_used)
        rows += _rows(part, len(rows), first.table.header_rows if part is first else 0, is_used)
    text, lines = stack_rows(rows)
    return Table(
        type="table",
        page=first.page,
        bbox=first.frame.to_box(first.rect),
        text=text,
        lines=lines,
        font=first.style.font,
        font_size=first.style.size,
        color=first.style.color,
        formulas=[one for row in rows for cell in row.cells for one in cell.formulas],
        inline_code=[one for row in rows for cell in row.cells for one in cell.inline_code],
        rows=rows,
        column_count=first.table.column_count,
    )


def repeated_header(part: Block) -> str:
    """The text at the top of a later part that the table leaves out."""
    rows = part.table.rows[: part.repeated_rows] if part.table else []
    return " ".join(join_lines(cell.lines)[0] if cell.lines else "" for row in rows for cell in row)


def rest_of_row(part: Block) -> list[CellText]:
    """The cells at the top of a later part that finish the last row of the page before."""
    return part.table.rows[part.repeated_rows] if part.table and part.finishes_row else []


def _continue(cell: Cell, rest: CellText, part: Block, is_used: Callable[[str], bool]) -> None:
    """Adds the lines that a later part has of the cell, and notes where they are."""
    assert part.table
    if rest.lines:
        xs, ys, row = part.table.xs, part.table.ys, part.repeated_rows
        box = Rect(xs[rest.column], ys[row], xs[rest.column + rest.column_span], ys[row + 1])
        cell.text, starts = join_lines([cell.text, *rest.lines], is_used)
        _add_marks(cell, starts[1:], rest.sources)
        cell.continued += (LineBox(part.page, part.frame.to_box(box), starts[1], len(cell.text)),)


def _add_marks(cell: Cell, starts: list[int], lines: Sequence[Line]) -> None:
    cell.text, _, formulas, code = marked_text(cell.text, starts, lines)
    cell.formulas += tuple(formulas)
    cell.inline_code += tuple(code)


def _rows(part: Block, first_number: int, header_rows: int, is_used: Callable[[str], bool]) -> list[Row]:
    assert part.table
    xs, ys, to_box = part.table.xs, part.table.ys, part.frame.to_box
    rows = []
    start = part.repeated_rows + (1 if part.finishes_row else 0)
    for number, index in enumerate(range(start, len(part.table.rows)), first_number):
        cells = []
        for lines, column, height, width, sources in part.table.rows[index]:
            text, starts = join_lines(lines, is_used) if lines else ("", [])
            box = to_box(Rect(xs[column], ys[index], xs[column + width], ys[index + height]))
            cells.append(Cell(text, number, column, box, height, width, index < header_rows))
            if sources:
                _add_marks(cells[-1], starts, sources)
        box = to_box(Rect(xs[0], ys[index], xs[-1], ys[index + 1]))
        rows.append(Row(part.page, box, cells, indent=part.table.indents[index]))
    return rows

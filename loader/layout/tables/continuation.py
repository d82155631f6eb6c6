"""Tells whether a table goes on from the page before."""

from collections.abc import Iterator
from itertools import takewhile

from pincite.loader.layout.blocks import Block, CellText, TablePart
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.frames import width_of
from pincite.loader.text.cleaning import join_lines

_SAME_WIDTH = 48.0  # points by which the parts of one table may differ
_NEAR_THE_FOOT = 0.6  # of the page's height


def repeated_rows(first: Block, block: Block) -> int | None:
    """If the block continues the table that starts in `first`: how many rows of the header it repeats."""
    last = first.continued[-1] if first.continued else first
    table, more = first.table, block.table
    assert table and more
    is_next = block.page == last.page + 1 and last.y1 >= _NEAR_THE_FOOT * last.frame.height
    if not is_next or more.column_count != table.column_count:
        return None
    pairs = zip(_rows_so_far(first), more.rows[:-1], strict=False)
    repeated = len(list(takewhile(lambda pair: _texts(pair[0]) == _texts(pair[1]), pairs)))
    is_as_wide = abs(width_of(last) - width_of(block)) < _SAME_WIDTH
    if repeated < max(header_depth(table), 1) and (more.has_distinct_header or not is_as_wide):
        return None
    header = enumerate(more.rows[:repeated])
    reaches_into_body = any(index + cell.row_span > repeated for index, row in header for cell in row)
    return None if reaches_into_body else repeated


def finishes_row(first: Block, block: Block) -> bool:
    """Whether the first row below the block's repeated header is what the page break cut off a row."""
    assert block.table
    before = first.continued[-1] if first.continued else first
    assert before.table
    above = before.table.rows[before.repeated_rows + (1 if before.finishes_row else 0) :]
    if not above:
        return False
    row, last = block.table.rows[block.repeated_rows], above[-1]
    if len(row) != len(last) or any(cell.row_span > 1 for cell in row):
        return False
    is_always_labelled = all(cells and cells[0].column == 0 and cells[0].lines for cells in above[1:])
    return _reads_on(last, row, is_always_labelled)


def _reads_on(last: list[CellText], row: list[CellText], is_always_labelled: bool) -> bool:
    """Whether the row's words go on with those of the last, by a small letter or for lack of a label."""
    pairs = [(high.lines, low.lines) for high, low in zip(last, row, strict=True) if low.lines]
    if not pairs or not all(high and not is_value(low[0]) for high, low in pairs):
        return False
    starts_small = [low[0][0].islower() and not high[0][0].islower() for high, low in pairs]
    if row[0].lines:
        return starts_small[0] and (len(pairs) < len(row) or all(starts_small))
    is_partial = len(pairs) < sum(bool(cell.lines) for cell in last[1:])
    return any(starts_small) or (is_always_labelled and (is_partial or len(row) == 2))


def header_depth(table: TablePart) -> int:
    """Its header rows, with any below them that only cells of the header cover."""
    below = table.rows[table.header_rows :]
    return len(table.rows) - len(below) + len(list(takewhile(lambda row: not row, below)))


def _rows_so_far(first: Block) -> Iterator[list[CellText]]:
    for part in (first, *first.continued):
        assert part.table
        yield from part.table.rows[part.repeated_rows :]


def _texts(row: list[CellText]) -> list[str]:
    return [join_lines(cell.lines)[0] if cell.lines else "" for cell in row]

"""A table's printed lines and rows, and how one stands to the next."""

import re
from bisect import bisect_left, bisect_right
from operator import attrgetter

from pincite.loader.layout.lines import Line
from pincite.loader.layout.tables.columns import GridCell
from pincite.loader.layout.tables.values import is_amount

GridRow = list[GridCell]  # one printed line across the table, or one row; from left to right

BY_FIRST, BY_LAST = attrgetter("first"), attrgetter("last")
_OPEN_ENDED = re.compile(r"(?:[,&/-]|\b(?:and|or|of|to|for|in|on|by|with|from|the|at|per))$")
_LONG_LINE = 20  # characters


def top(strip: GridRow) -> float:
    return min([entry.lines[0].y0 for entry in strip])


def bottom(strip: GridRow) -> float:
    return max([entry.lines[-1].y1 for entry in strip])


def middle(strip: GridRow) -> float:
    return (top(strip) + bottom(strip)) / 2


def is_record(strip: GridRow) -> bool:
    """Whether the strip holds numbers, as opposed to the years or units that head columns."""
    values = [cell.first == cell.last and is_amount(cell.lines[-1].text) for cell in strip if cell.first]
    return any(values) and 3 * sum(values) >= len(values)


def sharing_columns(cell: GridCell, row: GridRow) -> GridRow:
    """The row's cells that are in any of this cell's columns."""
    return row[bisect_left(row, cell.first, key=BY_LAST) : bisect_right(row, cell.last, key=BY_FIRST)]


def overlaps(upper: GridRow, lower: GridRow) -> list[tuple[GridCell, GridCell]]:
    """Each pair of cells of which one stands over the other."""
    return [(high, low) for low in lower for high in sharing_columns(low, upper)]


def reads_on(cell: GridCell, below: Line) -> bool:
    """Whether the wording shows that the line continues the cell above it."""
    start, above, first = cell.lines[0].text[0], cell.lines[-1].text, below.text[0]
    if len(above) > 2 and _OPEN_ENDED.search(above[-6:]):
        return True
    if first.islower():
        return (not start.islower() and len(above) > 2) or (" " in above and len(above) > _LONG_LINE)
    is_item = below.text[2:3] == ")"
    return first == "(" and start != "(" and not is_item


def extended(row: GridRow, strip: GridRow) -> GridRow:
    """The row with one more printed line."""
    added = []
    for entry in strip:
        over = sharing_columns(entry, row)
        if over and over[0].first < entry.first and entry.is_number and not over[0].is_number:
            over.pop(0).last = entry.first - 1  # a long label only overhangs the number's column
        if not over:
            added.append(entry)
            continue
        cell = over[0]
        cell.lines += entry.lines
        if len(over) == 1:
            cell.first, cell.last = min(cell.first, entry.first), max(cell.last, entry.last)
    return sorted(row + added, key=BY_FIRST)


def number_rows(rows: list[GridRow]) -> None:
    """Gives each cell the number of the row that it is in. One that spans rows keeps its height."""
    for index, row in enumerate(rows):
        for cell in row:
            cell.row, cell.last_row = index, index + cell.last_row - cell.row

"""A table's printed lines and rows, and how one stands to the next."""

import re
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import BULLET
from pincite.loader.layout.tables.columns import Extent, GridCell
from pincite.loader.layout.tables.values import is_amount

GridRow = list[GridCell]  # one printed line across the table, or one row

OPEN_ENDED = re.compile(r"(?:[,&/-]|\b(?:and|or|of|to|for|in|on|by|with|from|the|at|per))$")
_HOUSE_OR_POSTCODE = re.compile(r"^\d+\w? [A-Z]|\d{4}")
_LONG_LINE = 20  # characters
_LONGEST_LABEL = 25


def top(strip: GridRow) -> float:
    return min([entry.lines[0].y0 for entry in strip])


def bottom(strip: GridRow) -> float:
    return max([entry.lines[-1].y1 for entry in strip])


def middle(strip: GridRow) -> float:
    return (top(strip) + bottom(strip)) / 2


def is_record(strip: GridRow) -> bool:
    """Whether the strip holds numbers, as opposed to the years or units that head columns."""
    values = [entry for entry in strip if entry.first > 0]
    amounts = [e for e in values if e.first == e.last and is_amount(e.lines[-1].text)]
    return bool(amounts) and 3 * len(amounts) >= len(values)


def is_section_title(row: GridRow, strip: GridRow, gap: float) -> bool:
    """Whether a lone label is a row of its own, though no rule parts it from the row above."""
    if strip[-1].last > 0 or row[0].first > 0 or reads_on(row[0], line := strip[0].lines[0]):
        return False
    above = row[0].lines[-1]
    if len(row) == 1:
        return (line.text[-1] == ":" and (above.text.isupper() or gap > 0.5)) or (
            gap > 0.5 and line.style.bold
        )
    return gap > 0.25 and is_record(row) and (line.style.bold > above.style.bold or gap > 0.9)


def has_stacked_rows(strips: list[GridRow], extents: list[Extent]) -> bool:
    """Whether the lines between two rules are rows of their own: records, or labels each with its value."""
    records = [strip for strip in strips if is_record(strip) and (strip[0].first == 0 or len(strip) > 2)]
    labels = [strip[0] for strip in records if strip[0].first == records[0][0].first]
    if len(records) > 3 or any(not reads_on(high, low.lines[0]) for high, low in pairwise(labels)):
        return True
    pairs = list(pairwise(strip for strip in strips if len(strip) > 1))
    if any(_count_clashes(high, low) > 1 and low[-1].lines[0].text[0] not in "([" for high, low in pairs):
        return True
    if sum(low[0].first == high[0].first == 0 and clash(high[1:], low[1:]) for high, low in pairs) > 3:
        return True
    fresh = [(high, low) for high, low in pairs if starts_afresh(high, low, extents)]
    if not all(_is_short_label(low[0].lines[0].text) and len(low) >= len(high) - 1 for high, low in pairs):
        fresh = [(high, low) for high, low in fresh if clash(high, low)]
    if len(pairs) == 1:
        return any(_count_clashes(high, low) or low[0].lines[0].text[-1] == ":" for high, low in fresh)
    return bool(pairs) and len(fresh) >= max(2, 0.6 * (len(strips) - 1))


def is_address(strips: list[GridRow]) -> bool:
    return (
        2 < len(strips) < 8
        and not any(map(is_record, strips))
        and any(_HOUSE_OR_POSTCODE.search(strip[0].lines[0].text) for strip in strips[1:])
        and not _HOUSE_OR_POSTCODE.search(strips[0][0].lines[0].text)
    )


def _is_short_label(text: str) -> bool:
    """As opposed to a line of prose or of an address."""
    return len(text) <= _LONGEST_LABEL and not _HOUSE_OR_POSTCODE.search(text)


def starts_afresh(upper: GridRow, lower: GridRow, extents: list[Extent]) -> bool:
    """Whether several cells of the lower line start level with each other, and none can be a wrapped line."""
    pairs = overlaps(upper, lower)
    if len(pairs) < 2 or any(BULLET.match(low.lines[0].text) and not low.is_number for low in lower):
        return False
    worded = [(high, low.lines[0]) for high, low in pairs if not (high.is_number and low.is_number)]
    return not any(
        reads_on(high, line)
        or (len(high.lines[-1].text) > _LONG_LINE and _is_full(high.lines[-1], line, extents[high.last]))
        for high, line in worded
    )


def overlaps(upper: GridRow, lower: GridRow) -> list[tuple[GridCell, GridCell]]:
    return [
        (high, low) for high in upper for low in lower if high.first <= low.last and low.first <= high.last
    ]


def _count_clashes(upper: GridRow, lower: GridRow) -> int:
    return sum(high.is_number and low.is_number for high, low in overlaps(upper, lower))


def clash(upper: GridRow, lower: GridRow) -> bool:
    """Whether a number stands over a number, which never share a cell."""
    return any(high.is_number and low.is_number for high, low in overlaps(upper, lower))


def reads_on(cell: GridCell, below: Line) -> bool:
    """Whether the wording shows that the line continues the cell above it."""
    start, above, first = cell.lines[0].text[0], cell.lines[-1].text, below.text[0]
    if len(above) > 2 and OPEN_ENDED.search(above):
        return True
    if first.islower():
        return (not start.islower() and len(above) > 2) or (" " in above and len(above) > _LONG_LINE)
    return first == "(" != start and below.text[2:3] != ")"


def _is_full(above: Line, below: Line, column: Extent) -> bool:
    """Whether the upper line had no room for the lower one's first word."""
    may_wrap = (" " in above.text or "://" in above.text) and not above.text.endswith(":")
    return may_wrap and above.x1 + below.first_word_width > column[1]


def extended(row: GridRow, strip: GridRow) -> GridRow:
    """The row with one more printed line."""
    row = list(row)
    for entry in strip:
        same = next((own for own in row if own.shares_a_column(entry)), None)
        if same and same.first < entry.first and entry.is_number and not same.is_number:
            same.last, same = entry.first - 1, None  # a long label only overhangs the number's column
        if same is None:
            row.append(entry)
        else:
            same.lines += entry.lines
            if not any(o is not same and o.shares_a_column(entry) for o in [*row, *strip] if o is not entry):
                same.first, same.last = min(same.first, entry.first), max(same.last, entry.last)
    return sorted(row, key=lambda entry: entry.first)


def number_rows(rows: list[GridRow]) -> None:
    """Gives each cell the number of the row that it is in. One that spans rows keeps its height."""
    for index, row in enumerate(rows):
        for cell in row:
            cell.row, cell.last_row = index, index + cell.last_row - cell.row

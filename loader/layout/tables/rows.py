"""Groups a table's printed lines into rows."""

import re
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import BULLET
from pincite.loader.layout.tables.columns import Extent, GridCell
from pincite.loader.layout.tables.values import is_amount

GridRow = list[GridCell]  # one printed line across the table, or one row

_OPEN_ENDED = re.compile(r"(?:[,&/-]|\b(?:and|or|of|to|for|in|on|by|with|from|the|at|per))$")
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


def split_band(strips: list[GridRow], extents: list[Extent], *, ruled: bool) -> list[GridRow]:
    """The rows between two rules. In a table that is `ruled` row by row, only stacked rows part."""
    if len(strips) == 1:
        return strips
    is_one_row = ruled and not _has_stacked_rows(strips, extents)
    gaps = [(top(low) - bottom(high)) / low[0].lines[0].size for high, low in pairwise(strips)]
    row_gap = _row_gap(gaps, strips)
    rows = [strips[0]]
    for strip, gap in zip(strips[1:], gaps, strict=True):
        over = [high for high, _ in overlaps(rows[-1], strip)]
        opens_tier = len(over) > len(set(over))
        is_next_label = rows[-1][0].lines[-1].is_led and rows[-1][0].first == strip[0].first == 0
        may_part = opens_tier or not is_one_row or _is_section_title(rows[-1], strip, gap)
        if is_next_label or (may_part and _starts_row(rows[-1], strip, gap, row_gap, extents)):
            rows.append(strip)
        else:
            rows[-1] = extended(rows[-1], strip)
    return rows


def _is_section_title(row: GridRow, strip: GridRow, gap: float) -> bool:
    """Whether a lone label is a row of its own, though no rule parts it from the row above."""
    if strip[-1].last > 0 or row[0].first > 0 or _reads_on(row[0], line := strip[0].lines[0]):
        return False
    above = row[0].lines[-1]
    if len(row) == 1:
        return (line.text[-1] == ":" and (above.text.isupper() or gap > 0.5)) or (
            gap > 0.5 and line.style.bold
        )
    return gap > 0.25 and is_record(row) and (line.style.bold > above.style.bold or gap > 0.9)


def _has_stacked_rows(strips: list[GridRow], extents: list[Extent]) -> bool:
    """Whether the lines between two rules are rows of their own: records, or labels each with its value."""
    records = [strip for strip in strips if is_record(strip) and (strip[0].first == 0 or len(strip) > 2)]
    labels = [strip[0] for strip in records if strip[0].first == records[0][0].first]
    if len(records) > 3 or any(not _reads_on(high, low.lines[0]) for high, low in pairwise(labels)):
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
        _reads_on(high, line)
        or (len(high.lines[-1].text) > _LONG_LINE and _is_full(high.lines[-1], line, extents[high.last]))
        for high, line in worded
    )


def _row_gap(gaps: list[float], strips: list[GridRow]) -> float | None:
    """A gap wider than those inside cells and narrower than those between rows, if the spacing shows one."""
    distinct = sorted(gap for gap in gaps if gap > -0.2)
    step = next(((low + high) / 2 for low, high in pairwise(distinct) if high - low > 0.15), None)
    if step is None:
        return None
    tight = [(high, low) for (high, low), gap in zip(pairwise(strips), gaps, strict=True) if gap < step]
    # Tight lines that each hold a record, or each fill every column anew, are rows in groups.
    widest = max(len(strip) for strip in strips)
    rows = sum(
        clash(high, low) or (len(low) == widest and not _any_reads_on(high, low)) for high, low in tight
    )
    return step if 4 * rows <= len(tight) else None


def overlaps(upper: GridRow, lower: GridRow) -> list[tuple[GridCell, GridCell]]:
    return [
        (high, low) for high in upper for low in lower if high.first <= low.last and low.first <= high.last
    ]


def _count_clashes(upper: GridRow, lower: GridRow) -> int:
    return sum(high.is_number and low.is_number for high, low in overlaps(upper, lower))


def clash(upper: GridRow, lower: GridRow) -> bool:
    """Whether a number stands over a number, which never share a cell."""
    return any(high.is_number and low.is_number for high, low in overlaps(upper, lower))


def _any_reads_on(upper: GridRow, lower: GridRow) -> bool:
    return any(_reads_on(high, low.lines[0]) for high, low in overlaps(upper, lower))


def _reads_on(cell: GridCell, below: Line) -> bool:
    """Whether the wording shows that the line continues the cell above it."""
    start, above, first = cell.lines[0].text[0], cell.lines[-1].text, below.text[0]
    if len(above) > 2 and _OPEN_ENDED.search(above):
        return True
    if first.islower():
        return (not start.islower() and len(above) > 2) or (" " in above and len(above) > _LONG_LINE)
    return first == "(" != start and below.text[2:3] != ")"


def _is_full(above: Line, below: Line, column: Extent) -> bool:
    """Whether the upper line had no room for the lower one's first word."""
    may_wrap = (" " in above.text or "://" in above.text) and not above.text.endswith(":")
    return may_wrap and above.x1 + below.first_word_width > column[1]


def _starts_row(
    row: GridRow, strip: GridRow, gap: float, row_gap: float | None, extents: list[Extent]
) -> bool:
    if clash(row, strip):
        return True
    if gap < -0.25:  # cells centred on a neighbour of several lines
        return False
    pairs = overlaps(row, strip)
    if any((high.first, high.last) != (low.first, low.last) and high.first > 0 for high, low in pairs):
        return True
    if row_gap is not None and gap > row_gap:
        return True
    if gap > 0.9 or any(high.lines[-1].style.bold != low.lines[0].style.bold for high, low in pairs[:1]):
        return True
    if not pairs:
        if len(row) == len(strip) == 1:
            return True
        return len(row) > 1 and len(strip) > 1 and row_gap is None
    cell, below = pairs[0][0], pairs[0][1].lines[0]
    above = cell.lines[-1]
    is_full = _is_full(above, below, extents[cell.last])
    if strip[0].first > row[0].first:  # nothing under the label
        ends_text = is_full and len(strip) == 1 and (below.text[0] == "(" or above.text.count(" ") > 5)
        if any(high.is_number for high, _ in pairs) or (not ends_text and any(c.is_number for c in strip)):
            return True
        return not (row_gap is not None or is_full or _any_reads_on(row, strip) or BULLET.match(below.text))
    if above.text.endswith(":") or (
        above.text.isupper() and len(above.text) > 4 and not below.text.isupper() and len(row) == 1
    ):
        return True
    if len(row) == 1:  # a label so far: the start of a long one, or the title of a group
        return not (_reads_on(cell, below) or (is_full and (row_gap is not None or len(above.text) > 30)))
    if len(strip) > 1 and any(low.is_number for low in strip):
        return True
    if row_gap is not None:
        return False
    others_read_on = any(_reads_on(high, low.lines[0]) for high, low in pairs[1:])
    return not (_reads_on(cell, below) and (is_full or others_read_on or len(strip) < len(row)))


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

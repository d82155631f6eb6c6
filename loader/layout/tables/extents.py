"""Finds where a borderless table starts and ends, from one of its rows."""

import re
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import BULLET, CAPTION, NUMBER, ONLY_MARKER, SOURCE_NOTE
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.layout.tables.columns import lines_up, split_off_number
from pincite.loader.layout.tables.values import is_amount, is_value
from pincite.loader.model.frames import around

Cells = list[Line]

# All in font sizes.
_WIDEST_ROW_GAP = 3.0
_WIDEST_HEADER_GAP = 1.3
_TABLE_GAP = 1.45  # past this, rows that differ in kind belong to two tables

_LONG_CELL = 65  # characters
_CLAUSE_END = re.compile(r"[a-z][.!?]$")
_MOST_LONE_LINES = 6  # in a row, between two lines that have several cells


def table_extent(
    rows: list[Cells], first: int, floor: int, ruling: RulingLines
) -> tuple[int, int, int] | None:
    """Where the table starts, where its rows with columns stop, and where it ends.

    `first` is its first row with columns, and it starts no higher than `floor`.
    """
    stop = _last_aligned(rows, first, ruling) + 1
    closed = _closed_by_rule(rows, first, stop, ruling)
    if stop == first + 1 and not closed:
        return None
    return (
        _with_header(rows, first, stop, floor, ruling),
        stop,
        max(closed, _with_last_lines(rows, first, stop, ruling)),
    )


def _rule_over(row: Cells, ruling: RulingLines) -> Rule | None:
    """A rule just above the row, and at least as wide."""
    first = row[0]
    over = between(ruling.horizontal, first.y0 - 1.5 * first.size, first.y0 + 2) if ruling.horizontal else ()
    return next((r for r in reversed(over) if r.start < first.x0 + 2 and r.end > row[-1].x1 - 2), None)


def _are_alike(one: Rule, other: Rule) -> bool:
    return abs(one.start - other.start) + abs(one.end - other.end) < 4


def _closed_by_rule(rows: list[Cells], first: int, stop: int, ruling: RulingLines) -> int:
    """The row after the table, if like rules stand over and under its header and close it."""
    if not (top := _rule_over(rows[first], ruling)):
        return 0
    fullest = max(rows[first:stop], key=len)
    end = count = 0
    for index in range(first, min(len(rows), stop + 40)):
        row, line = rows[index], rows[index][0]
        if index >= stop:
            widest = 0.9 if line.x0 > fullest[0].x1 or stop - first > 4 else 2
            is_apart = _gap(rows[index - 1], row) > widest or _crossed(line, fullest)
            if is_apart or has_columns(row) or CAPTION.match(line.text):
                break
        limit = min([line.y1 + 1.5 * line.size, *(below[0].y0 + 2 for below in rows[index + 1 : index + 2])])
        under = between(ruling.horizontal, line.y1 - 2, limit)
        if any(_are_alike(rule, top) for rule in under):
            end, count = index + 1, count + 1
    return end if count >= 2 and end >= stop else 0


def is_list_item(row: Cells) -> bool:
    return len(row) == 2 and bool(ONLY_MARKER.fullmatch(row[0].text)) and not NUMBER.fullmatch(row[1].text)


def has_columns(row: Cells) -> bool:
    first = row[0]
    if len(row) < 2 or is_list_item(row) or CAPTION.match(first.text):
        return False
    if len(first.text) <= _LONG_CELL and is_value(row[-1].text):
        return True
    gaps = [(right.x0 - left.x1) / first.size for left, right in pairwise(row)]
    is_sentence = len(first.text) > _LONG_CELL and gaps[-1] < 0.5  # one that ends in numbers
    return not is_sentence and (is_value(row[-1].text) or not _is_justified(row, gaps))


def _is_justified(row: Cells, gaps: list[float]) -> bool:
    """The words of a justified line are far apart, but equally so, except after a full stop."""
    if max(gaps) > 2.5:
        return False
    spaces = [gap for gap, cell in zip(gaps, row, strict=False) if not _CLAUSE_END.search(cell.text)]
    if not spaces:
        return max(gaps) < 2 and any(cell.text.count(" ") > 1 for cell in row)
    return len(spaces) > 2 and max(spaces) - min(spaces) < 0.15


def _gap(upper: Cells, lower: Cells) -> float:
    return (lower[0].y0 - upper[0].y1) / min(lower[0].size, upper[0].size)


def _crossed(line: Line, row: Cells) -> int:
    """How many of the row's gaps the line runs across."""
    return sum([line.x0 < left.x1 and line.x1 > right.x0 for left, right in pairwise(row)])


def _last_aligned(rows: list[Cells], first: int, ruling: RulingLines) -> int:
    """The last row with columns that belongs to the same table as the first."""
    last = first
    fullest = rows[first]
    has_numbers = False
    size = max(cell.size for cell in fullest)
    for index in range(first + 1, len(rows)):
        if has_numbers and last == index - 1 and _is_next_record(rows[last], rows[index]):
            last = index
            fullest = rows[index] if len(rows[index]) >= len(fullest) else fullest
            continue
        if len(rows[index]) < len(fullest):
            rows[index] = [part for cell in rows[index] for part in split_off_number(cell, fullest)]
        row, line = rows[index], rows[index][0]
        gap = _gap(rows[index - 1], row)
        if not has_numbers and line.size > size:
            size = max(size, _size_of_numbers(rows[index : index + 3]))  # a header may be in small type
        is_title = CAPTION.match(line.text) or line.size > 1.25 * size
        if gap > _WIDEST_ROW_GAP or is_title or _is_prose(row, fullest, has_numbers):
            break
        if _is_item_of_entry(row, rows[first : last + 1], ruling):
            break
        if has_columns(row):
            if _heads_a_table(rows, index, rows[first : last + 1], ruling):
                break
            is_numeric = _has_numbers(row)
            is_next_header = (
                has_numbers and not is_numeric and _widest_gap(rows[last : index + 1]) > _TABLE_GAP
            )
            width = fullest[-1].x1 - fullest[0].x0
            is_ruled_off = (
                has_numbers and not is_numeric and _has_full_rule(ruling, rows[last][0].y1, line.y0, width)
            )
            is_apart = gap > _TABLE_GAP or (is_ruled_off and gap > 0.7)
            if is_next_header or (is_apart and last > first and _is_misaligned(row, fullest)):
                break
            last, has_numbers = index, has_numbers or is_numeric
            if len(row) >= len(fullest):
                fullest, size = row, max(cell.size for cell in row)
        elif index - last > _MOST_LONE_LINES and line.x0 < fullest[0].x1:
            break
    return last


def _is_next_record(above: Cells, row: Cells) -> bool:
    """Most rows plainly belong: they have as many cells, and end in a number close under another."""
    last, over = row[-1], above[-1]
    is_under = len(row) == len(above) and last.x0 < over.x1 and over.x0 < last.x1 and last.size == over.size
    return is_under and last.y0 - over.y1 < 0.7 * last.size and is_amount(last.text) and is_amount(over.text)


def _size_of_numbers(rows: list[Cells]) -> float:
    return next((row[-1].size for row in rows if len(row) > 1 and _has_numbers(row)), 0.0)


def _is_item_of_entry(row: Cells, above: list[Cells], ruling: RulingLines) -> bool:
    """Whether the row is a list item under an entry such as a CV's: a title, with its dates at the side."""
    line = row[0]
    if not BULLET.match(line.text) or len(row) > 2 or len(above) > 3 or has_columns(row):
        return False
    x0, y0, x1, _ = around([cell for cells in above for cell in cells])
    is_ruled = _has_full_rule(ruling, y0, line.y0, x1 - x0)
    return not is_ruled and all(len(cells) <= 2 and not _has_numbers(cells) for cells in above)


def _heads_a_table(rows: list[Cells], index: int, above: list[Cells], ruling: RulingLines) -> bool:
    """Whether the row names all the columns of the numbers under it, and those above are no part of that.

    They may be the dates and references at the head of an invoice.
    """
    row = rows[index]
    body = next((cells for cells in rows[index + 1 : index + 4] if len(cells) > 1), None)
    if len(row) < 3 or not body or not _has_numbers(body) or any(is_value(cell.text) for cell in row):
        return False
    starts_left = [cells[0] for cells in above if cells[0].x0 < row[0].x1 + row[0].size]
    if len(row) < len(body) or not starts_left or starts_left[0].text[0] == "(":
        return False
    has_details = any(
        cell.text[-1] == ":" or ": " in cell.text or any(map(str.isdigit, cell.text))
        for cells in above
        for cell in cells
    )
    fullest = max(above, key=len)
    in_line = sum(any(lines_up(cell, name) for name in row) for cell in fullest[1:])
    x0, _, x1, y1 = around(row)
    is_ruled = _has_full_rule(ruling, y1 - 2, body[0].y0 + 2, x1 - x0)
    is_set_off = _gap(rows[index - 1], row) > (0.7 if is_ruled or row[0].style.bold else 1.2)
    has_labels = sum(":" in cell.text for cells in above for cell in cells) > 1
    return is_set_off and has_details and (has_labels or in_line < max(len(fullest) - 1, 2))


def _is_prose(row: Cells, model: Cells, has_numbers: bool) -> bool:
    """Whether the row is text that runs across the model row's columns, as opposed to a long label."""
    starts = [cell for cell in row if cell.x0 < model[0].x1]
    if len(row) > 1 and any(len(cell.text) > _LONG_CELL and cell.x1 > model[1].x1 for cell in starts):
        return True
    if not starts or not _crossed(row[-1], model) or has_columns(row):
        return False
    is_units = row[0].text[0] == "(" and not has_numbers
    is_wide = row[-1].x1 > (model[-1].x0 + model[1].x1) / 2
    return (
        (is_wide and not is_units) or row[-1].text.endswith(".") or SOURCE_NOTE.match(row[0].text) is not None
    )


def _is_misaligned(row: Cells, model: Cells) -> bool:
    crossed = sum(_crossed(cell, model) for cell in row) + sum(_crossed(cell, row) for cell in model)
    return crossed >= min(len(row), len(model)) - 1


def _widest_gap(rows: list[Cells]) -> float:
    return max(_gap(high, low) for high, low in pairwise(rows))


def _has_numbers(row: Cells) -> bool:
    return any(is_amount(cell.text) for cell in row[1:])


def _with_header(rows: list[Cells], first: int, stop: int, floor: int, ruling: RulingLines) -> int:
    """Takes in the lone lines above: spanning headers, and the titles of row groups under a header."""
    fullest, (x0, x1) = max(rows[first:stop], key=len), _sides(rows[first:stop])
    start = _under_top_rule(rows, first, floor, ruling) if _has_numbers(rows[first]) else first
    for index in range(start - 1, max(floor, first - 5) - 1, -1):
        line, below = rows[index][0], rows[index + 1]
        is_title = _is_in_caption(rows, index) or line.size > 1.2 * fullest[0].size
        if is_title or _gap(rows[index], below) > _WIDEST_HEADER_GAP:
            break
        is_centred = abs(line.x0 + line.x1 - x0 - x1) < 2 * line.size and line.x0 < fullest[1].x0 - line.size
        if line.x0 > fullest[0].x1 and line.x1 < x1 + 2 * line.size and not is_centred:  # over the values
            start = index
        elif line.x1 > fullest[1].x0 or line.x0 < x0 - line.size:
            break
        elif _has_full_rule(ruling, line.y0 - line.size, line.y0 + 2, x1 - x0):
            start = index
        elif _has_full_rule(ruling, line.y1 - 1, below[0].y0 + 2, x1 - x0):
            break
    return start


def _under_top_rule(rows: list[Cells], first: int, floor: int, ruling: RulingLines) -> int:
    """The first of the short lines between the rule over a row of numbers and a like rule higher up."""
    lower = _rule_over(rows[first], ruling)
    for index in range(first - 1, max(floor, first - 4) - 1, -1):
        row = rows[index]
        is_name = not (CAPTION.match(row[0].text) or _crossed(row[0], rows[first]))
        if not (lower and is_name) or _gap(row, rows[index + 1]) > _WIDEST_ROW_GAP:
            break
        if (upper := _rule_over(row, ruling)) and _are_alike(upper, lower):
            return index
    return first


def _sides(rows: list[Cells]) -> tuple[float, float]:
    return min([row[0].x0 for row in rows]), max([row[-1].x1 for row in rows])


def _is_in_caption(rows: list[Cells], index: int) -> bool:
    row, above = rows[index], rows[max(index - 1, 0)]
    wraps = above[-1].style == row[0].style and _gap(above, row) < 0.4
    return bool(CAPTION.match(row[0].text) or (wraps and CAPTION.match(above[0].text)))


def _has_full_rule(ruling: RulingLines, y0: float, y1: float, width: float) -> bool:
    return any(rule.end - rule.start > 0.9 * width for rule in between(ruling.horizontal, y0, y1))


def _with_last_lines(rows: list[Cells], first: int, stop: int, ruling: RulingLines) -> int:
    """Takes in the lone lines below: what wraps from the last row, or all down to a closing rule."""
    fullest, (x0, x1) = max(rows[first:stop], key=len), _sides(rows[first:stop])
    end = stop
    for index in range(stop, min(len(rows), stop + 3 * _MOST_LONE_LINES)):
        row, above = rows[index], rows[index - 1]
        line = row[0]
        if _gap(above, row) > 0.6 or _crossed(line, fullest) or has_columns(row) or line.x0 < x0 - 2:
            break
        if _has_full_rule(ruling, above[0].y1 - 2, line.y0 + 2, x1 - x0):
            break
        if _has_numbers(above) and line.text[0].isupper() and line.text[-1] == ".":
            break
        wraps = end == index and (line.x0 > fullest[0].x1 or line.text[0].islower())
        if wraps or _has_full_rule(ruling, line.y1 - 2, line.y1 + line.size, x1 - x0):
            end = index + 1
    return end

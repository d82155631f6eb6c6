"""Finds the tables whose cells are not boxed, by rows that line up."""

import re
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import (
    BULLET,
    CAPTION,
    NUMBER,
    ONLY_MARKER,
    PAGE_NUMBER,
    SOURCE_NOTE,
)
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.layout.tables.columns import GridCell, cells_in, split_off_number
from pincite.loader.layout.tables.grid import Grid, borderless_grid, table_block
from pincite.loader.layout.tables.rows import is_record
from pincite.loader.layout.tables.values import is_amount, is_value
from pincite.loader.model.frames import Frame, around

Cells = list[Line]

# All in font sizes.
_WIDEST_ROW_GAP = 3.0
_WIDEST_HEADER_GAP = 1.3
_TABLE_GAP = 1.45  # past this, rows that differ in kind belong to two tables

_LONG_CELL = 65  # characters
_CLAUSE_END = re.compile(r"[a-z][.!?]$")
_SUM = re.compile(r"\d[.,]\d\d\b")
_MOST_LONE_LINES = 6  # in a row, between two lines that have several cells


def find_borderless_tables(
    rows: list[list[Line]], ruling: RulingLines, frame: Frame
) -> list[tuple[int, int, Block]]:
    """The tables among a column's rows, each with the index of its first row and of the row after it."""
    # Cutting a line into cells is slow, so it is tried only near other cells or under a rule.
    cells = [
        cells_in(row, ruling.vertical) or row
        if any(len(near) > 1 for near in rows[max(index - 1, 0) : index + 2])
        or _rule_over(row, ruling)
        or "...." in row[0].text
        or _is_cut_by_rule(row[0], ruling)
        else row
        for index, row in enumerate(rows)
    ]
    found = []
    floor = index = 0
    while index < len(rows):
        if not _has_columns(cells[index]):
            index += 1
            continue
        stop = _last_aligned(cells, index, ruling) + 1
        closed = _closed_by_rule(cells, index, stop, ruling)
        if sum(map(_has_columns, cells[index:stop])) < 2 and not closed:
            index += 1
            continue
        start = _with_header(cells, index, stop, floor, ruling)
        end = max(closed, _with_last_lines(cells, index, stop, ruling))
        body = [(cells_in(row, ruling.vertical) or row) if len(row) == 1 else row for row in cells[start:end]]
        rect = around([cell for row in body for cell in row])
        near = ruling.within(rect, margin=1.5 * body[0][0].size)
        grid = borderless_grid(body, near, rect)
        if _is_borderless_table(grid, near) or (closed and grid.column_count > 1 and len(grid.rows) > 2):
            found.append((start, end, table_block(grid, frame)))
            floor = stop = end
        index = stop
    return found


def _is_cut_by_rule(line: Line, ruling: RulingLines) -> bool:
    crossing = between(ruling.drawn_vertical, line.x0 + line.size, line.x1 - line.size)
    return any(rule.start < line.y0 + 2 and rule.end > line.y1 - 2 for rule in crossing)


def _rule_over(row: Cells, ruling: RulingLines) -> Rule | None:
    """A rule just above the row, and at least as wide."""
    first = row[0]
    over = between(ruling.horizontal, first.y0 - 1.5 * first.size, first.y0 + 2) if ruling.horizontal else ()
    return next((r for r in reversed(over) if r.start < first.x0 + 2 and r.end > row[-1].x1 - 2), None)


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
            if is_apart or _has_columns(row) or CAPTION.match(line.text):
                break
        limit = min([line.y1 + 1.5 * line.size, *(below[0].y0 + 2 for below in rows[index + 1 : index + 2])])
        under = between(ruling.horizontal, line.y1 - 2, limit)
        if any(abs(rule.start - top.start) + abs(rule.end - top.end) < 4 for rule in under):
            end, count = index + 1, count + 1
    return end if count >= 2 and end >= stop else 0


def _has_columns(row: Cells) -> bool:
    first = row[0]
    if len(row) == 2 and ONLY_MARKER.fullmatch(first.text):
        return NUMBER.fullmatch(row[1].text) is not None
    if len(row) < 2 or CAPTION.match(first.text):
        return False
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
    return sum(line.x0 < left.x1 and line.x1 > right.x0 for left, right in pairwise(row))


def _last_aligned(rows: list[Cells], first: int, ruling: RulingLines) -> int:
    """The last row with columns that belongs to the same table as the first."""
    last = first
    fullest = rows[first]
    has_numbers = False
    size = max(cell.size for cell in fullest)
    for index in range(first + 1, len(rows)):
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
        if _has_columns(row):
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


def _size_of_numbers(rows: list[Cells]) -> float:
    return next((row[-1].size for row in rows if len(row) > 1 and _has_numbers(row)), 0.0)


def _is_item_of_entry(row: Cells, above: list[Cells], ruling: RulingLines) -> bool:
    """Whether the row is a list item under an entry such as a CV's: a title, with its dates at the side."""
    line = row[0]
    if not BULLET.match(line.text) or len(row) > 2 or len(above) > 3 or _has_columns(row):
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
    in_line = sum(any(_lines_up(cell, name) for name in row) for cell in fullest[1:])
    x0, _, x1, y1 = around(row)
    is_ruled = _has_full_rule(ruling, y1 - 2, body[0].y0 + 2, x1 - x0)
    is_set_off = _gap(rows[index - 1], row) > (0.7 if is_ruled or row[0].style.bold else 1.2)
    has_labels = sum(":" in cell.text for cells in above for cell in cells) > 1
    return is_set_off and has_details and (has_labels or in_line < max(len(fullest) - 1, 2))


def _lines_up(one: Line, other: Line) -> bool:
    left, right = one.x0 - other.x0, one.x1 - other.x1
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.3 * one.size


def _is_prose(row: Cells, model: Cells, has_numbers: bool) -> bool:
    """Whether the row is text that runs across the model row's columns, as opposed to a long label."""
    starts = [cell for cell in row if cell.x0 < model[0].x1]
    if len(row) > 1 and any(len(cell.text) > _LONG_CELL and cell.x1 > model[1].x1 for cell in starts):
        return True
    if not starts or not _crossed(row[-1], model) or _has_columns(row):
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
    fullest = max(rows[first:stop], key=len)
    x0, _, x1, _ = around([cell for row in rows[first:stop] for cell in row])
    start = first
    for index in range(first - 1, max(floor, first - 5) - 1, -1):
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


def _is_in_caption(rows: list[Cells], index: int) -> bool:
    row, above = rows[index], rows[max(index - 1, 0)]
    wraps = above[-1].style == row[0].style and _gap(above, row) < 0.4
    return bool(CAPTION.match(row[0].text) or (wraps and CAPTION.match(above[0].text)))


def _has_full_rule(ruling: RulingLines, y0: float, y1: float, width: float) -> bool:
    return any(rule.end - rule.start > 0.9 * width for rule in between(ruling.horizontal, y0, y1))


def _with_last_lines(rows: list[Cells], first: int, stop: int, ruling: RulingLines) -> int:
    """Takes in the lone lines below: what wraps from the last row, or all down to a closing rule."""
    fullest = max(rows[first:stop], key=len)
    x0, _, x1, _ = around([cell for row in rows[first:stop] for cell in row])
    end = stop
    for index in range(stop, min(len(rows), stop + 3 * _MOST_LONE_LINES)):
        row, above = rows[index], rows[index - 1]
        line = row[0]
        if _gap(above, row) > 0.6 or _crossed(line, fullest) or _has_columns(row) or line.x0 < x0 - 2:
            break
        if _has_full_rule(ruling, above[0].y1 - 2, line.y0 + 2, x1 - x0):
            break
        if _has_numbers(above) and line.text[0].isupper() and line.text[-1] == ".":
            break
        wraps = end == index and (line.x0 > fullest[0].x1 or line.text[0].islower())
        if wraps or _has_full_rule(ruling, line.y1 - 2, line.y1 + line.size, x1 - x0):
            end = index + 1
    return end


def _is_borderless_table(grid: Grid, ruling: RulingLines) -> bool:
    """Formulas, contents, code, lists, forms and text boxes line up too; rules and figures mean a table."""
    entries = grid.entries
    full = [row for row in grid.rows if len(row) > 1]
    if grid.column_count < 2 or len(full) < 2 or sum(e.first < e.last for e in entries) > 0.4 * len(entries):
        return False
    lines = [line for entry in entries for line in entry.lines]
    rules = sum(rule.end - rule.start > 0.8 * (grid.xs[-1] - grid.xs[0]) for rule in ruling.horizontal)
    records = sum(map(is_record, full))
    last_name = full[0][-1]
    is_headed = rules >= 2 and not last_name.is_number and last_name.lines[0].text[0] not in "Pp"
    if (rules < 2 and _is_formula(lines)) or (not is_headed and _is_contents(full)):
        return False
    if records < 3 and rules < 2 and _is_diagram(grid, ruling):
        return False
    if rules >= 2 and (records or len(full) > 2 or rules > 2):
        return True
    if len(grid.rows) == 2 and grid.column_count > 2 and _is_one_record(*full):
        return True
    if not records and (all(line.style.mono for line in lines) or _is_written_by_column(grid)):
        return False
    if grid.column_count == 2:
        labels = [row[0].lines[0].text for row in full]
        markers = sum(
            ONLY_MARKER.fullmatch(label) is not None or label.isdigit() or len(label) == 1 for label in labels
        )
        is_form = 2 * sum(label.endswith(":") for label in labels) >= len(full)
        is_parted = any(
            rule.end - rule.start > 0.8 * (grid.ys[-1] - grid.ys[0]) for rule in _inner(grid, ruling)
        )
        are_sums = all(_SUM.search(row[-1].lines[0].text) for row in full) and records == len(full)
        return (
            (len(full) >= 3 or are_sums)
            and (is_parted or not is_form)
            and not markers > 0.6 * len(full) > records
        )
    dense = sum(len(row) >= 3 for row in full)
    return (len(full) >= 3 and (dense >= 2 or records >= 2)) or (dense == 2 and records > 0)


def _is_diagram(grid: Grid, ruling: RulingLines) -> bool:
    """Whether some words stand between the rows of the others, with no rule to make them a table."""
    is_staggered = any(cell.row < cell.last_row for cell in grid.entries)
    return is_staggered and not ruling.horizontal


def _inner(grid: Grid, ruling: RulingLines) -> list[Rule]:
    return between(ruling.drawn_vertical, grid.xs[0] + 1, grid.xs[-1] - 1)


def _is_one_record(header: list[GridCell], row: list[GridCell]) -> bool:
    """Whether each cell of the row stands under a short name, in line with it, and the two differ in kind."""
    names, values = ([cell.lines[0] for cell in cells] for cells in (header, row))
    if len(names) != len(values) or not all(map(_lines_up, names, values)):
        return False
    are_names = all(len(name.text) < 30 and not any(map(str.isdigit, name.text)) for name in names)
    are_flush = all(abs(name.x0 - value.x0) < 1 for name, value in zip(names, values, strict=True))
    has_digits = any(letter.isdigit() for value in values for letter in value.text)
    are_marked = all(name.text[-1] == ":" or name.style.bold > values[0].style.bold for name in names)
    has_labels = any(value.text[-1] == ":" for value in values)
    return are_names and not has_labels and (has_digits or (are_flush and (are_marked or len(names) > 3)))


def _is_formula(lines: list[Line]) -> bool:
    return sum(line.text.startswith("$") and line.text.endswith("$") for line in lines) > 0.6 * len(lines)


def _is_written_by_column(grid: Grid) -> bool:
    """Whether the content goes down each column in turn, as in text boxes that stand side by side."""
    written = sorted((line.order, entry.first) for entry in grid.entries for line in entry.lines)
    is_regular = len(grid.rows) > 4 and len(grid.entries) > 0.9 * len(grid.rows) * grid.column_count
    return sum(one[1] != other[1] for one, other in pairwise(written)) < grid.column_count and not is_regular


def _is_contents(rows: list[list[GridCell]]) -> bool:
    """Titles, each followed by a page number that is no lower than the last."""
    pages = [row[-1].lines[-1].text for row in rows]
    numbers = [int(page) for page in pages if page.isdecimal() and len(page) < 4]
    if len(numbers) < 4 or sum(PAGE_NUMBER.fullmatch(page) is not None for page in pages) < 0.8 * len(rows):
        return False
    titled = sum(len(row) <= 3 and not row[-2].is_number for row in rows)
    return titled >= 0.9 * len(rows) and sum(a > b for a, b in pairwise(numbers)) <= len(numbers) // 12

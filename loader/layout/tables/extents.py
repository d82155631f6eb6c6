"""Finds where a borderless table starts and ends, from its first row with columns."""

import re
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import CAPTION, ONLY_MARKER
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.layout.tables.columns import lines_up
from pincite.loader.layout.tables.values import is_amount, is_value
from pincite.loader.model.frames import joined_text
from pincite.loader.model.numbers import NUMBER

Cells = list[Line]

# In font sizes.
_WRAP_GAP = 0.6  # between the lines of one cell
_SET_OFF = 0.7  # past this, a row may head another table
_WIDEST_HEADER_GAP = 1.3
_TABLE_GAP = 1.45  # past this, rows that differ in kind belong to two tables
_WIDEST_ROW_GAP = 3.0
_WIDEST_SPACE = 2.5  # of a justified line
_EQUAL_SPACES = 0.15

_TITLE_SIZE = 1.2  # times that of the table's type
_FULL_RULE = 0.9  # of the table's width
_LONG_CELL = 65  # characters
_CLAUSE_END = re.compile(r"[a-z][.!?]$")

# Lone lines, which have one cell.
_MOST_LONE_ABOVE = 5
_MOST_LONE_WITHIN = 6
_MOST_LONE_BELOW = 18


def is_list_item(row: Cells) -> bool:
    return len(row) == 2 and bool(ONLY_MARKER.fullmatch(row[0].text)) and not NUMBER.fullmatch(row[1].text)


def has_columns(row: Cells) -> bool:
    if len(row) < 2 or is_list_item(row) or CAPTION.match(row[0].text):
        return False
    return is_value(row[-1].text) or not _is_justified(row)


def _is_justified(row: Cells) -> bool:
    """The words of a justified line are far apart, but equally so, except after a full stop."""
    gaps = [(right.x0 - left.x1) / row[0].size for left, right in pairwise(row)]
    if max(gaps) > _WIDEST_SPACE:
        return False
    spaces = [gap for gap, cell in zip(gaps, row, strict=False) if not _CLAUSE_END.search(cell.text)]
    if not spaces:
        return any(cell.text.count(" ") > 1 for cell in row)
    return len(spaces) > 2 and max(spaces) - min(spaces) < _EQUAL_SPACES


class Stretch:
    """Rows that line up, from the index `first` to before `stop`. Both ends have columns."""

    def __init__(self, rows: list[Cells], first: int, ruling: RulingLines) -> None:
        self._rows, self._rules = rows, ruling.horizontal
        self.first, self.stop = first, first + 1
        self._fullest = rows[first]  # the row that shows the columns best
        self._size = max([cell.size for cell in rows[first]])
        self._has_numbers = False
        self._grow()
        own = rows[first : self.stop]
        self._left, self._right = min([row[0].x0 for row in own]), max([row[-1].x1 for row in own])

    def _grow(self) -> None:
        rows = self._rows
        for index in range(self.stop, len(rows)):
            row = rows[index]
            if self._is_other_text(index):
                return
            if not has_columns(row):
                continue
            if self._starts_another(index):
                return
            self._has_numbers = self._has_numbers or _has_numbers(row)
            self.stop = index + 1
            if len(row) >= len(self._fullest):
                self._fullest, self._size = row, max(row[0].size, row[-1].size)

    def _is_other_text(self, index: int) -> bool:
        """Whether the row is far below, a title, prose, or one lone label too many."""
        rows, line = self._rows, self._rows[index][0]
        size = self._size
        if not self._has_numbers and line.size > size:  # a header may be in small type
            size = max([size, *(row[-1].size for row in rows[index : index + 3] if _has_numbers(row))])
        is_stray = index - self.stop >= _MOST_LONE_WITHIN and len(rows[index]) == 1
        return (
            _gap(rows[index - 1], rows[index]) > _WIDEST_ROW_GAP
            or line.size > 1.25 * size
            or CAPTION.match(line.text) is not None
            or (is_stray and line.x0 < self._fullest[0].x1)
            or self._runs_across(rows[index])
        )

    def _runs_across(self, row: Cells) -> bool:
        """Whether the row is text that runs across the columns, as opposed to a long label."""
        model = self._fullest
        starts = [cell for cell in row if cell.x0 < model[0].x1]
        if len(row) > 1 and any(len(cell.text) > _LONG_CELL and cell.x1 > model[1].x1 for cell in starts):
            return True
        if not starts or not _crossed(row[-1], model) or has_columns(row):
            return False
        is_unit = row[0].text[0] == "(" and not self._has_numbers
        is_wide = row[-1].x1 > (model[-1].x0 + model[1].x1) / 2
        return (is_wide and not is_unit) or row[-1].text.endswith(".")

    def _starts_another(self, index: int) -> bool:
        """Whether a row with columns is set off from those above, and is a header or has other columns."""
        rows, row = self._rows, self._rows[index]
        is_header = self._has_numbers and not _has_numbers(row)
        if (
            is_header
            and max(map(_gap, rows[self.stop - 1 : index], rows[self.stop : index + 1])) > _TABLE_GAP
        ):
            return True
        gap = _gap(rows[index - 1], row)
        if gap <= _SET_OFF:
            return False
        is_apart = (gap > _TABLE_GAP or is_header) and self.stop > self.first + 1
        return (is_apart and _is_misaligned(row, self._fullest)) or self._names_other_columns(index)

    def _names_other_columns(self, index: int) -> bool:
        """Whether the row names all columns of the numbers under it, and values stand elsewhere above it."""
        row, above = self._rows[index], self._rows[self.first : self.stop]
        body = next((cells for cells in self._rows[index + 1 : index + 4] if len(cells) > 1), [])
        if len(row) < max(len(body), 3) or not _has_numbers(body) or any(is_value(c.text) for c in row):
            return False
        in_line = sum(any(lines_up(cell, name) for name in row) for cell in self._fullest[1:])
        has_values = any(map(str.isdigit, joined_text(above[-1], "")))
        starts_left = above[-1][0].x0 < row[0].x1 and above[-1][0].text[0] != "("
        return has_values and starts_left and in_line < max(len(self._fullest) - 1, 2)

    def start(self, floor: int) -> int:
        """With the lone lines above, from `floor` on: names that span columns, and labels under a rule."""
        rows, start = self._rows, self.first
        labels, values = self._fullest[:2]
        for index in range(start - 1, max(floor, start - _MOST_LONE_ABOVE) - 1, -1):
            line, below = rows[index][0], rows[index + 1]
            is_over_body = _has_numbers(below) and self._is_ruled(line.y1, below[0].y0 + 2)
            is_title = CAPTION.match(line.text) or line.size > _TITLE_SIZE * labels.size
            if is_title or _gap(rows[index], below) > (
                _WIDEST_ROW_GAP if is_over_body else _WIDEST_HEADER_GAP
            ):
                break
            if self._is_over_values(line):
                start = index
            elif line.x1 > values.x0:
                break
            elif self._is_ruled(line.y0 - line.size, line.y0 + 2):
                start = index
        return start

    def _is_over_values(self, line: Line) -> bool:
        """As opposed to a title that is centred over the whole table."""
        labels, values = self._fullest[:2]
        is_centred = abs(line.x0 + line.x1 - self._left - self._right) < 2 * line.size
        is_title = is_centred and line.x0 < values.x0 - line.size
        return line.x0 > labels.x1 and line.x1 < self._right + 2 * line.size and not is_title

    def end(self) -> int:
        """With the lone lines below: what wraps from the last row, or all down to a closing rule."""
        rows, end = self._rows, self.stop
        top = rows[self.first][0]
        is_bare_header = end == self.first + 1  # then only rules show that a table goes on under it
        if is_bare_header and not self._is_ruled(top.y0 - _TABLE_GAP * top.size, top.y0 + 2):
            return end
        for index in range(end, min(len(rows), end + _MOST_LONE_BELOW)):
            above, row = rows[index - 1 : index + 1]
            line = row[0]
            if is_bare_header:
                is_apart = _gap(above, row) > _WIDEST_ROW_GAP
            else:
                is_apart = _gap(above, row) > _WRAP_GAP or self._is_ruled(above[0].y1 - 2, line.y0 + 2)
            if is_apart or _crossed(line, self._fullest) or has_columns(row):
                break
            wraps = end == index and (line.x0 > self._fullest[0].x1 or line.text[0].islower())
            is_remark = _has_numbers(above) and line.text[-1] == "."
            if wraps or (self._is_ruled(line.y1 - 2, line.y1 + line.size) and not is_remark):
                end = index + 1
        return end

    def _is_ruled(self, top: float, bottom: float) -> bool:
        """Whether a rule as wide as the table lies between these heights."""
        least = _FULL_RULE * (self._right - self._left)
        return any(rule.end - rule.start > least for rule in between(self._rules, top, bottom))


def _has_numbers(row: Cells) -> bool:
    return any(is_amount(cell.text) for cell in row[1:])


def _gap(upper: Cells, lower: Cells) -> float:
    """In font sizes."""
    return (lower[0].y0 - upper[0].y1) / min(lower[0].size, upper[0].size)


def _crossed(line: Line, row: Cells) -> int:
    """How many of the row's gaps the line runs across."""
    return sum([line.x0 < left.x1 and line.x1 > right.x0 for left, right in pairwise(row)])


def _is_misaligned(row: Cells, model: Cells) -> bool:
    crossed = sum(_crossed(cell, model) for cell in row) + sum(_crossed(cell, row) for cell in model)
    return crossed >= min(len(row), len(model)) - 1

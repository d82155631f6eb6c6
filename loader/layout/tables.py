"""Finds tables: boxed ones by their crossing rules, open ones by cells that line up."""

from bisect import bisect_left
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.frames import Frame, around, is_inside
from pincite.loader.layout.lines import Line, rows_of
from pincite.loader.layout.patterns import CAPTION, MATH_FONT, NUMBER, ONLY_MARKER, PAGE_NUMBER, SOURCE_NOTE
from pincite.loader.layout.rules import Rule, Ruling, between, lattices
from pincite.loader.layout.table_columns import Entry, cells_in, split_off_figure
from pincite.loader.layout.table_grid import Grid, boxed_grid, open_grid, table_block
from pincite.loader.layout.table_rows import is_record
from pincite.loader.marks import Rect, Shape

Cells = list[Line]

# All in font sizes.
_WIDEST_ROW_GAP = 3.0
_WIDEST_HEADER_GAP = 1.3
_MOST_LONE_LINES = 6  # in a row, between two lines that have several cells


def find_boxed_tables(
    lines: list[Line], ruling: Ruling, drawn: list[Shape], frame: Frame
) -> tuple[list[Block], list[Rect], list[Line]]:
    """The tables, the lattices that turned out to be the axes of charts, and the lines in no table."""
    tables: list[Block] = []
    axes = []
    for rect, has_walls in lattices(ruling):
        inside = [line for line in lines if is_inside(line, rect)]
        if not has_walls and not (
            between(ruling.drawn_vertical, rect[0] - 2, rect[0] + 2)
            and all(len(row) == 1 for row in rows_of(inside))
        ):
            continue
        area = (rect[2] - rect[0]) * (rect[3] - rect[1])
        marks = [(shape.x1 - shape.x0) * (shape.y1 - shape.y0) for shape in drawn if is_inside(shape, rect)]
        inked = sum((line.x1 - line.x0) * line.size for line in inside)
        if sum(mark for mark in marks if mark < 0.9 * area) > max(inked, 0.02 * area):
            axes.append(rect)
            continue
        if any(is_inside(table, rect) for table in tables):
            continue
        if not inside or _is_mere_shading(rect, inside, lines, ruling):
            continue
        rect = _with_open_header(_without_captions(rect, inside, ruling), lines, ruling)
        inside = [line for line in lines if is_inside(line, rect)]
        if len(inside) < 2:
            continue
        grid = boxed_grid(inside, ruling.within(rect), rect)
        if _is_boxed_table(grid, lines):
            tables.append(table_block(grid, frame))
            taken = set(inside)
            lines = [line for line in lines if line not in taken]
    return tables, axes, lines


def _is_mere_shading(rect: Rect, inside: list[Line], lines: list[Line], ruling: Ruling) -> bool:
    """Whether the lattice is just some shaded rows of an open table that goes on above or below it."""
    x0, y0, x1, y1 = rect
    if any(
        r.start < y1 and r.end > y0 and r.end - r.start > 0.3 * (y1 - y0)
        for r in between(ruling.drawn_vertical, x0 + 9, x1 - 9)
    ):
        return False
    size = inside[0].size
    near = [
        line for line in lines if y0 - 4 * size < line.y1 and line.y0 < y1 + 8 * size and x0 < line.x0 < x1
    ]
    outside = [line for line in near if not is_inside(line, rect)]
    figures = sum(NUMBER.fullmatch(line.text) is not None for line in outside)
    has_header_over = any(len(row) > 1 for row in rows_of([line for line in outside if line.y1 < y0 + 2]))
    return figures >= 2 or (
        has_header_over and 3 * sum(NUMBER.fullmatch(line.text) is not None for line in inside) > len(inside)
    )


def _without_captions(rect: Rect, lines: list[Line], ruling: Ruling) -> Rect:
    """A frame may hold the caption and the notes too, above and below the inner uprights."""
    x0, y0, x1, y1 = rect
    inner = [rule for rule in ruling.within(rect).vertical if x0 + 9 < rule.at < x1 - 9]
    if inner:
        high, low = min(rule.start for rule in inner), max(rule.end for rule in inner)
        above = [line for line in lines if line.y1 < high + 2]
        below = [line for line in lines if line.y0 > low - 2]
        y0 = high if any(CAPTION.match(line.text) for line in above) else y0
        y1 = low if any(SOURCE_NOTE.match(line.text) or CAPTION.match(line.text) for line in below) else y1
    return x0, y0, x1, y1


def _with_open_header(rect: Rect, lines: list[Line], ruling: Ruling) -> Rect:
    """Column names may stand over the rules: one to a column, for all but perhaps the first."""
    x0, y0, x1, y1 = rect
    over = [
        line for line in lines if -0.5 < (y0 - line.y1) / line.size < 1.5 and line.x1 > x0 and line.x0 < x1
    ]
    walls = sorted({round(r.at) for r in ruling.within(rect).vertical if x0 + 9 < r.at < x1 - 9})
    columns = [{bisect_left(walls, line.x0 + 2), bisect_left(walls, line.x1 - 2)} for line in over]
    named = set().union(*columns)
    is_header = len(named) >= max(len(walls), 2) and all(len(column) == 1 for column in columns)
    if not is_header or any(CAPTION.match(line.text) for line in over):
        return rect
    return x0, min(line.y0 for line in over) - 1, x1, y1


def _is_boxed_table(grid: Grid, lines: list[Line]) -> bool:
    entries = grid.entries
    if grid.column_count < 2:  # a stack of boxes, each with a line or two
        is_padded = grid.ys[-1] - grid.ys[0] > 1.5 * sum(
            line.size for entry in entries for line in entry.lines
        )
        return (
            is_padded
            and len(grid.rows) >= 4
            and all(len(row) == 1 and len(row[0].lines) <= 2 for row in grid.rows)
        )
    if not any(len(row) > 1 for row in grid.rows):
        return False
    if len(grid.rows) < 2:
        return len(entries) > 2 and max(len(entry.lines) for entry in entries) > 5
    # Boxes around just the header, or just the figures, of a table that goes on outside them.
    x0, x1, y1 = grid.xs[0], grid.xs[-1], grid.ys[-1]
    size = entries[0].lines[0].size
    under = [
        line
        for line in lines
        if 0 < (line.y0 + line.y1) / 2 - y1 < 3 * size and x0 <= line.x0 and line.x1 <= x1 + 2
    ]
    if sum(NUMBER.fullmatch(line.text) is not None for line in under) >= 2 and not any(
        map(is_record, grid.rows)
    ):
        return False
    filled = sum((e.last - e.first + 1) * (e.last_row - e.row + 1) for e in entries)
    return filled >= 0.3 * grid.column_count * len(grid.rows) or len(grid.rows[0]) >= grid.column_count - 1


def find_open_tables(rows: list[list[Line]], ruling: Ruling, frame: Frame) -> list[tuple[int, int, Block]]:
    """The tables among a column's rows, each with the index of its first row and of the row after it."""
    # Cutting a line into cells is slow, so it is tried only near other cells or under a rule.
    cells = [
        cells_in(row, ruling.vertical) or row
        if any(len(near) > 1 for near in rows[max(index - 1, 0) : index + 2])
        or _rule_over(row, ruling)
        or "...." in row[0].text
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
        grid = open_grid(body, near, rect)
        if _is_open_table(grid, near) or (closed and grid.column_count > 1 and len(grid.rows) > 2):
            found.append((start, end, table_block(grid, frame)))
            floor = stop = end
        index = stop
    return found


def _rule_over(row: Cells, ruling: Ruling) -> Rule | None:
    """A rule just above the row, and at least as wide."""
    first = row[0]
    over = between(ruling.horizontal, first.y0 - 1.5 * first.size, first.y0 + 2) if ruling.horizontal else ()
    return next((r for r in reversed(over) if r.start < first.x0 + 2 and r.end > row[-1].x1 - 2), None)


def _closed_by_rule(rows: list[Cells], first: int, stop: int, ruling: Ruling) -> int:
    """The row after the table, if like rules stand over and under its header and close it."""
    if not (top := _rule_over(rows[first], ruling)):
        return 0
    fullest = max(rows[first:stop], key=len)
    end = count = 0
    for index in range(first, min(len(rows), stop + 40)):
        row = rows[index]
        is_note = (row[0].x0 > fullest[0].x1 or stop - first > 4) and _gap(rows[index - 1], row) > 0.9
        if index >= stop and (
            is_note
            or _gap(rows[index - 1], row) > 2
            or _crossed(row[0], fullest)
            or _has_columns(row)
            or CAPTION.match(row[0].text)
        ):
            break
        limit = min(
            rows[index + 1][0].y0 + 2 if index + 1 < len(rows) else 1e9, row[0].y1 + 1.5 * row[0].size
        )
        if any(
            abs(r.start - top.start) + abs(r.end - top.end) < 4
            for r in between(ruling.horizontal, row[0].y1 - 2, limit)
        ):
            end, count = index + 1, count + 1
    return end if count >= 2 and end >= stop else 0


def _has_columns(row: Cells) -> bool:
    if len(row) == 2 and ONLY_MARKER.fullmatch(row[0].text):
        return NUMBER.fullmatch(row[1].text) is not None
    if len(row) < 2 or CAPTION.match(row[0].text):
        return False
    if (
        len(row[0].text) > 70 and row[-1].x0 - row[-2].x1 < 0.5 * row[0].size
    ):  # a sentence that ends in figures
        return False
    # The words of a justified line are far apart, but equally so.
    gaps = [right.x0 - left.x1 for left, right in pairwise(row)]
    is_even = len(row) > 3 and max(gaps) - min(gaps) < 0.15 * row[0].size and max(gaps) < 2.5 * row[0].size
    return not is_even or NUMBER.fullmatch(row[-1].text) is not None


def _gap(upper: Cells, lower: Cells) -> float:
    return (lower[0].y0 - upper[0].y1) / min(lower[0].size, upper[0].size)


def _crossed(line: Line, row: Cells) -> int:
    """How many of the row's gaps the line runs across."""
    return sum(line.x0 < left.x1 and line.x1 > right.x0 for left, right in pairwise(row))


def _last_aligned(rows: list[Cells], first: int, ruling: Ruling) -> int:
    last = first
    fullest = rows[first]
    has_figures = False
    for index in range(first + 1, len(rows)):
        if len(rows[index]) < len(fullest):
            rows[index] = [part for cell in rows[index] for part in split_off_figure(cell, fullest)]
        row, line = rows[index], rows[index][0]
        gap = _gap(rows[index - 1], row)
        if (
            gap > _WIDEST_ROW_GAP
            or CAPTION.match(line.text)
            or line.size > 1.25 * max(c.size for c in fullest)
        ):
            break
        if len(row) > 1 and any(
            len(cell.text) > 60 and cell.x0 < fullest[0].x1 and cell.x1 > fullest[1].x1 for cell in row
        ):
            break
        if _has_columns(row):
            is_figures = _is_figures(row)
            if has_figures and not is_figures and _is_next_header(rows, last, index):
                break
            crossed = sum(_crossed(cell, fullest) for cell in row) + sum(
                _crossed(cell, row) for cell in fullest
            )
            if gap > 1.5 and crossed >= min(len(row), len(fullest)) - 1 > 0 and last > first:
                break
            last, has_figures = index, has_figures or is_figures
            fullest = row if len(row) >= len(fullest) else fullest
        elif index - last > _MOST_LONE_LINES and line.x0 < fullest[0].x1:
            break
        elif line.x0 < fullest[0].x1 and _crossed(row[-1], fullest):
            is_wide = row[-1].x1 > (fullest[-1].x0 + fullest[1].x1) / 2
            is_prose = (
                (is_wide and line.text[0] != "(") or row[-1].text.endswith(".") or (is_wide and has_figures)
            )
            if is_prose or SOURCE_NOTE.match(line.text):
                break
    return last


def _is_figures(row: Cells) -> bool:
    return any(
        NUMBER.fullmatch(cell.text) and not (len(cell.text) == 4 and cell.text[:2] in ("19", "20"))
        for cell in row[1:]
    )


def _is_next_header(rows: list[Cells], last: int, index: int) -> bool:
    """Whether, after rows of figures, a wide gap and a row of words open another table."""
    return max(_gap(high, low) for high, low in pairwise(rows[last : index + 1])) > 1.4


def _with_header(rows: list[Cells], first: int, stop: int, floor: int, ruling: Ruling) -> int:
    """Takes in the lone lines above: spanning headers, and the titles of row groups under a header."""
    fullest = max(rows[first:stop], key=len)
    x0, _, x1, _ = around([cell for row in rows[first:stop] for cell in row])
    start = first
    for index in range(first - 1, max(floor, first - 5) - 1, -1):
        row, below = rows[index], rows[index + 1]
        line = row[0]
        if (
            _gap(row, below) > _WIDEST_HEADER_GAP
            or CAPTION.match(line.text)
            or line.size > 1.2 * fullest[0].size
        ):
            break
        if (
            index
            and CAPTION.match(rows[index - 1][0].text)
            and rows[index - 1][-1].style == line.style
            and _gap(rows[index - 1], row) < 0.4
        ):
            break
        is_under_rule = _has_full_rule(ruling, line.y0 - line.size, line.y0 + 2, x1 - x0)
        is_centred = abs(line.x0 + line.x1 - x0 - x1) < 2 * line.size and line.x0 < fullest[1].x0 - line.size
        over_values = line.x0 > fullest[0].x1 and line.x1 < x1 + 2 * line.size and not is_centred
        if (
            not is_under_rule
            and not over_values
            and _has_full_rule(ruling, line.y1 - 1, below[0].y0 + 2, x1 - x0)
        ):
            break
        if not over_values and (line.x1 > fullest[1].x0 or line.x0 < x0 - line.size):
            break
        if over_values or is_under_rule:
            start = index
    return start


def _has_full_rule(ruling: Ruling, y0: float, y1: float, width: float) -> bool:
    return any(rule.end - rule.start > 0.9 * width for rule in between(ruling.horizontal, y0, y1))


def _with_last_lines(rows: list[Cells], first: int, stop: int, ruling: Ruling) -> int:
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
        wraps = end == index and (line.x0 > fullest[0].x1 or line.text[0].islower())
        if wraps or _has_full_rule(ruling, line.y1 - 2, line.y1 + line.size, x1 - x0):
            end = index + 1
    return end


def _is_open_table(grid: Grid, ruling: Ruling) -> bool:
    entries = grid.entries
    full = [row for row in grid.rows if len(row) > 1]
    if grid.column_count < 2 or len(full) < 2:
        return False
    lines = [line for entry in entries for line in entry.lines]
    width = grid.xs[-1] - grid.xs[0]
    rules = sum(rule.end - rule.start > 0.8 * width for rule in ruling.horizontal)
    records = sum(map(is_record, full))
    if rules < 2 and sum(
        any(MATH_FONT.search(s.style.font) for s in line.spans) for line in lines
    ) > 0.35 * len(lines):
        return False
    if _is_contents(full) and (
        rules < 2 or full[0][-1].lines[0].text.lower().startswith("p") or full[0][-1].is_number
    ):
        return False
    if sum(entry.first < entry.last for entry in entries) > 0.4 * len(entries):
        return False
    if rules >= 2 and (records or len(full) > 2 or rules > 2):
        return True
    if not records and (all(line.style.mono for line in lines) or _is_written_by_column(grid)):
        return False
    if grid.column_count == 2:
        labels = [row[0].lines[0].text for row in full]
        if (
            sum(ONLY_MARKER.fullmatch(label) is not None or label.isdigit() for label in labels)
            > 0.6 * len(full)
            > records
        ):
            return False
        return len(full) >= 3 and sum(label.endswith(":") for label in labels) < 0.5 * len(full)
    dense = sum(len(row) >= 3 for row in full)
    return (len(full) >= 3 and (dense >= 2 or records >= 2)) or (dense == 2 and records > 0)


def _is_written_by_column(grid: Grid) -> bool:
    """Whether the content goes down each column in turn, as in text boxes that stand side by side."""
    columns = [
        e.first
        for _, e in sorted(
            ((line.order, e) for e in grid.entries for line in e.lines), key=lambda pair: pair[0]
        )
    ]
    is_regular = len(grid.rows) > 4 and len(grid.entries) > 0.9 * len(grid.rows) * grid.column_count
    return sum(one != other for one, other in pairwise(columns)) < grid.column_count and not is_regular


def _is_contents(rows: list[list[Entry]]) -> bool:
    """Titles, each followed by a page number that is no lower than the last."""
    pages = [row[-1].lines[-1].text for row in rows]
    numbers = [int(page) for page in pages if page.isdecimal() and len(page) < 4]
    if len(numbers) < 4 or sum(PAGE_NUMBER.fullmatch(page) is not None for page in pages) < 0.8 * len(rows):
        return False
    titled = sum(len(row) <= 3 and not row[-2].is_number for row in rows)
    return titled >= 0.9 * len(rows) and sum(a > b for a, b in pairwise(numbers)) <= len(numbers) // 12

"""Finds the tables whose cells are not boxed, by rows that line up."""

import re
from bisect import bisect_left
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.layout.tables.columns import cells_in
from pincite.loader.layout.tables.extents import has_columns, is_list_item, table_extent
from pincite.loader.layout.tables.grid import borderless_grid, table_block
from pincite.loader.layout.tables.table_odds import is_table
from pincite.loader.model.frames import Frame, around

_LED_PAGE_NUMBER = re.compile(r"\. ?\. ?\. ?(\d{1,3}|[ivx]{1,5})$")
_FEWEST_ENTRIES = 4  # of a table of contents


def find_borderless_tables(
    rows: list[list[Line]], ruling: RulingLines, frame: Frame
) -> list[tuple[int, int, Block]]:
    """The tables among a column's rows, each with the index of its first row and of the row after it."""
    cut = _rows_with_cells(rows, ruling) | _rows_under_rules(rows, ruling)
    if not cut:
        return []
    cut -= _contents_entries(rows)
    cells = list(rows)
    for index in cut:
        cells[index] = cells_in(rows[index], ruling.vertical) or rows[index]
    found = []
    floor = done = 0
    for first in sorted(cut):
        if first < done or not has_columns(cells[first]):
            continue
        if not (extent := table_extent(cells, first, floor, ruling)):
            continue
        start, done, end = extent
        body = [
            cells[n] if n in cut else cells_in(cells[n], ruling.vertical) or cells[n]
            for n in range(start, end)
        ]
        rect = around([cell for row in body for cell in row])
        near = ruling.within(rect, margin=1.5 * body[0][0].size)
        grid = borderless_grid(body, near, rect)
        neighbours = [
            line for row in (*rows[max(start - 2, 0) : start], *rows[end : end + 2]) for line in row
        ]
        if is_table(grid, near, neighbours, is_boxed=False):
            found.append((start, end, table_block(grid, frame)))
            floor = done = end
    return found


def _rows_with_cells(rows: list[list[Line]], ruling: RulingLines) -> set[int]:
    """Cutting a line into cells is slow, so it is tried only at or next to a sign of them."""
    found: set[int] = set()
    for index, row in enumerate(rows):
        if len(row) > 1:
            if not is_list_item(row):
                found.update((index - 1, index, index + 1))
        elif "...." in row[0].text or (ruling.drawn_vertical and _is_cut_by_rule(row[0], ruling)):
            found.add(index)
    return found - {-1, len(rows)}


def _is_cut_by_rule(line: Line, ruling: RulingLines) -> bool:
    crossing = between(ruling.drawn_vertical, line.x0 + line.size, line.x1 - line.size)
    return any(rule.start < line.y0 + 2 and rule.end > line.y1 - 2 for rule in crossing)


def _rows_under_rules(rows: list[list[Line]], ruling: RulingLines) -> set[int]:
    """Those just under a rule that is at least as wide."""
    tops = [row[0].y0 for row in rows] if ruling.horizontal else []
    found = set()
    for at, start, end in ruling.horizontal:
        if (index := bisect_left(tops, at - 2)) < len(rows):
            first, last = rows[index][0], rows[index][-1]
            if first.y0 - at < 1.5 * first.size and start < first.x0 + 2 and end > last.x1 - 2:
                found.add(index)
    return found


def _contents_entries(rows: list[list[Line]]) -> set[int]:
    """The rows in which dots lead to page numbers, if these rise."""
    pages = {}
    for index, row in enumerate(rows):
        if row[-1].text[-1] in "0123456789ivx":
            ending = row[-1].text[-16:] if len(row) == 1 else f"{row[-2].text[-6:]} {row[-1].text[-16:]}"
            if match := _LED_PAGE_NUMBER.search(ending):
                pages[index] = int(match[1]) if match[1].isdecimal() else 0
    falls = sum([high > low for high, low in pairwise(pages.values())])
    return set(pages) if len(pages) >= _FEWEST_ENTRIES and falls <= len(pages) // 12 else set()

"""Asks the model `table` whether a grid is a table. Cards, charts, code, contents and forms line up too."""

import math
import re
from dataclasses import dataclass
from itertools import groupby, pairwise, starmap
from operator import le

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.forest import Features, doubt_of, forest
from pincite.loader.layout.lines import Line, length_of
from pincite.loader.layout.pairs import is_pair
from pincite.loader.layout.patterns import BULLET, CAPTION, ONLY_MARKER
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.layout.tables.columns import GridCell, lines_up
from pincite.loader.layout.tables.grid import Grid
from pincite.loader.layout.tables.rows import BY_FIRST, GridRow, bottom, is_record, top
from pincite.loader.layout.tables.table_block import table_block
from pincite.loader.layout.tables.values import DIGITS, share
from pincite.loader.model.frames import Frame, rows_of

_ROWS_SEEN = 12  # the first rows tell enough
_FAR = 9  # font sizes
_WIDE, _TALL = 0.9, 0.7  # of the grid, for a rule
_PAGE_NUMBER = re.compile("[0-9]{1,3}")
_SEVERAL_ROWS = 4
_LEAST_ODDS = -1.0  # a table of several rows loses more as text than text does as a table

# A table of one column.
_FEWEST_BOXES = 4
_ROOMY = 1.5  # times the height of its text


@dataclass(slots=True)
class Candidate:
    """A grid that may be a table, with its rules and the lines just above and below it."""

    grid: Grid
    ruling: RulingLines
    neighbours: list[Line]
    is_boxed: bool

    def as_table(self, frame: Frame) -> Block | None:
        odds = self.log_odds()
        if odds <= (_LEAST_ODDS if len(self.grid.rows) >= _SEVERAL_ROWS else 0):
            return None
        block = table_block(self.grid, frame, self.ruling.drawn_vertical)
        block.doubt = doubt_of(max(odds, 0))
        return block

    def log_odds(self) -> float:
        if not self.has_columns:
            return math.inf if self.is_boxed and _is_stack_of_boxes(self.grid) else -math.inf
        return forest("table").log_odds(self.features())

    @property
    def _rows(self) -> list[GridRow]:
        return list(filter(None, self.grid.rows))[:_ROWS_SEEN]

    @property
    def has_columns(self) -> bool:
        """The model knows only grids that have."""
        return max(map(len, self._rows), default=0) > 1

    def features(self) -> Features:
        grid, rows = self.grid, self._rows
        cells = [cell for row in rows for cell in row]
        columns = [list(column) for _, column in groupby(sorted(cells, key=BY_FIRST), BY_FIRST)]
        labels, rules = _labels(columns[0]), _rules(grid, rows, self.ruling)
        return {
            "boxed": self.is_boxed,
            **_shape(grid, rows, cells, columns),
            **_numbers(rows, columns),
            **_wording(rows[0], cells, columns),
            **_type(grid, rows, cells, self.neighbours),
            **labels,
            **rules,
            "unruled fields": 0 if rules["tall rules per column"] else labels["labels with colons"],
        }


def _is_stack_of_boxes(grid: Grid) -> bool:
    """A table of one column, or of labels beside boxes to fill in, has a line or two in each box."""
    inked = sum(line.size for entry in grid.entries for line in entry.lines)
    are_short = all(len(row) == 1 and len(row[0].lines) <= 2 for row in grid.rows)
    if grid.column_count > 1:
        return are_short and len(grid.rows) > 1 and not any(cell.last for cell in grid.entries)
    is_roomy = grid.ys[-1] - grid.ys[0] > _ROOMY * inked
    return len(grid.rows) >= _FEWEST_BOXES and are_short and is_roomy


def _shape(grid: Grid, rows: list[GridRow], cells: list[GridCell], columns: list[list[GridCell]]) -> Features:
    size = cells[-1].lines[0].size
    stacked = [(high.lines[0], low.lines[0]) for column in columns for high, low in pairwise(column)]
    beside = [(left.lines[0], right.lines[0]) for row in rows for left, right in pairwise(row)]
    gaps = [(top(low) - bottom(high)) / size for high, low in pairwise(rows)] or [0]
    steps = [right[-1].lines[0].x0 - left[-1].lines[0].x0 for left, right in pairwise(columns)]
    written = sorted([(line.order, cell.first) for cell in cells for line in cell.lines])
    return {
        "columns": grid.column_count,
        "rows": len(grid.rows),
        "full rows": sum([len(row) > 1 for row in rows]),
        "share of blank rows": grid.rows.count([]) / len(grid.rows),
        "share in line": share(list(starmap(lines_up, stacked))),
        "pairs": share(list(starmap(is_pair, beside[:_ROWS_SEEN]))),
        "first gap": (beside[0][1].x0 - beside[0][0].x1) / size,
        "widest row gap": max(gaps),
        "spread of row gaps": max(gaps) - min(gaps),
        "uneven columns": (max(steps) - min(steps)) / size if len(steps) > 1 else -1,
        "written across": min(1, sum([a[1] != b[1] for a, b in pairwise(written)]) / (len(cells) - 1)),
    }


def _numbers(rows: list[GridRow], columns: list[list[GridCell]]) -> Features:
    ends = [(row[-2], row[-1].lines[-1].text) for row in rows if len(row) > 1]
    pages = [int(text) for title, text in ends if _PAGE_NUMBER.fullmatch(text) and not title.is_number]
    rises = list(starmap(le, pairwise(pages)))
    return {
        "records": sum(map(is_record, rows)),
        "most numeric column": max([share([c.is_number for c in own[1:]]) for own in columns[1:]], default=0),
        "first row digits": share([not DIGITS.isdisjoint(cell.lines[0].text) for cell in rows[0]]),
        "falling page numbers": rises.count(False),
        "rising page numbers": sum(rises) / max(len(ends) - 1, 3),
    }


def _labels(column: list[GridCell]) -> Features:
    texts = [cell.lines[-1].text for cell in column]
    return {
        "markers": share([len(text) < 3 or ONLY_MARKER.fullmatch(text) is not None for text in texts]),
        "bulleted labels": share([bool(BULLET.match(line.text)) for cell in column for line in cell.lines]),
        "labels with colons": share([text[-1] == ":" for text in texts]),
    }


def _wording(first_row: GridRow, cells: list[GridCell], columns: list[list[GridCell]]) -> Features:
    texts = [cell.lines[0].text for cell in cells]
    lengths = [sum([len(line.text) for cell in own for line in cell.lines]) / len(own) for own in columns]
    return {
        "first row length": max([length_of(cell.lines) for cell in first_row]),
        "first column length": lengths[0],
        "shortest column": min(lengths),
        "longest column": max(lengths),
        "alike columns": min(lengths) / max(lengths),
        "digits": 1 - share(list(map(DIGITS.isdisjoint, texts))),
        "start small": share([text[0].islower() for text in texts]),
        "sentences": share([cell.lines[-1].text[-1] == "." for cell in cells]),
        "formulas": share([text[0] == text[-1] == "$" or "=" in text for text in texts]),
    }


def _type(grid: Grid, rows: list[GridRow], cells: list[GridCell], neighbours: list[Line]) -> Features:
    lines = [line for cell in cells for line in cell.lines]
    sizes = sorted([line.size for line in lines])
    size, first, last = sizes[len(sizes) // 2], rows[0][-1].lines[0], rows[-1][-1].lines[-1]
    mono = share([line.style.mono for line in lines])
    under = [line for line in neighbours if line.y0 > last.y0]
    over = [line for line in neighbours if line.y1 < first.y1]
    return {
        "header rows": grid.header_rows,
        "largest type": sizes[-1] / size,
        "smallest type": sizes[0] / size,
        "first row's type": first.size / last.size,
        "first row bolder": first.style.bold - last.style.bold,
        "monospace among other type": mono - share([line.style.mono for line in neighbours]),
        "table caption": any((match := CAPTION.match(line.text)) and match[1] for line in neighbours),
        "cells under": len(under) - len(rows_of(under)),
        "space under": min([(line.y0 - grid.ys[-1]) / size for line in under], default=_FAR),
        "space over": min([(grid.ys[0] - line.y1) / size for line in over], default=_FAR),
    }


def _rules(grid: Grid, rows: list[GridRow], ruling: RulingLines) -> Features:
    width, height = grid.xs[-1] - grid.xs[0], grid.ys[-1] - grid.ys[0]
    wide = [rule.at for rule in ruling.horizontal if rule.end - rule.start > _WIDE * width]
    inner = between(ruling.vertical, grid.xs[0] + 4, grid.xs[-1] - 4)
    tall = [rule for rule in inner if rule.end - rule.start > _TALL * height]
    body = rows[min(max(grid.header_rows, 1), len(rows) - 1)]
    return {
        "wide rules": len(wide),
        "wide rules per row": len(wide) / len(grid.rows),
        "short rules per row": (len(ruling.horizontal) - len(wide)) / len(grid.rows),
        "rule on top": any(y < top(rows[0]) + 2 for y in wide),
        "rule under the header": any(top(rows[0]) + 2 < y < top(body) + 2 for y in wide),
        "rule at the bottom": any(y > grid.ys[-1] - 3 for y in wide),
        "tall rules per column": len(tall) / max(grid.column_count - 1, 1),
        "short uprights per column": (len(inner) - len(tall)) / max(grid.column_count - 1, 1),
    }

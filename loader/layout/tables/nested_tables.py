"""A small table inside another's cell becomes text of that cell, a line for each of its rows."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, compose
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.page_content import Span
from pincite.loader.model.thresholds import TOUCHING
from pincite.loader.text.cleaning import join_lines

_MOST_ROWS = 10
_LARGEST_SHARE = 0.5  # of the outer table's area


def without_rules_of(inner: Block, ruling: RulingLines) -> RulingLines:
    """The rules that are not those of the inner table."""

    def outside(rules: list[Rule], low: float, start: float, high: float, end: float) -> list[Rule]:
        slack = TOUCHING / 2
        level = set(between(rules, low - slack, high + slack))
        return [r for r in rules if r not in level or r.start < start - slack or r.end > end + slack]

    x0, y0, x1, y1 = inner.rect
    horizontal, vertical = (
        outside(ruling.horizontal, y0, x0, y1, x1),
        outside(ruling.vertical, x0, y0, x1, y1),
    )
    return RulingLines(horizontal, vertical, ruling.drawn_vertical)


def fits_in_a_cell(inner: Block, outer: Rect) -> bool:
    """As opposed to a table in a frame that lays out the page."""
    assert inner.table
    return len(inner.table.rows) <= _MOST_ROWS and area_of(inner.rect) < _LARGEST_SHARE * area_of(outer)


def as_lines(inner: Block) -> list[Line]:
    """Cells are parted by commas, and rows by semicolons."""
    assert inner.table
    rows, ys, style = inner.table.rows, inner.table.ys, inner.style
    lines = []
    for index, row in enumerate(rows):
        if text := ", ".join(join_lines(cell.lines)[0] for cell in row if cell.lines):
            text += ";" if index + 1 < len(rows) else "."
            y = (ys[index] + ys[index + 1] - style.size) / 2
            lines.append(
                compose([Span(text, inner.x0, y, inner.x1, y + style.size, style)], inner.order, False)
            )
    return lines

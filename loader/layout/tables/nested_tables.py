"""A small table inside another's cell becomes text of that cell, a line for each of its rows."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, compose
from pincite.loader.layout.ruling_lines import RulingLines
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.page_content import Span
from pincite.loader.text.cleaning import join_lines

_MOST_ROWS = 10
_LARGEST_SHARE = 0.5  # of the outer table's area


def without_rules_of(inner: list[Block], ruling: RulingLines) -> RulingLines:
    """The rules that are not those of the inner tables."""
    rects = [Rect(table.x0 - 1, table.y0 - 1, table.x1 + 1, table.y1 + 1) for table in inner]
    horizontal = [
        rule
        for rule in ruling.horizontal
        if not any(
            y0 < rule.at < y1 and x0 - 1 < rule.start and rule.end < x1 + 1 for x0, y0, x1, y1 in rects
        )
    ]
    vertical = [
        rule
        for rule in ruling.vertical
        if not any(
            x0 < rule.at < x1 and y0 - 1 < rule.start and rule.end < y1 + 1 for x0, y0, x1, y1 in rects
        )
    ]
    return RulingLines(horizontal, vertical, ruling.drawn_vertical)


def is_in_a_cell(inner: Block, rect: Rect, ruling: RulingLines) -> bool:
    """As opposed to a table in a frame that lays out the page. `ruling` is the outer lattice's own."""
    assert inner.table
    is_small = len(inner.table.rows) <= _MOST_ROWS and area_of(inner.rect) < _LARGEST_SHARE * area_of(rect)
    has_neighbour = any(
        rect.x0 + 9 < rule.at < rect.x1 - 9 and rule.start < inner.y0 and rule.end > inner.y1
        for rule in ruling.vertical
    )
    has_rows = any(rect.y0 + 9 < rule.at < rect.y1 - 9 for rule in ruling.horizontal)
    return is_small and has_neighbour and has_rows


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

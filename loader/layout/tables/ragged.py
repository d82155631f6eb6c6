"""A sign that a ruled table was read badly: its cells run across its vertical rules."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.tables.continuation import header_depth
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Shape

_RAGGED = 0.3  # of a table's body rows


def is_ragged(block: Block, shapes: list[Shape]) -> bool:
    """`shapes` are those of the table's page."""
    assert block.table
    table, top = block.table, header_depth(block.table)
    most = _RAGGED * (len(table.rows) - top)
    merged = [n for n in range(top, len(table.rows)) if 1 < len(table.rows[n]) < table.column_count]
    if len(merged) <= most or len(merged) < 2:
        return False
    rules = [shape for shape in shapes if shape.x1 - shape.x0 < 3 < shape.y1 - shape.y0]

    def has_crossing_cell(row: int) -> bool:
        wide = (
            Rect(table.xs[column], table.ys[row], table.xs[column + width], table.ys[row + height])
            for _, column, height, width, _ in table.rows[row]
            if width > 1
        )
        return any(_crosses(block.frame.leave(rect), rules) for rect in wide)

    return sum(map(has_crossing_cell, merged)) > most


def _crosses(rect: Rect, rules: list[Shape]) -> bool:
    x0, y0, x1, y1 = rect
    return any(x0 + 4 < rule.x0 < x1 - 4 and rule.y0 < (y0 + y1) / 2 < rule.y1 for rule in rules)

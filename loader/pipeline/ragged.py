"""Signs that a ruled table was read badly: its cells or its text run across its upright rules."""

from pincite.loader.model.elements import Table
from pincite.loader.model.geometry import flipped
from pincite.loader.model.page_content import PageMarks, Rect, Shape

RAGGED = 0.3  # of a table's body rows


def raggedness_of(table: Table, marks: PageMarks) -> float:
    """The share of a table's body rows in which a cell runs across an upright rule."""
    body = table.rows[table.header_rows :]
    merged = [row for row in body if 1 < len(row.cells) < table.column_count]
    if len(merged) <= RAGGED * len(body) or len(merged) < 2:
        return 0.0
    uprights = _uprights(marks)
    wide = ([flipped(c.bbox, marks.height) for c in row.cells if c.column_span > 1] for row in merged)
    return sum(any(_crosses(rect, uprights) for rect in rects) for rects in wide) / len(body)


def text_crosses_rules(marks: PageMarks) -> bool:
    """Only then can the second reader, which places each word by its own glyphs, part the cells better."""
    uprights = _uprights(marks)
    return sum(_crosses(span.rect, uprights) for span in marks.spans if " " in span.text.strip()) >= 2


def _uprights(marks: PageMarks) -> list[Shape]:
    return [shape for shape in marks.shapes if shape.x1 - shape.x0 < 3 < shape.y1 - shape.y0]


def _crosses(rect: Rect, uprights: list[Shape]) -> bool:
    x0, y0, x1, y1 = rect
    return any(x0 + 4 < rule.x0 < x1 - 4 and rule.y0 < (y0 + y1) / 2 < rule.y1 for rule in uprights)

"""The text of a table or a list, which has a line for each row or item, and where its parts are printed."""

from pincite.loader.model.elements import LineBox, ListItem, Row
from pincite.loader.text.cleaning import stack_lines


def stack_rows(rows: list[Row]) -> tuple[str, list[LineBox]]:
    texts = [row.text for row in rows]
    text, starts = stack_lines(texts)
    placed = zip(rows, starts, texts, strict=True)
    return text, [LineBox(row.page, row.bbox, start, start + len(own)) for row, start, own in placed]


def stack_items(items: list[ListItem]) -> tuple[str, list[LineBox]]:
    """Each item is indented by two spaces for each level."""
    text, starts = stack_lines(["  " * item.depth + item.text for item in items])
    placed = zip(items, starts, strict=True)
    return text, [line.moved(start + 2 * item.depth) for item, start in placed for line in item.lines]

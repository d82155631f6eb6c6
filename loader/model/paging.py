"""Elements cut at page breaks, for whatever goes page by page."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from pincite.loader.model.elements import Element, ListBlock, ListItem, Row, Table
from pincite.loader.model.formulas import marks_between
from pincite.loader.model.geometry import union


def by_page(elements: Iterable[Element]) -> defaultdict[int, list[Element]]:
    """Each page's elements in reading order. A table's later parts repeat its header."""
    pages = defaultdict(list)
    for element in elements:
        for part in page_parts(element):
            pages[part.page].append(part)
    return pages


def page_parts(element: Element) -> list[Element]:
    if not element.lines or element.lines[0].page == element.lines[-1].page:
        return [element]
    parts: list[Element] = []
    header, rows_on = _header_and_rows(element) if isinstance(element, Table) else ([], {})
    items_on = _items_by_page(element) if isinstance(element, ListBlock) else {}
    for page, group in groupby(element.lines, key=lambda line: line.page):
        lines = list(group)
        start = lines[0].start
        part = replace(
            element,
            page=page,
            bbox=union(line.bbox for line in lines),
            text=element.text[start : lines[-1].end],
            lines=[line._replace(start=line.start - start, end=line.end - start) for line in lines],
        )
        if isinstance(part, Table):
            part.rows = renumbered(header + rows_on.get(page, []))
        elif isinstance(part, ListBlock):
            part.items = _items_on(page, items_on.get(page, []))
        else:
            part.formulas = marks_between(element.formulas, start, lines[-1].end)
            part.inline_code = marks_between(element.inline_code, start, lines[-1].end)
        parts.append(part)
    return parts


def _header_and_rows(table: Table) -> tuple[list[Row], dict[int, list[Row]]]:
    """The header, and the other rows by their page."""
    header, rows_on = table.rows[: table.header_rows], defaultdict(list)
    for row in table.rows[len(header) :]:
        rows_on[row.page].append(row)
    return header, rows_on


def _items_by_page(block: ListBlock) -> dict[int, list[tuple[ListItem, Element]]]:
    """Each item with its part on that page."""
    items_on = defaultdict(list)
    for item in block.items:
        for part in page_parts(item):
            items_on[part.page].append((item, part))
    return items_on


def renumbered(rows: list[Row]) -> list[Row]:
    return [
        replace(
            row, cells=[replace(c, row=index, row_span=min(c.row_span, len(rows) - index)) for c in row.cells]
        )
        for index, row in enumerate(rows)
    ]


def _items_on(page: int, items: list[tuple[ListItem, Element]]) -> list[ListItem]:
    here: list[ListItem] = []
    for item, part in items:
        if isinstance(part, ListItem):
            depth = min(part.depth, here[-1].depth + 1) if here else 0
            here.append(replace(part, depth=depth, marker=part.marker if item.page == page else ""))
    return here

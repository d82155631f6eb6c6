"""Elements cut at page breaks, for whatever goes page by page."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from pincite.loader.model.elements import Element, ListBlock, ListItem, Row, Table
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
            header = part.rows[: part.header_rows]
            part.rows = renumbered(header + [row for row in part.rows[len(header) :] if row.page == page])
        elif isinstance(part, ListBlock):
            part.items = _items_on(page, part.items)
        parts.append(part)
    return parts


def renumbered(rows: list[Row]) -> list[Row]:
    return [
        replace(
            row, cells=[replace(c, row=index, row_span=min(c.row_span, len(rows) - index)) for c in row.cells]
        )
        for index, row in enumerate(rows)
    ]


def _items_on(page: int, items: list[ListItem]) -> list[ListItem]:
    here: list[ListItem] = []
    for item in items:
        for part in page_parts(item) if item.page <= page <= item.lines[-1].page else []:
            if part.page == page and isinstance(part, ListItem):
                depth = min(part.depth, here[-1].depth + 1) if here else 0
                here.append(replace(part, depth=depth, marker=part.marker if item.page == page else ""))
    return here

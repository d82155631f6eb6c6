"""Elements cut at page breaks, for whatever goes page by page."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import TypeVar, cast

from pincite.loader.model.elements import Element, LineBox, ListBlock, ListItem, Row, Table
from pincite.loader.model.formulas import marks_between
from pincite.loader.model.geometry import union

T = TypeVar("T")
E = TypeVar("E", bound=Element)


def by_page(elements: Iterable[Element]) -> defaultdict[int, list[Element]]:
    """Each page's elements in reading order. A table's later parts repeat its header."""
    return on_pages(part for element in elements for part in page_parts(element))


def on_pages(things: Iterable[T]) -> defaultdict[int, list[T]]:
    """Things that have a `page`, such as lines, rows or links, by that."""
    pages = defaultdict(list)
    for thing in things:
        pages[cast(Element, thing).page].append(thing)
    return pages


def page_parts(element: E) -> list[E]:
    """The element as each of its pages prints it."""
    if not element.lines or element.lines[0].page == element.lines[-1].page:
        return [element]
    parts = [_part(element, list(lines)) for _, lines in groupby(element.lines, key=lambda line: line.page)]
    if isinstance(element, Table):
        header = element.rows[: element.header_rows]
        rows_on = on_pages(element.rows[len(header) :])
        for table in cast(list[Table], parts):
            table.rows = renumbered(header + rows_on[table.page])
    elif isinstance(element, ListBlock):
        items_on = _items_by_page(element.items)
        for block in cast(list[ListBlock], parts):
            block.items = items_on[block.page]
    return parts


def _part(element: E, lines: list[LineBox]) -> E:
    start, end = lines[0].start, lines[-1].end
    return replace(
        element,
        page=lines[0].page,
        bbox=union(line.bbox for line in lines),
        text=element.text[start:end],
        formulas=marks_between(element.formulas, start, end),
        inline_code=marks_between(element.inline_code, start, end),
        lines=[line.moved(-start) for line in lines],
    )


def _items_by_page(items: list[ListItem]) -> defaultdict[int, list[ListItem]]:
    """Each page's list starts at depth 0, and the rest of an item has no marker."""
    items_on: defaultdict[int, list[ListItem]] = defaultdict(list)
    for item in items:
        for part in page_parts(item):
            here = items_on[part.page]
            depth = min(part.depth, here[-1].depth + 1) if here else 0
            here.append(replace(part, depth=depth, marker=part.marker if item.page == part.page else ""))
    return items_on


def renumbered(rows: list[Row]) -> list[Row]:
    return [
        replace(
            row, cells=[replace(c, row=index, row_span=min(c.row_span, len(rows) - index)) for c in row.cells]
        )
        for index, row in enumerate(rows)
    ]

"""A document as JSON. `document.schema.json`, beside this file, describes it and changes with it."""

from collections.abc import Iterator
from dataclasses import MISSING, asdict, fields, is_dataclass
from functools import cache, lru_cache
from itertools import count, groupby
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from more_itertools import split_before

from pincite.loader.layout.document.lists import list_style
from pincite.loader.model.elements import (
    TRAITS,
    Cell,
    Element,
    Heading,
    LineBox,
    ListBlock,
    ListItem,
    Row,
    Table,
    with_items,
)
from pincite.loader.model.geometry import Box, location_values, rounded, union
from pincite.loader.model.json_values import Json
from pincite.loader.model.records import Annotation, Field, Link

if TYPE_CHECKING:
    from pincite.loader.document import Document

SCHEMA_VERSION = 1

# Deeper list items stand beside each other and have a `depth`, as JSON parsers limit how far values nest.
_DEEPEST_LIST = 20
# Attributes of elements, rows and cells whose keys are not their names with spaces for underscores.
_KEYS = {
    "page": "page number", "bbox": "bounding box", "text": "content", "level": "heading level",
    "linked_id": "linked content id", "numbering": "numbering style", "column_count": "number of columns",
    "is_header": "is_header",
}  # fmt: skip
# Those that are not written as they are, or that follow from others.
_CONVERTED = frozenset({
    "type", "page", "bbox", "text", "color", "items", "numbering", "depth", "rows", "cells", "row", "column",
})  # fmt: skip
_ALWAYS_WRITTEN = "level", "marker", "alt"


def document_json(document: "Document", *, hidden_text: bool = False) -> Json:
    """The document as JSON values. `hidden_text` adds invisible words, passwords and hidden values."""
    metadata = document.metadata
    return {
        "schema version": SCHEMA_VERSION,
        "file name": PurePath(document.source).name,
        "source": document.source,
        "digest": document.digest,
        "number of pages": document.page_count,
        "author": metadata.author or None,
        "title": metadata.title or None,
        "creation date": metadata.created or None,
        "modification date": metadata.modified or None,
        "is_tagged": document.is_tagged,
        "metadata": asdict(metadata),
        "outline": [asdict(bookmark) for bookmark in document.outline],
        "pages": [asdict(page) for page in document.pages],
        "kids": list(_kids(document.elements)),
        "fields": [field_json(field, hidden_text=hidden_text) for field in document.fields],
        "links": [record_json(link) for link in document.links],
        "annotations": [record_json(annotation) for annotation in document.annotations],
        "report": document.report.to_dict(hidden_text=hidden_text),
        "printed": [{"page": page, "spans": printed.rows()} for page, printed in document.printed.items()],
    }


@cache
def attribute_keys(kind: Any) -> dict[str, str]:
    """The key of each attribute of an element, row or cell."""
    return {one.name: _KEYS.get(one.name, one.name.replace("_", " ")) for one in fields(kind) if one.compare}


@cache
def _plain_attributes(kind: Any) -> list[tuple[str, str, Any]]:
    """The key and name of each attribute that is written as it is, and the value that it is left out for."""
    defaults: Json = {one.name: one.default if one.default_factory is MISSING else [] for one in fields(kind)}
    return [
        (key, name, MISSING if name in _ALWAYS_WRITTEN else defaults[name])
        for name, key in attribute_keys(kind).items()
        if name not in _CONVERTED
    ]


def _with_attributes(data: Json, part: Element | Row | Cell) -> Json:
    """Adds the part's plain attributes, unless they are empty or have their default."""
    kind: type = type(part)
    for key, name, default in _plain_attributes(kind):
        if key not in data and (value := getattr(part, name)) != default:
            data[key] = _json_value(value)
    return data


def _json_value(value: Any) -> Any:
    if isinstance(value, LineBox):  # by far the most common
        return [value.page, rounded(value.bbox), value.start, value.end]
    if isinstance(value, float):
        return round(value, 2)
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if is_dataclass(value):
        return {attribute.name: _json_value(getattr(value, attribute.name)) for attribute in fields(value)}
    return value


def record_json(record: Link | Annotation) -> Json:
    """A link or annotation, under the names of its attributes."""
    return asdict(record) | {"bbox": rounded(record.bbox)}


def field_json(field: Field, *, hidden_text: bool = False) -> Json:
    """A form field, under the names of its attributes. A hidden value is written only with `hidden_text`."""
    values = {name: getattr(field, name) for name in ("name", "label", "type", "value", "options", "page")}
    values["bbox"] = field.bbox and rounded(field.bbox)
    values["value"] = field.stored_value if hidden_text else field.value
    return values | {flag: True for flag in ("is_password", "is_hidden") if getattr(field, flag)}


def _kids(elements: list[Element]) -> Iterator[Json]:
    """The elements in reading order. Sublists, cells and later table parts get ids of their own."""
    last_id = max((part.id for part in with_items(elements)), default=0)
    spare_ids = count(last_id + 1)
    title = next((e for e in elements if isinstance(e, Heading) and e.level == 1), None)
    later_parts: list[Json] = []  # a table's later parts; each goes first on its page, after any header
    for element in elements:
        while later_parts and later_parts[0]["page number"] <= element.page:
            if later_parts[0]["page number"] == element.page and element.type == "header":
                break
            yield later_parts.pop(0)
        if isinstance(element, Table):
            first, *later = _table_parts(element, spare_ids)
            later_parts += later
            role = {} if element.type == "table" else {"role": element.type}
            yield _with_attributes(first | role, element)
        elif isinstance(element, Heading):
            yield _text_json(element) | {"level": "Doctitle" if element is title else "Subtitle"}
        elif isinstance(element, ListBlock):
            data = _text_json(element) | _list_json(element.items, spare_ids)
            del data["content"]  # it is in the items
            yield data
        else:
            yield _text_json(element)
    yield from later_parts


def _base_keys(kind: str, id: int, page: int, bbox: Box) -> Json:
    return {"type": kind, "id": id, "page number": page, "bounding box": rounded(bbox)}


def _text_keys(text: str, element: Element) -> Json:
    color = _color_text(element.color)
    return {"content": text, "font": element.font, "font size": element.font_size, "text color": color}


@lru_cache
def _color_text(color: int) -> str:
    return str([round(part / 255, 3) for part in color.to_bytes(3)])


def _text_json(element: Element) -> Json:
    kind = TRAITS[element.type].json_type or element.type
    data = _base_keys(kind, element.id, element.page, element.bbox) | _text_keys(element.text, element)
    if kind != element.type:
        data["role"] = element.type
    if len(locations := element.locations) > 1:
        data["locations"] = location_values(locations)
    return _with_attributes(data, element)


def _list_json(items: list[ListItem], spare_ids: Iterator[int]) -> Json:
    """A list's keys. Items that are deeper than the first become sublists of the item before them."""
    depth = items[0].depth
    list_items = []
    for first, *nested in split_before(items, lambda item: item.depth <= depth or depth >= _DEEPEST_LIST):
        kids = []
        if nested:
            page = nested[0].page
            bbox = union(item.bbox for item in nested if item.page == page)
            kids = [_base_keys("list", next(spare_ids), page, bbox) | _list_json(nested, spare_ids)]
        list_items.append(_text_json(first) | {"kids": kids})
        if first.depth > _DEEPEST_LIST:
            list_items[-1]["depth"] = first.depth
    style = list_style(items[0].marker)
    return {"numbering style": style, "number of list items": len(list_items), "list items": list_items}


def _table_parts(table: Table, spare_ids: Iterator[int]) -> list[Json]:
    """One table for each page, linked to its neighbours."""
    parts: list[Json] = []
    for page, group in groupby(table.rows, key=lambda row: row.page):
        rows = list(group)
        bbox = union(row.bbox for row in rows) if parts else table.bbox
        part = _base_keys("table", next(spare_ids) if parts else table.id, page, bbox)
        part |= {"number of rows": len(rows), "number of columns": table.column_count}
        if parts:
            part["previous table id"], parts[-1]["next table id"] = parts[-1]["id"], part["id"]
        part["rows"] = [
            _with_attributes(
                {
                    "type": "table row",
                    "row number": number,
                    "bounding box": rounded(row.bbox),
                    "cells": [_cell_json(cell, table, page, number, spare_ids) for cell in row.cells],
                },
                row,
            )
            for number, row in enumerate(rows, 1)
        ]
        parts.append(part)
    return parts


def _cell_json(cell: Cell, table: Table, page: int, row_number: int, spare_ids: Iterator[int]) -> Json:
    data = _base_keys("table cell", next(spare_ids), page, cell.bbox)
    kids = []
    if cell.text:
        kids.append({**data, "type": "paragraph", "id": next(spare_ids), **_text_keys(cell.text, table)})
    data |= {
        "row number": row_number,
        "column number": cell.column + 1,
        "row span": cell.row_span,
        "column span": cell.column_span,
        "is_header": cell.is_header,
        "kids": kids,
    }
    return _with_attributes(data, cell)

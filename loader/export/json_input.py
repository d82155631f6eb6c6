"""Reads back what `json_output` writes. What older JSON lacks is filled in as far as it can be."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from pincite.loader.export.json_output import SCHEMA_VERSION, attribute_keys
from pincite.loader.layout.patterns import LIST_MARKER
from pincite.loader.model.elements import (
    TRAITS,
    Caption,
    Cell,
    Element,
    Heading,
    Image,
    LineBox,
    ListBlock,
    ListItem,
    Row,
    Table,
    range_of,
    with_items,
)
from pincite.loader.model.errors import DocumentJsonError
from pincite.loader.model.geometry import Location, area_of, read_locations, union
from pincite.loader.model.json_values import Json
from pincite.loader.model.page_content import Span, Style
from pincite.loader.model.records import Annotation, Bookmark, Field, Link, Metadata, Page
from pincite.loader.model.report import Characters, PageReport, Report
from pincite.loader.text.stacking import stack_items, stack_rows
from pincite.loader.text.words import Printed

T = TypeVar("T")
_MOST_COLUMNS = 16_384  # as in a spreadsheet
_DEEPEST_HEADING = 1000


def document_attributes(data: str | bytes | Json) -> dict[str, Any]:
    """The arguments of `Document`, from its JSON."""
    name = "<JSON>"
    try:
        values = json.loads(data) if isinstance(data, str | bytes) else data
        name = values["file name"]
        if (version := values["schema version"]) != SCHEMA_VERSION:
            raise DocumentJsonError(
                name, f"the JSON has schema version {version}; upgrade Pincite to read it"
            )
        return _attributes(values)
    except KeyError as error:
        raise DocumentJsonError(name, f"not a document's JSON: it lacks the key {error}") from error
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        cause = " ".join(" ".join(str(error).splitlines()[:3]).partition("[type=")[0].split())
        raise DocumentJsonError(name, f"not a document's JSON: {cause}") from error


def _attributes(values: Json) -> dict[str, Any]:
    return {
        "source": os.fspath(values.get("source") or values["file name"]),
        "digest": _built(str, values.get("digest", "")),
        "page_count": _built(int, values["number of pages"]),
        "is_tagged": values["is_tagged"],
        "metadata": _built(Metadata, values["metadata"]),
        "outline": _built(list[Bookmark], values["outline"]),
        "pages": _built(list[Page], values["pages"]),
        "elements": _elements(values["kids"]),
        "fields": [_field(one) for one in values["fields"]],
        "links": _built(list[Link], values["links"]),
        "annotations": _built(list[Annotation], values["annotations"]),
        "report": _report(values["report"]),
        "printed": {one["page"]: _printed(one["spans"]) for one in values.get("printed", [])},
    }


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise ValueError(f"the {name} {value} is not from {least} to {most}")


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter  # slow to import

    return TypeAdapter(kind)


def _built(kind: Callable[..., T], values: Any) -> T:
    """The values as a `kind`, each checked against its type and converted to it."""
    built: T = _adapter(kind).validate_python(values)
    return built


def _part(kind: Callable[..., T], data: Json, **attributes: Any) -> T:
    """An element, row or cell: the given attributes, and the others from their keys."""
    return _built(
        kind, {name: data[key] for name, key in attribute_keys(kind).items() if key in data} | attributes
    )


def _elements(kids: list[Json]) -> list[Element]:
    by_id = {kid["id"]: kid for kid in kids}
    elements: list[Element] = []
    for kid in kids:
        if kid["type"] == "list":
            elements.append(_list(kid))
        elif kid["type"] != "table":
            elements.append(_element(kid))
        elif "previous table id" not in kid:
            parts = [by_id.pop(kid["id"])]
            while "next table id" in parts[-1]:
                parts.append(by_id.pop(parts[-1]["next table id"]))
            elements.append(_table(parts))
    captions = {element.linked_id: element.text for element in elements if isinstance(element, Caption)}
    for subject in elements:
        if isinstance(subject, Table | Image) and not subject.caption:
            subject.caption = captions.get(subject.id, "")
    for element in with_items(elements):
        if any(mark.start < 0 for mark in element.formulas + element.inline_code):
            _place_marks(element)
    return elements


def _place_marks(element: Element) -> None:
    """Version 0.2.0 did not write where in the text its formulas and inline code start."""
    if isinstance(element, Table):
        for page, cell in ((row.page, cell) for row in element.rows for cell in row.cells):
            alone = cell.as_paragraph(page)
            alone.formulas, alone.inline_code = element.formulas, element.inline_code
            _place_marks(alone)
            cell.formulas, cell.inline_code = tuple(alone.formulas), tuple(alone.inline_code)
        return
    last: dict[str, int] = {}  # where each markup was found
    formulas = []
    for one in element.formulas:
        if (start := element.text.find(one.markup, last.get(one.markup, -1) + 1)) >= 0:
            last[one.markup] = start
            formulas.append(replace(one, start=start))
    element.formulas = sorted(formulas, key=lambda formula: formula.start)
    ranges = ((one, range_of(element, one.text, one.page, one.bbox)) for one in element.inline_code)
    element.inline_code = [
        replace(one, start=at[0], text=element.text[slice(*at)]) for one, at in ranges if at
    ]


def _color(data: Json) -> int:
    return int.from_bytes([round(part * 255) for part in json.loads(data.get("text color", "[0, 0, 0]"))])


def _element(data: Json, **attributes: Any) -> Element:
    name = data.get("role") or data["type"]
    element = _part(
        TRAITS[name].kind, data, type=name, text=data["content"], color=_color(data), **attributes
    )
    if isinstance(element, Heading):
        _check_range("heading level", element.level, 1, _DEEPEST_HEADING)
    if "lines" not in data and element.text:
        places = read_locations(data.get("locations", [])) or [Location(element.page, element.bbox)]
        element.lines = _spread(element.text, places)
        if isinstance(element, ListItem) and (marker := LIST_MARKER.match(element.text)):
            element.marker = marker[0]
    return element


def _spread(text: str, places: list[Location]) -> list[LineBox]:
    """Where only the boxes of an element's parts are known, each gets words in proportion to its area."""
    areas = list(accumulate(area_of(place.bbox) or 1 for place in places))
    lines = []
    start = 0
    for place, area in zip(places, areas, strict=True):
        end = text.find(" ", max(start, round(len(text) * area / areas[-1]))) % (len(text) + 1)
        lines.append(LineBox(place.page, place.bbox, start, end))
        start = min(end + 1, len(text))
    return lines


def _list(data: Json) -> ListBlock:
    items = list(_items(data, 0))
    for before, depth in pairwise([-1, *(item.depth for item in items)]):
        _check_range("depth", depth, 0, before + 1)
    text, lines = stack_items(items)
    return _part(ListBlock, data, color=_color(data), text=text, lines=lines, items=items)


def _items(data: Json, depth: int) -> Iterator[ListItem]:
    for values in data["list items"]:
        if isinstance(item := _element(values, depth=values.get("depth", depth)), ListItem):
            yield item
        for sublist in values["kids"]:
            yield from _items(sublist, depth + 1)


def _table(parts: list[Json]) -> Element:
    rows: list[Row] = []
    _check_range("number of columns", columns := parts[0]["number of columns"], 1, _MOST_COLUMNS)
    for part in parts:
        for row in part["rows"]:
            cells = [_cell(cell, len(rows), columns) for cell in row["cells"]]
            bbox = row.get("bounding box") or union([cell.bbox for cell in cells] or [part["bounding box"]])
            rows.append(_part(Row, row, page=part["page number"], bbox=bbox, cells=cells))
    if not rows:
        raise ValueError("a table has no rows")
    text, lines = stack_rows(rows)
    # A table's font and colour stand with its cells' text.
    styled = (kid for row in parts[0]["rows"] for cell in row["cells"] for kid in cell["kids"])
    data = next(styled, {}) | parts[0]
    name = data.get("role", "table")
    return _part(TRAITS[name].kind, data, type=name, color=_color(data), text=text, lines=lines, rows=rows)


def _cell(data: Json, row: int, columns: int) -> Cell:
    text = "".join(kid["content"] for kid in data["kids"])
    cell = _part(Cell, data, text=text, row=row, column=data["column number"] - 1)
    _check_range("column number", cell.column + 1, 1, columns)
    _check_range("column span", cell.column_span, 1, columns - cell.column)
    return cell


def _field(data: Json) -> Field:
    field = _built(Field, data)
    is_concealed = field.is_password or field.is_hidden
    return replace(field, value=None, hidden_value=field.value) if is_concealed else field


def _report(data: Json) -> Report:
    pages = [_page_report(page) for page in data["pages"]]
    return _built(Report, data | {"repaired": data["repaired"] or "", "pages": pages})


def _page_report(data: Json) -> PageReport:
    # A partial, unlike a lambda, can be sent to another process.
    counting = partial(_as_counted, _built(Characters, data["characters"]))
    return _built(PageReport, data | {"noted": data["set_aside"], "count_characters": counting})


def _as_counted(characters: Characters, _set_aside: object) -> Characters:
    return characters


def _printed(spans: object) -> Printed:
    style = Style("", 0)
    rows = _built(list[tuple[str, float, float, float, float, int]], spans)
    return Printed.of([Span(*row[:5], style, row[5]) for row in rows])

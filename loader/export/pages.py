"""Outputs that go page by page."""

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from pincite.loader.model.elements import Element, Table
from pincite.loader.model.json_values import Json
from pincite.loader.model.paging import by_page, on_pages

if TYPE_CHECKING:
    from pincite.loader.document import Document


def texts_with_page_markers(
    document: "Document", elements: list[Element], render: Callable[[Element], str], marker: str
) -> list[str]:
    """For each page, `marker` formatted with its number, and then its part of each element, rendered."""
    parts = by_page(elements)
    return [
        text
        for page in document.pages
        for text in (marker.format(page.number), *map(render, parts[page.number]))
    ]


def page_dicts(document: "Document", elements: list[Element]) -> list[Json]:
    """For each page, JSON values with its part of `elements`, and its annotations, links and fields."""
    from pincite.loader.export.json_output import field_json, record_json

    parts = by_page(elements)
    annotations, links, fields = (
        on_pages(document.annotations),
        on_pages(document.links),
        on_pages(document.fields),
    )
    return [
        {
            "page": page.number,
            "label": page.label,
            "text": "\n\n".join(part.text for part in parts[page.number] if part.text),
            "tables": [
                part.to_dicts()
                for part in parts[page.number]
                if isinstance(part, Table) and part.type == "table"
            ],
            "annotations": list(map(record_json, annotations[page.number])),
            "links": list(map(record_json, links[page.number])),
            "fields": list(map(field_json, fields[page.number])),
        }
        for page in document.pages
    ]


def page_range(pages: list[int], labels: list[str]) -> str:
    """Such as "page 4", or "pages ii–iii (PDF pages 2–3)" where other numbers are printed."""
    printed, counted = _first_to_last(labels), _first_to_last([str(page) for page in pages])
    return printed if printed == counted else f"{printed} (PDF {counted})"


def _first_to_last(labels: list[str]) -> str:
    first, *rest = (label for label, _ in groupby(labels))
    return f"pages {first}–{rest[-1]}" if rest else f"page {first}"

"""A summary of a loaded document: its report, metadata, outline, fonts, elements and sizes."""

from collections import Counter
from dataclasses import asdict
from statistics import fmean
from typing import TYPE_CHECKING, Any

from pincite.loader.model.elements import Element
from pincite.loader.model.paging import by_page

if TYPE_CHECKING:
    from pincite.loader.document import Document


def inspect(document: "Document", *, hidden_text: bool = False) -> dict[str, Any]:
    """What `pincite inspect` prints, as JSON values. `hidden_text` adds the words that a reader cannot see.

    Sizes are in points. A font counts the characters of the elements that are mainly set in it.
    """
    fonts: Counter[tuple[str, float]] = Counter()
    for element in document.elements:
        if element.font:
            fonts[element.font, element.font_size] += len(element.text)
    parts = by_page(document.elements)
    largest = max(document.elements, key=lambda element: _width(element) * _height(element), default=None)
    return {
        "source": document.source,
        "page_count": document.page_count,
        "is_tagged": document.is_tagged,
        "metadata": asdict(document.metadata),
        "outline": [asdict(bookmark) for bookmark in document.outline],
        "fonts": [{"font": font, "size": size, "characters": n} for (font, size), n in fonts.most_common()],
        "elements": _counts(document.elements),
        "fields": len(document.fields),
        "links": len(document.links),
        "annotations": len(document.annotations),
        "pages": [asdict(page) | {"elements": _counts(parts[page.number])} for page in document.pages],
        "sizes": {
            "mean_heading_height": _mean([_height(e) for e in document.elements if e.type == "heading"]),
            "mean_paragraph_width": _mean([_width(e) for e in document.elements if e.type == "paragraph"]),
            "largest_element": largest
            and {
                "id": largest.id,
                "type": largest.type,
                "page": largest.page,
                "width": round(_width(largest), 1),
                "height": round(_height(largest), 1),
            },
        },
        "report": document.report.to_dict(hidden_text=hidden_text),
    }


def _counts(elements: list[Element]) -> dict[str, int]:
    return dict(Counter(element.type for element in elements).most_common())


def _width(element: Element) -> float:
    return element.bbox[2] - element.bbox[0]


def _height(element: Element) -> float:
    return element.bbox[3] - element.bbox[1]


def _mean(values: list[float]) -> float | None:
    return round(fmean(values), 1) if values else None

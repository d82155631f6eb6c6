"""A summary of a loaded document: its report, metadata, outline, fonts, elements and sizes."""

from collections import Counter
from dataclasses import asdict
from statistics import fmean
from typing import TYPE_CHECKING

from pincite.loader.model.elements import Element
from pincite.loader.model.geometry import area_of, size_of
from pincite.loader.model.json_values import Json
from pincite.loader.model.paging import by_page

if TYPE_CHECKING:
    from pincite.loader.document import Document


_WIDTH, _HEIGHT = 0, 1  # their places in `size_of`


def inspect(document: "Document", *, hidden_text: bool = False) -> Json:
    """What `pincite inspect` prints, as JSON values. `hidden_text` adds the words that a reader cannot see.

    Sizes are in points. A font counts the characters of the elements that are mainly set in it.
    """
    fonts: Counter[tuple[str, float]] = Counter()
    for element in document.elements:
        if element.font:
            fonts[element.font, element.font_size] += len(element.text)
    parts = by_page(document.elements)
    largest = max(document.elements, key=lambda element: area_of(element.bbox), default=None)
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
            "mean_heading_height": _mean_size(document, "heading", _HEIGHT),
            "mean_paragraph_width": _mean_size(document, "paragraph", _WIDTH),
            "largest_element": largest
            and {
                "id": largest.id,
                "type": largest.type,
                "page": largest.page,
                "width": round(size_of(largest.bbox)[_WIDTH], 1),
                "height": round(size_of(largest.bbox)[_HEIGHT], 1),
            },
        },
        "report": document.report.to_dict(hidden_text=hidden_text),
    }


def _counts(elements: list[Element]) -> dict[str, int]:
    return dict(Counter(element.type for element in elements).most_common())


def _mean_size(document: "Document", kind: str, side: int) -> float | None:
    sizes = [size_of(element.bbox)[side] for element in document.elements if element.type == kind]
    return round(fmean(sizes), 1) if sizes else None

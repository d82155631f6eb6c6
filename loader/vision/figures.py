"""Finds each figure whole, as a model needs to see it: with all its parts and its legend."""

from collections.abc import Sequence

from pincite.loader.model.elements import Element, Image
from pincite.loader.model.geometry import Box, size_of, union
from pincite.loader.model.paging import on_pages

# In points.
_NEAR = 24
_SMALLEST = 40  # a smaller picture with no caption is an icon or a logo
_LONGEST_LABEL = 80  # characters


def whole_figures(elements: Sequence[Element]) -> list[tuple[Image, Box]]:
    """The picture that stands for each figure, and the box around all of the figure."""
    figures = []
    for page in on_pages(elements).values():
        free = list(filter(_may_be_part, page))
        images = [one for one in page if isinstance(one, Image) and _shorter_side(one.bbox) >= 1]
        for image in sorted(images, key=lambda one: (not one.caption, -_shorter_side(one.bbox))):
            if image.caption or (image in free and _shorter_side(image.bbox) >= _SMALLEST):
                box, free = _grown(image.bbox, free)
                figures.append((image, box))
    return figures


def _grown(box: Box, free: list[Element]) -> tuple[Box, list[Element]]:
    """The box with all that is near it, and the elements that are left."""
    while parts := [one for one in free if _is_near(one.bbox, box)]:
        box = union([box, *(part.bbox for part in parts)])
        free = [one for one in free if one not in parts]
    return box, free


def _may_be_part(element: Element) -> bool:
    if isinstance(element, Image):
        return not element.caption
    return element.type == "paragraph" and len(element.text) < _LONGEST_LABEL


def _shorter_side(box: Box) -> float:
    return min(size_of(box))


def _is_near(one: Box, other: Box) -> bool:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3]) < _NEAR

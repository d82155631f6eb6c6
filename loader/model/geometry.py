"""Boxes on a page: `(left, bottom, right, top)` in points, from the bottom left of the page as displayed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Box = tuple[float, float, float, float]


@dataclass(slots=True, frozen=True)
class Location:
    """A box on a page. Pages count from 1."""

    page: int
    bbox: Box


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box around all of `boxes`."""
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def area_of(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def flipped(box: Box, page_height: float) -> Box:
    """The box with y counted from the page's other end."""
    return box[0], page_height - box[3], box[2], page_height - box[1]


def to_top_left(bbox: Box, width: float, height: float, *, fractions: bool = False) -> Box:
    """`(left, top, right, bottom)` from the page's top left, in points or as 0-1 fractions of the page."""
    left, top, right, bottom = box = flipped(bbox, height)
    return (left / width, top / height, right / width, bottom / height) if fractions else box


def rounded(bbox: Box) -> list[float]:
    return [round(edge, 2) for edge in bbox]


def location_values(locations: Iterable[Location]) -> list[dict[str, Any]]:
    """The locations as JSON values."""
    return [{"page": location.page, "bbox": rounded(location.bbox)} for location in locations]


def read_locations(values: list[dict[str, Any]]) -> list[Location]:
    return [Location(value["page"], tuple(value["bbox"])) for value in values]

"""Rectangles on a page, in points. There are two types, since the y axis runs both ways.

A `Box` is what users get, and has y going up, as in PDF. A `Rect` is what the loader works with, and has y
going down, as lines do. `to_box` and `to_rect` convert between them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, NewType

from pincite.loader.model.json_values import Json

Edges = tuple[float, float, float, float]  # of either type, or as a user gives them
Box = NewType("Box", Edges)  # left, bottom, right, top, from the bottom left of the page as displayed
WHOLE_PAGE = Box((0, 0, 1e6, 1e6))  # for text that is known to be on a page, but not where


class Rect(NamedTuple):
    """From the top left of the page as displayed, or of a reading frame."""

    x0: float
    y0: float
    x1: float
    y1: float


@dataclass(slots=True, frozen=True)
class Location:
    """A box on a page. Pages count from 1."""

    page: int
    bbox: Box


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box around all of `boxes`."""
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box((min(lefts), min(bottoms), max(rights), max(tops)))


def size_of(edges: Edges) -> tuple[float, float]:
    """The width and the height."""
    left, low, right, high = edges
    return right - left, high - low


def area_of(edges: Edges) -> float:
    return max(edges[2] - edges[0], 0) * max(edges[3] - edges[1], 0)


def inner(rect: Rect) -> Rect:
    """The rectangle without its rim, which may reach into what lies around it."""
    margin = min(size_of(rect)) / 4
    return Rect(rect.x0 + margin, rect.y0 + margin, rect.x1 - margin, rect.y1 - margin)


def to_box(rect: Rect, page_height: float) -> Box:
    return Box((rect.x0, page_height - rect.y1, rect.x1, page_height - rect.y0))


def to_rect(box: Box, page_height: float) -> Rect:
    return Rect(box[0], page_height - box[3], box[2], page_height - box[1])


def to_top_left(bbox: Edges, width: float, height: float, *, fractions: bool = False) -> Edges:
    """A box as `(left, top, right, bottom)` from the page's top left, in points or as 0-1 fractions."""
    left, top, right, bottom = to_rect(Box(bbox), height)
    return (
        (left / width, top / height, right / width, bottom / height)
        if fractions
        else (left, top, right, bottom)
    )


def rounded(bbox: Box) -> list[float]:
    return [round(edge, 2) for edge in bbox]


def rounded_box(box: Box) -> Box:
    """The box as it would come back from JSON."""
    left, bottom, right, top = rounded(box)
    return Box((left, bottom, right, top))


def location_values(locations: Iterable[Location]) -> list[Json]:
    """The locations as JSON values."""
    return [{"page": location.page, "bbox": rounded(location.bbox)} for location in locations]


def read_locations(values: list[Json]) -> list[Location]:
    return [Location(value["page"], Box(tuple(value["bbox"]))) for value in values]

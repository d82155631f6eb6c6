"""Boxes on a page: `(left, bottom, right, top)` in points, from the bottom left of the page as displayed."""

from collections.abc import Iterable
from dataclasses import dataclass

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


def to_top_left(bbox: Box, width: float, height: float, *, fractions: bool = False) -> Box:
    """`(left, top, right, bottom)` from the page's top left, in points or as 0-1 fractions of the page."""
    left, bottom, right, top = bbox
    if fractions:
        return left / width, 1 - top / height, right / width, 1 - bottom / height
    return left, height - top, right, height - bottom

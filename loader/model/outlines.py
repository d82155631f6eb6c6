"""Drawn paths with their exact course, where a `Shape` has only a box. Points have y going down."""

from typing import NamedTuple

Point = tuple[float, float]


class Paint(NamedTuple):
    """Colours are 0xRRGGBB, and `None` where the path is not filled or not stroked."""

    fill: int | None
    stroke: int | None
    width: float
    dashes: str


class Outline(NamedTuple):
    """One connected piece of a path. Its box is cut to what the clip lets show."""

    x0: float
    y0: float
    x1: float
    y1: float
    nodes: list[Point]  # where its lines and curves start and end
    course: list[Point]  # the nodes, and points along the curves between them
    paint: Paint
    is_opaque: bool = True

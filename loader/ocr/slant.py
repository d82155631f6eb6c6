"""A crooked scan is levelled for layout analysis. This puts boxes back where its text really is."""

import math
from array import array
from collections.abc import Callable, Iterable
from dataclasses import replace

from more_itertools import chunked

from pincite.loader.model.elements import Element, LineBox, Table, with_items
from pincite.loader.model.geometry import Box, Edges
from pincite.loader.text.words import Printed


def moved(edges: Edges, width: float, height: float, degrees: float) -> Edges:
    """Where a rectangle goes when its page turns about its centre: anticlockwise, if y grows downwards."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = (edges[0] + edges[2] - width) / 2, (edges[1] + edges[3] - height) / 2
    across, down = x * cos + y * sin - x, y * cos - x * sin - y
    return edges[0] + across, edges[1] + down, edges[2] + across, edges[3] + down


def slanted_box(box: Box, width: float, height: float, degrees: float) -> Box:
    """The box around what lay in `box` before its page was levelled by so many degrees."""
    left, bottom, right, top = moved(box, width, height, degrees)  # y grows upwards, which reverses the turn
    lean = abs(math.sin(math.radians(degrees))) / 2
    wider, taller = lean * (top - bottom), lean * (right - left)
    return Box((left - wider, bottom - taller, right + wider, top + taller))


def slanted_words(printed: Printed, width: float, height: float, degrees: float) -> Printed:
    rects = (moved((x0, y0, x1, y1), width, height, -degrees) for x0, y0, x1, y1 in chunked(printed.edges, 4))
    return replace(printed, edges=array("f", [edge for rect in rects for edge in rect]))


def move_boxes(elements: list[Element], place: Callable[[int, Box], Box]) -> None:
    """Sets each box of the elements to what `place` gives for its page."""

    def placed(lines: Iterable[LineBox]) -> list[LineBox]:
        return [line._replace(bbox=place(line.page, line.bbox)) for line in lines]

    for element in with_items(elements):
        element.bbox, element.lines = place(element.page, element.bbox), placed(element.lines)
        for row in element.rows if isinstance(element, Table) else ():
            row.bbox = place(row.page, row.bbox)
            for cell in row.cells:
                cell.bbox, cell.continued = place(row.page, cell.bbox), tuple(placed(cell.continued))

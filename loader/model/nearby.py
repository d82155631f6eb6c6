"""The spatial index: finds what lies in a rectangle without looking at all else on the page."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from statistics import median
from typing import Generic

from pincite.loader.model.frames import B, Boxed, around, is_inside
from pincite.loader.model.geometry import Rect

Cell = tuple[int, int]

_FEW_SEARCHES = 64  # so many looks at every item cost less than building the grid
_MOST_CELLS = 64  # of one item; a larger one is looked at in every search


class Nearby(Generic[B]):
    """Items with a box, which every search returns in the order given.

    Making one is free. Once it has been searched often, it sorts the items into a grid whose cells are as
    large as the median item.
    """

    def __init__(self, items: Sequence[B]) -> None:
        self._items = items
        self._searches = 0

    def touching(self, x0: float, y0: float, x1: float, y1: float) -> list[B]:
        """The items that overlap or touch the rectangle."""
        items = self._items
        self._searches += 1
        most = len(items) // 12  # cells; each takes as long as a look at twelve items
        if most and self._searches > _FEW_SEARCHES and (cells := self._cells_of(x0, y0, x1, y1, most)):
            numbers = {number for cell in [None, *cells] for number in self._grid.get(cell, ())}
            items = [items[number] for number in sorted(numbers)]
        return [item for item in items if item.y0 <= y1 and item.y1 >= y0 and item.x0 <= x1 and item.x1 >= x0]

    def inside(self, rect: Boxed) -> list[B]:
        """The items whose centre lies in the rectangle."""
        edges = around([rect])
        return [item for item in self.touching(*edges) if is_inside(item, edges)]

    @cached_property
    def _cell_size(self) -> tuple[float, float]:
        widths, heights = zip(*[(item.x1 - item.x0, item.y1 - item.y0) for item in self._items], strict=True)
        return max(median(widths), 1), max(median(heights), 1)

    @cached_property
    def _grid(self) -> dict[Cell | None, list[int]]:
        """The numbers of the items that touch each cell. Large items are under None."""
        grid: defaultdict[Cell | None, list[int]] = defaultdict(list)
        for number, item in enumerate(self._items):
            for cell in self._cells_of(item.x0, item.y0, item.x1, item.y1, _MOST_CELLS) or [None]:
                grid[cell].append(number)
        return grid

    def _cells_of(self, x0: float, y0: float, x1: float, y1: float, most: int) -> Sequence[Cell | None]:
        """Those that the rectangle touches, or none if they are more than `most`."""
        width, height = self._cell_size
        left, right, top, bottom = x0 // width, x1 // width, y0 // height, y1 // height
        if left <= right and top <= bottom and (right - left + 1) * (bottom - top + 1) <= most:
            return list(product(range(int(left), int(right) + 1), range(int(top), int(bottom) + 1)))
        return []


def within(area: Rect, items: Sequence[B]) -> list[B]:
    """The items whose centre lies in the area. One on the edge between two areas lies in only one."""
    x0, y0, x1, y1 = area
    return [
        item
        for item in items
        if 2 * x0 <= item.x0 + item.x1 < 2 * x1 and 2 * y0 <= item.y0 + item.y1 < 2 * y1
    ]


def outside(items: list[B], areas: Sequence[Boxed]) -> list[B]:
    """The items whose centre lies in none of the areas."""
    nearby = Nearby(items)
    taken = {id(item) for area in areas for item in nearby.inside(area)}
    return [item for item in items if id(item) not in taken]

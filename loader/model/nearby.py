"""Finds what touches a rectangle without looking at all else on the page."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from statistics import median
from typing import Generic, TypeVar

from pincite.loader.model.frames import Boxed

B = TypeVar("B", bound=Boxed)

_MOST_CELLS = 64  # of one item; a larger one is looked at in every search


class Nearby(Generic[B]):
    """Items in a grid whose cells are as large as the median item."""

    def __init__(self, items: Sequence[B]) -> None:
        self._items = items
        self._width = max(median([item.x1 - item.x0 for item in items] or [0]), 1)
        self._height = max(median([item.y1 - item.y0 for item in items] or [0]), 1)
        self._cells: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        self._large: list[int] = []
        for number, item in enumerate(items):
            cells = self._cells_of(item.x0, item.y0, item.x1, item.y1, _MOST_CELLS)
            for numbers in [self._cells[cell] for cell in cells] or [self._large]:
                numbers.append(number)

    def touching(self, x0: float, y0: float, x1: float, y1: float) -> list[B]:
        """The items that overlap or touch the rectangle, in the order in which they were given."""
        items = self._items
        if cells := self._cells_of(x0, y0, x1, y1, len(items)):
            numbers = {*self._large, *(number for cell in cells for number in self._cells.get(cell, ()))}
            items = [items[number] for number in sorted(numbers)]
        return [item for item in items if item.x0 <= x1 and item.x1 >= x0 and item.y0 <= y1 and item.y1 >= y0]

    def _cells_of(self, x0: float, y0: float, x1: float, y1: float, most: int) -> list[tuple[int, int]]:
        """Those that the rectangle touches, or none if they are more than `most`."""
        left, right, top, bottom = (
            x0 // self._width,
            x1 // self._width,
            y0 // self._height,
            y1 // self._height,
        )
        if left <= right and top <= bottom and (right - left + 1) * (bottom - top + 1) <= most:
            return list(product(range(int(left), int(right) + 1), range(int(top), int(bottom) + 1)))
        return []

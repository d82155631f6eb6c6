"""Finds what lies at a height of the page without a look at everything on it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Generic

from pincite.loader.model.frames import B
from pincite.loader.model.geometry import Rect


class ByHeight(Generic[B]):
    """Items, indexed by the height of their centres. They are returned in the order given."""

    def __init__(self, items: Sequence[B]) -> None:
        self._items = items
        middles = [(item.y0 + item.y1) / 2 for item in items]
        self._places = sorted(range(len(items)), key=middles.__getitem__)
        self._middles = sorted(middles)

    def between(self, top: float, bottom: float) -> list[B]:
        places = self._places[bisect_left(self._middles, top) : bisect_right(self._middles, bottom)]
        return [self._items[place] for place in sorted(places)] if places else []

    def inside(self, rect: Rect) -> list[B]:
        left, top, right, bottom = rect
        return [item for item in self.between(top, bottom) if left <= (item.x0 + item.x1) / 2 <= right]

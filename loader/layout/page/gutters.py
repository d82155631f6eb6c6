"""Finds the gutters of a page: upright gaps that run down between its items."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import ONLY_MARKER
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.frames import BY_TOP
from pincite.loader.model.thresholds import NARROWEST_PROSE

LineOrBlock = Line | Block

_START, _END = itemgetter(0), itemgetter(1)


@dataclass(slots=True)
class Slab:
    """Items between two horizontal cuts, and the stretches of x that they cover."""

    items: list[LineOrBlock]
    y0: float
    y1: float
    covered: list[tuple[float, float]]
    wide_items: int = 0  # tables, figures and lines as long as those of prose

    def has_words_after(self, x: float) -> bool:
        """Whether it has a gap at `x` with more than a marker on the left, and words on the right."""
        index = bisect_right(self.covered, x, key=_START)
        if not 0 < index < len(self.covered):
            return False
        end, start = self.covered[index - 1][1], self.covered[index][0]
        for item in self.items:
            if item.x0 == start and len(item.text) > 2 and not is_value(item.text):
                return end < x and not any(left.x1 == end and _is_marker(left.text) for left in self.items)
        return False


def _is_marker(text: str) -> bool:
    return len(text) < 5 and ONLY_MARKER.fullmatch(text) is not None


@dataclass(slots=True)
class Gutter:
    x0: float
    x1: float
    first: int
    last: int


def slabs_of(items: list[LineOrBlock], narrowest: float) -> list[Slab]:
    slabs: list[Slab] = []
    slab = None
    for item in sorted(items, key=BY_TOP):
        if slab and item.y0 < slab.y1 - 1:
            slab.items.append(item)
            slab.covered.append((item.x0, item.x1))
            if item.y1 > slab.y1:
                slab.y1 = item.y1
        else:
            slabs.append(slab := Slab([item], item.y0, item.y1, [(item.x0, item.x1)]))
        if isinstance(item, Block) or item.x1 - item.x0 > NARROWEST_PROSE * item.size:
            slab.wide_items += 1
    for slab in slabs:
        if len(slab.covered) > 1:
            slab.covered = _united(slab.covered, narrowest)
    return slabs


def _united(stretches: list[tuple[float, float]], narrowest: float) -> list[tuple[float, float]]:
    """The stretches from left to right, joined across the gaps that are too narrow for a gutter."""
    stretches.sort()
    united = []
    start, end = stretches[0]
    for x0, x1 in stretches[1:]:
        if x0 - end >= narrowest:
            united.append((start, end))
            start, end = x0, x1
        elif x1 > end:
            end = x1
    united.append((start, end))
    return united


def _narrowed(gutter: Gutter, slab: Slab, narrowest: float) -> bool:
    """Narrows the gutter to its widest part that the slab leaves free, unless too little is left."""
    covered, start, end = slab.covered, gutter.x0, gutter.x1
    left = right = 0.0
    index = bisect_right(covered, start, key=_END)
    while index < len(covered) and covered[index][0] < end:
        x0, x1 = covered[index]
        if x0 - start > right - left:
            left, right = start, x0
        start, index = x1, index + 1
    if end - start > right - left:
        left, right = start, end
    if right - left < narrowest:
        return False
    gutter.x0, gutter.x1 = left, right
    return True


def find_gutters(slabs: list[Slab], narrowest: float) -> list[Gutter]:
    found: list[Gutter] = []
    running: list[Gutter] = []
    for index, slab in enumerate(slabs):
        if running:
            running = [gutter for gutter in running if _narrowed(gutter, slab, narrowest)]
            for gutter in running:
                gutter.last = index
        if len(slab.covered) > 1:
            # A gutter that runs on lies wholly in one gap, which is known by the stretch after it.
            taken = {bisect_left(slab.covered, (gutter.x1,)) for gutter in running}
            gaps = enumerate(pairwise(slab.covered), 1)
            new = [Gutter(x0, x1, index, index) for after, ((_, x0), (x1, _)) in gaps if after not in taken]
            running += new
            found += new
    for gutter in found:
        while gutter.first and _narrowed(gutter, slabs[gutter.first - 1], narrowest):
            gutter.first -= 1
    return found


def sides_of(slabs: list[Slab], x: float) -> tuple[list[LineOrBlock], list[LineOrBlock]]:
    left: list[LineOrBlock] = []
    right: list[LineOrBlock] = []
    for slab in slabs:
        for item in slab.items:
            (left if item.x1 <= x else right).append(item)
    return left, right

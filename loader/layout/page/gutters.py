"""Finds the gutters of a page: upright gaps that run down between its items."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import itemgetter

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import NUMBER, ONLY_MARKER
from pincite.loader.layout.prose import is_wide
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.frames import BY_TOP, stacks_of

LineOrBlock = Line | Block

_WIDEST_MARKER = 40.0  # points, with its indent
_END = itemgetter(1)


@dataclass(eq=False)
class Slab:
    """Items between two horizontal cuts, and the stretches of x that they cover, with gutters between."""

    items: list[LineOrBlock]
    y0: float
    y1: float
    covered: list[tuple[float, float]]
    wide_items: int = 0  # tables, figures and lines as long as those of prose

    @cached_property
    def word_starts(self) -> set[float]:
        """Where its items start that are no figures, and have more than a list's marker to their left."""
        first = self.covered[0][0] + _WIDEST_MARKER
        return {item.x0 for item in self.items if item.x0 > first and not is_value(item.text)}

    def has_words_after(self, x: float) -> bool:
        index = bisect_left(self.covered, (x,))
        return 0 < index < len(self.covered) and self.covered[index][0] in self.word_starts


@dataclass(slots=True)
class Gutter:
    x0: float
    x1: float
    slabs: list[Slab]  # those that it runs through


def is_mark(item: LineOrBlock) -> bool:
    """Whether it is only a list's marker or a short number."""
    return len(item.text) < 8 and bool(ONLY_MARKER.fullmatch(item.text) or NUMBER.fullmatch(item.text))


def slabs_of(items: list[LineOrBlock], narrowest: float) -> list[Slab]:
    slabs: list[Slab] = []
    slab = None
    for item in sorted(items, key=BY_TOP):
        if slab and item.y0 < slab.y1 - 1:
            slab.items.append(item)
            if item.y1 > slab.y1:
                slab.y1 = item.y1
        else:
            slabs.append(slab := Slab([item], item.y0, item.y1, [(item.x0, item.x1)]))
        if isinstance(item, Block) or is_wide(item):
            slab.wide_items += 1
    for slab in slabs:
        if len(slab.items) > 1:
            stacks = stacks_of(slab.items, narrowest)
            slab.covered = [(stack[0].x0, max([item.x1 for item in stack])) for stack in stacks]
    return slabs


def _runs_through(gutter: Gutter, slab: Slab, narrowest: float) -> bool:
    """Adds the slab and narrows the gutter to the widest part that it leaves free, if wide enough."""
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
    gutter.slabs.append(slab)
    return True


def find_gutters(slabs: list[Slab], narrowest: float) -> list[Gutter]:
    found: list[tuple[int, Gutter]] = []  # each after the index of the slab in which it was found
    running: list[Gutter] = []
    for index, slab in enumerate(slabs):
        if running:
            running = [gutter for gutter in running if _runs_through(gutter, slab, narrowest)]
        if len(slab.covered) > 1:
            # A gutter that runs on lies wholly in one gap, which is known by the stretch after it.
            taken = {bisect_left(slab.covered, (gutter.x1,)) for gutter in running}
            for after, ((_, x0), (x1, _)) in enumerate(pairwise(slab.covered), 1):
                if after not in taken:
                    running.append(Gutter(x0, x1, [slab]))
                    found.append((index, running[-1]))
    for index, gutter in found:
        while index and _runs_through(gutter, slabs[index - 1], narrowest):
            index -= 1
        gutter.slabs = slabs[index : index + len(gutter.slabs)]
    return [gutter for _, gutter in found]

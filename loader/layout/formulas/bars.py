"""Builds what a horizontal bar makes: a fraction, a root or an overline. Other bars are left alone."""

import math
from collections.abc import Callable
from itertools import chain

from pincite.loader.layout.formulas.fences import rows_in, starts_after_gaps
from pincite.loader.layout.formulas.nodes import BY_ORDER, Node, built, main_node
from pincite.loader.layout.formulas.symbols import DELIMITERS
from pincite.loader.model.formulas import UNKNOWN
from pincite.loader.model.frames import around, height_of, middle_y, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby

_REACH = 20  # points from a bar, within which its parts start
# All in font sizes.
_OVERHANG = 0.15  # of a part beyond its bar
_WIDEST_MARGIN = 0.5  # of a bar beyond its wider part; a table's rule has more
_CELL_GAP = 0.7
_FARTHEST_PART = 0.85
_FARTHEST_LIMIT = 0.32  # a wider gap parts two lines


def build_on_bars(nodes: list[Node], bars: list[Rect]) -> tuple[list[Node], list[Rect]]:
    """The nodes, with those at each bar made one; and the bars that were used. Inner bars are shorter."""
    page = _Page(nodes)
    used = []
    for bar in sorted(bars, key=width_of):
        if node := page.root(bar) or page.under(bar):
            node.x0, node.x1, node.y0 = min(node.x0, bar.x0), max(node.x1, bar.x1), min(node.y0, bar.y0)
            page.put(node)
            used.append(bar)
    return list(filter(None, page.slots)), used


class _Page:
    """The nodes by their height, and by their order of painting, in which a formula's part is one run."""

    def __init__(self, nodes: list[Node]) -> None:
        self.slots: list[Node | None] = [None] * (nodes[-1].order + 1)
        self.nodes = Nearby(nodes)
        self.made: list[Node] = []
        for node in nodes:
            self.slots[node.order] = node

    def put(self, node: Node) -> None:
        for member in chain(*node.parts):
            self.slots[member.order] = None
        self.slots[node.order] = node
        self.made.append(node)

    def near(self, bar: Rect) -> list[Node]:
        area = bar.x0 - 2, bar.y0 - _REACH, bar.x1, bar.y0 + _REACH
        nodes = self.nodes.touching(*area) + Nearby(self.made).touching(*area)
        return [node for node in nodes if self.slots[node.order] is node]

    def run(self, seed: Node, belongs: Callable[[Node], bool]) -> list[Node]:
        """The seed and the nodes painted just before and after it, as far as they belong."""
        found = [seed]
        for orders in range(seed.order - 1, -1, -1), range(seed.order + 1, len(self.slots)):
            for node in filter(None, map(self.slots.__getitem__, orders)):
                if not belongs(node):
                    break
                found.append(node)
        return sorted(found, key=BY_ORDER)

    def part(self, bar: Rect, *, above: bool, floor: float = math.inf) -> list[Node]:
        """What stands on the bar or hangs from it. A `floor` is the lowest that it may reach."""
        y = bar.y0

        def distance(node: Node) -> float:
            return y - node.y1 if above else node.y0 - y

        def belongs(node: Node) -> bool:
            middle, slack = middle_y(node), _OVERHANG * node.size
            is_on_side = middle < y if above else y < middle < floor
            return is_on_side and bar.x0 - slack < node.x0 and node.x1 < bar.x1 + slack

        seed = min(filter(belongs, self.near(bar)), key=distance, default=None)
        run = self.run(seed, belongs) if seed else []
        if not seed or floor < math.inf:
            return run
        if distance(seed) > _FARTHEST_PART * seed.size:
            return []
        reach, size = distance(seed), max(node.size for node in run)
        for node in sorted(run, key=distance):
            if distance(node) > reach + _FARTHEST_LIMIT * size:
                break
            reach = max(reach, distance(node) + max(height_of(node), 0.5 * node.size))
        return [node for node in run if distance(node) <= reach]

    def root(self, bar: Rect) -> Node | None:
        for sign in self.near(bar):
            slack = 0.25 * sign.size
            is_radical = sign.text in ("√", UNKNOWN)
            is_joined = abs(sign.x1 - bar.x0) < slack and abs(sign.y0 - bar.y0) < slack
            if is_radical and is_joined and (radicand := self.part(bar, above=False, floor=sign.y1)):
                root = built("root", "", main_node(radicand), [sign], radicand, self._index(sign))
                self.slots[sign.order] = None
                return root
        return None

    def _index(self, sign: Node) -> list[Node]:
        def belongs(node: Node) -> bool:
            is_raised = sign.y0 - node.size < node.baseline < sign.y1 - 0.3 * height_of(sign)
            return node.size < 0.75 * sign.size and is_raised and sign.x0 - 2 * sign.size < node.x0 < sign.x1

        index = [node for node in self.run(sign, belongs) if node is not sign and node.middle < sign.x1]
        return index if any(node.x1 > sign.x0 + 0.15 * sign.size for node in index) else []

    def under(self, bar: Rect) -> Node | None:
        """The fraction or overline that the bar makes."""
        if not (bottom := self.part(bar, above=False)) or _has_cells(bottom):
            return None
        return self._fraction(bar, bottom) or _overline(bar, bottom)

    def _fraction(self, bar: Rect, bottom: list[Node]) -> Node | None:
        if not (top := self.part(bar, above=True)) or _has_cells(top):
            return None
        size = max(main_node(top).size, main_node(bottom).size)
        margins = _margins(top, bar), _margins(bottom, bar)
        is_centred = all(abs(before - after) < 0.45 * size for before, after in margins)
        is_filled = min(map(max, margins)) < _WIDEST_MARGIN * size
        first, second = sorted((top, bottom), key=lambda part: part[0].order)
        if not (is_centred and is_filled) or any(self.slots[first[-1].order + 1 : second[0].order]):
            return None
        node = built("fraction", "", top[0], [], top, bottom)
        node.axis, node.size, node.is_centred = middle_y(bar), size, True
        return node


def _overline(bar: Rect, under: list[Node]) -> Node | None:
    main = main_node(under)
    is_close = around(under).y0 - bar.y1 < 0.3 * main.size and max(_margins(under, bar)) < 0.25 * main.size
    is_maths = any(node.in_math_font for node in under) or all(len(node.text) < 3 for node in under)
    return built("accent", r"\overline", main, [], under) if is_close and is_maths else None


def _has_cells(part: list[Node]) -> bool:
    """Whether it is a piece of a table. A matrix has gaps and rows too, but between tall delimiters."""
    if len(part) == 1 or any(node.text in DELIMITERS and node.is_centred for node in part):
        return False
    has_rows = not any(node.is_centred for node in part) and len(rows_in(part)) > 1
    return has_rows or bool(starts_after_gaps(part, _CELL_GAP))


def _margins(part: list[Node], bar: Rect) -> tuple[float, float]:
    left, _, right, _ = around(part)
    return left - bar.x0, bar.x1 - right

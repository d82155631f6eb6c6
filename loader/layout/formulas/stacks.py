"""Builds what stands over or under something else with no bar between: accents, limits and braces."""

from functools import partial
from itertools import dropwhile, takewhile

from pincite.loader.layout.formulas.nodes import BY_ORDER, SCRIPT_SIZE, Node, built, main_node
from pincite.loader.layout.formulas.symbols import ACCENTS, FUNCTIONS, LARGE_OPERATORS, RELATIONS
from pincite.loader.model.frames import around

_BRACES = {"⏞": r"\overbrace", "⏟": r"\underbrace"}
_MARKS = ACCENTS | _BRACES
_TAKES_LIMITS = frozenset(
    [*LARGE_OPERATORS, *FUNCTIONS, *RELATIONS, *_BRACES.values(), "argmax", "argmin", "E"]
)
_LONGEST_PART = 60  # nodes
_MOST_WORDS = 3


def build_accents(nodes: list[Node]) -> list[Node]:
    nodes = list(nodes)
    for mark in [node for node in reversed(nodes) if node.text in _MARKS]:
        if mark in nodes:
            _put_accent(nodes, nodes.index(mark))
    return nodes


def _put_accent(nodes: list[Node], index: int) -> None:
    """What it covers was painted right after it, or else right before."""
    mark = nodes[index]
    after = list(takewhile(partial(_covers, mark), nodes[index + 1 : index + _LONGEST_PART]))
    if not (covered := after or list(takewhile(partial(_covers, mark), reversed(nodes[:index])))[::-1]):
        return
    accent = built("accent", _MARKS[mark.text], main_node(covered), [mark], covered)
    # A text font's accent on its own letter is spelling, as in "café".
    accent.in_math_font = any(node.in_math_font for node in (mark, *covered))
    if mark.text not in _BRACES:
        accent.x0, _, accent.x1, _ = around(covered)
    start = index if after else index - len(covered)
    nodes[start : start + len(covered) + 1] = [accent]


def _covers(mark: Node, node: Node) -> bool:
    if not (mark.x0 < node.middle < mark.x1 or node.x0 < mark.middle < node.x1):
        return False
    distance = mark.y0 - node.y1 if mark.text == "⏟" else node.y0 - mark.y1
    if mark.text in _BRACES:
        return -0.3 * node.size < distance < (0.9 if node.size == mark.size else 2) * mark.size
    return mark.y0 < node.axis and distance < 0.9 * mark.size


def build_limits(nodes: list[Node]) -> list[Node]:
    """Limits beside their operator are left as they are: they read as scripts."""
    wholes: dict[Node, Node | None] = {}  # what becomes of each node that is part of one
    for index, base in enumerate(nodes):
        if base.text in _TAKES_LIMITS and base.kind != "limits" and base not in wholes:
            before = nodes[max(index - _LONGEST_PART, 0) : index][::-1]
            after = nodes[index + 1 : index + _LONGEST_PART]
            lower, upper = (
                _limit(after, base, above=up) or _limit(before, base, above=up) for up in (False, True)
            )
            if (lower or upper) and wholes.keys().isdisjoint(lower + upper):
                wholes |= dict.fromkeys(lower + upper)
                wholes[base] = built("limits", base.text, base, [], [base], lower, upper)
    return list(filter(None, map(wholes.get, nodes, nodes)))


def _limit(neighbours: list[Node], base: Node, *, above: bool) -> list[Node]:
    """The longest run of small neighbours on that side of the base that is centred on it."""

    def is_off_line(node: Node) -> bool:
        is_small = node.size < SCRIPT_SIZE * base.size or node.text in LARGE_OPERATORS
        return is_small and 0 < max(base.y0 - node.axis, node.axis - base.y1) < 2.2 * base.size

    def is_elsewhere(node: Node) -> bool:
        return not (is_off_line(node) and abs(node.middle - base.middle) < 3 * base.size)

    if base.is_tall:  # Word paints the operand first
        neighbours = list(dropwhile(is_elsewhere, neighbours))
    run = [node for node in takewhile(is_off_line, neighbours) if (node.axis < base.axis) == above]
    if sum(len(node.text) > 3 and not node.in_math_font for node in run) > _MOST_WORDS:
        return []  # a line of prose
    slack = (0.5 if base.text in "∫∬∮" else 0.2) * base.size
    while run:
        left, top, right, bottom = around(run)
        gap = max(base.y0 - bottom, top - base.y1)
        if abs((left + right) / 2 - base.middle) < slack and gap < 0.6 * base.size:
            return sorted(run, key=BY_ORDER)
        run.pop()
    return []

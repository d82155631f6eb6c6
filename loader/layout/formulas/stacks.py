"""Builds what stands over or under something else with no bar between: accents, limits and braces."""

from itertools import dropwhile, takewhile

from pincite.loader.layout.formulas.nodes import SCRIPT_SIZE, Node, built, main_node
from pincite.loader.layout.formulas.symbols import ACCENTS, FUNCTIONS, LARGE_OPERATORS, RELATIONS

_WIDE_ACCENTS = {
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline",
    r"\vec": r"\overrightarrow",
}
_BRACES = {"⏞": r"\overbrace", "⏟": r"\underbrace"}
_MARKS = ACCENTS | _BRACES
_TAKES_LIMITS = frozenset(
    [*LARGE_OPERATORS, *FUNCTIONS, *RELATIONS, *_BRACES.values(), "argmax", "argmin", "E"]
)
_LONGEST_PART = 60  # nodes
_MOST_WORDS = 3


def build_accents(nodes: list[Node]) -> list[Node]:
    nodes = list(nodes)
    for index in reversed(range(len(nodes))):
        if index < len(nodes) and nodes[index].kind == "glyph" and nodes[index].text in _MARKS:
            _put_accent(nodes, index)
    return nodes


def _put_accent(nodes: list[Node], index: int) -> None:
    mark = nodes[index]
    is_brace = mark.text in _BRACES

    def is_covered(node: Node) -> bool:
        is_within = mark.x0 < node.middle < mark.x1 or node.x0 < mark.middle < node.x1
        if is_brace:
            distance = mark.y0 - node.y1 if mark.text == "⏟" else node.y0 - mark.y1
            return (
                is_within and -0.3 * node.size < distance < (0.9 if node.size == mark.size else 2) * mark.size
            )
        return is_within and mark.y0 < node.axis and node.y0 - mark.y1 < 0.9 * mark.size

    for step in 1, -1:
        end = index + step
        while 0 <= end < len(nodes) and is_covered(nodes[end]):
            end += step
        start, stop = (index, end) if step == 1 else (end + 1, index + 1)
        if covered := [node for node in nodes[start:stop] if node is not mark]:
            command = _MARKS[mark.text]
            if len(covered) > 1:
                command = _WIDE_ACCENTS.get(command, command)
            accent = built("accent", command, main_node(covered), [mark], covered)
            # A text font's accent on its own letter is spelling, as in "café".
            accent.in_math_font = any(node.in_math_font for node in (mark, *covered))
            if not is_brace:
                accent.x0, accent.x1 = min(n.x0 for n in covered), max(n.x1 for n in covered)
            nodes[start:stop] = [accent]
            return


def build_limits(nodes: list[Node]) -> list[Node]:
    """Limits beside their operator are left as they are: they read as scripts."""
    nodes = list(nodes)
    index = 0
    while index < len(nodes):
        base = nodes[index]
        if base.text in _TAKES_LIMITS and base.kind != "limits":
            before, after = (
                nodes[max(index - _LONGEST_PART, 0) : index][::-1],
                nodes[index + 1 : index + _LONGEST_PART],
            )
            lower = _limit(after, base, above=False) or _limit(before, base, above=False)
            upper = _limit(before, base, above=True) or _limit(after, base, above=True)
            if lower or upper:
                taken = {*lower, *upper}
                start, stop = index - len(before), index + len(after) + 1
                nodes[index] = whole = built("limits", base.text, base, [], [base], lower, upper)
                nodes[start:stop] = [node for node in nodes[start:stop] if node not in taken]
                index = nodes.index(whole, start)
        index += 1
    return nodes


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
        left, right = min(node.x0 for node in run), max(node.x1 for node in run)
        gap = min(max(base.y0 - node.y1, node.y0 - base.y1) for node in run)
        if abs((left + right) / 2 - base.middle) < slack and gap < 0.6 * base.size:
            return sorted(run, key=lambda node: node.order)
        run.pop()
    return []

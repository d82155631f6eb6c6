"""Chains a page's nodes into its lines of text, each with its scripts."""

from dataclasses import dataclass

from pincite.loader.layout.formulas.nodes import SCRIPT_SIZE, Node, is_level
from pincite.loader.layout.formulas.symbols import LARGE_OPERATORS

_LONGEST_OPERAND = 80  # nodes
_SMALLEST_SCRIPT = 0.47  # of its base's size; a script's script has half of it


@dataclass(slots=True)
class TextLine:
    """`main` is a node on its baseline, `base` the last such node, and `right` its right edge."""

    nodes: list[Node]
    main: Node
    base: Node
    right: float


def text_lines(nodes: list[Node]) -> list[TextLine]:
    lines: list[TextLine] = []
    for node in nodes:
        if lines and _takes(line := lines[-1], node):
            line.nodes.append(node)
            line.right = max(line.right, node.x1)
        else:
            lines.append(TextLine([node], node, node, node.x1))
    return lines


def _takes(line: TextLine, node: Node) -> bool:
    """Whether the node continues the line, whose `main` and `base` it may then become."""
    main, base = line.main, line.base
    size = max(main.size, node.size)
    if node.x0 < base.x0 - size:  # only Word comes back, for the limits beside an operator
        is_script = node.size < SCRIPT_SIZE * size and abs(node.axis - main.axis) < size
        return is_script and any(one.text in LARGE_OPERATORS for one in line.nodes[-_LONGEST_OPERAND:])
    is_larger = main.size < SCRIPT_SIZE * node.size
    if is_level(node, main):
        if not node.is_centred and (main.is_centred or is_larger):
            line.main = node
        if node.is_full(main.size):
            line.base = node
        return True
    if node.x0 > line.right + size:
        return False
    if is_larger and abs(node.axis - main.axis) < 0.75 * size:  # the line began with a script
        line.main = line.base = node
        return True
    return _is_script(node, line, size)


def _is_script(node: Node, line: TextLine, size: float) -> bool:
    main, base = line.main, line.base
    if node.size < _SMALLEST_SCRIPT * base.size and base.text.isalpha() and not base.in_math_font:
        return False  # the lines beside a drop cap
    may_be_script = node.size < SCRIPT_SIZE * max(size, base.size) or node.is_centred
    is_by_base = min(base.y0, main.axis - 0.5 * size) - 0.5 * size < node.axis < base.y1 + 0.45 * size
    is_by_last = abs(node.axis - line.nodes[-1].axis) < 0.6 * node.size
    return may_be_script and node.x0 > base.x0 and (is_by_base or is_by_last)

"""Pairs tall delimiters, and builds a matrix of whatever has several rows between them."""

from bisect import bisect_right
from itertools import chain

from pincite.loader.layout.formulas.nodes import Node, built
from pincite.loader.layout.formulas.symbols import BARS, CLOSING, OPENING
from pincite.loader.model.frames import BY_X, around

# All in font sizes.
_ROW_PITCH = 0.7  # the least
_LEVEL = 0.1
_COLUMN_GAP = 0.45
_WIDEST_GAP = 6.0


def build_fences(nodes: list[Node]) -> list[Node]:
    nodes = list(nodes)
    tall = [n for n, node in enumerate(nodes) if node.is_centred and node.kind == "glyph"]
    braces = [nodes[index] for index in tall if nodes[index].text == "}"]
    for index in reversed(tall):
        if nodes[index].text in OPENING or nodes[index].text in BARS:
            _close(nodes, index)
    for brace in braces:
        if brace in nodes and not brace.side:
            _gather_before(nodes, nodes.index(brace))
    return nodes


def _close(nodes: list[Node], start: int) -> None:
    """Finds the partner of the delimiter at `start`; cases have none. Inner ones are done by now."""
    left, right = nodes[start], None
    stop, edge = start + 1, left.x1
    while stop < len(nodes) and _is_beside(node := nodes[stop], left) and left.x0 < node.x0:
        if node.x0 > edge + _WIDEST_GAP * left.size:
            break
        if _is_partner(node, left):
            right = node
            break
        stop, edge = stop + 1, max(edge, node.x1)
    inner = nodes[start + 1 : stop]
    if left.text == "{" and not right:
        inner = inner[: _count_in_cases(inner, left)]
    if (right or left.text == "{") and len(rows := rows_in(inner)) > 1:
        own = [left, right] if right else [left]
        nodes[start : start + len(inner) + len(own)] = [
            _matrix(rows, own, left.text + (right.text if right else "."))
        ]
    elif right:
        left.side, right.side = r"\left", r"\right"


def _count_in_cases(nodes: list[Node], brace: Node) -> int:
    """Cases end where, after their lower rows, the formula goes on at the level of the brace."""
    edge, has_lower_row = brace.x1, False
    for count, node in enumerate(nodes):
        drop = (node.axis - brace.axis) / brace.size
        if node.is_full(brace.size):
            if has_lower_row and node.x0 >= edge and abs(drop) < _LEVEL:
                return count
            has_lower_row |= drop > _ROW_PITCH / 2
        edge = max(edge, node.x1)
    return len(nodes)


def _gather_before(nodes: list[Node], index: int) -> None:
    """Rows that only a brace on their right holds together."""
    brace, start = nodes[index], index
    while start and _is_beside(nodes[start - 1], brace) and nodes[start - 1].x0 < brace.x0:
        start -= 1
    if len(rows := rows_in(nodes[start:index])) > 1:
        nodes[start : index + 1] = [_matrix(rows, [brace], ".}")]


def _is_beside(node: Node, delimiter: Node) -> bool:
    slack = 0.25 * delimiter.size
    return node.kind != "number" and delimiter.y0 - slack < node.axis < delimiter.y1 + slack


def _is_partner(node: Node, left: Node) -> bool:
    closes = node.text == left.text if left.text in BARS else node.text in CLOSING
    is_alike = abs(node.y0 - left.y0) + abs(node.y1 - left.y1) < 0.3 * left.size
    return closes and is_alike and node.is_centred and node.kind == "glyph" and not node.side


def rows_in(nodes: list[Node]) -> list[list[Node]]:
    """The nodes by row, from the top. A script goes with what was painted before it."""
    size = max((node.size for node in nodes if not node.is_centred or node.kind == "fraction"), default=1)
    axes: list[float] = []
    for node in sorted(nodes, key=lambda node: node.is_centred):
        if node.is_full(size) and all(abs(node.axis - axis) > _ROW_PITCH * size for axis in axes):
            axes.append(node.axis)
    rows: dict[float, list[Node]] = {axis: [] for axis in sorted(axes)}
    row: list[Node] = []
    for node in nodes:
        if not row or node.is_full(size) or node.x0 < row[-1].x0 - size:
            row = rows[min(axes, key=lambda axis: abs(axis - node.axis))]
        row.append(node)
    found = list(filter(None, rows.values()))
    # Two rows that share no stretch of x are one row with a large script.
    if len(found) == 2 and max(around(row).x0 for row in found) >= min(around(row).x1 for row in found):
        return [nodes]
    return found


def _matrix(rows: list[list[Node]], delimiters: list[Node], text: str) -> Node:
    nodes = sorted(chain(*rows), key=BY_X)
    gap = _COLUMN_GAP * max(node.size for node in nodes)
    starts, edge = [], nodes[0].x1
    for node in nodes:
        if node.x0 > edge + gap:
            starts.append(node.x0)
        edge = max(edge, node.x1)
    if text == "{.":  # a value and its condition; further gaps are spaces within the condition
        del starts[1:]
    columns = len(starts) + 1
    cells: list[list[Node]] = [[] for _ in range(columns * len(rows))]
    for number, row in enumerate(rows):
        for node in row:
            cells[number * columns + bisect_right(starts, node.x0)].append(node)
    matrix = built("matrix", text, delimiters[0], delimiters, *cells)
    matrix.columns = columns
    return matrix

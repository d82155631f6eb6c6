"""Pairs tall delimiters, and builds a matrix of whatever has several rows between them."""

from bisect import bisect_right
from functools import partial
from itertools import accumulate, chain, takewhile

from pincite.loader.layout.formulas.nodes import Node, built
from pincite.loader.layout.formulas.symbols import BARS, CLOSING, OPENING
from pincite.loader.model.frames import BY_X, joined_text

# All in font sizes.
_ROW_PITCH = 0.7  # the least
_LEVEL = 0.1
_COLUMN_GAP = 0.45

_LONGEST = 1000  # nodes between two delimiters


def build_fences(nodes: list[Node]) -> list[Node]:
    nodes = list(nodes)
    for index, node in reversed(list(enumerate(nodes))):
        if node.is_centred and (node.text in OPENING or node.text in BARS):
            _close(nodes, index)
    return nodes


def _close(nodes: list[Node], start: int) -> None:
    """Finds the partner of the delimiter at `start`; cases have none. Inner ones are done by now."""
    left = nodes[start]
    inner = list(takewhile(partial(_is_beside, left), nodes[start + 1 : start + _LONGEST]))
    right = [node for node in inner if _is_partner(node, left)][:1]
    if right:
        del inner[inner.index(right[0]) :]
    else:
        inner = inner[: _count_in_cases(inner, left)] if left.text == "{" else []
    if len(rows := rows_in(inner)) > 1:
        nodes[start : start + len(inner) + len(right) + 1] = [_matrix(rows, [left, *right])]
    elif right:
        left.side, right[0].side = r"\left", r"\right"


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


def _is_beside(left: Node, node: Node) -> bool:
    slack = 0.25 * left.size
    return node.kind != "number" and left.y0 - slack < node.axis < left.y1 + slack and left.x0 < node.x0


def _is_partner(node: Node, left: Node) -> bool:
    closes = node.text == left.text if left.text in BARS else node.text in CLOSING
    is_alike = abs(node.y0 - left.y0) + abs(node.y1 - left.y1) < 0.3 * left.size
    return closes and is_alike and node.is_centred and not node.side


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
    return list(filter(None, rows.values()))


def starts_after_gaps(nodes: list[Node], narrowest: float) -> list[float]:
    """The x at which each gap between them ends, in all their rows. `narrowest` is in font sizes."""
    nodes, gap = sorted(nodes, key=BY_X), narrowest * max(node.size for node in nodes)
    edges = accumulate((node.x1 for node in nodes), max)
    return [node.x0 for edge, node in zip(edges, nodes[1:], strict=False) if node.x0 > edge + gap]


def _matrix(rows: list[list[Node]], delimiters: list[Node]) -> Node:
    text = joined_text(delimiters, "").ljust(2, ".")
    starts = starts_after_gaps(list(chain(*rows)), _COLUMN_GAP)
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

"""Makes one node of each sign that is printed as several glyphs: tall brackets, long arrows, dots, ≠."""

import re

from pincite.loader.layout.formulas.nodes import Node, built
from pincite.loader.layout.formulas.symbols import DELIMITERS, NEGATED, NEGATION
from pincite.loader.model.formulas import UNKNOWN
from pincite.loader.model.frames import around, middle_y

_PIECES = dict(zip("⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎫⎬⎭⎷⎪⏐⎮", "((()))[[[]]]{{{}}}√|||", strict=True))
_EXTENDERS = frozenset("⎪⏐⎮" + UNKNOWN)
_END_PIECES = _PIECES.keys() - _EXTENDERS
_STACKABLE = frozenset([*_PIECES, *_EXTENDERS, *DELIMITERS, *"√∫↑↓"])
_MOST_PIECES = 200
_HALF_BRACKETS = {"⎡⎢": "⌈", "⎢⎣": "⌊", "⎤⎥": "⌉", "⎥⎦": "⌋"}
# Two glyphs that overlap, and the sign that they make.
_OVERLAPPING = {
    "−→": "⟶", "−−": "−", "←−": "⟵", "⟵−": "⟵", "←→": "⟷", "=⇒": "⟹", "⇐=": "⟸", "⇐⇒": "⟺", "↦→": "↦",
    "↦−": "⟼", "⟼→": "⟼", "↪→": "↪", "←↩": "↩", "|=": "⊨", "∼=": "≅", "▷◁": "⋈", "¯h": "ℏ",
    "ℏh": "ℏ", "/∈": "∉", "∈/": "∉", "∫∫": "∬", "∬∫": "∭",
    "−⇀": "⇀", "↽−": "↽", "↽⇀": "⇌",
    "⇀↽": "⇌", "⇌−": "⇌",
}  # fmt: skip
_BRACE_TIPS = ("⏞⏞", "⏞⏟", "⏟⏞", "⏟⏟")
_TWO_WORD_FUNCTIONS = frozenset({"limsup", "liminf", "argmax", "argmin"})
_EQUATION_NUMBER = re.compile(r"\((?:[A-Z]{1,4}[.-]?)?\d{1,3}(?:[.-]\d{1,3}){0,3}[a-z′']?\)|\([∗*†]+\)")


def join_signs(nodes: list[Node]) -> list[Node]:
    joined: list[Node] = []
    index = 0
    while index < len(nodes):
        node = nodes[index]
        if node.text in _STACKABLE:
            node = _equation_number(nodes, index) or _stack(nodes[index : index + _MOST_PIECES])
        elif node.text in ".·⋅":
            node = _dots(nodes[index : index + 3])
        if joined and (whole := _pair(joined[-1], node)):
            joined[-1] = whole
        else:
            joined.append(node)
        index += len(node.glyphs)
    return joined


def _sign(text: str, like: Node, pieces: list[Node]) -> Node:
    sign = built("glyph", text, like, pieces)
    sign.in_math_font = any(piece.in_math_font for piece in pieces)
    return sign


def _stack(nodes: list[Node]) -> Node:
    """The delimiter whose pieces they start with, one on top of the other."""
    pieces = [first := nodes[0]]
    slack = 0.08 * first.size
    for node in nodes[1:] if first.in_math_font else ():
        _, top, _, bottom = around(pieces)
        touches = node.y0 < bottom + slack and node.y1 > top - slack
        if not (node.text in _STACKABLE and abs(node.x0 - first.x0) < slack and touches):
            break
        pieces.append(node)
    if len(pieces) == 1 and first.text not in _END_PIECES:
        return first
    ends = "".join(sorted({piece.text for piece in pieces} - _EXTENDERS)) or first.text
    sign = _sign(_HALF_BRACKETS.get(ends) or _PIECES.get(ends[0], ends[0]), first, pieces)
    sign.axis, sign.is_centred = middle_y(sign), True
    return sign


def _dots(three: list[Node]) -> Node:
    first, last = three[0], three[-1]
    across, down = (last.x0 - first.x0) / first.size, (last.axis - first.axis) / first.size
    if [node.text for node in three] != 3 * [first.text] or not -0.1 < across < 1.2:
        return first
    if abs(down) < 0.05:
        return _sign("…" if first.text == "." else "⋯", first, three)
    return _sign("⋮" if across < 0.1 else "⋱", last, three) if 0.4 < down < 1 else first


def _pair(left: Node, right: Node) -> Node | None:
    """The sign that the two make, if they make one."""
    gap, text, both = (right.x0 - left.x1) / right.size, left.text + right.text, [left, right]
    if text in _BRACE_TIPS and abs(left.axis - right.axis) < 0.1 and len(left.glyphs) < 4:
        return _sign(left.text, left, both)  # TeX draws four tips; the first shows the way that it opens
    if gap > 0.2 or right.x1 < left.x0 or abs(left.axis - right.axis) > 0.5 * right.size:
        return None
    if text in _TWO_WORD_FUNCTIONS:
        return _sign(text, left, both)
    if text in _OVERLAPPING and gap < (0.1 if left.text in "↦↪" else -0.08):
        return _sign(_OVERLAPPING[text], right, both)
    other = right if left.text == NEGATION else left
    if NEGATION in text and gap < -0.1 and other.text in NEGATED:
        return _sign(NEGATED[other.text], other, both)
    return None


def _equation_number(nodes: list[Node], start: int) -> Node | None:
    """A label such as "(2.1)" that stands apart at one end of its line."""
    first = nodes[start]
    texts = [node.text for node in nodes[start : start + 10]]
    if not (label := _EQUATION_NUMBER.match("".join(texts))):
        return None
    stop = start + texts.index(")") + 1
    least = (0.3 if first.in_math_font else 0.7) * first.size  # in Word, it may be typed within the formula
    is_apart_before = start == 0 or not -first.size < first.x0 - nodes[start - 1].x1 < least
    is_apart_after = stop == len(nodes) or not -first.size < nodes[stop].x0 - nodes[stop - 1].x1 < first.size
    if not (is_apart_before and is_apart_after):
        return None
    number = built("number", label[0][1:-1], first, nodes[start:stop])
    number.in_math_font = False
    return number

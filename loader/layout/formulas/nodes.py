"""The parts of a formula: glyphs, and what is built from them. Lists of them are in painting order."""

from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Literal

from pincite.loader.layout.formulas.symbols import DELIMITERS, LARGE_OPERATORS
from pincite.loader.model.formulas import UNKNOWN, Alphabet, InkedGlyph
from pincite.loader.model.frames import BY_X, around, height_of, middle_x, middle_y

Kind = Literal["glyph", "fraction", "root", "accent", "limits", "matrix", "number", "empty"]

BY_ORDER = attrgetter("order")

# All in font sizes.
AXIS = 0.26  # the height of a minus sign or a fraction's bar over the baseline
SCRIPT_SIZE = 0.88  # smaller text than this is of another level
_TALL = 1.12  # a delimiter of the text's own size stays below it


@dataclass(slots=True, eq=False)
class Node:
    """What `parts` holds depends on `kind`.

    - fraction: numerator and denominator
    - root: radicand and index
    - accent: what is under it, with the command as `text`
    - limits: base, lower and upper
    - matrix: its cells row by row, with its two delimiters as `text`
    - number: nothing; it is an equation's, with its label as `text`
    - empty: nothing; it is the base of scripts that stand before a sign, as an isotope's mass does
    """

    kind: Kind
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    axis: float
    size: float
    order: int
    glyphs: tuple[InkedGlyph, ...] = ()  # with those of its parts
    alphabet: Alphabet = "upright"
    in_math_font: bool = True
    is_centred: bool = False  # on the axis of its row, so that its size and baseline say nothing of its level
    parts: tuple[list["Node"], ...] = ()
    columns: int = 0  # of a matrix
    side: Literal["", r"\left", r"\right"] = ""  # of a tall delimiter that has a partner

    @property
    def baseline(self) -> float:
        return self.axis + AXIS * self.size

    @property
    def middle(self) -> float:
        return middle_x(self)

    @property
    def is_tall(self) -> bool:
        return height_of(self) > _TALL * self.size

    def is_full(self, size: float) -> bool:
        """Whether it could stand in a row of that size without being a script."""
        return self.is_centred or self.size > SCRIPT_SIZE * size


def glyph_node(glyph: InkedGlyph, order: int) -> Node:
    text, size = glyph.text, glyph.size
    node = Node(
        "glyph", text, glyph.x0, glyph.y0, glyph.x1, glyph.y1, glyph.baseline - AXIS * size, size, order,
        (glyph,), glyph.alphabet, glyph.in_math_font,
    )  # fmt: skip
    if text in LARGE_OPERATORS or ((text in DELIMITERS or text in ("/", UNKNOWN)) and node.is_tall):
        node.axis, node.is_centred = middle_y(glyph), True
    return node


def built(kind: Kind, text: str, like: Node, own: list[Node], *parts: list[Node]) -> Node:
    """A node made of its `own` signs and its parts, on the level of the node that it is `like`."""
    members = list(chain(own, *parts))
    glyphs = tuple(glyph for node in members for glyph in node.glyphs)
    order = min(map(BY_ORDER, members))
    return Node(
        kind, text, *around(members), like.axis, like.size, order, glyphs, like.alphabet, True,
        like.is_centred, parts,
    )  # fmt: skip


def main_node(row: list[Node]) -> Node:
    """A node on the row's own level, and not in a script: the leftmost of the largest."""
    leftmost = min(row, key=BY_X)
    # TeX sets large signs in one size on all levels, and a fraction's size is that of its parts.
    plain = [node for node in row if not node.is_centred]
    if leftmost.is_centred:
        plain = [node for node in plain if is_level(node, leftmost)]
    smallest = SCRIPT_SIZE * max((node.size for node in plain), default=0)
    return min((node for node in plain if node.size >= smallest), key=BY_X, default=leftmost)


def is_level(node: Node, main: Node) -> bool:
    """Whether the two stand on one baseline."""
    size = max(node.size, main.size)
    if node.is_centred or main.is_centred:
        # LibreOffice centres a tall delimiter on what it holds, and not on the axis.
        heights = [height_of(one) for one in (node, main) if one.kind == "glyph" and one.text in DELIMITERS]
        return abs(node.axis - main.axis) < 0.14 * max([size, *heights])
    return abs(node.baseline - main.baseline) < 0.08 * size

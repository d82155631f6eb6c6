"""Reads a row of nodes as atoms: each a base on the row's own level, with its scripts."""

from bisect import insort
from dataclasses import dataclass, field

from pincite.loader.layout.formulas.fences import build_fences
from pincite.loader.layout.formulas.nodes import BY_ORDER, Node, is_level
from pincite.loader.layout.formulas.stacks import build_accents, build_limits
from pincite.loader.model.formulas import InkedGlyph
from pincite.loader.model.frames import around

_SCRIPT_GAP = 0.22  # font sizes; a script that stands farther from its base belongs to what follows


@dataclass(slots=True, eq=False)
class Atom:
    base: Node
    x1: float  # with its scripts
    lower: list[Node] = field(default_factory=list)
    upper: list[Node] = field(default_factory=list)

    @property
    def glyphs(self) -> list[InkedGlyph]:
        return [glyph for node in (self.base, *self.lower, *self.upper) for glyph in node.glyphs]


def with_structures(nodes: list[Node]) -> list[Node]:
    """The nodes, with accents, limits and matrices built."""
    return nodes if len(nodes) == 1 else build_fences(build_limits(build_accents(nodes)))


def atoms_of(row: list[Node], main: Node) -> list[Atom]:
    """`main` is a node on the row's own level."""
    atoms: list[Atom] = []
    scripts: list[Node] = []
    for node in sorted(row, key=_start):
        # A script's script may come back to the baseline.
        if is_level(node, main) and (not scripts or node.is_full(main.size)):
            if scripts:
                _add_scripts(atoms, scripts, main)
                scripts = []
            atoms.append(Atom(node, node.x1))
        else:
            scripts.append(node)
    _add_scripts(atoms, scripts, main)
    return atoms


def _start(node: Node) -> float:
    """Wide limits may reach in under what stands before their operator."""
    return node.parts[0][0].x0 if node.kind == "limits" else node.x0


def _add_scripts(atoms: list[Atom], scripts: list[Node], main: Node) -> None:
    sides = _sides(scripts, main)
    for node in scripts:
        if not (atoms and _reaches(atoms[-1], node, main.size, is_upper=sides[node])):
            empty = Node("empty", "", *around([node]), node.axis, node.size, node.order, in_math_font=False)
            atoms.append(Atom(empty, node.x1))
        last = atoms[-1]
        insort(last.upper if sides[node] else last.lower, node, key=BY_ORDER)
        last.x1 = max(last.x1, node.x1)


def _reaches(atom: Atom, script: Node, size: float, *, is_upper: bool) -> bool:
    """There is more room within a script, and beside a tall sign."""
    is_roomy = atom.base.is_centred or (atom.upper if is_upper else atom.lower)
    return script.x0 <= atom.x1 + (3 if is_roomy else 1) * _SCRIPT_GAP * size


def _sides(scripts: list[Node], main: Node) -> dict[Node, bool]:
    """Whether each is in the superscript. One of a deeper level goes with what was painted before it."""
    size = max((node.size for node in scripts if not node.is_centred), default=0)
    sides: dict[Node, bool] = {}
    is_upper = None
    for node in sorted(scripts, key=BY_ORDER):
        is_far = abs(node.axis - main.axis) > 0.45 * main.size
        if is_upper is None or node.is_full(size) or is_far:
            is_upper = node.axis < main.axis
        sides[node] = is_upper
    return sides

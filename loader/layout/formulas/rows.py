"""Reads a row of nodes as atoms: each a base on the row's own level, with its scripts."""

from dataclasses import dataclass, field

from pincite.loader.layout.formulas.fences import build_fences
from pincite.loader.layout.formulas.nodes import SCRIPT_SIZE, Node, is_level, main_node
from pincite.loader.layout.formulas.stacks import build_accents, build_limits

_SCRIPT_GAP = 0.22  # font sizes; a script that stands farther from its base belongs to what follows


@dataclass(slots=True, eq=False)
class Atom:
    """Scripts with no `base` stand before the next atom, as an isotope's mass does."""

    base: Node | None
    x0: float
    x1: float
    text: str  # the base's
    size: float
    lower: list[Node] = field(default_factory=list)
    upper: list[Node] = field(default_factory=list)

    @property
    def nodes(self) -> list[Node]:
        return [self.base, *self.lower, *self.upper] if self.base else self.lower + self.upper


def with_structures(nodes: list[Node]) -> list[Node]:
    """The nodes, with accents, limits and matrices built."""
    return nodes if len(nodes) == 1 else build_fences(build_limits(build_accents(nodes)))


def atoms_of(row: list[Node], main: Node | None = None) -> list[Atom]:
    main = main or main_node(row)
    atoms: list[Atom] = []
    scripts: list[Node] = []
    for node in sorted(row, key=_start):
        is_full_size = node.is_centred or node.size > SCRIPT_SIZE * main.size
        # A script's script may come back to the baseline.
        if node is main or (is_level(node, main) and (is_full_size or not scripts)):
            if scripts:
                _add_scripts(atoms, scripts, main)
                scripts = []
            atoms.append(Atom(node, node.x0, node.x1, node.text, node.size))
        else:
            scripts.append(node)
    if scripts:
        _add_scripts(atoms, scripts, main)
    return atoms


def _start(node: Node) -> float:
    """Wide limits may reach in under what stands before their operator."""
    return node.parts[0][0].x0 if node.kind == "limits" else node.x0


def _add_scripts(atoms: list[Atom], scripts: list[Node], main: Node) -> None:
    sides = _sides(scripts, main)
    for node in scripts:
        last, is_upper = atoms[-1] if atoms else None, sides[node]
        has_side = last is not None and bool(last.upper if is_upper else last.lower)
        reach = (
            (3 if has_side or (last and last.base and last.base.is_centred) else 1) * _SCRIPT_GAP * main.size
        )
        if last is None or node.x0 > last.x1 + reach or _is_staggered(last, node, is_upper):
            atoms.append(last := Atom(None, node.x0, node.x1, "", node.size))
        (last.upper if is_upper else last.lower).append(node)
        last.x1 = max(last.x1, node.x1)
    for atom in atoms[-len(scripts) :]:
        atom.lower.sort(key=lambda node: node.order)
        atom.upper.sort(key=lambda node: node.order)


def _is_staggered(atom: Atom, node: Node, is_upper: bool) -> bool:
    """Whether the script starts only where one on the other side ends, as a tensor's indices do."""
    own, other = (atom.upper, atom.lower) if is_upper else (atom.lower, atom.upper)
    if not other or node.x0 < max(script.x1 for script in other) - 0.1 * node.size:
        return False
    return bool(own) and node.x0 > max(script.x1 for script in own) + 0.4 * node.size


def _sides(scripts: list[Node], main: Node) -> dict[Node, bool]:
    """Whether each is in the superscript. One of a deeper level goes with what was painted before it."""
    size = max((node.size for node in scripts if not node.is_centred), default=0)
    sides: dict[Node, bool] = {}
    is_upper = None
    for node in sorted(scripts, key=lambda node: node.order):
        is_far = abs(node.axis - main.axis) > 0.45 * main.size
        if is_upper is None or node.is_centred or node.size > SCRIPT_SIZE * size or is_far:
            is_upper = node.axis < main.axis
        sides[node] = is_upper
    return sides

"""Writes atoms as LaTeX."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from more_itertools import chunked

from pincite.loader.layout.formulas import symbols
from pincite.loader.layout.formulas.fences import rows_in
from pincite.loader.layout.formulas.nodes import Node, main_node
from pincite.loader.layout.formulas.rows import Atom, atoms_of, with_structures
from pincite.loader.layout.formulas.symbols import as_text, joined
from pincite.loader.model.formulas import DOUBT, UNKNOWN

_ENVIRONMENTS = {
    "()": "pmatrix",
    "[]": "bmatrix",
    "{}": "Bmatrix",
    "||": "vmatrix",
    "‖‖": "Vmatrix",
    "{.": "cases",
}
_SPELLINGS = {sign: command + "{}" for sign, command in symbols.ACCENTS.items()} | symbols.LATEX
_PRIMES = {"′": "'", "″": "''", "‴": "'''"}
_FOREIGN = re.compile(r"[^\W\0-\x7f]|[⁰-ₜ]")  # letters and scripts that only text may have
_SPACED = frozenset([*symbols.RELATIONS, *symbols.OPERATORS])
_SMALLEST_SCRIPT = 7  # points; below it, a script may be as large as its base
# In font sizes.
_THIN_SPACE = 0.1
_WORD_SPACE = 0.21
_QUAD = 0.9


def latex_parts(atoms: list[Atom]) -> list[str]:
    """The LaTeX of each atom, to be put in a row as it is."""
    paired = _paired(atoms)
    gaps = [0.0, *((b.base.x0 - a.x1) / max(a.base.size, b.base.size) for a, b in pairwise(atoms)), 0.0]
    spaces = [0.0, *map(_own_space, atoms, atoms[1:], gaps[1:]), 0.0]
    parts = [""]
    for index, atom in enumerate(atoms):
        base, after_text = atom.base, parts[-1].endswith(" }")
        if base in paired:
            latex = base.side + symbols.DELIMITERS[base.text]
        else:
            latex = _spaced(base, 0 if after_text else spaces[index], spaces[index + 1])
        latex = _with_scripts(latex, atom)
        if gaps[index] > _QUAD:
            latex = joined([r"\quad", latex])
        parts.append(" " + latex if symbols.needs_space(parts[-1], latex) else latex)
    return [*parts[1:], DOUBT] if _has_collision(atoms) else parts[1:]


def _own_space(left: Atom, right: Atom, gap: float) -> float:
    """The gap between them, unless an operator accounts for it."""
    return gap if _SPACED.isdisjoint((left.base.text, right.base.text)) else 0


def _spaced(base: Node, before: float, after: float) -> str:
    """A word or a bar is written by the space around it."""
    if not _is_word(base):
        return r"\mid" if base.text in ("|", "∣") and min(before, after) > _WORD_SPACE else _node(base)
    word = unicodedata.normalize("NFKC", base.text)
    if word in symbols.FUNCTIONS or word == "mod":
        return r"\bmod" if word == "mod" else "\\" + word
    start, end = (" " if _WORD_SPACE < gap <= _QUAD else "" for gap in (before, after))
    if start or end or not word.isascii():
        return as_text(start + word + end)
    return rf"\operatorname{{{word}}}" if _THIN_SPACE < after < _WORD_SPACE else rf"\mathrm{{{word}}}"


def _row(nodes: list[Node]) -> str:
    row = with_structures(nodes)
    return "".join(latex_parts(atoms_of(row, main_node(row)))) if row else ""


def _has_collision(atoms: list[Atom]) -> bool:
    """Whether one base lies on another, or a script is as large as the text: a structure was missed."""
    bases = [atom.base for atom in atoms if atom.base.glyphs]
    size = max((base.size for base in bases if not base.is_centred), default=math.inf)
    scripts = [node for atom in atoms for node in atom.lower + atom.upper if node.text.isalnum()]
    return any(node.size > 0.95 * size > _SMALLEST_SCRIPT for node in scripts) or any(
        left.x0 < right.middle < left.x1 - 0.1 * left.size for left, right in pairwise(bases)
    )


def _paired(atoms: list[Atom]) -> set[Node]:
    r"""The delimiters whose partner is in this row too. A lone \left does not parse."""
    paired, open_ones = set(), []
    for base in (atom.base for atom in atoms if atom.base.side):
        if base.side == r"\left":
            open_ones.append(base)
        elif open_ones:
            paired |= {open_ones.pop(), base}
    return paired


def _with_scripts(latex: str, atom: Atom) -> str:
    """LaTeX refuses a second script on one side. An integral's two limits may be read one each way."""
    primes = "".join(_PRIMES.get(node.text, " ") for node in atom.upper)
    lower, upper = _script("_", _row(atom.lower)), _script("^", _row(atom.upper))
    if atom.base.kind == "limits" or atom.base.text in ("°", "’"):
        latex = f"{{{latex}}}" if (lower and "_" in latex) or (upper and set("^'") & set(latex)) else latex
    return latex + (lower + upper if " " in primes else primes + lower)


def _script(sign: str, latex: str) -> str:
    return latex and f"{sign}{{{latex}}}"


def _is_word(node: Node) -> bool:
    is_letters = node.kind == "glyph" and len(node.text) > 1 and node.text.isalpha()
    is_long = len(node.text) > 3 and not node.in_math_font  # fewer italic letters are a product
    return is_letters and (
        node.alphabet in ("upright", "sans-serif") or (is_long and node.alphabet == "italic")
    )


def _node(node: Node) -> str:
    match node.kind:
        case "fraction":
            return r"\frac{{{}}}{{{}}}".format(*map(_row, node.parts))
        case "root":
            radicand, index = map(_row, node.parts)
            index = f"{{{index}}}" if "]" in index else index
            return rf"\sqrt{index and f'[{index}]'}{{{radicand}}}"
        case "accent":
            return f"{node.text}{{{_row(node.parts[0])}}}"
        case "limits":
            return _limits(node)
        case "matrix":
            return _matrix(node)
        case "number":
            return as_text(f"({node.text})")
        case "empty":
            return "{}"
    return _glyph(node)


def _glyph(node: Node) -> str:
    text = node.text
    if text in symbols.GREEK and node.alphabet.startswith("bold"):
        return rf"\boldsymbol{{{symbols.GREEK[text]}}}"
    if text in _SPELLINGS:
        return _SPELLINGS[text]
    if text.isalnum() and (letters := unicodedata.normalize("NFKC", text)).isascii():
        is_plain = node.alphabet == "italic" or (
            text.isdigit() and not node.alphabet.startswith(("bold", "double"))
        )
        return letters if is_plain else f"{symbols.ALPHABETS[node.alphabet]}{{{letters}}}"
    return joined(map(_character, text))


def _character(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if character == UNKNOWN or unicodedata.category(unicodedata.normalize("NFC", character)[-1])[0] in "CM":
        return DOUBT
    return as_text(character) if _FOREIGN.match(character) else character


def _limits(node: Node) -> str:
    base = node.parts[0][0]
    lower, upper = map(_limit, node.parts[1:])
    latex = _node(base)
    if _is_word(base):
        latex = "\\" + base.text if base.text in symbols.FUNCTIONS else rf"\operatorname*{{{base.text}}}"
    elif base.kind == "glyph" and base.text not in symbols.LARGE_OPERATORS:
        latex = rf"\overset{{{upper}}}{{{latex}}}" if upper else latex
        return rf"\underset{{{lower}}}{{{latex}}}" if lower else latex
    return latex + _script("_", lower) + _script("^", upper)


def _limit(nodes: list[Node]) -> str:
    rows = list(map(_row, rows_in(with_structures(nodes))))
    return r"\substack{" + r" \\ ".join(rows) + "}" if len(rows) > 1 else "".join(rows)


def _matrix(node: Node) -> str:
    cells = list(map(_row, node.parts))
    delimiters = node.text.replace("∣", "|").replace("∥", "‖")
    if delimiters == "()" and len(cells) == 2:
        return rf"\binom{{{cells[0]}}}{{{cells[1]}}}"
    body = stacked(map(" & ".join, chunked(cells, node.columns)), _ENVIRONMENTS.get(delimiters, "matrix"))
    if delimiters in _ENVIRONMENTS:
        return body
    left, right = (symbols.DELIMITERS[sign] for sign in delimiters)
    return rf"\left{left}{body}\right{right}"


def stacked(rows: Iterable[str], environment: str) -> str:
    return rf"\begin{{{environment}}}" + r" \\ ".join(rows) + rf"\end{{{environment}}}"

"""Writes atoms as LaTeX."""

import math
import unicodedata
from itertools import pairwise

from pincite.loader.layout.formulas import symbols
from pincite.loader.layout.formulas.fences import rows_in
from pincite.loader.layout.formulas.nodes import Node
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
_STRETCHY_ARROWS = {"→": r"\xrightarrow", "⟶": r"\xrightarrow", "←": r"\xleftarrow", "⟵": r"\xleftarrow"}
_PRIMES = {"′": "'", "″": "''", "‴": "'''"}
_SPACED = frozenset([*symbols.RELATIONS, *symbols.OPERATORS])
_SMALLEST_SCRIPT = 7  # points; below it, a script may be as large as its base
# In font sizes.
_WORD_SPACE = 0.21
_QUAD = 0.9


def latex_parts(atoms: list[Atom]) -> list[str]:
    """The LaTeX of each atom, to be put in a row as it is."""
    paired = _paired(atoms)
    gaps = [0.0, *(_gap(left, right) for left, right in pairwise(atoms)), 0.0]
    parts: list[str] = []
    for index, atom in enumerate(atoms):
        base, before, after = atom.base, gaps[index], gaps[index + 1]
        if base is None:
            latex = "{}"
        elif base in paired:
            latex = base.side + symbols.DELIMITERS[base.text]
        elif _is_word(base):
            is_spaced_before = _WORD_SPACE < before <= _QUAD and atoms[index - 1].text not in _SPACED
            is_spaced_before = is_spaced_before and not parts[-1].endswith(" }")
            is_spaced_after = _WORD_SPACE < after <= _QUAD and atoms[index + 1].text not in _SPACED
            latex = _word(base, is_spaced_before, is_spaced_after, is_applied=0.1 < after < _WORD_SPACE)
        elif (
            base.kind == "glyph"
            and base.text in "|∣"
            and min(before, after) > _WORD_SPACE
            and not {atoms[index - 1].text, atoms[index + 1].text} & _SPACED
        ):
            latex = r"\mid"
        else:
            latex = _node(base)
        if atom.lower or atom.upper:
            latex = (f"{{{latex}}}" if _has_scripts_already(atom) else latex) + _scripts(
                atom.lower, atom.upper
            )
        if before > _QUAD:
            latex = joined([r"\quad", latex])
        if parts and parts[-1].endswith(" }") and latex.startswith(r"\text{"):
            parts[-1], latex = parts[-1].removesuffix("}"), latex.removeprefix(r"\text{")
        elif parts and symbols.needs_space(parts[-1], latex):
            latex = " " + latex
        parts.append(latex)
    return [*parts, DOUBT] if _has_collision(atoms) else parts


def _has_scripts_already(atom: Atom) -> bool:
    """Whether its base is written with a script. An integral's two limits may be read one each way."""
    base = atom.base
    if base and base.kind == "limits" and base.text in symbols.LARGE_OPERATORS:
        return bool((base.parts[1] and atom.lower) or (base.parts[2] and atom.upper))
    return base is not None and (base.kind == "limits" or base.text in ("°", "’"))


def _row(nodes: list[Node]) -> str:
    if len(nodes) == 1 and len(nodes[0].text) == 1:  # as most scripts are
        return _node(nodes[0])
    return "".join(latex_parts(atoms_of(with_structures(nodes)))) if nodes else ""


def _gap(left: Atom, right: Atom) -> float:
    return (right.x0 - left.x1) / max(left.size, right.size)


def _has_collision(atoms: list[Atom]) -> bool:
    """Whether one base lies on another, or a script is as large as the text: a structure was missed."""
    bases = [atom.base for atom in atoms if atom.base]
    size = max((base.size for base in bases if not base.is_centred), default=math.inf)
    scripts = [node for atom in atoms for node in (*atom.lower, *atom.upper) if node.text.isalnum()]
    return any(node.size > 0.95 * size > _SMALLEST_SCRIPT for node in scripts) or any(
        left.x0 < right.middle < left.x1 - 0.1 * left.size for left, right in pairwise(bases)
    )


def _paired(atoms: list[Atom]) -> set[Node]:
    r"""The delimiters whose partner is in this row too. A lone \left does not parse."""
    paired, open_ones = set(), []
    for base in (atom.base for atom in atoms if atom.base and atom.base.side):
        if base.side == r"\left":
            open_ones.append(base)
        elif open_ones:
            paired |= {open_ones.pop(), base}
    return paired


def _scripts(lower: list[Node], upper: list[Node]) -> str:
    latex = f"_{{{_row(lower)}}}" if lower else ""
    if upper and all(node.text in _PRIMES for node in upper):
        return "".join(_PRIMES[node.text] for node in upper) + latex
    return f"{latex}^{{{_row(upper)}}}" if upper else latex


def _is_word(node: Node) -> bool:
    is_letters = node.kind == "glyph" and len(node.text) > 1 and node.text.isalpha()
    is_long = len(node.text) > 3 and not node.in_math_font  # fewer italic letters are a product
    return is_letters and (
        node.alphabet in ("upright", "sans-serif") or (is_long and node.alphabet == "italic")
    )


def _word(node: Node, is_spaced_before: bool, is_spaced_after: bool, *, is_applied: bool) -> str:
    word = unicodedata.normalize("NFKC", node.text)
    if word in symbols.FUNCTIONS:
        return "\\" + word
    if word == "mod":
        return r"\bmod"
    if is_spaced_before or is_spaced_after or not word.isascii():
        return as_text((" " if is_spaced_before else "") + word + (" " if is_spaced_after else ""))
    return rf"\operatorname{{{word}}}" if is_applied else rf"\mathrm{{{word}}}"


def _node(node: Node) -> str:
    match node.kind:
        case "fraction":
            return rf"\frac{{{_row(node.parts[0])}}}{{{_row(node.parts[1])}}}"
        case "root":
            index = _row(node.parts[1])
            index = f"{{{index}}}" if "]" in index else index
            return rf"\sqrt{f'[{index}]' if index else ''}{{{_row(node.parts[0])}}}"
        case "accent":
            return f"{node.text}{{{_row(node.parts[0])}}}"
        case "limits":
            return _limits(node)
        case "matrix":
            return _matrix(node)
        case "number":
            return as_text(f"({node.text})")
    return _glyph(node)


def _glyph(node: Node) -> str:
    text = node.text
    if text in symbols.GREEK and node.alphabet.startswith("bold"):
        return rf"\boldsymbol{{{symbols.GREEK[text]}}}"
    if text in symbols.LATEX:
        return symbols.LATEX[text]
    if text.isalnum() and (letters := unicodedata.normalize("NFKC", text)).isascii():
        is_plain = node.alphabet == "italic" or (
            text.isdigit() and not node.alphabet.startswith(("bold", "double"))
        )
        return letters if is_plain else f"{symbols.ALPHABETS[node.alphabet]}{{{letters}}}"
    if len(text) == 2 and text[0] == "\u0338":
        return joined([r"\not", _character(text[1])])
    return joined([_character(character) for character in text])


def _character(character: str) -> str:
    if character in symbols.LATEX:
        return symbols.LATEX[character]
    if character in symbols.ACCENTS:
        return symbols.ACCENTS[character] + "{}"
    if character == UNKNOWN or unicodedata.category(unicodedata.normalize("NFC", character)[-1])[0] in "CM":
        return DOUBT
    is_letter_or_script = character.isalnum() or "⁰" <= character <= "ₜ"
    return as_text(character) if is_letter_or_script and not character.isascii() else character


def _limits(node: Node) -> str:
    base = node.parts[0][0]
    lower, upper = map(_limit, node.parts[1:])
    if base.text in _STRETCHY_ARROWS and "]" not in lower:
        return f"{_STRETCHY_ARROWS[base.text]}{f'[{lower}]' if lower else ''}{{{upper}}}"
    latex = _node(base)
    if base.text in symbols.FUNCTIONS:
        latex = "\\" + base.text
    elif _is_word(base):
        latex = rf"\operatorname*{{{base.text}}}"
    elif base.kind == "glyph" and base.text not in symbols.LARGE_OPERATORS:
        latex = rf"\overset{{{upper}}}{{{latex}}}" if upper else latex
        return rf"\underset{{{lower}}}{{{latex}}}" if lower else latex
    return latex + (f"_{{{lower}}}" if lower else "") + (f"^{{{upper}}}" if upper else "")


def _limit(nodes: list[Node]) -> str:
    rows = [_row(row) for row in rows_in(with_structures(nodes))] if nodes else [""]
    return rows[0] if len(rows) == 1 else r"\substack{" + r" \\ ".join(rows) + "}"


def _matrix(node: Node) -> str:
    cells = [_row(cell) for cell in node.parts]
    delimiters = node.text.replace("∣", "|").replace("∥", "‖")
    if delimiters == "()" and len(cells) == 2:
        return rf"\binom{{{cells[0]}}}{{{cells[1]}}}"
    rows = [cells[start : start + node.columns] for start in range(0, len(cells), node.columns)]
    body = stacked([" & ".join(row) for row in rows], _ENVIRONMENTS.get(delimiters, "matrix"))
    if delimiters in _ENVIRONMENTS:
        return body
    left, right = (symbols.DELIMITERS.get(sign, ".") for sign in delimiters)
    return rf"\left{left}{body}\right{right}"


def stacked(rows: list[str], environment: str) -> str:
    return rf"\begin{{{environment}}}" + r" \\ ".join(rows) + rf"\end{{{environment}}}"

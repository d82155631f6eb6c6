"""Finds where formulas start and end in a line of text.

Digits, brackets and upright letters come from the text font, in a formula too. What ties them to one is the
spacing: none, a thin space, or the same space on both sides of an operator.
"""

import re
from enum import Enum, auto
from itertools import pairwise
from statistics import median_low

from pincite.loader.layout.formulas import symbols
from pincite.loader.layout.formulas.nodes import Node, glyphs_of
from pincite.loader.layout.formulas.rows import Atom

# All in font sizes.
_TOUCHING = 0.11
_THIN_SPACE = 0.2  # the most; a space between words is wider
_WIDEST_SPACE = 0.6  # a wider gap may part the cells of a table
_USUAL_SPACE = 0.33
_AFTER_SCRIPT = 0.04  # TeX adds it to any space

_BINARY = frozenset([*symbols.RELATIONS, *symbols.OPERATORS])
_PUNCTUATION = frozenset(",.;:!?")
_BULLETS = frozenset("•◦∙■□▪►▶⊠☐")
_QUOTES = frozenset('“”‘’—"')
_MARKS = _BULLETS | frozenset("·†‡§¶∗*⋆✓©®™°♣♢♡♠◯")  # of lists and notes
_SHORT_WORDS = "a an and are as at be by for from if in is it of on or so that the then to we when where with"
_PROSE = frozenset(_SHORT_WORDS.split())
# Amounts, ranges and tolerances read well as they are.
_QUANTITY = re.compile(r"[-−–+±∓<>≤≥∼~≈×·⋅∗*†‡§¶⋆°∘◦%/()\[\]{}↑↓→←.,:;′\d ]*")
_PLACEHOLDER = re.compile(
    r"\W*⟨[A-Za-z-]{2,}⟩\W*|[↪↩]"
)  # as manuals write ⟨file name⟩, or mark a wrapped line
# TeX takes these from a maths font in text too, as in a command's name or a Windows path.
_TEXT_SIGNS = frozenset("\\∖{}|<>⟨⟩")
_COMMAND = re.compile(r"[\\∖][A-Za-z]{3}")
_SUM = re.compile(r"[\d.()]+(?:[+−×·][\d.()]+)+=[\d.]+")


class Role(Enum):
    MATHS = auto()  # it is found only in formulas
    OPERATOR = auto()
    NUMBER = auto()
    LETTER = auto()  # a single one, in a text font
    FUNCTION = auto()
    WORD = auto()
    OPENING = auto()
    CLOSING = auto()
    PUNCTUATION = auto()
    OTHER = auto()


_OPERANDS = frozenset({Role.MATHS, Role.NUMBER, Role.LETTER, Role.FUNCTION, Role.OPENING, Role.CLOSING})
_SURELY_TIED = {(Role.MATHS, Role.MATHS), (Role.FUNCTION, Role.MATHS), (Role.FUNCTION, Role.OPENING)}


class LineReading:
    """A line's atoms, with their roles and the gaps between them.

    With `italic_variables`, the page's formulas take their letters from the text's italic font.
    """

    def __init__(self, atoms: list[Atom], size: float, *, italic_variables: bool) -> None:
        self.atoms = atoms
        self.gaps = [
            (right.x0 - left.x1) / size - (_AFTER_SCRIPT if left.lower or left.upper else 0)
            for left, right in pairwise(atoms)
        ]
        words = [atom.base for atom in atoms if atom.base and len(atom.text) > 2 and atom.text.isalpha()]
        self.is_italic = 2 * sum(word.alphabet == "italic" for word in words) > len(words)
        self.italic_variables = italic_variables
        self.roles = [self._role(atom) for atom in atoms]
        self._stands_apart = [
            atom.text in _QUOTES
            or (atom.base is not None and atom.base.alphabet == "monospace" and not atom.base.in_math_font)
            for atom in atoms
        ]
        is_numbering = len(atoms) > 2 and atoms[1].text == "." and not atoms[1].nodes[0].in_math_font
        if atoms[0].text in _BULLETS or (is_numbering and not self._in_math_font(0)):
            self.roles[0] = Role.OTHER
        spaces = [
            gap
            for gap, roles in zip(self.gaps, pairwise(self.roles), strict=True)
            if roles == (Role.WORD, Role.WORD) and _TOUCHING < gap < _WIDEST_SPACE
        ]
        self.space = median_low(spaces) if spaces else _USUAL_SPACE

    def formulas(self, *, continues: bool) -> list[range]:
        """`continues` says that the line before ended within a formula."""
        starts = [0, *(index + 1 for index in range(len(self.gaps)) if not self._is_tied(index))]
        runs = self._with_brackets_closed([range(*ends) for ends in pairwise([*starts, len(self.atoms)])])
        found: list[range] = []
        for run in filter(None, map(self._trimmed, runs)):
            is_rest = continues and run.start == 0 and (len(run) > 1 or self.roles[0] is not Role.WORD)
            if not (is_rest or self._is_formula(run)):
                continue
            if found and found[-1].stop == run.start and self.gaps[run.start - 1] < _WIDEST_SPACE:
                found[-1] = range(found[-1].start, run.stop)
            else:
                found.append(run)
        return found

    def is_open_ended(self, run: range) -> bool:
        return run.stop == len(self.atoms) and self.roles[-1] is Role.OPERATOR

    def _role(self, atom: Atom) -> Role:
        base, text = atom.base, atom.text
        if base is None:
            return Role.OTHER
        if len(text) > 3 and not base.in_math_font and text.isalpha() and text not in symbols.FUNCTIONS:
            return Role.WORD
        if base.kind == "limits" and text in _BINARY:
            return Role.OPERATOR
        if base.kind != "glyph":
            if base.kind == "accent" and not base.in_math_font:
                return Role.MATHS if self._is_variable(base.parts[0][0]) else Role.LETTER
            return Role.OTHER if base.kind == "number" else Role.MATHS
        if text in ("↑", "↓"):  # in tables, they say which way is better
            return Role.OTHER
        if text in _BINARY and (text != ":" or base.in_math_font) and base.alphabet != "monospace":
            return Role.OPERATOR
        if text in symbols.OPENING:
            return Role.OPENING
        if text in symbols.CLOSING:
            return Role.CLOSING
        if text in _PUNCTUATION:
            return Role.PUNCTUATION
        if text.isdecimal():
            return Role.NUMBER
        if text in symbols.FUNCTIONS or text == "mod":
            return Role.FUNCTION
        if (base.in_math_font and text not in _MARKS) or self._is_variable(base):
            return Role.MATHS
        if text.isalpha():
            return Role.LETTER if len(text) == 1 else Role.WORD
        return Role.OTHER

    def _is_variable(self, node: Node) -> bool:
        is_italic_letter = node.alphabet == "italic" and len(node.text) == 1 and node.text.isalpha()
        return is_italic_letter and self.italic_variables and not self.is_italic

    def _gap(self, index: int) -> float:
        return self.gaps[index] if 0 <= index < len(self.gaps) else 9.0

    def _is_operator(self, index: int) -> bool:
        """A colon is one only with space before it."""
        is_colon = self.atoms[index].text == ":" and self._gap(index - 1) > _TOUCHING
        return is_colon or self.roles[index] is Role.OPERATOR

    def _is_tied(self, index: int) -> bool:
        """Whether the atom and the next would belong to one formula."""
        gap, left, right = self.gaps[index], self.roles[index], self.roles[index + 1]
        if left is right is Role.WORD and gap > _THIN_SPACE:
            return False
        if self._stands_apart[index] or self._stands_apart[index + 1]:
            return False
        if gap < _TOUCHING:
            return not self._is_suffix(index)
        if gap > max(_WIDEST_SPACE, 1.3 * self.space) and not self._is_stretched(index):
            is_quad = min(abs(gap - quads) for quads in (1, 1.17, 1.28)) < 0.06 and Role.WORD not in (
                left,
                right,
            )
            return (is_quad and self._is_maths_comma(index)) or self._opens_modulus(index + 1, gap)
        if self._is_operator(index):
            return self._is_operand(index + 1, gap, self._gap(index - 1), step=1)
        if self._is_operator(index + 1):
            return self._is_operand(index, gap, self._gap(index + 1), step=-1)
        if self._is_maths_comma(index) or self._opens_modulus(index + 1, gap):
            return right is not Role.WORD or gap < self.space - 0.05
        if right is Role.WORD and self._is_in_sentence(index + 1, step=1):
            return False
        is_thin = gap < min(_THIN_SPACE + 0.04 * (Role.MATHS in (left, right)), self.space - 0.03)
        if is_thin or (left, right) in _SURELY_TIED:
            return True
        if "mod" in (self.atoms[index].text, self.atoms[index + 1].text):
            return left in _OPERANDS and right in _OPERANDS
        # The side bearings of tall signs and of fractions widen a thin space.
        is_by_tall = any(atom.base and atom.base.is_centred for atom in self.atoms[index : index + 2])
        return is_by_tall and left in _OPERANDS and right in _OPERANDS and gap < self.space + 0.1

    def _is_stretched(self, index: int) -> bool:
        """Whether a wide gap is one of two alike around a relation, in a loose line of prose."""
        beside = (at for at in (index, index + 1) if self.atoms[at].text in symbols.RELATIONS)
        is_even = any(abs(self._gap(at - 1) - self._gap(at)) < 0.12 or at == len(self.gaps) for at in beside)
        has_variable = Role.MATHS in self.roles[max(index - 2, 0) : index + 4]  # else they are cells
        return is_even and has_variable and self.gaps[index] < 1.1

    def _is_operand(self, index: int, gap: float, other_gap: float, *, step: int) -> bool:
        """Whether the atom belongs to the operator beside it, which has `other_gap` on its other side."""
        role, text = self.roles[index], self.atoms[index].text
        if role is Role.PUNCTUATION:
            return step == 1 or self._is_maths_comma(index) or text == "!"
        is_sign = (
            step == -1
            and other_gap < _TOUCHING
            and gap > _THIN_SPACE
            and self.roles[index + 2] is not Role.OPERATOR
        )
        if role is not Role.WORD:
            return not is_sign or role in (Role.OPERATOR, Role.MATHS, Role.CLOSING, Role.FUNCTION)
        beyond = index + step
        is_attached = self._gap(min(index, beyond)) < _THIN_SPACE and self.roles[beyond] not in (
            Role.PUNCTUATION,
            Role.OTHER,
        )
        if text.lower() in _PROSE:
            return False
        if is_attached or self.atoms[index].lower or self._is_italic_run(index):
            return not is_sign
        is_even = abs(gap - other_gap) < 0.04 or (other_gap > 1 and abs(gap - self.space) > 0.03)
        return is_even and not self._is_in_sentence(index, step=step)

    def _is_in_sentence(self, index: int, *, step: int) -> bool:
        """Whether it is a plain word with another beyond it, and so no name within a formula."""
        beyond, text = index + step, self.atoms[index].text
        has_neighbour = 0 <= beyond < len(self.atoms) and self.roles[beyond] is Role.WORD
        return text in _PROSE or (
            has_neighbour and text.islower() and len(text) > 3 and not self._is_italic_run(index)
        )

    def _is_italic_run(self, index: int) -> bool:
        base = self.atoms[index].base
        return base is not None and base.alphabet == "italic" and self.italic_variables and not self.is_italic

    def _is_maths_comma(self, index: int) -> bool:
        atom = self.atoms[index]
        if atom.base is None or atom.text not in (",", ";"):
            return False
        return atom.base.in_math_font or self._gap(index) < min(_THIN_SPACE, self.space - 0.03)

    def _opens_modulus(self, index: int, gap: float) -> bool:
        return gap < 1.5 and [atom.text for atom in self.atoms[index : index + 2]] == ["(", "mod"]

    def _is_suffix(self, index: int) -> bool:
        """Whether prose touches a formula here, as in "n-dimensional" or "nth"."""
        left, right = self.atoms[index : index + 2]
        for at in index, index + 1:
            if self.atoms[at].text in ("-", "–") and Role.WORD in self.roles[max(at - 1, 0) : at + 2]:
                return True
        is_ending = right.text in ("th", "st", "nd", "s") and right.base and right.base.alphabet == "upright"
        return bool(is_ending and left.text.isalpha() and self._gap(index + 1) > _THIN_SPACE)

    def _with_brackets_closed(self, runs: list[range]) -> list[range]:
        """Words between a formula's own brackets are part of it, as in a set's condition."""
        joined: list[range] = []
        for run in runs:
            if joined and run.start < joined[-1].stop:
                continue
            opened = (
                self._unmatched(run, Role.OPENING) if Role.OPENING in self.roles[run.start : run.stop] else []
            )
            own = [at for at in opened if at > run.start or self._in_math_font(at)]
            end = self._closing_of(own[0]) if own and self._is_formula(run) else None
            if end is not None and all(gap < 1.1 for gap in self.gaps[run.start : end]):
                run = range(run.start, next(other.stop for other in runs if end in other))
            joined.append(run)
        return joined

    def _in_math_font(self, index: int) -> bool:
        base = self.atoms[index].base
        return base is not None and base.in_math_font

    def _closing_of(self, start: int) -> int | None:
        depth = 0
        for index in range(start, len(self.atoms)):
            depth += {Role.OPENING: 1, Role.CLOSING: -1}.get(self.roles[index], 0)
            if depth == 0:
                return index
        return None

    def _unmatched(self, run: range, wanted: Role) -> list[int]:
        opened: list[int] = []
        closed = []
        for index in run:
            if self.roles[index] is Role.OPENING:
                opened.append(index)
            elif self.roles[index] is Role.CLOSING and opened:
                opened.pop()
            elif self.roles[index] is Role.CLOSING:
                closed.append(index)
        return opened if wanted is Role.OPENING else closed

    def _trimmed(self, run: range) -> range:
        """Without the sentence's punctuation and brackets."""
        while len(run) > 1:
            first, last = run[0], run[-1]
            is_broken_off = self.is_open_ended(run)
            is_sentence_mark = self.atoms[last].text in ".,;:?" and not self._in_math_font(last)
            if (
                is_sentence_mark and self.roles[last] is Role.PUNCTUATION and not self._is_operator(last)
            ) or (self._is_stray(last, run, Role.CLOSING) and not (first == 0 and self.atoms[last].upper)):
                run = run[:-1]
            elif self.atoms[first].text == ":" or (
                self._is_stray(first, run, Role.OPENING) and not is_broken_off
            ):
                run = run[1:]
            else:
                break
        return run

    def _is_stray(self, index: int, run: range, role: Role) -> bool:
        return (
            self.roles[index] is role
            and not self._in_math_font(index)
            and index in self._unmatched(run, role)
        )

    def _is_formula(self, run: range) -> bool:
        atoms, roles = self.atoms[run.start : run.stop], self.roles[run.start : run.stop]
        if roles == [Role.WORD] and not (atoms[0].lower or atoms[0].upper):
            return False
        scripts = [node for atom in atoms for node in (*atom.lower, *atom.upper)]
        if len(atoms) == 1 and not scripts and roles[0] is not Role.MATHS:
            return roles[0] is Role.OPERATOR and self._is_lone_sign(run.start) and atoms[0].text not in "↪↩"
        nodes = [node for atom in atoms for node in atom.nodes]
        if any(node.kind in ("fraction", "root", "limits", "matrix") for node in nodes):
            return True
        glyphs = [glyph for node in nodes for glyph in glyphs_of(node)]
        if _QUANTITY.fullmatch(printed := "".join([glyph.text for glyph in glyphs])):
            is_tuple = roles[0] is Role.OPENING and any(g.text == "," and g.in_math_font for g in glyphs)
            return is_tuple and roles[-1] is Role.CLOSING
        if _PLACEHOLDER.fullmatch(printed) and not any(g.in_math_font and g.text.isalpha() for g in glyphs):
            return False
        borrowed = {glyph.text for glyph in glyphs if glyph.in_math_font}
        if borrowed and borrowed <= _TEXT_SIGNS and not scripts and _COMMAND.search(printed):
            return False
        if _SUM.fullmatch(printed):
            return True
        if Role.MATHS in roles or any(self._is_maths_script(node) for node in scripts):
            return True
        has_sign = any(
            g.in_math_font and g.text not in _MARKS and not _QUANTITY.fullmatch(g.text) for g in glyphs
        )
        is_equation = any(atom.text in symbols.RELATIONS and atom.text not in ":↑↓" for atom in atoms[1:])
        is_worked = bool(scripts) or any(glyph.in_math_font for glyph in glyphs) or Role.FUNCTION in roles
        has_letter = any(
            atom.base and atom.base.alphabet in ("italic", "bold") and len(atom.text) < 3 for atom in atoms
        )
        return (
            has_sign or (is_equation and (is_worked or has_letter)) or (has_letter and self._has_index(atoms))
        )

    def _is_lone_sign(self, index: int) -> bool:
        text = self.atoms[index].text
        return self._in_math_font(index) and text not in _MARKS and not _QUANTITY.fullmatch(text)

    def _is_maths_script(self, node: Node) -> bool:
        return (node.in_math_font and node.text.isalpha()) or self._is_variable(node)

    def _has_index(self, atoms: list[Atom]) -> bool:
        return any(
            atom.lower and len(atom.text) < 3 and atom.base and atom.base.alphabet != "upright"
            for atom in atoms
        )

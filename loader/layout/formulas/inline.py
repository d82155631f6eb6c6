"""Finds where formulas start and end in a line of text.

Digits, brackets and upright letters come from the text font, in a formula too. What ties them to one is the
spacing: none, a thin space, or the same space on both sides of an operator.
"""

import math
import re
from enum import Enum, auto
from functools import cached_property
from itertools import compress, pairwise, starmap
from statistics import median_low

from pincite.loader.layout.formulas import symbols
from pincite.loader.layout.formulas.nodes import Node
from pincite.loader.layout.formulas.rows import Atom
from pincite.loader.model.frames import joined_text

# All in font sizes.
_TOUCHING = 0.11
_THIN_SPACE = 0.2  # the most; a space between words is wider
_WIDEST_SPACE = 0.6  # a wider gap may part the cells of a table
_USUAL_SPACE = 0.33
_AFTER_SCRIPT = 0.04  # TeX adds it to any space
_THINNER = 0.03  # than the space between the line's words, at the least
_WIDEST_IN_BRACKETS = 1.1
_BEFORE_MODULUS = 1.5
_QUADS, _EXACT = (1, 1.17, 1.28), 0.06  # alone, and with the spaces that follow a comma

_BINARY = frozenset([*symbols.RELATIONS, *symbols.OPERATORS])
_EQUALITIES = frozenset(symbols.RELATIONS).difference(":↑↓")
_STRUCTURES = ("fraction", "root", "limits", "matrix")
_BULLETS = frozenset("•◦∙■□▪►▶⊠☐")
_QUOTES = frozenset('“”‘’—"')
_MARKS = _BULLETS | frozenset("·†‡§¶∗*⋆✓©®™°♣♢♡♠◯")  # of lists and notes
_SHORT_WORDS = "a an and are as at be by for from if in is it of on or so that the then to we when where with"
_PROSE = frozenset(_SHORT_WORDS.split())
# Amounts, ranges and tolerances read well as they are.
_QUANTITY = re.compile(r"[-−–+±∓<>≤≥∼~≈×·⋅∗*†‡§¶⋆°∘◦%/()\[\]{}↑↓→←.,:;′\d ]*")
# As manuals write ⟨file name⟩, or mark a wrapped line.
_PLACEHOLDER = re.compile(r"\W*⟨[A-Za-z-]{2,}⟩\W*|[↪↩]")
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
_WORDS = Role.WORD, Role.WORD
_MARK_ROLES = Role.PUNCTUATION, Role.OTHER
_SURELY_TIED = {(Role.MATHS, Role.MATHS), (Role.FUNCTION, Role.MATHS), (Role.FUNCTION, Role.OPENING)}


_ROLES = (
    dict.fromkeys(_BINARY, Role.OPERATOR)
    | dict.fromkeys(symbols.OPENING, Role.OPENING)
    | dict.fromkeys(symbols.CLOSING, Role.CLOSING)
    | dict.fromkeys(",.;:!?", Role.PUNCTUATION)
    | dict.fromkeys([*symbols.FUNCTIONS, "mod"], Role.FUNCTION)
    | dict.fromkeys(["↑", "↓", ""], Role.OTHER)  # in tables, the arrows say which way is better
)


class LineReading:
    """A line's atoms, with their roles and the gaps between them.

    With `italic_variables`, the page's formulas take their letters from the text's italic font.
    """

    def __init__(self, atoms: list[Atom], size: float, *, italic_variables: bool) -> None:
        self.atoms = atoms
        self.bases = [atom.base for atom in atoms]
        self.texts = [base.text for base in self.bases]
        self.gaps = [
            (right.base.x0 - left.x1) / size - (_AFTER_SCRIPT if left.lower or left.upper else 0)
            for left, right in pairwise(atoms)
        ]
        self._is_italic_maths = italic_variables and not _is_italic_prose(self.bases)
        self.roles = list(map(self._role, self.bases))
        is_numbered = self.texts[1:2] == ["."] and len(atoms) > 2 and not self.bases[0].in_math_font
        if is_numbered or self.texts[0] in _BULLETS:
            self.roles[0] = Role.OTHER
        between_words = compress(self.gaps, map(_WORDS.__eq__, pairwise(self.roles)))
        spaces = [gap for gap in between_words if _TOUCHING < gap < _WIDEST_SPACE]
        self.space = median_low(spaces or [_USUAL_SPACE])

    def formulas(self, *, continues: bool) -> list[range]:
        """`continues` says that the line before ended within a formula."""
        starts = [index + 1 for index in range(len(self.gaps)) if not self._is_tied(index)]
        runs = list(starmap(range, pairwise([0, *starts, len(self.atoms)])))
        found: list[range] = []
        for run in map(self._trimmed, self._with_brackets_closed(runs)):
            is_rest = continues and run.start == 0 and (len(run) > 1 or self.roles[0] is not Role.WORD)
            if is_rest or self._is_formula(run):
                touches = found and found[-1].stop == run.start and self.gaps[run.start - 1] < _WIDEST_SPACE
                found.append(range(found.pop().start, run.stop) if touches else run)
        return found

    def _role(self, base: Node) -> Role:
        text = base.text
        if base.kind == "accent" and not base.in_math_font:
            return Role.MATHS if self._is_variable(base.parts[0][0]) else Role.LETTER
        if base.kind != "glyph" and base.in_math_font:
            return Role.OPERATOR if text in _BINARY else Role.MATHS
        if text in _ROLES:
            return Role.OPERATOR if text == ":" and base.in_math_font else _ROLES[text]
        if text.isdecimal():
            return Role.NUMBER
        if (base.in_math_font and text not in _MARKS) or self._is_variable(base):
            return Role.MATHS
        return Role.OTHER if not text.isalpha() else Role.LETTER if len(text) == 1 else Role.WORD

    def _is_italic(self, node: Node) -> bool:
        return self._is_italic_maths and node.alphabet == "italic"

    def _is_variable(self, node: Node) -> bool:
        return self._is_italic(node) and len(node.text) == 1 and node.text.isalpha()

    def _gap(self, index: int) -> float:
        return self.gaps[index] if 0 <= index < len(self.gaps) else math.inf

    def _is_operator(self, index: int) -> bool:
        """A text font's colon is one only with space before it."""
        is_colon = self.texts[index] == ":" and self._gap(index - 1) > _TOUCHING
        return is_colon or self.roles[index] is Role.OPERATOR

    def _is_tied(self, index: int) -> bool:
        """Whether the atom and the next would belong to one formula."""
        gap, following = self.gaps[index], index + 1
        are_words = self.roles[index] is self.roles[following] is Role.WORD and gap > _THIN_SPACE
        if are_words or any(map(_stands_apart, self.bases[index : index + 2])):
            return False
        if gap < _TOUCHING:
            return not self._is_suffix(index)
        if self.texts[following : following + 2] == ["(", "mod"]:
            return gap < _BEFORE_MODULUS
        if gap > max(_WIDEST_SPACE, 1.3 * self.space):
            is_quad = min(abs(gap - quad) for quad in _QUADS) < _EXACT
            return is_quad and self.roles[following] is not Role.WORD and self._is_maths_comma(index)
        if self._is_operator(index):
            return self._is_operand(following, gap, self._gap(index - 1), step=1)
        if self._is_operator(following):
            return self._is_operand(index, gap, self._gap(following), step=-1)
        return self._is_maths_space(index)

    def _is_maths_space(self, index: int) -> bool:
        """Whether a space with no operator beside it is one within a formula."""
        gap, (left, right) = self.gaps[index], self.roles[index : index + 2]
        if self._is_maths_comma(index):
            return right is not Role.WORD or gap < self.space - 0.05
        if right is Role.WORD and self._is_in_sentence(index + 1, step=1):
            return False
        thinnest = _THIN_SPACE + _AFTER_SCRIPT if Role.MATHS in (left, right) else _THIN_SPACE
        if gap < min(thinnest, self.space - _THINNER) or (left, right) in _SURELY_TIED:
            return True
        # The side bearings of tall signs and of fractions widen a thin space.
        is_by_tall = any(base.is_centred for base in self.bases[index : index + 2]) and gap < self.space + 0.1
        return {left, right} <= _OPERANDS and (is_by_tall or "mod" in self.texts[index : index + 2])

    def _is_operand(self, index: int, gap: float, other_gap: float, *, step: int) -> bool:
        """Whether the atom belongs to the operator beside it, which has `other_gap` on its other side."""
        role, beyond = self.roles[index], index + step
        if role is Role.PUNCTUATION:
            return step == 1 or self._is_maths_comma(index) or self.texts[index] == "!"
        if role is not Role.WORD or self.texts[index].lower() in _PROSE:
            return role is not Role.WORD
        is_attached = self._gap(min(index, beyond)) < _THIN_SPACE and self.roles[beyond] not in _MARK_ROLES
        if is_attached or self.atoms[index].lower or self._is_italic(self.bases[index]):
            return step == 1 or other_gap >= _TOUCHING or gap <= _THIN_SPACE  # else a sign, as in "about −3"
        return abs(gap - other_gap) < _AFTER_SCRIPT and not self._is_in_sentence(index, step=step)

    def _is_in_sentence(self, index: int, *, step: int) -> bool:
        """Whether it is a plain word with another beyond it, and so no name within a formula."""
        beyond, text = index + step, self.texts[index]
        is_plain = text.islower() and len(text) > 3 and not self._is_italic(self.bases[index])
        return text in _PROSE or (is_plain and Role.WORD in self.roles[beyond : beyond + 1])

    def _is_maths_comma(self, index: int) -> bool:
        is_tight = self._gap(index) < min(_THIN_SPACE, self.space - _THINNER)
        return self.texts[index] in (",", ";") and (is_tight or self.bases[index].in_math_font)

    def _is_suffix(self, index: int) -> bool:
        """Whether prose touches a formula here, as in "n-dimensional" or "nth"."""
        for at in index, index + 1:
            if self.texts[at] in ("-", "–") and Role.WORD in self.roles[max(at - 1, 0) : at + 2]:
                return True
        left, right = self.bases[index : index + 2]
        return right.text in ("th", "st", "nd", "s") and right.alphabet == "upright" and left.text.isalpha()

    def _with_brackets_closed(self, runs: list[range]) -> list[range]:
        """Words between a formula's own brackets are part of it, as in a set's condition."""
        joined = [range(0)]
        for run in (run for run in runs if run.start >= joined[-1].stop):
            own = run if self.bases[run.start].in_math_font else run[1:]
            end = max((self._partners.get(at, 0) for at in own), default=0)
            is_open = end >= run.stop and max(self.gaps[run.start : end]) < _WIDEST_IN_BRACKETS
            last = next(one for one in runs if end in one) if is_open and self._is_formula(run) else run
            joined.append(range(run.start, last.stop))
        return joined[1:]

    @cached_property
    def _partners(self) -> dict[int, int]:
        """For each bracket of a pair, the other one."""
        partners, opened = {}, []
        for index, role in enumerate(self.roles):
            if role is Role.OPENING:
                opened.append(index)
            elif role is Role.CLOSING and opened:
                partners[index] = opened.pop()
                partners[partners[index]] = index
        return partners

    def _trimmed(self, run: range) -> range:
        """Without the sentence's punctuation and brackets."""
        while len(run) > 1:
            last = self.bases[run[-1]]
            is_mark = last.text in (".", ",", ";", ":", "?") and not last.in_math_font
            if (is_mark and not self._is_operator(run[-1])) or self._is_stray(run[-1], run, Role.CLOSING):
                run = run[:-1]
            elif self.texts[run[0]] == ":" or self._is_stray(run[0], run, Role.OPENING):
                run = run[1:]
            else:
                break
        return run

    def _is_stray(self, index: int, run: range, role: Role) -> bool:
        is_of_text = self.roles[index] is role and not self.bases[index].in_math_font
        return is_of_text and self._partners.get(index, -1) not in run

    def _is_formula(self, run: range) -> bool:
        atoms, roles = self.atoms[run.start : run.stop], self.roles[run.start : run.stop]
        scripts = [node for atom in atoms for node in atom.lower + atom.upper]
        if len(atoms) == 1 and not scripts and roles[0] not in (Role.MATHS, Role.OPERATOR):
            return False
        if any(node.kind in _STRUCTURES for node in self.bases[run.start : run.stop] + scripts):
            return True
        return self._reads_as_maths(atoms, roles, scripts)

    def _reads_as_maths(self, atoms: list[Atom], roles: list[Role], scripts: list[Node]) -> bool:
        glyphs = [glyph for atom in atoms for glyph in atom.glyphs]
        printed, signs = joined_text(glyphs, ""), {g.text for g in glyphs if g.in_math_font}
        if _QUANTITY.fullmatch(printed):
            return "," in signs and (roles[0], roles[-1]) == (Role.OPENING, Role.CLOSING)  # a tuple
        if _is_prose_in_maths_signs(printed, signs):
            return False
        return (
            Role.MATHS in roles or self._shows_maths(atoms, scripts, signs) or bool(_SUM.fullmatch(printed))
        )

    def _shows_maths(self, atoms: list[Atom], scripts: list[Node], signs: set[str]) -> bool:
        """Whether they do for all that no base is a variable. `signs` are their glyphs from maths fonts."""
        if any(map(self._is_variable, scripts)) or not all(map(_QUANTITY.fullmatch, signs - _MARKS)):
            return True
        letters = [one for one in atoms if one.base.alphabet in ("italic", "bold") and len(one.base.text) < 3]
        texts = [atom.base.text for atom in atoms]
        is_worked = any((scripts, signs, letters, symbols.FUNCTIONS.intersection(texts)))
        return (is_worked and not _EQUALITIES.isdisjoint(texts[1:])) or any(one.lower for one in letters)


def _is_italic_prose(bases: list[Node]) -> bool:
    words = [base.alphabet for base in bases if len(base.text) > 2 and base.text.isalpha()]
    return 2 * words.count("italic") > len(words)


def _stands_apart(base: Node) -> bool:
    return base.text in _QUOTES or base.alphabet == "monospace"


def _is_prose_in_maths_signs(printed: str, signs: set[str]) -> bool:
    is_command = signs <= _TEXT_SIGNS and _COMMAND.search(printed)
    return bool(is_command or (_PLACEHOLDER.fullmatch(printed) and not any(map(str.isalpha, signs))))

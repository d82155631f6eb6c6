"""Formulas, and the glyphs that they are read from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pincite.loader.model.geometry import Box

UNKNOWN = "\ufffd"  # the text of a glyph that neither its font nor its name explains
DOUBT = r"\text{[?]}"  # stands in a formula for an unknown glyph, or after a reading that may be wrong
_MARKUP = re.compile(r"(\$\$?)(?:\\.|[^\\$])++\1")

Alphabet = Literal[
    "upright",
    "italic",
    "bold",
    "bold italic",
    "script",
    "fraktur",
    "double-struck",
    "sans-serif",
    "monospace",
]


@dataclass(slots=True, frozen=True)
class Formula:
    """A formula in an element, whose text has it as `markup`. `printed` is its glyphs, with no structure."""

    latex: str
    printed: str
    page: int
    bbox: Box
    is_display: bool = False

    @property
    def markup(self) -> str:
        return f"$${self.latex}$$" if self.is_display else f"${self.latex}$"

    @property
    def is_sure(self) -> bool:
        """Whether every glyph was known and every part found its place."""
        return DOUBT not in self.latex


@dataclass(slots=True, eq=False)
class Glyph:
    """A sign, or a word or number. Its box is as wide as its advance and as tall as its ink."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    baseline: float
    size: float
    alphabet: Alphabet
    in_math_font: bool
    extracted: str  # what the page's spans have for it, which a wrong Unicode map makes differ from `text`


@dataclass(slots=True, eq=False)
class FormulaLine:
    """One printed line of a formula, as page layout sees it: a single word."""

    latex: str
    glyphs: list[Glyph]
    number: str = ""  # the equation's, without its brackets
    anchors: tuple[tuple[float, int], ...] = ()  # for each relation, its x and where it starts in `latex`

    @property
    def inline_latex(self) -> str:
        return rf"{self.latex}\qquad\text{{({self.number})}}" if self.number else self.latex

    @property
    def printed(self) -> str:
        return "".join([glyph.text for glyph in self.glyphs])


def formula_ranges(text: str, formulas: Iterable[Formula]) -> list[tuple[int, int, Formula]]:
    """Where those formulas stand in an element's text, or in any part of it."""
    if "$" not in text:
        return []
    by_markup = {formula.markup: formula for formula in formulas}
    ranges = []
    start = text.find("$") if by_markup else -1
    while start >= 0:
        match = _MARKUP.match(text, start)
        if match and match[0] in by_markup:
            ranges.append((start, match.end(), by_markup[match[0]]))
            start = match.end() - 1
        start = text.find("$", start + 1)
    return ranges


def printed_text(text: str, formulas: Iterable[Formula]) -> str:
    """The text with each formula's glyphs in the place of its LaTeX."""
    for start, end, formula in reversed(formula_ranges(text, formulas)):
        text = text[:start] + formula.printed + text[end:]
    return text

"""Formulas and inline code, which are ranges of a text, and the glyphs that formulas are read from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from pincite.loader.model.geometry import Box

UNKNOWN = "\ufffd"  # the text of a glyph that neither its font nor its name explains
DOUBT = r"\text{[?]}"  # stands in a formula for an unknown glyph, or after a reading that may be wrong
UNBREAKABLE_SPACE = "\xa0"  # in a formula's span, as layout cuts lines at plain spaces only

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
    """A formula, which stands as `markup` at `start` in the text of its element, list item or cell.

    `printed` is its glyphs, with no structure.
    """

    latex: str
    printed: str
    page: int
    bbox: Box
    is_display: bool = False
    start: int = -1

    @property
    def markup(self) -> str:
        return f"$${self.latex}$$" if self.is_display else f"${self.latex}$"

    @property
    def end(self) -> int:
        return self.start + len(self.markup)

    @property
    def is_sure(self) -> bool:
        """Whether every glyph was known and every part found its place."""
        return DOUBT not in self.latex


@dataclass(slots=True, frozen=True)
class InlineCode:
    """Words in a typewriter font within other text. They stand at `start`, as a formula does."""

    text: str
    page: int
    bbox: Box
    start: int = -1

    @property
    def end(self) -> int:
        return self.start + len(self.text)


M = TypeVar("M", bound=Formula | InlineCode)


@dataclass(slots=True, eq=False)
class InkedGlyph:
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
    glyphs: list[InkedGlyph]
    left: float
    right: float  # with the room after its last script
    baseline: float
    size: float
    number: str = ""  # the equation's, without its brackets
    anchors: tuple[tuple[float, int], ...] = ()  # for each relation, its x and where it starts in `latex`

    @property
    def inline_latex(self) -> str:
        return rf"{self.latex}\qquad\text{{({self.number})}}" if self.number else self.latex

    @property
    def printed(self) -> str:
        return "".join([glyph.text for glyph in self.glyphs])


def marks_between(marks: Iterable[M], start: int, end: int) -> list[M]:
    """The formulas or inline code of `text[start:end]`, from those of the whole text."""
    return [replace(mark, start=mark.start - start) for mark in marks if start <= mark.start < end]


def formula_ranges(text: str, formulas: Iterable[Formula]) -> list[tuple[int, int, Formula]]:
    """The start and end of each formula, unless the text was cut or edited and no longer has it there."""
    return [(one.start, one.end, one) for one in formulas if text.startswith(one.markup, one.start)]


def printed_text(text: str, formulas: Iterable[Formula]) -> str:
    """The text with each formula's glyphs in the place of its LaTeX."""
    for start, end, formula in reversed(formula_ranges(text, formulas)):
        text = text[:start] + formula.printed + text[end:]
    return text

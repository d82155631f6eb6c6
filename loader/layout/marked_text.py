"""Keeps formulas and inline code as ranges of their text: first of a line, then of its element or cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, compose
from pincite.loader.layout.patterns import NUMBER
from pincite.loader.model.formulas import UNBREAKABLE_SPACE, Formula, FormulaLine, InlineCode
from pincite.loader.model.frames import around
from pincite.loader.model.page_content import Span
from pincite.loader.text.cleaning import SOFT_HYPHEN

_ADDRESS = re.compile(r"https?:|www\.|\S+@\S+\.\w")
_LETTER = re.compile(r"[^\W_ˆˇ]")  # or digit, raised or not
_BULLET_OF_WORD = "o"


class MarkedText(NamedTuple):
    """The text of some lines, where each of them starts in it, and the marks that they had."""

    text: str
    starts: list[int]
    formulas: list[Formula]
    inline_code: list[InlineCode]


def has_marks(spans: list[Span]) -> bool:
    return any(span.formula or span.style.mono for span in spans)


def mark_lines(block: Block) -> None:
    """Gives its lines their `marks`. Typewriter words are code only among other words."""
    lines = (
        [line for cell in chain(*block.table.rows) for line in cell.sources] if block.table else block.lines
    )
    others = (span.text for line in lines for span in line.spans if not span.style.mono)
    has_words = block.type != "image" and any(any(map(str.isalpha, text)) for text in others)
    for line in lines:
        if not line.marks and any(span.formula or (has_words and span.style.mono) for span in line.spans):
            line.marks = list(_marks(line, block, with_code=has_words))
        if block.table:
            line.spans, line.tag = [], None  # they are most of a page's memory


def _marks(line: Line, block: Block, *, with_code: bool) -> Iterator[Formula | InlineCode]:
    """A line's text has spaces and signs that its spans lack, so places are counted in letters and digits."""
    text = line.text.replace(SOFT_HYPHEN, "")
    after_letters = [0, *(match.end() for match in _LETTER.finditer(text))]
    letters = done = 0
    for kind, spans in _runs(line):
        if isinstance(kind, FormulaLine) or (kind and with_code):
            own = compose(spans, 0, line.mirrored).text.replace(SOFT_HYPHEN, "")
            earliest = max([done, *after_letters[letters : letters + 1]])
            if (start := text.find(own, 0 if line.mirrored else earliest)) >= 0:
                done = start + len(own)
                if isinstance(kind, FormulaLine):
                    box = block.frame.to_box(around([*spans, *kind.glyphs]))
                    yield Formula(kind.inline_latex, kind.printed, block.page, box, start=start)
                elif _is_code(own, is_in_table=block.table is not None):
                    yield InlineCode(own, block.page, block.frame.to_box(around(spans)), start)
        letters += sum(len(_LETTER.findall(span.text)) for span in spans)


def _runs(line: Line) -> list[tuple[FormulaLine | bool, list[Span]]]:
    """Its spans by their formula, or else by whether they are in a typewriter font."""
    runs: list[tuple[FormulaLine | bool, list[Span]]] = []
    for span in line.spans:
        kind = span.formula or span.style.mono
        if runs and (span.text == " " or kind is runs[-1][0]):
            runs[-1][1].append(span)
        else:
            runs.append((kind, [span]))
    return runs


def _is_code(text: str, *, is_in_table: bool) -> bool:
    """An address is not. Tables set numbers in a typewriter font only to align them."""
    is_plain_entry = is_in_table and (text == _BULLET_OF_WORD or NUMBER.fullmatch(text))
    return not (is_plain_entry or _ADDRESS.search(text))


def marked_text(text: str, starts: list[int], lines: Sequence[Line]) -> MarkedText:
    """`text` is that of the lines, which start at `starts`. A formula that a line's end broke becomes one."""
    formulas: list[Formula] = []
    code = []
    for number, line in enumerate(lines):
        origin = starts[number]
        for mark in line.marks:
            start = origin + mark.start
            if isinstance(mark, InlineCode):
                end = min([start + len(mark.text), *starts[number + 1 : number + 2]])  # less a dropped hyphen
                code.append(replace(mark, start=start, text=text[start:end]))
            elif formulas and number and start == origin and _is_broken_off(formulas[-1], text[:start]):
                first = formulas.pop()
                latex, printed = f"{first.latex} {mark.latex}", first.printed + mark.printed
                formulas.append(replace(first, latex=latex, printed=printed))
                text = f"{text[: start - 2]} {text[start + 1 :]}"  # the two inner dollar signs go
                starts = [*starts[:number], start - 1, *(later - 2 for later in starts[number + 1 :])]
                origin -= 2
            else:  # in a listing, the spaces that were put in front move it on
                formulas.append(replace(mark, start=text.find("$", start)))
    return MarkedText(text.replace(UNBREAKABLE_SPACE, " "), starts, formulas, code)


def _is_broken_off(formula: Formula, text: str) -> bool:
    """Whether the text ends with the formula and a space, and the formula with an operator."""
    from pincite.loader.layout.formulas.symbols import BREAK_POINTS

    return text[formula.end :] == " " and formula.latex.endswith((*BREAK_POINTS, ",", "|"))

"""Reads the formulas of a page. Each becomes one span, which the rest of layout treats as a word."""

import re
import unicodedata
from dataclasses import replace
from itertools import accumulate, chain, count, pairwise, starmap

from pincite.loader.layout.formulas import symbols
from pincite.loader.layout.formulas.bars import build_on_bars
from pincite.loader.layout.formulas.inline import LineReading, Role
from pincite.loader.layout.formulas.latex import latex_parts
from pincite.loader.layout.formulas.nodes import Node, glyph_node
from pincite.loader.layout.formulas.rows import atoms_of, with_structures
from pincite.loader.layout.formulas.signs import join_signs
from pincite.loader.layout.formulas.spans import spans_by_glyph, with_formula_spans
from pincite.loader.layout.formulas.text_lines import TextLine, text_lines
from pincite.loader.model.formulas import FormulaLine, InkedGlyph
from pincite.loader.model.frames import Boxed, around, is_inside, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent

_WIDEST_DISPLAY_GAP = 4.5  # font sizes, between the formulas of one displayed line
_NUMBER_REACH = 3  # font sizes
_LETTERS = re.compile("[A-Za-z]{1,2}").fullmatch
_MOST_DISPLAY_WORDS = 8
_MOST_ROWS = 8
_CLOSING_MARKS = frozenset(".,;:)-”’")


def read_formulas(content: PageContent, glyphs: list[InkedGlyph], bars: list[Rect]) -> PageContent:
    """The page with a span for each line of a formula, in place of its glyphs and bars."""
    owners = spans_by_glyph(content, glyphs)
    if not owners:
        return content
    nodes, used_bars = build_on_bars(join_signs(list(map(glyph_node, owners, count()))), bars)
    formulas = _formulas_in(
        text_lines(with_structures(nodes)), italic_variables=_has_italic_variables(list(owners))
    )
    return replace(
        content,
        spans=with_formula_spans(content.spans, owners, formulas),
        shapes=[shape for shape in content.shapes if not _is_among(shape, used_bars)],
        images=[image for image in content.images if not _is_among(image, used_bars)],
    )


def _has_italic_variables(glyphs: list[InkedGlyph]) -> bool:
    """Whether the page's formulas take their letters from the text's italic font, as those in Times do."""
    letters = [pair for pair in pairwise(glyphs) if pair[0].alphabet == "italic" and _LETTERS(pair[0].text)]
    borrowed = sum(
        following.in_math_font or following.text in ("=", "+", "(") or following.size < letter.size
        for letter, following in letters
        if not letter.in_math_font
    )
    return borrowed > sum(letter.in_math_font for letter, _ in letters)


def _is_among(drawn: Boxed, bars: list[Rect]) -> bool:
    return any(is_inside(drawn, bar, 0.5) and width_of(drawn) < 2 * width_of(bar) for bar in bars)


def _formulas_in(lines: list[TextLine], *, italic_variables: bool) -> list[FormulaLine]:
    formulas: list[FormulaLine] = []
    displays: dict[int, FormulaLine] = {}  # by their line's index
    continues = False
    for index, line in enumerate(lines):
        nodes = [node for node in line.nodes if node.kind != "number"]
        if not any(continues or _may_be_maths(node, line.main) for node in nodes):
            continue
        reading = LineReading(atoms_of(nodes, line.main), line.main.size, italic_variables=italic_variables)
        runs, whole = reading.formulas(continues=continues), range(len(reading.atoms))
        continues = reading.roles[-1] is Role.OPERATOR and any(whole[-1] in run for run in runs)
        if runs and _is_one_display(reading, runs, is_numbered=nodes != line.nodes):
            displays[index] = _formula(reading, whole, line.main)
        else:
            formulas += [_formula(reading, run, line.main) for run in runs]
    _add_numbers(lines, displays)
    return [*formulas, *displays.values()]


def _may_be_maths(node: Node, main: Node) -> bool:
    is_variable = len(node.text) < 3 and node.alphabet != "upright"
    return node.in_math_font or is_variable or node.size != main.size


def _is_one_display(reading: LineReading, runs: list[range], *, is_numbered: bool) -> bool:
    """Whether the line is one formula, for all its gaps and words. A table's row has more gaps."""
    length, within = len(reading.atoms), set(chain(*runs))
    words = sum(role is Role.WORD for index, role in enumerate(reading.roles) if index not in within)
    if runs == [range(length)] or is_numbered or words > _MOST_DISPLAY_WORDS:
        return words <= _MOST_DISPLAY_WORDS and 2 * words < length
    gaps = zip(reading.gaps, reading.texts, strict=False)
    wide = [(gap, text in (",", ";")) for gap, text in gaps if gap > max(0.9, 1.5 * reading.space)]
    are_quads = sum(not after_comma for _, after_comma in wide) <= 2 and all(starmap(_is_whole_quads, wide))
    opens_with_equation = 0 in within and symbols.RELATIONS.keys() & reading.texts[: runs[0].stop]
    return bool(wide and opens_with_equation and are_quads and runs[-1].stop >= length - 1)


def _is_whole_quads(gap: float, is_after_comma: bool) -> bool:
    """A comma adds a thin space to them."""
    return gap < _WIDEST_DISPLAY_GAP and -0.06 < gap - round(gap) < (0.36 if is_after_comma else 0.12)


def _add_numbers(lines: list[TextLine], displays: dict[int, FormulaLine]) -> None:
    """Each goes to the closest equation without one. On a line of its own, it may be between its rows."""
    for index, line in enumerate(lines):
        for number in [node for node in line.nodes if node.kind == "number"][-1:]:
            reach = _MOST_ROWS if len(line.nodes) == 1 else 0
            near = filter(None, map(displays.get, range(index - reach, index + reach + 1)))
            free = {one: abs(one.baseline - number.baseline) for one in near if not one.number}
            if free and free[closest := min(free, key=free.__getitem__)] < _NUMBER_REACH * number.size:
                closest.number = number.text.replace("∗", "*")
                closest.glyphs += number.glyphs


def _formula(reading: LineReading, run: range, main: Node) -> FormulaLine:
    atoms, bases = reading.atoms[run.start : run.stop], reading.bases
    right = max(atom.x1 for atom in atoms)
    for mark in bases[run.stop : run.stop + 1]:  # the room after a script or a slanted letter is no space
        if mark.text in _CLOSING_MARKS and 0 < mark.x0 - right < 0.3 * main.size:
            right = mark.x0
    parts = [unicodedata.normalize("NFC", part) for part in latex_parts(atoms)]
    starts = zip(bases[run.start : run.stop], accumulate(map(len, parts), initial=0), strict=False)
    anchors = tuple((base.x0, start) for base, start in starts if base.text in symbols.RELATIONS)
    glyphs = [glyph for atom in atoms for glyph in atom.glyphs]
    return FormulaLine(
        "".join(parts), glyphs, around(glyphs).x0, right, main.baseline, main.size, anchors=anchors
    )

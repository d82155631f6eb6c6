"""Reads the formulas of a page. Each becomes one span, which the rest of layout treats as a word."""

import unicodedata
from dataclasses import replace
from itertools import accumulate, pairwise

from pincite.loader.layout.formulas import symbols
from pincite.loader.layout.formulas.bars import build_on_bars
from pincite.loader.layout.formulas.inline import LineReading, Role
from pincite.loader.layout.formulas.latex import latex_parts
from pincite.loader.layout.formulas.nodes import Node, glyph_node, glyphs_of
from pincite.loader.layout.formulas.rows import Atom, atoms_of, with_structures
from pincite.loader.layout.formulas.signs import join_signs
from pincite.loader.layout.formulas.spans import Placed, spans_by_glyph, with_formula_spans
from pincite.loader.layout.formulas.text_lines import TextLine, text_lines
from pincite.loader.model.formulas import FormulaLine, InkedGlyph
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent

_WIDEST_DISPLAY_GAP = 4.5  # font sizes, between the formulas of one displayed line
_MOST_DISPLAY_WORDS = 8
_MOST_ROWS = 8
_CLOSING_MARKS = frozenset(".,;:)-”’")


def read_formulas(content: PageContent, glyphs: list[InkedGlyph], bars: list[Rect]) -> PageContent:
    """The page with a span for each line of a formula, in place of its glyphs and bars."""
    owners = spans_by_glyph(content, glyphs)
    if not owners:
        return content
    nodes = join_signs([glyph_node(glyph, order) for order, glyph in enumerate(owners)])
    nodes, used_bars = build_on_bars(nodes, bars)
    placed = _formulas_in(
        text_lines(with_structures(nodes)), italic_variables=_has_italic_variables(list(owners))
    )
    if not placed:
        return content
    centres = [((x0 + x1) / 2, (y0 + y1) / 2) for x0, y0, x1, y1 in used_bars]
    return replace(
        content,
        spans=with_formula_spans(content.spans, owners, placed),
        shapes=[shape for shape in content.shapes if not _is_at(shape.rect, centres)],
        images=[image for image in content.images if not _is_at(image, centres)],
    )


def _has_italic_variables(glyphs: list[InkedGlyph]) -> bool:
    """Whether the page's formulas take their letters from the text's italic font, as those in Times do."""
    own = borrowed = 0
    for glyph, following in pairwise(glyphs):
        if (
            glyph.alphabet == "italic"
            and len(glyph.text) < 3
            and glyph.text.isascii()
            and glyph.text.isalpha()
        ):
            if glyph.in_math_font:
                own += 1
            elif following.in_math_font or following.text in ("=", "+", "(") or following.size < glyph.size:
                borrowed += 1
    return borrowed > own


def _is_at(rect: Rect, centres: list[tuple[float, float]]) -> bool:
    x, y = (rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2
    return any(abs(y - down) < 0.5 and abs(x - across) < 1 for across, down in centres)


def _formulas_in(lines: list[TextLine], *, italic_variables: bool) -> list[Placed]:
    placed: list[Placed] = []
    displays: dict[int, Placed] = {}  # by their line's index
    lone_numbers: dict[int, Node] = {}
    continues = False
    for index, line in enumerate(lines):
        number = next((node for node in reversed(line.nodes) if node.kind == "number"), None)
        nodes = [node for node in line.nodes if node.kind != "number"]
        if number and not nodes:
            lone_numbers[index] = number
            continue
        if not (continues or any(_may_be_maths(node, line.main) for node in nodes)):
            continue
        atoms = atoms_of(nodes, line.main if line.main.kind != "number" else None)
        reading = LineReading(atoms, line.main.size, italic_variables=italic_variables)
        runs = reading.formulas(continues=continues)
        continues = bool(runs) and reading.is_open_ended(runs[-1])
        if runs and _is_one_display(reading, runs, is_numbered=number is not None):
            displays[index] = _placed(atoms, range(len(atoms)), line.main)
            placed.append(displays[index])
            if number:
                _add_number(displays[index], number)
        else:
            placed += [_placed(atoms, run, line.main) for run in runs]
    for index, number in lone_numbers.items():  # between its rows, under them, or painted after them all
        near = (displays.get(other) for other in range(index - _MOST_ROWS, index + _MOST_ROWS))
        free = {
            one: abs(one.baseline - number.baseline) for one in near if one and _is_number_of(number, one)
        }
        if free:
            _add_number(min(free, key=free.__getitem__), number)
    return placed


def _may_be_maths(node: Node, main: Node) -> bool:
    is_variable = len(node.text) < 3 and node.alphabet != "upright"
    return node.in_math_font or is_variable or node.size != main.size


def _is_one_display(reading: LineReading, runs: list[range], *, is_numbered: bool) -> bool:
    """Whether the line is one formula, for all its gaps and words. A table's row has more gaps."""
    rest = [role for index, role in enumerate(reading.roles) if not any(index in run for run in runs)]
    if not rest and len(runs) == 1:
        return True
    words = rest.count(Role.WORD)
    if words > _MOST_DISPLAY_WORDS or (runs[0].start > 0 and not is_numbered):
        return False
    if is_numbered:
        return 2 * words < len(reading.atoms)
    wide = [index for index, gap in enumerate(reading.gaps) if gap > max(0.9, 1.5 * reading.space)]
    has_relation = any(reading.atoms[index].text in symbols.RELATIONS for index in runs[0])
    spaced = [index for index in wide if reading.atoms[index].text not in (",", ";")]
    are_quads = len(spaced) <= 2 and all(
        _is_whole_quads(reading.gaps[index], index in spaced) for index in wide
    )
    return bool(wide) and has_relation and are_quads and runs[-1].stop >= len(reading.atoms) - 1


def _is_whole_quads(gap: float, is_exact: bool) -> bool:
    """A comma adds a thin space to them."""
    return gap < _WIDEST_DISPLAY_GAP and -0.06 < gap - round(gap) < (0.12 if is_exact else 0.36)


def _is_number_of(number: Node, display: Placed) -> bool:
    is_near = abs(number.baseline - display.baseline) < 3 * display.size
    is_beside = number.x0 > display.x1 - 2 * display.size or number.x1 < display.x0 + 2 * display.size
    return is_near and is_beside and not display.formula.number


def _add_number(display: Placed, number: Node) -> None:
    display.formula.number = number.text.replace("∗", "*")
    display.formula.glyphs += glyphs_of(number)


def _placed(line: list[Atom], run: range, main: Node) -> Placed:
    atoms = line[run.start : run.stop]
    right = max(atom.x1 for atom in atoms)
    for mark in line[run.stop : run.stop + 1]:  # the room after a script or a slanted letter is no space
        if mark.text in _CLOSING_MARKS and 0 < mark.x0 - right < 0.3 * main.size:
            right = mark.x0
    parts = [unicodedata.normalize("NFC", part) for part in latex_parts(atoms)]
    starts = accumulate(map(len, parts), initial=0)
    anchors = [
        (atom.x0, start) for atom, start in zip(atoms, starts, strict=False) if atom.text in symbols.RELATIONS
    ]
    glyphs = [glyph for atom in atoms for node in atom.nodes for glyph in glyphs_of(node)]
    formula = FormulaLine("".join(parts), glyphs, anchors=tuple(anchors))
    return Placed(formula, atoms[0].x0, right, main.baseline, main.size)

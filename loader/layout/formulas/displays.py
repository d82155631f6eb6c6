"""Takes displayed formulas out of their paragraphs, and makes one block of the lines of each."""

import re
from dataclasses import replace
from itertools import groupby

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.formulas.latex import stacked
from pincite.loader.layout.formulas.symbols import BREAK_POINTS, as_text
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import LIST_MARKER
from pincite.loader.model.formulas import Formula, FormulaLine
from pincite.loader.model.frames import around
from pincite.loader.model.geometry import Rect

# All in font sizes.
_INDENT = 2.2  # more than that of a paragraph or an item
_ROW_GAP = 0.75  # between the ink of two rows of one formula, at the most
_ALIGNED_ROW_GAP = 1.4
_ALIGNED = 0.1

_MOST_WORDS = 6
_FEWEST_GLYPHS = 3  # a shorter formula on a line of its own is a label
_STARTS_WITH_OPERATOR = re.compile(r"[-+]|\\(?:times|cdot|pm)\b")


def with_displays(blocks: list[Block]) -> list[Block]:
    """The blocks, of which the displayed formulas are now settled as such."""
    parts = [part for block in blocks for part in _split(block)]
    groups: list[list[Block]] = []
    for part in parts:
        if groups and _is_next_row(groups[-1][-1], part):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [block for group in groups for block in ([_display(group)] if _is_row(group[0]) else group)]


def _formulas(line: Line) -> list[FormulaLine]:
    return [span.formula for span in line.spans if span.formula]


def _is_row(block: Block) -> bool:
    return block.type == "formula" and len(block.lines) == 1 and bool(_formulas(block.lines[0]))


def _split(block: Block) -> list[Block]:
    """A block for each displayed line, and for each run of other lines."""
    if block.type not in ("paragraph", "formula") or not any(map(_formulas, block.lines)):
        return [block]
    parts = []
    for is_displayed, run in groupby(block.lines, key=lambda line: _is_displayed(line, block)):
        lines = list(run)
        for own in [[line] for line in lines] if is_displayed else [lines]:
            part = text_block(own, block.frame, "formula" if is_displayed else "paragraph")
            parts.append(
                replace(part, left=block.left, right=block.right, tagged=block.tagged, settled=block.settled)
            )
    return parts if len(parts) > 1 or parts[0].type != block.type else [block]


def _words(line: Line) -> list[str]:
    return [
        word for span in line.spans if not span.formula for word in span.text.split() if word not in ".,;"
    ]


def _is_displayed(line: Line, block: Block) -> bool:
    formulas, words = _formulas(line), _words(line)
    if not formulas or len(words) > _MOST_WORDS or (words and LIST_MARKER.match(line.text)):
        return False
    if any(formula.number for formula in formulas) or (block.type == "formula" and not words):
        return True
    glyphs = sum(len(formula.glyphs) for formula in formulas)
    before, after = (line.x0 - block.left) / line.size, (block.right - line.x1) / line.size
    if before < _INDENT and formulas[-1].latex.endswith(BREAK_POINTS):
        return False  # it goes on in the next line of its paragraph
    is_centred = before > 1 and abs(before - after) < 0.5
    if words:
        starts_so = line.spans[0].formula is not None
        is_set_off = before > _INDENT and (is_centred or min(before, 2 * after) > 2 * _INDENT)
        return is_set_off and glyphs > 2 * len(words) and (starts_so or (is_centred and len(words) < 3))
    prose = [other for other in block.lines if _words(other)]
    if not prose:
        return is_centred or glyphs >= _FEWEST_GLYPHS
    return is_centred or line.x0 - max(other.x0 for other in prose) > _INDENT * line.size


def _ink(block: Block) -> Rect:
    line = block.lines[0]
    return around([line, *(glyph for formula in _formulas(line) for glyph in formula.glyphs)])


def _is_next_row(above: Block, block: Block) -> bool:
    if not (_is_row(above) and _is_row(block)) or above.left != block.left:
        return False
    is_finished = any(formula.number for formula in _formulas(above.lines[0]))
    gap = (_ink(block)[1] - _ink(above)[3]) / block.lines[0].size
    if is_finished and any(formula.number for formula in _formulas(block.lines[0])):
        return False
    slack = _ALIGNED * block.lines[0].size
    is_aligned = any(
        abs(x - other) < slack for x in _anchors(above.lines[0]) for other in _anchors(block.lines[0])
    )
    goes_on = _STARTS_WITH_OPERATOR.match(_formulas(block.lines[0])[0].latex)
    return block.y0 > above.y0 and gap < (_ALIGNED_ROW_GAP if is_aligned or goes_on else _ROW_GAP)


def _anchors(line: Line) -> list[float]:
    return [x for formula in _formulas(line) for x, _ in formula.anchors]


def _display(rows: list[Block]) -> Block:
    lines = [row.lines[0] for row in rows]
    pieces = [formula for line in lines for formula in _formulas(line)]
    latex = _row_latex(lines[0]) if len(lines) == 1 else _rows_latex(lines)
    if numbers := [piece.number for piece in pieces if piece.number]:
        latex += rf"\tag{{{', '.join(numbers)}}}"
    x0s, y0s, x1s, y1s = zip(*map(_ink, rows), strict=True)
    rect = Rect(min(x0s), min(y0s), max(x1s), max(y1s))
    printed = "".join(
        span.formula.printed if span.formula else span.text for line in lines for span in line.spans
    )
    first = rows[0]
    formula = Formula(latex, printed, first.page, first.frame.to_box(rect), is_display=True, start=0)
    whole = replace(
        lines[0], text=formula.markup, x0=rect[0], y0=rect[1], x1=rect[2], y1=rect[3], lead=0, notes=()
    )
    whole.marks = [formula]
    block = text_block([whole], first.frame, "formula")
    return replace(block, left=first.left, right=first.right, tagged=first.tagged, settled=True)


def _row_latex(line: Line, ampersand_at: float | None = None) -> str:
    """The line's formulas and words. `&` goes before the relation at that x, or else in front."""
    latex, is_marked = "", ampersand_at is None
    for is_formula, run in groupby(line.spans, key=lambda span: span.formula is not None):
        spans = list(run)
        if not is_formula:
            words = " ".join(" ".join(span.text for span in spans).split())
            latex += words if words in ".,;" else as_text(f" {words} ")
            continue
        for count, formula in enumerate(span.formula for span in spans if span.formula):
            own = formula.latex
            for x, start in formula.anchors if ampersand_at is not None else ():
                if not is_marked and abs(x - (ampersand_at or 0)) < _ALIGNED * line.size:
                    own, is_marked = f"{own[:start]}&{own[start:]}", True
            latex += rf"\quad {own}" if count else own
    return latex if is_marked else "&" + latex


def _rows_latex(lines: list[Line]) -> str:
    slack = _ALIGNED * lines[0].size
    places = [_anchors(line) for line in lines]

    def rows_at(x: float) -> int:
        return sum(any(abs(x - other) < slack for other in row) for row in places)

    best = max((x for row in places for x in row), key=rows_at, default=None)
    goes_on = any(_STARTS_WITH_OPERATOR.match(_formulas(line)[0].latex) for line in lines[1:])
    if best is not None and (rows_at(best) > 1 or (goes_on and all(line.x0 > best for line in lines[1:]))):
        return stacked([_row_latex(line, best) for line in lines], "aligned")
    if all(abs(line.x0 - lines[0].x0) < 2 * slack for line in lines):
        return stacked(["&" + _row_latex(line) for line in lines], "aligned")
    return stacked([_row_latex(line) for line in lines], "gathered")

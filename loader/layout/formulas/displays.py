"""Takes displayed formulas out of their paragraphs, and makes one block of the lines of each."""

import math
from dataclasses import replace
from itertools import chain, groupby

from more_itertools import split_when

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.formulas.latex import stacked
from pincite.loader.layout.formulas.symbols import BREAK_POINTS, as_text
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import LIST_MARKER
from pincite.loader.model.elements import ElementType
from pincite.loader.model.formulas import Formula, FormulaLine
from pincite.loader.model.frames import around, joined_text
from pincite.loader.model.geometry import Rect

# All in font sizes.
_INDENT = 2.2  # more than that of a paragraph or an item
_ROW_GAP = 0.75  # between the ink of two rows of one formula, at the most
_ALIGNED_ROW_GAP = 1.4
_ALIGNED = 0.1

_MOST_WORDS = 6
_FEWEST_GLYPHS = 3  # a shorter formula on a line of its own is a label


def with_displays(blocks: list[Block]) -> list[Block]:
    """The blocks, of which the displayed formulas are now settled as such."""
    groups = split_when(chain(*map(_split, blocks)), lambda above, block: not _is_next_row(above, block))
    return [_display(group) if _is_row(group[0]) else group[0] for group in groups]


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
        if is_displayed:
            parts += [_part_of(block, [line], "formula") for line in run]
        else:
            parts.append(_part_of(block, list(run), "paragraph"))
    return parts if len(parts) > 1 or parts[0].type != block.type else [block]


def _part_of(block: Block, lines: list[Line], kind: ElementType) -> Block:
    part = text_block(lines, block.frame, kind)
    return replace(part, left=block.left, right=block.right, tagged=block.tagged, settled=block.settled)


def _words(line: Line) -> list[str]:
    return [
        word for span in line.spans if not span.formula for word in span.text.split() if word not in ".,;"
    ]


def _is_displayed(line: Line, block: Block) -> bool:
    formulas, words = _formulas(line), _words(line)
    if not formulas or len(words) > _MOST_WORDS or LIST_MARKER.match(line.text):
        return False
    return (
        bool(_numbers(line))
        or (block.type == "formula" and not words)
        or _stands_out(line, block, formulas, len(words))
    )


def _stands_out(line: Line, block: Block, formulas: list[FormulaLine], words: int) -> bool:
    """Whether its place in the column shows that it is displayed. `words` are those beside its formulas."""
    glyphs = sum(len(formula.glyphs) for formula in formulas)
    before, after = (line.x0 - block.left) / line.size, (block.right - line.x1) / line.size
    if before < _INDENT and formulas[-1].latex.endswith(BREAK_POINTS):
        return False  # it goes on in the next line of its paragraph
    is_centred = before > 1 and abs(before - after) < 0.5
    if words:
        is_set_off = before > _INDENT and (is_centred or min(before, 2 * after) > 2 * _INDENT)
        may_lead = line.spans[0].formula or (is_centred and words < 3)
        return bool(is_set_off and glyphs > 2 * words and may_lead)
    return is_centred or _is_set_off(line, block, glyphs)


def _is_set_off(line: Line, block: Block, glyphs: int) -> bool:
    """Whether a line of nothing but formulas is indented from its block's prose, if there is any."""
    lefts = [other.x0 for other in block.lines if _words(other)]
    return line.x0 - max(lefts) > _INDENT * line.size if lefts else glyphs >= _FEWEST_GLYPHS


def _ink(block: Block) -> Rect:
    line = block.lines[0]
    return around([line, *(glyph for formula in _formulas(line) for glyph in formula.glyphs)])


def _is_next_row(above: Block, block: Block) -> bool:
    if not (_is_row(above) and _is_row(block)) or above.left != block.left:
        return False
    upper, line = above.lines[0], block.lines[0]
    is_aligned = _goes_on(line) or any(_is_at(x, upper) for x in _anchors(line))
    reach = (_ALIGNED_ROW_GAP if is_aligned else _ROW_GAP) * line.size
    is_near = block.y0 > above.y0 and _ink(block).y0 - _ink(above).y1 < reach
    return is_near and not (_numbers(upper) and _numbers(line))


def _numbers(line: Line) -> list[str]:
    return [formula.number for formula in _formulas(line) if formula.number]


def _goes_on(line: Line) -> bool:
    return _formulas(line)[0].latex.startswith(("-", "+", r"\times", r"\cdot", r"\pm"))


def _is_at(x: float, line: Line) -> bool:
    """Whether the line has a relation there."""
    return any(abs(x - other) < _ALIGNED * line.size for other in _anchors(line))


def _anchors(line: Line) -> list[float]:
    return [x for formula in _formulas(line) for x, _ in formula.anchors]


def _display(rows: list[Block]) -> Block:
    first, lines = rows[0], [row.lines[0] for row in rows]
    latex = _row_latex(lines[0]) if len(lines) == 1 else _rows_latex(lines)
    if numbers := ", ".join(chain(*map(_numbers, lines))):
        latex += rf"\tag{{{numbers}}}"
    rect = around(list(map(_ink, rows)))
    printed = "".join(s.formula.printed if s.formula else s.text for line in lines for s in line.spans)
    formula = Formula(latex, printed, first.page, first.frame.to_box(rect), is_display=True, start=0)
    whole = replace(lines[0], text=formula.markup, lead=0, notes=(), marks=[formula])
    whole.x0, whole.y0, whole.x1, whole.y1 = rect
    return replace(_part_of(first, [whole], "formula"), settled=True)


def _row_latex(line: Line, ampersand_at: float = math.inf) -> str:
    """The line's formulas and words, with `&` before the relation at that x."""
    latex, follows_formula = "", False
    for formula, spans in groupby(line.spans, key=lambda span: span.formula):
        if formula:
            own = formula.latex
            for x, start in formula.anchors:
                if abs(x - ampersand_at) < _ALIGNED * line.size:
                    own, ampersand_at = f"{own[:start]}&{own[start:]}", math.inf
            latex += rf"\quad {own}" if follows_formula else own
        else:
            words = " ".join(joined_text(spans).split())
            latex += words if words in ".,;" else as_text(f" {words} ")
        follows_formula = formula is not None
    return latex


def _rows_latex(lines: list[Line]) -> str:
    """Rows are aligned at a relation, or else at their left, or else they are centred."""
    counts = {x: sum(_is_at(x, other) for other in lines) for line in lines for x in _anchors(line)}
    best = max(counts, key=counts.__getitem__, default=math.inf)
    is_continued = any(map(_goes_on, lines[1:])) and all(line.x0 > best for line in lines[1:])
    if counts.get(best, 0) < 2 and not is_continued:
        if any(abs(line.x0 - lines[0].x0) > 2 * _ALIGNED * line.size for line in lines):
            return stacked(map(_row_latex, lines), "gathered")
        best = math.inf
    return stacked(
        [("" if _is_at(best, line) else "&") + _row_latex(line, best) for line in lines], "aligned"
    )

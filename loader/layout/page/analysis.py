"""The analysis of one page, which needs no other page and so can run in a worker."""

from dataclasses import dataclass
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, body_size, build_lines
from pincite.loader.layout.page.columns import Item, split_columns
from pincite.loader.layout.page.figures import bars, find_figures
from pincite.loader.layout.page.line_order import sequence
from pincite.loader.layout.page.margins import split_margins, stamps_and_line_numbers
from pincite.loader.layout.page.ornaments import join_ornaments, turn_upright_columns
from pincite.loader.layout.page.paragraphs import leadings, paragraphs
from pincite.loader.layout.page.tagged import drop_stray_tags, is_sound, tagged_blocks
from pincite.loader.layout.patterns import math_fonts
from pincite.loader.layout.ruling_lines import Ruling, between, sort_shapes
from pincite.loader.layout.tables.borderless_tables import find_open_tables
from pincite.loader.layout.tables.ruled_tables import find_boxed_tables
from pincite.loader.model.frames import Frame, around, is_inside, reading_frame, rows_of
from pincite.loader.model.page_content import SLANTED, PageMarks, Shape, Span
from pincite.loader.model.report import PageReport
from pincite.loader.text.bidi import reads_leftward


@dataclass(slots=True)
class PageLayout:
    number: int
    width: float
    height: float
    blocks: list[Block]
    report: PageReport


def analyse_page(marks: PageMarks, *, force_tags: bool = False) -> PageLayout:
    report = PageReport(marks.number, set_aside=marks.set_aside)
    turn_upright_columns(marks.spans)
    by_turn: dict[int, list[Span]] = {}
    for span in marks.spans:
        by_turn.setdefault(span.turn, []).append(span)
    main = reading_frame(marks.spans).turn
    frame = _frame(marks, main, by_turn.get(main, []))
    lines = build_lines(frame.enter_spans(by_turn.pop(main, [])), frame.mirrored)

    sideways: list[Block] = []
    askew: list[Line] = []
    for turn, spans in by_turn.items():
        own = _frame(marks, turn % SLANTED, spans)
        own_lines = build_lines(own.enter_spans(spans), own.mirrored)
        area = frame.enter(own.leave(around(own_lines))) if own_lines else (0, 0, 0, 0)
        is_apart = sum(is_inside(line, area) for line in lines) < 0.2 * len(own_lines)
        if turn != SLANTED and is_apart and _is_passage(own_lines):
            sideways += _blocks(own_lines, [], marks, own, report, force_tags)
        else:
            askew += [_laid_into(frame, line, own, len(lines)) for line in own_lines]
    blocks = _blocks(lines, askew, marks, frame, report, force_tags) + sideways
    for block in blocks:
        _compact(block)
    return PageLayout(marks.number, marks.width, marks.height, blocks, report)


def _is_passage(lines: list[Line]) -> bool:
    """Whether sideways lines are a table or a text of their own, and not labels or stamps."""
    rows = rows_of(lines)
    prose = sum(
        len(low[0].text) > 15 and low[0].y0 - high[0].y1 < low[0].size for high, low in pairwise(rows)
    )
    return prose > 2 or sum(len(row) > 1 for row in rows) > 2


def _frame(marks: PageMarks, turn: int, spans: list[Span]) -> Frame:
    mirrored = reads_leftward("".join([span.text for span in spans]))
    return Frame(marks.number, marks.width, marks.height, turn, mirrored)


def _laid_into(frame: Frame, line: Line, own: Frame, order: int) -> Line:
    """A line of another direction, as one unbreakable word in the page's frame."""
    line.x0, line.y0, line.x1, line.y1 = rect = frame.enter(own.leave(around(line.spans)))
    line.spans = [Span(line.text.replace(" ", "\xa0"), *rect, line.style, line.spans[0].turn)]
    line.order += order
    return line


def _blocks(
    lines: list[Line], askew: list[Line], marks: PageMarks, frame: Frame, report: PageReport, force_tags: bool
) -> list[Block]:
    shapes = frame.enter_shapes(marks.shapes)
    lines = join_ornaments([line for line in lines if line.text], shapes)
    askew = [line for line in askew if line.text]
    size = body_size(lines)
    ruling, fills, drawn = sort_shapes(shapes, frame.width * frame.height)
    stamps, lines, askew = stamps_and_line_numbers(lines, askew, frame, size)
    if marks.tags and not force_tags:
        drop_stray_tags(lines, frame)
    if marks.tags and frame.turn == 0 and (force_tags or is_sound(lines, frame)):
        report.method = "tags"
        blocks, untagged = tagged_blocks(lines + askew, marks.tags, ruling, frame)
        for block in blocks:
            block.left, block.right = _column_around(block, blocks)
        for extra in _in_order([*untagged], untagged, ruling, frame, size):
            place = next((n for n, block in enumerate(blocks) if block.y0 > extra.y0), len(blocks))
            extra.untagged = True
            blocks.insert(place, extra)
        for block in blocks:
            block.settled = force_tags and block.tagged
        return blocks + stamps

    drawn += bars(fills, lines)
    tables, axes, loose = find_boxed_tables(lines + askew, ruling, drawn, frame)
    drawn += [Shape(*rect, True, True, 0) for rect in axes]
    drawn = [shape for shape in drawn if not any(is_inside(shape, table.rect) for table in tables)]
    images = [frame.enter(image) for image in marks.images]
    figures, loose = find_figures(images, drawn, ruling, loose, frame, size)
    figures = [f for f in figures if f.lines or not any(is_inside(f, table.rect) for table in tables)]
    return _in_order([*loose, *tables, *figures], lines, ruling, frame, size) + stamps


def _column_around(block: Block, blocks: list[Block]) -> tuple[float, float]:
    x0, _, x1, _ = around(
        [block, *(other for other in blocks if other.x0 < block.x1 and block.x0 < other.x1)]
    )
    return x0, x1


def _in_order(items: list[Item], lines: list[Line], ruling: Ruling, frame: Frame, size: float) -> list[Block]:
    leading = leadings(lines)
    top, body, bottom = split_margins(items, frame, size)
    columns = [top, *split_columns(body, ruling.horizontal, size), bottom]
    return [block for column in columns if column for block in _column_blocks(column, leading, ruling, frame)]


def _column_blocks(
    column: list[Item], leading: dict[float, float], ruling: Ruling, frame: Frame
) -> list[Block]:
    rows = rows_of([item for item in column if isinstance(item, Line)])
    blocks: list[Block] = []
    done = 0
    figures = [item for item in column if isinstance(item, Block) and item.type == "image" and item.lines]
    tables = [
        found
        for found in find_open_tables(rows, ruling, frame)
        if not any(is_inside(f, found[2].rect) for f in figures)
    ]
    for start, stop, table in [*tables, (len(rows), len(rows), None)]:
        blocks += paragraphs(sequence(rows[done:start]), leading, frame)
        blocks += [table] if table else []
        done = stop
    placed = [item for item in column if isinstance(item, Block)]
    for fixed in sorted(placed, key=lambda block: (round(block.y0 / 20), block.x0)):
        after = (n for n, block in enumerate(blocks) if block.y0 > fixed.y0 + 2 and block.type != "image")
        blocks.insert(next(after, len(blocks)), fixed)
    left, _, right, _ = around(column)
    for block in blocks:
        block.left, block.right = left, right
        if block.type == "paragraph" and ruling.horizontal:
            _note_rules(block, ruling)
    return blocks


def _note_rules(block: Block, ruling: Ruling) -> None:
    line = block.lines[-1]
    under = between(ruling.horizontal, line.baseline, line.y1 + 0.15 * line.size)
    block.underlined = any(
        abs(rule.end - line.x1) < line.size and -line.size < rule.start - line.x0 < 4 * line.size
        for rule in under
    )
    over = between(ruling.horizontal, block.y0 - 1.5 * line.size, block.y0)
    block.under_rule = any(
        abs(rule.start - block.left) < 2 * line.size
        and rule.end < block.right - 0.3 * (block.right - block.left)
        for rule in over
    )


def _compact(block: Block) -> None:
    """Drops the spans, which are most of a page's memory, once the last question about them is answered."""
    if block.type == "paragraph" and block.lines:
        spans = [span for line in block.lines for span in line.spans]
        fonts = math_fonts(spans)
        if fonts and _is_formula(block, spans, fonts):
            block.type = "formula"
    for line in block.lines:
        line.spans, line.tag = line.spans[:1] if line.lead else [], None
        for span in line.spans:
            span.tag = None


def _is_formula(block: Block, spans: list[Span], fonts: set[str]) -> bool:
    symbols = sum(len(span.text) for span in spans if span.style.font in fonts)
    words = sum(
        len(word) for word in block.text.split() if len(word) > 3 and word.isascii() and word.isalpha()
    )
    return symbols > words

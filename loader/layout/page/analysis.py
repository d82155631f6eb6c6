"""The analysis of one page, which needs no other page and so can run in a worker."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.charts.gate import may_have_charts
from pincite.loader.layout.lines import Line, body_size, build_lines
from pincite.loader.layout.marked_text import has_marks, mark_lines
from pincite.loader.layout.page.captioned_figures import captioned_figures
from pincite.loader.layout.page.doubts import doubt_about
from pincite.loader.layout.page.figures import find_figures
from pincite.loader.layout.page.flow import in_reading_order
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.layout.page.listings import keep_spacing
from pincite.loader.layout.page.margins import stamps_and_line_numbers
from pincite.loader.layout.page.ornaments import join_ornaments, with_vertical_columns
from pincite.loader.layout.page.paragraphs import leadings
from pincite.loader.layout.page.regions import place_for, with_title_first
from pincite.loader.layout.page.sheets import pages_on
from pincite.loader.layout.page.tagged import drop_stray_tags, is_sound, tagged_blocks
from pincite.loader.layout.prose import is_wide
from pincite.loader.layout.ruling_lines import RulingLines, sort_shapes
from pincite.loader.layout.tables.ruled_tables import find_ruled_tables
from pincite.loader.model.frames import (
    Frame,
    around,
    is_inside,
    reading_frame,
    rows_of,
    stacks_of,
)
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import outside, within
from pincite.loader.model.page_content import SLANTED, PageContent, Shape, Span, Tag
from pincite.loader.text.bidi import reads_leftward

_FEWEST_ROWS = 3  # of a sideways table or text
_MOST_MIXED_IN = 0.2  # lines of the main text among those of a sideways one, as a share of these


@dataclass(slots=True, frozen=True)
class PageLayout:
    """A page's blocks in reading order. `method` says whether its tags or its geometry gave them."""

    number: int
    width: float
    height: float
    blocks: list[Block]
    method: Literal["layout", "tags"]
    unsure: str = ""  # why the order or structure may be wrong, in a few words for the user


def analyse_page(content: PageContent, *, force_tags: bool = False) -> PageLayout:
    """Upright text comes first, then each passage that runs another way, such as a sideways table."""
    spans = with_vertical_columns(content.spans)
    main = reading_frame(spans).rotation
    frame, lines = _lines_along(main, spans, content)
    passages: list[tuple[list[Block], bool]] = []
    rotated: list[Line] = []
    for rotation in dict.fromkeys([span.rotation for span in spans if span.rotation != main]):
        own, own_lines = _lines_along(rotation, spans, content)
        if rotation != SLANTED and _is_passage(own_lines, own, lines, frame):
            passages.append(_blocks(own_lines, [], content, own, force_tags))
        else:
            rotated += [_laid_into(frame, line, own, len(lines)) for line in own_lines]
    passages.insert(0, _blocks(lines, rotated, content, frame, force_tags))
    passages.sort(key=lambda passage: any(block.frame.rotation for block in passage[0]))
    blocks = [block for passage, _ in passages for block in passage]
    if any(span.formula for span in spans):
        from pincite.loader.layout.formulas.displays import with_displays

        blocks = with_displays(blocks)
    _settle_starred_notes(blocks)
    for block in blocks if has_marks(spans) else ():
        mark_lines(block)
        keep_spacing(block)
    used_tags = any(is_tagged for _, is_tagged in passages)
    unsure = doubt_about(blocks)
    _drop_spans(blocks)
    return PageLayout(
        content.number, content.width, content.height, blocks, "tags" if used_tags else "layout", unsure
    )


def _lines_along(rotation: int, spans: list[Span], content: PageContent) -> tuple[Frame, list[Line]]:
    """The lines that run one way, and the frame in which they run from left to right."""
    spans = [span for span in spans if span.rotation == rotation]
    mirrored = reads_leftward(*[span.text for span in spans])
    frame = Frame(content.number, content.width, content.height, rotation % SLANTED, mirrored)
    return frame, [line for line in build_lines(frame.enter_spans(spans), mirrored) if line.text]


def _is_passage(lines: list[Line], own: Frame, main_lines: list[Line], frame: Frame) -> bool:
    """Whether sideways lines are a table or a text of their own, and not labels or stamps."""
    if not own.rotation and main_lines and not within(own.enter(frame.leave(around(main_lines))), lines):
        return True  # the title and margins of a page with a sideways table
    rows = rows_of(lines)
    flow = sum(is_wide(low[0]) and low[0].y0 - high[0].y1 < low[0].size for high, low in pairwise(rows))
    if max(flow, sum(len(row) > 1 for row in rows)) < _FEWEST_ROWS:
        return False
    area = frame.enter(own.leave(around(lines)))
    return sum(is_inside(line, area) for line in main_lines) < _MOST_MIXED_IN * len(lines)


def _laid_into(frame: Frame, line: Line, own: Frame, order: int) -> Line:
    """A line of another direction, as one unbreakable word in the page's frame."""
    line.x0, line.y0, line.x1, line.y1 = rect = frame.enter(own.leave(around(line.spans)))
    line.spans = [Span(line.text.replace(" ", "\xa0"), *rect, line.style, line.spans[0].rotation)]
    line.order += order
    return line


def _blocks(
    lines: list[Line], rotated: list[Line], content: PageContent, frame: Frame, force_tags: bool
) -> tuple[list[Block], bool]:
    """The blocks of one passage, and whether they come from tags. `rotated` are stray lines laid into it."""
    shapes = frame.enter_shapes(content.shapes)
    charts: list[Block] = []
    is_upright = not (frame.rotation or frame.mirrored)  # as the outlines are
    if is_upright and may_have_charts(shapes):
        from pincite.loader.layout.charts.page import find_charts

        charts, taken = find_charts(content.read_outlines, lines + rotated, frame)
        lines, rotated = ([line for line in own if line not in taken] for own in (lines, rotated))
        shapes = outside(shapes, charts)
    lines = join_ornaments(lines, shapes)
    size = body_size(lines)
    stamps, lines, rotated = stamps_and_line_numbers(lines, rotated, frame, size)
    if content.tags and not force_tags:
        drop_stray_tags(lines, frame)
    if content.tags and frame.rotation == 0 and (force_tags or is_sound(lines, frame)):
        ruling, _, _ = sort_shapes(shapes, frame.width * frame.height)
        blocks = _blocks_from_tags(lines + rotated, content.tags, ruling, frame, size, force_tags)
        return _with_charts(blocks, charts) + stamps, True

    images = [frame.enter(image) for image in content.images]
    return _pages_by_geometry(lines + rotated, shapes, images, charts, frame, size) + stamps, False


def _pages_by_geometry(
    lines: list[Line], shapes: list[Shape], images: list[Rect], charts: list[Block], frame: Frame, size: float
) -> list[Block]:
    pages = pages_on(lines, shapes, frame, size)
    if len(pages) == 1:
        return _blocks_by_geometry(lines, shapes, images, charts, frame, size)
    blocks = []
    for area, number in pages.items():
        own = [line for line in within(area, lines) if line is not number]
        blocks += _blocks_by_geometry(
            own, within(area, shapes), within(area, images), within(area, charts), frame, size
        )
        blocks += [text_block([number], frame, "footer")] if number else []
    return blocks


def _blocks_by_geometry(
    lines: list[Line], shapes: list[Shape], images: list[Rect], charts: list[Block], frame: Frame, size: float
) -> list[Block]:
    """Takes out the figures and ruled tables, and puts them in order with the rest."""
    leading = leadings(lines)
    captioned, taken = captioned_figures(lines, shapes, images, frame, size)
    if taken:
        lines = [line for line in lines if line not in taken]
        shapes = [shape for shape in shapes if shape not in taken]
    ruling, fills, drawn = sort_shapes(shapes, frame.width * frame.height)
    boxes = [*fills, *drawn, *(shape for shape in shapes if shape.stroked and shape.is_rect)]
    tables, axes, lines = find_ruled_tables(lines, ruling, drawn, frame)
    drawn += [Shape(*rect, True, True, 0) for rect in axes]
    figures, lines = find_figures(outside(images, captioned), outside(drawn, tables), lines, frame, size)
    icons = {figure for table in tables for figure in within(table.rect, figures) if not figure.lines}
    figures = [figure for figure in figures if figure not in icons]
    items: list[LineOrBlock] = [*lines, *tables, *figures, *captioned, *charts]
    return in_reading_order(items, boxes, leading, ruling, frame, size)


def _settle_starred_notes(blocks: list[Block]) -> None:
    """A list repeats its marker, so a lone block that opens with an asterisk is a note, and keeps it."""
    for is_starred, (first, *rest) in groupby(blocks, key=lambda block: block.text.startswith("* ")):
        if is_starred and not rest:
            first.settled = True


def _blocks_from_tags(
    lines: list[Line], tags: list[Tag], ruling: RulingLines, frame: Frame, size: float, force_tags: bool
) -> list[Block]:
    """Those of the structure tree, with the text that it leaves out put in by its height on the page."""
    blocks, untagged = tagged_blocks(lines, tags, ruling, frame)
    for column in stacks_of(blocks, 0):
        left, _, right, _ = around(column)
        for block in column:
            block.left, block.right = left, right
    for extra in in_reading_order([*untagged], [], leadings(untagged), ruling, frame, size):
        place = next((n for n, block in enumerate(blocks) if block.y0 > extra.y0), len(blocks))
        blocks.insert(place, extra)
    for block in blocks:
        block.settled = force_tags and block.tagged
    return with_title_first(blocks, size)


def _with_charts(blocks: list[Block], charts: list[Block]) -> list[Block]:
    """A chart takes the place of the figure that its tag has left empty, or else goes by its height."""
    for chart in charts:
        own = [
            b for b in blocks if b.type == "image" and not (b.lines or b.chart) and is_inside(b, chart.rect)
        ]
        blocks.insert(blocks.index(own[0]) if own else place_for(chart, blocks), chart)
        chart.alt = " ".join(figure.alt for figure in own).strip()
        blocks = [block for block in blocks if block not in own]
    return blocks


def _drop_spans(blocks: list[Block]) -> None:
    """They are most of a page's memory. That of an emphasised start stays, for its style."""
    for block in blocks:
        title = block.table and block.table.title
        for line in [title] if title else block.lines:
            line.spans = [replace(line.spans[0], tag=None, formula=None)] if line.lead and line.spans else []
            line.tag = None

"""Puts a page's lines, ruled tables and figures into reading order, column by column."""

from collections.abc import Iterator

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.page.asides import with_aside_apart
from pincite.loader.layout.page.columns import split_columns
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.layout.page.line_order import passages
from pincite.loader.layout.page.listing_rows import find_listings
from pincite.loader.layout.page.paragraphs import Leadings, leadings, paragraphs
from pincite.loader.layout.page.regions import find_regions
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.layout.tables.borderless_tables import find_borderless_tables
from pincite.loader.model.frames import Frame, around, rows_of
from pincite.loader.model.nearby import Nearby

_LEVEL = 20  # points; tops this close are on one level


def in_reading_order(
    items: list[LineOrBlock], lines: list[Line], ruling: RulingLines, frame: Frame, size: float
) -> list[Block]:
    """Blocks for the `items`. `lines` are all those of the page, which show its usual line spacing."""
    leading = leadings(lines)
    return [
        block
        for region, rules in find_regions(items, lines, ruling, frame, size)
        for column in split_columns(region, rules.horizontal, size)
        for block in _column_blocks(column, leading, rules, frame)
    ]


def _column_blocks(
    column: list[LineOrBlock], leading: Leadings, ruling: RulingLines, frame: Frame
) -> list[Block]:
    placed = [item for item in column if isinstance(item, Block)]
    rows = rows_of([item for item in column if isinstance(item, Line)])
    blocks: list[Block] = []
    done = 0
    figures = Nearby([block for block in placed if block.type == "image" and block.lines])
    displays = _listings_and_tables(rows, figures, ruling, frame)
    for start, stop, display in [*displays, (len(rows), len(rows), None)]:
        for passage in filter(None, passages(rows[done:start])):
            blocks += [
                part for block in paragraphs(passage, leading, frame) for part in with_aside_apart(block)
            ]
        blocks += [display] if display else []
        done = stop
    _insert_by_height(placed, blocks)
    left, _, right, _ = around(column)
    for block in blocks:
        block.left, block.right = left, right
        if block.type == "paragraph" and ruling.horizontal:
            _note_rules(block, ruling)
    return blocks


def _insert_by_height(placed: list[Block], blocks: list[Block]) -> None:
    """Puts each table or figure before the first text that starts lower. Level ones go from the left."""
    passed = 0  # these blocks are above all that is still to be placed
    for fixed in sorted(placed, key=lambda block: (round(block.y0 / _LEVEL), block.x0)):
        while passed < len(blocks) and not _is_text_below(blocks[passed], fixed.y0 - _LEVEL):
            passed += 1
        below = (n for n in range(passed, len(blocks)) if _is_text_below(blocks[n], fixed.y0 + 2))
        blocks.insert(next(below, len(blocks)), fixed)


def _is_text_below(block: Block, y: float) -> bool:
    return block.y0 > y and block.type != "image"


def _listings_and_tables(
    rows: list[list[Line]], figures: Nearby[Block], ruling: RulingLines, frame: Frame
) -> Iterator[tuple[int, int, Block]]:
    """Each after the indexes at which its rows start and stop. No table reaches across a listing."""
    done = 0
    for start, stop, listing in [*find_listings(rows, frame), (len(rows), len(rows), None)]:
        for first, last, table in find_borderless_tables(rows[done:start], ruling, frame):
            if not figures.inside(table):
                yield done + first, done + last, table
        if listing:
            yield start, stop, listing
        done = stop


def _note_rules(block: Block, ruling: RulingLines) -> None:
    line = block.lines[-1]
    size = line.size
    under = between(ruling.horizontal, line.baseline, line.y1 + 0.15 * size)
    block.underlined = any(
        abs(end - line.x1) < size and -size < start - line.x0 < 4 * size for _, start, end in under
    )
    over = between(ruling.horizontal, block.y0 - 1.5 * size, block.y0)
    farthest = block.right - 0.3 * (block.right - block.left)
    block.under_rule = any(abs(start - block.left) < 2 * size and end < farthest for _, start, end in over)

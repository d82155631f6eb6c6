"""Puts a page's lines, ruled tables and figures into reading order, region by region and column by column."""

from collections.abc import Iterator
from itertools import groupby

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.page.asides import with_aside_apart
from pincite.loader.layout.page.columns import split_columns
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.layout.page.line_order import sequence
from pincite.loader.layout.page.listing_rows import find_listings
from pincite.loader.layout.page.margins import split_margins
from pincite.loader.layout.page.paragraphs import Leadings, paragraphs
from pincite.loader.layout.page.regions import find_cards, find_floats, place_for, with_title_first
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.layout.tables.borderless_tables import find_borderless_tables
from pincite.loader.model.frames import Frame, around, rows_of
from pincite.loader.model.nearby import Nearby, outside
from pincite.loader.model.page_content import Shape
from pincite.loader.model.thresholds import TOUCHING


def in_reading_order(
    items: list[LineOrBlock],
    boxes: list[Shape],
    leading: Leadings,
    ruling: RulingLines,
    frame: Frame,
    size: float,
) -> list[Block]:
    """Blocks for the `items`. `boxes` are the shapes that may be cards."""

    def read(region: list[LineOrBlock], rules: RulingLines) -> list[Block]:
        columns = split_columns(region, rules.horizontal, size)
        return [block for column in columns for block in _column_blocks(column, leading, rules, frame)]

    floats, items = find_floats(items, frame, size)
    held = find_cards(items, boxes)
    # Each card is read by itself. In the page's order, an empty block stands in for it.
    cards = {}
    for box, own in held.items():
        cards[Block("table", frame, *box, order=own[0].order)] = parts = read(
            own, ruling.within(box, -TOUCHING)
        )
        for part in parts:
            part.is_apart = True
    # Columns must not run into the margins, which stand further off than double-spaced lines do.
    regions = split_margins([*outside(items, [*held]), *cards], frame, max(size, 0.8 * leading.get(size, 0)))
    blocks = [
        part for region in regions for block in read(region, ruling) for part in cards.get(block, [block])
    ]
    for block in floats:
        blocks.insert(place_for(block, blocks), block)
    return with_title_first(blocks, size)


def _column_blocks(
    column: list[LineOrBlock], leading: Leadings, ruling: RulingLines, frame: Frame
) -> list[Block]:
    placed = [item for item in column if isinstance(item, Block)]
    rows = rows_of([item for item in column if isinstance(item, Line)])
    displays = []
    for start, stop, display in reversed([*_listings_and_tables(rows, placed, ruling, frame)]):
        del rows[start:stop]
        displays.append(display)
    items = sequence(rows, placed + displays)
    places = {item: index for index, item in enumerate(items)}
    starts = {block: places[block] for block in placed + displays}
    # Text may flow past a figure, but not past what was made of the column's own rows.
    for _, run in groupby(items, key=set(displays).__contains__):
        for block in paragraphs([item for item in run if isinstance(item, Line)], leading, frame):
            starts |= dict.fromkeys(with_aside_apart(block), places[block.lines[0]])
    left, _, right, _ = around(column)
    for block in starts:
        block.left, block.right = left, right
        if block.type == "paragraph" and ruling.horizontal:
            _note_rules(block, ruling)
    return sorted(starts, key=starts.__getitem__)


def _listings_and_tables(
    rows: list[list[Line]], placed: list[Block], ruling: RulingLines, frame: Frame
) -> Iterator[tuple[int, int, Block]]:
    """Each after the indexes at which its rows start and stop. No table reaches across a listing."""
    figures = Nearby([block for block in placed if block.type == "image" and block.lines])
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

"""Takes out of a page's flow what a designer set apart: cards, pull quotes and pictures under text."""

import re
from collections.abc import Iterator
from heapq import nlargest

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line, count_numbers, length_of
from pincite.loader.layout.page.figures import is_large
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.layout.prose import is_wide, starts_mid_sentence
from pincite.loader.model.frames import Frame, around, rows_of, runs_of, shares_width
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import Shape
from pincite.loader.text.sentences import SENTENCE_END

_OVERHANG = 3.0  # points by which a line may reach out of its card
_FEWEST_ROWS_ALONE = 4  # of a card with no other beside it; with fewer it may be a shaded cell
_MOST_VALUES = 0.6  # of a card's lines; with more it is a table's shaded column
_MOST_BOXES = 200  # a page with more is a map or a form
_QUOTE_SIZE = 1.15  # of the size of the page's text
_SHORTEST_QUOTE = 25  # characters
_TITLE = re.compile(r"[^\W\d]\D{4}")
_TITLE_SIZE = 1.25
_MOST_BEFORE_TITLE = 0.3  # of the page's text


def find_cards(items: list[LineOrBlock], boxes: list[Shape]) -> dict[Rect, list[LineOrBlock]]:
    """The boxes that hold a text of their own beside other text, each with what it holds."""
    nearby, large = Nearby(items), list(filter(is_large, boxes))
    held: dict[Rect, list[LineOrBlock]] = {}
    taken: set[LineOrBlock] = set()
    for box in sorted([box.rect for box in large], key=area_of, reverse=True)[:_MOST_BOXES]:
        own = nearby.inside(box)
        is_beside = any(not shares_width(item, box) for item in nearby.inside(box._replace(x0=0, x1=1e5)))
        if is_beside and taken.isdisjoint(own) and _is_own_text(own, box):
            held[box] = own
            taken.update(own)
    in_rows = {box for row in rows_of([*held]) if len(row) > 1 for box in row}
    return {
        box: own for box, own in held.items() if box in in_rows or len(rows_of(own)) >= _FEWEST_ROWS_ALONE
    }


def _is_own_text(items: list[LineOrBlock], box: Rect) -> bool:
    """Whether they fit the box and were written in one go, unlike the cells of a shaded column."""
    lines = [item for item in items if isinstance(item, Line)]
    if len(lines) < 2 or count_numbers(lines) > _MOST_VALUES * len(lines):
        return False
    written = runs_of(sorted([line.order for line in lines]), lambda one, other: other <= one + 1)
    text = around(lines)
    return 2 * len(written) <= len(lines) and box.x0 - _OVERHANG < text.x0 and text.x1 < box.x1 + _OVERHANG


def find_floats(items: list[LineOrBlock], frame: Frame, size: float) -> tuple[list[Block], list[LineOrBlock]]:
    """What would bar gutters and cut sentences: figures that text lies on, and pull quotes. Then the rest."""
    lines = [item for item in items if isinstance(item, Line)]
    nearby = Nearby(lines)
    floats = [
        item for item in items if isinstance(item, Block) and item.type == "image" and nearby.inside(item)
    ]
    floats += _pull_quotes(lines, frame, size)
    taken = {item for block in floats for item in (block, *block.lines)}
    return floats, [item for item in items if item not in taken]


def _pull_quotes(lines: list[Line], frame: Frame, size: float) -> Iterator[Block]:
    """Passages in larger type within the area of a paragraph."""
    large = runs_of([line for line in lines if line.size > _QUOTE_SIZE * size], _is_close_under)
    quotes = [text_block(run, frame) for run in large if length_of(run) > _SHORTEST_QUOTE]
    body = [line for line in lines if abs(line.size - size) < 0.5] if quotes else []
    areas = Nearby([around(run) for run in runs_of(body, _goes_on) if len(run) > 2])
    for quote in quotes:
        if any(area.y0 < quote.y0 and quote.y1 < area.y1 for area in areas.touching(*quote.rect)):
            quote.settled = quote.is_apart = True
            yield quote


def _is_close_under(above: Line, line: Line) -> bool:
    return shares_width(above, line) and 0 < line.y1 - above.y1 < 2 * line.size


def _goes_on(above: Line, line: Line) -> bool:
    """Whether it is the next line of a paragraph, or else goes on with its sentence further down."""
    is_open = is_wide(above) and starts_mid_sentence(line) and not SENTENCE_END.search(above.text)
    return _is_close_under(above, line) or (is_open and line.y0 > above.y0 and shares_width(above, line))


def place_for(block: Block, blocks: list[Block]) -> int:
    """The index of the first block that starts under its top, or else of the end."""
    under = (n for n, other in enumerate(blocks) if other.y0 > block.y0 and shares_width(other, block))
    return next(under, len(blocks))


def with_title_first(blocks: list[Block], size: float) -> list[Block]:
    """A page's title comes before the figures and short notes that stand beside or under it."""
    worded = (
        block for block in blocks if block.type in ("paragraph", "heading") and _TITLE.match(block.text)
    )
    largest = nlargest(2, worded, key=lambda block: block.style.size)
    if len(largest) < 2 or largest[0].style.size <= max(_TITLE_SIZE * size, largest[1].style.size):
        return blocks
    title, index = largest[0], blocks.index(largest[0])
    first = next(n for n, block in enumerate(blocks) if block.y1 >= title.y0)
    passed = blocks[first:index]
    is_minor = sum(len(b.text) for b in passed) < _MOST_BEFORE_TITLE * sum(len(b.text) for b in blocks)
    is_at_top = title.y0 < title.frame.height / 3 and (is_minor or all(b.y0 > title.y1 for b in passed))
    return [*blocks[:first], title, *passed, *blocks[index + 1 :]] if is_at_top else blocks

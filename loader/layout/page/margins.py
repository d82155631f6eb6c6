"""What stands in a page's margins or across it, apart from the flow of its text."""

from itertools import pairwise

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.layout.page.line_numbers import without_line_numbers
from pincite.loader.model.frames import BY_BOTTOM, BY_TOP, Frame, around, middle_x
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import SLANTED
from pincite.loader.model.thresholds import MARGIN

_WATERMARK_SIZE = 3  # of the body's size
_EDGE = 0.1  # of the page's width


def split_margins(
    items: list[LineOrBlock], frame: Frame, gap: float
) -> tuple[list[LineOrBlock], list[LineOrBlock], list[LineOrBlock]]:
    """A line or two set off by the `gap` at the top, the rest, and the same at the bottom."""
    items = sorted(items, key=BY_TOP)
    height = frame.height
    first = _count_set_off([(item.y0, item.y1) for item in items[:5]], MARGIN * height, gap)
    rest = sorted(items[first:], key=BY_BOTTOM, reverse=True)
    last = _count_set_off([(height - item.y1, height - item.y0) for item in rest[:6]], MARGIN * height, gap)
    return items[:first], rest[last:], rest[:last]


def _count_set_off(extents: list[tuple[float, float]], limit: float, gap: float) -> int:
    reach = 0.0
    for count, ((_, end), (start, _)) in enumerate(pairwise(extents), 1):
        reach = max(reach, end)
        if reach > limit:
            break
        if start - reach > gap:
            return count
    return 0


def stamps_and_line_numbers(
    lines: list[Line], rotated: list[Line], frame: Frame, size: float
) -> tuple[list[Block], list[Line], list[Line]]:
    """Watermarks, stamps along the edge and line numbers as blocks, and the lines that remain."""
    if not lines:
        return [], lines, rotated
    stamps = _rotated_stamps(rotated, around(lines), frame, size) if rotated else []
    stamps += [line for line in lines if line.size > _WATERMARK_SIZE * size and _lies_across(line, lines)]
    lines, numbers = without_line_numbers([line for line in lines if line not in stamps], frame)
    groups = [[stamp] for stamp in stamps]
    blocks = [text_block(group, frame, "watermark") for group in filter(None, [*groups, numbers])]
    return blocks, lines, [line for line in rotated if line not in stamps]


def _rotated_stamps(rotated: list[Line], text: Rect, frame: Frame, size: float) -> list[Line]:
    """Those that lie aslant in large type, or run up the edge of the page beside the text."""
    left, right = min(text.x0, _EDGE * frame.width), max(text.x1, (1 - _EDGE) * frame.width)
    return [
        line
        for line in rotated
        if (line.spans[0].rotation == SLANTED and line.size > 1.5 * size) or line.x1 < left or line.x0 > right
    ]


def _lies_across(big: Line, lines: list[Line]) -> bool:
    middle = middle_x(big)
    under = [line for line in lines if line.x0 < middle < line.x1 and big.y0 < line.y0 and line.y1 < big.y1]
    return len(big.text) > 2 and len(under) >= 2

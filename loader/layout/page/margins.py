"""What stands in a page's margins or across it, apart from the flow of its text."""

import re
from itertools import pairwise

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line, merge, words
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.model.frames import BY_BOTTOM, BY_TOP, Frame, around, rows_of
from pincite.loader.model.page_content import SLANTED
from pincite.loader.model.thresholds import MARGIN, SIDE_MARGIN

_SET_OFF = 1.0  # font sizes between a margin's text and the body
_FEWEST_LINE_NUMBERS = 4
_FEWEST_TRANSCRIPT_LINES = 20
_USUAL_COUNTS = (24, 25, 26, 28)  # of the lines on a court's paper
_COUNTED = re.compile(r"\d\d?(?: |$)")


def split_margins(
    items: list[LineOrBlock], frame: Frame, size: float
) -> tuple[list[LineOrBlock], list[LineOrBlock], list[LineOrBlock]]:
    """A line or two set off at the top and at the bottom, and the rest. Columns must not run into them."""
    items = sorted(items, key=BY_TOP)
    height = frame.height
    first = _count_set_off([(item.y0, item.y1) for item in items[:5]], MARGIN * height, size)
    rest = sorted(items[first:], key=BY_BOTTOM, reverse=True)
    last = _count_set_off([(height - item.y1, height - item.y0) for item in rest[:6]], MARGIN * height, size)
    return items[:first], rest[last:], rest[:last]


def _count_set_off(extents: list[tuple[float, float]], limit: float, size: float) -> int:
    reach = 0.0
    for count, ((_, end), (start, _)) in enumerate(pairwise(extents), 1):
        reach = max(reach, end)
        if reach > limit:
            break
        if start - reach > _SET_OFF * size:
            return count
    return 0


def stamps_and_line_numbers(
    lines: list[Line], rotated: list[Line], frame: Frame, size: float
) -> tuple[list[Block], list[Line], list[Line]]:
    """Watermarks, stamps along the edge and line numbers as blocks, and the lines that remain."""
    if not lines:
        return [], lines, rotated
    left, _, right, _ = around(lines) if rotated else (0, 0, 0, 0)
    stamps = [
        line
        for line in rotated
        if (line.spans[0].rotation == SLANTED and line.size > 1.5 * size)
        or (line.x1 < min(left, 0.1 * frame.width) or line.x0 > max(right, 0.9 * frame.width))
    ]
    stamps += [line for line in lines if line.size > 3 * size and _lies_across(line, lines)]
    lines, numbers = _transcript_numbers(lines, frame)
    numbers = numbers or list(dict.fromkeys(_line_numbers(lines, frame.width)))
    if not stamps and not numbers:
        return [], lines, rotated
    blocks = [
        text_block(group, frame, "watermark") for group in [*([stamp] for stamp in stamps), numbers] if group
    ]
    taken = {*stamps, *numbers}
    return (
        blocks,
        [line for line in lines if line not in taken],
        [line for line in rotated if line not in taken],
    )


def _lies_across(big: Line, lines: list[Line]) -> bool:
    middle = (big.x0 + big.x1) / 2
    under = [line for line in lines if line.x0 < middle < line.x1 and big.y0 < line.y0 and line.y1 < big.y1]
    return len(big.text) > 2 and len(under) >= 2


def _transcript_numbers(lines: list[Line], frame: Frame) -> tuple[list[Line], list[Line]]:
    """The lines, and among them the numbers that count evenly from 1 down the whole page, text or no text.

    A number that was typed close to its text is cut from it.
    """
    margin = 0.25 * frame.width
    counted = [
        line for line in lines if line.x0 < margin and line.text[0].isdigit() and _COUNTED.match(line.text)
    ]
    if len(counted) < _FEWEST_TRANSCRIPT_LINES:
        return lines, []
    cut = {line: words(line) for line in counted}
    run: list[Line] = []
    for line in sorted(counted, key=lambda line: line.y1):
        number = cut[line][0]
        is_in_line = not run or abs(number.x0 - cut[run[-1]][0].x0) < 1.2 * number.size
        if number.text == str(len(run) + 1) and is_in_line:
            run.append(line)
    numbers = [cut[line][0] for line in run]
    pitches = [low.y1 - high.y1 for high, low in pairwise(numbers)]
    if len(run) < _FEWEST_TRANSCRIPT_LINES or max(pitches) > 1.3 * min(pitches):
        return lines, []
    taken = set(run)
    text = [line for line in lines if line not in taken] + [merge(cut[n][1:]) for n in run if cut[n][1:]]
    rows = rows_of([line for line in text if numbers[0].y0 < line.y1 and line.y0 < numbers[-1].y1])
    is_table = sum(len(row) > 1 for row in rows) > 0.6 * len(run)
    is_list = len(rows) == len(run) and not numbers[0].style.mono and len(run) not in _USUAL_COUNTS
    if is_table or is_list or sum(pitches) < 0.6 * frame.height:
        return lines, []
    return sorted(text + numbers, key=lambda line: line.order), numbers


def _line_numbers(lines: list[Line], width: float) -> list[Line]:
    """A count down the margin beside running text, or down the side of a listing."""
    numbers = [line for line in lines if len(line.text) < 5 and line.text.isdecimal()]
    if not numbers or len(numbers) == len(lines):
        return []
    by_order = {line.order: line for line in lines}
    beside = {
        n: line
        for n in numbers
        if (line := by_order.get(n.order + 1)) and abs(line.y1 - n.y1) < 2 and line.x0 > n.x1
    }
    found = [
        n for n, line in beside.items() if line.style.mono and n.style != line.style and n.size <= line.size
    ]
    # A table's index column is written before each row; line numbers are added afterwards.
    outermost = [n for n in numbers if n.x1 < SIDE_MARGIN * width]
    if (
        len(outermost) > 2
        and 4 * sum(n in beside for n in outermost) < len(outermost)
        and _counts(outermost, 1e9)
    ):
        return found + outermost
    if len(numbers) < _FEWEST_LINE_NUMBERS:
        return found
    prose = [line for line in lines if len(line.text) > 40]
    if 2 * len(prose) >= len(lines) - len(numbers) and 4 * sum(
        line.text[0].islower() for line in prose
    ) >= len(prose):
        left, _, right, _ = around(prose)
        for side in ([n for n in numbers if n.x1 < left], [n for n in numbers if n.x0 > right]):
            if len(side) >= max(_FEWEST_LINE_NUMBERS, len(prose) / 7) and _counts(side, 3 * side[0].size + 6):
                found += side
    return found


def _counts(numbers: list[Line], widest_pitch: float) -> bool:
    """Whether they go up by one or by five, at the pace of lines."""
    pairs = pairwise(sorted(numbers, key=lambda line: line.y0))
    steps = [(int(low.text) - int(high.text), low.y0 - high.y0) for high, low in pairs]
    paced = sum(step in (1, 5) and distance < step * widest_pitch for step, distance in steps)
    return paced >= 0.8 * len(steps)

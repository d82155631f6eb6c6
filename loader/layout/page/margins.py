"""What stands in a page's margins or across it, apart from the flow of its text."""

import math
import re
from itertools import filterfalse, pairwise

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line, merge, words
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.layout.prose import is_prose, starts_mid_sentence
from pincite.loader.model.frames import BY_BOTTOM, BY_TOP, Frame, around, rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import SLANTED
from pincite.loader.model.thresholds import MARGIN, SIDE_MARGIN

_SET_OFF = 1.0  # font sizes between a margin's text and the body
_WATERMARK_SIZE = 3  # of the body's size
_EDGE = 0.1  # of the page's width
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
    stamps = _rotated_stamps(rotated, around(lines), frame, size) if rotated else []
    stamps += [line for line in lines if line.size > _WATERMARK_SIZE * size and _lies_across(line, lines)]
    lines, numbers = _transcript_numbers(lines, frame)
    numbers = numbers or _line_numbers(lines, frame.width)
    groups = [[stamp] for stamp in stamps]
    blocks = [text_block(group, frame, "watermark") for group in filter(None, [*groups, numbers])]
    is_taken = {*stamps, *numbers}.__contains__
    return blocks, list(filterfalse(is_taken, lines)), list(filterfalse(is_taken, rotated))


def _rotated_stamps(rotated: list[Line], text: Rect, frame: Frame, size: float) -> list[Line]:
    """Those that lie aslant in large type, or run up the edge of the page beside the text."""
    left, right = min(text.x0, _EDGE * frame.width), max(text.x1, (1 - _EDGE) * frame.width)
    return [
        line
        for line in rotated
        if (line.spans[0].rotation == SLANTED and line.size > 1.5 * size) or line.x1 < left or line.x0 > right
    ]


def _lies_across(big: Line, lines: list[Line]) -> bool:
    middle = (big.x0 + big.x1) / 2
    under = [line for line in lines if line.x0 < middle < line.x1 and big.y0 < line.y0 and line.y1 < big.y1]
    return len(big.text) > 2 and len(under) >= 2


def _transcript_numbers(lines: list[Line], frame: Frame) -> tuple[list[Line], list[Line]]:
    """The lines, and among them the numbers that count evenly from 1 down the whole page, text or no text.

    A number that was typed close to its text is cut from it.
    """
    counted = [line for line in lines if _COUNTED.match(line.text) and line.x0 < 0.25 * frame.width]
    run = _count_from_one(counted) if len(counted) >= _FEWEST_TRANSCRIPT_LINES else {}
    if len(run) < _FEWEST_TRANSCRIPT_LINES:
        return lines, []
    numbers = [cut[0] for cut in run.values()]
    text = [line for line in lines if line not in run] + [merge(cut[1:]) for cut in run.values() if cut[1:]]
    if not _is_transcript(numbers, text, frame):
        return lines, []
    return sorted(text + numbers, key=lambda line: line.order), numbers


def _count_from_one(lines: list[Line]) -> dict[Line, list[Line]]:
    """The lines that start with 1, 2, 3 and so on, one under the other, each with its words."""
    run: dict[Line, list[Line]] = {}
    left = None
    for line in sorted(lines, key=BY_BOTTOM):
        cut = words(line)
        if cut[0].text == str(len(run) + 1) and (left is None or abs(line.x0 - left) < 1.2 * line.size):
            run[line], left = cut, line.x0
    return run


def _is_transcript(numbers: list[Line], text: list[Line], frame: Frame) -> bool:
    pitches = [low.y1 - high.y1 for high, low in pairwise(numbers)]
    is_even = max(pitches) <= 1.3 * min(pitches) and sum(pitches) >= 0.6 * frame.height
    rows = rows_of([line for line in text if numbers[0].y0 < line.y1 and line.y0 < numbers[-1].y1])
    is_table = sum(len(row) > 1 for row in rows) > 0.6 * len(numbers)
    is_list = len(rows) == len(numbers) and not numbers[0].style.mono and len(rows) not in _USUAL_COUNTS
    return is_even and not (is_table or is_list)


def _line_numbers(lines: list[Line], width: float) -> list[Line]:
    """A count down the side of a listing, or down the margin."""
    numbers = [line for line in lines if line.text.isdecimal() and len(line.text) < 5]
    if len(numbers) in (0, len(lines)):
        return []
    by_order = {line.order: line for line in lines}
    beside = {n: line for n in numbers if (line := by_order.get(n.order + 1)) and _is_beside(n, line)}
    of_code = [n for n, line in beside.items() if _is_line_of_code(n, line)]
    # A table's index column is written before each row; line numbers are added afterwards.
    outermost = [n for n in numbers if n.x1 < SIDE_MARGIN * width]
    is_added = len(outermost) > max(2, 4 * len(beside.keys() & outermost)) and _counts(outermost, math.inf)
    return list(dict.fromkeys(of_code + (outermost if is_added else _beside_prose(numbers, lines))))


def _is_beside(number: Line, line: Line) -> bool:
    return abs(line.y1 - number.y1) < 2 and line.x0 > number.x1


def _is_line_of_code(number: Line, line: Line) -> bool:
    return line.style.mono and number.style != line.style and number.size <= line.size


def _beside_prose(numbers: list[Line], lines: list[Line]) -> list[Line]:
    """The numbers that count the lines, on either side of a page of running text."""
    prose = list(filter(is_prose, lines)) if len(numbers) >= _FEWEST_LINE_NUMBERS else []
    if 2 * len(prose) < len(lines) - len(numbers) or 4 * sum(map(starts_mid_sentence, prose)) < len(prose):
        return []
    left, _, right, _ = around(prose)
    found = []
    for side in ([n for n in numbers if n.x1 < left], [n for n in numbers if n.x0 > right]):
        if len(side) >= max(_FEWEST_LINE_NUMBERS, len(prose) / 7) and _counts(side, 3 * side[0].size + 6):
            found += side
    return found


def _counts(numbers: list[Line], widest_pitch: float) -> bool:
    """Whether they go up by one or by five, at the pace of lines."""
    pairs = pairwise(sorted(numbers, key=BY_TOP))
    steps = [(int(low.text) - int(high.text), low.y0 - high.y0) for high, low in pairs]
    paced = sum(step in (1, 5) and distance < step * widest_pitch for step, distance in steps)
    return paced >= 0.8 * len(steps)

"""Finds line numbers: a count down a margin or a gutter, as in a transcript, a patent or a listing."""

import re
from collections import defaultdict
from itertools import pairwise

from pincite.loader.layout.lines import Line, compose, merge, words
from pincite.loader.layout.prose import is_prose, starts_mid_sentence
from pincite.loader.model.frames import BY_BOTTOM, Frame, around, rows_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import Span, Style
from pincite.loader.model.thresholds import SIDE_MARGIN

_COUNTED = re.compile(r"(\d{1,4})(?: |$)")
_STEPS = (1, 5)
_SHORTEST_COUNT = 4
_FEWEST_TRANSCRIPT_LINES = 20
_USUAL_COUNTS = (24, 25, 26, 28)  # of the lines on a court's paper
# In font sizes.
_IN_LINE = 1.2
_WIDEST_PITCH = 4.0


def without_line_numbers(lines: list[Line], frame: Frame) -> tuple[list[Line], list[Line]]:
    """The lines and their numbers. One that was typed close to its text is cut from it."""
    counted = {line: int(match[1]) for line in lines if (match := _COUNTED.match(line.text))}
    if len(counted) < 2:
        return lines, []
    cuts = _numbers_of_listings(lines, counted)
    counts, text = _counts(counted), Nearby([line for line in lines if line not in counted])
    for count in counts:
        if _are_line_numbers(count, counts, text, frame):
            cuts |= {line: words(line) for line in count}
    rest = [merge(cuts[line][1:]) if line in cuts else line for line in lines if len(cuts.get(line, ())) != 1]
    return rest, [cut[0] for cut in cuts.values()]


def _are_line_numbers(count: list[Line], counts: list[list[Line]], text: Nearby[Line], frame: Frame) -> bool:
    x0, y0, x1, y1 = around(count)
    level = text.touching(0, y0, frame.width, y1)
    # The next count to the right belongs to another page of the sheet.
    end = min([other[0].x0 for other in counts if other[0].x0 > x1], default=frame.width)
    own = [line for line in level if x0 < line.x0 and line.x1 < end]
    return _is_transcript(count, own) or _counts_text(count, level, frame)


def _counts(counted: dict[Line, int]) -> list[list[Line]]:
    """The runs of lines whose numbers stand one under the other and go up by one or by five, line by line."""
    ending: defaultdict[int, list[list[Line]]] = defaultdict(list)  # the runs by their last numbers
    for line in sorted(counted, key=BY_BOTTOM):
        value = counted[line]
        before = (
            (step, run)
            for step in _STEPS
            for run in ending[value - step][-8:]
            if _is_next(run[-1], line, step)
        )
        step, run = next(before, (0, []))
        if run:
            ending[value - step].remove(run)
        ending[value].append([*run, line])
    return [run for runs in ending.values() for run in runs if len(run) >= _SHORTEST_COUNT]


def _is_next(above: Line, line: Line, step: int) -> bool:
    pitch = (line.y1 - above.y1) / step
    return (
        abs(line.x0 - above.x0) < _IN_LINE * line.size and line.size / 2 < pitch < _WIDEST_PITCH * line.size
    )


def _is_transcript(count: list[Line], text: list[Line]) -> bool:
    """Whether it runs evenly from 1 down a whole page, text or no text."""
    pitches = [low.y1 - high.y1 for high, low in pairwise(count)]
    if (
        len(count) < _FEWEST_TRANSCRIPT_LINES
        or count[0].text.split()[0] != "1"
        or max(pitches) > 1.3 * min(pitches)
    ):
        return False
    rows = rows_of(text + [line for line in count if " " in line.text])
    is_table = sum(len(row) > 1 and len(row[0].text) > 2 for row in rows) > 0.6 * len(count)
    is_list = len(rows) == len(count) and not count[0].style.mono and len(rows) not in _USUAL_COUNTS
    return not (is_table or is_list)


def _counts_text(count: list[Line], level: list[Line], frame: Frame) -> bool:
    """Whether text flows past it; or it was added in the margin afterwards, unlike a table's index."""
    if len(level) < len(count) / 2 or any(" " in line.text for line in count):
        return False
    prose = list(filter(is_prose, level))
    is_flowing = 2 * len(prose) >= len(level) and 4 * sum(map(starts_mid_sentence, prose)) >= len(prose)
    is_added = all(abs(low.order - high.order) == 1 for high, low in pairwise(count))
    return is_flowing or (is_added and count[-1].x1 < SIDE_MARGIN * frame.width)


def _numbers_of_listings(lines: list[Line], counted: dict[Line, int]) -> dict[Line, list[Line]]:
    """Each line that is or starts with one, cut after it."""
    inked = {line: [span for span in line.spans if span.text != " "] for line in counted}
    places = _places_before_code(lines, inked)
    return {
        line: [compose(part, line.order, line.mirrored) for part in ([first], code) if part]
        for line, (first, *code) in inked.items()
        if (first.style, round(first.x1)) in places
        and first.text.isdecimal()
        and (not code or code[0].style.mono)
    }


def _places_before_code(lines: list[Line], inked: dict[Line, list[Span]]) -> set[tuple[Style, int]]:
    """The styles and right edges of the numbers that count upwards before lines of code."""
    leading = [
        line.spans[0]
        for line, following in pairwise([*lines, *lines[:1]])
        if line in inked and _numbers_code(*[*inked[line], following.spans[0]][:2])
    ]
    return {
        (low.style, round(low.x1) + slack)
        for high, low in pairwise(leading)
        if int(low.text) > int(high.text) and abs(high.x1 - low.x1) < 1
        for slack in (-1, 0, 1)
    }


def _numbers_code(number: Span, code: Span) -> bool:
    if not (code.style.mono and number.text.isdecimal()):
        return False
    size = code.style.size
    is_level = abs(number.y1 - code.y1) < 0.2 * size  # a footnote's number is raised
    return (
        is_level
        and number.style != code.style
        and number.style.size <= size
        and code.x0 - number.x1 > 0.3 * size
    )

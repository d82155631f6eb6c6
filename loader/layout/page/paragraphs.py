"""Groups the lines of a column into blocks. The model `break` decides where one ends."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import mode

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.forest import Features, doubt_of, forest
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import (
    BULLET,
    LIST_MARKER,
    NAMED_SECTION,
    NOTE_MARKER,
    NOTE_SIGNS,
    SECTION_NUMBER,
    ends_in_page_number,
)
from pincite.loader.layout.prose import starts_mid_sentence
from pincite.loader.model.frames import Frame, runs_of, shares_width, width_of
from pincite.loader.text.sentences import SENTENCE_END

Leadings = dict[float, float]  # for each font size, the usual distance between the lines of a paragraph

# All in font sizes.
_USUAL_LEADING = 1.5  # at the most, where the page does not show it
_WIDEST_LEADING = 2.7
_UNEVEN_LEADING = 0.15  # more than the usual, within a paragraph
_CLEAR_SPACE = 0.45  # more than the usual, where the wording or the type shows a break too
_FARTHEST = 4.0  # from line to line within a block
_RAGGED_EDGE = 4.0  # a full line ends at most this far from its column's edge
_TITLE_SIZE = 15  # points
_UNKNOWN = -9.0  # stands for a distance to a line that is not there

_MARKED = re.compile(f"{LIST_MARKER.pattern}|{NOTE_MARKER.pattern}")
_GOES_ON = re.compile(r"(?:[-,&/]| [a-z]{1,3})$|^.{65}")  # an open end, or the length of a line of prose
_NUMBERED = re.compile(f"{SECTION_NUMBER.pattern}|(?i:{NAMED_SECTION.pattern.removeprefix('(?i)')})")


def leadings(lines: list[Line]) -> Leadings:
    """Those of a page, whose lines are given as they were written."""
    pitches: defaultdict[float, list[float]] = defaultdict(list)
    for above, below in pairwise(lines):
        size, pitch = above.size, below.y1 - above.y1
        is_long = width_of(above) > 9 * size
        if (
            is_long
            and size == below.size
            and 0.8 < pitch / size < _WIDEST_LEADING
            and starts_mid_sentence(below)
        ):
            pitches[size].append(round(pitch * 2) / 2)
    return {size: mode(own) for size, own in pitches.items()}


def paragraphs(lines: list[Line], leading: Leadings, frame: Frame) -> list[Block]:
    """`lines` go down, but may start again from the top for a text that stands beside the last."""
    if len(lines) < 2:
        return [text_block(lines, frame)] if lines else []
    starts = {0: 0.0}  # with each block's doubt
    start = 0
    for index, features in possible_breaks(lines, leading):
        odds = forest("break").log_odds(features) if features else math.inf
        if odds > 0:
            start = index
        starts[start] = max(starts.get(start, 0.0), doubt_of(odds))
    blocks = [text_block(lines[start:stop], frame) for start, stop in pairwise([*starts, len(lines)])]
    for block, doubt in zip(blocks, starts.values(), strict=True):
        block.doubt = doubt
    return blocks


def possible_breaks(lines: list[Line], leading: Leadings) -> Iterator[tuple[int, Features | None]]:
    """Each line that may start a block, with its features; or with none, if it plainly does.

    The two plain cases only save time: they are two thirds of all pairs, and the model agrees with them.
    The other rules settle a few pairs of which its corpus has too few examples.
    """
    start = 0
    for run in runs_of(lines, _is_under):
        if start:
            yield start, None
        ends = sorted([line.x1 for line in run])
        left, right = min([line.x0 for line in run]), ends[len(ends) * 9 // 10]
        marked = None  # the latest line that starts with the marker of an item or a note
        for index, (above, line) in enumerate(pairwise(run), 1):
            if _MARKED.match(above.text):
                marked = above
            if _plainly_runs_on(above, line, leading, right):
                continue
            is_next_entry = _counts_on(marked or above, above, line) or _is_listed(run, index, leading, right)
            if is_next_entry or _plainly_breaks(above, line, leading) or _is_first_line(run, index):
                yield start + index, None
            else:
                features = _spacing(run, index, leading) | _alignment(run, index, left, right, marked)
                yield start + index, features | _styles(above, line) | _wording(above, line)
        start += len(run)


def _is_under(above: Line, line: Line) -> bool:
    """Unlike the start of a text beside it."""
    return (
        line.y1 >= above.y0
        if shares_width(above, line)
        else line.y0 > above.baseline and starts_mid_sentence(line)
    )


def _plainly_runs_on(above: Line, line: Line, leading: Leadings, right: float) -> bool:
    """Whether a sentence goes on from a full line, in the same type and at the usual distance."""
    text, size = line.text, line.size
    return (
        text[0].islower()
        and text[:2].isalpha()
        and above.style == line.style
        and line.y1 - above.y1 < leading.get(size, 0) + _UNEVEN_LEADING * size
        and above.x1 > right - _RAGGED_EDGE * size
        and not LIST_MARKER.match(text)
    )


def _plainly_breaks(above: Line, line: Line, leading: Leadings) -> bool:
    """Whether there is a bullet, a contents entry, or extra space after a sentence or before other type."""
    end, size, pitch = above.text, line.size, line.y1 - above.y1
    is_entry = end[-1].isdigit() and ("...." in end or ". . ." in end)
    if is_entry or pitch > _FARTHEST * size or BULLET.match(line.text):
        return True
    if pitch <= leading.get(size, _USUAL_LEADING * size) + _CLEAR_SPACE * size or line.text[0].islower():
        return False
    return above.style != line.style or (size in leading and end[-1] in ".:" and not line.style.mono)


def _is_first_line(run: list[Line], index: int) -> bool:
    """Whether it alone is indented, after the end of a sentence, and runs on into the next line."""
    above, line, below = run[index - 1], run[index], run[min(index + 1, len(run) - 1)]
    is_indented = line.x0 - above.x0 > line.size / 2 > abs(below.x0 - above.x0)
    return is_indented and above.text.endswith(".") and starts_mid_sentence(below) and not line.style.mono


def _is_listed(run: list[Line], index: int, leading: Leadings, right: float) -> bool:
    """Whether it is one of three or more entries, one to a line, as in a list of who was present."""
    above, line = run[index - 1], run[index]
    has_room = not leading or above.x1 + line.first_word_width + _RAGGED_EDGE * line.size < right
    if not has_room or line.style.bold or line.size >= _TITLE_SIZE or _GOES_ON.search(above.text):
        return False
    alike = [
        other.text[0].isupper() and other.style == line.style and abs(other.x0 - line.x0) < 1
        for other in run[max(index - 2, 0) : index + 2]
    ]
    return sum(alike) > 2 and above.text[0].isupper() and line.text[0].isupper()


def _counts_on(marked: Line, above: Line, line: Line) -> bool:
    """Whether it is the next note, or a first subsection, as "Item 1" is of "Part I" and "2.1" of "2"."""
    if line.text[0] in NOTE_SIGNS:
        return marked.text[0] in NOTE_SIGNS and abs(line.x0 - marked.x0) < line.size
    if NAMED_SECTION.fullmatch(above.text.rstrip(".")):
        return NAMED_SECTION.match(line.text) is not None
    number = above.text.partition(" ")[0].rstrip(".")
    return number[:1].isdigit() and line.text.startswith((f"{number}.1 ", f"{number}.1. "))


def _spacing(run: list[Line], index: int, leading: Leadings) -> dict[str, float]:
    above, line = run[index - 1], run[index]
    size, pitch = line.size or 1, line.y1 - above.y1
    before = above.y1 - run[index - 2].y1 if index > 1 else None
    after = run[index + 1].y1 - line.y1 if index + 1 < len(run) else None
    near = run[max(index - 5, 0) : index + 5]
    tightest = min([low.y1 - high.y1 for high, low in pairwise(near) if low.size == line.size])
    usual = min([pitch / other for other, pitch in leading.items()]) if leading else 1.25
    return {
        "pitch": pitch / size,
        "pitch over its size's": (pitch - leading[size]) / size if size in leading else _UNKNOWN,
        "pitch over the page's": pitch / size - usual,
        "pitch over the last": _UNKNOWN if before is None else (pitch - before) / size,
        "pitch over the next": _UNKNOWN if after is None else (pitch - after) / size,
        "pitch over the tightest": (pitch - tightest) / size,
        "size over the page's": size / (min(leading) if leading else 10),
    }


def _alignment(
    run: list[Line], index: int, left: float, right: float, marked: Line | None
) -> dict[str, float]:
    above, line = run[index - 1], run[index]
    before, after = run[index - 2] if index > 1 else above, run[index + 1] if index + 1 < len(run) else line
    size = line.size or 1
    # A line ends by choice if the next one's first word would have fitted on it.
    needed = above.x1 + line.first_word_width
    return {
        "shift": (line.x0 - above.x0) / size,
        "last shift": _UNKNOWN if before is above else (above.x0 - before.x0) / size,
        "next shift": _UNKNOWN if after is line else (after.x0 - line.x0) / size,
        "shift from the marker": (line.x0 - marked.x0) / size if marked else _UNKNOWN,
        "shift of the centre": abs(above.x0 + above.x1 - line.x0 - line.x1) / size,
        "shift of the end": (line.x1 - above.x1) / size,
        "overlap": (min(line.x1, above.x1) - max(line.x0, above.x0)) / size,
        "indent": (line.x0 - left) / size,
        "indent above": (above.x0 - left) / size,
        "room in the column": (right - needed) / size,
        "room by the next line": (line.x1 - needed) / size,
        "room by its neighbours": (max(before.x1, line.x1, after.x1) - needed) / size,
        "short of the last line": _UNKNOWN if before is above else (before.x1 - above.x1) / size,
        "share filled": (needed - left) / max(right - left, 1),
        "width above": width_of(above) / size,
        "style of the last kept": before is not above and before.style == above.style,
        "style kept by the next": after is not line and after.style == line.style,
    }


def _styles(above: Line, line: Line) -> dict[str, float]:
    old, new = above.style, line.style
    return {
        "size change": new.size / (old.size or 1),
        "size difference": abs(new.size - old.size) / (max(new.size, old.size) or 1),
        "same style": old == new,
        "same font": old.font == new.font,
        "same colour": old.color == new.color,
        "bold above": old.bold,
        "bold": new.bold,
        "monospace above": old.mono,
        "monospace": new.mono,
        "plain share above": above.plain / len(above.text),
        "plain share": line.plain / len(line.text),
        "bold lead": line.lead if line.lead and line.spans[0].style.bold else 0,
        "capitals": line.text.isupper(),
    }


def _wording(above: Line, line: Line) -> dict[str, float]:
    end, text = above.text, line.text
    last_word = end.rpartition(" ")[2]
    return {
        "length above": len(end),
        "length": len(text),
        "ends a sentence": SENTENCE_END.search(end[-12:]) is not None,
        "ends in a comma or dash": end[-1] in ",-–&/\xad，、",
        "ends in a small word": len(last_word) if last_word.isalpha() and last_word.islower() else 0,
        "ends in a page number": ends_in_page_number(end) is not None,
        "next ends in a page number": ends_in_page_number(text) is not None,
        "next ends a sentence": SENTENCE_END.search(text[-12:]) is not None,
        "starts small": text[0].islower(),
        "starts with a capital": text[0].isupper(),
        "in brackets": text[0] == "(" and text[-1] == ")",
        "marker": LIST_MARKER.match(text) is not None,
        "marker above": LIST_MARKER.match(end) is not None,
        "numbered": _NUMBERED.match(text) is not None,
        "numbered above": _NUMBERED.match(end) is not None,
    }

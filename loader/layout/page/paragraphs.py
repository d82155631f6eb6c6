"""Groups the lines of a column into blocks. The model `break` decides where one ends."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import mode

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.forest import Features, forest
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
from pincite.loader.model.frames import Frame
from pincite.loader.text.sentences import SENTENCE_END

Leadings = dict[float, float]

# All in font sizes.
_USUAL_LEADING = 1.5  # at the most, where the page does not show it
_WIDEST_LEADING = 2.7
_FARTHEST = 4.0  # from line to line within a block
_PARAGRAPH_SPACE = 0.9  # more than the usual, at the end of a sentence
_CLEAR_SPACE = 0.45  # more than the usual, where the wording or the type shows a break too
_FULL_LINE = 15.0
_SIZE_CHANGE = 0.11
_UNKNOWN = -9.0  # stands for a distance to a line that is not there

_LABEL = 16  # characters
_MARKED = re.compile(f"{LIST_MARKER.pattern}|{NOTE_MARKER.pattern}")


def leadings(lines: list[Line]) -> dict[float, float]:
    """For each font size, the usual distance between the lines of a paragraph on this page."""
    pitches: defaultdict[float, list[float]] = defaultdict(list)
    for above, below in pairwise(lines):
        size, first = above.size, below.text[0]
        runs_on = first.isalpha() and not first.isupper() and above.x1 - above.x0 > 9 * size
        if runs_on and size == below.size and 0.8 < (pitch := below.y1 - above.y1) / size < _WIDEST_LEADING:
            pitches[size].append(round(pitch * 2) / 2)
    return {size: mode(own) for size, own in pitches.items()}


def paragraphs(lines: list[Line], leading: dict[float, float], frame: Frame) -> list[Block]:
    """`lines` go down, but may start again from the top for a text that stands beside the last."""
    if len(lines) == 1:
        return [text_block(lines, frame)]
    starts = [
        index
        for index, features in possible_breaks(lines, leading)
        if features is None or forest("break").log_odds(features) > 0
    ]
    edges = [0, *starts, len(lines)] if lines else []
    return [text_block(lines[start:stop], frame) for start, stop in pairwise(edges)]


def possible_breaks(lines: list[Line], leading: dict[float, float]) -> Iterator[tuple[int, Features | None]]:
    """Each line that may start a block, with its features; or with none, if it plainly does."""
    jumps = [index for index in range(1, len(lines)) if lines[index].y1 < lines[index - 1].y0]
    for start, stop in pairwise([0, *jumps, len(lines)] if lines else []):
        if start:
            yield start, None
        run = lines[start:stop]
        ends = sorted([line.x1 for line in run])
        left, right = min([line.x0 for line in run]), ends[len(ends) * 9 // 10]
        marked = None  # the latest line that starts with the marker of an item or a note
        for index, (above, line) in enumerate(pairwise(run), 1):
            if _MARKED.match(above.text):
                marked = above
            if (
                _are_apart(above, line, leading)
                or (marked and _is_next_item(marked, above, line))
                or (line.x0 > above.x0 and _is_indented(run, index))
            ):
                yield start + index, None
            elif _runs_on(above, line, leading, right) or _runs_on_widely(run, index, right):
                continue
            elif _is_set_off(above, line, leading):
                yield start + index, None
            else:
                features = _spacing(run, index, leading)
                features |= _alignment(run, index, left, right, marked)
                features |= _styles(above, line)
                features |= _wording(above, line)
                yield start + index, features


def _are_apart(above: Line, line: Line, leading: dict[float, float]) -> bool:
    end, text = above.text, line.text
    size = above.size if above.size > line.size else line.size
    is_ended = end[-1] in ".:" or text[0].isupper()
    farthest = leading[size] + _PARAGRAPH_SPACE * size if is_ended and size in leading else _FARTHEST * size
    return (
        line.y1 - above.y1 > farthest
        or abs(line.size - above.size) > _SIZE_CHANGE * size
        or ((line.x0 > above.x1 or line.x1 < above.x0) and not (line.style.mono and above.style.mono))
        or (not text[0].isascii() and BULLET.match(text) is not None)
        or (end[-1].isdigit() and ("...." in end or ". . ." in end))
        or ((len(end) < _LABEL or end[0].isdigit()) and _is_subsection_of(above, line))
    )


def _is_next_item(marked: Line, above: Line, line: Line) -> bool:
    """A note in line with the last, or a marker that stands out to the left of the text over it."""
    if marked.text[0] in NOTE_SIGNS and line.text[0] in NOTE_SIGNS:
        return abs(line.x0 - marked.x0) < line.size
    stands_out = line.x0 < above.x0 - line.size and line.x0 < marked.x0 + 2
    return stands_out and LIST_MARKER.match(line.text) is not None


def _is_indented(run: list[Line], index: int) -> bool:
    """Whether it alone is indented, after the end of a sentence: a paragraph's first line."""
    if not 1 < index < len(run) - 1 or run[index].x0 - run[index - 1].x0 < 0.6 * run[index].size:
        return False
    before, above, line, after = run[index - 2 : index + 2]
    is_flush = abs(before.x0 - above.x0) < 1 and abs(after.x0 - above.x0) < 1
    goes_on = after.text[0].islower() or line.x1 > before.x1 - line.size
    return is_flush and goes_on and above.text[-1] in ".!?" and not LIST_MARKER.match(after.text)


def _is_subsection_of(above: Line, line: Line) -> bool:
    """As "Item 1" is under "Part I", and "2.1 Settling" under "2 Treatment"."""
    if len(above.text) < _LABEL and NAMED_SECTION.fullmatch(above.text.rstrip(".")):
        return NAMED_SECTION.match(line.text) is not None
    number = above.text.partition(" ")[0].rstrip(".")
    return number[:1].isdigit() and line.text.startswith((f"{number}.1 ", f"{number}.1. "))


def _runs_on(above: Line, line: Line, leading: dict[float, float], right: float) -> bool:
    """The commonest case, a sentence that goes on from a full line, needs no model."""
    text, size = line.text, line.size
    if above.style != line.style or line.y1 - above.y1 >= leading.get(size, 0) + 0.15 * size:
        return False
    if text[0].islower() and text[:2].isalpha() and above.x1 > right - 4 * size:
        return not LIST_MARKER.match(text)
    is_full = above.x1 - above.x0 > _FULL_LINE * size and above.x1 + line.first_word_width > right
    return (
        is_full
        and (above.text[-1].islower() or above.text[-1] == ",")
        and abs(line.x0 - above.x0) < 0.3 * size
        and not (line.style.mono or line.lead or ends_in_page_number(above.text))
        and not (LIST_MARKER.match(text) or SECTION_NUMBER.match(text) or NAMED_SECTION.match(text))
    )


def _runs_on_widely(run: list[Line], index: int, right: float) -> bool:
    """So does a broken word, and a full line of text that is evenly but widely spaced, as references are."""
    above, line = run[index - 1], run[index]
    size, pitch, end = line.size, line.y1 - above.y1, above.text
    if pitch > _WIDEST_LEADING * size or above.style.bold != line.style.bold or line.style.mono:
        return False
    if end[-1] == "-" and end[-2:-1].isalpha() and line.text[0].islower():
        return True
    is_open = end[-1] == "," or (end[-1].isalpha() and line.x0 > above.x0 + size)  # a hanging indent
    if not (is_open and pitch > _USUAL_LEADING * size and above.x1 - above.x0 > 2 * _FULL_LINE * size):
        return False
    pitches = [low.y1 - high.y1 for high, low in pairwise(run[max(index - 3, 0) : index + 3])]
    is_even = sum(abs(other - pitch) < 0.1 * size for other in pitches) > 2
    is_full = above.x1 + line.first_word_width > right
    return is_even and is_full and not _MARKED.match(line.text)


def _is_set_off(above: Line, line: Line, leading: dict[float, float]) -> bool:
    """Nor does the next commonest: extra space, after a sentence or before other type."""
    size = line.size
    usual = leading.get(size, _USUAL_LEADING * size)
    if line.y1 - above.y1 <= usual + _CLEAR_SPACE * size or line.text[0].islower():
        return False
    return above.style != line.style or (size in leading and above.text[-1] in ".:" and not line.style.mono)


def _spacing(run: list[Line], index: int, leading: dict[float, float]) -> dict[str, float]:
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
        "indent": (line.x0 - left) / size,
        "indent above": (above.x0 - left) / size,
        "room in the column": (right - needed) / size,
        "room by the next line": (line.x1 - needed) / size,
        "room by its neighbours": (max(before.x1, line.x1, after.x1) - needed) / size,
        "short of the last line": _UNKNOWN if before is above else (before.x1 - above.x1) / size,
        "share filled": (needed - left) / max(right - left, 1),
        "width above": (above.x1 - above.x0) / size,
        "style of the last kept": before is not above and before.style == above.style,
        "style kept by the next": after is not line and after.style == line.style,
    }


def _styles(above: Line, line: Line) -> dict[str, float]:
    old, new = above.style, line.style
    return {
        "size change": new.size / (old.size or 1),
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
        "ends in a colon": end[-1] == ":",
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
        "numbered": (SECTION_NUMBER.match(text) or NAMED_SECTION.match(text)) is not None,
        "numbered above": (SECTION_NUMBER.match(end) or NAMED_SECTION.match(end)) is not None,
    }

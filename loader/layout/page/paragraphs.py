"""Groups the lines of a column into blocks."""

from collections import Counter, defaultdict
from itertools import pairwise

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import (
    BULLET,
    CAPTION,
    LEADER,
    LIST_MARKER,
    NOTE_SIGNS,
    SECTION_NUMBER,
    SOURCE_NOTE,
)
from pincite.loader.model.frames import Frame
from pincite.loader.text.sentences import SENTENCE_END

# All in font sizes.
_USUAL_LEADING = 1.4
_WIDEST_LEADING = 2.7
_PARAGRAPH_SPACE = 0.22
_INDENT = 0.6
_DEEPEST_INDENT = 8.0
_SIZE_CHANGE = 0.11

_DISPLAY_SIZE = 13  # points
_FULL_LINE = 60  # characters
_OPENERS = LIST_MARKER, SECTION_NUMBER, CAPTION, SOURCE_NOTE


def leadings(lines: list[Line]) -> dict[float, float]:
    """For each font size, the usual distance between the lines of a paragraph on this page."""
    pitches: defaultdict[float, Counter[float]] = defaultdict(Counter)
    for above, below in pairwise(lines):
        pitch, first = below.y1 - above.y1, below.text[0]
        runs_on = first.isalpha() and not first.isupper() and above.x1 - above.x0 > 9 * above.size
        if runs_on and above.size == below.size and 0.8 < pitch / above.size < _WIDEST_LEADING:
            pitches[above.size][round(pitch * 2) / 2] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in pitches.items()}


def paragraphs(lines: list[Line], leading: dict[float, float], frame: Frame) -> list[Block]:
    """`lines` go down, but may start again from the top for a text that stands beside the last."""
    starts = [index for index in range(1, len(lines)) if lines[index].y1 < lines[index - 1].y0]
    groups: list[list[Line]] = []
    for start, stop in pairwise([0, *starts, len(lines)] if lines else []):
        ends = sorted([line.x1 for line in lines[start:stop]])
        right = ends[len(ends) * 9 // 10]
        groups.append([lines[start]])
        for line in lines[start + 1 : stop]:
            if _starts_block(groups[-1], line, leading, right):
                groups.append([line])
            else:
                groups[-1].append(line)
    return [text_block(group, frame) for group in groups]


def _is_emphasised(line: Line) -> bool:
    return line.plain <= 0.08 * len(line.text)


def _starts_block(block: list[Line], line: Line, leading: dict[float, float], right: float) -> bool:
    above, text = block[-1], line.text
    size = max(above.size, line.size)
    is_code = line.style.mono and above.style.mono
    is_beside = not is_code and (line.x0 > above.x1 or line.x1 < above.x0)
    if is_beside or abs(line.size - above.size) > _SIZE_CHANGE * size:
        return True
    awaits_subtitle = size > _DISPLAY_SIZE and above.text[-1] == ":"
    ended = SENTENCE_END.search(above.text[-12:]) is not None and not awaits_subtitle
    runs_on = text[0].islower() and not ended and not (text[1:2] in ".) " and LIST_MARKER.match(text))
    may_wrap = (
        len(block) == 1
        and size not in leading
        and not ended
        and above.style == line.style
        and above.x1 > line.x1
    )
    slack = 0.6 if runs_on else 0.35 if may_wrap else _PARAGRAPH_SPACE
    if line.y1 - above.y1 > _usual_pitch(block, size, leading) + slack * size:
        return True
    if runs_on and above.style == line.style:
        return False
    # A line is short if the next one's first word would have fitted on it.
    word = line.first_word_width
    edge = max(line.x1, block[0].x1, block[-2].x1 if len(block) > 1 else right)
    if len(block) == 1 and above.x1 > line.x1 - word and len(above.text) > _FULL_LINE:
        edge = line.x1
    is_short = above.x1 + word + size < edge
    if above.style != line.style and _changes_style(block, line, is_short, runs_on):
        return True
    shift = (line.x0 - above.x0) / size
    if runs_on or (is_code and (is_short or abs(shift) > 1)):
        return False
    if _opens_item(block, line, after_end=ended or is_short):
        return True
    is_centred = abs(above.x0 + above.x1 - line.x0 - line.x1) < _INDENT * size
    if is_centred and text[0] == "(" and text[-1] == ")" and len(above.text) < _FULL_LINE:
        return True  # units, under a title
    if is_centred and abs(shift) > _INDENT:
        return ended and is_short
    if shift > _INDENT and (len(block) > 1 or is_short):
        return ended or is_short
    if shift < -_INDENT and (len(block) > 1 or shift < -_DEEPEST_INDENT):
        return True
    if is_short and not ended and (line.style.bold or size > _DISPLAY_SIZE):  # a title, broken by hand
        return above.x1 - above.x0 < 0.5 * (edge - above.x0) and size <= _DISPLAY_SIZE
    return is_short or (ended and line.lead > 0 and line.spans[0].style.bold and not above.style.bold)


def _usual_pitch(block: list[Line], size: float, leading: dict[float, float]) -> float:
    if len(block) > 1:
        return max(block[-1].y1 - block[-2].y1, min(leading.get(size, size), 1.25 * size))
    tightest = min((pitch / other for other, pitch in leading.items()), default=0)
    return leading.get(size) or max(_USUAL_LEADING, tightest) * size


def _opens_item(block: list[Line], line: Line, *, after_end: bool) -> bool:
    """Whether the line starts a list item, a note, a caption or an entry of a table of contents."""
    above, text = block[-1], line.text
    if BULLET.match(text) or (above.text[-1].isalnum() and LEADER.search(above.text)):
        return True
    is_note = text[0] in NOTE_SIGNS or (line.notes and text.startswith(line.notes[0]))
    if not (is_note or any(opener.match(text) for opener in _OPENERS)):
        return False
    hangs = len(block) > 1 and line.x0 < above.x0 - _INDENT * line.size
    return after_end or hangs or bool(LIST_MARKER.match(block[0].text) and abs(line.x0 - block[0].x0) < 3)


def _changes_style(block: list[Line], line: Line, is_short: bool, runs_on: bool) -> bool:
    """Whether the line looks different as a whole, and not just for some emphasised words."""
    above = block[-1]
    old, new = above.style, line.style
    if runs_on and not is_short:
        return False
    if abs(old.size - new.size) > 0.04 * new.size and (is_short or old.font != new.font):
        return True
    if old.bold and not new.bold and _is_emphasised(above) and not line.lead:
        return is_short or len(block) <= 2
    if new.bold and not old.bold and _is_emphasised(line):
        return is_short or SENTENCE_END.search(above.text) is not None
    if old.mono != new.mono:
        return is_short
    is_whole = len(block) == len(above.spans) == len(line.spans) == 1
    return is_whole and not runs_on and not old.italic and (old.color != new.color or old.font != new.font)

"""Groups the lines of a column into blocks."""

from collections import Counter, defaultdict
from itertools import pairwise

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.frames import Frame
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import (
    BULLET,
    CAPTION,
    LEADER,
    LIST_MARKER,
    SECTION_NUMBER,
    SENTENCE_END,
    SOURCE_NOTE,
)

# All in font sizes.
_USUAL_LEADING = 1.4
_WIDEST_LEADING = 2.7
_PARAGRAPH_SPACE = 0.22
_INDENT = 0.6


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
    if not lines:
        return []
    ends = sorted([line.x1 for line in lines])
    right = ends[len(ends) * 9 // 10]
    groups = [[lines[0]]]
    for line in lines[1:]:
        if _starts_block(groups[-1], line, leading, right):
            groups.append([line])
        else:
            groups[-1].append(line)
    return [text_block(group, frame) for group in groups]


def is_emphasised(line: Line) -> bool:
    return line.plain <= 0.08 * len(line.text)


def _starts_block(block: list[Line], line: Line, leading: dict[float, float], right: float) -> bool:
    above = block[-1]
    size = max(above.size, line.size)
    pitch = line.y1 - above.y1
    if (
        (line.x0 > above.x1 + 4 * size * line.style.mono)
        or line.x1 < above.x0 - 4 * size * line.style.mono
        or line.y1 < above.y0
        or abs(line.size - above.size) > 0.11 * size
    ):
        return True
    usual = leading.get(line.size) or max(
        _USUAL_LEADING * size, min((p / s for s, p in leading.items()), default=0) * size
    )
    if len(block) > 1:
        usual = max(above.y1 - block[-2].y1, min(usual, 1.25 * size))
    text = line.text
    ended = SENTENCE_END.search(above.text[-12:]) is not None
    runs_on = text[0].islower() and not ended and not (text[1:2] in ".) " and LIST_MARKER.match(text))
    if pitch > usual + (0.6 if runs_on else _PARAGRAPH_SPACE) * size:
        return True
    word = (line.x1 - line.x0) * (len(text.partition(" ")[0][:20]) + 1) / len(text)
    own_right = max(line.x1, block[0].x1, block[-2].x1 if len(block) > 1 else right)
    is_short = above.x1 + word + size < own_right
    if above.style != line.style and _changes_style(block, line, is_short, runs_on):
        return True
    if line.style.mono and above.style.mono and (is_short or abs(line.x0 - above.x0) > size):
        return False
    if runs_on:
        return False
    if BULLET.match(text) or (LEADER.search(above.text) and above.text[-1].isalnum()):
        return True
    if (
        LIST_MARKER.match(text)
        or SECTION_NUMBER.match(text)
        or CAPTION.match(text)
        or SOURCE_NOTE.match(text)
    ):
        hangs = line.x0 < above.x0 - _INDENT * size and len(block) > 1
        if (
            ended
            or is_short
            or hangs
            or (LIST_MARKER.match(block[0].text) and abs(line.x0 - block[0].x0) < 3)
        ):
            return True
    if abs(above.x0 + above.x1 - line.x0 - line.x1) < 0.6 * size < abs(above.x0 - line.x0) and not (
        ended and is_short
    ):
        return False  # centred
    shift = (line.x0 - above.x0) / size
    if shift > _INDENT and (len(block) > 1 or ended) and not (len(block) == 1 and not is_short):
        return ended or is_short
    if shift < -_INDENT and len(block) > 1:
        return True
    if (
        is_short
        and not ended
        and (line.style.bold or size > 13)
        and is_emphasised(line) == is_emphasised(above)
    ):
        return above.x1 - above.x0 < 0.5 * (own_right - above.x0) and size <= 13  # a title broken by hand
    return is_short or (ended and line.lead > 0 and line.spans[0].style.bold and not above.style.bold)


def _changes_style(block: list[Line], line: Line, is_short: bool, runs_on: bool) -> bool:
    above = block[-1]
    old, new = above.style, line.style
    if runs_on and not is_short:
        return False
    if abs(old.size - new.size) > 0.04 * new.size and (is_short or old.font != new.font):
        return True
    if old.bold != new.bold:
        bold, other = (above, line) if old.bold else (line, above)
        if is_emphasised(bold) and not (other is line and line.lead):
            return (
                is_short or len(block) <= 2 if old.bold else is_short or bool(SENTENCE_END.search(above.text))
            )
    if old.mono != new.mono:
        return is_short
    differs = old.color != new.color or old.font != new.font
    return (
        differs
        and not runs_on
        and len(block) == 1
        and len(above.spans) == 1
        and len(line.spans) == 1
        and not old.italic
    )

"""Makes cells of a row's lines: cuts a line that holds two, and joins a sign to its number."""

import math
import re
from itertools import pairwise

from pincite.loader.layout.lines import Line, compose, merge, words
from pincite.loader.layout.patterns import BULLET, LEADER, ONLY_MARKER
from pincite.loader.layout.ruling_lines import Rule, between, level_with
from pincite.loader.model.frames import middle_y
from pincite.loader.model.numbers import CURRENCY, NUMBER
from pincite.loader.model.page_content import Span
from pincite.loader.model.thresholds import CELL_GAP, SCRIPT_SIZE
from pincite.loader.text.cutting import cut_with_spaces

_SIGNS = frozenset(CURRENCY)
_SIGN_OR_SPACE = f"{CURRENCY} "
_CLOSERS = frozenset({")", "%", ")%", "%)", "*", "**", "***"})
_NUMBER_ENDS = frozenset("0123456789)%-–—")
_NOTE_MARK = re.compile(r"(?:\(\w\) ?)+")
_DOT_OR_SPACE = ".·… "
_LEADING_DOTS = r"(?:\.\.|…|(?<![^ ])[.·](?![^ ]))[.·… ]*"
_DOTS = re.compile(_LEADING_DOTS)
_WORDS_OR_DOTS = re.compile(rf"{_LEADING_DOTS}|[^ ](?:(?! ?{_LEADING_DOTS}).)*")

# In font sizes.
_AT_A_RULE = 0.4  # the places of words are only estimated
_THOUSANDS_GAP = 0.45
_NOTE_GAP = 1.0
_CLOSER_GAP = 2.0
_BULLET_GAP = 3.0


def cells_in(row: list[Line], column_rules: list[Rule]) -> list[Line]:
    """The row's cells. It has none if it is only dots."""
    verticals = level_with(column_rules, middle_y(row[0])) if column_rules else []
    pieces: list[Line] = []
    for line in row:
        text = line.text
        if (".." in text or ". . ." in text or "…" in text) and LEADER.search(text):
            pieces += [piece for part in _without_leaders(line) for piece in _split(part, verticals)]
        elif " " in text:
            pieces += _split(line, verticals)
        else:
            pieces.append(line)
    return _joined(pieces, verticals)


def _without_leaders(line: Line) -> list[Line]:
    """What stands before and after the dots that lead the eye along a row."""
    parts: list[list[Span]] = [[]]
    for span in line.spans:
        has_dots = _DOTS.search(span.text) is not None and span.text.strip(_DOT_OR_SPACE)
        for piece in cut_with_spaces(span, _WORDS_OR_DOTS) if has_dots else [span]:
            if piece.text.strip(_DOT_OR_SPACE) or (piece.text == " " and parts[-1]):
                parts[-1].append(piece)
            elif parts[-1]:
                parts.append([])
    merged = [compose(part, line.order, line.mirrored) for part in parts if part]
    for led in merged[: len(parts) - 1]:
        led.is_led = True
    return merged


def _split(line: Line, verticals: list[Rule]) -> list[Line]:
    """Cuts a line at wide gaps, at vertical rules and between numbers. Few lines have any."""
    starts = _after_wide_gaps(line) if len(line.spans) > 1 else ()
    is_ruled = between(verticals, line.x0 + 2, line.x1 - 2)
    if not (starts or is_ruled or _ends_in_numbers(line.text)):
        return [line]
    parts = words(line)
    groups = [parts[:1]]
    for left, right in pairwise(parts):
        is_last_sign = right is parts[-1] and right.text in _SIGNS  # it is that of the next column
        if right.x0 in starts or is_last_sign or _parted(left, right, verticals) or _are_numbers(left, right):
            groups.append([])
        groups[-1].append(right)
    return [line] if len(groups) == 1 else list(map(merge, groups))


def _after_wide_gaps(line: Line) -> set[float]:
    """Where text starts after a gap that is too wide for a space, unless all spaces are stretched as wide."""
    widest = CELL_GAP * line.size
    starts = {
        right.x0
        for left, right in pairwise(line.spans)
        if right.x0 - left.x1 > widest
        and " " not in (left.text, right.text)
        and not ONLY_MARKER.fullmatch(left.text)
    }
    is_stretched = len(starts) > 1 and 2 * len(starts) > line.text.count(" ")
    return set() if is_stretched or line.style.mono else starts


def _ends_in_numbers(text: str) -> bool:
    start, _, last = text.rpartition(" ")
    return last in _SIGNS or (
        start.rstrip(_SIGN_OR_SPACE)[-1:] in _NUMBER_ENDS and bool(NUMBER.fullmatch(last))
    )


def _are_numbers(left: Line, right: Line) -> bool:
    """Whether they are two, as opposed to one figure with a space in it: "12 500", "3 - 5", "4.1 (0.2)"."""
    if not NUMBER.fullmatch(left.text) or left.text[-1] in ",-–" or right.text in "-–":
        return False
    both_decimal = "." in left.text and "." in right.text and right.text[0] != "("
    is_apart = both_decimal or right.x0 - left.x1 > _THOUSANDS_GAP * left.size
    return right.text[0] in _SIGNS or (is_apart and NUMBER.fullmatch(right.text) is not None)


def _parted(left: Line, right: Line, verticals: list[Rule]) -> bool:
    slack = _AT_A_RULE * left.size
    return bool(between(verticals, min(left.x1, right.x0) - slack, right.x0 + slack))


def _joined(pieces: list[Line], verticals: list[Rule]) -> list[Line]:
    cells = pieces[:1]
    for right in pieces[1:]:
        left = cells[-1]
        if right.text in _SIGNS:
            is_one = left.text[-1] in _NUMBER_ENDS and _signs_trail(pieces)
        elif left.text in _SIGNS:
            is_one = NUMBER.fullmatch(right.text) is not None
        else:
            gap = (right.x0 - left.x1) / left.size
            is_one = gap < _BULLET_GAP and gap < _widest_space(left, right)
        if is_one and not _parted(left, right, verticals):
            cells[-1] = merge([left, right])
        else:
            cells.append(right)
    return cells


def _signs_trail(pieces: list[Line]) -> bool:
    """Whether the row's currency signs stand after their numbers. If so, no number follows the last."""
    index = len(pieces) - 1
    while pieces[index].text not in _SIGNS:
        index -= 1
    before, sign, *after = pieces[index - 1 : index + 2]
    if not (after and NUMBER.fullmatch(after[0].text)):
        return True
    return sign.text == "€" and sign.x0 - before.x1 < min(CELL_GAP * sign.size, after[0].x0 - sign.x1)


def _widest_space(left: Line, right: Line) -> float:
    """How many font sizes the two may stand apart in one cell."""
    if right.text in _CLOSERS and left.text[-1] in _NUMBER_ENDS:
        return _CLOSER_GAP
    if right.size < SCRIPT_SIZE * left.size and _NOTE_MARK.fullmatch(right.text):
        return _NOTE_GAP
    if len(left.text) == 1 and BULLET.match(left.text) and len(right.text) > 3:
        return _BULLET_GAP
    was_cut = right.order == left.order
    return -math.inf if was_cut or NUMBER.fullmatch(right.text) else CELL_GAP

"""Parts of a line that are set apart from it: drop caps, spaced letters, drawn bullets, upright CJK."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

from pincite.loader.layout.lines import Line, compose, merge
from pincite.loader.model.frames import BY_TOP, joined_text, middle_y, runs_of, width_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import Shape, Span
from pincite.loader.text.scripts import CJK

# All in font sizes.
_DROP_CAP = 2.0
_SMALLEST_BULLET, _LARGEST_BULLET = 0.2, 0.6
_BULLET_REACH = 2.2
_WIDEST_SPACING = 1.8  # between the letters of a title, or the dots of a leader

_FEWEST_SPACED = 4  # letters or dots in a row, or glyphs in a column
_FEWEST_TYPED = 12  # words
_TYPED = 0.7, 1.6  # the room for a letter, against the usual; two spaces may follow a word
_MOST_LEVEL_DOTS = 3  # more are the marks of a chart
_CJK_GLYPH = re.compile(f"[{CJK}]")


def with_vertical_columns(spans: list[Span]) -> list[Span]:
    """The spans, with CJK glyphs that were set one under another, in a font meant for rows, running down."""
    if not _CJK_GLYPH.search("".join([span.text for span in spans if len(span.text) == 1])):
        return spans
    return [
        replace(span, rotation=1, x0=run[0].x0, x1=run[0].x1) if len(run) >= _FEWEST_SPACED else span
        for run in runs_of(spans, _is_glyph_under)
        for span in run
    ]


def _is_glyph_under(above: Span, span: Span) -> bool:
    size = span.style.size
    is_under = abs(span.x0 - above.x0) < 0.7 * size and 0.3 * size < span.y0 - above.y0 < 1.35 * size
    return is_under and all(
        _CJK_GLYPH.fullmatch(glyph.text) and not glyph.rotation for glyph in (above, span)
    )


def join_ornaments(lines: list[Line], shapes: list[Shape]) -> list[Line]:
    lines = _with_typed_words_joined(lines)
    if short := [line for line in lines if len(line.text) == 1]:
        lines = _with_drop_caps(_with_spacing_closed(lines), short)
    _add_drawn_bullets(lines, shapes)
    return lines


def _with_typed_words_joined(lines: list[Line]) -> list[Line]:
    """Old OCR puts narrow words where a typewriter's wide ones start, so that each comes as a line."""
    pitches = [_pitch(*pair) for pair in pairwise(lines) if pair[0].text.isalpha() and pair[1].text.islower()]
    if len(pitches) < max(_FEWEST_TYPED, len(lines) / 3):
        return lines
    usual = median(pitches)
    runs = runs_of(lines, lambda left, right: _TYPED[0] * usual < _pitch(left, right) < _TYPED[1] * usual)
    is_even = 2 * sum(abs(pitch - usual) < 0.1 * usual for pitch in pitches) > len(pitches)
    return list(map(merge, runs)) if is_even else lines


def _pitch(word: Line, following: Line) -> float:
    """The room for each of its letters and a space; none if the next is on another line."""
    return (
        (following.x0 - word.x0) / (len(word.text) + 1) if abs(word.y1 - following.y1) < word.size / 2 else 0
    )


def _with_spacing_closed(lines: list[Line]) -> list[Line]:
    """Joins letters that are spaced so widely that each came as a line, and drops such a leader's dots."""
    closed: list[Line] = []
    has_leaders = False
    for run in runs_of(lines, _is_next_sign):
        text = joined_text(run, "") if len(run) >= _FEWEST_SPACED else ""
        closed += [merge(run)] if text.isalpha() and len(text) <= 1.5 * len(run) else run
        has_leaders |= "...." in text
    return [line for line in closed if line.text.strip(". ")] if has_leaders else closed


def _is_next_sign(left: Line, right: Line) -> bool:
    are_signs = len(left.text) < 3 and len(right.text) < 3 and left.y1 == right.y1
    return are_signs and 0 < right.x0 - left.x1 < _WIDEST_SPACING * left.size


def _with_drop_caps(lines: list[Line], letters: list[Line]) -> list[Line]:
    """Makes each the first letter of the top line beside it."""
    nearby, joined = Nearby(lines), set()
    for cap in filter(lambda letter: letter.text.isupper(), letters):
        near = nearby.touching(cap.x1, cap.y0, cap.x1 + cap.size, cap.y1)
        beside = [line for line in near if _is_indented_by(cap, line)]
        if len(beside) > 1 and cap in near:  # else it is now part of a spaced title
            first = min(beside, key=BY_TOP)
            _prefix(first, cap.text, cap.x0, first.x0)
            for line in beside:
                line.x0 = cap.x0
            joined.add(cap)
    return [line for line in lines if line not in joined]


def _is_indented_by(cap: Line, line: Line) -> bool:
    return cap.size > _DROP_CAP * line.size and -3 < line.x0 - cap.x1 < 1.5 * line.size


def _prefix(line: Line, text: str, x0: float, x1: float) -> None:
    prefix = Span(text, x0, line.y0, x1, line.y1, line.style, 0, line.tag)
    whole = compose([prefix, *line.spans], line.order, line.mirrored)
    line.text, line.x0, line.spans = whole.text, x0, whole.spans
    line.plain, line.lead = whole.plain, whole.lead


def _add_drawn_bullets(lines: list[Line], shapes: list[Shape]) -> None:
    """Browsers and design tools draw their bullets as paths."""
    dots = [s for s in shapes if 1.5 < width_of(s) < 9 and abs(width_of(s) - s.y1 + s.y0) < 0.6]
    if not dots or len(dots) > 2 * len(lines):
        return
    nearby = Nearby(dots)
    for line in lines:
        size, middle = line.size, middle_y(line)
        level = nearby.touching(line.x0 - 30 * size, middle, line.x1 + 30 * size, middle + 0.2 * size)
        for dot in level if len(level) <= _MOST_LEVEL_DOTS and len(line.text) > 2 else ():
            is_small = _SMALLEST_BULLET < width_of(dot) / size < _LARGEST_BULLET
            if is_small and 0.15 < (line.x0 - dot.x1) / size < _BULLET_REACH:
                _prefix(line, "•", dot.x0, dot.x1)
                break

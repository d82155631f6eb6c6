"""Parts of a line that are set apart from it: drop caps, spaced letters, drawn bullets, upright CJK."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median_high

from pincite.loader.layout.by_height import ByHeight
from pincite.loader.layout.lines import Line, compose, merge
from pincite.loader.layout.page.small_capitals import close_small_capitals
from pincite.loader.model.page_content import Shape, Span
from pincite.loader.text.scripts import CJK

# All in font sizes.
_DROP_CAP = 2.0
_BULLET_SIZES = 0.2, 0.6
_BULLET_REACH = 2.2
_WIDEST_LETTER_GAP = 1.8
_WIDEST_DOT_GAP = 1.6

_FEWEST_DOTS = 12
_FEWEST_LETTERS = 4
_CJK_GLYPH = re.compile(f"[{CJK}]")
_FEWEST_IN_A_COLUMN = 4


def with_vertical_columns(spans: list[Span]) -> list[Span]:
    """The spans, with CJK glyphs that were set one under another, in a font meant for rows, running down."""
    if not _CJK_GLYPH.search("".join([span.text for span in spans if len(span.text) == 1])):
        return spans
    turned: dict[int, Span] = {}  # by the id of the glyph
    run: list[Span] = []
    for span in [*spans, None]:
        is_glyph = span and not span.rotation and len(span.text) == 1 and _CJK_GLYPH.match(span.text)
        if (
            span
            and is_glyph
            and run
            and abs(span.x0 - run[-1].x0) < 0.7 * span.style.size
            and 0.3 < (span.y0 - run[-1].y0) / span.style.size < 1.35
        ):
            run.append(span)
            continue
        for glyph in run if len(run) >= _FEWEST_IN_A_COLUMN else ():
            turned[id(glyph)] = replace(glyph, rotation=1, x0=run[0].x0, x1=run[0].x1)
        run = [span] if span and is_glyph else []
    return [turned.get(id(span), span) for span in spans] if turned else spans


def join_ornaments(lines: list[Line], shapes: list[Shape]) -> list[Line]:
    lines = _with_spaced_letters(_without_spaced_dots(lines))
    lines = [close_small_capitals(line) if len(line.spans) > 2 else line for line in lines]
    lines = _with_drop_caps(lines)
    _add_drawn_bullets(lines, shapes)
    return lines


def _with_drop_caps(lines: list[Line]) -> list[Line]:
    """Makes each the first letter of the top line beside it."""
    capitals = [line for line in lines if len(line.text) == 1 and line.text.isupper()]
    smallest = min([line.size for line in lines]) if capitals else 0
    if not (capitals := [line for line in capitals if line.size > _DROP_CAP * smallest]):
        return lines
    by_height = ByHeight(lines)
    joined = set()
    for cap in capitals:
        beside = [
            line
            for line in by_height.between(cap.y0 - cap.size, cap.y1 + cap.size)
            if cap.size > _DROP_CAP * line.size
            and cap.y0 < line.y1 < cap.y1 + line.size
            and -3 < line.x0 - cap.x1 < 1.5 * line.size
        ]
        if len(beside) >= 2:
            first = min(beside, key=lambda line: line.y0)
            _prefix(first, cap.text, cap.x0, first.x0)
            for line in beside:
                line.x0 = cap.x0
            joined.add(cap)
    return [line for line in lines if line not in joined]


def _prefix(line: Line, text: str, x0: float, x1: float) -> None:
    prefix = Span(text, x0, line.y0, x1, line.y1, line.style, 0, line.tag)
    whole = compose([prefix, *line.spans], line.order, line.mirrored)
    line.text, line.x0, line.spans = whole.text, x0, whole.spans
    line.plain, line.lead = whole.plain, whole.lead


def _without_spaced_dots(lines: list[Line]) -> list[Line]:
    """Leaders whose dots are so far apart that each came as a line, as in tax forms, would make columns."""
    dots = {line for line in lines if line.text[0] == "." and not line.text.strip(". ")}
    if len(dots) < _FEWEST_DOTS:
        return lines
    close = (
        a
        for a, b in pairwise(lines)
        if a in dots and b in dots and 0 < b.x0 - a.x1 < _WIDEST_DOT_GAP * a.size
    )
    if sum(1 for _ in close) < len(dots) / 2:
        return lines
    return [line for line in lines if line not in dots]


def _with_spaced_letters(lines: list[Line]) -> list[Line]:
    """Joins the letters of a title that are spaced so widely that each came as a line."""
    letters = {line for line in lines if len(line.text) < 3 and line.text.isalpha()}
    if len(letters) < _FEWEST_LETTERS:
        return lines
    joined: list[Line] = []
    for level, group in groupby(lines, key=lambda line: line in letters and line.y1):
        run = list(group)
        gaps = [(right.x0 - left.x1) / left.size for left, right in pairwise(run)] if level else []
        is_word = (
            len(gaps) + 1 >= _FEWEST_LETTERS and min(gaps) > 0 and median_high(gaps) < _WIDEST_LETTER_GAP
        )
        are_letters = is_word and 2 * sum(len(line.text) == 1 for line in run) >= len(run)
        joined += [merge(run)] if are_letters else run
    return joined


def _add_drawn_bullets(lines: list[Line], shapes: list[Shape]) -> None:
    """Browsers and design tools draw their bullets as paths."""
    dots = [s for s in shapes if 1.5 < s.x1 - s.x0 < 9 and abs(s.x1 - s.x0 - s.y1 + s.y0) < 0.6]
    if not dots or len(dots) > 2 * len(lines):
        return
    dots.sort(key=lambda dot: dot.y0)
    tops = [dot.y0 for dot in dots]
    for line in lines:
        level = dots[
            bisect_left(tops, line.y0 + 0.1 * line.size) : bisect_left(tops, line.y1 - 0.3 * line.size)
        ]
        for dot in level if len(level) < 4 and len(line.text) > 2 else ():
            is_small = _BULLET_SIZES[0] < (dot.x1 - dot.x0) / line.size < _BULLET_SIZES[1]
            if is_small and 0.15 < (line.x0 - dot.x1) / line.size < _BULLET_REACH:
                _prefix(line, "•", dot.x0, dot.x1)
                break

"""Reads the short rules that belong to the text: an underscore, a line that strikes out, a fraction's bar."""

from more_itertools import partition

from pincite.loader.layout.lines import Line, compose
from pincite.loader.layout.page.marking import Marking
from pincite.loader.model.frames import (
    around,
    gap_between,
    height_of,
    joined_text,
    middle_x,
    middle_y,
    width_of,
)
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import DESCENT, WHITE, Shape, Span
from pincite.loader.text.widths import offsets_in

# In points.
_THICKEST = 2.0
_LONGEST_UNDERSCORE = 9.0
_SHORTEST_STRIKE = 8.0  # unless it is just as long as its text
_EXACT = 1.0
_MOST_SHORT_RULES = 500  # a page with more has dashed lines
# In font sizes.
_UNDERSCORE_DROPS = -0.12, 0.02  # from the baseline
_UNDERSCORE_WIDTH = 0.6
_TOUCHING = 0.15
_OFF_THE_SPACE = 0.8  # a space's place within its span is an estimate
_OFF_CENTRE = 0.5
_OVERHANG = 0.75  # of a fraction's bar beyond its wider part
_STRIKE_DEPTHS = 0.4, 0.66  # from the top of the line

_STRUCK_SHARE = 0.9  # of a line's length that must run through text
_MOST_DIGITS = 3


def read_rules(page: Marking) -> None:
    rules = [s for s in page.content.shapes if height_of(s) <= _THICKEST < width_of(s) and s.is_rect]
    if not rules:
        return
    short = {rule for rule in rules if width_of(rule) < _LONGEST_UNDERSCORE}
    if len(short) > _MOST_SHORT_RULES:
        short = set()
    # Most rules run between lines of text, which their height alone shows.
    middles = {round(middle_y(span)) for span in page.content.spans}
    heights = {middle + step for middle in middles for step in range(-1, 4)}
    for rule in rules:
        if rule in short or round(middle_y(rule)) in heights:
            _read_rule(page, rule)


def _read_rule(page: Marking, rule: Shape) -> None:
    words = page.beside(rule, 1)
    if words and (_underscore(page, rule) or _strike(page, rule, words) or _fraction(page, rule, words)):
        page.used.add(rule)


def _underscore(page: Marking, rule: Shape) -> bool:
    """TeX's text fonts have none, so it draws a rule on the baseline, in a space or right beside a word."""
    level = [span for span in page.level_with(rule) if _is_on_baseline(rule, span)]
    if not (word := min(level, key=lambda span: gap_between(span, rule), default=None)):
        return False
    x, size = middle_x(rule), word.style.size
    if not word.x0 < x < word.x1:
        reach = _TOUCHING + (_UNDERSCORE_WIDTH if word.style.mono else 0)  # as in "__init__"
        if is_beside := gap_between(word, rule) < reach * size:
            page.put("_", rule, word)
        return is_beside
    own, offsets = page.parts_of(word)[0], offsets_in(word)
    spaces = (at for at, character in enumerate(own.text) if character == " ")
    distance, at = min(((abs(word.x0 + offsets[at] - rule.x0), at) for at in spaces), default=(size, 0))
    if is_in_space := distance < _OFF_THE_SPACE * size:
        own.text = f"{own.text[:at]}_{own.text[at + 1 :]}"
    return is_in_space


def _is_on_baseline(rule: Shape, span: Span) -> bool:
    size = span.style.size
    drop = rule.y0 - span.y1 + DESCENT * size
    is_own = width_of(rule) < _UNDERSCORE_WIDTH * size and rule.color & WHITE == span.style.color
    return is_own and _UNDERSCORE_DROPS[0] * size <= drop <= _UNDERSCORE_DROPS[1] * size and not span.formula


def _strike(page: Marking, rule: Shape, words: list[Span]) -> bool:
    """It runs through text and no further: in that text's colour, or just from one letter to another."""
    under = [span for span in words if _runs_through(rule, span)]
    length = width_of(rule)
    if sum(min(span.x1, rule.x1) - max(span.x0, rule.x0) for span in under) <= _STRUCK_SHARE * length:
        return False
    area, text = (
        Rect(rule.x0, under[0].y0, rule.x1, under[0].y1),
        joined_text(under, "").strip(),
    )
    is_alike = all(span.style.color == rule.color & WHITE for span in under)
    is_plain = is_alike and length > _SHORTEST_STRIKE and len(text) > 1
    if is_struck := is_plain or (any(map(str.isalnum, text)) and _fits_letters(page, area)):
        page.struck.append(area)
    return is_struck


def _runs_through(rule: Shape, span: Span) -> bool:
    depth = (middle_y(rule) - span.y0) / span.style.size
    return _STRIKE_DEPTHS[0] < depth < _STRIKE_DEPTHS[1] and gap_between(span, rule) < -1


def _fits_letters(page: Marking, area: Rect) -> bool:
    if not (letters := page.glyphs.inside(area)):
        return False
    left, _, right, _ = around(letters)
    return abs(left - area.x0) + abs(right - area.x1) < _EXACT


def _fraction(page: Marking, bar: Shape, words: list[Span]) -> bool:
    """It is as wide as the two parts that are centred over and under it."""
    words = [word for word in words if gap_between(word, bar) > -1]
    if not words:
        return False
    size = words[0].style.size
    inked = [s for s in page.level_with(bar, size / 2) if gap_between(s, bar) < -1 and s.text.strip()]
    parts = [list(part) for part in partition(lambda span: middle_y(span) > bar.y0, inked)]
    if not all(parts):
        return False
    top, bottom = (compose(part, 0, False) for part in parts)
    margins = [(part.x0 - bar.x0, bar.x1 - part.x1) for part in (top, bottom)]
    is_centred = all(abs(left - right) < _OFF_CENTRE * size for left, right in margins)
    fits = is_centred and -_TOUCHING < min(left for left, _ in margins) / size < _OVERHANG
    if not (text := _quotient(top, bottom, page.level_with(bar)) if fits else ""):
        return False
    for span in inked:
        page.parts_of(span).clear()
    page.put(f" {text}", bar, words[0])
    return True


def _quotient(top: Line, bottom: Line, level: list[Span]) -> str:
    """Small numbers become "3/4" in any line; other parts "(a b) / (c d)" in a line with an equals sign."""
    texts = top.text, bottom.text
    if all(text.isdecimal() and len(text) <= _MOST_DIGITS for text in texts):
        return "/".join(texts)
    if any("=" in span.text for span in level) and not any(span.formula for span in top.spans + bottom.spans):
        return " / ".join(text if text.isalnum() else f"({text})" for text in texts)
    return ""

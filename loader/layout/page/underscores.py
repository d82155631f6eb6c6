"""TeX's text fonts have no underscore, so it draws one as a short rule. This makes it a character again."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from pincite.loader.model.page_content import DESCENT, PageContent, Shape, Span
from pincite.loader.text.widths import advances, offsets_in

_WIDEST, _THICKEST = 9.0, 1.5  # points
_MOST_RULES = 500  # a page with more has dashed lines


def with_drawn_underscores(content: PageContent) -> PageContent:
    """The page with "_" for each short rule that lies on a baseline, in a gap right beside a word."""
    rules = [s for s in content.shapes if s.y1 - s.y0 < _THICKEST < s.x1 - s.x0 < _WIDEST and s.is_rect]
    if not 0 < len(rules) < _MOST_RULES:
        return content
    rules.sort(key=lambda rule: rule.y0)
    tops = [rule.y0 for rule in rules]
    spans: list[Span] = []
    used: set[Shape] = set()
    for span, following in zip(content.spans, [*content.spans[1:], None], strict=False):
        size = span.style.size
        baseline = span.y1 - DESCENT * size
        level = rules[bisect_left(tops, baseline - 0.12 * size) : bisect_right(tops, baseline + 0.02 * size)]
        for rule in _outwards(level, span.x0) if level and not (span.rotation or span.formula) else ():
            is_own = (
                rule not in used
                and rule.x1 - rule.x0 < 0.6 * size
                and rule.color & 0xFFFFFF == span.style.color
            )
            if is_own and (mended := _with_underscore(span, rule, following)):
                span = mended
                used.add(rule)
        spans.append(span)
    return (
        replace(content, spans=spans, shapes=[s for s in content.shapes if s not in used])
        if used
        else content
    )


def _outwards(rules: list[Shape], x: float) -> list[Shape]:
    """The nearest first, as several in a row each touch the word only once the one before is part of it."""
    return sorted(rules, key=lambda rule: abs(rule.x0 - x))


def _with_underscore(span: Span, rule: Shape, following: Span | None) -> Span | None:
    middle, size = (rule.x0 + rule.x1) / 2, span.style.size
    if span.x0 < middle < span.x1 and " " in span.text:
        offsets = offsets_in(span, advances)
        spaces = (index for index, character in enumerate(span.text) if character == " ")
        distances = {at: abs(span.x0 + (offsets[at] + offsets[at + 1]) / 2 - middle) for at in spaces}
        at = min(distances, key=distances.__getitem__)
        return (
            replace(span, text=f"{span.text[:at]}_{span.text[at + 1 :]}")
            if distances[at] < 0.8 * size
            else None
        )
    is_free = (
        following is None
        or not following.x0 < middle < following.x1
        or abs(following.y1 - span.y1) > size / 2
    )
    if is_free and abs(rule.x0 - span.x1) < 0.15 * size and span.text.strip():
        return replace(span, text=span.text + "_", x1=rule.x1)
    if abs(span.x0 - rule.x1) < 0.15 * size and span.style.mono and span.text[:1].strip():
        return replace(span, text="_" + span.text, x0=rule.x0)
    return None

"""Cuts a span into parts, each with its estimated place on the page."""

import re
from dataclasses import replace

from pincite.loader.model.frames import Frame, width_of
from pincite.loader.model.page_content import SLANTED, Span
from pincite.loader.text.cleaning import clean
from pincite.loader.text.widths import offsets_in

Offsets = list[float] | dict[int, float]  # from a span's left edge, by the index of a character

_PHRASE = re.compile(r"[^ ]+(?: {1,2}[^ ]+)*")
_SPACE = 0.26  # font sizes
_FEW_SPACES = 3


def cut(span: Span, pattern: re.Pattern[str]) -> list[Span]:
    """The parts of a span that match, in any direction of writing, placed by the widths of a like font."""
    if span.rotation == SLANTED or not span.text:
        return [span]
    if span.rotation:
        frame = Frame(0, 0, 0, span.rotation)
        return frame.leave_spans(cut(frame.enter_spans([span])[0], pattern))
    offsets = offsets_in(span)
    return [_part(span, match, offsets) for match in pattern.finditer(span.text)]


def cut_with_spaces(span: Span, pattern: re.Pattern[str]) -> list[Span]:
    """For layout analysis: the parts of a level span that match, with a " " span where each space was."""
    matches = list(pattern.finditer(span.text))
    (first, last), length, width = matches[0].span(), len(span.text), width_of(span)
    offsets: Offsets
    if len(matches) == 1 and length - last + first <= _FEW_SPACES and not span.style.mono:
        space = min(_SPACE * span.style.size, width / length)  # as with most; measuring each letter is slow
        offsets = {first: first * space, last: width - (length - last) * space}
    else:
        offsets = offsets_in(span)
    parts = []
    for match in matches:
        part = _part(span, match, offsets)
        parts += [_space_before(part.x0, span), part] if match.start() else [part]
    return parts if match.end() == length else [*parts, _space_before(part.x1, span)]


def without_padding(spans: list[Span]) -> list[Span]:
    """The spans cleaned, with their runs of spaces as " " spans, so that they hide no gap."""
    parts = []
    for span in spans:
        text = span.text
        if text != " " and not span.formula:
            text = " " if (text := clean(text)).isspace() else text
            if text != span.text:
                span = replace(span, text=text)
        if len(text) > 1 and (text[0] == " " or text[-1] == " " or "   " in text):
            parts += cut_with_spaces(span, _PHRASE)
        elif text:
            parts.append(span)
    return parts


def _space_before(x: float, span: Span) -> Span:
    return Span(" ", x - 0.1, span.y0, x, span.y1, span.style)


def _part(span: Span, match: re.Match[str], offsets: Offsets) -> Span:
    start, end = match.span()
    x0, x1 = span.x0 + offsets[start], span.x0 + offsets[end]
    part = Span(match[0], x0, span.y0, x1, span.y1, span.style, span.rotation, span.tag)
    if span.opens_strike or span.closes_strike:
        part.opens_strike = span.opens_strike and not span.text[:start].strip()
        part.closes_strike = span.closes_strike and not span.text[end:].strip()
    return part

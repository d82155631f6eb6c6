"""Cuts a span into parts, each with its estimated place on the page."""

import re
from collections.abc import Mapping, Sequence

from pincite.loader.model.frames import Frame
from pincite.loader.model.page_content import SLANTED, Span
from pincite.loader.text.cleaning import clean
from pincite.loader.text.widths import advances, offsets_in

_PHRASE = re.compile(r"[^ ]+(?: {1,2}[^ ]+)*")


def cut(span: Span, pattern: re.Pattern[str]) -> list[Span]:
    """The parts of a span that match, in any direction of writing, placed by the widths of a like font."""
    if span.rotation == SLANTED or not span.text:
        return [span]
    if span.rotation:
        frame = Frame(0, 0, 0, span.rotation)
        return frame.leave_spans(cut(frame.enter_spans([span])[0], pattern))
    offsets = offsets_in(span, advances)
    return [_part(span, *match.span(), offsets) for match in pattern.finditer(span.text)]


def cut_with_spaces(span: Span, pattern: re.Pattern[str]) -> list[Span]:
    """For layout analysis: the parts of a level span that match, with a " " span where each space was."""
    text, style = span.text, span.style
    ranges = [match.span() for match in pattern.finditer(text)]
    start, end = ranges[0]
    offsets: Sequence[float] | Mapping[int, float]
    is_only_padded = len(ranges) == 1 and len(text) - end + start < 4 and not style.mono
    if is_only_padded:  # most are, and measuring each letter is slow
        width = span.x1 - span.x0
        space = min(0.26 * style.size, width / len(text))
        offsets = {start: start * space, end: width - (len(text) - end) * space}
    else:
        offsets = offsets_in(span)
    parts = []
    for start, end in ranges:
        part = _part(span, start, end, offsets)
        if start:
            parts.append(Span(" ", part.x0 - 0.1, span.y0, part.x0, span.y1, style))
        parts.append(part)
    if end < len(text):
        parts.append(Span(" ", part.x1 - 0.1, span.y0, part.x1, span.y1, style))
    return parts


def without_padding(span: Span) -> list[Span]:
    """The span cleaned, with its runs of spaces as " " spans, so that they hide no gap."""
    if span.formula:
        return [span]
    text = span.text
    if text.isascii() and text.isprintable() and text and text[0] != " " != text[-1] and "   " not in text:
        return [span]  # as most are
    text = clean(text)
    if not text or text.isspace():
        return [span if span.text == " " else _with_text(span, " ")] if text else []
    if text != span.text:
        span = _with_text(span, text)
    if text[0] != " " and text[-1] != " " and "   " not in text:
        return [span]
    return cut_with_spaces(span, _PHRASE)


def _part(span: Span, start: int, end: int, offsets: Sequence[float] | Mapping[int, float]) -> Span:
    x0, x1 = span.x0 + offsets[start], span.x0 + offsets[end]
    part = Span(span.text[start:end], x0, span.y0, x1, span.y1, span.style, span.rotation, span.tag)
    if span.opens_strike or span.closes_strike:
        part.opens_strike = span.opens_strike and not span.text[:start].strip()
        part.closes_strike = span.closes_strike and not span.text[end:].strip()
    return part


def _with_text(span: Span, text: str) -> Span:
    """Several times faster than `dataclasses.replace`."""
    marks = span.opens_strike, span.closes_strike
    return Span(text, span.x0, span.y0, span.x1, span.y1, span.style, span.rotation, span.tag, *marks)

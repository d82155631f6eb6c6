"""Cuts a span into parts, each with its estimated place on the page."""

import re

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
    ranges = [match.span() for match in pattern.finditer(span.text)]
    return [_part(span, start, end, offsets[start], offsets[end]) for start, end in ranges]


def cut_with_spaces(span: Span, pattern: re.Pattern[str]) -> list[Span]:
    """For layout analysis: the parts of a level span that match, with a " " span where each space was."""
    ranges = [match.span() for match in pattern.finditer(span.text)]
    if len(ranges) == 1:
        return _with_spaces_apart(span, *ranges[0])
    offsets = offsets_in(span)
    parts = []
    for start, end in ranges:
        part = _part(span, start, end, offsets[start], offsets[end])
        parts += [_space_before(part.x0, span), part] if start else [part]
    return parts if end == len(span.text) else [*parts, _space_before(part.x1, span)]


def without_padding(spans: list[Span]) -> list[Span]:
    """The spans cleaned, with their runs of spaces as " " spans, so that they hide no gap."""
    parts = []
    for span in spans:
        text = span.text
        if span.formula or text == " ":
            parts.append(span)
            continue
        if not (text.isascii() and text.isprintable()) and (text := clean(text)) != span.text:
            span = _with_text(span, text)
        if not text or text.isspace():
            parts += [_with_text(span, " ")] if text else []
        elif "   " in text:
            parts += cut_with_spaces(span, _PHRASE)
        elif text[0] == " " or text[-1] == " ":
            parts += _with_spaces_apart(span, len(text) - len(text.lstrip(" ")), len(text.rstrip(" ")))
        else:
            parts.append(span)
    return parts


def _with_spaces_apart(span: Span, start: int, end: int) -> list[Span]:
    """The span's text from `start` to `end`, with a " " span for what is before and after that."""
    length, style = len(span.text), span.style
    if length - end + start < 4 and not style.mono:  # as with most; measuring each letter is slow
        width = span.x1 - span.x0
        space = min(0.26 * style.size, width / length)
        part = _part(span, start, end, start * space, width - (length - end) * space)
    else:
        offsets = offsets_in(span)
        part = _part(span, start, end, offsets[start], offsets[end])
    parts = [_space_before(part.x0, span), part] if start else [part]
    if end < length:
        parts.append(_space_before(part.x1, span))
    return parts


def _space_before(x: float, span: Span) -> Span:
    return Span(" ", x - 0.1, span.y0, x, span.y1, span.style)


def _part(span: Span, start: int, end: int, left: float, right: float) -> Span:
    """`left` and `right` are how far its edges lie from the span's left one."""
    x0, x1 = span.x0 + left, span.x0 + right
    part = Span(span.text[start:end], x0, span.y0, x1, span.y1, span.style, span.rotation, span.tag)
    if span.opens_strike or span.closes_strike:
        part.opens_strike = span.opens_strike and not span.text[:start].strip()
        part.closes_strike = span.closes_strike and not span.text[end:].strip()
    return part


def _with_text(span: Span, text: str) -> Span:
    """Several times faster than `dataclasses.replace`."""
    x0, y0, x1, y1, style = span.x0, span.y0, span.x1, span.y1, span.style
    return Span(text, x0, y0, x1, y1, style, span.rotation, span.tag, span.opens_strike, span.closes_strike)

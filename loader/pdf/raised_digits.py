"""Finds the superscripts that are glyphs of their own in a font, and plain digits in the text layer."""

from dataclasses import replace

import pymupdf

from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import ASCENT, DESCENT, PageContent, Span
from pincite.loader.pdf.covers import SAME_TONE
from pincite.loader.pdf.rendering import PagePicture, picture_of

# All in font sizes.
_WIDEST_DIGIT = 0.39  # an ordinary one has about half a size
_FOOT = 0.2  # of a line, over its baseline; an ordinary digit has ink there
_SIZE, _RISE = 0.65, 0.35  # as a superscript is set where the font has none


def with_raised_digits(page: pymupdf.Page, content: PageContent) -> PageContent:
    """The page with each such number smaller and higher. Only a tag of its own makes it a span."""
    if not content.tags:
        return content
    picture = picture_of(page, content.width, content.height)
    raised = {
        index: _raised(span)
        for index, span in enumerate(content.spans)
        if span.text.isdecimal() and _is_narrow(span) and _has_no_foot(span, picture)
    }
    spans = [raised.get(index, span) for index, span in enumerate(content.spans)] if raised else content.spans
    return replace(content, spans=spans)


def _is_narrow(span: Span) -> bool:
    return not span.rotation and span.x1 - span.x0 < _WIDEST_DIGIT * span.style.size * len(span.text)


def _has_no_foot(span: Span, picture: PagePicture) -> bool:
    size = span.style.size
    baseline = span.y1 - DESCENT * size
    foot = picture.part(Rect(span.x0 + 0.05 * size, baseline - _FOOT * size, span.x1 - 0.05 * size, baseline))
    return bool(foot.size and (foot.max(axis=(0, 1)) - foot.min(axis=(0, 1))).max() < SAME_TONE)


def _raised(span: Span) -> Span:
    size = round(_SIZE * span.style.size, 1)
    baseline = span.y1 - (DESCENT + _RISE) * span.style.size
    top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
    return replace(span, y0=top, y1=bottom, style=span.style._replace(size=size))

"""Finds the superscripts that are glyphs of their own in a font, and plain digits in the text layer."""

from dataclasses import replace

from pincite.loader.model.frames import width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import ASCENT, DESCENT, PageContent, Span
from pincite.loader.pdf.lazy_page import LazyPage

# All in font sizes.
_WIDEST_DIGIT = 0.39  # an ordinary one has about half a size
_FOOT = 0.2  # of a line, over its baseline; an ordinary digit has ink there
_SIZE, _RISE = 0.65, 0.35  # as a superscript is set where the font has none


def with_raised_digits(page: LazyPage, content: PageContent) -> PageContent:
    """The page with each such number smaller and higher. Only a tag of its own makes it a span."""
    if not content.tags:
        return content
    spans = [_raised(s) if s.text.isdecimal() and _is_raised(s, page) else s for s in content.spans]
    return replace(content, spans=spans)


def _is_raised(span: Span, page: LazyPage) -> bool:
    """Whether its digits are narrow, and have no ink at the foot of their line."""
    size = span.style.size
    if span.rotation or width_of(span) >= _WIDEST_DIGIT * size * len(span.text):
        return False
    baseline = span.y1 - DESCENT * size
    foot = Rect(span.x0 + 0.05 * size, baseline - _FOOT * size, span.x1 - 0.05 * size, baseline)
    return page.picture.within(foot).is_flat(foot)


def _raised(span: Span) -> Span:
    size = round(_SIZE * span.style.size, 1)
    baseline = span.y1 - (DESCENT + _RISE) * span.style.size
    top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
    return replace(span, y0=top, y1=bottom, style=span.style._replace(size=size))

"""Finds the spans that paint may hide, from boxes and colours alone. Most pages have none."""

from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from pincite.loader.model.frames import BY_BOTTOM, around, height_of, middle_x, middle_y, width_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import BLACK, WHITE, PageContent, Span, contrast
from pincite.loader.pdf.painting import ANY_COLOR, Paint, Painting
from pincite.loader.pdf.rendering import DARK, SAME_TONE
from pincite.loader.pdf.text_page import FAR

_THINNEST_COVER = 2.5  # points
_SEAM = 0.2  # points between two strips
_SLIVER = 0.08  # font sizes; a cover that reaches no further into a span leaves half of the thinnest letter
_PAPER = Paint(-FAR, -FAR, FAR, FAR, True, False, WHITE, 0)


class _MiddleLine(NamedTuple):
    """Runs along a span, at half its height. Paint that misses it leaves the letters legible."""

    x0: float
    y0: float
    x1: float
    y1: float
    span_index: int
    color: int


def find_covers(page: PageContent, painting: Painting) -> dict[int, list[Paint]]:
    """By a span's index, what is painted over it, or behind it in a colour that may be its own."""
    paints = [_PAPER, *_thick_enough(painting.paints)]
    if page.tags:  # which can file a bar before the text that it was drawn over
        paints += [paint._replace(spans_before=len(page.spans)) for paint in paints if _is_dark(paint.color)]
    if not (hazards := _hazards(page.spans, paints)):
        return {}
    lines = Nearby([_middle_line(span, index) for index, span in enumerate(page.spans)])
    touched = {line for paint in hazards for line in lines.touching(*paint[:4]) if _may_hide(paint, line)}
    layers = Nearby(paints)
    return {line.span_index: covers for line in touched if (covers := _covers_of(line, layers))}


def _hazards(spans: list[Span], paints: list[Paint]) -> list[Paint]:
    """The paints that are in the colour of some text, or start above text that was printed before them."""
    inks = {span.style.color for span in spans}
    clashing = {color for color in {paint.color for paint in paints} for ink in inks if may_clash(ink, color)}
    lowest_text = [-FAR - 1, *accumulate(map(BY_BOTTOM, spans), max)]
    return [
        paint for paint in paints if paint.color in clashing or paint.y0 < lowest_text[paint.spans_before]
    ]


@lru_cache(maxsize=4096)
def may_clash(ink: int, ground: int) -> bool:
    """Whether text in the one colour may be lost on the other."""
    return ground == ANY_COLOR or contrast(ink, ground) < SAME_TONE or (_is_dark(ink) and _is_dark(ground))


@lru_cache(maxsize=1024)
def _is_dark(color: int) -> bool:
    return contrast(color, BLACK) < DARK


def _thick_enough(paints: list[Paint]) -> list[Paint]:
    """Without rules. Printer drivers may paint one bar as thin strips, and those stay."""
    return [
        paint
        for last, paint in pairwise([_PAPER, *paints])
        if (height_of(paint) > _THINNEST_COVER and width_of(paint) > _THINNEST_COVER)
        or (paint.color == last.color and _is_next_strip(last, paint))
    ]


def _is_next_strip(last: Paint, strip: Paint) -> bool:
    if width_of(strip) > _THINNEST_COVER:
        return last.x0 == strip.x0 and last.y0 - _SEAM < strip.y1 and strip.y0 < last.y1 + _SEAM
    return last.y0 == strip.y0 and last.x0 - _SEAM < strip.x1 and strip.x0 < last.x1 + _SEAM


def _middle_line(span: Span, index: int) -> _MiddleLine:
    sliver, color = _SLIVER * span.style.size, span.style.color
    x, y = middle_x(span), middle_y(span)
    if span.rotation % 2:
        return _MiddleLine(x, span.y0 + sliver, x, span.y1 - sliver, index, color)
    if span.rotation:  # a slanted line may be anywhere in its box
        return _MiddleLine(*span.rect, index, color)
    return _MiddleLine(span.x0 + sliver, y, span.x1 - sliver, y, index, color)


def _may_hide(paint: Paint, line: _MiddleLine) -> bool:
    return paint.spans_before > line.span_index or may_clash(line.color, paint.color)


def _covers_of(line: _MiddleLine, layers: Nearby[Paint]) -> list[Paint]:
    """From the top down, as far as the first opaque rectangle that is behind the whole line."""
    covers = []
    for paint in sorted(layers.touching(*line[:4]), key=lambda paint: paint.spans_before)[::-1]:
        if _may_hide(paint, line):
            covers.append(paint)
        is_ground = paint.is_rect and paint.color != ANY_COLOR and paint.spans_before <= line.span_index
        if is_ground and around([paint, line]) == paint[:4]:
            break
    return covers

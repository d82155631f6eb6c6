"""Finds the spans that a bar, stroke or picture may hide. Only the rendered page can confirm it."""

from collections import defaultdict
from functools import lru_cache
from typing import Literal, NamedTuple

from pincite.loader.model.frames import Frame, around, is_inside
from pincite.loader.model.page_content import BLACK, SLANTED, WHITE, PageContent, Shape, Span, contrast
from pincite.loader.pdf.painting import Painting
from pincite.loader.pdf.rendering import DARK, SAME_TONE

_STRIP = 32  # points; covers are looked up by the strips along the text that they touch
_SMALLEST_COVER = 2.5  # points
_THICKEST_STRIP = 4  # points
_SEAM = 0.2  # points between two strips
_SLIVER = 0.08  # font sizes; a cover that reaches no further into a span leaves half of the thinnest letter
_THICKEST_MARKER = 3  # font sizes; a larger shape with curves is a drawing, unless it is dark


class Cover(NamedTuple):
    """Something painted over an area, in the frame in which the text at hand runs from left to right."""

    x0: float
    y0: float
    x1: float
    y1: float
    kind: Literal["rectangle", "curve", "stroke", "picture"]
    color: int
    spans_before: int


class Suspect(NamedTuple):
    """A span that may be hidden. With no covers, it has the colour of what is behind it."""

    span_index: int
    covers: list[Cover]


@lru_cache(maxsize=1024)
def is_dark(color: int) -> bool:
    return contrast(color, BLACK) < DARK


def frame_of(span: Span, page: PageContent) -> Frame:
    return Frame(page.number, page.width, page.height, span.rotation % SLANTED)


def find_suspects(page: PageContent, painting: Painting, indexes: list[int]) -> list[Suspect]:
    """Those of the spans at `indexes` that lie under a cover, or on one of their own colour."""
    is_dark_on_light = all(map(_is_plain_ink, {span.style.color for span in page.spans}))
    fills = [
        (spans_before, fill)
        for spans_before, fill in _with_strips_joined(painting.fills)
        if fill.y1 - fill.y0 > _SMALLEST_COVER and fill.x1 - fill.x0 > _SMALLEST_COVER
        if spans_before or not is_dark_on_light or is_dark(fill.color)  # else it is a harmless background
    ]
    if is_dark_on_light and not (fills or painting.pictures or painting.thick_strokes):
        return []
    strips_by_rotation: dict[int, dict[int, list[Cover]]] = {}
    suspects = []
    for index in indexes:
        span = page.spans[index]
        if (strips := strips_by_rotation.get(span.rotation)) is None:
            strips = strips_by_rotation[span.rotation] = _covers_by_strip(
                page, painting, fills, frame_of(span, page)
            )
        own = span.style.color
        left, top, right, bottom = span.x0, span.y0, span.x1, span.y1
        if span.rotation:
            left, top, right, bottom = frame_of(span, page).enter(span.rect)
        x, y = (left + right) / 2, (top + bottom) / 2
        near = strips.get(int(y // _STRIP), ())
        if is_dark_on_light and not near:
            continue
        sliver = min(_SLIVER * span.style.size, (right - left) / 4)
        left, right = left + sliver, right - sliver
        background, covers = WHITE, []
        for cover in near:
            x0, y0, x1, y1, _, color, spans_before = cover
            if y0 <= y <= y1 and x0 < right and left < x1:
                if spans_before <= index and x0 <= x <= x1:
                    background = color
                if _may_hide(cover, span, index):
                    covers.append(cover)
        is_faint = abs(own - background) < 0x80808 and contrast(own, background) < SAME_TONE
        if covers or (is_faint and not any(is_inside(span, image) for image in page.images)):
            suspects.append(Suspect(index, covers))
    return suspects


def _with_strips_joined(fills: list[tuple[int, Shape]]) -> list[tuple[int, Shape]]:
    """Printer drivers may paint one bar as thin strips, each against the one before."""
    joined = fills[:1]
    for spans_before, fill in fills[1:]:
        last = joined[-1][1]
        if fill.color == last.color and _is_next_strip(last, fill):
            joined[-1] = joined[-1][0], Shape(*around([last, fill]), *last[4:])
        else:
            joined.append((spans_before, fill))
    return joined


def _is_next_strip(last: Shape, fill: Shape) -> bool:
    if fill.x0 == last.x0 and fill.x1 == last.x1:
        return fill.y1 - fill.y0 <= _THICKEST_STRIP and max(fill.y0 - last.y1, last.y0 - fill.y1) < _SEAM
    if fill.y0 == last.y0 and fill.y1 == last.y1:
        return fill.x1 - fill.x0 <= _THICKEST_STRIP and max(fill.x0 - last.x1, last.x0 - fill.x1) < _SEAM
    return False


@lru_cache(maxsize=1024)
def _is_plain_ink(color: int) -> bool:
    """Whether it shows on anything that is not dark."""
    return contrast(color, BLACK) < DARK - SAME_TONE


def _may_hide(cover: Cover, span: Span, index: int) -> bool:
    own = span.style.color
    is_drawing = cover.kind == "curve" and cover.y1 - cover.y0 > _THICKEST_MARKER * span.style.size
    if is_drawing and not is_dark(cover.color):
        return False
    if cover.spans_before > index or (cover.color == own and cover.kind != "picture"):
        return True
    # Tags can file a bar before the text that it was drawn over.
    return own != WHITE and is_dark(cover.color)


def _covers_by_strip(
    page: PageContent, painting: Painting, fills: list[tuple[int, Shape]], frame: Frame
) -> dict[int, list[Cover]]:
    """A picture counts, unless it is a scan of the page, which may lie over its own text."""
    covers = [
        Cover(*frame.enter(rect), "picture", WHITE, spans_before)
        for spans_before, rect in painting.pictures
        if not page.is_scan(rect)
    ]
    covers += [
        Cover(*frame.enter(fill.rect), "rectangle" if fill.is_rect else "curve", fill.color, spans_before)
        for spans_before, fill in fills
    ]
    covers += [Cover(*frame.enter(rect), "stroke", BLACK, len(page.spans)) for rect in painting.thick_strokes]
    strips: defaultdict[int, list[Cover]] = defaultdict(list)
    for cover in covers:
        for strip in range(int(max(cover.y0, 0) // _STRIP), int(min(cover.y1, frame.height) // _STRIP) + 1):
            strips[strip].append(cover)
    return strips

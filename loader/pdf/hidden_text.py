"""Sets aside the text that nobody can see on the page."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median_high

from pincite.loader.model.frames import is_inside
from pincite.loader.model.geometry import area_of
from pincite.loader.model.page_content import BLACK, SCAN_SHARE, WHITE, PageMarks, Rect, Shape, Span, contrast
from pincite.loader.model.report import Reason, SetAside

_SMALLEST_LEGIBLE = 1.5  # points
_STRIP = 32  # points; fills are looked up by the horizontal strips that they touch
_ROW = 6  # points; spans are looked up likewise
_MOST_IN_A_ROW = 120
_THICKEST_MARKER = 3  # font sizes; a larger shape with curves is a drawing
_STICKING_OUT = 0.3  # of a line's height
_LONGEST_LISTED = 1000  # characters
_OCR_WOBBLE = 0.2
_GARBLED_SHARE = 0.3
# Symbol fonts put their bullets and signs at U+F020 to U+F0FF; other private codes mean nothing to a reader.
_UNMAPPED = re.compile("[\ufffd\x00-\x08\x0e-\x1f\ue000-\uf01f\uf100-\uf8ff]")
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_PRIVATE_WORD = re.compile(_PRIVATE.pattern + "{4}")
_UNMAPPED_OR_PRIVATE = re.compile(f"{_UNMAPPED.pattern}|{_PRIVATE.pattern}")
_ANYTHING = re.compile("")
_MOST_ORNAMENTS = 8  # a row of a few kinds of sign is not text


# A rectangle, whether it is filled whole, its colour, and the spans before it. Plain tuples unpack fastest.
_Fill = tuple[float, float, float, float, bool, int, int]


@dataclass(slots=True)
class Painting:
    """How the spans of a page were painted, by their index."""

    unpainted: set[int] = field(default_factory=set)
    fills: list[tuple[int, Shape]] = field(default_factory=list)  # each with the count of spans before it
    pictures: list[tuple[int, Rect]] = field(default_factory=list)  # likewise


def set_aside_unseen(marks: PageMarks, painting: Painting, is_blank: Callable[[Rect], bool]) -> list[Rect]:
    """Geometry names the suspects; `is_blank`, which renders a part of the page, has the last word.

    Returns the hidden parts of the spans that it keeps. Those need reading again, a word a span.
    """
    strips = _fills_by_strip(marks, painting)
    ocr_layer = _ocr_layer(marks, painting.unpainted)
    _even_out_sizes([marks.spans[index] for index in ocr_layer])
    garbled = _garbled(marks.spans)
    hidden_parts = []
    seen: list[Span] = []
    rows: defaultdict[float, list[Span]] = defaultdict(list)
    for index, span in enumerate(marks.spans):
        reason: Reason | None = None
        if span.text.isspace():
            pass
        elif span.x1 < 0 or span.y1 < 0 or span.x0 > marks.width or span.y0 > marks.height:
            reason = "off page"
        elif span.style.size < _SMALLEST_LEGIBLE:
            reason = "tiny"
        elif index in garbled:
            reason = "garbled"
        elif index in painting.unpainted and index not in ocr_layer:
            reason = "unpainted"
        elif index not in painting.unpainted and _is_duplicate(span, rows):
            reason = "duplicate"
        elif suspect := _suspicion(span, index, strips, marks.images):
            suspicion, part = suspect
            is_hidden = is_blank(marks.on_page(part))
            if is_hidden and _is_whole(span, part):
                reason = suspicion
            elif is_hidden:
                hidden_parts.append(part)
        if reason is None:
            seen.append(span)
        else:
            _list(marks.set_aside, span.text.strip(), reason)
    marks.spans = seen
    return hidden_parts


def _fills_by_strip(marks: PageMarks, painting: Painting) -> dict[int, list[_Fill]]:
    """A picture counts, unless it is a scan of the page, which may lie over its own text."""
    patches = [
        (spans_before, Shape(*rect, True, False, WHITE))
        for spans_before, rect in painting.pictures
        if area_of(rect) < SCAN_SHARE * area_of(marks.rect)
    ]
    strips: defaultdict[int, list[_Fill]] = defaultdict(list)
    for spans_before, (x0, y0, x1, y1, is_rect, _, color) in patches + painting.fills:
        if y1 - y0 > 4 and x1 - x0 > 4:
            for strip in range(int(max(y0, 0) // _STRIP), int(min(y1, marks.height) // _STRIP) + 1):
                strips[strip].append((x0, y0, x1, y1, is_rect, color, spans_before))
    return strips


def _list(listed: list[SetAside], text: str, reason: Reason) -> None:
    if listed and listed[-1].reason == reason and len(listed[-1].text) < _LONGEST_LISTED:
        text = f"{listed.pop().text} {text}"
    listed.append(SetAside(text, reason))


def _ocr_layer(marks: PageMarks, unpainted: set[int]) -> set[int]:
    """Unpainted text over a picture is what an earlier OCR read there, unless painted text outweighs it."""
    layer: set[int] = set()
    if unpainted:
        for image in marks.images:
            over = [index for index, span in enumerate(marks.spans) if is_inside(span, image)]
            weight = sum(len(marks.spans[index].text) * (1 if index in unpainted else -1) for index in over)
            if weight > 0:
                layer.update(over)
    return layer


def _even_out_sizes(spans: list[Span]) -> None:
    """OCR guesses a size for every word, and layout would take each wobble for a change of style."""
    usual = median_high(span.style.size for span in spans) if spans else 0
    for span in spans:
        if abs(span.style.size - usual) < _OCR_WOBBLE * usual:
            span.style = span.style._replace(size=max(round(usual), _SMALLEST_LEGIBLE))


def _garbled(spans: list[Span]) -> set[int]:
    """The spans, by index, in fonts that lack a Unicode map or whose map means nothing outside them."""
    text = "".join([span.text for span in spans])
    if text.replace("\xa0", " ").isprintable() and "\ufffd" not in text:
        return set()  # neither control nor private characters
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for span in spans:
        texts[span.style.font].append(span.text)
    signs: dict[str, re.Pattern[str]] = {}
    for font, parts in texts.items():
        text = "".join(parts).replace(" ", "")
        share = len(_UNMAPPED.findall(text)) / (len(text) or 1)
        if share > 0.5:  # then even what looks like letters is chance
            signs[font] = _ANYTHING
        elif any(map(_PRIVATE_WORD.search, parts)) and len(set(_PRIVATE.findall(text))) > _MOST_ORNAMENTS:
            signs[font] = _UNMAPPED_OR_PRIVATE
        elif share > _GARBLED_SHARE:
            signs[font] = _UNMAPPED
    return {
        n for n, span in enumerate(spans) if (sign := signs.get(span.style.font)) and sign.search(span.text)
    }


def _is_duplicate(span: Span, rows: defaultdict[float, list[Span]]) -> bool:
    """Whether the same text was printed here before, for a bold look or a shadow."""
    near = min(0.15 * span.style.size, 0.4 * (span.x1 - span.x0))
    high, low, right = (span.y0 - near) // _ROW, (span.y0 + near) // _ROW, span.x1 - near
    for row in (high,) if high == low else (high, low):
        for twin in rows[row][-_MOST_IN_A_ROW:] if row in rows else ():
            is_over = twin.x1 > right and twin.x0 < span.x0 + near and abs(twin.y0 - span.y0) < near
            if is_over and (text := span.text.strip()) in twin.text:
                if text == twin.text.strip():
                    twin.style = twin.style._replace(bold=True) if twin.x0 != span.x0 else twin.style
                    return True
                if len(text) > 2:
                    return True
    rows[span.y0 // _ROW].append(span)
    return False


def _suspicion(
    span: Span, index: int, strips: dict[int, list[_Fill]], images: list[Rect]
) -> tuple[Reason, Rect] | None:
    """Why the span may be unseen, and the part of it that would then show a single tone."""
    x, y = (span.x0 + span.x1) / 2, (span.y0 + span.y1) / 2
    own, size = span.style.color, span.style.size
    backing = partly = None
    for fill in strips.get(int(y // _STRIP), ()):
        x0, y0, x1, y1, is_rect, color, spans_before = fill
        if y0 <= y <= y1 and x0 < span.x1 and span.x0 < x1:
            # Tags can file a bar before the text that it was drawn over.
            is_over = spans_before > index or (color == BLACK and own != WHITE)
            if spans_before <= index and x0 <= x <= x1:
                backing = fill
            if (is_over or color == own) and (is_rect or y1 - y0 < _THICKEST_MARKER * size):
                reason: Reason = "covered" if is_over else "same colour as background"
                part = _part_in(fill, span)
                if not _is_whole(span, part):
                    partly = (reason, part) if part[2] - part[0] > size else partly
                elif is_over:
                    return reason, part
    background = backing[5] if backing else WHITE
    is_faint = abs(own - background) < 0x80808 and contrast(own, background) < 8
    if partly or not is_faint or any(is_inside(span, image) for image in images):
        return partly
    is_backed = backing and _is_whole(span, part := _part_in(backing, span))
    return "same colour as background", part if is_backed else (span.x0, span.y0 + 1, span.x1, span.y1 - 1)


def _part_in(fill: _Fill, span: Span) -> Rect:
    """Clear of the fill's edges. Tall letters may stick out of a bar, but not the rest, as of a strike."""
    x0, y0, x1, y1, is_rect, _, _ = fill
    edge = 1 if is_rect else (y1 - y0) / 4
    slack = _STICKING_OUT * (span.y1 - span.y0)
    top = max(span.y0, y0) if y0 < span.y0 + slack else span.y0
    bottom = min(span.y1, y1) if y1 > span.y1 - slack else span.y1
    return max(x0 + edge, span.x0), top + 1, min(x1 - edge, span.x1), bottom - 1


def _is_whole(span: Span, part: Rect) -> bool:
    slack = min(2, (span.x1 - span.x0) / 3)
    return part[0] <= span.x0 + slack and span.x1 - slack <= part[2]

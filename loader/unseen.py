"""Sets aside the text that nobody can see on the page."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median_high

from pincite.loader.geometry import area_of
from pincite.loader.layout.frames import is_inside
from pincite.loader.marks import WHITE, PageMarks, Rect, Shape, Span, contrast
from pincite.loader.report import Reason, SetAside

_SMALLEST_LEGIBLE = 1.5  # points
_STRIP = 32  # points; fills are looked up by the horizontal strips that they touch
_ROW = 6  # points; spans are looked up likewise
_MOST_IN_A_ROW = 120
_MOST_MISSES = 400  # suspects that prove visible, after which geometry is no guide to this page
_THICKEST_MARKER = 3  # font sizes; a larger shape with curves is a drawing
_LARGEST_PATCH = 0.6  # of the page's area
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
    hides_part_of_a_span: bool = False  # found by `set_aside_unseen`, which cannot tell which words those are


def set_aside_unseen(marks: PageMarks, painting: Painting, is_blank: Callable[[Rect], bool]) -> None:
    """Geometry names the suspects; `is_blank`, which renders a part of the page, has the last word."""
    strips = _fills_by_strip(marks, painting)
    ocr_layer = _ocr_layer(marks, painting.unpainted)
    _even_out_sizes([marks.spans[index] for index in ocr_layer])
    garbled = _garbled(marks.spans)
    misses = 0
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
        elif index in painting.unpainted:
            reason = None if index in ocr_layer else "unpainted"
        elif _is_duplicate(span, rows):
            reason = "duplicate"
        elif misses < _MOST_MISSES and (suspect := _suspicion(span, index, strips, marks.images)):
            suspicion, left, right = suspect
            if not is_blank(marks.on_page((left, span.y0 + 1, right, span.y1 - 1))):
                misses += 1
            elif _is_whole(span, left, right):
                reason = suspicion
            else:
                painting.hides_part_of_a_span = True
        if reason is None:
            seen.append(span)
        else:
            _list(marks.set_aside, span.text.strip(), reason)
    marks.spans = seen


def _fills_by_strip(marks: PageMarks, painting: Painting) -> dict[int, list[_Fill]]:
    """A picture counts, unless it is a scan of the page, which may lie over its own text."""
    patches = [
        (spans_before, Shape(*rect, True, False, WHITE))
        for spans_before, rect in painting.pictures
        if area_of(rect) < _LARGEST_PATCH * area_of(marks.rect)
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
) -> tuple[Reason, float, float] | None:
    """Why the span may be unseen, and from where to where."""
    x, y = (span.x0 + span.x1) / 2, (span.y0 + span.y1) / 2
    own, size = span.style.color, span.style.size
    background, backed, partly = WHITE, (span.x0, span.x1), None
    for x0, y0, x1, y1, is_rect, color, spans_before in strips.get(int(y // _STRIP), ()):
        if y0 <= y <= y1 and x0 < span.x1 and span.x0 < x1:
            edge = 1 if is_rect else (y1 - y0) / 4  # where the tone is not yet even
            left, right = max(x0 + edge, span.x0), min(x1 - edge, span.x1)
            is_over = spans_before > index
            if not is_over and x0 <= x <= x1:
                background = color
                backed = (left, right) if _is_whole(span, left, right) else (span.x0, span.x1)
            if (is_over or color == own) and (is_rect or y1 - y0 < _THICKEST_MARKER * size):
                reason: Reason = "covered" if is_over else "same colour as background"
                if not _is_whole(span, left, right):
                    partly = (reason, left, right) if right - left > size else partly
                elif is_over:
                    return reason, left, right
    is_faint = abs(own - background) < 0x80808 and contrast(own, background) < 8
    if is_faint and not partly and not any(is_inside(span, image) for image in images):
        return "same colour as background", *backed
    return partly


def _is_whole(span: Span, left: float, right: float) -> bool:
    slack = min(2, (span.x1 - span.x0) / 3)
    return left <= span.x0 + slack and span.x1 - slack <= right

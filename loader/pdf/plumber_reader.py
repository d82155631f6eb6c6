"""Reads a page with pdfplumber. No other module knows its page data."""

import io
import logging
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pdfplumber
from pdfminer.layout import LTChar, LTCurve, LTFigure, LTImage

from pincite.loader.model.frames import around
from pincite.loader.model.geometry import flipped
from pincite.loader.model.page_content import ASCENT, DESCENT, SLANTED, PageMarks, Rect, Shape, Span, Style
from pincite.loader.pdf.hidden_text import Painting, set_aside_unseen
from pincite.loader.pdf.mupdf_reader import style_of
from pincite.loader.text.bidi import RIGHT_TO_LEFT, Glyph, words_of

_WORD_GAP = 0.15  # font sizes
_MOST_PIXELS = 4e6
_TURNS = {(1, 0): 0, (0, -1): 1, (-1, 0): 2, (0, 1): 3}

# pdfminer would print its complaints about files that it goes on to read well.
for _library in ("pdfminer", "pdfplumber"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def open_plumber(data: bytes, password: str) -> pdfplumber.pdf.PDF:
    return pdfplumber.open(io.BytesIO(data), password=password)


def read_page(pdf: pdfplumber.pdf.PDF, number: int) -> PageMarks:
    """Text comes a word a span, placed by its own glyphs."""
    page = pdf.pages[number - 1]
    media, crop = (_ordered(box) for box in (page.page_obj.mediabox, page.page_obj.cropbox))
    page.page_obj.mediabox = (*map(max, media[:2], crop[:2]), *map(min, media[2:], crop[2:]))  # type: ignore[assignment]
    layout = page.layout
    marks, painting = PageMarks(number, layout.width, layout.height), Painting()
    glyphs: list[Span] = []
    for item in _flattened(layout):
        rect = flipped(item.bbox, marks.height)
        if isinstance(item, LTChar):
            glyph = _glyph(item, rect, marks.height)
            if glyphs and not _continues(glyphs[-1], glyph):
                marks.spans += _spans(glyphs)
                glyphs = []
            glyphs.append(glyph)
        elif isinstance(item, LTImage):
            marks.images.append(rect)
        elif isinstance(item, LTCurve) and (item.fill or item.stroke):
            color = _rgb(item.non_stroking_color if item.fill else item.stroking_color)
            is_rect = _is_rectangular(item.pts)
            marks.shapes += [Shape(*rect, is_rect, False, color)] * item.fill
            marks.shapes += [Shape(*rect, is_rect, True, _rgb(item.stroking_color))] * item.stroke
    marks.spans += _spans(glyphs)
    page.close()

    # pdfplumber tells neither render modes nor clipping, so a picture of the page shows what can be seen.
    scale = min(1.5, math.sqrt(_MOST_PIXELS / (marks.width * marks.height)))
    picture = _picture(pdf, number, scale)

    def is_blank(rect: Rect) -> bool:
        x0, y0, x1, y1 = (round(edge * scale) for edge in rect)
        darkest, lightest = picture.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1))).getextrema()
        return bool(lightest - darkest < 8)

    painting.unpainted = {index for index, span in enumerate(marks.spans) if is_blank(span.rect)}
    set_aside_unseen(marks, painting, is_blank)
    return marks


def _picture(pdf: pdfplumber.pdf.PDF, number: int, scale: float) -> Any:
    import pypdfium2

    assert isinstance(pdf.stream, io.BytesIO)
    with pypdfium2.PdfDocument(pdf.stream.getvalue(), password=pdf.password or None) as shown:
        return shown[number - 1].render(scale, draw_annots=False).to_pil().convert("L")


def _is_rectangular(points: list[tuple[float, float]]) -> bool:
    """Whether the path is a rectangle, or a line along an edge of the page."""
    return len(set(points)) <= 4 and all(
        min(abs(a - c), abs(b - d)) < 0.5 for (a, b), (c, d) in pairwise(points)
    )


def _ordered(box: Rect) -> Rect:
    return min(box[0], box[2]), min(box[1], box[3]), max(box[0], box[2]), max(box[1], box[3])


def _flattened(container: Any) -> Iterator[Any]:
    for item in container:
        yield from _flattened(item) if isinstance(item, LTFigure) else [item]


def _glyph(char: LTChar, rect: Rect, page_height: float) -> Span:
    a, b, _, _, _, baseline = char.matrix
    length = math.hypot(a, b) or 1
    is_square = max(abs(a), abs(b)) > 0.99 * length
    turn = _TURNS[round(a / length), round(b / length)] if is_square else SLANTED
    size = char.width if turn % 2 else char.height
    x0, y0, x1, y1 = rect
    if turn == 0 and y0 <= page_height - baseline <= y1:
        y0, y1 = page_height - baseline - ASCENT * size, page_height - baseline + DESCENT * size
    text = char.get_text()
    style: Style = style_of(str(char.fontname).rpartition("+")[2], size, _rgb(char.graphicstate.ncolor), 0, 0)
    return Span("\ufffd" if text.startswith("(cid:") else text, x0, y0, x1, y1, style, turn)


def _continues(last: Span, glyph: Span) -> bool:
    if (last.style, last.turn, last.text.isspace()) != (glyph.style, glyph.turn, glyph.text.isspace()):
        return False
    across = max(glyph.x0 - last.x1, last.x0 - glyph.x1), abs(glyph.y1 - last.y1)
    down = max(glyph.y0 - last.y1, last.y0 - glyph.y1), abs(glyph.x1 - last.x1)
    gap, shift = down if glyph.turn % 2 else across
    is_reprint = glyph.text == last.text and abs(glyph.x0 - last.x0) + abs(glyph.y0 - last.y0) < 0.6
    return glyph.turn == SLANTED or (max(gap, shift) < _WORD_GAP * glyph.style.size and not is_reprint)


def _spans(glyphs: list[Span]) -> list[Span]:
    if not glyphs:
        return []
    first, text = glyphs[0], "".join([glyph.text for glyph in glyphs])
    x0, y0, x1, y1 = around(glyphs)
    parts = [Glyph(text, x0, x1)]
    if not first.turn and RIGHT_TO_LEFT.search(text):
        parts = words_of([Glyph(glyph.text, glyph.x0, glyph.x1) for glyph in glyphs if glyph.text])
    return [Span(part.text, part.x0, y0, part.x1, y1, first.style, first.turn) for part in parts]


def _rgb(color: Any) -> int:
    """Grey, RGB or CMYK. A pattern counts as black."""
    parts = [*color] if isinstance(color, tuple | list) else [color]
    if len(parts) not in (1, 3, 4) or not all(isinstance(part, int | float) for part in parts):
        return 0
    if len(parts) == 4:
        parts = [(1 - ink) * (1 - parts[3]) for ink in parts[:3]]
    return int.from_bytes(bytes(round(255 * min(max(part, 0), 1)) for part in (parts * 3)[:3]))

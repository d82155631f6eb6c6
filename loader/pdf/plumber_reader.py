"""Reads a page with pdfplumber. No other module knows its page data."""

import io
import logging
import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import pdfplumber
import pymupdf
import pypdfium2
from more_itertools import divide
from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTCurve, LTFigure, LTImage, LTPage
from pdfminer.pdfinterp import PDFPageInterpreter
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import resolve1
from pdfminer.utils import Matrix, decode_text, mult_matrix
from PIL import Image, ImageChops

from pincite.loader.model.frames import around, gap_between, joined_text
from pincite.loader.model.geometry import Box, Rect, to_rect
from pincite.loader.model.page_content import ASCENT, DESCENT, SLANTED, PageContent, Shape, Span, Style, Word
from pincite.loader.model.thresholds import WORD_GAP
from pincite.loader.pdf.hidden_text import without_hidden_text
from pincite.loader.pdf.mupdf_reader import style_of, word_spans
from pincite.loader.pdf.painting import ANY_COLOR, Paint, Painting
from pincite.loader.pdf.rendering import PagePicture
from pincite.loader.text.bidi import RIGHT_TO_LEFT

_ROTATIONS = {(1, 0): 0, (0, -1): 1, (-1, 0): 2, (0, 1): 3}

# pdfminer would print its complaints about files that it goes on to read well.
for _library in ("pdfminer", "pdfplumber"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def open_plumber(data: bytes, password: str) -> pdfplumber.pdf.PDF:
    return pdfplumber.open(io.BytesIO(data), password=password)


class _Device(PDFPageAggregator):
    """Puts the `ActualText` of marked content in place of its glyphs' own text."""

    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        super().begin_page(page, ctm)
        self._open_marks: list[tuple[Any, int]] = []  # the text, if any, and the count of glyphs before it
        self._glyphs: list[Any] = []

    def begin_tag(self, tag: Any, props: Any = None) -> None:
        text = props.get("ActualText") if isinstance(props, dict) else None
        self._open_marks.append((text, len(self._glyphs)))

    def render_char(self, *args: Any, **kwargs: Any) -> float:
        advance = super().render_char(*args, **kwargs)
        self._glyphs.append(self.cur_item._objs[-1])
        return advance

    def end_tag(self) -> None:
        text, first = self._open_marks.pop() if self._open_marks else (None, 0)
        if isinstance(text, bytes) and (glyphs := self._glyphs[first:]):
            for glyph, letters in zip(glyphs, divide(len(glyphs), decode_text(text)), strict=True):
                glyph._text = "".join(letters)


def read_page(pdf: pdfplumber.pdf.PDF, number: int) -> PageContent:
    """Text comes a word a span, placed by its own glyphs."""
    layout = _layout(pdf, number)
    content = PageContent(number, layout.width, layout.height)
    # pdfplumber tells neither render modes, clipping nor annotations, so a picture must show what is seen.
    painting = Painting(is_complete=False)
    glyphs: list[Span] = []
    for item in _flattened(layout):
        rect = to_rect(Box(item.bbox), content.height)
        glyph = _glyph(item, rect, content.height) if isinstance(item, LTChar) else None
        if glyphs and not (glyph and _continues(glyphs[-1], glyph)):
            content.spans.extend(_spans(glyphs))
            glyphs = []
        if glyph:
            glyphs.append(glyph)
        elif isinstance(item, LTImage):
            content.images.append(rect)
            painting.paints.append(Paint(*rect, False, False, ANY_COLOR, len(content.spans)))
        elif isinstance(item, LTCurve):
            is_rect = _is_rectangular(item.pts)
            if item.fill:
                content.shapes.append(Shape(*rect, is_rect, False, _rgb(item.non_stroking_color)))
                painting.paints.append(Paint(*content.shapes[-1], len(content.spans)))
            if item.stroke:
                content.shapes.append(Shape(*rect, is_rect, True, _rgb(item.stroking_color)))
    content.spans.extend(_spans(glyphs))
    return without_hidden_text(content, painting, PagePicture(content.rect, partial(_render, pdf, content)))


def _layout(pdf: pdfplumber.pdf.PDF, number: int) -> LTPage:
    """The page's objects as displayed: within its crop box, and in points whatever its own unit."""
    page = pdf.pages[number - 1].page_obj
    x0, y0, x1, y1 = pymupdf.Rect(page.mediabox).normalize() & pymupdf.Rect(page.cropbox).normalize()
    page.mediabox = x0, y0, x1, y1
    rotated: dict[int, Matrix] = {
        90: (0, -1, 1, 0, -y0, x1),
        180: (-1, 0, 0, -1, x1, y1),
        270: (0, 1, -1, 0, y1, -x0),
    }
    unit = float(resolve1(page.attrs.get("UserUnit")) or 1)
    matrix = mult_matrix(rotated.get(page.rotate, (1, 0, 0, 1, -x0, -y0)), (unit, 0, 0, unit, 0, 0))
    device = _Device(pdf.rsrcmgr)
    device.begin_page(page, matrix)
    PDFPageInterpreter(pdf.rsrcmgr, device).render_contents(page.resources, page.contents, ctm=matrix)
    device.end_page(page)
    return device.get_result()


def _render(
    pdf: pdfplumber.pdf.PDF, page: PageContent, area: Rect, scale: float, with_text: bool
) -> Image.Image:
    """PDFium cannot leave text out. The picture is moved instead, which changes it wherever there is ink."""
    assert isinstance(pdf.stream, io.BytesIO)
    with pypdfium2.PdfDocument(pdf.stream.getvalue(), password=pdf.password or None) as shown:
        source = shown[page.number - 1]
        whole = source.render(scale * page.width / source.get_width()).to_pil().convert("RGB")
    picture: Image.Image = whole.crop([scale * edge for edge in area])
    return picture if with_text else ImageChops.offset(picture, 1)


def _is_rectangular(points: list[tuple[float, float]]) -> bool:
    """Whether the path is a rectangle, or a line along an edge of the page."""
    return len(set(points)) <= 4 and all(
        min(abs(a - c), abs(b - d)) < 0.5 for (a, b), (c, d) in pairwise(points)
    )


def _flattened(container: Any) -> Iterator[Any]:
    for item in container:
        yield from _flattened(item) if isinstance(item, LTFigure) else [item]


def _glyph(char: LTChar, rect: Rect, page_height: float) -> Span:
    a, b, _, _, _, up = char.matrix
    length = math.hypot(a, b) or 1
    is_square = max(abs(a), abs(b)) > 0.99 * length
    rotation = _ROTATIONS[round(a / length), round(b / length)] if is_square else SLANTED
    size = char.width if rotation % 2 else char.height
    x0, y0, x1, y1 = rect
    baseline = page_height - up
    if rotation == 0 and y0 <= baseline <= y1:
        y0, y1 = baseline - ASCENT * size, baseline + DESCENT * size
    text = char.get_text()
    style: Style = style_of(str(char.fontname).rpartition("+")[2], size, _rgb(char.graphicstate.ncolor), 0, 0)
    return Span("\ufffd" if text.startswith("(cid:") else text, x0, y0, x1, y1, style, rotation)


def _continues(last: Span, glyph: Span) -> bool:
    if _kind(last) != _kind(glyph):
        return False
    if glyph.rotation % 2:
        gap = max(glyph.y0 - last.y1, last.y0 - glyph.y1, abs(glyph.x1 - last.x1))
    else:
        gap = max(gap_between(last, glyph), abs(glyph.y1 - last.y1))
    is_reprint = glyph.text == last.text and abs(glyph.x0 - last.x0) + abs(glyph.y0 - last.y0) < 0.6
    return glyph.rotation == SLANTED or (gap < WORD_GAP * glyph.style.size and not is_reprint)


def _kind(glyph: Span) -> object:
    return glyph.style, glyph.rotation, glyph.text.isspace()


def _spans(glyphs: list[Span]) -> list[Span]:
    if not glyphs:
        return []
    first, text = glyphs[0], joined_text(glyphs, "")
    whole = Span(text, *around(glyphs), first.style, first.rotation)
    if first.rotation or not RIGHT_TO_LEFT.search(text):
        return [whole]
    return word_spans([Word(glyph.text, *glyph.rect) for glyph in glyphs if glyph.text], whole)


def _rgb(color: Any) -> int:
    """Grey, RGB or CMYK. A pattern counts as black."""
    parts = [*color] if isinstance(color, tuple | list) else [color]
    if len(parts) not in (1, 3, 4) or not all(isinstance(part, int | float) for part in parts):
        return 0
    if len(parts) == 4:
        parts = [(1 - ink) * (1 - parts[3]) for ink in parts[:3]]
    return int.from_bytes(bytes(round(255 * min(max(part, 0), 1)) for part in (parts * 3)[:3]))

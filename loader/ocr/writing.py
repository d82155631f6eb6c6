"""Judges in milliseconds whether a picture on a page of text is worth reading by OCR."""

import re

import pymupdf
from PIL import Image, ImageChops

from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.limits import OCR_PIXELS, capped_scale

_SCALE = 1.25  # pixels a point
_WIDEST_PAGE = 850  # points; a wider one is seen smaller, as its type is likely as much larger
_EDGE = [0] * 40 + [255] * 216  # a step of 40 tones between neighbours
_STRIP = 48  # pixels; narrow enough for a slanted line to stay level within it
# A row of a strip is quiet with at most two edges, as where rules cross it, and busy with seven or more.
_QUIET, _BUSY = 14, 36
_BUSYNESS = b"q" * _QUIET + b"m" * (_BUSY - _QUIET) + b"B" * (256 - _BUSY)
_PIECE = re.compile(rb"(?<![mB])m{0,8}B[mB]{1,30}Bm{0,8}(?![mB])")  # of a line: a word or two
# So many pieces, covering such a share of the picture, with such a share of its edges, together mean text:
# a few clean lines, small tables, a listing, a large table.
_DENSE = (15, 0, 0.8), (25, 0.16, 0.68), (25, 0.195, 0.5), (120, 0.16, 0.6), (100, 0.195, 0.1)
_FEW_LINES = ((8, 0.12, 0.4),)  # such as an address. A logo's name has fewer pieces


def has_writing(page: pymupdf.Page, area: Rect, *, is_small: bool) -> bool:
    """Whether it shows prose, code or a table, rather than a photograph or the labels of a chart.

    Text is bands that are full of edges, with quiet rows between them.
    """
    scale = _SCALE * min(_WIDEST_PAGE / min(page.rect.width, page.rect.height), 1)
    scale = capped_scale(scale, area_of(area), OCR_PIXELS)
    pixels = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area, colorspace=pymupdf.csGRAY)
    picture = Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)
    places, share, purity = _pieces(picture)
    breadth = len({place // picture.height for place in places}) * _STRIP / picture.width
    if breadth < 0.6 and share < 0.16:  # a chart, with its labels at one side
        return False
    purity -= _pieces(picture.transpose(Image.Transpose.TRANSPOSE))[2] / 2  # text has none crosswise
    kinds = _DENSE + _FEW_LINES if is_small else _DENSE
    return any(len(places) >= n and share > least and purity > pure for n, least, pure in kinds)


def _pieces(picture: Image.Image) -> tuple[list[int], float, float]:
    """Where the pieces of lines start, and their share of the picture and of its edges."""
    edges = ImageChops.difference(picture, ImageChops.offset(picture, 1, 0)).point(_EDGE)
    counts = edges.reduce((_STRIP, 1)).transpose(Image.Transpose.TRANSPOSE).tobytes()  # strip after strip
    pieces = list(_PIECE.finditer(counts.translate(_BUSYNESS)))
    inside = b"".join(counts[piece.start() : piece.end()] for piece in pieces)
    purity = sum(inside) / max(sum(counts.translate(None, bytes(range(_QUIET)))), 1)
    return [piece.start() for piece in pieces], len(inside) / len(counts), purity

"""Judges in milliseconds whether a picture on a page of text is worth reading by OCR."""

import math
import re
from dataclasses import dataclass, replace

import pymupdf
from PIL import Image, ImageChops

from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.limits import OCR_PIXELS, capped_scale

_PAGE_WIDTH, _LETTER_WIDTH = 1062, 850  # a page wider than so many points is seen at so many pixels
_EDGE = [0] * 40 + [255] * 216  # a step of 40 tones between neighbours
_TALLEST_ROW = 24  # pixels
_STRIP = 48  # pixels; narrow enough for a slanted line to stay level within it
# A row of a strip is quiet with at most two edges, as where rules cross it, and busy with seven or more.
_QUIET, _BUSY = 14, 36
_BUSYNESS = b"q" * _QUIET + b"m" * (_BUSY - _QUIET) + b"B" * (256 - _BUSY)
_LINE = re.compile(rb"(?<=q)m{0,8}B[mB]{1,30}Bm{0,8}(?=q)")
# Pieces, share and purity that together mean text: a few clean lines, small tables, a listing, a large table.
_DENSE = (15, 0, 0.8), (25, 0.16, 0.68), (25, 0.195, 0.5), (120, 0.16, 0.6), (100, 0.195, 0.1)


@dataclass(slots=True, frozen=True)
class Writing:
    """The lines of text that a picture seems to show."""

    pieces: int  # stretches of a line, each a word or two long
    share: float  # of the picture's area that they cover
    purity: float  # the share of all its edges that are in them, less those that look like lines crosswise
    is_sideways: bool
    breadth: float = 1.0  # the share of the picture's width in which there are pieces
    in_rows: float = 1.0  # the share of its corners that lie in rows with clear space between

    @property
    def is_few_lines(self) -> bool:
        """Such as an address. A logo's name has fewer pieces."""
        return self.pieces >= 8 and self.share > 0.12 and self.purity > 0.4 and not self.is_sideways

    @property
    def is_dense(self) -> bool:
        """Prose, code or a table, rather than the labels of a chart."""
        if self.is_sideways:
            return self.pieces >= 100 and self.share > 0.16 and self.purity > 0.6
        is_chart = self.breadth < 0.5 and self.share < 0.16  # with a legend at its side
        is_diagram = self.in_rows < 0.8 and self.purity < 0.8  # lines run between its labels
        return not (is_chart or is_diagram) and any(
            self.pieces >= n and self.share > share and self.purity > purity for n, share, purity in _DENSE
        )


def edges_of(picture: Image.Image) -> Image.Image:
    """White where the tone steps from left to right."""
    return ImageChops.difference(picture, ImageChops.offset(picture, 1, 0)).point(_EDGE)


def find_writing(page: pymupdf.Page, area: Rect, known: list[Rect]) -> Writing:
    """Text is bands that are full of edges, with quiet rows between them. Photographs have few of those.

    What lies in the `known` rectangles is passed over.
    """
    scale = _PAGE_WIDTH / max(min(page.rect.width, page.rect.height), _LETTER_WIDTH)
    scale = capped_scale(scale, area_of(area), OCR_PIXELS)
    pixels = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area, colorspace=pymupdf.csGRAY)
    picture = Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)
    known = [in_pixels(rect, area, scale) for rect in known]
    level = _writing(picture, known, is_sideways=False)
    turned = picture.transpose(Image.Transpose.TRANSPOSE)
    sideways = _writing(turned, [Rect(b, a, d, c) for a, b, c, d in known], is_sideways=True)
    is_turned = sideways.purity > 1.5 * level.purity
    best, other = (sideways, level) if is_turned else (level, sideways)
    best = replace(best, purity=best.purity - other.purity / 2)
    return replace(best, in_rows=_share_in_rows(picture)) if best.is_dense else best


def _writing(picture: Image.Image, known: list[Rect], *, is_sideways: bool) -> Writing:
    edges = edges_of(picture)
    for rect in known:
        edges.paste(0, pixel_box(rect, 2))
    strips = edges.reduce((_STRIP, 1)).transpose(Image.Transpose.TRANSPOSE)
    counts = strips.tobytes()
    bands: list[bytes] = []
    filled = 0
    for start in range(0, len(counts), strips.width):
        rows = b"\0" + counts[start : start + strips.width] + b"\0"
        found = [rows[band.start() : band.end()] for band in _LINE.finditer(rows.translate(_BUSYNESS))]
        bands += found
        filled += bool(found)
    inside = b"".join(bands)
    purity = sum(inside) / max(sum(counts.translate(None, bytes(range(_QUIET)))), 1)
    return Writing(
        len(bands), len(inside) / max(len(counts), 1), purity, is_sideways, filled / max(strips.height, 1)
    )


def _share_in_rows(picture: Image.Image) -> float:
    """Rules have no corners, so the rows of a table are as clear of each other as those of prose."""
    steps_down = ImageChops.difference(picture, ImageChops.offset(picture, 0, 1)).point(_EDGE)
    corners = ImageChops.darker(edges_of(picture), steps_down)
    runs = corners.reduce((2 * _STRIP, 1)).transpose(Image.Transpose.TRANSPOSE).tobytes().split(b"\0")
    return sum(sum(run) for run in runs if len(run) <= _TALLEST_ROW) / max(sum(map(sum, runs)), 1)


def in_pixels(rect: Rect, area: Rect, scale: float) -> Rect:
    """Where a rectangle of the page lies in a picture of the area."""
    x, y = area[:2]
    return Rect((rect[0] - x) * scale, (rect[1] - y) * scale, (rect[2] - x) * scale, (rect[3] - y) * scale)


def pixel_box(rect: Rect, margin: float = 0) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = rect
    return int(x0 - margin), int(y0 - margin), math.ceil(x1 + margin), math.ceil(y1 + margin)

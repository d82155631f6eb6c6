"""Recognises the small paths that stand for a sign: ticks, crosses, dots and rings."""

import cmath
import math
from collections.abc import Iterator
from itertools import pairwise

from pincite.loader.model.frames import around, height_of, is_inside, width_of
from pincite.loader.model.page_content import PageContent, Shape, Word
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.text_page import Data

Point = complex  # x and y

_THINNEST, _SMALLEST, _LARGEST = 1.5, 4.0, 26.0  # points
_MOST_PATHS = 3000  # a page with more is a drawing
_MOST_MARKS = 600
_MOST_SEGMENTS = 60
_LIGHTEST_DOT = 0.7  # in its darkest colour channel
# As shares of the sign's size.
_WIDTHS = 0.6, 1.9
_OFF_THE_STROKE = 0.26  # an outline runs on both sides of its stroke
_HOLE = 0.46  # a ring that is painted as an outline comes closer than this to its centre
_LETTER_GAP = 0.4
_CENTRE = 0.5 + 0.5j


def _along(*corners: Point) -> list[Point]:
    return [start + (end - start) * step / 4 for start, end in pairwise(corners) for step in range(5)]


# In a square of side 1, with y going down.
_STROKES = {
    "✓": _along(0.55j, 0.36 + 1j, 1),
    "✗": _along(0, _CENTRE, 1 + 1j) + _along(1j, _CENTRE, 1),
    "○": [_CENTRE + cmath.rect(0.5, math.tau * step / 24) for step in range(24)],
}


def read_drawn_signs(page: LazyPage, content: PageContent) -> list[Word]:
    """Each as "✓", "✗", "●" or "○". The page's paths are read only if its shapes may hold one."""
    small = [s for s in content.shapes if not s.is_rect and _is_small(width_of(s), height_of(s))]
    is_drawing = len(small) > _MOST_MARKS or len(content.shapes) > _MOST_PATHS
    if is_drawing or not any(width_of(s) > _SMALLEST and _stands_alone(s, small) for s in small):
        return []
    matrix = page.source.rotation_matrix
    turn, shift = Point(matrix.a, matrix.b), Point(matrix.e, matrix.f)
    signs = (_sign([at * turn + shift for at in points], path) for points, path in _outlines(page.drawings))
    return [sign for sign in signs if sign.text and _stands_alone(sign, small)]


def _is_small(width: float, height: float) -> bool:
    return min(width, height) > _THINNEST and max(width, height) < _LARGEST


def _stands_alone(sign: Word | Shape, shapes: list[Shape]) -> bool:
    """A root sign or an x may be one of the outlines that a formula or a word is drawn with."""
    rect, reach = around([sign]), _LETTER_GAP * height_of(sign)
    level = (shape for shape in shapes if shape.y0 < sign.y1 and sign.y0 < shape.y1)
    return all(is_inside(s, rect) for s in level if sign.x0 - reach < s.x1 and s.x0 < sign.x1 + reach)


def _outlines(paths: list[Data]) -> Iterator[tuple[list[Point], Data]]:
    """Points along each small path. Two lines that touch count as one path."""
    line: list[Point] = []  # the path before, if it was a single line
    for path in paths:
        (x0, y0, x1, y1), items = path["rect"], path["items"]
        if _is_small(x1 - x0, y1 - y0) and len(items) <= _MOST_SEGMENTS:
            points = [
                at for kind, *ends in items if kind in "lc" for at in _along(*(Point(*e) for e in ends))
            ]
            if len(items) > 1 and points:
                yield points, path
            elif any(abs(one - other) < 1 for one in line for other in points):
                yield line + points, path
            line = points if len(items) == 1 else []


def _sign(points: list[Point], path: Data) -> Word:
    """The sign whose strokes the points keep to and cover; it has no text if there is none."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    left, top = min(xs), min(ys)
    width, height, text = max(xs) - left, max(ys) - top, ""
    if _WIDTHS[0] * height < width < _WIDTHS[1] * height:
        scaled = [Point((x - left) / width, (y - top) / height) for x, y in zip(xs, ys, strict=True)]
        alike = (sign for sign, own in _STROKES.items() if _is_near(own, scaled) and _is_near(scaled, own))
        text = next(alike, "")
        is_dark = min(path.get("fill") or [1]) < _LIGHTEST_DOT
        if text == "○" and is_dark and all(abs(point - _CENTRE) > _HOLE for point in scaled):
            text = "●"
    return Word(text, left, top, left + width, top + height)


def _is_near(points: list[Point], others: list[Point]) -> bool:
    return all(any(abs(point - other) < _OFF_THE_STROKE for other in others) for point in points)

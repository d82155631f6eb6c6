"""Reads the ticks and crosses that are drawn as paths, as in a table that compares products."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, repeat
from typing import Any

import pymupdf

from pincite.loader.model.frames import is_inside
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent, Shape, Span

Point = tuple[float, float]
Path = dict[str, Any]  # as PyMuPDF gives it

# In points.
_SMALLEST, _LARGEST = 4.0, 26.0
_MOST_PATHS = 3000  # a page with more is a drawing
_MOST_MARKS = 600

# Each sign's strokes, in a square of side 1 with y going down.
_SIGNS: dict[str, list[tuple[Point, Point]]] = {
    "✓": [((0.0, 0.55), (0.36, 1.0)), ((0.36, 1.0), (1.0, 0.0))],
    "✗": [((0.0, 0.0), (1.0, 1.0)), ((0.0, 1.0), (1.0, 0.0))],
}
_OFF_THE_STROKE = 0.26  # of the side; an outline runs on both sides of its stroke


def with_drawn_marks(
    page: pymupdf.Page, content: PageContent, paths: Callable[[], list[Path]]
) -> PageContent:
    """The content with a span in place of each such path that stands on a line of text."""
    small = [s for s in content.shapes if not s.is_rect and _is_small(s.x1 - s.x0, s.y1 - s.y0)]
    if not small or len(small) > _MOST_MARKS or len(content.shapes) > _MOST_PATHS:
        return content
    if not (content.spans and any(shape.x1 - shape.x0 > _SMALLEST for shape in small)):
        return content
    outlines = _small_paths(paths(), page.rotation_matrix)
    found = [(sign, rect) for rect, points in outlines if (sign := _sign_of(points, rect))]
    found = [(sign, rect) for sign, rect in found if not _touches_glyphs(rect, small)]
    has_ticks = any(sign == "✓" for sign, _ in found)
    spans, rects = list(content.spans), []
    for sign, rect in found:
        # Charts mark their points with crosses too, but not one under another.
        is_in_column = sum(abs(other.x0 - rect.x0) < 0.5 for _, other in found) > 1
        y = (rect.y0 + rect.y1) / 2
        level = [n for n, span in enumerate(spans) if span.y0 - 8 < y < span.y1 + 8 and not span.rotation]
        if level and (has_ticks or is_in_column):
            nearest = min(
                level, key=lambda n: (round(abs(spans[n].y0 + spans[n].y1 - 2 * y) / 4), _gap(spans[n], rect))
            )
            word = spans[nearest]
            shift = 0 if word.y0 < y < word.y1 else y - (word.y0 + word.y1) / 2
            mark = replace(word, text=sign, x0=rect.x0, x1=rect.x1, y0=word.y0 + shift, y1=word.y1 + shift)
            spans.insert(nearest + 1 if word.x0 < rect.x0 else nearest, mark)
            rects.append(rect)
    # A disc behind a sign goes with it.
    gone = {shape for shape in small if any(is_inside(shape, rect, 2) for rect in rects)}
    return replace(content, spans=spans, shapes=[shape for shape in content.shapes if shape not in gone])


def _touches_glyphs(rect: Rect, shapes: list[Shape]) -> bool:
    """A root sign or an x may be one of the outlines that a formula or a word is drawn with."""
    reach = 0.4 * (rect.y1 - rect.y0)
    level = (
        shape for shape in shapes if shape.y0 < rect.y1 and rect.y0 < shape.y1 and not is_inside(shape, rect)
    )
    return any(rect.x0 - reach < shape.x1 and shape.x0 < rect.x1 + reach for shape in level)


def _gap(span: Span, rect: Rect) -> float:
    return max(span.x0 - rect.x1, rect.x0 - span.x1)


def _is_small(width: float, height: float) -> bool:
    return min(width, height) > 1.5 and max(width, height) < _LARGEST


def _small_paths(drawn: list[Path], matrix: pymupdf.Matrix) -> list[tuple[Rect, list[Point]]]:
    """Each one's extent, and points along it. Two lines that touch count as one path."""
    paths: list[list[Point]] = []
    follows_line = False
    for path in drawn:
        x0, y0, x1, y1 = path["rect"]
        points = _points(path["items"], matrix) if _is_small(x1 - x0, y1 - y0) else []
        is_line = len(path["items"]) == 1 and bool(points)
        if is_line and follows_line and min(math.dist(a, b) for a in points for b in paths[-1]) < 1:
            paths[-1] += points
            is_line = False
        elif points:
            paths.append(points)
        follows_line = is_line
    extents = [(Rect(*map(min, *points), *map(max, *points)), points) for points in paths]
    return [
        (rect, points)
        for rect, points in extents
        if max(_SMALLEST, 0.6 * (rect.y1 - rect.y0)) < rect.x1 - rect.x0 < 1.9 * (rect.y1 - rect.y0)
    ]


def _points(items: list[Any], matrix: pymupdf.Matrix) -> list[Point]:
    if any(item[0] not in "lc" for item in items) or len(items) > 60:
        return []
    points = []
    for _, *corners in items:
        for (x0, y0), (x1, y1) in pairwise(corners):
            points += [(x0 + part * (x1 - x0), y0 + part * (y1 - y0)) for part in (0, 0.5, 1)]
    a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
    return [(a * x + c * y + e, b * x + d * y + f) for x, y in points]


def _sign_of(points: list[Point], rect: Rect) -> str:
    """The sign whose strokes the path keeps to, and reaches the ends of."""
    scaled = [((x - rect.x0) / (rect.x1 - rect.x0), (y - rect.y0) / (rect.y1 - rect.y0)) for x, y in points]
    for sign, strokes in _SIGNS.items():
        ends = [end for stroke in strokes for end in stroke] + ([(0.5, 0.5)] if sign == "✗" else [])
        reaches_ends = all(min(map(math.dist, scaled, repeat(end))) < _OFF_THE_STROKE for end in ends)
        if reaches_ends and all(
            any(_distance(point, *stroke) < _OFF_THE_STROKE for stroke in strokes) for point in scaled
        ):
            return sign
    return ""


def _distance(point: Point, start: Point, end: Point) -> float:
    across, down = end[0] - start[0], end[1] - start[1]
    along = ((point[0] - start[0]) * across + (point[1] - start[1]) * down) / (across**2 + down**2)
    along = min(max(along, 0), 1)
    return math.dist(point, (start[0] + along * across, start[1] + along * down))

"""Cuts PyMuPDF's drawings into outlines."""

from collections.abc import Iterator
from math import dist
from typing import Any

import pymupdf

from pincite.loader.model.outlines import Outline, Paint, Point
from pincite.loader.pdf.lazy_page import LazyPage

_SAME_POINT = 0.05
# The weights of a cubic curve's four control points, a quarter, half and three quarters along it.
_ALONG_CURVE = [((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3) for t in (0.25, 0.5, 0.75)]


def read_outlines(lazy: LazyPage) -> list[Outline]:
    """In the order of painting, on the page as displayed."""
    page = lazy.source
    matrix = page.rotation_matrix
    a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f

    def displayed(points: list[Point]) -> list[Point]:
        return [(a * x + c * y + e, b * x + d * y + f) for x, y in points]

    outlines = []
    clips = {-1: page.rect}  # what can be seen at each depth of clips and groups
    for path in lazy.drawings_and_clips:
        clip = clips.get(path["level"] - 1, page.rect)
        if path["type"] in ("clip", "group"):
            clips[path["level"]] = clip & pymupdf.Rect(path.get("scissor") or page.mediabox) * matrix
            continue
        fill, stroke = _colour(path, "fill", "fill_opacity"), _colour(path, "color", "stroke_opacity")
        paint = Paint(fill, stroke, path.get("width") or 0, path.get("dashes") or "")
        is_opaque = path.get("fill_opacity") == 1
        for nodes, course in _pieces(path["items"]):
            xs, ys = zip(*displayed(course), strict=True)
            x0, y0 = max(min(xs), clip.x0), max(min(ys), clip.y0)
            x1, y1 = min(max(xs), clip.x1), min(max(ys), clip.y1)
            if x0 <= x1 and y0 <= y1:
                outlines.append(
                    Outline(x0, y0, x1, y1, displayed(nodes), displayed(course), paint, is_opaque)
                )
    return outlines


def _colour(path: dict[str, Any], key: str, opacity_key: str) -> int | None:
    """As it looks on white paper."""
    opacity = path.get(opacity_key, 1)
    if not (path.get(key) and opacity):
        return None
    return int.from_bytes(bytes(round(255 - 255 * opacity * (1 - part)) for part in path[key]))


def _pieces(items: list[tuple[Any, ...]]) -> list[tuple[list[Point], list[Point]]]:
    """The nodes and the course of each connected piece."""
    pieces: list[tuple[list[Point], list[Point]]] = []
    for kind, start, *between, end in _steps(items):
        if kind == "box" or not pieces or dist(pieces[-1][0][-1], start) > _SAME_POINT:
            pieces.append(([start], [start]))
        nodes, course = pieces[-1]
        nodes += [*between, end] if kind == "box" else [end]
        course += [*between, end]
    return pieces


def _steps(items: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Each line, curve or box as its kind and the points that it passes."""
    for kind, *points in items:
        if kind == "re":
            x0, y0, x1, y1 = points[0]
            yield "box", (x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)
        elif kind == "qu":
            upper_left, upper_right, lower_left, lower_right = points[0]
            yield "box", upper_left, upper_right, lower_right, lower_left, upper_left
        elif kind == "c":
            (x0, y0), (x1, y1), (x2, y2), (x3, y3) = points
            along = [
                (p * x0 + q * x1 + r * x2 + s * x3, p * y0 + q * y1 + r * y2 + s * y3)
                for p, q, r, s in _ALONG_CURVE
            ]
            yield kind, points[0], *along, points[3]
        else:
            yield kind, *points

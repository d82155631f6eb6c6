"""Cuts PyMuPDF's drawings into outlines."""

from math import dist
from operator import mul
from typing import Any

import pymupdf

from pincite.loader.model.outlines import Outline, Paint, Point
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.text_page import Data

_SAME_POINT = 0.05
_QUARTERS = 0, 0.25, 0.5, 0.75, 1
# The weights of a cubic curve's four control points, at its ends and at each quarter between them.
_ALONG_CURVE = [((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3) for t in _QUARTERS]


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
        clip = clips.get(path["level"] - 1, clips[-1])
        if path["type"] in ("clip", "group"):
            clips[path["level"]] = clip & pymupdf.Rect(path.get("scissor") or page.mediabox) * matrix
            continue
        fill, stroke = _colour(path, "fill", "fill_opacity"), _colour(path, "color", "stroke_opacity")
        paint = Paint(fill, stroke, path.get("width") or 0, path.get("dashes") or "")
        is_opaque = path.get("fill_opacity") == 1
        for nodes, course in _pieces(path["items"]):
            xs, ys = zip(*(shown := displayed(course)), strict=True)
            x0, y0 = max(min(xs), clip.x0), max(min(ys), clip.y0)
            x1, y1 = min(max(xs), clip.x1), min(max(ys), clip.y1)
            if x0 <= x1 and y0 <= y1:
                outlines.append(Outline(x0, y0, x1, y1, displayed(nodes), shown, paint, is_opaque))
    return outlines


def _colour(path: Data, key: str, opacity_key: str) -> int | None:
    """As it looks on white paper."""
    opacity = path.get(opacity_key, 1)
    if not (path.get(key) and opacity):
        return None
    return int.from_bytes(bytes(round(255 - 255 * opacity * (1 - part)) for part in path[key]))


def _pieces(items: list[Any]) -> list[tuple[list[Point], list[Point]]]:
    """The nodes and the course of each connected piece. A box is a piece of its own."""
    pieces: list[tuple[list[Point], list[Point]]] = []
    for kind, *points in items:
        start, *course = _course(kind, points)
        if kind in ("re", "qu") or not pieces or dist(pieces[-1][0][-1], start) > _SAME_POINT:
            pieces.append(([start], [start]))
        all_nodes, whole_course = pieces[-1]
        all_nodes += course[-1:] if kind == "c" else course
        whole_course += course
    return pieces


def _course(kind: str, points: list[Any]) -> list[Point]:
    """The points that a line, curve or box passes."""
    if kind == "re":
        x0, y0, x1, y1 = points[0]
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
    if kind == "qu":
        upper_left, upper_right, lower_left, lower_right = points[0]
        return [upper_left, upper_right, lower_right, lower_left, upper_left]
    if kind == "c":
        xs, ys = zip(*points, strict=True)
        return [(sum(map(mul, weights, xs)), sum(map(mul, weights, ys))) for weights in _ALONG_CURVE]
    return points

"""The exact extent of a page's stroked paths.

MuPDF's text page pads a stroke by its worst possible mitre, which can be wider than the page.
"""

from typing import Any

import pymupdf

from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import BLACK, WHITE, Shape

_MARKER_WIDTH = 3.0  # points; a thinner line hides no word
_PEN_WIDTH = 1.0  # points; unless it is scribbled back and forth
_FEWEST_IN_A_SCRIBBLE = 12  # segments


def read_strokes(page: pymupdf.Page) -> tuple[list[Shape], list[Rect]]:
    """The strokes as hairlines, and the areas inked by those that could hide text."""
    matrix = page.rotation_matrix if page.rotation else None

    def displayed(rect: Rect, padding: float) -> Rect:
        x0, y0, x1, y1 = pymupdf.Rect(rect) * matrix if matrix else rect
        return Rect(x0 - padding, y0 - padding, x1 + padding, y1 + padding)

    shapes, inked = [], []
    for path in page.get_cdrawings():
        if "s" not in path["type"] or not path.get("stroke_opacity", 1):
            continue
        color = WHITE if min(path.get("color") or (0,)) > 0.99 else BLACK
        rects = _straight_parts(path)
        is_curve = len(rects) < 0.5 * len(path["items"])
        shapes += [
            Shape(*displayed(r, 0.5), not is_curve, True, color)
            for r in ([path["rect"]] if is_curve else rects)
        ]
        width = path.get("width") or 0
        if width >= _MARKER_WIDTH or (width >= _PEN_WIDTH and len(path["items"]) >= _FEWEST_IN_A_SCRIBBLE):
            inked.append(displayed(path["rect"], width / 2))
    return shapes, inked


def _straight_parts(path: dict[str, Any]) -> list[Rect]:
    """Its rectangles, and its lines that run along an edge of the page."""
    edges = [
        Rect(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]))
        for a, b in (item[1:] for item in path["items"] if item[0] == "l")
    ]
    rects = [edge for edge in edges if min(edge[2] - edge[0], edge[3] - edge[1]) < 1]
    rects += [Rect(*item[1]) for item in path["items"] if item[0] == "re"]
    rects += [
        Rect(*path["rect"])
        for item in path["items"]
        if item[0] == "qu" and pymupdf.Quad(item[1]).rect == pymupdf.Rect(item[1][0], item[1][3]).normalize()
    ]
    return rects

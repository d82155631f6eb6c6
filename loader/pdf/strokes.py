"""The exact extent of a page's stroked paths.

MuPDF's text page pads a stroke by its worst possible mitre, which can be wider than the page.
"""

import pymupdf

from pincite.loader.model.geometry import Edges
from pincite.loader.model.page_content import BLACK, WHITE, Shape
from pincite.loader.pdf.text_page import Data

_MARKER_WIDTH = 3.0  # points; a thinner line hides no word
_PEN_WIDTH = 1.0  # points; unless it is scribbled back and forth
_FEWEST_IN_A_SCRIBBLE = 12  # segments


def read_strokes(page: pymupdf.Page, paths: list[Data]) -> tuple[list[Shape], list[Shape]]:
    """The strokes among the page's paths as hairlines, and those that could hide text at their full width."""
    matrix = page.rotation_matrix if page.rotation else None

    def displayed(rect: Edges, padding: float) -> Edges:
        x0, y0, x1, y1 = pymupdf.Rect(rect) * matrix if matrix else rect
        return x0 - padding, y0 - padding, x1 + padding, y1 + padding

    shapes, inked = [], []
    for path in paths:
        if "s" not in path["type"] or not path.get("stroke_opacity", 1):
            continue
        color = WHITE if min(path.get("color") or (0,)) > 0.99 else BLACK
        rects = _straight_parts(path)
        is_curve = len(rects) < 0.5 * len(path["items"])
        parts = [path["rect"]] if is_curve else rects
        shapes += [Shape(*displayed(part, 0.5), not is_curve, True, color) for part in parts]
        width = path.get("width") or 0
        if width >= _MARKER_WIDTH or (width >= _PEN_WIDTH and len(path["items"]) >= _FEWEST_IN_A_SCRIBBLE):
            parts = rects if len(rects) == len(path["items"]) else [path["rect"]]
            inked += [Shape(*displayed(part, width / 2), False, True, color) for part in parts]
    return shapes, inked


def _straight_parts(path: Data) -> list[Edges]:
    """Its lines that run along an edge of the page, and its rectangles."""
    lines, rects = [], []
    for item in path["items"]:
        if item[0] == "l":
            _, (x0, y0), (x1, y1) = item
            if -1 < x1 - x0 < 1 or -1 < y1 - y0 < 1:
                lines.append((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
        elif item[0] == "re":
            rects.append(item[1])
        elif item[0] == "qu" and _is_upright(item[1]):
            rects.append(path["rect"])
    return lines + rects


def _is_upright(corners: list[tuple[float, float]]) -> bool:
    """Whether the first and the last corner of a quadrilateral span all of it."""
    return all(sorted(along)[::3] == sorted(along[::3]) for along in zip(*corners, strict=True))

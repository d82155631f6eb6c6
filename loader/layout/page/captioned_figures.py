"""Finds the drawing over each figure's caption, whole, before its lines can pass for a table's rules.

A diagram's boxes and arrows lie far apart, and a plot's grid looks like a table. But all that stands between
such a caption and the running text above it is one figure.
"""

import re

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.page.figures import figure_block, inked_share, is_large
from pincite.loader.layout.patterns import CAPTION
from pincite.loader.layout.prose import body_text
from pincite.loader.model.frames import BY_BOTTOM, Frame, around, height_of, rows_of, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby, within
from pincite.loader.model.page_content import WHITE, Shape
from pincite.loader.model.thresholds import THICKEST_RULE

_COLUMN_LINES = 12  # those nearest to a caption show its column
_WIDEST_RULE = 0.9  # of the column
_FEWEST_CURVES = 3
_THINNEST_CURVE = 2.0  # points
_FEWEST_TABLE_ROWS = 4
# The share of the area that text covers, at the most: in a drawing, and in one of nothing but boxes.
_DENSEST, _DENSEST_BOXES = 0.22, 0.12
_NOT_A_DRAWING = re.compile("(?i)listing|exhibit")
_SENTENCE_GOES_ON = re.compile(r"[,)]| [a-z]")  # as after "Figure 3" in running text


def captioned_figures(
    lines: list[Line], shapes: list[Shape], images: list[Rect], frame: Frame, size: float
) -> tuple[list[Block], set[Line | Shape]]:
    """The figures, and the lines and shapes that belong to them."""
    captions = list(filter(_is_figure_caption, lines)) if shapes else []
    if not captions:
        return [], set()
    prose = body_text(lines, size)
    texts, painted = Nearby(prose), Nearby([*shapes, *(Shape(*image, False, False, 0) for image in images)])
    loose = Nearby(sorted({*lines} - {*prose}, key=lambda line: line.order))
    figures: list[Block] = []
    taken: set[Line | Shape] = set()
    for caption in captions:
        room = _room_over(caption, texts, frame)
        parts = [part for part in painted.touching(*room) if part not in taken and _is_drawn_in(room, part)]
        labels = [line for line in loose.inside(room) if line not in taken]
        # Pictures need no caption to be found.
        if any(part.rect not in images for part in parts) and (found := _drawing(parts, labels, room)):
            figures.append(figure_block(*found, frame))
            taken.update(found[1], parts)
    return figures, taken


def _is_drawn_in(room: Rect, shape: Shape) -> bool:
    """A plot's paths may run on below its axes. A rule across the column is a header's or a float's."""
    width = width_of(shape)
    is_rule = height_of(shape) < THICKEST_RULE and width > _WIDEST_RULE * width_of(room)
    is_within = shape.y0 >= room.y0 and room.x0 <= shape.x0 + width / 2 <= room.x1
    return is_within and not is_rule and (shape.stroked or shape.color != WHITE)


def _is_figure_caption(line: Line) -> bool:
    label = line.text[0].isalpha() and CAPTION.match(line.text)
    if not label or label[1] or _NOT_A_DRAWING.match(line.text):
        return False
    return not _SENTENCE_GOES_ON.match(line.text, label.end())


def _room_over(caption: Line, prose: Nearby[Line], frame: Frame) -> Rect:
    """The caption's column, from the running text above down to the caption."""
    y = caption.y0
    near = sorted(prose.touching(caption.x0, 0, caption.x1, frame.height), key=lambda line: abs(line.y0 - y))
    left, _, right, _ = around(near[:_COLUMN_LINES]) if len(near) > 3 else (0, 0, frame.width, 0)
    above = prose.inside(Rect(left, 0, right, y - 1))
    return Rect(left - caption.size, max(map(BY_BOTTOM, above), default=1), right + caption.size, y)


def _drawing(parts: list[Shape], lines: list[Line], room: Rect) -> tuple[Rect, list[Line]] | None:
    """Its extent and its labels. Tables and listings have such captions too, but they are mostly text."""
    rect = around(parts)
    rect = rect._replace(y1=min(rect.y1, room.y1))
    labels = [line for line in lines if line.y1 > rect.y0 - line.size]
    inside = within(rect, labels)
    # Thin shapes that are no rectangles may be the mitred edges of cells.
    curves = [part for part in parts if not part.is_rect and is_large(part, _THINNEST_CURVE)]
    has_curves = len(curves) >= _FEWEST_CURVES
    is_sparse = inked_share(inside, rect) < (_DENSEST if has_curves else _DENSEST_BOXES)
    if is_large(rect) and is_sparse and (has_curves or not _is_table_or_listing(inside)):
        return around([rect, *labels]), labels
    return None


def _is_table_or_listing(lines: list[Line]) -> bool:
    is_listing = 2 * sum(line.style.mono for line in lines) > len(lines)
    return is_listing or sum(len(row) > 1 for row in rows_of(lines)) >= _FEWEST_TABLE_ROWS

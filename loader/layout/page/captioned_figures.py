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
from pincite.loader.model.frames import BY_BOTTOM, Frame, around, is_inside, middle_x, rows_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import WHITE, Shape
from pincite.loader.model.thresholds import THICKEST_RULE

# All in font sizes.
_TALLEST = 100.0
_FARTHEST_DRAWING = 6.0  # from its caption
_WIDEST_GAP = 3.0  # between its parts
_TITLE_REACH = 1.2

_LARGEST_PART = 0.8  # of the page; anything larger is a background
_COLUMN_LINES = 12  # those nearest to a caption show its column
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
    texts, loose = Nearby(prose), Nearby(sorted({*lines} - {*prose}, key=lambda line: line.order))
    pictures = {Shape(*image, False, False, 0) for image in images}
    painted = Nearby([*shapes, *pictures])
    figures: list[Block] = []
    taken: set[Line | Shape] = set()
    for caption in captions:
        room = _room_over(caption, texts, frame)
        parts = [part for part in _starting_in(room, painted) if part not in taken and _shows(part, frame)]
        labels = [line for line in loose.inside(room) if line not in taken]
        parts = _connected(parts, labels, room, size)
        # Pictures need no caption to be found.
        if not pictures.issuperset(parts) and (found := _drawing(parts, labels, room, size)):
            figures.append(figure_block(*found, frame))
            taken.update(found[1], _starting_in(found[0], painted))
    return figures, taken


def _shows(shape: Shape, frame: Frame) -> bool:
    is_background = area_of(shape.rect) >= _LARGEST_PART * frame.width * frame.height
    return (shape.stroked or shape.color != WHITE) and not is_background


def _starting_in(rect: Rect, shapes: Nearby[Shape]) -> list[Shape]:
    """A plot's paths are clipped to its axes, and may run on far below them."""
    left, top, right, bottom = rect.x0 - 1, rect.y0 - 1, rect.x1 + 1, rect.y1
    near = shapes.touching(left, top, right, bottom)
    return [shape for shape in near if shape.y0 >= top and left <= middle_x(shape) <= right]


def _is_figure_caption(line: Line) -> bool:
    label = line.text[0].isalpha() and CAPTION.match(line.text)
    if not label or label[1] or _NOT_A_DRAWING.match(line.text):
        return False
    return not _SENTENCE_GOES_ON.match(line.text, label.end())


def _room_over(caption: Line, prose: Nearby[Line], frame: Frame) -> Rect:
    """The caption's column, from the running text above down to the caption."""
    y, size = caption.y0, caption.size
    reach = _TALLEST * size
    level = prose.touching(caption.x0 - reach, y - 3 * size, caption.x1 + reach, y + 4 * size)
    others = [line for line in level if line is not caption and _is_figure_caption(line)]
    rest = [line for line in level if line.order == caption.order + 1 and abs(line.y0 - y) < 1]
    start, _, end, _ = around([caption, *({*rest} - {*others})])
    column = sorted(prose.touching(start, y - reach, end, y + reach), key=lambda line: abs(line.y0 - y))
    left, _, right, _ = around(column[:_COLUMN_LINES]) if len(column) > 3 else (0, 0, frame.width, 0)
    # Figures side by side share the column.
    left = max([left - size, 0, *((other.x1 + start) / 2 for other in others if other.x1 <= start)])
    right = min([right + size, frame.width, *((end + other.x0) / 2 for other in others if other.x0 >= end)])
    above = prose.inside(Rect(left, y - reach, right, y - size / 2))
    return Rect(left, max(map(BY_BOTTOM, above), default=y - reach), right, y)


def _connected(parts: list[Shape], labels: list[Line], room: Rect, size: float) -> list[Shape]:
    """The parts that follow each other upwards from the caption, with no wide gap between."""
    if all(part.y1 < room.y1 - _FARTHEST_DRAWING * size for part in parts):
        return []
    items: list[Shape | Line] = [*parts, *labels]
    found: list[Shape] = []
    top = room.y1
    for item in sorted(items, key=BY_BOTTOM, reverse=True):
        if found and item.y1 < top - _WIDEST_GAP * size:
            break
        is_wide_rule = item.y1 - item.y0 < THICKEST_RULE and item.x1 - item.x0 > room.x1 - room.x0 - 3 * size
        if is_wide_rule and item.y1 < top - 1:
            continue  # under a running header, or around a float
        top = min(top, item.y0)
        if isinstance(item, Shape):
            found.append(item)
    return found


def _drawing(
    parts: list[Shape], lines: list[Line], room: Rect, size: float
) -> tuple[Rect, list[Line]] | None:
    """Its extent and its labels. Tables and listings have such captions too, but they are mostly text."""
    rect = around(parts)
    rect = rect._replace(y1=min(rect.y1, room.y1))
    labels = [
        line for line in lines if line.y1 > rect.y0 - (_TITLE_REACH * line.size if line.size < size else 0)
    ]
    inside = [line for line in labels if is_inside(line, rect) and any(map(str.isalnum, line.text))]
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

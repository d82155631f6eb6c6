"""Finds the drawing over each figure's caption, whole, before its lines can pass for a table's rules.

A diagram's boxes and arrows lie far apart, and a plot's grid looks like a table. But all that stands between
such a caption and the running text above it is one figure.
"""

import re

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.page.figures import SMALLEST_FIGURE, figure_block
from pincite.loader.layout.patterns import CAPTION, SOURCE_NOTE
from pincite.loader.model.frames import BY_BOTTOM, Frame, around, is_inside, rows_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.page_content import WHITE, Shape
from pincite.loader.model.thresholds import THICKEST_RULE

# All in font sizes.
_FARTHEST_DRAWING = 6.0  # from its caption
_WIDEST_GAP = 3.0  # between its parts
_WIDEST_GAP_UNDER_TABLE = 1.0
_TITLE_REACH = 1.2
_WIDEST_LEADING = 1.7

_PROSE_SPACES = 6
_FEWEST_CURVES = 3
_THINNEST_CURVE = 2.0  # points
_FEWEST_TABLE_ROWS = 4
# The share of the area that text covers, at the most: in a drawing, and in one of nothing but boxes.
_DENSEST, _DENSEST_BOXES = 0.22, 0.12
_NOT_A_DRAWING = re.compile("(?i)listing|exhibit")
_SENTENCE_GOES_ON = re.compile(r"[,)]| [a-z]")  # as after "Figure 3" in running text


def captioned_figures(
    lines: list[Line], shapes: list[Shape], images: list[Rect], frame: Frame, body_size: float
) -> tuple[list[Block], set[Line]]:
    """The figures, and the lines that are their labels."""
    captions = (
        [line for line in lines if line.text[0].isalpha() and _is_figure_caption(line)] if shapes else []
    )
    if not captions:
        return [], set()
    prose = _running_text(lines, body_size)
    page_area = frame.width * frame.height
    parts = [s for s in shapes if (s.stroked or s.color != WHITE) and area_of(s[:4]) < 0.8 * page_area]
    parts += [Shape(*image, False, False, 0) for image in images if area_of(image) < 0.8 * page_area]
    found: list[Block] = []
    taken: set[Line] = set()
    for caption in captions:
        room, is_under_table = _room_over(caption, prose, captions, frame)
        own = [part for part in parts if _starts_in(part, room)]
        loose = [line for line in lines if is_inside(line, room) and line not in prose and line not in taken]
        gap = (_WIDEST_GAP_UNDER_TABLE if is_under_table else _WIDEST_GAP) * body_size
        own = _connected(own, loose, room, gap, body_size)
        if not own or all(part[:4] in images for part in own[:50]):
            continue  # pictures need no caption to be found
        left, top, right, bottom = around(own)
        drawing = Rect(max(left, 0), top, min(right, frame.width), min(bottom, room.y1))
        labels = [
            line
            for line in loose
            if line.y1 > top - _TITLE_REACH * line.size and (line.y1 > top or line.size < body_size)
        ]
        rect = around([drawing, *labels])
        is_new = not any(is_inside(rect, figure.rect) for figure in found)
        if is_new and _is_drawing(drawing, own, labels):
            found.append(figure_block(rect, labels, frame))
            taken.update(labels)
    return found, taken


def outside_figures(shapes: list[Shape], figures: list[Block]) -> list[Shape]:
    for figure in figures:
        rect = figure.rect
        shapes = [shape for shape in shapes if not _starts_in(shape, rect)]
    return shapes


def _starts_in(shape: Shape, rect: Rect) -> bool:
    """A plot's paths are clipped to its axes, and may run on far below them."""
    left, top, right, bottom = rect
    return top - 1 <= shape.y0 <= bottom and left - 1 <= (shape.x0 + shape.x1) / 2 <= right + 1


def _is_figure_caption(line: Line) -> bool:
    label = CAPTION.match(line.text)
    if not label or label[1] or _NOT_A_DRAWING.match(line.text):
        return False
    return not _SENTENCE_GOES_ON.match(line.text, label.end())


def _running_text(lines: list[Line], body_size: float) -> set[Line]:
    """The lines of paragraphs, captions and notes, their short last lines among them."""
    prose: set[Line] = set()
    last = None
    for line in lines:
        is_long = (
            line.text.count(" ") >= _PROSE_SPACES
            and line.x1 - line.x0 > 15 * body_size
            and line.size > 0.85 * body_size
        )
        follows = (
            last is not None
            and last.size == line.size
            and -1 < line.y0 - last.y0 < _WIDEST_LEADING * line.size
        )
        if is_long or follows or CAPTION.match(line.text) or SOURCE_NOTE.match(line.text):
            prose.add(last := line)
        else:
            last = None
    return prose


def _room_over(caption: Line, prose: set[Line], captions: list[Line], frame: Frame) -> tuple[Rect, bool]:
    """The caption's column, from the running text above down to it; and whether that text heads a table."""
    row = [line for line in prose if abs(line.y0 - caption.y0) < 1 and 0 <= line.order - caption.order < 2]
    start, _, end, _ = around([line for line in row if line is caption or line not in captions])
    column = [line for line in prose if line.x0 < end and start < line.x1 and line not in row]
    nearest = sorted(column, key=lambda line: abs(line.y0 - caption.y0))[:12]
    left, _, right, _ = around([*row, *nearest]) if len(nearest) > 2 else (0, 0, frame.width, 0)
    left, right = left - caption.size, right + caption.size
    for other in captions:
        if other is not caption and abs(other.y0 - caption.y0) < 4 * caption.size:
            if other.x0 >= end:
                right = min(right, (end + other.x0) / 2)
            elif other.x1 <= start:
                left = max(left, (other.x1 + start) / 2)
    above = [line for line in prose if line.y1 <= caption.y0 + 1 and left < (line.x0 + line.x1) / 2 < right]
    top = max((line.y1 for line in above), default=0)
    labels = (CAPTION.match(line.text) for line in above if line.y1 > top - 6 * line.size)
    return Rect(left, top, right, caption.y0), any(label and label[1] for label in labels)


def _connected(parts: list[Shape], labels: list[Line], room: Rect, gap: float, size: float) -> list[Shape]:
    """The parts that follow each other upwards from the caption, with no more than `gap` between."""
    if not parts or max(part.y1 for part in parts) < room.y1 - _FARTHEST_DRAWING * size:
        return []
    items: list[Shape | Line] = [*parts, *labels]
    found: list[Shape] = []
    top = room.y1
    for item in sorted(items, key=BY_BOTTOM, reverse=True):
        if found and item.y1 < top - gap:
            break
        is_wide_rule = item.y1 - item.y0 < THICKEST_RULE and item.x1 - item.x0 > room.x1 - room.x0 - 3 * size
        if is_wide_rule and item.y1 < top - 1:
            continue  # under a running header, or around a float
        top = min(top, item.y0)
        if isinstance(item, Shape):
            found.append(item)
    return found


def _is_drawing(rect: Rect, parts: list[Shape], labels: list[Line]) -> bool:
    """Tables and listings have such captions too, but they are mostly text."""
    if min(rect.x1 - rect.x0, rect.y1 - rect.y0) < SMALLEST_FIGURE:
        return False
    inside = [line for line in labels if is_inside(line, rect) and any(map(str.isalnum, line.text))]
    density = sum((line.x1 - line.x0) * (line.y1 - line.y0) for line in inside) / area_of(rect)
    # Thin shapes that are no rectangles may be the mitred edges of cells.
    curves = [p for p in parts if not p.is_rect and min(p.x1 - p.x0, p.y1 - p.y0) > _THINNEST_CURVE]
    if len(curves) >= _FEWEST_CURVES:
        return density < _DENSEST
    is_listing = 2 * sum(line.style.mono for line in labels) > len(labels)
    is_table = sum(len(row) > 1 for row in rows_of(inside)) >= _FEWEST_TABLE_ROWS
    return density < _DENSEST_BOXES and not (is_listing or is_table)

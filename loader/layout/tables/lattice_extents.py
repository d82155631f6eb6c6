"""Fits a lattice of rules to its table, which may reach beyond the rules or fill only a part of them."""

import math
from bisect import bisect_left
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import CAPTION, SOURCE_NOTE
from pincite.loader.layout.prose import is_prose, running_texts
from pincite.loader.layout.ruling_lines import FRAME_INSET, Rule, RulingLines, between
from pincite.loader.layout.tables.columns import Extent
from pincite.loader.model.frames import height_of, rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.thresholds import DOUBLE_RULE, TOUCHING

# In font sizes.
_SAME_BASELINE = 0.2
_RULE_SPACE = 0.7  # around a horizontal rule, where vertical ones may stop
_HIGHEST_NAME = 1.5
_TALLEST_TITLE_ROW = 2.8
_FARTHEST_LABEL = 16


def fitted(rect: Rect, lines: Nearby[Line], ruling: RulingLines, size: float) -> tuple[Rect, RulingLines]:
    """The extent and the rules of the table that has this lattice."""
    inner = inner_verticals(rect, ruling)
    has_frame = between(ruling.drawn_vertical, rect.x0 - TOUCHING, rect.x0 + TOUCHING)
    if height_of(rect) >= 2 * size and not has_frame:
        rect = _with_interrupted_parts(rect, inner, lines, ruling, size)
    if inner:
        rect = _without_captions(rect, inner_verticals(rect, ruling), lines.inside(rect))
    return _with_labels_beside(_with_names_above(rect, inner, lines, size), lines, ruling, size)


def inner_verticals(rect: Rect, ruling: RulingLines) -> list[Rule]:
    near = between(ruling.vertical, rect.x0 + FRAME_INSET, rect.x1 - FRAME_INSET)
    return [rule for rule in near if rule.start < rect.y1 and rule.end > rect.y0]


def _with_interrupted_parts(
    rect: Rect, inner: list[Rule], lines: Nearby[Line], ruling: RulingLines, size: float
) -> Rect:
    """Vertical rules may stop at a row that spans the table, or at the space around a horizontal rule."""
    x0, y0, x1, y1 = rect
    verticals = [rule for own in inner for rule in between(ruling.drawn_vertical, own.at - 1, own.at + 1)]
    if not verticals:
        return rect

    def reach(edge: float, levels: list[float]) -> float:
        for level in levels:
            band = Rect(x0, min(edge, level), x1, max(edge, level))
            if not _is_part_of_table(band, verticals, lines, size):
                break
            edge = level
        return edge

    levels = [rule.at for rule in ruling.horizontal if abs(rule.start - x0) + abs(rule.end - x1) < TOUCHING]
    above, below = levels[: bisect_left(levels, y0 - 1)], levels[bisect_left(levels, y1 + 1) :]
    return Rect(x0, reach(y0, above[::-1]), x1, reach(y1, below))


def _is_part_of_table(band: Rect, verticals: list[Rule], lines: Nearby[Line], size: float) -> bool:
    """Whether the band between two rules has the table's vertical rules, a title row, or mere space."""
    x0, high, x1, low = band
    if any(rule.start < high + 2 * TOUCHING and rule.end > low - 2 * TOUCHING for rule in verticals):
        return True
    inside = lines.inside(band)
    is_within = all(x0 - 1 < line.x0 and line.x1 < x1 + 1 and not _is_caption(line) for line in inside)
    return is_within and low - high < (_TALLEST_TITLE_ROW if inside else _RULE_SPACE) * size


def _is_caption(line: Line) -> bool:
    return bool(CAPTION.match(line.text) or SOURCE_NOTE.match(line.text))


def _without_captions(rect: Rect, inner: list[Rule], inside: list[Line]) -> Rect:
    """A frame may hold the caption and the notes too, above and below the inner vertical rules."""
    high, low = min(rule.start for rule in inner), max(rule.end for rule in inner)
    is_above = any(line.y1 < high + 2 and _is_caption(line) for line in inside)
    is_below = any(line.y0 > low - 2 and _is_caption(line) for line in inside)
    return Rect(rect.x0, high if is_above else rect.y0, rect.x1, low if is_below else rect.y1)


def _name_each_slot(names: list[Extent], rules: list[Rule]) -> bool:
    """Whether the names keep to the slots between the rules, and fill all of these but perhaps one."""
    edges = [
        high.at for high, low in pairwise([*rules, Rule(math.inf, 0, 0)]) if low.at - high.at > DOUBLE_RULE
    ]
    slots = [(bisect_left(edges, start + 2), bisect_left(edges, end - 2)) for start, end in names]
    return len(set(slots)) >= max(len(edges), 2) and all(first == last for first, last in slots)


def _with_names_above(rect: Rect, inner: list[Rule], lines: Nearby[Line], size: float) -> Rect:
    """Column names may stand over the rules."""
    x0, y0, x1, _ = rect
    over = [line for line in lines.touching(x0, y0 - _HIGHEST_NAME * size, x1, y0) if line.y1 < y0 + size / 2]
    if _name_each_slot([(line.x0, line.x1) for line in over], inner) and not any(map(_is_caption, over)):
        return rect._replace(y0=min(line.y0 for line in over) - 1)
    return rect


def _with_labels_beside(
    rect: Rect, lines: Nearby[Line], ruling: RulingLines, size: float
) -> tuple[Rect, RulingLines]:
    """Row names may stand left of the rules, which are then drawn on as if those had boxes too."""
    x0, y0, _, y1 = rect
    near = ruling.within(rect)
    left = lines.touching(x0 - _FARTHEST_LABEL * size, y0 + size / 2, x0, y1 - size / 2)
    labels = [row[-1] for row in rows_of([line for line in left if line.x1 < x0 + 1])]
    levels = [r for r in between(near.horizontal, y0 + size, y1 - size) if r.start < x0 + FRAME_INSET]
    if not _name_each_slot([(label.y0, label.y1) for label in labels], levels):
        return rect, near
    start = min(label.x0 for label in labels) - 2
    is_walled_off = ruling.within(Rect(start, y0, x0 - TOUCHING, y1), margin=0).drawn_vertical
    if is_walled_off or not _are_labels(labels, lines.inside(rect), len(levels) + 1):
        return rect, near
    horizontal = [r._replace(start=start) if r.start < x0 + FRAME_INSET else r for r in near.horizontal]
    vertical = sorted([*near.vertical, Rule(x0, y0, y1)])
    return rect._replace(x0=start), RulingLines(horizontal, vertical, [Rule(start, y0, y1)])


def _are_labels(labels: list[Line], inside: list[Line], rows: int) -> bool:
    """Whether they are no prose, about one to a row, and most share a baseline with the text `inside`."""
    if len(labels) > 1.3 * rows or running_texts(labels) or all(map(is_prose, labels)):
        return False
    level = [any(abs(one.y1 - line.y1) < _SAME_BASELINE * one.size for line in inside) for one in labels]
    return sum(level) > 0.7 * len(labels)

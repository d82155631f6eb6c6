"""Fits a lattice of rules to its table, which may reach beyond the rules or fill only a part of them."""

from bisect import bisect_left
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import CAPTION, SOURCE_NOTE
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.layout.tables.values import is_amount
from pincite.loader.model.frames import is_inside, rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.thresholds import TOUCHING

_INSET = 3 * TOUCHING  # a vertical rule nearer than this to the edge is the frame
_LONGEST_LABEL = 60  # characters

# In font sizes.
_TALLEST_TITLE_ROW = 2.8
_FARTHEST_LABEL = 16


def inner_verticals(rect: Rect, ruling: RulingLines) -> list[Rule]:
    return [rule for rule in ruling.within(rect).vertical if rect.x0 + _INSET < rule.at < rect.x1 - _INSET]


def with_interrupted_parts(rect: Rect, lines: list[Line], ruling: RulingLines, size: float) -> Rect:
    """Vertical rules may stop at a row that spans the table, or at the space around a horizontal rule."""
    x0, y0, x1, y1 = rect
    if y1 - y0 < 2 * size or between(ruling.drawn_vertical, x0 - TOUCHING, x0 + TOUCHING):
        return rect
    levels = [r.at for r in ruling.horizontal if abs(r.start - x0) + abs(r.end - x1) < TOUCHING]
    places = [rule.at for rule in inner_verticals(rect, ruling)]
    verticals = [rule for at in set(places) for rule in between(ruling.drawn_vertical, at - 1, at + 1)]

    def belongs(high: float, low: float) -> bool:
        if any(rule.start < high + 2 * TOUCHING and rule.end > low - 2 * TOUCHING for rule in verticals):
            return True
        if low - high > _TALLEST_TITLE_ROW * size:
            return False
        inside = [line for line in lines if is_inside(line, Rect(x0, high, x1, low))]
        is_within = all(x0 - 1 < line.x0 and line.x1 < x1 + 1 for line in inside)
        has_caption = any(CAPTION.match(line.text) or SOURCE_NOTE.match(line.text) for line in inside)
        return is_within and not has_caption if inside else low - high < 0.7 * size

    for level in reversed([level for level in levels if level < y0 - 1] if verticals else []):
        if not belongs(level, y0):
            break
        y0 = level
    for level in [level for level in levels if level > y1 + 1] if verticals else []:
        if not belongs(y1, level):
            break
        y1 = level
    return Rect(x0, y0, x1, y1)


def without_captions(rect: Rect, lines: list[Line], ruling: RulingLines) -> Rect:
    """A frame may hold the caption and the notes too, above and below the inner vertical rules."""
    x0, y0, x1, y1 = rect
    if inner := inner_verticals(rect, ruling):
        high, low = min(rule.start for rule in inner), max(rule.end for rule in inner)
        above = [line for line in lines if line.y1 < high + 2]
        below = [line for line in lines if line.y0 > low - 2]
        y0 = high if any(CAPTION.match(line.text) for line in above) else y0
        y1 = low if any(SOURCE_NOTE.match(line.text) or CAPTION.match(line.text) for line in below) else y1
    return Rect(x0, y0, x1, y1)


def with_header_above(rect: Rect, lines: list[Line], ruling: RulingLines) -> Rect:
    """Column names may stand over the rules: one to a column, for all but perhaps the first."""
    x0, y0, x1, y1 = rect
    over = [
        line for line in lines if -0.5 < (y0 - line.y1) / line.size < 1.5 and line.x1 > x0 and line.x0 < x1
    ]
    column_rules = sorted({round(rule.at) for rule in inner_verticals(rect, ruling)})
    columns = [
        {bisect_left(column_rules, line.x0 + 2), bisect_left(column_rules, line.x1 - 2)} for line in over
    ]
    named = set().union(*columns)
    is_header = len(named) >= max(len(column_rules), 2) and all(len(column) == 1 for column in columns)
    if not is_header or any(CAPTION.match(line.text) for line in over):
        return rect
    return Rect(x0, min(line.y0 for line in over) - 1, x1, y1)


def with_labels_beside(rect: Rect, lines: list[Line], ruling: RulingLines) -> tuple[Rect, RulingLines]:
    """Row names may stand left of the rules, one to a row. Returns the table's extent, and its rules.

    These are drawn on across the names, as if those had boxes too.
    """
    near = ruling.within(rect)
    left = [line for line in lines if line.x1 < rect.x0 + 1 and rect.y0 < (line.y0 + line.y1) / 2 < rect.y1]
    labels = [row[-1] for row in rows_of(left)]
    if len(labels) < 2 or any(len(label.text) > _LONGEST_LABEL for label in labels):
        return rect, near
    size = labels[0].size
    walls = between(ruling.drawn_vertical, min(label.x0 for label in labels), rect.x0 - 2 * TOUCHING)
    is_walled_off = any(rule.start < rect.y1 and rule.end > rect.y0 for rule in walls)
    if is_walled_off or 2 * sum(is_amount(label.text) for label in labels) > len(labels):
        return rect, near
    levels = sorted({rect.y0, rect.y1, *(r.at for r in near.horizontal if r.start < rect.x0 + _INSET)})
    bands = [(high, low) for high, low in pairwise(levels) if low - high > size]
    named = [
        [label for label in labels if high - 1 < label.y0 + 1 and label.y1 - 1 < low + 1]
        for high, low in bands
    ]
    baselines = [line.y1 for line in lines if is_inside(line, rect)]
    is_level = all(any(abs(own[-1].y1 - y) < 0.2 * size for y in baselines) for own in named if len(own) == 1)
    one_to_a_row = sum(map(len, named)) == len(labels) <= 1.3 * len(bands)
    unnamed = sum(not own for own in named[1:])
    is_near = rect.x0 - max(label.x1 for label in labels) < _FARTHEST_LABEL * size
    long = [label for label in labels if len(label.text) > 20]
    is_prose = 4 * sum(label.text[0].islower() for label in long) > len(labels)
    if not (is_level and one_to_a_row and is_near) or is_prose or 4 * unnamed > len(bands):
        return rect, near
    x0 = min(label.x0 for label in labels) - 2
    horizontal = [r._replace(start=x0) if r.start < rect.x0 + _INSET else r for r in near.horizontal]
    vertical = sorted([*near.vertical, Rule(rect.x0, rect.y0, rect.y1)])
    return rect._replace(x0=x0), RulingLines(horizontal, vertical, [Rule(x0, rect.y0, rect.y1)])

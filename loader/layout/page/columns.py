"""Cuts a page into columns, in reading order (XY-Cut++).

The tallest gutter is cut first. What spans it stands above or below the cut, so it is read in its place.
This module proposes stretches of a gutter, and `side_by_side` judges whether their sides are read apart.
"""

import math
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.page.gutters import Gutter, LineOrBlock, Slab, find_gutters, slabs_of
from pincite.loader.layout.page.side_by_side import FLOWING, Side, are_columns, are_independent, notes_beside
from pincite.loader.layout.prose import is_next_line
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.frames import BY_X, runs_of
from pincite.loader.model.thresholds import NARROWEST_GUTTER

_DEEPEST = 12
# Each gutter that is tried costs a look at every item, so on a crowded page only the tallest are.
_MOST_LOOKS = 20_000
_FEWEST_TRIED = 8
_MOST_OF_GUTTER = 0.6  # of its height; a lower part between rules is likely a table's row
_LEAST_WORDED = 0.1  # of the slabs along a gutter; with fewer, it runs between a table's figures
_MOST_HEADINGS = 2  # lines
_GROUP_GAPS = (math.inf, 2.0, 1.1)  # font sizes; the gaps at which groups may start, the widest first


def split_columns(
    items: list[LineOrBlock], rules: list[Rule], size: float, depth: int = 0
) -> list[list[LineOrBlock]]:
    if not items:
        return []
    slabs = slabs_of(items, NARROWEST_GUTTER * size)
    gutters = find_gutters(slabs, NARROWEST_GUTTER * size) if depth < _DEEPEST else []
    gutters.sort(key=lambda gutter: (-_height(gutter.slabs), gutter.x0))
    for gutter in gutters[: max(_FEWEST_TRIED, _MOST_LOOKS // len(items))]:
        if stretch := _columned_stretch(gutter, rules, size) or _grouped_stretch(gutter, rules, size):
            parts = _cut(slabs, stretch, gutter)
            return [column for part in parts for column in split_columns(part, rules, size, depth + 1)]
    return [items]


def _cut(slabs: list[Slab], stretch: list[Slab], gutter: Gutter) -> list[list[LineOrBlock]]:
    """What is above the stretch, its sides, and what is below it."""
    above = [item for slab in slabs if slab.y0 < stretch[0].y0 for item in slab.items]
    below = [item for slab in slabs if slab.y0 > stretch[-1].y0 for item in slab.items]
    left, right = _sides(stretch, gutter)
    if _starts_with_last_line(left.items, above):
        above.append(left.items.pop(0))
    below += _pop_headings(left.items, right.items, below)
    beside = _notes_and_text(left, right) or _notes_and_text(right, left) or [left.items, right.items]
    return [above, *beside, below]


def _sides(slabs: list[Slab], gutter: Gutter) -> tuple[Side, Side]:
    left: list[LineOrBlock] = []
    right: list[LineOrBlock] = []
    x = gutter.x0
    for slab in slabs:
        for item in slab.items:
            (left if item.x1 <= x else right).append(item)
    return Side(left), Side(right)


def _starts_with_last_line(column: list[LineOrBlock], above: list[LineOrBlock]) -> bool:
    """Whether its top line is the short end of the paragraph or caption that spans the columns."""
    top = column[0]
    if not isinstance(top, Line) or any(is_next_line(top, line) for line in Side(column[1:3]).lines):
        return False
    return any(
        is_next_line(line, top) and line.x1 > top.x1 and top.style.bold <= line.style.bold
        for line in Side(above).lines
    )


def _pop_headings(
    column: list[LineOrBlock], other: list[LineOrBlock], below: list[LineOrBlock]
) -> list[LineOrBlock]:
    """Takes off its last lines, if they are under both columns and nearer to the wide text below."""
    if not (below and column) or isinstance(below[0], Block):
        return []
    gaps = {
        index: item.y0 - above.y1
        for index, (above, item) in enumerate(pairwise(column), 1)
        if index >= len(column) - _MOST_HEADINGS
        and item.y0 > other[-1].y1 - 1
        and not item.text[:1].islower()
    }
    gaps[len(column)] = below[0].y0 - column[-1].y1
    start = max(gaps, key=lambda index: (round(gaps[index]), index))
    headings, column[start:] = column[start:], []
    return headings


def _notes_and_text(margin: Side, text: Side) -> list[list[LineOrBlock]]:
    """Each note of a margin before the part of the text that it names; nothing if the margin has no notes."""
    notes = notes_beside(margin, text)
    tops = [-math.inf, *(note[0].y0 - 0.7 * note[0].size for note in notes), math.inf]
    parts: list[list[LineOrBlock]] = []
    for note, (top, bottom) in zip([[], *notes], pairwise(tops), strict=True):
        parts += [[*note], [item for item in text.items if top <= item.y0 < bottom]]
    return parts if notes else []


def _grouped_stretch(gutter: Gutter, rules: list[Rule], size: float) -> list[Slab]:
    """The slabs along the gutter with a group of its own on each side, such as two tables or two cards."""
    worded = sum([slab.has_words_after(gutter.x1) for slab in gutter.slabs])
    if worded <= _LEAST_WORDED * len(gutter.slabs):
        return []
    tried = []
    for gap in _GROUP_GAPS:
        for stretch in _parted(gutter.slabs, gap * size):
            while stretch and stretch[0].covered[-1][1] <= gutter.x0:
                del stretch[0]  # a heading over both
            if stretch not in tried:
                tried.append(stretch)
                if are_independent(*_sides(stretch, gutter), rules):
                    return stretch
    return []


def _parted(slabs: list[Slab], gap: float) -> list[list[Slab]]:
    return runs_of(slabs, lambda above, below: below.y0 - above.y1 <= gap)


def _columned_stretch(gutter: Gutter, rules: list[Rule], size: float) -> list[Slab]:
    """The slabs along the gutter that hold columns, and not the cells of a table or a list's markers."""
    if _count_wide(gutter.slabs) < 2:
        return []
    slabs = _without_tables(gutter)
    near = between(rules, slabs[0].y1, slabs[-1].y0)
    crossing = [rule for rule in near if rule.start < gutter.x0 - size and rule.end > gutter.x1 + size]
    parts = runs_of(slabs, lambda above, below: not between(crossing, above.y0 + 1, below.y0 + 1))
    for part in sorted(parts, key=_height, reverse=True)[:2]:
        is_table_row = len(parts) > 2 and _height(part) <= _MOST_OF_GUTTER * _height(slabs)
        has_text = _count_wide(part) >= (2 * FLOWING if is_table_row else 2)
        if has_text and are_columns(*_sides(part, gutter), is_table_row=is_table_row):
            return part
    return []


def _without_tables(gutter: Gutter) -> list[Slab]:
    """Its tallest stretch between the rows of tables, whose values are written straight after their names."""
    records = {
        slab
        for slab in gutter.slabs
        if any(_is_record(*pair, gutter) for pair in pairwise(sorted(slab.items, key=BY_X)))
    }
    parts = runs_of(gutter.slabs, lambda above, below: records.isdisjoint((above, below)))
    return max(parts, key=_height) if len(records) > 1 else gutter.slabs


def _is_record(name: LineOrBlock, value: LineOrBlock, gutter: Gutter) -> bool:
    return name.x1 <= gutter.x0 < value.x0 and value.order == name.order + 1 and is_value(value.text)


def _height(slabs: list[Slab]) -> float:
    return slabs[-1].y1 - slabs[0].y0


def _count_wide(slabs: list[Slab]) -> int:
    return sum([slab.wide_items for slab in slabs])

"""Cuts a page into columns, in reading order (XY-Cut++).

The tallest gutter is cut first. What spans it stands above or below the cut, so it is read in its place.
"""

import math
from bisect import bisect_left
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from statistics import median_high

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, body_size, count_numbers
from pincite.loader.layout.page.gutters import Gutter, LineOrBlock, Slab, find_gutters, sides_of, slabs_of
from pincite.loader.layout.page.side_by_side import are_independent, are_text_boxes, side_notes
from pincite.loader.layout.pairs import face_each_other
from pincite.loader.layout.patterns import NUMBER, ONLY_MARKER
from pincite.loader.layout.prose import is_next_line
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.model.frames import BY_TOP, BY_X
from pincite.loader.model.thresholds import NARROWEST_GUTTER, NARROWEST_PROSE, SECTION_GAP

_TALLEST_HEADER = 7.0

_FLOWING = 4  # lines that run on into the next show a column of prose
_SHORTEST_SENTENCE = 22  # characters
_DEEPEST = 12
# Each gutter that is tried costs a look at every item, so on a crowded page only the likeliest are.
_MOST_LOOKS = 20_000
_FEWEST_TRIED = 8
_ORDER = attrgetter("order")


def split_columns(
    items: list[LineOrBlock], rules: list[Rule], size: float, depth: int = 0
) -> list[list[LineOrBlock]]:
    if len(items) < 2 or depth >= _DEEPEST:
        return [items] if items else []
    slabs = slabs_of(items, NARROWEST_GUTTER * size)
    gutters = find_gutters(slabs, NARROWEST_GUTTER * size)
    gutters.sort(key=lambda g: (slabs[g.first].y0 - slabs[g.last].y1, g.x0 - g.x1))  # tallest, then widest
    likeliest = gutters[: max(_FEWEST_TRIED, _MOST_LOOKS // len(items))]
    for gutter in sorted(likeliest, key=lambda g: (slabs[g.first].y0 - slabs[g.last].y1, g.x0)):
        x = (gutter.x0 + gutter.x1) / 2
        stretch = _columned_stretch(slabs, gutter, rules, size) or _unlike_sides(slabs, gutter, rules, size)
        if not stretch:
            continue
        first, stop = stretch
        left, right = sides_of(slabs[first:stop], x)
        above = [item for slab in slabs[:first] for item in slab.items]
        if above and _starts_with_last_line(left, slabs[first - 1]):
            above.append(left.pop(0))
        beside = _notes_and_text(left, right) or _notes_and_text(right, left) or [left, right]
        below = [item for slab in slabs[stop:] for item in slab.items]
        parts = (part for part in (above, *beside, below) if part)
        return [column for part in parts for column in split_columns(part, rules, size, depth + 1)]
    return [items]


def _starts_with_last_line(column: list[LineOrBlock], over: Slab) -> bool:
    """Whether its top line is the short end of the paragraph or caption that spans the columns."""
    top, *rest = column[:3]
    return (
        isinstance(top, Line)
        and any(
            is_next_line(line, top) and line.x1 > top.x1 and top.style.bold <= line.style.bold
            for line in _lines(over.items)
        )
        and not any(is_next_line(top, line) for line in _lines(rest))
    )


def _notes_and_text(margin: list[LineOrBlock], text: list[LineOrBlock]) -> list[list[LineOrBlock]]:
    """Each note of a margin before the part of the text that it names; nothing if the margin has no notes."""
    notes = side_notes(_lines(margin), _lines(text)) if len(_lines(margin)) == len(margin) else []
    tops = [-math.inf, *(note[0].y0 - 0.7 * note[0].size for note in notes), math.inf]
    parts: list[list[LineOrBlock]] = []
    for note, (top, bottom) in zip([[], *notes], pairwise(tops), strict=True):
        parts += [[*note], [item for item in text if top <= item.y0 < bottom]]
    return parts if notes else []


def _lines(items: list[LineOrBlock]) -> list[Line]:
    return [item for item in items if isinstance(item, Line)]


def _unlike_sides(
    slabs: list[Slab], gutter: Gutter, rules: list[Rule], size: float
) -> tuple[int, int] | None:
    """The slabs along the gutter with two tables, an address and details, or small notes and text."""
    x = (gutter.x0 + gutter.x1) / 2
    first, stop = gutter.first, gutter.last + 1
    worded = [n for n in range(first, stop) if slabs[n].has_words_after(x)] if stop - first > 1 else []
    if len(worded) < max(2, 0.1 * (stop - first)):
        return None
    if any(len({item.style.size for item in slabs[n].items}) > 1 for n in worded[:2]):
        left, right = map(_lines, sides_of(slabs[first:stop], x))
        margin, text = sorted((left, right), key=len)
        if margin and body_size(margin) < 0.95 * body_size(text) and side_notes(margin, text):
            return first, stop
    tried = set()
    for space in (2.0, 1.1):
        breaks = [n for n in range(first + 1, stop) if slabs[n].y0 - slabs[n - 1].y1 > space * size]
        for start, end in pairwise([first, *breaks, stop]):
            while start < end and len(slabs[start].covered) < 2 and slabs[start].covered[0][1] < x:
                start += 1  # a heading over both
            count = bisect_left(worded, end) - bisect_left(worded, start)
            if (start, end) not in tried and count >= max(2, 0.4 * (end - start)):
                tried.add((start, end))
                left, right = map(_lines, sides_of(slabs[start:end], x))
                if are_independent(left, right, rules):
                    return start, end
    return None


def _columned_stretch(
    slabs: list[Slab], gutter: Gutter, rules: list[Rule], size: float
) -> tuple[int, int] | None:
    """The slabs along the gutter that hold columns, and not the cells of a table or a list's markers."""
    x = (gutter.x0 + gutter.x1) / 2
    first, stop = gutter.first, gutter.last + 1
    if _count_wide(slabs[first:stop]) < 2:
        return None
    tall = 0.6 * (slabs[stop - 1].y1 - slabs[first].y0)
    near = between(rules, slabs[first].y1, slabs[stop - 1].y0)
    crossing = [rule for rule in near if rule.start < gutter.x0 - size and rule.end > gutter.x1 + size]
    tops = [slab.y0 for slab in slabs[first:stop]]
    cuts = sorted({first + bisect_left(tops, rule.at - 1) for rule in crossing} - {first, stop})
    parts = [
        (slabs[start].y0 - slabs[end - 1].y1, start, end) for start, end in pairwise([first, *cuts, stop])
    ]
    for _, start, end in sorted(parts)[:2]:
        is_table_row = len(cuts) > 1 and slabs[end - 1].y1 - slabs[start].y0 <= tall
        if _count_wide(slabs[start:end]) < (2 * _FLOWING if is_table_row else 2):
            continue
        start, end = _trimmed(slabs, start, end, x, size)
        left, right = sides_of(slabs[start:end], x)
        is_most = slabs[end - 1].y1 - slabs[start].y0 > tall
        if _are_columns(left, right, gutter, sure=len(cuts) > 1 and not is_most):
            is_header = _is_table_header(right, slabs[end : min(stop, end + 4)], size)
            return None if is_header or face_each_other(_lines(left), _lines(right)) else (start, end)
    return None


def _count_wide(slabs: list[Slab]) -> int:
    return sum([slab.wide_items for slab in slabs])


def _is_table_header(right: list[LineOrBlock], below: list[Slab], size: float) -> bool:
    """Column names of several lines look like columns of text, but years or numbers follow them closely."""
    row = next((slab for slab in below if len(slab.items) > 2), None)
    if not row or row.y0 - min(item.y0 for item in right) > _TALLEST_HEADER * size:
        return False
    if any(len(item.text) > 2 * _SHORTEST_SENTENCE and item.text[0] != "(" for item in right):
        return False
    return 3 * count_numbers(_lines(row.items)) >= len(row.items)


def _trimmed(slabs: list[Slab], first: int, stop: int, x: float, size: float) -> tuple[int, int]:
    """Leaves out what merely lies in line with the columns: it is set off by a gap and was written apart."""
    breaks = [n for n in range(first + 1, stop) if slabs[n].y0 - slabs[n - 1].y1 > SECTION_GAP * size]
    if not breaks:
        return first, stop
    sides = [[item for item in side if item.order >= 0] for side in sides_of(slabs[first:stop], x)]
    for index in breaks if len(breaks) < 12 else [*breaks[:4], *breaks[-4:]]:
        top, cut = slabs[first].y0, slabs[index].y0
        upper_left, lower_left = _orders_around(sides[0], top, cut)
        upper_right, lower_right = _orders_around(sides[1], top, cut)
        if not (upper_right and lower_left and max(upper_left + upper_right) < min(lower_left + lower_right)):
            continue
        is_by_column = (
            max(upper_left, default=0) < min(upper_right)
            or slabs[index].y0 - slabs[index - 1].y1 > 2 * SECTION_GAP * size
        )
        if index - first <= 2 and sum(len(slab.items) for slab in slabs[first:index]) <= 3 and not upper_left:
            first = index
        elif (
            upper_left
            and is_by_column
            and (
                not lower_right
                or (len(upper_left) > 2 < len(upper_right) and slabs[index].covered[-1][1] < x)
            )
        ):
            return first, index
    return first, stop


def _orders_around(items: list[LineOrBlock], top: float, cut: float) -> tuple[list[int], list[int]]:
    """The places in the content of the items from `top` to `cut`, and of those below. They go down."""
    start, middle = bisect_left(items, top, key=BY_TOP), bisect_left(items, cut, key=BY_TOP)
    return list(map(_ORDER, items[start:middle])), list(map(_ORDER, items[middle:]))


def _count_switches(left: list[LineOrBlock], right: list[LineOrBlock]) -> int:
    """How often the page's content changes sides."""
    written = sorted(
        [(item.order, side) for side in (0, 1) for item in (left, right)[side] if item.order >= 0]
    )
    return len(list(groupby(written, key=itemgetter(1)))) - 1 if written else 0


def _count_long(lines: list[Line]) -> int:
    return len([line for line in lines if line.x1 - line.x0 > NARROWEST_PROSE * line.size])


def _are_columns(left: list[LineOrBlock], right: list[LineOrBlock], gutter: Gutter, *, sure: bool) -> bool:
    """`sure` asks for running text on both sides, where rules across the gutter suggest a table."""
    left_lines, right_lines = _lines(left), _lines(right)
    if not (left_lines and right_lines):
        return False
    have_blocks = len(left) > len(left_lines) and len(right) > len(right_lines)
    long_lines = _count_long(left_lines), _count_long(right_lines)
    is_short = max(len(left), len(right)) < 4 or sum(long_lines) < 2
    may_be_prose = min(long_lines) >= _FLOWING
    if (is_short and not have_blocks) or (sure and not may_be_prose):
        return False
    if len(right) == 1 and any(_is_same_line(line, right_lines[0]) for line in left_lines):
        return False
    switches = _count_switches(left, right)
    is_written_apart = not sure and switches <= max(2, min(len(left), len(right)) // 6)
    if not (is_written_apart or may_be_prose):
        return False
    left_marks, right_marks = (sum(map(_is_mark, side)) for side in (left_lines, right_lines))
    if left_marks > 0.7 * len(left_lines) or right_marks == len(right):
        return False
    flows = _flow(_beside(left_lines, gutter, True)), _flow(_beside(right_lines, gutter, False))
    if min(flows) >= (2 * _FLOWING if sure else _FLOWING):
        return not sure or switches < 3
    if not is_written_apart:
        return not sure and are_text_boxes(left_lines, right_lines)
    if have_blocks:
        return True  # figures or tables side by side, each with its caption
    has_body = [
        any(isinstance(item, Block) or len(item.text) > _SHORTEST_SENTENCE for item in side)
        for side in (left, right)
    ]
    if not all(has_body) and (max(flows) < _FLOWING or min(len(left), len(right)) < 2):
        return False  # such as the column names of a table, next to the end of the sentence over it
    count = sum(item.order >= 0 for item in left + right)
    if max(flows) >= 3 or (
        switches == 1 and sum(len(line.text) > 40 for line in left_lines + right_lines) > 0.5 * count
    ):
        return True
    # Written side after side, but so is a table that was filled in column by column.
    baselines = {round(line.baseline) for line in left_lines}
    if min(len({round(line.baseline) for line in right_lines}), len(baselines)) < 2:
        return max(flows) >= 1 and switches == 1
    level = sum(round(line.baseline) in baselines for line in right_lines)
    return level < 0.7 * len(right_lines) or count_numbers(right_lines) < 0.2 * len(right_lines)


def _is_same_line(left: Line, right: Line) -> bool:
    """Whether only a stretched space parts them, as after a full stop in justified text."""
    return (
        right.order == left.order + 1 and abs(right.y1 - left.y1) < 1 and right.x0 - left.x1 < 1.5 * left.size
    )


def _is_mark(line: Line) -> bool:
    return len(line.text) < 8 and bool(ONLY_MARKER.fullmatch(line.text) or NUMBER.fullmatch(line.text))


def _beside(lines: list[Line], gutter: Gutter, is_left: bool) -> list[Line]:
    """Of each row, the line nearest the gutter."""
    nearest: dict[int, Line] = {}
    for line in sorted(lines, key=BY_X, reverse=not is_left):
        nearest[round(line.baseline / 2)] = line
    near = list(nearest.values())
    long = [line for line in near if line.x1 - line.x0 > NARROWEST_PROSE * line.size]
    if long:  # a row with nothing in this column shows a line of the next
        edge = median_high(line.x0 if is_left else line.x1 for line in long)
        near = [line for line in near if (line.x1 > edge if is_left else line.x0 < edge)]
    return sorted(near, key=BY_TOP)


def _flow(lines: list[Line]) -> int:
    """How many lines run on into the next, as in prose; none unless a good share of them do."""
    widths = sorted(line.x1 - line.x0 for line in lines)
    full = 0.8 * widths[len(widths) * 3 // 4]
    count = sum(
        line.x1 - line.x0 > max(full, NARROWEST_PROSE * line.size)
        and following.y0 - line.y1 < 1.4 * line.size
        and following.text[0].isalpha()
        and not following.text[0].isupper()
        for line, following in pairwise(lines)
    )
    return count if count >= 0.2 * len(lines) else 0

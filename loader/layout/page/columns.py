"""Cuts a page into columns, in reading order (XY-Cut++).

The tallest gutter is cut first. What spans it stands above or below the cut, so it is read in its place.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_high

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, body_size, count_numbers
from pincite.loader.layout.page.side_by_side import are_independent, side_notes
from pincite.loader.layout.pairs import face_each_other
from pincite.loader.layout.patterns import NUMBER, ONLY_MARKER
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.thresholds import NARROWEST_GUTTER, NARROWEST_PROSE, SECTION_GAP

LineOrBlock = Line | Block


_TALLEST_HEADER = 7.0

_FLOWING = 4  # lines that run on into the next show a column of prose
_SHORTEST_SENTENCE = 22  # characters
_DEEPEST = 12


@dataclass
class _Slab:
    """Items between two horizontal cuts, and the stretches of x that they cover."""

    items: list[LineOrBlock]
    y0: float
    y1: float
    covered: list[tuple[float, float]]

    @cached_property
    def gaps_before_words(self) -> list[tuple[float, float]]:
        """The gaps that have more than a marker on their left, and words on their right."""
        if len(self.covered) < 2:
            return []
        worded = {item.x0 for item in self.items if len(item.text) > 2 and not is_value(item.text)}
        marked = {item.x1 for item in self.items if len(item.text) < 5 and ONLY_MARKER.fullmatch(item.text)}
        gaps = [(end, start) for (_, end), (start, _) in pairwise(self.covered)]
        return [(end, start) for end, start in gaps if start in worded and end not in marked]


@dataclass(slots=True)
class _Gutter:
    x0: float
    x1: float
    first: int
    last: int


def split_columns(
    items: list[LineOrBlock], rules: list[Rule], size: float, depth: int = 0
) -> list[list[LineOrBlock]]:
    slabs = _slabs(items, NARROWEST_GUTTER * size)
    gutters = _gutters(slabs, NARROWEST_GUTTER * size) if depth < _DEEPEST else []
    for gutter in sorted(gutters, key=lambda g: (slabs[g.first].y0 - slabs[g.last].y1, g.x0)):
        x = (gutter.x0 + gutter.x1) / 2
        stretch = _columned_stretch(slabs, gutter, rules, size) or _unlike_sides(slabs, gutter, rules, size)
        if not stretch:
            continue
        first, stop = stretch
        left, right = _sides(slabs[first:stop], x)
        beside = _notes_and_text(left, right) or _notes_and_text(right, left) or [left, right]
        above = [item for slab in slabs[:first] for item in slab.items]
        below = [item for slab in slabs[stop:] for item in slab.items]
        parts = (part for part in (above, *beside, below) if part)
        return [column for part in parts for column in split_columns(part, rules, size, depth + 1)]
    return [items] if items else []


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
    slabs: list[_Slab], gutter: _Gutter, rules: list[Rule], size: float
) -> tuple[int, int] | None:
    """The slabs along the gutter with two tables, an address and details, or small notes and text."""
    x = (gutter.x0 + gutter.x1) / 2
    first, stop = gutter.first, gutter.last + 1
    worded = [n for n in range(first, stop) for x0, x1 in slabs[n].gaps_before_words if x0 < x < x1]
    if len(worded) < max(2, 0.1 * (stop - first)):
        return None
    if any(len({item.style.size for item in slabs[n].items}) > 1 for n in worded[:2]):
        left, right = map(_lines, _sides(slabs[first:stop], x))
        margin, text = sorted((left, right), key=len)
        if margin and body_size(margin) < 0.95 * body_size(text) and side_notes(margin, text):
            return first, stop
    tried = set()
    for space in (2.0, 1.1):
        breaks = [n for n in range(first + 1, stop) if slabs[n].y0 - slabs[n - 1].y1 > space * size]
        for start, end in pairwise([first, *breaks, stop]):
            while start < end and len(slabs[start].covered) < 2 and slabs[start].covered[0][1] < x:
                start += 1  # a heading over both
            if (start, end) not in tried and sum(start <= n < end for n in worded) >= max(
                2, 0.4 * (end - start)
            ):
                tried.add((start, end))
                left, right = map(_lines, _sides(slabs[start:end], x))
                if are_independent(left, right, rules):
                    return start, end
    return None


def _slabs(items: list[LineOrBlock], narrowest: float) -> list[_Slab]:
    slabs: list[_Slab] = []
    for item in sorted(items, key=lambda item: item.y0):
        if slabs and item.y0 < slabs[-1].y1 - 1:
            slabs[-1].items.append(item)
            slabs[-1].y1 = max(slabs[-1].y1, item.y1)
        else:
            slabs.append(_Slab([item], item.y0, item.y1, []))
    for slab in slabs:
        covered = slab.covered
        for x0, x1 in sorted([(item.x0, item.x1) for item in slab.items]):
            if not covered or x0 - covered[-1][1] >= narrowest:
                covered.append((x0, x1))
            elif x1 > covered[-1][1]:
                covered[-1] = covered[-1][0], x1
    return slabs


def _narrowed(gutter: _Gutter, slab: _Slab, narrowest: float) -> bool:
    """Narrows the gutter to its widest part that the slab leaves free, unless too little is left."""
    best, start = (0.0, 0.0), gutter.x0
    for x0, x1 in slab.covered:
        if x0 >= gutter.x1:
            break
        if x1 > start:
            if x0 - start > best[1] - best[0]:
                best = start, x0
            start = x1
    if gutter.x1 - start > best[1] - best[0]:
        best = start, gutter.x1
    if best[1] - best[0] < narrowest:
        return False
    gutter.x0, gutter.x1 = best
    return True


def _gutters(slabs: list[_Slab], narrowest: float) -> list[_Gutter]:
    found: list[_Gutter] = []
    running: list[_Gutter] = []
    for index, slab in enumerate(slabs):
        running = [gutter for gutter in running if _narrowed(gutter, slab, narrowest)]
        for gutter in running:
            gutter.last = index
        for (_, x0), (x1, _) in pairwise(slab.covered):
            if not any(x0 <= gutter.x0 and gutter.x1 <= x1 for gutter in running):
                running.append(_Gutter(x0, x1, index, index))
                found.append(running[-1])
    for gutter in found:
        while gutter.first and _narrowed(gutter, slabs[gutter.first - 1], narrowest):
            gutter.first -= 1
    return found


def _sides(slabs: list[_Slab], x: float) -> tuple[list[LineOrBlock], list[LineOrBlock]]:
    items = [item for slab in slabs for item in slab.items]
    return [item for item in items if item.x1 <= x], [item for item in items if item.x1 > x]


def _columned_stretch(
    slabs: list[_Slab], gutter: _Gutter, rules: list[Rule], size: float
) -> tuple[int, int] | None:
    """The slabs along the gutter that hold columns, and not the cells of a table or a list's markers."""
    x = (gutter.x0 + gutter.x1) / 2
    first, stop = gutter.first, gutter.last + 1
    tops = [slab.y0 for slab in slabs]
    crossing = [
        r
        for r in between(rules, slabs[first].y1, slabs[stop - 1].y0)
        if r.start < gutter.x0 - size and r.end > gutter.x1 + size
    ]
    cuts = sorted({bisect_left(tops, rule.at - 1) for rule in crossing} - {first, stop})
    parts = list(pairwise([first, *cuts, stop]))
    for part in sorted(parts, key=lambda part: tops[part[0]] - slabs[part[1] - 1].y1)[:2]:
        start, end = _trimmed(slabs, *part, x, size)
        left, right = _sides(slabs[start:end], x)
        is_most = slabs[end - 1].y1 - tops[start] > 0.6 * (slabs[stop - 1].y1 - tops[first])
        if _are_columns(left, right, gutter, sure=len(cuts) > 1 and not is_most):
            is_header = _is_table_header(right, slabs[end : min(stop, end + 4)], size)
            return None if is_header or face_each_other(_lines(left), _lines(right)) else (start, end)
    return None


def _is_table_header(right: list[LineOrBlock], below: list[_Slab], size: float) -> bool:
    """Column names of several lines look like columns of text, but years or numbers follow them closely."""
    row = next((slab for slab in below if len(slab.items) > 2), None)
    if not row or row.y0 - min(item.y0 for item in right) > _TALLEST_HEADER * size:
        return False
    if any(len(item.text) > 2 * _SHORTEST_SENTENCE and item.text[0] != "(" for item in right):
        return False
    return 3 * count_numbers(_lines(row.items)) >= len(row.items)


def _trimmed(slabs: list[_Slab], first: int, stop: int, x: float, size: float) -> tuple[int, int]:
    """Leaves out what merely lies in line with the columns: it is set off by a gap and was written apart."""
    breaks = [n for n in range(first + 1, stop) if slabs[n].y0 - slabs[n - 1].y1 > SECTION_GAP * size]
    for index in breaks if len(breaks) < 12 else [*breaks[:4], *breaks[-4:]]:
        upper_left, upper_right = map(_orders, _sides(slabs[first:index], x))
        lower_left, lower_right = map(_orders, _sides(slabs[index:stop], x))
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


def _orders(items: list[LineOrBlock]) -> list[int]:
    return [item.order for item in items if item.order >= 0]


def _are_columns(left: list[LineOrBlock], right: list[LineOrBlock], gutter: _Gutter, *, sure: bool) -> bool:
    """`sure` asks for running text on both sides, where rules across the gutter suggest a table."""
    left_lines, right_lines = _lines(left), _lines(right)
    if not (left_lines and right_lines):
        return False
    sequence = sorted([(order, 0) for order in _orders(left)] + [(order, 1) for order in _orders(right)])
    switches = sum([one[1] != other[1] for one, other in pairwise(sequence)])
    is_written_apart = not sure and switches <= max(2, min(len(left), len(right)) // 6)
    long_lines = [
        sum([line.x1 - line.x0 > NARROWEST_PROSE * line.size for line in side])
        for side in (left_lines, right_lines)
    ]
    if not is_written_apart and min(long_lines) < _FLOWING:
        return False
    left_marks, right_marks = (sum(map(_is_mark, side)) for side in (left_lines, right_lines))
    if left_marks > 0.7 * len(left_lines) or right_marks == len(right):
        return False
    flows = _flow(_beside(left_lines, gutter, True)), _flow(_beside(right_lines, gutter, False))
    if min(flows) >= (2 * _FLOWING if sure else _FLOWING):
        return not sure or switches < 3
    if not is_written_apart:
        return False
    if len(left) > len(left_lines) and len(right) > len(right_lines):
        return True  # figures or tables side by side, each with its caption
    if max(len(left), len(right)) < 4 or sum(long_lines) < 2:
        return False
    has_body = [
        any(isinstance(item, Block) or len(item.text) > _SHORTEST_SENTENCE for item in side)
        for side in (left, right)
    ]
    if not all(has_body) and (max(flows) < _FLOWING or min(len(left), len(right)) < 2):
        return False  # such as the column names of a table, next to the end of the sentence over it
    if max(flows) >= 3 or (
        switches == 1 and sum(len(line.text) > 40 for line in left_lines + right_lines) > 0.5 * len(sequence)
    ):
        return True
    # Written side after side, but so is a table that was filled in column by column.
    baselines = {round(line.baseline) for line in left_lines}
    if min(len({round(line.baseline) for line in right_lines}), len(baselines)) < 2:
        return max(flows) >= 1 and switches == 1
    level = sum(round(line.baseline) in baselines for line in right_lines)
    return level < 0.7 * len(right_lines) or count_numbers(right_lines) < 0.2 * len(right_lines)


def _is_mark(line: Line) -> bool:
    return len(line.text) < 8 and bool(ONLY_MARKER.fullmatch(line.text) or NUMBER.fullmatch(line.text))


def _beside(lines: list[Line], gutter: _Gutter, is_left: bool) -> list[Line]:
    """Of each row, the line nearest the gutter."""
    nearest: dict[int, Line] = {}
    for line in sorted(lines, key=lambda line: line.x0, reverse=not is_left):
        nearest[round(line.baseline / 2)] = line
    near = list(nearest.values())
    long = [line for line in near if line.x1 - line.x0 > NARROWEST_PROSE * line.size]
    if long:  # a row with nothing in this column shows a line of the next
        edge = median_high(line.x0 if is_left else line.x1 for line in long)
        near = [line for line in near if (line.x1 > edge if is_left else line.x0 < edge)]
    return sorted(near, key=lambda line: line.y0)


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

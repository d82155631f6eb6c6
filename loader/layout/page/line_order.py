"""Puts a column's rows, tables and figures into one sequence, also where short texts stand side by side.

A row that holds parts of several texts is cut. The parts are piled into stacks, and each is read in turn.
"""

import re
from collections.abc import Iterable
from functools import partial
from heapq import merge as interleave
from itertools import chain, groupby, pairwise, starmap

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, length_of, merge
from pincite.loader.layout.page.gutters import LineOrBlock, is_mark
from pincite.loader.layout.pairs import with_pairs_joined
from pincite.loader.layout.patterns import LEADER
from pincite.loader.layout.tables.columns import lines_up
from pincite.loader.model.frames import BY_TOP, around, runs_of, shares_width, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby

Rows = list[list[Line]]

# All in font sizes.
_APART = 0.3
_TIGHT = 0.9  # between the lines of one text
_DOUBLE_SPACED = 1.5
_FAR = 3.0

_MOST_ABREAST = 100  # stacks; looking at no more keeps a crowded page quick
_LONGEST_MARKER = 4  # characters
_SMALLER, _LARGER = 0.9, 1.5  # a chart's ticks and a key figure, against the text beside them
_KEY_FIGURE = 22  # points, at the least
_WORD = re.compile(r"[^\W\d]{4}")


def sequence(rows: Rows, displays: list[Block]) -> list[LineOrBlock]:
    """One line a row, with the tables and figures at their heights; but texts side by side come in turn."""
    rows = [[merge(row)] if len(row) == 2 and _is_item(*row) else row for row in rows]
    parted = _parted(rows, Nearby(displays)) if any(len(row) > 1 for row in rows) else rows
    if any(len(row) > 1 for row in parted):
        parted = _parted(with_pairs_joined(rows), Nearby(displays))
    beside = {part for row in parted if len(row) > 1 for part in row}
    lines: Iterable[LineOrBlock] = chain(*parted)
    items = list(interleave(lines, sorted(displays, key=BY_TOP), key=BY_TOP))
    if not displays and all(starmap(shares_width, pairwise(items))):
        return items
    return list(chain(*_left_to_right(_stacks(items, beside))))


def _is_item(marker: Line, text: Line) -> bool:
    return text.order == marker.order + 1 and is_mark(marker) and marker.size < _LARGER * text.size


def _parted(rows: Rows, displays: Nearby[Block]) -> Rows:
    """Each row as one line for each text that it holds a part of."""
    parted: Rows = []
    for is_shared, run in groupby(rows, key=lambda row: len(row) > 1):
        own = list(run)
        if not is_shared or _are_cards(own):
            parted += own
            continue
        for row in own:
            written = runs_of(row, partial(_is_written_on, displays=displays))
            parted.append([merge([*chain(*parts)]) for parts in runs_of(written, _is_one_text)])
    return parted


def _are_cards(rows: Rows) -> bool:
    """Whether titles in one style each stand over a text in another. Two long stacks are a list of terms."""
    titles, last = rows[0], rows[-1]
    if len(titles) != len(last) or (len(rows) > 2 and len(titles) == 2):
        return False
    styles = titles[0].style, last[0].style
    are_alike = all(
        (a.style, b.style) == styles and lines_up(a, b) for a, b in zip(titles, last, strict=True)
    )
    return styles[0] != styles[1] and are_alike and not any(map(is_mark, chain(*rows)))


def _is_written_on(left: Line, right: Line, displays: Nearby[Block]) -> bool:
    """Whether it was written next, and is neither small print in a title's corner nor another title."""
    is_smaller = left.size > (1.2 if left.style.bold > right.style.bold else 1.4) * right.size
    is_far = right.x0 - left.x1 > _FAR * left.size and len(right.text) > _LONGEST_MARKER
    is_corner = is_smaller and is_far and not left.text[0].islower()
    one, other = _displays_at(left, displays), _displays_at(right, displays)
    are_titles = bool(one and other) and one.isdisjoint(other)
    return right.order - left.order in (0, 1) and not (is_corner or are_titles or _are_stacked(left, right))


def _are_stacked(left: Line, right: Line) -> bool:
    """Two lines of small print share a row with a larger one beside them."""
    return left.x1 - right.x0 > _FAR * left.size and abs(left.y1 - right.y1) > _TIGHT * left.size


def _displays_at(line: Line, displays: Nearby[Block]) -> set[Block]:
    """The tables and figures that it may be the title of, just over or under it."""
    reach = _FAR * line.size
    return set(displays.touching(line.x0, line.y0 - reach, line.x1, line.y1 + reach))


def _is_one_text(before: list[Line], after: list[Line]) -> bool:
    """Whether parts of a row are one all the same: they touch, dots lead on, or one is a marker or number."""
    left, right = before[-1], after[0]
    gap = (right.x0 - left.x1) / left.size
    is_stray = left.size >= _KEY_FIGURE or (gap > _FAR and not _SMALLER < right.size / left.size < _LARGER)
    has_mark = any(
        length_of(part) <= _LONGEST_MARKER and not _WORD.fullmatch(part[0].text) for part in (before, after)
    )
    is_joined = gap < _APART or LEADER.match(right.text) or (has_mark and not is_stray)
    return bool(is_joined) and not _are_stacked(left, right)


def _stacks(items: list[LineOrBlock], beside: set[Line]) -> list[list[LineOrBlock]]:
    """Piles each item under the one that it goes on from. `beside` are the lines that share their row."""
    stacks: list[list[LineOrBlock]] = []
    lowest: dict[LineOrBlock, list[LineOrBlock]] = {}  # the items with nothing under them, and their stacks
    for item in items:
        over = [
            above
            for above in [*lowest][-_MOST_ABREAST:]
            if shares_width(above, item) and above.y0 + above.y1 < 2 * item.y0
        ]
        is_loose = len(over) == 1 and (item in beside or type(item) is not type(over[0]))
        stack = next((lowest[above] for above in over if _is_under(above, item, is_loose=is_loose)), [])
        if not stack:
            stacks.append(stack)
        stack.append(item)
        for above in over:
            del lowest[above]
        lowest[item] = stack
    return stacks


def _is_under(above: LineOrBlock, item: LineOrBlock, *, is_loose: bool) -> bool:
    """Whether it is a text's next line; or, loosely, the next part of a card, which is about as wide."""
    size = max(above.style.size, item.style.size)
    gap = item.y0 - above.y1
    is_next = (
        gap < (_DOUBLE_SPACED if item.text[:1].islower() else _TIGHT) * size
        and abs(above.style.size - item.style.size) < 0.5
    )
    return is_next or (is_loose and gap < _FAR * size and above.x0 > item.x0 - width_of(item))


def _left_to_right(stacks: list[list[LineOrBlock]]) -> list[list[LineOrBlock]]:
    """They go from the top down, but each before those that it stands left of."""
    ordered: list[tuple[Rect, list[LineOrBlock]]] = []
    for stack in stacks:
        rect, index = around(stack), len(ordered)
        while index and rect.y0 < ordered[index - 1][0].y1 and rect.x1 < ordered[index - 1][0].x0:
            index -= 1
        ordered.insert(index, (rect, stack))
    return [stack for _, stack in ordered]

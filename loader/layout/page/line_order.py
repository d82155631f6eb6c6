"""Puts a column's rows into one sequence of lines, also where short texts stand side by side."""

from itertools import chain, pairwise

from pincite.loader.layout.lines import Line, merge
from pincite.loader.layout.pairs import with_pairs_joined
from pincite.loader.layout.prose import running_texts
from pincite.loader.layout.tables.columns import lines_up
from pincite.loader.model.frames import rows_of, runs_of, stacks_of

Rows = list[list[Line]]

# All in font sizes.
_APART = 0.3
_WIDEST_PITCH = 3.5
_WIDEST_STEP = 4.5
_FAR = 3.0

_LONGEST_MARKER = 4  # characters
_MOST_MIXED_ROWS, _MOST_STACKED_ROWS = 12, 24


def sequence(rows: Rows) -> list[Line]:
    """One line a row, but where rows mix texts that were written apart, each text in turn."""
    if mixed := _mixed(rows):
        rows = with_pairs_joined(rows)
        mixed = _mixed(rows)
    if len(mixed) > 1 or (mixed and len(rows[mixed[0]]) > 2):
        rows = _by_place(rows, mixed[0], mixed[-1] + 1) or _by_content_order(rows) or rows
    if mixed or any(_has_stray_label(row) for row in rows if len(row) > 1):
        rows = _with_paragraphs_whole(rows)
    return list(map(merge, rows))


def _mixed(rows: Rows) -> list[int]:
    """The indexes of the rows that hold parts of several texts."""
    shared = [index for index, row in enumerate(rows) if len(row) > 1]
    is_pair_of_rows = len(shared) == 2 and shared[1] == shared[0] + 1  # more would be a list of terms
    if is_pair_of_rows and _are_titles_of(rows[shared[0]], rows[shared[1]]):
        return shared
    return [index for index in shared if _mixes_texts(rows[index])]


def _are_titles_of(titles: list[Line], below: list[Line]) -> bool:
    """Whether the same pair of styles repeats: each stands over a text of its own, as on cards or a bill."""
    styles = titles[0].style, below[0].style
    return (
        len(titles) == len(below)
        and styles[0] != styles[1]
        and all(
            (title.style, text.style) == styles
            and _are_texts(title, text)
            and lines_up(title, text)
            and text.y0 - title.y1 < _FAR * title.size
            for title, text in zip(titles, below, strict=True)
        )
    )


def _are_texts(one: Line, other: Line) -> bool:
    return min(len(one.text), len(other.text)) > _LONGEST_MARKER


def _with_paragraphs_whole(rows: Rows) -> Rows:
    """Takes running text out of the rows that it shares with other text, such as a chart's labels."""
    shared = set().union(*(row for row in rows if _mixes_texts(row) or _has_stray_label(row)))
    texts = {text[0]: text for text in running_texts([*chain(*rows)]) if shared.intersection(text)}
    taken = set(chain(*texts.values()))
    parted: Rows = []
    for row in rows:
        rest = [line for line in row if line not in taken]
        own = [[line] for first in row for line in texts.get(first, ())]
        if rest and own and _is_marker_of(rest[-1], own[0][0]):
            own[0], rest = rest + own[0], []
        parted += filter(None, [*own, rest])
    return parted


def _is_marker_of(marker: Line, line: Line) -> bool:
    return marker.x1 <= line.x0 and marker.order + 1 == line.order


def passages(rows: Rows) -> list[list[Line]]:
    """The column's lines in `sequence`, parted where small print stands far off on a title's line."""
    shared = [index for index, row in enumerate(rows) if len(row) > 1]
    if not shared:
        return [[row[0] for row in rows]]
    if len(shared) > 2 and shared[2] < 6:  # texts side by side, which `sequence` parts
        return [sequence(rows)]
    found = []
    start = 0
    for index in shared:
        if cut := _corner_of(row := rows[index]):
            found += [sequence([*rows[start:index], row[:cut]]), [merge(row[cut:])]]
            start = index + 1
    return [*found, sequence(rows[start:])]


def _corner_of(row: list[Line]) -> int:
    """Where a row changes from a title to small print, across a wide gap; or 0. A page number stays."""
    for index, (left, right) in enumerate(pairwise(row), 1) if len(row) <= 3 else ():
        is_smaller = left.size > (1.2 if left.style.bold > right.style.bold else 1.4) * right.size
        is_title = is_smaller and not left.text[0].islower()
        if is_title and _are_texts(left, right) and right.x0 - left.x1 > _FAR * left.size:
            return index
    return 0


def _mixes_texts(row: list[Line]) -> bool:
    return any(
        right.order - left.order not in (0, 1)
        and right.x0 - left.x1 > _APART * left.size
        and _are_texts(left, right)
        for left, right in pairwise(row)
    )


def _has_stray_label(row: list[Line]) -> bool:
    """Whether smaller print that was written apart lies far off on the row, as a chart's ticks may."""
    return any(
        abs(right.order - left.order) > 1
        and right.size < 0.9 * left.size
        and right.x0 - left.x1 > _FAR * left.size
        for left, right in pairwise(row)
    )


def _by_place(rows: Rows, start: int, stop: int) -> Rows:
    """Reads these rows stack by stack, with those below that keep to the same stacks."""
    size = rows[start][0].size
    stacks = stacks_of(chain(*rows[start:stop]), size)
    if len(stacks) < 2 or stop - start > _MOST_MIXED_ROWS:
        return []
    for above, row in pairwise(rows[stop - 1 : start + _MOST_STACKED_ROWS]):
        longer = stacks_of(chain(*stacks, row), size)
        if len(longer) != len(stacks) or row[0].y1 - above[0].y1 >= _WIDEST_STEP * row[0].size:
            break
        stacks, stop = longer, stop + 1
    return [*rows[:start], *chain(*map(rows_of, stacks)), *rows[stop:]]


def _by_content_order(rows: Rows) -> Rows:
    """For text that wraps around other text, so that no straight cut parts them."""
    written = sorted(chain(*rows), key=lambda line: line.order)
    texts = runs_of(runs_of(written, _is_next_in_row), _is_next_row)
    if 2 * len(texts) > len(rows) + 2:  # the content's order is no guide here
        return []
    ordered: list[Rows] = []
    for text in sorted(texts, key=lambda text: text[0][0].y0):
        index = len(ordered)
        while index and _is_left_of(text, ordered[index - 1]):
            index -= 1
        ordered.insert(index, text)
    return [row for text in ordered for row in text]


def _is_next_in_row(left: Line, line: Line) -> bool:
    return abs(line.y1 - left.y1) < 0.6 * line.size and line.x0 >= left.x0


def _is_next_row(above: list[Line], row: list[Line]) -> bool:
    line = row[0]
    return (
        0 < line.y1 - above[0].y1 < _WIDEST_PITCH * line.size
        and above[0].x0 < line.x1
        and line.x0 < above[-1].x1
    )


def _is_left_of(text: Rows, other: Rows) -> bool:
    is_beside = text[0][0].y0 < other[-1][0].y1
    return is_beside and max(row[-1].x1 for row in text) < min(row[0].x0 for row in other)

"""Puts a column's rows into one sequence of lines, also where short texts stand side by side."""

from itertools import pairwise

from pincite.loader.layout.lines import Line, merge
from pincite.loader.layout.pairs import with_pairs_joined
from pincite.loader.layout.prose import running_texts
from pincite.loader.model.frames import BY_X, rows_of

Rows = list[list[Line]]

# All in font sizes.
_APART = 0.3
_WIDEST_PITCH = 3.5
_WIDEST_STEP = 4.5
_FAR = 3.0


def sequence(rows: Rows) -> list[Line]:
    """One line a row, but where rows mix texts that were written apart, each text in turn."""
    if mixed := _mixed(rows):
        rows = with_pairs_joined(rows)
        mixed = _mixed(rows)
    if len(mixed) > 1 or (mixed and len(rows[mixed[0]]) > 2):
        rows = _by_place(rows, mixed[0], mixed[-1] + 1) or _by_content_order(rows) or rows
    if mixed or any(_has_stray_label(row) for row in rows if len(row) > 1):
        rows = _with_paragraphs_whole(rows)
    return [row[0] if len(row) == 1 else merge(row) for row in rows]


def _mixed(rows: Rows) -> list[int]:
    """The indexes of the rows that hold parts of several texts."""
    shared = [index for index, row in enumerate(rows) if len(row) > 1]
    is_pair_of_rows = len(shared) == 2 and shared[1] == shared[0] + 1  # more would be a list of terms
    if is_pair_of_rows and _are_titles_of(rows[shared[0]], rows[shared[1]]):
        return shared
    return [index for index in shared if _mixes_texts(rows[index])]


def _are_titles_of(titles: list[Line], below: list[Line]) -> bool:
    """Whether each stands over a text of its own in other type, as on cards side by side."""
    if len(titles) != len(below) or titles[0].style == below[0].style:
        return False
    are_apart = all(right.x0 - left.x1 > left.size for left, right in pairwise(titles))
    return are_apart and all(
        (title.style, text.style) == (titles[0].style, below[0].style)
        and len(title.text) > 4 < len(text.text)
        and (abs(title.x0 - text.x0) < 1 or abs(title.x0 + title.x1 - text.x0 - text.x1) < 2)
        and text.y0 - title.y1 < _FAR * title.size
        for title, text in zip(titles, below, strict=True)
    )


def _with_paragraphs_whole(rows: Rows) -> Rows:
    """Takes running text out of the rows that it shares with other text, such as a chart's labels."""
    shared = {line for row in rows if _mixes_texts(row) or _has_stray_label(row) for line in row}
    texts = [
        text for text in running_texts([line for row in rows for line in row]) if shared.intersection(text)
    ]
    starts, taken = {text[0]: text for text in texts}, {line for text in texts for line in text}
    parted: Rows = []
    for row in rows:
        rest = [line for line in row if line not in taken]
        own = [[line] for first in row for line in starts.get(first, ())]
        if rest and own and rest[-1].x1 <= own[0][0].x0 and rest[-1].order + 1 == own[0][0].order:
            own[0], rest = rest + own[0], []  # its marker
        parted += filter(None, [*own, rest])
    return parted


def passages(rows: Rows) -> list[list[Line]]:
    """The column's lines in `sequence`, parted where small print stands far off on a title's line."""
    shared = [index for index, row in enumerate(rows) if len(row) > 1]
    if not shared:
        return [[row[0] for row in rows]] if rows else []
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
        if is_title and len(left.text) > 4 < len(right.text) and right.x0 - left.x1 > _FAR * left.size:
            return index
    return 0


def _mixes_texts(row: list[Line]) -> bool:
    for left, right in pairwise(row):
        is_written_apart = right.order - left.order not in (0, 1)
        if (
            is_written_apart
            and right.x0 - left.x1 > _APART * left.size
            and len(left.text) > 4 < len(right.text)
        ):
            return True
    return False


def _has_stray_label(row: list[Line]) -> bool:
    """Whether smaller print that was written apart lies far off on the row, as a chart's ticks may."""
    return any(
        abs(right.order - left.order) > 1
        and right.size < 0.9 * left.size
        and right.x0 - left.x1 > _FAR * left.size
        for left, right in pairwise(row)
    )


def _stacks(rows: Rows) -> list[list[Line]]:
    """The lines, left to right, in groups with white space between."""
    stacks: list[list[Line]] = []
    right = 0.0
    for line in sorted((line for row in rows for line in row), key=BY_X):
        if not stacks or line.x0 > right + line.size:
            stacks.append([])
        stacks[-1].append(line)
        right = max(right, line.x1)
    return stacks


def _by_place(rows: Rows, start: int, stop: int) -> Rows:
    count = len(_stacks(rows[start:stop]))
    if count < 2 or stop - start > 12:
        return []
    while (
        stop < min(len(rows), start + 24)
        and rows[stop][0].y1 - rows[stop - 1][0].y1 < _WIDEST_STEP * rows[stop][0].size
        and len(_stacks(rows[start : stop + 1])) == count
    ):
        stop += 1
    return [
        *rows[:start],
        *(row for stack in _stacks(rows[start:stop]) for row in rows_of(stack)),
        *rows[stop:],
    ]


def _by_content_order(rows: Rows) -> Rows:
    """For text that wraps around other text, so that no straight cut parts them."""
    texts: list[Rows] = []
    for line in sorted((line for row in rows for line in row), key=lambda line: line.order):
        last = texts[-1][-1] if texts else None
        if last and abs(line.y1 - last[0].y1) < 0.6 * line.size and line.x0 >= last[-1].x0:
            last.append(line)
        elif (
            last
            and 0 < line.y1 - last[0].y1 < _WIDEST_PITCH * line.size
            and line.x0 < last[-1].x1
            and last[0].x0 < line.x1
        ):
            texts[-1].append([line])
        else:
            texts.append([[line]])
    if 2 * len(texts) > len(rows) + 2:  # the content's order is no guide here
        return []
    ordered: list[Rows] = []
    for text in sorted(texts, key=lambda text: text[0][0].y0):
        index = len(ordered)
        while index and _is_left_of(text, ordered[index - 1]):
            index -= 1
        ordered.insert(index, text)
    return [row for text in ordered for row in text]


def _is_left_of(text: Rows, other: Rows) -> bool:
    is_beside = text[0][0].y0 < other[-1][0].y1
    return is_beside and max(row[-1].x1 for row in text) < min(row[0].x0 for row in other)

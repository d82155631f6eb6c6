"""Finds the listings among a column's rows, before their lines can pass for items or a table's cells."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line, length_of, merge
from pincite.loader.model.elements import ElementType
from pincite.loader.model.frames import Frame

Rows = list[list[Line]]

_WIDEST_GAP = 3.2  # font sizes; two blank lines
_TABLE_REACH = 1.5  # font sizes
_SIZE_CHANGE = 0.3  # points
_LEAST_PROSE = 0.15  # of a column's characters; with less, the typewriter font may be that of the text
_BORROWED_SIGNS = "*∗{}\\|<>"  # which TeX takes from other fonts
_COMMENT = re.compile(r"#|//|/\*|%")
_CODE_SIGN = re.compile(r"^[$%] [a-z./]|^# [a-z/]|[{}]|\w_\w| = |[=!:+]=|->|::|[a-z]{2}\([^ s]|\);$|</")


def find_listings(rows: Rows, frame: Frame) -> list[tuple[int, int, Block]]:
    """Each listing, after the indexes at which its rows start and stop."""
    if not any(row[0].style.mono for row in rows):
        return []
    lines = [line for row in rows for line in row]
    is_among_prose = length_of(line for line in lines if not line.style.mono) > _LEAST_PROSE * length_of(
        lines
    )
    found = []
    for start, stop in _typed_runs(rows):
        own = rows[start:stop]
        texts = [" ".join(line.text for line in row) for row in own]
        has_spaces = any(" " in text for text in texts)  # else it may be an address that is wrapped
        if len(own) < 2 or not has_spaces or _touches_table(rows, start, stop):
            continue
        looks_like_code = 3 * sum(_CODE_SIGN.search(text) is not None for text in texts) >= len(own)
        is_tabular = 2 * sum(len(row) > 1 for row in own) > len(own)
        if looks_like_code or (is_among_prose and not is_tabular):
            kind: ElementType = "code" if looks_like_code else "paragraph"  # the whole document will show
            found.append((start, stop, text_block([merge(row) for row in own], frame, kind)))
    return found


def _typed_runs(rows: Rows) -> Iterator[tuple[int, int]]:
    """Where each run of typewriter rows, of one size and close together, starts and stops."""
    for is_typed, group in groupby(range(len(rows)), key=lambda index: _is_typed(rows[index])):
        if is_typed:
            run = list(group)
            breaks = [index for index in run[1:] if _are_apart(rows[index - 1][0], rows[index][0])]
            yield from pairwise([run[0], *breaks, run[-1] + 1])


def _is_typed(row: list[Line]) -> bool:
    """Whether all its words are in a typewriter font, but for those of a comment."""
    first = row[0].spans[0]
    if row[0].mirrored or not (first.style.mono or first.text.strip() in _BORROWED_SIGNS):
        return False
    for span in (span for line in row for span in line.spans):
        if span.style.mono and _COMMENT.fullmatch(span.text.strip()):
            return True
        if not span.style.mono and any(map(str.isalnum, span.text)):
            return False
    return True


def _are_apart(above: Line, line: Line) -> bool:
    return line.y0 - above.y1 > _WIDEST_GAP * line.size or abs(line.size - above.size) > _SIZE_CHANGE


def _touches_table(rows: Rows, start: int, stop: int) -> bool:
    """Whether a row of several cells stands right over or under these rows, which may then be cells too."""
    reach = _TABLE_REACH * rows[start][0].size
    is_under = start > 0 and len(rows[start - 1]) > 1 and rows[start][0].y0 - rows[start - 1][0].y1 < reach
    is_over = stop < len(rows) and len(rows[stop]) > 1 and rows[stop][0].y0 - rows[stop - 1][0].y1 < reach
    return is_under or is_over

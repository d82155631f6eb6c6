"""Finds the listings among a column's rows, before their lines can pass for items or a table's cells."""

import re
from itertools import chain

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import Line, length_of, merge
from pincite.loader.model.elements import ElementType
from pincite.loader.model.frames import Frame, joined_text, runs_of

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
    lines = list(chain(*rows))
    is_among_prose = length_of(line for line in lines if not line.style.mono) > _LEAST_PROSE * length_of(
        lines
    )
    found = []
    stop = 0
    for run in runs_of(rows, _is_next_typed_row):
        start, stop = stop, stop + len(run)
        if len(run) > 1 and not _touches_table(rows, start, stop) and (kind := _kind_of(run, is_among_prose)):
            found.append((start, stop, text_block([merge(row) for row in run], frame, kind)))
    return found


def _kind_of(rows: Rows, is_among_prose: bool) -> ElementType | None:
    """Code; a paragraph, which the whole document may show to be code; or none, if it is no listing."""
    texts = [joined_text(row) for row in rows]
    if " " not in "".join(texts):
        return None  # it may be an address that is wrapped
    if 3 * sum(_CODE_SIGN.search(text) is not None for text in texts) >= len(rows):
        return "code"
    is_tabular = 2 * sum(len(row) > 1 for row in rows) > len(rows)
    return "paragraph" if is_among_prose and not is_tabular else None


def _is_next_typed_row(above: list[Line], row: list[Line]) -> bool:
    is_alike = abs(row[0].size - above[0].size) <= _SIZE_CHANGE
    return _is_typed(row) and _is_typed(above) and is_alike and _is_within(_WIDEST_GAP, above, row)


def _is_within(gap: float, above: list[Line], row: list[Line]) -> bool:
    return row[0].y0 - above[0].y1 < gap * min(above[0].size, row[0].size)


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


def _touches_table(rows: Rows, start: int, stop: int) -> bool:
    """Whether a row of several cells stands right over or under these rows, which may then be cells too."""
    is_under = (
        start > 0 and len(rows[start - 1]) > 1 and _is_within(_TABLE_REACH, rows[start - 1], rows[start])
    )
    is_over = (
        stop < len(rows) and len(rows[stop]) > 1 and _is_within(_TABLE_REACH, rows[stop - 1], rows[stop])
    )
    return is_under or is_over

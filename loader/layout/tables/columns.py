"""Finds a table's columns, from upright rules and from the white space that runs down between cells."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise

from pincite.loader.layout.lines import Line, compose, merge, words
from pincite.loader.layout.patterns import BULLET, CURRENCY, LEADER, NUMBER, ONLY_MARKER
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.page_content import Span
from pincite.loader.model.thresholds import CELL_GAP, DOUBLE_RULE
from pincite.loader.text.cutting import cut_with_spaces

Extent = tuple[float, float]

_CLOSERS = frozenset({")", "%", ")%", "%)", "*", "**", "***"})
_NOTE_MARK = re.compile(r"(?:\(\w\) ?)+")
_DOT_OR_SPACE = ".·… "
_LEADING_DOTS = r"(?:\.\.|…|(?<![^ ])[.·](?![^ ]))[.·… ]*"
_DOTS = re.compile(_LEADING_DOTS)
_WORDS_OR_DOTS = re.compile(rf"{_LEADING_DOTS}|[^ ](?:(?! ?{_LEADING_DOTS}).)*")
_MOST_VALLEYS = 300  # no table has so many columns, and each costs a look at every cell


@dataclass(slots=True, eq=False)
class GridCell:
    """The text of one cell, or of one line of it, from column `first` to column `last`."""

    lines: list[Line]
    first: int
    last: int
    row: int = 0
    last_row: int = 0

    def shares_a_column(self, other: "GridCell") -> bool:
        return self.first <= other.last and other.first <= self.last

    @property
    def is_number(self) -> bool:
        return is_value(self.lines[-1].text)


def lines_up(one: Line, other: Line) -> bool:
    """Whether the two share their left edge, their right edge or their centre."""
    left, right, slack = one.x0 - other.x0, one.x1 - other.x1, 0.3 * one.size
    return -slack < left < slack or -slack < right < slack or -slack < (left + right) / 2 < slack


def cells_in(row: list[Line], column_rules: list[Rule]) -> list[Line]:
    """The row's lines, cut where they hold two cells and joined where a sign stands off from its number."""
    y = (row[0].y0 + row[0].y1) / 2
    verticals = [rule for rule in column_rules if rule.start <= y <= rule.end]
    pieces: list[Line] = []
    for line in row:
        pieces += _pieces(line, verticals)
    if len(pieces) < 2:
        return pieces
    signs_trail = _signs_trail(pieces)
    cells = pieces[:1]
    for piece in pieces[1:]:
        is_same = _belong_together(cells[-1], piece, signs_trail=signs_trail)
        if is_same and not _parted(cells[-1], piece, verticals):
            cells[-1] = merge([cells[-1], piece])
        else:
            cells.append(piece)
    return cells


def _signs_trail(pieces: list[Line]) -> bool:
    """Whether the row's currency signs stand after their numbers. If so, no number follows the last."""
    signs = [index for index, piece in enumerate(pieces) if piece.text in CURRENCY]
    if not signs or not all(index and pieces[index - 1].text[-1] in "0123456789)-–" for index in signs):
        return False
    sign, before = pieces[signs[-1]], pieces[signs[-1] - 1]
    after = pieces[signs[-1] + 1] if sign is not pieces[-1] else None
    if not (after and NUMBER.fullmatch(after.text)):
        return True
    return sign.text == "€" and sign.x0 - before.x1 < min(0.5 * sign.size, after.x0 - sign.x1)


def _parted(left: Line, right: Line, verticals: list[Rule]) -> bool:
    return bool(
        verticals and between(verticals, min(left.x1, right.x0) - 0.4 * left.size, right.x0 + 0.4 * left.size)
    )


def _belong_together(left: Line, right: Line, *, signs_trail: bool) -> bool:
    if signs_trail and right.text in CURRENCY:
        return True
    if left.text in CURRENCY:
        return right.text not in CURRENCY and NUMBER.fullmatch(right.text) is not None
    gap = (right.x0 - left.x1) / left.size
    if left.text[-1] == "±" or right.text[0] == "±":
        return gap < 1 and is_value(f"{left.text} {right.text}")
    if (
        right.size < 0.85 * left.size
        and right.y1 < left.y1 - 0.2 * left.size
        and _NOTE_MARK.fullmatch(right.text)
    ):
        return gap < 1
    if right.text in _CLOSERS:
        return gap < 2 and left.text[-1] in "0123456789)—–"
    if len(left.text) == 1 and BULLET.match(left.text):
        return gap < 3 and len(right.text) > 3
    return (
        gap < CELL_GAP
        and right.order != left.order
        and not NUMBER.fullmatch(right.text)
        and right.text not in CURRENCY
    )


def _pieces(line: Line, verticals: list[Rule]) -> list[Line]:
    text = line.text
    if (".." in text or ". . ." in text or "…" in text) and LEADER.search(text):
        return [piece for part in _without_leaders(line) for piece in _split_cells(part, verticals)]
    return _split_cells(line, verticals)


def _without_leaders(line: Line) -> list[Line]:
    """What stands before and after the dots that lead the eye along a row."""
    parts: list[list[Span]] = [[]]
    for span in line.spans:
        has_dots = _DOTS.search(span.text) is not None and span.text.strip(_DOT_OR_SPACE)
        for piece in cut_with_spaces(span, _WORDS_OR_DOTS) if has_dots else [span]:
            if piece.text.strip(_DOT_OR_SPACE) or (piece.text == " " and parts[-1]):
                parts[-1].append(piece)
            elif parts[-1]:
                parts.append([])
    merged = [compose(part, line.order, line.mirrored) for part in parts if part]
    for led in merged[: len(parts) - 1]:
        led.is_led = True
    return merged


def _split_cells(line: Line, verticals: list[Rule]) -> list[Line]:
    text = line.text
    if " " not in text:
        return [line]
    cell_starts = _cell_starts(line)
    if not (
        cell_starts or _may_hold_numbers(text) or (verticals and between(verticals, line.x0 + 2, line.x1 - 2))
    ):
        return [line]
    parts = words(line)
    groups = [parts[:1]]
    for left, right in pairwise(parts):
        if (
            right.x0 in cell_starts
            or _parted(left, right, verticals)
            or _are_two_numbers(left, right)
            or (right is parts[-1] and right.text in CURRENCY)
            or (left is not parts[0] and left.text in CURRENCY and len(groups[-1]) == 1)
        ):
            groups.append([])
        groups[-1].append(right)
    return [line] if len(groups) == 1 else [merge(group) for group in groups]


def _are_two_numbers(left: Line, right: Line) -> bool:
    """As opposed to one figure with a space in it: "12 500", "3 - 5", "4.1 (0.2)"."""
    if not NUMBER.fullmatch(left.text) or left.text[-1] in ",-–" or right.text in "-–":
        return False
    if not (right.text in CURRENCY or NUMBER.fullmatch(right.text)):
        return False
    both_decimal = "." in left.text and "." in right.text and right.text[0] != "("
    return right.text[0] in CURRENCY or both_decimal or right.x0 - left.x1 > 0.45 * left.size


def _cell_starts(line: Line) -> set[float]:
    """Where text starts after a gap that is too wide for a space, unless all spaces are stretched as wide."""
    if len(line.spans) < 2 or line.style.mono:
        return set()
    gaps = [
        (b.x0 - a.x1, b.x0)
        for a, b in pairwise(line.spans)
        if a.text != " " != b.text and not ONLY_MARKER.fullmatch(a.text)
    ]
    starts = {x for gap, x in gaps if gap > CELL_GAP * line.size}
    return starts if len(starts) == 1 or 2 * len(starts) <= line.text.count(" ") else set()


def _may_hold_numbers(text: str) -> bool:
    *_, before, last = text.rsplit(" ", 2)
    return last in CURRENCY or (before[-1] in "0123456789)%—" and NUMBER.fullmatch(last) is not None)


def split_off_number(cell: Line, model: list[Line]) -> list[Line]:
    """Parts a label from a figure that it nearly touches, if that stands in a column of the model row."""
    label, _, figure = cell.text.rpartition(" ")
    reaches_values = cell.x0 < model[0].x1 and cell.x1 > model[1].x0
    if label and reaches_values and NUMBER.fullmatch(figure) and len(parts := words(cell)) > 1:
        last = parts[-1]
        if any(
            min(abs(last.x0 - other.x0), abs(last.x1 - other.x1)) < 0.7 * cell.size
            and NUMBER.fullmatch(other.text)
            for other in model[1:]
        ):
            return [merge(parts[:-1]), last]
    return [cell]


def find_dividers(rows: list[list[Line]], column_rules: list[float]) -> list[float]:
    """Where columns part: at the walls, and at white gaps that more rows respect than cross."""
    cells = [cell for row in rows for cell in row]
    edges = sorted({cell.x0 for cell in cells} | {cell.x1 for cell in cells})
    place = {edge: index for index, edge in enumerate(edges)}
    steps = [0] * len(edges)
    for row in rows:
        for cell in row if len(row) > 1 else ():
            steps[place[cell.x0]] += 1
            steps[place[cell.x1]] -= 1
    cover = list(accumulate(steps))
    gaps = [(left, right, index) for index, row in enumerate(rows) for left, right in pairwise(row)]
    if column_rules:
        gaps = [
            g
            for g in gaps
            if bisect_left(column_rules, g[0].x1 - 3) == bisect_right(column_rules, g[1].x0 + 3)
        ]
    valleys = [
        (cover[index], edges[index] - edges[index + 1], (edges[index] + edges[index + 1]) / 2)
        for index in range(1, len(edges) - 1)
        if cover[index - 1] >= cover[index] <= cover[index + 1] and (steps[index] < 0 or steps[index + 1] > 0)
    ]
    dividers = list(column_rules)
    for crossings, _, x in sorted(valleys)[:_MOST_VALLEYS]:
        parted = [gap for gap in gaps if gap[0].x1 <= x <= gap[1].x0]
        if parted and _is_divider(x, parted, crossings, rows, bool(column_rules)):
            dividers.append(x)
            if not (gaps := [gap for gap in gaps if not gap[0].x1 <= x <= gap[1].x0]):
                break
    dividers.sort()
    if column_rules:
        return dividers
    centres = sorted((cell.x0 + cell.x1) / 2 for cell in cells)
    return list({bisect_left(centres, x): x for x in dividers}.values())  # no column is empty


def _is_divider(
    x: float,
    parted: list[tuple[Line, Line, int]],
    crossings: int,
    rows: list[list[Line]],
    has_column_rules: bool,
) -> bool:
    if crossings:  # cells above the first parted row are spanning headers, and no evidence against
        below = rows[parted[0][2] :]
        crossings = sum(cell.x0 < x < cell.x1 for row in below if len(row) > 1 for cell in row)
        if len(parted) < 2 and (crossings or len(rows) > 3):
            return False
    if has_column_rules:
        values = sum(is_value(right.text) for _, right, _ in parted)
        markers = [left for left, _, _ in parted if ONLY_MARKER.fullmatch(left.text)]
        are_markers = 2 * len(markers) > len(parted) > 2 * values
        runs_through = len(parted) >= max(2, 0.6 * len(rows)) and not crossings and not are_markers
        return runs_through or values >= max(3, 0.6 * len(parted), 3 * crossings)
    return len(parted) > 1.5 * crossings


def find_inner_rules(
    verticals: list[Rule], x0: float, x1: float, cells: list[Line], *, across: bool = False
) -> list[float]:
    """The places of the rules inside a table, a double rule counted once."""
    size = cells[0].size
    centres = sorted((cell.y0 + cell.y1 if across else cell.x0 + cell.x1) / 2 for cell in cells)
    blank = (1.1 if across else 2) * size  # the narrowest row or column that is meant to be empty

    def has_room(left: float, right: float) -> bool:
        return right - left > blank or (
            right - left > DOUBLE_RULE and bisect_left(centres, left) < bisect_left(centres, right)
        )

    column_rules = [x0]
    for upright in verticals:
        if (
            upright.end - upright.start > 0.8 * size
            and has_room(column_rules[-1], upright.at)
            and has_room(upright.at, x1)
        ):
            column_rules.append(upright.at)
    return column_rules[1:]


def place_in_columns(row: list[Line], dividers: list[float]) -> list[GridCell]:
    entries: list[GridCell] = []
    for cell in row:
        x0, x1, size = cell.x0, cell.x1, cell.size
        slack = (size if size < x1 - x0 else x1 - x0) / 2
        first, last = bisect_left(dividers, x0 + slack), bisect_left(dividers, x1 - slack)
        if entries and first <= entries[-1].last:
            if entries[-1].first < first:  # the one before overhangs its column
                entries[-1].last = first - 1
            elif last > entries[-1].last:
                first = entries[-1].last + 1
            else:
                entries[-1].lines = [merge([*entries[-1].lines, cell])]
                continue
        entries.append(GridCell([cell], first, last if last > first else first))
    return entries

"""Finds a table's header, and its tiers."""

from itertools import pairwise

from pincite.loader.layout.pairs import is_pair
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.layout.tables.columns import Extent, GridCell
from pincite.loader.layout.tables.rows import GridRow, bottom, is_record, top
from pincite.loader.layout.tables.values import is_period, is_year
from pincite.loader.model.geometry import Rect

MOST_HEADER_LINES = 8
_APART = 1.0  # font sizes between lines that are not of one cell


def count_header_lines(strips: list[GridRow], rules: list[Rule], rect: Rect) -> int:
    """The lines above the first row of numbers or the first rule across the table, less section titles."""
    if _starts_with_pair(strips):
        return 0
    first_record = next(
        (n for n, strip in enumerate(strips) if is_record(strip) and strip[0].first == 0), None
    )
    most = len(strips) - 1 if first_record is None else max(first_record, 1)
    for count in range(1, min(most, MOST_HEADER_LINES, len(strips) - 1) + 1):
        if not any(len(strip) > 1 for strip in strips[:count]):
            continue
        last = strips[count - 1]
        if count > 1 and last[-1].last == 0 and not _ends_corner(last[0], strips[count - 2], rules):
            return count - 1
        under = between(rules, bottom(last) - 3, top(strips[count]) + 2)
        if any(rule.end - rule.start > 0.9 * (rect.x1 - rect.x0) for rule in under):
            if first_record == 0 and strips[0][-1].lines[0].style == strips[-1][-1].lines[0].style:
                return 0
            if not (count < most and _is_lower_tier(strips[count], last, has_records=bool(first_record))):
                return count
    count = first_record if first_record and first_record <= MOST_HEADER_LINES else 0
    while count and strips[count - 1][-1].first == 0:  # titles of row groups
        count -= 1
    return count


def _starts_with_pair(rows: list[GridRow]) -> bool:
    """Whether the first row is a label and its value, in the same type as the values under it."""
    if len(rows) < 2 or len(rows[0]) < 2 or not rows[1] or rows[0][0].first > 0:
        return False
    label, value = rows[0][0].lines[-1], rows[0][1].lines[0]
    is_alike = any(cell.lines[0].style == value.style for cell in rows[1][1:])
    next_label = rows[1][0].lines[-1]
    if label.text[-1] == ":":
        return is_alike and value.text[-1] != ":" and next_label.text[-1] == ":"
    heads_numbers = is_period(value.text) and 2 * sum(map(is_record, rows)) >= len(rows)
    return is_alike and len(rows[0]) == 2 and is_pair(label, value) and not heads_numbers


def _ends_corner(cell: GridCell, above: GridRow, rules: list[Rule]) -> bool:
    """Whether a lone label is the last line of the first column's name, and not the title of a section."""
    line = cell.lines[0]
    if line.text[-1] == ":" or between(rules, bottom(above) - 3, line.y0 + 2):
        return False
    return line.y0 - bottom(above) < (0.5 if above[0].first == 0 else 0) * line.size or line.text[0] == "("


def _is_lower_tier(strip: GridRow, above: GridRow, *, has_records: bool) -> bool:
    """Whether the header goes on under a rule: with years or dates, or with more names than are above."""
    names = [cell for cell in strip if cell.first > 0]
    if not (has_records and names) or is_record(strip):
        return False
    if len(strip) == 1 and names[0].lines[0].text[0] == "(":  # the unit
        return True
    are_periods = all(is_period(cell.lines[0].text) for cell in names)
    is_alike = names[-1].lines[0].style == above[-1].lines[0].style
    return (are_periods and is_alike) or len(names) >= 2 * sum(cell.last > 0 for cell in above)


def names_columns(rows: list[GridRow]) -> bool:
    """Whether the first row is a header, though no rule or row of numbers sets it off."""
    if len(rows) < 2 or not rows[0] or is_record(rows[0]):
        return False
    first = [cell.lines[0] for cell in rows[0]]
    if len(first) == 1:
        return rows[0][0].last > 0
    later = [row[-1].lines[0] for row in rows[1:4] if row]
    if all(line.style != first[-1].style for line in later):
        return True
    is_labelled = first[0].style.bold > first[1].style.bold or (len(first) == 2 and len(rows[0][1].lines) > 2)
    return not (is_labelled or _starts_with_pair(rows))


def header_tiers(strips: list[GridRow], ruling: RulingLines, extents: list[Extent]) -> list[GridRow]:
    """The rows of a header without boxes: lines stack into one cell, and a spanning cell makes a tier."""
    groups = _column_groups(strips[-1])
    cells: list[GridCell] = []
    for index, strip in enumerate(strips):
        lower = strips[index + 1 :]
        for cell in strip:
            if lower:
                _widen(cell, strip, lower, _open_groups(groups, cell, cells), ruling, extents)
            over = [other for other in cells if other.shares_a_column(cell)]
            if over and _is_next_line(over[-1], cell, ruling.horizontal):
                over[-1].lines += cell.lines
            else:
                cell.row = max((other.row + 1 for other in over), default=0)
                cells.append(cell)
    depth = max(cell.row for cell in cells)
    for cell in cells:
        under = [low.row for low in cells if low.row > cell.row and low.shares_a_column(cell)]
        x = (cell.lines[0].x0 + cell.lines[0].x1) / 2
        rules = between(ruling.horizontal, cell.lines[-1].y1 - 1, top(strips[-1]) + 1)
        is_ruled_off = any(rule.start < x < rule.end for rule in rules)
        cell.last_row = cell.row if is_ruled_off else min(under, default=depth + 1) - 1
    return [sorted((c for c in cells if c.row == tier), key=lambda c: c.first) for tier in range(depth + 1)]


def _is_next_line(cell: GridCell, lower: GridCell, rules: list[Rule]) -> bool:
    above, line = cell.lines[-1], lower.lines[0]
    x = (line.x0 + line.x1) / 2
    is_ruled_off = any(rule.start < x < rule.end for rule in between(rules, above.y1 - 1, line.y0 + 2))
    is_near = line.y0 - above.y1 < _APART * line.size or cell.first == 0
    return (cell.first, cell.last) == (lower.first, lower.last) and is_near and not is_ruled_off


def _column_groups(names: GridRow) -> list[tuple[int, int]]:
    """The first and last column of each run of names that recurs ("Top-1 Top-5"), or of a run of years."""
    runs: list[GridRow] = []
    for cell in names:
        if cell.first == 0:
            continue
        text = cell.lines[0].text
        is_next = runs and runs[-1][-1].last + 1 == cell.first
        if is_next and is_year(text) == is_year(runs[-1][-1].lines[0].text) and text not in _texts(runs[-1]):
            runs[-1].append(cell)
        else:
            runs.append([cell])
    texts = [_texts(run) for run in runs]
    return [
        (run[0].first, run[-1].last)
        for run, own in zip(runs, texts, strict=True)
        if len(run) > 1 and (texts.count(own) > 1 or is_year(own[0]))
    ]


def _open_groups(groups: list[tuple[int, int]], cell: GridCell, earlier: GridRow) -> list[tuple[int, int]]:
    """The groups that the cell may name: those with no name yet, or whose name it goes on with."""
    line = cell.lines[0]
    over = [other for other in earlier if other.shares_a_column(cell)]
    if not over:
        return groups
    goes_on = line.y0 - over[-1].lines[-1].y1 < 0.4 * line.size and is_period(line.text)
    return [(a, b) for a, b in groups if goes_on or over[-1].last - over[-1].first > b - a]


def _texts(cells: GridRow) -> list[str]:
    return [cell.lines[0].text for cell in cells]


def _widen(
    cell: GridCell,
    strip: GridRow,
    lower: list[GridRow],
    groups: list[tuple[int, int]],
    ruling: RulingLines,
    extents: list[Extent],
) -> None:
    """Spreads a name over the columns that rules or recurring names mark, or that it is centred over."""
    line = cell.lines[0]
    low = max((other.last + 1 for other in strip if other.last < cell.first), default=min(1, cell.first))
    high = min((other.first - 1 for other in strip if other.first > cell.last), default=len(extents) - 1)
    left, right = _between_rules(cell, ruling.vertical, extents)
    low, high = max(low, left), min(high, right)
    centre = (line.x0 + line.x1) / 2
    under = between(ruling.horizontal, line.y1 - 2, line.y1 + 0.9 * line.size)
    for rule in under:
        marked = [n for n, (x0, x1) in enumerate(extents) if rule.start <= (x0 + x1) / 2 <= rule.end]
        is_under = marked and rule.start < centre < rule.end
        if is_under and low <= marked[0] <= cell.first and cell.last <= marked[-1] <= high:
            cell.first, cell.last = marked[0], marked[-1]
            return

    def off_centre(span: tuple[int, int]) -> float:
        return abs((extents[span[0]][0] + extents[span[1]][1]) / 2 - centre)

    own = cell.first, cell.last
    is_alone = sum(left <= other.first <= right and other.last > 0 for other in strip) == 1
    beneath = [other for row in lower for other in row if other.shares_a_column(cell)]
    stacked = sum((other.first, other.last) == own for other in beneath)
    starts_stack = stacked > 2 and not _is_centred_apart(cell, beneath)
    for first, last in groups if not starts_stack else ():
        spans_more = is_alone and cell.first < cell.last and off_centre((first, last)) > 3 * line.size
        if low <= first <= cell.first and cell.last <= last <= high and not spans_more:
            cell.first, cell.last = first, last
            return
    is_tier = is_alone and bool(under and beneath)
    keeps_to_column = off_centre(own) < line.size or (bool(beneath) and not _is_centred_apart(cell, beneath))
    if cell.last == 0 or (cell.first == cell.last and keeps_to_column and not is_tier):
        return
    spans = [(first, last) for first in range(low, cell.first + 1) for last in range(cell.last, high + 1)]
    fitting = [span for span in spans if off_centre(span) < (3 if is_tier else 1.5) * line.size]
    # Alone, it is over as many columns as fit; beside others, the narrowest fit leaves them room.
    choose = max if is_alone else min
    cell.first, cell.last = choose(fitting, key=lambda span: span[1] - span[0], default=own)


def _between_rules(cell: GridCell, verticals: list[Rule], extents: list[Extent]) -> tuple[int, int]:
    """The first and last column between the vertical rules on either side of the cell."""
    y = (cell.lines[0].y0 + cell.lines[0].y1) / 2
    here = [rule for rule in verticals if rule.start <= y <= rule.end]
    stops = [n for n, (a, b) in enumerate(pairwise(extents), 1) if between(here, a[1] - 2, b[0] + 2)]
    first = max((n for n in stops if n <= cell.first), default=0)
    return first, min((n for n in stops if n > cell.last), default=len(extents)) - 1


def _is_centred_apart(cell: GridCell, beneath: GridRow) -> bool:
    """Whether the name shares no edge or centre with a line under it, and so is not that line's start."""
    line = cell.lines[0]
    shifts = ((low.x0 - line.x0, low.x1 - line.x1) for other in beneath for low in other.lines)
    return all(min(abs(left), abs(right), abs(left + right) / 2) > 0.5 * line.size for left, right in shifts)

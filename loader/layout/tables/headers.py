"""Makes the tiers of a table's header from its printed lines."""

from itertools import pairwise

from pincite.loader.layout.ruling_lines import Rule, RulingLines, between
from pincite.loader.layout.tables.columns import Extent, GridCell
from pincite.loader.layout.tables.rows import GridRow, top
from pincite.loader.layout.tables.values import is_period, is_year

_APART = 1.0  # font sizes between lines that are not of one cell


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

"""Groups a table's printed lines into rows, and its header lines into tiers."""

import re
from itertools import pairwise

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import BULLET, YEAR
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.columns import GridCell

GridRow = list[GridCell]  # one printed line across the table, or one row

_OPEN_ENDED = re.compile(r"(?:[,&/-]|\b(?:and|or|of|to|for|in|on|by|with|from|the|at|per))$")


def top(strip: GridRow) -> float:
    return min([entry.lines[0].y0 for entry in strip])


def bottom(strip: GridRow) -> float:
    return max([entry.lines[-1].y1 for entry in strip])


def is_record(strip: GridRow) -> bool:
    """Whether the strip holds figures, as opposed to the years or units that head columns."""
    values = [entry for entry in strip if entry.first > 0]
    figures = [
        e for e in values if e.is_number and not YEAR.fullmatch(e.lines[-1].text) and e.first == e.last
    ]
    return bool(figures) and 3 * len(figures) >= len(values)


def split_band(strips: list[GridRow], right_edges: list[float], *, ruled: bool) -> list[GridRow]:
    """The rows between two rules. In a table that is `ruled` row by row, only stacked records part."""
    if len(strips) == 1:
        return strips
    labelled = sum(is_record(strip) and (strip[0].first == 0 or len(strip) > 2) for strip in strips)
    is_one_row = ruled and (labelled < 2 or not _has_stacked_labels(strips))
    gaps = [(top(low) - bottom(high)) / low[0].lines[0].size for high, low in pairwise(strips)]
    row_gap = _row_gap(gaps, strips)
    rows = [strips[0]]
    for strip, gap in zip(strips[1:], gaps, strict=True):
        over = [high for high, _ in _overlaps(rows[-1], strip)]
        opens_tier = len(over) > len(set(over))
        is_next_label = rows[-1][0].lines[-1].is_led and rows[-1][0].first == strip[0].first == 0
        may_part = opens_tier or not is_one_row
        if is_next_label or (may_part and _starts_row(rows[-1], strip, gap, row_gap, right_edges)):
            rows.append(strip)
        else:
            rows[-1] = _extended(rows[-1], strip)
    return rows


def _has_stacked_labels(strips: list[GridRow]) -> bool:
    records = [strip for strip in strips if is_record(strip)]
    labels = [strip[0].lines[0] for strip in records if strip[0].first == records[0][0].first]
    return len(records) > 3 or any(not _reads_on(high, low) for high, low in pairwise(labels))


def _row_gap(gaps: list[float], strips: list[GridRow]) -> float | None:
    """A gap wider than those inside cells and narrower than those between rows, if the spacing shows one."""
    distinct = sorted(gap for gap in gaps if gap > -0.2)
    step = next(((low + high) / 2 for low, high in pairwise(distinct) if high - low > 0.15), None)
    if step is None:
        return None
    tight = [(high, low) for (high, low), gap in zip(pairwise(strips), gaps, strict=True) if gap < step]
    # Tight lines that each hold a record, or each fill every column anew, are rows in groups.
    widest = max(len(strip) for strip in strips)
    rows = sum(
        _clash(high, low) or (len(low) == widest and not _any_reads_on(high, low)) for high, low in tight
    )
    return step if 4 * rows <= len(tight) else None


def _overlaps(upper: GridRow, lower: GridRow) -> list[tuple[GridCell, GridCell]]:
    return [(high, low) for high in upper for low in lower if high.shares_a_column(low)]


def _clash(upper: GridRow, lower: GridRow) -> bool:
    return any(high.is_number and low.is_number for high, low in _overlaps(upper, lower))


def _any_reads_on(upper: GridRow, lower: GridRow) -> bool:
    return any(_reads_on(high.lines[-1], low.lines[0]) for high, low in _overlaps(upper, lower))


def _reads_on(above: Line, below: Line) -> bool:
    """Whether the wording shows that the lower line continues the upper."""
    first = below.text[0]
    if first.islower():
        return not above.text[0].islower() or " " in above.text
    return (first == "(" and below.text[2:3] != ")") or (
        len(above.text) > 2 and bool(_OPEN_ENDED.search(above.text))
    )


def _is_full(above: Line, below: Line, right_edge: float) -> bool:
    """Whether the upper line had no room for the lower one's first word."""
    may_wrap = " " in above.text and not above.text.endswith(":")
    return may_wrap and above.x1 + below.first_word_width > right_edge


def _starts_row(
    row: GridRow, strip: GridRow, gap: float, row_gap: float | None, right_edges: list[float]
) -> bool:
    if _clash(row, strip):
        return True
    if gap < -0.25:  # cells centred on a neighbour of several lines
        return False
    pairs = _overlaps(row, strip)
    if any((high.first, high.last) != (low.first, low.last) and high.first > 0 for high, low in pairs):
        return True
    if row_gap is not None and gap > row_gap:
        return True
    if gap > 0.9 or any(high.lines[-1].style.bold != low.lines[0].style.bold for high, low in pairs[:1]):
        return True
    if not pairs:
        if len(row) == len(strip) == 1:
            return True
        return len(row) > 1 and len(strip) > 1 and row_gap is None
    above, below = pairs[0][0].lines[-1], pairs[0][1].lines[0]
    is_full = _is_full(above, below, right_edges[pairs[0][0].last])
    if strip[0].first > row[0].first:  # nothing under the label
        if any(low.is_number for low in strip) or any(high.is_number for high, _ in pairs):
            return True
        return not (row_gap is not None or is_full or _any_reads_on(row, strip) or BULLET.match(below.text))
    if above.text.endswith(":") or (
        above.text.isupper() and len(above.text) > 4 and not below.text.isupper() and len(row) == 1
    ):
        return True
    if len(row) == 1:  # a label so far: the start of a long one, or the title of a group
        return not (_reads_on(above, below) or (is_full and (row_gap is not None or len(above.text) > 30)))
    if len(strip) > 1 and any(low.is_number for low in strip):
        return True
    if row_gap is not None:
        return False
    return not (_reads_on(above, below) and (is_full or len(strip) < len(row)))


def _extended(row: GridRow, strip: GridRow) -> GridRow:
    row = list(row)
    for entry in strip:
        same = next((own for own in row if own.shares_a_column(entry)), None)
        if same is None:
            row.append(entry)
        else:
            same.lines += entry.lines
            if not any(o is not same and o.shares_a_column(entry) for o in row):
                same.first, same.last = min(same.first, entry.first), max(same.last, entry.last)
    return sorted(row, key=lambda entry: entry.first)


def header_tiers(
    strips: list[GridRow], rules: list[Rule], extents: list[tuple[float, float]]
) -> list[GridRow]:
    """The rows of a header without boxes: lines stack into one cell, and a spanning cell makes a tier."""
    cells: list[GridCell] = []
    for strip, below in zip(strips, [*strips[1:], []], strict=True):
        for entry in strip:
            if below:
                _widen(entry, strip, below, rules, extents)
            over = [cell for cell in cells if cell.shares_a_column(entry)]
            if over and (over[-1].first, over[-1].last) == (entry.first, entry.last):
                over[-1].lines += entry.lines
            else:
                entry.row = max((cell.row + 1 for cell in over), default=0)
                cells.append(entry)
    depth = max(cell.row for cell in cells)
    for cell in cells:
        under = [low.row for low in cells if low.row > cell.row and low.shares_a_column(cell)]
        cell.last_row = min(under, default=depth + 1) - 1
    return [sorted((c for c in cells if c.row == tier), key=lambda c: c.first) for tier in range(depth + 1)]


def _widen(
    entry: GridCell, strip: GridRow, below: GridRow, rules: list[Rule], extents: list[tuple[float, float]]
) -> None:
    """Spreads a header over the columns that the rule under it marks, or that it is centred over."""
    line = entry.lines[0]
    low = max((other.last + 1 for other in strip if other.last < entry.first), default=min(1, entry.first))
    high = min((other.first - 1 for other in strip if other.first > entry.last), default=len(extents) - 1)
    centre = (line.x0 + line.x1) / 2
    for rule in between(rules, line.y1 - 2, line.y1 + 0.9 * line.size):
        marked = [n for n, (x0, x1) in enumerate(extents) if rule.start <= (x0 + x1) / 2 <= rule.end]
        if (
            marked
            and rule.start < centre < rule.end
            and low <= marked[0] <= entry.first
            and entry.last <= marked[-1] <= high
        ):
            entry.first, entry.last = marked[0], marked[-1]
            return

    def off_centre(span: tuple[int, int]) -> float:
        return abs((extents[span[0]][0] + extents[span[1]][1]) / 2 - centre)

    own = entry.first, entry.last
    is_tier = len(strip) == 1 and between(rules, line.y1 - 2, line.y1 + 0.9 * line.size)
    if (
        entry.first == entry.last
        and not is_tier
        and (off_centre(own) < line.size or not _is_centred_apart(entry, below))
    ):
        return
    spans = [(first, last) for first in range(low, entry.first + 1) for last in range(entry.last, high + 1)]
    fitting = [span for span in spans if off_centre(span) < (3 if is_tier else 1.5) * line.size]
    # Alone, it is over as many columns as fit; beside others, the narrowest fit leaves them room.
    choose = max if len(strip) == 1 else min
    entry.first, entry.last = choose(fitting, key=lambda span: span[1] - span[0], default=own)


def _is_centred_apart(entry: GridCell, below: GridRow) -> bool:
    """Whether the header shares no edge or centre with a line under it, and so is not that line's start."""
    line = entry.lines[0]
    shifts = ((low.x0 - line.x0, low.x1 - line.x1) for other in below for low in other.lines)
    return all(min(abs(left), abs(right), abs(left + right) / 2) > 0.5 * line.size for left, right in shifts)

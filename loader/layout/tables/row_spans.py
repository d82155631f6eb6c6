"""Finds the cells that span rows where no box shows it: they are centred on those rows."""

from bisect import bisect_left, insort
from itertools import pairwise
from statistics import median

from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.columns import Extent, GridCell
from pincite.loader.layout.tables.rows import BY_FIRST, GridRow, bottom, extended, middle, overlaps, top

# In font sizes.
_OFF_CENTRE = 0.45
_TWO_LINES = 2.0  # lines that are closer have no room for another between them
_FARTHEST = 3.0

_ONE_STEP = 1.35  # times the usual distance between lines
_LABEL_COLUMNS = 3


def lift_centred_cells(strips: list[GridRow], *, ruled: bool) -> tuple[list[GridRow], list[GridCell]]:
    """The printed lines less those halfway between two numbers, and the cells of these.

    Halfway between two lines of words, a line is joined with them, since they are those of one wrapped cell.
    In a table that is `ruled` row by row, that is left to the model.
    """
    if not any(strip[0].first for strip in strips):
        return strips, []
    kept, pitch = strips[:1], _pitch(strips)
    lifted: list[GridCell] = []
    index = 1
    while index < len(strips) - 1:
        strip, below = strips[index], strips[index + 1]
        if not _is_halfway(kept[-1], strip, below, pitch):
            kept.append(strip)
        elif any(high.is_number and low.is_number for high, low in overlaps(kept[-1], below)):
            lifted += strip
        elif ruled:
            kept.append(strip)
        else:
            kept[-1] = extended(extended(kept[-1], strip), below)
            index += 1
        index += 1
    return kept + strips[index:], lifted


def _pitch(strips: list[GridRow]) -> float:
    """The usual distance between the lines that reach the last column."""
    last = max([strip[-1].last for strip in strips])
    ys = [strip[-1].lines[0].y1 for strip in strips if strip[-1].last == last]
    return median([low - high for high, low in pairwise(ys)] or [0.0])


def _is_halfway(above: GridRow, strip: GridRow, below: GridRow, pitch: float) -> bool:
    """Whether the line stands beside the gap between the two others, in columns that they leave free."""
    if strip[0].first == above[0].first or overlaps(above, strip) or overlaps(strip, below):
        return False
    size, high, low = strip[0].lines[0].size, bottom(above), bottom(below)
    is_centred = abs((high + low) / 2 - bottom(strip)) < _OFF_CENTRE * size
    is_one_step = low - high < max(_TWO_LINES * size, min(_ONE_STEP * pitch, _FARTHEST * size))
    return is_centred and is_one_step and bool(overlaps(above, below))


def span_rows(rows: list[GridRow], lifted: list[GridCell], rules: list[Rule], extents: list[Extent]) -> None:
    """Puts the `lifted` cells back, and spreads them and any centred labels over their rows."""
    if not (lifted or any(row[0].first for row in rows)):
        return
    edges = [(top(row), bottom(row)) for row in rows]
    centres = [(high + low) / 2 for high, low in edges]
    spread: list[GridCell] = []
    for column in sorted({*range(min(_LABEL_COLUMNS, len(extents) - 1)), *map(BY_FIRST, lifted)}):
        own = [cell for cell in lifted if cell.first == column]
        x = sum(extents[column]) / 2
        crossing = [r.at for r in between(rules, centres[0], centres[-1]) if r.start < x < r.end]
        for first, stop in pairwise(sorted({0, len(rows), *(bisect_left(centres, y) for y in crossing)})):
            inside = [cell for cell in own if centres[first] <= middle([cell]) <= centres[stop - 1]]
            spread += _spread(column, inside, rows[first:stop], edges[first:stop], first)
    _put_back(lifted, spread, rows, centres)


def _spread(
    column: int, lifted: list[GridCell], rows: list[GridRow], edges: list[Extent], first: int
) -> list[GridCell]:
    """If a column's cells share out these rows, which start at the index `first`, takes them out as spans."""
    level = [cell for row in rows for cell in row if cell.first <= column <= cell.last]
    are_labels = all(row[0].first >= column for row in rows)
    cells = sorted(lifted + level, key=lambda cell: cell.lines[0].y0)
    if not (lifted or are_labels) or len(cells) >= len(rows) or not (spans := _centred_spans(cells, edges)):
        return []
    for row in rows:
        row[:] = [cell for cell in row if not cell.first <= column <= cell.last] or row
    for cell, (start, end) in zip(cells, spans, strict=True):
        cell.row, cell.last_row = first + start, first + end
    return cells


def _put_back(lifted: list[GridCell], spread: list[GridCell], rows: list[GridRow], ys: list[float]) -> None:
    """A lifted cell that was not spread spans the two rows that it stands between."""
    left_over = [cell for cell in lifted if cell not in spread]
    for cell in left_over:
        cell.last_row = min(bisect_left(ys, middle([cell])), len(rows) - 1)
        cell.row = max(cell.last_row - 1, 0)
    for cell in spread + left_over:
        if any(cell in row for row in rows[cell.row : cell.last_row + 1]):
            cell.last_row = cell.row  # it is all that its row has
        else:
            insort(rows[cell.row], cell, key=BY_FIRST)


def _centred_spans(cells: list[GridCell], edges: list[Extent]) -> list[tuple[int, int]]:
    """The first and last row of each cell, if the cells share out all the rows, each centred on its own."""
    spans = []
    start = 0
    for cell in cells:
        centre, slack = middle([cell]), _OFF_CENTRE * cell.lines[0].size
        ends = range(start, len(edges))
        end = next((n for n in ends if (edges[start][0] + edges[n][1]) / 2 > centre - slack), None)
        if end is None or (edges[start][0] + edges[end][1]) / 2 > centre + slack:
            return []
        spans.append((start, end))
        start = end + 1
    return spans if start == len(edges) else []

"""Finds the cells that span rows where no box shows it: they are centred on those rows."""

from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from statistics import median

from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.columns import Extent, GridCell
from pincite.loader.layout.tables.rows import (
    GridRow,
    bottom,
    clash,
    extended,
    middle,
    overlaps,
    starts_afresh,
    top,
)

# In font sizes.
_OFF_CENTRE = 0.45
_TWO_LINES = 2.0
_LABEL_COLUMNS = 3


def lift_centred_cells(
    strips: list[GridRow], extents: list[Extent], *, ruled: bool
) -> tuple[list[GridRow], list[GridCell]]:
    """The printed lines less those halfway between two others, and the cells of these.

    Between two lines of one wrapped cell, they are instead joined with those lines. In a table that is
    `ruled` row by row, cells are often centred in their boxes, so only numbers show two rows.
    """
    if all(strip[0].first == 0 for strip in strips):
        return strips, []
    kept: list[GridRow] = []
    lifted: list[GridCell] = []
    pitch = _pitch(strips)
    index = 0
    while index < len(strips):
        strip, below = strips[index], strips[index + 1] if index + 1 < len(strips) else None
        if not (kept and below and _is_halfway(kept[-1], strip, below, pitch)):
            kept.append(strip)
        elif clash(kept[-1], below) or (not ruled and starts_afresh(kept[-1], below, extents)):
            lifted += strip
        elif ruled:
            kept.append(strip)
        else:
            kept[-1] = extended(extended(kept[-1], strip), below)
            index += 1
        index += 1
    return kept, lifted


def _pitch(strips: list[GridRow]) -> float:
    """The usual distance between the lines of the fullest column."""
    columns: defaultdict[int, list[float]] = defaultdict(list)
    for strip in strips:
        for cell in strip:
            columns[cell.first].append(cell.lines[0].y1)
    fullest = max(columns.values(), key=len)
    return median([low - high for high, low in pairwise(fullest)] or [0.0])


def _is_halfway(above: GridRow, strip: GridRow, below: GridRow, pitch: float) -> bool:
    size = strip[0].lines[0].size
    high, low = bottom(above), bottom(below)
    return (
        low - high < max(_TWO_LINES * size, min(1.35 * pitch, 3 * size))
        and abs((high + low) / 2 - bottom(strip)) < _OFF_CENTRE * size
        and not overlaps(above, strip)
        and not overlaps(strip, below)
        and bool(overlaps(above, below))
    )


def span_rows(rows: list[GridRow], lifted: list[GridCell], rules: list[Rule], extents: list[Extent]) -> None:
    """Puts the `lifted` cells back, and spreads them and any centred labels over their rows."""
    has_blank_labels = any(row[0].first > 0 for row in rows)
    if not (lifted or has_blank_labels):
        return
    edges = [(top(row), bottom(row)) for row in rows]
    centres = [middle(row) for row in rows]
    label_columns = range(min(_LABEL_COLUMNS, len(extents) - 1)) if has_blank_labels else ()
    placed: list[GridCell] = []
    for column in sorted({*label_columns, *(cell.first for cell in lifted)}):
        own = [cell for cell in lifted if cell.first == column]
        x = sum(extents[column]) / 2
        crossing = [r.at for r in between(rules, centres[0], centres[-1]) if r.start < x < r.end]
        stops = sorted({0, len(rows), *(bisect_left(centres, y) for y in crossing)})
        for first, stop in pairwise(stops):
            inside = [c for c in own if centres[first] <= middle([c]) <= centres[stop - 1]]
            level = [c for row in rows[first:stop] for c in row if c.first <= column <= c.last]
            is_label = column in label_columns and all(c.first >= column for r in rows[first:stop] for c in r)
            if (inside or is_label) and len(inside) + len(level) < stop - first:
                cells = sorted(inside + level, key=lambda cell: cell.lines[0].y0)
                if spans := _centred_spans(cells, edges[first:stop]):
                    for row in rows[first:stop]:
                        row[:] = [cell for cell in row if cell not in level] or row
                    for cell, (start, end) in zip(cells, spans, strict=True):
                        cell.row, cell.last_row = first + start, first + end
                    placed += cells
    for cell in lifted:
        if cell not in placed:
            cell.last_row = min(bisect_left(centres, middle([cell])), len(rows) - 1)
            cell.row = max(cell.last_row - 1, 0)
            placed.append(cell)
    for cell in placed:
        if not any(cell in row for row in rows[cell.row : cell.last_row + 1]):
            rows[cell.row] = sorted([*rows[cell.row], cell], key=lambda cell: cell.first)
        else:
            cell.last_row = cell.row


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

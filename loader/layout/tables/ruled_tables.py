"""Finds the tables whose rules cross."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, count_numbers
from pincite.loader.layout.patterns import NUMBER, YEAR
from pincite.loader.layout.ruling_lines import RulingLines, between, lattices
from pincite.loader.layout.tables.grid import Grid, table_block
from pincite.loader.layout.tables.lattice_extents import (
    inner_verticals,
    with_header_above,
    with_interrupted_parts,
    with_labels_beside,
    without_captions,
)
from pincite.loader.layout.tables.nested_tables import as_lines, is_in_a_cell, without_rules_of
from pincite.loader.layout.tables.ruled_grid import ruled_grid
from pincite.loader.layout.tables.table_odds import is_table
from pincite.loader.model.frames import Frame, around, is_inside, rows_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.page_content import Shape


def find_ruled_tables(
    lines: list[Line], ruling: RulingLines, drawn: list[Shape], frame: Frame
) -> tuple[list[Block], list[Rect], list[Line]]:
    """The tables, the lattices that turned out to be the axes of charts, and the lines in no table."""
    tables: list[Block] = []
    axes = []
    for rect, has_column_rules in lattices(ruling):
        inside = [line for line in lines if is_inside(line, rect)]
        if not has_column_rules and not (
            between(ruling.drawn_vertical, rect[0] - 2, rect[0] + 2)
            and all(len(row) == 1 for row in rows_of(inside))
        ):
            continue
        area = area_of(rect)
        drawn_areas = [
            (shape.x1 - shape.x0) * (shape.y1 - shape.y0) for shape in drawn if is_inside(shape, rect)
        ]
        inked = sum((line.x1 - line.x0) * line.size for line in inside)
        if sum(mark for mark in drawn_areas if mark < 0.9 * area) > max(inked, 0.02 * area):
            axes.append(rect)
            continue
        if not inside or _is_backdrop(rect, inside, ruling) or _is_mere_shading(rect, inside, lines, ruling):
            continue
        inner = [table for table in tables if is_inside(table, rect)]
        rect = with_interrupted_parts(rect, lines, ruling, inside[0].size)
        rect = with_header_above(without_captions(rect, inside, ruling), lines, ruling)
        rect, near = with_labels_beside(rect, lines, ruling)
        inside = [line for line in lines if is_inside(line, rect)]
        near = without_rules_of(inner, near) if inner else near
        if len(inside) < 2 or not all(is_in_a_cell(table, rect, near) for table in inner):
            continue
        grid = ruled_grid(inside + [line for table in inner for line in as_lines(table)], near, rect)
        if _is_stack_of_boxes(grid) or is_table(
            grid, near, _neighbours(rect, lines, inside[0].size), is_boxed=True
        ):
            tables = [*(table for table in tables if table not in inner), table_block(grid, frame)]
            taken = set(inside)
            lines = [line for line in lines if line not in taken]
    return tables, axes, lines


def _is_backdrop(rect: Rect, inside: list[Line], ruling: RulingLines) -> bool:
    """Whether the lattice is a sheet on a background: its tall outer columns are blank on both sides."""
    height = rect.y1 - rect.y0
    tall = [rule.at for rule in inner_verticals(rect, ruling) if rule.end - rule.start > 0.8 * height]
    text = around(inside)
    return (
        len(tall) > 1
        and tall[0] < text.x0
        and text.x1 < tall[-1]
        and not any(text.x0 < x < text.x1 for x in tall)
    )


def _is_mere_shading(rect: Rect, inside: list[Line], lines: list[Line], ruling: RulingLines) -> bool:
    """Whether the lattice is just some shaded rows of an open table that goes on above or below it."""
    x0, y0, x1, y1 = rect
    column_rules = between(ruling.drawn_vertical, x0 + 9, x1 - 9)
    if any(
        column_rule.start < y1
        and column_rule.end > y0
        and column_rule.end - column_rule.start > 0.3 * (y1 - y0)
        for column_rule in column_rules
    ):
        return False
    size = inside[0].size
    rows = rows_of(inside)
    first = next((row for row in rows if len(row) > 1), rows[0])
    if NUMBER.fullmatch(first[-1].text) and not YEAR.fullmatch(first[-1].text):
        return True  # it starts with figures, so its header is elsewhere
    near = [
        line for line in lines if y0 - 4 * size < line.y1 and line.y0 < y1 + 8 * size and x0 < line.x0 < x1
    ]
    outside = [line for line in near if not is_inside(line, rect)]
    has_header_over = any(len(row) > 1 for row in rows_of([line for line in outside if line.y1 < y0 + 2]))
    return count_numbers(outside) >= 2 or (has_header_over and 3 * count_numbers(inside) > len(inside))


def _is_stack_of_boxes(grid: Grid) -> bool:
    """A table of one column has a line or two in each box."""
    inked = sum(line.size for entry in grid.entries for line in entry.lines)
    are_short = all(len(row) == 1 and len(row[0].lines) <= 2 for row in grid.rows)
    return (
        grid.column_count == 1
        and len(grid.rows) >= 4
        and are_short
        and grid.ys[-1] - grid.ys[0] > 1.5 * inked
    )


def _neighbours(rect: Rect, lines: list[Line], size: float) -> list[Line]:
    """The lines just above and below."""
    wider = Rect(rect.x0, rect.y0 - 3 * size, rect.x1, rect.y1 + 3 * size)
    return [line for line in lines if is_inside(line, wider) and not is_inside(line, rect)]

"""Sets a table on a sheet, as a word processor would, and notes where each row is."""

from bisect import bisect
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from training.corpus.generated.model import Run
from training.corpus.tables.model import Cell, Table
from training.corpus.tables.sheet import ANCHORS, Sheet, width_of, wrapped
from training.corpus.truth import Block

_BOOKTABS = ("booktabs", "groups", "columns", "frame")


class TooWide(Exception):
    """The table does not fit its column."""


class _Line(NamedTuple):
    """`x` is where it is aligned, and `y` is its top."""

    x: float
    y: float
    run: Run
    cell: Cell


def set_table(sheet: Sheet, top: float, table: Table) -> float:
    """Returns its bottom."""
    widths = _column_widths(sheet, table)
    xs = list(accumulate(widths, initial=sheet.left + sheet.pick(0, 0.5) * (sheet.width - sum(widths))))
    lines, ys = _placed_lines(sheet, table, xs, top)
    _draw_fills(sheet, table, xs, ys)
    _draw_horizontal_rules(sheet, table, xs, ys)
    _draw_vertical_rules(sheet, table, xs, ys)
    if table.design.order == "lines":
        lines.sort(key=lambda line: (round(line.y), line.x))
    elif table.design.order == "columns":
        lines.sort(key=lambda line: line.cell.column)
    elif table.design.order == "groups":
        starts = [y for y, row in zip(ys, table.rows, strict=False) if row.opens_group]
        lines.sort(key=lambda line: (bisect(starts, line.y + 2), line.cell.column))
    for x, y, run, cell in lines:
        if cell.sign:
            sheet.text(xs[cell.column] + 0.6 * run.font.size, y, Run(cell.sign, run.font))
        sheet.text(x, y, run, cell.align)
    number = sheet.count("table")
    for row, (y0, y1) in zip(table.rows if table.is_table else (), pairwise(ys), strict=False):
        text = " ".join(run.text for cell in row.cells for run in cell.runs)
        box = (xs[0], y0, xs[-1], y1)
        sheet.rows.append(Block("table", text, box=box, table=number, header=row.kind == "header"))
    return ys[-1]


def _column_widths(sheet: Sheet, table: Table) -> list[float]:
    """Each column gets room for its longest word, and what is left goes to those with more text."""
    size, count = table.font.size, table.column_count
    least, most = [size] * count, [size] * count
    header_lines = sheet.pick(1, 2, 2, 3, 9)
    cells = [(cell, row.kind) for row in table.rows for cell in row.cells]
    for cell, kind in sorted(cells, key=lambda entry: entry[0].columns):
        around = (2 * table.design.padding_x + cell.indent + (1.5 if cell.sign else 0)) * size
        word = max(width_of(word, run.font) for run in cell.runs for word in run.text.split())
        whole = max(width_of(line, run.font) for run in cell.runs for line in run.text.split("\n"))
        wanted = max(word, whole / header_lines if kind == "header" else min(whole, 45 * size))
        columns = range(cell.column, cell.column + cell.columns)
        for widths, needed in ((least, wanted if whole < 7 * size else word), (most, wanted)):
            lacking = max(0, needed + around - sum(widths[n] for n in columns))
            for n in columns:
                widths[n] += lacking / len(columns)
    if sum(least) > sheet.width:
        raise TooWide
    if sum(most) > sheet.width:
        share = (sheet.width - sum(least)) / (sum(most) - sum(least))
        return [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    spare = max(0, table.design.share * sheet.width - sum(most))
    to_labels = spare * sheet.pick(0, 0, 0.5, 0.8) if most[0] == max(most) else 0
    return [width + (spare - to_labels) / count + (0 if n else to_labels) for n, width in enumerate(most)]


def _placed_lines(sheet: Sheet, table: Table, xs: list[float], top: float) -> tuple[list[_Line], list[float]]:
    """The lines cell by cell, and the edges of the rows."""
    design, size = table.design, table.font.size
    paragraph_gap = sheet.pick(0, 0, 0.3, 0.6, 1.2) * size
    set_cells = [[_cell_lines(cell, table, xs, paragraph_gap) for cell in row.cells] for row in table.rows]
    ys, insides = [top], []
    for index, (row, own) in enumerate(zip(table.rows, set_cells, strict=True)):
        heights = [height / cell.rows for cell, (_, height) in zip(row.cells, own, strict=True)]
        above, below = _space_around(table, index)
        insides.append((ys[-1] + above, ys[-1] + above + max(heights, default=size)))
        ys.append(insides[-1][1] + below)
    placed = []
    for index, (row, own) in enumerate(zip(table.rows, set_cells, strict=True)):
        for cell, (lines, height) in zip(row.cells, own, strict=True):
            anchor = design.header_anchor if row.kind == "header" else design.anchor
            anchor = anchor if cell.anchor is None else cell.anchor
            y0, y1 = insides[index][0], insides[index + cell.rows - 1][1]
            shift = y0 + (y1 - y0 - height) * (0.5 if cell.rows > 1 else anchor)
            placed += [line._replace(y=line.y + shift) for line in lines]
    return placed, ys


def _space_around(table: Table, index: int) -> tuple[float, float]:
    """Above and below a row's text. Rules that are few keep some distance."""
    design, row, following = table.design, table.rows[index], table.rows[index + 1 : index + 2]
    above = design.padding_y + (design.group_gap if row.opens_group or row.kind == "total" else 0)
    above += design.header_gap if index and table.rows[index - 1].kind == "header" else 0
    below = design.padding_y
    if design.rules in ("booktabs", "groups", "accounts"):
        is_under_rule = not index or table.rows[index - 1].kind == "header" or row.opens_group
        above += 0.25 if is_under_rule else 0
        below += 0.2 if row.kind == "header" or not following or following[0].opens_group else 0
    return above * table.font.size, below * table.font.size


def _cell_lines(cell: Cell, table: Table, xs: list[float], paragraph_gap: float) -> tuple[list[_Line], float]:
    """Its lines, from a top at 0, and its height."""
    design, size = table.design, table.font.size
    x0 = xs[cell.column] + (design.padding_x + cell.indent) * size
    x1 = xs[cell.column + cell.columns] - design.padding_x * size
    hang = design.hang * size if cell.column == 0 and cell.align == "left" else 0
    lines, y = [], -paragraph_gap
    for run in cell.runs:
        y += paragraph_gap
        fits = width_of(run.text, run.font) <= x1 - x0 + 0.01
        for index, text in enumerate(wrapped(run, x1 - x0 - (0 if fits else hang))):
            x = x0 + ANCHORS[cell.align] * (x1 - x0) + (hang if index else 0)
            lines.append(_Line(x, y + (design.leading - 1) / 2 * size, Run(text, run.font), cell))
            y += design.leading * run.font.size
    if (
        design.leaders
        and cell.column == 0
        and cell.runs[0].font == table.font
        and cell.runs[0].text[-1] != ":"
    ):
        last = lines[-1]
        dots = int((x1 - last.x - width_of(last.run.text, table.font)) / width_of(" .", table.font))
        lines[-1] = last._replace(run=replace(last.run, text=last.run.text + " ." * dots))
    return lines, y


def _draw_fills(sheet: Sheet, table: Table, xs: list[float], ys: list[float]) -> None:
    fills, odd, seam = table.design.fills, sheet.pick(0, 1), sheet.pick(0.5, 1, 2 if table.is_table else 4)
    stripes_sections = sheet.chance(0.5)
    has_header_fill = fills == "header" or (fills != "none" and sheet.chance(0.4))
    for index, row in enumerate(table.rows):
        y0, y1 = ys[index : index + 2]
        is_stripe = index % 2 == odd and (row.kind != "section" or stripes_sections)
        if fills == "tiles":
            for cell in row.cells:
                x0, x1 = xs[cell.column], xs[cell.column + cell.columns]
                sheet.box((x0 + seam, y0 + seam, x1 - seam, ys[index + cell.rows] - seam), sheet.theme.tint)
        elif row.kind == "header":
            if has_header_fill:
                sheet.box((xs[0], y0, xs[-1], y1), "#c8ccd0")
        elif (fills == "stripes" and is_stripe) or (fills == "sections" and row.kind != "body"):
            sheet.box((xs[0], y0, xs[-1], y1), sheet.theme.tint)


def _draw_horizontal_rules(sheet: Sheet, table: Table, xs: list[float], ys: list[float]) -> None:
    rules, size = table.design.rules, table.font.size
    is_closed = rules in (*_BOOKTABS, "grid")
    if is_closed or (rules in ("rows", "header") and sheet.chance(0.4)):
        sheet.rule(xs[0], ys[0], xs[-1], ys[0])
    if is_closed or (rules == "rows" and sheet.chance(0.8)):
        sheet.rule(xs[0], ys[-1], xs[-1], ys[-1])
    under_tiers = sheet.pick("spans", "spans", "spans", "none", "all")
    is_header_ruled_whole = rules != "accounts" or sheet.chance(0.35)
    for index, (row, following) in enumerate(
        pairwise(table.rows) if rules not in ("none", "divider") else (), 1
    ):
        y = ys[index]
        is_tier, ends_header = following.kind == "header", row.kind == "header" != following.kind
        is_group_edge = following.opens_group or following.kind == "total" or row.kind == "section"
        if (
            rules == "grid"
            or (ends_header and is_header_ruled_whole)
            or (is_tier and under_tiers == "all")
            or (not is_tier and (rules == "rows" or (is_group_edge and rules in _BOOKTABS[1:])))
        ):
            tall = [c for n, own in enumerate(table.rows[:index]) for c in own.cells if n + c.rows > index]
            for column in set(range(table.column_count)) - {cell.column for cell in tall}:
                sheet.rule(xs[column], y, xs[column + 1], y)
        elif ends_header or (is_tier and under_tiers == "spans"):
            for cell in row.cells:
                if cell.column and (ends_header or cell.columns > 1):
                    sheet.rule(xs[cell.column] + size / 2, y, xs[cell.column + cell.columns] - 0.1 * size, y)
    for index, row in enumerate(table.rows if rules == "accounts" else ()):
        for cell in row.cells if row.kind == "total" else ():
            for y in (ys[index], *((ys[index + 1] - 1, ys[index + 1] + 0.8) if cell.sign else ())):
                if cell.column:
                    sheet.rule(xs[cell.column] + size / 2, y, xs[cell.column + 1], y)


def _draw_vertical_rules(sheet: Sheet, table: Table, xs: list[float], ys: list[float]) -> None:
    rules, inner = table.design.rules, range(1, table.column_count)
    if rules not in ("divider", "columns", "frame", "grid"):
        return
    edges = (
        [*inner]
        if rules == "grid" or sheet.chance(0.5)
        else [n for n in inner if n == 1 or sheet.chance(0.3)]
    )
    if rules in ("frame", "grid") and sheet.chance(0.9):
        edges += [0, table.column_count]
    for row, (y0, y1) in zip(table.rows, pairwise(ys), strict=True):
        for edge in edges:
            if not any(cell.column < edge < cell.column + cell.columns for cell in row.cells):
                sheet.rule(xs[edge], y0, xs[edge], y1)

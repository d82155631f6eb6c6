"""Finds the tables whose rules cross."""

from bisect import bisect

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, count_numbers
from pincite.loader.layout.ruling_lines import FRAME_INSET, RulingLines, between, lattices
from pincite.loader.layout.tables.lattice_extents import fitted, inner_verticals
from pincite.loader.layout.tables.nested_tables import as_lines, fits_in_a_cell, without_rules_of
from pincite.loader.layout.tables.ruled_grid import ruled_grid
from pincite.loader.layout.tables.table_odds import Candidate
from pincite.loader.layout.tables.values import is_amount
from pincite.loader.model.frames import Frame, around, height_of, is_inside, rows_of, width_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import Shape

# Shares of a lattice's area or height.
_LEAST_DRAWING = 0.02
_WHOLE = 0.9
_TALL_EDGE = 0.8
_TALL_RULE = 0.3

# In font sizes above and below a lattice.
_NEIGHBOURS = 3
_OPEN_ABOVE, _OPEN_BELOW = 4, 8


class _LooseLines(Nearby[Line]):
    """Finds only the lines that no table has taken."""

    def __init__(self, lines: list[Line]) -> None:
        super().__init__(lines)
        self.taken: set[Line] = set()

    def touching(self, x0: float, y0: float, x1: float, y1: float) -> list[Line]:
        return [line for line in super().touching(x0, y0, x1, y1) if line not in self.taken]


def find_ruled_tables(
    lines: list[Line], ruling: RulingLines, drawn: list[Shape], frame: Frame
) -> tuple[list[Block], list[Rect], list[Line]]:
    """The tables, the lattices that turned out to be the axes of charts, and the lines in no table."""
    tables: list[Block] = []
    axes = []
    loose, drawings = _LooseLines(lines), Nearby(drawn)
    for lattice in lattices(ruling):
        inside = loose.inside(lattice)
        if not (inner_verticals(lattice, ruling) or _is_one_column(lattice, inside, ruling)):
            continue
        if _is_chart(lattice, inside, drawings):
            axes.append(lattice)
        elif inside and not _is_backdrop(lattice, inside, ruling) and not _is_shading(lattice, loose, ruling):
            rect, rules = fitted(lattice, loose, ruling, inside[0].size)
            inner = [table for table in tables if is_inside(table, lattice)]
            if table := _table(rect, loose, inner, rules, frame):
                tables = [*(other for other in tables if other not in inner), table]
                loose.taken.update(loose.inside(rect))
    return tables, axes, [line for line in lines if line not in loose.taken]


def _table(
    rect: Rect, lines: Nearby[Line], inner: list[Block], rules: RulingLines, frame: Frame
) -> Block | None:
    """`inner` are the tables that have been found within it."""
    inside = lines.inside(rect)
    if len(inside) < 2 or not all(fits_in_a_cell(table, rect) for table in inner):
        return None
    margin = _NEIGHBOURS * inside[0].size
    near = lines.inside(Rect(rect.x0, rect.y0 - margin, rect.x1, rect.y1 + margin))
    neighbours = [line for line in near if not is_inside(line, rect)]
    for table in inner:
        inside += as_lines(table)
        rules = without_rules_of(table, rules)
    return Candidate(ruled_grid(inside, rules, rect), rules, neighbours, is_boxed=True).as_table(frame)


def _is_one_column(rect: Rect, inside: list[Line], ruling: RulingLines) -> bool:
    """Whether the lattice is a frame with no lines side by side in it."""
    return bool(between(ruling.drawn_vertical, rect.x0 - 2, rect.x0 + 2)) and len(rows_of(inside)) == len(
        inside
    )


def _is_chart(rect: Rect, inside: list[Line], drawings: Nearby[Shape]) -> bool:
    """Whether curves and bars take up more of the lattice than text does."""
    area = area_of(rect)
    drawn = sum(own for shape in drawings.inside(rect) if (own := area_of(shape.rect)) < _WHOLE * area)
    return drawn > _LEAST_DRAWING * area and drawn > sum(width_of(line) * line.size for line in inside)


def _is_backdrop(rect: Rect, inside: list[Line], ruling: RulingLines) -> bool:
    """Whether the lattice is a sheet on a background: all its text lies between two tall inner rules."""
    tall = [r.at for r in inner_verticals(rect, ruling) if r.end - r.start > _TALL_EDGE * height_of(rect)]
    text = around(inside)
    return 0 < bisect(tall, text.x0) == bisect(tall, text.x1) < len(tall)


def _is_shading(rect: Rect, lines: Nearby[Line], ruling: RulingLines) -> bool:
    """Whether the lattice is just some shaded rows of an open table that goes on above or below it."""
    x0, y0, x1, y1 = rect
    drawn = ruling.within(rect, -FRAME_INSET).drawn_vertical
    if any(rule.end - rule.start > _TALL_RULE * (y1 - y0) for rule in drawn):
        return False
    inside = lines.inside(rect)
    rows, size = rows_of(inside), inside[0].size
    last = next((row for row in rows if len(row) > 1), rows[0])[-1]
    if is_amount(last.text):
        return True  # it starts with figures, so its header is elsewhere
    near = lines.inside(Rect(x0, y0 - _OPEN_ABOVE * size, x1, y1 + _OPEN_BELOW * size))
    return count_numbers(line for line in near if not is_inside(line, rect)) >= 2

"""A table with every design decision made but its columns' widths. Lengths are in font sizes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from training.corpus.generated.model import Align, Font, Run

Rules = Literal[
    "none",
    "divider",  # only between the columns
    "header",  # one under the header
    "booktabs",  # above, under the header and below
    "groups",  # as booktabs, and between groups of rows
    "rows",
    "accounts",  # under each column's name, and over totals
    "columns",  # as groups, and between the columns
    "frame",  # as columns, and all around
    "grid",
]


@dataclass(slots=True)
class Cell:
    runs: Sequence[Run]  # its paragraphs
    column: int
    align: Align = "left"
    columns: int = 1
    rows: int = 1
    indent: float = 0
    sign: str = ""  # a currency sign, flush left
    anchor: float | None = None  # in place of the design's


@dataclass(slots=True)
class Row:
    cells: list[Cell]
    kind: Literal["header", "body", "section", "total"] = "body"
    opens_group: bool = False


@dataclass(slots=True)
class Design:
    rules: Rules
    padding_x: float
    padding_y: float
    leading: float = 1.2
    anchor: float = 0  # where a short cell stands in its row: 0 at the top, 1 at the bottom
    header_anchor: float = 1
    fills: Literal["none", "header", "stripes", "sections", "tiles"] = "none"
    order: Literal["cells", "lines", "columns", "groups"] = "cells"  # in which the text is written
    share: float = 0  # of the column's width that it takes at least
    group_gap: float = 0
    header_gap: float = 0  # under each of its rows
    hang: float = 0  # the indent of a label's further lines
    leaders: bool = False


@dataclass(slots=True)
class Table:
    """With `is_table` off, it is something else that is laid out in rows and columns."""

    font: Font
    design: Design
    rows: list[Row] = field(default_factory=list)
    is_table: bool = True

    @property
    def column_count(self) -> int:
        return max(cell.column + cell.columns for row in self.rows for cell in row.cells)


def cells_of(texts: Sequence[str], font: Font, aligns: Sequence[Align], first: int = 0) -> list[Cell]:
    """A cell for each text that is not blank. `aligns` has one for every column of the table."""
    return [Cell([Run(text, font)], n, aligns[n]) for n, text in enumerate(texts, first) if text]

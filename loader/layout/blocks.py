"""Blocks: what the analysis of one page hands to the analysis of the whole document."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from pincite.loader.layout.lines import Line
from pincite.loader.model.elements import ElementType
from pincite.loader.model.frames import Frame, around
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Style

if TYPE_CHECKING:
    from pincite.loader.layout.charts.data import ChartData

_NO_STYLE = Style("", 0.0)


class CellText(NamedTuple):
    """A cell of a table: its printed lines, and the positions that it covers."""

    lines: list[str]
    column: int
    row_span: int = 1
    column_span: int = 1
    sources: Sequence[Line] = ()  # the lines themselves, if the table has formulas or typewriter words


@dataclass(slots=True, frozen=True)
class TablePart:
    """A table as far as it stands on one page. Every position has one cell, blank if need be."""

    rows: list[list[CellText]]  # the cells that start in each row
    xs: list[float]  # the edges of its columns
    ys: list[float]  # and of its rows
    header_rows: int
    has_distinct_header: bool  # one that looks unlike the body, and so shows that a new table starts
    indents: list[float]  # of each row's label
    title: Line | None = None  # the first row, if it is one line of text, which may be a heading instead
    is_ragged: bool = False  # many cells run across its vertical rules, a sign that it was read badly

    @property
    def column_count(self) -> int:
        return len(self.xs) - 1


@dataclass(slots=True, eq=False)
class Block:
    """Lines that belong together, a table or a figure, in the coordinates of its frame."""

    type: ElementType
    frame: Frame
    x0: float
    y0: float
    x1: float
    y1: float
    lines: list[Line] = field(default_factory=list)
    text: str = ""  # its lines, with spaces between
    style: Style = _NO_STYLE
    left: float = 0.0  # the edges of its column
    right: float = 0.0
    order: int = 0  # its place in the page's content
    tagged: bool = False  # its type comes from the structure tree
    settled: bool = False  # its type is not to be questioned
    run_in: bool = False  # an unnumbered heading on the first line of its paragraph
    is_apart: bool = False  # from the flow of the text, as a pull quote or on a card
    titles_slide: bool = False
    underlined: bool = False
    under_rule: bool = False  # a short rule stands over it, as over footnotes
    doubt: float = 0.0  # the highest chance that a model's decision about it is wrong, up to 0.5
    level: int = 0  # of a heading, or the depth of a list item
    table: TablePart | None = None
    chart: "ChartData | None" = None  # of a figure
    repeated_rows: int = 0  # of a table that goes on from the page before: those of its header
    finishes_row: bool = False  # its next row is the rest of one that the page break cut
    alt: str = ""
    continued: "list[Block]" = field(default_factory=list)  # its parts in later columns and pages

    @property
    def rect(self) -> Rect:
        return Rect(self.x0, self.y0, self.x1, self.y1)

    @property
    def page(self) -> int:
        return self.frame.page


def text_block(lines: list[Line], frame: Frame, kind: ElementType = "paragraph") -> Block:
    first = lines[0]
    if len(lines) == 1:
        x0, y0, x1, y1, text, style = first.x0, first.y0, first.x1, first.y1, first.text, first.style
    else:
        x0, y0, x1, y1 = around(lines)
        texts = [line.text for line in lines]
        text, style = " ".join(texts), lines[texts.index(max(texts, key=len))].style
    return Block(kind, frame, x0, y0, x1, y1, lines, text, style, x0, x1, first.order)

"""Passages: the paragraphs, list items and table rows in which a quote is looked for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pincite.loader.model.elements import (
    CELL_SEPARATOR,
    FURNITURE,
    Element,
    LineBox,
    ListBlock,
    Row,
    Table,
    with_headings,
)

_TALLEST_LINE = 2.0  # font sizes
# A chunk has only its text to tell formulas by. Between two prices there is a space before the second sign,
# or a digit after it, or else no sign of mathematics.
LIKELY_FORMULA = re.compile(r"(\$\$?)(?=[^\d\s]|[^$]*[\\^_=<>])(?:\\.|[^\\$])++(?<! )\1(?!\d)")


@dataclass(slots=True, frozen=True, eq=False)
class Passage:
    """A text and where it is printed. Matching a quote needs only the text.

    Each of `lines` is a box in which its range of the text is printed. Where only a chunk's boxes are known,
    the passage `is_loose`: each box has the whole range, and `before` is the text that precedes it in them.
    `context` is what the passage stands under, such as headings.
    A table row has the name of each of its `columns`, and its cells are parted by " | ".
    """

    text: str
    lines: Sequence[LineBox] = ()
    context: str = ""
    columns: Sequence[str] = ()
    font: str = ""
    is_furniture: bool = False
    is_loose: bool = False
    before: str = ""


class Excerpt(NamedTuple):
    """`passage.text[start:end]`."""

    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


def with_whole_formulas(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """The excerpts, of which none starts or ends inside a formula: half of its LaTeX is no formula."""
    widened: list[Excerpt] = []
    for passage, start, end in excerpts:
        for formula in LIKELY_FORMULA.finditer(passage.text):
            if formula.start() < end and start < formula.end():
                start, end = min(start, formula.start()), max(end, formula.end())
        if widened and (last := widened[-1]).passage is passage and last.start <= start < last.end:
            start, end = widened.pop().start, max(last.end, end)
        widened.append(Excerpt(passage, start, end))
    return widened


def passages_of(elements: Iterable[Element], title: str = "") -> list[Passage]:
    """All the text of the elements, in reading order."""
    passages: list[Passage] = []
    for element, path in with_headings(elements):
        context = "\n".join((title, *path))
        if isinstance(element, Table):
            passages += _rows(element, context)
            continue
        for part in element.items if isinstance(element, ListBlock) else [element]:
            passages.append(_passage(part, context))
    return passages


def _passage(element: Element, context: str) -> Passage:
    lines = element.lines or [LineBox(element.page, element.bbox, 0, len(element.text))]
    left, bottom, right, top = lines[0].bbox
    # JSON from earlier releases has boxes for whole paragraphs only.
    is_loose = 0 < _TALLEST_LINE * element.font_size < min(right - left, top - bottom)
    if is_loose:
        lines = [line._replace(start=0, end=len(element.text)) for line in lines]
    return Passage(element.text, lines, context, (), element.font, element.type in FURNITURE, is_loose)


def _rows(table: Table, context: str) -> Iterator[Passage]:
    grid = table.grid()
    header = grid[: max(table.first_data_row, 1)]
    columns = [" ".join(dict.fromkeys(tiers)) for tiers in zip(*header, strict=True)]
    for row, texts in zip(table.rows, grid, strict=True):
        # The first cell may be merged with the one above, and so be no part of this row's text.
        row_context = "\n".join((context, table.caption, table.title, table.unit, *row.parents, *texts[:1]))
        yield Passage(row_text(row), cell_lines(row), row_context, columns, table.font)


def row_text(row: Row) -> str:
    """Blank cells keep their place, so that a reader can count columns."""
    texts: list[str] = []
    for cell in row.cells:
        if cell.text:
            if cell.column > len(texts):
                texts += [""] * (cell.column - len(texts))
            texts.append(cell.text)
    return CELL_SEPARATOR.join(texts).replace("\n", " ")


def cell_lines(row: Row) -> list[LineBox]:
    """Where each cell of `row_text` is printed."""
    lines = []
    start = column = 0
    for cell in row.cells:
        start += len(CELL_SEPARATOR) * (cell.column - column)
        column, end = cell.column, start + len(cell.text)
        if cell.continued:
            later = [one._replace(start=start + one.start, end=start + one.end) for one in cell.continued]
            lines += [LineBox(row.page, cell.bbox, start, later[0].start), *later]
        elif end > start:
            lines.append(LineBox(row.page, cell.bbox, start, end))
        start = end
    return lines

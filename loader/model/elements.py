"""The typed elements that a document is made of, and in `TRAITS` how each type is treated.

A new type needs a name in `ElementType` and a row in `TRAITS`. Every output then writes its `text`, JSON
keeps the attributes of its class, and chunks take its `parts`.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from more_itertools import ilen

from pincite.loader.model.formulas import Formula, InlineCode
from pincite.loader.model.geometry import Box, Location, union
from pincite.loader.model.json_values import Json
from pincite.loader.model.numbers import DecimalMark
from pincite.loader.model.table_data import column_names, csv_text, unique_names, with_numbers

if TYPE_CHECKING:
    import pandas

ElementType = Literal[
    "heading",
    "paragraph",
    "list",
    "list item",
    "table",
    "image",
    "chart",
    "caption",
    "footnote",
    "code",
    "formula",
    "contents",
    "header",
    "footer",
    "watermark",
]

CELL_SEPARATOR = " | "
PARENT_SEPARATOR = " > "
ESTIMATE = "≈"  # before a value that was measured from a drawing
PICTURE_DPI = 200
DESCRIPTION_LABEL = "Description of the figure (not printed): "

HeadingPath = tuple[str, ...]  # outermost first


class LineBox(NamedTuple):
    """Where `text[start:end]` of an element is printed."""

    page: int
    bbox: Box
    start: int
    end: int

    def moved(self, offset: int) -> "LineBox":
        """The same line, in a text that has so many more characters before it."""
        return LineBox(self.page, self.bbox, self.start + offset, self.end + offset)


# Makes a PNG from locations in a document's PDF, and from the arguments of `Element.png`.
Renderer = Callable[[list[Location], str | os.PathLike[str] | None, Any, float, str | None], bytes]


@dataclass(slots=True, kw_only=True)
class Element:
    """A paragraph, or the part that all other elements share.

    `page` and `bbox` are where it starts; `locations` has every part of one that crosses a column or page.
    """

    type: ElementType
    page: int
    bbox: Box
    text: str = ""
    lines: list[LineBox] = field(default_factory=list, repr=False)
    font: str = ""
    font_size: float = 0.0
    color: int = 0  # 0xRRGGBB
    id: int = 0
    formulas: list[Formula] = field(default_factory=list, repr=False)  # those in `text`, in order
    inline_code: list[InlineCode] = field(default_factory=list, repr=False)
    renderer: Renderer | None = field(default=None, repr=False, compare=False)  # its document sets it

    def png(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        source: Any = None,
        dpi: float = PICTURE_DPI,
        password: str | None = None,
    ) -> bytes:
        """A PNG of the element as it is printed, also written to `path`. Its parts stand one below the other.

        `source` is the PDF, as `load` takes it, if that has moved or was never a file.
        """
        if self.renderer is None:
            raise ValueError("the element is in no document")
        return self.renderer(self.locations, path, source, dpi, password)

    def parts(self) -> Sequence["Element"]:
        """What there is to read in it, as elements that each have one running text."""
        return [self]

    @property
    def locations(self) -> list[Location]:
        """One box for each column or page that the element is printed in."""
        parts: list[Location] = []
        for line in self.lines:
            last = parts[-1] if parts else None
            if last and last.page == line.page and not _in_another_column(line.bbox, last.bbox):
                parts[-1] = Location(line.page, union((last.bbox, line.bbox)))
            else:
                parts.append(Location(line.page, line.bbox))
        return parts if len(parts) > 1 else [Location(self.page, self.bbox)]


def _in_another_column(line: Box, above: Box) -> bool:
    is_flat = line[2] - line[0] > line[3] - line[1]
    return is_flat and line[1] > above[1] + 1 and (line[0] >= above[2] or line[2] <= above[0])


@dataclass(slots=True, kw_only=True)
class Heading(Element):
    level: int = 1
    run_in: bool = False  # it has no number and stands on the first line of the paragraph after it


@dataclass(slots=True, kw_only=True)
class Caption(Element):
    linked_id: int | None = None  # the table or image that it describes


@dataclass(slots=True, kw_only=True)
class Footnote(Element):
    marker: str = ""
    linked_id: int | None = None  # the element that carries its marker


@dataclass(slots=True, kw_only=True)
class Image(Element):
    """A picture or drawing. Its `text` is what is printed inside it, such as a chart's labels."""

    alt: str = ""
    caption: str = ""
    description: str = ""  # not printed: what the `describe` function of a load said of it
    source: str | None = None  # the file it was exported to

    def parts(self) -> Sequence[Element]:
        described = self.description and DESCRIPTION_LABEL + self.description
        alt, description = (replace(self, text=text, lines=[]) for text in (self.alt, described))
        return [alt, self, description]


@dataclass(slots=True, kw_only=True)
class ListItem(Element):
    """Its `text` starts with its `marker`, as printed."""

    marker: str = ""
    depth: int = 0


@dataclass(slots=True, kw_only=True)
class ListBlock(Element):
    """Its `items` are in reading order, nested ones too; its `text` has one item a line."""

    items: list[ListItem] = field(default_factory=list)
    numbering: str = "unordered"

    def parts(self) -> Sequence[Element]:
        return self.items


@dataclass(slots=True)
class Cell:
    """`row` and `column` count from 0. A merged cell stands once, at its top left position."""

    text: str
    row: int
    column: int
    bbox: Box
    row_span: int = 1
    column_span: int = 1
    is_header: bool = False
    # Where a page break cuts its row: the parts of `text` that later pages print.
    continued: tuple[LineBox, ...] = field(default=(), repr=False)
    formulas: tuple[Formula, ...] = field(default=(), repr=False)
    inline_code: tuple[InlineCode, ...] = field(default=(), repr=False)

    def as_paragraph(self, page: int) -> Element:
        """For what works on running text."""
        lines = [LineBox(page, self.bbox, 0, len(self.text))]
        alone = Element(type="paragraph", page=page, bbox=self.bbox, text=self.text, lines=lines)
        alone.formulas, alone.inline_code = list(self.formulas), list(self.inline_code)
        return alone


@dataclass(slots=True)
class Row:
    """The cells that start in one row, left to right, blank ones too."""

    page: int
    bbox: Box
    cells: list[Cell]
    parents: tuple[str, ...] = ()  # the labels of the rows that it stands under, outermost first
    indent: float = field(default=0.0, repr=False, compare=False)  # of its label, in points

    @property
    def text(self) -> str:
        return CELL_SEPARATOR.join([cell.text for cell in self.cells])


@dataclass(slots=True, kw_only=True)
class Table(Element):
    """One table, over however many pages. Its `text` has one row a line, and its `lines` one box a row."""

    rows: list[Row] = field(default_factory=list, repr=False)
    column_count: int = 0
    caption: str = ""
    title: str = ""  # its caption, or else the heading, line or sentence that introduces it
    unit: str = ""  # as printed: "in millions"
    headings: HeadingPath = ()
    decimal_mark: DecimalMark = ""  # the document's, for a table whose own numbers do not show it

    @property
    def header_rows(self) -> int:
        """How many rows at the top name the columns."""
        return ilen(takewhile(lambda row: all(cell.is_header for cell in row.cells), self.rows))

    @property
    def first_data_row(self) -> int:
        """That below the header; or the very first, where the header is all there is."""
        return self.header_rows if self.header_rows < len(self.rows) else 0

    @property
    def title_rows(self) -> int:
        """How many rows at the top of the header span all columns, and so name none."""
        header = self.rows[: max(self.first_data_row - 1, 0)]
        is_title = [len(row.cells) == 1 and row.cells[0].column_span == self.column_count for row in header]
        return [*is_title, False].index(False)

    def grid(self) -> list[list[str]]:
        """The text at every position, with a merged cell's text repeated over its span."""
        texts = [[""] * self.column_count for _ in self.rows]
        for row in self.rows:
            for cell in row.cells:
                for covered in texts[cell.row : cell.row + cell.row_span]:
                    covered[cell.column : cell.column + cell.column_span] = [cell.text] * cell.column_span
        return texts

    def data(self, *, numbers: bool = False, parents: bool = False) -> tuple[list[str], list[list[Any]]]:
        """The columns' names, unique and with tiered headers joined, and the rows below the header.

        Values are text, as printed. With `numbers`, "(644)" is -644, and a dash or blank among numbers is
        None. With `parents`, a row's label starts with those of its parent rows: "Revenue > Product".
        """
        grid, top = self.grid(), self.first_data_row
        body = grid[top:]
        rows: list[list[Any]] = with_numbers(body, self.decimal_mark) if numbers else body
        if parents:
            for row, values in zip(self.rows[top:], rows, strict=True):
                if row.parents:
                    values[0] = PARENT_SEPARATOR.join(filter(None, [*row.parents, str(values[0])]))
        return column_names(grid[self.title_rows : top], self.column_count), rows

    def to_dicts(self, *, numbers: bool = False, parents: bool = False) -> list[Json]:
        """A dictionary for each row of `data`."""
        names, rows = self.data(numbers=numbers, parents=parents)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def to_json(self, *, numbers: bool = False, parents: bool = False) -> str:
        return json.dumps(self.to_dicts(numbers=numbers, parents=parents), ensure_ascii=False) + "\n"

    def to_csv(self, delimiter: str = ",", *, numbers: bool = False, parents: bool = False) -> str:
        names, rows = self.data(numbers=numbers, parents=parents)
        return csv_text([names, *rows], delimiter)

    def to_dataframe(self, *, numbers: bool = False, parents: bool = False) -> "pandas.DataFrame":
        """The rows of `data`. Needs the extra `pandas`."""
        import pandas

        names, rows = self.data(numbers=numbers, parents=parents)
        return pandas.DataFrame(rows, columns=names)


@dataclass(slots=True, kw_only=True)
class Chart(Table):
    """The values of a drawn chart: a row for each category, and a column for each series.

    A value that is not printed was measured against the axis, and starts with "≈".
    """

    note: str = ""  # the source or note that is printed under it
    figure_id: int = 0  # the `Image` that follows it, with the labels that are in no cell

    def data(self, *, numbers: bool = False, parents: bool = False) -> tuple[list[str], list[list[Any]]]:
        """As for a table. The first column is "category", and a series that has no name is "value"."""
        series = [cell.text or "value" for cell in self.rows[0].cells[1:]]
        return unique_names(["category", *series]), Table.data(self, numbers=numbers)[1]


class Traits(NamedTuple):
    """How the elements of one type are treated."""

    kind: type[Element] = Element
    color: str = "cyan4"  # of its box in an annotated PDF, by PyMuPDF's name
    is_furniture: bool = False  # printed, but no part of the text: left out of outputs unless asked for
    floats: bool = False  # its place among the paragraphs depends on the layout
    json_type: str = ""  # for a type that the JSON schema lacks, the nearest; its own is then the `role`


TRAITS: dict[ElementType, Traits] = {
    "heading": Traits(Heading, "red"),
    "paragraph": Traits(color="blue"),
    "list": Traits(ListBlock, "darkorange3"),
    "list item": Traits(ListItem),
    "table": Traits(Table, "green4", floats=True),
    "image": Traits(Image, "magenta3", floats=True),
    "chart": Traits(Chart, "green4", floats=True, json_type="table"),
    "caption": Traits(Caption, "purple3", floats=True),
    "footnote": Traits(Footnote, "brown", floats=True),
    "code": Traits(),
    "formula": Traits(),
    "contents": Traits(json_type="paragraph"),
    "header": Traits(color="gray40", is_furniture=True),
    "footer": Traits(color="gray40", is_furniture=True),
    "watermark": Traits(color="gray40", is_furniture=True, json_type="header"),
}
FURNITURE = frozenset(name for name, traits in TRAITS.items() if traits.is_furniture)


def range_of(element: Element, text: str, page: int, bbox: Box) -> tuple[int, int] | None:
    """Where the words that are printed in the box stand in the element's text, if it has them there."""
    x, y = (bbox[0] + bbox[2]) / 2, (bbox[1] + bbox[3]) / 2
    for line in element.lines:
        left, bottom, right, top = line.bbox
        if line.page == page and left <= x <= right and bottom <= y <= top:
            own = element.text[line.start : line.end]
            wanted = text if text in own else text.rstrip("-\xad")  # a broken word has lost its hyphen
            starts = [match.start() for match in re.finditer(re.escape(wanted), own)] if wanted else []
            expected = len(own) * (bbox[0] - left) / (right - left or 1)
            if starts:
                whole = [at for at in starts if not _is_within_word(own, at, at + len(wanted))]
                start = line.start + min(whole or starts, key=lambda start: abs(start - expected))
                return start, start + len(wanted)
    return None


def _is_within_word(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()


def with_items(elements: Iterable[Element]) -> Iterator[Element]:
    """The elements, each list followed by its items."""
    for element in elements:
        yield element
        if isinstance(element, ListBlock):
            yield from element.items


def with_headings(elements: Iterable[Element]) -> Iterator[tuple[Element, HeadingPath]]:
    """Each element and the headings that it stands under, of which a heading is its own last."""
    levels: list[int] = []
    path: HeadingPath = ()
    for element in elements:
        if isinstance(element, Heading) and element.text.strip():
            levels = [*(level for level in levels if level < element.level), element.level]
            path = (*path[: len(levels) - 1], " ".join(element.text.split()))
        yield element, path

"""A document's body as sections of blocks: the paragraphs, list items and table rows that chunks hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from pincite.loader.document import Document
from pincite.loader.model.elements import (
    CELL_SEPARATOR,
    FURNITURE,
    Caption,
    Element,
    Heading,
    HeadingPath,
    Image,
    LineBox,
    ListBlock,
    Row,
    Table,
    with_headings,
)

_LEFT_OUT = FURNITURE | {"contents"}


class Boundary(IntEnum):
    """Places to cut, worst first."""

    BOUND = 0  # after a heading, a caption or a table's header, which belong to what follows
    WORD = 1
    CELL = 2
    SENTENCE = 3
    ITEM = 4
    ELEMENT = 5
    SECTION = 6


@dataclass(slots=True, eq=False)
class Block:
    """`lead` is what a chunk repeats when it starts here: a row's caption and header."""

    text: str
    lines: list[LineBox]
    element: Element
    before: Boundary
    lead: tuple["Block", ...] = ()
    row: Row | None = None


@dataclass(slots=True)
class Section:
    """A heading and the blocks up to the next heading. `path` ends with that heading."""

    path: HeadingPath
    blocks: list[Block] = field(default_factory=list)


def sections(document: Document) -> list[Section]:
    captions = {element.linked_id: element for element in document.elements if isinstance(element, Caption)}
    section = Section(())
    found = [section]
    previous: Element | None = None
    for element, path in with_headings(document.elements):
        caption = captions.get(element.id)
        if element.type == "contents" and previous and previous.type == "heading":
            section.blocks = []  # "Contents" goes with the table that it heads
        if element.type in _LEFT_OUT or not (blocks := _blocks(element, caption)):
            continue
        blocks[0].before = Boundary.ELEMENT
        if isinstance(element, Heading):
            section = Section(path)
            found.append(section)
            blocks[0].before = Boundary.SECTION
        if previous and (
            previous.type == "heading" or previous is caption or element is captions.get(previous.id)
        ):
            blocks[0].before = Boundary.BOUND
        section.blocks += blocks
        previous = element
    return [section for section in found if section.blocks]


def cell_lines(row: Row) -> list[LineBox]:
    """Where each cell of a row's text is printed, for a row too long to keep whole."""
    lines = []
    start = column = 0
    for cell in row.cells:
        start += len(CELL_SEPARATOR) * (cell.column - column)
        column, end = cell.column, start + len(cell.text)
        if end > start:
            lines.append(LineBox(row.page, cell.bbox, start, end))
        start = end
    return lines


def _blocks(element: Element, caption: Caption | None) -> list[Block]:
    if isinstance(element, Table):
        return list(_rows(element, caption))
    parts: Sequence[Element] = element.items if isinstance(element, ListBlock) else [element]
    if isinstance(element, Image) and element.alt:
        parts = [replace(element, text=element.alt, lines=[]), element]
    return [Block(part.text, _lines(part), element, Boundary.ITEM) for part in parts if part.text.strip()]


def _lines(element: Element) -> list[LineBox]:
    return element.lines or [LineBox(element.page, element.bbox, 0, len(element.text))]


def _rows(table: Table, caption: Caption | None) -> Iterator[Block]:
    lead: tuple[Block, ...] = ()
    if caption:
        lead = (Block(caption.text, _lines(caption), caption, Boundary.BOUND),)
    elif table.caption:
        lead = (Block(table.caption, [], table, Boundary.BOUND),)
    header_rows = table.first_data_row
    for number, row in enumerate(table.rows):
        if not (text := _row_text(row)).strip():
            continue
        before = Boundary.BOUND if number <= header_rows else Boundary.ITEM
        block = Block(text, [LineBox(row.page, row.bbox, 0, len(text))], table, before, row=row)
        if number < header_rows:
            lead = (*lead, block)
        elif number:
            block.lead = lead
        yield block


def _row_text(row: Row) -> str:
    """Blank cells keep their place, so that a reader can count columns."""
    texts: list[str] = []
    for cell in row.cells:
        if cell.text:
            if cell.column > len(texts):
                texts += [""] * (cell.column - len(texts))
            texts.append(cell.text)
    return CELL_SEPARATOR.join(texts).replace("\n", " ")

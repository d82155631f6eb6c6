"""A document's body as sections of blocks: the paragraphs, list items and table rows that chunks hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from pincite.loader.document import Document
from pincite.loader.elements import (
    FURNITURE,
    Caption,
    Element,
    Heading,
    Image,
    LineBox,
    ListBlock,
    Row,
    Table,
)

_LEFT_OUT = FURNITURE | {"contents"}
_CELL_SEPARATOR = " | "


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

    path: tuple[str, ...]
    blocks: list[Block] = field(default_factory=list)


def sections(document: Document) -> list[Section]:
    captions = {element.linked_id: element for element in document.elements if isinstance(element, Caption)}
    found = [Section(())]
    open_headings: list[Heading] = []
    previous: Element | None = None
    for element in document.elements:
        if element.type in _LEFT_OUT or not (blocks := _blocks(element, captions.get(element.id))):
            continue
        if isinstance(element, Heading):
            open_headings = [*(above for above in open_headings if above.level < element.level), element]
            found.append(Section(tuple(" ".join(heading.text.split()) for heading in open_headings)))
            blocks[0].before = Boundary.SECTION
        if isinstance(previous, Heading) or _describes(previous, element) or _describes(element, previous):
            blocks[0].before = Boundary.BOUND
        found[-1].blocks += blocks
        previous = element
    return [section for section in found if section.blocks]


def cell_lines(row: Row) -> list[LineBox]:
    """Where each cell of a row's text is printed, for a row too long to keep whole."""
    lines = []
    start = column = 0
    for cell in row.cells:
        start += len(_CELL_SEPARATOR) * (cell.column - column)
        column, end = cell.column, start + len(" ".join(cell.text.split()))
        if end > start:
            lines.append(LineBox(row.page, cell.bbox, start, end))
        start = end
    return lines


def _describes(caption: Element | None, element: Element | None) -> bool:
    return isinstance(caption, Caption) and element is not None and caption.linked_id == element.id


def _blocks(element: Element, caption: Caption | None) -> list[Block]:
    if isinstance(element, Table):
        blocks = list(_rows(element, caption))
    elif isinstance(element, ListBlock) and element.items:
        blocks = [Block(item.text, _lines(item), element, Boundary.ITEM) for item in element.items]
    else:
        blocks = [Block(element.text, _lines(element), element, Boundary.ITEM)]
    if isinstance(element, Image) and element.alt:
        whole = LineBox(element.page, element.bbox, 0, len(element.alt))
        blocks.insert(0, Block(element.alt, [whole], element, Boundary.ITEM))
    blocks = [block for block in blocks if block.text and not block.text.isspace()]
    if blocks:
        blocks[0].before = Boundary.ELEMENT
    return blocks


def _lines(element: Element) -> list[LineBox]:
    return element.lines or [LineBox(element.page, element.bbox, 0, len(element.text))]


def _rows(table: Table, caption: Caption | None) -> Iterator[Block]:
    lead: tuple[Block, ...] = ()
    if caption:
        lead = (Block(caption.text, _lines(caption), caption, Boundary.BOUND),)
    elif table.caption:
        lead = (Block(table.caption, [], table, Boundary.BOUND),)
    header_rows = table.header_rows if table.header_rows < len(table.rows) else 0
    for number, row in enumerate(table.rows):
        if not (text := _row_text(row)):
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
        if text := " ".join(cell.text.split()):
            texts += [""] * (cell.column - len(texts))
            texts.append(text)
    return _CELL_SEPARATOR.join(texts)

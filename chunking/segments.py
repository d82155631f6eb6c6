"""Divides a document's body into sections, and those into segments: paragraphs, list items and table rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from pincite.loader.document import Document
from pincite.loader.model.elements import (
    FURNITURE,
    PARENT_SEPARATOR,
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
from pincite.loader.query.passages import row_text

_LEFT_OUT = FURNITURE | {"contents"}


class Boundary(IntEnum):
    """What kind of place lies before a piece of text. The higher, the better it is for a cut."""

    KEEP_TOGETHER = 0  # between a heading, a caption or a table's header and what it belongs to
    WORD = 1
    CELL = 2
    SENTENCE = 3
    ITEM = 4
    ELEMENT = 5
    SECTION = 6


@dataclass(slots=True, eq=False)
class Segment:
    """A heading, paragraph, list item or table row, which a chunk holds whole if it can."""

    text: str
    lines: list[LineBox]
    element: Element
    before: Boundary
    header: tuple["Segment", ...] = ()  # for a row: the title, unit, header and section rows to repeat
    row: Row | None = None


@dataclass(slots=True)
class Section:
    """A heading and the segments up to the next heading. `path` ends with that heading."""

    path: HeadingPath
    segments: list[Segment] = field(default_factory=list)


def sections(document: Document) -> list[Section]:
    """The document's sections in reading order, without headers, footers, watermarks and contents pages."""
    captions = {element.linked_id: element for element in document.elements if isinstance(element, Caption)}
    section = Section(())
    found = [section]
    previous: Element | None = None
    for element, path in with_headings(document.elements):
        caption = captions.get(element.id)
        if element.type == "contents" and previous and previous.type == "heading":
            section.segments = []  # "Contents" goes with the table that it heads
        if element.type in _LEFT_OUT or not (segments := _segments(element, caption)):
            continue
        # A displayed formula is part of the sentence that leads to it.
        segments[0].before = Boundary.CELL if element.type == "formula" else Boundary.ELEMENT
        if isinstance(element, Heading):
            section = Section(path)
            found.append(section)
            segments[0].before = Boundary.SECTION
        if previous and _belong_together(previous, element, captions):
            segments[0].before = Boundary.KEEP_TOGETHER
        section.segments += segments
        previous = element
    return [section for section in found if section.segments]


def _introduces(line: Element, table: Table) -> bool:
    """Whether the line is just the table's title or its unit."""
    return bool(line.text) and line.text.strip("()") in (table.title, table.unit)


def _belong_together(first: Element, second: Element, captions: Mapping[int | None, Caption]) -> bool:
    """Whether they are a heading and its text, or a caption and its table or figure in either order."""
    if isinstance(second, Table) and _introduces(first, second):
        return True
    return first.type == "heading" or first is captions.get(second.id) or second is captions.get(first.id)


def _segments(element: Element, caption: Caption | None) -> list[Segment]:
    if isinstance(element, Table):
        return list(_rows(element, caption))
    parts: Sequence[Element] = element.items if isinstance(element, ListBlock) else [element]
    if isinstance(element, Image) and element.alt:
        parts = [replace(element, text=element.alt, lines=[]), element]
    return [Segment(part.text, _lines(part), element, Boundary.ITEM) for part in parts if part.text.strip()]


def _lines(element: Element) -> list[LineBox]:
    return element.lines or [LineBox(element.page, element.bbox, 0, len(element.text))]


def _rows(table: Table, caption: Caption | None) -> Iterator[Segment]:
    header = _title_and_unit(table, caption)
    header_rows = table.first_data_row
    before = Boundary.KEEP_TOGETHER
    for number, row in enumerate(table.rows):
        if not (text := row_text(row)).strip():
            continue
        segment = Segment(text, [LineBox(row.page, row.bbox, 0, len(text))], table, before, header, row)
        if number < header_rows:
            header = (*header, segment)
        else:
            if row.parents:
                segment.header = (*header, _unplaced(PARENT_SEPARATOR.join(row.parents), table))
            is_section_row = (
                table.column_count > 1 and text == row.cells[0].text and _has_children(table, number)
            )
            before = Boundary.KEEP_TOGETHER if is_section_row else Boundary.ITEM
        yield segment


def _has_children(table: Table, number: int) -> bool:
    return any(
        len(row.parents) > len(table.rows[number].parents) for row in table.rows[number + 1 : number + 2]
    )


def _title_and_unit(table: Table, caption: Caption | None) -> tuple[Segment, ...]:
    """What neither the chunk's heading path nor the table's header says already."""
    header = []
    if caption:
        header.append(Segment(caption.text, _lines(caption), caption, Boundary.KEEP_TOGETHER))
    elif (title := table.title or table.caption) and title not in table.headings:
        header.append(_unplaced(title, table))
    said = [table.title, *table.headings[-1:], *(row.text for row in table.rows[: table.first_data_row])]
    if table.unit and not any(table.unit in text for text in said):
        header.append(_unplaced(f"({table.unit})", table))
    return tuple(header)


def _unplaced(text: str, table: Table) -> Segment:
    return Segment(text, [], table, Boundary.KEEP_TOGETHER)

"""Divides a document's body into sections, and those into segments: paragraphs, list items and table rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import groupby, zip_longest
from operator import attrgetter

from pincite.chunking.parameters import FARTHEST_NOTE
from pincite.chunking.repeats import without_repeats
from pincite.loader.document import Document
from pincite.loader.layout.document.slides import is_deck
from pincite.loader.model.elements import (
    CELL_SEPARATOR,
    PARENT_SEPARATOR,
    Caption,
    Element,
    Footnote,
    Heading,
    HeadingPath,
    LineBox,
    Row,
    Table,
    with_headings,
)
from pincite.loader.model.formulas import Formula, formula_ranges, marks_between
from pincite.loader.model.notes import notes_by_element, references
from pincite.loader.query.passages import PassageType, cell_lines, row_text
from pincite.loader.text.sentences import sentence_ranges

_START, _END = attrgetter("start"), attrgetter("end")
_WITHOUT_MARKERS = str.maketrans(dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹*∗†‡", ")"))  # a sentence ends after its marker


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
    has_note: bool = False  # a footnote follows, which must stay with its last sentence
    formulas: Sequence[Formula] = ()  # ranges of `text`
    is_header: bool = False

    @property
    def type(self) -> PassageType:
        if self.row:
            return "header row" if self.is_header else "row"
        is_printed = self.element.type != "image" or self.text in self.element.text
        return self.element.type if is_printed else "description"


@dataclass(slots=True)
class Section:
    """A heading and the segments up to the next heading. `path` ends with that heading."""

    path: HeadingPath
    segments: list[Segment] = field(default_factory=list)
    slide: int = 0  # its page, in a deck


def sections(document: Document) -> list[Section]:
    """The document's sections in reading order, and then each page's new running lines as one more."""
    body, running = without_repeats(document.elements)
    by_page = groupby(running, key=attrgetter("page"))
    margins = (Section((), [_slice(one, one, 0, len(one.text)) for one in own]) for _, own in by_page)
    found = _body_sections(body, by_slide=is_deck(document.pages, (element.text for element in body)))
    return [*found, *margins]


def _body_sections(body: list[Element], *, by_slide: bool) -> list[Section]:
    captions = {element.linked_id: element for element in body if isinstance(element, Caption)}
    notes = notes_by_element(body)
    placed = {note.id for own in notes.values() for note in own}
    section = Section(())
    found = [section]
    previous: Element | None = None
    for element, path in with_headings(body):
        if element.id in placed:
            continue
        if not (segments := _segments(element, captions.get(element.id), notes)):
            continue
        # A displayed formula is part of the sentence that leads to it.
        segments[0].before = Boundary.CELL if element.type == "formula" else Boundary.ELEMENT
        slide = element.page if by_slide else 0
        if isinstance(element, Heading) or slide > section.slide:
            section = Section(path, slide=slide)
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


def _segments(
    element: Element, caption: Caption | None, notes: Mapping[int, list[Footnote]]
) -> list[Segment]:
    if isinstance(element, Table):
        return list(_rows(element, caption))
    return [
        segment
        for part in element.parts()
        if part.text.strip()
        for segment in _with_notes(part, element, notes.get(part.id, []))
    ]


def _with_notes(part: Element, whole: Element, notes: list[Footnote]) -> Iterator[Segment]:
    """The part, then its footnotes. Where much of it follows a marker, that note comes after its sentence."""
    text, start = part.text, 0
    waiting: list[Footnote] = []
    found = references(part, notes)
    sentence_ends = [end for _, end in sentence_ranges(text.translate(_WITHOUT_MARKERS))] if found else []
    formulas = formula_ranges(text, part.formulas) if found else []
    in_formulas = {inside for first, last, _ in formulas for inside in range(first + 1, last)}
    for number, (_, marker_end, note) in enumerate(found, 1):
        waiting.append(note)
        end = sentence_ends[bisect_left(sentence_ends, marker_end)]
        if len(text) - end < FARTHEST_NOTE or end in in_formulas:
            end = len(text)
        if number == len(found) or found[number].start >= end:
            yield replace(_slice(part, whole, start, end), has_note=True)
            yield from (_whole(one) for one in waiting)
            waiting, start = [], len(text) - len(text[end:].lstrip())
    if start < len(text):
        yield _slice(part, whole, start, len(text))


def _slice(part: Element, whole: Element, start: int, end: int) -> Segment:
    lines = _lines(part)
    if end - start < len(part.text):
        lines = [
            line._replace(start=max(line.start, start) - start, end=min(line.end, end) - start)
            for line in lines_within(lines, start, end)
        ]
    return Segment(
        part.text[start:end], lines, whole, Boundary.ITEM, formulas=marks_between(part.formulas, start, end)
    )


def _whole(element: Element) -> Segment:
    """A caption or footnote, which stays with what it belongs to."""
    return Segment(element.text, _lines(element), element, Boundary.KEEP_TOGETHER, formulas=element.formulas)


def lines_within(lines: Sequence[LineBox], start: int, end: int) -> Sequence[LineBox]:
    """Those that have some of `text[start:end]`."""
    return lines[bisect_right(lines, start, key=_END) : bisect_left(lines, end, key=_START)]


def _lines(element: Element) -> list[LineBox]:
    return element.lines or [LineBox(element.page, element.bbox, 0, len(element.text))]


def _rows(table: Table, caption: Caption | None) -> Iterator[Segment]:
    header_rows = table.first_data_row
    header = _title_and_unit(table, caption, table.rows[:header_rows])
    with_parents: dict[tuple[str, ...], tuple[Segment, ...]] = {}  # shared, so that each is fitted once
    before = Boundary.KEEP_TOGETHER
    for number, (row, following) in enumerate(zip_longest(table.rows, table.rows[1:])):
        if not (text := row_text(row)).strip():
            continue
        segment = Segment(text, [LineBox(row.page, row.bbox, 0, len(text))], table, before, header, row)
        if table.formulas:
            segment.formulas = list(_formulas_in(row))
        if not following or following.page != row.page:
            segment.lines += [line for line in cell_lines(row) if line.page != row.page]  # past a page break
        if number < header_rows:
            header, segment.is_header = (*header, segment), True
        else:
            if parents := row.parents:
                if parents not in with_parents:
                    with_parents[parents] = (*header, _unplaced(PARENT_SEPARATOR.join(parents), table))
                segment.header = with_parents[parents]
            is_label = text == row.cells[0].text and table.column_count > 1
            is_section_row = is_label and following and len(following.parents) > len(parents)
            before = Boundary.KEEP_TOGETHER if is_section_row else Boundary.ITEM
        yield segment


def _formulas_in(row: Row) -> Iterator[Formula]:
    """As ranges of its `row_text`."""
    length = 0
    for cell in row.cells:
        start = length + len(CELL_SEPARATOR) * cell.column
        yield from (replace(formula, start=start + formula.start) for formula in cell.formulas)
        length += len(cell.text)


def _title_and_unit(table: Table, caption: Caption | None, header_rows: list[Row]) -> tuple[Segment, ...]:
    """What neither the chunk's heading path nor the table's header says already."""
    header = []
    if caption:
        header.append(_whole(caption))
    elif (title := table.title or table.caption) and title not in table.headings:
        header.append(_unplaced(title, table))
    if table.unit:
        said = [table.title, *table.headings[-1:], *[row.text for row in header_rows]]
        if not any(table.unit in text for text in said):
            header.append(_unplaced(f"({table.unit})", table))
    return tuple(header)


def _unplaced(text: str, table: Table) -> Segment:
    return Segment(text, [], table, Boundary.KEEP_TOGETHER)

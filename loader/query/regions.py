"""Parts of a page: what lies inside a box, or beside a printed label."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Literal

from more_itertools import first_true, flatten, peekable

from pincite.loader.model.elements import Element, Row, Table
from pincite.loader.model.errors import DocumentJsonError, LabelNotFoundError, PageRangeError
from pincite.loader.model.frames import (
    Frame,
    around,
    is_inside,
    joined_text,
    middle_y,
    reading_frame,
    rows_of,
)
from pincite.loader.model.geometry import Box, Rect, to_rect, union
from pincite.loader.model.page_content import Span
from pincite.loader.model.paging import page_parts
from pincite.loader.model.thresholds import VALUE_GAP
from pincite.loader.query.word_boxes import holds
from pincite.loader.text.cleaning import clean
from pincite.loader.text.phrases import phrases_of
from pincite.loader.text.words import Printed, same_row, text_of

if TYPE_CHECKING:
    from pincite.loader.document import Document

Direction = Literal["right", "left", "below", "above"]

_LABEL_PUNCTUATION = " :.#*"  # ignored at either end of a label
_UNLIMITED_REACH = 1e6  # points


@dataclass(slots=True, frozen=True)
class Region:
    """A box on a page of a document. A thing is inside if its centre is."""

    document: "Document" = field(repr=False, compare=False)
    page: int
    bbox: Box

    @property
    def text(self) -> str:
        """The words inside, a printed row a line."""
        words, frame = _words(self.document, self.page)
        rect = frame.enter(to_rect(self.bbox, frame.page_height))
        return text_of([word for word in words if is_inside(word, rect)])

    @property
    def elements(self) -> list[Element]:
        """The whole elements that have a line inside, in reading order."""
        return [
            element
            for element in self.document.elements
            if any(
                at.page == self.page and holds(self.bbox, at.bbox)
                for at in element.lines or element.locations
            )
        ]

    @property
    def tables(self) -> list[Table]:
        """The tables, cut down to the rows and columns inside, under their header."""
        parts = (
            part for table in self.document.tables for part in page_parts(table) if part.page == self.page
        )
        return [cropped for part in parts if part.type == "table" and (cropped := self._cropped(part))]

    def _cropped(self, table: Table) -> Table | None:
        inside = [cell for row in table.rows for cell in row.cells if holds(self.bbox, cell.bbox)]
        cells = [cell for cell in inside if table.rows[cell.row].page == self.page]
        if not cells:
            return None
        narrow = [cell for cell in cells if cell.column_span == 1] or cells
        columns = range(min(c.column for c in narrow), max(c.column + c.column_span for c in narrow))
        rows = _cut_rows(table, {*range(table.header_rows), *(cell.row for cell in cells)}, columns)
        text, bbox = joined_text(rows, "\n"), union(cell.bbox for cell in cells)
        return replace(table, rows=rows, column_count=len(columns), text=text, bbox=bbox, lines=[])


def _cut_rows(table: Table, kept: set[int], columns: range) -> list[Row]:
    """The rows with these numbers, with as much of each cell as lies in them and in the columns."""
    places = {number: place for place, number in enumerate(sorted(kept))}
    rows = [Row(table.rows[number].page, table.rows[number].bbox, []) for number in places]
    for cell in sorted((cell for row in table.rows for cell in row.cells), key=attrgetter("column")):
        down = [places[number] for number in range(cell.row, cell.row + cell.row_span) if number in places]
        across = [
            place for place, number in enumerate(columns) if 0 <= number - cell.column < cell.column_span
        ]
        if down and across:
            moved = replace(cell, row=down[0], column=across[0], row_span=len(down), column_span=len(across))
            rows[down[0]].cells.append(moved)
    return rows


def _words(document: "Document", number: int) -> tuple[list[Span], Frame]:
    """The page's words in the frame that it is read in, so that "right of" holds on a sideways page."""
    page = next((page for page in document.pages if page.number == number), None)
    if page is None:
        raise PageRangeError(document.source, f"page {number} is not among those loaded")
    words = _printed(document, number).words()
    frame = reading_frame(words, number, page.width, page.height)
    return frame.enter_spans(words), frame


def _printed(document: "Document", number: int) -> Printed:
    if number not in document.printed:
        raise DocumentJsonError(
            document.source, "its JSON does not say where each word is; load the PDF again"
        )
    return document.printed[number]


def _key(text: str) -> str:
    return "".join(clean(text).casefold().split())


def _matches(document: "Document", label: str, page: int | None) -> Iterator[tuple[Frame, Span, bool]]:
    """Each place where the label is printed as whole words, and whether it stands apart from other text."""
    wanted = _key(label).strip(_LABEL_PUNCTUATION) or _key(label)
    for number in [page] if page else [loaded.number for loaded in document.pages]:
        if not page and not set(wanted) <= set(_key(_printed(document, number).text)):
            continue
        words, frame = _words(document, number)
        for phrase in (phrase for row in rows_of(words) for phrase in phrases_of(row, VALUE_GAP)):
            for start, stop in _runs([_key(word.text) for word in phrase], wanted):
                is_apart = not start and (stop == len(phrase) or phrase[stop - 1].text.endswith(":"))
                yield frame, Span(label, *around(phrase[start:stop]), phrase[0].style), is_apart


def _runs(keys: list[str], wanted: str) -> Iterator[tuple[int, int]]:
    """The runs of words that spell `wanted`, with a colon that stands alone after them."""
    for start in (index for index, key in enumerate(keys) if key.strip(_LABEL_PUNCTUATION) or key == wanted):
        for stop in range(start + 1, len(keys) + 1):
            found = "".join(keys[start:stop])
            if wanted in (found, found.strip(_LABEL_PUNCTUATION)):
                has_lone_colon = stop < len(keys) and not keys[stop].strip(_LABEL_PUNCTUATION)
                yield start, stop + 1 if has_lone_colon else stop
                break
            if not wanted.startswith(found.lstrip(_LABEL_PUNCTUATION)):
                break


def find(document: "Document", label: str, page: int | None) -> list[Region]:
    """Each place where the label is printed, on `page` or on any."""
    places = _matches(document, label, page)
    return [Region(document, frame.page, frame.to_box(span.rect)) for frame, span, _ in places]


def beside(
    document: "Document", label: str, direction: Direction, page: int | None, reach: float | None
) -> Region:
    """The region of the nearest phrase in `direction` from the label, or of all within `reach` points.

    Where the label is printed several times, the first that is not inside a longer phrase is used.
    """
    matches = peekable(_matches(document, label, page))
    if not matches:
        raise LabelNotFoundError(
            f"{document.source}: {label!r} is not printed {f'on page {page}' if page else 'in it'}"
        )
    frame, anchor, _ = first_true(matches, matches.peek(), itemgetter(2))
    x0, y0, x1, y1 = anchor.rect
    edge = {
        "right": (x1, y0, x1, y1),
        "left": (x0, y0, x0, y1),
        "below": (x0, y1, x1, y1),
        "above": (x0, y0, x1, y0),
    }
    phrases_beside = _in_line if direction in ("right", "left") else _in_column
    far = _UNLIMITED_REACH if reach is None else reach
    phrases = phrases_beside(_words(document, frame.page)[0], anchor, direction in ("right", "below"), far)
    if phrases and reach is None:
        # A currency sign is often set apart from its amount.
        is_sign = phrases_beside is _in_line and re.fullmatch(r"\W", text_of(phrases[0]))
        phrases = phrases[:2] if is_sign else phrases[:1]
    rect = around(list(flatten(phrases))) if phrases else Rect(*edge[direction])
    return Region(document, frame.page, frame.to_box(rect))


def _in_line(words: list[Span], label: Span, is_after: bool, reach: float) -> list[list[Span]]:
    """The phrases on the label's line, the nearest first. Leaders are passed over."""
    left = label.x1 if is_after else label.x0 - reach
    stretch = Rect(left, -_UNLIMITED_REACH, left + reach, _UNLIMITED_REACH)
    row = [
        word
        for word in words
        if same_row(word, label) and is_inside(word, stretch) and word.text.strip("._…")
    ]
    phrases = phrases_of(sorted(row, key=attrgetter("x0")), VALUE_GAP)
    return phrases if is_after else phrases[::-1]


def _in_column(words: list[Span], label: Span, is_after: bool, reach: float) -> list[list[Span]]:
    """The phrases under or over the label, the nearest first."""
    top = label.y1 if is_after else label.y0 - reach
    rows = rows_of([word for word in words if top < middle_y(word) < top + reach])
    phrases = [
        p for row in rows for p in phrases_of(row, VALUE_GAP) if p[0].x0 < label.x1 and label.x0 < p[-1].x1
    ]
    return phrases if is_after else phrases[::-1]

"""Parts of a page: what lies inside a box, or beside a printed label."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Literal

from pincite.loader.model.elements import Element, Row, Table
from pincite.loader.model.errors import DocumentJsonError, LabelNotFoundError, PageRangeError
from pincite.loader.model.frames import Frame, around, is_inside, reading_frame, rows_of
from pincite.loader.model.geometry import Box, Rect, to_rect, union
from pincite.loader.model.page_content import Span
from pincite.loader.model.paging import page_parts
from pincite.loader.model.thresholds import VALUE_GAP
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
            if any(at.page == self.page and self._holds(at.bbox) for at in element.lines or element.locations)
        ]

    @property
    def tables(self) -> list[Table]:
        """The tables, cut down to the rows and columns inside, under their header."""
        parts = (
            part for table in self.document.tables for part in page_parts(table) if part.page == self.page
        )
        return [cropped for part in parts if isinstance(part, Table) and (cropped := self._cropped(part))]

    def _holds(self, bbox: Box) -> bool:
        left, bottom, right, top = self.bbox
        return left <= (bbox[0] + bbox[2]) / 2 <= right and bottom <= (bbox[1] + bbox[3]) / 2 <= top

    def _cropped(self, table: Table) -> Table | None:
        cells = [c for row in table.rows if row.page == self.page for c in row.cells if self._holds(c.bbox)]
        if not cells:
            return None
        narrow = [cell for cell in cells if cell.column_span == 1] or cells
        columns = range(min(c.column for c in narrow), max(c.column + c.column_span for c in narrow))
        kept = sorted({*range(table.header_rows), *(cell.row for cell in cells)})
        rows = {number: Row(table.rows[number].page, table.rows[number].bbox, []) for number in kept}
        places = {number: place for place, number in enumerate(kept)}
        for cell in (cell for row in table.rows for cell in row.cells):
            down = [number for number in range(cell.row, cell.row + cell.row_span) if number in rows]
            across = [number for number in columns if 0 <= number - cell.column < cell.column_span]
            if down and across:
                row, column = places[down[0]], across[0] - columns[0]
                moved = replace(cell, row=row, column=column, row_span=len(down), column_span=len(across))
                rows[down[0]].cells.append(moved)
        for part in rows.values():
            part.cells.sort(key=lambda cell: cell.column)
        text = "\n".join(row.text for row in rows.values())
        bbox = union(cell.bbox for cell in cells)
        return replace(
            table, rows=list(rows.values()), column_count=len(columns), text=text, bbox=bbox, lines=[]
        )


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
    matches = _matches(document, label, page)
    if (first := next(matches, None)) is None:
        raise LabelNotFoundError(
            f"{document.source}: {label!r} is not printed {f'on page {page}' if page else 'in it'}"
        )
    frame, anchor, _ = next((match for match in chain([first], matches) if match[2]), first)
    words = _words(document, frame.page)[0]
    x0, y0, x1, y1 = anchor.rect
    far = _UNLIMITED_REACH if reach is None else reach
    if direction in ("right", "left"):
        area = (x1, y0, x1 + far, y1) if direction == "right" else (x0 - far, y0, x0, y1)
        row = [w for w in words if same_row(w, anchor) and area[0] < (w.x0 + w.x1) / 2 < area[2]]
        phrases = phrases_of(
            sorted((w for w in row if w.text.strip("._…")), key=lambda word: word.x0), VALUE_GAP
        )
        if direction == "left":
            phrases.reverse()
        # A currency sign is often set apart from its amount.
        is_sign = bool(phrases) and len(text_of(phrases[0])) == 1 and not phrases[0][0].text.isalnum()
        nearest = phrases[:2] if is_sign else phrases[:1]
    else:
        area = (x0, y1, x1, y1 + far) if direction == "below" else (x0, y0 - far, x1, y0)
        rows = rows_of([word for word in words if area[1] < (word.y0 + word.y1) / 2 < area[3]])
        phrases = [p for row in rows for p in phrases_of(row, VALUE_GAP) if p[0].x0 < x1 and x0 < p[-1].x1]
        nearest = phrases[:1] if direction == "below" else phrases[-1:]
    found = nearest if reach is None else phrases
    edge = {
        "right": Rect(x1, y0, x1, y1),
        "left": Rect(x0, y0, x0, y1),
        "below": Rect(x0, y1, x1, y1),
        "above": Rect(x0, y0, x1, y0),
    }
    rect = around([word for phrase in found for word in phrase]) if found else edge[direction]
    return Region(document, frame.page, frame.to_box(rect))

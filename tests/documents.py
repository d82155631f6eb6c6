"""Builds documents without a PDF, in one column of fixed-width lines, to test what follows the loader."""

import textwrap

from pincite.loader.document import Document
from pincite.loader.model.elements import (
    Caption,
    Cell,
    Element,
    Heading,
    LineBox,
    ListBlock,
    ListItem,
    Row,
    Table,
)
from pincite.loader.model.records import Metadata, Page

LINES_A_PAGE = 40
LINE_WIDTH = 70


class Builder:
    """`printed` has the page, box and text of every line."""

    def __init__(self):
        self.elements, self.printed = [], []

    def _print(self, text):
        page, line = divmod(len(self.printed), LINES_A_PAGE)
        self.printed.append((page + 1, (50.0, 700.0 - 12 * line, 550.0, 710.0 - 12 * line), text))
        return self.printed[-1][:2]

    def _make(self, kind, type, text, **fields):
        lines, start = [], 0
        wrapped = textwrap.wrap(text, LINE_WIDTH, replace_whitespace=False, expand_tabs=False)
        for line in wrapped or [text]:
            start = text.index(line, start)
            lines.append(LineBox(*self._print(line), start, start + len(line)))
            start += len(line)
        return kind(type=type, page=lines[0].page, bbox=lines[0].bbox, text=text, lines=lines, **fields)

    def _add(self, element):
        self.elements.append(element)
        element.id = len(self.elements)
        return self

    def heading(self, text, level=1):
        return self._add(self._make(Heading, "heading", text, level=level))

    def paragraph(self, *texts, type="paragraph"):
        for text in texts:
            self._add(self._make(Element, type, text))
        return self

    def items(self, texts):
        items = [self._make(ListItem, "list item", text) for text in texts]
        return self._add(ListBlock(type="list", page=items[0].page, bbox=items[0].bbox, items=items))

    def table(self, texts, caption=""):
        if caption:
            self._add(self._make(Caption, "caption", caption, linked_id=len(self.elements) + 2))
        rows = []
        for number, row in enumerate(texts):
            page, bbox = self._print(" ".join(row))
            cells = [
                Cell(text, number, column, bbox, is_header=not number) for column, text in enumerate(row)
            ]
            rows.append(Row(page, bbox, cells))
        columns = max(map(len, texts))
        return self._add(
            Table(type="table", page=rows[0].page, bbox=rows[0].bbox, rows=rows, column_count=columns)
        )

    def document(self, source="manual.pdf", title="Waterworks Manual"):
        count = len(self.printed) // LINES_A_PAGE + 1
        pages = [Page(number, f"A-{number}", 612, 792) for number in range(1, count + 1)]
        return Document(
            source=source,
            page_count=count,
            pages=pages,
            elements=self.elements,
            metadata=Metadata(title=title),
        )

    def under(self, locations):
        """The text of the lines that these boxes cover."""
        return [
            text
            for page, (_, bottom, _, top), text in self.printed
            if any(at.page == page and at.bbox[1] <= bottom and top <= at.bbox[3] for at in locations)
        ]

"""A loaded PDF."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import PurePath
from typing import Any

from pincite.loader.export.escaping import for_terminal
from pincite.loader.export.highlight import highlight_pdf, highlight_png
from pincite.loader.export.html_output import html_page
from pincite.loader.export.json_output import document_json, field_json, record_json
from pincite.loader.export.markdown import element_markdown
from pincite.loader.export.notebook import document_html
from pincite.loader.model.elements import FURNITURE, Element, Table
from pincite.loader.model.geometry import Box, Location
from pincite.loader.model.paging import by_page
from pincite.loader.model.records import Annotation, Field, Link
from pincite.loader.model.report import Report
from pincite.loader.pdf.source import PathLike
from pincite.loader.query.regions import Region, beside, find
from pincite.loader.text.words import Printed


@dataclass(slots=True, frozen=True)
class Page:
    """`label` is the number as printed, such as "iv". The size is in points, as displayed."""

    number: int
    label: str
    width: float
    height: float


@dataclass(slots=True, frozen=True)
class Bookmark:
    level: int
    title: str
    page: int | None


@dataclass(slots=True, frozen=True)
class Metadata:
    """What the file says about itself. Dates are in ISO 8601; what is not given is empty."""

    title: str = ""
    author: str = ""
    subject: str = ""
    keywords: str = ""
    creator: str = ""
    producer: str = ""
    created: str = ""
    modified: str = ""
    pdf_version: str = ""


@dataclass(slots=True, kw_only=True)
class Document:
    """`pages` are those that were loaded; `page_count` counts all in the file."""

    source: str
    page_count: int
    pages: list[Page] = field(repr=False)
    elements: list[Element] = field(repr=False)
    metadata: Metadata = field(default_factory=Metadata, repr=False)
    outline: list[Bookmark] = field(default_factory=list, repr=False)
    fields: list[Field] = field(default_factory=list, repr=False)
    links: list[Link] = field(default_factory=list, repr=False)
    annotations: list[Annotation] = field(default_factory=list, repr=False)
    is_tagged: bool = False
    digest: str = field(default="", repr=False)  # the SHA-256 of the file
    report: Report = field(default_factory=Report, repr=False)
    printed: dict[int, Printed] = field(default_factory=dict, repr=False)  # for regions, by page

    @property
    def tables(self) -> list[Table]:
        return [element for element in self.elements if isinstance(element, Table)]

    def content(self, keep_furniture: bool = False) -> list[Element]:
        """The elements, less headers, footers and watermarks unless those are to be kept."""
        return [element for element in self.elements if keep_furniture or element.type not in FURNITURE]

    def to_markdown(self, *, keep_furniture: bool = False, page_markers: bool = False) -> str:
        return self._written(element_markdown, keep_furniture, "<!-- page {} -->" * page_markers)

    def to_text(self, *, keep_furniture: bool = False, page_markers: bool = False) -> str:
        return self._written(attrgetter("text"), keep_furniture, "--- page {} ---" * page_markers)

    def _written(self, write: Callable[[Element], str], keep_furniture: bool, marker: str) -> str:
        elements = self.content(keep_furniture)
        if not marker:
            return "\n\n".join(filter(None, map(write, elements))) + "\n"
        parts = by_page(elements)
        pages = ([marker.format(page.number), *map(write, parts[page.number])] for page in self.pages)
        return "\n\n".join(text for page in pages for text in page if text) + "\n"

    def by_page(self, *, keep_furniture: bool = False) -> list[dict[str, Any]]:
        """Each page's own text, tables as row dictionaries, annotations, links and fields, as plain data."""
        parts = by_page(self.content(keep_furniture))
        views: dict[int, dict[str, Any]] = {
            page.number: {
                "page": page.number,
                "label": page.label,
                "text": "\n\n".join(part.text for part in parts[page.number] if part.text),
                "tables": [part.to_dicts() for part in parts[page.number] if isinstance(part, Table)],
                "annotations": [],
                "links": [],
                "fields": [],
            }
            for page in self.pages
        }
        for annotation in self.annotations:
            views[annotation.page]["annotations"].append(record_json(annotation))
        for link in self.links:
            views[link.page]["links"].append(record_json(link))
        for form_field in self.fields:
            if form_field.page:
                views[form_field.page]["fields"].append(field_json(form_field))
        return list(views.values())

    def to_html(self, *, keep_furniture: bool = False) -> str:
        title = self.metadata.title or for_terminal(PurePath(self.source).stem)
        return html_page(title, self.content(keep_furniture))

    def to_dict(self, *, hidden_text: bool = False) -> dict[str, Any]:
        """What `to_json` writes, as Python data."""
        return document_json(self, hidden_text=hidden_text)

    def to_json(self, *, indent: int | None = None, hidden_text: bool = False) -> str:
        """The whole document, headers and footers included, on one line unless there is an `indent`.

        `hidden_text` adds the words that a reader cannot see, and the values of password fields.
        """
        return json.dumps(self.to_dict(hidden_text=hidden_text), ensure_ascii=False, indent=indent) + "\n"

    def highlight_png(
        self, locations: Iterable[Location], path: PathLike | None = None, **options: Any
    ) -> bytes:
        """The pages of `locations` as one picture. `options` are those of `pincite.highlight_png`."""
        return highlight_png(
            options.pop("source", self.source), locations, path, digest=self.digest, **options
        )

    def highlight_pdf(
        self, locations: Iterable[Location], path: PathLike | None = None, **options: Any
    ) -> bytes:
        """A copy of the PDF with `locations` highlighted. `options` are those of `pincite.highlight_pdf`."""
        return highlight_pdf(
            options.pop("source", self.source), locations, path, digest=self.digest, **options
        )

    def _repr_html_(self) -> str:
        return document_html(self)

    def region(self, page: int, bbox: Box) -> Region:
        return Region(self, page, bbox)

    def find(self, label: str, *, page: int | None = None) -> list[Region]:
        """Wherever the words are printed, in any case."""
        return find(self, label, page)

    def right_of(self, label: str, *, page: int | None = None, reach: float | None = None) -> Region:
        """The next phrase on the label's line, or all within `reach` points of it."""
        return beside(self, label, "right", page, reach)

    def left_of(self, label: str, *, page: int | None = None, reach: float | None = None) -> Region:
        return beside(self, label, "left", page, reach)

    def below(self, label: str, *, page: int | None = None, reach: float | None = None) -> Region:
        """The next phrase under the label, or all within `reach` points of it."""
        return beside(self, label, "below", page, reach)

    def above(self, label: str, *, page: int | None = None, reach: float | None = None) -> Region:
        return beside(self, label, "above", page, reach)


def whole(document: Document) -> Document:
    """The conversion for callers who want the document itself."""
    return document

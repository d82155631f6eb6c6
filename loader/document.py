"""A loaded PDF."""

import json
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from pincite.loader.elements import FURNITURE, Element, Table
from pincite.loader.html_output import html_page
from pincite.loader.markdown import element_markdown
from pincite.loader.records import Annotation, Field, Link
from pincite.loader.report import Report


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
    report: Report = field(default_factory=Report, repr=False)

    @property
    def tables(self) -> list[Table]:
        return [element for element in self.elements if isinstance(element, Table)]

    def content(self, keep_furniture: bool = False) -> list[Element]:
        """The elements, less headers, footers and watermarks unless those are to be kept."""
        return [element for element in self.elements if keep_furniture or element.type not in FURNITURE]

    def to_markdown(self, *, keep_furniture: bool = False) -> str:
        return "\n\n".join(filter(None, map(element_markdown, self.content(keep_furniture)))) + "\n"

    def to_text(self, *, keep_furniture: bool = False) -> str:
        return "\n\n".join(element.text for element in self.content(keep_furniture) if element.text) + "\n"

    def to_html(self, *, keep_furniture: bool = False) -> str:
        return html_page(self.metadata.title or PurePath(self.source).stem, self.content(keep_furniture))

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes. Headers and footers are always in it, under their types."""
        from pincite.loader.json_output import document_json

        return document_json(self)

    def to_json(self, *, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=indent) + "\n"

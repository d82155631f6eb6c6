"""`Document`: a loaded PDF. Its methods only hand over to `export/` and `query/`.

What few programs need is imported by the method that needs it, so that a load starts sooner.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self

from pincite.loader.export.escaping import escaped_json, for_terminal
from pincite.loader.export.highlight import highlight_pdf, highlight_png, regions_png
from pincite.loader.export.pages import page_dicts, texts_with_page_markers
from pincite.loader.model.elements import FURNITURE, Chart, Element, Table, with_items
from pincite.loader.model.geometry import Box, Edges, Location
from pincite.loader.model.json_values import Json
from pincite.loader.model.records import Annotation, Bookmark, Field, Link, Metadata, Page
from pincite.loader.model.report import Report
from pincite.loader.pdf.source import PathLike, Source

if TYPE_CHECKING:
    from pincite.loader.citation import Citation, Evidence
    from pincite.loader.query.passages import Passage
    from pincite.loader.query.regions import Direction, Region
    from pincite.loader.query.sections import Section
    from pincite.loader.query.values import Value
    from pincite.loader.text.words import Printed


@dataclass(slots=True, kw_only=True)
class Document:
    """A loaded PDF: its elements in reading order, and what else the file holds.

    `pages` are those that were loaded; `page_count` counts all in the file.
    """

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
    file: str = field(default="", repr=False, compare=False)  # the PDF, where `source` is only a name
    report: Report = field(default_factory=Report, repr=False)
    printed: dict[int, "Printed"] = field(default_factory=dict, repr=False)  # for regions, by page

    def __post_init__(self) -> None:
        self.bind_elements()

    def bind_elements(self) -> None:
        """Tells the elements which PDF their `png` draws from, as is needed after a change of `source`."""
        renderer = partial(regions_png, self.file or self.source, self.digest)
        for element in with_items(self.elements):
            element.renderer = renderer

    @classmethod
    def from_json(cls, data: str | bytes | Json) -> Self:
        """Reads back what `to_json` or `to_dict` gave. Raises `DocumentJsonError` for anything else."""
        from pincite.loader.export.json_input import document_attributes

        return cls(**document_attributes(data))

    @property
    def tables(self) -> list[Table]:
        """The printed tables among the elements."""
        return [one for one in self.elements if isinstance(one, Table) and not isinstance(one, Chart)]

    @property
    def charts(self) -> list[Chart]:
        """The charts whose values could be read."""
        return [element for element in self.elements if isinstance(element, Chart)]

    def content(self, keep_furniture: bool = False) -> list[Element]:
        """The elements, less headers, footers and watermarks unless those are to be kept."""
        return [element for element in self.elements if keep_furniture or element.type not in FURNITURE]

    def to_markdown(
        self, *, keep_furniture: bool = False, page_markers: bool = False, links: bool = False
    ) -> str:
        """The content as Markdown. `page_markers` starts each page with a comment; `links` keeps URLs."""
        from pincite.loader.export.markdown import MarkdownWriter

        writer = MarkdownWriter(self.content(keep_furniture), self.links if links else ())
        return self._joined(writer.write, keep_furniture, "<!-- page {} -->" if page_markers else None)

    def to_text(self, *, keep_furniture: bool = False, page_markers: bool = False) -> str:
        """The content as plain text. With `page_markers`, a line starts each page."""
        return self._joined(attrgetter("text"), keep_furniture, "--- page {} ---" if page_markers else None)

    def _joined(self, render: Callable[[Element], str], keep_furniture: bool, marker: str | None) -> str:
        elements = self.content(keep_furniture)
        texts = texts_with_page_markers(self, elements, render, marker) if marker else map(render, elements)
        return "\n\n".join(filter(None, texts)) + "\n"

    def by_page(self, *, keep_furniture: bool = False) -> list[Json]:
        """Each page's own text, tables as row dictionaries, annotations, links and fields, as plain data."""
        return page_dicts(self, self.content(keep_furniture))

    def to_html(self, *, keep_furniture: bool = False) -> str:
        """The content as one HTML page, with no scripts."""
        from pincite.loader.export.html_output import html_page

        title = self.metadata.title or for_terminal(PurePath(self.source).stem)
        return html_page(title, self.content(keep_furniture))

    def to_dict(self, *, hidden_text: bool = False) -> Json:
        """What `to_json` writes, as Python data."""
        from pincite.loader.export.json_output import document_json

        return document_json(self, hidden_text=hidden_text)

    def to_json(self, *, indent: int | None = None, hidden_text: bool = False) -> str:
        """The whole document, headers and footers included, on one line unless there is an `indent`.

        `hidden_text` adds the words that a reader cannot see, and the values of password and hidden fields.
        """
        text = json.dumps(self.to_dict(hidden_text=hidden_text), ensure_ascii=False, indent=indent) + "\n"
        return text if self.source.isprintable() else escaped_json(text)  # all other text was cleaned

    def highlight_png(
        self, locations: Iterable[Location], path: PathLike | None = None, **options: Any
    ) -> bytes:
        """The pages of `locations` as one picture. `options` are those of `pincite.highlight_png`."""
        return highlight_png(
            options.pop("source", self.file or self.source), locations, path, digest=self.digest, **options
        )

    def highlight_pdf(
        self, locations: Iterable[Location], path: PathLike | None = None, **options: Any
    ) -> bytes:
        """A copy of the PDF with `locations` highlighted. `options` are those of `pincite.highlight_pdf`."""
        return highlight_pdf(
            options.pop("source", self.file or self.source), locations, path, digest=self.digest, **options
        )

    def _repr_html_(self) -> str:
        from pincite.loader.export.notebook import document_html

        return document_html(self)

    def sections(self) -> list["Section"]:
        """Each heading in reading order, with the pages and size of all that stands under it."""
        from pincite.loader.query.sections import sections_of

        return sections_of(self.elements)

    def section(self, name: str | int) -> "Document":
        """A heading and all under it, as a document. Raises `SectionNotFoundError` if no heading fits.

        `name` is the title or a part of it in any case, "Outer > Inner", or the heading's id.
        """
        from pincite.loader.query.sections import cut_to, find_section

        return cut_to(self, find_section(self, name))

    def cite(
        self, quote: str, *, source: Source | None = None, password: str | None = None
    ) -> "Citation | None":
        """Where the document first prints the quote. None if it does not print these words.

        The boxes are measured in the PDF, which is `source` if it was not loaded from a path. If that file
        is missing, locked or changed, they are estimated.
        """
        from pincite.loader.citation import citations_in
        from pincite.loader.query.quotes.matching import find_quote

        matches = list(islice(find_quote(quote, self._passages()), 1))
        return next(iter(citations_in(self, matches, source, password)), None)

    def evidence(
        self, claim: str, k: int = 3, *, source: Source | None = None, password: str | None = None
    ) -> list["Evidence"]:
        """The `k` sentences or table rows nearest to the claim, best first, and how each differs from it."""
        from pincite.loader.citation import Evidence, citations_in
        from pincite.loader.query.evidence.ranking import nearest

        matches = list(islice(nearest(claim, self._passages()), max(k, 0)))
        citations = citations_in(self, matches, source, password)
        return [Evidence(one, list(match.differences)) for one, match in zip(citations, matches, strict=True)]

    def locate(
        self, value: "Value", *, near: str = "", source: Source | None = None, password: str | None = None
    ) -> list["Citation"]:
        """Each place where a number, a date or a text is printed, in whatever form.

        Those nearest to the label `near` come first. Without one, they are in reading order.
        """
        from pincite.loader.citation import citations_in
        from pincite.loader.query.values import distance, find_value

        passages = self._passages()
        places = citations_in(self, find_value(value, passages), source, password)
        labels = [
            at
            for one in citations_in(self, find_value(near, passages), source, password)
            for at in one.locations
        ]
        return sorted(places, key=lambda place: distance(place.locations, labels))

    def _passages(self) -> list["Passage"]:
        from pincite.loader.query.passages import passages_of

        return passages_of(self.elements, f"{PurePath(self.source).stem} {self.metadata.title}")

    def region(self, page: int, bbox: Edges) -> "Region":
        """The part of a page inside `bbox`: left, bottom, right and top, in points from the bottom left."""
        from pincite.loader.query.regions import Region

        return Region(self, page, Box(bbox))

    def find(self, label: str, *, page: int | None = None) -> list["Region"]:
        """Each place where `label` is printed as whole words, in any case."""
        from pincite.loader.query.regions import find

        return find(self, label, page)

    def right_of(self, label: str, *, page: int | None = None, reach: float | None = None) -> "Region":
        """The next phrase on the label's line, or all within `reach` points of it.

        Raises `LabelNotFoundError` if the label is not printed in the document, or on `page`.
        """
        return self._beside(label, "right", page, reach)

    def left_of(self, label: str, *, page: int | None = None, reach: float | None = None) -> "Region":
        """As `right_of`, for the phrase before the label."""
        return self._beside(label, "left", page, reach)

    def below(self, label: str, *, page: int | None = None, reach: float | None = None) -> "Region":
        """As `right_of`, for the nearest phrase under the label."""
        return self._beside(label, "below", page, reach)

    def above(self, label: str, *, page: int | None = None, reach: float | None = None) -> "Region":
        """As `right_of`, for the nearest phrase over the label."""
        return self._beside(label, "above", page, reach)

    def _beside(self, label: str, direction: "Direction", page: int | None, reach: float | None) -> "Region":
        from pincite.loader.query.regions import beside

        return beside(self, label, direction, page, reach)


def whole(document: Document) -> Document:
    """Returns the document as it is: the `convert` of callers who want no conversion."""
    return document

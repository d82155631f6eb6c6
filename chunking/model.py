"""A chunk, its id and its JSON."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple, Self
from uuid import NAMESPACE_URL, uuid5

from pincite.loader.export.highlight import (
    Highlights,
    boxes_png,
    open_unchanged,
)
from pincite.loader.export.notebook import passage_html
from pincite.loader.export.pages import page_range
from pincite.loader.model.elements import PICTURE_DPI
from pincite.loader.model.geometry import Location, location_values, read_locations
from pincite.loader.model.json_values import Json
from pincite.loader.pdf.source import PathLike, Source, name_of
from pincite.loader.query.passages import PassageType

UNNAMED_SOURCE = name_of(b"")  # what the loader calls bytes, and a stream without a name
UUID_NAMESPACE = uuid5(NAMESPACE_URL, "pincite:chunk")  # to change it is to change every stored id

Metadata = dict[str, str | int | float]


class Ending(NamedTuple):
    """What a chunk ends with, and why, unless it had room for all the text that it could take.

    At the "limit" nothing more would fit. Else any later cut would be at a weaker "boundary", or would leave
    a "short rest".
    """

    ends_with: str  # "document", "section", "element", "row", "item", "sentence" or "word"
    cut_for: str = ""


@dataclass(slots=True, kw_only=True)
class Chunk(Highlights):
    """A passage of a document, and where it is printed.

    `embed_text` is `text` after the title and the heading path; `tokens` counts it, special tokens included.
    `locations` cover whole lines, and include a table's repeated header only if that is on the same page.
    """

    id: str
    source: str
    title: str
    headings: list[str]
    text: str
    embed_text: str = field(repr=False)
    tokens: int
    pages: list[int]
    page_labels: list[str]
    locations: list[Location] = field(repr=False)
    types: list[str] = field(default_factory=list, repr=False)  # of the elements in `text`
    subheadings: list[str] = field(default_factory=list, repr=False)  # in `text`, but not in `headings`
    figures: list[Location] = field(default_factory=list, repr=False)  # those whose text or caption it has
    repeated: int = field(default=0, repr=False)  # leading characters of `text` that earlier chunks have too
    # A table's later chunks start with its caption and header: so many characters, and so many `locations`.
    header_length: int = field(default=0, repr=False)
    header_boxes: int = field(default=0, repr=False)
    line_types: list[PassageType] = field(default_factory=list, repr=False)  # one for each line of `text`
    unsure: str = field(default="", repr=False)  # why the reading of one of its pages may be wrong
    digest: str = field(default="", repr=False)  # the SHA-256 of the file that `locations` are in
    file: str = field(default="", repr=False, compare=False)  # the PDF, where `source` is only a name
    ending: Ending | None = field(default=None, repr=False, compare=False)  # it is not stored

    def to_dict(self) -> Json:
        """The chunk as JSON values."""
        values = {
            attribute.name: getattr(self, attribute.name) for attribute in fields(self) if attribute.compare
        }
        return values | {name: location_values(values[name]) for name in ("locations", "figures")}

    @classmethod
    def from_dict(cls, values: Json) -> Self:
        """Reads `to_dict` back. Other keys, such as a hit's score, are ignored."""
        known = {key.name: values[key.name] for key in fields(cls) if key.compare and key.name in values}
        known["locations"] = read_locations(values["locations"])
        known["figures"] = read_locations(values.get("figures") or [])
        return cls(**known)

    @property
    def uuid(self) -> str:
        """Its `id` as a UUID, which stores such as Qdrant need."""
        return str(uuid5(UUID_NAMESPACE, self.id))

    @property
    def metadata(self) -> Metadata:
        """Flat values that any vector store takes. With `embed_text`, they are enough to cite from."""
        own: Metadata = {"source": self.source, "title": self.title, "tokens": self.tokens}
        own |= {"chunk_id": self.id, "digest": self.digest, "text_length": len(self.text)}
        if self.unsure:
            own["unsure"] = self.unsure
        return own | place(self.headings, self.locations, self.page_labels[0])

    @property
    def page_range(self) -> str:
        """Such as "page 4", or "pages ii–iii (PDF pages 2–3)" where other numbers are printed."""
        return page_range(self.pages, self.page_labels)

    def figure_pngs(
        self, *, source: Source | None = None, dpi: float = PICTURE_DPI, password: str | None = None
    ) -> list[bytes]:
        """A PNG of each of its `figures`. `source` is as in `highlight_png`."""
        if not self.figures:
            return []
        with open_unchanged(source or self.file or self.source, password, self.digest) as opened:
            return [boxes_png(opened, [figure], dpi) for figure in self.figures]

    def _repr_html_(self) -> str:
        facts = [self.page_range, f"{self.tokens} tokens"]
        return passage_html(self.source, facts, self.headings, [(self.text, False)], self.highlight_png)


def place(headings: Iterable[str], boxes: list[Location], label: str) -> Metadata:
    """The keys that say where a chunk or element is. `page` counts from 0, as in LangChain's loaders."""
    return {
        "page": min(box.page for box in boxes) - 1,
        "page_label": label,
        "headings": " > ".join(headings),
        "locations": json.dumps(location_values(boxes)),
    }


def digest(text: str, size: int = 8) -> str:
    """A hash of the text as `size` bytes in hex. Stored ids are made of it, so it must never change."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=size).hexdigest()


def source_id(source: PathLike) -> str:
    """The part of a chunk's id before the dash. Every spelling of a path gives the same."""
    return digest(str(source if "://" in str(source) else Path(source).resolve()), 6)

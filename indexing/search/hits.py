"""What a search returns."""

from dataclasses import dataclass, field
from typing import Any

from pincite.chunking import Chunk
from pincite.indexing.search.snippets import matched_spans, snippet
from pincite.indexing.storage.records import Status
from pincite.loader.export.highlight import DEFAULT_DPI
from pincite.loader.export.notebook import passage_html
from pincite.loader.pdf.source import PathLike, Source

_PICTURED_HITS = 10


@dataclass(slots=True, frozen=True)
class Hit:
    """A chunk found by `query`. Higher scores are better; they compare only within one search.

    `status` says whether the file was still as indexed at the time of the search.
    """

    chunk: Chunk
    score: float
    query: str = field(default="", repr=False)
    status: Status = "current"

    @property
    def matches(self) -> list[tuple[int, int]]:
        """The ranges of `chunk.text` that hold words of the query."""
        return matched_spans(self.chunk.text, self.query)

    def snippet(self, width: int = 300) -> list[tuple[str, bool]]:
        """The best `width` characters on one line, as runs of text and whether each is a match."""
        return snippet(self.chunk.text, self.matches, width)

    def to_dict(self) -> dict[str, Any]:
        """The chunk's JSON values, with `score` and `status`."""
        return self.chunk.to_dict() | {"score": self.score, "status": self.status}

    def highlight_png(
        self,
        path: PathLike | None = None,
        *,
        source: Source | None = None,
        crop: bool = False,
        dpi: float = DEFAULT_DPI,
        password: str | None = None,
    ) -> bytes:
        """As `Chunk.highlight_png`."""
        return self.chunk.highlight_png(path, source=source, crop=crop, dpi=dpi, password=password)

    def highlight_pdf(
        self, path: PathLike | None = None, *, source: Source | None = None, password: str | None = None
    ) -> bytes:
        """As `Chunk.highlight_pdf`."""
        return self.chunk.highlight_pdf(path, source=source, password=password)

    def _repr_html_(self, has_picture: bool = True) -> str:
        facts = [self.chunk.page_range, f"score {self.score:.2f}"]
        draw = self.highlight_png if has_picture else None
        return passage_html(self.chunk.source, facts, self.chunk.headings, self.snippet(), draw)


class Hits(list[Hit]):
    """A list that a notebook shows hit by hit."""

    def _repr_html_(self) -> str:
        return "".join(hit._repr_html_(n < _PICTURED_HITS) for n, hit in enumerate(self)) or "Nothing found."

"""What a search returns."""

from dataclasses import dataclass, field

from pincite.chunking import Chunk
from pincite.indexing.search.parameters import WEAK_FIT
from pincite.indexing.search.pinpoints import Answer
from pincite.indexing.search.snippets import matched_spans, snippet
from pincite.indexing.storage.metadata import Metadata
from pincite.indexing.storage.records import Status
from pincite.loader.citation import Citation
from pincite.loader.export.highlight import DEFAULT_DPI
from pincite.loader.export.notebook import passage_html
from pincite.loader.model.json_values import Json
from pincite.loader.pdf.source import PathLike, Source

_PICTURED_HITS = 10


@dataclass(slots=True, frozen=True)
class Hit:
    """A chunk found by `query`. Higher scores are better; they compare only within one search.

    `status` says whether the file was still as indexed at the time of the search. `fit`, from 0 to 1,
    says how likely the chunk is to be about the query at all, and compares across searches.
    """

    chunk: Chunk
    score: float
    query: str = field(default="", repr=False)
    status: Status = "current"
    fit: float = 1
    answer: Answer | None = field(default=None, repr=False)  # None stands for the whole chunk
    metadata: Metadata = field(default_factory=dict)  # the user's, of its file
    language: str = field(default="", repr=False)  # its file's, in which the query's words are stemmed

    @property
    def is_weak(self) -> bool:
        """Whether the chunk is probably not about the query, but only the nearest that the index has."""
        return self.fit < WEAK_FIT

    @property
    def pinpoint(self) -> Citation:
        """The sentences or table rows that answer. The PDF is read on first use, for their boxes."""
        return self._answer.citation

    @property
    def matches(self) -> list[tuple[int, int]]:
        """The ranges of `chunk.text` that hold words of the query."""
        return matched_spans(self.chunk.text, self.query, self.language)

    def snippet(self, width: int = 300) -> list[tuple[str, bool]]:
        """The pinpoint's best `width` characters on one line, as runs of text and whether each is a match."""
        text = self._answer.text
        return snippet(text, matched_spans(text, self.query, self.language), width)

    def to_dict(self) -> Json:
        """The chunk's JSON values, with `score`, `fit`, `weak`, `status`, `metadata` and `pinpoint`."""
        return self.chunk.to_dict() | {
            "score": self.score,
            "fit": self.fit,
            "weak": self.is_weak,
            "status": self.status,
            "metadata": self.metadata,
            "pinpoint": self.pinpoint.to_dict(),
        }

    def marked(self, source: Source | None = None, password: str | None = None) -> Citation | Chunk:
        """What a highlight shows: the pinpoint, or all of a widened hit."""
        if self._answer.chunk != self.chunk:
            return self.chunk
        return self._answer.cite(source, password) if source or password else self.pinpoint

    def highlight_png(
        self,
        path: PathLike | None = None,
        *,
        source: Source | None = None,
        crop: bool = False,
        dpi: float = DEFAULT_DPI,
        password: str | None = None,
    ) -> bytes:
        """As `Chunk.highlight_png`, with the pinpoint marked."""
        return self.marked(source, password).highlight_png(
            path, source=source, crop=crop, dpi=dpi, password=password
        )

    def highlight_pdf(
        self, path: PathLike | None = None, *, source: Source | None = None, password: str | None = None
    ) -> bytes:
        """As `Chunk.highlight_pdf`, with the pinpoint marked."""
        return self.marked(source, password).highlight_pdf(path, source=source, password=password)

    @property
    def _answer(self) -> Answer:
        return self.answer or Answer(self.chunk, ((0, len(self.chunk.text)),))

    def _repr_html_(self, has_picture: bool = True) -> str:
        facts = [self.chunk.page_range, f"score {self.score:.2f}"]
        if self.is_weak:
            facts.append("weak fit")
        if self.chunk.unsure:
            facts.append(f"unsure: {self.chunk.unsure}")
        draw = self.highlight_png if has_picture else None
        return passage_html(self.chunk.source, facts, self.chunk.headings, self.snippet(), draw)


class Hits(list[Hit]):
    """A list that a notebook shows hit by hit."""

    def _repr_html_(self) -> str:
        return "".join(hit._repr_html_(n < _PICTURED_HITS) for n, hit in enumerate(self)) or "Nothing found."

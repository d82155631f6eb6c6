"""What an index stores about a file, and what it reports."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pincite.chunking import Chunk
from pincite.chunking.model import digest
from pincite.indexing.errors import IndexFormatError
from pincite.indexing.keywords import matched_spans, snippet
from pincite.loader.export.notebook import passage_html
from pincite.loader.model.errors import LoadError
from pincite.loader.pdf.source import PathLike

FORMAT_VERSION = 1
VECTOR_TYPE = "<f2"
_PICTURED_HITS = 10

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Status = Literal["current", "changed", "missing", "failed"]


@dataclass(slots=True, frozen=True)
class FileRecord:
    """One version of a file.

    `stamp` is its size and times, a quick sign of change; `digest` is the SHA-256 of its bytes; `recipe`
    names the parser, chunker and settings that read it.
    """

    path: str
    stamp: str = ""
    digest: str = ""
    recipe: str = ""
    title: str = ""
    pages: int = 0
    chunks: int = 0
    unread_pages: int = 0
    problems: str = ""

    @property
    def key(self) -> str:
        """Names this version's records in Chroma."""
        return digest(f"{self.path} {self.digest} {self.recipe}")


@dataclass(slots=True)
class Entry:
    """All that is stored for a file: one row of `vectors` a chunk, or none without an embedder."""

    record: FileRecord
    chunks: list[Chunk]
    vectors: Floats


@dataclass(slots=True, frozen=True)
class IndexedFile:
    """A file as the index knows it. One that `failed` has an `error`, and keeps the chunks it had."""

    path: str
    status: Status
    title: str = ""
    pages: int = 0
    chunks: int = 0
    unread_pages: int = 0
    problems: str = ""  # why some of its text is missing
    error: str = ""
    digest: str = field(default="", repr=False)  # the SHA-256 of the version that is indexed


@dataclass(slots=True)
class SyncReport:
    """The paths that a sync dealt with, and how many chunks it had to embed."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    failed: list[LoadError] = field(default_factory=list)
    incomplete: dict[str, str] = field(default_factory=dict)  # read with some text missing, and why
    embedded: int = 0

    def note(self, record: FileRecord, *, is_new: bool) -> None:
        """Counts a file that was read and written."""
        (self.added if is_new else self.updated).append(record.path)
        if record.problems:
            self.incomplete[record.path] = record.problems

    def __str__(self) -> str:
        names = ("added", "updated", "removed", "unchanged", "failed")
        counts = [f"{len(getattr(self, name))} {name}" for name in names if getattr(self, name)]
        return f"Files: {', '.join(counts) or 'none'}. Chunks embedded: {self.embedded}."


@dataclass(slots=True, frozen=True)
class Hit:
    """A chunk found by `query`. Higher scores are better; they compare only within one search."""

    chunk: Chunk
    score: float
    query: str = field(default="", repr=False)

    @property
    def matches(self) -> list[tuple[int, int]]:
        """The ranges of `chunk.text` that hold words of the query."""
        return matched_spans(self.chunk.text, self.query)

    def snippet(self, width: int = 300) -> list[tuple[str, bool]]:
        """The best `width` characters on one line, as runs of text and whether each is a match."""
        return snippet(self.chunk.text, self.matches, width)

    def to_dict(self) -> dict[str, Any]:
        return self.chunk.to_dict() | {"score": self.score}

    def highlight_png(self, path: PathLike | None = None, **options: Any) -> bytes:
        return self.chunk.highlight_png(path, **options)

    def highlight_pdf(self, path: PathLike | None = None, **options: Any) -> bytes:
        return self.chunk.highlight_pdf(path, **options)

    def _repr_html_(self, has_picture: bool = True) -> str:
        facts = [self.chunk.page_range, f"score {self.score:.2f}"]
        draw = self.highlight_png if has_picture else None
        return passage_html(self.chunk.source, facts, self.chunk.headings, self.snippet(), draw)


class Hits(list[Hit]):
    """A list that a notebook shows hit by hit."""

    def _repr_html_(self) -> str:
        return "".join(hit._repr_html_(n < _PICTURED_HITS) for n, hit in enumerate(self)) or "Nothing found."


def file_stamp(path: str) -> str:
    stat = Path(path).stat()
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def file_digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_status(record: FileRecord) -> Status:
    """Whether the file on disk still has the bytes that were indexed."""
    if "://" in record.path:
        return "current"  # in an object store, which only its writer can see
    try:
        same = file_stamp(record.path) == record.stamp or file_digest(record.path) == record.digest
    except OSError:
        return "missing"
    return "current" if same else "changed"


def is_within(path: str, root: str) -> bool:
    return path == root or path.startswith(root.rstrip(os.sep) + os.sep)


def check_format(version: int, where: object) -> None:
    if version > FORMAT_VERSION:
        raise IndexFormatError(
            f"{where}: the index has format {version}, and this Pincite reads up to format {FORMAT_VERSION}. "
            "Upgrade Pincite."
        )

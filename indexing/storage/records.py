"""What an index stores about a file, and whether the file on disk still matches it."""

import hashlib
import json
import os
import sys
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pincite.chunking import Chunk
from pincite.chunking.model import digest, source_id
from pincite.indexing.arrays import Floats, TextVectors
from pincite.indexing.errors import IndexFormatError
from pincite.indexing.storage.metadata import Metadata
from pincite.loader.model.json_values import Json
from pincite.loader.model.options import Options, ReadingOptions

FORMAT_VERSION = 2
VECTOR_TYPE = "<f2"
DEFAULT_READING = {name: getattr(Options(), name) for name in ReadingOptions.__annotations__}
_READING_IN_RECIPE, _VISION_IN_RECIPE = 5, 7  # places

# Windows gives a file's creation time as st_ctime, so an edit that keeps the size and mtime would not show.
TIMES_SHOW_EVERY_EDIT = sys.platform != "win32"

Status = Literal["current", "changed", "missing", "failed"]


class Stamp(NamedTuple):
    """What a writer saw of a file without opening it."""

    version: str = ""  # its size and times, or its ETag: these change when its bytes do
    # Its folder's inode, which tells an emptied folder from a bare mount point. For an added file, a digest
    # of the path that it came from.
    folder: str = ""
    machine: str = ""  # the writer, in an index that machines share

    def encode(self) -> str:
        return "\t".join(self).rstrip("\t")


@dataclass(slots=True, frozen=True)
class FileRecord:
    """One version of a file."""

    path: str  # absolute, or a URL; or the name of an added file
    stamp: Stamp = field(default_factory=Stamp)
    digest: str = ""  # the SHA-256 of its bytes
    recipe: str = (
        ""  # as a JSON list, all that decides its chunks but its bytes: versions, settings and options
    )
    title: str = ""
    pages: int = 0
    chunks: int = 0
    unread_pages: int = 0
    problems: str = ""
    metadata: Metadata = field(default_factory=dict, hash=False)  # the user's
    own_title: str = ""  # the user's, which `title` then equals
    is_added: bool = False  # whether it came through `add`, and the index keeps its PDF
    reading_fingerprint: str = ""  # the parser's version and options; empty if no document is stored
    missing_vectors: int = field(default=0, compare=False)  # how many of its chunks are still to be embedded

    @property
    def key(self) -> str:
        """The name of this version in Chroma's record ids. A file of format 1 keeps the one that it had."""
        additions = self.metadata, self.own_title, self.is_added
        suffix = json.dumps(additions, sort_keys=True) if any(additions) else ""
        return digest(f"{self.path} {self.digest} {self.recipe}{suffix}")

    @property
    def document_key(self) -> tuple[str, str]:
        """What versions have in common whose documents are the same."""
        return self.digest, self.reading_fingerprint

    @property
    def reading(self) -> Json:
        """The options that it is read with, where they are not the defaults."""
        return json.loads(self.recipe)[_READING_IN_RECIPE] if self.recipe else {}

    @property
    def vision(self) -> str:
        """The `Options.vision` that has been asked about it."""
        return "".join(json.loads(self.recipe or "[]")[_VISION_IN_RECIPE:])

    @property
    def given(self) -> Json:
        """All that the user can give a file, by the names of `Index.sync`'s arguments."""
        return DEFAULT_READING | self.reading | {"metadata": self.metadata, "title": self.own_title}

    @property
    def is_unread(self) -> bool:
        return self.unread_pages >= self.pages

    @property
    def source_id(self) -> str:
        """The part of its chunks' ids before the dash. A name is no path, so it is not resolved."""
        return digest(f"added {self.path}", 6) if self.is_added else source_id(self.path)

    @property
    def is_placeholder(self) -> bool:
        """Whether it only marks a write to a server that has begun and not ended."""
        return not self.digest

    def placeholder(self, stamp: Stamp) -> "FileRecord":
        """A mark for this file, which `remove` finds by the same name and filters."""
        return FileRecord(self.path, stamp, metadata=self.metadata, is_added=self.is_added)

    def to_stored(self) -> Json:
        """The record as JSON values. Those of format 1 lack the keys from `metadata` on."""
        return asdict(self) | {"stamp": self.stamp.encode()}

    @classmethod
    def from_stored(cls, stored: Json) -> Self:
        values: Json = stored | {"stamp": Stamp(*stored["stamp"].split("\t"))}
        return cls(**values)


class CatalogRows(NamedTuple):
    """A file's chunks as a catalog's tables hold them."""

    chunks: list[tuple[str, str, str]]  # each chunk's name, the digest of its text, and its JSON
    chunk_words: list[tuple[str, str]]
    file_words: tuple[str, str, str]
    features: bytes


@dataclass(slots=True)
class StoredFile:
    """All that is stored for a file."""

    record: FileRecord
    chunks: list[Chunk]
    vectors: TextVectors  # by `embed_text`; none without an embedder, or with `missing_vectors`
    document: bytes = b""  # see `documents`
    pdf: bytes | None = None  # of an added file, or that which was made of another format
    rows: CatalogRows | None = None  # if a worker has made them, so that the one writer need not

    @property
    def chunk_vectors(self) -> list[Floats]:
        """One for each chunk, or none at all."""
        return [self.vectors[chunk.embed_text] for chunk in self.chunks if self.vectors]


@dataclass(slots=True, frozen=True)
class IndexedFile:
    """A file as the index knows it. One that `failed` has an `error`, and gives no hits."""

    path: str
    status: Status
    title: str = ""
    pages: int = 0
    chunks: int = 0
    unread_pages: int = 0
    problems: str = ""  # why some of its text is missing
    error: str = ""
    digest: str = field(default="", repr=False)  # the SHA-256 of the version that is indexed
    metadata: Metadata = field(default_factory=dict, hash=False)
    is_added: bool = False  # then `path` is its name, and the index keeps its PDF
    missing_vectors: int = field(default=0, compare=False)  # how many of its chunks are still to be embedded
    reading: Json = field(default_factory=dict, hash=False)  # its options, such as `ocr`, if given


_SHOWN_FIELDS = IndexedFile.__annotations__.keys() - {"status", "error", "metadata"}  # as in the record


def size_and_times(stat: os.stat_result) -> str:
    """The `Stamp.version` of a local file."""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def is_surely_unchanged(record: FileRecord, version: str) -> bool:
    """Whether a file's present `Stamp.version` proves that it has the record's bytes."""
    return version == record.stamp.version and (TIMES_SHOW_EVERY_EDIT or is_remote(record.path))


def file_digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_status(record: FileRecord, *, trusts_times: bool = True) -> Status:
    """Whether the file on disk still has the bytes that were indexed.

    Without `trusts_times`, it is hashed on a system whose times can miss an edit.
    """
    if record.is_added or is_remote(record.path):  # an object store is seen only by its writer
        return "current"
    try:
        version = size_and_times(Path(record.path).stat())
        is_unchanged = version == record.stamp.version and (trusts_times or TIMES_SHOW_EVERY_EDIT)
        return "current" if is_unchanged or file_digest(record.path) == record.digest else "changed"
    except OSError:
        return "missing"


def indexed_file(record: FileRecord, failure: str | None = None, *, trusts_times: bool = True) -> IndexedFile:
    """What users are told of a file, whose latest version may have failed."""
    shared = {name: getattr(record, name) for name in _SHOWN_FIELDS}
    status = file_status(record, trusts_times=trusts_times) if failure is None else "failed"
    return IndexedFile(status=status, error=failure or "", metadata=deepcopy(record.metadata), **shared)


def embedded_percent(files: Collection[IndexedFile]) -> int:
    """How many in a hundred of the files' chunks have a vector. It is 100 only if none is missing."""
    chunks = sum(file.chunks for file in files)
    return 100 * (chunks - sum(file.missing_vectors for file in files)) // chunks if chunks else 100


def is_remote(path: str) -> bool:
    return "://" in path


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are absolute paths, URLs or names of added files."""
    stem = folder.rstrip("/" + os.sep)
    return path == folder or path.startswith((stem + "/", stem + os.sep))


def folder_of(path: str) -> str:
    return os.path.dirname(path)  # noqa: PTH120 (Path would mangle a URL)


def folders_above(path: str) -> Iterator[str]:
    """The folders that a path or URL lies in, from the nearest up."""
    while (parent := folder_of(path)) != path:
        yield (path := parent)


def own_path(path: str) -> str:
    """The absolute path with links resolved, but for a link to a file, which counts as a file itself."""
    folder, name = os.path.split(path)
    is_file_link = Path(path).is_symlink() and not Path(path).is_dir()
    return str(Path(folder).resolve() / name if is_file_link else Path(path).resolve())


def check_format(version: int, where: object) -> None:
    """Refuses an index that a later release wrote."""
    if version > FORMAT_VERSION:
        raise IndexFormatError(
            f"{where}: the index has format {version}, and this Pincite reads up to format {FORMAT_VERSION}. "
            "Upgrade Pincite."
        )

"""What an index stores about a file, and what it reports."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pincite.chunking import Chunk
from pincite.chunking.model import digest
from pincite.indexing.arrays import Floats
from pincite.indexing.errors import IndexFormatError

FORMAT_VERSION = 1
VECTOR_TYPE = "<f2"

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

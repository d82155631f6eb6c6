"""Lists and opens files behind fsspec URLs, under names that hold no secret."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from pincite.chunking.model import digest
from pincite.indexing.storage.records import is_within
from pincite.loader.model.errors import LimitError, LoadError, UnreadableFileError
from pincite.loader.model.json_values import Json

_PASSWORD = re.compile(r"(?<=://)([^/:@]*):([^/]*)(?=@)")
_QUERY = re.compile(r"^(https?://[^?]*\?)(.+)")  # where a signed URL has its key
# Details of a listing that change with the bytes. HTTP's Last-Modified is too coarse to count.
_SIGN_OF_CHANGE = re.compile(
    r"(?i)etag|md5|crc|sha|hash|digest|checksum|generation|mtime|updated|(?<!-)modif"
)


@dataclass(slots=True)
class Remote:
    """A file or folder. `options` are its file system's, such as credentials."""

    url: str = field(repr=False)
    options: Json = field(repr=False)
    _opened: tuple[Any, str] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        *inner, last = self.url.split("::")
        if "://" not in last:  # made absolute here, since workers have other working folders
            self.url = "::".join([*inner, f"file://{Path(last).expanduser().resolve().as_posix()}"])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.url, self.options)

    @property
    def name(self) -> str:
        """The URL. That of an archive's member is turned round, so that it too ends in the file's name:
        `zip://b.pdf::s3://bucket/a.zip` is `zip:s3://bucket/a.zip!/b.pdf`.
        """
        *inner, name = (
            _QUERY.sub(lambda match: match[1] + digest(match[2]), _PASSWORD.sub(r"\1", link))
            for link in self.url.split("::")
        )
        for protocol, is_archive, path in (link.partition("://") for link in reversed(inner)):
            name = f"{protocol}:{name}!/{path.lstrip('/')}" if is_archive else name
        return name.rstrip("/")

    def open(self) -> tuple[Any, str]:
        """The file system, and the path within it."""
        from fsspec import url_to_fs  # type: ignore[import-untyped]

        if not self._opened:
            self._opened = url_to_fs(self.url, **self.options)
            self._opened[0].invalidate_cache()
        return self._opened

    def versions(self, is_wanted: Callable[[str], bool]) -> dict[str, str]:
        """The name and `Stamp.version` of the file, or of each wanted one under the folder."""
        with self._reading(self.name):
            system, root = self.open()
            if root.strip("/") and (details := system.info(root))["type"] != "directory":
                return {self.name: _version(details)}
            return {
                name: _version(details)
                for path, details in sorted(system.find(root, detail=True).items())
                if is_wanted(name := f"{self.name}/{path.removeprefix(root).lstrip('/')}")
            }

    def is_gone(self, name: str) -> bool:
        """Whether this file system says that the file does not exist. Its silence is no proof of that."""
        with suppress(Exception):
            if not name.startswith(self._prefix()):
                return False
            try:
                self.open()[0].info(self._path(name))
            except FileNotFoundError:
                return True
        return False

    @contextmanager
    def stream(self, name: str) -> Iterator[BinaryIO]:
        with self._reading(name), self.open()[0].open(self._path(name), "rb") as file:
            yield file

    def cause(self, error: Exception) -> str:
        """One line, without the secrets that a file system's message may quote."""
        if isinstance(error, FileNotFoundError):
            return "no such file or directory"
        told = error.cause if isinstance(error, LoadError) else getattr(error, "strerror", None) or error
        cause = " ".join(str(told).split()) or type(error).__name__
        matches = (pattern.search(link) for link in self.url.split("::") for pattern in (_PASSWORD, _QUERY))
        for secret in (*(match[2] for match in matches if match), *_texts(self.options)):
            cause = cause.replace(secret, "***") if secret else cause
        return cause

    def _prefix(self) -> str:
        """What the names of all files on this file system start with, such as `sftp://host/`."""
        return self.name.removesuffix(self.open()[1].strip("/")) or self.name

    def _path(self, name: str) -> str:
        """The path within the file system of a file whose name starts with `_prefix`."""
        root = self.open()[1]
        if is_within(name, self.name):
            rest = name.removeprefix(self.name)
            return root.rstrip("/") + rest if root else rest.lstrip("/")
        return ("/" if root.startswith("/") else "") + name.removeprefix(self._prefix())

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except LimitError as error:
            raise LimitError(name, error.cause) from None
        except Exception as error:  # each file system raises its client library's own
            raise UnreadableFileError(name, self.cause(error)) from None


def _version(details: Json) -> str:
    """A file's `Stamp.version`. Without a time or checksum it is random, so the file's bytes are compared."""
    if not any(value and _SIGN_OF_CHANGE.search(name) for name, value in details.items()):
        return secrets.token_hex(8)
    return digest(repr(sorted(item for item in details.items() if item[0] not in ("atime", "time"))))


def _texts(options: Json) -> Iterator[str]:
    for value in options.values():
        if isinstance(value, dict):
            yield from _texts(value)
        elif isinstance(value, str):
            yield value

"""PDFs behind fsspec URLs: their names, which hold no secret, their stamps and their bytes."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from pincite.chunking.model import digest
from pincite.loader.model.errors import LimitError, LoadError, UnreadableFileError
from pincite.loader.pdf.source import is_pdf_name

_PASSWORD = re.compile(r"(?<=://)([^/:@]*):([^/]*)(?=@)")
_QUERY = re.compile(r"^(https?://[^?]*\?)(.+)")  # where a signed URL has its key
_NO_SIGN_OF_CHANGE = {"name", "size", "type", "url", "mimetype"}


@dataclass(slots=True)
class Remote:
    """A file or folder. `options` are its file system's, such as credentials."""

    url: str = field(repr=False)
    options: dict[str, Any] = field(repr=False)
    _opened: tuple[Any, str] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        *inner, last = self.url.split("::")
        if "://" not in last:  # made absolute here, since workers have other working folders
            self.url = "::".join([*inner, f"file://{Path(last).expanduser().resolve().as_posix()}"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Remote, (self.url, self.options)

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

    def stamps(self) -> dict[str, str]:
        """The name and stamp of the file, or of each PDF under the folder, from one listing."""
        with self._reading(self.name):
            system, root = self.open()
            if root.strip("/") and (details := system.info(root))["type"] != "directory":
                return {self.name: _stamp(details)}
            return {
                f"{self.name}/{path.removeprefix(root).lstrip('/')}": _stamp(details)
                for path, details in sorted(system.find(root, detail=True).items())
                if is_pdf_name(path.rpartition("/")[2])
            }

    def is_gone(self, name: str) -> bool:
        """Only if the system says so: a listing leaves out what it cannot read."""
        with suppress(Exception):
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

    def _path(self, name: str) -> str:
        root, rest = self.open()[1], name.removeprefix(self.name)
        return root.rstrip("/") + rest if root else rest.lstrip("/")

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except LimitError as error:
            raise LimitError(name, error.cause) from None
        except Exception as error:  # each file system raises its client library's own
            raise UnreadableFileError(name, self.cause(error)) from None


def _stamp(details: dict[str, Any]) -> str:
    """Where a listing has no time or checksum, the stamp never matches, and the bytes decide."""
    if details.keys() <= _NO_SIGN_OF_CHANGE:
        return secrets.token_hex(8)
    return digest(repr(sorted(item for item in details.items() if item[0] not in ("atime", "time"))))


def _texts(options: dict[str, Any]) -> Iterator[str]:
    for value in options.values():
        yield from _texts(value) if isinstance(value, dict) else [value] if isinstance(value, str) else []

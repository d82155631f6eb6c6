"""The metadata and titles that a caller gives to files."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pincite.indexing.storage.metadata import Metadata, Value, checked_metadata
from pincite.indexing.storage.records import FileRecord, is_remote
from pincite.loader.pdf.source import printable

# One value for all files, or a function of a file's `Path` or URL.
MetadataOption = Mapping[str, Value] | Callable[[Any], Mapping[str, Value] | None] | None
TitleOption = str | Callable[[Any], str | None] | None


class Description(NamedTuple):
    """What the caller says of one file. None leaves a value as it is, and an empty one clears it."""

    metadata: Metadata | None = None
    title: str | None = None

    @classmethod
    def checked(cls, metadata: object, title: object) -> "Description":
        if not (title is None or isinstance(title, str)):
            raise ValueError(f"title must be text, not {title!r}")
        return cls(
            None if metadata is None else checked_metadata(metadata),
            None if title is None else " ".join(printable(title).replace("\0", " ").split()),
        )

    def over(self, old: FileRecord | None) -> tuple[Metadata, str]:
        """The metadata and own title of a file whose record was `old`."""
        old = old or FileRecord("")
        return (
            old.metadata if self.metadata is None else self.metadata,
            old.own_title if self.title is None else self.title,
        )

    def fits(self, record: FileRecord) -> bool:
        """Whether the record has these values. Their texts are compared, since True equals 1."""
        return repr(self.over(record)) == repr((record.metadata, record.own_title))


Describe = Callable[[str], Description]


def describer(metadata: MetadataOption, title: TitleOption) -> Describe:
    """Gives each path's description, and calls the caller's functions once a path."""
    if not callable(metadata) and not callable(title):
        shared = Description.checked(metadata, title)
        return lambda path: shared

    @cache
    def describe(path: str) -> Description:
        place = path if is_remote(path) else Path(path)
        values = [option(place) if callable(option) else option for option in (metadata, title)]
        try:
            return Description.checked(*values)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    return describe

"""What a sync needs of the place that it writes to."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from pincite.indexing.arrays import TextVectors
from pincite.indexing.storage.records import FileRecord, StoredFile
from pincite.loader.model.json_values import Json

# The names of the values that a sink keeps beside its files.
SETTINGS = "settings"
EMBEDDER_REVISION = "embedder_revision"
FOLDERS = "folders"


class Sink(Protocol):
    """A `Store`, a `Server` or a `ParquetFolder`.

    Each write changes a file in one step, and repeating it changes nothing.
    """

    def get(self, name: str) -> Any:
        """The JSON value of that name, or None."""

    def set(self, name: str, value: object) -> None: ...

    def records(self) -> list[FileRecord]: ...

    def failures(self) -> dict[str, str]:
        """The paths whose latest version could not be loaded, each with the cause."""

    def known_vectors(self, texts: Iterable[str], earlier: FileRecord | None) -> TextVectors:
        """Stored vectors by their text. A sink that cannot look up `texts` gives the `earlier` file's."""

    def document(self, record: FileRecord) -> bytes | None:
        """The stored document of this version of a file, if there is one."""

    def put(self, file: StoredFile) -> None:
        """Adds a file, in place of any other version of it or any failure."""

    def restamp(self, records: Sequence[FileRecord]) -> None:
        """Stores the new stamps of files whose bytes are as indexed, and clears their failures."""

    def fail(self, path: str, cause: str) -> None:
        """Records a failure. The file's older chunks are kept, but readers no longer find them."""

    def delete(self, paths: Sequence[str]) -> None: ...

    def close(self) -> None: ...


def folders_of(sink: Sink) -> dict[str, Json]:
    """What each synced folder was given, by its path."""
    return sink.get(FOLDERS) or {}

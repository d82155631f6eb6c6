"""Where an index lives: in a folder, or on a Chroma server with a copy in the user's cache."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pincite.indexing.arrays import Floats
from pincite.indexing.errors import EmbedderError, StorageError
from pincite.indexing.storage import chroma
from pincite.indexing.storage.catalog import FILE_NAME, Catalog
from pincite.indexing.storage.lock import write_lock
from pincite.indexing.storage.records import Entry, FileRecord
from pincite.indexing.storage.server import Server, copy_folder, is_url
from pincite.loader.pdf.source import PathLike


class Store:
    def __init__(self, location: PathLike, *, create: bool) -> None:
        self.server = Server(str(location)) if is_url(location) else None
        folder = copy_folder(str(location)) if self.server else Path(location).expanduser().resolve()
        if not create and not self.server and not (folder / FILE_NAME).exists():
            raise StorageError(f"{location}: no index here. Make one with `pincite index PATH`.")
        self.catalog = Catalog(folder, movable=not self.server)

    def close(self) -> None:
        chroma.release(self.catalog)
        self.catalog.close()
        if self.server:
            self.server.close()

    def refresh(self) -> None:
        if self.server:
            self.server.copy_to(self.catalog)

    def nearest(self, vector: Floats, count: int) -> list[str] | None:
        return (
            self.server.nearest(vector, count) if self.server else chroma.nearest(self.catalog, vector, count)
        )

    @property
    def is_finished(self) -> bool:
        """Whether the last writer left nothing to do."""
        has_vectors = not self.server and self.catalog.get("dimensions")
        return not self.catalog.get("unscrubbed") and (not has_vectors or chroma.is_published(self.catalog))

    @contextmanager
    def writing(self, timeout: float | None) -> Iterator[None]:
        with write_lock(self.catalog.folder, timeout):
            self.refresh()
            self.catalog.settle()
            yield
            self.catalog.scrub()
            if not self.server:
                chroma.publish(self.catalog)

    def record_settings(self, settings: dict[str, object]) -> None:
        if settings != self.catalog.get("settings"):
            if self.server:
                self.server.set("settings", settings)
            self.catalog.set("settings", settings)

    def check_vectors(self, vectors: Floats) -> None:
        recorded = self.catalog.get("dimensions")
        if recorded and vectors.size and vectors.shape[-1] != recorded:
            raise EmbedderError(
                f"the embedder gives {vectors.shape[-1]} dimensions, and the index has {recorded}"
            )

    def put(self, entry: Entry) -> None:
        self.check_vectors(entry.vectors)
        if self.server:
            self.server.put(entry)
        self.catalog.put(entry)

    def restamp(self, records: Sequence[FileRecord]) -> None:
        if self.server:
            for record in records:
                self.server.restamp(record)
        self.catalog.restamp(records)

    def delete(self, paths: Sequence[str]) -> None:
        if self.server:
            for path in paths:
                self.server.delete(path)
        with self.catalog.transaction(write=True):
            for path in paths:
                self.catalog.delete(path)

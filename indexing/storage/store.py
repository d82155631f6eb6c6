"""An index that can be searched: a catalog in a folder, or a Chroma server and a catalog as its copy."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from pincite.chunking.model import digest
from pincite.indexing.arrays import Floats, TextVectors
from pincite.indexing.errors import EmbedderError, StorageError
from pincite.indexing.storage import chroma
from pincite.indexing.storage.catalog import FILE_NAME, Catalog
from pincite.indexing.storage.lock import WRITING, holding
from pincite.indexing.storage.publisher import publish_in_new_process
from pincite.indexing.storage.records import FileRecord, StoredFile
from pincite.indexing.storage.server import Server
from pincite.indexing.storage.server_address import ServerAddress, is_url
from pincite.indexing.storage.sink import EMBEDDER_REVISION, FOLDERS, SETTINGS, folders_of
from pincite.loader.export.escaping import shell_command
from pincite.loader.formats.conversion import has_digest
from pincite.loader.model.errors import ChangedFileError, LoadError
from pincite.loader.pdf.source import PathLike, find_pdfs, read_bytes


def cache_folder() -> Path:
    """Where this user's copies of servers' indexes are kept."""
    return user_cache_path("pincite", appauthor=False)


class Store:
    """A `Sink` that is read through `catalog`. With a server, each write goes there first."""

    def __init__(self, location: PathLike, *, create: bool) -> None:
        self.server: Server | None = None
        if is_url(location):
            address = ServerAddress.parse(str(location))
            location, self.server = address.url, Server(address)
            folder = cache_folder() / digest(address.url.rstrip("/"))
        else:
            folder = Path(location).expanduser().resolve()
        if not (self.server.format if self.server else (folder / FILE_NAME).exists()):
            if not self.server and folder.exists() and any(find_pdfs(folder)):
                raise StorageError(
                    f"{location}: this holds PDFs, not an index. Keep the index in a folder of its own, "
                    "such as .pincite, and sync the PDFs into it."
                )
            if not create:
                if self.server:
                    self.server.close()
                command = shell_command(["pincite", "index", "PATH", "--index", str(location)])
                raise StorageError(f"{location}: no index here. Make one with `{command}`.")
        self.catalog = Catalog(folder, movable=not self.server)

    def close(self) -> None:
        chroma.release(self.catalog)
        self.catalog.close()
        if self.server:
            self.server.close()

    def refresh(self) -> None:
        """Catches up with what others have written to the server, or with an index built in its place."""
        # SQLite would go on reading a deleted file for as long as it is open.
        if self.catalog.is_outdated:
            chroma.release(self.catalog)
            # Another thread may still be reading the old catalog, which closes once it is let go.
            self.catalog = Catalog(self.catalog.folder, movable=not self.server)
        if self.server:
            _copy(self.server, self.catalog)

    def nearest(self, vector: Floats, count: int) -> list[str] | None:
        """The ids of Chroma's nearest records, or None if it cannot answer now."""
        if self.server:
            return self.server.nearest(vector, count)
        return chroma.nearest(self.catalog, vector, count)

    @property
    def is_scrubbed(self) -> bool:
        """Whether the last writer left nothing to erase."""
        return not (self.catalog.get("unscrubbed") or self.catalog.get("uncompacted"))

    @contextmanager
    def writing(self, timeout: float | None, *, publishes: bool = True) -> Iterator[None]:
        """Holds the write lock. At the end, erases deleted keywords and updates the Chroma collection.

        Without `publishes`, the collection is updated only to take deleted files out of it.
        """
        with holding(self.catalog.folder, WRITING, timeout):
            self.refresh()
            self.catalog.record_move()
            yield
            is_wanted = publishes or (not self.is_scrubbed and chroma.exists(self.catalog))
            with _postponed_on_failure():
                self.catalog.scrub()
            if not (is_wanted and self._needs_publishing()):
                return
            if chroma.runs_in_this_process():
                with _postponed_on_failure():
                    chroma.publish(self.catalog)
                return
        with _postponed_on_failure():
            publish_in_new_process(self.catalog.folder)

    def publish(self, timeout: float | None) -> None:
        """Updates the Chroma collection, and erases what a writer has left. Else it takes no lock."""
        if self._needs_publishing() or not self.is_scrubbed:
            with self.writing(timeout):
                pass

    def check_dimensions(self, vectors: Iterable[Floats]) -> None:
        """Refuses vectors of another length than the index's."""
        recorded = self.catalog.get("dimensions")
        for vector in vectors:
            if recorded and len(vector) != recorded:
                raise EmbedderError(
                    f"the embedder gives {len(vector)} dimensions, and the index has {recorded}"
                )

    def get(self, name: str) -> Any:
        return self.catalog.get(name)

    def set(self, name: str, value: object) -> None:
        self._change(lambda place: place.set(name, value))

    def records(self) -> list[FileRecord]:
        return list(self.catalog.files().values())

    def failures(self) -> dict[str, str]:
        return self.catalog.failures()

    def known_vectors(self, texts: Iterable[str], earlier: FileRecord | None) -> TextVectors:
        return self.catalog.known_vectors(texts)

    def document(self, record: FileRecord) -> bytes | None:
        """A server's documents are not copied, but fetched when they are needed."""
        return self.catalog.document(record) or (self.server.document(record) if self.server else None)

    def pdf(self, record: FileRecord) -> bytes:
        """The PDF that was indexed, from those that are kept or from the file's path, or a `LoadError`."""
        try:
            data = read_bytes(self.catalog.kept_file(record) or record.path)
        except LoadError as error:
            raise type(error)(record.path, error.cause) from None
        if not has_digest(data, record.digest):
            raise ChangedFileError(record.path, "changed since it was indexed; index it again")
        return data

    def put(self, file: StoredFile) -> None:
        self.check_dimensions(file.vectors.values())
        self._change(lambda place: place.put(file))

    def restamp(self, records: Sequence[FileRecord]) -> None:
        self._change(lambda place: place.restamp(records))

    def fail(self, path: str, cause: str) -> None:
        self._change(lambda place: place.fail(path, cause))

    def delete(self, paths: Sequence[str]) -> None:
        self._change(lambda place: place.delete(paths))

    def erase(self, paths: Sequence[str], folders_left: Mapping[str, object]) -> None:
        """As `delete`, and by the end of `writing` none of their bytes are left in the folder."""
        forgets_folders = len(folders_left) < len(folders_of(self))
        if not (paths or forgets_folders):
            return
        if not (self.server or chroma.runs_in_this_process()):
            chroma.discard(self.catalog)
        self.catalog.set("uncompacted", True)
        if forgets_folders:
            self.set(FOLDERS, folders_left)
        self.delete(paths)

    def _change(self, change: Callable[[Server | Catalog], None]) -> None:
        """A server's copy that cannot be written now catches up at the next `refresh`."""
        change(self.server or self.catalog)
        if self.server:
            with _postponed_on_failure():
                change(self.catalog)

    def _needs_publishing(self) -> bool:
        return not self.server and chroma.needs_publishing(self.catalog)


@contextmanager
def _postponed_on_failure() -> Iterator[None]:
    """For tidying up after a change, which stands even if the disk is too full for that."""
    try:
        yield
    except StorageError as error:
        logging.getLogger("pincite").warning(
            "%s. The change is made, but traces of removed files may stay until the next sync", error
        )


def _copy(server: Server, catalog: Catalog) -> None:
    """Makes the catalog hold what the server does, fetching only the files that differ."""
    generation = server.get("generation")
    if generation == catalog.get("copied"):
        return
    with catalog.transaction(write=True):
        copied = {record.path: record for record in catalog.files().values()}
        if _embedder_of(server) != _embedder_of(catalog):  # it was built anew, so no vector is of use
            catalog.delete(list(copied))
            catalog.set("dimensions", None)
            copied = {}
        for name in (SETTINGS, EMBEDDER_REVISION, FOLDERS):
            catalog.set(name, server.get(name))
        for record in server.records():
            old = copied.pop(record.path, None)
            if not old or old.key != record.key:
                if file := server.read(record):
                    catalog.put(replace(file, pdf=server.pdf(record)))
                elif old and old.metadata != record.metadata:  # it must not go on passing the old filters
                    copied[old.path] = old
            elif old.stamp != record.stamp:
                catalog.restamp([record])
        catalog.delete(list(copied))
        catalog.replace_failures(server.failures())
        catalog.set("copied", generation)
    with _postponed_on_failure():
        catalog.scrub()


def _embedder_of(place: Server | Catalog) -> object:
    return (place.get(SETTINGS) or {}).get("embedder")

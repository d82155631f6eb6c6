"""Chroma: the embedded collection beside a catalog, or a server's. Only this module imports it."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from more_itertools import chunked

from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.records import FileRecord
from pincite.loader.model.errors import PinciteError
from pincite.loader.pdf.source import printable

FOLDER_NAME = "vectors.chroma"
COLLECTION = "pincite"
BATCH = 1000
_WRITING = "writing"

# Chroma keeps one engine a folder in each process, and that engine never sees another process's writes.
# So the open ones are kept here, with the generation they were opened at.
_open: dict[Path, tuple[str, Any, Any]] = {}
_opening = threading.RLock()


def publish(catalog: Catalog) -> None:
    """Brings the embedded collection in line with the catalog. The caller holds the write lock.

    Chroma has no transactions, so a collection whose last writer did not finish is built anew.
    """
    generation = catalog.get("generation")
    if is_published(catalog) or not catalog.get("dimensions"):
        return
    folder = catalog.folder / FOLDER_NAME
    is_suspect = catalog.get("published") == _WRITING or not folder.is_dir()
    stored = {} if is_suspect else dict(catalog.query("SELECT * FROM published"))
    files = {record.key: (file_id, record) for file_id, record in catalog.files().items()}
    catalog.set("published", _WRITING)
    release(catalog)
    with reporting(folder):
        if is_suspect:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        with _embedded_client(folder) as client:
            collection = open_collection(client, COLLECTION)
            stale = [id for key in stored.keys() - files.keys() for id in record_ids(key, stored[key])]
            for ids in chunked(stale, BATCH):
                collection.delete(ids=ids)
            new = [files[key] for key in files if key not in stored]
            for batch in chunked(_records(catalog, new), BATCH):
                ids, vectors, metadata = map(list, zip(*batch, strict=True))
                collection.add(ids=ids, embeddings=vectors, metadatas=metadata)
    with catalog.transaction(write=True) as database:
        database.execute("DELETE FROM published")
        database.executemany(
            "INSERT INTO published VALUES (?,?)", [(k, r.chunks) for k, (_, r) in files.items()]
        )
        catalog.set("published", generation)


def is_published(catalog: Catalog) -> bool:
    is_there = (catalog.folder / FOLDER_NAME).is_dir() and not catalog.has_moved
    return is_there and bool(catalog.get("published") == catalog.get("generation"))


def nearest(catalog: Catalog, vector: Floats, count: int) -> list[str] | None:
    """The ids of the nearest records, or None while the collection is behind the catalog.

    The caller's transaction keeps any writer from starting meanwhile.
    """
    if not is_published(catalog):
        return None
    generation, folder = catalog.get("generation"), catalog.folder / FOLDER_NAME
    with _opening, suppress(StorageError), reporting(folder):
        if catalog.folder not in _open or _open[catalog.folder][0] != generation:
            release(catalog)
            client = _embedded_client(folder)
            _open[catalog.folder] = generation, client, open_collection(client, COLLECTION)
        return nearest_in(_open[catalog.folder][2], vector, count)
    return None


def release(catalog: Catalog) -> None:
    with _opening:
        if catalog.folder in _open:
            _open.pop(catalog.folder)[1].close()


def server_client(url: str) -> Any:
    import chromadb

    parts = urlsplit(url)
    is_secure = parts.scheme == "https"
    settings = chromadb.config.Settings(anonymized_telemetry=False)
    return chromadb.HttpClient(
        parts.hostname or "", parts.port or (443 if is_secure else 80), is_secure, None, settings
    )


def open_collection(client: Any, name: str) -> Any:
    return client.get_or_create_collection(
        name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
    )


def nearest_in(collection: Any, vector: Floats, count: int) -> list[str]:
    return list(collection.query([vector], n_results=count, include=[])["ids"][0])


def record_ids(key: str, count: int) -> list[str]:
    return [f"{key}:{ordinal}" for ordinal in range(count)]


@contextmanager
def reporting(where: object) -> Iterator[None]:
    try:
        yield
    except PinciteError:
        raise
    except Exception as error:  # Chroma raises its own errors, its HTTP library's and plain ones
        cause = " ".join(str(error).split()) or type(error).__name__
        raise StorageError(f"{where}: Chroma failed: {cause}") from error


def _embedded_client(folder: Path) -> Any:
    import chromadb

    return chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))


def _records(catalog: Catalog, files: Sequence[tuple[int, FileRecord]]) -> Iterator[tuple[Any, ...]]:
    """The text stays out: the catalog can erase it for good, and Chroma's files cannot."""
    for file_id, record in files:
        source, chunks = printable(record.path), catalog.chunks(file_id, record.path)
        metadata = [{"id": chunk.id, "source": source, "page": chunk.pages[0] - 1} for chunk in chunks]
        yield from zip(record_ids(record.key, record.chunks), catalog.vectors(file_id), metadata, strict=True)

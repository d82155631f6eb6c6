"""The embedded Chroma collection beside a catalog. Only this module imports Chroma.

The collection is derived from the catalog and can always be built again, so search works without it. It has
the files that have all their vectors.
"""

import json
import multiprocessing
import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked

from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.forks import fork_safe_lock
from pincite.indexing.storage import chroma_files
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.metadata import under_free_keys
from pincite.indexing.storage.records import FileRecord
from pincite.loader.model.errors import PinciteError
from pincite.loader.model.geometry import location_values
from pincite.loader.pdf.source import printable

FOLDER_NAME = "vectors.chroma"
COLLECTION = "pincite"
COLLECTION_CONFIGURATION = {"hnsw": {"space": "cosine"}}
RECORDS_A_CALL = 1000
OLDEST_SQLITE = (3, 35)
_ENGINE_MODULE = "chromadb.api.rust"  # Chroma imports it when its first embedded client starts
# The graph is saved at every call, so that no later client has to replay a log, which holds deleted vectors.
_LOCAL_CONFIGURATION = {"hnsw": {"space": "cosine", "sync_threshold": 2, "batch_size": 2}}
_ERASING_COST = 4  # to erase a record and reuse its node takes about as long as to add this many


class _OpenCollection(NamedTuple):
    generation: str
    client: Any
    collection: Any


# Chroma keeps one engine a folder in each process, and that engine never sees another process's writes.
# So the open ones are kept here, by the index's folder, with the generation they were opened at.
_open: dict[Path, _OpenCollection] = {}
_opening = fork_safe_lock()

# A forked child has the state of its parent's engine without its threads, and would hang on any use of it.
_has_dead_engine = _ENGINE_MODULE in sys.modules and multiprocessing.parent_process() is not None


def _note_fork() -> None:
    global _has_dead_engine
    _has_dead_engine = _ENGINE_MODULE in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def needs_publishing(catalog: Catalog) -> bool:
    """Whether the collection is behind the catalog, in a Python that can run Chroma at all."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE or not catalog.get("dimensions"):
        return False
    return not (_has_latest_generation(catalog) and _is_intact(catalog))


def exists(catalog: Catalog) -> bool:
    return (catalog.folder / FOLDER_NAME).is_dir()


def runs_in_this_process() -> bool:
    return sqlite3.sqlite_version_info >= OLDEST_SQLITE and not _has_dead_engine and _can_be_imported()


def publish(catalog: Catalog) -> None:
    """Brings the collection in line with the catalog, or else deletes it. The caller holds the write lock."""
    files = {file_id: record for file_id, record in catalog.files().items() if not record.missing_vectors}
    published = dict(catalog.query("SELECT key, chunks FROM published"))
    kept = sum(published.get(record.key, 0) for record in files.values())
    is_quicker_anew = (sum(published.values()) - kept) * _ERASING_COST > kept
    if _is_intact(catalog) and not is_quicker_anew:
        with suppress(StorageError):
            _write(catalog, files, published)
            return
    discard(catalog)
    try:
        _write(catalog, files, {})
    except StorageError:
        discard(catalog)  # half of it is of no use, and may be what fills the disk
        raise


def discard(catalog: Catalog) -> None:
    """Deletes the collection, which the next writer that can run Chroma builds again."""
    release(catalog)
    with _reporting(catalog.folder / FOLDER_NAME), suppress(FileNotFoundError):
        shutil.rmtree(catalog.folder / FOLDER_NAME)


def nearest(catalog: Catalog, vector: Floats, count: int) -> list[str] | None:
    """The ids of the `count` nearest records, or None if the collection cannot answer now.

    The caller's transaction keeps any writer from starting meanwhile.
    """
    if not (_has_latest_generation(catalog) and runs_in_this_process()):
        return None
    generation, folder = catalog.get("generation"), catalog.folder / FOLDER_NAME
    with _opening, suppress(StorageError), _reporting(folder):
        if catalog.folder not in _open or _open[catalog.folder].generation != generation:
            release(catalog)
            client = _client(folder)
            _open[catalog.folder] = _OpenCollection(generation, client, _collection(client))
        found = _open[catalog.folder].collection.query([vector], n_results=count, include=[])
        return list(found["ids"][0])
    return None


def release(catalog: Catalog) -> None:
    """Closes the collection, if this process has it open for searching."""
    with _opening:
        if catalog.folder in _open and not _has_dead_engine:
            _open.pop(catalog.folder).client.close()


def record_ids(key: str, count: int) -> list[str]:
    """The ids of the records of the file version with this key, here and on a server."""
    return [f"{key}:{ordinal}" for ordinal in range(count)]


def _has_latest_generation(catalog: Catalog) -> bool:
    is_there = exists(catalog) and not catalog.has_moved
    return is_there and bool(catalog.get("published") == catalog.get("generation"))


def _is_intact(catalog: Catalog) -> bool:
    """Whether the last write finished, and no file has been emptied or lost since.

    Release 0.1.0 left no such receipt, so its collections, which have no boxes, are built anew too.
    """
    receipt = catalog.get("receipt")
    if not receipt or receipt["generation"] != catalog.get("published"):
        return False
    return bool(_size(catalog.folder / FOLDER_NAME) >= receipt["bytes"])


def _write(catalog: Catalog, files: dict[int, FileRecord], published: dict[str, int]) -> None:
    """Adds and deletes records. `published` has the number of records of each file version that is there."""
    generation, folder = catalog.get("generation"), catalog.folder / FOLDER_NAME
    counts = {record.key: record.chunks for record in files.values()}
    stale = [id for key in published.keys() - counts.keys() for id in record_ids(key, published[key])]
    new = [(file_id, record) for file_id, record in files.items() if record.key not in published]
    catalog.set("published", "writing")  # Chroma has no transactions, so a write that breaks off must show
    release(catalog)
    with _reporting(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
        with _client(folder) as client:
            collection = _collection(client)
            if collection.count() != sum(published.values()):
                raise StorageError(f"{folder}: Chroma has other records than were written to it")
            for ids in chunked(stale, RECORDS_A_CALL):
                # A deleted node stays in the graph, so its vector is overwritten first.
                noise = np.random.default_rng().normal(size=(len(ids), catalog.get("dimensions")))
                collection.update(ids=ids, embeddings=noise)
                collection.delete(ids=ids)
            for batch in chunked(_records(catalog, new), RECORDS_A_CALL):
                ids, vectors, metadata = map(list, zip(*batch, strict=True))
                collection.add(ids=ids, embeddings=vectors, metadatas=metadata)
        chroma_files.blank_unused_nodes(folder)
        if stale:
            chroma_files.compact(folder)
    with catalog.transaction(write=True) as database:
        database.execute("DELETE FROM published")
        database.executemany("INSERT INTO published VALUES (?,?)", counts.items())
        catalog.set("published", generation)
        catalog.set("receipt", {"generation": generation, "bytes": _size(folder)})


def _records(catalog: Catalog, files: Sequence[tuple[int, FileRecord]]) -> Iterator[tuple[Any, ...]]:
    """Each chunk's id, vector and metadata. The text stays out, as Chroma cannot erase it for good."""
    for file_id, record in files:
        metadata = [
            under_free_keys(record.metadata)
            | {
                "id": chunk.id,
                "source": printable(record.path),
                "page": chunk.pages[0] - 1,
                "locations": json.dumps(location_values(chunk.locations)),
            }
            for chunk in catalog.chunks(file_id, record)
        ]
        yield from zip(record_ids(record.key, record.chunks), catalog.vectors(file_id), metadata, strict=True)


def _size(folder: Path) -> int:
    """The bytes of Chroma's database and vector files, which only a writer makes smaller."""
    with suppress(OSError):
        return sum(file.stat().st_size for file in [folder / "chroma.sqlite3", *folder.glob("*/*.bin")])
    return 0


@cache
def _can_be_imported() -> bool:
    """Chroma's import fails on an old SQLite, and on a `.env` file or a variable that it cannot parse."""
    try:
        import chromadb  # noqa: F401
    except Exception:
        return False
    return True


def _client(folder: Path) -> Any:
    import chromadb

    # Unlike Settings(), this reads neither `.env` nor CHROMA_* variables, which could name a server.
    settings = chromadb.config.Settings.model_construct(anonymized_telemetry=False)
    try:
        return chromadb.PersistentClient(folder, settings)
    except Exception:
        # Chroma keeps an engine that failed to start, and drops it only when the next client fails on it.
        with suppress(Exception):
            return chromadb.PersistentClient(folder, settings)
        raise


def _collection(client: Any) -> Any:
    return client.get_or_create_collection(
        COLLECTION, configuration=_LOCAL_CONFIGURATION, embedding_function=None
    )


@contextmanager
def _reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except PinciteError:
        raise
    except Exception as error:  # Chroma raises its own errors and plain ones
        cause = " ".join(str(error).split()) or type(error).__name__
        raise StorageError(f"{folder}: Chroma failed: {cause}") from error

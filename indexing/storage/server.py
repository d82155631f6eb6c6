"""An index on a Chroma server, which any number of machines can write to and read.

Chunks go to one collection, under ids that name their file's version. One record in a second collection says
which version of a file counts, so a file changes in one step. Each reader keeps a catalog as its copy.
"""

import json
import secrets
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from more_itertools import chunked
from platformdirs import user_cache_path

from pincite.chunking.model import digest
from pincite.indexing.arrays import Floats
from pincite.indexing.storage import chroma, schema
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.records import FORMAT_VERSION, Entry, FileRecord, check_format
from pincite.loader.pdf.source import printable

_NO_VECTOR = [1.0]  # Chroma wants one for every record


def is_url(location: object) -> bool:
    return isinstance(location, str) and location.startswith(("http://", "https://"))


def copy_folder(url: str) -> Path:
    """Where this user's copy of a server's index is kept."""
    return user_cache_path("pincite", appauthor=False) / digest(url.rstrip("/"))


class Server:
    """`http://host:port`, or `http://host:port/name` for a collection other than "pincite"."""

    def __init__(self, url: str) -> None:
        self.url = url
        name = urlsplit(url).path.strip("/") or chroma.COLLECTION
        with chroma.reporting(url):
            self._client = chroma.server_client(url)
            self._chunks = chroma.open_collection(self._client, name)
            self._files = chroma.open_collection(self._client, f"{name}-files")
        check_format(self.get("format") or 0, url)

    def close(self) -> None:
        self._client.close()

    def get(self, name: str) -> Any:
        with chroma.reporting(self.url):
            documents = self._files.get([name], include=["documents"])["documents"]
        return json.loads(documents[0]) if documents else None

    def set(self, name: str, value: object) -> None:
        """Sets a value, and in the same step tells readers that something has changed."""
        values = {name: value, "format": FORMAT_VERSION, "generation": secrets.token_hex(8)}
        with chroma.reporting(self.url):
            documents = [json.dumps(value) for value in values.values()]
            self._files.upsert(list(values), [_NO_VECTOR] * len(values), documents=documents)

    def files(self) -> list[FileRecord]:
        records: list[FileRecord] = []
        with chroma.reporting(self.url):
            ids = [id for id in self._files.get(include=[])["ids"] if id.startswith("file:")]
            for batch in chunked(ids, chroma.BATCH):
                documents = self._files.get(batch, include=["documents"])["documents"]
                records += [FileRecord(**json.loads(document)) for document in documents]
        return records

    def put(self, entry: Entry) -> None:
        """Adds a file, in place of any other version of it. To do so twice changes nothing."""
        record = entry.record
        if self.get(_file_id(record.path)) is None:
            self._commit(FileRecord(record.path))  # so that the next sync knows of a write that broke off
        ids = chroma.record_ids(record.key, record.chunks)
        shared = {
            "source": printable(record.path),
            "file": _file_id(record.path),
            "version": record.key,
        }
        metadata = [
            shared | {"page": chunk.pages[0] - 1, "chunk": schema.encode_chunk(chunk)}
            for chunk in entry.chunks
        ]
        vectors = entry.vectors if entry.vectors.size else np.ones((len(ids), 1), np.float32)
        texts = [chunk.text for chunk in entry.chunks]
        with chroma.reporting(self.url):
            for batch in chunked(zip(ids, vectors, metadata, texts, strict=True), chroma.BATCH):
                self._chunks.upsert(*map(list, zip(*batch, strict=True)))
        self._commit(replace(record, stamp=""))
        self.restamp(record)

    def restamp(self, record: FileRecord) -> None:
        """Drops the file's other versions. Its stamp comes last, so a sync that broke off comes back here."""
        with chroma.reporting(self.url):
            others = [{"file": _file_id(record.path)}, {"version": {"$ne": record.key}}]
            self._chunks.delete(where={"$and": others})
        self._commit(record)

    def delete(self, path: str) -> None:
        self._commit(FileRecord(path))
        with chroma.reporting(self.url):
            self._chunks.delete(where={"file": _file_id(path)})
            self._files.delete([_file_id(path)])
        self.set("format", FORMAT_VERSION)

    def nearest(self, vector: Floats, count: int) -> list[str]:
        with chroma.reporting(self.url):
            return chroma.nearest_in(self._chunks, vector, count)

    def copy_to(self, catalog: Catalog) -> None:
        """Brings a reader's catalog up to date."""
        generation = self.get("generation")
        if generation == catalog.get("copied"):
            return
        with catalog.transaction(write=True):
            catalog.set("settings", self.get("settings"))
            copied = {record.path: record for record in catalog.files().values()}
            for record in self.files():
                old = copied.pop(record.path, None)
                if old and old.key == record.key:
                    catalog.restamp([record] if old.stamp != record.stamp else [])
                elif entry := self.read(record):
                    catalog.put(entry)
            for path in copied:
                catalog.delete(path)
            catalog.scrub()
            catalog.set("copied", generation)

    def read(self, record: FileRecord) -> Entry | None:
        """None if another writer has replaced this version meanwhile."""
        ids = chroma.record_ids(record.key, record.chunks)
        found: dict[str, tuple[dict[str, Any], Floats]] = {}
        with chroma.reporting(self.url):
            for batch in chunked(ids, chroma.BATCH):
                part = self._chunks.get(batch, include=["embeddings", "metadatas"])
                stored = zip(part["metadatas"], part["embeddings"], strict=True)
                found.update(zip(part["ids"], stored, strict=True))
        if len(found) < len(ids):
            return None
        chunks = [schema.decode_chunk(found[id][0]["chunk"], record.path) for id in ids]
        vectors = np.array([found[id][1] for id in ids], np.float32)
        return Entry(record, chunks, vectors if vectors.size > len(ids) else vectors[:0])

    def _commit(self, record: FileRecord) -> None:
        self.set(_file_id(record.path), asdict(record))


def _file_id(path: str) -> str:
    return f"file:{digest(path)}"

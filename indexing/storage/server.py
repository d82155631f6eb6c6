"""An index on a Chroma server, which any number of machines can write to and read.

Chunks go to one collection, under ids that name their file's version. A second collection holds JSON values,
and among them one record a file that says which version counts, so a file changes in one step. A third holds
stored documents, kept PDFs, and the chunks of a file that has one too long for a metadata value.
"""

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pincite.chunking.model import digest
from pincite.indexing.arrays import Floats, TextVectors
from pincite.indexing.storage import schema
from pincite.indexing.storage.chroma import record_ids
from pincite.indexing.storage.metadata import under_free_keys
from pincite.indexing.storage.records import FORMAT_VERSION, FileRecord, Stamp, StoredFile, check_format
from pincite.indexing.storage.server_address import ServerAddress
from pincite.indexing.storage.server_api import ChromaApi, RemoteCollection, is_storable, storable_part
from pincite.indexing.storage.server_blobs import Blobs
from pincite.loader.pdf.source import printable

_NO_VECTOR = [1.0]  # Chroma wants one for every record
_FILE, _FAILURE = "file:", "failure:"


class Server:
    """A `Sink` on a Chroma server. Nothing is created there before the first write."""

    def __init__(self, address: ServerAddress) -> None:
        self._api = ChromaApi(address)
        self._chunks = RemoteCollection(self._api, address.collection)
        self._values = RemoteCollection(self._api, f"{address.collection}-files")
        self._blobs = Blobs(RemoteCollection(self._api, f"{address.collection}-blobs"))
        self.format = self.get("format") or 0  # 0 if there was no index
        check_format(self.format, address.url)

    def close(self) -> None:
        self._api.close()

    def get(self, name: str) -> Any:
        found = self._values.get([name], "documents")
        return json.loads(found[name][0]) if found else None

    def set(self, name: str, value: object) -> None:
        """Sets a value, and in the same step tells readers that something has changed."""
        values = {name: value, "format": FORMAT_VERSION, "generation": secrets.token_hex(8)}
        documents = [json.dumps(value) for value in values.values()]
        self._values.upsert(ids=list(values), embeddings=[_NO_VECTOR] * len(values), documents=documents)

    def records(self) -> list[FileRecord]:
        return [FileRecord.from_stored(stored) for stored in self._values_named(_FILE)]

    def failures(self) -> dict[str, str]:
        return {stored["path"]: stored["cause"] for stored in self._values_named(_FAILURE)}

    def known_vectors(self, texts: Iterable[str], earlier: FileRecord | None) -> TextVectors:
        file = earlier and self.read(earlier)
        return file.vectors if file else {}

    def document(self, record: FileRecord) -> bytes | None:
        return self._blobs.get(record, "document")

    def pdf(self, record: FileRecord) -> bytes | None:
        return self._blobs.get(record, "pdf") if record.is_added else None

    def put(self, file: StoredFile) -> None:
        record, file_id = file.record, _FILE + digest(file.record.path)
        unfinished = record.stamp._replace(version="")  # no file has it, so the next sync comes back here
        if self.get(file_id) is None:
            self._commit(record.placeholder(unfinished))
        owner = {"file": file_id, "version": record.key}
        if file.document:
            self._blobs.put(record, "document", file.document, owner)
        if file.pdf and record.is_added:
            self._blobs.put(record, "pdf", file.pdf, owner)
        encoded = [schema.encode_chunk(chunk) for chunk in file.chunks]
        if not all(map(is_storable, encoded)):
            self._blobs.put(record, "chunks", "\n".join(encoded).encode(), owner)
        shared = owner | {"source": printable(record.path)} | under_free_keys(record.metadata)
        self._chunks.upsert(
            ids=record_ids(record.key, record.chunks),
            embeddings=[vector.tolist() for vector in file.chunk_vectors] or [_NO_VECTOR] * record.chunks,
            metadatas=[
                storable_part({"page": chunk.pages[0] - 1, "chunk": data} | shared)
                for chunk, data in zip(file.chunks, encoded, strict=True)
            ],
            documents=[chunk.text for chunk in file.chunks],
        )
        self._commit(replace(record, stamp=unfinished))
        self.restamp([record])

    def restamp(self, records: Sequence[FileRecord]) -> None:
        """Also drops each file's other versions, which a write that broke off may have left."""
        for record in records:
            name = digest(record.path)
            others = {"$and": [{"file": _FILE + name}, {"version": {"$ne": record.key}}]}
            self._chunks.delete(where=others)
            self._blobs.delete(others)
            self._values.delete(ids=[_FAILURE + name])
            self._commit(record)

    def fail(self, path: str, cause: str) -> None:
        name, failure = _FAILURE + digest(path), {"path": path, "cause": printable(cause)}
        if self.get(name) != failure:  # or every retry would make every reader catch up
            self.set(name, failure)

    def delete(self, paths: Sequence[str]) -> None:
        for path in paths:
            name = digest(path)
            if stored := self.get(_FILE + name):
                self._commit(FileRecord.from_stored(stored).placeholder(Stamp()))
            self._chunks.delete(where={"file": _FILE + name})
            self._blobs.delete({"file": _FILE + name})
            self._values.delete(ids=[_FILE + name, _FAILURE + name])
            self.set("format", FORMAT_VERSION)  # for its new generation

    def nearest(self, vector: Floats, count: int) -> list[str]:
        return self._chunks.nearest(vector, count)

    def read(self, record: FileRecord) -> StoredFile | None:
        """The file's chunks and vectors, or None if another writer has replaced this version meanwhile."""
        ids = record_ids(record.key, record.chunks)
        found = self._chunks.get(ids, "metadatas", "embeddings")
        encoded = [found[id][0].get("chunk") for id in ids if id in found]
        if not all(encoded):  # some are too long for a metadata value
            encoded = [line.decode() for line in (self._blobs.get(record, "chunks") or b"").splitlines()]
        if min(len(found), len(encoded)) < len(ids):
            return None
        chunks = [schema.decode_chunk(data, record) for data in encoded]
        vectors = {
            chunk.embed_text: np.array(found[id][1], np.float32)
            for id, chunk in zip(ids, chunks, strict=True)
            if len(found[id][1]) > len(_NO_VECTOR)
        }
        return StoredFile(record, chunks, vectors)

    def _commit(self, record: FileRecord) -> None:
        self.set(_FILE + digest(record.path), record.to_stored())

    def _values_named(self, prefix: str) -> list[Any]:
        return [json.loads(value) for name, value in self._values.documents() if name.startswith(prefix)]

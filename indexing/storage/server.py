"""An index on a Chroma server, which any number of machines can write to and read.

Chunks go to one collection, under ids that name their file's version. A second collection holds JSON values,
and among them one record a file that says which version counts, so a file changes in one step. A third holds
stored documents and kept PDFs.
"""

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pincite.chunking.model import digest
from pincite.indexing.arrays import Floats
from pincite.indexing.storage import schema
from pincite.indexing.storage.chroma import record_ids
from pincite.indexing.storage.metadata import under_free_keys
from pincite.indexing.storage.records import FORMAT_VERSION, FileRecord, Stamp, StoredFile, check_format
from pincite.indexing.storage.server_address import ServerAddress
from pincite.indexing.storage.server_api import ChromaApi, RemoteCollection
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
        check_format(self.get("format") or 0, address.url)

    def close(self) -> None:
        self._api.close()

    def exists(self) -> bool:
        return self._values.exists()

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

    def known_vectors(self, texts: Iterable[str], likely: Sequence[FileRecord]) -> dict[str, Floats]:
        files = filter(None, map(self.read, likely))
        return {text: vector for file in files for text, vector in file.vectors_by_text().items()}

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
        if file.pdf:
            self._blobs.put(record, "pdf", file.pdf, owner)
        shared = under_free_keys(record.metadata) | owner | {"source": printable(record.path)}
        self._chunks.upsert(
            ids=record_ids(record.key, record.chunks),
            embeddings=file.vectors.tolist() if file.vectors.size else [_NO_VECTOR] * record.chunks,
            metadatas=[
                shared | {"page": chunk.pages[0] - 1, "chunk": schema.encode_chunk(chunk)}
                for chunk in file.chunks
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
        if len(found) < len(ids):
            return None
        chunks = [schema.decode_chunk(found[id][0]["chunk"], record) for id in ids]
        vectors = np.array([found[id][1] for id in ids], np.float32)
        has_vectors = vectors.size > len(ids) * len(_NO_VECTOR)
        return StoredFile(record, chunks, vectors if has_vectors else vectors[:0])

    def _commit(self, record: FileRecord) -> None:
        self.set(_FILE + digest(record.path), record.to_stored())

    def _values_named(self, prefix: str) -> list[Any]:
        return [json.loads(value) for name, value in self._values.documents() if name.startswith(prefix)]

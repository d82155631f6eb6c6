"""Chunks as Parquet. Each PDF has one file, with its record in the footer, so it changes in one step."""

import io
import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import fields
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from pincite.chunking import Chunk
from pincite.chunking.model import digest
from pincite.indexing.arrays import TextVectors
from pincite.indexing.errors import StorageError
from pincite.indexing.storage.records import FORMAT_VERSION, FileRecord, StoredFile, check_format
from pincite.indexing.storage.remote import Remote
from pincite.loader.model.geometry import Location
from pincite.loader.pdf.source import printable
from pincite.loader.query.passages import PassageType

_COLUMN_TYPES: dict[object, Any] = {
    str: pa.string(),
    int: pa.int32(),
    list[str]: pa.list_(pa.string()),
    list[PassageType]: pa.list_(pa.string()),
    list[int]: pa.list_(pa.int32()),
    list[Location]: pa.list_(pa.struct({"page": pa.int32(), "bbox": pa.list_(pa.float64())})),
}
# A chunk's fields, its vector, and the user's metadata as JSON.
SCHEMA = pa.schema(
    {one.name: _COLUMN_TYPES[one.type] for one in fields(Chunk) if one.compare}
    | {"vector": pa.list_(pa.float32()), "metadata": pa.string()}
)
_RECORD = b"pincite"
_VALUES = "_pincite.json"  # readers of a dataset pass over names that start with "_" or "."
# The names of a PDF's files, by the hash of its path.
_ROWS, _FAILED, _DOCUMENT = "{}.parquet", "_failed-{}.parquet", "_document-{}"
_FOOTERS_AT_ONCE = 32
_FOOTER_BYTES = 1 << 16


class ParquetFolder:
    """A `Sink`. A PDF whose latest version failed keeps its file, under a name that readers pass over."""

    def __init__(self, folder: Remote) -> None:
        self._folder = folder
        with self._reporting():
            self._system, self._root = folder.open()
            self._system.makedirs(self._root, exist_ok=True)
        version = self.get("format") or 0
        check_format(version, folder.name)
        if 0 < version < FORMAT_VERSION:  # older files are read as they are
            self.set("format", FORMAT_VERSION)

    def close(self) -> None:
        """Nothing stays open."""

    def get(self, name: str) -> Any:
        return self._values().get(name)

    def set(self, name: str, value: object) -> None:
        values = self._values() | {name: value, "format": FORMAT_VERSION}
        self._write(self._path(_VALUES), json.dumps(values).encode())

    def records(self) -> list[FileRecord]:
        return self._records(_ROWS)

    def failures(self) -> dict[str, str]:
        return {record.path: "its latest version failed" for record in self._records(_FAILED)}

    def known_vectors(self, texts: Iterable[str], earlier: FileRecord | None) -> TextVectors:
        file = earlier and self.read(earlier)
        return file.vectors if file else {}

    def document(self, record: FileRecord) -> bytes | None:
        """It is in a file of its own, after the key of the version that it belongs to."""
        key, _, document = self._read(self._path(_DOCUMENT, record.path)).partition(b"\n")
        return document if key == record.key.encode() else None

    def put(self, file: StoredFile) -> None:
        record = file.record
        if file.document:
            self._write(self._path(_DOCUMENT, record.path), f"{record.key}\n".encode() + file.document)
        metadata = json.dumps(record.metadata, ensure_ascii=False)
        rows = [
            chunk.to_dict() | {"source": printable(chunk.source), "vector": vector, "metadata": metadata}
            for chunk, vector in zip_longest(file.chunks, file.chunk_vectors)
        ]
        table = pa.Table.from_pylist(rows, SCHEMA.with_metadata({_RECORD: json.dumps(record.to_stored())}))
        pq.write_table(table, data := io.BytesIO(), compression="zstd")
        self._write(self._path(_ROWS, record.path), data.getvalue())
        self._remove(self._path(_FAILED, record.path))

    def read(self, record: FileRecord) -> StoredFile | None:
        """The file's chunks and vectors, or None if it has been deleted meanwhile."""
        for kind in (_ROWS, _FAILED):
            with self._reporting(), suppress(FileNotFoundError):
                data = self._system.cat_file(self._path(kind, record.path))
                rows = pq.read_table(io.BytesIO(data)).to_pylist()
                vectors = {
                    row["embed_text"]: np.array(row["vector"], np.float32) for row in rows if row["vector"]
                }
                return StoredFile(record, [Chunk.from_dict(row) for row in rows], vectors)
        return None

    def restamp(self, records: Sequence[FileRecord]) -> None:
        for file in filter(None, map(self.read, records)):
            self.put(file)

    def fail(self, path: str, cause: str) -> None:
        with self._reporting(), suppress(FileNotFoundError):
            self._system.mv(self._path(_ROWS, path), self._path(_FAILED, path))

    def delete(self, paths: Sequence[str]) -> None:
        for path in paths:
            for kind in (_DOCUMENT, _ROWS, _FAILED):
                self._remove(self._path(kind, path))

    def _values(self) -> Any:
        return json.loads(self._read(self._path(_VALUES)) or "{}")

    def _record(self, path: str) -> FileRecord | None:
        """None for another program's file, or a damaged one, which is then written anew."""
        with self._system.open(path, "rb", block_size=_FOOTER_BYTES) as file, suppress(pa.ArrowInvalid):
            if record := (pq.read_schema(file).metadata or {}).get(_RECORD):
                return FileRecord.from_stored(json.loads(record))
        return None

    def _records(self, kind: str) -> list[FileRecord]:
        with self._reporting(), ThreadPoolExecutor(_FOOTERS_AT_ONCE) as pool:
            paths = self._system.find(self._root, maxdepth=1)
            wanted = [path for path in paths if fnmatchcase(path.rpartition("/")[2], kind.format("*"))]
            return [record for record in pool.map(self._record, wanted) if record]

    def _path(self, name: str, source: str = "") -> str:
        return f"{self._root}/{name.format(digest(source))}"

    def _read(self, path: str) -> bytes:
        """A file that is not there reads as empty."""
        with self._reporting(), suppress(FileNotFoundError):
            return bytes(self._system.cat_file(path))
        return b""

    def _remove(self, path: str) -> None:
        with self._reporting(), suppress(FileNotFoundError):
            self._system.rm_file(path)

    def _write(self, path: str, data: bytes) -> None:
        partial = f"{self._root}/.{secrets.token_hex(8)}.tmp"
        with self._reporting():
            self._system.pipe_file(partial, data)
            self._system.mv(partial, path)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each file system raises its client library's own
            raise StorageError(f"{self._folder.name}: {self._folder.cause(error)}") from None

"""Chunks as Parquet. Each PDF has one file, with its record in the footer, so it changes in one step."""

import io
import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from pincite.chunking import Chunk
from pincite.chunking.model import digest
from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.storage.records import FORMAT_VERSION, FileRecord, StoredFile, check_format
from pincite.indexing.storage.remote import Remote
from pincite.loader.pdf.source import printable

_TEXTS = pa.list_(pa.string())
_LOCATIONS = pa.list_(pa.struct({"page": pa.int32(), "bbox": pa.list_(pa.float64())}))
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "source": pa.string(),
        "title": pa.string(),
        "headings": _TEXTS,
        "text": pa.string(),
        "embed_text": pa.string(),
        "tokens": pa.int32(),
        "pages": pa.list_(pa.int32()),
        "page_labels": _TEXTS,
        "locations": _LOCATIONS,
        "types": _TEXTS,
        "subheadings": _TEXTS,
        "figures": _LOCATIONS,
        "repeated": pa.int32(),
        "header_length": pa.int32(),
        "header_boxes": pa.int32(),
        "line_types": _TEXTS,
        "unsure": pa.string(),
        "digest": pa.string(),
        "vector": pa.list_(pa.float32()),
        "metadata": pa.string(),  # the user's, as JSON
    }
)
_RECORD = b"pincite"
_VALUES = "_pincite.json"  # readers of a dataset pass over names that start with "_" or "."
_FAILED = "_failed-"
_DOCUMENT = "_document-"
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
        self._write(f"{self._root}/{_VALUES}", json.dumps(values).encode())

    def records(self) -> list[FileRecord]:
        return self._records("*.parquet")

    def failures(self) -> dict[str, str]:
        return {record.path: "its latest version failed" for record in self._records(f"{_FAILED}*.parquet")}

    def known_vectors(self, texts: Iterable[str], earlier: FileRecord | None) -> dict[str, Floats]:
        file = earlier and self.read(earlier)
        return file.vectors if file else {}

    def document(self, record: FileRecord) -> bytes | None:
        """It is in a file of its own, after the key of the version that it belongs to."""
        with self._reporting(), suppress(FileNotFoundError):
            key, _, document = bytes(self._system.cat_file(self._document_path(record.path))).partition(b"\n")
            return document if key == record.key.encode() else None
        return None

    def put(self, file: StoredFile) -> None:
        if file.document:
            self._write(
                self._document_path(file.record.path), f"{file.record.key}\n".encode() + file.document
            )
        metadata = json.dumps(file.record.metadata, ensure_ascii=False)
        rows = [
            chunk.to_dict() | {"source": printable(chunk.source), "vector": vector, "metadata": metadata}
            for chunk, vector in zip_longest(file.chunks, file.chunk_vectors)
        ]
        table = pa.Table.from_pylist(
            rows, SCHEMA.with_metadata({_RECORD: json.dumps(file.record.to_stored())})
        )
        pq.write_table(table, data := io.BytesIO(), compression="zstd")
        self._write(self._path(file.record.path), data.getvalue())
        self._remove(self._path(file.record.path, is_failed=True))

    def read(self, record: FileRecord) -> StoredFile | None:
        """The file's chunks and vectors, or None if it has been deleted meanwhile."""
        for is_failed in (False, True):
            with self._reporting(), suppress(FileNotFoundError):
                data = self._system.cat_file(self._path(record.path, is_failed=is_failed))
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
            self._system.mv(self._path(path), self._path(path, is_failed=True))

    def delete(self, paths: Sequence[str]) -> None:
        for path in paths:
            self._remove(self._document_path(path))
            self._remove(self._path(path))
            self._remove(self._path(path, is_failed=True))

    def _values(self) -> dict[str, Any]:
        with self._reporting(), suppress(FileNotFoundError):
            return dict(json.loads(self._system.cat_file(f"{self._root}/{_VALUES}")))
        return {}

    def _record(self, path: str) -> FileRecord | None:
        """None for another program's file, or a damaged one, which is then written anew."""
        with self._system.open(path, "rb", block_size=_FOOTER_BYTES) as file, suppress(pa.ArrowInvalid):
            if record := (pq.read_schema(file).metadata or {}).get(_RECORD):
                return FileRecord.from_stored(json.loads(record))
        return None

    def _records(self, pattern: str) -> list[FileRecord]:
        with self._reporting(), ThreadPoolExecutor(_FOOTERS_AT_ONCE) as pool:
            paths = self._system.find(self._root, maxdepth=1)
            wanted = [path for path in paths if fnmatchcase(path.rpartition("/")[2], pattern)]
            return [record for record in pool.map(self._record, wanted) if record]

    def _path(self, source: str, *, is_failed: bool = False) -> str:
        return f"{self._root}/{_FAILED if is_failed else ''}{digest(source)}.parquet"

    def _document_path(self, source: str) -> str:
        return f"{self._root}/{_DOCUMENT}{digest(source)}"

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

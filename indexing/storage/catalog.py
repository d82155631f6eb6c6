"""The SQLite file that holds all of an index: settings, files, documents, chunks, keywords and vectors."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import first

from pincite.chunking import Chunk
from pincite.indexing.arrays import Floats, TextVectors
from pincite.indexing.errors import StorageError
from pincite.indexing.forks import fork_safe_lock
from pincite.indexing.storage import schema
from pincite.indexing.storage.kept import KeptPdfs
from pincite.indexing.storage.migration import connect, up_to_date
from pincite.indexing.storage.records import VECTOR_TYPE, FileRecord, StoredFile
from pincite.indexing.storage.sink import FOLDERS
from pincite.loader.formats.names import suffix_of
from pincite.loader.pdf.source import printable

FILE_NAME = "pincite.sqlite3"


class Catalog:
    """A PDF's rows change in one transaction, and nested transactions join the outer one.

    Threads may share a catalog. A `movable` one follows its PDFs when its folder is moved along with them.
    """

    def __init__(self, folder: Path, *, movable: bool = True) -> None:
        self.folder = folder
        self.kept = KeptPdfs(folder)
        self._movable = movable
        self._lock = fork_safe_lock(is_outer=True)
        with self._reporting():
            if not (file := folder / FILE_NAME).exists():
                _create_private(folder)
            self._opened, original = file.stat(), connect(file)
            self._database = up_to_date(original, folder)
            self._is_copy = self._database is not original

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @property
    def is_outdated(self) -> bool:
        """Whether the file was replaced, or was read through a copy and has changed since."""
        with suppress(OSError):
            now = (self.folder / FILE_NAME).stat()
            is_written = now.st_mtime_ns != self._opened.st_mtime_ns
            return now.st_ino != self._opened.st_ino or (self._is_copy and is_written)
        return False

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Commits at its end, or rolls back on an error. Meanwhile no other thread uses the catalog."""
        with self._lock, self._reporting():
            if self._database.in_transaction:
                yield self._database
                return
            self._database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self._database:
                yield self._database

    def query(self, statement: str, *values: object) -> list[Any]:
        with self.transaction() as database:
            return database.execute(statement, values).fetchall()

    def get(self, name: str) -> Any:
        """The JSON value of that name, or None. `schema` lists the names."""
        rows = self.query("SELECT value FROM meta WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set(self, name: str, value: object) -> None:
        self.query("REPLACE INTO meta VALUES (?, ?)", name, json.dumps(value))

    def note_change(self) -> None:
        """Starts a new generation, which tells readers that their snapshots are out of date."""
        self.set("generation", secrets.token_hex(8))

    def files(self) -> dict[int, FileRecord]:
        """The records by id, in order of path."""
        return self._records("ORDER BY path")

    def record(self, path: str) -> FileRecord | None:
        return first(self._records("WHERE path = ?", os.fsencode(path)).values(), None)

    def document(self, record: FileRecord) -> bytes | None:
        """The stored document of this version of a file, if there is one."""
        with self.transaction():
            for file_id, stored in self._records("WHERE digest = ?", record.digest).items():
                if stored.key == record.key:
                    rows = self.query("SELECT document FROM documents WHERE file = ?", file_id)
                    return rows[0][0] if rows else None
        return None

    def failures(self) -> dict[str, str]:
        """The paths whose latest version could not be loaded, each with the cause."""
        with self.transaction():
            old_home, rows = self._old_home(), self.query("SELECT path, cause FROM failures")
        return {self._follow(os.fsdecode(path), old_home): cause for path, cause in rows}

    def chunks(
        self, file_id: int, record: FileRecord, start: int = 0, last: int | None = None
    ) -> list[Chunk]:
        """A file's chunks numbered `start` to `last`, from 0."""
        low, high = schema.row_range(file_id)
        bounds = low + start, high if last is None else min(high, low + last)
        rows = self.query("SELECT data FROM chunks WHERE id BETWEEN ? AND ?", *bounds)
        chunks = [schema.decode_chunk(data, record) for (data,) in rows]
        file = self.kept_file(record)
        for chunk in chunks:
            chunk.file = file
        return chunks

    def kept_file(self, record: FileRecord) -> str:
        """The path of an added or converted file's PDF. It is empty for a synced PDF, which has its own."""
        path = self.kept.path(record.digest)
        return str(path) if record.is_added or (suffix_of(record.path) != "pdf" and path.is_file()) else ""

    def vectors(self, file_id: int) -> Floats:
        return self._vectors(
            "SELECT vector FROM vectors WHERE id BETWEEN ? AND ?", *schema.row_range(file_id)
        )

    def vectors_at(self, row_ids: list[int]) -> Floats:
        statement = (
            "SELECT vector FROM json_each(?) AS wanted CROSS JOIN vectors ON vectors.id = wanted.value"
        )
        return self._vectors(statement, json.dumps(row_ids))

    def known_vectors(self, texts: Iterable[str]) -> TextVectors:
        """The vectors of those texts that any file already has."""
        with self.transaction():
            found = {text: self._stored_vector(schema.text_digest(text)) for text in texts}
        return {
            text: np.frombuffer(one, VECTOR_TYPE).astype(np.float32) for text, one in found.items() if one
        }

    def put(self, file: StoredFile) -> None:
        """Adds a file, in place of any other version of it.

        One that comes with `missing_vectors` gets those that the catalog has for the same texts.
        """
        record, rows = file.record, file.rows or schema.catalog_rows(file.record, file.chunks)
        with self.transaction(write=True) as database:
            if record.missing_vectors:
                vectors = [self._stored_vector(text_digest) for _, text_digest, _ in rows.chunks]
                record = replace(record, missing_vectors=vectors.count(None))
            else:
                vectors = [vector.astype(VECTOR_TYPE).tobytes() for vector in file.chunk_vectors]
            self.delete([record.path])
            stored = record.to_stored() | {"path": os.fsencode(record.path)}
            stored["metadata"] = json.dumps(record.metadata)
            names = ", ".join(f":{column}" for column in schema.FILE_COLUMNS)
            file_id = database.execute(f"INSERT INTO files VALUES (NULL, {names})", stored).lastrowid or 0
            embedded = (row for row in schema.numbered(zip(vectors), file_id) if row[1])
            database.executemany("INSERT INTO vectors VALUES (?,?)", embedded)
            database.executemany("INSERT INTO chunks VALUES (?,?,?,?)", schema.numbered(rows.chunks, file_id))
            schema.insert_words(database, file_id, rows)
            if file.document:
                database.execute("INSERT INTO documents VALUES (?,?)", (file_id, file.document))
            if file.pdf:
                self.kept.put(record.digest, file.pdf)
            if file.vectors:
                self.set("dimensions", len(first(file.vectors.values())))

    def delete(self, paths: Sequence[str]) -> None:
        with self.transaction(write=True) as database:
            for path in map(os.fsencode, paths):
                database.execute("DELETE FROM failures WHERE path = ?", (path,))
                for (file_id,) in self.query("SELECT id FROM files WHERE path = ?", path):
                    self._delete_rows(file_id)
                self.note_change()

    def scrub(self) -> None:
        """Erases what deleted and replaced files have left: kept PDFs, and terms in the keyword indexes.

        Call it outside any transaction.
        """
        with self.transaction(write=True) as database:
            needed = {record.digest for record in self.files().values() if self.kept_file(record)}
            self.kept.keep_only(needed)
            if self.get("unscrubbed"):
                database.execute("INSERT INTO chunk_words (chunk_words) VALUES ('optimize')")
                database.execute("INSERT INTO file_words (file_words) VALUES ('optimize')")
                self.set("unscrubbed", False)
        if self.get("uncompacted"):
            with self._lock, self._reporting():
                self._database.execute("VACUUM")  # rows that SQLite moved between pages leave copies behind
            self.set("uncompacted", False)

    def restamp(self, records: Iterable[FileRecord]) -> None:
        """Stores the new stamps of files whose bytes are as indexed, and clears their failures."""
        with self.transaction(write=True):
            for record in records:
                path = os.fsencode(record.path)
                self.query("UPDATE files SET stamp = ? WHERE path = ?", record.stamp.encode(), path)
                self.query("DELETE FROM failures WHERE path = ?", path)

    def fail(self, path: str, cause: str) -> None:
        self.query("REPLACE INTO failures VALUES (?, ?)", os.fsencode(path), printable(cause))

    def replace_failures(self, failures: dict[str, str]) -> None:
        with self.transaction(write=True) as database:
            database.execute("DELETE FROM failures")
            for path, cause in failures.items():
                self.fail(path, cause)

    @property
    def has_moved(self) -> bool:
        """Whether the folder is not where it was at the last write."""
        return self._movable and self.get("home") != str(self.folder)

    def record_move(self) -> None:
        """After a move, stores the paths that the index and its files have now."""
        with self.transaction(write=True) as database:
            if not self.has_moved:
                return
            moved = {os.fsencode(record.path): file_id for file_id, record in self.files().items()}
            database.executemany("UPDATE OR IGNORE files SET path = ? WHERE id = ?", moved.items())
            self.replace_failures(self.failures())
            folders = self.get(FOLDERS) or {}
            self.set(FOLDERS, {self._follow(path, self.get("home")): folders[path] for path in folders})
            self.set("home", str(self.folder))
            self.note_change()

    def _records(self, clause: str, *values: object) -> dict[int, FileRecord]:
        with self.transaction():
            old_home = self._old_home()
            rows = self.query(f"SELECT id, {', '.join(schema.FILE_COLUMNS)} FROM files {clause}", *values)
        records = {}
        for file_id, *row in rows:
            stored = dict(zip(schema.FILE_COLUMNS, row, strict=True))
            path, is_added = os.fsdecode(stored["path"]), bool(stored["is_added"])
            stored["path"] = path if is_added else self._follow(path, old_home)
            stored |= {"metadata": json.loads(stored["metadata"]), "is_added": is_added}
            records[file_id] = FileRecord.from_stored(stored)
        return records

    def _delete_rows(self, file_id: int) -> None:
        for table in ("chunks", "chunk_words", "vectors"):
            self.query(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", *schema.row_range(file_id))
        for table in ("files", "file_words", "shapes", "documents"):
            self.query(f"DELETE FROM {table} WHERE rowid = ?", file_id)
        self.set("unscrubbed", True)

    def _old_home(self) -> str | None:
        """The folder that the index was in at its last write, if it has been moved since."""
        return self.get("home") if self.has_moved else None

    def _stored_vector(self, text_digest: str) -> bytes | None:
        """Chunks with one text are embedded together, so the first of what may be thousands will do."""
        statement = "SELECT vector FROM vectors WHERE id = (SELECT id FROM chunks WHERE digest = ? LIMIT 1)"
        row = self._database.execute(statement, (text_digest,)).fetchone()
        return row[0] if row else None

    def _vectors(self, statement: str, *values: object) -> Floats:
        rows = self.query(statement, *values)
        flat = np.frombuffer(b"".join([vector for (vector,) in rows]), VECTOR_TYPE).astype(np.float32)
        return flat.reshape(len(rows), -1 if rows else 1)

    def _follow(self, path: str, home: str | None) -> str:
        """Where a file is now that the index has left `home`: moved along with it, or else left behind."""
        if home is None:
            return path
        try:
            moved = os.path.normpath(self.folder / os.path.relpath(path, home))
        except ValueError:  # on Windows, a file on another drive than the index was, so it stayed behind
            return path
        return path if Path(path).exists() and not Path(moved).exists() else moved

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            if type(error) is sqlite3.DatabaseError:  # its subclasses are for other faults than damage
                cause = f"{error}. It is damaged: move that folder away, then index your files again."
            raise StorageError(f"{self.folder}: cannot use the index: {cause}") from error


def _create_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):  # a folder with other things in it is not ours to lock
        folder.chmod(0o700)
    (folder / FILE_NAME).touch(mode=0o600)

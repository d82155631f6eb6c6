"""Opens a catalog's database, and brings one of an earlier format up to date."""

import os
import sqlite3
from contextlib import ExitStack
from pathlib import Path

from pincite.indexing.storage import schema
from pincite.indexing.storage.records import FORMAT_VERSION, FileRecord, check_format

BUSY_SECONDS = 120


def connect(file: Path | str) -> sqlite3.Connection:
    """No WAL: with a rollback journal, a full or read-only disk can be read, and no old text stays."""
    database = sqlite3.connect(file, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA secure_delete = ON")
    return database


def up_to_date(database: sqlite3.Connection, where: object) -> sqlite3.Connection:
    """The database in the present format; or, if it cannot be written, a read-only copy that is.

    It is closed unless it is returned.
    """
    with ExitStack() as cleanup:
        cleanup.callback(database.close)
        version = _format(database)
        check_format(version, where)
        try:
            if version < FORMAT_VERSION:
                _upgrade(database)
        except sqlite3.OperationalError as error:
            if not version or error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise
            copy = connect("")  # a private file, which goes with its connection
            database.backup(copy)
            _upgrade(copy)
            copy.execute("PRAGMA query_only = ON")
            return copy
        cleanup.pop_all()
    return database


def _format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(database: sqlite3.Connection) -> None:
    """All in one transaction, so a kill leaves the old format whole."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        version = _format(database)  # another process may have been quicker
        if version == 1:
            for column in schema.FORMAT_2_FILE_COLUMNS:
                database.execute(f"ALTER TABLE files ADD COLUMN {column}")
            for table in ("chunk_terms", "chunk_words", "file_terms", "file_words", "shapes"):
                database.execute(f"DROP TABLE {table}")
        for statement in schema.TABLES.split(";"):
            database.execute(statement)
        if version == 1:
            _index_words_again(database)


def _index_words_again(database: sqlite3.Connection) -> None:
    """Format 2 splits text into other words than format 1 did."""
    for file_id, path, title in database.execute("SELECT id, path, title FROM files").fetchall():
        record = FileRecord(os.fsdecode(path), title=title)
        rows = database.execute("SELECT data FROM chunks WHERE id BETWEEN ? AND ?", schema.row_range(file_id))
        chunks = [schema.decode_chunk(data, record) for (data,) in rows]
        schema.insert_words(database, file_id, schema.catalog_rows(record, chunks))

"""The catalog's tables, and how a file's chunks are laid out in them. A change here is a new format."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pincite.chunking import Chunk
from pincite.chunking.context import file_name
from pincite.chunking.model import digest
from pincite.indexing.storage.keywords import FTS_TOKENIZER, indexed_words, words
from pincite.indexing.storage.languages import language_of
from pincite.indexing.storage.records import FORMAT_VERSION, CatalogRows, FileRecord

ORDINAL_BITS = 24  # a chunk's row id is its file's id, then its place in the file
OPENING_WORDS, OPENING_CHUNKS = 150, 8  # a file's opening is at most so long
TYPE_BITS = {
    name: 1 << bit
    for bit, name in enumerate(
        ["heading", "paragraph", "list", "table", "image", "caption", "footnote", "code", "formula", "chart"]
    )
}
# Releases up to 0.2.0 gave `types` all of the last four bytes, so their files' language reads as unknown.
# They alone read `section`.
CHUNK_FEATURES = np.dtype(
    [(name, "<i4") for name in ("words", "section", "first_page", "last_page")]
    + [("types", "<i2"), ("language", "S2")]
)

FORMAT_2_FILE_COLUMNS = (
    "metadata TEXT DEFAULT '{}'",
    "own_title TEXT DEFAULT ''",
    "is_added INTEGER DEFAULT 0",
    "reading_fingerprint TEXT DEFAULT ''",
    "missing_vectors INTEGER DEFAULT 0",
)
FILE_COLUMNS = (
    *("path", "stamp", "digest", "recipe", "title", "pages", "chunks", "unread_pages", "problems"),
    *(column.split()[0] for column in FORMAT_2_FILE_COLUMNS),
)

# The values in `meta`:
#   settings, embedder_revision   what the files were read and embedded with
#   folders                       by path, the metadata and reading options that a folder was given
#   dimensions                    the length of a vector
#   generation                    a random text that changes whenever the chunks or their vectors do
#   home                          the index's folder at its last write
#   unscrubbed                    whether the keyword tables still hold words of deleted files
#   uncompacted                   whether the database may still hold bytes of files that `remove` took out
#   published, receipt            the generation that the Chroma collection has, and its size
#   copied                        in a server's copy, the server's generation that it has
# A chunk has a row in `vectors` only once it is embedded; `files.missing_vectors` counts the others.
# A file of format 1 has no row in `documents`.
TABLES = f"""
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    stamp TEXT, digest TEXT, recipe TEXT, title TEXT, pages INTEGER, chunks INTEGER,
    unread_pages INTEGER, problems TEXT, {", ".join(FORMAT_2_FILE_COLUMNS)}
);
CREATE TABLE IF NOT EXISTS documents (file INTEGER PRIMARY KEY, document BLOB);
CREATE TABLE IF NOT EXISTS shapes (file INTEGER PRIMARY KEY, shape BLOB);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, name TEXT, digest TEXT, data TEXT);
CREATE INDEX IF NOT EXISTS chunks_by_name ON chunks (name);
CREATE INDEX IF NOT EXISTS chunks_by_digest ON chunks (digest);
CREATE TABLE IF NOT EXISTS failures (path BLOB PRIMARY KEY, cause TEXT);
CREATE TABLE IF NOT EXISTS published (key TEXT PRIMARY KEY, chunks INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS chunk_words USING fts5(text, headings, tokenize="{FTS_TOKENIZER}");
CREATE VIRTUAL TABLE IF NOT EXISTS chunk_terms USING fts5vocab(chunk_words, instance);
CREATE VIRTUAL TABLE IF NOT EXISTS file_words USING fts5(name, title, opening, tokenize="{FTS_TOKENIZER}");
CREATE VIRTUAL TABLE IF NOT EXISTS file_terms USING fts5vocab(file_words, instance);
PRAGMA user_version = {FORMAT_VERSION};
"""


def row_range(file_id: int) -> tuple[int, int]:
    """The first and last row id that a file's chunks can have."""
    return file_id << ORDINAL_BITS, ((file_id + 1) << ORDINAL_BITS) - 1


def encode_chunk(chunk: Chunk) -> str:
    """The chunk as stored JSON: without its path, which may move, and with its text just once."""
    context = chunk.embed_text.removesuffix(chunk.text)
    values = chunk.to_dict() | {"id": chunk.id.partition("-")[2], "source": "", "embed_text": context}
    return json.dumps(values, ensure_ascii=False, separators=(",", ":"))


def decode_chunk(data: str, record: FileRecord) -> Chunk:
    """Reads `encode_chunk` back, for the file as `record` has it now."""
    chunk = Chunk.from_dict(json.loads(data))
    chunk.id, chunk.source = f"{record.source_id}-{chunk.id}", record.path
    chunk.embed_text += chunk.text
    return chunk


def numbered(rows: Iterable[tuple[object, ...]], file_id: int) -> Iterator[tuple[object, ...]]:
    """A row for each chunk of a file, with the chunk's row id in front."""
    return ((number, *row) for number, row in enumerate(rows, row_range(file_id)[0]))


def text_digest(embed_text: str) -> str:
    """What chunks that share a vector have in common."""
    return digest(embed_text, 16)


def catalog_rows(record: FileRecord, chunks: Sequence[Chunk]) -> CatalogRows:
    terms = [chunk_words(chunk) for chunk in chunks]
    return CatalogRows(
        [(c.id.partition("-")[2], text_digest(c.embed_text), encode_chunk(c)) for c in chunks],
        terms,
        file_words(record.path, record.title, chunks),
        chunk_features(chunks, [text for text, _ in terms]),
    )


def insert_words(database: sqlite3.Connection, file_id: int, rows: CatalogRows) -> None:
    """Writes all of a file's rows that depend on how text is split into words."""
    database.execute("INSERT INTO shapes VALUES (?,?)", (file_id, rows.features))
    database.executemany(
        "INSERT INTO chunk_words (rowid, text, headings) VALUES (?,?,?)", numbered(rows.chunk_words, file_id)
    )
    database.execute(
        "INSERT INTO file_words (rowid, name, title, opening) VALUES (?,?,?,?)", (file_id, *rows.file_words)
    )


def chunk_words(chunk: Chunk) -> tuple[str, str]:
    """A chunk's row in the keyword index: the words of its text, and of its headings."""
    headings = "\n".join(chunk.headings + chunk.subheadings)
    return " ".join(indexed_words(chunk.text)), " ".join(indexed_words(headings))


def file_words(path: str, title: str, chunks: Sequence[Chunk]) -> tuple[str, str, str]:
    """A file's row in the keyword index: the words of its name, its title and its opening."""
    opening = words(" ".join(chunk.text for chunk in chunks[:OPENING_CHUNKS]))[:OPENING_WORDS]
    return " ".join(words(file_name(path))), " ".join(words(title)), " ".join(opening)


def chunk_features(chunks: Sequence[Chunk], texts: Sequence[str]) -> bytes:
    """What ranking and filters need of each chunk, as `CHUNK_FEATURES`. `texts` are their words."""
    language = language_of([chunk.text for chunk in chunks])
    rows = [
        (text.count(" ") + 1, 0, chunk.pages[0], chunk.pages[-1], type_mask(chunk.types), language)
        for chunk, text in zip(chunks, texts, strict=True)
    ]
    return np.array(rows, dtype=CHUNK_FEATURES).tobytes()


def type_mask(types: Sequence[str]) -> int:
    """Element types as the bits of one integer."""
    return sum(TYPE_BITS.get(name, 0) for name in set(types))

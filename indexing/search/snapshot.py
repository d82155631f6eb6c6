"""One generation of a catalog as arrays, which filters and ranking index by a chunk's position."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from pincite.chunking import Chunk
from pincite.indexing.arrays import Floats, Integers, Mask
from pincite.indexing.search import parameters
from pincite.indexing.search.vectors import ChunkVectors
from pincite.indexing.storage import schema
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.languages import is_foreign, root
from pincite.indexing.storage.records import FileRecord
from pincite.loader.pdf.source import printable

# An occurrence of a word is packed into one integer: its chunk's position, its FTS5 column, and its offset in
# that column. So the next word in the same text has the next integer.
OFFSET_BITS = 13
COLUMN_BITS = 2
OCCURRENCE_BITS = OFFSET_BITS + COLUMN_BITS
_CACHED_TERMS = 2000
_SHORTEST_ROOT = 3


class Snapshot:
    """Use it only inside a transaction that sees its `generation`.

    Files are numbered from 0 in order of path. A chunk's position counts through all their chunks in turn.
    """

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.generation = catalog.get("generation")
        files = catalog.files()
        # By file number: its record, its id in the catalog, its number of chunks and its first position.
        self.records = list(files.values())
        self.file_ids = np.array(list(files), np.int64)
        self.sizes = np.array([record.chunks for record in self.records], np.int64)
        self.starts = np.cumsum(self.sizes) - self.sizes
        # By position: the chunk's file number, and its features.
        self.file_of = np.repeat(np.arange(len(files)), self.sizes)
        features = dict(catalog.query("SELECT file, shape FROM shapes"))
        self.features = np.frombuffer(b"".join(features[file_id] for file_id in files), schema.CHUNK_FEATURES)
        self._by_id = np.argsort(self.file_ids)
        self.occurrences = lru_cache(_CACHED_TERMS)(self._occurrences)
        self.file_occurrences = lru_cache(_CACHED_TERMS)(self._file_occurrences)
        self.files_with_name_prefix = lru_cache(_CACHED_TERMS)(self._files_with_name_prefix)

    def __len__(self) -> int:
        return len(self.file_of)

    @cached_property
    def length_norms(self) -> Floats:
        """How often a chunk must have a term to get half of its BM25 score. A longer one needs more."""
        lengths, k1, b = self.features["words"], parameters.BM25_K1, parameters.BM25_B
        return np.asarray(k1 * (1 - b + b * lengths / lengths.mean()), np.float32)

    @cached_property
    def depths(self) -> Floats:
        """The log of each chunk's place in its file."""
        return np.asarray(np.log1p(np.arange(len(self)) - self.starts[self.file_of]), np.float32)

    @cached_property
    def log_lengths(self) -> Floats:
        """The log of how many times longer each chunk is than a short one, and 0 for any that is shorter."""
        return np.asarray(
            np.log(np.maximum(self.features["words"] / parameters.SHORT_CHUNK_WORDS, 1)), np.float32
        )

    @cached_property
    def page_of(self) -> Integers:
        """A number that chunks share if they start on the same page of a file."""
        return np.asarray(self.file_of << 32 | self.features["first_page"])

    @cached_property
    def vectors(self) -> ChunkVectors:
        return ChunkVectors(self.catalog, self.records, self.file_ids, self.starts)

    @cached_property
    def foreign_languages(self) -> list[str]:
        return list(filter(is_foreign, {self.language(start) for start in self.starts[self.sizes > 0]}))

    def language(self, position: int) -> str:
        """That of the file that the chunk at this position is from."""
        return str(self.features["language"][position].decode())

    def record(self, position: int) -> FileRecord:
        """The file that the chunk at this position is from."""
        return self.records[int(self.file_of[position])]

    def chunk(self, position: int) -> Chunk:
        return self.chunks(position, position)[0]

    def chunks(self, first: int, last: int) -> list[Chunk]:
        """The chunks from position `first` to `last`, or to the end of the first one's file."""
        file = self.file_of[first]
        start = int(self.starts[file])
        return self.catalog.chunks(int(self.file_ids[file]), self.records[file], first - start, last - start)

    def find(self, chunk_id: str) -> int | None:
        """The position of the chunk with this id."""
        source, _, name = printable(chunk_id).partition("-")
        found = self._positions(self._numbers("SELECT group_concat(id) FROM chunks WHERE name = ?", name))
        return next((p for p in found.tolist() if self.record(p).source_id == source), None)

    def positions_of(self, chroma_ids: Iterable[str]) -> Integers:
        """The positions of Chroma's records, less those of file versions that this generation lacks."""
        parts = (id.partition(":") for id in chroma_ids)
        return np.array(
            [self._starts_by_key[key] + int(n) for key, _, n in parts if key in self._starts_by_key], np.int64
        )

    def matching(self, expression: str) -> Mask:
        """The chunks that an FTS5 expression finds."""
        found = self._numbers(
            "SELECT group_concat(rowid) FROM chunk_words WHERE chunk_words MATCH ?", expression
        )
        mask = np.zeros(len(self), np.bool_)
        mask[self._positions(found)] = True
        return mask

    def has_word(self, word: str) -> bool:
        return bool(list(self.catalog.query("SELECT 1 FROM chunk_terms WHERE term = ? LIMIT 1", word)))

    def _file_occurrences(self, term: str) -> Integers:
        """Like `occurrences`, in the files' names, titles and openings."""
        column = "CASE col WHEN 'name' THEN 0 WHEN 'title' THEN 1 ELSE 2 END"
        found = self._numbers(
            f"SELECT group_concat({_occurrence(column)}) FROM file_terms WHERE term = ?", term
        )
        return self._with_positions(found, self._files(found >> OCCURRENCE_BITS))

    def _files_with_name_prefix(self, start: str) -> Integers:
        """The numbers of the files whose name has a word that starts so."""
        statement = "SELECT group_concat(doc) FROM file_terms WHERE term BETWEEN ? AND ? AND col = 'name'"
        return self._files(self._numbers(statement, start, f"{start}\U0010ffff"))

    def _occurrences(self, word: str, limit: int) -> Integers:
        """Every occurrence of a word, and of its other forms in each file's language, in order."""
        found = [self._exact_occurrences(word, limit)]
        for language in self.foreign_languages:
            for form in self._other_forms(word, language):
                others = self._exact_occurrences(form, limit)
                found.append(
                    others[self.features["language"][others >> OCCURRENCE_BITS] == language.encode()]
                )
        return np.sort(np.concatenate(found), kind="stable")

    def _other_forms(self, word: str, language: str) -> list[str]:
        """The index's other words that have the same root in that language."""
        wanted = root(word, language)
        if len(wanted) < _SHORTEST_ROOT or not word.isalpha():
            return []
        start = word[: max(len(wanted) - 1, _SHORTEST_ROOT)]  # stemming may change a root's last letter
        statement = "SELECT DISTINCT term FROM chunk_terms WHERE term BETWEEN ? AND ?"
        found = self.catalog.query(statement, start, f"{start}\U0010ffff")
        return [form for (form,) in found if form != word and root(form, language) == wanted]

    def _exact_occurrences(self, word: str, limit: int) -> Integers:
        """There are none if there are over `limit`."""
        occurrence = _occurrence("(col = 'headings')")
        select = f"SELECT {occurrence} AS n FROM chunk_terms WHERE term = ? LIMIT ?"
        found = self._numbers(f"SELECT group_concat(n) FROM ({select})", word, limit + 1)
        if len(found) > limit:
            found = found[:0]
        return self._with_positions(found, self._positions(found >> OCCURRENCE_BITS))

    @cached_property
    def _starts_by_key(self) -> dict[str, int]:
        return {record.key: int(start) for record, start in zip(self.records, self.starts, strict=True)}

    def _numbers(self, statement: str, *values: object) -> Integers:
        """The integers of a `group_concat`. One string is read many times faster than as many rows."""
        ((text,),) = self.catalog.query(statement, *values)
        return np.fromstring(text or "", np.int64, sep=",")

    def _files(self, file_ids: Integers) -> Integers:
        return self._by_id[np.searchsorted(self.file_ids, file_ids, sorter=self._by_id)]

    def _positions(self, row_ids: Integers) -> Integers:
        file_ids, ordinals = np.divmod(row_ids, 1 << schema.ORDINAL_BITS)
        return np.asarray(self.starts[self._files(file_ids)] + ordinals)

    @staticmethod
    def _with_positions(occurrences: Integers, positions: Integers) -> Integers:
        """The occurrences in order, with `positions` in place of the row ids that they start with."""
        return np.sort(
            positions << OCCURRENCE_BITS | occurrences & ((1 << OCCURRENCE_BITS) - 1), kind="stable"
        )


def _occurrence(column: str) -> str:
    """SQL that packs a row of an fts5vocab table into one integer, with the row id in the high bits."""
    return f"(doc << {OCCURRENCE_BITS}) + ({column} << {OFFSET_BITS}) + min(offset, {(1 << OFFSET_BITS) - 2})"

"""One generation of a catalog as arrays, with a position for every chunk, in order of path and place."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from pincite.chunking import Chunk
from pincite.chunking.model import source_id
from pincite.indexing.arrays import Floats, Integers, Mask
from pincite.indexing.storage import schema
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.records import FileRecord
from pincite.loader.pdf.source import printable

# An occurrence of a term is one number: its chunk's position, its column, and its place in that column.
PLACE_BITS = 13
COLUMN_BITS = 2
OCCURRENCE_BITS = PLACE_BITS + COLUMN_BITS
_SAMPLE_SIZE, _SMALLEST_SAMPLE = 200, 10
_USUAL_SPREAD = 0.15
_CACHED_TERMS = 2000


class Snapshot:
    """Use it only inside a transaction that sees its `generation`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.generation = catalog.get("generation")
        files = catalog.files()
        self.records = list(files.values())
        self.file_ids = np.array(list(files), np.int64)
        self.sizes = np.array([record.chunks for record in self.records], np.int64)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.file_of = np.repeat(np.arange(len(files)), self.sizes)
        shapes = dict(catalog.query("SELECT file, shape FROM shapes"))
        self.shape = np.frombuffer(b"".join(shapes[file_id] for file_id in files), schema.SHAPE)
        self._by_id = np.argsort(self.file_ids)
        self.occurrences = lru_cache(_CACHED_TERMS)(self._occurrences)

    def __len__(self) -> int:
        return len(self.file_of)

    @cached_property
    def words(self) -> Floats:
        return self.shape["words"].astype(np.float32)

    @cached_property
    def section_of(self) -> Integers:
        return self._runs(self.shape["section"])

    @cached_property
    def page_of(self) -> Integers:
        return self._runs(self.shape["first_page"])

    @cached_property
    def vectors(self) -> Floats:
        vectors = np.empty((len(self), self.catalog.get("dimensions")), np.float32)
        for file_id, start, record in zip(self.file_ids.tolist(), self.starts, self.records, strict=True):
            vectors[start : start + record.chunks] = self.catalog.vectors(file_id)
        return vectors

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the cosine between chunks, which differs fivefold from model to model."""
        sample = self.vectors_at(np.arange(0, len(self), max(1, len(self) // _SAMPLE_SIZE)))
        if len(sample) < _SMALLEST_SAMPLE:
            return _USUAL_SPREAD
        return float(np.clip((sample @ sample.T)[np.triu_indices(len(sample), 1)].std(), 0.02, _USUAL_SPREAD))

    def vectors_at(self, positions: Integers) -> Floats:
        files = self.file_of[positions]
        row_ids = (self.file_ids[files] << schema.ORDINAL_BITS) + positions - self.starts[files]
        return self.catalog.vectors_at(row_ids.tolist())

    def record(self, position: int) -> FileRecord:
        """The file that the chunk at this position is from."""
        return self.records[int(self.file_of[position])]

    def chunk(self, position: int) -> Chunk:
        return self.chunks(position, position)[0]

    def chunks(self, first: int, last: int) -> list[Chunk]:
        """The chunks between two positions in one file."""
        file = self.file_of[first]
        start = int(self.starts[file])
        return self.catalog.chunks(
            int(self.file_ids[file]), self.records[file].path, first - start, last - start
        )

    def find(self, chunk_id: str) -> int | None:
        """The position of the chunk with this id."""
        source, _, name = printable(chunk_id).partition("-")
        found = self._positions(self._numbers("SELECT group_concat(id) FROM chunks WHERE name = ?", name))
        return next(
            (p for p in found.tolist() if source_id(self.records[self.file_of[p]].path) == source), None
        )

    def positions_of(self, chroma_ids: Iterable[str]) -> Integers:
        """Records of versions that this generation does not have are left out."""
        parts = (id.partition(":") for id in chroma_ids)
        return np.array([self._starts[key] + int(n) for key, _, n in parts if key in self._starts], np.int64)

    def matching(self, expression: str) -> Mask:
        """The chunks that an FTS5 expression finds."""
        found = self._numbers(
            "SELECT group_concat(rowid) FROM chunk_words WHERE chunk_words MATCH ?", expression
        )
        mask = np.zeros(len(self), np.bool_)
        mask[self._positions(found)] = True
        return mask

    def file_occurrences(self, term: str) -> Integers:
        """Like `occurrences`, in the files' names, titles and openings."""
        column = "CASE col WHEN 'name' THEN 0 WHEN 'title' THEN 1 ELSE 2 END"
        found = self._numbers(
            f"SELECT group_concat({_occurrence(column)}) FROM file_terms WHERE term = ?", term
        )
        return self._with_positions(found, self._files(found >> OCCURRENCE_BITS))

    def files_named(self, start: str) -> Integers:
        """The files whose name has a word that starts so."""
        statement = "SELECT group_concat(doc) FROM file_terms WHERE term BETWEEN ? AND ? AND col = 'name'"
        return self._files(self._numbers(statement, start, f"{start}\U0010ffff"))

    def _occurrences(self, word: str, limit: int) -> Integers:
        """Every occurrence of a word, in order, or none if there are over `limit`."""
        occurrence = _occurrence("(col = 'headings')")
        select = f"SELECT {occurrence} AS n FROM chunk_terms WHERE term = ? LIMIT ?"
        found = self._numbers(f"SELECT group_concat(n) FROM ({select})", word, limit + 1)
        found = found[: len(found) * (len(found) <= limit)]
        return self._with_positions(found, self._positions(found >> OCCURRENCE_BITS))

    @cached_property
    def _starts(self) -> dict[str, int]:
        return {record.key: int(start) for record, start in zip(self.records, self.starts, strict=True)}

    def _numbers(self, statement: str, *values: object) -> Integers:
        """One string of numbers is read many times faster than as many rows."""
        ((text,),) = self.catalog.query(statement, *values)
        return np.fromstring(text or "", np.int64, sep=",")

    def _files(self, file_ids: Integers) -> Integers:
        return self._by_id[np.searchsorted(self.file_ids, file_ids, sorter=self._by_id)]

    def _positions(self, row_ids: Integers) -> Integers:
        file_ids, ordinals = np.divmod(row_ids, 1 << schema.ORDINAL_BITS)
        return np.asarray(self.starts[self._files(file_ids)] + ordinals)

    @staticmethod
    def _with_positions(occurrences: Integers, positions: Integers) -> Integers:
        return np.sort(
            positions << OCCURRENCE_BITS | occurrences & ((1 << OCCURRENCE_BITS) - 1), kind="stable"
        )

    def _runs(self, values: Integers) -> Integers:
        """Numbers the runs of equal values within files."""
        return np.cumsum(
            (np.diff(values, prepend=values[:1]) != 0)
            | (np.diff(self.file_of, prepend=self.file_of[:1]) != 0)
        )


def _occurrence(column: str) -> str:
    return f"(doc << {OCCURRENCE_BITS}) + ({column} << {PLACE_BITS}) + min(offset, {(1 << PLACE_BITS) - 2})"

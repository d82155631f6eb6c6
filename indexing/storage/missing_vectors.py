"""The chunks of a catalog that have no vector yet, and how they get one.

A vector belongs to a text, whatever file has that by the time it is stored. So storing one needs no lock but
SQLite's own, and can neither bring back a removed file nor spoil a replaced one.
"""

from collections import Counter
from collections.abc import Mapping

from pincite.indexing.arrays import Floats
from pincite.indexing.storage import schema
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.records import VECTOR_TYPE, FileRecord

_HAS_NO_VECTOR = "NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.id = chunks.id)"


def incomplete_files(catalog: Catalog) -> dict[int, int]:
    """The number of chunks without a vector, by the id of each file that has any."""
    return dict(catalog.query("SELECT id, missing_vectors FROM files WHERE missing_vectors ORDER BY path"))


def texts_without_vectors(catalog: Catalog, file_id: int) -> list[str]:
    """The `embed_text` of each such chunk. There are none if the file has gone."""
    statement = f"SELECT data FROM chunks WHERE id BETWEEN ? AND ? AND {_HAS_NO_VECTOR}"
    rows, any_file = catalog.query(statement, *schema.row_range(file_id)), FileRecord("", is_added=True)
    return [schema.decode_chunk(data, any_file).embed_text for (data,) in rows]


def add_vectors(catalog: Catalog, vectors: Mapping[str, Floats]) -> None:
    """Gives each text's vector to all chunks that have the text and no vector, in one transaction."""
    statement = f"SELECT id FROM chunks WHERE digest = ? AND {_HAS_NO_VECTOR}"
    with catalog.transaction(write=True) as database:
        rows = [
            (row_id, vector.astype(VECTOR_TYPE).tobytes())
            for text, vector in vectors.items()
            for (row_id,) in catalog.query(statement, schema.text_digest(text))
        ]
        if not rows:
            return
        database.executemany("INSERT INTO vectors VALUES (?,?)", rows)
        added = Counter(row_id >> schema.ORDINAL_BITS for row_id, _ in rows)
        database.executemany(
            "UPDATE files SET missing_vectors = missing_vectors - ? WHERE id = ?",
            [(count, file_id) for file_id, count in added.items()],
        )
        catalog.set("dimensions", len(next(iter(vectors.values()))))
        catalog.note_change()

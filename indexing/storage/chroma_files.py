"""Clears Chroma's files of what Chroma leaves in them. Call these only while no client is writing."""

import json
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

# The start of hnswlib's header.bin: a version, an offset, the capacity, the number of nodes and their size.
_GRAPH_HEADER = struct.Struct("<i4Q")
_LENGTH_BYTES = 4


def blank_unused_nodes(folder: Path) -> None:
    """A small graph's files end in uninitialised memory of this process, such as a removed file's text."""
    for header in folder.glob("*/header.bin"):
        version, _, _, nodes, node_bytes = _GRAPH_HEADER.unpack_from(header.read_bytes())
        if version == 1:
            _blank_from(header.with_name("data_level0.bin"), nodes * node_bytes)
            _blank_from(header.with_name("length.bin"), nodes * _LENGTH_BYTES)


def compact(folder: Path) -> None:
    """Rewrites Chroma's database without the rows that were deleted from it, or their metadata's keys."""
    with closing(sqlite3.connect(folder / "chroma.sqlite3", isolation_level=None)) as database:
        used = {key for (key,) in database.execute("SELECT DISTINCT key FROM embedding_metadata")}
        schema = json.loads(database.execute("SELECT schema_str FROM collections").fetchone()[0])
        # Chroma lists every key that it has seen. Its own start with "#".
        schema["keys"] = {
            key: one for key, one in schema["keys"].items() if key in used or key.startswith("#")
        }
        database.execute("UPDATE collections SET schema_str = ?", [json.dumps(schema)])
        database.execute("VACUUM")


def _blank_from(file: Path, start: int) -> None:
    with file.open("r+b") as stream:
        stream.seek(start)
        stream.write(bytes(max(file.stat().st_size - start, 0)))

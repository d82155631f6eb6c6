"""Stored documents and kept PDFs on a Chroma server, which holds only small records of text."""

import base64
from typing import Literal

from more_itertools import chunked, sliced

from pincite.indexing.storage.records import FileRecord
from pincite.indexing.storage.server_api import RemoteCollection
from pincite.loader.model.json_values import Json

Kind = Literal["document", "pdf", "chunks"]

# Within what Chroma Cloud takes in a record.
_VALUE_CHARACTERS = 4000
_KEYS = [f"data{number}" for number in range(24)]


class Blobs:
    """Each is cut into parts of base 64. They go in metadata, since Chroma would index a document's text."""

    def __init__(self, collection: RemoteCollection) -> None:
        self._collection = collection

    def put(self, record: FileRecord, kind: Kind, data: bytes, owner: Json) -> None:
        """`owner` is the metadata by which `delete` will find it."""
        values = sliced(base64.b64encode(data).decode(), _VALUE_CHARACTERS)
        parts = [dict(zip(_KEYS, part, strict=False)) for part in chunked(values, len(_KEYS))]
        self._collection.upsert(
            ids=_ids(record, kind, len(parts)),
            embeddings=[[1.0]] * len(parts),
            metadatas=[owner | {"parts": len(parts)} | part for part in parts],
        )

    def get(self, record: FileRecord, kind: Kind) -> bytes | None:
        """None if this version of the file has none, or has been replaced meanwhile."""
        first = self._collection.get(_ids(record, kind, 1), "metadatas")
        if not first:
            return None
        ((metadata,),) = first.values()
        ids = _ids(record, kind, metadata["parts"])
        found = first | self._collection.get(ids[1:], "metadatas")
        if len(found) < len(ids):
            return None
        return base64.b64decode("".join(found[id][0].get(key, "") for id in ids for key in _KEYS))

    def delete(self, where: Json) -> None:
        self._collection.delete(where=where)


def _ids(record: FileRecord, kind: Kind, count: int) -> list[str]:
    return [f"{record.key}:{kind}:{number}" for number in range(count)]

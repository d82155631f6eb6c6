"""A loaded document as an index stores it: its JSON, without hidden text, compressed."""

import zlib
from dataclasses import replace

from pincite.loader.document import Document

_FASTEST = 1


def pack(document: Document) -> bytes:
    return zlib.compress(document.to_json().encode(errors="replace"), _FASTEST)


def unpack(packed: bytes, source: str) -> Document:
    """Reads a stored document back, for the file that is now at `source`."""
    return replace(Document.from_json(zlib.decompress(packed).decode()), source=source)

"""A loaded document as an index stores it: its JSON, without hidden text, compressed."""

import json
import zlib
from dataclasses import replace
from typing import Any

import orjson

from pincite.loader.document import Document

_FASTEST = 1


def pack(document: Document) -> bytes:
    """Its path is left out, since that may change and need not be valid Unicode."""
    values = document.to_dict() | {"source": "", "file name": ""}
    try:
        data = orjson.dumps(values, default=_plain)  # ten times as fast as `json`
    except orjson.JSONEncodeError:  # a lone surrogate, as a figure's description may have
        data = json.dumps(values, ensure_ascii=False).encode(errors="replace")
    return zlib.compress(data, _FASTEST)


def unpack(packed: bytes, source: str) -> Document:
    """Reads a stored document back, for the file that is now at `source`."""
    return replace(Document.from_json(zlib.decompress(packed).decode()), source=source)


def _plain(value: Any) -> object:
    """orjson takes no subclass of a tuple or a float, such as a `Box`."""
    return list(value) if isinstance(value, tuple) else float(value)

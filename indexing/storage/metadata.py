"""The user's own metadata of a file: what it may hold, and how it goes into Chroma."""

import math
from collections.abc import Container, Mapping
from copy import deepcopy

from pincite.loader.pdf.source import printable

Value = str | int | float | bool | list[str] | list[int] | list[float] | list[bool]
Metadata = dict[str, Value]

_RESERVED_STARTS = ("$", "#", "chroma:")  # operators, and Chroma's own keys
_LARGEST_INTEGER = 2**63 - 1
# Pincite's own keys on a Chroma record, in a folder or on a server.
_CHROMA_KEYS = frozenset({"id", "source", "page", "locations", "file", "version", "chunk"})


def checked_metadata(given: object) -> Metadata:
    """A copy, in order of key. Raises `ValueError` for what a filter or Chroma could not take."""
    if not isinstance(given, Mapping):
        raise ValueError(f"metadata must be a dictionary, not {given!r}")
    for key, value in given.items():
        if not is_text(key) or not key or key.startswith(_RESERVED_STARTS):
            raise ValueError(
                f"metadata: the key {key!r} must be text that starts with none of $, # and chroma:"
            )
        items = value if isinstance(value, list) else [value]
        if not all(map(is_value, items)) or len(set(map(type, items))) > 1:
            raise ValueError(
                f"metadata: {key!r} is {value!r}; give text, a number, True or False, or a list of one kind"
            )
    return deepcopy(dict(sorted(given.items())))


def is_value(value: object) -> bool:
    """Whether it is text, a finite number or a boolean."""
    if isinstance(value, int):
        return abs(value) <= _LARGEST_INTEGER
    return math.isfinite(value) if isinstance(value, float) else is_text(value)


def under_free_keys(metadata: Metadata, taken: Container[str] = _CHROMA_KEYS) -> Metadata:
    """Metadata to put beside Pincite's own. A key that is `taken`, such as `id`, becomes `metadata.id`."""
    storable = {key: value for key, value in metadata.items() if value != []}  # Chroma refuses an empty list
    return {f"metadata.{key}" if key in taken else key: value for key, value in storable.items()}


def is_text(value: object) -> bool:
    return isinstance(value, str) and printable(value) == value and "\0" not in value

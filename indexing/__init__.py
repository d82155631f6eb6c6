"""Chunks to a searchable index."""

from pincite.indexing.errors import EmbedderError, IndexFormatError, IndexLockedError, StorageError
from pincite.indexing.index import Index
from pincite.indexing.records import Hit, IndexedFile, SyncReport

__all__ = [
    "EmbedderError",
    "Hit",
    "Index",
    "IndexFormatError",
    "IndexLockedError",
    "IndexedFile",
    "StorageError",
    "SyncReport",
]

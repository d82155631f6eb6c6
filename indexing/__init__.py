"""Chunks to a searchable index."""

from pincite.indexing.cluster import sync_on_ray
from pincite.indexing.errors import (
    ClusterError,
    EmbedderError,
    IndexFormatError,
    IndexLockedError,
    StorageError,
)
from pincite.indexing.index import Index
from pincite.indexing.records import Hit, IndexedFile, SyncReport

__all__ = [
    "ClusterError",
    "EmbedderError",
    "Hit",
    "Index",
    "IndexFormatError",
    "IndexLockedError",
    "IndexedFile",
    "StorageError",
    "SyncReport",
    "sync_on_ray",
]

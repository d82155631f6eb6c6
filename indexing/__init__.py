"""Chunks to a searchable index."""

from pincite.indexing.errors import (
    AmbiguousNameError,
    ClusterError,
    EmbedderError,
    IndexFormatError,
    IndexLockedError,
    NotIndexedError,
    QuestionsError,
    StorageError,
)
from pincite.indexing.index import Index
from pincite.indexing.ray.sync import sync_on_ray
from pincite.indexing.search.hits import Hit
from pincite.indexing.storage.records import IndexedFile
from pincite.indexing.sync.report import SyncReport

__all__ = [
    "AmbiguousNameError",
    "ClusterError",
    "EmbedderError",
    "Hit",
    "Index",
    "IndexFormatError",
    "IndexLockedError",
    "IndexedFile",
    "NotIndexedError",
    "QuestionsError",
    "StorageError",
    "SyncReport",
    "sync_on_ray",
]

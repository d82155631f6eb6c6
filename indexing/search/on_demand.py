"""Embeds the chunks that one search needs and the index has no vectors for."""

from contextlib import suppress

import numpy as np

from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.models.embedders import Embeddings, normalized
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.missing_vectors import add_vectors


class OnDemand:
    def __init__(self, embedder: Embeddings) -> None:
        self._embedder = embedder
        self._made: dict[str, Floats] = {}

    def __call__(self, texts: list[str]) -> Floats:
        distinct = list(dict.fromkeys(texts))
        self._made.update(zip(distinct, normalized(self._embedder.embed_documents(distinct)), strict=True))
        return np.array([self._made[text] for text in texts])

    def keep(self, catalog: Catalog) -> None:
        """Stores what was embedded, if the index can be written. Call it outside any transaction."""
        if self._made:
            with suppress(StorageError):
                add_vectors(catalog, self._made)

"""The vectors of a snapshot's chunks, of which some may be missing, and the scale of their cosines."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import ceil

import numpy as np

from pincite.chunking import Chunk
from pincite.indexing.arrays import Floats, Integers, Mask
from pincite.indexing.models.embedders import Embeddings, normalized
from pincite.indexing.search import parameters
from pincite.indexing.storage import schema
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.records import VECTOR_TYPE, FileRecord
from pincite.indexing.storage.sink import SETTINGS


class ChunkVectors:
    """By a chunk's position. The arguments are by file number, as in `Snapshot`."""

    def __init__(
        self, catalog: Catalog, records: Sequence[FileRecord], file_ids: Integers, starts: Integers
    ) -> None:
        self._catalog = catalog
        self._embedder = catalog.get(SETTINGS)["embedder"]
        self._usual_scale = parameters.KNOWN_SCALES.get(self._embedder, (parameters.USUAL_COSINE_STD, 0))
        self._file_ids = file_ids.tolist()
        offsets = np.repeat((file_ids << schema.ORDINAL_BITS) - starts, [record.chunks for record in records])
        self._row_ids = offsets + np.arange(len(offsets))
        self.is_incomplete = any(record.missing_vectors for record in records)
        self._is_stored: Mask = np.ones(len(offsets), np.bool_)
        if self.is_incomplete:
            self._is_stored = np.isin(self._row_ids, catalog.query("SELECT id FROM vectors"))
        self.is_embedded = self._is_stored.copy()
        self._added: dict[int, Floats] = {}

    def make(self, positions: Integers, chunk_at: Callable[[int], Chunk], embedder: Embeddings) -> None:
        """Embeds those of these chunks, and of the sample, that lack a vector, and holds the results."""
        wanted = np.union1d(positions, self.sample)
        if lacking := wanted[~self.is_embedded[wanted]].tolist():
            vectors = normalized(embedder.embed_documents([chunk_at(at).embed_text for at in lacking]))
            rounded = vectors.astype(VECTOR_TYPE).astype(np.float32)  # as the catalog would give them back
            self._added.update(zip(lacking, rounded, strict=True))
            self.is_embedded[lacking] = True

    def at(self, positions: Integers) -> Floats:
        """Reads just the vectors of these chunks, which must be embedded."""
        stored = self._catalog.vectors_at(self._row_ids[positions[self._is_stored[positions]]].tolist())
        if len(stored) == len(positions):
            return stored
        rows = iter(stored)
        return np.array([self._added[p] if p in self._added else next(rows) for p in positions.tolist()])

    @cached_property
    def all(self) -> Floats:
        """In order of position, if none is missing."""
        return np.concatenate([one for one in map(self._catalog.vectors, self._file_ids) if len(one)])

    @cached_property
    def sample(self) -> Integers:
        """Positions from all over the index, which give the scale. Those that lack vectors must get them.

        They are few while vectors are missing. Those that happen to be there would not do: they are of the
        first files. A built-in model's usual scale is known, and a
        better guess than so few give.
        """
        spread = self._whole_sample
        if self._is_stored[spread].all():
            return spread
        if self._embedder in parameters.KNOWN_SCALES:
            return spread[:0]
        return spread[:: ceil(len(spread) / parameters.EARLY_COSINE_SAMPLE)]

    @cached_property
    def cosine_std(self) -> float:
        """The standard deviation of the cosine between chunks, which differs fivefold from model to model."""
        if not self._has_scale:
            return self._usual_scale[0]
        sample = self._sample_vectors
        cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        return float(np.clip(cosines.std(), parameters.LOWEST_COSINE_STD, parameters.USUAL_COSINE_STD))

    def unrelated_cosine(self, vector: Floats) -> float:
        """The cosine of `vector` with unrelated text, which some models put at 0 and others at 0.7."""
        if not self._has_scale:
            return self._usual_scale[1]
        return max(0, float((self._sample_vectors @ vector).min()))

    @property
    def _has_scale(self) -> bool:
        return len(self.sample) > 0 and len(self._whole_sample) >= parameters.SMALLEST_COSINE_SAMPLE

    @cached_property
    def _whole_sample(self) -> Integers:
        count = len(self._row_ids)
        return np.arange(0, count, max(1, count // parameters.COSINE_SAMPLE))

    @cached_property
    def _sample_vectors(self) -> Floats:
        return self.at(self.sample)

"""The score of every chunk for a query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pincite.indexing.bm25 import bm25, find_terms
from pincite.indexing.keywords import fts_phrase, phrases, query_terms, words
from pincite.indexing.records import Floats, Integers, Mask
from pincite.indexing.snapshot import Snapshot

Mode = Literal["hybrid", "keyword", "vector"]
Nearest = Callable[[Floats, int], list[str] | None]

# Up to this many chunks, comparing every vector is exact, and quicker than opening Chroma.
EXACT_LIMIT = 50_000
CANDIDATES = 300
COMMON_TERM = 40_000


@dataclass(slots=True, frozen=True)
class Weights:
    keywords: float = 1.0
    pairs: float = 0.5
    headings: float = 1.0
    vectors: float = 1.0
    file: float = 1.0


WEIGHTS = Weights()


def rank(
    snapshot: Snapshot,
    query: str,
    vector: Floats | None,
    mode: Mode,
    allowed: Mask,
    count: int,
    nearest: Nearest,
) -> list[tuple[int, float]]:
    """The positions and scores of the best `count` chunks."""
    weights = WEIGHTS
    scores = np.zeros(len(snapshot), np.float32)
    if mode != "vector":
        allowed = _with_phrases(snapshot, query, allowed, mode)
        terms = query_terms(query)
        found = find_terms(terms, lambda word: snapshot.occurrences(word, COMMON_TERM), weights.pairs)
        found = found or find_terms(terms, lambda word: snapshot.occurrences(word, 1 << 62), weights.pairs)
        keywords = bm25(found, snapshot.words, [1, weights.headings])
        named = bm25(
            find_terms(terms, snapshot.file_occurrences, weights.pairs),
            np.ones(len(snapshot.records), np.float32),
            [3, 1, 0.3],
        )
        scores = 6 * keywords / max(keywords.max(), 1e-6) + weights.file * named[snapshot.file_of]
        if vector is None:
            allowed = allowed & (keywords > 0)
    positions = np.flatnonzero(allowed)
    if vector is not None and len(positions):
        positions, similarity = _similarities(snapshot, vector, positions, scores, count, nearest)
        ordinary = snapshot.sample @ vector
        scores[positions] += weights.vectors * (similarity - ordinary.mean()) / max(ordinary.std(), 0.01)
    return [(int(position), float(scores[position])) for position in _best(positions, scores, count)]


def _with_phrases(snapshot: Snapshot, query: str, allowed: Mask, mode: Mode) -> Mask:
    """Keyword search insists on what is quoted. Hybrid search does not, since questions quote freely."""
    quoted = [
        phrase for phrase in phrases(query) if mode == "keyword" or sum(map(str.isalpha, words(phrase))) > 1
    ]
    if not quoted:
        return allowed
    exact = allowed & snapshot.matching(" AND ".join(map(fts_phrase, quoted)))
    return exact if mode == "keyword" or exact.any() else allowed


def _similarities(
    snapshot: Snapshot, vector: Floats, positions: Integers, scores: Floats, count: int, nearest: Nearest
) -> tuple[Integers, Floats]:
    """The cosines of all `positions`; in a large index, of Chroma's nearest and the best by other scores."""
    wanted = CANDIDATES + count
    if len(snapshot) > EXACT_LIMIT and len(positions) <= 10 * wanted:
        return positions, snapshot.vectors_at(positions) @ vector
    if len(positions) > EXACT_LIMIT and (ids := nearest(vector, wanted)) is not None:
        near = snapshot.positions_of(ids)
        near = near[np.isin(near, positions, kind="table")]
        if len(near) >= count:
            positions = np.union1d(near, _best(positions, scores, wanted))
            return positions, snapshot.vectors_at(positions) @ vector
    return positions, (snapshot.vectors @ vector)[positions]


def _best(positions: Integers, scores: Floats, count: int) -> Integers:
    """Ties go to the earlier position, so that equal indexes answer alike."""
    if len(positions) > count:
        values = scores[positions]
        positions = positions[values >= np.partition(values, -count)[-count]]
    return positions[np.argsort(-scores[positions], kind="stable")[:count]]

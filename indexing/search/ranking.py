"""The best chunks for a query: a sum of signals from the chunk, its section and its file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pincite.indexing.arrays import Floats, Integers, Mask
from pincite.indexing.search.keyword_scores import bm25, count_terms, file_names, file_topics, verbatim
from pincite.indexing.search.query import fts_phrase, phrases, query_terms, query_words
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.storage.keywords import words
from pincite.indexing.storage.schema import TYPE_BITS

Mode = Literal["hybrid", "keyword", "vector"]
Nearest = Callable[[Floats, int], list[str] | None]

# Up to this many chunks, comparing every vector is exact, and quicker than opening Chroma.
EXACT_LIMIT = 50_000
CANDIDATES = 300


@dataclass(slots=True, frozen=True)
class Weights:
    """A point of score is about a factor of e in the odds that a chunk is the one wanted."""

    keywords: float = 4  # for the best BM25 among chunks
    word_pairs: float = 1  # against a single word
    verbatim: float = 4  # for having the whole query, word for word
    headings: float = 1  # against a word of the text
    section: float = 1.5  # for the best BM25 among sections
    vectors: float = 2  # for a standard deviation of the cosine
    file_name: float = 1
    file_topic: float = 1.5
    tables: float = 1  # mostly figures, which both words and vectors underrate
    variety: float = 1.5  # off for each better hit from the same page or section, up to two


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
    scores = np.zeros(len(snapshot), np.float32)
    if mode != "vector":
        scores, has_terms = _keyword_scores(snapshot, query)
        allowed = _with_phrases(snapshot, query, allowed & has_terms if vector is None else allowed, mode)
    positions = np.flatnonzero(allowed)
    if vector is not None and len(positions):
        positions, cosines = _cosines(snapshot, vector, positions, scores, count, nearest)
        scores[positions] += cosines if mode == "vector" else cosines * WEIGHTS.vectors / snapshot.spread
    if mode != "vector":
        positions = _best(positions, scores, CANDIDATES + count)
        scores[positions] -= WEIGHTS.variety * np.minimum(_better_neighbours(snapshot, positions), 2)
    return [(int(position), float(scores[position])) for position in _best(positions, scores, count)]


def _keyword_scores(snapshot: Snapshot, query: str) -> tuple[Floats, Mask]:
    stemmed = query_words(query)
    terms = query_terms(stemmed, WEIGHTS.word_pairs)
    counts = count_terms(snapshot, terms, WEIGHTS.headings)
    own = bm25(counts, snapshot.words)
    files = WEIGHTS.file_name * file_names(snapshot, terms) + WEIGHTS.file_topic * file_topics(
        snapshot, counts
    )
    scores = (
        WEIGHTS.keywords * own
        + WEIGHTS.section * bm25(counts, snapshot.words, snapshot.section_of)
        + WEIGHTS.tables * (snapshot.shape["types"] & TYPE_BITS["table"] > 0)
        + files[snapshot.file_of]
    )
    if stemmed:
        scores[verbatim(snapshot, stemmed)] += WEIGHTS.verbatim
    return scores.astype(np.float32), own > 0


def _with_phrases(snapshot: Snapshot, query: str, allowed: Mask, mode: Mode) -> Mask:
    """Keyword search insists on what is quoted. Hybrid search does not, since questions quote freely."""
    quoted = [phrase for phrase in phrases(query) if mode == "keyword" or len(words(phrase)) > 1]
    if not quoted:
        return allowed
    exact = allowed & snapshot.matching(" AND ".join(map(fts_phrase, quoted)))
    return exact if mode == "keyword" or exact.any() else allowed


def _cosines(
    snapshot: Snapshot, vector: Floats, positions: Integers, scores: Floats, count: int, nearest: Nearest
) -> tuple[Integers, Floats]:
    """Those of all `positions`; in a large index, of Chroma's nearest and the best by other scores."""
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


def _better_neighbours(snapshot: Snapshot, ranked: Integers) -> Integers:
    """For each chunk, how many before it are from its page, or from its section if those are more."""
    counts = np.zeros((2, len(ranked)), np.int64)
    for row, unit_of in zip(counts, (snapshot.page_of, snapshot.section_of), strict=True):
        order = np.argsort(unit_of[ranked], kind="stable")
        units = unit_of[ranked][order]
        row[order] = np.arange(len(ranked)) - np.searchsorted(units, units)
    return np.asarray(counts.max(axis=0))


def _best(positions: Integers, scores: Floats, count: int) -> Integers:
    """Ties keep their order, so that equal indexes answer alike."""
    if len(positions) > count:
        values = scores[positions]
        positions = positions[values >= np.partition(values, -count)[-count]]
    return positions[np.argsort(-scores[positions], kind="stable")[:count]]

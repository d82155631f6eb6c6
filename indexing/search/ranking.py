"""Finds the best chunks for a query, by a weighted sum of keyword, vector and file signals."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from pincite.indexing.arrays import Floats, Integers, Mask
from pincite.indexing.search import parameters
from pincite.indexing.search.keyword_scores import (
    bm25,
    file_name_scores,
    file_topic_scores,
    postings,
    term_idfs,
    verbatim_matches,
)
from pincite.indexing.search.query import Term, fts_phrase, query_stems, query_terms, quoted_phrases
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.storage.keywords import GROUPED_NUMBER, as_one_word, words
from pincite.indexing.storage.schema import TYPE_BITS

Mode = Literal["hybrid", "keyword", "vector"]
# Takes a vector and a count, and gives the ids of Chroma's nearest records, or None if it cannot answer.
Nearest = Callable[[Floats, int], list[str] | None]

_FEW_CHUNKS = 10  # times the candidates: so few vectors are read singly, rather than all of a large index


@dataclass(slots=True, frozen=True)
class Ranking:
    """The positions and scores of the `best` chunks, best first, and what it takes to look closer at them."""

    best: list[tuple[int, float]] = field(default_factory=list)
    idf: dict[Term, float] = field(default_factory=dict)  # of the query's terms
    vector: Floats | None = None  # the query's
    similarities: Floats | None = None  # of each of the best to the query, from 0 if unrelated to 1
    cosine_std: float = 1


def rank(
    snapshot: Snapshot,
    query: str,
    vector: Floats | None,
    mode: Mode,
    allowed: Mask,
    count: int,
    nearest: Nearest,
) -> Ranking:
    """The best `count` of the `allowed` chunks.

    `vector` is the query's, or None to rank by keywords alone.
    """
    if not allowed.any():
        return Ranking()
    weights = parameters.WEIGHTS
    scores = np.zeros(len(snapshot), np.float32)
    if mode != "vector":
        scores, has_a_term = _keyword_scores(snapshot, query)
        if vector is None:
            allowed = allowed & has_a_term
        allowed = _with_quoted_phrases(snapshot, query, allowed, mode)
    positions = np.flatnonzero(allowed)
    if vector is not None and len(positions):
        positions, cosines = _cosines(snapshot, vector, positions, scores, count, nearest)
        scores[positions] += cosines if mode == "vector" else cosines * weights.vectors / snapshot.cosine_std
    if mode != "vector":
        positions = _best(positions, scores, parameters.CANDIDATES + count)
        penalties = np.minimum(_better_neighbours(snapshot, positions), parameters.MOST_VARIETY_PENALTIES)
        scores[positions] -= weights.variety * penalties
    positions = _best(positions, scores, count)
    best = [(int(position), float(scores[position])) for position in positions]
    with_whole_numbers = GROUPED_NUMBER.sub(lambda number: as_one_word(number[0]), query)
    idf = term_idfs(snapshot, query_terms(with_whole_numbers))
    if vector is None or not best:
        return Ranking(best, idf)
    return Ranking(best, idf, vector, _similarities(snapshot, vector, positions), snapshot.cosine_std)


def _similarities(snapshot: Snapshot, vector: Floats, positions: Integers) -> Floats:
    """Cosines on a scale that starts at unrelated text, which some models put at 0 and others at 0.7."""
    sample = snapshot.sample_vectors
    unrelated = (sample @ vector).min() if len(sample) >= parameters.SMALLEST_COSINE_SAMPLE else 0
    return np.asarray((snapshot.vectors_at(positions) @ vector - unrelated) / max(1 - unrelated, 1e-6))


def _keyword_scores(snapshot: Snapshot, query: str) -> tuple[Floats, Mask]:
    """Each chunk's sum of all signals but vectors and variety, and whether it has any term of the query."""
    weights = parameters.WEIGHTS
    stems = query_stems(query)
    terms = query_terms(query, weights.word_pairs)
    found = postings(snapshot, terms, weights.headings)
    chunk_scores = bm25(found, snapshot.word_counts)
    file_scores = weights.file_name * file_name_scores(snapshot, terms)
    file_scores += weights.file_topic * file_topic_scores(snapshot, found)
    has_table = snapshot.features["types"] & TYPE_BITS["table"] != 0
    scores = (
        weights.keywords * chunk_scores
        + weights.section * bm25(found, snapshot.word_counts, snapshot.section_of)
        + np.where(has_table, weights.tables, 0)
        + file_scores[snapshot.file_of]
    )
    if stems:
        scores[verbatim_matches(snapshot, stems)] += weights.verbatim
    return scores.astype(np.float32), chunk_scores > 0


def _with_quoted_phrases(snapshot: Snapshot, query: str, allowed: Mask, mode: Mode) -> Mask:
    """Narrows `allowed` to the chunks that have the query's quoted phrases.

    Questions quote freely, so hybrid search ignores a single quoted word, and phrases that no chunk has.
    """
    quoted = [phrase for phrase in quoted_phrases(query) if mode == "keyword" or len(words(phrase)) > 1]
    if not quoted:
        return allowed
    exact = allowed & snapshot.matching(" AND ".join(map(fts_phrase, quoted)))
    return exact if mode == "keyword" or exact.any() else allowed


def _cosines(
    snapshot: Snapshot, vector: Floats, positions: Integers, scores: Floats, count: int, nearest: Nearest
) -> tuple[Integers, Floats]:
    """The chunks that stay in the running, and their cosines with the query.

    Those are all of `positions`, unless they are very many: then Chroma's nearest, and the best by `scores`.
    """
    wanted = parameters.CANDIDATES + count
    if len(snapshot) > parameters.EXACT_LIMIT and len(positions) <= _FEW_CHUNKS * wanted:
        return positions, snapshot.vectors_at(positions) @ vector
    if len(positions) > parameters.EXACT_LIMIT and (ids := nearest(vector, wanted)) is not None:
        near = snapshot.positions_of(ids)
        near = near[np.isin(near, positions, kind="table")]
        if len(near) >= count:
            positions = np.union1d(near, _best(positions, scores, wanted))
            return positions, snapshot.vectors_at(positions) @ vector
    return positions, (snapshot.vectors @ vector)[positions]


def _better_neighbours(snapshot: Snapshot, ranked: Integers) -> Integers:
    """For each ranked chunk, how many before it are from its page, or from its section if those are more."""
    from_page = _earlier_equals(snapshot.page_of[ranked])
    from_section = _earlier_equals(snapshot.section_of[ranked])
    return np.asarray(np.maximum(from_page, from_section))


def _earlier_equals(values: Integers) -> Integers:
    """For each value, how often it has occurred before: [7, 4, 7, 7] gives [0, 0, 1, 2]."""
    order = np.argsort(values, kind="stable")
    counts = np.empty(len(values), np.int64)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


def _best(positions: Integers, scores: Floats, count: int) -> Integers:
    """The `count` positions with the highest scores. Ties keep their order, so equal indexes answer alike."""
    if len(positions) > count:
        values = scores[positions]
        positions = positions[values >= np.partition(values, -count)[-count]]
    return positions[np.argsort(-scores[positions], kind="stable")[:count]]

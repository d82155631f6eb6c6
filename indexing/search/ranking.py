"""The first pass of a search: the best chunks, by a weighted sum of keyword, vector and file signals."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from typing import Literal

import numpy as np

from pincite.indexing.arrays import Floats, Integers, Mask
from pincite.indexing.models.embedders import Embeddings
from pincite.indexing.search import parameters
from pincite.indexing.search.keyword_scores import (
    Rarity,
    chunk_bm25,
    chunks_with,
    file_name_scores,
    file_topic_scores,
    postings,
    term_rarity,
)
from pincite.indexing.search.query import fts_phrase, query_stems, query_terms, quoted_phrases, whole_words
from pincite.indexing.search.references import references
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.search.variety import with_variety
from pincite.indexing.storage.keywords import as_one_word
from pincite.loader.model.numbers import GROUPED_NUMBER

Mode = Literal["hybrid", "keyword", "vector"]
# Takes a vector and a count, and gives the ids of Chroma's nearest records, or None if it cannot answer.
Nearest = Callable[[Floats, int], list[str] | None]

_FEW_CHUNKS = 10  # times the candidates: so few vectors are read singly, rather than all of a large index


@dataclass(slots=True, frozen=True)
class Meaning:
    """The subject's `vector`, its `cosines` with the best chunks, and the scale of those in this index."""

    vector: Floats
    cosines: Floats
    std: float
    unrelated: float  # the cosine with unrelated text

    def similarity(self, cosine: float) -> float:
        """The cosine on a scale from 0, for unrelated text, to 1."""
        return float((cosine - self.unrelated) / max(1 - self.unrelated, 1e-6))


@dataclass(slots=True, frozen=True)
class Ranking:
    """The `positions` of the best chunks, best first, and what the second pass needs to know of them."""

    mode: Mode
    positions: Integers
    scores: Floats  # before the penalty for variety, which depends on the final order
    pages: Integers  # equal for chunks that start on the same page of a file
    rarity: Rarity
    meaning: Meaning | None = None


def rank(
    snapshot: Snapshot,
    query: str,
    subject: str,
    vector: Floats | None,
    mode: Mode,
    allowed: Mask,
    count: int,
    nearest: Nearest,
    embedder: Embeddings | None = None,
) -> Ranking:
    """The best `count` of the `allowed` chunks.

    `subject` is the query without the names of its file. `vector` is the subject's, or None to rank by
    keywords alone. With it, no chunk is ranked without its own vector: of those that lack one, `embedder`
    gets the likeliest, and the others are passed over.
    """
    if not allowed.any():
        none = np.flatnonzero(allowed)
        return Ranking(mode, none, none.astype(np.float32), none, Rarity({}, 0, 0))
    weights, searched = parameters.WEIGHTS, allowed
    signals = keyword_signals(snapshot, query, subject, allowed)
    scores = np.sum([getattr(weights, name) * values for name, values in signals.items()], axis=0)
    if mode != "vector":
        if vector is None:
            allowed = allowed & (signals["keywords"] > 0)
        allowed = _with_quoted_phrases(snapshot, query, allowed, mode)
    positions = np.flatnonzero(allowed)
    scores[_referred_to(snapshot, query, positions, scores)] += weights.reference
    if embedder and len(positions) and not snapshot.vectors.is_embedded.all():
        snapshot.vectors.make(
            _best(positions, scores, max(count, parameters.EMBEDDED_CANDIDATES)), snapshot.chunk, embedder
        )
        positions = positions[snapshot.vectors.is_embedded[positions]]
    if mode == "vector":
        scores[:] = 0
    if vector is not None and len(positions):
        positions, cosines = _cosines(snapshot, vector, positions, scores, count, nearest)
        scores[positions] += (
            cosines if mode == "vector" else cosines * weights.vectors / snapshot.vectors.cosine_std
        )
    positions = _best(positions, scores, count if mode == "vector" else parameters.CANDIDATES + count)
    if mode != "vector":
        varied = with_variety(scores[positions], snapshot.page_of[positions])
        positions = positions[np.argsort(-varied, kind="stable")[:count]]
    with_whole_numbers = GROUPED_NUMBER.sub(lambda number: as_one_word(number[0]), query)
    rarity = term_rarity(snapshot, query_terms(with_whole_numbers), searched)
    meaning = None
    if vector is not None and len(positions):
        vectors = snapshot.vectors
        meaning = Meaning(
            vector, vectors.at(positions) @ vector, vectors.cosine_std, vectors.unrelated_cosine(vector)
        )
    return Ranking(mode, positions, scores[positions], snapshot.page_of[positions], rarity, meaning)


def keyword_signals(snapshot: Snapshot, query: str, subject: str, allowed: Mask) -> dict[str, Floats]:
    """For each chunk, the signals that come from the keyword index, by the names of their weights."""
    terms = query_terms(query, parameters.PAIR_WEIGHT)
    own = query_terms(subject, parameters.PAIR_WEIGHT)
    in_passages = {term: weight * parameters.NAME_WEIGHT for term, weight in terms.items()} | own
    found = postings(snapshot, in_passages)
    is_verbatim, has_rare_word = np.zeros((2, len(snapshot)), np.float32)
    if stems := query_stems(query):
        is_verbatim[chunks_with(snapshot, stems)] = 1
    own_words, few = whole_words(own), min(parameters.RARE_CHUNKS, parameters.RARE_SHARE * len(snapshot))
    for term, (positions, _) in found.items():
        if term in own_words and len(positions) <= few:
            has_rare_word[positions] = 1
    chance = sqrt(len(own_words) + 1)  # the more words a query has, the more of them any chunk has
    return {
        "keywords": chunk_bm25(snapshot, in_passages, found, allowed) / chance,
        "rare_word": has_rare_word / chance,
        "verbatim": is_verbatim,
        "file_name": file_name_scores(snapshot, terms)[snapshot.file_of],
        "file_topic": file_topic_scores(snapshot, terms, found)[snapshot.file_of],
        "depth": -snapshot.depths,
        "length": snapshot.log_lengths,
    }


def _referred_to(snapshot: Snapshot, query: str, positions: Integers, scores: Floats) -> list[int]:
    """Those of `positions` that hold a figure, table or section that the query names by its number."""
    found = set()
    for reference in references(query):
        mentions = positions[snapshot.matching(reference.expression)[positions]]
        likeliest = _best(mentions, scores, parameters.READ_FOR_A_REFERENCE).tolist()
        found |= {position for position in likeliest if reference.is_in(snapshot.chunk(position))}
    return list(found)


def _with_quoted_phrases(snapshot: Snapshot, query: str, allowed: Mask, mode: Mode) -> Mask:
    """Narrows `allowed` to the chunks that have the query's quoted phrases.

    Questions quote freely, so hybrid search ignores the quotation marks if no chunk has them.
    """
    if not (quoted := quoted_phrases(query)):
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
    is_few = len(snapshot) > parameters.EXACT_LIMIT and len(positions) <= _FEW_CHUNKS * wanted
    if is_few or snapshot.vectors.is_incomplete:
        return positions, snapshot.vectors.at(positions) @ vector
    if len(positions) > parameters.EXACT_LIMIT and (ids := nearest(vector, wanted)) is not None:
        near = snapshot.positions_of(ids)
        near = near[np.isin(near, positions, kind="table")]
        if len(near) >= count:
            positions = np.union1d(near, _best(positions, scores, wanted))
            return positions, snapshot.vectors.at(positions) @ vector
    return positions, (snapshot.vectors.all @ vector)[positions]


def _best(positions: Integers, scores: Floats, count: int) -> Integers:
    """The `count` positions with the highest scores. Ties keep their order, so equal indexes answer alike."""
    if len(positions) > count:
        values = scores[positions]
        positions = positions[values >= np.partition(values, -count)[-count]]
    return positions[np.argsort(-scores[positions], kind="stable")[:count]]

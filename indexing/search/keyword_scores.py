"""Scores chunks and files by a query's terms. Each term's occurrences are read once, and serve all scores."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pincite.indexing.arrays import Floats, Integers, Mask
from pincite.indexing.search import parameters
from pincite.indexing.search.query import Term, whole_words
from pincite.indexing.search.snapshot import COLUMN_BITS, OCCURRENCE_BITS, OFFSET_BITS, Snapshot

_NO_LIMIT = 1 << 62


class Postings(NamedTuple):
    """The positions of the chunks that have a term, and its frequency in each."""

    positions: Integers
    frequencies: Floats


class Rarity(NamedTuple):
    """The `idf` of a query's terms among so many `chunks`, and the share of its words that none has."""

    idf: dict[Term, float]
    unknown: float
    chunks: int


def postings(snapshot: Snapshot, terms: Mapping[Term, float]) -> dict[Term, Postings]:
    """The postings of those terms that occur. Very common words count only if the query has no others."""
    column_weights = np.array([1, parameters.HEADING_WEIGHT], np.float32)
    lists = {}
    for limit in (parameters.MOST_OCCURRENCES, _NO_LIMIT):
        for term in terms:
            found = _occurrences(term, partial(snapshot.occurrences, limit=limit))
            if len(found):
                lists[term] = Postings(*_sum_by_key(found >> OCCURRENCE_BITS, column_weights[_column(found)]))
        if lists:
            break
    return lists


def term_rarity(snapshot: Snapshot, terms: Mapping[Term, float], allowed: Mask) -> Rarity:
    """How rare the terms are among the allowed chunks. The very commonest words are left out."""
    words, chunks = whole_words(terms), int(allowed.sum())
    idf, unknown = {}, 0
    for term in terms:
        found = chunks_with(snapshot, term)
        if not len(found) and len(term) == 1 and snapshot.has_word(term[0]):
            continue
        having = int(allowed[found].sum())
        if having or term in words:
            idf[term] = float(_idf(having, chunks))
        if not having and term in words:
            unknown += 1
    return Rarity(idf, unknown / (len(words) or 1), chunks)


def chunks_with(snapshot: Snapshot, term: Term) -> Integers:
    """The positions of the chunks that have the term, word for word."""
    find = partial(snapshot.occurrences, limit=parameters.MOST_OCCURRENCES)
    positions = _occurrences(term, find) >> OCCURRENCE_BITS
    return np.asarray(
        positions[np.diff(positions, prepend=-1) > 0]
    )  # they are sorted, so this beats `unique`


def chunk_bm25(
    snapshot: Snapshot, terms: Mapping[Term, float], found: Mapping[Term, Postings], allowed: Mask
) -> Floats:
    """Each allowed chunk's BM25 score.

    A term is about as rare as it is in the chunk's own file. A short file says little about that, so each
    counts as having some more chunks that are like the average.
    """
    smoothing = parameters.RARITY_SMOOTHING_CHUNKS
    sizes = np.bincount(snapshot.file_of[allowed])
    scores = np.zeros(len(snapshot), np.float32)
    for term, (positions, frequencies) in found.items():
        positions, frequencies = positions[allowed[positions]], frequencies[allowed[positions]]
        files = snapshot.file_of[positions]
        having = np.bincount(files, minlength=len(sizes)) + smoothing * len(positions) / sizes.sum()
        saturated = frequencies / (frequencies + snapshot.length_norms[positions])
        scores[positions] += terms[term] * _idf(having, sizes + smoothing)[files] * saturated
    return scores


def file_name_scores(snapshot: Snapshot, terms: Mapping[Term, float]) -> Floats:
    """For each file, how surely the query names it, by the terms in its name, title and opening."""
    scores = np.zeros(len(snapshot.records), np.float32)
    for term in whole_words(terms):
        if (matches := name_matches(snapshot, term)).any():
            idf = np.log((len(scores) + 1) / (matches.sum() / matches.max() + 0.5))
            scores += matches * min(idf, parameters.HIGHEST_NAME_IDF)
    return scores


def name_matches(snapshot: Snapshot, term: Term) -> Floats:
    """For each file, 1 if its name has the term, less if its title or opening does, and else 0."""
    column_weights = np.array(parameters.NAME_TITLE_OPENING_WEIGHTS, np.float32)
    first, found = term[0], _occurrences(term, snapshot.file_occurrences)
    matches = np.zeros(len(snapshot.records), np.float32)
    np.maximum.at(matches, found >> OCCURRENCE_BITS, column_weights[_column(found)])
    if len(first) >= parameters.SHORTEST_NAME_PREFIX and first.isalpha():  # names run words together
        matches[snapshot.files_with_name_prefix(first)] = 1
    return matches


def file_topic_scores(
    snapshot: Snapshot, terms: Mapping[Term, float], found: Mapping[Term, Postings]
) -> Floats:
    """For each file, the log of how much more of its chunks than of all chunks have the query's terms."""
    smoothing = parameters.TOPIC_SMOOTHING_CHUNKS
    scores = np.zeros(len(snapshot.records), np.float32)
    for term, (positions, _) in found.items():
        weight = terms.get(term, 0)
        expected = len(positions) / len(snapshot)
        having = np.bincount(snapshot.file_of[positions], minlength=len(scores))
        share = (having + smoothing * expected) / (snapshot.sizes + smoothing)
        scores += weight * np.log((1 + share / expected) / 2)  # half of a query's words are not its topic
    return scores / np.float32(max(len(found), 1) ** 0.5)


def _idf(having: Any, total: Any) -> Floats:
    """BM25's inverse document frequency, of numbers or of arrays."""
    return np.asarray(np.log(1 + (total - having + 0.5) / (having + 0.5)), np.float32)


def _occurrences(term: Term, find: Callable[[str], Integers]) -> Integers:
    """Those occurrences of the term's first word that its other words follow. `find` gives a word's."""
    found = find(term[0])
    for distance, word in enumerate(term[1:], 1):
        if not word or not len(found):
            continue
        others, wanted = find(word), found + distance
        if not len(others):
            return others
        found = found[others[np.searchsorted(others[:-1], wanted)] == wanted]
    return found


def _column(occurrences: Integers) -> Integers:
    return (occurrences >> OFFSET_BITS) & ((1 << COLUMN_BITS) - 1)


def _sum_by_key(keys: Integers, values: Floats) -> tuple[Integers, Floats]:
    """The distinct `keys`, which must be sorted, and the sum of the values of each."""
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(values, starts)

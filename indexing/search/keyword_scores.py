"""Scores chunks and files by a query's terms. Each term's occurrences are read once, and serve all scores."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pincite.indexing.arrays import Floats, Integers
from pincite.indexing.search import parameters
from pincite.indexing.search.query import Term, whole_words
from pincite.indexing.search.snapshot import COLUMN_BITS, OCCURRENCE_BITS, OFFSET_BITS, Snapshot

_NO_LIMIT = 1 << 62


class Postings(NamedTuple):
    """A term's weight in the query, the positions of the chunks that have it, and its frequency in each."""

    weight: float
    positions: Integers
    frequencies: Floats


def postings(snapshot: Snapshot, terms: Mapping[Term, float], heading_weight: float) -> list[Postings]:
    """The postings of those terms that occur. Very common words count only if the query has no others."""
    column_weights = np.array([1, heading_weight], np.float32)
    lists = []
    for limit in (parameters.MOST_OCCURRENCES, _NO_LIMIT):
        for term, weight in terms.items():
            found = _occurrences(term, partial(snapshot.occurrences, limit=limit))
            if weight and len(found):
                frequencies = _sum_by_key(found >> OCCURRENCE_BITS, column_weights[_column(found)])
                lists.append(Postings(weight, *frequencies))
        if lists:
            break
    return lists


def term_idfs(snapshot: Snapshot, terms: Mapping[Term, float]) -> dict[Term, float]:
    """How rare each term is among the chunks. A word that none has is the rarest; such a pair is left out."""
    find = partial(snapshot.occurrences, limit=parameters.MOST_OCCURRENCES)
    words = whole_words(terms)
    idfs = {}
    for term in terms:
        having = len(np.unique(_occurrences(term, find) >> OCCURRENCE_BITS))
        is_too_common = not having and len(term) == 1 and snapshot.has_word(term[0])
        if not is_too_common and (having or term in words):
            idfs[term] = _idf(having, len(snapshot))
    return idfs


def verbatim_matches(snapshot: Snapshot, stems: Term) -> Integers:
    """The positions of the chunks that have the whole query, word for word."""
    find = partial(snapshot.occurrences, limit=parameters.MOST_OCCURRENCES)
    return _occurrences(stems, find) >> OCCURRENCE_BITS


def bm25(terms: Sequence[Postings], lengths: Floats, unit_of: Integers | None = None) -> Floats:
    """Each chunk's BM25 score, as a share of the best. `lengths` are the chunks' numbers of words.

    `unit_of` numbers a larger unit for each chunk, such as its section. Each then gets its unit's score.
    """
    if unit_of is not None:
        lengths = np.bincount(unit_of, lengths).astype(np.float32)
    k1, b = parameters.BM25_K1, parameters.BM25_B
    length_norms = k1 * (1 - b + b * lengths / lengths.mean())
    scores = np.zeros(len(lengths), np.float32)
    for weight, positions, frequencies in terms:
        if unit_of is not None:
            positions, frequencies = _sum_by_key(unit_of[positions], frequencies)
        idf = _idf(len(positions), len(lengths))
        scores[positions] += weight * idf * frequencies / (frequencies + length_norms[positions])
    scores /= scores.max() or 1
    return scores if unit_of is None else scores[unit_of]


def file_name_scores(snapshot: Snapshot, terms: Mapping[Term, float]) -> Floats:
    """For each file, how surely the query names it, by the terms in its name, title and opening."""
    column_weights = np.array(parameters.NAME_TITLE_OPENING_WEIGHTS, np.float32)
    scores = np.zeros(len(snapshot.records), np.float32)
    for term in whole_words(terms):
        first = term[0]
        found = _occurrences(term, snapshot.file_occurrences)
        matches = np.zeros_like(scores)
        np.maximum.at(matches, found >> OCCURRENCE_BITS, column_weights[_column(found)])
        if len(first) >= parameters.SHORTEST_NAME_PREFIX and first.isalpha():  # names run words together
            matches[snapshot.files_with_name_prefix(first)] = 1
        if matches.any():
            idf = np.log((len(scores) + 1) / (matches.sum() / matches.max() + 0.5))
            scores += matches * min(idf, parameters.HIGHEST_NAME_IDF)
    return scores


def file_topic_scores(snapshot: Snapshot, terms: Sequence[Postings]) -> Floats:
    """For each file, the log of how much more of its chunks than of all chunks have the query's terms."""
    smoothing = parameters.TOPIC_SMOOTHING_CHUNKS
    scores = np.zeros(len(snapshot.records), np.float32)
    for weight, positions, _ in terms:
        expected = len(positions) / len(snapshot)
        having = np.bincount(snapshot.file_of[positions], minlength=len(scores))
        share = (having + smoothing * expected) / (snapshot.sizes + smoothing)
        scores += weight * np.log((1 + share / expected) / 2)  # half of a query's words are not its topic
    return scores / np.float32(max(len(terms), 1) ** 0.5)


def _idf(having: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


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

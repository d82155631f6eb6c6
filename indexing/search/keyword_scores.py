"""A query's terms in the keyword index. One read of their occurrences scores chunks, sections and files."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pincite.indexing.arrays import Floats, Integers
from pincite.indexing.search.query import Term
from pincite.indexing.search.snapshot import COLUMN_BITS, OCCURRENCE_BITS, PLACE_BITS, Snapshot

SATURATION = 1.2
LENGTH_EFFECT = 0.75
COMMON = 40_000  # a word with more occurrences says too little to repay reading them

# How far a word in a file's name, title or opening shows that the query means that file.
NAME_TITLE_OPENING = np.array([1, 0.3, 0.15], np.float32)
SUREST_NAME = 4.0
SHORTEST_ABBREVIATION = 3
SMOOTHING_CHUNKS = 50


class Counts(NamedTuple):
    """The chunks that have a term, in order, and how often each has it."""

    weight: float
    positions: Integers
    times: Floats


def count_terms(snapshot: Snapshot, terms: Mapping[Term, float], heading_weight: float) -> list[Counts]:
    columns = np.array([1, heading_weight], np.float32)
    counts = []
    for limit in (COMMON, 1 << 62):
        for term, weight in terms.items():
            found = _occurrences(term, partial(snapshot.occurrences, limit=limit))
            if weight and len(found):
                counts.append(Counts(weight, *_sum_runs(found >> OCCURRENCE_BITS, columns[_column(found)])))
        if counts:
            break
    return counts


def verbatim(snapshot: Snapshot, stemmed: Term) -> Integers:
    """The chunks that have the whole query, word for word."""
    return _occurrences(stemmed, partial(snapshot.occurrences, limit=COMMON)) >> OCCURRENCE_BITS


def bm25(counts: Sequence[Counts], lengths: Floats, unit_of: Integers | None = None) -> Floats:
    """Each chunk's score as a share of the best. With `unit_of`, that of the larger unit it is part of."""
    if unit_of is not None:
        lengths = np.bincount(unit_of, lengths).astype(np.float32)
    scores = np.zeros(len(lengths), np.float32)
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / lengths.mean())
    for weight, positions, times in counts:
        units, sums = (positions, times) if unit_of is None else _sum_runs(unit_of[positions], times)
        rarity = np.log(1 + (len(lengths) - len(units) + 0.5) / (len(units) + 0.5))
        scores[units] += weight * rarity * sums / (sums + damping[units])
    scores /= scores.max() or 1
    return scores if unit_of is None else scores[unit_of]


def file_names(snapshot: Snapshot, terms: Mapping[Term, float]) -> Floats:
    """How surely the query names each file. Names run words together, so there a word's start is enough."""
    scores = np.zeros(len(snapshot.records), np.float32)
    for term in (term for term in terms if len(term) == 1 or (term[0],) not in terms):
        found = _occurrences(term, snapshot.file_occurrences)
        matches = np.zeros_like(scores)
        np.maximum.at(matches, found >> OCCURRENCE_BITS, NAME_TITLE_OPENING[_column(found)])
        if len(term[0]) >= SHORTEST_ABBREVIATION and term[0].isalpha():
            matches[snapshot.files_named(term[0])] = 1
        if matches.any():
            rarity = np.log((len(scores) + 1) / (matches.sum() / matches.max() + 0.5))
            scores += matches * min(rarity, SUREST_NAME)
    return scores


def file_topics(snapshot: Snapshot, counts: Sequence[Counts]) -> Floats:
    """How much more of each file than of the whole index has the query's terms, as a log ratio."""
    scores = np.zeros(len(snapshot.records), np.float32)
    for weight, positions, _ in counts:
        expected = len(positions) / len(snapshot)
        having = np.bincount(snapshot.file_of[positions], minlength=len(scores))
        share = (having + SMOOTHING_CHUNKS * expected) / (snapshot.sizes + SMOOTHING_CHUNKS)
        scores += weight * np.log((1 + share / expected) / 2)  # half of a query's words are not its topic
    return scores / np.float32(max(len(counts), 1) ** 0.5)


def _occurrences(term: Term, find: Callable[[str], Integers]) -> Integers:
    found = find(term[0])
    for distance, word in enumerate(term):
        if distance and word and len(found):
            others, wanted = find(word), found + distance
            found = found[others[np.searchsorted(others[:-1], wanted)] == wanted] if len(others) else others
    return found


def _column(occurrences: Integers) -> Integers:
    return (occurrences >> PLACE_BITS) & ((1 << COLUMN_BITS) - 1)


def _sum_runs(keys: Integers, values: Floats) -> tuple[Integers, Floats]:
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(values, starts)

"""BM25 over the keyword index's own lists of occurrences, so that one read scores chunks, pages and files."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from pincite.indexing.records import Floats, Integers
from pincite.indexing.snapshot import COLUMN_BITS, OCCURRENCE_BITS, PLACE_BITS

SATURATION = 1.2
LENGTH_EFFECT = 0.75

# A word, or two in a row: its weight in the query, and its occurrences.
Term = tuple[float, Integers]


def find_terms(
    words: Sequence[str | None], occurrences: Callable[[str], Integers | None], pair_weight: float
) -> list[Term]:
    """Pairs reward the query's own word order: "cash flow", "XR-200", or two characters of a Chinese word."""
    found = {word: occurrences(word) for word in dict.fromkeys(words) if word}
    lists = {word: places for word, places in found.items() if places is not None and len(places)}
    terms = [(1.0, places) for places in lists.values()]
    for first, second in dict.fromkeys(pairwise(words)):
        if pair_weight and first in lists and second in lists:
            following, places = lists[first] + 1, lists[second]
            together = following[places[np.searchsorted(places[:-1], following)] == following]
            if len(together):
                terms.append((pair_weight, together))
    return terms


def bm25(
    terms: Sequence[Term], lengths: Floats, column_weights: Sequence[float], unit_of: Integers | None = None
) -> Floats:
    """A score for each of `lengths`. `unit_of` gathers chunks into larger units, such as their pages."""
    scores = np.zeros(len(lengths), np.float32)
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / max(float(lengths.mean()), 1))
    weights = np.array(column_weights, np.float32)
    for weight, places in terms:
        units = places >> OCCURRENCE_BITS if unit_of is None else unit_of[places >> OCCURRENCE_BITS]
        starts = np.flatnonzero(np.diff(units, prepend=-1))
        counts = np.add.reduceat(weights[(places >> PLACE_BITS) & ((1 << COLUMN_BITS) - 1)], starts)
        units = units[starts]
        rarity = np.log(1 + (len(lengths) - len(units) + 0.5) / (len(units) + 0.5))
        scores[units] += weight * rarity * counts / (counts + damping[units])
    return scores

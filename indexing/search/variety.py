"""Keeps one page from filling the list of hits."""

import numpy as np

from pincite.indexing.arrays import Floats, Integers
from pincite.indexing.search import parameters


def with_variety(scores: Floats, pages: Integers) -> Floats:
    """The scores of some chunks, each less a penalty for every better one of them from its page."""
    order = np.lexsort((-scores, pages))
    better = np.empty(len(scores), np.int64)
    better[order] = np.arange(len(scores)) - np.searchsorted(pages[order], pages[order])
    penalties = parameters.WEIGHTS.variety * np.minimum(better, parameters.MOST_VARIETY_PENALTIES)
    return (scores - penalties).astype(np.float32)

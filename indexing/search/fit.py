"""Judges whether a hit is about the query at all. Its rank cannot say: some chunk always comes first."""

import math
from collections.abc import Mapping

from pincite.chunking import Chunk
from pincite.indexing.search.parameters import FIT_BY_WORDS, FIT_BY_WORDS_AND_MEANING
from pincite.indexing.search.query import Term, terms_in, whole_words


def fit(coverage: float, similarity: float | None) -> float:
    """From 0 to 1. `similarity` is 0 for a text that is unrelated to the query, and None without vectors."""
    model = FIT_BY_WORDS if similarity is None else FIT_BY_WORDS_AND_MEANING
    log_odds = model.intercept + model.coverage * coverage + model.similarity * (similarity or 0)
    return round(1 / (1 + math.exp(-log_odds)), 3)


def word_coverage(chunk: Chunk, idf: Mapping[Term, float]) -> float:
    """The share of the query's words, by their `idf`, that the chunk or its title and headings have."""
    wanted = whole_words(idf)
    found = terms_in(chunk.embed_text, wanted)
    return sum(idf[term] for term in found) / (sum(idf[term] for term in wanted) or 1)

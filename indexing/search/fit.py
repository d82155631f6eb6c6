"""Judges whether a hit is about the query at all. Its rank cannot say: some chunk always comes first."""

import math
from collections.abc import Mapping

from pincite.chunking import Chunk
from pincite.indexing.search.parameters import FIT_BY_WORDS, FIT_BY_WORDS_AND_MEANING, FitModel
from pincite.indexing.search.query import Term, quoted_phrases, terms_in, whole_words
from pincite.indexing.storage.keywords import stems, words


def fit(chunk: Chunk, query: str, idf: Mapping[Term, float], similarity: float | None) -> float:
    """From 0 to 1. `similarity` is 0 for a text that is unrelated to the query, and None without vectors."""
    model = FIT_BY_WORDS if similarity is None else FIT_BY_WORDS_AND_MEANING
    probability = _probability(model, word_coverage(chunk, idf), similarity or 0)
    return round(probability * (1 - _share_misquoted(chunk, query)), 3)


def _probability(model: FitModel, coverage: float, similarity: float) -> float:
    return 1 / (1 + math.exp(-model.intercept - model.coverage * coverage - model.similarity * similarity))


def _share_misquoted(chunk: Chunk, query: str) -> float:
    """The share of the query's words that are in quoted phrases which the chunk does not have."""
    phrases = [tuple(stems(words(phrase))) for phrase in quoted_phrases(query) if len(words(phrase)) > 1]
    missing = set(phrases).difference(terms_in(chunk.embed_text, phrases))
    return sum(map(len, missing)) / len(words(query)) if missing else 0


def word_coverage(chunk: Chunk, idf: Mapping[Term, float]) -> float:
    """The share of the query's words, by their `idf`, that the chunk or its title and headings have."""
    wanted = whole_words(idf)
    found = terms_in(chunk.embed_text, wanted)
    return sum(idf[term] for term in found) / (sum(idf[term] for term in wanted) or 1)

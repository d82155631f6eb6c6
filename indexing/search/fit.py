"""Judges whether a hit is about the query at all. Its rank cannot say: some chunk always comes first."""

import math

from pincite.chunking import Chunk
from pincite.indexing.search import parameters
from pincite.indexing.search.hits import Hit
from pincite.indexing.search.keyword_scores import Rarity
from pincite.indexing.search.query import quoted_phrases, terms_in, whole_words
from pincite.indexing.storage.keywords import stems, words


def fit(hit: Hit, rarity: Rarity, similarity: float | None) -> float:
    """From 0 to 1. `similarity` is 0 for a text that is unrelated to the query, and None without vectors."""
    wanted = whole_words(rarity.idf)
    word_share = len(terms_in(hit.chunk.embed_text, wanted, hit.language)) / len(wanted) if wanted else 1
    fewest, most = parameters.FIT_CHUNKS
    size = math.log(min(max(rarity.chunks, fewest), most))
    model = parameters.FIT_BY_WORDS if similarity is None else parameters.FIT_BY_WORDS_AND_MEANING
    log_odds = (
        model.intercept
        + model.word_share * word_share
        + model.similarity * (similarity or 0)
        + (model.size + model.unknown_words * rarity.unknown) * size
    )
    probability = 1 / (1 + math.exp(-log_odds))
    # The model knows questions. A part number has only its words, and a translation only its meaning.
    if word_share == 1 or (similarity or 0) >= parameters.SURE_SIMILARITY:
        probability = max(probability, parameters.SURE_FIT)
    return round(probability * (1 - _share_misquoted(hit.chunk, hit.query)), 3)


def _share_misquoted(chunk: Chunk, query: str) -> float:
    """The share of the query's words that are in quoted phrases which the chunk does not have."""
    phrases = [tuple(stems(words(phrase))) for phrase in quoted_phrases(query) if len(words(phrase)) > 1]
    missing = set(phrases).difference(terms_in(chunk.embed_text, phrases))
    return sum(map(len, missing)) / len(words(query)) if missing else 0

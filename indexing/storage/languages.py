"""Tells a text's language by its small words, and gives the root that a word's forms share in it."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from pincite.indexing.storage.keywords import stems, words
from pincite.loader.text.vocabulary import STOP_WORDS

# Besides ISO 639-1 codes. A text may also have too few words to tell, or be from before these were stored.
ENGLISH, NOT_ENGLISH, UNKNOWN = "en", "xx", ""

_SAMPLED_TEXTS = 50
_FEWEST_SMALL_WORDS = 2  # different ones: "die" alone is English too
_LEAST_SMALL_WORD_SHARE = 0.05  # prose has over 0.15, and a list of places with "de" and "la" less
_MOST_ACCENTED_SHARE = 0.2  # of the letters of an English text, also one with Greek in its formulas
_MOST_FOREIGN_SHARE = 0.2
_LETTER = re.compile(r"[^\W\d_]")


def language_of(texts: Sequence[str]) -> str:
    """The main language of a file's texts, or of a query."""
    text = " ".join(texts[:: 1 + len(texts) // _SAMPLED_TEXTS])
    counts = Counter(word for word in words(text) if not word.isdecimal())
    hits = {ENGLISH: 0}
    for language, small in function_words().items():
        if len(found := small & counts.keys()) >= _FEWEST_SMALL_WORDS:
            hits[language] = sum(counts[word] for word in found)
    best = max(hits, key=hits.__getitem__)
    letters = _LETTER.findall(text)
    is_accented = sum(not letter.isascii() for letter in letters) > _MOST_ACCENTED_SHARE * len(letters)
    if hits[best] > _LEAST_SMALL_WORD_SHARE * counts.total() and not (best == ENGLISH and is_accented):
        return best
    return NOT_ENGLISH if is_accented else UNKNOWN


def is_foreign(language: str) -> bool:
    return language not in (ENGLISH, UNKNOWN)


def is_largely_foreign(languages: NDArray[np.bytes_]) -> bool:
    """Whether so many of some chunks' languages are not English that an English embedder will not do."""
    is_other = ~np.isin(languages, [ENGLISH.encode(), UNKNOWN.encode()])
    return bool(is_other.sum() > _MOST_FOREIGN_SHARE * len(languages))


@cache
def function_words() -> dict[str, frozenset[str]]:
    """By language. A word that is English too counts for English alone."""
    lists = tomllib.loads(Path(__file__).with_name("function_words.toml").read_text("utf-8"))
    return {ENGLISH: STOP_WORDS} | {code: frozenset(words(text)) - STOP_WORDS for code, text in lists.items()}


@lru_cache(100_000)
def root(stem: str, language: str) -> str:
    """Snowball's stem of a word of the keyword index, which has stemmed it as English already.

    The loss of accents may hide an ending behind another, so it is stemmed twice. Then it is stemmed as
    English again, since "Haus" is stored as "hau", and "Häuser" must come to that too.
    """
    if not is_foreign(language):
        return stem
    try:
        stemmer = Stemmer(language, 0)
    except KeyError:
        return stem
    return stems([stemmer.stemWord(stemmer.stemWord(stem))])[0]

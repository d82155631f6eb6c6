"""Turns a query into keyword terms. It goes through the same steps as a chunk, so none of it is syntax."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from pincite.indexing.storage.keywords import indexed_words, is_unspaced, stems, ungrouped_numbers, words
from pincite.indexing.storage.languages import UNKNOWN, function_words, language_of, root
from pincite.loader.text.vocabulary import STOP_WORDS

Term = tuple[str, ...]  # stems in a row, of which "" matches any word

_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]+)["”“»」]')
_TELLING = re.compile(r"[^\W\d_]|\d{3}")  # a letter, or a number that few passages have


@lru_cache(16)
def query_stems(query: str) -> Term:
    """The query's stems, with "" for each stop word between them. A query of stop words alone keeps them."""
    found = words(query)
    stop = STOP_WORDS.union(function_words().get(language_of([query]), ()))
    if stop.issuperset(found):
        stop = frozenset()
    stemmed = ("" if word in stop else stem for word, stem in zip(found, stems(found), strict=True))
    return tuple(" ".join(stemmed).strip().split(" ")) if found else ()


def query_terms(query: str, pair_weight: float = 1) -> dict[Term, float]:
    """Each word, and each pair of neighbours, with its weight.

    Pairs reward the query's own order, as in "cost of sales" or "XR-200". In a script without spaces, pairs
    of characters stand for words.
    """
    stemmed = query_stems(query)
    terms: dict[Term, float] = {(number,): 1 for number in ungrouped_numbers(query)}
    for before, word, after in with_neighbours(stemmed):
        if word and not (is_unspaced(word) and (is_unspaced(before) or is_unspaced(after))):
            terms[(word,)] = 1
    for first, last in pairwise(place for place, word in enumerate(stemmed) if word):
        is_word = is_unspaced(stemmed[first]) and is_unspaced(stemmed[last])
        terms[stemmed[first : last + 1]] = 1 if is_word else pair_weight
    return terms


def whole_words(terms: Collection[Term]) -> list[Term]:
    """The terms that are words: pairs count only in scripts without spaces, where they stand for words."""
    return [term for term in terms if len(term) == 1 or term[:1] not in terms]


def terms_in(text: str, terms: Collection[Term], language: str = UNKNOWN) -> list[Term]:
    """Those of the terms that the text has, in any of their forms in its language."""
    places: dict[str, set[int]] = {}
    for place, stem in enumerate(stems(indexed_words(text))):
        places.setdefault(root(stem, language), set()).add(place)

    def places_of(word: str) -> Collection[int]:
        return places.get(root(word, language), ())

    def starts_at(start: int, term: Term) -> bool:
        return all(not word or place in places_of(word) for place, word in enumerate(term, start))

    begun = (term for term in terms if root(term[0], language) in places)
    return [term for term in begun if any(starts_at(start, term) for start in places_of(term[0]))]


def with_neighbours(stemmed: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each word between the one before it and the one after, with "" at either end."""
    return zip(["", *stemmed], stemmed, [*stemmed[1:], ""], strict=False)


def quoted_phrases(query: str) -> list[str]:
    """The phrases that the query has in quotes, other than short numbers."""
    return [phrase for phrase in _QUOTED.findall(query) if _TELLING.search(phrase)]


def fts_phrase(text: str) -> str:
    """The FTS5 expression that finds the words of `text` in a row."""
    return f'"{" ".join(words(text))}"'

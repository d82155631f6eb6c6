"""Tells whether a claim keeps what is said of a number: its unit, bound, measure and trend."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pincite.loader.query.quotes.terms import Term, direction, sense
from pincite.loader.query.quotes.vocabulary import LINKING_WORDS

Terms = Sequence[Term]
_SCALES = ("thousand", "million", "billion", "trillion")


def misstates_number(claim: Terms, printed: Terms, context: Terms, is_row: bool) -> bool:
    """A row's measure and trend follow from its label and columns, which `rows.py` checks."""
    if _has_other_bound(claim, [*printed, *context]) or _has_other_unit(claim, printed):
        return True
    return not is_row and (_has_other_measure(claim, printed) or _has_new_trend(claim, printed))


def _has_other_bound(claim: Terms, printed: Terms) -> bool:
    """Whether it says "over 30" where the page says "30" or "under 30"."""
    bounds = {(term.key, term.bound) for term in printed}
    return any(term.bound and (term.key, term.bound) not in bounds for term in claim)


def _has_other_unit(claim: Terms, sentence: Terms) -> bool:
    """Whether it says "30 days" or "30" where the page says "30 months" or "30 million"."""
    ours = {term.key for term in claim}
    scaled = Counter(a.key for a, b in pairwise(sentence) if b.key in _SCALES and b.key not in ours)
    numbers = Counter(term.key for term in sentence if term.kind == "number")
    if any(scaled[key] == count for key, count in numbers.items() if key in ours):
        return True
    return not _with_lone_unit(claim, sentence).isdisjoint(_with_lone_unit(sentence, claim))


def _with_lone_unit(terms: Terms, others: Terms) -> set[str]:
    """The numbers that are followed by a word which the other terms lack."""
    known = set(map(sense, others))
    return {
        a.key
        for a, b in pairwise(terms)
        if a.kind == "number" and b.kind == "word" and sense(b) not in known and not direction(b)
    }


def _has_other_measure(claim: Terms, sentence: Terms) -> bool:
    """Whether it says "income was 5" where the page says "sales of 5"."""
    return not _with_lone_measure(claim, sentence).isdisjoint(_with_lone_measure(sentence, claim))


def _with_lone_measure(terms: Terms, others: Terms) -> set[str]:
    """The numbers that are said to measure something which the other terms do not mention."""
    known = set(map(sense, others))
    return {
        number.key
        for word, link, number in zip(terms, terms[1:], terms[2:], strict=False)
        if number.kind == "number" and link.key in LINKING_WORDS
        if word.kind in ("word", "name") and sense(word) not in known
    }


def _has_new_trend(claim: Terms, sentence: Terms) -> bool:
    """Whether it says "fell to 5" where the page gives the number and no direction."""
    kept = [term for term in claim if term.kind != "function word"]
    has_trend = any(direction(a) and b.kind == "number" for a, b in pairwise(kept))
    return has_trend and not any(map(direction, sentence))

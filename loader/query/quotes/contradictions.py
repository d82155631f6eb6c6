"""Tells a paraphrase from a quote that was altered: in a number, a name, a negation or a direction."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pincite.loader.model.elements import CELL_SEPARATOR
from pincite.loader.query.passages import Passage
from pincite.loader.query.quotes.edits import has_telling_edit
from pincite.loader.query.quotes.numbers import misstates_number
from pincite.loader.query.quotes.rows import misreads_row
from pincite.loader.query.quotes.terms import (
    MEANINGS,
    NEGATION,
    Term,
    direction,
    is_same_number,
    stem,
)
from pincite.loader.query.quotes.vocabulary import (
    CONJUNCTIONS,
    NEGATING_PREFIXES,
    RESTRICTIONS,
    ROLE_WORDS,
)

Terms = Sequence[Term]
Pair = tuple[Term, Term]
_FACTS = ("name", "number")
_NEGATIVE_WORD = re.compile(r"un(?!der|i[fotqv]|til)\w{3}")  # "unpaid", but not "unit"
_RESTRICTIONS = RESTRICTIONS | set(map(stem, RESTRICTIONS))


class Statement(NamedTuple):
    """A sentence or row: its `terms`, the `stretch` of them that a claim is about, and its `context`."""

    passage: Passage
    terms: Terms
    stretch: Terms
    context: Terms
    is_row: bool


def contradicts(claim: Terms, printed: Statement) -> bool:
    """Whether the claim differs from what is printed in anything that a paraphrase must keep."""
    claim = _in_printed_order(claim, printed.terms)
    if printed.is_row and misreads_row(claim, printed.passage, printed.terms):
        return True
    return (
        _has_new_fact(claim, [*printed.terms, *printed.context])
        or _differs_in_negation(claim, printed.stretch)
        or _differs_in_prefix(claim, printed)
        or _has_opposite(claim, printed.stretch)
        or misstates_number(claim, printed.terms, printed.context, printed.is_row)
        or _has_other_role(claim, printed.terms)
        or _has_other_voice(claim, printed.terms)
        or _has_misplaced_term(claim, printed)
        or (not printed.is_row and has_telling_edit(claim, printed.terms))
    )


def _has_new_fact(claim: Terms, printed: Terms) -> bool:
    """Whether it has a number, a name, or a word such as "only" or "unpaid" that is not printed."""
    # A name may be written as one word or as two.
    keys = {term.key for term in printed} | {a.key + b.key for a, b in pairwise(printed)}
    for term in claim:
        is_negative = _NEGATIVE_WORD.match(term.key) and term.key not in MEANINGS
        if (term.kind == "name" or term.key in _RESTRICTIONS or is_negative) and term.key not in keys:
            return True
        if term.kind == "number" and not any(is_same_number(term, other) for other in printed):
            return True
    return False


def _differs_in_negation(claim: Terms, stretch: Terms) -> bool:
    """Both have as many negations, and none has moved to another word that they share."""
    ours, theirs = _negations(claim), _negations(stretch)
    if len(ours) != len(theirs):
        return True
    shared = {term.key for term in claim} & {term.key for term in stretch}
    return any(
        after in shared and not any(before == b or after == a for b, a in others)
        for negations, others in [(ours, theirs), (theirs, ours)]
        for before, after in negations
    )


def _negations(terms: Terms) -> list[tuple[str, str]]:
    """The words before and after each negation."""
    keys = ["", *(term.key for term in terms if term.kind != "function word"), ""]
    return [(keys[n - 1], keys[n + 1]) for n, key in enumerate(keys) if key == NEGATION]


def _differs_in_prefix(claim: Terms, printed: Statement) -> bool:
    """Whether one says "lawful" or "exclusive" where the other says "unlawful" or "non-exclusive"."""
    ours, theirs = (Counter(term.key for term in terms) for terms in (claim, printed.terms))
    added, dropped = ours - theirs, theirs - ours
    for prefix in NEGATING_PREFIXES:
        if any(prefix + key in dropped for key in added) or any(prefix + key in added for key in dropped):
            return True
    return "non" in added or any(
        a.key == "non" and "non" in dropped and b.key in ours for a, b in pairwise(printed.stretch)
    )


def _has_opposite(claim: Terms, stretch: Terms) -> bool:
    """Whether one says "rose" where the other says "fell"."""
    our_meanings, their_meanings = (
        [MEANINGS[term.key] for term in terms if term.key in MEANINGS] for terms in (claim, stretch)
    )
    if our_meanings != their_meanings and sorted(our_meanings) == sorted(their_meanings):
        return any(a != b and a[0] == b[0] for a, b in zip(our_meanings, their_meanings, strict=True))
    new, lost = (
        Counter(our_meanings) - Counter(their_meanings),
        Counter(their_meanings) - Counter(our_meanings),
    )
    our_ways, their_ways = (set(map(direction, terms)) - {0} for terms in (claim, stretch))
    is_reversed = bool(our_ways and their_ways) and our_ways.isdisjoint(their_ways)  # "grew" for "lower"
    return is_reversed or bool({contrast for contrast, _ in new} & {contrast for contrast, _ in lost})


def _has_other_role(claim: Terms, sentence: Terms) -> bool:
    """Whether it says "fell by 164" where the page says "fell to 164"."""
    ours, theirs = (
        {(a.key, b.key) for a, b in _pairs(terms) if a.key in ROLE_WORDS and b.kind == "number"}
        for terms in (claim, sentence)
    )
    return bool({number for _, number in ours - theirs} & {number for _, number in theirs - ours})


def _has_other_voice(claim: Terms, sentence: Terms) -> bool:
    """Whether one says "is paid by Acme" where the other says "paid Acme" or "is paid to Acme"."""
    ours, theirs = _objects(claim), _objects(sentence)
    return any(("by" in ours[pair]) != ("by" in theirs[pair]) for pair in ours.keys() & theirs.keys())


def _objects(terms: Terms) -> dict[tuple[str, str], set[str]]:
    """For each word and the word or name after it, the function words between them."""
    objects: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    places = [n for n, term in enumerate(terms) if term.kind != "function word"]
    for one, other in pairwise(places):
        if terms[one].kind == "word" and terms[other].kind in ("word", "name"):
            objects[terms[one].key, terms[other].key].update(term.key for term in terms[one + 1 : other])
    return objects


def _has_misplaced_term(claim: Terms, printed: Statement) -> bool:
    """Whether a number, name or direction stands where the page has another, as when two changed places."""
    ours = _pairs(claim)
    # Cells are no neighbours: a row's numbers all follow its label, and the columns tell them apart.
    text = printed.passage.text
    theirs = [(a, b) for a, b in _pairs(printed.terms) if CELL_SEPARATOR not in text[a.end : b.start]]
    # "91% in Europe and 85% in the US" says that "renewals were 85% in the US": the name settles the number.
    settled = {a for a, b in ours if a.kind == "number" and b.kind == "name" and _is_among((a, b), theirs)}
    ours = [(a, b) for a, b in ours if b not in settled or (a.key in ROLE_WORDS or a.kind == "number")]
    unknown = {term.key for term in claim} - {term.key for term in (*printed.terms, *printed.context)}
    return (
        _has_other_neighbour(ours, theirs, unknown)
        or _has_other_neighbour([(b, a) for a, b in ours], [(b, a) for a, b in theirs], unknown)
        or (not printed.is_row and _has_other_owner([t for t in claim if t not in settled], printed.terms))
    )


def _in_printed_order(claim: Terms, sentence: Terms) -> Terms:
    """The claim with "B and A" as the page's "A and B", unless the order matters there."""
    if any(term.key == stem("respectively") for term in sentence):
        return claim
    printed = {tuple(term.key for term in sentence[n : n + 3]) for n in range(len(sentence))}
    terms = list(claim)
    for n in range(len(terms) - 2):
        first, middle, last = terms[n : n + 3]
        is_list = middle.key in CONJUNCTIONS and "number" not in (first.kind, last.kind)
        if is_list and (last.key, middle.key, first.key) in printed:
            terms[n], terms[n + 2] = last, first
    return terms


def _pairs(terms: Terms) -> list[Pair]:
    """Each term with the next, function words aside. "Fell to 14" also gives "fell to" with "14"."""
    kept = [term for term in terms if term.kind != "function word" or term.key in ROLE_WORDS]
    return list(pairwise(kept)) + [
        (word._replace(key=f"{word.key} {role.key}", kind="word"), following)
        for word, role, following in zip(kept, kept[1:], kept[2:], strict=False)
        if role.key in ROLE_WORDS
    ]


def _is_among(pair: Pair, pairs: list[Pair]) -> bool:
    return any((a.key, b.key) == (pair[0].key, pair[1].key) for a, b in pairs)


def _has_other_owner(claim: Terms, sentence: Terms) -> bool:
    """Whether a name gets a number that the page gives to another, while the page gives this name its own."""
    ours, theirs = (
        [(a, b) for a, b in pairwise(t for t in terms if t.kind in _FACTS) if (a.kind, b.kind) == _FACTS]
        for terms in (claim, sentence)
    )
    claimed = {term.key for term in claim}
    return any(
        any(a.key == name.key for a, _ in theirs)
        and any(b.key == number.key and a.key not in claimed for a, b in theirs)
        for name, number in ours
        if not _is_among((name, number), theirs)
    )


def _has_other_neighbour(ours: list[Pair], theirs: list[Pair], unknown: set[str]) -> bool:
    """Whether the claim pairs a term with one neighbour, and the page pairs it with a rival of that."""
    claimed, printed = (Counter((a.key, b.key) for a, b in pairs) for pairs in (ours, theirs))
    added, dropped = claimed - printed, printed - claimed
    displaced = defaultdict(list)
    for term, neighbour in theirs:
        if (term.key, neighbour.key) in dropped:
            displaced[term.key].append(neighbour)
    return any(
        _are_rivals(neighbour, other)
        or (neighbour.key in unknown and other.kind == "name" and _is_lost(other, ours))
        for term, neighbour in ours
        if (term.key, neighbour.key) in added
        for other in displaced[term.key]
    )


def _is_lost(term: Term, pairs: list[Pair]) -> bool:
    return all(term.key not in (a.key, b.key) for a, b in pairs)


def _are_rivals(one: Term, other: Term) -> bool:
    ours, theirs = MEANINGS.get(one.key), MEANINGS.get(other.key)
    if ours and theirs and ours[0] == theirs[0]:
        return ours != theirs
    return one.kind == other.kind and one.kind in _FACTS

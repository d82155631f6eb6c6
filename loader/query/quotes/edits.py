"""Lines a claim up with its sentence, and judges the few words in which the two differ."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple

from pincite.loader.query.quotes.terms import Term, sense
from pincite.loader.query.quotes.vocabulary import CONJUNCTIONS, RIVAL_WORDS


class Replacement(NamedTuple):
    """The claim has `claimed` where the sentence has `printed`, as its term number `place`."""

    claimed: Term
    printed: Term
    place: int


def has_telling_edit(claim: Sequence[Term], sentence: Sequence[Term]) -> bool:
    """Whether a word was replaced by one that cannot mean the same, or two words changed places."""
    replacements = _replacements(claim, sentence)
    known = {term.key for term in sentence}
    return any(_changes_meaning(one, known) for one in replacements) or any(
        _is_swap(one, other, sentence) for one, other in combinations(replacements, 2)
    )


def _replacements(claim: Sequence[Term], sentence: Sequence[Term]) -> list[Replacement]:
    """Single terms that differ. At either end, the sentence may go on where the claim stops."""
    matcher = SequenceMatcher(None, [t.key for t in claim], [t.key for t in sentence], autojunk=False)
    replacements = []
    for tag, start, end, printed_start, printed_end in matcher.get_opcodes():
        is_one_for_one = printed_end - printed_start == 1 or start == 0 or end == len(claim)
        if tag == "replace" and end - start == 1 and is_one_for_one:
            place = printed_end - 1 if start == 0 else printed_start
            replacements.append(Replacement(claim[start], sentence[place], place))
    return replacements


def _changes_meaning(replacement: Replacement, known: set[str]) -> bool:
    """A name has no synonym, and "and" is not "or"."""
    claimed, printed, place = replacement
    if printed.kind == "name" and claimed.kind == "word" and claimed.key not in known:
        return place > 0 and sense(claimed) != sense(printed)
    return {claimed.key, printed.key} in RIVAL_WORDS


def _is_swap(one: Replacement, other: Replacement, sentence: Sequence[Term]) -> bool:
    """Whether "the tenant pays the landlord" became "the landlord pays the tenant". A list has no order."""
    is_exchange = (one.claimed.key, one.printed.key) == (other.printed.key, other.claimed.key)
    between = sentence[one.place + 1 : other.place]
    is_list = all(term.kind == "function word" for term in between) and any(
        term.key in CONJUNCTIONS for term in between
    )
    return is_exchange and one.printed.kind != "function word" and not is_list

"""Finds the sentence or table row that says what a quote says in other words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from pincite.loader.query.passages import Excerpt, Passage
from pincite.loader.query.quotes.contradictions import Statement, contradicts
from pincite.loader.query.quotes.spelling import fold, plain, without_asides, without_footnote_marks
from pincite.loader.query.quotes.terms import Term, content_of, sense, terms_of
from pincite.loader.query.quotes.verbatim import Wording
from pincite.loader.text.sentences import sentence_ranges

HIGHEST_SCORE = 0.95
_LEAST_COVERAGE = 0.76  # of the quote's terms: just over three in four
_LEAST_COVERAGE_OF_SEVERAL = 0.9  # where it takes more than one sentence
_MOST = 0.7  # of the terms of each such sentence are in the quote
_PHRASE = 5  # words
_MOST_IMPLIED = 3  # terms that a sentence may take from its headings
_FEWEST_SHARED = 2
_MOST_NEW_TERMS = 4
_CLAUSE = 5  # terms; three new ones among so many are a statement of their own
_AS_ALIKE = 0.08  # a candidate this near the likest may stand in for it
_LONGEST_ROW = 400  # characters; a longer row holds prose
_MOST_PASSAGES = 12
_MOST_SENTENCES = 3
_WIDEST_SPREAD = 4  # the shared terms lie within this many times the quote's length
_CLAUSE_START = re.compile(r".*[,;:]\s", re.DOTALL)
_CLAUSE_END = re.compile(r"[,;:.]\s|\s(?:and|but|or|that|which|if|unless)\s")
_CLAUSE_BREAK = re.compile(r"[,;:]\s|\s(?:and|but|because|despite|due to|which|while)\s")
_OPENING = 3  # terms; a negation among these, as in "In no event", governs the whole sentence


class _Candidate(NamedTuple):
    """`likeness` ranks it: the shares of the quote's terms and of its pairs of terms that it has."""

    excerpt: Excerpt
    score: float
    likeness: float
    is_contradicted: bool


def find_support(quote: str, wordings: Sequence[Wording]) -> tuple[Excerpt, float] | None:
    """The sentence or row that is most like the quote, and its score, unless that one contradicts it."""
    claim = terms_of(quote)
    candidates = [
        candidate
        for passage, text in _likely_passages(claim, wordings)
        for reading in _readings(text, quote)
        for candidate in _candidates(claim, passage, reading)
    ]
    least = max((candidate.likeness for candidate in candidates), default=0) - _AS_ALIKE
    supports = [one for one in candidates if one.likeness >= least and not one.is_contradicted]
    best = max(supports, key=lambda one: (one.likeness, one.score), default=None)
    if best is None or _has_invented_clause(quote, best.excerpt):
        return None
    return None if _is_stitched(quote, claim, best.excerpt, wordings) else (best.excerpt, best.score)


def _readings(text: str, quote: str) -> Iterable[str]:
    """The text, and also what is left of it when footnote marks and asides are skipped, as people do."""
    bare = without_footnote_marks(text)
    return dict.fromkeys([text, bare if "(" in quote else without_asides(bare)])


def _has_invented_clause(quote: str, support: Excerpt) -> bool:
    """Whether a clause of several terms has none that the sentence or its headings have."""
    passage = support.passage
    printed = set(map(sense, terms_of("\n".join((plain(support.text), passage.context, *passage.columns)))))
    clauses = (content_of(terms_of(clause)) for clause in _CLAUSE_BREAK.split(quote))
    return any(len(terms) > 1 and printed.isdisjoint(map(sense, terms)) for terms in clauses)


def _is_from_elsewhere(phrase: str, support: Excerpt, wordings: Sequence[Wording]) -> bool:
    return fold(phrase) not in fold(support.text) and any(one.has_letters(phrase) for one in wordings)


def _is_stitched(quote: str, claim: list[Term], support: Excerpt, wordings: Sequence[Wording]) -> bool:
    """Whether a phrase that the sentence lacks is printed elsewhere, and so was copied in."""
    printed = set(map(sense, terms_of("\n".join((support.text, *support.passage.columns)))))
    if support.passage.columns:
        printed.update(map(sense, terms_of(support.passage.context)))
    phrases = (claim[start : start + _PHRASE] for start in range(len(claim) - _PHRASE + 1))
    return any(
        _is_from_elsewhere(quote[phrase[0].start : phrase[-1].end], support, wordings)
        for phrase in phrases
        if any(term.kind == "word" and sense(term) not in printed for term in phrase)
    )


def _likely_passages(claim: list[Term], wordings: Sequence[Wording]) -> list[tuple[Passage, str]]:
    """Those that have the most letters of the claim's terms, each with its text without markup."""
    keys = {fold(term.key) for term in content_of(claim)}
    weighed = [
        (sum([len(key) for key in keys if key in letters]), passage, text)
        for wording in wordings
        for passage, text, letters in zip(wording.passages, wording.texts, wording.folded, strict=True)
    ]
    best = nlargest(_MOST_PASSAGES, weighed, key=lambda entry: entry[0])
    return [(passage, text) for weight, passage, text in best if weight]


def _candidates(claim: list[Term], passage: Passage, text: str) -> Iterator[_Candidate]:
    """The sentences, or runs of a few, that have most of the claim's terms."""
    claimed = [sense(term) for term in content_of(claim)]
    wanted, wanted_pairs = Counter(claimed), set(pairwise(claimed))
    context = terms_of("\n".join((passage.context, *passage.columns)))
    is_row = bool(passage.columns) and len(text) <= _LONGEST_ROW
    in_context = set(map(sense, context)) & wanted.keys()
    ranges = [(0, len(text))] if is_row else list(sentence_ranges(text))
    sentences = [terms_of(text, start, end) for start, end in ranges]
    # A row leans on its header; a sentence must say most of it itself.
    fewest = max(_FEWEST_SHARED, len(wanted) / (4 if is_row else 2))
    for first, last, shared in _runs([set(map(sense, terms)) & wanted.keys() for terms in sentences]):
        implied = in_context - shared
        if not is_row and len(implied) > _MOST_IMPLIED:
            implied = set()
        coverage = len(shared | implied) / len(wanted)
        if len(shared) < fewest or coverage < (
            _LEAST_COVERAGE if first == last else _LEAST_COVERAGE_OF_SEVERAL
        ):
            continue
        if last > first and not all(_is_mostly_among(one, wanted) for one in sentences[first : last + 1]):
            continue  # the start of one sentence and the end of the next say something new
        terms = [term for sentence in sentences[first : last + 1] for term in sentence]
        stretch = terms if is_row else _stretch(wanted, terms, text)
        if not is_row and len(stretch) > _WIDEST_SPREAD * len(claim) + 10:
            continue
        printed = [sense(term) for term in content_of(stretch)]
        start, end = ranges[first][0], ranges[last][1]
        start = end - len(text[start:end].lstrip())
        precision = len(shared) / len(shared.union(printed))
        in_order = len(wanted_pairs.intersection(pairwise(printed))) / len(wanted_pairs)
        yield _Candidate(
            Excerpt(passage, start, start + len(text[start:end].rstrip())),
            round(HIGHEST_SCORE * coverage * (0.8 + 0.2 * precision), 3),
            coverage + (in_order + precision) / 4,
            _adds_a_clause(claimed, printed, implied)
            or contradicts(claim, Statement(passage, terms, stretch, context, is_row)),
        )


def _is_mostly_among(sentence: list[Term], wanted: Counter[object]) -> bool:
    content = content_of(sentence)
    return len([term for term in content if sense(term) in wanted]) >= _MOST * len(content)


def _adds_a_clause(claimed: list[object], printed: list[object], implied: set[object]) -> bool:
    """Whether the claim's new terms are too many, or too close together, to be other words for the same."""
    surplus = Counter(claimed) - Counter(printed)
    new = [n for n, one in enumerate(claimed) if one in surplus and one not in implied]
    # Of a term that is printed less often than claimed, only the surplus is new.
    new = [n for n in new if claimed[n] not in printed or not _has_printed_neighbour(claimed, n, printed)]
    is_close = any(third - first < _CLAUSE for first, third in zip(new, new[2:], strict=False))
    return is_close or len(new) > _MOST_NEW_TERMS


def _has_printed_neighbour(claimed: list[object], place: int, printed: list[object]) -> bool:
    return not set(pairwise(claimed[max(place - 1, 0) : place + 2])).isdisjoint(pairwise(printed))


def _runs(senses: list[set[object]]) -> Iterator[tuple[int, int, set[object]]]:
    """The first and last of each short run of sentences that all add some terms, and what they hold."""
    for first in range(len(senses)):
        shared: set[object] = set()
        for last in range(first, min(first + _MOST_SENTENCES, len(senses))):
            if last > first and min(len(senses[last] - shared), len(shared - senses[last])) < _FEWEST_SHARED:
                break
            shared = shared | senses[last]
            yield first, last, shared


def _stretch(wanted: Counter[object], terms: list[Term], text: str) -> list[Term]:
    """The clauses that hold the wanted terms: a negation elsewhere in a long sentence is not about them."""
    senses = [sense(term) for term in terms]
    needed = wanted & Counter(senses)
    shortest = 0, len(terms) - 1
    missing, first = needed.total(), 0
    for last, one in enumerate(senses):
        if needed[one] > 0:
            missing -= 1
        needed[one] -= 1
        while not missing:
            shortest = min(shortest, (first, last), key=lambda pair: pair[1] - pair[0])
            needed[senses[first]] += 1
            if needed[senses[first]] > 0:
                missing += 1
            first += 1
    clause_start = _CLAUSE_START.match(text, terms[0].start, terms[shortest[0]].start)
    clause_end = _CLAUSE_END.search(text, terms[shortest[1]].end)
    start, end = clause_start.end() if clause_start else 0, clause_end.start() if clause_end else len(text)
    return [
        term
        for number, term in enumerate(terms)
        if start <= term.start < end or (number < _OPENING and term.kind == "negation")
    ]

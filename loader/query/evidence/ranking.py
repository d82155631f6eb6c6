"""Ranks sentences and table rows by how near they are to a claim."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence, Sized
from functools import cache
from heapq import nlargest
from itertools import chain, pairwise

from pincite.loader.query.evidence.differences import Claim
from pincite.loader.query.evidence.statements import YEAR, Background, label_of, roots
from pincite.loader.query.passages import Excerpt, Match, Passage, sentences_in, unsure_parts, whole_sentences
from pincite.loader.query.quotes.matching import check_quote
from pincite.loader.query.quotes.spelling import BLANK, STRUCK, clean_quote, plain
from pincite.loader.text.folding import fold

_READ_CLOSELY = 100  # sentences, of those that share the most words with the claim
# A word counts in full if the sentence has it, and so much if it stands over the sentence.
_HEADER_SHARE = 0.7
_HEADING_SHARE = 0.4  # and in the rest of its paragraph
_AMOUNT_SHARE = 0.1  # words say what a claim is about, whereas its amounts may be just what is wrong
_SHORTEST_SUBJECT = 4  # letters; a shorter word may be in a file's name by chance
# Beside 1 for having all the claim's words:
_PAIRS_WEIGHT = 0.3  # for having them in the claim's order
_NUMBERS_WEIGHT = 0.25  # for having its amounts, by value
_FOCUS_WEIGHT = 0.25  # for having no other words, in a sentence or in a row's label


def nearest(claim: str, passages: Sequence[Passage]) -> Iterator[Match]:
    """The sentences and rows that share words with the claim, the nearest first."""
    check_quote(claim)
    said = Claim(clean_quote(claim), Background(passages))
    coverage = _coverage(said.roots, passages)
    near = nlargest(_READ_CLOSELY, coverage, coverage.__getitem__)
    scores = {sentence: coverage[sentence] + _closeness(said, sentence) for sentence in near}
    seen = set()
    for sentence in sorted(scores, key=scores.__getitem__, reverse=True):
        passage, whole = sentence.passage, whole_sentences([sentence], passages)
        text = " ".join(map(_text, whole))
        if (text, passage.context) not in seen:
            seen.add((text, passage.context))
            score = scores[sentence] / (1 + _PAIRS_WEIGHT + _NUMBERS_WEIGHT + _FOCUS_WEIGHT)
            differences = said.differences(text, passage) + [
                f"unsure: {part}" for part in unsure_parts(whole)
            ]
            yield Match(whole, whole, False, round(score, 3), passage.header, differences)


def _coverage(wanted: set[str], passages: Sequence[Passage]) -> dict[Excerpt, float]:
    """For each sentence that has any of the words, the share of them that it has, by their rarity."""
    shared = cache(lambda text: wanted.intersection(roots(text)))
    # All of a file is about what its name and title say, whether or not a sentence repeats that.
    subject = cache(
        lambda title: {
            root
            for root in wanted
            if len(root) >= _SHORTEST_SUBJECT and root.isalpha() and root in fold(title)
        }
    )
    # A table's rows carry its header and its title, which say nothing by themselves.
    titles = {("heading", passage.header.partition("\n")[0]) for passage in passages}
    body = (one for one in passages if one.type != "header row" and (one.type, one.text) not in titles)
    found = {sentence: shared(_text(sentence)) for passage in body for sentence in sentences_in(passage)}
    counts = Counter(chain.from_iterable(found.values()))
    weights = {
        root: math.log(1 + len(found) / (counts[root] + 1)) * (_AMOUNT_SHARE if _is_amount(root) else 1)
        for root in wanted
    }
    coverage = {}
    for sentence in filter(found.get, found):
        shares = dict.fromkeys(
            shared(sentence.passage.context) | shared(sentence.passage.text), _HEADING_SHARE
        )
        shares |= dict.fromkeys(shared(sentence.passage.header), _HEADER_SHARE)
        shares |= dict.fromkeys(found[sentence] | subject(sentence.passage.context.partition("\n")[0]), 1)
        coverage[sentence] = sum(weights[root] * shares[root] for root in shares) / sum(weights.values())
    return coverage


def _is_amount(word: str) -> bool:
    return not word.isalpha() and not YEAR.fullmatch(word)


def _text(sentence: Excerpt) -> str:
    """What is struck out is not said."""
    return STRUCK.sub("", plain(sentence.text)).replace(BLANK, "")


def _closeness(claim: Claim, sentence: Excerpt) -> float:
    text, passage = _text(sentence), sentence.passage
    pairs = set(pairwise(filter(str.isalpha, roots(claim.text))))
    own = list(filter(str.isalpha, roots(label_of(passage) if passage.columns else text)))
    amounts = [number for written, number in claim.numbers.items() if not YEAR.fullmatch(written)]
    printed = [number for number in amounts if claim.places_of(number, text, passage)]
    focus = _share(claim.roots.intersection(own), set(own))
    # The same amounts in a row with another label are a coincidence, or the claim's mistake.
    agreement = _share(printed, amounts) * (focus if passage.columns else 1)
    in_order = _share(pairs.intersection(pairwise(own)), pairs)
    return _PAIRS_WEIGHT * in_order + _NUMBERS_WEIGHT * agreement + _FOCUS_WEIGHT * focus


def _share(part: Sized, whole: Sized) -> float:
    return len(part) / max(len(whole), 1)

"""The steps of matching a quote, from the strictest to the most lenient."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pincite.loader.query.passages import Excerpt, Passage, with_whole_formulas
from pincite.loader.query.quotes.paraphrase import HIGHEST_SCORE, find_support
from pincite.loader.query.quotes.spelling import (
    clean_quote,
    fold,
    plain,
    without_footnote_marks,
    without_note_references,
)
from pincite.loader.query.quotes.splices import is_spliced
from pincite.loader.query.quotes.verbatim import Wording
from pincite.loader.text.sentences import sentence_ranges

LONGEST_QUOTE = 20_000  # characters
_LINE_NUMBER = re.compile(r"^\d{1,4} (?=\D)")
_SOURCE = r"(?:the|this) (?:article|authors?|document|filing|paper|report|source|study|text)"
_SAYS = r"(?:explain|find|found|note|report|said|say|show|state)\w*"
_ATTRIBUTION = re.compile(rf"^(?:according to {_SOURCE},?|{_SOURCE} {_SAYS} that) ", re.IGNORECASE)

Readings = list[Wording]  # of one text: with its footnote marks, and without if it has any


class Match(NamedTuple):
    """`score` is 1 for the printed wording, and lower for a paraphrase."""

    excerpts: list[Excerpt]
    score: float


def match_quote(quote: str, *texts: Sequence[Passage]) -> Match | None:
    """Where the texts print or support the quote, the earliest first. Each is passages in reading order."""
    check_quote(quote)
    match = _match(quote, texts)
    return match and Match(with_whole_formulas(match.excerpts), match.score)


def _match(quote: str, texts: Sequence[Sequence[Passage]]) -> Match | None:
    readings = [_readings(passages) for passages in texts]
    cleaned = clean_quote(quote)
    for wording in dict.fromkeys([cleaned, unmarked := without_note_references(cleaned)]):
        if excerpts := _find(wording, readings):
            return Match(excerpts, 1.0)
    body = clean_quote(_without_furniture(quote, [passage for passages in texts for passage in passages]))
    claim = _ATTRIBUTION.sub("", unmarked)
    for wording in (body, claim):
        if wording not in (cleaned, unmarked) and (excerpts := _find(wording, readings)):
            return Match(excerpts, HIGHEST_SCORE)
    match = _paraphrase(claim, readings) or _match_each_sentence(claim, readings)
    wordings = [wording for wordings in readings for wording in wordings]
    return None if match is None or is_spliced(claim, match.excerpts, wordings) else match


def check_quote(quote: str) -> None:
    """Raises a `ValueError` if the quote is past the limit."""
    if len(quote) > LONGEST_QUOTE:
        raise ValueError(f"the quote has {len(quote):,} characters; the limit is {LONGEST_QUOTE:,}")


def _readings(passages: Sequence[Passage]) -> Readings:
    texts = [plain(passage.text) for passage in passages]
    unmarked = [without_footnote_marks(text) for text in texts]
    return [Wording(passages, one) for one in ([texts] if unmarked == texts else [texts, unmarked])]


def _find(quote: str, readings: list[Readings]) -> list[Excerpt] | None:
    found = (wording.find(quote) for wordings in readings for wording in wordings)
    return next(filter(None, found), None) if fold(quote) else None


def _paraphrase(quote: str, readings: list[Readings]) -> Match | None:
    support = find_support(quote, [wordings[0] for wordings in readings])
    return Match([support[0]], support[1]) if support else None


def _without_furniture(quote: str, passages: Sequence[Passage]) -> str:
    """Lines copied from a viewer bring along the headers, page numbers and line numbers among them."""
    if "\n" not in quote:
        return quote
    furniture = [passage for passage in passages if passage.is_furniture]
    printed = {fold(p.text[line.start : line.end]) for p in furniture for line in p.lines}
    printed.update(fold(passage.text) for passage in furniture)
    lines = [line for line in quote.splitlines() if line.strip()]
    kept: list[str] = []
    for number, line in enumerate(lines):
        # Leaving out a number at either end would hide that it differs from the page.
        is_number_at_end = number in (0, len(lines) - 1) and fold(line).isdecimal()
        if is_number_at_end or fold(line) not in printed:
            kept.append(_LINE_NUMBER.sub("", line) if kept else line)
    return "\n".join(kept)


def _match_each_sentence(quote: str, readings: list[Readings]) -> Match | None:
    """Sentences that are printed apart support a quote only if every one of them is there."""
    sentences = [quote[start:end] for start, end in sentence_ranges(quote) if fold(quote[start:end])]
    if len(sentences) < 2:
        return None
    excerpts: list[Excerpt] = []
    score = HIGHEST_SCORE
    for sentence in sentences:
        # "Acme Inc." and "5 million" may both be printed somewhere, and prove nothing.
        is_fragment = len(sentence.split()) < 4 and len(fold(sentence)) < 20
        printed = _find(sentence.strip(), readings)
        match = Match(printed, 1.0) if printed else _paraphrase(sentence, readings)
        if is_fragment or match is None:
            return None
        excerpts += match.excerpts
        score = min(score, match.score)
    return Match(list(dict.fromkeys(excerpts)), score)

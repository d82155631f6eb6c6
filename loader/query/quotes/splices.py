"""Catches a quote that joins the start of one printed sentence to the end of another."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from pincite.loader.query.passages import Excerpt
from pincite.loader.query.quotes.spelling import fold, plain
from pincite.loader.query.quotes.terms import content_of, sense, terms_of
from pincite.loader.query.quotes.verbatim import Wording
from pincite.loader.text.sentences import sentence_ranges

_SHORTEST_PIECE = 3  # words; "The Company" is printed somewhere whether or not it was copied from there


def is_spliced(quote: str, support: Sequence[Excerpt], wordings: Sequence[Wording]) -> bool:
    """Whether the quote is two printed pieces that meet in mid-sentence, and no sentence or row has both."""
    joints = _joints(quote, wordings)
    ranges = list(sentence_ranges(quote))
    if not joints or any(end in joints for _, end in ranges):
        return False
    return not any(
        _has_both(quote[start:joint], quote[joint:end], excerpt)
        for joint in (joints[0], joints[-1])
        for start, end in ranges
        if start < joint < end
        for excerpt in support
    )


def _joints(quote: str, wordings: Sequence[Wording]) -> list[int]:
    """The spaces at which both the words before and those after are printed."""

    def is_printed(piece: str) -> bool:
        return any(wording.has_letters(piece) for wording in wordings)

    spaces = [space.start() for space in re.finditer(" ", quote)]
    spaces = spaces[_SHORTEST_PIECE - 1 : 1 - _SHORTEST_PIECE]
    first = bisect_left(spaces, True, key=lambda space: is_printed(quote[space:]))
    stop = bisect_left(spaces, True, key=lambda space: not is_printed(quote[:space]))
    return spaces[first:stop]


def _has_both(opening: str, ending: str, excerpt: Excerpt) -> bool:
    text, passage = plain(excerpt.text), excerpt.passage
    if passage.columns:
        row = "\n".join((passage.context, *passage.columns, text))
        return _has_phrase(row, opening) and _has_phrase(row, ending)
    sentences = (text[start:end] for start, end in sentence_ranges(text))
    return any(_opens_with(one, opening, passage.context) and _has_phrase(one, ending) for one in sentences)


def _opens_with(sentence: str, piece: str, headings: str) -> bool:
    """The subject may come from the headings. Function words, as in "It is", count only at the start."""
    if _senses(piece):
        return _has_phrase(f"{headings}\n{sentence}", piece)
    return fold(sentence).startswith(fold(piece))


def _has_phrase(text: str, piece: str) -> bool:
    """Whether the text has the piece's letters in a row, or its terms or their synonyms."""
    wanted, printed = _senses(piece), _senses(text)
    runs = (printed[start : start + len(wanted)] for start in range(len(printed)))
    return fold(piece) in fold(text) or (bool(wanted) and wanted in runs)


def _senses(text: str) -> list[object]:
    return [sense(term) for term in content_of(terms_of(text))]

"""Catches a quote that joins the start of one printed sentence to the end of another."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from pincite.loader.query.passages import Excerpt
from pincite.loader.query.quotes.spelling import fold, plain
from pincite.loader.query.quotes.terms import content_of, sense, terms_of
from pincite.loader.query.quotes.verbatim import Wording
from pincite.loader.text.sentences import sentence_ranges

_SHORTEST_PIECE = 3  # words; "The Company" is printed somewhere whether or not it was copied from there


def is_spliced(quote: str, support: Sequence[Excerpt], wordings: Sequence[Wording]) -> bool:
    """Whether the quote is two printed pieces that meet in mid-sentence, and no sentence has both."""
    joints = _joints(quote, wordings)
    ranges = list(sentence_ranges(quote))
    if not joints or any(end in joints for _, end in ranges) or any(one.passage.columns for one in support):
        return False
    sentences = list(_sentences(support))
    return not any(
        _opens_alike(quote[start:joint], sentence, headings) and _says(quote[joint:end], sentence)
        for joint in (joints[0], joints[-1])
        for start, end in ranges
        if start < joint < end
        for sentence, headings in sentences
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


def _sentences(support: Sequence[Excerpt]) -> Iterator[tuple[str, str]]:
    """Each with its headings, from which a claim may take its subject."""
    for excerpt in support:
        text = plain(excerpt.text)
        yield from ((text[start:end], excerpt.passage.context) for start, end in sentence_ranges(text))


def _opens_alike(piece: str, sentence: str, headings: str) -> bool:
    """Function words such as "It is" stand anywhere, so they count only at the sentence's start."""
    if content_of(terms_of(piece)):
        return _says(piece, f"{headings}\n{sentence}")
    return fold(sentence).startswith(fold(piece))


def _says(piece: str, text: str) -> bool:
    """Whether the text has the piece's letters, or all its terms."""
    senses = set(map(sense, content_of(terms_of(piece))))
    has_senses = bool(senses) and senses <= set(map(sense, terms_of(text)))
    return has_senses or fold(piece) in fold(text)

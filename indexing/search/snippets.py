"""Finds a query's words in a hit's text, and picks the stretch to show."""

import re
from collections.abc import Sequence
from itertools import pairwise

from more_itertools import flatten

from pincite.indexing.search.query import query_terms, with_neighbours
from pincite.indexing.storage.keywords import WORD, as_one_word, stems
from pincite.indexing.storage.languages import UNKNOWN, root
from pincite.loader.model.numbers import GROUPED_NUMBER

Span = tuple[int, int]

# As parts of a snippet's width: how far before a match it starts, and how far an end moves to reach a space.
_LEAD_IN_DIVISOR = 6
_WORD_BREAK_DIVISOR = 8


def matched_spans(text: str, query: str, language: str = UNKNOWN) -> list[Span]:
    """The start and end of each of the query's words in `text`. Matches that touch are one span."""
    wanted = {tuple(root(word, language) for word in term) for term in query_terms(query)}
    found = list(WORD.finditer(text))
    stemmed = [root(stem, language) for stem in stems([as_one_word(match[0]) for match in found])]
    matches = [number for number in GROUPED_NUMBER.finditer(text) if (as_one_word(number[0]),) in wanted]
    for match, (before, word, after) in zip(found, with_neighbours(stemmed), strict=True):
        if (word,) in wanted or (before, word) in wanted or (word, after) in wanted:
            matches.append(match)
    spans: list[Span] = []
    for start, end in sorted(match.span() for match in matches):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def snippet(text: str, spans: Sequence[Span], width: int) -> list[tuple[str, bool]]:
    """The `width` characters with the most different matches, as runs of text and whether each is a match."""
    start, end = best_stretch(text, spans, width)
    inside = [span for span in spans if start <= span[0] and span[1] <= end]
    cuts = pairwise([start, *flatten(inside), end])
    runs = [(re.sub(r"\s+", " ", text[slice(*cut)]), cut in inside) for cut in cuts if cut[0] < cut[1]]
    if start:
        runs.insert(0, ("… ", False))
    return [*runs, (" …", False)] if end < len(text) else runs


def best_stretch(text: str, spans: Sequence[Span], width: int) -> Span:
    """The `width` characters with the most different matches, cut at spaces where those are near."""

    def different_matches(start: int) -> int:
        inside = (text[first:last] for first, last in spans if start <= first < last <= start + width)
        return len({match.lower() for match in inside})

    latest = max(0, len(text) - width)
    starts = [min(latest, max(0, first - width // _LEAD_IN_DIVISOR)) for first, _ in spans]
    start = max([0, *starts], key=different_matches)
    end = min(len(text), start + width)
    reach = width // _WORD_BREAK_DIVISOR
    if start:
        start = max(start, text.find(" ", start - 1, start + reach) + 1)
    space = text.rfind(" ", end - reach, end + 1)
    return start, space if end < len(text) and space > start else end

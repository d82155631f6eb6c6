"""Finds a query's words in a hit's text, and picks the stretch to show."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pincite.indexing.search.query import query_terms, query_words
from pincite.indexing.storage.keywords import WORD, stems, words


def matched_spans(text: str, query: str) -> list[tuple[int, int]]:
    """Where the query's words are in `text`. Matches that touch are one range."""
    wanted = query_terms(query_words(query))
    found = list(WORD.finditer(text))
    stemmed = stems(["".join(words(match[0])) for match in found])
    spans: list[tuple[int, int]] = []
    for match, before, word, after in zip(found, ["", *stemmed], stemmed, [*stemmed[1:], ""], strict=False):
        if (word,) in wanted or (before, word) in wanted or (word, after) in wanted:
            touches = spans and spans[-1][1] == match.start()
            spans.append((spans.pop()[0] if touches else match.start(), match.end()))
    return spans


def snippet(text: str, spans: Sequence[tuple[int, int]], width: int) -> list[tuple[str, bool]]:
    """The stretch of `text` with the most different matches, as runs of text and whether each is a match."""

    def variety(start: int) -> int:
        return len(
            {text[first:last].lower() for first, last in spans if start <= first < last <= start + width}
        )

    latest = max(0, len(text) - width)
    start = max([0, *(min(latest, max(0, first - width // 6)) for first, _ in spans)], key=variety)
    end = min(len(text), start + width)
    if start:
        start = max(start, text.find(" ", start - 1, start + width // 8) + 1)
    if end < len(text):
        space = text.rfind(" ", end - width // 8, end + 1)
        end = space if space > start else end
    edges = [start, *(edge for span in spans if start <= span[0] and span[1] <= end for edge in span), end]
    runs = [(re.sub(r"\s+", " ", text[a:b]), bool(n % 2)) for n, (a, b) in enumerate(pairwise(edges))]
    runs = [("… " * (start > 0), False), *runs, (" …" * (end < len(text)), False)]
    return [run for run in runs if run[0]]

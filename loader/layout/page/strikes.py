"""Marks the words that are struck out."""

import re
from dataclasses import replace
from itertools import groupby

from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import REDACTED, PageContent, Span
from pincite.loader.text.cutting import cut
from pincite.loader.text.words import WORD

_WORD_AND_SPACE = re.compile(rf"\s*(?:{WORD.pattern})\s*")


def mark_struck(content: PageContent, areas: list[Rect]) -> PageContent:
    """The page with the words in the areas cut apart, and the first and last of each run marked."""
    if not areas:
        return content
    nearby = Nearby(areas)
    pieces: list[tuple[Span, bool]] = []
    for span in content.spans:
        has_words = not (span.formula or span.text.startswith(REDACTED))
        words = cut(span, _WORD_AND_SPACE) if has_words and nearby.touching(*span.rect) else []
        states = [any(_is_struck(letters, nearby) for letters in cut(word, WORD)) for word in words]
        if any(states):
            pieces += zip(words, states, strict=True)
        else:  # a space goes with the word before it
            pieces.append((span, bool(pieces) and pieces[-1][1] and not span.text.strip()))
    spans = []
    for is_struck, group in groupby(pieces, key=lambda piece: piece[1]):
        run = [span for span, _ in group]
        if is_struck:
            inked = [span for span in run if span.text.strip()]
            inked[0].opens_strike = inked[-1].closes_strike = True
        spans += run
    return replace(content, spans=spans)


def _is_struck(word: Span, areas: Nearby[Rect]) -> bool:
    x, y = (word.x0 + word.x1) / 2, (word.y0 + word.y1) / 2
    return bool(areas.touching(x, y, x, y))

"""Marks the text that is struck out."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from pincite.loader.model.frames import BY_X, Boxed, is_inside
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import REDACTED, PageContent, Span
from pincite.loader.text.bidi import reads_leftward
from pincite.loader.text.cutting import cut
from pincite.loader.text.words import WORD

_WORD_AND_SPACE = rf"\s*(?:{WORD.pattern})\s*"
_LETTER_AND_SPACE = re.compile(r"\s*\S\s*")

Piece = tuple[Span, bool]  # with whether it is struck out


def mark_struck(content: PageContent, areas: list[Rect], glyphs: Sequence[Boxed]) -> PageContent:
    """The page with the text in the areas cut apart, and the first and last span of each run marked."""
    struck, letters = Nearby(areas), Nearby(glyphs)
    pieces: list[Piece] = []
    for span in content.spans:
        if not span.text.strip():  # a space goes with the word before it
            pieces.append((span, bool(pieces) and pieces[-1][1]))
        elif span.formula or span.text.startswith(REDACTED) or not (own := struck.touching(*span.rect)):
            pieces.append((span, False))
        else:
            pieces += _pieces(span, own, sorted(letters.inside(span), key=BY_X))
    spans = []
    for is_struck, group in groupby(pieces, key=itemgetter(1)):
        run = [span for span, _ in group]
        if is_struck:
            inked = [span for span in run if span.text.strip()]
            inked[0].opens_strike = inked[-1].closes_strike = True
        spans += run
    return replace(content, spans=spans)


def _pieces(span: Span, areas: list[Rect], glyphs: Sequence[Boxed]) -> list[Piece]:
    """It is cut at the very letter if its glyphs are known, as a deleted digit may touch the new one."""

    def is_struck(item: Boxed) -> bool:
        return any(is_inside(item, area) for area in areas)

    letters = _LETTER_AND_SPACE.findall(span.text)
    if len(letters) != len(glyphs) or span.rotation or reads_leftward(span.text):
        return [
            (word, any(map(is_struck, cut(word, WORD)))) for word in cut(span, re.compile(_WORD_AND_SPACE))
        ]
    pieces = [(replace(span, text=""), is_struck(glyphs[0]))]
    for letter, glyph in zip(letters, glyphs, strict=True):
        last, state = pieces[-1]
        if is_struck(glyph) == state:
            last.text += letter
        else:
            last.x1 = glyph.x0
            pieces.append((replace(span, text=letter, x0=glyph.x0), not state))
    return pieces

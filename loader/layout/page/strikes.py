"""Finds and marks text that is struck out."""

import re
from dataclasses import replace
from itertools import groupby

from pincite.loader.model.frames import is_inside
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import REDACTED, PageContent, Span
from pincite.loader.text.cutting import cut
from pincite.loader.text.words import WORD

_THICKEST_STRIKE = 2.0  # points
_WORD_AND_SPACE = re.compile(rf"\s*(?:{WORD.pattern})\s*")


def lift_drawn_strikes(content: PageContent) -> tuple[PageContent, list[Rect]]:
    """The page less each line that runs through text, in its colour and no further, and the areas struck."""
    heights = {int(s.y0 + s.y1) // 2 for s in content.shapes if s.y1 - s.y0 <= _THICKEST_STRIKE}
    if not heights:
        return content, []
    heights |= {height + step for height in heights for step in (-2, -1, 1, 2)}
    crossed = [
        s for s in content.spans if int(s.y0 + s.y1 + 1) // 2 in heights and not s.rotation and s.text.strip()
    ]
    strikes = {}
    for line in content.shapes if 0 < len(crossed) * len(content.shapes) < 10**6 else []:
        if line.y1 - line.y0 <= _THICKEST_STRIKE and line.is_rect and line.x1 - line.x0 > 8:
            under = [
                span
                for span in crossed
                if 0.4 * (span.y1 - span.y0) < (line.y0 + line.y1) / 2 - span.y0 < 0.66 * (span.y1 - span.y0)
                and span.style.color == line.color & 0xFFFFFF
                and min(span.x1, line.x1) - max(span.x0, line.x0) > 1
            ]
            covered = sum(min(span.x1, line.x1) - max(span.x0, line.x0) for span in under)
            if covered > 0.9 * (line.x1 - line.x0) and sum(len(span.text.strip()) for span in under) > 1:
                strikes[line] = Rect(line.x0, under[0].y0, line.x1, under[0].y1)
    if strikes:
        content = replace(content, shapes=[shape for shape in content.shapes if shape not in strikes])
    return content, list(strikes.values())


def mark_struck(content: PageContent, areas: list[Rect]) -> PageContent:
    """The page with the words in the areas cut apart, and the first and last of each run marked."""
    if not areas:
        return content
    pieces: list[tuple[Span, bool]] = []
    for span in content.spans:
        near = [area for area in areas if area[1] < span.y1 and span.y0 < area[3]]
        has_words = span.text.strip() and not (span.text.startswith(REDACTED) or span.formula)
        words = cut(span, _WORD_AND_SPACE) if near and has_words else []
        states = [any(is_inside(w, area) for w in cut(word, WORD) for area in near) for word in words]
        if any(states):
            pieces += zip(words, states, strict=True)
        else:
            pieces.append((span, bool(pieces) and pieces[-1][1] and not span.text.strip()))
    spans = []
    for is_struck, group in groupby(pieces, key=lambda piece: piece[1]):
        run = [replace(span) if is_struck else span for span, _ in group]
        if is_struck:
            inked = [span for span in run if span.text.strip()]
            inked[0].opens_strike = inked[-1].closes_strike = True
        spans += run
    return replace(content, spans=spans)

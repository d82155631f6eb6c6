"""Finds and marks text that is struck out."""

import re
from dataclasses import replace
from itertools import groupby

from pincite.loader.layout.by_height import ByHeight
from pincite.loader.model.frames import is_inside
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import REDACTED, PageContent, Shape, Span
from pincite.loader.text.cutting import cut
from pincite.loader.text.words import WORD

_THICKEST_STRIKE = 2.0  # points
_FARTHEST = 3.0  # points from the middle of its text
_WORD_AND_SPACE = re.compile(rf"\s*(?:{WORD.pattern})\s*")


def lift_drawn_strikes(content: PageContent) -> tuple[PageContent, list[Rect]]:
    """The page less each line that runs through text, in its colour and no further, and the areas struck."""
    lines = [s for s in content.shapes if s.y1 - s.y0 <= _THICKEST_STRIKE and s.x1 - s.x0 > 8 and s.is_rect]
    if not lines:
        return content, []
    spans = ByHeight(content.spans)
    strikes = {}
    for line in lines:
        x0, y0, x1, y1, _, _, _ = line
        y = (y0 + y1) / 2
        level = spans.between(y - _FARTHEST, y + _FARTHEST)
        under = [span for span in level if span.x0 < x1 and x0 < span.x1 and _runs_through(line, span)]
        if not under:
            continue
        covered = sum(min(span.x1, x1) - max(span.x0, x0) for span in under)
        if covered > 0.9 * (x1 - x0) and sum(len(span.text.strip()) for span in under) > 1:
            strikes[line] = Rect(x0, under[0].y0, x1, under[0].y1)
    if strikes:
        content = replace(content, shapes=[shape for shape in content.shapes if shape not in strikes])
    return content, list(strikes.values())


def _runs_through(line: Shape, span: Span) -> bool:
    height = span.y1 - span.y0
    return (
        0.4 * height < (line.y0 + line.y1) / 2 - span.y0 < 0.66 * height
        and span.style.color == line.color & 0xFFFFFF
        and min(span.x1, line.x1) - max(span.x0, line.x0) > 1
        and not span.rotation
        and bool(span.text.strip())
    )


def mark_struck(content: PageContent, areas: list[Rect]) -> PageContent:
    """The page with the words in the areas cut apart, and the first and last of each run marked."""
    if not areas:
        return content
    pieces: list[tuple[Span, bool]] = []
    by_height, reach = ByHeight(areas), max(area.y1 - area.y0 for area in areas) / 2
    for span in content.spans:
        level = by_height.between(span.y0 - reach, span.y1 + reach)
        near = [area for area in level if area[0] <= span.x1 and span.x0 <= area[2]]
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

"""Cuts hidden characters out of their spans, and leaves a placeholder where words were blacked out."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from pincite.loader.model.frames import around
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import REDACTED, PageContent, Span
from pincite.loader.model.report import SetAside
from pincite.loader.model.thresholds import WORD_GAP
from pincite.loader.pdf.visibility import Hidden

_LONGEST_LABEL = 40  # characters; more text on a dark shape makes it a panel
_WORD = re.compile(r"\w\w")  # single letters may be the symbols of a map
_SAME_SENTENCE = 1.0  # font sizes between words


class _Piece(NamedTuple):
    """A stretch of a line that is either all seen or all hidden."""

    span: Span
    hidden: Hidden | None


def without_hidden(page: PageContent, hidden: dict[int, Hidden]) -> PageContent:
    """`hidden` goes by the `id` of a span. A label on a bar moves behind its placeholder."""
    pieces = _joined([piece for span in page.spans for piece in _pieces(span, hidden.get(id(span)))])
    spans, set_aside = [], [*page.set_aside]
    unmoved = {id(piece.span) for piece in pieces if not piece.hidden}
    moved: set[int] = set()
    for place, (span, cause) in enumerate(pieces):
        if not cause:
            spans.append(span)
            continue
        labels = {id(label): label.text.strip() for label in cause.labels if id(label) in unmoved}
        label = " ".join(labels.values())
        is_redacted = _is_redacted(pieces, place, cause, label)
        set_aside.append(SetAside(span.text, "redacted" if is_redacted else cause.reason))
        if is_redacted:
            spans.append(replace(span, text=f"{REDACTED} {label}".strip()))
            unmoved -= labels.keys()
            moved.update(labels)
    unseen = [piece.span.rect for piece in pieces if piece.hidden]
    return replace(page, spans=[s for s in spans if id(s) not in moved], set_aside=set_aside, unseen=unseen)


def _pieces(span: Span, hidden: Hidden | None) -> Iterator[_Piece]:
    """The span, cut wherever it turns from seen to hidden. The spaces at a cut go with what is seen."""
    if not hidden:
        yield _Piece(span, None)
        return
    inked = [n for n, letter in enumerate(span.text) if not letter.isspace()]
    for is_hidden, group in groupby(inked, key=hidden.positions.__contains__):
        run = list(group)
        start, stop = run[0], run[-1] + 1
        text = span.text[start:stop]
        if not is_hidden:
            text = _space_at(span, start - 1) + text + _space_at(span, stop)
        x0, y0, x1, y1 = around([hidden.boxes[n] for n in run])
        rect = Rect(span.x0, y0, span.x1, y1) if span.rotation % 2 else Rect(x0, span.y0, x1, span.y1)
        yield _Piece(_placed(span, text, rect), hidden if is_hidden else None)


def _space_at(span: Span, position: int) -> str:
    return " " if span.text[position : position + 1].isspace() else ""


def _placed(span: Span, text: str, rect: Rect) -> Span:
    return Span(text, *rect, span.style, span.rotation, span.tag)


def _joined(pieces: list[_Piece]) -> list[_Piece]:
    """With each run of hidden words on a line as one piece, and no white space beside it."""
    joined: list[_Piece] = []
    for piece in pieces:
        if piece.hidden and joined and joined[-1].span.text.isspace():
            joined.pop()
        last, cause = joined[-1] if joined else (piece.span, None)
        if cause and piece.hidden and (gap := _gap(last, piece.span)) < _SAME_SENTENCE:
            text = last.text + (" " if gap > WORD_GAP else "") + piece.span.text
            is_under_bar = cause.is_under_bar or piece.hidden.is_under_bar
            cause = replace(cause, is_under_bar=is_under_bar, labels=cause.labels + piece.hidden.labels)
            joined[-1] = _Piece(_placed(last, text, around([last, piece.span])), cause)
        elif not (cause and piece.span.text.isspace()):
            joined.append(piece)
    return joined


def _is_redacted(pieces: list[_Piece], place: int, cause: Hidden, label: str) -> bool:
    """Whether words lie under a bar, or were painted out of a sentence that goes on at both sides."""
    span = pieces[place].span
    if not any(map(str.isalnum, span.text)):
        return False
    if cause.is_under_bar:
        return len(label) <= _LONGEST_LABEL
    beside = [*pieces[place - 1 : place], *pieces[place + 1 : place + 2]]
    words = [other for other, hidden in beside if not hidden and _gap(span, other) < _SAME_SENTENCE]
    return (
        len(words) == 2 and cause.reason == "covered" and not cause.labels and bool(_WORD.search(span.text))
    )


def _gap(one: Span, other: Span) -> float:
    """In font sizes. It is infinite unless they are on one line."""
    gap_x = max(one.x0, other.x0) - min(one.x1, other.x1)
    gap_y = max(one.y0, other.y0) - min(one.y1, other.y1)
    along, across = (gap_y, gap_x) if one.rotation % 2 else (gap_x, gap_y)
    is_in_line = one.rotation == other.rotation and across < -0.5 * one.style.size
    return along / one.style.size if is_in_line else math.inf

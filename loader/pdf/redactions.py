"""Cuts hidden characters out of their spans, and leaves a placeholder where words were blacked out."""

from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from pincite.loader.model.frames import around
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import REDACTED, PageContent, Span
from pincite.loader.model.report import Reason
from pincite.loader.pdf.covers import frame_of

if TYPE_CHECKING:
    from pincite.loader.pdf.visibility import Hidden

_LONGEST_LABEL = 40  # characters; more text on a dark shape makes it a panel
_SAME_SENTENCE = 1.0  # font sizes between words


class Fragment(NamedTuple):
    """A span or a part of one, and why it is left out, if it is."""

    span: Span
    reason: Reason | None = None
    hidden: "Hidden | None" = None


def fragments_of(span: Span, hidden: "Hidden", page: PageContent) -> list[Fragment]:
    """The span, cut wherever it turns from seen to hidden. Spaces at the cuts are pieces of their own."""
    inked = [n for n, letter in enumerate(span.text) if not letter.isspace()]
    if hidden.positions.issuperset(inked):
        return [Fragment(span, hidden.reason, hidden)]
    frame = frame_of(span, page)
    _, top, _, bottom = frame.enter(span.rect)

    def part(text: str, left: float, right: float) -> Span:
        x0, y0, x1, y1 = frame.leave(Rect(left, top, right, bottom))
        return replace(span, text=text, x0=x0, y0=y0, x1=x1, y1=y1)

    pieces = []
    for is_hidden, group in groupby(inked, key=hidden.positions.__contains__):
        run = list(group)
        left, right = hidden.extents[run[0]][0], hidden.extents[run[-1]][1]
        if span.text[run[0] - 1 : run[0]].isspace():
            pieces.append(Fragment(part(" ", left - 0.1, left)))
        words = part(span.text[run[0] : run[-1] + 1], left, right)
        pieces.append(Fragment(words, hidden.reason, hidden) if is_hidden else Fragment(words))
    if span.text[-1].isspace():
        pieces.append(Fragment(part(" ", right, right + 0.1)))
    return pieces


def with_placeholders(pieces: list[Fragment], page: PageContent) -> list[Fragment]:
    """Adds "[redacted]" for words under a bar or painted out of a sentence, and moves a bar's label to it."""
    result: list[Fragment] = []
    moved: set[int] = set()  # the labels that are now in a placeholder, by their id
    done = 0
    for start, stop in _hidden_runs(pieces):
        run = [piece for piece in pieces[start:stop] if piece.hidden]
        causes = [piece.hidden for piece in run if piece.hidden]
        labels = [page.spans[n] for n in sorted({n for cause in causes for n in cause.labels})]
        label = " ".join(span.text.strip() for span in labels if id(span) not in moved)
        if any(cause.is_under_bar for cause in causes):
            is_redacted = len(label) <= _LONGEST_LABEL
        else:
            is_redacted = not labels and _is_in_sentence(pieces, start, stop)
        if is_redacted and any(letter.isalnum() for piece in run for letter in piece.span.text):
            x0, y0, x1, y1 = around([piece.span for piece in run])
            placeholder = replace(run[0].span, text=f"{REDACTED} {label}".strip(), x0=x0, y0=y0, x1=x1, y1=y1)
            result += [
                *pieces[done:start],
                Fragment(placeholder),
                *(Fragment(p.span, "redacted") for p in run),
            ]
            moved.update(map(id, labels))
            done = stop
    return [piece for piece in result + pieces[done:] if piece.reason or id(piece.span) not in moved]


def _hidden_runs(pieces: list[Fragment]) -> list[tuple[int, int]]:
    """Where each run of hidden pieces on one line starts and stops. White space does not end it."""
    runs: list[tuple[int, int]] = []
    last = None
    for index, piece in enumerate(pieces):
        if piece.hidden and last and _are_neighbours(last, piece.span):
            runs[-1] = runs[-1][0], index + 1
        elif piece.hidden:
            runs.append((index, index + 1))
        if piece.hidden or piece.reason or piece.span.text.strip():
            last = piece.span if piece.hidden else None
    return runs


def _is_in_sentence(pieces: list[Fragment], start: int, stop: int) -> bool:
    """Whether the run was painted over, with words that can be seen on both sides of it."""
    before = next((p for p in reversed(pieces[max(start - 3, 0) : start]) if p.span.text.strip()), None)
    after = next((p for p in pieces[stop : stop + 3] if p.span.text.strip()), None)
    if not (before and after) or before.reason or after.reason or pieces[start].reason != "covered":
        return False
    return _are_neighbours(before.span, pieces[start].span) and _are_neighbours(
        pieces[stop - 1].span, after.span
    )


def _are_neighbours(one: Span, other: Span) -> bool:
    gap_x = max(one.x0, other.x0) - min(one.x1, other.x1)
    gap_y = max(one.y0, other.y0) - min(one.y1, other.y1)
    along, across = (gap_y, gap_x) if one.rotation % 2 else (gap_x, gap_y)
    return (
        one.rotation == other.rotation
        and along < _SAME_SENTENCE * one.style.size
        and across < -0.5 * one.style.size
    )

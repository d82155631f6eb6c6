"""Mends words in small capitals, where a producer printed a space after each full-size initial."""

from pincite.loader.layout.lines import Line, compose
from pincite.loader.model.page_content import Span

_SIZES = 0.6, 0.9  # of small capitals, as shares of the initial's
_WORDS = "AI"  # these initials may be words of their own


def close_small_capitals(line: Line) -> Line:
    """ "MGM R ESORTS" becomes "MGM RESORTS"."""
    spans = line.spans
    if not line.text.isupper():
        return line
    gaps = [
        n
        for n in range(1, len(spans) - 1)
        if spans[n].text == " " and _is_initial_of(*spans[n - 1 : n + 2 : 2])
    ]
    if all(spans[gap - 1].text[-1] in _WORDS for gap in gaps):
        return line
    for gap in gaps:
        spans[gap - 1].x1 = spans[gap + 1].x0
    return compose([span for index, span in enumerate(spans) if index not in gaps], line.order, line.mirrored)


def _is_initial_of(initial: Span, rest: Span) -> bool:
    last_word = initial.text.rpartition(" ")[2]
    is_smaller = _SIZES[0] * initial.style.size < rest.style.size < _SIZES[1] * initial.style.size
    return len(last_word) == 1 and last_word.isalpha() and rest.text[0].isalpha() and is_smaller

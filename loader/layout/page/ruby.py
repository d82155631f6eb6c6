"""Ruby: the small readings printed over, or right of, Japanese and Chinese words."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.report import SetAside

READING = re.compile("[\u3041-\u30ff\u3105-\u312f][\u3041-\u30ff\u3105-\u312fˊˇˋ˙ \u3000]*")  # kana or zhuyin
_HAN = re.compile("[\u3005\u3400-\u9fff\uf900-\ufaff]")
_LARGEST = 0.68  # of its word's size
_TOP, _RIGHT = attrgetter("y0"), attrgetter("x1")
_REACH = 0.45  # of its word's size


def without_ruby(content: PageContent) -> PageContent:
    """The content with its readings set aside, so that they do not break the sentences beneath."""
    words = [span for span in content.spans if _HAN.search(span.text)]
    largest = max((word.style.size for word in words), default=0.0)
    small = [
        s for s in content.spans if s.style.size < _LARGEST * largest and READING.fullmatch(s.text.strip())
    ]
    by_top = sorted((word for word in words if word.rotation == 0), key=_TOP)
    # Vertical text may be set glyph by glyph, in a font that is meant for rows.
    by_right = sorted((word for word in words if word.rotation == 1 or len(word.text) == 1), key=_RIGHT)
    readings = [span for span in small if _is_over(span, by_top) or _is_right_of(span, by_right)]
    if not readings:
        return content
    taken = set(map(id, readings))
    return replace(
        content,
        spans=[span for span in content.spans if id(span) not in taken],
        set_aside=[*content.set_aside, SetAside(" ".join(span.text for span in readings), "ruby")],
    )


def _is_over(reading: Span, by_top: list[Span]) -> bool:
    size = reading.style.size
    return any(
        word.x0 - size / 2 < reading.x1 and reading.x0 < word.x1 + size / 2
        for word in _larger_near(reading, reading.y1, by_top, _TOP)
    )


def _is_right_of(reading: Span, by_right: list[Span]) -> bool:
    size = reading.style.size
    return (reading.rotation == 1 or len(reading.text) == 1) and any(
        word.y0 - size / 2 < reading.y1 and reading.y0 < word.y1 + size / 2
        for word in _larger_near(reading, reading.x0, by_right, _RIGHT)
    )


def _larger_near(reading: Span, at: float, words: list[Span], edge: Callable[[Span], float]) -> list[Span]:
    """The words in larger type that have their `edge`, by which they are sorted, close to `at`."""
    size = reading.style.size
    first, stop = (bisect_left(words, at + n * size, key=edge) for n in (-1.5, 1.5))
    return [
        word
        for word in words[first:stop]
        if size < _LARGEST * word.style.size and abs(edge(word) - at) < _REACH * word.style.size
    ]

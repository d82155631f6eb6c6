"""Ruby: the small readings printed over, or right of, Japanese and Chinese words."""

import re
from bisect import bisect_left
from dataclasses import replace

from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.report import SetAside

READING = re.compile("[\u3041-\u30ff\u3105-\u312f][\u3041-\u30ff\u3105-\u312fˊˇˋ˙ \u3000]*")  # kana or zhuyin
_HAN = re.compile("[\u3005\u3400-\u9fff\uf900-\ufaff]")
_LARGEST = 0.68  # of its word's size
_REACH = 0.45  # of its word's size


def without_ruby(content: PageContent) -> PageContent:
    """The content with its readings set aside, so that they do not break the sentences beneath."""
    words = sorted((span for span in content.spans if _HAN.search(span.text)), key=_near_edge)
    largest = max((word.style.size for word in words), default=0.0)
    small = (span for span in content.spans if span.style.size < _LARGEST * largest)
    readings = [span for span in small if READING.fullmatch(span.text.strip()) and _has_word(span, words)]
    if not readings:
        return content
    taken = set(map(id, readings))
    return replace(
        content,
        spans=[span for span in content.spans if id(span) not in taken],
        set_aside=[*content.set_aside, SetAside(" ".join(span.text for span in readings), "ruby")],
    )


def _near_edge(word: Span) -> float:
    """The edge that a reading stands at: the top, or in vertical text the right."""
    return -word.x1 if word.rotation == 1 else word.y0


def _has_word(reading: Span, words: list[Span]) -> bool:
    size = reading.style.size
    for is_vertical, edge in ((False, reading.y1), (True, -reading.x0)):
        first, stop = (bisect_left(words, edge + n * size, key=_near_edge) for n in (-1.5, 1.5))
        for word in words[first:stop]:
            if is_vertical:
                is_along = word.rotation == 1 and word.y0 < reading.y1 and reading.y0 < word.y1
            else:
                is_along = word.rotation == 0 and word.x0 < reading.x1 and reading.x0 < word.x1
            is_near = abs(_near_edge(word) - edge) < _REACH * word.style.size
            if is_along and is_near and size < _LARGEST * word.style.size:
                return True
    return False

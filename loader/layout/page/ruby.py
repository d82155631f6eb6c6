"""Ruby: the small readings printed over, or right of, Japanese and Chinese words."""

import re
from dataclasses import replace

from pincite.loader.model.frames import joined_text
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.report import SetAside

READING = re.compile("[\u3041-\u30ff\u3105-\u312f][\u3041-\u30ff\u3105-\u312fˊˇˋ˙ \u3000]*")  # kana or zhuyin
_HAN = "[\u3005\u3400-\u9fff\uf900-\ufaff]"
# Of its word's size.
_LARGEST = 0.68
_REACH = 0.45


def without_ruby(content: PageContent) -> PageContent:
    """The content with its readings set aside, so that they do not break the sentences beneath."""
    words = Nearby([span for span in content.spans if re.search(_HAN, span.text)])
    kept: list[Span] = []
    readings: list[Span] = []
    for span in content.spans:
        (readings if READING.fullmatch(span.text.strip()) and _is_ruby(span, words) else kept).append(span)
    set_aside = [SetAside(joined_text(readings), "ruby")] if readings else []
    return replace(content, spans=kept, set_aside=content.set_aside + set_aside)


def _is_ruby(reading: Span, words: Nearby[Span]) -> bool:
    size = reading.style.size
    for word in words.touching(reading.x0 - size, reading.y0 - size, reading.x1 + size, reading.y1 + size):
        reach = _REACH * word.style.size
        is_over = not word.rotation and abs(word.y0 - reading.y1) < reach
        is_right = _may_run_down(word) and _may_run_down(reading) and abs(word.x1 - reading.x0) < reach
        if size < _LARGEST * word.style.size and (is_over or is_right):
            return True
    return False


def _may_run_down(span: Span) -> bool:
    """Vertical text may be set glyph by glyph, in a font that is meant for rows."""
    return span.rotation == 1 or len(span.text) == 1

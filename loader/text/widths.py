"""Where the characters of a span stand, by estimate. Their own boxes are slow to read."""

import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate

import pymupdf

from pincite.loader.model.page_content import Span

_NARROW = dict.fromkeys(" .,:;'|!ijl", 0.27) | dict.fromkeys("()[]-/Ifrt", 0.34)
_SERIF = re.compile(r"(?i)times|roman|georgia|garamond|cambria|minion|palat|^CM|(?<!sans)serif")


def advances(text: str, font: str = "") -> list[float]:
    """Each character's width, in font sizes, in the standard font most like `font`. For picking out words."""
    known = _ascii_advances("tiro" if _SERIF.search(font) else "helv")
    return [known.get(letter) or (1.0 if letter >= "\u2e80" else 0.53) for letter in text]


def rough_advances(text: str, font: str = "") -> list[float]:
    """The same in every font. For layout analysis, whose thresholds for gaps are set by these."""
    return [_NARROW.get(letter) or (0.68 if letter.isupper() else 0.53) for letter in text]


def offsets_in(span: Span, measure: Callable[[str, str], list[float]] = rough_advances) -> list[float]:
    """How far from the span's left edge each character starts, and last its width."""
    widths = [1.0] * len(span.text) if span.style.mono else measure(span.text, span.style.font)
    sums = [0.0, *accumulate(widths)]
    return [part * (span.x1 - span.x0) / sums[-1] for part in sums]


@cache
def _ascii_advances(font: str) -> dict[str, float]:
    face = pymupdf.Font(font)
    return {chr(code): face.glyph_advance(code) for code in range(32, 127)}

"""Marks the black bars that stand where words were removed from a line."""

from pincite.loader.layout.page.marking import Marking
from pincite.loader.layout.patterns import NUMBER
from pincite.loader.model.frames import gap_between, height_of, is_inside, width_of
from pincite.loader.model.page_content import BLACK, REDACTED, Shape, Span, contrast

_HEIGHTS = 5.0, 30.0  # points
_SHORTEST = 1.3  # heights
_NEARLY_BLACK = 40
_MOST_BARS = 300
_BESIDE = 1.2  # font sizes from a bar to a word of its line


def read_redaction_bars(page: Marking) -> None:
    """Puts "[redacted]" in place of each such bar. One over words has its mark already."""
    scanned = [Shape(*bar, True, False, BLACK) for bar in page.content.bars]
    bars = [shape for shape in page.content.shapes if _is_bar(shape)] + scanned
    for bar in bars if len(bars) <= _MOST_BARS else ():
        words, height = page.beside(bar, _BESIDE), height_of(bar)
        is_written_on = any(min(-gap_between(s, bar), width_of(s)) > 0.6 * height for s in words)
        is_of_line = words and 0.7 < height / words[0].style.size < 2
        if is_of_line and not is_written_on and not _is_chart(bar, bars, words):
            page.put(f" {REDACTED} ", bar, words[0])
            page.used |= {shape for shape in page.content.shapes if is_inside(shape, bar.rect)}


def _is_bar(shape: Shape) -> bool:
    height = height_of(shape)
    is_oblong = _HEIGHTS[0] < height < _HEIGHTS[1] and width_of(shape) > _SHORTEST * height
    return is_oblong and shape.is_rect and not shape.stroked and contrast(shape.color, BLACK) < _NEARLY_BLACK


def _is_chart(bar: Shape, bars: list[Shape], beside: list[Span]) -> bool:
    """Whether it is a chart's bar or a legend's key: only a name or a value stands beside it."""
    if any(span.text.strip().endswith(":") or span.text.strip().count(" ") > 2 for span in beside):
        return False
    has_value = any(span.x0 > bar.x0 and NUMBER.fullmatch(span.text.strip()) for span in beside)
    is_key = all(span.x0 > bar.x0 for span in beside)
    return has_value or is_key or sum(abs(other.x0 - bar.x0) < 0.5 for other in bars) > 1

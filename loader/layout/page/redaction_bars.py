"""Marks the black bars that stand where words were removed from a line."""

from dataclasses import replace

from pincite.loader.layout.patterns import NUMBER
from pincite.loader.model.frames import is_inside
from pincite.loader.model.page_content import BLACK, REDACTED, PageContent, Shape, Span, contrast

_HEIGHTS = 5.0, 30.0  # points
_NEARLY_BLACK = 40
_MOST_BARS = 300
_BESIDE = 1.2  # font sizes from a bar to a word of its line


def with_redaction_marks(content: PageContent) -> PageContent:
    """The content with "[redacted]" in place of each such bar. One over words has its mark already."""
    bars = [
        shape
        for shape in content.shapes
        if _HEIGHTS[0] < shape.y1 - shape.y0 < _HEIGHTS[1]
        and shape.color & 0xFF < _NEARLY_BLACK  # quick to rule out
        and shape.y1 - shape.y0 < (shape.x1 - shape.x0) / 1.3
        and shape.is_rect
        and not shape.stroked
        and contrast(shape.color, BLACK) < _NEARLY_BLACK
    ]
    if not 0 < len(bars) <= _MOST_BARS:
        return content
    spans, marked = list(content.spans), []
    for bar in bars:
        y, height = (bar.y0 + bar.y1) / 2, bar.y1 - bar.y0
        level = [s for s in spans if s.y0 < y < s.y1 and s.text.strip() and not s.rotation]
        is_written_on = any(min(s.x1, bar.x1) - max(s.x0, bar.x0) > 0.6 * height for s in level)
        beside = [s for s in level if max(bar.x0 - s.x1, s.x0 - bar.x1) < _BESIDE * s.style.size]
        word = min(beside, key=lambda span: span.x0, default=None)
        if (
            word
            and not is_written_on
            and 0.7 < height / word.style.size < 2
            and not _is_chart(bar, bars, beside)
        ):
            place = next(n for n, span in enumerate(spans) if span is word)
            mark = replace(word, text=f" {REDACTED} ", x0=bar.x0, x1=bar.x1)
            spans.insert(place + 1 if word.x0 < bar.x0 else place, mark)
            marked.append(bar.rect)
    shapes = [shape for shape in content.shapes if not any(is_inside(shape, rect) for rect in marked)]
    return replace(content, spans=spans, shapes=shapes) if marked else content


def _is_chart(bar: Shape, bars: list[Shape], beside: list[Span]) -> bool:
    """Whether it is a chart's bar or a legend's key: only a name or a value stands beside it."""
    if any(span.text.strip().endswith(":") or span.text.strip().count(" ") > 2 for span in beside):
        return False
    has_value = any(span.x0 > bar.x0 and NUMBER.fullmatch(span.text.strip()) for span in beside)
    is_key = all(span.x0 > bar.x0 for span in beside)
    return has_value or is_key or sum(abs(other.x0 - bar.x0) < 0.5 for other in bars) > 1

"""Finds the lines of a page with maths that cannot hold any, so that their glyphs need not be read."""

from bisect import bisect_left
from collections import defaultdict

from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import DESCENT, PageContent, Shape, Span
from pincite.loader.pdf.math_fonts import is_math_font

_SHORTEST_PROSE = 40  # characters; a shorter line may be a row of a matrix, or a case's condition
# In font sizes, from a line's baseline.
_SCRIPT_REACH = 0.8
_BAR_REACH = 1.3
_THICKEST_BAR = 3.0  # points
_GOES_ON = ("=", "+", ":")  # operators that TeX takes from the text font


def prose_baselines(content: PageContent) -> set[int]:
    """In whole points. Each has upright words in one size, and no maths font, script or bar is near it."""
    lines: defaultdict[int, list[Span]] = defaultdict(list)
    for span in content.spans:
        lines[round(span.y1 - DESCENT * span.style.size)].append(span)
    prose = {baseline for baseline, spans in lines.items() if _is_prose(spans)}
    for before, span in zip(content.spans, content.spans[1:], strict=False):
        if is_math_font(before.style.font) or before.text.endswith(_GOES_ON):  # a formula may be wrapped here
            prose.discard(round(span.y1 - DESCENT * span.style.size))
    drawn: list[Shape | Rect] = [*content.shapes, *content.images]
    others = sorted(lines.keys() - prose)
    bars = sorted(bar.y0 for bar in drawn if bar.y1 - bar.y0 < _THICKEST_BAR)
    return {
        baseline
        for baseline in prose
        for size in [lines[baseline][0].style.size]
        if not (
            _is_near(baseline, others, _SCRIPT_REACH * size) or _is_near(baseline, bars, _BAR_REACH * size)
        )
    }


def _is_prose(spans: list[Span]) -> bool:
    styles = {span.style for span in spans}
    size = spans[0].style.size
    if any(style.italic or style.size != size or is_math_font(style.font) for style in styles):
        return False
    return sum([len(span.text) for span in spans]) >= _SHORTEST_PROSE


def _is_near(level: float, levels: list[int] | list[float], reach: float) -> bool:
    index = bisect_left(levels, level - reach)
    return index < len(levels) and levels[index] <= level + reach

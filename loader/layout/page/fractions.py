"""Small stacked fractions in running text, such as a recipe's 3 over 4."""

from dataclasses import replace

from pincite.loader.layout.by_height import ByHeight
from pincite.loader.model.page_content import PageContent, Shape, Span

_MOST_DIGITS = 3
_LONGEST_BAR = 30.0  # points
_MOST_BARS = 200


def with_flat_fractions(content: PageContent) -> PageContent:
    """The content with each such fraction as "3/4", on the line of the words around it."""
    bars = [shape for shape in content.shapes if shape.y1 - shape.y0 < 2 < shape.x1 - shape.x0 < _LONGEST_BAR]
    if not 0 < len(bars) <= _MOST_BARS:
        return content
    numbers = [
        s for s in content.spans if s.text.isdecimal() and len(s.text) <= _MOST_DIGITS and not s.rotation
    ]
    if len(numbers) < 2:
        return content
    by_height, reach = ByHeight(numbers), max([number.style.size for number in numbers])
    changed: dict[int, list[Span]] = {}  # by the id of the span that they replace
    for bar in bars:
        near = by_height.between(bar.y0 - reach, bar.y0 + reach)
        left, right = bar.x0, bar.x1
        parts = [span for span in near if span.x0 < right and left < span.x1 and _is_at(span, bar)]
        parts.sort(key=lambda span: span.y1)
        is_stack = len(parts) == 2 and parts[0].y0 < bar.y0 - 1 and parts[1].y1 > bar.y1 + 1
        if is_stack and (word := _word_beside(bar, content.spans, parts)):
            flat = replace(word, text=f" {parts[0].text}/{parts[1].text}", x0=bar.x0 - 1, x1=bar.x1)
            changed |= {id(parts[0]): [], id(parts[1]): [], id(word): changed.get(id(word), [word])}
            changed[id(word)] = sorted([*changed[id(word)], flat], key=lambda span: span.x0)
    if not changed:
        return content
    return replace(content, spans=[new for span in content.spans for new in changed.get(id(span), [span])])


def _is_at(number: Span, bar: Shape) -> bool:
    """Whether it is centred just over or under the bar, which is little wider than it."""
    size = number.style.size
    return (
        abs(number.x0 + number.x1 - bar.x0 - bar.x1) < 0.5 * size
        and bar.x1 - bar.x0 < number.x1 - number.x0 + 1.5 * size
        and abs((number.y0 + number.y1) / 2 - bar.y0) < size
    )


def _word_beside(bar: Shape, spans: list[Span], parts: list[Span]) -> Span | None:
    """The text before the fraction, or else after it. Mathematics is left to the reading of formulas."""
    level = [span for span in spans if span.y0 < bar.y0 < span.y1 and not any(span is part for part in parts)]
    near = [s for s in level if max(bar.x0 - s.x1, s.x0 - bar.x1) < s.style.size and s.text.strip()]
    if any(span.text.strip()[-1 if span.x0 < bar.x0 else 0] in "=+−×·" for span in near):
        return None
    return min(near, key=lambda span: span.x0, default=None)

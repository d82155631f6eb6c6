"""The text around a chart, cut into labels, and the numbers that labels show."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from math import hypot
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from more_itertools import flatten, split_when

from pincite.loader.layout.lines import Line, compose, merge, words
from pincite.loader.layout.patterns import BULLET
from pincite.loader.layout.prose import is_prose
from pincite.loader.model.frames import BY_TOP, Boxed, gap_between, joined_text, rows_of, shares_width
from pincite.loader.model.numbers import number_of
from pincite.loader.model.page_content import Span

Fit = TypeVar("Fit", bound=tuple[Any, ...])

# In font sizes.
_WIDEST_SPACE = 0.5
_WIDEST_SPACE_IN_PROSE = 1.0
_WIDEST_SPACE_IN_NUMBER = 0.33  # as in "1 200"
_WIDEST_LEADING = 0.45  # between the lines of one label

FIGURE = re.compile(
    r"(?<![\w.,])(?P<before>[-–−+(]?(?:[A-Z]{0,2}[$€£¥₹] ?)?[-–−+(]?)"
    r"(?P<digits>\.?\d+(?:[.,'’]\d+| \d{3}\b)*)"
    r"(?P<after>\)?(?: ?[%€]| ?(?i:[kmbt]n?|x|mm|pp|[mb]illion)\b)?\)?)[*†]*(?:[⁰¹²³⁴-⁹,]*[⁰¹²³⁴-⁹])?"
)
_POWER_OF_TEN = re.compile("10([⁻⁰¹²³⁴-⁹]+)")
_EXPONENT = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}
_SIGNS = re.compile(r"[-–−+()]")


class Number(NamedTuple):
    """A way to read a printed number. "$1.2M" is 1,200,000, to a `step` of 100,000, in the `form` "${}M"."""

    value: float
    step: float
    form: str = "{}"
    multiple: float = 1
    decimal_mark: str = "."


@lru_cache(maxsize=4096)
def readings(text: str) -> tuple[Number, ...]:
    """The number with a point and with a comma as its decimal mark; nothing if the text is no number."""
    if power := _POWER_OF_TEN.fullmatch(text):
        return (Number(10.0 ** int(power[1].translate(_EXPONENT)), 0),) * 2
    if not (match := FIGURE.fullmatch(text)):
        return ()
    before, digits, after = match.groups()
    sign = -1 if _SIGNS.search(before.replace("+", "")) else 1
    form = _SIGNS.sub("", before + "{}" + after)
    multiple = _MULTIPLES.get(after.strip(") ")[:1].lower(), 1)
    numbers = []
    for value in number_of(digits, "."), number_of(digits, ","):
        if isinstance(value, int | float):
            *_, mark, decimals = re.split(r"(\D)", digits) if isinstance(value, float) else (".", "")
            step = multiple / 10 ** len(decimals)
            numbers.append(Number(sign * value * multiple, step, form, multiple, mark))
    return tuple(numbers)


def labels_in(line: Line) -> list[Line]:
    """The line cut where two labels nearly touch: at a wide space, or at any space between numbers."""
    if " " not in line.text or line.spans[0].rotation:
        return [line]
    if all(any(map(str.isdigit, word)) for word in line.text.split()):
        return list(map(merge, split_when(words(line), _are_two_numbers)))
    widest = _WIDEST_SPACE_IN_PROSE if is_prose(line) else _WIDEST_SPACE
    inked = [span for span in line.spans if span.text != " "]
    starts = [b for a, b in pairwise(inked) if b.x0 - a.x1 > widest * line.size or _is_swatch(a, b)]
    if not starts:
        return [line]
    runs = split_when(line.spans, lambda _, span: any(span is start for start in starts))
    return [compose(run, line.order, line.mirrored) for run in runs]


def _is_swatch(before: Span, after: Span) -> bool:
    """Whether one of the two is a coloured sign of a legend, such as ■."""
    has_sign = BULLET.fullmatch(before.text) or BULLET.fullmatch(after.text)
    return bool(has_sign) and before.style.color != after.style.color


def _are_two_numbers(left: Line, right: Line) -> bool:
    is_close = right.x0 - left.x1 < _WIDEST_SPACE_IN_NUMBER * left.size
    return not (is_close and (readings(f"{left.text} {right.text}") or left.text[0].isalpha()))


def distance(one: Boxed, other: Boxed) -> float:
    """Between the nearest edges of two boxes; 0 if they overlap."""
    across = max(gap_between(one, other), 0)
    return hypot(across, max(one.y0 - other.y1, other.y0 - one.y1, 0))


def is_near(label: Line, box: Boxed, reach: float) -> bool:
    """`reach` is in the label's font sizes."""
    return distance(label, box) < reach * label.size


def one_to_one(fits: Iterable[Fit]) -> list[Fit]:
    """Of fits that start with their cost, a mark and a label, the best that use no mark or label twice."""
    chosen, taken = [], set[object]()
    for fit in sorted(fits, key=itemgetter(0)):
        if taken.isdisjoint(pair := fit[1:3]):
            taken.update(pair)
            chosen.append(fit)
    return chosen


def is_wrapped(upper: Line, lower: Line) -> bool:
    """Whether the lower line could go on from the upper one."""
    is_under = -0.4 * upper.size < lower.y0 - upper.y1 < _WIDEST_LEADING * upper.size
    return is_under and shares_width(upper, lower) and lower.style == upper.style


def with_lines_below(lines: list[Line], others: Iterable[Line]) -> list[Line]:
    """The label's lines, and those of the others that go on from them."""
    lines = list(lines)
    for line in sorted(others, key=BY_TOP):
        if is_wrapped(lines[-1], line):
            lines.append(line)
    return lines


def with_wrapped_lines(first: Line, others: Iterable[Line]) -> list[Line]:
    """The label's lines, from the top."""
    lines = [first]
    for line in sorted(others, key=lambda line: abs(line.y0 - first.y0)):
        if is_wrapped(lines[-1], line):
            lines.append(line)
        elif is_wrapped(line, lines[0]):
            lines.insert(0, line)
    return lines


def text_of(lines: list[Line]) -> str:
    """A label that is set on several lines, as one."""
    is_turned = any(line.spans[0].rotation for line in lines)
    ordered = lines if is_turned else flatten(rows_of(lines))
    text = joined_text(ordered, "\n").replace("\xa0", " ")
    return re.sub(r"(?<=\w[-/])\n", "", text).replace("\n", " ")

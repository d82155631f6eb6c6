"""Gives each mark its value: a printed number that agrees with its length, or else an estimate."""

from collections.abc import Iterator
from itertools import product
from math import log10
from operator import itemgetter
from typing import NamedTuple

from pincite.loader.layout.charts.axes import Scale
from pincite.loader.layout.charts.labels import Number, distance, is_near, one_to_one, readings
from pincite.loader.layout.charts.marks import Mark, Plot, middle
from pincite.loader.layout.lines import Line
from pincite.loader.model.elements import ESTIMATE
from pincite.loader.model.frames import around, height_of, is_inside
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby

# In font sizes.
_FARTHEST_VALUE = 2.2
_OWN_VALUE = 0.8  # a number this near can only be meant for the mark

# How far a mark may be from its printed value: many are drawn by eye.
_SLACK_POINTS = 1.2
_SLACK_SHARE = 0.03  # of the plot's height
_FEWEST_PRINTED = 0.6  # the share of the marks whose values must agree where there is no axis
_TRIED = 2  # marks at each end of the plot, and numbers for each, from which a scale is guessed


class Value(NamedTuple):
    """`label` is where it is printed; an estimate has none."""

    text: str
    mark: Rect
    label: Line | None = None

    @property
    def lines(self) -> list[Line]:
        return [self.label] if self.label else []


Candidates = dict[Mark, list[tuple[float, Line]]]  # the numbers near each mark, by distance in font sizes


def read_values(plot: Plot, axis: Scale | None, numbers: list[Line]) -> dict[Mark, Value] | None:
    """The values of marks that share a scale. None if the drawing and the numbers disagree."""
    candidates = _candidates(plot, numbers)
    scale, printed = axis, _printed(candidates, axis) if axis else {}
    for guess in _guessed_scales(candidates):
        if len(printed) == sum(map(bool, candidates.values())):
            break
        matched = _printed(candidates, guess)
        is_proven = len(matched) >= max(_FEWEST_PRINTED * len(plot.marks), _unknowns(guess, plot) + 1)
        if is_proven and len(matched) > len(printed):
            scale, printed = guess, matched
    unprinted = [mark for mark in plot.marks if mark not in printed]
    if not scale or any(_is_doubtful(mark, plot, scale, candidates, printed) for mark in unprinted):
        return None
    is_unsigned = any(_measure(m, scale) < 0 < readings(label.text)[0].value for m, label in printed.items())
    values = {mark: Value(label.text, mark.rect, label) for mark, label in printed.items()}
    for mark in unprinted:
        measured = abs(_measure(mark, scale)) if is_unsigned else _measure(mark, scale)
        values[mark] = Value(estimate(measured, scale.per_point(mark.end) / 2, scale.sample), mark.rect)
    return values


def estimate(value: float, error: float, sample: Number) -> str:
    """The value, rounded to the digit of its error, and written as the chart writes its numbers."""
    decimals = -round(log10(error / sample.multiple))
    rounded = round(value / sample.multiple, decimals)
    digits = f"{abs(rounded):.{max(decimals, 0)}f}".replace(".", sample.decimal_mark)
    return ESTIMATE + ("-" if rounded < 0 else "") + sample.form.format(digits)


def _measure(mark: Mark, scale: Scale) -> float:
    return scale.at(mark.end) - (scale.at(mark.start) if mark.is_stacked else 0)


def _candidates(plot: Plot, numbers: list[Line]) -> Candidates:
    nearby = Nearby(numbers)
    reach = _FARTHEST_VALUE * max((number.size for number in numbers), default=0)
    colors = {mark.look.color for mark in plot.marks}
    candidates: Candidates = {}
    for mark in plot.marks:
        x0, y0, x1, y1 = mark.rect
        near = [
            (_remoteness(mark, plot.enter(number), plot) / number.size, number)
            for number in nearby.touching(x0 - reach, y0 - reach, x1 + reach, y1 + reach)
            if is_near(number, mark.rect, _FARTHEST_VALUE)
            if mark.thickness or number.style.color == mark.look.color or number.style.color not in colors
        ]
        candidates[mark] = sorted(near, key=itemgetter(0))
    return candidates


def _remoteness(mark: Mark, label: Rect, plot: Plot) -> float:
    """A bar's value stands in line with it, and rather at its end than at its foot."""
    x, y = middle(label)
    aside = abs(x - mark.x) if mark.thickness else 0
    return distance(label, plot.enter(mark.rect)) + aside + abs(y - mark.end) / 100


def _guessed_scales(candidates: Candidates) -> Iterator[Scale]:
    """Scales by which a long bar has the number beside it, and then two marks far apart have theirs."""
    labelled = [mark for mark, near in candidates.items() if near]
    standing = sorted((mark for mark in labelled if not mark.is_stacked), key=lambda mark: mark.end)
    bars = sorted((mark for mark in labelled if mark.thickness), key=lambda bar: -abs(bar.end - bar.start))
    base = next((mark.start for mark in candidates if not mark.is_stacked), 0)
    for bar, number in _options(bars, candidates):
        if slope := abs(number.value / (bar.end - bar.start)):
            yield Scale(slope, -slope * base, number)
    for (low, least), (high, most) in product(
        _options(standing, candidates), _options(standing[::-1], candidates)
    ):
        if high.end > low.end and most.value > least.value:
            slope = (most.value - least.value) / (high.end - low.end)
            yield Scale(slope, most.value - slope * high.end, most)


def _options(marks: list[Mark], candidates: Candidates) -> list[tuple[Mark, Number]]:
    """The first few marks, each with the readings of the numbers nearest to it."""
    nearest = [(mark, label) for mark in marks[:_TRIED] for _, label in candidates[mark][:_TRIED]]
    return [(mark, number) for mark, label in nearest for number in dict.fromkeys(readings(label.text))]


def _unknowns(scale: Scale, plot: Plot) -> int:
    """How many values it takes to fix the scale: one if bars start from zero."""
    starts_at_zero = any(abs(scale.at(bar.start)) < scale.per_point(0) for bar in plot.bars)
    return 1 if starts_at_zero else 2


def _printed(candidates: Candidates, scale: Scale) -> dict[Mark, Line]:
    """Ties numbers to marks whose length they agree with, the best fits first."""
    heights = [y for mark in candidates for y in (mark.start, mark.end)]
    slack = max(_SLACK_POINTS, _SLACK_SHARE * (max(heights) - min(heights)))
    fits = []
    for mark, near in candidates.items():
        measured = _measure(mark, scale)
        for remoteness, label in near:
            allowed = (slack if remoteness < _OWN_VALUE else _SLACK_POINTS) * scale.per_point(mark.end)
            error = min(_error(number, measured, mark) for number in readings(label.text)) / allowed
            if error < 1:
                fits.append((3 * error + remoteness, mark, label))
    return {mark: label for _, mark, label in one_to_one(fits)}


def _error(number: Number, measured: float, mark: Mark) -> float:
    """Beyond the number's rounding. Bars that point left or down are often labelled without a sign."""
    expected = abs(measured) if mark.thickness and number.value > 0 else measured
    return max(abs(number.value - expected) - number.step / 2, 0)


def _is_doubtful(
    mark: Mark, plot: Plot, scale: Scale, candidates: Candidates, printed: dict[Mark, Line]
) -> bool:
    """Whether a mark that would be estimated has a number that disagrees, or does not fit its axis."""
    is_in_stack = any(other.is_stacked for other in plot.marks if other.x == mark.x)  # its total may be near
    for remoteness, label in candidates[mark]:
        is_own = is_inside(label, mark.rect) if is_in_stack else remoteness < _OWN_VALUE
        if is_own and label not in printed.values():
            return True
    if not scale.ticks:
        return False
    axis = plot.enter(around(scale.ticks))
    step = height_of(axis) / len(scale.ticks)
    stands_on_axis = mark.start < axis.y0 + step / 2 or abs(scale.at(mark.start)) < scale.per_point(
        mark.start
    )
    is_afloat = mark.thickness and not (mark.is_stacked or stands_on_axis)
    return is_afloat or not axis.y0 - step < mark.end < axis.y1 + step

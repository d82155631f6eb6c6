"""Finds a plot's value axes: rows of evenly spaced numbers that agree on one scale."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import isclose, log10
from operator import itemgetter
from statistics import linear_regression, median_high

from pincite.loader.layout.charts.labels import Number, readings
from pincite.loader.layout.charts.marks import Plot
from pincite.loader.layout.lines import Line
from pincite.loader.model.frames import (
    around,
    gap_between,
    height_of,
    middle_y,
    shares_height,
    shares_width,
    width_of,
)
from pincite.loader.model.geometry import Rect
from pincite.loader.model.outlines import Outline

# In font sizes.
_FARTHEST_AXIS = 8.0  # from the marks, besides the room of empty categories
_UNEVEN_TICKS = 0.35
_FARTHEST_RULE = 0.5  # from the middle of its label

_FEWEST_TICKS = 3
_THICKEST_RULE = 1.5  # points
_ROUNDED_TICKS = 0.02  # by which their steps may differ


@dataclass(slots=True, frozen=True)
class Scale:
    """Turns a height in the plot into a value. `sample` is a number of the chart, to write others alike."""

    slope: float
    intercept: float
    sample: Number
    is_logarithmic: bool = False
    ticks: list[Line] = field(default_factory=list)  # none if the printed values gave the scale

    def at(self, y: float) -> float:
        value = self.intercept + self.slope * y
        return 10 ** min(value, 300) if self.is_logarithmic else value

    def per_point(self, y: float) -> float:
        return abs(self.at(y + 0.5) - self.at(y - 0.5))


def find_axes(plot: Plot, numbers: list[Line], outlines: list[Outline]) -> list[Scale]:
    """The axes that are level with the plot and near it, the nearest first."""
    marks = plot.enter(plot.rect)
    boxes = {number: plot.enter(number) for number in numbers}

    def gap(box: Rect) -> float:
        return gap_between(box, marks)

    near = [n for n in numbers if gap(boxes[n]) < _FARTHEST_AXIS * n.size + width_of(marks) / 2]
    near.sort(key=lambda number: middle_y(boxes[number]))
    rules = [rule for rule in map(plot.enter, outlines) if height_of(rule) < _THICKEST_RULE]
    axes = []
    while near:
        ticks = _ticks_from(near, boxes)
        area = plot.enter(around(ticks))
        scale = _scale(ticks, _heights(ticks, boxes, rules)) if len(ticks) >= _FEWEST_TICKS else None
        if scale and shares_height(area, marks):
            axes.append((gap(area), scale))
        near = [number for number in near if number not in ticks] if scale else near[1:]
    return [scale for _, scale in sorted(axes, key=itemgetter(0))]


def _ticks_from(numbers: list[Line], boxes: dict[Line, Rect]) -> list[Line]:
    """The first number and those above it, as far as they are evenly spaced and their values rise."""
    first = boxes[numbers[0]]
    ticks, steps = numbers[:1], []
    for number in numbers[1:]:
        box = boxes[number]
        if shares_width(box, first):
            steps.append(middle_y(box) - middle_y(boxes[ticks[-1]]))
            is_even = abs(steps[-1] - steps[0]) < _UNEVEN_TICKS * number.size
            rises = readings(number.text)[0].value > readings(ticks[-1].text)[0].value
            if not (is_even and steps[0] > 0 and (rises or "." in number.text)):
                break
            ticks.append(number)
    return ticks


def _heights(ticks: list[Line], boxes: dict[Line, Rect], rules: list[Rect]) -> list[float]:
    """Where the ticks are: at the middle of their labels, moved to the grid lines if there are any."""
    heights, shifts = [middle_y(boxes[tick]) for tick in ticks], []
    for tick, height in zip(ticks, heights, strict=True):
        box, reach = boxes[tick], 3 * tick.size
        beside = [
            middle_y(rule) - height for rule in rules if box.x0 - reach < rule.x1 and rule.x0 < box.x1 + reach
        ]
        shift = min(beside, key=abs, default=reach)
        if abs(shift) < _FARTHEST_RULE * tick.size:
            shifts.append(shift)
    shift = median_high(shifts or [0])
    return [height + shift for height in heights]


def _scale(ticks: list[Line], heights: list[float]) -> Scale | None:
    for numbers in zip(*(readings(tick.text) for tick in ticks), strict=True):
        values = [number.value for number in numbers]
        if _is_even(values):
            return Scale(*linear_regression(heights, values), numbers[-1], False, ticks)
        if min(values) > 0 and _is_even(powers := [log10(value) for value in values]):
            return Scale(*linear_regression(heights, powers), numbers[-1], True, ticks)
    return None


def _is_even(values: list[float]) -> bool:
    steps = [after - before for before, after in pairwise(values)]
    return steps[0] > 0 and all(isclose(step, steps[0], rel_tol=_ROUNDED_TICKS) for step in steps)

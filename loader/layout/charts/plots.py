"""Reads the charts that have categories along an axis: bars, lines, and bars with a line."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from more_itertools import flatten

from pincite.loader.layout.charts.axes import Scale, find_axes
from pincite.loader.layout.charts.categories import Category, find_categories, slots_of
from pincite.loader.layout.charts.data import ChartData, Name
from pincite.loader.layout.charts.labels import distance, readings, text_of
from pincite.loader.layout.charts.legend import Entry, series_names
from pincite.loader.layout.charts.marks import Look, Mark, Plot, alike, bar_plots, is_drawn_over, point_plots
from pincite.loader.layout.charts.values import Value, read_values
from pincite.loader.layout.lines import Line
from pincite.loader.model.frames import around, middle_x
from pincite.loader.model.outlines import Outline

_GAP_BETWEEN_CHARTS = 1.4  # times the narrowest gap between categories
_MOST_SPLITS = 3  # so that a row of up to eight charts on one line is taken apart


@dataclass(slots=True)
class PlotReader:
    """Reads the plots of one page. A number serves only one chart, but categories may serve several."""

    outlines: list[Outline]
    labels: list[Line]
    entries: list[Entry]
    plots: list[Plot]  # all that may be charts
    names: dict[Look, list[Line]] = field(default_factory=dict)  # the parts of one plot share their series

    def charts(self) -> Iterator[ChartData]:
        bars = list(bar_plots(self.outlines))
        lines = list(point_plots(self.outlines))
        self.plots = bars + lines
        for plot in bars:
            self.names = {}
            yield from self._bar_charts(plot, lines, _MOST_SPLITS)
        for plot, categories in self._lines_by_categories(lines):
            self.names = {}
            has_others = any(line.looks - plot.looks and not distance(line.rect, plot.rect) for line in lines)
            chart = self._chart(plot, categories)
            if chart and (chart.series[0].text or not has_others):  # else it is not clear which line it is
                yield chart

    def _bar_charts(self, bars: Plot, lines: list[Plot], splits: int) -> Iterator[ChartData]:
        """The bars as one chart, or else as those on either side of their widest gap."""
        slots = slots_of(bars)
        over = [line for line in lines if is_drawn_over(line, bars) and _are_at(line, slots)]
        categories = find_categories(bars, self.labels, [])
        points = list(flatten(line.marks for line in over))
        if categories and (chart := self._chart(bars.joined(points), _with_points(categories, points))):
            lines[:] = [line for line in lines if line not in over]
            yield chart
            return
        halves = _halves(bars) if splits else []
        self.plots += halves
        for half in halves:
            yield from self._bar_charts(half, lines, splits - 1)

    def _lines_by_categories(self, lines: list[Plot]) -> Iterator[tuple[Plot, list[Category]]]:
        """Lines that have categories in common are one chart."""
        points = [mark.rect for line in lines for mark in line.marks]
        charts: list[dict[Line, Category]] = []
        for line in lines:
            own = {category.lines[0]: category for category in find_categories(line, self.labels, points)}
            shared = next((chart for chart in charts if chart.keys() & own), {})
            if not shared:
                charts.append(shared)
            for label, category in own.items():
                marks = shared[label].marks if label in shared else []
                shared[label] = replace(category, marks=marks + category.marks)
        for chart in charts:
            if categories := sorted(chart.values(), key=lambda category: category.x):
                yield Plot(False, list(flatten(c.marks for c in categories))), categories

    def _chart(self, plot: Plot, categories: list[Category]) -> ChartData | None:
        """None unless every mark has a value, and a series that tells it from the others of its category."""
        names = [category.name for category in categories]
        named = set(flatten(name.lines for name in names))
        numbers = [label for label in _without(named, self.labels) if readings(label.text)]
        axes = self._own_axes(plot, find_axes(plot, numbers, self.outlines))
        if axes is None:
            return None
        ticks = list(flatten(axis.ticks for axis in axes))
        if not (values := _values(plot, axes, _without(ticks, numbers))):
            return None
        unused = _without({*ticks, *(value.label for value in values.values())}, self.labels)
        self.names |= series_names(
            plot, around([plot.rect, *ticks, *named]), self.entries, _without(named, unused)
        )
        if not (columns := _columns(categories, self.names)):
            return None
        self.labels = unused
        rows = [[_value_of(category, looks, values) for _, looks in columns] for category in categories]
        return ChartData(names, [name for name, _ in columns], rows, ticks)

    def _own_axes(self, plot: Plot, axes: list[Scale]) -> list[Scale] | None:
        """The nearest on each side, left first. None if one stands among the bars of two charts."""
        left, _, right, _ = plot.enter(plot.rect)
        sides: dict[bool, Scale] = {}
        for axis in axes:
            area = around(axis.ticks)
            x = middle_x(plot.enter(area))
            if left < x < right:
                if plot.bars and all(distance(area, mark.rect) for mark in plot.marks):
                    return None
                continue
            gap = distance(area, plot.rect)
            others = (other.rect for other in self.plots if distance(other.rect, plot.rect) > gap)
            if x < left or not any(distance(area, other) < gap for other in others):
                sides.setdefault(x > right, axis)
        return [sides[is_right] for is_right in sorted(sides)]


def _halves(bars: Plot) -> list[Plot]:
    """The bars on either side of their widest gap, if that is wide enough to part two charts."""
    stacks = alike(bars.marks, lambda bar: bar.x)
    gaps = [(after[0].x - before[0].x, after[0].x) for before, after in pairwise(stacks)]
    if len(gaps) <= 2 or max(gaps)[0] <= _GAP_BETWEEN_CHARTS * min(gaps)[0]:
        return []
    cut = sum(mark.x < max(gaps)[1] for mark in bars.marks)
    return [replace(bars, marks=marks) for marks in (bars.marks[:cut], bars.marks[cut:])]


def _without(taken: Container[Line | None], labels: list[Line]) -> list[Line]:
    return [label for label in labels if label not in taken]


def _are_at(line: Plot, slots: list[Category]) -> bool:
    return all(any(_is_at(point, slot) for slot in slots) for point in line.marks)


def _is_at(point: Mark, slot: Category) -> bool:
    return abs(point.x - slot.x) < slot.marks[0].thickness / 2


def _with_points(categories: list[Category], points: list[Mark]) -> list[Category]:
    return [replace(c, marks=c.marks + [point for point in points if _is_at(point, c)]) for c in categories]


def _values(plot: Plot, axes: list[Scale], numbers: list[Line]) -> dict[Mark, Value] | None:
    """Bars share a scale, and so do lines. Of two axes the bars have the first, and one line the second."""

    points = [mark for mark in plot.marks if not mark.thickness]
    parts = [replace(plot, marks=marks) for marks in (plot.bars, points) if marks]
    is_one_scale = len({tuple(tick.text for tick in axis.ticks) for axis in axes}) == 1
    if is_one_scale:
        scales: list[Scale | None] = [axes[0]] * len(parts)
    elif len(axes) == len(parts) and len({point.look for point in points}) == 1:
        scales = list(axes)
    else:
        scales = [None] * len(parts)
    values: dict[Mark, Value] = {}
    for part, scale in zip(parts, scales, strict=True):
        taken = {value.label for value in values.values()}
        if not (own := read_values(part, scale, _without(taken, numbers))):
            return None
        values |= own
    return values


def _columns(categories: list[Category], names: dict[Look, list[Line]]) -> list[tuple[Name, set[Look]]]:
    """The name and the looks of each series. Colours that only set single bars off are one series."""
    looks = list(dict.fromkeys(mark.look for category in categories for mark in category.marks))
    if any(len({mark.look for mark in c.marks}) < len(c.marks) for c in categories):
        return []
    series = [Name(text_of(names[look]), names[look]) for look in looks if look in names]
    is_named = len({name.text for name in series}) == len(looks)
    is_single = all(len(category.marks) == 1 for category in categories)
    if is_named and not (is_single and len(looks) == len(categories)):
        return [(name, {look}) for name, look in zip(series, looks, strict=True)]
    return [(Name("", []), set(looks))] if is_single else []


def _value_of(category: Category, looks: set[Look], values: dict[Mark, Value]) -> Value | None:
    return next((values[mark] for mark in category.marks if mark.look in looks), None)

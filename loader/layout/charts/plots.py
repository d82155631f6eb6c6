"""Reads the charts that have categories along an axis: bars, lines, dots, and bars with a line."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from pincite.loader.layout.charts.axes import Scale, find_axes
from pincite.loader.layout.charts.categories import Category, find_categories, slots_of
from pincite.loader.layout.charts.data import ChartData, Name
from pincite.loader.layout.charts.labels import distance, readings, text_of
from pincite.loader.layout.charts.legend import Entry, entries_for, series_names
from pincite.loader.layout.charts.marks import Look, Mark, Plot, bar_plots, is_drawn_over, middle, point_plots
from pincite.loader.layout.charts.values import Value, read_values
from pincite.loader.layout.lines import Line
from pincite.loader.model.frames import around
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

    def charts(self) -> Iterator[ChartData]:
        bars = list(bar_plots(self.outlines))
        swatches = {part[:4] for entry in self.entries if not _is_number(entry) for part in entry.swatch}
        lines = list(point_plots(self.outlines, swatches | {bar.rect for plot in bars for bar in plot.marks}))
        self.plots = bars + lines
        for plot in bars:
            yield from self._bar_charts(plot, lines, _MOST_SPLITS)
        for plot, categories in self._lines_by_categories(lines):
            if chart := self._chart(plot, categories):
                yield chart

    def _bar_charts(self, bars: Plot, lines: list[Plot], splits: int) -> Iterator[ChartData]:
        """The bars as one chart, or else as those on either side of their widest gap."""
        slots = slots_of(bars)
        over = [line for line in lines if is_drawn_over(line, bars) and _are_at(line, slots)]
        categories = find_categories(bars, self.labels, []) or self._categories_in_legend(bars, slots)
        plot = bars
        for line in over:
            plot = plot.joined(line)
        if categories and (chart := self._chart(plot, _with_points(categories, over))):
            lines[:] = [line for line in lines if line not in over]
            yield chart
            return
        gaps = [(after.x - before.x, after.marks[0].x) for before, after in pairwise(slots)]
        if splits and len(gaps) > 2 and max(gaps)[0] > _GAP_BETWEEN_CHARTS * min(gaps)[0]:
            cut = sum(mark.x < max(gaps)[1] for mark in bars.marks)
            halves = [replace(bars, marks=marks) for marks in (bars.marks[:cut], bars.marks[cut:])]
            self.plots += halves
            for half in halves:
                yield from self._bar_charts(half, lines, splits - 1)

    def _categories_in_legend(self, bars: Plot, slots: list[Category]) -> list[Category]:
        """Where each bar has a colour of its own."""
        found = entries_for({mark.look for mark in bars.marks}, bars.rect, self.entries)
        if len(found) < len(bars.marks) or len(slots) < len(bars.marks):
            return []
        return [replace(slot, lines=found[slot.marks[0].look].lines) for slot in slots]

    def _lines_by_categories(self, lines: list[Plot]) -> list[tuple[Plot, list[Category]]]:
        """Lines that have categories in common are one chart."""
        points = [mark.rect for line in lines for mark in line.marks]
        charts: list[dict[Line, Category]] = []
        directions = []
        for line in lines:
            own = {category.lines[0]: category for category in find_categories(line, self.labels, points)}
            shared = next((chart for chart in charts if chart.keys() & own), None)
            if shared is None and own:
                charts.append(own)
                directions.append(line.is_lying)
            elif shared:
                for label, category in own.items():
                    marks = shared[label].marks if label in shared else []
                    shared[label] = replace(category, marks=marks + category.marks)
        found = []
        for chart, is_lying in zip(charts, directions, strict=True):
            categories = sorted(chart.values(), key=lambda category: category.x)
            found.append((Plot(is_lying, [m for c in categories for m in c.marks]), categories))
        return found

    def _chart(self, plot: Plot, categories: list[Category]) -> ChartData | None:
        """None unless every mark has a value, and a series that tells it from the others of its category."""
        named = {line for category in categories for line in (*category.lines, category.group)}
        numbers = [label for label in self.labels if readings(label.text) and label not in named]
        axes = self._own_axes(plot, find_axes(plot, numbers, self.outlines))
        if axes is None:
            return None
        ticks = [tick for axis in axes for tick in axis.ticks]
        values = _values(plot, axes, [number for number in numbers if number not in ticks])
        if not values:
            return None
        used = {*ticks, *(value.label for value in values.values())}
        area = around([plot.rect, *ticks, *(line for line in named if line)])
        names = series_names(plot, area, self.entries, [n for n in self.labels if n not in used | named])
        if not (columns := _columns(plot, categories, names)):
            return None
        self.labels = [label for label in self.labels if label not in used]
        return ChartData(
            [Name(c.name, [*c.lines, c.group] if c.group else c.lines) for c in categories],
            [name for name, _ in columns],
            [[_value_of(category, looks, values) for _, looks in columns] for category in categories],
            ticks,
        )

    def _own_axes(self, plot: Plot, axes: list[Scale]) -> list[Scale] | None:
        """The nearest on each side, left first. None if one stands among the bars of two charts."""
        left, _, right, _ = plot.enter(plot.rect)
        sides: dict[bool, Scale] = {}
        for axis in axes:
            area = around(axis.ticks)
            x, _ = middle(plot.enter(area))
            if left < x < right:
                if plot.has_bars and all(distance(area, mark.rect) for mark in plot.marks):
                    return None
                continue
            gap = distance(area, plot.rect)
            others = (other.rect for other in self.plots if distance(other.rect, plot.rect) > gap)
            if x < left or not any(distance(area, other) < gap for other in others):
                sides.setdefault(x > right, axis)
        return [sides[is_right] for is_right in sorted(sides)]


def _is_number(entry: Entry) -> bool:
    return bool(readings(entry.lines[0].text))


def _are_at(line: Plot, slots: list[Category]) -> bool:
    return all(any(_is_at(point, slot) for slot in slots) for point in line.marks)


def _is_at(point: Mark, slot: Category) -> bool:
    return abs(point.x - slot.x) < slot.marks[0].thickness / 2


def _with_points(categories: list[Category], lines: list[Plot]) -> list[Category]:
    points = [point for line in lines for point in line.marks]
    return [replace(c, marks=c.marks + [point for point in points if _is_at(point, c)]) for c in categories]


def _values(plot: Plot, axes: list[Scale], numbers: list[Line]) -> dict[Mark, Value] | None:
    """Bars share a scale, and so do lines. Of two axes the bars have the first, and one line the second."""
    bars = [mark for mark in plot.marks if mark.thickness]
    points = [mark for mark in plot.marks if not mark.thickness]
    parts = [replace(plot, marks=marks) for marks in (bars, points) if marks]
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
        if not (own := read_values(part, scale, [number for number in numbers if number not in taken])):
            return None
        values |= own
    return values


def _columns(
    plot: Plot, categories: list[Category], names: dict[Look, list[Line]]
) -> list[tuple[Name, set[Look]]]:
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

"""The steps that read a page's charts: labels, legends, each plot and pie, and then their figures."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

from more_itertools import flatten

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.charts.data import ChartData
from pincite.loader.layout.charts.gate import LARGEST_MARKER
from pincite.loader.layout.charts.labels import distance, labels_in, readings, text_of
from pincite.loader.layout.charts.legend import find_entries
from pincite.loader.layout.charts.marks import is_box, middle
from pincite.loader.layout.charts.pies import find_pies, read_pie
from pincite.loader.layout.charts.plots import PlotReader
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import CAPTION
from pincite.loader.layout.prose import is_prose
from pincite.loader.model.frames import (
    Frame,
    around,
    height_of,
    is_inside,
    joined_text,
    middle_x,
    rows_of,
    width_of,
)
from pincite.loader.model.geometry import Rect, size_of
from pincite.loader.model.outlines import Outline

# In font sizes.
_FARTHEST_PART = 3.0  # a legend or a column of names that is farther away is shared with other charts
_FARTHEST_AXIS_TITLE = 1.6


def find_charts(
    read_outlines: Callable[[], list[Outline]], lines: list[Line], frame: Frame
) -> tuple[list[Block], set[Line]]:
    """A figure for each chart that could be read, and the lines that they take.

    A figure's text is its labels that are in no cell, such as the ticks of its axes.
    """
    line_of = {label: line for line in lines if line.text for label in labels_in(line)}
    outlines = read_outlines()
    charts = [chart for chart in _read_charts(outlines, list(line_of)) if not _is_covered(chart, outlines)]
    return _figures(charts, line_of, frame)


def _figures(
    charts: list[ChartData], line_of: dict[Line, Line], frame: Frame
) -> tuple[list[Block], set[Line]]:
    """`line_of` gives the line that each label was cut from."""
    used = set(flatten(chart.labels for chart in charts))
    lines = [{line_of[label] for label in chart.labels + chart.ticks} for chart in charts]
    taken = set(flatten(lines))
    figures = []
    for chart, own in zip(charts, lines, strict=True):
        area = _area(chart)
        own |= {line for line in set(line_of.values()) - taken if _is_part_of(line, area)}
        unused = [label for label, line in line_of.items() if line in own and label not in used]
        rest = list(flatten(rows_of(unused)))
        used.update(rest)
        taken |= own
        text, order = joined_text(rest), min(line.order for line in own)
        read = replace(chart, unit=_unit(chart, rest))
        figures.append(Block("image", frame, *around([area, *rest]), rest, text, order=order, chart=read))
    return figures, taken


def _read_charts(outlines: list[Outline], labels: list[Line]) -> list[ChartData]:
    pies = find_pies(outlines)
    if not pies and sum(bool(readings(label.text)) for label in labels) < 2:  # a plot has a scale
        return []
    entries = find_entries(labels, outlines)
    charts = list(PlotReader(outlines, labels, entries, []).charts())
    return charts + [chart for pie in pies if (chart := read_pie(pie, labels, entries))]


def _is_covered(chart: ChartData, outlines: list[Outline]) -> bool:
    """Whether a box that is painted after the marks hides a corner of one that was measured."""
    values = list(filter(None, flatten(chart.values)))
    measured = [value.mark for value in values if not value.label]
    return any(
        cover.x0 < x < cover.x1 and cover.y0 < y < cover.y1
        for cover in _boxes_painted_after({value.mark for value in values}, outlines)
        for x0, y0, x1, y1 in measured
        for x, y in product((x0, x1), (y0, y1))
    )


def _boxes_painted_after(marks: set[Rect], outlines: list[Outline]) -> list[Outline]:
    points = {mark[:2] for mark in marks}
    last = max(
        (n for n, o in enumerate(outlines) if o[:4] in marks or points.intersection(o.nodes)), default=0
    )
    return [o for o in outlines[last + 1 :] if width_of(o) > LARGEST_MARKER and o.is_opaque and is_box(o)]


def _unit(chart: ChartData, labels: list[Line]) -> str:
    """The title of the one value axis: text that runs along its ticks, on their far side."""
    if not chart.ticks:
        return ""
    axis = around(chart.ticks)
    is_upright = height_of(axis) > width_of(axis)
    titles = [
        label
        for label in labels
        if bool(label.spans[0].rotation) == is_upright and label not in chart.ticks
        if distance(label, axis) < _FARTHEST_PART * label.size and not is_inside(label, chart.plot_rect)
    ]
    has_one_axis = min(size_of(axis)) < 2 * _FARTHEST_PART * chart.ticks[0].size
    return text_of(titles) if len(titles) == 1 and has_one_axis else ""


def _area(chart: ChartData) -> Rect:
    area = chart.plot_rect
    for label in sorted(chart.labels, key=lambda label: distance(label, chart.plot_rect)):
        if distance(label, area) < _FARTHEST_PART * label.size:
            area = around([area, label])
    return area


def _is_part_of(line: Line, area: Rect) -> bool:
    """Whether it is a remark in the chart, or the title of an axis: turned beside it, or centred under it."""
    x, y = middle(line)
    is_beside = bool(line.spans[0].rotation) and area.y0 < y < area.y1
    is_under = y > area.y1 and abs(x - middle_x(area)) < width_of(area) / 5 and not is_prose(line)
    is_near = distance(line, area) < _FARTHEST_AXIS_TITLE * line.size
    return is_inside(line, area) or (is_near and (is_beside or (is_under and not CAPTION.match(line.text))))

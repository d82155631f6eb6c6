"""Reads pies and donuts: wedges around one centre, whose angles must agree with the printed values."""

import cmath
from collections.abc import Iterator
from heapq import nlargest
from itertools import combinations, pairwise, product, starmap
from math import pi, tau
from typing import NamedTuple

from more_itertools import map_reduce, split_when

from pincite.loader.layout.charts.data import ChartData, Name
from pincite.loader.layout.charts.labels import (
    FIGURE,
    Number,
    distance,
    is_near,
    one_to_one,
    readings,
    text_of,
)
from pincite.loader.layout.charts.legend import Entry, entries_for
from pincite.loader.layout.charts.marks import Look, color_of
from pincite.loader.layout.charts.values import Value, estimate
from pincite.loader.layout.lines import Line
from pincite.loader.layout.prose import is_prose
from pincite.loader.model.frames import around, middle_y
from pincite.loader.model.geometry import Rect, size_of
from pincite.loader.model.outlines import Outline

_SMALLEST_RADIUS, _LARGEST_RADIUS = 12.0, 400.0  # points
_SHARPEST_BEND = 0.6  # radians, between the steps along an arc
# Shares of the radius.
_OUT_OF_ROUND = 0.04
_OFF_CENTRE = 0.35  # a wedge may be pulled out
# Shares of the circle.
_WIDEST_GAPS = 0.12  # between all wedges together
_SLACK = 0.015  # by which a wedge may differ from its printed value
# In font sizes.
_FARTHEST_LABEL = 16.0  # it may have a leader line
_FARTHEST_NAME = 3.0
_WIDEST_GAP_IN_LABEL = 0.7
_FARTHEST_IN_ROW = 16.0  # between a legend's name and its value

_PERCENT = Number(100, 1, "{}%")


class Wedge(NamedTuple):
    rect: Rect
    look: Look
    centre: complex
    radius: float
    heading: float  # of the middle of its arc
    share: float  # of the circle

    @property
    def tip(self) -> Rect:
        """The middle of its arc."""
        tip = self.centre + cmath.rect(self.radius, self.heading)
        return Rect(tip.real, tip.imag, tip.real, tip.imag)


class Figure(NamedTuple):
    """A number in a label, which may have words too."""

    label: Line
    text: str


Names = dict[Wedge, list[Line]]


def find_pies(outlines: list[Outline]) -> list[list[Wedge]]:
    """Wedges that fill a circle, clockwise from the top, with their shares of it."""
    circles: list[dict[tuple[int, int], Wedge]] = []
    wedges = [wedge for outline in outlines if (wedge := _as_wedge(outline))]
    for wedge in sorted(wedges, key=lambda wedge: -wedge.share):
        circle = next((c for c in circles if _is_same_circle(next(iter(c.values())), wedge)), None)
        if circle is None:
            circles.append(circle := {})
        circle.setdefault((round(wedge.tip.x0), round(wedge.tip.y0)), wedge)  # its outline may be drawn apart
    pies = []
    for circle in circles:
        whole = sum(wedge.share for wedge in circle.values())
        if len(circle) > 1 and 1 - _WIDEST_GAPS < whole < 1 + _SLACK:
            gap = (1 - whole) / len(circle)
            pie = [wedge._replace(share=wedge.share + gap) for wedge in circle.values()]
            pies.append(sorted(pie, key=lambda wedge: (wedge.heading + pi / 2) % tau))
    return pies


def _is_same_circle(largest: Wedge, wedge: Wedge) -> bool:
    is_as_large = abs(wedge.radius - largest.radius) < 3 * _OUT_OF_ROUND * largest.radius
    return is_as_large and abs(wedge.centre - largest.centre) < _OFF_CENTRE * largest.radius


def _as_wedge(outline: Outline) -> Wedge | None:
    """A fill whose longest curve is an arc, or an arc with a stroke as thick as a donut."""
    is_ring = outline.paint.width > _SMALLEST_RADIUS / 3
    is_large = max(size_of(outline[:4])) > _SMALLEST_RADIUS / 4
    if not (is_large and len(outline.course) > 4 and (is_ring or outline.paint.fill is not None)):
        return None
    curves = _curves(list(starmap(complex, outline.course)))
    for arc in nlargest(3, curves, lambda arc: sum(abs(b - a) for a, b in pairwise(arc))):
        centre = _centre_of_circle(arc[0], arc[len(arc) // 3], arc[max(2 * len(arc) // 3, 2)])
        spokes = [point - centre for point in arc]
        radius, start = cmath.polar(spokes[0])
        is_round = all(abs(abs(spoke) - radius) < _OUT_OF_ROUND * radius for spoke in spokes)
        if is_round and _SMALLEST_RADIUS < radius < _LARGEST_RADIUS:
            sweep = sum(cmath.phase(after / before) for before, after in pairwise(spokes))
            look, radius = Look(color_of(outline)), radius + outline.paint.width / 2
            wedge = Wedge(Rect(*outline[:4]), look, centre, radius, start + sweep / 2, abs(sweep) / tau)
            return wedge if wedge.share < 1 - _SLACK / 3 else None
    return None


def _curves(course: list[complex]) -> list[list[complex]]:
    """The stretches between corners that have points along them. A point is x + yj."""
    steps = [(start, end) for start, end in pairwise(course) if abs(end - start) > 0.02]
    runs = list(split_when(steps, _is_corner))
    if len(runs) > 1 and abs(course[0] - course[-1]) < 0.1 and not _is_corner(steps[-1], steps[0]):
        runs[0] = runs.pop() + runs[0]
    return [[run[0][0], *(end for _, end in run)] for run in runs if len(run) > 1]


def _is_corner(before: tuple[complex, complex], after: tuple[complex, complex]) -> bool:
    return abs(cmath.phase((after[1] - after[0]) / (before[1] - before[0]))) > _SHARPEST_BEND


def _centre_of_circle(a: complex, b: complex, c: complex) -> complex:
    """That through the three points."""
    ratio = (c - a) / (b - a or 1)
    return a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * (ratio.imag or 1e-9))


def read_pie(pie: list[Wedge], labels: list[Line], entries: list[Entry]) -> ChartData | None:
    """None unless every wedge has a name, and the numbers around the pie, if any, agree with it."""
    area = around([wedge.rect for wedge in pie])
    legend = _legend(pie, area, entries)
    near = [label for label in labels if is_near(label, area, _FARTHEST_LABEL) and not is_prose(label)]
    figures = _figures(near, legend, labels)
    printed = _printed(pie, figures, legend)
    if not printed and any(is_near(figure.label, area, 1) for figure in figures):
        return None
    names = legend or _names_at_wedges(printed, near)
    categories = [_without_value(names.get(wedge, []), printed.get(wedge)) for wedge in pie]
    if len({name.text for name in categories if any(map(str.isalnum, name.text))}) < len(pie):
        return None
    values: list[list[Value | None]] = []
    for wedge in pie:
        label, text = printed.get(wedge) or (None, estimate(100 * wedge.share, 1, _PERCENT))
        values.append([Value(text, wedge.rect, label)])
    return ChartData(categories, [Name("", [])], values, [])


def _legend(pie: list[Wedge], area: Rect, entries: list[Entry]) -> Names:
    """A name for every wedge, or for none."""
    found = entries_for({wedge.look for wedge in pie}, area, entries)
    return {wedge: found[wedge.look].lines for wedge in pie} if len(found) == len(pie) else {}


def _figures(near: list[Line], legend: Names, labels: list[Line]) -> list[Figure]:
    """Those near the pie, and those in the rows of its legend."""
    rows = [label for label in labels if any(_is_in_row(lines, label) for lines in legend.values())]
    return [Figure(label, m[0]) for label in dict.fromkeys(near + rows) for m in FIGURE.finditer(label.text)]


def _is_in_row(lines: list[Line], label: Line) -> bool:
    name = around(lines)
    return name.y0 < middle_y(label) < name.y1 and is_near(label, name, _FARTHEST_IN_ROW)


def _printed(pie: list[Wedge], figures: list[Figure], legend: Names) -> dict[Wedge, Figure]:
    """A figure for every wedge, or for none. Any figure may be the largest wedge's, and give the total."""
    largest = max(pie, key=lambda wedge: wedge.share)
    complete = []
    for are_shares, alike in map_reduce(figures, lambda figure: "%" in figure.text).items():
        values = {number.value for figure in alike for number in readings(figure.text) if number.value > 0}
        totals = [100.0] if are_shares else [100.0, *sorted(value / largest.share for value in values)]
        matches = (one_to_one(_fits(pie, alike, legend, total)) for total in totals)
        complete += [fits for fits in matches if len(fits) == len(pie)]
    best = min(complete, key=lambda fits: sum(cost for cost, *_ in fits), default=[])
    return {wedge: Figure(label, text) for _, wedge, label, text in best}


def _fits(
    pie: list[Wedge], figures: list[Figure], legend: Names, total: float
) -> Iterator[tuple[float, Wedge, Line, str]]:
    """Each wedge and figure that agree, after their cost in distance and misfit."""
    for label, text in figures:
        for number, wedge in product(set(readings(text)), pie):
            error = abs(number.value / total - wedge.share) - min(number.step / total / 2, _SLACK)
            if error < min(_SLACK, wedge.share / 3):
                is_in_row = wedge in legend and _is_in_row(legend[wedge], label)
                away = 0 if is_in_row else distance(label, wedge.tip)
                yield away / wedge.radius + max(error, 0) / _SLACK, wedge, label, text


def _names_at_wedges(printed: dict[Wedge, Figure], near: list[Line]) -> Names:
    """The lines that stand with each value, or else those nearest to the wedge."""
    values = {figure.label for figure in printed.values()}
    block_of = _blocks([*near, *values], values)
    loose = [label for label in near if not values.intersection(block_of[label])]
    names = {}
    for wedge, figure in printed.items():
        names[wedge] = block_of[figure.label]
        if not _without_value(names[wedge], figure).text:
            away = {n: min(distance(n, wedge.tip), distance(n, figure.label)) / n.size for n in loose}
            beside = [label for label in loose if away[label] < _FARTHEST_NAME]
            names[wedge] = block_of[min(beside, key=away.__getitem__)] if beside else []
    return names


def _blocks(labels: list[Line], values: set[Line]) -> dict[Line, list[Line]]:
    """For each label, the lines that stand together with it. No block has two values."""
    block_of = {label: [label] for label in labels}
    for one, other in sorted(combinations(block_of, 2), key=lambda pair: _gap(*pair)):
        joined = block_of[one] + block_of[other]
        if _gap(one, other) > _WIDEST_GAP_IN_LABEL:
            break
        is_alike = one.size == other.size or one in values or other in values
        if is_alike and block_of[one] is not block_of[other] and len(values.intersection(joined)) < 2:
            block_of.update(dict.fromkeys(joined, joined))
    return block_of


def _gap(one: Line, other: Line) -> float:
    """In font sizes. Lines side by side count as nearer than lines one above the other."""
    is_level = one.y0 < middle_y(other) < one.y1
    return distance(one, other) / min(one.size, other.size) / (3 if is_level else 1)


def _without_value(lines: list[Line], figure: Figure | None) -> Name:
    text = text_of(lines)
    if figure and figure.label in lines:
        before, _, after = text.rpartition(figure.text)
        text = " ".join(filter(None, (part.strip(" ,;:–-") for part in (before, after))))
    return Name(text, lines)

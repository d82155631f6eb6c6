"""Reads pies and donuts: wedges around one centre, whose angles must agree with the printed values."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from math import atan2, cos, dist, pi, sin, tau
from typing import NamedTuple

from more_itertools import map_reduce, split_when, unique_justseen

from pincite.loader.layout.charts.data import ChartData, Name
from pincite.loader.layout.charts.labels import FIGURE, Number, distance, readings, text_of
from pincite.loader.layout.charts.legend import Entry, entries_for
from pincite.loader.layout.charts.marks import Look, color_of, middle
from pincite.loader.layout.charts.values import Value, estimate
from pincite.loader.layout.lines import Line
from pincite.loader.layout.prose import is_prose
from pincite.loader.model.frames import around
from pincite.loader.model.geometry import Rect
from pincite.loader.model.outlines import Outline, Point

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
    centre: Point
    radius: float
    heading: float  # of the middle of its arc
    share: float  # of the circle

    @property
    def tip(self) -> Rect:
        """The middle of its arc."""
        x, y = (
            self.centre[0] + self.radius * cos(self.heading),
            self.centre[1] + self.radius * sin(self.heading),
        )
        return Rect(x, y, x, y)


class Figure(NamedTuple):
    """A number in a label, which may have words too."""

    label: Line
    text: str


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
    return is_as_large and dist(wedge.centre, largest.centre) < _OFF_CENTRE * largest.radius


def _as_wedge(outline: Outline) -> Wedge | None:
    """A fill whose longest curve is an arc, or an arc with a stroke as thick as a donut."""
    is_ring = outline.paint.width > _SMALLEST_RADIUS / 3
    is_large = max(outline.x1 - outline.x0, outline.y1 - outline.y0) > _SMALLEST_RADIUS / 4
    if not (is_large and len(outline.course) > 4 and (is_ring or outline.paint.fill is not None)):
        return None
    for arc in sorted(_curves(outline.course), key=lambda arc: -sum(dist(*step) for step in pairwise(arc)))[
        :3
    ]:
        centre = _circle_through(arc[0], arc[len(arc) // 3], arc[max(2 * len(arc) // 3, 2)])
        radius = dist(centre, arc[0])
        is_round = all(abs(dist(centre, point) - radius) < _OUT_OF_ROUND * radius for point in arc)
        if is_round and _SMALLEST_RADIUS < radius < _LARGEST_RADIUS:
            angles = [atan2(y - centre[1], x - centre[0]) for x, y in arc]
            sweep = sum(_turn(*pair) for pair in pairwise(angles))
            look, radius = Look(color_of(outline)), radius + outline.paint.width / 2
            wedge = Wedge(Rect(*outline[:4]), look, centre, radius, angles[0] + sweep / 2, abs(sweep) / tau)
            return wedge if wedge.share < 1 - _SLACK / 3 else None
    return None


def _curves(course: list[Point]) -> list[list[Point]]:
    """The stretches between corners that have points along them."""
    steps = [(a, b) for a, b in pairwise(unique_justseen(course)) if dist(a, b) > 0.02]

    def is_corner(before: tuple[Point, Point], after: tuple[Point, Point]) -> bool:
        return abs(_turn(_direction(*before), _direction(*after))) > _SHARPEST_BEND

    runs = list(split_when(steps, is_corner))
    if len(runs) > 1 and dist(course[0], course[-1]) < 0.1 and not is_corner(steps[-1], steps[0]):
        runs[0] = runs.pop() + runs[0]
    return [[run[0][0], *(end for _, end in run)] for run in runs if len(run) > 1]


def _direction(start: Point, end: Point) -> float:
    return atan2(end[1] - start[1], end[0] - start[0])


def _turn(before: float, after: float) -> float:
    return (after - before + pi) % tau - pi


def _circle_through(*points: Point) -> Point:
    """Its centre."""
    a, b, c = (complex(*point) for point in points)
    ratio = (c - a) / (b - a or 1)
    centre = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * (ratio.imag or 1e-9))
    return centre.real, centre.imag


def read_pie(pie: list[Wedge], labels: list[Line], entries: list[Entry]) -> ChartData | None:
    """None unless every wedge has a name, and the numbers around the pie, if any, agree with it."""
    area = around([wedge.rect for wedge in pie])
    in_legend = entries_for({wedge.look for wedge in pie}, area, entries)
    legend = {wedge: in_legend[wedge.look].lines for wedge in pie} if len(in_legend) == len(pie) else {}
    near = [label for label in labels if distance(label, area) < _FARTHEST_LABEL * label.size]
    near = [label for label in near if not is_prose(label)]
    rows = [label for label in labels if any(_is_in_row(lines, label) for lines in legend.values())]
    figures = [
        Figure(label, m[0]) for label in dict.fromkeys(near + rows) for m in FIGURE.finditer(label.text)
    ]
    printed = _printed(pie, figures, legend)
    is_unlabelled = not any(distance(figure.label, area) < figure.label.size for figure in figures)
    if not printed and not is_unlabelled:
        return None
    names = legend or _names_at_wedges(pie, printed, near)
    categories = [_without_value(names.get(wedge, []), printed.get(wedge)) for wedge in pie]
    if len({name.text for name in categories if any(map(str.isalnum, name.text))}) < len(pie):
        return None
    values: list[list[Value | None]] = []
    for wedge in pie:
        label, text = printed.get(wedge) or (None, estimate(100 * wedge.share, 1, _PERCENT))
        values.append([Value(text, wedge.rect, label)])
    return ChartData(categories, [Name("", [])], values, [])


def _is_in_row(lines: list[Line], label: Line) -> bool:
    name = around(lines)
    return name.y0 < middle(label)[1] < name.y1 and distance(name, label) < _FARTHEST_IN_ROW * label.size


def _printed(pie: list[Wedge], figures: list[Figure], legend: dict[Wedge, list[Line]]) -> dict[Wedge, Figure]:
    """A figure for every wedge, or for none. Any figure may be the largest wedge's, and give the total."""
    largest = max(pie, key=lambda wedge: wedge.share)
    complete = []
    for alike in map_reduce(figures, lambda figure: "%" in figure.text).values():
        values = {number.value for figure in alike for number in readings(figure.text) if number.value > 0}
        totals = [100.0, *sorted(value / largest.share for value in values)]
        complete += [match for total in totals if (match := _matched(pie, alike, legend, total))]
    return min(complete, key=lambda match: match[0])[1] if complete else {}


def _matched(
    pie: list[Wedge], figures: list[Figure], legend: dict[Wedge, list[Line]], total: float
) -> tuple[float, dict[Wedge, Figure]] | None:
    """The cost, in distance and misfit, and the figure of each wedge."""
    fits = sorted(_fits(pie, figures, legend, total), key=lambda fit: fit[0])
    printed: dict[Wedge, Figure] = {}
    costs = 0.0
    for cost, wedge, figure in fits:
        if wedge not in printed and figure.label not in [taken.label for taken in printed.values()]:
            printed[wedge] = figure
            costs += cost
    return (costs, printed) if len(printed) == len(pie) else None


def _fits(
    pie: list[Wedge], figures: list[Figure], legend: dict[Wedge, list[Line]], total: float
) -> Iterator[tuple[float, Wedge, Figure]]:
    for figure in figures:
        for number in set(readings(figure.text)):
            for wedge in pie:
                error = abs(number.value / total - wedge.share) - min(number.step / total / 2, _SLACK)
                if error < min(_SLACK, wedge.share / 3):
                    away = distance(figure.label, wedge.tip)
                    if wedge in legend and _is_in_row(legend[wedge], figure.label):
                        away = 0
                    yield away / wedge.radius + max(error, 0) / _SLACK, wedge, figure


def _names_at_wedges(
    pie: list[Wedge], printed: dict[Wedge, Figure], near: list[Line]
) -> dict[Wedge, list[Line]]:
    """The lines that stand with each value, or else those nearest to the wedge."""
    values = {figure.label for figure in printed.values()}
    block_of = {label: [label] for label in [*near, *values]}
    for one, other in sorted(combinations(block_of, 2), key=lambda pair: _gap(*pair)):
        joined = block_of[one] + block_of[other]
        if _gap(one, other) > _WIDEST_GAP_IN_LABEL:
            break
        is_alike = one.size == other.size or one in values or other in values
        if is_alike and block_of[one] is not block_of[other] and len(values.intersection(joined)) < 2:
            block_of.update(dict.fromkeys(joined, joined))
    names = {wedge: block_of[figure.label] for wedge, figure in printed.items()}
    loose = [label for label in near if not values.intersection(block_of[label])]
    for wedge, figure in printed.items():
        if not _without_value(names[wedge], figure).text:
            away = {n: min(distance(n, wedge.tip), distance(n, figure.label)) / n.size for n in loose}
            beside = [label for label in loose if away[label] < _FARTHEST_NAME]
            names[wedge] = block_of[min(beside, key=away.__getitem__)] if beside else []
    return names


def _gap(one: Line, other: Line) -> float:
    """In font sizes. Lines side by side count as nearer than lines one above the other."""
    is_level = one.y0 < middle(other)[1] < one.y1
    return distance(one, other) / min(one.size, other.size) / (3 if is_level else 1)


def _without_value(lines: list[Line], figure: Figure | None) -> Name:
    text = text_of(lines) if lines else ""
    if figure and figure.label in lines:
        before, _, after = text.rpartition(figure.text)
        text = " ".join(filter(None, (part.strip(" ,;:–-") for part in (before, after))))
    return Name(text, lines)

"""Finds the row of labels that names a plot's categories, and the marks that each label stands for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from statistics import fmean

from more_itertools import all_unique, flatten, split_when, unique_everseen

from pincite.loader.layout.charts.data import Name
from pincite.loader.layout.charts.labels import (
    is_near,
    readings,
    text_of,
    with_lines_below,
)
from pincite.loader.layout.charts.marks import Mark, Plot, alike
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import YEAR
from pincite.loader.model.frames import is_inside, middle_x
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import SLANTED

# In font sizes.
_OFF_CENTRE = 0.7
_FARTHEST_FROM_BARS = 3.0  # upright ones; a shared column of labels may be far from lying ones
_FARTHEST_ROW = 40.0
_VALUE_REACH = 1.6

_GAP_BETWEEN_GROUPS = 0.3  # of a bar's thickness, more than within a group
_FEWEST_NAMED_POINTS = 0.3  # of a line; the other points are left out
_ROWS_TRIED = 16


@dataclass(slots=True, frozen=True, eq=False)
class Category:
    marks: list[Mark]
    lines: list[Line]

    @property
    def name(self) -> Name:
        return Name(text_of(self.lines), self.lines)

    @property
    def x(self) -> float:
        return (self.marks[0].x + self.marks[-1].x) / 2


def find_categories(plot: Plot, labels: list[Line], points: list[Rect]) -> list[Category]:
    """Nothing unless every bar has a name of its own. For a line, `points` are those of all on the page."""
    slots = slots_of(plot)
    if len(slots) < 2:
        return []
    pitch = min(after.x - before.x for before, after in pairwise(slots))
    rows = unique_everseen(_rows(*_labels_along(plot, labels, pitch)), tuple)
    for row in islice(rows, _ROWS_TRIED):
        if all(_is_value(label, plot, points) for label in row):
            continue
        for anchors in _anchorings(plot, row):
            named = _assigned(slots, anchors, pitch)
            is_enough = len(named) == len(slots) if plot.bars else _names_a_line(named, slots, row)
            if is_enough and (distinct := _distinct(plot, named, labels)):
                return distinct
    return []


def slots_of(plot: Plot) -> list[Category]:
    """The marks at each place along the plot, as yet unnamed. Bars in a group have one place."""
    bars = plot.bars
    stacks = alike(bars or plot.marks, lambda mark: mark.x)
    if bars and len(stacks) > 1:
        widest = min(b[0].x - a[0].x for a, b in pairwise(stacks)) + _GAP_BETWEEN_GROUPS * bars[0].thickness
        runs = split_when(stacks, lambda before, after: after[0].x - before[0].x > widest)
        groups = [list(flatten(run)) for run in runs]
        if len(groups) > 1 and all(len({bar.look for bar in group}) == len(group) for group in groups):
            stacks = groups
    return [Category(stack, []) for stack in stacks]


def _labels_along(plot: Plot, labels: list[Line], pitch: float) -> tuple[dict[Line, Rect], float]:
    """The labels at the plot's foot with their boxes, and the height of that foot."""
    left, low, right, _ = plot.enter(plot.rect)
    bars = plot.bars
    base = next((bar.start for bar in bars if not bar.is_stacked), low)
    stands_on_axis = bars and not plot.is_lying and base - low < 1
    reach = _FARTHEST_FROM_BARS if stands_on_axis else _FARTHEST_ROW
    return {
        label: box
        for label in labels
        if (box := plot.enter(label)).x1 > left - pitch / 2 and box.x0 < right + pitch / 2
        if low - reach * label.size < box.y1 and box.y0 < base + (label.size if bars else 0)
    }, base


def _rows(boxes: dict[Line, Rect], base: float) -> Iterator[list[Line]]:
    """The rows of these labels, from the plot's foot outwards."""
    for seed in sorted(boxes, key=lambda label: max(base - boxes[label].y1, (boxes[label].y1 - base) / 100)):
        own, slack = boxes[seed], 0.3 * seed.size
        row = [n for n, box in boxes.items() if box.y0 < own.y1 - slack and own.y0 + slack < box.y1]
        row = [label for label in row if abs(label.size - seed.size) < 0.2 * seed.size]
        if len(row) > 1:
            yield row


def _is_value(label: Line, plot: Plot, points: list[Rect]) -> bool:
    """The values under a flat line stand in a row too, and so may those within bars."""
    is_in_bar = any(is_inside(label, bar.rect) for bar in plot.bars) and not YEAR.fullmatch(label.text)
    are_near = (is_near(label, point, _VALUE_REACH) for point in points)
    return bool(readings(label.text)) and (is_in_bar or any(are_near))


def _anchorings(plot: Plot, row: list[Line]) -> Iterator[dict[Line, float]]:
    """The ways in which labels point at their categories, as the x that each label points at."""
    boxes = {label: plot.enter(label) for label in row}
    centres = {label: middle_x(box) for label, box in boxes.items()}
    is_slanted = any(label.spans[0].rotation == SLANTED for label in row)
    if is_slanted:
        yield {label: box.x1 - label.size / 2 for label, box in boxes.items()}
    yield centres
    if is_slanted:
        yield {label: box.x0 + label.size / 2 for label, box in boxes.items()}
    if plot.is_lying and plot.bars:  # each label over its bar
        yield {label: box.x1 + 0.3 * label.size + plot.marks[0].thickness / 2 for label, box in boxes.items()}


def _assigned(slots: list[Category], anchors: dict[Line, float], pitch: float) -> list[Category]:
    """The slots that have labels centred on them."""
    lines: dict[Category, list[Line]] = {}
    for label, x in anchors.items():
        slot = min(slots, key=lambda slot: abs(slot.x - x))
        if abs(slot.x - x) < pitch / 2:
            lines.setdefault(slot, []).append(label)
    named = []
    for slot in slots:
        if own := lines.get(slot):
            allowed = max(
                _OFF_CENTRE * own[0].size, _missing_bars(slot, slots) * slot.marks[0].thickness / 2 + 1
            )
            if abs(fmean(anchors[label] for label in own) - slot.x) < allowed:
                named.append(replace(slot, lines=own))
    return named


def _missing_bars(slot: Category, slots: list[Category]) -> int:
    """A group that lacks bars stands to one side of its label."""
    return max(len(other.marks) for other in slots) - len(slot.marks)


def _names_a_line(named: list[Category], slots: list[Category], row: list[Line]) -> bool:
    """Some points may have no name, but a name without a point shows that the axis is a scale."""
    used = sum(len(category.lines) for category in named)
    return len(named) >= max(_FEWEST_NAMED_POINTS * len(slots), 3) and used >= len(row) - 1


def _distinct(plot: Plot, categories: list[Category], labels: list[Line]) -> list[Category]:
    """The categories with their wrapped lines; nothing if two have the same name."""
    wrapped = categories if plot.is_lying else [_with_wrapped_lines(one, labels) for one in categories]
    return wrapped if all_unique(category.name.text for category in wrapped) else []


def _with_wrapped_lines(category: Category, labels: list[Line]) -> Category:
    x = middle_x(category.lines[-1])
    centred = (label for label in labels if abs(middle_x(label) - x) < _OFF_CENTRE * label.size)
    return replace(category, lines=with_lines_below(category.lines, centred))

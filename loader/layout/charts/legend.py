"""Names the series of a chart: by a legend's swatches, by text in their colour, or by text at their end."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from pincite.loader.layout.charts.labels import (
    distance,
    is_near,
    readings,
    with_lines_below,
    with_wrapped_lines,
)
from pincite.loader.layout.charts.marks import Look, Plot, color_of, look_of, middle
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import BULLET, YEAR
from pincite.loader.model.frames import around, height_of, middle_y
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.outlines import Outline, Paint
from pincite.loader.model.page_content import WHITE, contrast

# In font sizes.
_WIDEST_SWATCH = 6.0
_TALLEST_SWATCH = 2.2
_SWATCH_GAP = 1.8
_FARTHEST_LEGEND = 30.0  # several charts may share one
_FARTHEST_NAME = 3.0

_SAME_SHADE = 10
_SAME_COLOUR = 48


class Entry(NamedTuple):
    """A line of a legend. Its swatch may be in parts, such as dashes and a marker."""

    lines: list[Line]
    swatch: list[Outline]


def find_entries(labels: list[Line], outlines: list[Outline]) -> list[Entry]:
    """Every label on the page that has a small shape just before it. The shape may be a character, as ■."""
    typed = [
        Outline(*around([n]), [], [], Paint(n.style.color, None, 0, ""))
        for n in labels
        if BULLET.fullmatch(n.text)
    ]
    nearby = Nearby([outline for outline in outlines + typed if color_of(outline) != WHITE])
    swatches = {label: swatch for label in labels if (swatch := _swatch(label, nearby))}
    plain = [label for label in labels if label not in swatches]
    return [
        Entry(with_lines_below([first], (n for n in plain if abs(n.x0 - first.x0) < n.size / 2)), swatch)
        for first, swatch in swatches.items()
    ]


def _swatch(label: Line, nearby: Nearby[Outline]) -> list[Outline]:
    size, y = label.size, middle_y(label)
    left = label.x0 - _WIDEST_SWATCH * size
    level = [
        outline
        for outline in nearby.touching(left, y - size / 4, label.x0, y + size / 4)
        if left < outline.x0 and outline.x1 < label.x0 + 1 and height_of(outline) < _TALLEST_SWATCH * size
    ]
    parts: list[Outline] = []
    reach = label.x0 - _SWATCH_GAP * size
    for outline in sorted(level, key=lambda outline: -outline.x1):
        if outline.x1 > reach:
            parts.append(outline)
            reach = min(part.x0 for part in parts) - size / 2
    return parts


def entries_for(looks: Collection[Look], area: Rect, entries: list[Entry]) -> dict[Look, Entry]:
    """For each look, the entry that is most like it, and of such the nearest. None serves two looks."""
    ranked = [
        (unlikeness, away, n, look)
        for n, entry in enumerate(entries)
        if (away := distance(entry.lines[0], area)) < _FARTHEST_LEGEND * entry.lines[0].size
        for look in looks
        if (unlikeness := _unlikeness(look, entry))
    ]
    claims = Counter(rank[:3] for rank in ranked)
    found: dict[Look, int] = {}
    for differences, away, n, look in sorted(ranked, key=lambda rank: rank[:3]):
        is_a_guess = differences[0] and len(found) < len(looks) - 1  # only the last may be of another shade
        if (
            look not in found
            and n not in found.values()
            and claims[differences, away, n] == 1
            and not is_a_guess
        ):
            found[look] = n
    return {look: entries[n] for look, n in found.items()}


def _unlikeness(look: Look, entry: Entry) -> tuple[bool, bool, bool] | None:
    """Whether the shade, the marker and the dashes differ. None for another colour."""
    parts = [look_of(part) for part in entry.swatch]
    difference = min(contrast(part.color, look.color) for part in parts)
    has_marker = look.marker is not None and any(part.marker == look.marker for part in parts)
    has_dashes = any(part.marker is None and part.dashes == look.dashes for part in parts)
    return (difference > _SAME_SHADE, not has_marker, not has_dashes) if difference < _SAME_COLOUR else None


def series_names(plot: Plot, area: Rect, entries: list[Entry], labels: list[Line]) -> dict[Look, list[Line]]:
    """The lines of the names that can be found. `labels` are those that have no other use."""
    looks, free = plot.looks, set(labels)
    in_legend = entries_for(looks, area, [entry for entry in entries if entry.lines[0] in free])
    names = {look: entry.lines for look, entry in in_legend.items()}
    is_close = any(is_near(lines[0], area, _FARTHEST_NAME) for lines in names.values())
    if len(looks) == 1 or (is_close and len(names) == len(looks)):
        return names if is_close else {}
    at_marks = _names_at_marks(plot, labels)
    return at_marks if len(at_marks) == len(looks) else at_marks | names


def _names_at_marks(plot: Plot, labels: list[Line]) -> dict[Look, list[Line]]:
    words = [label for label in labels if not readings(label.text) or YEAR.fullmatch(label.text)]
    firsts = {look: first for look in plot.looks if (first := _name_at_marks(look, plot, words))}
    rest = [word for word in words if word not in firsts.values()]
    return {look: with_wrapped_lines(first, rest) for look, first in firsts.items()}


def _name_at_marks(look: Look, plot: Plot, labels: list[Line]) -> Line | None:
    """The nearest text in the series' colour, or else that which is level with its first or last mark."""
    marks = [mark for mark in plot.marks if mark.look == look]
    area = around([mark.rect for mark in marks])
    near = [label for label in labels if is_near(label, area, _FARTHEST_NAME)]
    near.sort(key=lambda label: distance(label, area))
    is_only_one = sum(other.color == look.color for other in plot.looks) == 1
    is_tinted = is_only_one and contrast(look.color, 0) > _SAME_COLOUR
    for label in near if is_tinted else ():
        if contrast(label.style.color, look.color) <= _SAME_SHADE:
            return label
    end = marks[0] if plot.is_lying else marks[-1]
    low, high = sorted((end.start, end.end))
    for label in near:
        x, y = middle(plot.enter(label))
        is_beyond = x < end.x - end.thickness / 2 if plot.is_lying else x > end.x + end.thickness / 2
        if is_beyond and low - 0.6 * label.size < y < high + 0.6 * label.size:
            return label
    return None

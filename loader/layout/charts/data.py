"""What is read from a chart, before it is an element."""

from dataclasses import dataclass
from typing import NamedTuple

from pincite.loader.layout.charts.values import Value
from pincite.loader.layout.lines import Line
from pincite.loader.model.frames import around
from pincite.loader.model.geometry import Rect


class Name(NamedTuple):
    """Of a category or a series. One series alone may have no name."""

    text: str
    lines: list[Line]


@dataclass(slots=True, frozen=True)
class ChartData:
    """`values` has a row for each category, and in it a value or None for each series."""

    categories: list[Name]
    series: list[Name]
    values: list[list[Value | None]]
    ticks: list[Line]
    unit: str = ""

    @property
    def labels(self) -> list[Line]:
        """All the text that the table was made from."""
        names = [line for name in self.categories + self.series for line in name.lines]
        return names + [value.label for row in self.values for value in row if value and value.label]

    @property
    def plot_rect(self) -> Rect:
        """Around the marks and axes, without a legend."""
        marks = [value.mark for row in self.values for value in row if value]
        return around([*marks, *self.ticks])

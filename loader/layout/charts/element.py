"""Makes the public `Chart` of what was read, and finds its source note."""

import re
from collections.abc import Iterator

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.charts.data import ChartData, Name
from pincite.loader.layout.charts.labels import is_near
from pincite.loader.layout.charts.values import Value
from pincite.loader.model.elements import Cell, Chart, Element, Image, Row
from pincite.loader.model.frames import Frame, around
from pincite.loader.model.geometry import Rect
from pincite.loader.text.stacking import stack_rows

_NOTE = re.compile(r"(?i)(?:data |base |fig\w* )?(?:sources?|notes?|base|quellen?|fuentes?|fontes?) ?[:.]")
_MOST_NOTES = 4  # elements after the chart, with its caption
_FARTHEST_NAME = 3.0  # font sizes from its marks; a name in a legend is no part of its row's box


def with_charts(elements: list[Element], built: dict[Block, Element]) -> Iterator[Element]:
    """The elements, with each chart before the figure that it was read from."""
    charted = {id(figure): (block.chart, block.frame) for block, figure in built.items() if block.chart}
    for element in elements:
        if id(element) in charted:
            yield _chart(element, *charted[id(element)])
        yield element


def _chart(figure: Element, data: ChartData, frame: Frame) -> Chart:
    """A row's box is around its marks. A cell's is that of its printed text, or else the row's."""
    names = [line for name in data.series for line in name.lines]
    header = around(names) if names else data.plot_rect
    rows = [_row(0, [Name("", []), *data.series], header, frame)]
    for number, (category, values) in enumerate(zip(data.categories, data.values, strict=True), 1):
        rows.append(_row(number, [category, *values], _area(category, values), frame))
    text, lines = stack_rows(rows)
    return Chart(
        type="chart",
        page=figure.page,
        bbox=figure.bbox,
        text=text,
        lines=lines,
        rows=rows,
        column_count=len(data.series) + 1,
        unit=data.unit,
    )


def _area(category: Name, values: list[Value | None]) -> Rect:
    marks = around([around([value.mark, *value.lines]) for value in values if value])
    return around([marks, *(line for line in category.lines if is_near(line, marks, _FARTHEST_NAME))])


def _row(number: int, entries: list[Name | Value | None], area: Rect, frame: Frame) -> Row:
    cells = []
    for column, entry in enumerate(entries):
        rect = around(entry.lines) if entry and entry.lines else area
        text = entry.text if entry else ""
        cells.append(Cell(text, number, column, frame.to_box(rect), is_header=not number))
    return Row(frame.page, frame.to_box(area), cells)


def link_figures(elements: list[Element]) -> None:
    """Each chart takes its figure's id and caption, and the notes that follow."""
    for place, chart in enumerate(elements):
        if isinstance(chart, Chart) and isinstance(figure := elements[place + 1], Image):
            chart.figure_id, chart.caption = figure.id, figure.caption
            notes = []
            for element in elements[place + 2 : place + 2 + _MOST_NOTES]:
                if _NOTE.match(element.text):
                    notes.append(element.text)
                elif element.text != figure.caption:
                    break
            chart.note = " ".join(notes)

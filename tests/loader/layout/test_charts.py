"""Charts that ReportLab draws from known values."""

import io
import json
from itertools import pairwise

import pytest
from reportlab.graphics import renderPDF
from reportlab.graphics.charts.barcharts import HorizontalBarChart, VerticalBarChart
from reportlab.graphics.charts.doughnut import Doughnut
from reportlab.graphics.charts.legends import Legend
from reportlab.graphics.charts.linecharts import HorizontalLineChart
from reportlab.graphics.charts.piecharts import Pie
from reportlab.graphics.shapes import Drawing, Group, Rect, String
from reportlab.lib import colors
from reportlab.pdfgen.canvas import Canvas

import pincite
from pincite.loader.layout.charts.gate import may_have_charts
from pincite.loader.layout.charts.marks import bar_plots
from pincite.loader.model.outlines import Outline, Paint
from pincite.loader.model.page_content import Shape
from tests.commands import run

YEARS = ["2022", "2023", "2024", "2025"]
SERIES = {"North": [412, 385, 240, 164], "South": [150, 290, 330, 380]}
SHARES = {"Homes": 46, "Farms": 27, "Industry": 17, "Leaks": 10}
COLOURS = [colors.steelblue, colors.darkorange, colors.seagreen, colors.purple]
TITLE = "Water lost, million litres"


def axis_chart(kind, *, labels="%d", series=SERIES, stacked=False, top=None):
    chart = kind()
    chart.x, chart.y, chart.width, chart.height = 50, 40, 300, 180
    chart.data = list(series.values())
    chart.categoryAxis.categoryNames = YEARS
    chart.valueAxis.valueMin, chart.valueAxis.valueMax = min(0, *chart.data[0]), top
    is_line = kind is HorizontalLineChart
    for number in range(len(series)):
        if is_line:
            chart.lines[number].strokeColor = COLOURS[number]
        else:
            chart.bars[number].fillColor, chart.bars[number].strokeColor = COLOURS[number], None
    if is_line:
        chart.lineLabelFormat = labels
    else:
        chart.barLabelFormat, chart.barLabels.nudge = labels, 0 if stacked else 10
        chart.barLabels.boxTarget = "mid" if stacked else "normal"
        chart.categoryAxis.style = "stacked" if stacked else "parallel"
    return [chart, legend(series)] if len(series) > 1 else [chart]


def legend(names):
    box = Legend()
    box.x, box.y, box.alignment = 380, 200, "right"
    box.colorNamePairs = list(zip(COLOURS, names, strict=False))
    return box


def round_chart(kind, printed=SHARES):
    chart = kind()
    chart.x, chart.y, chart.width, chart.height = 120, 50, 150, 150
    chart.data, chart.labels = list(SHARES.values()), [f"{value}%" for value in printed.values()]
    for number, colour in enumerate(COLOURS):
        chart.slices[number].fillColor = colour
    return [chart, legend(SHARES)]


def pdf_of(*drawings):
    """Each of `drawings` is a title and the parts of a chart. They stand side by side."""
    file = io.BytesIO()
    canvas = Canvas(file, (100 + 480 * len(drawings), 600))
    for number, (title, parts) in enumerate(drawings):
        left = 60 + 480 * number
        canvas.setFont("Helvetica-Bold", 12)
        canvas.drawString(left + 30, 500, title)
        renderPDF.draw(Drawing(460, 240, *parts), canvas, left, 250)
        canvas.setFont("Helvetica", 8)
        canvas.drawString(left + 30, 235, "Source: the works' own meters")
    canvas.save()
    return file.getvalue()


def load(parts):
    return pincite.load(pdf_of((TITLE, parts)), ocr="off")


def rows(series=SERIES):
    return [
        {"category": year} | {name: values[number] for name, values in series.items()}
        for number, year in enumerate(YEARS)
    ]


@pytest.mark.parametrize(
    "parts",
    [
        axis_chart(VerticalBarChart),
        axis_chart(HorizontalBarChart),
        axis_chart(VerticalBarChart, stacked=True),
        axis_chart(HorizontalLineChart),
    ],
    ids=["upright", "lying", "stacked", "lines"],
)
def test_printed_values_go_to_their_category_and_series(parts):
    doc = load(parts)
    [chart] = doc.charts
    assert sorted(chart.to_dicts(numbers=True), key=lambda row: row["category"]) == [
        row | {"category": int(row["category"])} for row in rows()
    ]
    assert (chart.title, chart.note) == (TITLE, "Source: the works' own meters")
    assert doc.tables == []
    assert "lost" not in doc.report.pages[0].characters.set_aside


def test_bars_may_be_negative():
    parts = axis_chart(VerticalBarChart, series={"value": [120, -80, 45, -200]})
    parts[0].categoryAxis.joinAxisMode, parts[0].valueAxis.valueMin = "bottom", -300
    assert [row["value"] for row in load(parts).charts[0].to_dicts()] == ["120", "-80", "45", "-200"]


@pytest.mark.parametrize("kind", [Pie, Doughnut])
def test_slices_are_named_by_the_legend(kind):
    [chart] = load(round_chart(kind)).charts
    assert {row["category"]: row["value"] for row in chart.to_dicts()} == {
        name: f"{value}%" for name, value in SHARES.items()
    }


@pytest.mark.parametrize("kind", [VerticalBarChart, HorizontalLineChart])
def test_values_that_are_not_printed_are_estimates_and_are_not_cited(kind):
    doc = load(axis_chart(kind, labels=None))
    for found, true in zip(doc.charts[0].to_dicts(), rows(), strict=True):
        for name in SERIES:
            assert found[name][0] == "≈"
            assert float(found[name][1:]) == pytest.approx(true[name], abs=3)
    estimate = doc.charts[0].to_dicts()[0]["North"]
    assert doc.cite(estimate) is None
    assert doc.cite(estimate[1:]) is None
    assert pincite.cite(estimate[1:], among=pincite.chunk(doc)) is None


def test_numbers_that_disagree_with_the_drawing_stay_labels():
    bars = load(axis_chart(VerticalBarChart, labels=lambda value: str(600 - value)))
    pie = load(round_chart(Pie, {"Homes": 25, "Farms": 25, "Industry": 20, "Leaks": 30}))
    assert bars.charts == pie.charts == []
    assert "188" in bars.to_markdown()


def test_a_bar_whose_end_is_covered_is_not_measured():
    cover = Rect(55, 150, 70, 80, fillColor=colors.white, strokeColor=None)
    assert load([*axis_chart(VerticalBarChart, labels=None), cover]).charts == []


def test_cards_are_no_chart():
    cards = Group()
    for number, (name, value) in enumerate(SHARES.items()):
        cards.add(Rect(20 + 110 * number, 60, 90, 80 + 20 * (number % 2), fillColor=COLOURS[number]))
        cards.add(String(50 + 110 * number, 100, f"{value}%"))
        cards.add(String(45 + 110 * number, 45, name))
    assert load([cards]).charts == []


def bars_among(boxes, colour):
    outlines = [
        Outline(x0, y0, x1, y1, [], [(x0, y0), (x1, y0), (x1, y1), (x0, y1)], Paint(colour, None, 0, ""))
        for x0, y0, x1, y1 in boxes
    ]
    return [mark for plot in bar_plots(outlines) for mark in plot.marks]


def test_stripes_whose_ends_differ_by_a_hair_are_no_bars():
    def stripes(ends):
        return [(40, 24 * row, end, 24 * row + 12) for row, end in enumerate(ends)]

    assert len(bars_among(stripes([552, 552, 400, 400]), 0xDADADA)) == 4
    assert not bars_among(stripes([552, 552, 553.5, 553.5]), 0xDADADA)


def test_shaded_cells_are_no_bars():
    edges = [(14, 60, 300, 400), (14, 120, 300, 400), (14, 170, 300, 400)]
    cells = [(x0, 24 * row, x1, 24 * row + 12) for row, own in enumerate(edges) for x0, x1 in pairwise(own)]
    assert not may_have_charts([Shape(*cell, True, False, 0xCCEEFF) for cell in cells])
    assert not bars_among(cells, 0xCCEEFF)
    on_rows = [box for y in (0, 14, 28) for box in [(170, y, 440, y + 7), (320, y + 1, 350 + y, y + 7)]]
    assert not bars_among(on_rows, 0xCCEEFF)
    assert may_have_charts([Shape(*cell, True, False, 0xCCEEFF) for cell in cells[::3]])


def test_charts_side_by_side_have_their_own_titles():
    north, south = (axis_chart(VerticalBarChart, series={"value": values}) for values in SERIES.values())
    doc = pincite.load(pdf_of(("Lost in the north", north), ("Lost in the south", south)), ocr="off")
    found = {chart.title: [int(row["value"]) for row in chart.to_dicts()] for chart in doc.charts}
    assert found == {"Lost in the north": SERIES["North"], "Lost in the south": SERIES["South"]}


def test_charts_in_a_row_may_give_each_bar_a_colour():
    drawings = []
    for name, values in SERIES.items():
        [chart] = axis_chart(VerticalBarChart, series={"value": values}, top=500)
        for number, colour in enumerate(COLOURS):
            chart.bars[0, number].fillColor = colour
        drawings.append((name, [chart]))
    charts = pincite.load(pdf_of(*drawings), ocr="off").charts
    assert {chart.title: [int(row["value"]) for row in chart.to_dicts()] for chart in charts} == SERIES


def test_one_of_several_lines_without_names_is_not_given():
    [lines, _] = axis_chart(HorizontalLineChart, labels=None)
    lines.data[1] = [None, None, 330, 380, 300, 310]
    lines.data[0] = [*lines.data[0], None, None]
    lines.categoryAxis.categoryNames = [*YEARS, "", ""]
    assert load([lines]).charts == []


def test_a_chart_in_markdown_json_and_citations():
    doc = load(axis_chart(VerticalBarChart))
    table = "> |  | North | South |\n> | --- | --- | --- |\n> | 2022 | 412 | 150 |\n"
    assert f"> Figure: {TITLE}\n>\n{table}" in doc.to_markdown()
    again = pincite.Document.from_json(doc.to_json())
    assert again.to_markdown() == doc.to_markdown()
    assert (again.charts[0].note, again.tables) == (doc.charts[0].note, [])
    left, bottom, right, top = doc.cite("385").locations[0].bbox
    assert right - left < 20 and top - bottom < 14
    best = doc.evidence("The South lost 330 million litres in 2024")[0]
    assert (best.citation.sentence, best.differences) == ("2024 | 240 | 330", [])


def test_a_hit_points_at_the_row_and_marks_its_bars(tmp_path):
    (tmp_path / "losses.pdf").write_bytes(pdf_of((TITLE, axis_chart(VerticalBarChart, labels=None))))
    with pincite.Index(tmp_path / "index") as index:
        index.sync(tmp_path / "losses.pdf")
        [hit] = index.search("water lost in 2024", k=1, types="chart")
        left, _, right, top = hit.pinpoint.locations[0].bbox
    assert TITLE in hit.chunk.embed_text and "North | South" in hit.chunk.text
    assert hit.pinpoint.text.startswith("2024 | ≈")
    assert 260 < left < right < 335 and top > 400  # the third quarter of the plot, up to its taller bar


def test_the_command_writes_charts_as_csv(tmp_path):
    (tmp_path / "losses.pdf").write_bytes(pdf_of((TITLE, axis_chart(VerticalBarChart))))
    assert run("tables", "--charts", tmp_path / "losses.pdf").stdout.splitlines()[:2] == [
        "category,North,South",
        "2022,412,150",
    ]
    found = json.loads(run("tables", "--charts", "--format", "json", tmp_path / "losses.pdf").stdout)
    assert (found["chart"], found["title"]) == (1, TITLE)

"""Draws charts with known values in three programs, for scoring: `python -m eval.make_charts OUT`.

Needs `pip install matplotlib python-pptx vl-convert-python`, LibreOffice Impress and Chromium. The folder
OUT/charts is then scored like the real set: `python -m eval.parsing OUT -s charts`.
"""

import json
import random
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import click
import pymupdf

KINDS = ("bar", "grouped", "stacked", "negative", "line", "pie", "donut", "combined")
CATEGORIES = (
    [str(year) for year in range(2016, 2025)],
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep"],
    ["North", "South", "East", "West", "Central", "Islands", "Overseas"],
    ["Retail banking", "Wealth and insurance", "Capital markets", "Corporate", "Payments", "Other income"],
    ["Q1 2023", "Q2 2023", "Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024"],
    ["18-24", "25-34", "35-44", "45-54", "55-64", "65+"],
)
SERIES = (["Coal", "Gas", "Wind"], ["Men", "Women", "All adults"], ["Plan", "Actual", "Prior year"])


@dataclass
class Chart:
    kind: str
    categories: list[str]
    series: dict[str, list[float]]
    is_printed: bool
    is_lying: bool
    rng: random.Random

    @property
    def is_round(self) -> bool:
        return self.kind in ("pie", "donut")

    def truth(self, program: str) -> str:
        points = [
            [category, name if len(self.series) > 1 else "", value]
            for name, values in self.series.items()
            for category, value in zip(self.categories, values, strict=True)
        ]
        style = f"{program} {self.kind}{' lying' * self.is_lying}{' printed' * self.is_printed}"
        return json.dumps([{"style": style, "printed": self.is_printed, "points": points}])


def random_chart(kind: str, rng: random.Random) -> Chart:
    categories = rng.choice(CATEGORIES)[: rng.randint(3, 9)]
    count = {"grouped": rng.randint(2, 3), "stacked": rng.randint(2, 3), "line": rng.randint(1, 3)}
    names = rng.choice(SERIES)[: count.get(kind, 2 if kind == "combined" else 1)]
    series = {}
    for name in names:
        if not series or kind == "combined":
            top, decimals = rng.choice([(9, 1), (90, 0), (60, 1), (900, 0), (40_000, 0)])
        least = -0.6 * top if kind == "negative" else 0.15 * top
        series[name] = [round(rng.uniform(least, top), decimals or None) for _ in categories]
    is_lying = kind in KINDS[:4] and rng.random() < 0.4
    return Chart(kind, categories, series, kind in ("pie", "donut") or rng.random() < 0.55, is_lying, rng)


def with_matplotlib(charts: list[Chart], folder: Path) -> Path:
    from matplotlib import pyplot
    from matplotlib.backends.backend_pdf import PdfPages

    with PdfPages(path := folder / "matplotlib.pdf") as pdf:
        for chart in charts:
            rng = chart.rng
            style = rng.choice(["default", "ggplot", "bmh", "seaborn-v0_8-whitegrid", "tableau-colorblind10"])
            with pyplot.style.context([style, {"font.size": rng.choice([8, 9, 11])}]):
                figure, axes = pyplot.subplots(figsize=(rng.uniform(5.5, 8), rng.uniform(3.5, 5)))
                axes.set_title("Results by group")
                (_matplotlib_pie if chart.is_round else _matplotlib_plot)(chart, axes)
                figure.tight_layout()
                pdf.savefig(figure)
                pyplot.close(figure)
    return path


def _matplotlib_pie(chart: Chart, axes) -> None:
    [values], in_legend = chart.series.values(), chart.rng.random() < 0.5
    texts = iter(values)
    axes.pie(
        values,
        labels=None if in_legend else chart.categories,
        autopct=lambda _: f"{next(texts):,}",
        pctdistance=0.8,
        startangle=chart.rng.choice([0, 90]),
        explode=[chart.rng.choice([0, 0.1])] + [0] * (len(values) - 1),
        wedgeprops={"width": 0.4} if chart.kind == "donut" else None,
    )
    if in_legend:
        axes.legend(chart.categories, loc="center left", bbox_to_anchor=(1, 0.5))


def _matplotlib_plot(chart: Chart, axes) -> None:
    places, rng, handles = range(len(chart.categories)), chart.rng, []
    bases = [0.0] * len(places)
    for n, (name, values) in enumerate(chart.series.items()):
        if chart.kind == "line" or (chart.kind == "combined" and n):
            own = axes.twinx() if chart.kind == "combined" else axes
            dashes, marker = rng.choice(["-", "--", ":"]), rng.choice(["", "o", "s", "^"])
            handles += own.plot(places, values, linestyle=dashes, marker=marker, color=f"C{n}", label=name)
            for place, value in zip(places, values, strict=True) if chart.is_printed else ():
                own.annotate(f"{value:,}", (place, value), (0, 5), textcoords="offset points", ha="center")
            if chart.kind == "line" and not n and rng.random() < 0.15 and max(values) > 1000:
                own.set_yscale("log")
                own.set_ylim(100, 100_000)
            continue
        width = 0.8 / (len(chart.series) if chart.kind == "grouped" else 1)
        shift = (n - (len(chart.series) - 1) / 2) * width if chart.kind == "grouped" else 0
        draw = axes.barh if chart.is_lying else axes.bar
        handles.append(bars := draw([place + shift for place in places], values, width, bases, label=name))
        if chart.is_printed:
            where = "center" if chart.kind == "stacked" else "edge"
            axes.bar_label(bars, [f"{value:,}" for value in values], label_type=where)
        if chart.kind == "stacked":
            bases = [base + value for base, value in zip(bases, values, strict=True)]
    if chart.is_lying:
        axes.set_yticks(places, chart.categories)
    else:
        is_long = max(map(len, chart.categories)) > 10
        angle = rng.choice([30, 45, 90] if is_long else [0, 0, 0, 45])
        axes.set_xticks(places, chart.categories, rotation=angle, ha="right" if 0 < angle < 90 else "center")
    if len(chart.series) > 1:
        axes.legend(handles=handles, **rng.choice([{}, {"loc": "upper left", "bbox_to_anchor": (1.1, 1)}]))


def with_libreoffice(charts: list[Chart], folder: Path) -> Path:
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION
    from pptx.util import Pt

    deck = Presentation()
    for chart in charts:
        rng, data = chart.rng, CategoryChartData(number_format="General")
        data.categories = chart.categories
        for name, values in chart.series.items():
            data.add_series(name, values)
        bars = (
            f"{'BAR' if chart.is_lying else 'COLUMN'}_{'STACKED' if chart.kind == 'stacked' else 'CLUSTERED'}"
        )
        kind = {"line": rng.choice(["LINE", "LINE_MARKERS"]), "pie": "PIE", "donut": "DOUGHNUT"}
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        place = Pt(40), Pt(40), Pt(rng.uniform(420, 640)), Pt(rng.uniform(280, 440))
        drawn = shapes.add_chart(XL_CHART_TYPE[kind.get(chart.kind, bars)], *place, data).chart
        drawn.font.size, drawn.font.name = Pt(rng.choice([9, 11, 14])), rng.choice(["Carlito", "Lato"])
        drawn.has_legend = chart.is_round or len(chart.series) > 1
        if drawn.has_legend:
            drawn.legend.position = XL_LEGEND_POSITION[rng.choice(["BOTTOM", "RIGHT", "TOP"])]
            drawn.legend.include_in_layout = False
        for series in drawn.plots[0].series:
            series.data_labels.show_value = chart.is_printed
        if not chart.is_round:
            drawn.value_axis.visible = not chart.is_printed or rng.random() < 0.5
            drawn.value_axis.has_major_gridlines = rng.random() < 0.6
    deck.save(folder / "libreoffice.pptx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "libreoffice.pptx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "libreoffice.pdf"


def with_chromium(charts: list[Chart], folder: Path) -> Path:
    import vl_convert
    from playwright.sync_api import sync_playwright

    themes = [None, "excel", "fivethirtyeight", "quartz", "vox", "latimes"]
    drawings = [vl_convert.vegalite_to_svg(_vega_lite(c), theme=c.rng.choice(themes)) for c in charts]
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        page.set_content("".join(f"<div style='break-before: page'>{svg}</div>" for svg in drawings))
        page.pdf(path=(path := folder / "chromium.pdf"), landscape=True)
    return path


def _vega_lite(chart: Chart) -> dict:
    rng = chart.rng
    rows = [
        {"Group": category, "Series": name, "Amount": value}
        for name, values in chart.series.items()
        for category, value in zip(chart.categories, values, strict=True)
    ]
    along, up = "yx" if chart.is_lying else "xy"
    amount = {"field": "Amount", "type": "quantitative", "stack": chart.is_round or chart.kind == "stacked"}
    group = {"field": "Group", "type": "nominal", "sort": None}
    text = {"type": "text"}
    if chart.is_round:
        encoding = {"theta": amount, "color": group}
        mark = {"type": "arc", "outerRadius": 100, "innerRadius": 60 if chart.kind == "donut" else 0}
        encoding["order"] = {"field": "Group"}
        text["radius"] = 120
    else:
        encoding = {
            along: group | {"axis": {"labelAngle": 0 if chart.is_lying else rng.choice([0, 0, -45])}},
            up: amount,
        }
        encoding |= {"order": {"field": "Series"}} if chart.kind == "stacked" else {}
        encoding |= {"color": {"field": "Series"}} if len(chart.series) > 1 else {}
        encoding |= {f"{along}Offset": {"field": "Series"}} if chart.kind == "grouped" else {}
        mark = {"type": "bar", "cornerRadiusEnd": rng.choice([0, 0, 4])}
        if chart.kind == "line":
            curve = rng.choice(["linear", "monotone"])
            mark = {"type": "line", "point": rng.random() < 0.5, "interpolate": curve}
        inward = -1 if chart.kind == "stacked" else 1
        text |= {"dx": 20 * inward} if chart.is_lying else {"dy": -8 * inward}
    shown = {"text": {"field": "Amount", "format": ","}, "fill": {"value": "black"}}
    layers = [{"mark": mark}, {"mark": text, "encoding": shown}]
    size = {"width": rng.randint(520, 680), "height": rng.randint(260, 380)}
    return size | {"data": {"values": rows}, "encoding": encoding, "layer": layers[: 1 + chart.is_printed]}


PROGRAMS = {"matplotlib": with_matplotlib, "libreoffice": with_libreoffice, "chromium": with_chromium}


@click.command(context_settings={"show_default": True})
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", default=0)
@click.option("--each", default=6, help="Charts of each kind from each program.")
def main(out: Path, seed: int, each: int) -> None:
    """Write one PDF for each chart to OUT/charts, with its values beside it."""
    (out / "charts").mkdir(parents=True, exist_ok=True)
    for program, draw in PROGRAMS.items():
        kinds = [kind for kind in KINDS if kind != "combined" or program == "matplotlib"] * each
        charts = [random_chart(kind, random.Random(f"{seed} {program} {n}")) for n, kind in enumerate(kinds)]
        with tempfile.TemporaryDirectory() as folder, pymupdf.open(draw(charts, Path(folder))) as whole:
            for n, chart in enumerate(charts):
                path = out / "charts" / f"{program}-{n:02}.pdf"
                single = pymupdf.open()
                single.insert_pdf(whole, from_page=n, to_page=n)
                single.save(path)
                path.with_suffix(".json").write_text(chart.truth(program))


if __name__ == "__main__":
    main()

"""One browser, one tab and one server for all tests of the page that change no index."""

import shutil
from pathlib import Path

import pymupdf
import pytest
from playwright.sync_api import expect, sync_playwright
from reportlab.graphics.charts.barcharts import VerticalBarChart

import pincite
from tests.app.page.actions import DESKTOP, MARKUP
from tests.commands import EXAMPLES, need
from tests.indexes import write_pdf
from tests.loader.layout.test_charts import axis_chart, pdf_of
from tests.pdfs import PROSE, Pdf
from tests.servers import TOKEN, TURNS, serving, turned_pdf

PRICES = r"Kestrels cost $5 or $6, and are kept in $HOME/$USER by $\href{x}{\text{<b>}}$ alone."

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    need(path, "Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


def wide_table_pdf():
    """Its header alone is too long for a chunk."""
    months = ["January", "February", "March", "April", "May", "June", "July", "August", "September"]
    rows = [
        [name, *(f"{start + n},000" for n in range(9))] for name, start in (("Weirs", 168), ("Culverts", 268))
    ]
    pdf = Pdf()
    header = ["Upkeep", *(f"{month} 2031" for month in months)]
    pdf.page(1000, 400).table(100, [header, *rows], edges=range(40, 980, 92))
    return pdf.to_bytes()


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for number, turn in enumerate(TURNS[1::2]):
        (folder / f"turned-{number}.pdf").write_bytes(turned_pdf(*turn))
    write_pdf(folder / f"{MARKUP}.pdf", {f"Zebra {MARKUP}": f"{MARKUP} <script>alert(2)</script> {PROSE[7]}"})
    hiding = Pdf()
    first = hiding.page()
    first.text(72, first.prose(90, PROSE[8]), "Kingfisher", state="3 Tr")
    (folder / "hidden.pdf").write_bytes(hiding.to_bytes())
    long = Pdf()
    for number in range(1, 61):
        page = long.page()
        if number != 3:
            page.prose(page.heading(300 + 5 * number, f"Valve {'xyz'[number % 3] * number}"), PROSE[5])
    pdf = pymupdf.open(stream=long.to_bytes())
    pdf.set_page_labels([{"startpage": 0, "style": "r"}, {"startpage": 50, "style": "D", "firstpagenum": 45}])
    pdf.save(folder / "long.pdf")
    (folder / "wide.pdf").write_bytes(wide_table_pdf())
    (folder / "chart.pdf").write_bytes(pdf_of(("Water lost", axis_chart(VerticalBarChart, labels=None))))
    for year in ("2022", "2023"):
        write_pdf(folder / year / f"{'minutes of the board ' * 6}.pdf", {f"Quorum of {year}": PROSE[2]})
    with pincite.Index(folder / "index", embedder=None, max_tokens=90) as index:
        index.sync(folder, EXAMPLES, Path(__file__).parents[2] / "loader/layout/formulas/pdftex-times.pdf")
        index.add(write_pdf(folder / "upload", {"Kestrels": PRICES}).read_bytes(), "acme/upload.pdf")
        with serving(index) as url:
            yield url


@pytest.fixture(scope="package")
def tab(browser):
    page = browser.new_context(
        permissions=["clipboard-read", "clipboard-write"], reduced_motion="reduce"
    ).new_page()
    page.add_init_script(f"if (location.port) localStorage.setItem('pincite-token', '{TOKEN}')")
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("dialog", lambda dialog: page.faults.append(dialog))
    page.on("console", lambda line: "Content Security Policy" in line.text and page.faults.append(line.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or page.faults.append(request.url))
    return page


@pytest.fixture
def page(tab):
    """No script may fail, break the policy, or ask another site for anything."""
    tab.set_viewport_size(DESKTOP)
    tab.faults.clear()
    yield tab
    tab.goto("about:blank")  # or it would go on asking a server that is gone
    assert tab.faults == []

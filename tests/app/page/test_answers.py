"""Pinpoints, quotes, tables and formulas on the page, in Chromium."""

import io
import re

import pymupdf
import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

import pincite
from tests.app.page.actions import DESKTOP, PHONE, ask, downloaded, sheet
from tests.indexes import write_pdf
from tests.servers import serving


def blueness(box):
    """Yellow marker takes the blue out of white paper."""
    return ImageStat.Stat(Image.open(io.BytesIO(box.screenshot(animations="disabled")))).median[2]


@pytest.mark.parametrize("size", [DESKTOP | {"height": 400}, PHONE], ids=["desktop", "phone"])
def test_a_hit_opens_on_the_row_that_answers(page, site, size):
    page.set_viewport_size(size)
    page.goto(f"{site}/?q=cost+of+Quarry+Road+main")
    card = page.locator(".card").first
    expect(card).to_contain_text(re.compile(r"Cost \(\$\).*365,000"))
    expect(card.get_by_text("365,000")).to_be_in_viewport(ratio=0.99)
    for arrive in (card.click, page.reload):
        arrive()
        expect(sheet(page, 4).locator(".pinpoint").first).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#page-count")).to_have_text("(4 of 4)")
    if size is not PHONE:
        assert (
            blueness(page.locator(".pinpoint").last) < 110 < blueness(page.locator(".highlight").last) < 230
        )
    expect(page.locator(".pinpoint").last).to_be_in_viewport(ratio=0.99)


def test_a_wide_table_shows_the_column_that_was_asked_for_and_no_part_of_a_number(page, site):
    page.goto(f"{site}/?q=Weirs+176,000+September&view=elements")
    record = page.locator(".card .record").first
    expect(record.locator("b")).to_have_text("Weirs")
    expect(record.locator("dt").first).to_have_text("September 2031")
    expect(record.locator("dd").first).to_have_text("176,000")
    expect(record.locator("dd").first).to_be_in_viewport(ratio=0.99)
    frame = page.locator("#inspector .table")
    cell = frame.get_by_text("176,000")
    frame.evaluate("node => node.scrollLeft = node.scrollWidth - node.clientWidth - 30")
    expect(cell).to_be_hidden()
    frame.evaluate("node => node.scrollLeft = node.scrollWidth")
    expect(cell).to_be_visible()


def test_the_download_marks_the_answer_on_top_of_its_chunk(page, site):
    page.goto(f"{site}/?q=cost+of+Tannery+Street")
    sheet(page, 4)
    _, (chunk, answer) = downloaded(page)
    assert answer == "Tannery Street Mill Lane Ductile iron 410 271,000" and answer in chunk != answer


def test_a_charts_estimates_are_told_from_print(page, site):
    page.goto(f"{site}/?q=water+lost+South+2025&view=elements")
    card = page.locator(".card").first
    expect(card.locator(".estimate").last).to_have_text(re.compile("≈3[78]"))
    expect(card).to_contain_text("Read from a chart≈ is an estimate, and is not printed")
    expect(page.locator('.entry[data-colour="chart"] th')).to_contain_text(["North", "South"])


def test_unsure_pages_and_words_are_marked(page, tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "a.pdf", ["Drought"])) as pdf, pymupdf.open() as scan:
        scan.new_page().insert_image(pdf[0].rect, pixmap=pdf[0].get_pixmap(colorspace="gray"))
        scan.save(tmp_path / "scan.pdf", deflate=True)
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        index.sync(tmp_path / "scan.pdf", ocr="off", transcribe=lambda _: "Losses rose by 7.4%[?] in May.")
        with serving(index) as url:
            page.goto(f"{url}/?q=rose&view=elements")
            expect(page.locator(".card .doubtful").first).to_have_text("7.4%[?]")
            for place in (".card", ".sheet", "#inspector header"):
                expect(page.locator(place)).to_contain_text("transcribed")


def test_a_quote_is_found_or_the_nearest_passages_are_shown(page, site):
    page.goto(f"{site}/?q=burst+mains+fell+from+212+to+164")
    page.get_by_text("Check it as a quote").click()
    expect(page.locator(".verdict")).to_have_text("Printed word for word")
    page.reload()
    expect(sheet(page, 2).locator(".pinpoint")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".snippet")).to_have_text("• Burst mains fell from 212 to 164.")
    assert downloaded(page) == ("report-highlighted.pdf", ["Burst mains fell from 212 to 164."] * 2)
    page.get_by_label("Search in").select_option(label="paper.pdf")
    expect(page.locator(".verdict")).to_contain_text("Not in the chosen file")
    expect(page.locator(".card bdi")).to_have_text("report.pdf")
    page.get_by_label("Search in").select_option(label="All files")
    ask(page, "Viaduct Road cost $1,134,000")
    expect(page.locator(".verdict")).to_contain_text("Not printed in these words")
    expect(page.locator(".card").first).to_contain_text(re.compile(r"Cost \(\$\).*1,134,000.*No difference"))
    expect(sheet(page, 4).locator(".pinpoint").first).to_be_in_viewport()
    expect(page.locator(".card mark").filter(has_text=re.compile("^000$"))).to_have_count(0)
    ask(page, "burst mains fell from 212 to 146")
    expect(page.locator(".card").first).to_contain_text("Differs in number: 146")
    ask(page, "sourdough")
    expect(page.locator("#results")).to_contain_text("The quote was not found")
    expect(page.locator(".pinpoint")).to_have_count(0)


def test_a_long_quote_is_checked_to_its_end(page, site):
    page.goto(f"{site}/?mode=quote")
    page.get_by_label("Question").focus()
    page.keyboard.insert_text(f"burst mains fell from 212{' ' * 2000} to 146")
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_contain_text("Not printed in these words")


def test_it_says_when_no_hit_fits(page, site):
    page.goto(f"{site}/?q=feeding+a+sourdough+starter+with+rye+flour+and+water")
    expect(page.locator(".verdict")).to_contain_text("No hit fits well")
    ask(page, "night flow monitoring")
    expect(page.locator(".card").first).to_contain_text("Night flow")
    expect(page.locator(".verdict")).to_have_count(0)


def test_formulas_are_typeset_and_prices_are_not(page, site):
    page.goto(site)
    page.get_by_role("link", name="pdftex-times.pdf").click()
    page.get_by_role("button", name="Chunks").click()
    expect(page.locator("#inspector msqrt mfrac").first).to_be_visible()
    expect(page.locator("#inspector")).not_to_contain_text("\\frac")
    ask(page, "kestrels cost")
    expect(page.locator(".snippet").first).to_contain_text(
        "cost $5 or $6, and are kept in $HOME/$USER by <b>"
    )
    expect(page.locator(".snippet :is(b, [href])")).to_have_count(0)
    expect(sheet(page, 1).locator(".pinpoint").first).to_be_in_viewport()  # of a PDF that the index keeps

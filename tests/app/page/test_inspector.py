"""The inspector, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import pincite
from tests.app.page.actions import open_file, sheet
from tests.commands import EXAMPLES


def test_the_inspector_lays_elements_and_chunks_over_the_page(page, site):
    page.goto(site)
    page.get_by_role("link", name="report.pdf").click()
    sheet(page, 1)
    document = pincite.load(EXAMPLES / "report.pdf")
    number = document.tables[0].page
    for key in [*["ArrowRight"] * (number - 1), "e"]:
        page.keyboard.press(key)
    elements = [one for one in document.elements if number in {place.page for place in one.locations}]
    expect(page.locator(".entry b")).to_contain_text([element.type for element in elements])
    expect(page.locator(".entry").first).to_contain_text("in no chunk")
    order, table = next((n, one) for n, one in enumerate(elements, 1) if one.type == "table")
    box = sheet(page, number).locator('.box[data-colour="table"]')
    box.click()
    expect(page.locator(".entry.is-chosen")).to_contain_text(f"{order}table")
    expect(page.locator(".entry.is-chosen th")).to_have_text(table.grid()[0])
    frame, drawn = sheet(page, number).bounding_box(), box.bounding_box()
    shares = (drawn["x"] - frame["x"]) / frame["width"], (drawn["y"] - frame["y"]) / frame["height"]
    size = document.pages[1].width, document.pages[1].height
    assert shares == pytest.approx(pincite.to_top_left(table.bbox, *size, fractions=True)[:2], abs=0.003)
    page.keyboard.press("c")
    chunks = [one for one in pincite.chunk(document, max_tokens=90) if number in one.pages]
    expect(page.locator(".entry .about")).to_contain_text([f"{chunk.tokens} of 90" for chunk in chunks])
    expect(page.locator(".entry .text").first).to_contain_text(chunks[0].text.splitlines()[-1])
    page.keyboard.press("Escape")
    expect(page.locator(".box")).to_have_count(0)


def test_the_inspector_fetches_hidden_words_only_on_request(page, site):
    page.goto(site)
    page.get_by_role("link", name="hidden.pdf").click()
    sheet(page, 1)
    with page.expect_response(re.compile(r"pages/1\?")) as answer:
        page.keyboard.press("e")
    page.get_by_text("1 text set aside").click()
    expect(page.locator("#inspector li").first).to_have_text("unpainted10 characters")
    assert "Kingfisher" not in answer.value.text()
    page.get_by_text("Show the words").click()
    expect(page.locator("#inspector li").first).to_have_text("unpaintedKingfisher")


def test_chunks_show_their_limit_their_end_and_what_they_repeat(page, site):
    open_file(page, site, "report.pdf")
    sheet(page, 1)
    for key in ["ArrowRight", "ArrowRight", "c"]:
        page.keyboard.press(key)
    first, second = (page.locator(".entry", has=page.locator("table")).nth(n) for n in (0, 1))
    expect(first).to_contain_text("of 90 tokens")
    expect(first.locator(".remark")).to_have_text("Cut between table rows: what follows would not fit.")
    expect(second.locator("td.is-repeated")).to_have_text(
        ["Street", "District", "Material", "Length (m)", "Cost ($)"]
    )
    expect(page.locator(".box.is-repeated:visible")).to_have_count(0)
    corners = {tuple(box.bounding_box().values()) for box in page.locator(".box:visible").all()}
    assert len(corners) == page.locator(".box:visible").count()
    second.hover()
    expect(page.locator(".box.is-repeated:visible").first).to_contain_text("repeated in chunk")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".remark").last).to_have_text("Ends with its section.")

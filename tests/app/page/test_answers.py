"""Pinpoints, quotes, tables and formulas on the page, in Chromium."""

import io

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

from tests.app.page.actions import DESKTOP, PHONE, ask, sheet


def blueness(box):
    """Yellow marker takes the blue out of white paper."""
    return ImageStat.Stat(Image.open(io.BytesIO(box.screenshot(animations="disabled")))).median[2]


@pytest.mark.parametrize("size", [DESKTOP | {"height": 400}, PHONE], ids=["desktop", "phone"])
def test_a_hit_opens_on_the_row_that_answers(page, site, size):
    page.set_viewport_size(size)
    page.goto(f"{site}/?q=cost+of+Quarry+Road+main")
    card = page.locator(".card").first
    expect(card.locator("th")).to_have_text(["Street", "District", "Material", "Length (m)", "Cost ($)"])
    expect(card.locator("td")).to_have_text(["Quarry Road", "Upper Town", "Polyethylene", "830", "365,000"])
    for arrive in (card.click, page.reload):
        arrive()
        expect(sheet(page, 4).locator(".pinpoint").first).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#page-count")).to_have_text("(4 of 4)")
    if size is PHONE:
        page.get_by_text("Continues on page 3 →").click()
    else:
        assert (
            blueness(page.locator(".pinpoint").last) < 110 < blueness(page.locator(".highlight").last) < 230
        )
    expect(page.locator(".pinpoint").last).to_be_in_viewport(ratio=0.99)


def test_a_quote_is_found_or_the_nearest_passages_are_shown(page, site):
    page.goto(f"{site}/?q=burst+mains+fell+from+212+to+164")
    page.get_by_text("Check it as a quote").click()
    expect(page.locator(".verdict")).to_have_text("Printed word for word")
    page.reload()
    expect(sheet(page, 2).locator(".pinpoint")).to_be_in_viewport(ratio=0.99)
    ask(page, "Viaduct Road cost $1,134,000")
    expect(page.locator(".verdict")).to_contain_text("Not printed in these words")
    expect(page.locator(".card").first.locator("td").last).to_have_text("1,134,000")
    expect(sheet(page, 4).locator(".pinpoint").first).to_be_in_viewport()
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

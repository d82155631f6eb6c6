"""Finding a passage and keeping the place, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import pincite
from tests.app.page.actions import DESKTOP, MARKUP, PHONE, ask, open_file, sheet
from tests.commands import EXAMPLES
from tests.servers import TURNS, assert_only_black_is_highlighted

OVER_A_BREAK = '"Peak pavement temperature fell"'
FAINT = 220  # the blue in the tint of a hit's chunk is less than this
VALVE = f"valve {'x' * 48}"


@pytest.mark.parametrize("number", range(3), ids=map(str, TURNS[1::2]))
def test_the_highlight_lies_on_the_words_of_a_turned_page(page, site, number):
    page.set_viewport_size(DESKTOP | {"height": 1100})
    page.goto(site)
    page.get_by_label("Search in").select_option(label=f"turned-{number}.pdf")
    ask(page, "chlorine")
    expect(page.locator(".card")).to_have_count(1)
    assert_only_black_is_highlighted(sheet(page, 1).screenshot(animations="disabled"), FAINT)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_hit_over_a_page_break_is_scrolled_into_view(page, site, size):
    page.set_viewport_size(size)
    page.goto(site)
    ask(page, OVER_A_BREAK)
    expect(page.locator(".card").first).to_contain_text("paper.pdfpp. 1–23 Results › 3.1 Canopy cover")
    page.locator(".card").first.click()
    expect(sheet(page, 1).locator(".highlight").first).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size(size | {"height": 400})
    expect(page.get_by_text("Continues on page 2")).to_be_visible()
    page.keyboard.press("n")
    expect(sheet(page, 2).locator(".highlight").last).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    if size is PHONE:
        assert page.locator("#toolbar").bounding_box()["height"] < 110
        expect(page.get_by_label("Question")).to_be_hidden()
        page.get_by_label("Back to the list").click()
        expect(page.locator(".card").first).to_be_visible()


def test_keyboard_links_and_history(page, site):
    page.goto(site)
    page.keyboard.type(f"{VALVE}\n")
    expect(page.locator(".card[aria-current]")).to_contain_text("p. xlviii (PDF p. 48)")
    expect(sheet(page, 48).locator(".highlight").first).to_be_in_viewport(ratio=0.99)
    assert page.locator(".sheet img").count() < 6
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    expect(sheet(page, 49)).to_be_in_viewport(ratio=0.5)
    page.keyboard.press("ArrowLeft")
    expect(sheet(page, 48)).to_be_in_viewport(ratio=0.5)
    page.locator(".card").first.click()
    expect(sheet(page, 48).locator(".highlight").last).to_be_in_viewport(ratio=0.99)
    link = copied_link(page)
    page.keyboard.press("j")
    expect(page.locator(".card").nth(1)).to_have_attribute("aria-current", "true")
    page.go_back()
    expect(page.locator(".card").first).to_have_attribute("aria-current", "true")
    page.keyboard.press("/")
    expect(page.get_by_label("Question")).to_be_focused()
    page.goto("about:blank")
    page.goto(link)
    expect(sheet(page, 48).locator(".highlight").first).to_be_in_viewport(ratio=0.99)
    page.get_by_role("textbox", name="Page").fill("iii")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Elements").click()
    expect(page.locator("#inspector .flag")).to_contain_text("empty")
    page.locator("#pages").hover()
    page.mouse.wheel(0, 10**6)
    expect(page.locator("#inspector h2")).to_contain_text("Page 54")


def test_what_a_pdf_says_stays_text(page, site):
    page.goto(site)
    ask(page, f"zebra {MARKUP}")
    for part in ("bdi", ".headings", ".snippet"):
        expect(page.locator(f".card {part}").first).to_contain_text(MARKUP)
    for view in ("Elements", "Chunks"):
        page.get_by_role("button", name=view).click()
        expect(page.locator("#inspector")).to_contain_text("<script>alert(2)</script>")
    assert page.locator('img[src="x"], body script').count() == 0


def position(page):
    return page.locator("#pages").evaluate("node => [node.scrollTop, node.scrollLeft, node.scrollWidth]")


def scroll(page, pixels):
    script = "(node, y) => new Promise(done => { node.onscroll = () => done(); node.scrollBy(0, y) })"
    page.locator("#pages").evaluate(script, pixels)


def copied_link(page):
    page.get_by_label("Copy a link").click()
    expect(page.get_by_text("Link copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_the_page_box_shows_and_takes_printed_labels(page, site):
    open_file(page, site, "long.pdf")
    box = page.get_by_role("textbox", name="Page")
    assert box.get_attribute("inputmode") is None  # a phone must offer letters
    for typed, label, number in [("50", "50", 56), ("XII", "xii", 12), ("#50", "l", 50), ("7", "vii", 7)]:
        box.fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#page-count")).to_have_text(f"({number} of 60)")
        expect(box).to_have_value(label)
        expect(page.locator(f'.sheet[data-page="{number}"]')).to_be_in_viewport(ratio=0.5)
    box.fill("A-9")
    page.keyboard.press("Enter")
    expect(page.get_by_text("There is no page A-9")).to_be_visible()
    expect(box).to_have_value("vii")


def test_a_link_leads_to_the_hit_nearby_and_else_to_the_very_spot(page, site):
    page.goto(f"{site}/?q={VALVE}")
    sheet(page, 48)
    scroll(page, 600)
    expect(page.locator("#page-count")).to_have_text("(49 of 60)")
    link = copied_link(page)
    page.goto(site)
    page.goto(link)
    expect(sheet(page, 48).locator(".pinpoint").first).to_be_in_viewport(ratio=0.99)
    scroll(page, 2500)
    link, before = copied_link(page), position(page)
    page.goto(site)
    page.goto(link)
    expect(page.get_by_text("Back to the highlight")).to_be_visible()
    assert position(page) == pytest.approx(before, abs=8)
    page.keyboard.press("n")
    expect(sheet(page, 48).locator(".highlight").first).to_be_in_viewport(ratio=0.99)


def test_back_and_reload_keep_the_zoom_the_place_and_a_late_hit(page, site):
    page.goto(f"{site}/?q=valve")
    page.get_by_text("Show more").click()
    late = page.locator(".card").nth(16)
    late.click()
    expect(page.locator("#subtitle")).to_contain_text(late.locator(".cite").inner_text())
    page.keyboard.press("=")
    scroll(page, 333)
    before = position(page)
    assert before[2] > page.locator("#pages").bounding_box()["width"]
    page.keyboard.press("k")
    page.keyboard.press("-")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(late).to_have_attribute("aria-current", "true")
        expect(page.locator("#pages")).to_have_js_property("scrollWidth", before[2])
        assert position(page) == pytest.approx(before, abs=2)
    expect(late).to_be_in_viewport()


def test_zoom_and_rotation_keep_the_highlight_in_view_and_on_its_words(page, site):
    page.set_viewport_size(DESKTOP | {"height": 1100})
    page.goto(site)
    page.get_by_label("Search in").select_option(label="turned-1.pdf")
    ask(page, "chlorine")
    upright = sheet(page, 1).locator(".highlight").last.bounding_box()
    page.get_by_label("Rotate").click()
    turned = sheet(page, 1).locator(".highlight").last.bounding_box()
    assert turned["width"] / turned["height"] == pytest.approx(upright["height"] / upright["width"], rel=0.02)
    assert_only_black_is_highlighted(sheet(page, 1).screenshot(animations="disabled"), FAINT)
    page.goto(f"{site}/?q=thermocouples")  # in the right column
    sheet(page, 1)
    for _ in range(3):
        page.get_by_label("Zoom in").click()
    expect(page.locator(".pinpoint").first).to_be_in_viewport(ratio=0.7)


def test_files_of_one_name_are_told_apart_and_a_long_name_leaves_the_page_number(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/?q=quorum+2023")
    names = [re.compile(r"^2023/minutes"), re.compile(r"^2022/minutes")]
    expect(page.locator(".card bdi")).to_contain_text(names)
    expect(page.locator("#only option", has_text="minutes")).to_have_text(names[::-1])
    page.locator(".card").first.click()
    expect(page.locator("#subtitle")).to_have_text(names[0])
    expect(page.locator("#subtitle").get_by_text("p. 1")).to_be_in_viewport(ratio=1)


def test_a_phone_gets_legible_pages_large_buttons_and_the_question_key(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/?q=Viaduct+railway")
    page.locator(".card").first.click()
    expect(sheet(page, 3).locator(".pinpoint").first).to_be_in_viewport(ratio=0.99)
    page.goto(f"{site}/?q=thermocouples")  # in a narrow column
    page.locator(".card").first.click()
    assert sheet(page, 1).bounding_box()["width"] > 612  # over a pixel a point
    sizes = [button.bounding_box() for button in page.locator("#toolbar button").all()]
    assert min(side for size in sizes for side in (size["width"], size["height"])) >= 40
    assert max(size["x"] + size["width"] for size in sizes) <= PHONE["width"]
    page.keyboard.type("/chlorine\n")
    expect(page.locator(".card").first).to_contain_text("Chlorine")
    assert "view=" not in page.url


@pytest.mark.parametrize("question", ["", "chlorine"])
def test_an_unknown_filter_is_explained(page, site, question):
    page.goto(f"{site}/?in=nothing&q={question}")
    expect(page.locator("#results")).to_contain_text("That file is not in the index")
    page.get_by_text("Search all files").click()
    expect(page.locator(".card").first).to_be_visible()


def test_the_outline_leads_to_a_heading_and_follows_the_pages(page, site):
    open_file(page, site, "report.pdf")
    page.get_by_role("button", name="Outline").click()
    document = pincite.load(EXAMPLES / "report.pdf")
    headings = [element for element in document.elements if element.type == "heading"]
    expect(page.locator(".heading bdi")).to_have_text([heading.text for heading in headings])
    page.locator(".heading", has_text="Mains renewal").click()
    expect(sheet(page, 3).locator(".heading-mark")).to_be_in_viewport()
    expect(page.locator(".heading[aria-current]")).to_contain_text("Mains renewal")
    scroll(page, -(10**5))
    expect(page.locator(".heading").first).to_have_attribute("aria-current", "true")


def test_the_outline_of_two_columns_keeps_its_mark_and_back_undoes_a_jump(page, site):
    open_file(page, site, "paper.pdf")
    sheet(page, 1)
    page.keyboard.press("o")
    headings = page.locator(".heading")
    expect(headings.first).to_be_focused()
    places = []
    for number in range(1, headings.count()):
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.evaluate("new Promise(requestAnimationFrame)")  # by then the scroll has been noticed
        expect(headings.nth(number)).to_have_attribute("aria-current", "true")
        places.append(position(page))
    for _ in range(3):
        page.go_back()
    expect(page.locator("#pages")).to_have_js_property("scrollTop", places[-4][0])

"""The web page, in Chromium."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pymupdf
import pytest
from playwright.sync_api import Error, expect, sync_playwright

import pincite
from pincite.server import create_app, sign_in_link
from tests.commands import EXAMPLES, need
from tests.indexes import write_pdf
from tests.pdfs import PROSE, Pdf
from tests.servers import TOKEN, TURNS, assert_only_black_is_highlighted, serving, turned_pdf

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
MARKUP = "<img src=x onerror=alert(1)><b>bold"
OVER_A_BREAK = '"Peak pavement temperature fell"'

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    need(path, "Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for number, turn in enumerate(TURNS):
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
    pdf.set_page_labels([{"startpage": 0, "style": "r"}])
    pdf.save(folder / "long.pdf")
    with pincite.Index(folder / "index", embedder=None, max_tokens=90) as index:
        index.sync(folder, EXAMPLES)
        with serving(index) as url:
            yield url


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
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
    assert tab.faults == []


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def sheet(page, number):
    found = page.locator(f'.sheet[data-page="{number}"]')
    expect(found.locator("img")).to_be_visible()
    return found


@pytest.mark.parametrize("number", range(len(TURNS)), ids=map(str, TURNS))
def test_the_highlight_lies_on_the_words_of_a_turned_page(page, site, number):
    page.set_viewport_size(DESKTOP | {"height": 1100})
    page.goto(site)
    page.get_by_label("Search in").select_option(label=f"turned-{number}.pdf")
    ask(page, "chlorine")
    expect(page.locator(".card")).to_have_count(1)
    assert_only_black_is_highlighted(sheet(page, 1).screenshot(animations="disabled"))


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_hit_over_a_page_break_is_scrolled_into_view(page, site, size):
    page.set_viewport_size(size)
    page.goto(site)
    ask(page, OVER_A_BREAK)
    expect(page.locator(".card").first).to_contain_text("paper.pdfpp. 1–23 Results › 3.1 Canopy cover")
    page.locator(".card").first.click()
    expect(sheet(page, 1).locator(".highlight").first).to_be_in_viewport(ratio=0.99)
    if size is DESKTOP:
        page.set_viewport_size(size | {"height": 400})
        page.get_by_text("Continues on page 2").click()
    expect(sheet(page, 2).locator(".highlight").last).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    if size is PHONE:
        assert page.locator("#toolbar").bounding_box()["height"] < 110
        expect(page.get_by_label("Question")).to_be_hidden()
        page.get_by_label("Back to the list").click()
        expect(page.locator(".card").first).to_be_visible()


def test_keyboard_links_and_history(page, site):
    page.goto(site)
    page.keyboard.type(f"valve {'x' * 48}\n")
    expect(page.locator(".card[aria-current]")).to_contain_text("p. xlviii (PDF p. 48)")
    expect(sheet(page, 48).locator(".highlight").first).to_be_in_viewport(ratio=0.99)
    assert page.locator(".sheet img").count() < 6
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    expect(sheet(page, 49)).to_be_in_viewport(ratio=0.5)
    page.keyboard.press("ArrowLeft")
    page.get_by_label("Copy a link").click()
    expect(page.get_by_text("Link copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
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
    expect(page.locator("#inspector h2")).to_contain_text("Page lx")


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
    frame, drawn = sheet(page, number).bounding_box(), box.bounding_box()
    shares = (drawn["x"] - frame["x"]) / frame["width"], (drawn["y"] - frame["y"]) / frame["height"]
    size = document.pages[1].width, document.pages[1].height
    assert shares == pytest.approx(pincite.to_top_left(table.bbox, *size, fractions=True)[:2], abs=0.003)
    page.keyboard.press("c")
    chunks = [one for one in pincite.chunk(document, max_tokens=90) if number in one.pages]
    expect(page.locator(".entry .text")).to_have_text([chunk.text for chunk in chunks])
    page.keyboard.press("Escape")
    expect(page.locator(".box")).to_have_count(0)


def test_the_printed_link_lets_one_browser_in_and_a_shared_link_holds_no_secret(browser, tmp_path):
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        index.sync(write_pdf(tmp_path / "works.pdf", ["Sources", "Chlorine"]))
        app = create_app(index, token=TOKEN)
        with serving(index, app=app) as url, browser.new_page() as owner, browser.new_page() as other:
            owner.goto(url)
            expect(owner.locator("#results")).to_contain_text("not signed in")
            owner.goto(link := sign_in_link(app, url))
            expect(owner.get_by_role("link", name="works.pdf")).to_be_visible()
            ask(owner, "chlorine")
            sheet(owner, 2)
            assert "#" not in owner.url and TOKEN not in owner.url and owner.context.cookies() == []
            with owner.expect_download() as download:
                owner.get_by_label("Download the PDF").click()
            assert download.value.suggested_filename == "works-highlighted.pdf"
            assert "Chlorine" in pincite.load(download.value.path()).annotations[0].text

            for address in (link, owner.url):
                other.goto(address)
                expect(other.locator("#results")).to_contain_text("not signed in")
            other.locator("#results").get_by_label("Token").fill(TOKEN)
            other.keyboard.press("Enter")
            expect(sheet(other, 2).locator(".highlight").first).to_be_visible()

            owner.evaluate("localStorage.clear()")
            redirect = tmp_path / "open.html"  # as with --open
            redirect.write_text(f'<meta http-equiv="refresh" content="0;url={sign_in_link(app, url)}">')
            owner.goto(redirect.as_uri())
            expect(owner.get_by_role("link", name="works.pdf")).to_be_visible()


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


def test_what_a_pdf_says_stays_text(page, site):
    page.goto(site)
    ask(page, f"zebra {MARKUP}")
    for part in ("bdi", ".headings", ".snippet"):
        expect(page.locator(f".card {part}").first).to_contain_text(MARKUP)
    for view in ("Elements", "Chunks"):
        page.get_by_role("button", name=view).click()
        expect(page.locator("#inspector")).to_contain_text("<script>alert(2)</script>")
    assert page.locator('img[src="x"], body script').count() == 0


def test_empty_stale_and_failed_states_say_what_to_do(page, tmp_path):
    path = tmp_path / "pdfs/works.pdf"
    with pincite.Index(tmp_path / "index", embedder=None) as index, serving(index) as url:
        page.goto(url)
        expect(page.locator("#results")).to_contain_text("pincite index FOLDER")
        index.sync(write_pdf(path, ["Sources", "Chlorine"]))
        ask(page, "xylophone")
        expect(page.locator("#results")).to_contain_text("Try other words")
        ask(page, "chlorine")
        expect(sheet(page, 2).locator(".highlight").first).to_be_visible()

        write_pdf(path, ["Sources", "Filters", "Chlorine"])
        page.locator(".card").first.click()
        expect(page.locator("#notice")).to_contain_text(f"Index it again:pincite index {path} --index")
        expect(page.locator(".highlight, .sheet")).to_have_count(0)
        index.sync(path)
        page.get_by_text("Try again").click()
        expect(sheet(page, 3).locator(".highlight").first).to_be_in_viewport()

        path.rename(tmp_path / "elsewhere.pdf")
        page.reload()
        expect(page.locator("#notice")).to_contain_text("moved or deleted")
        expect(page.locator(".card .badge")).to_have_text("Moved or deleted")
        index.remove(path)
        page.reload()
        expect(page.locator("#notice")).to_contain_text("Search for it again")
    ask(page, "filters")
    expect(page.locator("#results")).to_contain_text("The server does not answer")


def test_the_docs_front_end_works_from_an_allowed_origin_only(browser, tmp_path):
    script = re.search(r"```js\n(.*?)```", (EXAMPLES.parent / "docs/serve.md").read_text(), re.DOTALL)[1]
    own = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=own.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{own.server_port}"
    with own, browser.new_page() as page, pincite.Index(tmp_path / "index", embedder=None) as index:
        page.goto(origin)
        own.shutdown()
        index.sync(EXAMPLES / "report.pdf")

        def run_script(url):
            body = script.replace("http://127.0.0.1:8765", url)
            return page.evaluate(f"async (token) => {{ {body} return shares }}", TOKEN)

        with serving(index, origins=[origin]) as url:
            assert all(0 < share < 1 for share in run_script(url).values())
        with serving(index) as url, pytest.raises(Error, match="Failed to fetch"):
            run_script(url)

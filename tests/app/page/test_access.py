"""Who gets in, and the docs' own front end."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import Error, expect

import pincite
from pincite.server import create_app, sign_in_link
from tests.app.page.actions import ask, downloaded, sheet
from tests.commands import EXAMPLES
from tests.indexes import write_pdf
from tests.servers import TOKEN, serving


def test_the_printed_link_lets_one_browser_in_and_a_shared_link_holds_no_secret(browser, tmp_path):
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        index.sync(write_pdf(tmp_path / "works.pdf", ["Sources", "Chlorine"]))
        app = create_app(index, token=TOKEN)
        with (
            serving(index, app=app) as url,
            browser.new_page(reduced_motion="reduce") as owner,
            browser.new_page(reduced_motion="reduce") as other,
        ):
            owner.goto(url)
            expect(owner.locator("#results")).to_contain_text("not signed in")
            owner.goto(link := sign_in_link(app, url))
            expect(owner.get_by_role("link", name="works.pdf")).to_be_visible()
            ask(owner, "chlorine")
            sheet(owner, 2)
            assert "#" not in owner.url and TOKEN not in owner.url and owner.context.cookies() == []
            assert downloaded(owner)[0] == "works-highlighted.pdf"

            for address in (link, owner.url):
                other.goto(address)
                expect(other.locator("#results")).to_contain_text("not signed in")
            other.locator("#results").get_by_label("Token").fill("guess")
            other.keyboard.press("Enter")
            expect(other.locator("#results").get_by_role("alert")).to_have_text("That token is wrong.")
            other.locator("#results").get_by_label("Token").fill(TOKEN)
            other.keyboard.press("Enter")
            expect(sheet(other, 2).locator(".highlight").first).to_be_visible()

            owner.evaluate("localStorage.clear()")
            owner.goto(f"{url}/?q=chlorine&mode=quote&hit=quote")
            expect(owner.locator("#notice")).to_contain_text("not signed in")
            redirect = tmp_path / "open.html"  # as with --open
            redirect.write_text(f'<meta http-equiv="refresh" content="0;url={sign_in_link(app, url)}">')
            owner.goto(redirect.as_uri())
            expect(owner.locator(".pinpoint").first).to_be_in_viewport()
            assert owner.url.endswith("hit=quote")


def test_the_docs_front_end_works_from_an_allowed_origin_only(browser, tmp_path):
    script = re.search(
        r"```js\n(.*?)```", (EXAMPLES.parent / "docs/reference/web.md").read_text(), re.DOTALL
    )[1]
    own = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=own.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{own.server_port}"
    with own, browser.new_page() as page, pincite.Index(tmp_path / "index", embedder=None) as index:
        page.goto(origin)
        own.shutdown()
        index.sync(EXAMPLES / "report.pdf")

        def run_script(url):
            body = script.replace("http://127.0.0.1:8765", url)
            return page.evaluate(f"async (token) => {{ {body} return [hit.locations, pages] }}", TOKEN)

        with serving(index, origins=[origin]) as url:
            locations, pages = run_script(url)
            boxes = [box for one in pages for box in one["boxes"]]
            assert len(boxes) == len(locations) > len(pages) > 1
            assert all(0 < share < 1 for box in boxes for share in box.values())
        with serving(index) as url, pytest.raises(Error, match="Failed to fetch"):
            run_script(url)

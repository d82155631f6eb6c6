"""The page of a real `pincite serve` follows its folder, with no reload. The tests share the server."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.app.page.actions import ask, downloaded, follow_advice, lock, sheet, shown_command
from tests.indexes import write_pdf
from tests.servers import TOKEN

OPTIONS = ["--include", "md", "--embedder", "none", "--max-pages", "9"]


@contextmanager
def started(arguments, folder):
    """The server's URL, and its process."""
    command, environment = [Path(sys.executable).with_name("pincite"), *arguments], {"PINCITE_TOKEN": TOKEN}
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | environment, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield (
                next(url[0] for line in process.stderr if (url := re.search(r"http://[\d.:]+", line))),
                process,
            )
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    (pdfs := tmp_path_factory.mktemp("following") / "Ann's PDFs").mkdir()
    arguments = ["serve", pdfs.name, "--port", "0", "--ocr", "off", "--password", "secret", *OPTIONS]
    with started(arguments, pdfs.parent) as (url, process):
        yield SimpleNamespace(url=url, process=process, pdfs=pdfs)


@pytest.fixture
def page(page, served):
    """Its timers run ten times as fast."""
    page.goto(served.url)
    page.evaluate(
        "() => { const wait = setTimeout; window.setTimeout = (run, ms) => wait(run, ms == 2000 ? 200 : ms) }"
    )
    return page


def test_files_arrive_change_and_go(page, served):
    expect(page.locator("#results")).to_contain_text(f"Copy PDFs into {served.pdfs}")
    works = write_pdf(served.pdfs / "works.pdf", {"Chlorine": "The dose is 41 grams."})
    page.get_by_role("link", name="works.pdf").click()
    sheet(page, 1)
    write_pdf(served.pdfs / "town.pdf", ["Leaks"])
    expect(page.locator(".card bdi")).to_have_text(["town.pdf", "works.pdf"])
    expect(page.locator(".card[aria-current]")).to_be_focused()

    ask(page, "dose")
    expect(page.locator(".card")).to_contain_text("41 grams")
    expect(sheet(page, 1).locator(".pinpoint").first).to_be_visible()
    write_pdf(works, {"Filters": "Sand is washed.", "Chlorine": "The dose is 57 grams."})
    expect(page.locator(".card")).to_contain_text("57 grams")
    expect(sheet(page, 2).locator(".pinpoint").first).to_be_in_viewport()
    works.unlink()
    expect(page.locator("#results")).to_contain_text("Nothing found")
    expect(page.locator("#notice")).to_contain_text("no longer in the index")


def test_what_the_sync_cannot_read_is_named_and_can_be_mended(page, served, tmp_path):
    (served.pdfs / "half.pdf").write_bytes(b"%PDF-1.7")
    (served.pdfs / "broken.pdf").write_text("no PDF %%EOF")
    lock(write_pdf(tmp_path / "locked.pdf", ["Drought"]), "sésame").rename(served.pdfs / "locked.pdf")
    for line in ("half.pdf: not completely written yet", "broken.pdf: not a PDF", "locked.pdf: locked"):
        expect(page.locator("#progress")).to_contain_text(line)
    page.get_by_role("link", name="broken.pdf").click()
    expect(page.locator("#notice")).to_contain_text("move it away, and the index will follow")
    expect(page.locator(".command")).to_have_count(0)
    for name in ("half.pdf", "broken.pdf"):
        (served.pdfs / name).unlink()
    page.get_by_role("link", name="Locked: open it").click()
    page.get_by_label("Password").fill("sésame")
    page.keyboard.press("Enter")
    sheet(page, 1)
    expect(page.locator("#progress")).to_be_hidden()


def test_a_restarted_server_follows_the_same_files_in_the_same_formats(page, served, tmp_path):
    expect(page.locator("#totals")).not_to_be_empty()
    served.process.terminate()
    served.process.wait()
    arguments = shown_command(page, "serve")
    assert {*OPTIONS, str(served.pdfs)} <= set(arguments) and "secret" not in arguments
    with started(arguments, tmp_path) as (url, _):
        assert url == served.url
        (served.pdfs / "plan.md").write_text("# Plan\n\nThe new weir opens in March.\n")
        expect(page.get_by_role("link", name="plan.md")).to_be_visible()
        ask(page, "weir")
        expect(sheet(page, 1).locator(".pinpoint").first).to_be_in_viewport()
        expect(page.locator("#subtitle")).to_have_text("plan.md · p. 1 · as a PDF")
        name, layers = downloaded(page)
        assert name == "plan-highlighted.pdf" and layers[-1] == "The new weir opens in March."

        location = Path(arguments[-1])
        location.rename(tmp_path / "moved")
        expect(page.locator("#results")).to_contain_text("The index is gone")
        (served.pdfs / "locked.pdf").unlink(missing_ok=True)
        follow_advice(page, "pincite index")
        expect(page.locator(".card bdi")).to_have_text(["plan.md"])

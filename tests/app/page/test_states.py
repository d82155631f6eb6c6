"""What the page says when something is wrong. Each command is run as shown, from another folder."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pymupdf
import pytest
from playwright.sync_api import expect

import pincite
from eval.cluster_costs import chroma_server
from pincite.server import create_app
from tests.app.page.actions import ask, open_file, sheet
from tests.commands import run
from tests.indexes import WordEmbeddings, write_pdf
from tests.pdfs import PROSE
from tests.servers import TOKEN, serving, template


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return template(
        tmp_path_factory.mktemp("states"), {"works.pdf": ["Sources", "Chlorine"]}, ".pincite", embedder=None
    )


@pytest.fixture
def index(built, tmp_path, monkeypatch):
    """It is opened by a relative path, in a folder whose name needs quotes."""
    shutil.copytree(built, tmp_path / "Ann's work")
    monkeypatch.chdir(tmp_path / "Ann's work")
    with pincite.Index(embedder=None) as index:
        yield index


@pytest.fixture
def url(index, tmp_path, monkeypatch):
    with serving(index) as url:
        (tmp_path / "elsewhere").mkdir()
        monkeypatch.chdir(tmp_path / "elsewhere")
        yield url
    assert list(Path.cwd().iterdir()) == []


@pytest.fixture
def pdfs(tmp_path):
    return tmp_path / "Ann's work/pdfs"


def shown_command(page, holding, **words):
    """The arguments of the command on the page, with the user's own `words` filled in."""
    program, *arguments = shlex.split(page.locator(".command", has_text=holding).first.inner_text())
    assert program == "pincite"
    return [words.get(argument, argument) for argument in arguments]


def follow_advice(page, holding, *more, **words):
    result = run(*shown_command(page, holding, **words), *more)
    assert result.exit_code == 0, result.stderr


def expect_highlight(page, number):
    expect(sheet(page, number).locator(".highlight").first).to_be_in_viewport()


def lock(path, password):
    with pymupdf.open(stream=path.read_bytes()) as pdf:
        pdf.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password)
    return path


def test_a_changed_file_is_indexed_again_and_a_deleted_one_removed(page, url, index, pdfs):
    page.goto(url)
    ask(page, "xylophone")
    expect(page.locator("#results")).to_contain_text("Try other words")
    ask(page, "chlorine")
    expect_highlight(page, 2)
    write_pdf(pdfs / "works.pdf", ["Sources", "Filters", "Chlorine"])
    page.locator(".card").first.click()
    expect(page.locator("#notice")).to_contain_text("has changed")
    expect(page.locator(".highlight, .sheet")).to_have_count(0)
    follow_advice(page, "pincite index")
    page.get_by_text("Try again").click()
    expect_highlight(page, 3)

    (pdfs / "works.pdf").unlink()
    page.get_by_label("Download the PDF").click()
    expect(page.locator("#notice")).to_contain_text("moved or deleted")
    page.reload()
    expect(page.locator(".card .badge")).to_have_text("Moved or deleted")
    follow_advice(page, "pincite remove")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("Search for it again")
    write_pdf(pdfs / "new.pdf", ["Chlorine"])
    follow_advice(page, "FOLDER", FOLDER=pdfs)
    page.get_by_text("Look again").click()
    expect(page.locator(".card")).to_contain_text("new.pdf")


def test_a_renamed_or_moved_folder_is_mended_whole(page, url, index, pdfs):
    index.sync(write_pdf(pdfs / "old/town.pdf", ["Leaks"]))
    renamed, moved = pdfs.with_name("papers"), pdfs.parent.parent / "archive"
    for old, new, words in [(pdfs, renamed, {}), (renamed, moved, {"FOLDER": moved})]:
        old.rename(new)
        page.goto(f"{url}/?q=leaks")
        follow_advice(page, "pincite index", **words)
        assert [file.path for file in index.files()] == [str(new / "old/town.pdf"), str(new / "works.pdf")]


def test_locked_files_are_indexed_and_viewed_each_with_its_own_password(page, url, index, pdfs):
    index.sync(lock(write_pdf(pdfs / "town.pdf", ["Leaks"]), "first"))
    lock(pdfs / "works.pdf", "sécond")
    for name, password in [("town.pdf", "first"), ("works.pdf", "sécond")]:
        open_file(page, url, name)
        follow_advice(page, "--password", PASSWORD=password)
        page.get_by_text("Try again").click()
        page.get_by_label("Password").fill("guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That password is wrong.")
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
        sheet(page, 1)
    ask(page, "leaks")
    expect_highlight(page, 1)


def test_new_files_and_a_rebuilt_index_show_without_a_reload(page, url, index, pdfs):
    page.goto(url)
    expect(page.locator("#totals")).to_have_text("1 file · 2 pages")
    index.sync(write_pdf(pdfs / "town.pdf", ["Leaks"]))
    ask(page, "chlorine")
    expect(page.locator("#totals")).to_have_text("2 files · 3 pages")
    expect(page.locator("#only option")).to_have_text(["All files", "town.pdf", "works.pdf"])
    shutil.rmtree(pdfs.parent / ".pincite")
    ask(page, "leaks")
    expect(page.locator("#results")).to_contain_text("The index is gone")
    follow_advice(
        page, "FOLDER", "--embedder", "none", FOLDER=write_pdf(pdfs / "new/dry.pdf", ["Drought"]).parent
    )
    ask(page, "drought or chlorine")
    expect(page.locator(".card bdi")).to_have_text(["dry.pdf"])
    expect(page.locator("#totals")).to_have_text("1 file · 1 page")


def test_the_page_says_what_the_index_still_lacks_until_it_is_complete(page, tmp_path):
    with pincite.Index(tmp_path / "index", embedder=WordEmbeddings()) as index:
        app = create_app(index, token=TOKEN)
        app.state.sync_state = lambda: "still being filled"
        with serving(index, app=app) as url:
            page.goto(url)
            expect(page.locator("#progress")).to_have_text("The index is still being filled.")
            index.sync(write_pdf(tmp_path / "new.pdf", ["Drought"]), embed=False)
            app.state.sync_state = str
            expect(page.locator(".card bdi")).to_have_text(["new.pdf"])
            expect(page.locator("#progress")).to_have_text("Search by meaning covers 0% of the text so far.")
            index.embed("new.pdf")
            expect(page.locator("#progress")).to_be_hidden()
            app.state.sync_problems = lambda: ["<b>half.pdf: not completely written yet"]
            page.reload()
            expect(page.locator("#progress")).to_have_text("<b>half.pdf: not completely written yet")


def test_a_stopped_server_is_started_again(page, index, tmp_path):
    with serving(index) as url:
        page.goto(url)
        expect(page.locator(".card")).to_have_count(1)
    ask(page, "chlorine")
    expect(page.locator("#results")).to_contain_text("The server does not answer")
    command = [Path(sys.executable).with_name("pincite"), *shown_command(page, "serve")]
    environment = os.environ | {"PINCITE_TOKEN": TOKEN}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert url in server.stderr.readline()
            page.get_by_text("Try again").click()
            expect_highlight(page, 2)
        finally:
            server.terminate()


def test_the_inspector_says_where_text_came_from_and_which_option_helps(page, url, index, pdfs):
    with pymupdf.open(write_pdf(pdfs / "scan.pdf", ["Drought"])) as pdf, pymupdf.open() as scans:
        picture = pdf[0].get_pixmap(dpi=120, colorspace="gray", clip=(50, 110, 560, 330))
        for _ in range(2):
            scans.new_page(-1, 510, 220).insert_image((0, 0, 510, 220), pixmap=picture)
        scans[1].insert_textbox((20, 40, 490, 200), PROSE[7], render_mode=3)
        scans.new_page(-1, 510, 600).insert_image((0, 300, 510, 520), pixmap=picture)
        scans[2].insert_textbox((20, 100, 490, 280), PROSE[1] + " " + PROSE[2])
        (pdfs / "scan.pdf").write_bytes(scans.tobytes(deflate=True))
    index.sync(pdfs, ocr="off")
    open_file(page, url, "scan.pdf")
    page.get_by_role("button", name="Elements").click()
    report = page.locator("#inspector header")
    expect(report).to_contain_text("OCR is off")
    follow_advice(page, "--ocr auto")
    page.reload()
    expect(report).to_contain_text("Read by OCR")
    expect(page.locator(".entry", has_text="hoses").first).to_be_visible()
    for origin in ("an old OCR layer", "only a picture read by OCR"):
        page.get_by_label("Next page").click()
        expect(report).to_contain_text(origin)
        expect(report.locator(".command")).to_contain_text("--ocr force")


def test_over_a_chroma_server_a_failing_embedder_leaves_search_by_words(page, tmp_path, monkeypatch):
    def refuse(text):
        raise ConnectionError("quota used up")

    monkeypatch.setattr("pincite.indexing.storage.store.cache_folder", lambda: tmp_path / "cache")
    embedder = WordEmbeddings()
    with (
        chroma_server(tmp_path / "chroma") as (address, _),
        pincite.Index(address, embedder=embedder) as index,
    ):
        index.sync(write_pdf(tmp_path / "works.pdf", ["Sources", "Chlorine"]))
        with serving(index) as url:
            page.goto(f"{url}/?q=chlorine")
            expect_highlight(page, 2)
            embedder.embed_query = refuse
            ask(page, "sources")
            expect(page.locator("#results")).to_contain_text("quota used up")
            page.get_by_text("Search by words only").click()
            expect_highlight(page, 1)
            (tmp_path / "works.pdf").unlink()
            page.locator(".card").first.click()
            follow_advice(page, "pincite remove")
            page.goto(url)
            expect(page.locator("#results")).to_contain_text(f"pincite index FOLDER --index {address}")

"""What the page says when something is wrong. Each command is run as shown, from another folder."""

import shlex
import shutil
from pathlib import Path

import click
import pymupdf
import pytest
from playwright.sync_api import expect

import pincite
from eval.cluster_costs import chroma_server
from pincite.cli import watching
from pincite.cli.serving import serve
from pincite.server import create_app
from tests.app.page.actions import ask, come_back, follow_advice, lock, open_file, sheet, shown_command
from tests.app.test_watch import wait_for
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


def expect_highlight(page, number):
    expect(sheet(page, number).locator(".highlight").first).to_be_in_viewport()


def test_a_changed_file_is_indexed_again_and_a_deleted_one_removed(page, url, index, pdfs):
    page.goto(url)
    ask(page, "xylophone")
    expect(page.locator("#results")).to_contain_text("Try other words")
    ask(page, "chlorine")
    expect_highlight(page, 2)
    write_pdf(pdfs / "works.pdf", ["Sources", "Filters", "Chlorine"])
    come_back(page)
    expect(page.locator(".card .badge")).to_have_text("Changed since indexed")
    expect(page.locator("#notice")).to_contain_text("has changed")
    expect(page.locator(".highlight, .sheet")).to_have_count(0)
    follow_advice(page, "pincite index")
    come_back(page)
    expect_highlight(page, 3)

    (pdfs / "works.pdf").unlink()
    come_back(page)
    expect(page.locator("#notice")).to_contain_text("moved or deleted")
    page.reload()
    expect(page.locator(".card .badge")).to_have_text("Moved or deleted")
    follow_advice(page, "pincite remove")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("Search for it again")
    write_pdf(pdfs / "new.pdf", ["Chlorine"])
    follow_advice(page, "FOLDER", FOLDER=pdfs)
    come_back(page)
    expect(page.locator(".card")).to_contain_text("new.pdf")


def test_a_renamed_or_moved_folder_is_mended_whole(page, url, index, pdfs):
    index.sync(write_pdf(pdfs / "old/town.pdf", ["Leaks"]))
    renamed, moved = pdfs.with_name("papers"), pdfs.parent.parent / "archive"
    for old, new, words in [(pdfs, renamed, {"FOLDER": renamed}), (renamed, moved, {"FOLDER": moved})]:
        old.rename(new)
        page.goto(f"{url}/?q=leaks")
        follow_advice(page, "pincite index", **words)
        assert [file.path for file in index.files()] == [str(new / "old/town.pdf"), str(new / "works.pdf")]


def test_locked_files_are_indexed_and_viewed_each_with_its_own_password(page, url, index, pdfs):
    index.sync(lock(write_pdf(pdfs / "town.pdf", ["Leaks"]), "first"))
    index.sync(lock(pdfs / "works.pdf", "sécond"), password="sécond")
    for name, password in [("town.pdf", "first"), ("works.pdf", "sécond")]:
        open_file(page, url, name)
        page.get_by_label("Password").fill("guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That password is wrong.")
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
        sheet(page, 1)
    ask(page, "leaks")
    expect_highlight(page, 1)


def test_a_broken_file_is_mended_or_taken_out_for_good(page, url, index, pdfs):
    for name in ("a.pdf", "b.pdf"):
        (pdfs / name).write_text("no PDF")
    index.sync(pdfs)
    open_file(page, url, "a.pdf")
    arguments = shown_command(page, "pincite index")
    write_pdf(pdfs / "a.pdf", ["Leaks"])
    assert run(*arguments).exit_code == 0
    open_file(page, url, "b.pdf")
    expect(page.locator("#notice")).to_contain_text("move it out of its folder")
    arguments = shown_command(page, "pincite remove")
    (pdfs / "b.pdf").unlink()
    assert run(*arguments).exit_code == 0
    assert [file.status for file in index.files()] == ["current", "current"]


def test_a_damaged_index_is_moved_away_and_built_again(page, url, index, pdfs):
    folder = pdfs.with_name(".pincite")
    (folder / "junk").write_text("no database " * 1000)
    (folder / "junk").replace(folder / "pincite.sqlite3")
    for beside in folder.glob("pincite.sqlite3-*"):
        beside.unlink()
    page.goto(url)
    expect(page.locator("#results")).to_contain_text("It is damaged: move that folder away")
    folder.rename(pdfs.with_name("damaged"))
    come_back(page)
    follow_advice(page, "FOLDER", "--embedder", "none", FOLDER=pdfs)
    come_back(page)
    expect(page.locator(".card bdi")).to_have_text(["works.pdf"])


def test_the_command_for_a_missing_index_makes_it_there(pdfs, index):
    advice = run("serve", "--port", 0, "--index", "my index").stderr.split("`")[1]
    arguments = [pdfs if word == "PATH" else word for word in shlex.split(advice)[1:]]
    assert run(*arguments, "--embedder", "none").exit_code == 0
    assert "works.pdf" in run("files", "--index", "my index").stdout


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


def test_vectors_that_another_process_left_out_are_filled_in(page, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "_LOOK_SECONDS", 0.1)
    with pincite.Index(tmp_path / "index", embedder=WordEmbeddings()) as index:
        app = create_app(index, token=TOKEN)
        with serving(index, app=app) as url:
            index.sync(write_pdf(tmp_path / "old.pdf", ["Leaks"]), embed=False)
            page.goto(url)
            expect(page.locator("#progress")).to_contain_text("0% of the text. Index.embed() does the rest")
            with click.Context(serve), watching.Watcher(index, [], {"workers": 1}).in_background():
                expect(page.locator("#progress")).to_be_hidden()
                index.sync(write_pdf(tmp_path / "new.pdf", ["Drought"]), embed=False)
                wait_for(lambda: not index.missing_vectors)
            app.state.sync_state = lambda: "out of date, as its sync failed: <b>disk full"
            come_back(page)
            expect(page.locator("#progress")).to_contain_text("its sync failed: <b>disk full.")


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
    follow_advice(page, "--ocr-language", LANGUAGE="eng")
    for origin in ("an old OCR layer", "only a picture read by OCR"):
        page.get_by_label("Next page").click()
        expect(report).to_contain_text(origin)
        expect(report.locator(".command")).to_contain_text("--ocr force")
    follow_advice(page, "--ocr force")
    come_back(page)
    expect(report).to_contain_text("Read by OCR")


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
            come_back(page)
            follow_advice(page, "pincite remove")
            page.goto(url)
            expect(page.locator("#results")).to_contain_text(f"pincite index FOLDER --index {address}")

"""Following folders: `index --watch` as a process of its own, and the watcher that `serve` and `mcp` have."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import click
import pytest
from starlette.testclient import TestClient

import pincite
from pincite.agents.tools import Tools
from pincite.cli.watching import Watcher
from pincite.indexing.sync import watch
from pincite.server import create_app
from tests.commands import EXAMPLES
from tests.indexes import WordEmbeddings, write_pdf

# A background job inherits an order to ignore Ctrl-C.
PROGRAM = "from signal import *; signal(SIGINT, default_int_handler); from pincite.cli import main; main()"


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_watch_follows_its_folder_and_reads_no_half_written_file(tmp_path):
    folder, report = tmp_path / "docs", (EXAMPLES / "report.pdf").read_bytes()
    folder.mkdir()
    (folder / "form.pdf").write_bytes((EXAMPLES / "form.pdf").read_bytes())
    (folder / "report.pdf").write_bytes(report[: len(report) // 2])
    location = folder / ".pincite"
    command = [sys.executable, "-c", PROGRAM, "index", folder, "--watch"]
    with pincite.Index(location, embedder=None) as index:

        def names():
            return [os.path.relpath(file.path, folder) for file in index.files()]

        options = ["--index", location, "--embedder", "none"]
        with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as watcher:
            try:
                wait_for(names)
                (folder / "papers").mkdir()
                (folder / "papers/trees.pdf").write_bytes((EXAMPLES / "paper.pdf").read_bytes())
                wait_for(lambda: len(names()) > 1)
                assert names() == ["form.pdf", "papers/trees.pdf"]
                (folder / "report.pdf").write_bytes(report)
                (folder / "form.pdf").unlink()
                wait_for(lambda: names() == ["papers/trees.pdf", "report.pdf"])
                assert index.search("Viaduct Road")[0].chunk.source.endswith("report.pdf")
            finally:
                watcher.send_signal(signal.SIGINT)
            assert "damage" not in watcher.stderr.read()
    assert watcher.returncode == 0


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "SHORTEST_PAUSE_SECONDS", 0.2)
    monkeypatch.setattr(watch, "_PAUSE_FACTOR", 1)
    monkeypatch.setattr(watch, "_QUIET_SECONDS", 0.1)
    monkeypatch.chdir(tmp_path)
    with pincite.Index(tmp_path / "index", embedder=WordEmbeddings()) as index:
        yield index


@contextmanager
def watching(index, folder, **options):
    watcher = Watcher(index, [folder], {"workers": 1} | options)
    with click.Context(click.Command("mcp")), watcher.in_background():
        yield watcher


def wait_for_files(index, *names):
    wait_for(lambda: [os.path.relpath(file.path) for file in index.files()] == list(names))


def test_a_folder_that_is_absent_at_first_and_then_made_anew_is_followed(index, tmp_path):
    docs = tmp_path / "docs"
    with watching(index, docs) as watcher:
        wait_for(lambda: "docs: no such file" in watcher.remark())
        write_pdf(docs / "a.pdf", ["Leaks"])
        wait_for_files(index, "docs/a.pdf")
        shutil.rmtree(docs)
        write_pdf(docs / "b.pdf", ["Drought"])
        wait_for_files(index, "docs/b.pdf")
        wait_for(lambda: not watcher.remark())


def test_an_option_that_a_file_is_given_later_outlasts_the_watchers_own(index, tmp_path):
    first = write_pdf(tmp_path / "docs/a.pdf", ["Leaks"])
    first.with_name("b.pdf").write_bytes(b"%PDF-1.7")
    with watching(index, first.parent, ocr="off") as watcher:
        wait_for(lambda: "not completely written" in watcher.remark())
        index.sync(first, ocr="auto")
        write_pdf(first.with_name("b.pdf"), ["Drought"])
        wait_for_files(index, "docs/a.pdf", "docs/b.pdf")
    assert [file.reading for file in index.files()] == [{}, {"ocr": "off"}]


def test_watching_outlasts_a_name_that_is_not_utf_8_and_a_folder_that_cannot_be_read(index, tmp_path):
    docs = write_pdf(tmp_path / "docs/a.pdf", ["Leaks"]).parent
    with watching(index, docs):
        wait_for_files(index, "docs/a.pdf")
        (docs / os.fsdecode(b"caf\xe9.txt")).touch()
        (docs / "private").mkdir(0o000)
        time.sleep(0.5)
        write_pdf(docs / "b.pdf", ["Drought"])
        wait_for_files(index, "docs/a.pdf", "docs/b.pdf")
    (docs / "private").rmdir()


def test_a_failed_sync_is_shown_once_and_retried(index, tmp_path, monkeypatch, capsys):
    docs, tries = write_pdf(tmp_path / "docs/a.pdf", ["Leaks"]).parent, []

    def fail(*_, **__):
        tries.append(1)
        raise OSError(errno.EIO, "Input/output error")

    index.sync = fail
    with watching(index, docs) as watcher:
        wait_for(lambda: len(tries) > 2)
        assert "its sync failed: [Errno 5] Input/output" in Tools(index, state=watcher.remark).files()
        del index.sync
        wait_for_files(index, "docs/a.pdf")
        wait_for(lambda: not watcher.remark() and not index.missing_vectors)
    assert capsys.readouterr().err.count("Input/output") == 1


def test_a_half_written_file_is_named_everywhere_and_holds_back_no_deletion(index, tmp_path, capsys):
    docs = write_pdf(tmp_path / "docs/a.pdf", ["Leaks"]).parent
    whole = write_pdf(docs / "b.pdf", ["Drought"]).read_bytes()
    (docs / "half.pdf").write_bytes(whole[:200])
    line = "docs/half.pdf: not completely written yet"
    with watching(index, docs) as watcher:
        wait_for_files(index, "docs/a.pdf", "docs/b.pdf")
        (docs / "a.pdf").unlink()
        wait_for_files(index, "docs/b.pdf")
        wait_for(lambda: line in Tools(index, state=watcher.remark).search("drought"))
        app = create_app(index, token="secret")
        app.state.sync_problems = watcher.problems
        api = TestClient(app, "http://localhost:80", headers={"Authorization": "Bearer secret"})
        assert api.get("/api/files").json()["problems"] == [line]
        assert api.get("/api/files", params={"where": '{"year": 2023}'}).json()["problems"] == []
    assert capsys.readouterr().err.count(line) == 1


def test_a_broken_file_is_read_again_only_once_it_has_changed(index, tmp_path):
    docs, waiting = write_pdf(tmp_path / "docs/a.pdf", ["Leaks"]).parent, watch.WaitingFiles()
    (docs / "b.pdf").write_text("no PDF %%EOF")

    def sync():
        totals = {0}
        report = index.sync(
            docs, embed=False, wait_for=waiting.has, progress=lambda _, total: totals.add(total)
        )
        return max(totals), [error.cause for error in waiting.settled(report).failed], report.waiting

    assert sync() == (2, ["not a PDF"], [])
    assert sync() == sync() == (0, ["not a PDF"], [])
    write_pdf(docs / "b.pdf", ["Drought"])
    assert sync() == (1, [], [])

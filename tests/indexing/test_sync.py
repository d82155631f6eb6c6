import os
import random
import shutil
import sqlite3
import stat
import subprocess
import sys

import pytest

from pincite.indexing import EmbedderError, Index, IndexFormatError, StorageError
from pincite.indexing.sync import settings
from tests.indexes import TOPICS, WordEmbeddings, contents, ids_in_chroma, write_pdf


@pytest.fixture
def docs(tmp_path):
    write_pdf(tmp_path / "docs/a.pdf", ["Sources", "Settling", "Filters"])
    write_pdf(tmp_path / "docs/sub/b.PDF", ["Leaks", "Drought"])
    return tmp_path / "docs"


@pytest.fixture
def embedder():
    return WordEmbeddings()


@pytest.fixture
def index(tmp_path, docs, embedder):
    with Index(tmp_path / "index", embedder=embedder) as index:
        index.sync(docs)
        embedder.texts.clear()
        yield index


def files_holding(text, folder):
    return [file for file in folder.rglob("*") if file.is_file() and text in file.read_bytes()]


def test_a_second_sync_does_nothing(index, docs, embedder):
    (docs / "a.pdf").touch()
    report = index.sync(docs)
    assert (len(report.unchanged), report.added, report.updated, embedder.texts) == (2, [], [], [])


def test_an_unchanged_sync_loads_neither_model_nor_chroma(tmp_path, docs):
    with Index(tmp_path / "real") as index:
        assert index.sync(docs).embedded == 5
    script = (
        "import sys, pincite; assert len(pincite.Index(sys.argv[1]).sync(sys.argv[2]).unchanged) == 2;"
        "assert not {'onnxruntime', 'chromadb', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "real", docs], check=True)


def test_an_edit_embeds_only_the_changed_chunk_even_with_the_old_time(index, docs, embedder):
    before = (docs / "a.pdf").stat()
    write_pdf(docs / "a.pdf", ["Billing", "Sources", "Settling", "Filters"])
    os.utime(docs / "a.pdf", ns=(before.st_atime_ns, before.st_mtime_ns))
    report = index.sync(docs)
    assert (report.updated, report.embedded) == ([str(docs / "a.pdf")], 1)
    assert "meters" in embedder.texts[0]
    assert index.search("crushed coal")[0].chunk.pages == [4]


def test_a_renamed_file_keeps_its_vectors(index, docs, embedder):
    (docs / "a.pdf").rename(docs / "sub/c.pdf")
    report = index.sync(docs)
    assert (report.added, report.removed, embedder.texts) == (
        [str(docs / "sub/c.pdf")],
        [str(docs / "a.pdf")],
        [],
    )


def test_a_file_that_is_waited_for_holds_up_nothing_else(index, docs):
    (docs / "a.pdf").write_text("half")
    (docs / "sub/b.PDF").unlink()
    report = index.sync(docs, wait_for=lambda path: path.endswith("a.pdf"))
    assert (report.waiting, report.removed) == ([str(docs / "a.pdf")], [str(docs / "sub/b.PDF")])
    assert index.search("coal", mode="keyword") and not report.failed


def test_any_changes_leave_what_a_fresh_index_holds(tmp_path, index, docs):
    chance = random.Random(1)
    for _ in range(12):
        path, other = (
            docs / chance.choice(["", "sub"]) / chance.choice(["a.pdf", "x_report.pdf"]) for _ in "ab"
        )
        if path.exists() and chance.random() < 0.5:
            chance.choice([path.unlink, lambda path=path, other=other: path.rename(other)])()
        else:
            write_pdf(path, chance.sample(list(TOPICS), 3))
        index.sync(docs)
    with Index(tmp_path / "fresh", embedder=WordEmbeddings()) as fresh:
        fresh.sync(docs)
        assert contents(index) == contents(fresh)
    assert ids_in_chroma(tmp_path / "index") == sorted(chunk.id for chunk in index.chunks())


def test_a_missing_folder_removes_nothing(index, docs):
    docs.rename(docs.with_name("unmounted"))
    report = index.sync(docs)
    assert ([error.source for error in report.failed], report.removed) == ([str(docs)], [])
    assert [file.status for file in index.files()] == ["missing", "missing"]
    assert index.search("crushed coal")


def test_a_file_that_no_longer_parses_keeps_its_chunks(index, docs):
    good = (docs / "a.pdf").read_bytes()
    (docs / "a.pdf").write_text("not a PDF")
    assert index.files("a.pdf")[0].status == "changed"
    for _ in range(2):
        assert [error.source for error in index.sync(docs).failed] == [str(docs / "a.pdf")]
    (file,) = index.files("a.pdf")
    assert (file.status, file.chunks) == ("failed", 3)
    assert "PDF" in file.error
    (docs / "a.pdf").write_bytes(good)
    assert not index.sync(docs).failed
    assert index.files("a.pdf")[0].status == "current"


def test_syncing_one_folder_leaves_the_others(index, docs):
    write_pdf(docs.with_name("docs2") / "c.pdf", ["Billing"])
    index.sync(docs.with_name("docs2"))
    assert not index.sync(docs).removed
    assert len(index.files()) == 3


def test_copies_stay_apart_and_spellings_of_a_path_do_not(index, docs, monkeypatch):
    shutil.copy(docs / "a.pdf", docs / "sub/a.pdf")
    (docs / "link.pdf").symlink_to(docs / "sub/b.PDF")
    docs.with_name("alias").symlink_to(docs)
    monkeypatch.chdir(docs)
    index.sync(".", "sub/../a.pdf", docs.with_name("alias"), "link.pdf")
    assert [file.path for file in index.files()] == [
        str(docs / name) for name in ("a.pdf", "sub/a.pdf", "sub/b.PDF")
    ]
    assert len({chunk.id for chunk in index.chunks()}) == 8


def test_a_file_replaced_by_a_link_is_no_copy(index, docs):
    (docs / "sub/b.PDF").unlink()
    (docs / "sub/b.PDF").symlink_to(docs / "a.pdf")
    assert index.sync(docs).removed == [str(docs / "sub/b.PDF")]


def test_an_unreadable_folder_removes_nothing(index, docs, monkeypatch):
    def denied(real):
        """Permissions do not bind the superuser, whom tests often run as."""

        def call(path=".", *arguments, **options):
            if str(path).startswith(str(docs / "sub")) and (real.__name__ == "scandir" or "PDF" in str(path)):
                raise PermissionError(13, "Permission denied")
            return real(path, *arguments, **options)

        return call

    for name in ("stat", "scandir"):
        monkeypatch.setattr(os, name, denied(getattr(os, name)))
    report = index.sync(docs)
    assert ([error.source for error in report.failed], report.removed) == ([str(docs / "sub")], [])


def test_a_name_that_is_not_utf8_is_indexed(index, docs):
    path = write_pdf(docs / os.fsdecode(b"caf\xe9 [menu] list.pdf"), ["Billing"])
    assert index.sync(docs).added == [str(path)]
    assert index.search("meters", files=path)[0].chunk.source == str(path)


def test_removed_text_is_gone_from_search_and_from_the_disk(tmp_path, index, docs):
    assert index.remove("", "other.pdf") == []
    assert index.remove(docs / "sub") == [str(docs / "sub/b.PDF")]
    assert not index.search("fountains", mode="keyword")
    assert all("fountains" not in hit.chunk.text for hit in index.search("fountains", k=50))
    assert not files_holding(b"untain", tmp_path / "index")
    assert len(ids_in_chroma(tmp_path / "index")) == 3


def test_text_that_a_new_version_lacks_is_gone_from_the_disk(tmp_path, index, docs):
    assert files_holding(b"untain", tmp_path / "index")
    write_pdf(docs / "sub/b.PDF", ["Leaks"])
    index.sync(docs)
    assert not files_holding(b"untain", tmp_path / "index")


def test_another_embedder_is_refused_by_name(tmp_path, index):
    with pytest.raises(EmbedderError, match=r"WordEmbeddings words, not .*WordEmbeddings other"):
        Index(tmp_path / "index", embedder=WordEmbeddings("other"))
    with Index(tmp_path / "index") as without:
        assert without.search("coal", mode="keyword")
        with pytest.raises(EmbedderError, match="Pass that object"):
            without.search("coal")


def test_new_settings_or_a_new_parser_redo_the_files(tmp_path, index, docs, embedder, monkeypatch):
    monkeypatch.setattr(settings, "PARSER_VERSION", "next")
    report = index.sync(docs)
    assert (len(report.updated), report.embedded) == (2, 0)
    with Index(tmp_path / "index", embedder=embedder, max_tokens=64) as smaller:
        assert len(smaller.sync(docs).updated) == 2
    assert max(chunk.tokens for chunk in index.chunks()) <= 64
    assert not index.sync(docs).updated


def test_reading_options_are_kept(index, docs):
    assert not index.sync(docs, ocr="auto").updated
    assert len(index.sync(docs, reader="pdfplumber").updated) == 2
    assert not index.sync(docs).updated
    with pytest.raises(TypeError, match="'pages' is not an option"):
        index.sync(docs, pages="1")


def test_chunks_longer_than_the_model_reads_are_refused(tmp_path, docs):
    with Index(tmp_path / "long", max_tokens=512) as index, pytest.raises(EmbedderError, match="at most 256"):
        index.sync(docs)


def test_a_newer_format_is_refused_by_name(tmp_path, index):
    sqlite3.connect(tmp_path / "index/pincite.sqlite3").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(IndexFormatError, match="format 99"):
        Index(tmp_path / "index")


def test_a_missing_or_damaged_index_is_one_line(tmp_path):
    with pytest.raises(StorageError, match="no index here"):
        Index(tmp_path / "none", create=False)
    (tmp_path / "pincite.sqlite3").write_text("junk" * 1000)
    with pytest.raises(StorageError, match="not a database"):
        Index(tmp_path)


@pytest.mark.parametrize("name", ["docs", "docs/a.pdf", "."])
def test_pdfs_are_not_taken_for_the_place_of_an_index(tmp_path, docs, name):
    with pytest.raises(StorageError, match="holds PDFs, not an index"):
        Index(tmp_path / name)
    assert not list(tmp_path.rglob("pincite.*"))


def test_the_folder_is_private(tmp_path, index):
    for path in (tmp_path / "index", *(tmp_path / "index").iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


@pytest.mark.parametrize("moved", [["index", "docs"], ["index"]])
def test_it_can_move_with_or_without_its_pdfs(tmp_path, index, embedder, moved):
    index.close()
    (tmp_path / "new").mkdir()
    for name in moved:
        shutil.move(tmp_path / name, tmp_path / "new")
    docs = tmp_path / ("new/docs" if "docs" in moved else "docs")
    with Index(tmp_path / "new/index", embedder=embedder) as index:
        assert index.search("crushed coal")[0].chunk.source == str(docs / "a.pdf")
        assert len(index.sync(docs).unchanged) == 2
        assert [file.status for file in index.files()] == ["current", "current"]
        assert ids_in_chroma(tmp_path / "new/index") == sorted(chunk.id for chunk in index.chunks())

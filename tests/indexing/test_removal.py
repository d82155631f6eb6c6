"""What a sync takes out of the index or out of search, and what it must leave, in a folder or on a server."""

import os
import shutil

import pymupdf
import pytest

from pincite import Index
from pincite.indexing.storage import records
from pincite.indexing.sync import settings
from tests.indexes import TOPICS, WordEmbeddings, write_pdf


@pytest.fixture
def docs(tmp_path):
    write_pdf(tmp_path / "docs/a.pdf", ["Filters"])
    write_pdf(tmp_path / "docs/sub/b.pdf", ["Drought"])
    return tmp_path / "docs"


@pytest.fixture(params=["folder", "server"])
def location(request, tmp_path):
    if request.param == "folder":
        return tmp_path / "index"
    return f"{request.getfixturevalue('server')}/{tmp_path.name}"


@pytest.fixture
def index(location, docs):
    with Index(location, embedder=WordEmbeddings()) as index:
        index.sync(docs)
        yield index


def found(index, query="water"):
    return sorted(hit.chunk.source for hit in index.search(query, k=50))


def unmount(folder):
    """Leaves an empty folder in its place, as an unmounted disk does. Returns where the files went."""
    away = folder.rename(folder.parent / ".disk" if folder.name == "docs" else folder.parent.parent / ".disk")
    folder.mkdir()
    return away


@pytest.mark.parametrize("name", ["", "sub"])
def test_an_unmounted_folder_keeps_its_files(index, docs, name):
    before = found(index)
    away = unmount(docs / name)
    report = index.sync(docs)
    assert (report.removed, [error.source for error in report.failed]) == ([], [str(docs / name)])
    assert report.kept == [path for path in before if path.startswith(str(docs / name))]
    assert found(index) == before
    (docs / name).rmdir()
    away.rename(docs / name)
    assert index.sync(docs).unchanged == before


def test_an_emptied_folder_keeps_its_files_until_it_is_removed(index, docs):
    (docs / "a.pdf").unlink()
    shutil.rmtree(docs / "sub")
    (docs / "notes.txt").touch()
    assert "2 files stay in the index" in str(index.sync(docs).failed[0])
    assert {hit.status for hit in index.search("water")} == {"missing"}
    assert len(index.remove(docs)) == 2
    assert not index.sync(docs).failed


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_linked_folder_that_is_offline_keeps_its_files(index, docs, tmp_path, leaves_mount_point):
    write_pdf(tmp_path / "nas/deep/c.pdf", ["Billing"])
    (docs / "linked").symlink_to(tmp_path / "nas")
    index.sync(docs)
    (tmp_path / "nas").rename(tmp_path / "offline")
    if leaves_mount_point:
        (tmp_path / "nas").mkdir()
    report = index.sync(docs)
    assert (report.removed, report.kept) == ([], [str(docs / "linked/deep/c.pdf")])
    (docs / "linked").unlink()
    assert index.sync(docs).removed == report.kept


@pytest.mark.parametrize("delete", [lambda sub: (sub / "b.pdf").unlink(), shutil.rmtree])
def test_a_subfolders_last_file_can_be_deleted(index, docs, delete):
    delete(docs / "sub")
    report = index.sync(docs)
    assert (report.removed, report.failed) == ([str(docs / "sub/b.pdf")], [])


def test_a_renamed_folder_is_indexed_once_even_where_edited(index, docs):
    papers = docs.rename(docs.with_name("papers"))
    write_pdf(papers / "sub/b.pdf", ["Drought", "Leaks"])
    report = index.sync(papers)
    assert (report.removed, report.embedded) == ([str(docs / "a.pdf"), str(docs / "sub/b.pdf")], 1)
    assert [file.path for file in index.files()] == [str(papers / "a.pdf"), str(papers / "sub/b.pdf")]


def test_a_copy_is_no_move_and_one_moved_file_takes_no_others_along(index, docs, tmp_path):
    shutil.copytree(docs, tmp_path / "copy")
    assert not index.sync(tmp_path / "copy").removed
    (tmp_path / "one").mkdir()
    (docs / "a.pdf").rename(tmp_path / "one/a.pdf")
    docs.rename(tmp_path / "offline")
    assert index.sync(tmp_path / "one").removed == [str(docs / "a.pdf")]


def test_a_version_that_cannot_be_read_takes_the_old_one_out_of_search(
    index, location, docs, tmp_path, monkeypatch
):
    good = (docs / "a.pdf").read_bytes()
    (docs / "a.pdf").write_text("not a PDF")
    assert [hit.to_dict()["status"] for hit in index.search("coal", mode="keyword")] == ["changed"]
    index.sync(docs)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another user"))
    with Index(location, embedder=WordEmbeddings()) as reader:
        for one in (index, reader):
            for mode in ("hybrid", "keyword", "vector"):
                assert not one.search("coal", mode=mode, files=docs / "a.pdf")
            assert [(file.status, file.chunks) for file in one.files("a.pdf")] == [("failed", 1)]
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        (docs / "a.pdf").write_bytes(good)
        assert index.sync(docs).embedded == 0
        assert [hit.status for hit in reader.search("coal", mode="keyword")] == ["current"]


def test_a_failed_file_stays_out_of_search_when_the_index_moves(tmp_path, docs):
    with Index(docs / ".pincite", embedder=None) as index:
        index.sync(docs)
        (docs / "a.pdf").write_text("not a PDF")
        index.sync(docs)
    with Index(docs.rename(tmp_path / "moved") / ".pincite") as index:
        assert not index.search("coal")
        index.remove("b.pdf")
        assert not index.search("coal")


def test_an_unchanged_file_that_fails_for_want_of_a_password_stays_in_search(index, docs, monkeypatch):
    with pymupdf.open(write_pdf(docs.parent / "plain.pdf", ["Billing"])) as pdf:
        pdf.save(docs / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    index.sync(docs, password="sesame")
    monkeypatch.setattr(settings, "PARSER_VERSION", "next")
    assert [error.source for error in index.sync(docs).failed] == [str(docs / "locked.pdf")]
    assert index.search("meters", mode="keyword")


def test_a_file_edited_between_planning_and_reading_gets_the_digest_of_what_was_read(index, docs):
    write_pdf(docs / "a.pdf", ["Sources"])
    planned = (docs / "a.pdf").read_bytes()
    edits = iter([lambda: write_pdf(docs / "a.pdf", ["Billing"])])
    index.sync(docs, progress=lambda done, total: next(edits, int)())
    assert [file.status for file in index.files("a.pdf")] == ["current"]
    assert index.files("a.pdf")[0].digest == index.search("meters", mode="keyword")[0].chunk.digest
    (docs / "a.pdf").write_bytes(planned)
    assert index.sync(docs).updated == [str(docs / "a.pdf")]


def test_where_times_can_miss_an_edit_the_bytes_decide(tmp_path, docs, monkeypatch):
    """As on Windows, where st_ctime is the time of creation."""
    stat = os.stat

    def without_times(*arguments, **options):
        return os.stat_result((*stat(*arguments, **options)[:6], 1, 0, 0, 0))

    monkeypatch.setattr(os, "stat", without_times)
    monkeypatch.setattr(records, "TIMES_SHOW_EVERY_EDIT", False)
    with Index(tmp_path / "index", embedder=None) as index:
        index.sync(docs)
        with monkeypatch.context() as patch:
            patch.setattr(records, "file_digest", None)  # a list or a search hashes nothing
            assert {one.status for one in [*index.files(docs), *index.search("water")]} == {"current"}
        write_pdf(docs / "a.pdf", ["Billing"])
        assert index.files("a.pdf")[0].status == "changed"
        assert index.sync(docs).updated == [str(docs / "a.pdf")]


def test_a_moved_index_finds_files_on_another_drive(tmp_path, docs, monkeypatch):
    with Index(tmp_path / "index", embedder=None) as index:
        index.sync(docs)

    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch, Index((tmp_path / "index").rename(tmp_path / "moved")) as index:
        patch.setattr(os.path, "relpath", across_drives)
        assert [file.status for file in index.files()] == ["current", "current"]


class TestTwoMachines:
    """Each has its own cache folder, and its own disk at the same path."""

    @pytest.fixture
    def sync_on(self, server, tmp_path, monkeypatch):
        def sync(machine, disk=None, glob=None):
            monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache-{machine}"))
            folder = tmp_path / (disk or machine)
            folder.rename(tmp_path / "data")
            try:
                with Index(f"{server}/{tmp_path.name}", embedder=None) as index:
                    report = index.sync((tmp_path / "data").glob(glob) if glob else tmp_path / "data")
                    return report, [chunk.headings[0] for chunk in index.chunks()]
            finally:
                (tmp_path / "data").rename(folder)

        return sync

    def test_neither_deletes_nor_overwrites_the_others_files(self, sync_on, tmp_path):
        write_pdf(tmp_path / "a/1.pdf", ["Sources"])
        write_pdf(tmp_path / "a/2.pdf", ["Filters"])
        shutil.copy(write_pdf(tmp_path / "a/3.pdf", ["Leaks"]), tmp_path / "common.pdf")
        sync_on("a")
        write_pdf(tmp_path / "b/2.pdf", ["Billing"])
        write_pdf(tmp_path / "b/4.pdf", ["Drought"])
        shutil.copy(tmp_path / "common.pdf", tmp_path / "b/3.pdf")
        for _ in range(2):
            report, headings = sync_on("b")
            assert headings == ["Sources", "Filters", "Leaks", "Drought"]
            assert report.kept == [str(tmp_path / "data/1.pdf")]
            assert "2.pdf: the index has another file at this path, from the machine" in str(report.failed[0])
        (tmp_path / "a/1.pdf").unlink()
        assert sync_on("a")[1] == ["Filters", "Leaks", "Drought"]

    def test_both_keep_a_shared_disk_in_line(self, sync_on, tmp_path):
        for name in list(TOPICS)[:3]:
            write_pdf(tmp_path / f"a/{name}.pdf", [name])
        sync_on("a")
        (tmp_path / "a/Sources.pdf").unlink()
        write_pdf(tmp_path / "a/Settling.pdf", ["Leaks"])
        assert sync_on("b", disk="a", glob="*.pdf")[1] == ["Filters", "Leaks", "Sources"]
        assert sync_on("b", disk="a")[1] == ["Filters", "Leaks"]

    def test_machines_that_go_by_one_name_are_one(self, sync_on, tmp_path, monkeypatch):
        monkeypatch.setenv("PINCITE_MACHINE", "nightly")
        write_pdf(tmp_path / "a/1.pdf", ["Sources"])
        write_pdf(tmp_path / "b/2.pdf", ["Leaks"])
        sync_on("a")
        assert sync_on("b")[1] == ["Leaks"]

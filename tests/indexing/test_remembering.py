"""Metadata and reading options belong to the file or folder that they were given for."""

import shutil

import pytest

from pincite import Index
from tests.indexes import write_pdf
from tests.indexing.released import unpack

ACME, GLOBEX = {"customer": "acme", "confidential": True}, {"customer": "globex"}


@pytest.fixture
def docs(tmp_path, monkeypatch):
    write_pdf(tmp_path / "docs/acme/a.pdf", ["Filters"])
    write_pdf(tmp_path / "docs/globex/g.pdf", ["Drought"])
    monkeypatch.chdir(tmp_path / "docs")
    return tmp_path / "docs"


@pytest.fixture
def index(tmp_path, docs):
    with Index(tmp_path / "index", embedder=None) as index:
        yield index


def by_name(index, field="metadata"):
    return {file.path.rpartition("docs/")[2]: getattr(file, field) for file in index.files()}


@pytest.mark.parametrize("kind", ["folder", "server"])
def test_what_arrives_in_a_folder_gets_its_metadata(kind, request, docs, tmp_path, monkeypatch):
    monkeypatch.setenv("PINCITE_MACHINE", "the same")
    location = tmp_path / "index" if kind == "folder" else f"{request.getfixturevalue('server')}/arrivals"
    with Index(location, embedder=None) as index:
        index.sync("acme", metadata=ACME, title="First")
        index.sync("globex", metadata=GLOBEX)
    (docs / "acme/a.pdf").rename("globex/a.pdf")
    write_pdf(docs / "acme/2026/new.pdf", ["Leaks"])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another user"))
    with Index(location) as index:
        index.sync(docs)
        assert by_name(index) == {"acme/2026/new.pdf": ACME, "globex/a.pdf": GLOBEX, "globex/g.pdf": GLOBEX}
        assert index.files("new.pdf")[0].title == "Waterworks Manual"


def test_a_moved_file_keeps_its_own_metadata_but_not_its_old_folders(index, docs):
    index.sync("acme", metadata=ACME)
    index.sync(write_pdf(docs / "acme/own.pdf", ["Leaks"]), metadata={"id": 7})
    index.sync(write_pdf(docs / "acme/edited.pdf", ["Billing"]))
    (docs / "acme/own.pdf").rename("acme/renamed.pdf")
    write_pdf((docs / "acme/edited.pdf").rename("acme/final.pdf"), ["Billing", "Testing"])
    (docs / "acme/a.pdf").rename("globex/a.pdf")
    index.sync(docs)
    expected = {"acme/final.pdf": ACME, "acme/renamed.pdf": {"id": 7}, "globex/a.pdf": {}, "globex/g.pdf": {}}
    assert by_name(index) == expected
    index.sync((docs / "acme").rename("acme-corp"))
    assert by_name(index)["acme-corp/final.pdf"] == ACME


def test_a_moved_file_loses_what_a_function_said_of_its_old_folder(index, docs):
    index.sync(docs, metadata=lambda path: {"customer": path.parent.name, "year": 2026})
    (docs / "acme/a.pdf").rename("globex/a.pdf")
    index.sync(docs)
    assert by_name(index)["globex/a.pdf"] == {"year": 2026}


def test_the_latest_values_hold_for_all_below_even_a_file_that_fails_meanwhile(index, docs):
    index.sync("acme", metadata=ACME)
    good = (docs / "acme/a.pdf").read_bytes()
    (docs / "acme/a.pdf").write_text("half")
    index.sync(docs, metadata=GLOBEX)
    (docs / "acme/a.pdf").write_bytes(good)
    write_pdf(docs / "acme/new.pdf", ["Leaks"])
    index.sync(docs)
    assert list(by_name(index).values()) == [GLOBEX] * 3


@pytest.mark.parametrize("is_folder_linked", [False, True])
@pytest.mark.parametrize("is_one_sync", [False, True])
def test_a_pdf_linked_into_two_customers_folders_is_each_ones(index, docs, is_folder_linked, is_one_sync):
    shared = write_pdf(docs.parent / "shared/terms.pdf", ["Billing"])
    target = shared.parent if is_folder_linked else shared
    for name in ("acme", "globex"):
        (docs / name / target.name).symlink_to(target)
        if not is_one_sync:
            index.sync(name, metadata={"customer": name})
    if is_one_sync:
        index.sync(docs, metadata=lambda path: {"customer": path.relative_to(docs).parts[0]})
    assert len(index.sync(docs, shared).unchanged) == len(index.files()) == 4
    for name in ("acme", "globex"):
        (hit,) = index.search("meters", where={"customer": name})
        assert hit.chunk.source.startswith(str(docs / name))
    assert len(index.remove(f"acme/{target.name}")) == 1
    assert not index.remove(f"acme/{target.name}") and index.search("meters", where=GLOBEX)


def test_options_belong_to_their_file_or_folder(index, docs):
    index.sync(docs)
    index.sync("acme/a.pdf", reader="pdfplumber")
    index.sync("globex", ocr="off")
    assert len(index.sync(docs).unchanged) == 2
    for name in ("acme", "globex"):
        write_pdf(docs / name / "new.pdf", [{"acme": "Leaks", "globex": "Billing"}[name]])
    (docs / "acme/a.pdf").rename("acme/b.pdf")
    index.sync(docs)
    index.add((docs / "acme/b.pdf").read_bytes(), name="upload", use_struct_tree=False)
    assert by_name(index, "reading") == {
        "acme/b.pdf": {"reader": "pdfplumber"},
        "acme/new.pdf": {},
        "globex/g.pdf": {"ocr": "off"},
        "globex/new.pdf": {"ocr": "off"},
        "upload": {"use_struct_tree": False},
    }
    assert index.sync().unchanged == index.sync(use_struct_tree=True).updated == ["upload"]
    assert len(index.sync(docs, ocr="auto").updated) == 2
    with pytest.raises(ValueError, match="ocr is 'on'"):
        index.sync(docs, ocr="on")


def test_options_that_an_older_index_stored_still_hold(tmp_path):
    unpack("format2/folder", tmp_path)
    with Index(tmp_path / "index") as index:
        index.sync(write_pdf(tmp_path / "new.pdf", ["Billing"]), embed=False)
        assert [file.reading for file in index.files() if not file.error] == [{"ocr": "off"}] * 5


def test_folders_follow_an_index_that_moves_with_them(docs, tmp_path):
    with Index(docs / ".pincite", embedder=None) as index:
        index.sync("acme", metadata=ACME)
    moved = tmp_path / "new/docs"
    shutil.copytree(docs, moved)
    with Index(moved / ".pincite") as index:
        index.sync(write_pdf(moved / "acme/new.pdf", ["Leaks"]))
        assert by_name(index) == {"acme/a.pdf": ACME, "acme/new.pdf": ACME}


@pytest.mark.parametrize(("paths", "where"), [(["acme"], None), ([], {"customer": "wombat"})])
def test_erasing_a_folder_forgets_it_and_erasing_its_last_file_does_not(index, docs, paths, where):
    index.sync("acme", metadata={"customer": "wombat"})
    index.remove("a.pdf")
    index.sync(docs)
    assert len(index.remove(*paths, where=where)) == 1
    stored = (docs.parent / "index/pincite.sqlite3").read_bytes()
    assert b"wombat" not in stored and b"docs/acme" not in stored

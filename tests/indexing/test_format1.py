"""What release 0.1.0 stored opens whole, without its PDFs. `format1/make.py` says how it was written."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pyarrow.parquet as pq
import pytest

from pincite import Chunk, Index, UnreadableFileError, load
from pincite.indexing import StorageError, sync_on_ray
from pincite.indexing.storage import catalog
from pincite.indexing.storage.parquet import ParquetFolder
from pincite.indexing.storage.remote import Remote
from tests.indexes import write_pdf
from tests.indexing.released import assert_whole, unpack, upload


@pytest.fixture(params=["folder", "server"])
def released(request, tmp_path):
    expected = unpack(f"format1/{request.param}", tmp_path)
    if request.param == "folder":
        return tmp_path / "index", expected
    return upload(tmp_path, request.getfixturevalue("server")), expected


def test_an_index_opens_whole_and_takes_new_files(released, tmp_path):
    location, expected = released
    with Index(location, create=False) as index:
        assert_whole(index, expected)
        assert {file.status for file in index.files()} == {"missing"}
        assert all(index.get(chunk.id) == chunk for chunk in index.chunks())
        assert index.search("hoses", mode="keyword")[0].chunk.source.endswith("années/drought.pdf")
        assert len(index.sync(write_pdf(tmp_path / "new.pdf", ["Billing"])).added) == 1
        assert_whole(index, expected)


def test_parquet_opens_whole_and_its_records_are_known(tmp_path):
    expected = unpack("format1/parquet", tmp_path)
    rows = sorted(pq.read_table(tmp_path / "chunks").to_pylist(), key=lambda row: row["source"])
    assert [Chunk.from_dict(row) for row in rows] == [Chunk.from_dict(one) for one in expected["chunks"]]
    assert np.allclose(np.linalg.norm([row["vector"] for row in rows], axis=1), 1, atol=1e-3)
    (tmp_path / "empty").mkdir()
    assert not sync_on_ray(tmp_path / "empty", parquet=tmp_path / "chunks").removed
    folder = ParquetFolder(Remote(str(tmp_path / "chunks"), {}))
    stored = [folder.read(record) for record in sorted(folder.records(), key=lambda record: record.path)]
    assert [one.record.digest for one in stored] == [file["digest"] for file in expected["files"]]
    assert sum(len(one.vectors) for one in stored) == len(rows)


def format_of(folder):
    with closing(sqlite3.connect(folder / "pincite.sqlite3")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


# Opens copies of an index in forks, and kills each a number of SQL statements later than the one before.
KILLED_MIGRATIONS = """
import itertools, os, shutil, signal, sys
from pincite.indexing import Index
from pincite.indexing.storage import catalog

connect = catalog.connect
for last in (2**power for power in itertools.count()):
    folder = shutil.copytree(sys.argv[1], f"{sys.argv[1]}-{last}")
    if not (child := os.fork()):
        statements = itertools.count()

        def doomed(file):
            database = connect(file)
            database.execute("PRAGMA cache_size = 1")  # so that changes reach the disk before their commit
            database.set_trace_callback(
                lambda _: next(statements) == last and os.kill(os.getpid(), signal.SIGKILL)
            )
            return database

        catalog.connect = doomed
        Index(folder)
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_during_the_migration_loses_nothing(tmp_path):
    expected = unpack("format1/folder", tmp_path)
    subprocess.run([sys.executable, "-c", KILLED_MIGRATIONS, tmp_path / "index"], check=True, timeout=120)
    folders = list(tmp_path.glob("index-*"))
    assert len(list(tmp_path.glob("index-*/*-journal"))) > 2
    assert {format_of(folder) for folder in folders} == {1, 2}
    for folder in folders:
        with Index(folder) as index:
            assert_whole(index, expected | {"first hits": {}})
            assert index.search("hoses", mode="keyword")
        assert format_of(folder) == 2


def test_the_migration_splits_words_anew_and_keeps_every_vector(tmp_path):
    def vectors():
        with closing(sqlite3.connect(tmp_path / "index/pincite.sqlite3")) as database:
            return database.execute("SELECT * FROM vectors").fetchall()

    unpack("format1/folder", tmp_path)
    before = vectors()
    with closing(sqlite3.connect(tmp_path / "index/pincite.sqlite3")) as database, database:
        database.execute("UPDATE chunk_words SET text = 'outdated'")
    with Index(tmp_path / "index") as index:
        assert index.search("hoses", mode="keyword") and not index.search("outdated", mode="keyword")
    assert vectors() == before != []


def test_an_index_on_read_only_media_opens_as_it_is(tmp_path, monkeypatch):
    expected = unpack("format1/folder", tmp_path)
    with monkeypatch.context() as patch:  # file modes would not bind the root user
        patch.setattr(catalog, "connect", lambda file: sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True))
        reader = Index(tmp_path / "index")
    with reader:
        assert_whole(reader, expected)
        with pytest.raises(StorageError, match="readonly"):
            reader.remove("works.pdf")
        assert format_of(tmp_path / "index") == 1
        with Index(tmp_path / "index") as owner:
            owner.remove("*.pdf")
        assert reader.files() == []


def test_a_migrated_files_document_comes_from_its_pdf(tmp_path):
    unpack("format1/folder", tmp_path)
    (tmp_path / "docs").mkdir()
    path = shutil.copy("examples/report.pdf", tmp_path / "docs")
    with closing(sqlite3.connect(tmp_path / "index/pincite.sqlite3")) as database, database:
        database.execute("UPDATE files SET digest = ?", [load(path).digest])  # the example may be made anew
    with Index(tmp_path / "index") as index:
        assert index.document(path).to_markdown() == load(path).to_markdown()
        with pytest.raises(UnreadableFileError, match=r"works\.pdf: no such file"):
            index.document("works.pdf")

"""Kills, a full disk, other writers and readers, and a real Chroma server."""

import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import pincite
from pincite.indexing import EmbedderError, Index, IndexLockedError
from tests.commands import EXAMPLES
from tests.indexes import TOPICS, WordEmbeddings, contents, ids_in_chroma, write_pdf

KILLS = int(os.environ.get("PINCITE_TEST_KILLS", 12))

# Starts once, and forks a writer for each line it reads: "seconds until the kill, largest file size".
WRITERS = """
import os, resource, signal, sys, time
import chromadb, pincite
from pincite.indexing import Index
from pincite.indexing import StorageError
from tests.indexes import WordEmbeddings
pincite.chunk(pincite.load(sys.argv[2] + "/0.pdf"))
for line in sys.stdin:
    delay, size = map(float, line.split())
    start = time.monotonic()
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
        try:
            Index(sys.argv[1], embedder=WordEmbeddings()).sync(sys.argv[2], workers=1)
        except StorageError:
            os._exit(3)
        os._exit(0)
    if delay:
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), time.monotonic() - start, flush=True)
"""


def write_version(docs, version):
    for number in range(4):
        write_pdf(
            docs / f"{number}.pdf", {name: f"{TOPICS[name]} {version}" for name in list(TOPICS)[number:][:3]}
        )


def versions(index):
    """The versions that search shows of each file."""
    found = {}
    for hit in index.search("water", k=100):
        found.setdefault(hit.chunk.source, []).append(hit.chunk.text.split()[-1])
    return list(found.values())


@pytest.fixture
def docs(tmp_path):
    write_version(tmp_path / "docs", "old")
    return tmp_path / "docs"


@pytest.fixture
def broken_sync(tmp_path, docs):
    """Runs a sync from the old files to new ones in a process that fails, and checks what it leaves."""
    folder = tmp_path / "index"
    with Index(folder, embedder=WordEmbeddings()) as index:
        index.sync(docs)
    shutil.copytree(folder, tmp_path / "old")
    write_version(docs, "new")
    with Index(tmp_path / "fresh", embedder=WordEmbeddings()) as fresh:
        fresh.sync(docs)
        expected = contents(fresh)
    command = [sys.executable, "-c", WRITERS, folder, docs]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writers:

        def run(delay=0, size=1e12):
            shutil.rmtree(folder)
            shutil.copytree(tmp_path / "old", folder)
            print(delay, size, file=writers.stdin, flush=True)
            code, seconds = writers.stdout.readline().split()
            with Index(folder, embedder=WordEmbeddings(), lock_timeout=0) as index:
                assert [found in (["old"] * 3, ["new"] * 3) for found in versions(index)] == [True] * 4
                index.sync(docs, workers=1)
                assert contents(index) == expected
            assert ids_in_chroma(folder) == sorted(chunk.id for chunk in expected[1])
            return int(code), float(seconds)

        yield run


def test_a_kill_at_any_moment_leaves_whole_versions(broken_sync):
    seconds = min(broken_sync()[1] for _ in range(2))
    chance = random.Random(7)
    codes = [broken_sync(delay=chance.uniform(0.001, seconds))[0] for _ in range(KILLS)]
    assert -9 in codes


def test_a_full_disk_leaves_whole_versions(broken_sync):
    assert [broken_sync(size=size)[0] for size in (1, 50_000, 130_000)] == [3, 3, 3]


def test_a_second_writer_is_told_who_writes_or_waits(tmp_path, docs):
    with Index(tmp_path / "index", embedder=None) as first, ThreadPoolExecutor() as pool:
        waiting = []

        def meanwhile(done, total):
            if not waiting:
                with pytest.raises(IndexLockedError, match="another process is writing"):
                    Index(tmp_path / "index", embedder=None, lock_timeout=0).sync(docs)
                waiting.append(pool.submit(Index(tmp_path / "index", embedder=None).sync, docs))

        assert len(first.sync(docs, progress=meanwhile).added) == 4
        assert len(waiting[0].result().unchanged) == 4


def test_a_long_lived_reader_sees_another_process_write(tmp_path, docs):
    with Index(tmp_path / "index") as reader:
        assert reader.search("water") == []
        script = "import sys, pincite; pincite.Index(sys.argv[1], embedder=None).sync(sys.argv[2])"
        subprocess.run([sys.executable, "-c", script, tmp_path / "index", docs], check=True)
        assert reader.search("water")


def test_threads_search_during_a_sync(tmp_path, docs):
    with Index(tmp_path / "index", embedder=WordEmbeddings()) as index, ThreadPoolExecutor(21) as pool:
        index.sync(docs)
        write_version(docs, "new")
        writer = pool.submit(index.sync, docs)

        def read(_):
            seen = versions(index)
            while not writer.done():
                time.sleep(0.05)
                seen += versions(index)
            return seen

        assert all(
            found in (["old"] * 3, ["new"] * 3) for seen in pool.map(read, range(20)) for found in seen
        )
        assert len(writer.result().updated) == 4


@pytest.mark.parametrize("embedder", [WordEmbeddings(), None])
def test_a_server_holds_what_a_folder_does(tmp_path, docs, server, embedder, monkeypatch):
    url = f"{server}/with-{type(embedder).__name__}"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "one"))
    writer = Index(url, embedder=embedder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    with (
        writer,
        Index(url, embedder=embedder) as reader,
        Index(tmp_path / "local", embedder=embedder) as local,
    ):
        writer.sync(docs)
        assert len(reader.files()) == 4
        write_pdf(docs / "0.pdf", ["Billing"])
        (docs / "1.pdf").unlink()
        assert len(reader.sync(docs).unchanged) == 2
        local.sync(docs)
        assert contents(writer) == contents(reader) == contents(local)
        writer.remove("0.pdf")
        assert not reader.search("meters", mode="keyword")
    shutil.rmtree(tmp_path / "other")
    with pytest.raises(EmbedderError, match="was built with"):
        Index(url, embedder="default")


def test_an_open_index_follows_one_that_is_built_in_its_place(tmp_path):
    with pincite.Index(tmp_path / "index", embedder=None) as reader:
        reader.sync(EXAMPLES / "paper.pdf")
        assert reader.search("London plane")
        shutil.rmtree(tmp_path / "index")
        with pincite.Index(tmp_path / "index", embedder=None) as writer:
            writer.sync(EXAMPLES / "report.pdf")
        assert not reader.search("plane") and reader.search("Viaduct")

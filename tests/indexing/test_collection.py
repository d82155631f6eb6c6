"""The Chroma collection in an index's folder, whatever the process and its surroundings are like."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pincite import Index
from pincite.loader.model.geometry import read_locations
from tests.indexes import WordEmbeddings, chroma_metadata, ids_in_chroma, write_pdf
from tests.indexing.http_servers import serving

START = """
import os, sys, threading
from pincite import Index
from tests.indexes import WordEmbeddings

def sync(name):
    with Index(sys.argv[1] + "/index", embedder=WordEmbeddings()) as index:
        assert index.sync(sys.argv[1] + "/" + name).added
        assert index.search("coal")
"""


@pytest.fixture(autouse=True)
def pdfs(tmp_path):
    write_pdf(tmp_path / "a.pdf", ["Sources", "Filters"])
    write_pdf(tmp_path / "b.pdf", ["Drought"])


def run_script(script, folder, **variables):
    environment = os.environ | variables | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", START + script, folder]
    subprocess.run(command, cwd=folder, env=environment, check=True, timeout=120)


def assert_complete(folder):
    with Index(folder / "index") as index:
        expected = {chunk.id: chunk.locations for chunk in index.chunks()}
    stored = chroma_metadata(folder / "index")
    assert (
        expected and {one["id"]: read_locations(json.loads(one["locations"])) for one in stored} == expected
    )


def test_neither_a_dotenv_file_nor_variables_send_vectors_to_a_server(tmp_path):
    requests = []
    with serving(lambda request: requests.append(request) or (500, {}, b"")) as url:
        (tmp_path / ".env").write_text("CHROMA_API_IMPL=chromadb.api.fastapi.FastAPI\nMIGRATIONS=none\n")
        port = url.rpartition(":")[2]
        run_script("sync('a.pdf')", tmp_path, CHROMA_SERVER_HOST="127.0.0.1", CHROMA_SERVER_HTTP_PORT=port)
    assert not requests
    assert_complete(tmp_path)


def test_settings_that_chroma_cannot_parse_do_not_break_a_sync(tmp_path):
    (tmp_path / ".env").write_bytes(b"NAME=caf\xe9\n")
    run_script("sync('a.pdf')", tmp_path, CHROMA_SERVER_HTTP_PORT="not a number")
    assert_complete(tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_syncs_while_its_parent_has_synced_and_is_searching(tmp_path):
    script = """
import signal
from pincite.indexing.search import parameters
parameters.EXACT_LIMIT = parameters.CANDIDATES = 0  # so that searches ask Chroma
sync("a.pdf")
index, stop = Index(sys.argv[1] + "/index", embedder=WordEmbeddings()), threading.Event()

def search():
    while not stop.is_set():
        index.search("coal")

searching = threading.Thread(target=search)
searching.start()
for turn in range(10):
    if not (child := os.fork()):
        signal.alarm(60)
        assert index.search("coal")
        if turn == 9:
            sync("b.pdf")
        index.close()
        os._exit(0)
    if status := os.waitpid(child, 0)[1]:
        break
stop.set()
searching.join()
assert status == 0
"""
    run_script(script, tmp_path)
    assert_complete(tmp_path)
    assert len(ids_in_chroma(tmp_path / "index")) == 3


def test_an_sqlite_too_old_for_chroma_does_without_it(tmp_path):
    run_script("import sqlite3; sqlite3.sqlite_version_info = (3, 31, 1); sync('a.pdf')", tmp_path)
    assert not (tmp_path / "index/vectors.chroma").exists()
    with Index(tmp_path / "index") as index:
        assert index.sync(tmp_path / "a.pdf").unchanged
    assert_complete(tmp_path)


@pytest.mark.parametrize(
    ("damage", "synced"),
    [
        (lambda file: file.write_bytes(b""), "a.pdf"),
        (lambda file: file.unlink(), "a.pdf"),
        (lambda file: file.write_bytes(bytes(file.stat().st_size)), "b.pdf"),
    ],
)
def test_a_damaged_collection_is_built_again(tmp_path, damage, synced):
    with Index(tmp_path / "index", embedder=WordEmbeddings()) as index:
        index.sync(tmp_path / "a.pdf")
        damage(tmp_path / "index/vectors.chroma/chroma.sqlite3")
        index.sync(tmp_path / synced)
    assert_complete(tmp_path)


def test_a_collection_of_the_first_release_gets_its_boxes_at_any_sync(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "format1/folder.zip", tmp_path)
    assert "locations" not in chroma_metadata(tmp_path / "index")[0]
    (tmp_path / "empty").mkdir()
    with Index(tmp_path / "index") as index:
        index.sync(tmp_path / "empty")
    assert_complete(tmp_path)

"""An index whose text is stored before its vectors."""

import shlex
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import click
import pytest

from pincite.agents.tools import Tools
from pincite.cli import vectors as vectors_command
from pincite.cli.watching import Watcher
from pincite.indexing import Index, IndexLockedError
from pincite.indexing.search import parameters
from pincite.indexing.storage import catalog
from pincite.indexing.sync import embedding
from tests.app.test_watch import wait_for
from tests.commands import run
from tests.indexes import TOPICS, WordEmbeddings, contents, ids_in_chroma, write_pdf

NAMES = list(TOPICS)


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    """Three files of eighteen chunks, no two of them alike."""
    folder = tmp_path_factory.mktemp("docs")
    for town in ("Avon", "Brent", "Colne"):
        sections = {f"{name} in {part} {town}": TOPICS[name] for part in ("East", "West") for name in NAMES}
        write_pdf(folder / f"{town}.pdf", sections)
    return folder


@pytest.fixture(autouse=True)
def few_candidates(monkeypatch):
    monkeypatch.setattr(parameters, "EMBEDDED_CANDIDATES", 20)  # fewer than all
    monkeypatch.setattr(embedding, "TEXTS_A_CALL", 5)


@pytest.fixture
def embedder():
    return WordEmbeddings()


@pytest.fixture
def index(tmp_path, docs, embedder):
    with Index(tmp_path / "index", embedder=embedder, lock_timeout=0) as index:
        index.sync(docs, embed=False, metadata=lambda path: {"town": path.stem}, workers=1)
        yield index


def stored_vectors(folder):
    database = sqlite3.connect(folder / "pincite.sqlite3")
    rows = database.execute("SELECT name, vector FROM chunks LEFT JOIN vectors USING (id) ORDER BY name")
    found = rows.fetchall()
    database.close()
    return found


def test_a_search_embeds_its_candidates_once_and_writes_nothing(tmp_path, index, docs, embedder):
    assert (index.missing_vectors, embedder.texts) == (54, [])
    assert index.search("crushed coal", mode="keyword") and not embedder.texts
    before = (tmp_path / "index/pincite.sqlite3").read_bytes()
    hits = index.search("crushed coal in West Brent")
    assert hits[0].chunk.headings[-1] == "Filters in West Brent"
    assert {hit.chunk.embed_text for hit in hits} <= set(embedder.texts)
    count = len(embedder.texts)
    assert index.search("crushed coal in West Brent") == hits and len(embedder.texts) == count < 54
    assert (tmp_path / "index/pincite.sqlite3").read_bytes() == before
    assert not (tmp_path / "index/vectors.chroma").exists()
    counts = []
    report = index.sync(docs, progress=lambda done, total: counts.append(done / total))
    assert (len(report.unchanged), report.embedded) == (3, 54)
    assert counts == sorted(counts) and counts[-1] == 1
    assert ids_in_chroma(tmp_path / "index") == sorted(chunk.id for chunk in index.chunks())


def test_the_real_model_gives_one_index_in_any_order(tmp_path):
    files = [write_pdf(tmp_path / f"docs/{n}.pdf", NAMES[n : n + 5]) for n in (0, 4)]
    with Index(tmp_path / "at once") as at_once, Index(tmp_path / "bit by bit") as bit_by_bit:
        at_once.sync(tmp_path / "docs")
        bit_by_bit.sync(files[1], embed=False)
        bit_by_bit.search("hoses", pages=4)
        bit_by_bit.sync(files[0], embed=False)
        assert bit_by_bit.missing_vectors
        bit_by_bit.sync(tmp_path / "docs")
        assert contents(at_once) == contents(bit_by_bit)
    assert stored_vectors(tmp_path / "at once") == stored_vectors(tmp_path / "bit by bit")


@pytest.mark.parametrize("mode", ["hybrid", "vector"])
def test_a_file_without_vectors_is_not_outranked_by_those_with(index, mode):
    def best():
        return [hit.chunk.id for hit in index.search("Drought in East Colne: hoses", 3, mode=mode)]

    assert index.embed(["Avon.pdf", "Brent.pdf"]) == 36
    early = best()
    index.embed()
    assert early == best() and index.get(early[0]).source.endswith("Colne.pdf")


def test_filters_choose_the_candidates_and_do_not_shorten_the_list(index):
    assert [hit.metadata["town"] for hit in index.search("xyzzy", 50, where={"town": "Colne"})] == [
        "Colne"
    ] * 18
    assert len(index.search("xyzzy", 50, files="Avon.pdf", pages="1-4")) == 4
    assert len(index.search("xyzzy", 50, rerank=lambda query, texts: list(map(len, texts)))) == 50


def test_a_read_only_index_answers_alike_and_embeds_once(tmp_path, index, embedder, monkeypatch):
    with monkeypatch.context() as patch:  # file modes would not bind the root user
        patch.setattr(catalog, "connect", lambda file: sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True))
        with Index(tmp_path / "index", embedder=embedder) as reader:
            hits, count = reader.search("crushed coal"), len(embedder.texts)
            assert (reader.search("crushed coal"), len(embedder.texts)) == (hits, count)
    assert index.missing_vectors == 54 and index.search("crushed coal") == hits


def test_embedding_goes_on_where_it_stopped(index):
    def stop(done, total):
        if done >= 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.embed(progress=stop)
    assert (index.missing_vectors, index.embed(), index.missing_vectors) == (34, 34, 0)


def test_files_come_and_go_while_vectors_are_filled_in(tmp_path, index, embedder):
    new, calls = write_pdf(tmp_path / "new.pdf", ["Billing"]), []

    def others():
        with Index(tmp_path / "index", embedder=WordEmbeddings(), lock_timeout=0) as other:
            assert other.remove("Avon.pdf") and other.sync(new, embed=False).added and other.search("meters")
            with pytest.raises(IndexLockedError):
                other.embed()

    with ThreadPoolExecutor(1) as pool:
        index.embed(progress=lambda done, total: calls or calls.append(pool.submit(others).result()))
    rows = stored_vectors(tmp_path / "index")
    assert len(rows) == 37 and all(vector for _, vector in rows) and not index.missing_vectors
    assert index._store.catalog.query("SELECT count(*) FROM vectors") == [(37,)]
    assert ids_in_chroma(tmp_path / "index") == sorted(chunk.id for chunk in index.chunks())


def test_a_replaced_file_leaves_chroma_without_waiting_for_its_vectors(tmp_path, embedder):
    for name in ("Filters", "Leaks"):
        write_pdf(tmp_path / f"docs/{name}.pdf", [name])
    with Index(tmp_path / "index", embedder=embedder) as index:
        index.sync(tmp_path / "docs")
        write_pdf(tmp_path / "docs/Leaks.pdf", ["Drought"])
        index.sync(tmp_path / "docs", embed=False)
        assert ids_in_chroma(tmp_path / "index") == [index.chunks("Filters.pdf")[0].id]


def test_an_embedder_that_does_not_work_is_not_recorded(tmp_path, docs):
    broken = WordEmbeddings("broken")
    broken.embed_query = lambda text: 1 / 0
    with Index(tmp_path / "index", embedder=broken) as index, pytest.raises(ZeroDivisionError):
        index.sync(docs / "Avon.pdf")
    with Index(tmp_path / "index", embedder=None) as index:
        assert index.sync(docs / "Avon.pdf").added


def test_a_watcher_answers_and_takes_new_files_while_vectors_are_behind(tmp_path, index, embedder):
    may_go_on, embed = threading.Event(), embedder.embed_documents

    def held_back(texts):
        assert threading.current_thread() is threading.main_thread() or may_go_on.wait(60)
        return embed(texts)

    embedder.embed_documents = held_back
    folder = write_pdf(tmp_path / "more/Derwent.pdf", {"Kestrels": TOPICS["Leaks"]}).parent
    with click.Context(click.Command("mcp")), Watcher(index, [folder], {"workers": 1}).in_background():
        wait_for(lambda: len(index.files()) == 4)
        write_pdf(folder / "Eden.pdf", {"Herons": TOPICS["Leaks"]})
        wait_for(lambda: len(index.files()) == 5)
        answer = Tools(index).search("herons", k=1)
        assert "Eden.pdf" in answer and "searchable by meaning so far" in answer
        may_go_on.set()
        wait_for(lambda: not index.missing_vectors)
    assert "so far" not in Tools(index).search("herons")


def test_the_command_answers_first_and_says_how_to_finish(tmp_path, docs, monkeypatch):
    monkeypatch.setattr(vectors_command, "QUICK_CHUNKS", 0)
    location = tmp_path / "my index"
    first = run("search", "What catches dirt, besides crushed coal?", docs, "--index", location)
    assert "Filters" in first.stdout.splitlines()[1] and "weak" not in first.stdout.splitlines()[0]
    assert " of 54 chunks have vectors" in first.stderr
    assert " of 54 chunks have vectors" in run("files", "--index", location).stderr
    assert "Nothing fits" in run("search", "sourdough recipe", "--index", location).stderr
    _, *arguments = shlex.split(first.stderr.partition("To finish: ")[2])
    assert run(*arguments).stderr.startswith("Chunks embedded: ")
    assert run("search", "crushed coal", "--index", location).stderr == ""


def test_a_first_answer_completes_few_vectors_and_does_without_chroma(tmp_path):
    script = (
        "import sys, pincite.cli; pincite.cli.main(['search', 'coal', 'a.pdf'], standalone_mode=False);"
        "assert not pincite.Index().missing_vectors and 'chromadb' not in sys.modules"
    )
    write_pdf(tmp_path / "a.pdf", ["Filters", "Leaks"])
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr.splitlines()[1:]) == (0, ["Files: 1 added. Chunks embedded: 2."])

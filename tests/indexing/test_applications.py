"""Uploads, metadata, filters, stored documents and erasure, in a folder and on a server."""

import io
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import chromadb
import numpy as np
import pymupdf
import pytest

import pincite
from pincite import Index, Limits
from pincite.indexing import AmbiguousNameError, NotIndexedError, StorageError
from pincite.indexing.storage import chroma, server_blobs
from pincite.indexing.sync import local, settings
from tests import hostile
from tests.indexes import TOPICS, WordEmbeddings, chroma_metadata, write_pdf
from tests.servers import colours

ACME, GLOBEX = {"customer": "acme"}, {"customer": "globex"}


@pytest.fixture(scope="module")
def pdfs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdfs")
    return {name: write_pdf(folder / f"{name}.pdf", [name, "Sources"]).read_bytes() for name in TOPICS}


@pytest.fixture(params=["folder", "server"])
def location(request, tmp_path):
    if request.param == "folder":
        return tmp_path / "index"
    return f"{request.getfixturevalue('server')}/{tmp_path.name}"


@pytest.fixture
def another_user(location, tmp_path, monkeypatch):
    """Opens the index anew, with an empty cache."""

    def opened(**options):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another user"))
        return Index(location, embedder=WordEmbeddings(), **options)

    return opened


@pytest.fixture
def forbid_parsing(monkeypatch):
    def load(run, files, chunker):
        assert not list(files)
        yield from ()

    return lambda: monkeypatch.setattr(local.LocalRun, "load", load)


def sources(hits):
    return {hit.chunk.source for hit in hits}


def test_an_upload_is_kept_cited_and_replaced(location, another_user, pdfs, tmp_path, monkeypatch):
    monkeypatch.setattr(server_blobs, "_VALUE_CHARACTERS", 20)  # so that a small PDF takes several records
    with Index(location, embedder=WordEmbeddings()) as index:
        added = index.add(io.BytesIO(pdfs["Filters"]), name="acme/q4.pdf", metadata=ACME, title="Q4")
        assert (added.path, added.status, added.title, added.pages) == ("acme/q4.pdf", "current", "Q4", 2)
        ids = [chunk.id for chunk in index.chunks()]
    monkeypatch.chdir(tmp_path)
    with another_user() as index:
        hit = index.search("crushed coal")[0]
        assert (hit.chunk.id, hit.chunk.source, hit.to_dict()["metadata"]) == (ids[0], "acme/q4.pdf", ACME)
        assert hit.chunk.embed_text.startswith("Q4") and index.pdf("acme/q4.pdf") == pdfs["Filters"]
        loaded, stored = pincite.load(pdfs["Filters"]), index.document("acme/q4.pdf")
        assert stored.to_markdown() == loaded.to_markdown()
        boxes = loaded.cite("crushed coal", source=pdfs["Filters"]).locations
        assert stored.cite("crushed coal").locations == index.cite("crushed coal").locations == boxes
        for marked in (hit, index.get(ids[0]), index.cite("crushed coal"), stored.cite("crushed coal")):
            assert colours(marked.highlight_png(dpi=40))[2].any()
        index.add(pdfs["Billing"], name="acme/q4.pdf")
        assert not index.search("coal", mode="keyword")
        assert [(file.title, file.metadata) for file in index.files()] == [("Waterworks Manual", ACME)]
    with Index(location) as index:
        assert index.pdf("acme/q4.pdf") == pdfs["Billing"]
        with pytest.raises(NotIndexedError):
            index.pdf("acme/q4.pdf", where=GLOBEX)


def test_a_sync_and_a_move_leave_added_files_alone(pdfs, tmp_path, monkeypatch):
    monkeypatch.chdir(write_pdf(tmp_path / "docs/a.pdf", ["Drought"]).parent)
    with Index(".pincite", embedder=None) as index:
        assert index.add("a.pdf").path == "a.pdf"
        index.add(pdfs["Leaks"], name=str(Path.cwd() / "b.pdf"))
        report = index.sync(".")
        assert (report.added, report.removed, report.failed) == ([str(Path.cwd() / "a.pdf")], [], [])
        assert len({chunk.id for chunk in index.chunks()}) == 4
    monkeypatch.chdir(tmp_path)
    with Index(shutil.move("docs/.pincite", "moved")) as index:
        shutil.rmtree("docs")
        assert index.search("hoses", files="a.pdf")[0].highlight_pdf().startswith(b"%PDF")


def test_adding_a_file_again_brings_back_its_lost_copy(pdfs, tmp_path):
    with Index(tmp_path, embedder=None) as index:
        index.add(pdfs["Leaks"], name="a.pdf")
        shutil.rmtree(tmp_path / "kept")
        with pytest.raises(pincite.UnreadableFileError, match=r"^a\.pdf: "):
            index.pdf("a.pdf")
        index.add(pdfs["Leaks"], name="a.pdf")
        assert index.pdf("a.pdf") == pdfs["Leaks"]


def test_a_bad_upload_costs_only_itself(pdfs, tmp_path):
    with Index(tmp_path / "index", embedder=None, lock_timeout=0) as index, ThreadPoolExecutor() as pool:
        index.add(pdfs["Filters"], name="a.pdf")
        hanging = pool.submit(index.add, hostile.endless(), name="a.pdf", limits=Limits(page_seconds=2))
        index.add(pdfs["Leaks"], name="b.pdf")
        for data, limits in [(b"", None), (pdfs["Leaks"], Limits(pages=1)), (b"..", Limits(file_bytes=1))]:
            with pytest.raises(pincite.LoadError, match=r"^a\.pdf: "):
                index.add(data, name="a.pdf", limits=limits)
        with pytest.raises(pincite.LimitError, match=r"^a\.pdf: .*takes longer"):
            hanging.result()
        assert sources(index.search("coal")) == {"a.pdf"}
        assert [file.status for file in index.files()] == ["current"] * 2
        report = index.sync(write_pdf(tmp_path / "c.pdf", ["Leaks", "Drought"]), limits=Limits(pages=1))
        assert isinstance(report.failed[0], pincite.LimitError)


def test_a_file_that_is_removed_while_it_is_chunked_again_stays_removed(pdfs, tmp_path):
    started, removed = threading.Event(), threading.Event()

    def embed_after_the_removal(texts):
        started.set()
        assert removed.wait(60)
        return WordEmbeddings().embed_documents(texts)

    waiting = WordEmbeddings()
    waiting.embed_documents = embed_after_the_removal
    with Index(tmp_path / "index", embedder=WordEmbeddings()) as index, ThreadPoolExecutor() as pool:
        index.add(pdfs["Filters"], name="a.pdf")
        with Index(tmp_path / "index", embedder=waiting, max_tokens=32) as other:
            syncing = pool.submit(other.sync)
            assert started.wait(60)
            index.remove("a.pdf")
            removed.set()
            assert syncing.result().updated == index.files() == []


@pytest.mark.parametrize(
    "options",
    [
        {"name": None},
        {"name": " "},
        {"title": 3},
        *({"metadata": {"a": value}} for value in (None, ["b", 1], [["b"]], float("nan"), 2**70)),
        *({"metadata": {key: 1}} for key in ("", "$and", "chroma:document", 1)),
    ],
)
def test_what_cannot_be_stored_is_refused(pdfs, tmp_path, options):
    with Index(tmp_path, embedder=None) as index, pytest.raises(ValueError, match=r"name|title|metadata"):
        index.add(pdfs["Leaks"], **{"name": "a.pdf"} | options)


def test_metadata_reaches_chroma_and_changes_without_parsing_or_embedding(location, tmp_path, forbid_parsing):
    def in_chroma():
        if isinstance(location, Path):
            return chroma_metadata(location)
        client = chromadb.HttpClient("127.0.0.1", urlsplit(location).port)
        return client.get_collection(tmp_path.name).get()["metadatas"]

    write_pdf(tmp_path / "docs/acme/a.pdf", ["Filters"])
    with Index(location, embedder=WordEmbeddings()) as index:
        index.sync(tmp_path / "docs", metadata=lambda path: {"customer": path.parent.name, "source": "mail"})
        (record,) = in_chroma()
        assert (record["customer"], record["metadata.source"]) == ("acme", "mail")
        (tmp_path / "docs/acme/a.pdf").rename(tmp_path / "docs/a.pdf")
        assert index.sync(tmp_path / "docs").removed and index.search("coal", where=ACME)
        forbid_parsing()
        assert index.sync(tmp_path / "docs").unchanged
        for metadata in ({"paid": 1}, {"paid": True}):
            report = index.sync(tmp_path / "docs", metadata=metadata)
            assert (len(report.updated), report.embedded) == (1, 0)
        (record,) = in_chroma()
        assert record["paid"] is True and "customer" not in record and not index.search("coal", where=ACME)


def test_new_chunk_settings_parse_nothing(location, another_user, pdfs, tmp_path, forbid_parsing):
    path = shutil.copy("examples/report.pdf", tmp_path)
    with Index(location, embedder=WordEmbeddings()) as index:
        index.sync(path)
        index.add(pdfs["Filters"], name="a.pdf", metadata=ACME)
    forbid_parsing()
    with another_user(max_tokens=48, overlap=8) as index:
        assert (index.sync(path).updated, index.sync().updated) == ([path], ["a.pdf"])
        assert index.chunks(path) == pincite.chunk(pincite.load(path), max_tokens=48, overlap=8)
        assert max(chunk.tokens for chunk in index.chunks(where=ACME)) <= 48
        assert index.pdf("a.pdf") == pdfs["Filters"]


def test_a_new_parser_reads_an_added_file_from_its_kept_pdf(pdfs, tmp_path, monkeypatch):
    with Index(tmp_path, embedder=None) as index:
        index.add(pdfs["Filters"], name="a.pdf")
        assert index.sync().unchanged == ["a.pdf"]
        monkeypatch.setattr(settings, "PARSER_VERSION", "next")
        assert index.sync().updated == ["a.pdf"] and index.search("coal")


VALUES = {"customer": ["acme", "globex", "acme2"], "year": [2021, 2022, 2023]}


def random_filter(chance, depth=0):
    if depth < 2 and chance.random() < 0.4:
        return {chance.choice(["$and", "$or"]): [random_filter(chance, depth + 1) for _ in range(2)]}
    key = chance.choice(list(VALUES))
    name = chance.choice(
        ["", "$eq", "$ne", "$in", "$nin", *["$gt", "$gte", "$lt", "$lte"][: 4 * (key == "year")]]
    )
    operand = chance.sample(VALUES[key], 2) if name.endswith("in") else chance.choice(VALUES[key])
    return {key: {name: operand} if name else operand}


def test_nothing_crosses_a_filter(location, pdfs):
    """Chroma itself says which files a filter lets through. All of them share one passage."""
    chance = random.Random(17)
    client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
    judge = client.get_or_create_collection("judge", embedding_function=None)
    topics = {f"{number}/report.pdf": name for number, name in enumerate(list(TOPICS)[2:8])}
    with Index(location, embedder=WordEmbeddings()) as index:
        for name, topic in topics.items():
            metadata = {key: chance.choice(VALUES[key]) for key in VALUES if chance.random() < 0.8}
            index.add(pdfs[topic], name=name, metadata=metadata)
            judge.upsert([name], [[1.0]], [metadata | {"name": name}])
        everything = index.search("water", k=100)
        for _ in range(15):
            where = random_filter(chance)
            allowed = set(judge.get(where=where)["ids"])
            name, mode = chance.choice(list(topics)), chance.choice(["hybrid", "keyword", "vector"])
            hits = index.search(TOPICS["Sources"], k=100, mode=mode, where=where)
            assert sources(hits) == sources(index.widen(hit, 5000) for hit in hits) == allowed
            assert len(index.search(TOPICS[topics[name]], k=1, where=where)) == min(len(allowed), 1)
            assert {file.path for file in index.files(where=where)} == allowed
            assert sources(hit for hit in everything if index.get(hit.chunk.id, where=where)) == allowed
            for among in (None, everything):
                citation = index.cite(TOPICS[topics[name]], among=among, where=where)
                assert (citation and citation.source) == (name if name in allowed else None)
        where = {"year": {"$gte": 2022}}
        assert index.remove(where=where) == sorted(judge.get(where=where)["ids"]) != []
        assert index.files() and not index.files(where=where)


def test_a_hit_is_not_widened_into_a_file_that_has_changed_hands(pdfs, tmp_path):
    with Index(tmp_path, embedder=None) as index:
        index.add(pdfs["Filters"], name="a.pdf", metadata=ACME)
        (hit,) = index.search(f'"{TOPICS["Sources"]}"', where=ACME, mode="keyword")
        index.add(pdfs["Billing"], name="a.pdf", metadata=GLOBEX)
        assert index.get(hit.chunk.id) and index.widen(hit) == hit


@pytest.mark.parametrize(
    "where",
    [
        {},
        "acme",
        {"a": None},
        {"a": {}},
        {"a": ["b"]},
        {"a": {"$like": "b"}},
        {"a": {"$in": "abc"}},
        {"$not": {"a": 1}},
        {"$and": []},
        {"$or": [{"a": 1}, {}]},
    ],
)
def test_a_faulty_filter_is_an_error_even_in_an_empty_index(tmp_path, where):
    with Index(tmp_path, embedder=None) as index:
        for use in (index.search, index.cite, index.remove, index.files, index.get):
            with pytest.raises(ValueError, match=r"^where: "):
                use("a", where=where)


@pytest.mark.parametrize(("erasing_cost", "key"), [(0, "customer"), (0, "wombat"), (100, "customer")])
def test_remove_leaves_no_trace_in_the_folder(pdfs, tmp_path, monkeypatch, erasing_cost, key):
    """At no cost, Chroma's records are erased in place, as in a large index. Otherwise it is built anew."""
    monkeypatch.setattr(chroma, "_ERASING_COST", erasing_cost)

    def stored():
        return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file()).lower()

    def has_node_like(vector):
        """Chroma scales a vector, so its bytes differ."""
        (file,) = folder.glob("*/*/data_level0.bin")
        windows = np.lib.stride_tricks.sliding_window_view(np.fromfile(file, "<f4"), len(vector))
        return np.isclose(windows, vector, atol=1e-3).all(axis=1).any()

    folder, embedder = tmp_path / "index", WordEmbeddings()
    secret = write_pdf(tmp_path / "zanzibar.pdf", {f"Quokka {n}": f"Xylophone {n} " * 20 for n in range(12)})
    with Index(folder, embedder=embedder) as index:
        index.add(secret, name="zanzibar/q4.pdf", metadata={key: "wombat"}, title="Narwhal")
        vector = np.array(embedder.embed_query(embedder.texts[0]), np.float32)
        vector = (vector / np.linalg.norm(vector)).astype("<f2")
        index.sync(secret, metadata={key: "wombat"})
        index.add(pdfs["Leaks"], name="other.pdf", metadata=ACME)
        ((packed,),) = index._store.catalog.query("SELECT document FROM documents ORDER BY file LIMIT 1")
        traces = [
            b"zanzibar",
            b"quokka",
            b"xylophon",
            b"wombat",
            b"narwhal",
            packed[50:90],
            secret.read_bytes(),
        ]
        traces = [one.lower() for one in (*traces, vector.tobytes())]
        assert [trace in stored() for trace in traces] == [True] * len(traces)
        assert has_node_like(vector)
        assert len(index.remove(where={key: "wombat"})) == 2
        assert [trace for trace in traces if trace in stored()] == []
        assert not has_node_like(vector)
        index.add(pdfs["Drought"], name="later.pdf")
        assert [trace for trace in traces if trace in stored()] == []
        assert index.search("leaks")[0].highlight_pdf() and len(chroma_metadata(folder)) == 4


def test_remove_takes_a_kept_pdf_off_the_server_and_out_of_copies(server, pdfs, tmp_path):
    with Index(f"{server}/erased", embedder=None) as index:
        index.add(pdfs["Leaks"], name="a.pdf", metadata=ACME)
        index.add(pdfs["Filters"], name="a.pdf")
        blobs = chromadb.HttpClient("127.0.0.1", urlsplit(server).port).get_collection("erased-blobs")
        assert (blobs.count(), len(list(tmp_path.glob("cache/**/kept/*")))) == (2, 1)
        assert index.remove(where=ACME) == ["a.pdf"]
        assert (blobs.count(), list(tmp_path.glob("cache/**/kept/*"))) == (0, [])


def test_a_name_that_fits_several_files_is_refused(pdfs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Index("index", embedder=None) as index:
        for metadata in (ACME, GLOBEX):
            name = metadata["customer"]
            index.add(pdfs["Leaks"], name=f"{name}/report.pdf", metadata=metadata)
            index.sync(write_pdf(tmp_path / f"docs/{name}-old/2023/a.pdf", ["Drought"]))
        with pytest.raises(AmbiguousNameError, match=r"give one of acme/report\.pdf, globex/report\.pdf$"):
            index.remove("report.pdf")
        with pytest.raises(AmbiguousNameError):
            index.remove("acme/report.pdf", "a.pdf")
        assert index.remove() == index.remove([], where=ACME) == index.remove("2023", "a.pd?") == []
        assert index.remove("report.pdf", where=ACME) == [] and len(index.files()) == 4
        assert index.remove("acme/report.pdf") == ["acme/report.pdf"]
        assert index.pdf("globex/report.pdf") == pdfs["Leaks"]  # both had these bytes
        assert index.remove("globex") == ["globex/report.pdf"]
        assert len(index.remove("*/a.pd?")) == 2


def test_a_removal_that_is_repeated_erases_no_other_file(pdfs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    erased = ["report.pdf", "invoice[1].pdf", "acme/deal.pdf", "old.PDF"]
    others = ["2024/report.pdf", "globex/acme/deal.pdf", "invoice1.pdf", "old.pdf"]
    with Index("index", embedder=None) as index:
        for name in erased + others:
            index.add(pdfs["Leaks"], name=name)
        index.sync(write_pdf(tmp_path / "globex/acme/plan.pdf", ["Drought"]))
        assert [file.path for file in index.files("acme/*", exact=True)] == ["acme/deal.pdf"]
        assert "globex/acme/deal.pdf" not in sources(index.search("leaks", files="acme/*"))
        assert index.remove(*erased[:2], "acme/*", "old.PDF") == sorted(erased)
        assert index.remove(*erased, "acme/*", "acme", "invoice[1]*") == []
        with pytest.raises(NotIndexedError):
            index.pdf("report.pdf")
        assert index.remove("plan.pdf") == [str(tmp_path / "globex/acme/plan.pdf")]
        assert [file.path for file in index.files()] == others


@pytest.mark.parametrize("where", [{"custmer": {"$ne": "acme"}}, {"$or": [ACME, {"yaer": {"$nin": [1]}}]}])
def test_a_misspelt_key_erases_nothing(pdfs, tmp_path, where):
    with Index(tmp_path, embedder=None) as index:
        index.add(pdfs["Leaks"], name="a.pdf", metadata=ACME)
        with pytest.raises(ValueError, match="no file has the metadata key"):
            index.remove(where=where)
        assert index.search("leaks", where=where)
        assert (index.remove(where=ACME), index.remove(where=ACME)) == (["a.pdf"], [])


def test_a_scan_that_cannot_be_read_replaces_no_upload(pdfs, tmp_path):
    with pymupdf.open(stream=pdfs["Billing"]) as printed, pymupdf.open() as scan:
        page = scan.new_page()
        page.insert_image(page.rect, pixmap=printed[0].get_pixmap())
        data = scan.tobytes()
    with Index(tmp_path, embedder=None) as index:
        good = index.add(pdfs["Leaks"], name="a.pdf")
        with pytest.raises(pincite.UnreadPageError, match=r"^a\.pdf: no page could be read"):
            index.add(data, name="a.pdf", ocr="off")
        assert index.files() == [good] and index.pdf("a.pdf") == pdfs["Leaks"]
        assert index.add(data, name="b.pdf", ocr="off").problems


def test_a_namesake_from_another_folder_replaces_no_upload_unasked(location, tmp_path):
    acme, globex = (write_pdf(tmp_path / name / "invoice.pdf", ["Leaks"]) for name in ("acme", "globex"))
    with Index(location, embedder=None) as index:
        index.add(acme, metadata=ACME, title="Acme's")
        with pytest.raises(AmbiguousNameError, match=r"another file named invoice\.pdf"):
            index.add(globex, metadata=GLOBEX)
        assert index.add(acme).title == "Acme's"
        assert index.add(write_pdf(acme, ["Billing"])).metadata == ACME and index.search("meters")
        assert index.add(globex, name="invoice.pdf", metadata=GLOBEX) == index.add(globex)


@pytest.mark.parametrize("step", ["catalog.Catalog.scrub", "chroma._write"])
def test_a_change_stands_if_the_disk_is_too_full_to_tidy_up(pdfs, tmp_path, monkeypatch, caplog, step):
    def fail(*_):
        raise StorageError("database or disk is full")

    with Index(tmp_path / "index", embedder=WordEmbeddings()) as index:
        index.add(pdfs["Leaks"], name="zanzibar.pdf")
        with monkeypatch.context() as patch:
            patch.setattr(f"pincite.indexing.storage.{step}", fail)
            assert index.add(pdfs["Filters"], name="b.pdf").status == "current"
            assert index.remove("zanzibar.pdf") == ["zanzibar.pdf"]
        assert "disk is full. The change is made" in caplog.text
        index.sync()
        assert {record["source"] for record in chroma_metadata(tmp_path / "index")} == {"b.pdf"}
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"zanzibar" in file.read_bytes()]


def test_the_last_file_with_a_key_leaves_chroma_without_a_rebuild(pdfs, tmp_path, monkeypatch):
    monkeypatch.setattr(chroma, "_ERASING_COST", 0)
    with Index(tmp_path, embedder=WordEmbeddings()) as index:
        index.add(pdfs["Leaks"], name="a.pdf", metadata={"wombat": 1})
        index.add(pdfs["Filters"], name="b.pdf")
        monkeypatch.setattr(chroma, "discard", None)
        index.remove("a.pdf")
        index.add(pdfs["Leaks"], name="c.pdf", metadata={"wombat": 2})
    assert [record.get("wombat") for record in chroma_metadata(tmp_path)] == [None, None, 2, 2]


def test_a_list_of_readers_grants_access_by_contains(location, pdfs):
    with Index(location, embedder=WordEmbeddings()) as index:
        for name, readers in {"a": ["sales", "legal"], "b": ["legal"], "c": [], "d": "sales"}.items():
            index.add(f"# Terms of {name}".encode(), f"{name}.md", metadata={"readers": readers})

        def seen(operator, value):
            return [file.path for file in index.files(where={"readers": {operator: value}})]

        assert seen("$contains", "sales") == ["a.md"]
        assert seen("$contains", "sale") == []
        assert seen("$not_contains", "legal") == ["c.md", "d.md"]
        assert seen("$eq", "sales") == ["d.md"]
        [hit] = index.search("terms", where={"readers": {"$contains": "sales"}})
        assert hit.metadata == {"readers": ["sales", "legal"]}
        assert hit.highlight_png().startswith(b"\x89PNG")

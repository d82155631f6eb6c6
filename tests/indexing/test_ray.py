"""Syncs on a real Ray cluster, to a real Chroma server and to Parquet. All listen on 127.0.0.1 alone."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import chromadb
import numpy as np
import pyarrow.parquet as pq
import pymupdf
import pytest

from pincite import Chunk, DownloadError, Index, NotPdfError, PasswordError
from pincite.indexing import ClusterError, EmbedderError, sync_on_ray
from pincite.indexing.storage.remote import Remote
from pincite.langchain import PinciteEmbeddings
from tests.commands import EXAMPLES, need, run
from tests.indexes import TOPICS, WordEmbeddings, contents, free_port, write_pdf
from tests.indexing.http_servers import proxy, serving

SECRET = "correct-horse-battery"


@pytest.fixture(scope="module")
def cluster():
    # The paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(prefix="ray") as folder:
        command = [sys.executable, "-m", "tests.ray_head", folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=EXAMPLES.parent, text=True, **pipes) as head:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield SimpleNamespace(folder=Path(folder), address=address, pid=head.pid)


@pytest.fixture(scope="module")
def joined(cluster):
    import ray

    ray.init(cluster.address, log_to_driver=False)
    yield cluster
    ray.shutdown()


def records_on(server, name):
    return chromadb.HttpClient("127.0.0.1", urlsplit(server).port).get_collection(name).count()


def stored(folder):
    rows = sorted(pq.read_table(folder).to_pylist(), key=lambda row: row["source"])
    return [Chunk.from_dict(row) for row in rows], np.array([row["vector"] for row in rows])


class Fatal(WordEmbeddings):
    """Kills its worker on "Drought". On "Leaks" it says which worker it is, for `kill_in_mid_write`."""

    def __init__(self, deaths):
        super().__init__()
        self.deaths = deaths

    def embed_documents(self, texts):
        if any("Drought" in text for text in texts):
            (self.deaths / f"always-{os.getpid()}").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if any("Leaks" in text for text in texts) and not list(self.deaths.glob("once-*")):
            (self.deaths / f"once-{os.getpid()}").write_text("waiting")
        return super().embed_documents(texts)


@pytest.fixture
def kill_in_mid_write(server, tmp_path):
    """The server, by a way that kills a worker when it has written a new version and not dropped the old."""
    file_ids = []

    def refusal(request):
        if request.path.endswith("/upsert") and b"Leaks" in request.body:
            file_ids.append(json.loads(request.body)["metadatas"][0]["file"])
        if request.path.endswith("/delete") and file_ids and file_ids[0].encode() in request.body:
            (note,) = (tmp_path / "deaths").glob("once-*")
            if note.read_text():
                note.write_text("")
                os.kill(int(note.name.removeprefix("once-")), signal.SIGKILL)
                return 503
        return None

    with proxy(server, refusal) as url:
        yield url


def test_a_killed_worker_loses_and_duplicates_nothing(joined, server, kill_in_mid_write, tmp_path):
    docs, url, deaths = tmp_path / "docs", f"{kill_in_mid_write}/killed", tmp_path / "deaths"
    deaths.mkdir()
    for name, sections in {"a": ["Sources", "Settling"], "b": ["Filters"], "gone": ["Billing"]}.items():
        write_pdf(docs / f"{name}.pdf", sections)
    with Index(url, embedder=Fatal(deaths)) as index:
        index.sync(docs)
        edited = write_pdf(docs / "a.pdf", ["Sources", "Leaks"])
        added = write_pdf(docs / "deep" / "c.PDF", ["Chlorine", "Pumping"])
        poison = write_pdf(docs / "poison.pdf", ["Drought"])
        (docs / "gone.pdf").unlink()
        (docs / "text.pdf").write_text("Not one.")
        os.utime(docs / "b.pdf")

        report = sync_on_ray(docs, index=url, embedder=Fatal(deaths))

        assert sorted(path.name.split("-")[0] for path in deaths.iterdir()) == ["always"] * 3 + ["once"]
        assert (report.added, report.updated) == ([str(added)], [str(edited)])
        assert (report.unchanged, report.removed) == ([str(docs / "b.pdf")], [str(docs / "gone.pdf")])
        crashed, refused = report.failed
        assert str(crashed).startswith(f"{poison}: 3 workers") and isinstance(refused, NotPdfError)
        assert [file.status for file in index.files([poison, docs / "text.pdf"])] == ["failed"] * 2
        poison.unlink()
        (docs / "text.pdf").unlink()
        assert len(index.sync(docs).unchanged) == 3
        with Index(tmp_path / "local", embedder=WordEmbeddings()) as local:
            local.sync(docs)
            assert contents(index) == contents(local)
            assert records_on(server, "killed") == len(local.chunks()) == 5
    assert len(sync_on_ray(docs, index=url, embedder=Fatal(deaths)).unchanged) == 3


def archive(path, files):
    with zipfile.ZipFile(path, "w") as packed:
        for name, file in files.items():
            packed.write(file, name)


def test_an_archive_to_parquet_redoes_only_what_changed(joined, tmp_path):
    files = {f"docs/{name}.pdf": write_pdf(tmp_path / f"{name}.pdf", list(TOPICS)[:3]) for name in "abc"}
    files["docs/locked #1.pdf"], files["docs/other.pdf"] = tmp_path / "locked.pdf", tmp_path / "other.pdf"
    with pymupdf.open(files["docs/a.pdf"]) as pdf:
        pdf.save(tmp_path / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=SECRET)
        pdf.save(tmp_path / "other.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="another")
    archive(packed := tmp_path / "all.zip", files | {"docs/notes.txt": __file__, "outside.pdf": __file__})
    out, name = tmp_path / "out", f"zip:file://{packed}!/docs/{{}}.pdf".format

    def sync(url=f"zip://docs::{packed}", **options):
        return sync_on_ray(url, parquet=out, password=SECRET, **{"embedder": WordEmbeddings()} | options)

    first = sync()
    assert first.added == [name("a"), name("b"), name("c"), name("locked #1")] and first.embedded == 12
    assert [(type(error), error.source) for error in first.failed] == [(PasswordError, name("other"))]
    written = [path for folder in (joined.folder, out) for path in folder.rglob("*") if path.is_file()]
    assert len(written) > 20 and not any(SECRET.encode() in path.read_bytes() for path in written)

    write_pdf(files["docs/a.pdf"], ["Sources", "Settling", "Billing"])
    del files["docs/c.pdf"], files["docs/other.pdf"]
    archive(packed, files)
    second = sync()
    assert (second.updated, second.removed, second.embedded) == ([name("a")], [name("c")], 1)
    assert second.unchanged == [name("b"), name("locked #1")]
    chunks, vectors = stored(out)
    assert [chunk.headings[-1] for chunk in chunks[:4]] == ["Sources", "Settling", "Billing", "Sources"]
    assert len({chunk.id for chunk in chunks}) == len(vectors) == 9

    archive(packed, {name.replace("docs/", "old/"): file for name, file in files.items()})
    assert len(sync(f"zip://old::{packed}").removed) == 3
    archive(packed, files)
    assert (sync().embedded, stored(out)[0]) == (0, chunks)

    times = [path.stat().st_mtime_ns for path in sorted(out.iterdir())]
    assert len(sync().unchanged) == 3
    packed.unlink()
    assert str(sync().failed[0]) == f"zip:file://{packed}!/docs: no such file or directory"
    assert [path.stat().st_mtime_ns for path in sorted(out.iterdir())] == times
    with pytest.raises(EmbedderError, match="built with the embedder custom:WordEmbeddings words, not none"):
        sync(embedder=None)


def test_moved_failed_and_offline_files_fare_as_in_a_local_sync(joined, tmp_path):
    docs, out = tmp_path / "docs", tmp_path / "out"
    write_pdf(docs / "a.pdf", ["Sources"])
    good = write_pdf(docs / "b.pdf", ["Filters"]).read_bytes()

    def assert_alike(folder, headings):
        report = sync_on_ray(folder, parquet=out, embedder=WordEmbeddings())
        expected = local.sync(folder)
        assert (str(report), report.removed, report.kept) == (str(expected), expected.removed, expected.kept)
        found = sorted(hit.chunk.headings[0] for hit in local.search("water"))
        assert sorted(chunk.headings[0] for chunk in stored(out)[0]) == found == headings
        return report

    with Index(tmp_path / "local", embedder=WordEmbeddings()) as local:
        assert_alike(docs, ["Filters", "Sources"])
        docs = docs.rename(tmp_path / "papers")
        assert assert_alike(docs, ["Filters", "Sources"]).embedded == 0
        (docs / "b.pdf").write_text("Not one.")
        assert_alike(docs, ["Sources"])
        (docs / "b.pdf").write_bytes(good)
        assert assert_alike(docs, ["Filters", "Sources"]).embedded == 0
        docs.rename(tmp_path / "disk")
        docs.mkdir()
        assert len(assert_alike(docs, ["Filters", "Sources"]).kept) == 2


def test_metadata_and_new_chunk_sizes_come_from_the_stored_document(joined, tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "plain.pdf", ["Billing"])) as pdf:
        pdf.save(locked := tmp_path / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    sync_on_ray(locked, parquet=tmp_path / "out", embedder=None, password="sesame")
    # Without its password, it cannot be parsed again.
    report = sync_on_ray(
        locked, parquet=tmp_path / "out", max_tokens=32, metadata=lambda path: {"a": path.stem}
    )
    rows = pq.read_table(tmp_path / "out").to_pylist()
    assert report.updated and len(rows) > 1 and {row["metadata"] for row in rows} == {'{"a": "locked"}'}


def test_an_http_source_without_an_etag_is_compared_by_its_bytes(joined, tmp_path):
    headers = {"Accept-Ranges": "none", "Last-Modified": "Fri, 01 Jan 2027 00:00:00 GMT"}
    pdf = write_pdf(tmp_path / "a.pdf", ["Sources"])
    with serving(lambda request: (200, headers, pdf.read_bytes().ljust(200_000))) as url:

        def sync():
            return sync_on_ray(f"{url}/a.pdf", parquet=tmp_path / "out", embedder=None)

        assert sync().added == sync().unchanged == [f"{url}/a.pdf"]
        write_pdf(pdf, ["Leaks"])
        assert sync().updated == [f"{url}/a.pdf"]


def test_the_command_gives_what_a_local_run_does(cluster, tmp_path):
    (empty := tmp_path / "empty.pdf").touch()
    arguments = ["index", EXAMPLES, empty, "--ray", cluster.address, "--parquet", "out"]
    command = [Path(sys.executable).with_name("pincite"), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    chunks, vectors = stored(tmp_path / "out")
    with Index(tmp_path / "local") as local:
        assert result.stderr.splitlines() == [
            f"pincite: the new index uses the English embedder, {local.settings.embedder}",
            "pincite: 3 skipped in other formats (2 html, 1 png); --include all reads them",
            "pincite: empty.pdf: the file is empty",
            str(local.sync(EXAMPLES, empty)),
        ]
        assert (result.returncode, result.stdout) == (1, "")
        assert chunks == local.chunks()
    assert np.allclose(
        vectors, PinciteEmbeddings().embed_documents([c.embed_text for c in chunks]), atol=1e-6
    )


def test_an_embedder_that_fails_ends_the_job_and_is_not_recorded(joined, tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(DownloadError, match=r"^\S+model: the model's folder has no onnx/"):
        sync_on_ray(EXAMPLES / "form.pdf", parquet=tmp_path / "out", embedder=str(tmp_path / "model"))
    assert not list((tmp_path / "out").iterdir())


def test_the_cluster_listens_on_loopback_alone(joined):
    need(shutil.which("ss"), "ss, of iproute2")
    lines = subprocess.check_output(["ss", "-Hltnp"], text=True).splitlines()
    parents = dict(
        map(str.split, subprocess.check_output(["ps", "-eo", "pid=,ppid="], text=True).splitlines())
    )
    family = {str(joined.pid)}
    while children := {pid for pid, parent in parents.items() if parent in family} - family:
        family |= children
    ours = [line.split()[3] for line in lines if any(f"pid={pid}," in line for pid in {*family, os.getpid()})]
    assert len(ours) >= 5
    assert {address.rpartition(":")[0] for address in ours} <= {"127.0.0.1", "[::ffff:127.0.0.1]"}


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("s3://bucket/docs/", "s3://bucket/docs"),
        (f"sftp://reader:{SECRET}@host/docs", "sftp://reader@host/docs"),
        (f"simplecache::zip://a/b.pdf::ftp://me:p@{SECRET}@host/x.zip", "zip:ftp://me@host/x.zip!/a/b.pdf"),
        (f"https://host/a.pdf?signature={SECRET}", "https://host/a.pdf?"),
    ],
)
def test_names_and_errors_hold_no_secret(url, name):
    remote = Remote(url, {"client": {"token": "open-sesame"}})
    assert remote.name.startswith(name)
    told = remote.name + repr(remote) + remote.cause(OSError(f"{url} refused open-sesame"))
    assert SECRET not in told and "open-sesame" not in told


@pytest.mark.parametrize("address", ["127.0.0.1:{}", "local"])
def test_a_wrong_address_is_refused_and_starts_no_cluster(cluster, address, tmp_path, monkeypatch):
    monkeypatch.setattr("ray.is_initialized", lambda: False)
    monkeypatch.setattr("ray.init", None)
    with pytest.raises(ClusterError, match="cannot join a Ray cluster there"):
        sync_on_ray(EXAMPLES, parquet=tmp_path, address=address.format(free_port()))


def test_wrong_use_gets_one_line(tmp_path, monkeypatch):
    for arguments, cause in [
        ([EXAMPLES, "--ray", "auto"], "Chroma server's URL"),
        ([EXAMPLES, "--parquet", tmp_path], "need --ray"),
        (["zip://::all.zip"], "need --ray"),
    ]:
        result = run("index", *arguments)
        assert result.exit_code == 2 and cause in result.stderr
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ClusterError, match="`ray` extra"):
        sync_on_ray(EXAMPLES, parquet=tmp_path)

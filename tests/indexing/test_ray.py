"""Syncs on a real Ray cluster, to a real Chroma server and to Parquet. All listen on 127.0.0.1 alone."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pymupdf
import pytest

from pincite import Chunk, DownloadError, Index, NotPdfError, PasswordError
from pincite.indexing import ClusterError, EmbedderError, sync_on_ray
from pincite.indexing.storage.remote import Remote
from pincite.indexing.storage.server import Server
from tests import ray_head
from tests.commands import EXAMPLES, need, run
from tests.indexes import TOPICS, WordEmbeddings, contents, free_port, write_pdf

SECRET = "correct-horse-battery"


@pytest.fixture(scope="module")
def cluster():
    # The paths of Ray's sockets must be short.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(prefix="ray") as folder:
        for name, value in ray_head.ENVIRONMENT.items():
            patch.setenv(name, value)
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


def opened(url, folder, monkeypatch, **options):
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        return Index(url, **options)


def stored(folder):
    rows = sorted(pq.read_table(folder).to_pylist(), key=lambda row: row["source"])
    return [Chunk.from_dict(row) for row in rows], np.array([row["vector"] for row in rows])


class Fatal(WordEmbeddings):
    """Kills its worker: always on "Drought", and once on "Leaks", between the two halves of the write."""

    def __init__(self, deaths):
        super().__init__()
        self.deaths = deaths

    def die(self, name):
        (self.deaths / f"{name}-{os.getpid()}").touch()
        os.kill(os.getpid(), signal.SIGKILL)

    def embed_documents(self, texts):
        if any("Drought" in text for text in texts):
            self.die("always")
        if any("Leaks" in text for text in texts) and not list(self.deaths.glob("once-*")):
            Server.restamp = lambda *args: self.die("once")
        return super().embed_documents(texts)


def test_a_killed_worker_loses_and_duplicates_nothing(joined, server, tmp_path, monkeypatch):
    docs, url, deaths = tmp_path / "docs", f"{server}/killed", tmp_path / "deaths"
    deaths.mkdir()
    for name, sections in {"a": ["Sources", "Settling"], "b": ["Filters"], "gone": ["Billing"]}.items():
        write_pdf(docs / f"{name}.pdf", sections)
    with opened(url, tmp_path / "cache", monkeypatch, embedder=Fatal(deaths)) as index:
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
        poison.unlink()
        (docs / "text.pdf").unlink()
        with Index(tmp_path / "local", embedder=WordEmbeddings()) as local:
            local.sync(docs)
            assert contents(index) == contents(local)
            assert Server(url)._chunks.count() == len(local.chunks()) == 5
        assert len(index.sync(docs).unchanged) == 3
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

    times = [path.stat().st_mtime_ns for path in sorted(out.iterdir())]
    assert len(sync().unchanged) == 3
    packed.unlink()
    assert str(sync().failed[0]) == f"zip:file://{packed}!/docs: no such file or directory"
    assert [path.stat().st_mtime_ns for path in sorted(out.iterdir())] == times
    with pytest.raises(EmbedderError, match="built with the embedder custom:WordEmbeddings words, not none"):
        sync(embedder=None)


def test_the_command_gives_what_a_local_run_does(cluster, tmp_path):
    (empty := tmp_path / "empty.pdf").touch()
    arguments = ["index", EXAMPLES, empty, "--ray", cluster.address, "--parquet", "out"]
    command = [Path(sys.executable).with_name("pincite"), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    chunks, vectors = stored(tmp_path / "out")
    with Index(tmp_path / "local") as local:
        assert result.stderr == f"pincite: empty.pdf: the file is empty\n{local.sync(EXAMPLES, empty)}\n"
        assert (result.returncode, result.stdout) == (1, "")
        assert chunks == local.chunks()
        known = local._store.catalog.known_vectors(chunk.embed_text for chunk in chunks)
    assert np.allclose(vectors, [known[chunk.embed_text] for chunk in chunks], atol=1e-3)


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

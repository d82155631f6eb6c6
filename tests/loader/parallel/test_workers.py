"""Worker processes: the same results, from any caller, and a bad file costs only itself."""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import psutil
import pytest

import pincite
from pincite import CrashError, LimitError, Limits, convert_many
from pincite.loader.model.cores import cpu_count
from tests import hostile
from tests.commands import EXAMPLES
from tests.conversions import count_or_crash
from tests.pdfs import PROSE, Pdf

SAMPLES = sorted(EXAMPLES.glob("*.pdf"))
PAPER, REPORT = EXAMPLES / "paper.pdf", EXAMPLES / "report.pdf"


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    pdf = Pdf()
    for number in range(1, 601):
        page = pdf.page()
        page.text(72, 40, "Water supply handbook", size=8)
        y = page.heading(90, f"{number} District {number}")
        for text in PROSE:
            y = page.prose(y, text)
        page.text(300, 770, str(number), size=8)
    path = tmp_path_factory.mktemp("book") / "book.pdf"
    path.write_bytes(pdf.to_bytes())
    return path


def python(script, *args, **options):
    return subprocess.Popen([sys.executable, script, *args], text=True, stdout=subprocess.PIPE, **options)


def our_workers():
    return [child for child in psutil.Process().children() if os.getsid(child.pid) == child.pid]


def test_a_batch_equals_a_serial_run_in_order(tmp_path):
    (tmp_path / "note.pdf").write_text("no PDF")
    paths = [*SAMPLES, tmp_path / "note.pdf", tmp_path / "absent.pdf", *SAMPLES * 3]
    before = our_workers()
    results = list(pincite.load_many(paths, 2))
    assert [path for path, _ in results] == paths
    assert [type(result) for _, result in results[3:5]] == [pincite.NotPdfError, pincite.UnreadableFileError]
    for path, document in results[:3] + results[5:]:
        assert document == pincite.load(path, workers=1)
    assert our_workers() == before


SHARING = """
import os, pickle, sys, pincite
from tests.conversions import with_cpu_seconds
book, in_batch = sys.argv[1], sys.argv[2] == "True"
if in_batch:  # the file's owner is a worker too
    ((_, (document, owners_seconds)),) = pincite.convert_many([book], with_cpu_seconds, 3)
else:
    document, owners_seconds = pincite.load(book, workers=3), 0
times = os.times()
helpers_seconds = times.children_user + times.children_system - owners_seconds
sys.stdout.buffer.write(pickle.dumps((document, helpers_seconds)))
"""


@pytest.mark.parametrize("in_batch", [False, True])
def test_shared_pages_equal_a_serial_run(book, in_batch):
    output = subprocess.check_output(
        [sys.executable, "-c", SHARING, book, str(in_batch)], cwd=EXAMPLES.parent
    )
    document, helpers_seconds = pickle.loads(output)
    start = time.process_time()
    assert document == pincite.load(book, workers=1)
    assert helpers_seconds > (time.process_time() - start) / 10, "the helpers read no pages"


def test_a_short_file_starts_no_process(monkeypatch):
    for module, name in ((os, "fork"), (subprocess, "Popen")):
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("a worker was started"))
    assert pincite.load(PAPER).pages


def test_a_batch_is_lazy_and_can_be_left():
    taken, before = [], our_workers()
    results = pincite.load_many((taken.append(path) or path for path in cycle(SAMPLES)), 2)
    assert len(list(islice(results, 3))) == 3
    assert len(taken) < 12
    results.close()
    assert our_workers() == before


def test_a_crash_costs_only_its_file():
    (_, before), (_, crashed), (_, after) = convert_many([REPORT, PAPER, REPORT], count_or_crash, 1)
    assert before == after == pincite.load(REPORT).page_count
    assert isinstance(crashed, CrashError)
    assert str(crashed).startswith(f"{PAPER}: the process that was reading it died")


@pytest.mark.parametrize(
    ("make", "limits", "cause"),
    [
        (hostile.endless, Limits(page_seconds=3), "takes longer"),
        (hostile.voracious, Limits(memory_bytes=150_000_000), "memory"),
    ],
)
def test_a_file_that_hangs_or_eats_memory_costs_only_itself(tmp_path, make, limits, cause):
    (bad := tmp_path / "bad.pdf").write_bytes(make())
    (_, error), (_, document) = pincite.load_many([bad, PAPER], 1, limits=limits)
    assert isinstance(error, LimitError)
    assert error.source == str(bad) and cause in error.cause
    assert document == pincite.load(PAPER)


def test_a_function_that_workers_cannot_import_runs_here():
    assert list(convert_many([PAPER], lambda document: os.getpid())) == [(PAPER, os.getpid())]


def test_the_work_is_done_here_where_no_process_can_start(monkeypatch, book):
    def refuse():
        raise BlockingIOError("too many processes")

    monkeypatch.setattr(os, "fork", refuse)
    monkeypatch.setattr(sys, "executable", "/usr/bin/uwsgi")
    assert [document for _, document in pincite.load_many(SAMPLES, 2)] == list(map(pincite.load, SAMPLES))
    assert pincite.load(book, pages="1-9", workers=2) == pincite.load(book, pages="1-9", workers=1)


def test_threads_and_async_code_load_at_once():
    async def both():
        batch = asyncio.to_thread(lambda: [document for _, document in pincite.load_many(SAMPLES, 1)])
        return await asyncio.gather(batch, asyncio.to_thread(pincite.load, PAPER))

    expected = list(map(pincite.load, SAMPLES))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(pincite.load, SAMPLES * 3)) == expected * 3
    assert asyncio.run(both()) == [expected, pincite.load(PAPER)]


UNGUARDED = """
import multiprocessing, sys, threading, pincite
print("started")
if sys.argv[1] == "threads":  # as in a notebook, where workers cannot be forks
    threading.Thread(target=threading.Event().wait, daemon=True).start()
def count():
    print([len(document.pages) for _, document in pincite.load_many(sys.argv[2:], 2)], flush=True)
if sys.argv[1] == "daemon":
    child = multiprocessing.get_context("fork").Process(target=count, daemon=True)
    child.start()
    child.join()
else:
    count()
left_open = pincite.load_many(sys.argv[2:] * 9, 2)
next(left_open)
"""


@pytest.mark.parametrize("caller", ["plain", "threads", "daemon"])
def test_a_script_needs_no_main_guard(tmp_path, caller):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    output, errors = python(script, caller, *SAMPLES, stderr=subprocess.PIPE).communicate()
    assert (output, errors) == (f"started\n{[pincite.load(path).page_count for path in SAMPLES]}\n", "")


def test_ctrl_c_leaves_no_worker_and_no_half_written_file(tmp_path):
    (tmp_path / "a.pdf").write_bytes(PAPER.read_bytes())
    for name in "bc":
        (tmp_path / f"{name}.pdf").write_bytes(hostile.endless())
    out, command = tmp_path / "out", Path(sys.executable).with_name("pincite")
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    running = python(
        command, "parse", tmp_path, "-o", out, "--workers", "2", stderr=subprocess.PIPE, preexec_fn=restore
    )
    while not (out / "a.md").exists():
        assert running.poll() is None
        time.sleep(0.02)
    children = psutil.Process(running.pid).children()
    running.send_signal(signal.SIGINT)
    assert running.communicate(timeout=60)[1].strip() == "Aborted!"
    assert len(children) == 2 and not any(child.is_running() for child in children)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [
        ("a.md", pincite.load(PAPER).to_markdown())
    ]


@pytest.mark.parametrize(
    ("files", "most"),
    [
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu.max": "max 100000"}, 6),
        ({"cpu/cpu.cfs_quota_us": "250000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 6),
    ],
)
def test_cores_are_counted_within_affinity_and_quota(tmp_path, monkeypatch, files, most):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert cpu_count(tmp_path) == most

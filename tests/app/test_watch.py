"""`index --watch`, as a process of its own."""

import os
import signal
import subprocess
import sys
import time

import pincite
from tests.commands import EXAMPLES

# A background job inherits an order to ignore Ctrl-C.
PROGRAM = "from signal import *; signal(SIGINT, default_int_handler); from pincite.cli import main; main()"


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_watch_follows_its_folder_and_reads_no_half_written_file(tmp_path):
    folder, report = tmp_path / "docs", (EXAMPLES / "report.pdf").read_bytes()
    folder.mkdir()
    (folder / "form.pdf").write_bytes((EXAMPLES / "form.pdf").read_bytes())
    (folder / "report.pdf").write_bytes(report[: len(report) // 2])
    location = folder / ".pincite"
    command = [sys.executable, "-c", PROGRAM, "index", folder, "--watch"]
    with pincite.Index(location, embedder=None) as index:

        def names():
            return [os.path.relpath(file.path, folder) for file in index.files()]

        options = ["--index", location, "--embedder", "none"]
        with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as watcher:
            try:
                wait_for(names)
                (folder / "papers").mkdir()
                (folder / "papers/trees.pdf").write_bytes((EXAMPLES / "paper.pdf").read_bytes())
                wait_for(lambda: len(names()) > 1)
                assert names() == ["form.pdf", "papers/trees.pdf"]
                (folder / "report.pdf").write_bytes(report)
                (folder / "form.pdf").unlink()
                wait_for(lambda: names() == ["papers/trees.pdf", "report.pdf"])
                assert index.search("Viaduct Road")[0].chunk.source.endswith("report.pdf")
            finally:
                watcher.send_signal(signal.SIGINT)
            assert "damage" not in watcher.stderr.read()
    assert watcher.returncode == 0

"""Keeps an index in line with its folders for as long as a command runs."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.cli.hits import shown_path
from pincite.cli.loading import skipped_lines
from pincite.cli.messages import note, report_failure
from pincite.cli.syncing import SyncOptions, report_changes
from pincite.loader.export.escaping import for_terminal

if TYPE_CHECKING:
    from pincite.indexing import Index, SyncReport

# The index remembers these options. To give them at every sync would undo what a file is given later.
REMEMBERED: Any = {"ocr": None, "ocr_language": None}
_SECONDS_TO_STOP = 5  # an index is safe to abandon in the middle of a sync
_SHORT_SYNC_SECONDS = 3
_LOOK_SECONDS = 3  # between looks for chunks without a vector
_RETRY_SECONDS = 30  # after embedding has failed
_FAILED = "out of date, as its sync failed: "
_FAULTS = "sync", "files", "vectors"  # to skip other formats is none
_MOST_PROBLEMS = 3  # in a remark


class _Stopped(BaseException):
    """Ends a thread's work, past the handlers of its errors."""


class Watcher:
    """Syncs the paths again and again, and tells standard error what has changed. No error stops it.

    A second thread fills in the vectors, so that new text never waits for them. `state` completes "The index
    is ...", and is empty between syncs that work.
    """

    def __init__(self, index: "Index", paths: Sequence[Path], options: SyncOptions) -> None:
        self._index, self._paths, self._options = index, paths, options
        self.state = "about to be synced" if paths else ""
        self._problems: dict[str, list[str]] = {"sync": [], "files": [], "skipped": [], "vectors": []}
        self._stop = threading.Event()
        self._has_synced = threading.Event()
        self._has_to_embed = threading.Event()

    @property
    def has_failed(self) -> bool:
        """Whether the latest sync did, as a whole."""
        return self.state.startswith(_FAILED)

    def problems(self) -> list[str]:
        """A line for each thing that the index lacks, with the cause."""
        return [for_terminal(line) for kind in _FAULTS for line in sorted(self._problems[kind])]

    def remark(self) -> str:
        """As `state`, with the first few problems."""
        problems = self.problems()
        more = "; and more" if len(problems) > _MOST_PROBLEMS else ""
        return self.state or (f"incomplete: {'; '.join(problems[:_MOST_PROBLEMS])}{more}" if problems else "")

    def run(self) -> None:
        """Until Ctrl-C."""
        with self.in_background(), suppress(KeyboardInterrupt):
            while not self._stop.wait(1):  # on Windows, Ctrl-C does not end an endless wait
                pass

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Without paths, it only fills in the vectors that the index lacks."""
        context = click.get_current_context()
        self._index.lock_timeout = None

        def run(work: Callable[[], None]) -> None:
            with context.scope(cleanup=False), suppress(_Stopped):
                work()

        jobs = [self._follow, self._fill_in_vectors] if self._paths else [self._fill_in_vectors]
        threads = [threading.Thread(target=run, args=[work], daemon=True) for work in jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stop.set()
            self._has_to_embed.set()
            for thread in threads:
                thread.join(_SECONDS_TO_STOP)

    def wait_for_a_short_sync(self) -> None:
        """Returns once the first sync is over, or has proved long."""
        if self._paths:
            self._has_synced.wait(_SHORT_SYNC_SECONDS)

    def _follow(self) -> None:
        from pincite.indexing.sync.watch import WaitingFiles, due_syncs

        waiting = WaitingFiles()
        options = self._options
        for _ in due_syncs(self._paths, self._stop, str(self._index.location)):
            were_there = all(map(os.path.exists, self._paths))
            try:
                report = self._index.sync(
                    self._paths,
                    embed=False,
                    progress=self._count_files,
                    wait_for=waiting.has,
                    **options,
                )
            except Exception as error:  # such as a full disk, or a server that is down for now
                self._tell("sync", [str(error)], report_failure)
                self.state = _FAILED + for_terminal(str(error))
            else:
                self._take(waiting.settled(report))
                # A folder passes its options on to a file that had to wait.
                are_stored = were_there and (not report.waiting or all(map(Path.is_dir, self._paths)))
                options = self._options | REMEMBERED if are_stored else self._options
            self._has_synced.set()

    def _take(self, report: "SyncReport") -> None:
        if self.state or report.removed:  # a sync that had files to read has left a state
            self._has_to_embed.set()
        self._tell(
            "sync", [f"{shown_path(one.source)}: {one.cause}" for one in report.failed], report_failure
        )
        awaited = [f"{shown_path(path)}: not completely written yet" for path in report.waiting]
        self._tell("skipped", skipped_lines(report.skipped), note)
        if report == type(report)(skipped=report.skipped):
            awaited = [f"{path}: no PDF files there yet" for path in self._paths]
        self._tell("files", awaited, note)
        for path, problems in report.incomplete.items():
            note(f"{shown_path(path)}: {problems}")
        report_changes(report)
        self.state = ""

    def _fill_in_vectors(self) -> None:
        """Also those that another process has left, as when it was interrupted."""
        while True:
            is_due = self._has_to_embed.wait(_RETRY_SECONDS if self._problems["vectors"] else _LOOK_SECONDS)
            self._has_to_embed.clear()
            self._check_stop()
            failures = []
            try:
                is_due = is_due or self._index.missing_vectors > 0
                if is_due and (
                    count := self._index.embed(progress=self._check_stop, workers=self._options["workers"])
                ):
                    click.echo(f"Chunks embedded: {count}.", err=True)
            except Exception as error:
                failures = [f"embedding failed: {error}"]
            self._tell("vectors", failures, note)

    def _tell(self, kind: str, lines: list[str], show: Callable[[str], None]) -> None:
        """Sets the problems of that kind, and shows those that are new."""
        for line in sorted(set(lines).difference(self._problems[kind])):
            show(line)
        self._problems[kind] = lines

    def _count_files(self, done: float, total: int) -> None:
        self._check_stop()
        self.state = f"still being filled: {int(done)} of {total} files are done"

    def _check_stop(self, *_: float) -> None:
        if self._stop.is_set():
            raise _Stopped

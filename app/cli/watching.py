"""Keeps an index in line with its folders for as long as a command runs."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pincite.cli.messages import note
from pincite.cli.syncing import SyncOptions, report_changes, report_problems
from pincite.loader.model.errors import PinciteError

if TYPE_CHECKING:
    from pincite.indexing import Index

_SECONDS_TO_STOP = 5  # an index is safe to abandon in the middle of a sync
_SHORT_SYNC_SECONDS, _FIRST_FILE_SECONDS = 3, 20


@dataclass
class Watcher:
    """Syncs the paths whenever they change, and tells standard error what it did.

    A second thread fills in the vectors, so that new text never waits for them.
    """

    index: "Index"
    paths: Sequence[Path]
    options: SyncOptions
    state: str = "about to be synced"  # completes "The index is ..."; empty while its text is up to date
    has_failed: bool = False  # whether the latest sync did
    _stop: threading.Event = field(default_factory=threading.Event)
    _has_a_file: threading.Event = field(default_factory=threading.Event)
    _has_synced: threading.Event = field(default_factory=threading.Event)
    _has_to_embed: threading.Event = field(default_factory=threading.Event)

    def run(self) -> None:
        """Until Ctrl-C."""
        with self._in_thread(self._fill_in_vectors), suppress(KeyboardInterrupt):
            self._follow()

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Without paths, it only fills in the vectors that the index lacks."""
        with self._in_thread(self._fill_in_vectors), self._in_thread(self._follow):
            yield

    def wait_for_first_files(self) -> None:
        """Waits out a short first sync, and of a long one only the first file."""
        if not self._has_synced.wait(_SHORT_SYNC_SECONDS):
            self._has_a_file.wait(_FIRST_FILE_SECONDS)
            self._has_synced.wait(_SHORT_SYNC_SECONDS / 10)  # that file may have been the only one

    @contextmanager
    def _in_thread(self, work: Callable[[], None]) -> Iterator[None]:
        context = click.get_current_context()
        self.index.lock_timeout = None

        def run() -> None:
            with context.scope(cleanup=False), suppress(InterruptedError):
                work()

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            self._has_to_embed.set()
            thread.join(_SECONDS_TO_STOP)

    def _follow(self) -> None:
        from pincite.indexing.sync.watch import follow

        if self.paths:
            follow(self.paths, self._sync, self._stop, ignored=str(self.index.location))
            return
        self.state = ""
        self._has_synced.set()
        with suppress(PinciteError):  # the first search says why
            if self.index.missing_vectors:
                self._has_to_embed.set()

    def _sync(self, paths: Sequence[Path]) -> None:
        try:
            report = self.index.sync(paths, embed=False, progress=self._count_files, **self.options)
        except (PinciteError, ValueError) as error:  # such as a server that is down for now
            note(str(error))
            self.state, self.has_failed = f"out of date, as its sync failed: {error}", True
        else:
            self.state, self.has_failed = "", False
            report_problems(report, paths)
            report_changes(report)
            self._has_to_embed.set()
        finally:
            self._has_synced.set()
            self._has_a_file.set()

    def _fill_in_vectors(self) -> None:
        while self._has_to_embed.wait():
            self._has_to_embed.clear()
            self._check_stop()
            try:
                count = self.index.embed(progress=self._check_stop, workers=self.options["workers"])
            except PinciteError as error:
                note(str(error))
            else:
                if count:
                    click.echo(f"Chunks embedded: {count}.", err=True)

    def _count_files(self, done: float, total: int) -> None:
        self._check_stop()
        self.state = f"still being filled: {int(done)} of {total} files are done"
        if done >= 1:
            self._has_a_file.set()

    def _check_stop(self, *_: float) -> None:
        if self._stop.is_set():
            raise InterruptedError

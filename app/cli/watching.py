"""Keeps an index in line with its folders for as long as a command runs."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pincite.cli.messages import note
from pincite.cli.syncing import SyncOptions, report_problems
from pincite.loader.model.errors import PinciteError

if TYPE_CHECKING:
    from pincite.indexing import Index

_SECONDS_TO_STOP = 5  # an index is safe to abandon in the middle of a sync


@dataclass
class Watcher:
    """Syncs the paths whenever they change, and tells standard error what it did."""

    index: "Index"
    paths: Sequence[Path]
    options: SyncOptions
    state: str = "about to be synced"  # completes "The index is ..."; empty while it is up to date
    _stop: threading.Event = field(default_factory=threading.Event)

    def run(self) -> None:
        """Until Ctrl-C, or the end of `in_background`."""
        from pincite.indexing.sync.watch import follow

        self.index.lock_timeout = None
        with suppress(KeyboardInterrupt, InterruptedError):
            follow(self.paths, self._sync, self._stop, ignored=str(self.index.location))

    @contextmanager
    def in_background(self) -> Iterator[None]:
        if not self.paths:
            self.state = ""
            yield
            return
        context = click.get_current_context()

        def run() -> None:
            with context.scope(cleanup=False):
                self.run()

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join(_SECONDS_TO_STOP)

    def _sync(self, paths: Sequence[Path]) -> None:
        try:
            report = self.index.sync(paths, progress=self._count, **self.options)
        except PinciteError as error:  # such as a server that is down for now
            note(str(error))
            self.state = f"out of date, as its sync failed: {error}"
            return
        self.state = ""
        report_problems(report, paths)
        if report.added or report.updated or report.removed:
            click.echo(report, err=True)

    def _count(self, done: float, total: int) -> None:
        if self._stop.is_set():
            raise InterruptedError
        self.state = f"still being filled: {int(done)} of {total} files are done"

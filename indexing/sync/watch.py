"""Decides when followed folders are synced, and which of their files have to wait."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import watchfiles

from pincite.indexing.storage.records import is_within, size_and_times
from pincite.indexing.sync.report import SyncReport
from pincite.loader.formats.names import included, suffix_of
from pincite.loader.model.errors import LoadError, UnreadableFileError

# The pause between syncs is so many times what a sync takes, within these limits.
_PAUSE_FACTOR = 50
SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 5, 600
_CHECK_MILLISECONDS = 300
_QUIET_SECONDS = 1.0  # a file that changed more recently may still be growing
_STALLED_SECONDS = 120.0  # one that has had no end mark for so long is damaged, and is read as such
_END_WITHIN = 2048  # bytes


def due_syncs(paths: Sequence[Path], stop: threading.Event, ignored: str) -> Iterator[None]:
    """Yields whenever a sync is due, until `stop` is set: now, on a timer, and at each hint of a change.

    Changes in the folder `ignored` are no hint.
    """
    due = earlier_seconds = 0.0
    for is_hinted in _hints(paths, stop, os.path.realpath(ignored)):
        if is_hinted or time.monotonic() >= due:
            start = time.monotonic()
            yield
            seconds = time.monotonic() - start
            pause = _PAUSE_FACTOR * min(seconds, earlier_seconds)  # one long sync has only had work to do
            due = start + seconds + min(max(pause, SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
            earlier_seconds = seconds


def _hints(paths: Sequence[Path], stop: threading.Event, ignored: str) -> Iterator[bool]:
    """Yields every so often whether the system has told of a change. It may miss any, or fail."""

    def may_be_pdfs(_: object, path: str) -> bool:
        """Anything but a regular file may be a folder that was moved or deleted."""
        return not is_within(path, ignored) and (
            suffix_of(path) in included("all") or not Path(path).is_file()
        )

    while not stop.is_set():
        with suppress(Exception):  # such as a name that is not UTF-8; the timer does without hints
            # An editor replaces a file, which would end a watch on the file itself.
            places = [path.resolve().parent if path.is_file() else path.resolve() for path in paths]
            changes = watchfiles.watch(
                *filter(Path.exists, places),
                watch_filter=may_be_pdfs,
                stop_event=stop,
                rust_timeout=_CHECK_MILLISECONDS,
                yield_on_timeout=True,
                recursive=any(map(Path.is_dir, paths)),
                ignore_permission_denied=True,
            )
            yield from map(bool, changes)
            return
        yield False
        stop.wait(SHORTEST_PAUSE_SECONDS)


class WaitingFiles:
    """Keeps repeated syncs off the files that are being written, and those that have failed as they are."""

    def __init__(self) -> None:
        self._versions: dict[str, str] = {}
        self._errors: dict[str, LoadError] = {}

    def has(self, path: str) -> bool:
        """The `wait_for` of a sync."""
        with suppress(OSError):  # the sync names the cause
            version = size_and_times(Path(path).stat())
            if self._versions.get(path) != version:
                self._versions[path] = version
                self._errors.pop(path, None)
            return path in self._errors or _is_being_written(Path(path))
        return False

    def settled(self, report: SyncReport) -> SyncReport:
        """Takes note of a sync's failures, and reports as failed the files that waited for having failed."""
        report.failed += [self._errors[path] for path in report.waiting if path in self._errors]
        report.waiting = [path for path in report.waiting if path not in self._errors]
        self._errors = {one.source: one for one in report.failed if not isinstance(one, UnreadableFileError)}
        return report


def _is_being_written(path: Path) -> bool:
    status = path.stat()
    # A copy may be given its original's modification time, but not its change time.
    age = abs(time.time() - max(status.st_ctime, status.st_mtime))
    if age > _STALLED_SECONDS:
        return False
    with path.open("rb") as file:
        file.seek(max(status.st_size - _END_WITHIN, 0))
        if suffix_of(path.name) == "pdf" and b"%%EOF" not in file.read():
            return True
    # A file that was moved must not wait for a later sync than the one that finds its old path gone.
    time.sleep(max(_QUIET_SECONDS - age, 0))
    return size_and_times(path.stat()) != size_and_times(status)

"""Follows folders, and syncs them whenever their PDFs have changed and are completely written."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pincite.indexing.storage.records import is_within
from pincite.loader.pdf.source import find_pdfs, is_pdf_name

_QUIET_SECONDS = 1.0  # a file that changed more recently may still be growing
_STALLED_SECONDS = 600.0  # one that has had no end mark for so long is damaged, and is read as such
_CHECK_MILLISECONDS = 300
_END_WITHIN = 2048  # bytes


def follow(
    paths: Sequence[Path], sync: Callable[[Sequence[Path]], None], stop: threading.Event, ignored: str = ""
) -> None:
    """Calls `sync` now and after each change, until `stop` is set. Changes under `ignored` do not count.

    `sync` gets the paths; or, while some PDFs there are still being written, the other PDFs.
    """
    import watchfiles

    ignored = os.path.realpath(ignored) if ignored else ""

    def may_be_pdfs(_: object, path: str) -> bool:
        """Anything but a regular file may be a folder that was moved or deleted."""
        is_ignored = bool(ignored) and is_within(path, ignored)
        return not is_ignored and (is_pdf_name(Path(path).name) or not Path(path).is_file())

    folders = [path.resolve() for path in paths if path.is_dir()]
    # An editor replaces a file, which would end a watch on the file itself.
    parents = [path.resolve().parent for path in paths if path.is_file()]
    if not (folders or parents):
        sync(paths)
        return
    # The watch starts before the first sync, so that no change falls between them.
    changes = watchfiles.watch(
        *folders,
        *parents,
        watch_filter=may_be_pdfs,
        stop_event=stop,
        rust_timeout=_CHECK_MILLISECONDS,
        yield_on_timeout=True,
        recursive=bool(folders),
        ignore_permission_denied=True,
    )
    is_due, waiting_for = True, set[Path]()
    for changed in changes:
        is_due = is_due or any(Path(path) not in waiting_for for _, path in changed)
        if not (is_due or any(not _is_being_written(path) for path in waiting_for)):
            continue
        files = list(find_pdfs(paths))
        unfinished = set(filter(_is_being_written, files))
        if not unfinished:
            sync(paths)
        elif finished := [file for file in files if file not in unfinished]:
            sync(finished)
        is_due, waiting_for = False, {file.resolve() for file in unfinished}


def _is_being_written(path: Path) -> bool:
    with suppress(OSError):
        stat = path.stat()
        # A copy may be given its original's modification time, but not its change time.
        age = time.time() - max(stat.st_ctime, stat.st_mtime)
        if abs(age) < _QUIET_SECONDS:
            return True
        if abs(age) < _STALLED_SECONDS:
            with path.open("rb") as file:
                file.seek(max(stat.st_size - _END_WITHIN, 0))
                return b"%%EOF" not in file.read()
    return False

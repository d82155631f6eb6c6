"""Writes files that are either whole or absent."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pincite.loader.model.errors import WriteError, system_cause


def write_file(path: Path, content: str | bytes) -> None:
    """Text is written as UTF-8. Missing folders are made."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    partial = path.with_name(f".pincite-{os.urandom(6).hex()}.tmp")
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/null, which must not be replaced
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with _not_terminated():
            partial.write_bytes(data)
            partial.replace(path)
    except OSError as error:
        raise WriteError(f"{path}: cannot be written: {system_cause(error)}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def _not_terminated() -> Iterator[None]:
    """A worker that is stopped runs no clean-up, so the signal waits until the file is whole."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

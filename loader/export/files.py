"""Writes a file so that it is never seen half written, and keeps what its owner set up around it."""

import os
import shutil
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pincite.loader.model.errors import WriteError, system_cause

_STANDARD_STREAMS = 1, 2


def encoded(content: str | bytes) -> bytes:
    """Text as UTF-8, with the bytes of a file name that are not UTF-8 spelled out."""
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def write_file(path: Path, content: str | bytes) -> None:
    """Writes `content` to `path`, making missing folders. Raises `WriteError`.

    A file that is there keeps its mode, owner and links. It is replaced in one step where that keeps
    them, and else written in place, as are devices and pipes.
    """
    data = encoded(content)
    with as_write_error(path):
        old = path.stat() if path.exists() else None
        if old and (stream := _standard_stream(old)):
            with os.fdopen(stream, "wb", closefd=False) as file:
                file.write(data)
        elif old and not stat.S_ISREG(old.st_mode):
            path.write_bytes(data)
        elif old and not _can_be_replaced(path, old):
            with _delaying_sigterm():
                path.write_bytes(data)
        else:
            with _delaying_sigterm():
                _replace(Path(os.path.realpath(path)), data, old)


@contextmanager
def as_write_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"{path}: cannot be written: {system_cause(error)}") from error


def _standard_stream(target: os.stat_result) -> int | None:
    """The descriptor, if the target is this process's own output, as /dev/stdout is."""
    for stream in _STANDARD_STREAMS:
        with suppress(OSError):
            if target.st_ino and os.path.samestat(target, os.fstat(stream)):
                return stream
    return None


def _can_be_replaced(path: Path, status: os.stat_result) -> bool:
    """A new file would lose other hard links or another owner, and get around a read-only mode."""
    is_own = sys.platform == "win32" or status.st_uid == os.geteuid()
    return is_own and status.st_nlink <= 1 and os.access(path, os.W_OK)


def _replace(path: Path, data: bytes, old: os.stat_result | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".pincite-{os.urandom(6).hex()}.tmp")
    try:
        partial.touch(0o600 if old else 0o666, exist_ok=False)
        partial.write_bytes(data)
        if old:
            _copy_permissions(path, old, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _copy_permissions(source: Path, status: os.stat_result, target: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # the user may not be in that group
            os.chown(target, -1, status.st_gid)
    with suppress(OSError):  # some file systems have no modes
        shutil.copystat(source, target)  # access control lists too
    target.touch()


@contextmanager
def _delaying_sigterm() -> Iterator[None]:
    """A worker that is stopped runs no clean-up, so the signal waits until the file is whole."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

"""The locks that let one process at a time write to an index. The system releases one if its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pincite.indexing.errors import IndexLockedError, StorageError

WRITING = "pincite"  # for changing the files or the Chroma collection
EMBEDDING = "embedding"  # for filling in vectors, which may take hours; it only keeps two from doing the same


@contextmanager
def holding(folder: Path, name: str, timeout: float | None) -> Iterator[None]:
    """Waits up to `timeout` seconds for another holder, or with None for as long as it takes."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(folder / f"{name}.lock", mode=0o600).acquire(-1 if timeout is None else timeout)
    except Timeout:
        raise IndexLockedError(f"{folder}: another process is writing to the index") from None
    except OSError as error:
        raise StorageError(f"{folder}: cannot write to the index: {error.strerror}") from error
    with lock:
        yield

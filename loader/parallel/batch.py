"""Loads many PDFs in worker processes, and yields the results in order."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from functools import partial
from itertools import islice, starmap
from pathlib import Path
from typing import Any, TypeVar

from pincite.loader.document import Document, whole
from pincite.loader.model.errors import LoadError
from pincite.loader.model.options import Options
from pincite.loader.parallel.gc_tuning import rare_collections
from pincite.loader.parallel.pickling import pickled
from pincite.loader.parallel.pool import AnySession, Pool
from pincite.loader.parallel.scheduler import load_with_helpers
from pincite.loader.parallel.session import Job
from pincite.loader.pdf.source import name_of, read_bytes

T = TypeVar("T")
File = TypeVar("File", bound=Path | bytes)

_FILES_AHEAD_PER_WORKER = 4
_BYTES_PER_WORKER = 100_000  # a guess at what repays starting one, for before the pages are counted
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not end an endless wait


def convert_files(
    paths: Iterable[File], convert: Callable[[Document], T], workers: int, options: Options
) -> Generator[tuple[File, T | LoadError], None, None]:
    """Yields each path, or PDF as bytes, with what `convert` makes of its document, or with its error.

    `convert` runs in the worker if that can import it, and else in this process.
    """
    if not _can_be_imported(convert):
        with closing(convert_files(paths, whole, workers, options)) as results:
            for path, result in results:
                yield path, result if isinstance(result, LoadError) else convert(result)
        return
    yield from convert_each(((path, convert) for path in paths), workers, options)


def convert_each(
    files: Iterable[tuple[File, Callable[[Document], T]]],
    workers: int,
    options: Options,
    meanwhile: Callable[[], None] = lambda: None,
) -> Generator[tuple[File, T | LoadError], None, None]:
    """As `convert_files`, with a function for each file, which workers must be able to import.

    `meanwhile` is called once the workers have their first files.
    """
    waiting = iter(files)
    first = list(islice(waiting, _FILES_AHEAD_PER_WORKER * workers))

    def start(path: File, convert: Callable[[Document], T]) -> tuple[File, Future[bytes]]:
        def load(session: AnySession) -> bytes:
            job = Job(name_of(path), read_bytes(path, options.limits.file_bytes), options)
            return load_with_helpers(session, job, pool, workers - 1, partial(_pickled, convert))

        return path, pool.submit(load)

    with closing(Pool(workers, options.limits.memory_bytes)) as pool:
        size = sum(_size(path) for path, _ in first)
        pool.grow(max(len(first), size // _BYTES_PER_WORKER + 1) if first else 0)
        started = deque(starmap(start, first))
        meanwhile()
        while started:
            yield _wait_for(*started.popleft())
            started.extend(starmap(start, islice(waiting, 1)))


def _can_be_imported(function: object) -> bool:
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        return b"__main__" not in pickle.dumps(function)
    return False


def _size(path: Path | bytes) -> int:
    if isinstance(path, bytes):
        return len(path)
    with suppress(OSError, ValueError):
        return os.stat(path).st_size  # noqa: PTH116
    return 0


def _pickled(convert: Callable[[Document], object], document: Document) -> bytes:
    """A result waits for its turn as bytes, in a fraction of the memory."""
    return pickled(convert(document))


def _wait_for(path: File, result: Future[bytes]) -> tuple[File, Any]:
    while not wait([result], _POLL_SECONDS).done:
        pass
    if isinstance(error := result.exception(), LoadError):
        return path, error
    with rare_collections():
        return path, pickle.loads(result.result())

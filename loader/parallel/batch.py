"""Loads many PDFs, in worker processes."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from pincite.loader.document import Document, whole
from pincite.loader.model.errors import LoadError
from pincite.loader.model.options import Options
from pincite.loader.parallel.cores import cpu_count
from pincite.loader.parallel.gc_tuning import rare_collections
from pincite.loader.parallel.pool import Pool, Reader
from pincite.loader.parallel.scheduler import lead
from pincite.loader.parallel.session import Job
from pincite.loader.pdf.source import name_of, read_bytes

T = TypeVar("T")

_FILES_AHEAD = 4  # a worker
_BYTES_A_WORKER = 100_000  # a guess, for before the pages are counted


def load_many(
    paths: Iterable[Path], workers: int | None = None, **options: Any
) -> Generator[tuple[Path, Document | LoadError], None, None]:
    """Each file's document, or the error that names its fault, in order. `options` are those of `load`.

    Files are read in `workers` other processes, by default up to one a core, and only a few ahead of
    the caller. One that hangs, crashes or exhausts memory costs only itself.
    """
    return convert_many(paths, whole, workers, **options)


def convert_many(
    paths: Iterable[Path], convert: Callable[[Document], T], workers: int | None = None, **options: Any
) -> Generator[tuple[Path, T | LoadError], None, None]:
    """As `load_many`, but only what `convert` makes of each document leaves its worker, which is faster.

    That takes a function that a worker can import, such as `Document.to_markdown`. Any other runs here.
    """
    if not _can_be_imported(convert):
        with closing(load_many(paths, workers, **options)) as results:
            for path, result in results:
                yield path, result if isinstance(result, LoadError) else convert(result)
        return
    chosen = Options(**{name: value for name, value in options.items() if value is not None})
    size = max(workers or cpu_count(), 1)
    waiting = iter(paths)
    first = list(islice(waiting, _FILES_AHEAD * size))

    def load_one(path: Path, packed: Future[bytes], reader: Reader) -> None:
        try:
            job = Job(name_of(path), read_bytes(path, chosen.limits.file_bytes), chosen)
            packed.set_result(lead(reader, job, pool, size - 1, partial(_packed, convert), is_eager=False))
        except Exception as error:
            packed.set_exception(error)

    with closing(Pool(size, chosen.limits.memory_bytes)) as pool:
        pool.grow(max(len(first), sum(map(_size, first)) // _BYTES_A_WORKER + 1) if first else 0)
        started: deque[tuple[Path, Future[bytes]]] = deque()
        for path in chain(first, waiting):
            started.append((path, Future()))
            pool.submit(partial(load_one, *started[-1]))
            if len(started) >= _FILES_AHEAD * size:
                yield _unpacked(*started.popleft())
        while started:
            yield _unpacked(*started.popleft())


def _can_be_imported(function: object) -> bool:
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        return b"__main__" not in pickle.dumps(function)
    return False


def _size(path: Path) -> int:
    with suppress(OSError, ValueError):
        return os.stat(path).st_size  # noqa: PTH116
    return 0


def _packed(convert: Callable[[Document], object], document: Document) -> bytes:
    """A result waits for its turn as bytes, in a fraction of the memory."""
    return pickle.dumps(convert(document), pickle.HIGHEST_PROTOCOL)


def _unpacked(path: Path, packed: Future[bytes]) -> tuple[Path, Any]:
    while not wait([packed], 0.2).done:  # on Windows, Ctrl-C does not end an endless wait
        pass
    if isinstance(error := packed.exception(), LoadError):
        return path, error
    data = packed.result()
    with rare_collections():
        return path, pickle.loads(data)

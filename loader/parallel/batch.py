"""Loads many PDFs in worker processes, and yields the results in order."""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from functools import partial
from itertools import islice, starmap
from typing import Any, TypeVar

from more_itertools import peekable

from pincite.loader.document import Document, whole
from pincite.loader.formats.conversion import digest_of
from pincite.loader.formats.names import OFFICE, suffix_of
from pincite.loader.model.errors import LoadError
from pincite.loader.model.limits import Limits
from pincite.loader.model.options import Options
from pincite.loader.parallel.gc_tuning import rare_collections
from pincite.loader.parallel.pool import AnySession, Pool
from pincite.loader.parallel.scheduler import load_with_helpers
from pincite.loader.parallel.session import Job
from pincite.loader.pdf.source import Source, name_of, read_bytes

T = TypeVar("T")
File = TypeVar("File", bound=Source)
Export = tuple[str, bytes | LoadError] | None  # the digest of an Office file, and what LibreOffice made of it

_FILES_AT_ONCE = 500
_FILES_AHEAD_PER_WORKER = 4
_BYTES_PER_WORKER = 100_000  # a guess at what repays starting one, for before the pages are counted
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not end an endless wait


def convert_files(
    paths: Iterable[File], convert: Callable[[Document], T], workers: int, options: Options
) -> Generator[tuple[File, T | LoadError]]:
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
) -> Generator[tuple[File, T | LoadError]]:
    """As `convert_files`, with a function for each file, which workers must be able to import.

    `meanwhile` is called once the workers have their first files.
    """
    waiting = _with_exports(files, options.limits)
    first = list(islice(waiting, _FILES_AHEAD_PER_WORKER * workers))

    def start(path: File, convert: Callable[[Document], T], exported: Export) -> tuple[File, Future[bytes]]:
        def load(session: AnySession) -> bytes:
            job = Job(name_of(path), read_bytes(path, options.limits.file_bytes), options)
            if exported and exported[0] == digest_of(job.data):  # else it has changed since
                if isinstance(exported[1], LoadError):
                    raise exported[1]
                job = job._replace(exported=exported[1])
            return load_with_helpers(session, job, pool, workers - 1, partial(_pickled, convert))

        return path, pool.submit(load)

    with closing(Pool(workers, options.limits.memory_bytes)) as pool:
        size = sum(_size(path) for path, *_ in first)
        pool.grow(max(len(first), size // _BYTES_PER_WORKER + 1) if first else 0)
        started = deque(starmap(start, first))
        meanwhile()
        while started:
            yield _wait_for(*started.popleft())
            started.extend(starmap(start, islice(waiting, 1)))


def _with_exports(files: Iterable[tuple[File, T]], limits: Limits) -> Iterator[tuple[File, T, Export]]:
    """At an Office file, LibreOffice is started once for it and for those that follow soon."""
    waiting = peekable(files)
    exports: Iterator[Export] = iter(())
    while waiting:
        exported = None
        if _is_office_file(waiting[0][0]) and not (exported := next(exports, None)):
            exports = _exports([one for one, _ in waiting[:_FILES_AT_ONCE] if _is_office_file(one)], limits)
            exported = next(exports)
        yield *next(waiting), exported


def _is_office_file(file: Source) -> bool:
    return suffix_of(name_of(file)) in OFFICE


def _exports(files: list[File], limits: Limits) -> Iterator[Export]:
    from pincite.loader.formats.office import export_all

    digests = []

    def read(file: Source) -> tuple[bytes, str]:
        data = b""
        with suppress(LoadError):  # its load will name the cause
            data = read_bytes(file, limits.file_bytes)
        digests.append("" if data.startswith(b"%PDF-") or not data else digest_of(data))
        return data, name_of(file)

    return ((digests[number], result) for number, result in enumerate(export_all(map(read, files), limits)))


def _can_be_imported(function: object) -> bool:
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        return b"__main__" not in pickle.dumps(function)
    return False


def _size(path: Source) -> int:
    if not isinstance(path, str | os.PathLike):
        return len(read_bytes(path, sys.maxsize))
    with suppress(OSError, ValueError):
        return os.stat(path).st_size  # noqa: PTH116
    return 0


def _pickled(convert: Callable[[Document], object], document: Document) -> bytes:
    """A result waits for its turn as bytes, in a fraction of the memory."""
    return pickle.dumps(convert(document))


def _wait_for(path: File, result: Future[bytes]) -> tuple[File, Any]:
    while not wait([result], _POLL_SECONDS).done:
        pass
    if isinstance(error := result.exception(), LoadError):
        return path, error
    with rare_collections():
        return path, pickle.loads(result.result())

"""The ways in: `load` for one PDF, `load_many` and `convert_many` for several.

They import the pipeline when first called, so that a program which loads no PDF does without it.
"""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import TypeVar, Unpack

from pincite.loader.document import Document, whole
from pincite.loader.model.cores import cpu_count, worker_count
from pincite.loader.model.errors import LoadError, UnreadPageError
from pincite.loader.model.options import LoadOptions, Options
from pincite.loader.pdf.source import PathLike, Source, find_pdfs, name_of, named, read_bytes

T = TypeVar("T")

# Raise this whenever the same file would load differently, so that indexes read their files again.
PARSER_VERSION = 8


def load(
    source: Source,
    *,
    name: str | None = None,
    workers: int | None = None,
    **options: Unpack[LoadOptions],
) -> Document:
    """Loads a PDF from a path, bytes or a binary file. Raises a `LoadError` that names the cause.

    Other formats are known by their suffix. `name` stands for the path of bytes or of a stream.
    `options`, such as `pages`, `password` and `ocr`, are described in `LoadOptions`. `workers` processes
    share the pages, this one among them; by default as many as there are cores, once the file has proved
    long enough to repay them.
    """
    from pincite.loader.parallel.pool import Pool
    from pincite.loader.parallel.scheduler import load_with_helpers
    from pincite.loader.parallel.session import Job, Session

    checked = Options.of(options)
    job = Job(name or name_of(source), read_bytes(source, checked.limits.file_bytes), checked.for_workers())
    helpers = max(cpu_count() if workers is None else workers, 1) - 1
    with closing(Session()) as session, closing(Pool(helpers, checked.limits.memory_bytes)) as pool:
        document = load_with_helpers(session, job, pool, helpers, whole, is_eager=workers is not None)
    if checked.vision and (error := _after_vision(document, named(job.data, job.name), checked)):
        raise error
    return document


def load_many(
    paths: Iterable[Path] | PathLike,
    workers: int | None = None,
    **options: Unpack[LoadOptions],
) -> Generator[tuple[Path, Document | LoadError]]:
    """Yields each path with its document, or with the error that names its fault, in order.

    `paths` are files, such as those of `find_pdfs`, or a single folder.
    Files are read in `workers` other processes, by default up to one a core, and only a few ahead of
    the caller. One that hangs, crashes or exhausts memory costs only itself.
    """
    return convert_many(paths, whole, workers, **options)


def convert_many(
    paths: Iterable[Path] | PathLike,
    convert: Callable[[Document], T],
    workers: int | None = None,
    **options: Unpack[LoadOptions],
) -> Generator[tuple[Path, T | LoadError]]:
    """As `load_many`, but only what `convert` makes of each document leaves its worker, which is faster.

    That takes a function that a worker can import, such as `Document.to_markdown`. Any other runs here.
    """
    from pincite.loader.parallel.batch import convert_files

    if isinstance(paths, str | os.PathLike):
        paths = find_pdfs(paths)
    checked = Options.of(options)

    def convert_here(document: Document) -> T | LoadError:
        return _after_vision(document, document.source, checked) or convert(document)

    chosen = convert_here if checked.vision else convert
    return convert_files(paths, chosen, worker_count(workers), checked.for_workers())


def _after_vision(document: Document, source: Source, options: Options) -> LoadError | None:
    """Adds what the models answer to the document. Returns the error that then fails its load, if any."""
    from pincite.loader.vision.asking import add_answers

    try:
        add_answers(document, source, options, {})
    except LoadError as error:  # the file has changed or gone
        return error
    problems = document.report.problems
    return UnreadPageError(document.source, "; ".join(problems)) if options.strict and problems else None

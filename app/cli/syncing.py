"""Opens and syncs an index for a command, with progress and messages. Heavy imports wait until then."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

import pincite
from pincite.cli.hits import shown_path
from pincite.cli.limits import limit_options
from pincite.cli.loading import skipped_lines
from pincite.cli.messages import note, report_failure, say, show_log
from pincite.cli.options import include_option, password_option, together, vision_option, workers_option
from pincite.loader.model.errors import PinciteError
from pincite.loader.model.options import OcrMode

if TYPE_CHECKING:
    from pincite.indexing import Index, SyncReport
    from pincite.indexing.sync.report import Progress

T = TypeVar("T")

index_option = click.option(
    "--index",
    "location",
    metavar="DIR",
    default=".pincite",
    envvar="PINCITE_INDEX",
    show_default=True,
    help="The index's folder, or the URL of a Chroma server.",
)
embedder_option = click.option(
    "--embedder",
    metavar="NAME",
    help="A model's name or folder, `multilingual`, `openai:MODEL`, or `none` for keywords alone.  "
    "[default: the index's, or one for the language of its first files]",
)


SyncOptions = dict[str, Any]  # the values of `sync_options`, and of any `description_options`


# How to read files. Those with no default here are remembered for the files and folders.
reading_options = together(
    password_option,
    click.option(
        "--ocr", type=click.Choice(get_args(OcrMode)), help="When to use OCR.  [default: as before]"
    ),
    click.option(
        "--ocr-language", metavar="NAME", help="For other scripts, such as rus.  [default: as before]"
    ),
    vision_option,
    workers_option,
    limit_options,
)
sync_options = together(include_option(), reading_options)


def open_index(location: str, embedder: str | None = None, **options: Any) -> "Index":
    """The index, which does not wait for another writer unless `waiting` tells it to."""
    show_log()
    with as_usage_error():
        return pincite.Index(location, embedder=embedder or ..., lock_timeout=0, **options)


def sync_text(index: "Index", paths: Sequence[Path | str] | None, options: SyncOptions) -> "SyncReport":
    """Syncs the paths, or with None the added files, after any other writer. Reports each failure.

    Vectors are left for later where the index allows that.
    """
    groups = [] if paths is None else [paths]
    with progress_bar() as progress, as_usage_error():
        report = waiting(index, lambda: index.sync(*groups, embed=False, progress=progress, **options))
    report_problems(report, paths or [str(index.location)])
    return report


def embed(index: "Index", paths: Sequence[str] | None, workers: int | None) -> int:
    """Completes the vectors of these files, or of all, after any other process that is at it."""
    with progress_bar("chunks") as progress:
        return waiting(index, lambda: index.embed(paths, progress=progress, workers=workers))


def synced_scope(
    index: "Index", paths: Sequence[Path], files: Sequence[str], options: SyncOptions
) -> tuple["SyncReport", list[str] | None]:
    """Syncs any paths. Returns the report, and the indexed files there or those that `files` select of them.

    Without paths, those are `files`, or None for all.
    """
    from pincite.indexing import SyncReport

    if not paths:
        return SyncReport(), list(files) or None
    report = sync_text(index, paths, options)
    failed = [error.source for error in report.failed]
    scope = [*report.added, *report.updated, *report.unchanged, *report.kept, *failed]
    return report, list({file.path for file in index.files(files)}.intersection(scope)) if files else scope


def report_changes(report: "SyncReport") -> None:
    """Says what a sync did, unless it left every file as it was."""
    if report.added or report.updated or report.removed:
        say(report if report.embedded else report.file_counts)


@contextmanager
def progress_bar(unit: str = "files") -> Iterator["Progress"]:
    """A `progress` function for a sync. It shows a bar on a terminal, once the sync has taken a second."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would keep workers from being forked
    layout = "{percentage:3.0f}%|{bar}| {n:.0f}/{total} {unit} [{elapsed}<{remaining}]"
    with tqdm(
        total=1,
        unit=unit,
        delay=1,
        leave=False,
        miniters=0,
        smoothing=0,
        bar_format=layout,
        disable=None,  # unless standard error is a terminal
    ) as bar:

        def show(done: float, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def report_problems(report: "SyncReport", paths: Sequence[Path | str]) -> None:
    """Prints a line for each file that failed or lacks text, and one if the paths held no PDF."""
    for line in skipped_lines(report.skipped):
        note(line)
    for error in report.failed:
        report_failure(f"{shown_path(error.source)}: {error.cause}")
    for path, problems in report.incomplete.items():
        note(f"{shown_path(path)}: {problems}")
    if report.kept and not report.failed:
        note(
            f"{shown_path(report.kept[0])}: not here, but kept, as are all files that other machines indexed"
        )
    if not any([report.added, report.updated, report.unchanged, report.removed, report.kept, report.failed]):
        report_failure(f"{', '.join(map(_without_secrets, paths))}: no PDF files there")


def report_unknown(index: "Index", paths: Sequence[str], **selection: Any) -> None:
    """Reports each path that selects no indexed file as a failure. `selection` is as in `Index.files`."""
    for path in paths:
        if not index.files(path, **selection):
            report_failure(f"{path}: not in the index")


def waiting(index: "Index", write: Callable[[], T]) -> T:
    """Calls `write`. If another process is writing, says which, and waits for it."""
    from pincite.indexing import IndexLockedError

    try:
        return write()
    except IndexLockedError as error:
        note(f"{error}; waiting")
        index.lock_timeout = None
        return write()


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Reports the library's `ValueError` as wrong usage of the command."""
    try:
        yield
    except PinciteError:
        raise
    except ValueError as error:
        raise click.UsageError(str(error)) from error


def _without_secrets(path: Path | str) -> str:
    from pincite.indexing.storage.remote import Remote

    return Remote(str(path), {}).name if "://" in str(path) else str(path)

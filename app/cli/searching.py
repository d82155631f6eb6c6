"""The commands that chunk, index and search. Their heavy imports wait until they run."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click
from click.core import ParameterSource

import pincite
from pincite.cli.highlights import pdf_option, png_option, save_highlights
from pincite.cli.hits import print_hit, shown_path
from pincite.cli.loading import documents
from pincite.cli.messages import note, report_failure
from pincite.cli.options import (
    json_option,
    load_options,
    pages_option,
    password_option,
    paths_argument,
    workers_option,
)
from pincite.cli.output_files import overwrite_option
from pincite.cli.outputs import emit
from pincite.loader.export.escaping import for_terminal, json_line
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
    help="A model's name or folder, `multilingual`, or `none` for keywords alone.  [default: the index's]",
)
max_tokens_option = click.option(
    "--max-tokens", type=int, help="The most in a chunk, with its context.  [default: 256]"
)
overlap_option = click.option(
    "--overlap", type=int, help="Tokens repeated from the chunk before.  [default: 0]"
)
tokenizer_option = click.option(
    "--tokenizer",
    metavar="NAME",
    help="A tiktoken encoding, an OpenAI model or a Hugging Face model.  [default: the embedder's]",
)


def sync_options(command: Callable[..., T]) -> Callable[..., T]:
    """How to read files. Those with no default here are remembered by the index."""
    kept = "  [default: the index's]"
    ocr = click.option("--ocr", type=click.Choice(get_args(OcrMode)), help=f"When to use OCR.{kept}")
    language = click.option("--ocr-language", metavar="NAME", help=f"Such as deu, or eng+fra.{kept}")
    return password_option(ocr(language(workers_option(command))))


@click.command()
@paths_argument
@max_tokens_option
@overlap_option
@tokenizer_option
@load_options
def chunk(
    paths: tuple[Path, ...],
    max_tokens: int | None,
    overlap: int | None,
    tokenizer: str | None,
    **options: Any,
) -> None:
    """Cut PDFs into chunks, and print one JSON object a line."""
    sizes = _checked_sizes(max_tokens, overlap)
    for _, document in documents(paths, **options):
        for one in pincite.chunk(document, max_tokens=sizes[0], overlap=sizes[1], tokenizer=tokenizer):
            emit(json_line(one.to_dict()))


@click.command("index")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@index_option
@embedder_option
@max_tokens_option
@overlap_option
@tokenizer_option
@sync_options
@click.option(
    "--ray",
    "address",
    metavar="ADDRESS",
    help="Run on the Ray cluster at HOST:PORT, or `auto`. PATHs may then be URLs, such as s3://bucket/docs.",
)
@click.option(
    "--parquet", metavar="DIR", help="With --ray, write Parquet to this folder or URL, not an index."
)
def index_command(paths: tuple[str, ...], address: str | None, parquet: str | None, **options: Any) -> None:
    """Bring the index in line with these PDFs. Only what changed is read again."""
    if address:
        click.echo(_sync_on_ray(paths, address, parquet, **options), err=True)
        return
    if parquet or any("://" in path for path in paths):
        raise click.UsageError("--parquet, and a PATH that is a URL, need --ray")
    reading = take_sync_options(options)
    with open_index(**options) as index:
        click.echo(sync(index, paths, **reading), err=True)


@click.command()
@click.argument("query")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="How many hits.")
@click.option(
    "--mode", type=click.Choice(["hybrid", "keyword", "vector"]), default="hybrid", show_default=True
)
@click.option("--file", "files", multiple=True, help="Only in this file, folder, name or glob. Repeatable.")
@pages_option
@click.option("--heading", help="Only under a heading with this phrase.")
@click.option(
    "--type", "types", multiple=True, help="Only chunks with such an element, as `table`. Repeatable."
)
@click.option(
    "--widen", type=click.IntRange(1), metavar="TOKENS", help="Add each hit's neighbours, up to this size."
)
@click.option("--section", is_flag=True, help="Widen each hit within its section only.")
@click.option("--rerank", is_flag=True, help="Reorder the best hits with a cross-encoder.")
@click.option("--reranker", metavar="NAME", help="Rerank with this model.")
@png_option
@pdf_option
@overwrite_option
@json_option(help="Print one JSON object a line.")
@index_option
@embedder_option
@sync_options
def search(
    query: str,
    paths: tuple[Path, ...],
    files: Sequence[str],
    types: tuple[str, ...],
    widen: int | None,
    section: bool,
    rerank: bool,
    reranker: str | None,
    png: Path | None,
    pdf: Path | None,
    as_json: bool,
    location: str,
    embedder: str | None,
    **options: Any,
) -> None:
    """Search the index. With PATHs, first sync those, and search only them."""
    reading = take_sync_options(options)
    with open_index(location, embedder, create=bool(paths)) as index:
        scope = list(files) or None
        if paths:
            report = sync(index, paths, **reading)
            if report.added or report.updated or report.removed:
                click.echo(report, err=True)
            scope = [
                *report.added,
                *report.updated,
                *report.unchanged,
                *(error.source for error in report.failed),
            ]
            if files:
                scope = list({file.path for file in index.files(files)}.intersection(scope))
        _report_unknown(index, files)
        with _as_usage_error():
            hits = index.search(query, files=scope, types=types or None, rerank=reranker or rerank, **options)
        is_widened = bool(widen or section)
        if is_widened:
            hits = [index.widen(hit, widen or 1000, section=section) for hit in hits]
    for number, hit in enumerate(hits, 1):
        if as_json:
            emit(json_line(hit.to_dict()))
        else:
            print_hit(number, hit, whole=is_widened)
    if not hits:
        click.echo("Nothing found.", err=True)
    if any(hit.status == "missing" for hit in hits):
        note("`pincite remove PATH` takes a file or folder that is gone out of the index")
    save_highlights(hits, png, pdf, reading["password"])


@click.command("files")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@json_option(help="Print one JSON object a line.")
@index_option
def files_command(paths: tuple[str, ...], as_json: bool, location: str) -> None:
    """List the indexed files, and whether each is current, changed, missing or failed."""
    with open_index(location, create=False) as index:
        files = index.files(paths or None)
    if files and not as_json:
        click.echo(f"{'STATUS':<8}{'PAGES':>6}{'CHUNKS':>8}  FILE")
    for file in files:
        remark = file.error or file.problems
        if as_json:
            emit(json_line(asdict(file)))
        else:
            name = for_terminal(shown_path(file.path) + (f" ({remark})" if remark else ""))
            click.echo(f"{file.status:<8}{file.pages:>6}{file.chunks:>8}  {name}")


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@index_option
def remove(paths: tuple[str, ...], location: str) -> None:
    """Take files or folders out of the index. The PDFs stay where they are."""
    with open_index(location, create=False) as index:
        _report_unknown(index, paths)
        for path in _waiting(index, lambda: index.remove(paths)):
            click.echo(f"Removed {for_terminal(shown_path(path))}", err=True)


def _report_unknown(index: "Index", paths: Sequence[str]) -> None:
    for path in paths:
        if not index.files(path):
            report_failure(f"{path}: not in the index")


def take_sync_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in ("password", "ocr", "ocr_language", "workers")}


def open_index(location: str, embedder: str | None = None, **settings: Any) -> "Index":
    with _as_usage_error():
        return pincite.Index(location, embedder=embedder or ..., lock_timeout=0, **settings)


def sync(index: "Index", paths: Sequence[Path | str], **reading: Any) -> "SyncReport":
    return _told(paths, lambda show: _waiting(index, lambda: index.sync(paths, progress=show, **reading)))


def _sync_on_ray(
    paths: Sequence[str],
    address: str,
    parquet: str | None,
    location: str,
    embedder: str | None,
    **options: Any,
) -> "SyncReport":
    from pincite.indexing import sync_on_ray

    is_index_given = (
        click.get_current_context().get_parameter_source("location") == ParameterSource.COMMANDLINE
    )
    index = location if is_index_given or not parquet else None
    options |= {"address": address, "index": index, "parquet": parquet, "embedder": embedder or ...}
    with _as_usage_error():
        return _told(paths, lambda show: sync_on_ray(paths, progress=show, **options))


def _told(paths: Sequence[Path | str], run: Callable[["Progress"], "SyncReport"]) -> "SyncReport":
    """Syncs with a progress bar, and reports each file that failed."""
    from tqdm import tqdm

    layout = "{percentage:3.0f}%|{bar}| {n:.1f}/{total} files [{elapsed}<{remaining}]"
    with tqdm(
        total=1, delay=1, leave=False, smoothing=0, bar_format=layout, disable=not sys.stderr.isatty()
    ) as bar:

        def show(done: float, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        report = run(show)
    for error in report.failed:
        report_failure(f"{shown_path(error.source)}: {error.cause}")
    for path, problems in report.incomplete.items():
        note(f"{shown_path(path)}: {problems}")
    if report.kept and not report.failed:
        note(f"{shown_path(report.kept[0])}: kept, like any other file here that another machine indexed")
    if not (
        report.added or report.updated or report.unchanged or report.removed or report.failed or report.kept
    ):
        report_failure(f"{', '.join(map(_without_secrets, paths))}: no PDF files there")
    return report


def _without_secrets(path: Path | str) -> str:
    from pincite.indexing.storage.remote import Remote

    return Remote(str(path), {}).name if "://" in str(path) else str(path)


def _waiting(index: "Index", write: Callable[[], T]) -> T:
    """Says who else is writing before it waits for them."""
    from pincite.indexing import IndexLockedError

    try:
        return write()
    except IndexLockedError as error:
        note(f"{error}; waiting")
        index.lock_timeout = None
        return write()


def _checked_sizes(max_tokens: int | None, overlap: int | None) -> tuple[int, int]:
    from pincite.chunking.chunker import check_sizes
    from pincite.chunking.hub import DEFAULT_MAX_TOKENS

    sizes = DEFAULT_MAX_TOKENS if max_tokens is None else max_tokens, overlap or 0
    with _as_usage_error():
        check_sizes(*sizes)
    return sizes


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise click.UsageError(str(error)) from error


COMMANDS = [chunk, index_command, search, files_command, remove]

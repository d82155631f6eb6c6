"""The commands that chunk, index and search. Their heavy imports wait until they run."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click
from click.core import ParameterSource

import pincite
from pincite.cli.highlights import pdf_option, png_option, save_highlights
from pincite.cli.hits import print_hit, report_fit, shown_path
from pincite.cli.loading import documents
from pincite.cli.messages import note, report_failure
from pincite.cli.metadata import description_options, where_option
from pincite.cli.options import (
    json_option,
    load_options,
    pages_option,
    paths_argument,
)
from pincite.cli.output_files import overwrite_option
from pincite.cli.outputs import emit
from pincite.cli.syncing import (
    SyncOptions,
    as_usage_error,
    embed,
    embedder_option,
    index_option,
    open_index,
    progress_bar,
    report_problems,
    report_unknown,
    sync_options,
    sync_text,
    synced_scope,
    waiting,
)
from pincite.cli.vectors import embed_before_search, report_missing_vectors
from pincite.cli.watching import Watcher
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.model.options import LoadOptions

if TYPE_CHECKING:
    from pincite.indexing import IndexedFile
    from pincite.indexing.search.ranking import Mode
    from pincite.indexing.search.where import Where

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
    workers: int | None,
    **options: Unpack[LoadOptions],
) -> None:
    """Cut PDFs into chunks, and print one JSON object a line."""
    max_tokens, overlap = _checked_sizes(max_tokens, overlap)
    for _, document in documents(paths, workers, **options):
        for one in pincite.chunk(document, max_tokens=max_tokens, overlap=overlap, tokenizer=tokenizer):
            emit(json_line(one.to_dict()))


@click.command("index")
@click.argument("paths", metavar="PATH...", nargs=-1, type=click.Path(readable=False))
@description_options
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
@click.option("--watch", is_flag=True, help="Go on running, and sync whenever the PDFs change.")
@click.option("--added", is_flag=True, help="In place of PATHs, apply the index's settings to added files.")
@click.option(
    "--vectors", is_flag=True, help="In place of PATHs, only embed the chunks that have no vector yet."
)
def index_command(
    paths: tuple[str, ...],
    location: str,
    embedder: str | None,
    max_tokens: int | None,
    overlap: int | None,
    tokenizer: str | None,
    address: str | None,
    parquet: str | None,
    watch: bool,
    added: bool,
    vectors: bool,
    **options: Unpack[SyncOptions],
) -> None:
    """Bring the index in line with these PDFs. Only what changed is read again."""
    from pincite.indexing import sync_on_ray

    if [bool(paths), added, vectors].count(True) != 1 or (not paths and (address or watch)):
        raise click.UsageError("give either PATHs, or --added or --vectors without --ray and --watch")
    if address and watch:
        raise click.UsageError("--watch cannot be used with --ray")
    if address:
        source = click.get_current_context().get_parameter_source("location")
        has_index = source == ParameterSource.COMMANDLINE or not parquet
        with as_usage_error(), progress_bar() as progress:
            report = sync_on_ray(
                paths,
                index=location if has_index else None,
                parquet=parquet,
                address=address,
                embedder=embedder or ...,
                max_tokens=max_tokens,
                overlap=overlap,
                tokenizer=tokenizer,
                progress=progress,
                **options,
            )
        report_problems(report, paths)
    elif parquet or any("://" in path for path in paths):
        raise click.UsageError("--parquet, and a PATH that is a URL, need --ray")
    elif vectors:
        with open_index(location, embedder, create=False) as index:
            click.echo(f"Chunks embedded: {embed(index, None, options['workers'])}.", err=True)
        return
    else:
        with open_index(
            location, embedder, max_tokens=max_tokens, overlap=overlap, tokenizer=tokenizer
        ) as index:
            if watch:
                Watcher(index, [*map(Path, paths)], options).run()
                return
            report = sync_text(index, None if added else paths, options)
            report.embedded += embed(index, None, options["workers"])
    click.echo(report, err=True)


@click.command()
@click.argument("query")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="How many hits.")
@click.option(
    "--mode", type=click.Choice(["hybrid", "keyword", "vector"]), default="hybrid", show_default=True
)
@where_option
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
    k: int,
    mode: "Mode",
    where: "Where | None",
    files: Sequence[str],
    pages: str | None,
    heading: str | None,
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
    **options: Unpack[SyncOptions],
) -> None:
    """Search the index. With PATHs, first sync those, and search only them.

    It waits for missing vectors only if they take seconds, or with --mode vector.
    """
    with open_index(location, embedder, create=bool(paths)) as index:

        def searched_files(scope: list[str] | None) -> list["IndexedFile"]:
            """Empty where the index is complete, since listing them checks each against the disk."""
            return index.files(scope, where=where) if index.missing_vectors else []

        def embed_scope(scope: list[str] | None) -> int:
            return embed_before_search(index, searched_files(scope), mode, options["workers"])

        scope = synced_scope(index, paths, files, options, embed_scope)
        report_unknown(index, files)
        with as_usage_error():
            hits = index.search(
                query,
                k,
                mode=mode,
                where=where,
                files=scope,
                pages=pages,
                heading=heading,
                types=types or None,
                rerank=reranker or rerank,
            )
        is_widened = bool(widen or section)
        if is_widened:
            hits = [index.widen(hit, widen or 1000, section=section) for hit in hits]
        searched = [] if mode == "keyword" else searched_files(scope)
    for number, hit in enumerate(hits, 1):
        if as_json:
            emit(json_line(hit.to_dict()))
        else:
            print_hit(number, hit, whole=is_widened)
    if " " not in query and any(str(path).isalpha() and not os.path.lexists(path) for path in paths):
        note('put a query of several words in quotes: pincite search "QUERY" [PATH]')
    report_fit(hits)
    report_missing_vectors(index, searched)
    if any(hit.status == "missing" for hit in hits):
        note("`pincite remove PATH` takes a file or folder that is gone out of the index")
    save_highlights(hits, png, pdf, options["password"])


@click.command("files")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@where_option
@json_option(help="Print one JSON object a line.")
@index_option
def files_command(paths: tuple[str, ...], where: "Where | None", as_json: bool, location: str) -> None:
    """List the indexed files, and whether each is current, changed, missing or failed."""
    with open_index(location, create=False) as index:
        files = index.files(paths or None, where=where)
    if files and not as_json:
        click.echo(f"{'STATUS':<8}{'PAGES':>6}{'CHUNKS':>8}  FILE")
    for file in files:
        remark = file.error or file.problems
        if as_json:
            emit(json_line(asdict(file)))
        else:
            name = for_terminal(shown_path(file.path) + (f" ({remark})" if remark else ""))
            click.echo(f"{file.status:<8}{file.pages:>6}{file.chunks:>8}  {name}")
    report_missing_vectors(index, files)


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@where_option
@index_option
def remove(paths: tuple[str, ...], where: "Where | None", location: str) -> None:
    """Erase files or folders from the index. Synced PDFs stay where they are."""
    if not (paths or where):
        raise click.UsageError("give a PATH, or --where")
    with open_index(location, create=False) as index:
        report_unknown(index, paths, where)
        if not paths and not index.files(where=where):
            report_failure("no indexed file passes --where")
        for path in waiting(index, lambda: index.remove(*paths, where=where)):
            click.echo(f"Removed {for_terminal(shown_path(path))}", err=True)


def _checked_sizes(max_tokens: int | None, overlap: int | None) -> tuple[int, int]:
    from pincite.chunking.chunker import check_sizes
    from pincite.chunking.hub import DEFAULT_MAX_TOKENS

    sizes = DEFAULT_MAX_TOKENS if max_tokens is None else max_tokens, overlap or 0
    with as_usage_error():
        check_sizes(*sizes)
    return sizes


COMMANDS = [chunk, index_command, search, files_command, remove]

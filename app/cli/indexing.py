"""The commands that fill, list and empty an index. Their heavy imports wait until they run."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pincite.cli import main
from pincite.cli.chunking import chunk_options
from pincite.cli.hits import shown_path
from pincite.cli.messages import report_failure, say, show_log
from pincite.cli.metadata import description_options, where_option
from pincite.cli.options import (
    flag,
    json_lines_option,
)
from pincite.cli.outputs import emit_json
from pincite.cli.syncing import (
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
    waiting,
)
from pincite.cli.vectors import report_missing_vectors
from pincite.cli.watching import Watcher
from pincite.loader.export.escaping import for_terminal
from pincite.loader.model.json_values import Json

if TYPE_CHECKING:
    from pincite.indexing.search.where import Where


@main.command("index")
@click.argument("paths", metavar="PATH...", nargs=-1, type=click.Path(readable=False))
@description_options
@index_option
@embedder_option
@chunk_options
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
@flag("--watch", help="Go on running, and sync whenever the PDFs change.")
@flag("--added", help="In place of PATHs, apply the index's settings to added files.")
@flag("--vectors", help="In place of PATHs, only embed the chunks that have no vector yet.")
@click.option(
    "--reembed", metavar="NAME", help="In place of PATHs, change to this embedder and embed the stored text."
)
def index_command(
    paths: tuple[str, ...],
    location: str,
    embedder: str | None,
    chunking: Json,
    address: str | None,
    parquet: str | None,
    watch: bool,
    added: bool,
    vectors: bool,
    reembed: str | None,
    **options: Any,
) -> None:
    """Bring the index in line with these PDFs. Only what changed is read again."""
    from pincite.indexing import sync_on_ray

    ways = [bool(address), watch, added, vectors, bool(reembed)]
    if ways.count(True) > 1 or bool(paths) == bool(added or vectors or reembed):
        raise click.UsageError(
            "give either PATHs, with at most one of --ray and --watch, or --added, --vectors or --reembed"
        )
    if address:
        show_log()
        source = click.get_current_context().get_parameter_source("location")
        has_index = source == ParameterSource.COMMANDLINE or not parquet
        with as_usage_error(), progress_bar() as progress:
            report = sync_on_ray(
                paths,
                index=location if has_index else None,
                parquet=parquet,
                address=address,
                embedder=embedder or ...,
                progress=progress,
                **chunking,
                **options,
            )
        report_problems(report, paths)
    elif parquet or any("://" in path for path in paths):
        raise click.UsageError("--parquet, and a PATH that is a URL, need --ray")
    elif reembed:
        with open_index(location, create=False) as index, progress_bar("chunks") as progress:
            count = waiting(
                index, lambda: index.reembed(reembed, progress=progress, workers=options["workers"])
            )
        say(f"Chunks embedded: {count}.")
        return
    elif vectors:
        with open_index(location, embedder, create=False) as index:
            say(f"Chunks embedded: {embed(index, None, options['workers'])}.")
        return
    else:
        with open_index(location, embedder, **chunking) as index:
            if watch:
                Watcher(index, [*map(Path, paths)], options).run()
                return
            report = sync_text(index, None if added else paths, options)
            report.embedded += embed(index, None, options["workers"])
    say(report)


@main.command("files")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@where_option
@json_lines_option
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
            emit_json(asdict(file))
        else:
            name = for_terminal(shown_path(file.path) + (f" ({remark})" if remark else ""))
            click.echo(f"{file.status:<8}{file.pages:>6}{file.chunks:>8}  {name}")
    report_missing_vectors(index, files)


@main.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@where_option
@index_option
def remove(paths: tuple[str, ...], where: "Where | None", location: str) -> None:
    """Erase files or folders from the index. Synced PDFs stay where they are."""
    if not (paths or where):
        raise click.UsageError("give a PATH, or --where")
    with open_index(location, create=False) as index, as_usage_error():
        report_unknown(index, paths, where=where, exact=True)
        if not paths and not index.files(where=where, exact=True):
            report_failure("no indexed file passes --where")
        for path in waiting(index, lambda: index.remove(*paths, where=where)):
            say(f"Removed {shown_path(path)}")

"""The `search` command. Its heavy imports wait until it runs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.cli import main
from pincite.cli.highlights import pdf_option, png_option, save_highlights
from pincite.cli.hits import print_hit, report_fit
from pincite.cli.messages import note
from pincite.cli.metadata import filter_options
from pincite.cli.options import (
    GivenPaths,
    flag,
    json_lines_option,
    optional_paths_argument,
    pages_option,
)
from pincite.cli.output_files import overwrite_option
from pincite.cli.outputs import emit_json
from pincite.cli.syncing import (
    as_usage_error,
    embedder_option,
    index_option,
    open_index,
    report_changes,
    report_unknown,
    sync_options,
    synced_scope,
)
from pincite.cli.vectors import embed_before_search, report_missing_vectors
from pincite.loader.model.json_values import Json

if TYPE_CHECKING:
    from pincite.indexing import Hit, IndexedFile
    from pincite.indexing.search.ranking import Mode


@main.command()
@click.argument("query")
@optional_paths_argument
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="How many hits.")
@click.option(
    "--mode", type=click.Choice(["hybrid", "keyword", "vector"]), default="hybrid", show_default=True
)
@filter_options
@pages_option
@click.option(
    "--widen", type=click.IntRange(1), metavar="TOKENS", help="Add each hit's neighbours, up to this size."
)
@flag("--section", help="Widen each hit within its section only.")
@flag("--rerank", help="Reorder the best hits with a cross-encoder.")
@click.option("--reranker", metavar="NAME", help="Rerank with this model.")
@png_option
@pdf_option
@overwrite_option
@json_lines_option
@index_option
@embedder_option
@sync_options
def search(
    query: str,
    paths: GivenPaths,
    k: int,
    mode: "Mode",
    filters: Json,
    pages: str | None,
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
    """Search the index. With PATHs, first sync those, and search only them.

    It waits for missing vectors only if they take seconds, or with --mode vector.
    """
    with open_index(location, embedder, create=bool(paths)) as index:
        files = filters.pop("files", ())
        report, scope = synced_scope(index, paths, files, options)

        def searched_files() -> list["IndexedFile"]:
            """Empty where the index is complete, since listing them checks each against the disk."""
            return index.files(scope, where=filters.get("where")) if index.missing_vectors else []

        report.embedded += embed_before_search(index, searched_files(), mode, options["workers"])
        report_changes(report)
        report_unknown(index, files)
        with as_usage_error():
            hits = index.search(
                query, k, mode=mode, files=scope, pages=pages, rerank=reranker or rerank, **filters
            )
        is_widened = bool(widen or section)
        if is_widened:
            hits = [index.widen(hit, widen or 1000, section=section) for hit in hits]
        searched = [] if mode == "keyword" else searched_files()
    for number, hit in enumerate(hits, 1):
        if as_json:
            emit_json(hit.to_dict())
        else:
            print_hit(number, hit, whole=is_widened)
    _report_on_hits(query, paths, hits)
    report_missing_vectors(index, searched)
    save_highlights(hits, png, pdf, options["password"])


def _report_on_hits(query: str, paths: Sequence[Path], hits: Sequence["Hit"]) -> None:
    if " " not in query and any(str(path).isalpha() and not os.path.lexists(path) for path in paths):
        note('put a query of several words in quotes: pincite search "QUERY" [PATH]')
    report_fit(hits)
    if any(hit.status == "missing" for hit in hits):
        note("`pincite remove PATH` takes a file or folder that is gone out of the index")

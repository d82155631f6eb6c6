"""The `evaluate` command."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.cli import main
from pincite.cli.hits import shown_path
from pincite.cli.options import (
    INPUT,
    GivenPaths,
    flag,
    json_lines_option,
    optional_paths_argument,
)
from pincite.cli.outputs import emit_json
from pincite.cli.syncing import (
    as_usage_error,
    embed,
    embedder_option,
    index_option,
    open_index,
    progress_bar,
    report_changes,
    sync_options,
    synced_scope,
)
from pincite.loader.export.escaping import for_terminal

if TYPE_CHECKING:
    from pincite.indexing import Index
    from pincite.indexing.evaluation import Outcome
    from pincite.indexing.search.ranking import Mode

_MODES: tuple["Mode", ...] = ("hybrid", "keyword", "vector")
_ROW = "{:>10}  {:<8}{:>7}{:>8}{:>7}{:>12}{:>8}"


@main.command("evaluate")
@click.argument("questions_path", metavar="QUESTIONS", type=INPUT)
@optional_paths_argument
@click.option("-k", type=click.IntRange(2, 20), default=5, show_default=True, help="Hits that count.")
@click.option(
    "--mode", "modes", multiple=True, type=click.Choice(_MODES), help="Repeatable.  [default: each]"
)
@click.option(
    "--max-tokens",
    "sizes",
    multiple=True,
    type=int,
    help="Also score this chunk size, in a temporary index. Repeatable.",
)
@flag("--own-file", help="Ask each question of its own file alone.")
@flag("--rerank", help="Reorder the best hits with a cross-encoder.")
@flag("--misses", help="List the questions that were missed.")
@json_lines_option
@index_option
@embedder_option
@sync_options
def evaluate_command(
    questions_path: Path,
    paths: GivenPaths,
    k: int,
    modes: tuple["Mode", ...],
    sizes: tuple[int, ...],
    own_file: bool,
    rerank: bool,
    misses: bool,
    as_json: bool,
    location: str,
    embedder: str | None,
    **options: Any,
) -> None:
    """Score search on your own questions. With PATHs, first sync those, and search only them.

    QUESTIONS has a JSON object on each line: a `question`, and the `file`, `pages` or `spans` that answer it.
    """
    from pincite.chunking.chunker import check_sizes
    from pincite.indexing.evaluation import evaluate, read_questions
    from pincite.indexing.models.embedders import NO_EMBEDDER

    questions = read_questions(questions_path)
    with open_index(location, embedder, create=bool(paths)) as index, as_usage_error():
        report, scope = synced_scope(index, paths, (), options)
        if index.missing_vectors:
            report.embedded += embed(index, scope, options["workers"])
        report_changes(report)
        modes = modes or (("keyword",) if index.settings.embedder == NO_EMBEDDER else _MODES)
        for max_tokens in sizes:
            check_sizes(max_tokens, 0)
        rows = (
            (size, mode, evaluate(sized, questions, mode=mode, files=scope, own_file=own_file, rerank=rerank))
            for size, sized in _indexes(index, sizes, scope, options["password"])
            for mode in dict.fromkeys(modes)
        )
        for number, (size, mode, scores) in enumerate(rows):
            if as_json:
                emit_json({"max_tokens": size, "mode": mode} | scores.to_dict(k))
                continue
            if not number:
                click.echo(
                    _ROW.format("MAX TOKENS", "MODE", "HIT@1", f"HIT@{k}", "MRR", "PINPOINT@1", "TOKENS")
                )
            rates = scores.hit_rate(1), scores.hit_rate(k), scores.mrr, scores.pinpoint_rate
            shown = ["-" if rate is None else f"{rate:.3f}" for rate in rates]
            click.echo(_ROW.format(size or "default", mode, *shown, round(scores.tokens(k))))
            for outcome in scores.misses(k) if misses else ():
                click.echo(for_terminal(_described(outcome)))


def _indexes(
    index: "Index", sizes: Sequence[int], scope: list[str] | None, password: str | None
) -> Iterator[tuple[int | None, "Index"]]:
    """The index itself, and then one for each other size: the largest first, since it may be refused."""
    from pincite.indexing.evaluation import resized

    own_size = index.settings.max_tokens
    yield own_size, index
    if others := sorted(set(sizes) - {own_size or 0}, reverse=True):
        with progress_bar("files or chunks") as progress:
            yield from resized(index, others, files=scope, password=password, progress=progress)


def _described(miss: "Outcome") -> str:
    place = f"at rank {miss.rank}" if miss.rank else "not found"
    first = miss.hits[0].chunk if miss.hits else None
    instead = f"; first came {shown_path(first.source)}, {first.page_range}" if first else ""
    return f"    {' '.join(miss.question.question.split())} ({place}{instead})"

"""The `cite`, `evidence` and `find` commands."""

import textwrap
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from more_itertools import flatten

from pincite.cli import main
from pincite.cli.highlights import save
from pincite.cli.hits import shown_path
from pincite.cli.loading import converted, found_pdfs, typed_password
from pincite.cli.messages import note, report_failure
from pincite.cli.metadata import filter_options
from pincite.cli.options import (
    GivenPaths,
    flag,
    include_option,
    json_option,
    load_options,
    optional_paths_argument,
    together,
)
from pincite.cli.output_files import OutputFiles, output_path, overwrite_option
from pincite.cli.outputs import emit, emit_json
from pincite.cli.syncing import as_usage_error, index_option, open_index, report_unknown
from pincite.loader import Document
from pincite.loader.citation import Citation, Evidence, citations_in, tally
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.model.json_values import Json
from pincite.loader.query.occurrences import find_words
from pincite.loader.query.quotes.matching import check_quote

if TYPE_CHECKING:
    from pincite.indexing import Index

T = TypeVar("T")

_PLACE = click.Path(path_type=Path)
_NEAREST = 3  # passages that are shown for a quote that is not printed


# Where the commands look.
_scope_options = together(
    optional_paths_argument, filter_options, index_option, include_option(expose_value=False), load_options
)


@main.command()
@click.argument("quote")
@flag("--exact", help="Accept no ellipsis that skips words.")
@click.option("--png", metavar="DIR", type=_PLACE, help="Save a highlighted picture here, or as FILE.png.")
@click.option("--pdf", metavar="DIR", type=_PLACE, help="Save a highlighted copy here, or as FILE.pdf.")
@overwrite_option
@json_option(help="Print the citation as JSON, or null.")
@_scope_options
def cite(quote: str, exact: bool, png: Path | None, pdf: Path | None, as_json: bool, **scope: Any) -> None:
    """Print where a quote is printed; or else the nearest passages, and exit 1.

    Without a PATH, look in the index.
    """
    citation, nearest = _look_up(quote, 0 if as_json else _NEAREST, True, **scope)
    if citation is None or (exact and not citation.exact):
        report_failure("not printed in these words" + ("; these passages are nearest" if nearest else ""))
        emit(json_line(None) if as_json else "\n".join(map(_evidence_text, nearest)))
        return
    lines = [citation.text]
    if citation.text != citation.sentence:
        lines.append(f"In full: {citation.sentence}")
    kind = " [exact]" if citation.exact else " [words skipped]"
    emit(json_line(citation.to_dict()) if as_json else _described(citation, kind, lines))
    _save_highlights(citation, png, pdf, typed_password(Path(citation.source)) or scope["password"])


@main.command()
@click.argument("claim")
@click.option(
    "-k", default=_NEAREST, type=click.IntRange(min=1), show_default=True, help="How many passages."
)
@json_option(help="Print a JSON line for each passage.")
@_scope_options
def evidence(claim: str, k: int, as_json: bool, **scope: Any) -> None:
    """Print the passages nearest to a claim, and how each differs from it.

    Without a PATH, look in the index. There is no verdict.
    """
    _, nearest = _look_up(claim, k, False, **scope)
    if as_json:
        emit_json(*map(Evidence.to_dict, nearest))
    else:
        emit("\n".join(map(_evidence_text, nearest)))
    if not nearest:
        report_failure("no passage has any of the claim's words")


@main.command()
@click.argument("words")
@json_option(help="Print a JSON line for each occurrence.")
@_scope_options
def find(words: str, as_json: bool, **scope: Any) -> None:
    """Print every occurrence of words or a number, then the counts by file and page.

    Without a PATH, look in the index. If there is none, exit 1.
    """
    found = list(flatten(_answers(partial(_find_in, words=words, measure=as_json), words, **scope)))
    if not found:
        report_failure("not printed in these words")
    elif as_json:
        emit_json(*map(Citation.to_dict, found))
    else:
        places = [_described(one, "" if one.exact else " [unsure]", [one.sentence]) for one in found]
        emit("\n".join([*places, *map(for_terminal, tally(found, shown_path)), ""]))


def _find_in(texts: "Document | Index", words: str, measure: bool, **options: Any) -> list[Citation]:
    if isinstance(texts, Document):
        return citations_in(texts, find_words(words, texts.elements), None, options["password"], measure)
    return texts.find(words, measure=measure, **options)


def _look_up(text: str, k: int, is_quote: bool, **scope: Any) -> tuple[Citation | None, list[Evidence]]:
    """The citation of a quote, if it is printed; or else the `k` nearest passages."""
    found: list[Evidence] = []
    for citation, nearest in _answers(partial(_look_in, text=text, k=k, is_quote=is_quote), text, **scope):
        if citation:
            return citation, []
        found += nearest
    return None, sorted(found, key=lambda one: -one.citation.score)[:k]


def _look_in(
    texts: "Document | Index", text: str, k: int, is_quote: bool, **options: Any
) -> tuple[Citation | None, list[Evidence]]:
    citation = texts.cite(text, **options) if is_quote else None
    return citation, texts.evidence(text, k, **options) if k and not citation else []


def _answers(
    ask: Callable[..., T], text: str, paths: GivenPaths, location: str, filters: Json, **options: Any
) -> Iterable[T]:
    """What `ask` gives for each PDF at the paths, or without any for the index."""
    with as_usage_error():
        check_quote(text)
    ask = partial(ask, password=options["password"])
    if not paths:
        with open_index(location, create=False) as index, as_usage_error():
            report_unknown(index, filters.get("files", ()))
            for file in index.files(filters.get("files"), where=filters.get("where")):
                if file.status in ("changed", "missing"):
                    note(f"{shown_path(file.path)}: {file.status} since it was indexed")
            return [ask(index, pages=options["pages"], **filters)]
    if filters:
        raise click.UsageError(
            "--where, --file, --heading and --type filter the index; give them without a PATH"
        )
    return (answer for _, answer in converted(found_pdfs(paths), ask, **options))


def _evidence_text(found: Evidence) -> str:
    return _described(
        found.citation, "", [found.citation.text, *(f"Differs in {one}" for one in found.differences)]
    )


def _described(citation: Citation, remark: str, texts: list[str]) -> str:
    place = for_terminal(f"{shown_path(citation.source)}, {citation.page_range}{remark}")
    lines = (
        textwrap.fill(for_terminal(line), 100, initial_indent="   ", subsequent_indent="   ")
        for line in "\n".join(texts).splitlines()
    )
    return "\n".join([place, *lines, ""])


def _save_highlights(citation: Citation, png: Path | None, pdf: Path | None, password: str | None) -> None:
    output_files = OutputFiles([Path(citation.file or citation.source)])
    for place, suffix, draw in [(png, ".png", citation.highlight_png), (pdf, ".pdf", citation.highlight_pdf)]:
        if place is None:
            continue
        is_named = place.suffix.lower() == suffix
        target = place if is_named else output_path(place, f"cite-{Path(citation.source).stem}", suffix)
        save(output_files, target, draw(password=password))

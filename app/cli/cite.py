"""The `cite` and `evidence` commands."""

import textwrap
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.cli.highlights import save
from pincite.cli.hits import shown_path
from pincite.cli.loading import converted, found_pdfs, typed_password
from pincite.cli.messages import note, report_failure
from pincite.cli.metadata import where_option
from pincite.cli.options import json_option, load_options
from pincite.cli.output_files import OutputFiles, output_path, overwrite_option
from pincite.cli.outputs import emit
from pincite.cli.syncing import as_usage_error, index_option, open_index, report_unknown
from pincite.loader import Document
from pincite.loader.citation import Citation, Evidence
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.query.quotes.matching import check_quote

if TYPE_CHECKING:
    from pincite.indexing import Index

_PLACE = click.Path(path_type=Path)
_NEAREST = 3  # passages that are shown for a quote that is not printed


def _scope_options(command: Any) -> Any:
    """Where both commands look."""
    options: list[Any] = [
        click.argument(
            "paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False)
        ),
        where_option,
        click.option(
            "--file", "files", multiple=True, help="Only in this indexed file, folder, name or glob."
        ),
        click.option("--heading", help="Only under a heading with this phrase, in the index."),
        click.option("--type", "types", multiple=True, help="Only in indexed chunks with such an element."),
        index_option,
        load_options,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("quote")
@click.option("--exact", is_flag=True, help="Accept no ellipsis that skips words.")
@click.option("--png", metavar="DIR", type=_PLACE, help="Save a highlighted picture here, or as FILE.png.")
@click.option("--pdf", metavar="DIR", type=_PLACE, help="Save a highlighted copy here, or as FILE.pdf.")
@overwrite_option
@json_option(help="Print the citation as JSON, or null.")
@_scope_options
def cite(quote: str, exact: bool, png: Path | None, pdf: Path | None, as_json: bool, **scope: Any) -> None:
    """Print where a quote is printed; or else the nearest passages, and exit 1.

    It is looked for in the PDFs at PATH, or without a PATH in the index.
    """
    citation, nearest = _look_up(quote, 0 if as_json else _NEAREST, True, **scope)
    if citation is None or (exact and not citation.exact):
        report_failure("not printed in these words" + ("; these passages are nearest" if nearest else ""))
        emit(json_line(None) if as_json else "\n".join(map(_evidence_text, nearest)))
        return
    lines = (
        [citation.text]
        if citation.text == citation.sentence
        else [citation.text, f"In full: {citation.sentence}"]
    )
    kind = " [exact]" if citation.exact else " [words skipped]"
    emit(json_line(citation.to_dict()) if as_json else _described(citation, kind, lines))
    _save_highlights(citation, png, pdf, typed_password(Path(citation.source)) or scope["password"])


@click.command()
@click.argument("claim")
@click.option(
    "-k", default=_NEAREST, type=click.IntRange(min=1), show_default=True, help="How many passages."
)
@json_option(help="Print a JSON line for each passage.")
@_scope_options
def evidence(claim: str, k: int, as_json: bool, **scope: Any) -> None:
    """Print the passages nearest to a claim, and how each differs from it.

    They are looked for in the PDFs at PATH, or without a PATH in the index. There is no verdict.
    """
    _, nearest = _look_up(claim, k, False, **scope)
    emit(
        "".join(json_line(one.to_dict()) for one in nearest)
        if as_json
        else "\n".join(map(_evidence_text, nearest))
    )
    if not nearest:
        report_failure("no passage has any of the claim's words")


def _look_up(
    text: str,
    k: int,
    is_quote: bool,
    paths: tuple[Path, ...],
    location: str,
    workers: int | None,
    **options: Any,
) -> tuple[Citation | None, list[Evidence]]:
    """The citation of a quote, if it is printed; or else the `k` nearest passages."""
    with as_usage_error():
        check_quote(text)
    filters: dict[str, Any] = {
        name: options.pop(name) or None for name in ("where", "files", "heading", "types")
    }
    look_in = partial(_look_in, text=text, k=k, is_quote=is_quote, password=options["password"])
    if not paths:
        with open_index(location, create=False) as index, as_usage_error():
            report_unknown(index, filters["files"] or ())
            citation, nearest = look_in(index, pages=options["pages"], **filters)
            for file in index.files(
                [citation.source] if citation else filters["files"], where=filters["where"]
            ):
                if file.status in ("changed", "missing"):
                    note(f"{shown_path(file.path)}: {file.status} since it was indexed")
        return citation, nearest
    if any(filters.values()):
        raise click.UsageError(
            "--where, --file, --heading and --type filter the index; give them without a PATH"
        )
    found: list[Evidence] = []
    for _, (citation, nearest) in converted(found_pdfs(paths), look_in, workers, **options):
        if citation:
            return citation, []
        found += nearest
    return None, sorted(found, key=lambda one: -one.citation.score)[:k]


def _look_in(
    texts: "Document | Index", text: str, k: int, is_quote: bool, **options: Any
) -> tuple[Citation | None, list[Evidence]]:
    citation = texts.cite(text, **options) if is_quote else None
    return citation, texts.evidence(text, k, **options) if k and not citation else []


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


COMMANDS = [cite, evidence]

"""The `cite` command."""

import textwrap
from functools import partial
from pathlib import Path
from typing import Any, Unpack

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
from pincite.loader import Document, LoadOptions
from pincite.loader.citation import Citation
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.query.quotes.matching import check_quote

_PLACE = click.Path(path_type=Path)


@click.command()
@click.argument("quote")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--exact", is_flag=True, help="Accept only the printed wording, and no paraphrase.")
@where_option
@click.option("--file", "files", multiple=True, help="Only in this indexed file, folder, name or glob.")
@click.option("--heading", help="Only under a heading with this phrase, in the index.")
@click.option("--type", "types", multiple=True, help="Only in indexed chunks with such an element.")
@click.option("--png", metavar="DIR", type=_PLACE, help="Save a highlighted picture here, or as FILE.png.")
@click.option("--pdf", metavar="DIR", type=_PLACE, help="Save a highlighted copy here, or as FILE.pdf.")
@overwrite_option
@json_option(help="Print the citation as JSON, or null.")
@index_option
@load_options
def cite(
    quote: str,
    paths: tuple[Path, ...],
    exact: bool,
    where: dict[str, Any] | None,
    files: tuple[str, ...],
    heading: str | None,
    types: tuple[str, ...],
    png: Path | None,
    pdf: Path | None,
    as_json: bool,
    location: str,
    workers: int | None,
    **options: Unpack[LoadOptions],
) -> None:
    """Print where a quote is printed or supported, or exit 1.

    It is looked for in the PDFs at PATH, or without a PATH in the index.
    """
    with as_usage_error():
        check_quote(quote)
    password = options["password"]
    if paths and (where or files or heading or types):
        raise click.UsageError(
            "--where, --file, --heading and --type filter the index; give them without a PATH"
        )
    if paths:
        citation = _best_in_files(quote, paths, workers, options)
    else:
        with open_index(location, create=False) as index, as_usage_error():
            report_unknown(index, files)
            citation = index.cite(
                quote,
                where=where,
                files=files or None,
                pages=options["pages"],
                heading=heading,
                types=types or None,
                password=password,
            )
            for file in index.files([citation.source]) if citation else []:
                if file.status != "current":
                    note(f"{shown_path(file.path)}: {file.status} since it was indexed")
    if citation is None or (exact and not citation.exact):
        emit(json_line(None) if as_json else "")
        report_failure("not printed in these words" if citation else "nothing supports this quote")
        return
    emit(json_line(citation.to_dict()) if as_json else _described(citation))
    _save_highlights(citation, png, pdf, typed_password(Path(citation.source)) or password)


def _best_in_files(
    quote: str, paths: tuple[Path, ...], workers: int | None, options: LoadOptions
) -> Citation | None:
    """The first exact citation, or else the one with the highest score."""
    best = None
    cite_in = partial(Document.cite, quote=quote, password=options["password"])
    for _, citation in converted(found_pdfs(paths), cite_in, workers, **options):
        if citation and citation.exact:
            return citation
        if citation and (best is None or citation.score > best.score):
            best = citation
    return best


def _described(citation: Citation) -> str:
    kind = "exact" if citation.exact else f"paraphrase, score {citation.score:.2f}"
    place = for_terminal(f"{shown_path(citation.source)}, {citation.page_range} [{kind}]")
    lines = (
        textwrap.fill(for_terminal(line), 100, initial_indent="   ", subsequent_indent="   ")
        for line in citation.text.splitlines()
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


COMMANDS = [cite]

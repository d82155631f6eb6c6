"""The `parse` command."""

import sys
from pathlib import Path
from typing import Any

import click

from pincite.cli.common import (
    found_pdfs,
    loaded,
    pages_option,
    password_option,
    paths_argument,
    report_failure,
    workers_option,
)
from pincite.cli.outputs import folder_option, output_stems, write_file
from pincite.loader import Document
from pincite.loader.annotated import annotated_pdf
from pincite.loader.errors import PinciteError

_SUFFIXES = {"markdown": ".md", "json": ".json", "text": ".txt", "html": ".html", "pdf": ".pdf"}


@click.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(list(_SUFFIXES)), default="markdown", show_default=True)
@folder_option
@click.option("--keep-furniture", is_flag=True, help="Keep headers, footers and page numbers.")
@pages_option
@password_option
@workers_option
def parse(
    paths: tuple[Path, ...], kind: str, folder: Path | None, keep_furniture: bool, **options: Any
) -> None:
    """Convert PDFs to Markdown, JSON, text, HTML or an annotated PDF."""
    files = found_pdfs(paths)
    if kind == "pdf" and not folder and (len(files) > 1 or sys.stdout.isatty()):
        raise click.UsageError("--format pdf needs -o DIR, or one file and a redirected output")
    stems = output_stems(paths, files) if folder else {}
    inputs = {file.resolve() for file in files} if folder else set()
    for number, (path, document) in enumerate(loaded(files, **options)):
        try:
            content = _rendered(document, kind, keep_furniture, options["password"])
            if not folder:
                click.echo("\n" * (number > 0 and kind in ("markdown", "text")), nl=False)
                click.echo(content, nl=False)
            elif (target := folder / f"{stems[path]}{_SUFFIXES[kind]}").resolve() in inputs:
                report_failure(f"{path}: its output would overwrite {target}; choose another folder")
            else:
                write_file(target, content)
        except PinciteError as error:
            report_failure(error)


def _rendered(document: Document, kind: str, keep_furniture: bool, password: str | None) -> str | bytes:
    match kind:
        case "markdown":
            return document.to_markdown(keep_furniture=keep_furniture)
        case "text":
            return document.to_text(keep_furniture=keep_furniture)
        case "html":
            return document.to_html(keep_furniture=keep_furniture)
        case "json":
            return document.to_json()
    return annotated_pdf(document, password=password)


COMMANDS = [parse]

"""The `parse` command."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from pincite.cli.common import (
    found_pdfs,
    load_options,
    loaded,
    paths_argument,
    report_failure,
    typed_password,
)
from pincite.cli.outputs import emit, folder_option, output_stems
from pincite.loader import Document
from pincite.loader.annotated import annotated_pdf
from pincite.loader.elements import Image
from pincite.loader.errors import PinciteError
from pincite.loader.files import write_file

_SUFFIXES = {"markdown": "md", "json": "json", "text": "txt", "html": "html", "pages": "jsonl", "pdf": "pdf"}


@click.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(list(_SUFFIXES)), default="markdown", show_default=True)
@folder_option
@click.option("--keep-furniture", is_flag=True, help="Keep headers, footers and page numbers.")
@click.option("--page-markers", is_flag=True, help="Mark where each page starts, in Markdown and text.")
@click.option(
    "--images", metavar="DIR", type=click.Path(file_okay=False), help="Export pictures to this folder."
)
@load_options
def parse(
    paths: tuple[Path, ...],
    kind: str,
    folder: Path | None,
    keep_furniture: bool,
    page_markers: bool,
    **options: Any,
) -> None:
    """Convert PDFs to Markdown, JSON, text, HTML, a JSON line a page, or an annotated PDF."""
    files = found_pdfs(paths)
    if kind == "pdf" and not folder and (len(files) > 1 or sys.stdout.isatty()):
        raise click.UsageError("--format pdf needs -o DIR, or one file and a redirected output")
    stems = output_stems(paths, files) if folder else {}
    inputs = {file.resolve() for file in files} if folder else set()
    for number, (path, document) in enumerate(loaded(files, **options)):
        target = folder / f"{stems[path]}.{_SUFFIXES[kind]}" if folder else None
        if target and target.resolve() in inputs:
            report_failure(f"{path}: its output would overwrite {target}; choose another folder")
            continue
        for image in document.elements if target and options["images"] else []:
            if target and isinstance(image, Image) and image.source:
                image.source = Path(os.path.relpath(image.source, target.parent)).as_posix()
        try:
            if kind == "pdf":
                content: str | bytes = annotated_pdf(
                    document, password=typed_password(path) or options["password"]
                )
            else:
                gap = "\n" * (number > 0 and not target and kind in ("markdown", "text"))
                content = gap + _rendered(document, kind, keep_furniture, page_markers)
            if target:
                write_file(target, content)
            else:
                emit(content)
        except PinciteError as error:
            report_failure(error)


def _rendered(document: Document, kind: str, keep_furniture: bool, page_markers: bool) -> str:
    match kind:
        case "markdown":
            return document.to_markdown(keep_furniture=keep_furniture, page_markers=page_markers)
        case "text":
            return document.to_text(keep_furniture=keep_furniture, page_markers=page_markers)
        case "html":
            return document.to_html(keep_furniture=keep_furniture)
        case "pages":
            pages = (
                {"source": document.source} | page for page in document.by_page(keep_furniture=keep_furniture)
            )
            return "".join(json.dumps(page, ensure_ascii=False) + "\n" for page in pages)
    return document.to_json()


COMMANDS = [parse]

"""The `parse` command."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from pincite.cli.common import (
    converted,
    found_pdfs,
    hidden_text_option,
    load_options,
    paths_argument,
    report_failure,
    typed_password,
)
from pincite.cli.outputs import emit, folder_option, json_line, output_stems
from pincite.loader import Document
from pincite.loader.document import whole
from pincite.loader.export.annotated import annotated_pdf
from pincite.loader.export.files import write_file
from pincite.loader.model.elements import Image
from pincite.loader.model.errors import PinciteError

_SUFFIXES = {"markdown": "md", "json": "json", "text": "txt", "html": "html", "pages": "jsonl", "pdf": "pdf"}


@click.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(list(_SUFFIXES)), default="markdown", show_default=True)
@folder_option(file_okay=True)
@click.option("--keep-furniture", is_flag=True, help="Keep headers, footers and page numbers.")
@click.option("--page-markers", is_flag=True, help="Mark where each page starts, in Markdown and text.")
@click.option(
    "--images", metavar="DIR", type=click.Path(file_okay=False), help="Export pictures to this folder."
)
@hidden_text_option(help="In JSON, add the words that a reader cannot see, and password fields' values.")
@load_options
def parse(
    paths: tuple[Path, ...],
    kind: str,
    folder: Path | None,
    keep_furniture: bool,
    page_markers: bool,
    hidden_text: bool,
    **options: Any,
) -> None:
    """Convert PDFs to Markdown, JSON, text, HTML, a JSON line a page, or an annotated PDF."""
    if hidden_text and kind != "json":
        raise click.UsageError("--hidden-text needs --format json")
    files = found_pdfs(paths)
    if kind == "pdf" and not folder and (len(files) > 1 or sys.stdout.isatty()):
        raise click.UsageError("--format pdf needs -o DIR, or one file and a redirected output")
    stems = output_stems(paths, files) if folder else {}
    if folder and folder.suffix == f".{_SUFFIXES[kind]}" and files == [*paths[:1]] and not folder.is_dir():
        folder, stems = folder.parent, {files[0]: Path(folder.stem)}  # it names the one file's output
    elif folder and folder.is_file():
        raise click.BadParameter(f"{str(folder)!r} is a file", param_hint="'-o' / '--output'")
    inputs = {file.resolve() for file in files} if folder else set()
    render = partial(
        _rendered,
        kind=kind,
        keep_furniture=keep_furniture,
        page_markers=page_markers,
        hidden_text=hidden_text,
    )
    # Text is rendered in the workers, unless it depends on where it is written.
    convert: Callable[[Document], Document | str] = (
        whole if kind == "pdf" or (folder and options["images"]) else render
    )
    for number, (path, result) in enumerate(converted(files, convert, audit=kind == "json", **options)):
        target = folder / f"{stems[path]}.{_SUFFIXES[kind]}" if folder else None
        if target and target.resolve() in inputs:
            report_failure(f"{path}: its output would overwrite {target}; choose another folder")
            continue
        try:
            if isinstance(result, str):
                gap = "\n" * (number > 0 and not target and kind in ("markdown", "text"))
                content: str | bytes = gap + result
            elif kind == "pdf" or not target:
                content = annotated_pdf(result, password=typed_password(path) or options["password"])
            else:
                content = render(_with_images_from(target.parent, result))
            if target:
                write_file(target, content)
            else:
                emit(content)
        except PinciteError as error:
            report_failure(error)


def _with_images_from(folder: Path, document: Document) -> Document:
    for image in document.elements:
        if isinstance(image, Image) and image.source:
            image.source = Path(os.path.relpath(image.source, folder)).as_posix()
    return document


def _rendered(
    document: Document, kind: str, keep_furniture: bool, page_markers: bool, hidden_text: bool
) -> str:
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
            return "".join(json_line(page) for page in pages)
    return document.to_json(hidden_text=hidden_text)


COMMANDS = [parse]

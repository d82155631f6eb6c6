"""The `parse` command."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

import click

from pincite.cli.loading import converted, found_pdfs, typed_password
from pincite.cli.messages import report_failure
from pincite.cli.options import hidden_text_option, load_options, paths_argument
from pincite.cli.output_files import (
    OutputFiles,
    check_folder,
    folder_option,
    output_path,
    output_stems,
    overwrite_option,
)
from pincite.cli.outputs import emit
from pincite.loader import Document, LoadOptions
from pincite.loader.document import whole
from pincite.loader.export.annotated import annotated_pdf
from pincite.loader.export.escaping import json_line
from pincite.loader.model.elements import Image
from pincite.loader.model.errors import PinciteError

_SUFFIXES = {"markdown": "md", "json": "json", "text": "txt", "html": "html", "pages": "jsonl", "pdf": "pdf"}


class _Output(NamedTuple):
    content: str | bytes
    is_unread: bool = False  # the file has text, and none of it could be read


@click.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(list(_SUFFIXES)), default="markdown", show_default=True)
@folder_option("Write files into this folder, with subfolders mirrored; or one PDF's output to this file.")
@overwrite_option
@click.option("--section", metavar="NAME", help="Only the section with this heading, or part of one.")
@click.option("--keep-furniture", is_flag=True, help="Keep headers, footers and page numbers.")
@click.option("--page-markers", is_flag=True, help="Mark where each page starts, in Markdown and text.")
@click.option("--links", is_flag=True, help="Keep the targets of links, in Markdown.")
@click.option(
    "--images", metavar="DIR", type=click.Path(file_okay=False), help="Export pictures to this folder."
)
@hidden_text_option(help="In JSON, add the words that a reader cannot see, in form fields too.")
@load_options
def parse(
    paths: tuple[Path, ...],
    kind: str,
    folder: Path | None,
    section: str | None,
    keep_furniture: bool,
    page_markers: bool,
    links: bool,
    hidden_text: bool,
    workers: int | None,
    **options: Unpack[LoadOptions],
) -> None:
    """Convert PDFs to Markdown, JSON, text, HTML, a JSON line a page, or an annotated PDF."""
    if hidden_text and kind != "json":
        raise click.UsageError("--hidden-text needs --format json")
    if links and kind != "markdown":
        raise click.UsageError("--links needs --format markdown")
    files = found_pdfs(paths)
    if kind == "pdf" and not folder and (len(files) > 1 or sys.stdout.isatty()):
        raise click.UsageError("--format pdf needs -o DIR, or one file and a redirected output")
    if kind == "pdf" and folder:
        files = _without_earlier_copies(files, paths, folder)
    targets = _targets(paths, files, folder, f".{_SUFFIXES[kind]}") if folder else {}
    output_files = OutputFiles(files)
    render = partial(
        _output,
        kind=kind,
        keep_furniture=keep_furniture,
        page_markers=page_markers,
        links=links,
        hidden_text=hidden_text,
    )
    # Text is rendered in the workers, unless it depends on where it is written, or may fail.
    is_rendered_here = kind == "pdf" or section is not None or (folder and options["images"])
    convert: Callable[[Document], Document | _Output] = whole if is_rendered_here else render
    options["audit"] = kind == "json"
    separator = ""
    for path, result in converted(files, convert, workers, **options):
        target = targets.get(path)
        try:
            if section is not None and isinstance(result, Document):
                result = result.section(section)
            if isinstance(result, _Output):
                output = result
            elif kind != "pdf":
                output = render(_with_images_from(target.parent, result) if target else result)
            else:
                output = _Output(annotated_pdf(result, password=typed_password(path) or options["password"]))
            if target:
                output_files.write(
                    target, output.content, is_named=target == folder, is_empty=output.is_unread
                )
            else:
                emit(separator)
                emit(output.content)
                separator = "\n" if kind in ("markdown", "text") else ""
        except PinciteError as error:
            report_failure(error)


def _targets(paths: tuple[Path, ...], files: list[Path], output: Path, suffix: str) -> dict[Path, Path]:
    """Where each file's output goes: into the folder `output`, or to `output` itself if it has the suffix."""
    # Unlike Path's methods, this one does not raise on a name that is too long.
    if output.suffix == suffix and files == [*paths[:1]] and not os.path.isdir(output):  # noqa: PTH112
        return {files[0]: output}
    check_folder(
        output, f"to write one file, give one PDF and a name that fits --format, such as out{suffix}"
    )
    return {file: output_path(output, stem, suffix) for file, stem in output_stems(paths, files).items()}


def _without_earlier_copies(files: list[Path], paths: tuple[Path, ...], folder: Path) -> list[Path]:
    """Where the output folder lies inside an input folder, the last run's annotated copies are no input."""
    folder, earlier = folder.resolve(), OutputFiles([])
    if any(path.resolve().is_relative_to(folder) for path in paths):
        return files
    return [file for file in files if not (file.resolve().is_relative_to(folder) and earlier.is_ours(file))]


def _with_images_from(folder: Path, document: Document) -> Document:
    """Makes the paths of the document's exported images relative to `folder`."""
    for image in document.elements:
        if isinstance(image, Image) and image.source:
            path = Path(image.source).absolute()
            with suppress(ValueError):  # on Windows, no relative path leads to another drive
                path = Path(os.path.relpath(path, folder))
            image.source = path.as_posix()
    return document


def _output(
    document: Document, kind: str, keep_furniture: bool, page_markers: bool, links: bool, hidden_text: bool
) -> _Output:
    is_unread = bool(document.report.unread_pages) and not any(one.text for one in document.content())
    return _Output(_rendered(document, kind, keep_furniture, page_markers, links, hidden_text), is_unread)


def _rendered(
    document: Document, kind: str, keep_furniture: bool, page_markers: bool, links: bool, hidden_text: bool
) -> str:
    match kind:
        case "markdown":
            return document.to_markdown(keep_furniture=keep_furniture, page_markers=page_markers, links=links)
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

"""The `parse` command."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import click

from pincite.cli import main
from pincite.cli.loading import converted, found_pdfs, typed_password
from pincite.cli.messages import report_failure
from pincite.cli.options import (
    GivenPaths,
    flag,
    hidden_text_option,
    load_options,
    paths_argument,
)
from pincite.cli.output_files import (
    OutputFiles,
    check_folder,
    folder_option,
    output_path,
    output_stems,
    overwrite_option,
)
from pincite.cli.outputs import emit
from pincite.loader import Document
from pincite.loader.document import whole
from pincite.loader.export.escaping import json_line
from pincite.loader.export.highlight import open_unchanged
from pincite.loader.export.images import exported_png, is_edited
from pincite.loader.model.elements import Image
from pincite.loader.model.errors import PinciteError

_SUFFIXES = {"markdown": "md", "json": "json", "text": "txt", "html": "html", "pages": "jsonl", "pdf": "pdf"}


class _Output(NamedTuple):
    content: str | bytes
    is_unread: bool = False  # the file has text, and none of it could be read


class _Format(NamedTuple):
    """The options that say how a document is written."""

    kind: str
    keep_furniture: bool
    page_markers: bool
    links: bool
    hidden_text: bool

    def check(self) -> None:
        if self.hidden_text and self.kind != "json":
            raise click.UsageError("--hidden-text needs --format json")
        if self.links and self.kind != "markdown":
            raise click.UsageError("--links needs --format markdown")

    def output(self, document: Document, password: str | None = None) -> _Output:
        if self.kind == "pdf":
            from pincite.loader.export.annotated import annotated_pdf

            return _Output(annotated_pdf(document, password=password))
        is_unread = bool(document.report.unread_pages) and not any(one.text for one in document.content())
        return _Output(self._text(document), is_unread)

    def _text(self, document: Document) -> str:
        kind, furniture, markers, links, hidden_text = self
        match kind:
            case "markdown":
                return document.to_markdown(keep_furniture=furniture, page_markers=markers, links=links)
            case "text":
                return document.to_text(keep_furniture=furniture, page_markers=markers)
            case "html":
                return document.to_html(keep_furniture=furniture)
            case "pages":
                pages = document.by_page(keep_furniture=furniture)
                return "".join(json_line({"source": document.source} | page) for page in pages)
        return document.to_json(hidden_text=hidden_text)


@main.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(list(_SUFFIXES)), default="markdown", show_default=True)
@folder_option(
    help="Write files into this folder, with subfolders mirrored; or one PDF's output to this file."
)
@overwrite_option
@click.option("--section", metavar="NAME", help="Only the section with this heading, or part of one.")
@flag("--keep-furniture", help="Keep headers, footers and page numbers.")
@flag("--page-markers", help="Mark where each page starts, in Markdown and text.")
@flag("--links", help="Keep the targets of links, in Markdown.")
@click.option(
    "--images", metavar="DIR", type=click.Path(file_okay=False), help="Export pictures to this folder."
)
@hidden_text_option(help="In JSON, add the words that a reader cannot see, in form fields too.")
@load_options
def parse(
    paths: GivenPaths,
    kind: str,
    folder: Path | None,
    section: str | None,
    keep_furniture: bool,
    page_markers: bool,
    links: bool,
    hidden_text: bool,
    **options: Any,
) -> None:
    """Convert PDFs to Markdown, JSON, text, HTML, a JSON line a page, or an annotated PDF."""
    form = _Format(kind, keep_furniture, page_markers, links, hidden_text)
    form.check()
    files = _inputs_to_annotate(paths, folder) if kind == "pdf" else found_pdfs(paths)
    targets = _targets(paths, files, folder, f".{_SUFFIXES[kind]}") if folder else {}
    output_files = OutputFiles(files)

    def finish(document: Document, path: Path) -> _Output:
        password = typed_password(path) or options["password"]
        _link_pictures(document, targets.get(path), output_files, password)
        return form.output(document if section is None else document.section(section), password)

    # Text is rendered in the workers, unless it depends on where it is written, or may fail.
    is_finished_here = kind == "pdf" or section is not None or options["images"]
    convert: Callable[[Document], Document | _Output] = whole if is_finished_here else form.output
    options["audit"] = kind == "json"
    separator = ""
    for path, result in converted(files, convert, **options):
        try:
            output = result if isinstance(result, _Output) else finish(result, path)
        except PinciteError as error:
            report_failure(error)
            continue
        if target := targets.get(path):
            output_files.write(target, output.content, is_named=target == folder, is_empty=output.is_unread)
        else:
            emit(separator)
            emit(output.content)
            separator = "\n" if kind in ("markdown", "text") else ""


def _targets(paths: GivenPaths, files: list[Path], output: Path, suffix: str) -> dict[Path, Path]:
    """Where each file's output goes: into the folder `output`, or to `output` itself if it has the suffix."""
    # Unlike Path's methods, this one does not raise on a name that is too long.
    if output.suffix == suffix and files == [*paths[:1]] and not os.path.isdir(output):  # noqa: PTH112
        return {files[0]: output}
    check_folder(
        output, f"to write one file, give one PDF and a name that fits --format, such as out{suffix}"
    )
    return {file: output_path(output, stem, suffix) for file, stem in output_stems(paths, files).items()}


def _inputs_to_annotate(paths: GivenPaths, folder: Path | None) -> list[Path]:
    """Where the output folder lies inside an input folder, the last run's annotated copies are no input."""
    files = found_pdfs(paths)
    if not folder:
        if len(files) > 1 or sys.stdout.isatty():
            raise click.UsageError("--format pdf needs -o DIR, or one file and a redirected output")
        return files
    folder, earlier = folder.resolve(), OutputFiles([])
    if any(path.resolve().is_relative_to(folder) for path in paths):
        return files
    return [file for file in files if not (file.resolve().is_relative_to(folder) and earlier.is_ours(file))]


def _link_pictures(
    document: Document, target: Path | None, output_files: OutputFiles, password: str | None
) -> None:
    """Makes the exported pictures' paths relative to `target`. One that was edited is as any output."""
    for image in document.elements:
        if isinstance(image, Image) and image.source:
            if is_edited(path := Path(image.source)):
                with open_unchanged(document.source, password, document.digest) as pdf:
                    output_files.write(path, exported_png(pdf, image))
            if target:
                path = path.absolute()
                with suppress(ValueError):  # on Windows, no relative path leads to another drive
                    path = Path(os.path.relpath(path, target.parent))
                image.source = path.as_posix()

"""Writes a search's hits as highlighted pictures and PDF copies."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pincite.cli.hits import shown_path
from pincite.cli.messages import report_failure, say
from pincite.cli.options import (
    OUTPUT_FOLDER,
)
from pincite.cli.output_files import OutputFiles
from pincite.loader.export.highlight import highlight_pdf
from pincite.loader.model.errors import LoadError

if TYPE_CHECKING:
    from pincite.indexing import Hit

_LONGEST_STEM = 60  # characters; at four bytes each, a name still fits any file system

png_option = click.option(
    "--png", metavar="DIR", type=OUTPUT_FOLDER, help="Save each hit as a highlighted picture."
)
pdf_option = click.option(
    "--pdf", metavar="DIR", type=OUTPUT_FOLDER, help="Save a copy of each file, with its hits highlighted."
)


def save_highlights(hits: Sequence["Hit"], png: Path | None, pdf: Path | None, password: str | None) -> None:
    """Saves a picture of each hit in the folder `png`, and a copy of each hit's file in the folder `pdf`.

    A file that cannot be drawn on is reported once, and the others are done.
    """
    by_file: dict[str, dict[str, Hit]] = {}
    for rank, hit in enumerate(hits, 1):
        source = hit.chunk.source
        by_file.setdefault(source, {})[f"hit-{rank}-{Path(source).stem[:_LONGEST_STEM]}"] = hit
    output_files = OutputFiles(map(Path, by_file))
    for source, named in by_file.items():
        try:
            if png:
                for name, hit in named.items():
                    save(output_files, png / f"{name}.png", hit.highlight_png(password=password))
            if pdf:
                name, best = next(iter(named.items()))
                locations = [at for hit in named.values() for at in hit.marked(password=password).locations]
                copy = highlight_pdf(
                    best.chunk.file or source, locations, password=password, digest=best.chunk.digest
                )
                save(output_files, pdf / f"{name}.pdf", copy)
        except LoadError as error:
            report_failure(f"{shown_path(source)}: {error.cause}")


def save(output_files: OutputFiles, path: Path, content: bytes) -> None:
    """Writes the file and says so, or reports why it could not."""
    if output_files.write(path, content):
        say(f"Saved {path}")

"""Writes a search's hits as highlighted pictures and PDF copies."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pincite.cli.common import for_terminal, report_failure
from pincite.cli.hits import shown_path
from pincite.loader.export.highlight import highlight_pdf
from pincite.loader.model.errors import LoadError

if TYPE_CHECKING:
    from pincite.indexing import Hit

_LONGEST_STEM = 60  # characters; at four bytes each, a name still fits any file system
_FOLDER = click.Path(file_okay=False, path_type=Path)

png_option = click.option(
    "--png", metavar="DIR", type=_FOLDER, help="Save each hit as a highlighted picture."
)
pdf_option = click.option(
    "--pdf", metavar="DIR", type=_FOLDER, help="Save a copy of each file, with its hits highlighted."
)


def save_highlights(hits: Sequence["Hit"], png: Path | None, pdf: Path | None, password: str | None) -> None:
    """A file that cannot be drawn on is reported once, and the others are done."""
    by_file: dict[str, dict[str, Hit]] = {}
    for rank, hit in enumerate(hits, 1):
        source = hit.chunk.source
        by_file.setdefault(source, {})[f"hit-{rank}-{Path(source).stem[:_LONGEST_STEM]}"] = hit
    for source, named in by_file.items():
        try:
            if png:
                for name, hit in named.items():
                    hit.highlight_png(path := png / f"{name}.png", password=password)
                    _tell(path)
            if pdf:
                name, best = next(iter(named.items()))
                locations = [location for hit in named.values() for location in hit.chunk.locations]
                path = pdf / f"{name}.pdf"
                highlight_pdf(source, locations, path, password=password, digest=best.chunk.digest)
                _tell(path)
        except LoadError as error:
            report_failure(f"{shown_path(source)}: {error.cause}")


def _tell(path: Path) -> None:
    click.echo(f"Saved {for_terminal(str(path))}", err=True)

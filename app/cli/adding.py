"""The command that adds a PDF under a name."""

import sys
from pathlib import Path
from typing import Any

import click

from pincite.cli import main
from pincite.cli.messages import note, say
from pincite.cli.metadata import description_options
from pincite.cli.syncing import (
    as_usage_error,
    embedder_option,
    index_option,
    open_index,
    reading_options,
    waiting,
)
from pincite.loader.model.limits import Limits
from pincite.loader.pdf.source import read_bytes


@main.command()
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--name", help="Its name in the index, in place of any file of that name.  [default: the file's]"
)
@description_options
@index_option
@embedder_option
@reading_options
def add(file: str, name: str | None, location: str, embedder: str | None, **options: Any) -> None:
    """Add a PDF under a name. The index keeps a copy. - is standard input."""
    most = (options.get("limits") or Limits()).file_bytes
    source = read_bytes(sys.stdin.buffer, most) if file == "-" else Path(file)
    with open_index(location, embedder) as index, as_usage_error():
        earlier = [one.path for one in index.files(name or Path(file).name)]
        added = waiting(index, lambda: index.add(source, name, **options))
    if added.problems:
        note(f"{added.path}: {added.problems}")
    say(f"{'Replaced' if added.path in earlier else 'Added'} {added.path}")

"""Prints a search's hits for a person to read."""

import os
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pincite.loader.export.escaping import for_terminal

if TYPE_CHECKING:
    from pincite.indexing import Hit

_WIDTH = 100


def print_hit(number: int, hit: "Hit", *, whole: bool) -> None:
    """Prints its rank, file, pages and headings, then a snippet or its `whole` text, with matches marked."""
    found = hit.chunk
    note = "" if hit.status == "current" else f"  [{hit.status} since it was indexed]"
    click.secho(for_terminal(f"{number}. {shown_path(found.source)}, {found.page_range}{note}"), bold=True)
    if found.headings:
        click.secho(f"   {for_terminal(' > '.join(found.headings))}", fg="cyan")
    # Marks go in before wrapping as one character each, which no cleaned text can hold.
    runs = hit.snippet(len(found.text) if whole else 3 * _WIDTH - 30)
    marked = "".join(
        f"\x02{for_terminal(text)}\x03" if is_match else for_terminal(text) for text, is_match in runs
    )
    wrapped = textwrap.fill(
        marked.replace("\x03 \x02", " "), _WIDTH, initial_indent="   ", subsequent_indent="   "
    )
    marks = (
        (click.style("", fg="yellow", bold=True, reset=False), click.style(""))
        if sys.stdout.isatty()
        else ("**", "**")
    )
    click.echo(wrapped.replace("\x02", marks[0]).replace("\x03", marks[1]) + "\n")


def shown_path(path: str) -> str:
    """The path from the current folder, if it is under that."""
    return path.removeprefix(f"{Path.cwd()}{os.sep}")

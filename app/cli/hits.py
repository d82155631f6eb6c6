"""Prints a search's hits for a person to read."""

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pincite.cli.messages import say
from pincite.loader.export.escaping import for_terminal

if TYPE_CHECKING:
    from pincite.indexing import Hit

_WIDTH = 100
_LONGEST_SNIPPET = 500


def report_fit(hits: Sequence["Hit"]) -> None:
    """Says so if there are no hits, or only weak ones."""
    if not hits:
        say("Nothing found.")
    elif all(hit.is_weak for hit in hits):
        say("Nothing fits the query well. These hits are only the nearest.")


def print_hit(number: int, hit: "Hit", *, whole: bool) -> None:
    """Prints its rank, file, pages and headings, then its pinpoint or `whole` text, with matches marked."""
    from pincite.indexing.search.snippets import snippet

    found = hit.chunk
    pages = found.page_range if whole or len(found.pages) == 1 else hit.pinpoint.page_range
    note = "" if hit.status == "current" else f"  [{hit.status} since it was indexed]"
    if hit.is_weak:
        note += "  [weak fit]"
    if found.unsure:
        note += f"  [unsure: {found.unsure}]"
    click.secho(for_terminal(f"{number}. {shown_path(found.source)}, {pages}{note}"), bold=True)
    if found.headings:
        click.secho(f"   {for_terminal(' > '.join(found.headings))}", fg="cyan")
    # Marks go in before wrapping as one character each, which no cleaned text can hold.
    runs = snippet(found.text, hit.matches, len(found.text)) if whole else hit.snippet(_LONGEST_SNIPPET)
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

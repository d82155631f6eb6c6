"""The `diff` command."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from pincite.cli import main
from pincite.cli.loading import converted
from pincite.cli.options import (
    INPUT,
    json_option,
    load_options,
)
from pincite.cli.outputs import emit_json
from pincite.loader.document import whole
from pincite.loader.export.escaping import for_terminal
from pincite.loader.query.diff import Change, diff


@main.command("diff")
@click.argument("old", type=INPUT)
@click.argument("new", type=INPUT)
@json_option(help="One change a line.")
@load_options
def diff_command(old: Path, new: Path, as_json: bool, **options: Any) -> None:
    """Show what was added, removed and changed between two PDFs, by section."""
    versions = [document for _, document in converted([old, new], whole, **options)]
    if len(versions) < 2:
        return
    changes = diff(*versions)
    if as_json:
        emit_json(*map(asdict, changes))
        return
    for section, group in groupby(changes, key=lambda change: change.section):
        click.secho(for_terminal(" > ".join(section) or "(before the first heading)"), bold=True)
        for change in group:
            _print_change(change)
        click.echo()
    if not changes:
        click.echo("No changes.")


def _print_change(change: Change) -> None:
    pages = {"old": change.old_page, "new": change.new_page}
    click.echo(f"  {change.kind}: {', '.join(f'{side} page {n}' for side, n in pages.items() if n)}")
    if change.old:
        click.secho(f"    - {for_terminal(change.old)}", fg="red")
    if change.new:
        click.secho(f"    + {for_terminal(change.new)}", fg="green")

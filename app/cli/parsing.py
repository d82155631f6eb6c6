"""The `parse` command."""

from pathlib import Path
from typing import Any

import click

from pincite.cli.common import documents, pages_option, password_option, paths_argument, workers_option


@click.command()
@paths_argument
@click.option(
    "--format", "kind", type=click.Choice(["markdown", "text"]), default="markdown", show_default=True
)
@click.option("--keep-furniture", is_flag=True, help="Keep headers, footers and page numbers.")
@pages_option
@password_option
@workers_option
def parse(paths: tuple[Path, ...], kind: str, keep_furniture: bool, **options: Any) -> None:
    """Convert PDFs to Markdown or text."""
    for _, document in documents(paths, **options):
        render = document.to_markdown if kind == "markdown" else document.to_text
        click.echo(render(keep_furniture=keep_furniture), nl=False)


COMMANDS = [parse]

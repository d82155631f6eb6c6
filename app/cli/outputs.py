"""What commands print to standard output."""

from typing import Any

import click

from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.export.files import encoded

_WIDEST_PADDING = 64  # characters; one long value must not push a whole column aside


def emit(content: str | bytes) -> None:
    """Prints data as it is, in UTF-8, with its own line ends."""
    click.echo(encoded(content), nl=False)


def emit_json(*values: object) -> None:
    """Prints a line for each."""
    emit("".join(map(json_line, values)))


def aligned(rows: list[list[Any]], indent: str = "") -> str:
    """The rows as text, in columns padded with spaces."""
    cells = [[for_terminal(str(value)) for value in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*cells, strict=True)]
    return "".join(f"{indent}{'  '.join(map(str.ljust, row, widths)).rstrip()}\n" for row in cells)

"""What commands print to standard error: notes, failures and progress."""

import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import click

from pincite.loader.export.escaping import for_terminal

T = TypeVar("T")


def say(message: object) -> None:
    """Prints a line on what a command has done."""
    click.echo(for_terminal(str(message)), err=True)


def note(message: str) -> None:
    """Prints one line, above the progress bar if there is one."""
    from tqdm import tqdm

    tqdm.write(f"pincite: {for_terminal(message)}", file=sys.stderr)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_log() -> None:
    """Prints as notes what the library logs, such as the embedder that a new index has picked."""
    log = logging.getLogger("pincite")
    log.handlers = [_Notes()]
    click.get_current_context().call_on_close(log.handlers.clear)
    log.setLevel(logging.INFO)


def report_failure(error: Exception | str) -> None:
    """Prints the error's line now, and makes the command exit 1 once the rest is done."""
    note(str(error))
    click.get_current_context().meta["failed"] = True


def show_pages(name: str, taken: int, total: int) -> None:
    """On a terminal, says how far a slow file has got. The next output takes the line's place."""
    if sys.stderr.isatty():
        text = f"{for_terminal(Path(name).name)[:50]}: page {taken} of {total}" if taken < total else ""
        click.echo(f"\r\033[K{text}\r", err=True, nl=False)


def progress(items: Iterable[T], total: int) -> Iterable[T]:
    """Shows a bar on a terminal, once the work has taken a second."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit="file", delay=1, leave=False)

"""The flags that set a command's `limits`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import click

from pincite.loader.model.limits import Limits

T = TypeVar("T")

_MEGABYTE = 1_000_000
# Each flag's field of `Limits`, the size of its unit, and its help.
_FLAGS = {
    "--max-megabytes": ("file_bytes", _MEGABYTE, "Refuse a larger file."),
    "--max-pages": ("pages", 1, "Refuse a file with more pages."),
    "--max-seconds": ("file_seconds", 1, "Give up on a file after this long."),
    "--max-page-seconds": ("page_seconds", 1, "Give up on a file if one page takes this long."),
    "--max-memory": ("memory_bytes", _MEGABYTE, "Give up on a file that needs more megabytes of memory."),
}


def limit_options(command: Callable[..., T]) -> Callable[..., T]:
    """The command gets them as one argument, `limits`, if any is given."""
    for flag, (name, unit, text) in reversed(_FLAGS.items()):
        command = click.option(
            flag,
            metavar="N",
            type=click.IntRange(1, 10**9),
            callback=partial(_set_limit, name, unit),
            expose_value=False,
            help=f"{text}  [default: {getattr(Limits(), name) // unit}]",
        )(command)
    return command


def _set_limit(
    name: str, unit: int, context: click.Context, flag: click.Parameter, value: int | None
) -> None:
    if value:
        context.meta.setdefault("flags", []).extend([flag.opts[0], value])  # `serve` repeats them
        context.params["limits"] = replace(context.params.get("limits", Limits()), **{name: value * unit})

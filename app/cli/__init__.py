"""The `pincite` command."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from pincite.cli import (
    adding,
    cite,
    diff,
    evaluating,
    forms,
    inspecting,
    mcp,
    outline,
    parsing,
    region,
    searching,
    serving,
    tables,
)
from pincite.cli.messages import report_failure
from pincite.loader.model.errors import PinciteError


class _Commands(click.Group):
    """Turns a `PinciteError` into one line, and exits 1 if any failure was reported."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # data is UTF-8, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        atexit.register(gc.freeze)  # the last collection would take a tenth of a short run
        try:
            super().invoke(ctx)
        except PinciteError as error:
            report_failure(error)
        ctx.exit(1 if ctx.meta.get("failed") else 0)


@click.group(
    cls=_Commands,
    commands=[
        command
        for module in (
            parsing,
            outline,
            searching,
            mcp,
            adding,
            cite,
            evaluating,
            serving,
            tables,
            forms,
            region,
            inspecting,
            diff,
        )
        for command in module.COMMANDS
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="pincite")
def main() -> None:
    """Read, chunk and search PDFs, with the exact lines of every result.

    A PATH is a PDF, or a folder that is searched for PDFs.
    """

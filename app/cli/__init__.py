"""The `pincite` command."""

import atexit
import errno
import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from pincite.cli.messages import note, report_failure, show_pages
from pincite.loader.model.errors import PinciteError, system_cause
from pincite.loader.model.progress import page_watchers

_DISK_IS_FULL = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_MODULES = (
    "parsing", "outline", "chunking", "indexing", "searching", "mcp", "adding", "cite", "evaluating",
    "serving", "tables", "forms", "region", "inspecting", "diff",
)  # fmt: skip


class _Commands(click.Group):
    """Turns a `PinciteError` or a full disk into one line, and exits 1 if any failure was reported."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Each module adds its commands to `main`. Only as many are imported as it takes to find one."""
        for module in _MODULES:
            if cmd_name not in self.commands:
                import_module(f"{__name__}.{module}")
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self.get_command(ctx, "")  # no command has this name, so all are imported
        return super().list_commands(ctx)

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            return super().main(*args, **options)
        except OSError as error:
            if error.errno not in _DISK_IS_FULL:
                raise
            note(f"{error.filename or 'the output'}: cannot be written: {system_cause(error)}")
            with suppress(OSError):
                sys.stdout.close()  # or Python would try to write the rest as it ends
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # data is UTF-8, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        atexit.register(gc.freeze)  # the last collection would take a tenth of a short run
        # NumPy's threads would gain little here, and only a process without threads can fork its workers.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        page_watchers.add(show_pages)
        try:
            super().invoke(ctx)
        except PinciteError as error:
            report_failure(error)
        ctx.exit(1 if ctx.meta.get("failed") else 0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pincite")
def main() -> None:
    """Read, chunk and search PDFs, with the exact lines of every result.

    A PATH is a PDF, or a folder that is searched for PDFs.
    """

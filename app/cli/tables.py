"""The `tables` command."""

from operator import attrgetter
from pathlib import Path
from typing import Unpack

import click

from pincite.cli.csv_files import BYTE_ORDER_MARK, delimiter_option
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.messages import note, report_failure
from pincite.cli.options import load_options, paths_argument
from pincite.cli.output_files import OutputFiles, folder_option, output_path, output_stems, overwrite_option
from pincite.cli.outputs import emit
from pincite.loader import LoadOptions
from pincite.loader.export.escaping import json_line
from pincite.loader.model.elements import Table
from pincite.loader.model.errors import WriteError


@click.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(["csv", "json"]), default="csv", show_default=True)
@folder_option()
@overwrite_option
@delimiter_option
@load_options
def tables(
    paths: tuple[Path, ...],
    kind: str,
    folder: Path | None,
    delimiter: str,
    workers: int | None,
    **options: Unpack[LoadOptions],
) -> None:
    """Extract tables as CSV or JSON."""
    files = found_pdfs(paths)
    stems, output_files = output_stems(paths, files), OutputFiles(files)
    separator = ""
    for path, found in converted(files, attrgetter("tables"), workers, **options):
        if not found:
            note(f"{path}: no tables")
        for number, table in enumerate(found, 1):
            text = table.to_csv(delimiter) if kind == "csv" else _table_json(table, path, number)
            if not folder:
                emit(separator + text)
                separator = "\r\n" if kind == "csv" else ""
                continue
            target = output_path(folder, stems[path], f"-table{number}.{kind}")
            try:
                output_files.write(target, BYTE_ORDER_MARK + text if kind == "csv" else text)
            except WriteError as error:
                report_failure(error)


def _table_json(table: Table, path: Path, number: int) -> str:
    pages = sorted({row.page for row in table.rows})
    about = {"source": str(path), "table": number, "pages": pages, "caption": table.caption}
    return json_line(about | {"rows": table.to_dicts()})


COMMANDS = [tables]

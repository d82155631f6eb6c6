"""The `tables` command."""

import re
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from pincite.cli import main
from pincite.cli.csv_files import BYTE_ORDER_MARK, delimiter_option
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.messages import note
from pincite.cli.options import (
    GivenPaths,
    flag,
    load_options,
    paths_argument,
)
from pincite.cli.output_files import (
    OutputFiles,
    check_folder,
    folder_option,
    output_path,
    output_stems,
    overwrite_option,
)
from pincite.cli.outputs import emit
from pincite.loader.export.escaping import json_line
from pincite.loader.model.elements import Table


@main.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(["csv", "json"]), default="csv", show_default=True)
@flag("--charts", help='Give the values of charts instead. An estimate starts with "≈".')
@flag("--numbers", help='Give -644 for "(644)", and no value for a dash.')
@flag("--parents", help='Start a label with its parent rows: "Revenue > Product".')
@click.option(
    "--heading", metavar="TEXT", help="Only tables with TEXT in their title or headings, in any case."
)
@folder_option(help="Write each table into this folder, as NAME-table1.csv and so on.")
@overwrite_option
@delimiter_option
@load_options
def tables(
    paths: GivenPaths,
    kind: str,
    charts: bool,
    numbers: bool,
    parents: bool,
    heading: str | None,
    folder: Path | None,
    delimiter: str,
    **options: Any,
) -> None:
    """Extract tables as CSV or JSON."""
    if folder:
        check_folder(folder, "to get all tables in one file, leave out -o and redirect the output")
    files = found_pdfs(paths)
    stems, output_files = output_stems(paths, files), OutputFiles(files)
    separator, name = "", "chart" if charts else "table"
    for path, found in converted(files, attrgetter(f"{name}s"), **options):
        chosen = _numbered(found, heading or "")
        if not chosen:
            note(f'{path}: no {name}s under "{heading}"' if heading else f"{path}: no {name}s")
        for number, table in chosen:
            if kind == "csv":
                text = table.to_csv(delimiter, numbers=numbers, parents=parents)
            else:
                text = _table_json(table, path, number, numbers=numbers, parents=parents)
            if not folder:
                emit(separator + text)
                separator = "\r\n" if kind == "csv" else ""
                continue
            target = output_path(folder, stems[path], f"-{name}{number}.{kind}")
            output_files.write(target, BYTE_ORDER_MARK + text if kind == "csv" else text)


def _numbered(tables: list[Table], heading: str) -> list[tuple[int, Table]]:
    """The tables under the heading, each with its number among all.

    A sentence that leads into a table may name another in passing, so it counts only if nothing else does.
    """
    # From the start of a word, so that "balance sheet" does not pick "Off-Balance Sheet Arrangements".
    wanted = re.compile(r"(?i)(?<![a-z-])" + re.escape(" ".join(heading.split())))
    numbered = list(enumerate(tables, 1))
    in_title = [(number, table) for number, table in numbered if wanted.search(table.title)]
    by_name = [(number, table) for number, table in numbered if any(map(wanted.search, _names(table)))]
    return by_name or in_title


def _names(table: Table) -> list[str]:
    is_sentence = table.title.endswith((":", "."))
    return [*table.headings, table.caption if is_sentence else table.title]


def _table_json(table: Table, path: Path, number: int, *, numbers: bool, parents: bool) -> str:
    return json_line(
        {
            "source": str(path),
            table.type: number,
            "pages": sorted({row.page for row in table.rows}),
            "caption": table.caption,
            "title": table.title,
            "unit": table.unit,
            "headings": table.headings,
            "rows": table.to_dicts(numbers=numbers, parents=parents),
            "parents": [row.parents for row in table.rows[table.first_data_row :]],
        }
    )

"""The `forms` command."""

from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import click

from pincite.cli import main
from pincite.cli.csv_files import BYTE_ORDER_MARK, delimiter_option
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.messages import note
from pincite.cli.options import (
    OUTPUT_FILE,
    GivenPaths,
    flag,
    hidden_text_option,
    password_option,
    paths_argument,
    workers_option,
)
from pincite.cli.output_files import OutputFiles, output_path, overwrite_option
from pincite.cli.outputs import aligned, emit
from pincite.forms.table import FormTable, Naming, tabulate
from pincite.loader.document import Document, whole
from pincite.loader.export.escaping import json_line
from pincite.loader.model.errors import LoadError
from pincite.loader.model.records import value_text
from pincite.loader.model.report import OCR_IS_OFF

_SPREADSHEETS = "xlsx", "xls", "ods", "numbers"
_JSON_FORMATS = "json", "jsonl", "ndjson"
_LONGEST_SAMPLE = 60  # characters


@main.command()
@paths_argument
@click.option(
    "--format", "kind", type=click.Choice(["csv", "jsonl"]), help="[default: by -o's suffix, else csv]"
)
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write to this file.")
@overwrite_option
@delimiter_option
@click.option("--db", metavar="URL", help="Write to the database at this SQLAlchemy URL.")
@click.option("--table", default="forms", show_default=True, help="The table in the database.")
@click.option("--names", type=click.Choice(get_args(Naming)), default="label", show_default=True)
@click.option(
    "--column", "picks", metavar="COLUMN[=NEW]", multiple=True, help="Pick a column, and rename it."
)
@flag("--list", "is_listing", help="Show each column, its field and a sample value.")
@click.option(
    "--rejects",
    type=OUTPUT_FILE,
    help="Where files that fail are listed.  [default: -o's stem or `forms`, then .rejects.csv]",
)
@hidden_text_option(help="Also give the values of password fields and hidden ones.")
@password_option
@workers_option
def forms(
    paths: GivenPaths,
    kind: str | None,
    output: Path | None,
    delimiter: str,
    db: str | None,
    table: str,
    names: Naming,
    picks: tuple[str, ...],
    is_listing: bool,
    rejects: Path | None,
    hidden_text: bool,
    **options: Any,
) -> None:
    """Turn filled forms into one table: a row a PDF, a column a field."""
    kind = _checked_format(kind, output)
    if db and "://" not in db:
        raise click.UsageError("--db takes a URL, such as sqlite:///forms.db")
    if output and rejects and output.resolve() == rejects.resolve():
        raise click.UsageError("-o and --rejects name the same file")
    files = found_pdfs(paths)
    failures: list[LoadError] = []
    results = converted(files, whole, rejects=failures, ignored_cause=OCR_IS_OFF, ocr="off", **options)
    found = tabulate(map(_noted, results), names, hidden_text=hidden_text)
    found.rejects = failures
    output_files = OutputFiles(files)
    if rejects or not is_listing:
        _write_rejects(found, output_files, rejects or _default_rejects(output), is_named=bool(rejects))
    found = _picked(found, picks)
    if is_listing:
        emit(_listing(found))
        return
    if db and found.values:
        found.to_sql(db, table)
    text = _rendered(found, kind, delimiter)
    if output:
        output_files.write(
            output,
            text if kind in _JSON_FORMATS else BYTE_ORDER_MARK + text,
            is_named=True,
            is_empty=not found.columns,
        )
    elif not db:
        emit(text)


def _noted(result: tuple[Path, Document]) -> Document:
    path, document = result
    if all(field.type == "button" for field in document.fields):
        note(f"{path}: no form fields")
    return document


def _checked_format(kind: str | None, output: Path | None) -> str:
    kind = kind or (output.suffix.lower()[1:] if output else "csv")
    if kind in _SPREADSHEETS:
        raise click.UsageError(f"cannot write .{kind} files; a spreadsheet opens .csv")
    return kind


def _picked(found: FormTable, picks: tuple[str, ...]) -> FormTable:
    new_names = {column: new for column, _, new in (pick.partition("=") for pick in picks)}
    try:
        return found.select(new_names) if picks and found.values else found
    except KeyError as error:
        raise click.UsageError(f"{error.args[0]}; --list shows them") from error


def _listing(found: FormTable) -> str:
    rows = [
        [column.name, column.field, value_text(found.sample(column))[:_LONGEST_SAMPLE]]
        for column in found.columns
    ]
    return aligned([["column", "internal name", "sample"], *rows])


def _rendered(found: FormTable, kind: str, delimiter: str) -> str:
    if kind == "json":
        return json_line(found.rows)
    if kind in _JSON_FORMATS:
        return found.to_jsonl()
    return found.to_csv("\t" if kind == "tsv" and delimiter == "," else delimiter)


def _default_rejects(output: Path | None) -> Path:
    with suppress(OSError):
        if output and not (output.is_char_device() or output.is_fifo() or output.parent == Path("/dev")):
            return output_path(output.parent, output.stem, ".rejects.csv")
    return Path("forms.rejects.csv")


def _write_rejects(found: FormTable, output_files: OutputFiles, path: Path, *, is_named: bool) -> None:
    """Lists the files that failed. If none did, an earlier run's list goes, as it would now mislead."""
    if found.rejects or is_named:
        if output_files.write(path, found.rejects_csv(), is_named=is_named) and found.rejects:
            note(f"the files that failed are listed in {path}")
    elif output_files.is_ours(path):
        with suppress(OSError):
            path.unlink()

"""The commands that take data out of PDFs: `tables`, `forms` and `region`."""

from operator import attrgetter
from pathlib import Path
from typing import Any, get_args

import click

from pincite.cli.common import (
    converted,
    documents,
    for_terminal,
    found_pdfs,
    hidden_text_option,
    json_option,
    load_options,
    note,
    password_option,
    paths_argument,
    report_failure,
    results,
    workers_option,
)
from pincite.cli.outputs import aligned, emit, folder_option, json_line, output_stems
from pincite.forms.table import Naming, tabulate
from pincite.loader.document import whole
from pincite.loader.export.files import write_file
from pincite.loader.model.errors import PinciteError
from pincite.loader.model.geometry import Box, rounded
from pincite.loader.model.records import value_text
from pincite.loader.model.report import OCR_IS_OFF
from pincite.loader.query.regions import Direction, beside

# Without this mark, Excel reads a CSV file in the computer's legacy encoding.
_BYTE_ORDER_MARK = "\ufeff"
_SPREADSHEETS = "xlsx", "xls", "ods", "numbers"


def _checked_delimiter(context: click.Context, option: click.Parameter, text: str) -> str:
    text = "\t" if text in ("tab", r"\t") else text
    if len(text) != 1 or text in '"\r\n':
        raise click.BadParameter('must be one character other than a quote, or "tab"')
    return text


def _checked_box(context: click.Context, option: click.Parameter, text: str | None) -> Box | None:
    try:
        left, bottom, right, top = map(float, (text or "0,0,0,0").split(","))
    except ValueError as error:
        raise click.BadParameter("must be four numbers, such as 72,600,300,720") from error
    return (min(left, right), min(bottom, top), max(left, right), max(bottom, top)) if text else None


delimiter_option = click.option(
    "--delimiter", default=",", callback=_checked_delimiter, help='For CSV: one character, or "tab".'
)


@click.command()
@paths_argument
@click.option("--format", "kind", type=click.Choice(["csv", "json"]), default="csv", show_default=True)
@folder_option()
@delimiter_option
@load_options
def tables(paths: tuple[Path, ...], kind: str, folder: Path | None, delimiter: str, **options: Any) -> None:
    """Extract tables as CSV or JSON."""
    files = found_pdfs(paths)
    stems = output_stems(paths, files) if folder else {}
    written = 0
    for path, found in converted(files, attrgetter("tables"), **options):
        if not found:
            note(f"{path}: no tables")
        for number, table in enumerate(found, 1):
            if kind == "csv":
                text = table.to_csv(delimiter)
            else:
                pages = sorted({row.page for row in table.rows})
                about = {"source": str(path), "table": number, "pages": pages, "caption": table.caption}
                text = json_line(about | {"rows": table.to_dicts()})
            if folder:
                write_file(
                    folder / f"{stems[path]}-table{number}.{kind}", _BYTE_ORDER_MARK * (kind == "csv") + text
                )
            else:
                emit("\r\n" * (kind == "csv" and written > 0) + text)
            written += 1


@click.command()
@paths_argument
@click.option(
    "--format", "kind", type=click.Choice(["csv", "jsonl"]), help="[default: by -o's suffix, else csv]"
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@delimiter_option
@click.option("--db", metavar="URL", help="Write to the database at this SQLAlchemy URL.")
@click.option("--table", default="forms", show_default=True, help="The table in the database.")
@click.option("--names", type=click.Choice(get_args(Naming)), default="label", show_default=True)
@click.option(
    "--column", "picks", metavar="COLUMN[=NEW]", multiple=True, help="Pick a column, and rename it."
)
@click.option("--list", "is_listing", is_flag=True, help="Show each column, its field and a sample value.")
@click.option(
    "--rejects",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where files that fail are listed.  [default: -o's stem or `forms`, then .rejects.csv]",
)
@hidden_text_option(help="Also give the values of password fields.")
@password_option
@workers_option
def forms(
    paths: tuple[Path, ...],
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
    kind = kind or (output.suffix.lower()[1:] if output else "csv")
    if kind in _SPREADSHEETS:
        raise click.UsageError(f"cannot write .{kind} files; a spreadsheet opens .csv")
    if db and "://" not in db:
        raise click.UsageError("--db takes a URL, such as sqlite:///forms.db")
    outcomes = results(found_pdfs(paths), whole, ocr="off", untold=OCR_IS_OFF, **options)
    found = tabulate((result for _, result in outcomes), names, hidden_text=hidden_text)
    for file in (file for file, values in found.values.items() if not values):
        note(f"{file}: no form fields")
    if rejects or (found.rejects and not is_listing):
        rejects = rejects or (output or Path("forms")).with_suffix(".rejects.csv")
        write_file(rejects, found.rejects_csv())
        if found.rejects:
            note(f"the files that failed are listed in {rejects}")
    try:
        found = found.select(dict(pick.partition("=")[::2] for pick in picks)) if picks else found
    except KeyError as error:
        raise click.UsageError(f"{error.args[0]}; --list shows them") from error
    if is_listing:
        rows = [
            [column.name, column.field, value_text(found.sample(column))[:60]] for column in found.columns
        ]
        emit(aligned([["column", "internal name", "sample"], *rows]))
        return
    if db:
        found.to_sql(db, table)
    is_csv = kind not in ("json", "jsonl", "ndjson")
    if is_csv:
        text = found.to_csv("\t" if kind == "tsv" and delimiter == "," else delimiter)
    else:
        text = json_line(found.rows) if kind == "json" else "".join(map(json_line, found.rows))
    if output:
        write_file(output, _BYTE_ORDER_MARK * is_csv + text)
    elif not db:
        emit(text)


@click.command()
@paths_argument
@click.option("--page", type=click.IntRange(1), help="The page.  [default: 1 for a box, any for a label]")
@click.option(
    "--box", metavar="L,B,R,T", callback=_checked_box, help="In points from the page's bottom left."
)
@click.option("--right-of", "right", metavar="LABEL")
@click.option("--left-of", "left", metavar="LABEL")
@click.option("--below", metavar="LABEL")
@click.option("--above", metavar="LABEL")
@click.option("--reach", type=click.FloatRange(0), help="Take all within so many points of the label.")
@json_option(help="A line a file, with its box, elements and tables.")
@load_options
def region(
    paths: tuple[Path, ...],
    page: int | None,
    box: Box | None,
    reach: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Print what lies inside a box, or beside a label."""
    labels = [(label, direction) for direction in get_args(Direction) if (label := options.pop(direction))]
    if len(labels) + bool(box) != 1:
        raise click.UsageError("give one of --box, --right-of, --left-of, --below and --above")
    page = page or (1 if box else None)
    options["pages"] = page or options["pages"]
    is_several = len(paths) > 1 or paths[0].is_dir()
    for path, document in documents(paths, **options):
        try:
            found = document.region(page or 1, box) if box else beside(document, *labels[0], page, reach)
        except PinciteError as error:
            report_failure(error)
            continue
        if as_json:
            record = {
                "source": str(path),
                "page": found.page,
                "bbox": rounded(found.bbox),
                "text": found.text,
            }
            record["elements"] = [{"id": e.id, "type": e.type, "text": e.text} for e in found.elements]
            record["tables"] = [table.to_dicts() for table in found.tables]
            emit(json_line(record))
        else:
            prefix = f"{for_terminal(str(path))}: " * is_several
            emit("".join(f"{prefix}{line}\n" for line in found.text.split("\n")))


COMMANDS = [tables, forms, region]

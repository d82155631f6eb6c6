"""The `region` command."""

from pathlib import Path
from typing import Unpack

import click

from pincite.cli.loading import converted, found_pdfs
from pincite.cli.messages import report_failure
from pincite.cli.options import (
    GivenPaths,
    json_option,
    load_options,
    paths_argument,
)
from pincite.cli.outputs import emit
from pincite.loader import LoadOptions
from pincite.loader.document import whole
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.model.errors import PinciteError
from pincite.loader.model.geometry import Box, rounded
from pincite.loader.query.regions import Direction, Region, beside


def _checked_box(context: click.Context, option: click.Parameter, text: str | None) -> Box | None:
    try:
        left, bottom, right, top = map(float, (text or "0,0,0,0").split(","))
    except ValueError as error:
        raise click.BadParameter("must be four numbers, such as 72,600,300,720") from error
    return Box((min(left, right), min(bottom, top), max(left, right), max(bottom, top))) if text else None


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
    paths: GivenPaths,
    page: int | None,
    box: Box | None,
    right: str | None,
    left: str | None,
    below: str | None,
    above: str | None,
    reach: float | None,
    as_json: bool,
    workers: int | None,
    **options: Unpack[LoadOptions],
) -> None:
    """Print what lies inside a box, or beside a label."""
    given: dict[Direction, str | None] = {"right": right, "left": left, "below": below, "above": above}
    labels = [(label, direction) for direction, label in given.items() if label]
    if len(labels) != (0 if box else 1):
        raise click.UsageError("give one of --box, --right-of, --left-of, --below and --above")
    page = page or (1 if box else None)
    options["pages"] = page or options["pages"]
    is_several = len(paths) > 1 or paths[0].is_dir()
    for path, document in converted(found_pdfs(paths), whole, workers, **options):
        try:
            found = document.region(page or 1, box) if box else beside(document, *labels[0], page, reach)
        except PinciteError as error:
            report_failure(error)
            continue
        if as_json:
            emit(_region_json(found, path))
        else:
            prefix = f"{for_terminal(str(path))}: " if is_several else ""
            emit("".join(f"{prefix}{line}\n" for line in found.text.split("\n")))


def _region_json(found: Region, path: Path) -> str:
    return json_line(
        {
            "source": str(path),
            "page": found.page,
            "bbox": rounded(found.bbox),
            "text": found.text,
            "elements": [{"id": one.id, "type": one.type, "text": one.text} for one in found.elements],
            "tables": [table.to_dicts() for table in found.tables],
        }
    )


COMMANDS = [region]

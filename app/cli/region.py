"""The `region` command."""

from pathlib import Path
from typing import Any

import click

from pincite.cli import main
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.messages import report_failure
from pincite.cli.options import (
    GivenPaths,
    checked,
    gathered,
    json_option,
    load_options,
    paths_argument,
)
from pincite.cli.outputs import emit
from pincite.loader.document import whole
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.model.errors import PinciteError
from pincite.loader.model.geometry import Box, rounded
from pincite.loader.query.regions import Direction, Region, beside


def _box(text: str) -> Box:
    try:
        left, bottom, right, top = map(float, text.split(","))
    except ValueError:
        raise ValueError("must be four numbers, such as 72,600,300,720") from None
    return Box((min(left, right), min(bottom, top), max(left, right), max(bottom, top)))


@main.command()
@paths_argument
@click.option("--page", type=click.IntRange(1), help="The page.  [default: 1 for a box, any for a label]")
@click.option(
    "--box", metavar="L,B,R,T", callback=checked(_box), help="In points from the page's bottom left."
)
@gathered(
    "labels",
    right=click.option("--right-of", "right", metavar="LABEL"),
    left=click.option("--left-of", "left", metavar="LABEL"),
    below=click.option("--below", metavar="LABEL"),
    above=click.option("--above", metavar="LABEL"),
)
@click.option("--reach", type=click.FloatRange(0), help="Take all within so many points of the label.")
@json_option(help="A line a file, with its box, elements and tables.")
@load_options
def region(
    paths: GivenPaths,
    page: int | None,
    box: Box | None,
    labels: dict[Direction, str],
    reach: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Print what lies inside a box, or beside a label."""
    if len(labels) != (0 if box else 1):
        raise click.UsageError("give one of --box, --right-of, --left-of, --below and --above")
    page = page or (1 if box else None)
    options["pages"] = page or options["pages"]
    is_several = len(paths) > 1 or paths[0].is_dir()
    for path, document in converted(found_pdfs(paths), whole, **options):
        try:
            if box:
                found = document.region(page or 1, box)
            else:
                ((direction, label),) = labels.items()
                found = beside(document, label, direction, page, reach)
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

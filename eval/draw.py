"""Draws a page with its elements, their types and order: `python -m eval.draw FILE PAGE -o out.png`."""

from dataclasses import replace
from pathlib import Path

import click
import pymupdf

import pincite


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.argument("page", type=click.IntRange(min=1))
@click.option("-o", "--output", type=Path, default="page.png", show_default=True)
@click.option("--dpi", default=110, show_default=True)
@click.option("--password")
def main(file: str, page: int, output: Path, dpi: int, password: str | None) -> None:
    """Draw PAGE of FILE, counted from 1, with what Pincite finds on it."""
    document = pincite.load(file, password=password)
    if page > document.page_count:
        raise click.UsageError(f"{file} has {document.page_count} pages")
    here = [element for element in document.elements if any(at.page == page for at in element.locations)]
    with pymupdf.open(
        stream=pincite.annotated_pdf(replace(document, elements=here), password=password)
    ) as pdf:
        pdf.authenticate(password or "")
        pdf[page - 1].get_pixmap(dpi=dpi).save(output)


if __name__ == "__main__":
    main()

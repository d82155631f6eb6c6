"""Draws a page with its elements, their types and order: `python -m eval.draw FILE PAGE -o out.png`."""

from pathlib import Path

import click
import pymupdf

import pincite
from pincite.loader.document import Document
from pincite.loader.elements import FURNITURE, Heading, ListBlock, Table
from pincite.loader.geometry import Box, to_top_left

COLORS = {
    "heading": "red",
    "paragraph": "blue",
    "table": "green4",
    "list": "darkorange3",
    "image": "magenta3",
}


def draw(document: Document, page: pymupdf.Page, number: int) -> None:
    """Outline the elements on page `number`, and their cells and list items more thinly."""

    def outline(bbox: Box, color: tuple[float, ...], width: float) -> pymupdf.Rect:
        shown = pymupdf.Rect(to_top_left(bbox, page.rect.width, page.rect.height))
        shape.draw_rect(shown * page.derotation_matrix)
        shape.finish(color=color, width=width)
        return shown

    shape = page.new_shape()
    here = [element for element in document.elements if any(at.page == number for at in element.locations)]
    for order, element in enumerate(here, 1):
        color = pymupdf.pdfcolor["gray40" if element.type in FURNITURE else COLORS.get(element.type, "cyan4")]
        label = f"{order} {element.type} {element.level if isinstance(element, Heading) else ''}"
        for location in (at for at in element.locations if at.page == number):
            corner = (outline(location.bbox, color, 0.9).top_left - (0, 1.5)) * page.derotation_matrix
            shape.insert_text(corner, label, fontsize=7, fontname="hebo", color=color, rotate=page.rotation)
        if isinstance(element, Table):
            for cell in (cell for row in element.rows if row.page == number for cell in row.cells):
                outline(cell.bbox, pymupdf.pdfcolor["red"] if cell.is_header else color, 0.4)
        if isinstance(element, ListBlock):
            for item in (item for item in element.items if item.page == number):
                outline(item.bbox, color, 0.3)
    shape.commit()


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
    with pymupdf.open(file) as pdf:
        pdf.authenticate(password or "")
        shown = pdf[page - 1]
        draw(document, shown, page)
        shown.get_pixmap(dpi=dpi).save(output)


if __name__ == "__main__":
    main()

"""A copy of a PDF with its elements drawn on it: coloured by type, numbered in reading order."""

from collections import defaultdict
from typing import TYPE_CHECKING

import pymupdf

from pincite.loader.export.highlight import open_unchanged
from pincite.loader.model.elements import TRAITS, Element, Heading, ListBlock, Table
from pincite.loader.model.geometry import Box, to_rect
from pincite.loader.pdf.source import Source

if TYPE_CHECKING:
    from pincite.loader.document import Document

# In points.
_LABEL_SIZE = 7
_ELEMENT_LINE, _CELL_LINE, _LIST_ITEM_LINE = 0.9, 0.4, 0.3


def annotated_pdf(
    document: "Document", source: Source | None = None, *, password: str | None = None
) -> bytes:
    """The bytes of a copy of the document's PDF, with a labelled box around each element.

    `source` is needed where the document was not loaded from a path. A locked file's copy stays locked.
    """
    by_page = defaultdict(list)
    for element in document.elements:
        for number in {location.page for location in element.locations}:
            by_page[number].append(element)
    digest = "" if source else document.digest
    with open_unchanged(source or document.file or document.source, password, digest) as pdf:
        for number, elements in by_page.items():
            _draw(pdf[number - 1], number, elements)
        return bytes(pdf.tobytes(deflate=True, encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP))


def _draw(page: pymupdf.Page, number: int, elements: list[Element]) -> None:
    height, rotation, unrotate = page.rect.height, page.rotation, page.derotation_matrix
    page.set_rotation(0)  # PyMuPDF places shapes wrongly on a page that is both rotated and cropped
    shape = page.new_shape()

    def outline(bbox: Box, color: tuple[float, ...], line_width: float) -> pymupdf.Rect:
        shown = pymupdf.Rect(to_rect(bbox, height))
        shape.draw_rect(shown * unrotate)
        shape.finish(color=color, width=line_width)
        return shown

    for order, element in enumerate(elements, 1):
        color = pymupdf.pdfcolor[TRAITS[element.type].color]
        label = f"{order} {element.type} {element.level if isinstance(element, Heading) else ''}"
        for bbox in (location.bbox for location in element.locations if location.page == number):
            shown = outline(bbox, color, _ELEMENT_LINE)
            corner = pymupdf.Point(max(shown.x0, 0), max(shown.y0 - 1.5, _LABEL_SIZE)) * unrotate
            shape.insert_text(
                corner, label, fontsize=_LABEL_SIZE, fontname="hebo", color=color, rotate=rotation
            )
        if isinstance(element, Table):
            for cell in (cell for row in element.rows if row.page == number for cell in row.cells):
                outline(cell.bbox, pymupdf.pdfcolor["red"] if cell.is_header else color, _CELL_LINE)
        if isinstance(element, ListBlock):
            for item in (item for item in element.items if item.page == number):
                outline(item.bbox, color, _LIST_ITEM_LINE)
    shape.commit()
    page.set_rotation(rotation)

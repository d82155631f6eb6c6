"""Exports pictures and drawings as PNG files."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pymupdf

from pincite.loader.export.files import write_file
from pincite.loader.model.elements import Image
from pincite.loader.model.geometry import to_rect
from pincite.loader.model.limits import EXPORTED_IMAGE_PIXELS, capped_scale
from pincite.loader.pdf.source import digest_of

if TYPE_CHECKING:
    from pincite.loader.document import Document

_DPI = 200


def export_images(
    pdf: pymupdf.Document, document: "Document", folder: Path, before_each: Callable[[], None]
) -> None:
    """Renders each image element, with its labels, into `folder`, and sets its `source` to the file.

    A name holds a hash of the picture, so documents can share a folder.
    """
    for image in document.elements:
        if isinstance(image, Image):
            before_each()
            page = pdf[image.page - 1]
            area = pymupdf.Rect(to_rect(image.bbox, page.rect.height)) & page.rect
            if not area.is_empty:
                scale = capped_scale(_DPI / 72, area.get_area(), EXPORTED_IMAGE_PIXELS)
                data = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area).tobytes("png")
                path = folder / f"page{image.page}-{digest_of(data)[:12]}.png"
                write_file(path, data)
                image.source = path.as_posix()

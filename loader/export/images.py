"""Pictures of figures, as files in a folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pymupdf

from pincite.loader.export.files import write_file
from pincite.loader.export.highlight import shown_rect, stacked_png
from pincite.loader.formats.conversion import digest_of
from pincite.loader.model.elements import PICTURE_DPI, Image
from pincite.loader.model.limits import EXPORTED_IMAGE_PIXELS
from pincite.loader.pdf.source import read_bytes

if TYPE_CHECKING:
    from pincite.loader.document import Document


def export_images(
    pdf: pymupdf.Document, document: "Document", folder: Path, before_each: Callable[[], None]
) -> None:
    """Renders each image element, with its labels, into `folder`, and sets its `source` to the file.

    A name holds a hash of the picture, so documents can share a folder. A file of that name is never
    replaced: it is either the same picture, or one that the user has edited.
    """
    for image in document.elements:
        if isinstance(image, Image):
            before_each()
            if picture := exported_png(pdf, image):
                path = folder / f"page{image.page}-{_name_hash(picture)}.png"
                if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on a name that is too long)
                    write_file(path, picture)
                image.source = path.as_posix()


def exported_png(pdf: pymupdf.Document, image: Image) -> bytes:
    """Empty for an image that lies off its page."""
    page = pdf[image.page - 1]
    area = shown_rect(page, image.bbox) & page.rect
    return b"" if area.is_empty else stacked_png([(page, area)], PICTURE_DPI, EXPORTED_IMAGE_PIXELS)


def is_edited(exported: Path) -> bool:
    return not exported.stem.endswith(_name_hash(read_bytes(exported)))


def _name_hash(picture: bytes) -> str:
    return digest_of(picture)[:12]

"""Pictures of elements: on demand, as files in a folder, and for a function that describes figures."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pymupdf
from more_itertools import chunked

from pincite.loader.export.files import write_file
from pincite.loader.export.highlight import boxes_png, open_unchanged, regions_png
from pincite.loader.model.elements import PICTURE_DPI, Image
from pincite.loader.model.geometry import Location, to_rect
from pincite.loader.model.limits import EXPORTED_IMAGE_PIXELS, capped_scale
from pincite.loader.pdf.source import PathLike, Source, digest_of
from pincite.loader.text.cleaning import clean

if TYPE_CHECKING:
    from pincite.loader.document import Document

DescribeFigure = Callable[[bytes, str], str | None]  # from a figure as PNG and its caption, which may be ""

_SMALLEST_DESCRIBED = 40  # points; a smaller picture with no caption is an icon or a logo
_PICTURES_AT_ONCE = 16


@dataclass(slots=True, frozen=True)
class PdfRenderer:
    """The `Renderer` of the PDF at `file`."""

    file: str
    digest: str

    def __call__(
        self,
        locations: list[Location],
        path: PathLike | None,
        source: Source | None,
        dpi: float,
        password: str | None,
    ) -> bytes:
        return regions_png(
            self.file if source is None else source, locations, path, dpi, password, self.digest
        )


def describe_figures(
    document: "Document", source: Source, password: str | None, describe: DescribeFigure
) -> "Document":
    """Sets each figure's `description`. A picture that recurs, with the same caption, is described once."""
    known: dict[tuple[str, str], str] = {}
    figures = [
        element
        for element in document.elements
        if isinstance(element, Image) and _is_worth_describing(element)
    ]
    # `describe` is slow and may load PDFs itself, so it runs while the file is closed.
    for batch in chunked(figures, _PICTURES_AT_ONCE):
        with open_unchanged(source, password, document.digest) as pdf:
            pictures = [boxes_png(pdf, [Location(one.page, one.bbox)], PICTURE_DPI) for one in batch]
        for figure, picture in zip(batch, pictures, strict=True):
            if (key := (digest_of(picture), figure.caption)) not in known:
                known[key] = " ".join(clean(describe(picture, figure.caption) or "").split())
            figure.description = known[key]
    return document


def _is_worth_describing(image: Image) -> bool:
    left, bottom, right, top = image.bbox
    return min(right - left, top - bottom) >= (1 if image.caption else _SMALLEST_DESCRIBED)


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
                scale = capped_scale(PICTURE_DPI / 72, area.get_area(), EXPORTED_IMAGE_PIXELS)
                data = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area).tobytes("png")
                path = folder / f"page{image.page}-{digest_of(data)[:12]}.png"
                write_file(path, data)
                image.source = path.as_posix()

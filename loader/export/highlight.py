"""Boxes marked on their pages: as highlight annotations in a copy of the PDF, or as a picture of those."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pymupdf

from pincite.loader.export.files import write_file
from pincite.loader.formats.conversion import has_digest
from pincite.loader.model.errors import ChangedFileError, PageRangeError, UnreadableFileError, WriteError
from pincite.loader.model.geometry import Box, Location, to_rect, union
from pincite.loader.model.limits import HIGHLIGHT_PIXELS, capped_scale
from pincite.loader.pdf.source import PathLike, Source, name_of, open_pdf, read_bytes

DEFAULT_DPI = 144
_HIGHLIGHT_COLOR = 1, 0.925, 0.54
_CROP_MARGIN = 30  # points kept above and below the boxes of a cropped page
_PADDING = -2, -2, 2, 2  # points around an element, for its outermost strokes
_GAP, _GAP_GREY = 6, 200  # between pages, in points
_AFTER_FILL_COLOR = re.compile(rb"(?s)(?<= rg\n).*")  # in an appearance stream: the path that is filled


def highlight_pdf(
    source: Source,
    locations: Iterable[Location],
    path: PathLike | None = None,
    *,
    password: str | None = None,
    digest: str = "",
) -> bytes:
    """A copy of the PDF with a highlight annotation on each page of `locations`, also written to `path`.

    With a `digest`, a file that has another SHA-256 is refused. A locked file's copy stays locked.
    """
    with _open_highlighted(source, locations, password, digest) as (pdf, _):
        copy = bytes(pdf.tobytes(encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP))
    return _saved(copy, path, source)


def highlight_png(
    source: Source,
    locations: Iterable[Location],
    path: PathLike | None = None,
    *,
    crop: bool = False,
    dpi: float = DEFAULT_DPI,
    password: str | None = None,
    digest: str = "",
) -> bytes:
    """A PNG of the pages of `locations`, highlighted and one below the other, also written to `path`.

    `crop` keeps only the highlighted strip of each page. `digest` is checked as by `highlight_pdf`.
    """
    with _open_highlighted(source, locations, password, digest) as (pdf, boxes):
        if not boxes:
            raise ValueError("there are no locations to draw")
        pages = [pdf[number - 1] for number in sorted(boxes)]
        parts = [(page, _crop_area(page, boxes[page.number + 1]) if crop else page.rect) for page in pages]
        picture = stacked_png(parts, dpi)
    return _saved(picture, path, source)


class Highlights:
    """The methods of a chunk or a citation that mark its `locations` in its own PDF."""

    __slots__ = ()
    source: str
    file: str
    digest: str
    locations: list[Location]

    def highlight_png(
        self,
        path: PathLike | None = None,
        *,
        source: Source | None = None,
        crop: bool = False,
        dpi: float = DEFAULT_DPI,
        password: str | None = None,
    ) -> bytes:
        """A PNG of its pages with its boxes marked, also written to `path`. See `pincite.highlight_png`.

        `source` is the PDF, if it has moved or was never a file.
        """
        pdf = source or self.file or self.source
        return highlight_png(
            pdf, self.locations, path, crop=crop, dpi=dpi, password=password, digest=self.digest
        )

    def highlight_pdf(
        self,
        path: PathLike | None = None,
        *,
        source: Source | None = None,
        password: str | None = None,
    ) -> bytes:
        """A copy of its PDF with its boxes marked, also written to `path`. See `highlight_png`."""
        pdf = source or self.file or self.source
        return highlight_pdf(pdf, self.locations, path, password=password, digest=self.digest)


def page_png(page: pymupdf.Page, width: float) -> bytes:
    """A PNG of the page as displayed, `width` pixels wide. Call it inside `open_pdf`, for its lock."""
    return stacked_png([(page, page.rect)], 72 * width / page.rect.width)


def regions_png(
    file: str,
    digest: str,
    locations: Sequence[Location],
    path: PathLike | None,
    source: Source | None,
    dpi: float,
    password: str | None,
) -> bytes:
    """With its first two arguments, the `Renderer` of the PDF at `file`."""
    source = source or file
    with open_unchanged(source, password, digest) as pdf:
        return _saved(boxes_png(pdf, locations, dpi), path, source)


def boxes_png(pdf: pymupdf.Document, locations: Sequence[Location], dpi: float) -> bytes:
    """A PNG of just those boxes, unmarked and one below the other."""
    parts = []
    for location in locations:
        page = pdf[location.page - 1]
        parts.append((page, (shown_rect(page, location.bbox) + _PADDING) & page.rect))
    return stacked_png(parts, dpi)


def shown_rect(page: pymupdf.Page, box: Box) -> pymupdf.Rect:
    """The box as PyMuPDF has it on the page as displayed."""
    return pymupdf.Rect(to_rect(box, page.rect.height))


@contextmanager
def open_unchanged(source: Source, password: str | None, digest: str) -> Iterator[pymupdf.Document]:
    """The PDF that a document was read from, if it still has that `digest`."""
    if source == name_of(b""):
        raise UnreadableFileError(name_of(b""), "not loaded from a path; pass the same PDF as `source`")
    name, data = name_of(source), read_bytes(source)
    if not has_digest(data, digest):
        raise ChangedFileError(name, "changed since it was read, so its lines may have moved; read it again")
    with open_pdf(data, name, password) as file:
        yield file.pdf


@contextmanager
def _open_highlighted(
    source: Source, locations: Iterable[Location], password: str | None, digest: str
) -> Iterator[tuple[pymupdf.Document, dict[int, list[Box]]]]:
    """The open PDF with its highlights added, and their boxes by page."""
    boxes = defaultdict(list)
    for location in dict.fromkeys(locations):
        boxes[location.page].append(location.bbox)
    with open_unchanged(source, password, digest) as pdf:
        for number, here in boxes.items():
            if not 1 <= number <= pdf.page_count:
                raise PageRangeError(name_of(source), f"has no page {number}")
            _annotate(pdf[number - 1], here)
        yield pdf, boxes


def _annotate(page: pymupdf.Page, boxes: list[Box]) -> None:
    annotation = page.add_highlight_annot(
        [shown_rect(page, box).quad * page.derotation_matrix for box in boxes]
    )
    annotation.set_colors(stroke=_HIGHLIGHT_COLOR)
    annotation.set_info(title="Pincite")
    annotation.update()
    _square_the_ends(page.parent, annotation)


def _square_the_ends(pdf: pymupdf.Document, annotation: pymupdf.Annot) -> None:
    """MuPDF rounds a highlight's ends by its height, so one over many lines bulges into the next column."""
    numbers = pdf.xref_get_key(annotation.xref, "QuadPoints")[1].strip("[]").split()
    outline = "{0} {1} m {2} {3} l {6} {7} l {4} {5} l h\n"
    path = "".join(outline.format(*numbers[start : start + 8]) for start in range(0, len(numbers), 8))
    appearance = int(pdf.xref_get_key(annotation.xref, "AP/N")[1].split()[0])
    pdf.update_stream(
        appearance, _AFTER_FILL_COLOR.sub(f"{path}f\n".encode(), pdf.xref_stream(appearance), 1)
    )


def _crop_area(page: pymupdf.Page, boxes: list[Box]) -> pymupdf.Rect:
    shown = shown_rect(page, union(boxes))
    strip = pymupdf.Rect(0, shown.y0 - _CROP_MARGIN, page.rect.width, shown.y1 + _CROP_MARGIN) & page.rect
    return pymupdf.Rect(page.rect if strip.is_empty else strip)


def stacked_png(
    parts: Sequence[tuple[pymupdf.Page, pymupdf.Rect]], dpi: float, most_pixels: int = HIGHLIGHT_PIXELS
) -> bytes:
    """A PNG of these areas of their pages, one below the other."""
    if dpi <= 0:
        raise ValueError(f"dpi is {dpi}; it must be above 0")
    area = max(clip.width for _, clip in parts) * sum(clip.height + _GAP for _, clip in parts)
    scale = capped_scale(dpi / 72, area, most_pixels)
    pictures = [page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=clip) for page, clip in parts]
    whole, gap = pictures[0], round(_GAP * scale)
    if len(pictures) > 1:
        size = max(one.width for one in pictures), sum(one.height + gap for one in pictures) - gap
        whole = pymupdf.Pixmap(pymupdf.csRGB, (0, 0, *size))
        whole.clear_with(_GAP_GREY)
        top = 0
        for picture in pictures:
            picture.set_origin(0, top)
            whole.copy(picture, picture.irect)
            top += picture.height + gap
    return bytes(whole.tobytes("png"))


def _saved(content: bytes, path: PathLike | None, source: Source) -> bytes:
    if path is not None:
        with suppress(OSError):
            if Path(path).samefile(name_of(source)):
                raise WriteError(f"{os.fspath(path)}: is the PDF itself; choose another name for the copy")
        write_file(Path(path), content)
    return content

"""One page as a picture that every client accepts. Some refuse over 2,000 pixels a side, or 1 MB."""

import base64
import io

from PIL import Image

from pincite.loader.export.highlight import highlight_png, page_png
from pincite.loader.model.geometry import Location
from pincite.loader.pdf.source import open_pdf

_LONGEST_SIDE = 1500  # pixels; models scale a larger picture down
_MOST_BYTES = 700_000  # which base64 makes a third longer
_JPEG_QUALITIES = 80, 50, 20


def page_picture(
    pdf: bytes, name: str, number: int, marked: list[Location], password: str | None
) -> tuple[str, str]:
    """The page with the `marked` boxes highlighted, in base64; and its type, which is JPEG for a scan."""
    with open_pdf(pdf, name, password) as opened:
        page = opened.pdf[number - 1]
        scale = _LONGEST_SIDE / max(page.rect.width, page.rect.height)
        png = b"" if marked else page_png(page, scale * page.rect.width)
    png = png or highlight_png(pdf, marked, dpi=72 * scale, password=password)
    data, kind = png, "image/png"
    for quality in _JPEG_QUALITIES:
        if len(data) > _MOST_BYTES:
            Image.open(io.BytesIO(png)).save(jpeg := io.BytesIO(), "JPEG", quality=quality)
            data, kind = jpeg.getvalue(), "image/jpeg"
    return base64.b64encode(data).decode(), kind

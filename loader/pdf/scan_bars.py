"""Finds the black bars that are part of a scanned picture."""

import re

from PIL import Image

from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import Span
from pincite.loader.pdf.rendering import DARK, PagePicture

_SHORTEST_BAR = 0.8  # line heights; no letter has a stroke this wide
# The share of a line's height that is black. A bar may lie a little off the line, and have a label on it.
_SOLID, _LABELLED = 0.5, 0.2
_KINDS = bytes(2 if tone > 255 * _SOLID else 1 if tone > 255 * _LABELLED else 0 for tone in range(256))
_INKED = re.compile(b"[\1\2]+")


def black_bars(picture: PagePicture, spans: list[Span], slant: float = 0) -> list[Rect]:
    """Those that lie in line with any of the spans, on the page as levelled by `slant` degrees."""
    black = picture.displayed.convert("L").rotate(slant).point(lambda tone: 255 if tone < DARK else 0)
    page, bars = picture.area, []
    for top, bottom in {(round(span.y0), round(span.y1)) for span in spans if span.rotation % 2 == 0}:
        row = picture.part(page._replace(y0=top, y1=bottom), black)
        bars += [Rect(left, top, right, bottom) for left, right in _bars_along(row, picture.scale)]
    for left, right in {(round(span.x0), round(span.x1)) for span in spans if span.rotation % 2}:
        row = picture.part(page._replace(x0=left, x1=right), black).transpose(Image.Transpose.TRANSPOSE)
        bars += [Rect(left, top, right, bottom) for top, bottom in _bars_along(row, picture.scale)]
    found = Nearby(sorted(bars))  # words at slightly different heights find the same bar
    return [bar for bar in sorted(bars) if found.inside(bar)[0] == bar]


def _bars_along(row: Image.Image, scale: float) -> list[tuple[float, float]]:
    """Where each starts and ends, in points. Black that reaches the edge is the scanner's lid."""
    kinds = row.reduce((1, row.height)).tobytes().translate(_KINDS)
    solid = b"\2" * round(_SHORTEST_BAR * row.height)
    return [
        (run.start() / scale, run.end() / scale)
        for run in _INKED.finditer(kinds)
        if solid in run[0] and run.start() > 0 and run.end() < len(kinds)
    ]

"""What a picture shows, judged in milliseconds: lines of text, their direction and slant, and rules."""

import math
import re
from dataclasses import dataclass, replace

import pymupdf
from PIL import Image, ImageChops, ImageFilter, ImageStat

from pincite.loader.model.geometry import Rect
from pincite.loader.model.limits import OCR_PIXELS, OCR_SIDE_PIXELS, capped_scale

_EDGE = [0] * 40 + [255] * 216  # a step of 40 tones between neighbours
_TALLEST_ROW = 24  # pixels
_STRIP = 48  # pixels; narrow enough for a slanted line to stay level within it
# A row of a strip is quiet with at most two edges, as where rules cross it, and busy with seven or more.
_QUIET, _BUSY = 14, 36
_BUSYNESS = b"q" * _QUIET + b"m" * (_BUSY - _QUIET) + b"B" * (256 - _BUSY)
_LINE = re.compile(rb"(?<=q)m{0,8}B[mB]{1,30}Bm{0,8}(?=q)")
# Pieces, share and purity that together mean text: a few clean lines, small tables, a listing, a large table.
_DENSE = (15, 0, 0.8), (25, 0.16, 0.68), (25, 0.195, 0.5), (120, 0.16, 0.6), (100, 0.195, 0.1)


@dataclass(slots=True, frozen=True)
class Writing:
    """The lines of text that a picture seems to show."""

    pieces: int  # stretches of a line, each a word or two long
    share: float  # of the picture's area that they cover
    purity: float  # the share of all its edges that are in them, less those that look like lines crosswise
    is_sideways: bool
    breadth: float = 1.0  # the share of the picture's width in which there are pieces
    in_rows: float = 1.0  # the share of its corners that lie in rows with clear space between

    @property
    def is_likely(self) -> bool:
        """Enough to try OCR on a page that has nothing else to read."""
        return (self.pieces >= 3 and self.purity > 0.3) or self.pieces >= 60

    @property
    def is_plain(self) -> bool:
        """So like text that it counts as unread if OCR fails, where a photograph would not."""
        return self.pieces >= 3 and self.purity > 0.5

    @property
    def is_few_lines(self) -> bool:
        """Such as an address. A logo's name has fewer pieces."""
        return self.pieces >= 8 and self.share > 0.12 and self.purity > 0.4 and not self.is_sideways

    @property
    def is_dense(self) -> bool:
        """Prose, code or a table, rather than the labels of a chart."""
        if self.is_sideways:
            return self.pieces >= 100 and self.share > 0.16 and self.purity > 0.6
        is_chart = self.breadth < 0.5 and self.share < 0.16  # with a legend at its side
        is_diagram = self.in_rows < 0.8 and self.purity < 0.8  # lines run between its labels
        return not (is_chart or is_diagram) and any(
            self.pieces >= n and self.share > share and self.purity > purity for n, share, purity in _DENSE
        )


def render(page: pymupdf.Page, rect: Rect, scale: float) -> tuple[Image.Image, float]:
    """A grey picture of a part of the page, and its pixels to a point, which are fewer on a huge page."""
    area = pymupdf.Rect(rect)
    scale = min(
        capped_scale(scale, area.get_area(), OCR_PIXELS), OCR_SIDE_PIXELS / max(area.width, area.height, 1)
    )
    pixels = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area, colorspace=pymupdf.csGRAY)
    return Image.frombytes("L", (pixels.width, pixels.height), pixels.samples), scale


def page_scale(page: pymupdf.Page) -> float:
    """Some scanners give a page a point for each pixel. Its text is then as large, so it is seen smaller."""
    return float(min(1.0, 850 / min(page.rect.width, page.rect.height)))


def edges_of(picture: Image.Image) -> Image.Image:
    """White where the tone steps from left to right."""
    return ImageChops.difference(picture, ImageChops.offset(picture, 1, 0)).point(_EDGE)


def find_writing(picture: Image.Image, known: list[Rect]) -> Writing:
    """Text is bands that are full of edges, with quiet rows between them. Photographs have few of those.

    What lies in the `known` rectangles is passed over.
    """
    level = _writing(picture, known, is_sideways=False)
    turned = picture.transpose(Image.Transpose.TRANSPOSE)
    sideways = _writing(turned, [Rect(b, a, d, c) for a, b, c, d in known], is_sideways=True)
    is_turned = sideways.purity > 1.5 * level.purity
    best, other = (sideways, level) if is_turned else (level, sideways)
    best = replace(best, purity=best.purity - other.purity / 2)
    return replace(best, in_rows=_share_in_rows(picture)) if best.is_dense else best


def _writing(picture: Image.Image, known: list[Rect], *, is_sideways: bool) -> Writing:
    edges = edges_of(picture)
    for rect in known:
        edges.paste(0, pixel_box(rect, 2))
    strips = edges.reduce((_STRIP, 1)).transpose(Image.Transpose.TRANSPOSE)
    counts = strips.tobytes()
    bands: list[bytes] = []
    filled = 0
    for start in range(0, len(counts), strips.width):
        rows = b"\0" + counts[start : start + strips.width] + b"\0"
        found = [rows[band.start() : band.end()] for band in _LINE.finditer(rows.translate(_BUSYNESS))]
        bands += found
        filled += bool(found)
    inside = b"".join(bands)
    purity = sum(inside) / max(sum(counts.translate(None, bytes(range(_QUIET)))), 1)
    return Writing(
        len(bands), len(inside) / max(len(counts), 1), purity, is_sideways, filled / max(strips.height, 1)
    )


def _share_in_rows(picture: Image.Image) -> float:
    """Rules have no corners, so the rows of a table are as clear of each other as those of prose."""
    steps_down = ImageChops.difference(picture, ImageChops.offset(picture, 0, 1)).point(_EDGE)
    corners = ImageChops.darker(edges_of(picture), steps_down)
    runs = corners.reduce((2 * _STRIP, 1)).transpose(Image.Transpose.TRANSPOSE).tobytes().split(b"\0")
    return sum(sum(run) for run in runs if len(run) <= _TALLEST_ROW) / max(sum(map(sum, runs)), 1)


def in_pixels(rect: Rect, area: Rect, scale: float) -> Rect:
    """Where a rectangle of the page lies in a picture of the area."""
    x, y = area[:2]
    return Rect((rect[0] - x) * scale, (rect[1] - y) * scale, (rect[2] - x) * scale, (rect[3] - y) * scale)


def pixel_box(rect: Rect, margin: float = 0) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = rect
    return int(x0 - margin), int(y0 - margin), math.ceil(x1 + margin), math.ceil(y1 + margin)


def dark_on_light(picture: Image.Image) -> tuple[Image.Image, int]:
    """The picture, inverted if it is mostly dark, and the tone of its paper."""
    paper = int(ImageStat.Stat(picture).median[0])
    return (picture, paper) if paper > 100 else (ImageChops.invert(picture), 255 - paper)


def slant_of(picture: Image.Image) -> float:
    """By how many degrees to turn a scan anticlockwise so that its lines are level."""
    small = edges_of(picture.reduce(max(picture.width // 600, 1)))

    def sharpness(angle: float) -> float:
        rows = small.rotate(angle).resize((1, small.height), Image.Resampling.BOX).tobytes()
        return sum((row - above) ** 2 for above, row in zip(rows, rows[2:], strict=False))

    rough = max((step / 2 for step in range(-8, 9)), key=sharpness)
    best = max((rough + step / 10 for step in range(-4, 5)), key=sharpness)
    return best if abs(best) > 0.15 and sharpness(best) > 1.15 * sharpness(0) else 0.0


def lighten_bands(picture: Image.Image, scale: float) -> None:
    """Inverts the dark bands and panels, such as a table's header, that light text is printed on."""
    step = 2
    dark = picture.reduce(step).point(lambda tone: 255 if tone < 120 else 0)
    mostly_dark = dark.filter(ImageFilter.BoxBlur(3 * scale)).point(lambda share: 255 if share > 128 else 0)
    for rect in _long_runs(mostly_dark, 40 * scale / step, math.inf):
        box = pixel_box(Rect(step * rect[0], step * rect[1], step * rect[2], step * rect[3]))
        band = picture.crop(box)
        if band.height > 8 * scale and (ground := ImageStat.Stat(band).median[0]) < 120:
            picture.paste(
                band.point([min(255 * (255 - tone) // (255 - ground), 255) for tone in range(256)]), box
            )


def lift_rules(picture: Image.Image, paper: int, scale: float) -> list[Rect]:
    """The long thin lines, which are then rubbed out, as they confuse OCR."""
    dark = picture.point(lambda tone: 255 if tone < paper - 60 else 0)
    across = _long_runs(dark, 40 * scale, 3 * scale)
    down = _long_runs(dark.transpose(Image.Transpose.TRANSPOSE), 24 * scale, 2 * scale)
    rules = across + [Rect(y0, x0, y1, x1) for x0, y0, x1, y1 in down]
    for rule in rules:
        picture.paste(paper, pixel_box(rule, 2))
    return rules


def _long_runs(dark: Image.Image, shortest: float, thickest: float) -> list[Rect]:
    # Pairs of rows are taken together, so that a line still counts where it steps from one to the next.
    wide = ImageChops.lighter(dark, ImageChops.offset(dark, 0, -1)).tobytes()
    run = re.compile(b"\xff" * int(shortest) + b"+")
    found: list[Rect] = []
    growing: list[Rect] = []
    for y in range(dark.height + 1):
        start = y * dark.width
        grown: list[Rect] = []
        for match in run.finditer(wide, start, start + dark.width):
            x0, x1 = match.start() - start, match.end() - start
            above = [rect for rect in growing if rect[0] < x1 and x0 < rect[2]]
            growing = [rect for rect in growing if rect not in above]
            lefts, tops, rights, _ = zip((x0, y, x1, y), *above, strict=True)
            grown.append(Rect(min(lefts), min(tops), max(rights), y + 1.0))
        found += [rect for rect in growing if rect[3] - rect[1] <= thickest + 2]
        growing = grown
    return found


def stroke_width(picture: Image.Image, rect: Rect, paper: int) -> float:
    """The mean width of the dark runs in the rectangle, in pixels."""
    rows = (
        picture.crop(pixel_box(rect, 1)).tobytes().translate(bytes(tone < 0.6 * paper for tone in range(256)))
    )
    return rows.count(1) / max(rows.count(b"\0\1"), 1)

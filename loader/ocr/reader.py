"""Reads a part of a page by OCR, into the same spans, shapes and pictures as any other reader."""

import math
import re
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median

import cv2
import numpy as np
import pymupdf

from pincite.loader.model.frames import height_of, is_inside, reading_frame, rows_of, width_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.limits import OCR_PIXELS, capped_scale
from pincite.loader.model.page_content import ASCENT, DESCENT, DOUBTFUL, Shape, Span, Style, Word
from pincite.loader.ocr import ppocr, tesseract
from pincite.loader.ocr.finding import ReadLine, direction_of, find_strips, read_strips
from pincite.loader.ocr.graphics import EM, find_graphics
from pincite.loader.ocr.languages import is_built_in
from pincite.loader.ocr.lettering import SetLine, measured, styles_of, usual_size
from pincite.loader.ocr.strips import Engine, Pixels, Strip

# Pixels for a whole page. Its size in points says nothing: a photograph may have one for each pixel.
_PAGE_PIXELS = 4_400_000  # where no picture sets the resolution
_FIRST_LOOK_PIXELS = 800_000
# Confidences.
_NOISE = 0.5  # of a line that is left out
_CLEAR = 0.75  # of a line that is legible
_CERTAIN = 0.99
_SURE_NUMBER = 0.8  # on real scans, about half the numbers below it are wrong
_SPECK = 0.55  # of the usual type's size; a smaller mark, such as a ditto, is read as anything
_PROSE = re.compile(r"[a-z]( [a-z]+){2}")
_WORD_GAP = 0.3  # font sizes between the ink of two words, in most type
_MARK_REACH = 3  # font sizes from a bullet or a check box to its text


@dataclass(slots=True)
class Reading:
    """With a `slant`, all is where it would be if the page were turned that far about its centre."""

    spans: list[Span] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    pictures: list[Rect] = field(default_factory=list)
    slant: float = 0.0
    noise: str = ""  # what was read from specks and drawings
    amount: float = 0.0  # how much writing there is, in line heights of length
    legible: float = 0.0  # the share of it that was read with confidence


def read_area(page: pymupdf.Page, area: Rect, known: list[Rect], language: str) -> Reading:
    """The text in the area, less what lies in the `known` rectangles. Only a whole page is levelled."""
    picture, scale = _picture(page, area, known)
    engine: Engine = (
        ppocr.read_lines if is_built_in(language) else partial(tesseract.read_lines, language=language)
    )
    strips = find_strips(picture, math.sqrt(_FIRST_LOOK_PIXELS / page.rect.get_area()) / scale)
    angle = direction_of(strips, picture, engine)
    read = read_strips(strips, angle, picture, engine)
    amount = _length(read)
    reading = Reading(
        slant=angle - 90 * round(angle / 90) if area_of(area) > 0.99 * page.rect.get_area() else 0.0,
        noise=" ".join(word.text for line in read if line.confidence < _NOISE for word in line.words),
        amount=amount,
        legible=_length([line for line in read if line.confidence > _CLEAR]) / (amount or 1),
    )
    lines = [measured(*line) for line in read if line.confidence >= _NOISE]
    if not lines:
        return reading
    usual = usual_size(lines)
    return _laid_out(reading, [line for line in lines if not _is_speck(line, usual)], picture, area, scale)


def _is_speck(line: SetLine, usual_size: float) -> bool:
    is_small = not line.strip.is_long and line.true_size < _SPECK * usual_size
    return is_small and line.words[0].confidence < _CERTAIN


def _length(lines: list[ReadLine]) -> float:
    return sum(line.strip.length / line.strip.height for line in lines if line.strip.is_long)


def _picture(page: pymupdf.Page, area: Rect, known: list[Rect]) -> tuple[Pixels, float]:
    """The area in colour, and its pixels to a point. A scan keeps its own, as MuPDF enlarges roughly."""
    scale = math.sqrt(_PAGE_PIXELS / page.rect.get_area())
    own = [
        math.sqrt(image["width"] * image["height"] / area_of(image["bbox"]))
        for image in page.get_image_info()
        if (pymupdf.Rect(image["bbox"]) * page.rotation_matrix & area).get_area() > area_of(area) / 2
    ]
    if own and (max(own) > scale or not (page.get_fonts() or page.get_cdrawings())):
        scale = max(own)
    scale = min(capped_scale(scale, area_of(area), OCR_PIXELS), 30_000 / max(width_of(area), height_of(area)))
    matrix = pymupdf.Matrix(scale, scale)
    pixels = page.get_pixmap(matrix=matrix, clip=area)
    for rect in known:
        pixels.set_rect((pymupdf.Rect(rect) * matrix).irect, (255, 255, 255))
    return np.frombuffer(pixels.samples, np.uint8).reshape(pixels.height, pixels.width, 3), scale


def _laid_out(reading: Reading, lines: list[SetLine], picture: Pixels, area: Rect, scale: float) -> Reading:
    """The reading with its lines as spans on the page, and with what is drawn around them."""
    zoom = min(EM / usual_size(lines), math.sqrt(OCR_PIXELS / picture[..., 0].size))
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), None, None, zoom, zoom, cv2.INTER_AREA)
    height, width = grey.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), reading.slant, 1)
    level = cv2.warpAffine(grey, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    gap = median([gap for line in lines for gap in line.gaps] or [0])
    runs = [
        _spans(line, _levelled(line.strip, matrix, zoom), styles, gap)
        for line, styles in zip(lines, styles_of(lines, scale), strict=True)
    ]
    shapes, pictures, marks = find_graphics(level, [span.rect for run in runs for span in run])
    spans = _in_rows([_with_mark(run, marks) for run in runs])

    def on_page(edges: tuple[float, ...]) -> Rect:
        return Rect(*(start + edge / scale / zoom for edge, start in zip(edges, area[:2] * 2, strict=False)))

    return replace(
        reading,
        spans=[Span(span.text, *on_page(span.rect), span.style, span.rotation) for span in spans],
        shapes=[Shape(*on_page(shape), *shape[4:]) for shape in shapes],
        pictures=list(map(on_page, pictures)),
    )


def _levelled(strip: Strip, matrix: Pixels, zoom: float) -> Strip:
    """The strip in the picture as zoomed and turned by the matrix, and made level about its own centre."""
    x, y = matrix @ (zoom * strip.x, zoom * strip.y, 1)
    return Strip(x, y, zoom * strip.length, zoom * strip.height, 90 * round(strip.angle / 90))


def _spans(line: SetLine, level: Strip, styles: list[Style], page_gap: float) -> list[Span]:
    """A span for each word and each space, where the `level` strip lies."""
    rotation = int(level.angle) // 90 % 4
    top, bottom = line.baseline - ASCENT * line.size, line.baseline + DESCENT * line.size
    # The spaces of a typewriter or a stretched line would pass for gutters, so words are widened into them.
    gap = median(line.gaps) if _PROSE.search(line.text) else page_gap
    padding = line.size * min(max(gap - _WORD_GAP, 0.08), 1) / 2
    spans = []
    for word, style in zip(line.words, styles, strict=True):
        corners = (
            level.at(word.start - padding, top),
            level.at(word.end + padding, bottom),
        )
        (x0, x1), (y0, y1) = (sorted(map(float, edges)) for edges in zip(*corners, strict=True))
        is_doubtful = word.confidence < _SURE_NUMBER and any(map(str.isdigit, word.text))
        spans.append(Span(word.text + (DOUBTFUL if is_doubtful else ""), x0, y0, x1, y1, style, rotation))
        spans.append(Span(" ", x1, y0, x1, y1, style, rotation))
    return spans[:-1]


def _with_mark(run: list[Span], marks: list[Word]) -> list[Span]:
    """The line's spans, after the bullet or check box that stands before it."""
    first = run[0]
    size = height_of(first)
    before = Rect(first.x0 - _MARK_REACH * size, first.y0 + size / 4, first.x0, first.y1 - size / 4)
    for mark in marks:
        if is_inside(mark, before) and not first.rotation:
            return [
                replace(first, text=mark.text, x0=mark.x0, x1=mark.x1),
                replace(first, text=" ", x1=first.x0),
                *run,
            ]
    return run


def _in_rows(runs: list[list[Span]]) -> list[Span]:
    """The spans of all lines, row by row from the top, as a page is usually painted."""
    frame = reading_frame([run[0] for run in runs])
    firsts = frame.enter_spans([run[0] for run in runs])
    run_of = dict(zip(map(id, firsts), runs, strict=True))
    return [span for row in rows_of(firsts) for first in row for span in run_of[id(first)]]

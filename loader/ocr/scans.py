"""Decides which parts of a page need OCR, and adds what it reads to the page's marks."""

import math
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pymupdf

from pincite.loader.layout.lines import body_size
from pincite.loader.layout.page.figures import whole_pictures
from pincite.loader.model.frames import is_inside
from pincite.loader.model.geometry import area_of, union
from pincite.loader.model.options import OcrMode
from pincite.loader.model.page_content import SCAN_SHARE, PageMarks, Rect
from pincite.loader.model.report import OCR_IS_OFF, Flag, SetAside
from pincite.loader.ocr.tesseract import how_to_install, ocr_available

if TYPE_CHECKING:
    from pincite.loader.ocr.image_analysis import Writing
    from pincite.loader.ocr.reader import Kind


_LITTLE_TEXT = 200  # characters; a header, a stamp or a slide's title
_LARGE = 0.08  # of the page's area
_MOSTLY_TEXT = 0.13  # of a picture's area; a chart's labels cover less
_TEST_SCALE = 1.25
_ILLEGIBLE = "OCR found nothing legible in language {}"
_GARBLED_WORD = re.compile(r"\S{4,}")


@dataclass(slots=True)
class Scan:
    """What OCR found and did on a page."""

    flags: list[Flag] = field(default_factory=list)
    is_used: bool = False
    unread: str = ""
    slant: float = 0.0  # degrees by which the marks were turned anticlockwise about the page's centre


def is_garbled(marks: PageMarks) -> bool:
    """Whether words were lost, rather than a few bullets or mathematical signs."""
    lost = " ".join([part.text for part in marks.set_aside if part.reason == "garbled"])
    if not lost:
        return False
    kept = sum(len(span.text) for span in marks.spans)
    return len(_GARBLED_WORD.findall(lost)) >= 3 or len(lost.replace(" ", "")) > 0.2 * kept + 3


def read_scanned(page: pymupdf.Page, marks: PageMarks, length: int, mode: OcrMode, language: str) -> Scan:
    """`length` is that of the page's text. A cheap look at a small picture comes before any OCR."""
    scan = Scan(["garbled"] if is_garbled(marks) else [])
    if mode == "force" and ocr_available(language):
        _read_again(page, marks, scan, language)
        return scan
    areas, is_all = ([marks.rect], True) if scan.flags else _suspects(marks, length, mode)
    for area in areas:
        known = [s.rect for s in marks.spans if s.text.strip() and is_inside(s, area, 20)]
        writing = _look(page, area, known)
        if not (writing.is_likely if is_all else writing.is_dense):
            continue
        kind: Kind = "garbled" if "garbled" in scan.flags else "scan" if is_all else "picture"
        if mode == "off":
            scan.unread = OCR_IS_OFF
        elif not ocr_available(language):
            scan.unread = how_to_install(language)
        elif not _read(page, marks, area, known, writing, scan, language, kind):
            if not (is_all and writing.is_plain):
                continue
            scan.unread = _ILLEGIBLE.format(language)
        if not scan.flags and (is_all or length < _LITTLE_TEXT):
            scan.flags.append("scanned")
    if "garbled" in scan.flags and not (scan.is_used or scan.unread or length):
        scan.unread = "its fonts have no Unicode map"
    if mode == "force":
        scan.unread = how_to_install(language)
    return scan


def _suspects(marks: PageMarks, length: int, mode: OcrMode) -> tuple[list[Rect], bool]:
    """The areas that may show text which is not in the text layer, and whether that is all the page has."""
    is_bare = length < _LITTLE_TEXT
    if not is_bare and (mode == "off" or not (marks.images or 4 * len(marks.shapes) > length)):
        return [], False
    pictures = [marks.on_page(rect) for rect in whole_pictures(marks.images)]
    outlines = [s[:4] for s in marks.shapes if not (s.is_rect or s.stroked) and 2 < s.y1 - s.y0 < 40]
    margin = 0.12 * marks.height
    # A header or stamp may be printed on a scan. Text in the middle means a background or an old OCR.
    inner = [s for s in marks.spans if margin < s.y1 and s.y0 < marks.height - margin and s.text.strip()]
    inner_length = sum(len(span.text) for span in inner)
    if inner_length < 20 and (
        any(area_of(rect) > SCAN_SHARE * area_of(marks.rect) for rect in pictures) or len(outlines) > 30
    ):
        return [marks.rect], True
    if not length and (pictures or marks.shapes):
        return [marks.rect], True
    if len(outlines) > max(100, length / 4):
        pictures.append(marks.on_page(union(outlines)))
    suspects: list[Rect] = []
    for rect in sorted(pictures, key=area_of, reverse=True):
        over = sum(len(span.text) for span in inner if is_inside(span, rect))
        is_new = all(area_of(union([rect, other])) > 1.05 * area_of(other) for other in suspects)
        if (
            area_of(rect) > _LARGE * area_of(marks.rect)
            and over < _LITTLE_TEXT / 2
            and is_new
            and len(suspects) < 12
        ):
            suspects.append(rect)
    return suspects, False


def _look(page: pymupdf.Page, area: Rect, known: list[Rect]) -> "Writing":
    from pincite.loader.ocr import image_analysis

    picture, scale = image_analysis.render(page, area, _TEST_SCALE * image_analysis.page_scale(page))
    return image_analysis.find_writing(
        picture, [image_analysis.in_pixels(rect, area, scale) for rect in known]
    )


def _read(
    page: pymupdf.Page,
    marks: PageMarks,
    area: Rect,
    known: list[Rect],
    writing: "Writing",
    scan: Scan,
    language: str,
    kind: "Kind",
) -> bool:
    from pincite.loader.ocr.reader import read_area

    reading = read_area(page, area, known, language, is_sideways=writing.is_sideways, kind=kind)
    if not (reading and reading.spans):
        return False
    scan.is_used, scan.slant = True, reading.slant
    for span in marks.spans if reading.slant else []:
        span.x0, span.y0, span.x1, span.y1 = moved(span.rect, marks.width, marks.height, reading.slant)
    if kind == "scan" and reading.is_labels:
        kind = "picture"
    if kind == "picture":
        # However large or bold, what a picture says is not one of the document's headings.
        body = body_size(marks.spans)
        for span in reading.spans:
            span.style = span.style._replace(size=min(span.style.size, body), bold=False)
    marks.spans += reading.spans
    marks.set_aside += [SetAside(reading.noise, "OCR noise")] if reading.noise else []
    # A picture of text stops being a figure, or layout analysis would take the text for its labels.
    inked = sum(area_of(span.rect) for span in reading.spans)
    if kind == "scan" or (kind == "picture" and inked > _MOSTLY_TEXT * area_of(area)):
        marks.images = [rect for rect in marks.images if area_of(union([rect, area])) > 1.1 * area_of(area)]
        marks.shapes = [shape for shape in marks.shapes if not is_inside(shape, area)] + reading.shapes
    return True


def _read_again(page: pymupdf.Page, marks: PageMarks, scan: Scan, language: str) -> None:
    """Reads the page as a scan. Its text layer stays if OCR finds nothing better than noise."""
    layer, writing, flags = marks.spans, _look(page, marks.rect, []), scan.flags
    marks.spans = []
    if _read(page, marks, marks.rect, [], writing, scan, language, "scan"):
        marks.tags = []
        if text := " ".join(span.text for span in layer).strip():
            marks.set_aside.append(SetAside(text, "read again by OCR"))
    else:
        marks.spans = layer
        if flags or (writing.is_plain and not layer):
            scan.unread = _ILLEGIBLE.format(language)
    scan.flags = flags or (["scanned"] if writing.is_likely and not layer else [])


def moved(rect: Rect, width: float, height: float, degrees: float) -> Rect:
    """Where the rectangle goes when its page turns anticlockwise about its centre. Y grows downwards."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = (rect[0] + rect[2] - width) / 2, (rect[1] + rect[3] - height) / 2
    across, down = x * cos + y * sin - x, y * cos - x * sin - y
    return rect[0] + across, rect[1] + down, rect[2] + across, rect[3] + down

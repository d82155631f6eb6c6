"""Decides which parts of a page need OCR, and adds what it reads to the page's content."""

import re
from dataclasses import dataclass, replace

import pymupdf

from pincite.loader.layout.lines import body_size
from pincite.loader.layout.page.figures import whole_pictures
from pincite.loader.model.frames import around, height_of, is_inside, joined_text, width_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.limits import PageLimitError
from pincite.loader.model.options import Options
from pincite.loader.model.page_content import DOUBTFUL, WHITE, PageContent, Shape, Span
from pincite.loader.model.report import HAS_SCANS, OCR_IS_OFF, Flag, SetAside
from pincite.loader.model.thresholds import SCAN_SHARE
from pincite.loader.ocr.languages import how_to_install, ocr_available
from pincite.loader.ocr.slant import moved
from pincite.loader.pdf.lazy_page import LazyPage

_CAPTION, _LITTLE_TEXT = 20, 100  # characters
_MOST_PICTURES = 12  # that are looked at on one page
_LARGE = 0.08  # of the page's area
_SMALL = 0.01  # the same, for a sender's details that are pasted as a picture
_SCAN_UNDER_HEADER = 0.3  # the same, for a picture that counts as unread with OCR off
_FEWEST_OUTLINES = 20  # on a page whose text is drawn
_LETTERHEAD_PAGES = 3  # on later pages they only repeat
_MOSTLY_TEXT = 0.13  # of a picture's area; a chart's labels cover less
_FEW_WORDS = 10  # line heights of writing, such as a photograph may seem to have
_MOSTLY_ILLEGIBLE, _LEGIBLE = 0.4, 0.85  # shares of the writing that were read with confidence
_ILLEGIBLE = (
    "OCR cannot read it. For another script, name the language, as in --ocr-language rus; "
    "for handwriting, use --vision-model"
)
_PARTLY_ILLEGIBLE = "parts of it are hard to read by OCR"
_DOUBTFUL_NUMBERS = f"OCR may have misread the numbers marked {DOUBTFUL}"
_GARBLED_WORD = re.compile(r"\S{4,}")


@dataclass(slots=True, frozen=True)
class Scan:
    """What OCR found and did on a page. `content` is the page with the text that it read."""

    content: PageContent
    flag: Flag | None = None
    is_used: bool = False
    unread: str = ""
    unsure: str = ""
    slant: float = 0.0  # degrees by which the content was turned anticlockwise about the page's centre


def is_garbled(content: PageContent) -> bool:
    """Whether words were lost, rather than a few bullets or mathematical signs."""
    lost = " ".join([part.text for part in content.set_aside if part.reason == "garbled"])
    if not lost:
        return False
    kept = sum(len(span.text) for span in content.spans)
    return len(_GARBLED_WORD.findall(lost)) >= 3 or len(lost.replace(" ", "")) > 0.2 * kept + 3


def read_scanned(page: LazyPage, content: PageContent, options: Options) -> Scan:
    """Adds the text that the page shows but its text layer lacks."""
    mode, language = options.ocr, options.ocr_language
    length = sum([len(span.text) for span in content.spans])
    flag: Flag | None = "garbled" if is_garbled(content) else None
    if not flag and _may_be_scan(content, length, _SCAN_UNDER_HEADER if mode == "off" else SCAN_SHARE):
        flag = "scanned"
    if mode == "off":
        return Scan(content, flag, unread=OCR_IS_OFF if flag else "")
    is_whole = flag or mode == "force"
    pictures = [] if is_whole else _pictures_of_text(page.source, content, length)
    scan = Scan(content, flag)
    if (is_whole or pictures) and not ocr_available(language):
        return replace(scan, unread=how_to_install(language))
    if is_whole:
        scan = _with_page_read(page.source, scan, options)
    for area in pictures:
        scan = _with_picture_read(page.source, scan, area, language)
    return _with_bars_and_doubts(page, scan) if scan.is_used else scan


def _may_be_scan(content: PageContent, length: int, smallest: float) -> bool:
    """Whether a picture or outlines are all that the page has to show. It is not rendered.

    Under a header, the picture must cover more than the `smallest` share of the page.
    """
    if not (content.images or len(content.shapes) > _FEWEST_OUTLINES):
        return False
    if sum(len(span.text) for span in _inner_spans(content)) >= _CAPTION:
        return False
    shares = [
        area_of(content.on_page(rect)) / area_of(content.rect) for rect in whole_pictures(content.images)
    ]
    return (
        max(shares, default=0) > (smallest if length else _LARGE)
        or len(_outlines(content)) > _FEWEST_OUTLINES
    )


def _inner_spans(content: PageContent) -> list[Span]:
    """A header or stamp may be printed on a scan. Text in the middle means a background or an old OCR."""
    margin = 0.12 * content.height
    return [s for s in content.spans if margin < s.y1 and s.y0 < content.height - margin and s.text.strip()]


def _outlines(content: PageContent) -> list[Shape]:
    """The shapes that may be letters."""
    return [s for s in content.shapes if not (s.is_rect or s.stroked) and 2 < height_of(s) < 40]


def _pictures_of_text(page: pymupdf.Page, content: PageContent, length: int) -> list[Rect]:
    """The pictures and outlines that seem to show text, on a page that has other text."""
    pictures = [content.on_page(rect) for rect in whole_pictures(content.images)]
    fewest_outlines = max(100, length / 4)
    if len(content.shapes) > fewest_outlines and len(outlines := _outlines(content)) > fewest_outlines:
        pictures.append(content.on_page(around(outlines)))
    suspects: list[Rect] = []
    for rect in sorted(pictures, key=area_of, reverse=True):
        is_letterhead = content.number <= _LETTERHEAD_PAGES and width_of(rect) > 0.2 * content.width
        is_large = area_of(rect) > (_SMALL if is_letterhead else _LARGE) * area_of(content.rect)
        if is_large and all(area_of(around([rect, other])) > 1.05 * area_of(other) for other in suspects):
            suspects.append(rect)
    return [area for area in suspects[:_MOST_PICTURES] if _shows_text(page, area, content)]


def _shows_text(page: pymupdf.Page, area: Rect, content: PageContent) -> bool:
    """Whether a picture is full of text, or is a small one with a few lines and little else."""
    if sum(len(span.text) for span in _inner_spans(content) if is_inside(span, area)) >= _LITTLE_TEXT:
        return False  # it is a background
    from pincite.loader.ocr.writing import has_writing

    return has_writing(page, area, is_small=area_of(area) <= _LARGE * area_of(content.rect))


def _known(content: PageContent, area: Rect) -> list[Rect]:
    """Where the area has text already."""
    return [span.rect for span in content.spans if span.text.strip() and is_inside(span, area, 20)]


def _with_page_read(page: pymupdf.Page, scan: Scan, options: Options) -> Scan:
    """Reads all that the text layer lacks, or if forced all. The layer stays if nothing is legible."""
    if options.refuses_scans:
        raise PageLimitError(HAS_SCANS)
    from pincite.loader.ocr.reader import read_area

    is_forced = options.ocr == "force"
    content = _without_text(scan.content) if is_forced else scan.content
    reading = read_area(page, content.rect, _known(content, content.rect), options.ocr_language)
    has_writing = reading.amount > _FEW_WORDS
    if not reading.spans or reading.legible < _MOSTLY_ILLEGIBLE:
        is_wanting = has_writing or (scan.flag == "garbled" and not content.spans)
        return replace(scan, unread=_ILLEGIBLE) if scan.flag and is_wanting else _as_figure(scan)
    if is_forced or scan.flag == "scanned":  # a page with a garbled font has its own drawings
        content = replace(content, shapes=reading.shapes, images=reading.pictures)
    content = replace(content, spans=[_turned(span, content, reading.slant) for span in content.spans])
    unsure = _PARTLY_ILLEGIBLE if has_writing and reading.legible < _LEGIBLE else ""
    return Scan(_with_text(content, reading.spans, reading.noise), scan.flag, True, "", unsure, reading.slant)


def _as_figure(scan: Scan) -> Scan:
    """A picture with no writing in it is no scan."""
    return Scan(scan.content) if scan.flag == "scanned" else scan


def _without_text(content: PageContent) -> PageContent:
    text = joined_text(content.spans).strip()
    replaced = [SetAside(text, "read again by OCR")] if text else []
    return replace(content, spans=[], tags=[], set_aside=content.set_aside + replaced)


def _with_picture_read(page: pymupdf.Page, scan: Scan, area: Rect, language: str) -> Scan:
    """Adds the text of a picture on a page of other text, if it is legible."""
    from pincite.loader.ocr.reader import read_area

    content = scan.content
    reading = read_area(page, area, _known(content, area), language)
    if not reading.spans or reading.legible < _LEGIBLE:
        return scan
    # However large or bold, what a picture says is not one of the document's headings.
    body = body_size(content.spans)
    new = [
        replace(s, style=s.style._replace(size=min(s.style.size, body), bold=False)) for s in reading.spans
    ]
    # A picture of text stops being a figure, or layout analysis would take the text for its labels.
    if sum(area_of(span.rect) for span in new) > _MOSTLY_TEXT * area_of(area):
        images = [rect for rect in content.images if area_of(around([rect, area])) > 1.1 * area_of(area)]
        shapes = [shape for shape in content.shapes if not is_inside(shape, area)] + reading.shapes
        content = replace(content, images=images, shapes=shapes)
    return replace(scan, content=_with_text(content, new, reading.noise), is_used=True)


def _with_bars_and_doubts(page: LazyPage, scan: Scan) -> Scan:
    """Finds the black bars among the words that were read, and says if a number among them is in doubt."""
    from pincite.loader.pdf.scan_bars import black_bars

    spans = scan.content.spans
    bars = black_bars(page.picture, [span for span in spans if span.style.color != WHITE], scan.slant)
    doubt = _DOUBTFUL_NUMBERS if any(span.text.endswith(DOUBTFUL) for span in spans) else ""
    shapes = [shape for shape in scan.content.shapes if not any(is_inside(shape, bar) for bar in bars)]
    return replace(scan, content=replace(scan.content, shapes=shapes, bars=bars), unsure=scan.unsure or doubt)


def _with_text(content: PageContent, spans: list[Span], noise: str) -> PageContent:
    set_aside = [SetAside(noise, "OCR noise")] if noise else []
    return replace(content, spans=content.spans + spans, set_aside=content.set_aside + set_aside)


def _turned(span: Span, content: PageContent, degrees: float) -> Span:
    x0, y0, x1, y1 = moved(span.rect, content.width, content.height, degrees)
    return replace(span, x0=x0, y0=y0, x1=x1, y1=y1)

"""Decides which parts of a page need OCR, and adds what it reads to the page's content."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pymupdf

from pincite.loader.layout.lines import body_size
from pincite.loader.layout.page.figures import whole_pictures
from pincite.loader.model.frames import around, is_inside
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.options import OcrMode
from pincite.loader.model.page_content import PageContent, Shape, Span
from pincite.loader.model.report import OCR_IS_OFF, Flag, SetAside
from pincite.loader.ocr.slant import moved
from pincite.loader.ocr.tesseract import how_to_install, ocr_available
from pincite.loader.pdf.lazy_page import LazyPage

if TYPE_CHECKING:
    from pincite.loader.ocr.image_analysis import Writing
    from pincite.loader.ocr.reader import Kind


_LITTLE_TEXT = 200  # characters; a header, a stamp or a slide's title
_LARGE = 0.08  # of the page's area
_SMALL = 0.01  # the same, for a sender's details that are pasted as a picture
_SCAN_UNDER_HEADER = 0.3  # the same, for a picture that counts as unread with OCR off
_FEWEST_OUTLINES = 30  # on a page whose text is drawn
_LETTERHEAD_PAGES = 3  # on later pages they only repeat
_MOSTLY_TEXT = 0.13  # of a picture's area; a chart's labels cover less
_TEST_SCALE = 1.25
_ILLEGIBLE = "OCR found nothing legible in language {}"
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


def read_scanned(page: LazyPage, content: PageContent, mode: OcrMode, language: str) -> Scan:
    """Adds the text that the page shows but its text layer lacks, and the black bars among that text."""
    scan = _scanned(page.source, content, mode, language)
    if not scan.is_used:
        return scan
    from pincite.loader.pdf.scan_bars import black_bars

    bars = black_bars(page.picture, scan.content.spans, scan.slant)
    return replace(scan, content=replace(scan.content, bars=bars))


def _scanned(page: pymupdf.Page, content: PageContent, mode: OcrMode, language: str) -> Scan:
    """A look at a small picture comes before any OCR."""
    length = sum([len(span.text) for span in content.spans])
    scan = Scan(content, "garbled" if is_garbled(content) else None)
    if mode == "force" and ocr_available(language):
        return _read_again(page, scan, language)
    if mode == "off":
        is_unread = scan.flag or (length < _LITTLE_TEXT and _may_be_scan(content, length))
        return Scan(content, scan.flag or "scanned", unread=OCR_IS_OFF) if is_unread else scan
    areas, is_all = ([content.rect], True) if scan.flag else _suspects(content, length)
    kind: Kind = "garbled" if scan.flag else "scan" if is_all else "picture"
    for area in areas:
        known = [s.rect for s in scan.content.spans if s.text.strip() and is_inside(s, area, 20)]
        writing = _find_writing(page, area, known)
        if not (writing.is_likely if is_all else writing.is_dense or _is_letterhead(area, writing, content)):
            continue
        if not ocr_available(language):
            scan = replace(scan, unread=how_to_install(language))
        elif read := _read(page, scan, area, known, writing, language, kind):
            scan = read
        elif is_all and writing.is_plain:
            scan = replace(scan, unread=_ILLEGIBLE.format(language))
        else:
            continue
        if not scan.flag and (is_all or length < _LITTLE_TEXT):
            scan = replace(scan, flag="scanned")
    if mode == "force":
        return replace(scan, unread=how_to_install(language))
    if scan.flag == "garbled" and not (scan.is_used or scan.unread or length):
        return replace(scan, unread="its fonts have no Unicode map")
    return scan


def _may_be_scan(content: PageContent, length: int) -> bool:
    """Whether a picture or outlines are all that the page has to show, bar a header. It is not rendered."""
    if not (content.images or len(content.shapes) > _FEWEST_OUTLINES) or _has_text(_inner_spans(content)):
        return False
    smallest = _SCAN_UNDER_HEADER * area_of(content.rect) if length else 0
    has_picture = any(area_of(content.on_page(rect)) > smallest for rect in whole_pictures(content.images))
    return has_picture or len(_outlines(content)) > _FEWEST_OUTLINES


def _inner_spans(content: PageContent) -> list[Span]:
    """A header or stamp may be printed on a scan. Text in the middle means a background or an old OCR."""
    margin = 0.12 * content.height
    return [s for s in content.spans if margin < s.y1 and s.y0 < content.height - margin and s.text.strip()]


def _has_text(spans: list[Span]) -> bool:
    return sum(len(span.text) for span in spans) >= 20


def _outlines(content: PageContent) -> list[Shape]:
    """The shapes that may be letters."""
    return [s for s in content.shapes if not (s.is_rect or s.stroked) and 2 < s.y1 - s.y0 < 40]


def _suspects(content: PageContent, length: int) -> tuple[list[Rect], bool]:
    """The areas that may show text which is not in the text layer, and whether that is all the page has."""
    if length >= _LITTLE_TEXT and not (content.images or 4 * len(content.shapes) > length):
        return [], False
    pictures = [content.on_page(rect) for rect in whole_pictures(content.images)]
    outlines, inner = _outlines(content), _inner_spans(content)
    if not _has_text(inner) and (any(map(content.is_scan, pictures)) or len(outlines) > _FEWEST_OUTLINES):
        return [content.rect], True
    if not length and (pictures or content.shapes):
        return [content.rect], True
    if len(outlines) > max(100, length / 4):
        pictures.append(content.on_page(around(outlines)))
    suspects: list[Rect] = []
    for rect in sorted(pictures, key=area_of, reverse=True):
        over = sum(len(span.text) for span in inner if is_inside(span, rect))
        is_new = all(area_of(around([rect, other])) > 1.05 * area_of(other) for other in suspects)
        is_letterhead = content.number <= _LETTERHEAD_PAGES and rect.x1 - rect.x0 > 0.2 * content.width
        if (
            area_of(rect) > (_SMALL if is_letterhead else _LARGE) * area_of(content.rect)
            and over < _LITTLE_TEXT / 2
            and is_new
            and len(suspects) < 12
        ):
            suspects.append(rect)
    return suspects, False


def _is_letterhead(area: Rect, writing: "Writing", content: PageContent) -> bool:
    """Whether a small picture is a few lines of text and little else."""
    return area_of(area) <= _LARGE * area_of(content.rect) and writing.is_few_lines


def _find_writing(page: pymupdf.Page, area: Rect, known: list[Rect]) -> "Writing":
    from pincite.loader.ocr import image_analysis

    picture, scale = image_analysis.render(page, area, _TEST_SCALE * image_analysis.page_scale(page))
    return image_analysis.find_writing(
        picture, [image_analysis.in_pixels(rect, area, scale) for rect in known]
    )


def _read(
    page: pymupdf.Page,
    scan: Scan,
    area: Rect,
    known: list[Rect],
    writing: "Writing",
    language: str,
    kind: "Kind",
) -> Scan | None:
    """The scan with the area's text added; nothing, if OCR finds none."""
    from pincite.loader.ocr.reader import read_area

    reading = read_area(page, area, known, language, writing=writing, kind=kind)
    if not (reading and reading.spans):
        return None
    content, new = scan.content, reading.spans
    old = (
        [_turned(span, content, reading.slant) for span in content.spans] if reading.slant else content.spans
    )
    if kind == "scan" and reading.is_labels:
        kind = "picture"
    if kind == "picture":
        # However large or bold, what a picture says is not one of the document's headings.
        body = body_size(old)
        new = [replace(s, style=s.style._replace(size=min(s.style.size, body), bold=False)) for s in new]
    noise = [SetAside(reading.noise, "OCR noise")] if reading.noise else []
    content = replace(content, spans=old + new, set_aside=content.set_aside + noise)
    # A picture of text stops being a figure, or layout analysis would take the text for its labels.
    inked = sum(area_of(span.rect) for span in new)
    if kind == "scan" or (kind == "picture" and inked > _MOSTLY_TEXT * area_of(area)):
        images = [rect for rect in content.images if area_of(around([rect, area])) > 1.1 * area_of(area)]
        shapes = [shape for shape in content.shapes if not is_inside(shape, area)] + reading.shapes
        content = replace(content, images=images, shapes=shapes)
    return replace(scan, content=content, is_used=True, slant=reading.slant)


def _read_again(page: pymupdf.Page, scan: Scan, language: str) -> Scan:
    """Reads the page as a scan. Its text layer stays if OCR finds nothing better than noise."""
    layer, whole = scan.content.spans, scan.content.rect
    writing = _find_writing(page, whole, [])
    flag = scan.flag or ("scanned" if writing.is_likely and not layer else None)
    bare = Scan(replace(scan.content, spans=[], tags=[]), flag)
    if read := _read(page, bare, whole, [], writing, language, "scan"):
        text = " ".join(span.text for span in layer).strip()
        replaced = [SetAside(text, "read again by OCR")] if text else []
        return replace(read, content=replace(read.content, set_aside=read.content.set_aside + replaced))
    is_unread = scan.flag or (writing.is_plain and not layer)
    return Scan(scan.content, flag, unread=_ILLEGIBLE.format(language) if is_unread else "")


def _turned(span: Span, content: PageContent, degrees: float) -> Span:
    x0, y0, x1, y1 = moved(span.rect, content.width, content.height, degrees)
    return replace(span, x0=x0, y0=y0, x1=x1, y1=y1)

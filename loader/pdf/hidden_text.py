"""One rule: what the page as displayed does not show is set aside. The cheapest tests come first."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from statistics import median_high

from pincite.loader.model.frames import around, height_of, width_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.report import Reason, SetAside
from pincite.loader.pdf.covers import find_covers
from pincite.loader.pdf.garbled_text import garbled_spans
from pincite.loader.pdf.painting import Painting
from pincite.loader.pdf.rendering import PagePicture

_SMALLEST_LEGIBLE = 1.5  # points
_ROW = 6  # points; earlier spans are looked up by rows of this height
_MOST_IN_A_ROW = 120
_REPRINT_OFFSET = 0.15  # font sizes
_OCR_WOBBLE = 0.2
_TALLEST_LETTER = 1.5


def without_hidden_text(page: PageContent, painting: Painting, picture: PagePicture) -> PageContent:
    """The page with only the text that can be seen in its spans, and the rest set aside with reasons."""
    ocr_layer = _ocr_layer(page, painting.unpainted)
    read_off = (ocr_layer & painting.unpainted) | _over_outlines(page, painting.unpainted - ocr_layer)
    reasons = _plain_reasons(page, painting.unpainted, read_off)
    visible = page
    if reasons:
        runs = groupby(sorted(reasons), key=reasons.__getitem__)
        set_aside = [SetAside(" ".join(page.spans[n].text.strip() for n in run), why) for why, run in runs]
        spans = [span for index, span in enumerate(page.spans) if index not in reasons]
        visible = replace(page, spans=spans, set_aside=set_aside)
    if ocr_layer:  # the scan that it was read from is the page itself, and no figure on it
        _even_out_sizes([page.spans[index] for index in ocr_layer])
        visible = replace(visible, images=[image for image in page.images if not page.is_scan(image)])
    pictured = painting.stencils | read_off
    covers = find_covers(page, painting)
    doubted = {*covers, *pictured, *_overhanging(page)} if painting.is_complete else range(len(page.spans))
    suspects = {
        n: covers.get(n, []) for n in sorted(doubted) if n not in reasons and page.spans[n].text.strip()
    }
    if not suspects:
        return visible
    from pincite.loader.pdf.redactions import without_hidden  # these load Pillow
    from pincite.loader.pdf.visibility import judge_suspects

    painting = replace(painting, unpainted=painting.unpainted.union(reasons))  # nor can those be labels
    hidden, bars = judge_suspects(page, painting, picture, suspects, pictured)
    return without_hidden(replace(visible, bars=bars), hidden)


def _plain_reasons(page: PageContent, unpainted: set[int], read_off: set[int]) -> dict[int, Reason]:
    """Those that take no rendering, by span. `read_off` are unpainted, but stand for writing on the page."""
    spans, width, height = page.spans, page.width, page.height
    garbled = garbled_spans(spans)
    smallest = _SMALLEST_LEGIBLE if len(garbled) < len(spans) else 0  # the sizes may be garbled too
    reasons: dict[int, Reason] = dict.fromkeys(unpainted - read_off, "unpainted")
    reasons |= dict.fromkeys(garbled, "garbled")
    for index, span in enumerate(spans):
        if span.x1 < 0 or span.y1 < 0 or span.x0 > width or span.y0 > height:
            reasons[index] = "off page"
        elif span.style.size < smallest:
            reasons[index] = "tiny"
    reasons |= dict.fromkeys(_reprints(spans, unpainted.union(reasons)), "duplicate")
    return {index: reason for index, reason in reasons.items() if not spans[index].text.isspace()}


def _overhanging(page: PageContent) -> list[int]:
    """The spans that run off the page, if any does."""
    if not page.spans or around([page.rect, around(page.spans)]) == page.rect:
        return []
    return [n for n, span in enumerate(page.spans) if around([page.rect, span]) != page.rect]


def _ocr_layer(page: PageContent, unpainted: set[int]) -> set[int]:
    """Unpainted text over a picture is what an earlier OCR read there, unless painted text outweighs it."""
    layer: set[int] = set()
    if unpainted:
        spans, indexes = Nearby(page.spans), {id(span): index for index, span in enumerate(page.spans)}
        for image in page.images:
            over = {indexes[id(span)]: len(span.text) for span in spans.inside(image)}
            if 2 * sum(over[index] for index in unpainted.intersection(over)) > sum(over.values()):
                layer.update(over)
    return layer


def _over_outlines(page: PageContent, unpainted: set[int]) -> set[int]:
    """Some programs draw words as shapes, and lay unpainted text of the same extent over them."""
    outlines = Nearby([shape for shape in page.shapes if not shape.stroked] if unpainted else [])
    found = set()
    for index in unpainted:
        span = page.spans[index]
        own = [s for s in outlines.inside(span) if height_of(s) < _TALLEST_LETTER * span.style.size]
        if any(not shape.is_rect for shape in own):
            left, _, right, _ = around(own)
            if max(abs(left - span.x0), abs(right - span.x1)) < span.style.size:
                found.add(index)
    return found


def _even_out_sizes(spans: list[Span]) -> None:
    """OCR guesses a size for every word, and layout would take each wobble for a change of style."""
    usual = median_high(span.style.size for span in spans)
    for span in spans:
        if abs(span.style.size - usual) < _OCR_WOBBLE * usual:
            span.style = span.style._replace(size=max(round(usual), _SMALLEST_LEGIBLE))


def _reprints(spans: list[Span], skipped: set[int]) -> list[int]:
    """The spans whose text was printed in the same place before, for a bold look or a shadow."""
    rows: defaultdict[float, list[Span]] = defaultdict(list)
    right_edges: defaultdict[float, float] = defaultdict(float)
    reprints = []
    for index, span in enumerate(spans):
        if index in skipped:
            continue
        top, right, near = span.y0, span.x1, _REPRINT_OFFSET * span.style.size
        upper, lower = (top - near) // _ROW, (top + near) // _ROW
        # Most rows are printed from left to right, and so have not come this far.
        has_passed = right_edges[upper] > right - near or right_edges[lower] > right - near
        if has_passed and _has_twin(span, rows[upper][-_MOST_IN_A_ROW:] + rows[lower][-_MOST_IN_A_ROW:]):
            reprints.append(index)
            continue
        rows[row := top // _ROW].append(span)
        if right > right_edges[row]:
            right_edges[row] = right
    return reprints


def _has_twin(span: Span, earlier: list[Span]) -> bool:
    """A twin that is printed twice side by side is made bold."""
    near = min(_REPRINT_OFFSET * span.style.size, 0.4 * width_of(span))
    text = span.text.strip()
    for twin in earlier:
        is_over = twin.x1 > span.x1 - near and twin.x0 < span.x0 + near and abs(twin.y0 - span.y0) < near
        if is_over and text and text in twin.text:
            is_same = text == twin.text.strip()
            if is_same and twin.x0 != span.x0:
                twin.style = twin.style._replace(bold=True)
            if is_same or len(text) > 2:
                return True
    return False

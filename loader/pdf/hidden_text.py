"""Sets aside the text that nobody can see on the page."""

from collections import defaultdict
from dataclasses import replace
from statistics import median_high
from typing import TYPE_CHECKING

from pincite.loader.model.frames import is_inside
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.report import Reason, SetAside
from pincite.loader.pdf.covers import find_suspects
from pincite.loader.pdf.garbled_text import garbled_spans
from pincite.loader.pdf.painting import Painting
from pincite.loader.pdf.redactions import Fragment, fragments_of, with_placeholders
from pincite.loader.pdf.rendering import PagePicture

if TYPE_CHECKING:
    from pincite.loader.pdf.visibility import Hidden

_SMALLEST_LEGIBLE = 1.5  # points
_ROW = 6  # points; spans are looked up by rows of this height
_MOST_IN_A_ROW = 120
_LONGEST_LISTED = 1000  # characters
_OCR_WOBBLE = 0.2


def without_hidden_text(page: PageContent, painting: Painting, picture: PagePicture) -> PageContent:
    """The page with only the text that can be seen in its spans, and the rest set aside with reasons."""
    ocr_layer = _ocr_layer(page, painting.unpainted)
    _even_out_sizes([page.spans[index] for index in ocr_layer])
    reasons, kept, reprinted = _plain_reasons(page, painting.unpainted, ocr_layer)
    painting = replace(painting, reprinted=reprinted) if reprinted else painting
    hidden = _painted_over(page, painting, picture, kept, ocr_layer)
    if ocr_layer:  # the scan that it was read from is the page itself, and no figure on it
        page = replace(page, images=[image for image in page.images if not page.is_scan(image)])
    if not (reasons or hidden):
        return page
    pieces = []
    for index, span in enumerate(page.spans):
        pieces += (
            fragments_of(span, hidden[index], page)
            if index in hidden
            else [Fragment(span, reasons.get(index))]
        )
    spans: list[Span] = []
    set_aside: list[SetAside] = []
    for span, reason, _ in with_placeholders(pieces, page):
        if reason:
            _list(set_aside, span.text.strip(), reason)
        else:
            spans.append(span)
    return replace(page, spans=spans, set_aside=set_aside)


def _plain_reasons(
    page: PageContent, unpainted: set[int], ocr_layer: set[int]
) -> tuple[dict[int, Reason], list[int], set[int]]:
    """The reasons that take no rendering, by span; the other spans; and those that had a duplicate."""
    garbled = garbled_spans(page.spans)
    reasons: dict[int, Reason] = {}
    kept, twins = [], set()
    printed = _PrintedRows()
    for index, span in enumerate(page.spans):
        if span.text.isspace():
            pass
        elif span.x1 < 0 or span.y1 < 0 or span.x0 > page.width or span.y0 > page.height:
            reasons[index] = "off page"
        elif span.style.size < _SMALLEST_LEGIBLE and len(garbled) < len(page.spans):
            reasons[index] = "tiny"
        elif index in garbled:
            reasons[index] = "garbled"
        elif index in unpainted and index not in ocr_layer:
            reasons[index] = "unpainted"
        elif index not in unpainted and (twin := printed.twin_of(span)):
            reasons[index] = "duplicate"
            twins.add(id(twin))
        elif span.text:
            kept.append(index)
    return reasons, kept, {index for index in kept if id(page.spans[index]) in twins} if twins else set()


def _painted_over(
    page: PageContent, painting: Painting, picture: PagePicture, kept: list[int], ocr_layer: set[int]
) -> dict[int, "Hidden"]:
    """Finds the spans that a shape or a black part of a scan may cover, then renders each to confirm it."""
    suspects = find_suspects(page, painting, kept)
    scans = [before for before, rect in painting.pictures if page.is_scan(rect)]
    under_scan = max(scans, default=0) if painting.is_complete else len(page.spans)
    on_scan = [n for n in kept if n < under_scan or n in ocr_layer] if under_scan or ocr_layer else []
    if not (suspects or on_scan):
        return {}
    from pincite.loader.pdf.visibility import Judge  # most pages need no NumPy

    judge = Judge(page, painting, picture, kept)
    hidden = judge.hidden_by_bars(on_scan) if on_scan else {}
    for suspect in suspects:
        if covered := judge.hidden_by_covers(suspect):
            if also := hidden.get(suspect.span_index):
                covered.positions |= also.positions
            hidden[suspect.span_index] = covered
    return hidden


def _list(listed: list[SetAside], text: str, reason: Reason) -> None:
    if listed and listed[-1].reason == reason and len(listed[-1].text) < _LONGEST_LISTED:
        text = f"{listed.pop().text} {text}"
    listed.append(SetAside(text, reason))


def _ocr_layer(content: PageContent, unpainted: set[int]) -> set[int]:
    """Unpainted text over a picture is what an earlier OCR read there, unless painted text outweighs it."""
    layer: set[int] = set()
    if unpainted:
        for image in content.images:
            over = [index for index, span in enumerate(content.spans) if is_inside(span, image)]
            weight = sum(len(content.spans[index].text) * (1 if index in unpainted else -1) for index in over)
            if weight > 0:
                layer.update(over)
    return layer


def _even_out_sizes(spans: list[Span]) -> None:
    """OCR guesses a size for every word, and layout would take each wobble for a change of style."""
    usual = median_high(span.style.size for span in spans) if spans else 0
    for span in spans:
        if abs(span.style.size - usual) < _OCR_WOBBLE * usual:
            span.style = span.style._replace(size=max(round(usual), _SMALLEST_LEGIBLE))


class _PrintedRows:
    """The spans so far, by the row that they start in."""

    def __init__(self) -> None:
        self._spans: defaultdict[float, list[Span]] = defaultdict(list)
        self._right_edges: dict[float, float] = {}

    def twin_of(self, span: Span) -> Span | None:
        """The span in which the same text was printed here before, for a bold look or a shadow.

        If there is none, this one is added.
        """
        top, right, edges = span.y0, span.x1, self._right_edges
        near = min(0.15 * span.style.size, 0.4 * (right - span.x0))
        for row in (top - near) // _ROW, (top + near) // _ROW:
            # Most rows are printed from left to right, and so have not come this far.
            if (
                row in edges
                and edges[row] > right - near
                and (twin := _twin_among(self._spans[row], span, near))
            ):
                return twin
        row = top // _ROW
        self._spans[row].append(span)
        if row not in edges or right > edges[row]:
            edges[row] = right
        return None


def _twin_among(row: list[Span], span: Span, near: float) -> Span | None:
    right = span.x1 - near
    for twin in row[-_MOST_IN_A_ROW:]:
        is_over = twin.x1 > right and twin.x0 < span.x0 + near and abs(twin.y0 - span.y0) < near
        if is_over and (text := span.text.strip()) in twin.text:
            if text == twin.text.strip():
                twin.style = twin.style._replace(bold=True) if twin.x0 != span.x0 else twin.style
                return twin
            if len(text) > 2:
                return twin
    return None

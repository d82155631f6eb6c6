"""Judges from the rendered page which characters of a span can be seen.

A character shows if the tone changes across its box. A bar's border, or a highlight laid along the bar,
changes it only at the ends or from top to bottom.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np
from numpy.typing import NDArray

from pincite.loader.model.frames import Frame, is_inside
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import BLACK, SLANTED, PageContent, Span, contrast
from pincite.loader.model.report import Reason
from pincite.loader.pdf.covers import Cover, Suspect, frame_of
from pincite.loader.pdf.painting import Painting
from pincite.loader.pdf.rendering import DARK, SAME_TONE, PagePicture
from pincite.loader.text.bidi import RIGHT_TO_LEFT
from pincite.loader.text.widths import advances, offsets_in

Tones = NDArray[np.int16]

_BODY = 0.3, 0.74  # of a line's height: from the top of its small letters to just above its baseline
_WIDEST_SPACE = 0.75  # font sizes; a longer stretch without ink may lack a letter
_MOSTLY = 0.6  # of the letters under a cover; if so many are hidden, the rest only show its edge
_SHORTEST_BAR = 0.9  # font sizes; no letter has a stroke this wide
_MISPLACED = 0.35  # of a line's body; OCR may put its words this much too high or too low
_LEVEL = 0.15  # font sizes between the first and last letter of a span
_TALLEST_HIGHLIGHT = 3  # font sizes
_PAPER = 160  # of 255; on a darker page, a dark area is no bar
_ROW = 16  # points; spans are looked up by rows of this height
_TRUE_RUN = re.compile(b"\x01+")


@dataclass(slots=True)
class Hidden:
    """The characters of a span that cannot be seen, by their position in its text."""

    positions: set[int]
    extents: list[tuple[float, float]]  # of every character along the span, in its frame
    reason: Reason
    is_under_bar: bool = False  # what hides them is dark, and so meant to be noticed
    labels: list[int] = field(default_factory=list)  # the spans that are printed on what hides them


class Judge:
    """Answers for the spans of one page. `kept` are the indexes of those that are not set aside already."""

    def __init__(self, page: PageContent, painting: Painting, picture: PagePicture, kept: list[int]) -> None:
        self._page, self._painting, self._picture, self._kept = page, painting, picture, kept

    def hidden_by_covers(self, suspect: Suspect) -> Hidden | None:
        index, span = suspect.span_index, self._page.spans[suspect.span_index]
        is_over = any(
            cover.spans_before > index or cover.color != span.style.color for cover in suspect.covers
        )
        reason: Reason = "covered" if is_over else "same colour as background"
        frame = frame_of(span, self._page)
        left, top, right, bottom = frame.enter(span.rect)
        if not suspect.covers or span.rotation == SLANTED or not any(map(str.isalnum, span.text)):
            # Signs such as _ and ' lie outside the body of a line, so all of its height is looked at.
            tones = self._tones(frame, Rect(left, top + 1, right, bottom - 1))
            is_under_bar = any(_is_bar(cover, index, span, tones) for cover in suspect.covers if tones.size)
            return _all_of(span, left, right, reason, is_under_bar) if _is_flat(tones) else None
        hidden = Hidden(set(), [], reason)
        for cover in suspect.covers:
            labels = self._labels(index, cover, frame)
            tones = self._tones(frame, _body(max(left, cover.x0), top, min(right, cover.x1), bottom))
            if not tones.size or not (labels or self._lacks_ink(tones, span)):
                continue
            if self._is_tilted(index, frame):
                return None
            hidden.extents = hidden.extents or self._extents(index, frame)
            if positions := self._hidden_under(cover, index, hidden.extents, labels):
                hidden.positions |= positions
                hidden.labels += labels
                hidden.is_under_bar |= _is_bar(cover, index, span, tones)
        return hidden if hidden.positions else None

    def hidden_by_bars(self, indexes: list[int]) -> dict[int, Hidden]:
        """Finds the words that lie where the page is black, such as in the OCR layer of a scan."""
        if np.median(self._picture.whole[::8, ::8]) < _PAPER:
            return {}
        bars: defaultdict[int, list[Rect]] = defaultdict(list)
        spans = {index: span for index in indexes if (span := self._page.spans[index]).rotation != SLANTED}
        for span in spans.values():
            bars[span.rotation] += self._bars_across(span)
        found = {}
        for index, span in spans.items():
            frame = frame_of(span, self._page)
            left, top, right, bottom = frame.enter(span.rect)
            middle = (top + bottom) / 2
            if near := {
                b for b in bars[span.rotation] if b[1] < middle < b[3] and b[0] < right and left < b[2]
            }:
                extents = self._extents(index, frame)
                positions = {n for x0, _, x1, _ in near for n in _between(span, extents, x0, x1)}
                if positions:
                    found[index] = Hidden(_with_stray_letters(positions, span), extents, "covered", True)
        return found

    def _bars_across(self, span: Span) -> list[Rect]:
        """A bar is solid black where a word should be, and goes on through any label printed on it."""
        frame, scale = frame_of(span, self._page), self._picture.scale
        left, top, right, bottom = frame.enter(span.rect)
        is_dark = self._tones(frame, _body(left, top, right, bottom)).max(axis=2) < DARK
        slack = int(_MISPLACED * len(is_dark))
        is_solid = is_dark[slack:].all(axis=0) | is_dark[: len(is_dark) - slack].all(axis=0)
        shortest = scale * min(_SHORTEST_BAR * span.style.size, 0.8 * (right - left))
        solid = [(a, b) for a, b in _runs(is_solid) if b - a >= max(shortest, 0.4 * scale * span.style.size)]
        if not solid or len(span.text.strip()) < 2:  # OCR takes a square bullet for a letter
            return []
        upright = frame.enter_spans([span])[0]
        extents = _estimated_extents(upright)
        middles = [
            max(left, 0) * scale + (a + b) / 2
            for a, b in solid
            if any(
                span.text[n].isalnum() for n in _between(span, extents, left + a / scale, left + b / scale)
            )
        ]
        row = self._tones(frame, Rect(0, top, frame.width, bottom))
        is_inked = (row.max(axis=2) < DARK).mean(axis=0) > 0.2
        return [
            Rect(a / scale, top, b / scale, bottom)
            for a, b in _runs(is_inked)
            if any(a <= x <= b for x in middles)
        ]

    def _lacks_ink(self, tones: Tones, span: Span) -> bool:
        """Whether there is room for a letter that does not show. Most suspects are cleared by this alone."""
        blank = max((stop - start for start, stop in _runs(~_changes(tones))), default=0)
        return bool(blank >= min(_WIDEST_SPACE * span.style.size * self._picture.scale, 0.3 * tones.shape[1]))

    def _hidden_under(
        self, cover: Cover, index: int, extents: list[tuple[float, float]], labels: list[int]
    ) -> set[int]:
        span = self._page.spans[index]
        frame, scale = frame_of(span, self._page), self._picture.scale
        left, top, right, bottom = frame.enter(span.rect)
        left, right = max(left, cover.x0 + 0.5, 0), min(right, cover.x1 - 0.5)
        tones = self._tones(frame, _body(left, top, right, bottom))
        under = _between(span, extents, cover.x0, cover.x1)
        masks = [frame.enter(self._page.spans[label].rect) for label in labels]
        cells = {
            n: cell
            for n in under
            if span.text[n].isalnum()
            and not any(m[0] < extents[n][1] and extents[n][0] < m[2] for m in masks)
            for start, stop in [(max(round((x - left) * scale), 0) for x in extents[n])]
            if (cell := tones[:, start : stop + 1]).size and cell.shape[1] > 2
        }
        if not cells:
            is_beneath = cover.spans_before > index or contrast(cover.color, span.style.color) < DARK
            return under if (labels and is_beneath) or _is_flat(tones) else set()
        blank = {n for n, cell in cells.items() if not _changes(cell).any()}
        if cover.kind in ("rectangle", "curve") and len(blank) >= _MOSTLY * len(cells):
            return under
        if len(blank) == len(cells):
            return _with_stray_letters(under, span) if cover.kind == "stroke" else under
        # A stroke or a picture need not fill its box, so each run of letters is judged on its own.
        positions: set[int] = set()
        for is_flat, group in groupby(sorted(cells), key=lambda n: _is_flat(cells[n])):
            if is_flat and len(run := list(group)) > 1:
                positions |= under & set(range(run[0], run[-1] + 1))
        return _with_stray_letters(positions, span)

    def _labels(self, index: int, cover: Cover, frame: Frame) -> list[int]:
        """The text that is printed on the cover where the span is, such as "(b)(6)" or a correction."""
        span = self._page.spans[index]
        if index in self._painting.reprinted:  # its later copy may be on the cover too
            return []
        body = _body(*frame.enter(span.rect))
        rect, area = frame.leave(body), frame.leave(Rect(*cover[:4]))
        rows = range(int(max(rect[1], 0) // _ROW), int(min(rect[3], self._page.height) // _ROW) + 1)
        return sorted(
            {
                other
                for row in rows
                for other in self._rows.get(row, ())
                if other != index and (other >= cover.spans_before or cover.kind == "stroke")
                for label in [self._page.spans[other]]
                if _overlaps(label, rect) and is_inside(label, area) and label.rotation != SLANTED
                if cover.kind == "picture" or contrast(label.style.color, cover.color) > DARK
            }
        )

    @cached_property
    def _rows(self) -> dict[int, list[int]]:
        rows = defaultdict(list)
        for index in self._kept:
            _, top, _, bottom = self._page.on_page(self._page.spans[index].rect)
            if index not in self._painting.unpainted:
                for row in range(int(top // _ROW), int(bottom // _ROW) + 1):
                    rows[row].append(index)
        return rows

    @cached_property
    def _glyph_boxes(self) -> tuple[list[Rect], list[int]]:
        """All the page's, and where those of each span start."""
        lengths = (len("".join(span.text.split())) for span in self._page.spans)
        return self._painting.glyph_boxes(), [0, *accumulate(lengths)]

    def _own_boxes(self, index: int, frame: Frame) -> list[Rect]:
        """Those of the span's glyphs, in the frame; none, if they cannot be told."""
        boxes, starts = self._glyph_boxes
        own = boxes[starts[index] : starts[index + 1]] if len(boxes) == starts[-1] else []
        return [frame.enter(box) for box in own]

    def _is_tilted(self, index: int, frame: Frame) -> bool:
        """Then its letters leave the level box in which they are looked for."""
        own = self._own_boxes(index, frame)
        return bool(own) and abs(own[0][3] - own[-1][3]) > _LEVEL * self._page.spans[index].style.size

    def _extents(self, index: int, frame: Frame) -> list[tuple[float, float]]:
        """Where each character of the span starts and ends, in the frame."""
        upright = frame.enter_spans([self._page.spans[index]])[0]
        if RIGHT_TO_LEFT.search(upright.text):  # a single word, whose letters are no longer in page order
            return [(upright.x0, upright.x1)] * len(upright.text)
        own = self._own_boxes(index, frame)
        if not own or not all(upright.x0 - 1 <= box[0] and box[2] <= upright.x1 + 1 for box in own):
            return _estimated_extents(upright)
        waiting, extents, right = iter(own), [], upright.x0
        for letter in upright.text:
            left, _, right, _ = (right, 0, right, 0) if letter.isspace() else next(waiting)
            extents.append((left, right))
        return extents

    def _tones(self, frame: Frame, rect: Rect) -> Tones:
        pixels = self._picture.part(frame.leave(rect))
        return (np.rot90(pixels, frame.rotation) if frame.rotation else pixels).astype(np.int16)


def _is_bar(cover: Cover, index: int, span: Span, tones: Tones) -> bool:
    """Whether the cover is a dark mark on the text, and neither a photograph nor a dark background."""
    brightness = tones.max(axis=2)
    is_background = cover.spans_before <= index and cover.y1 - cover.y0 > _TALLEST_HIGHLIGHT * span.style.size
    if is_background and cover.color != BLACK:
        return False
    is_tall_picture = cover.kind == "picture" and cover.y1 - cover.y0 > _TALLEST_HIGHLIGHT * span.style.size
    is_photograph = is_tall_picture and np.ptp(brightness) >= SAME_TONE
    return bool(np.median(brightness) < 2 * DARK and not is_photograph)


def _all_of(span: Span, left: float, right: float, reason: Reason, is_under_bar: bool) -> Hidden:
    return Hidden(set(range(len(span.text))), [(left, right)] * len(span.text), reason, is_under_bar)


def _estimated_extents(span: Span) -> list[tuple[float, float]]:
    offsets = offsets_in(span, advances)
    return [(span.x0 + offsets[n], span.x0 + offsets[n + 1]) for n in range(len(span.text))]


def _between(span: Span, extents: list[tuple[float, float]], left: float, right: float) -> set[int]:
    """The positions of the characters whose centres lie there."""
    return {
        n for n, (a, b) in enumerate(extents) if left <= (a + b) / 2 <= right and not span.text[n].isspace()
    }


def _with_stray_letters(positions: set[int], span: Span) -> set[int]:
    """A marker's uneven end may leave a part of a word's first or last letter."""
    text = f"  {span.text}  "
    strays = {
        n + step
        for n in positions
        for step in (-1, 1)
        if text[n + 2].isalnum() and text[n + 2 + step].isalnum() and not text[n + 2 + 2 * step].isalnum()
    }
    return positions | strays


def _body(left: float, top: float, right: float, bottom: float) -> Rect:
    return Rect(left, top + _BODY[0] * (bottom - top), right, top + _BODY[1] * (bottom - top))


def _overlaps(span: Span, rect: Rect) -> bool:
    _, top, _, bottom = span.rect if span.rotation else _body(*span.rect)
    return min(span.x1, rect[2]) - max(span.x0, rect[0]) > 1 and top < rect[3] and rect[1] < bottom


def _changes(tones: Tones) -> NDArray[np.bool_]:
    """For each column but the first, whether it differs visibly from the one before."""
    is_step = np.abs(np.diff(tones, axis=1)).max(axis=2, initial=0) >= SAME_TONE
    is_lit = tones.max(axis=2, initial=0) >= DARK
    return np.asarray((is_step & (is_lit[:, 1:] | is_lit[:, :-1])).any(axis=0))


def _is_black(tones: Tones) -> bool:
    return bool(tones.size and tones.max() < DARK)


def _is_flat(tones: Tones) -> bool:
    return _is_black(tones) or bool(tones.size and np.ptp(tones, axis=(0, 1)).max() < SAME_TONE)


def _runs(is_set: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Where each run of true values starts and stops."""
    return [run.span() for run in _TRUE_RUN.finditer(is_set.tobytes())]

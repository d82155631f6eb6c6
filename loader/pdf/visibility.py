"""Judges from the rendered page which characters of a span can be seen.

A letter is seen if the page looks different there without its text. Text that is not painted itself, such as
an OCR layer, is seen if the page shows writing in its place.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

from more_itertools import chunked
from PIL import ImageChops

from pincite.loader.model.frames import Boxed, around, height_of, is_inside, joined_text, width_of
from pincite.loader.model.geometry import Rect, size_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.report import Reason
from pincite.loader.pdf.covers import may_clash
from pincite.loader.pdf.glyphs import Glyph
from pincite.loader.pdf.math_fonts import is_math_font
from pincite.loader.pdf.painting import ANY_COLOR, Paint, Painting
from pincite.loader.pdf.rendering import DARK, FAINT, PagePicture
from pincite.loader.pdf.scan_bars import black_bars
from pincite.loader.text.bidi import RIGHT_TO_LEFT

# Shares of a box that are left out at each end: along its line, and across it.
_LETTER_CORE = 0.2, 0.28  # every letter has ink here, and a bar that covers this much makes it illegible
_MIDDLE_LINE = 0.0, 0.47
_WORD_CORE = 0.0, 0.2
_BAR_CORE = 0.1, 0.35
_WITH_GAPS = 0.0, -0.3
# If this share of the letters under a cover do not show, the rest only show its edge or its label.
_MOST_OF_A_RECTANGLE = 0.6
_MUCH_OF_A_SCANNED_BAR = 0.3
# The contrast between two lines of writing, as a share of that in them. Photographs have about 0.5.
_BUSIEST_GAP = 0.35
_STROKE = 3  # pixels between those that are compared
_STRAIGHT = 6  # font sizes; so far, even a line of a crooked scan keeps to its row
_SAMPLE = 25  # spans
_FEW_SUSPECTS = 12  # to render and read each on its own is quicker than the area around them all
_SPECKS = 0.03  # of a bar's pixels
_EVEN_SHARE = 0.6  # of a bar
_LONGEST_BULLET = 3  # letters; a white number may stand on a typed disc
_ASTRAY = 0.3  # font sizes; a glyph that is further from a span may be of the same word in the next line
_STEEPEST = 0.15  # the slope of a line that counts as level
_TALLEST_BAR = 3  # font sizes

# These match a span's text with its unseen letters as "#", unseen signs as "-" and seen letters as "a".
_UNSEEN = re.compile(r"-*+#(?:[ ,-]*+#)+-*|(?<!\S)[#-]++(?!\S)")  # one letter alone may just be thin
_WITH_STRAY_LETTERS = re.compile(r"(?:(?<!a)a)?#++(?:a(?!a))?")  # which a marker's uneven end leaves


@dataclass(slots=True)
class Hidden:
    """The characters of a span that cannot be seen, by their position in its text."""

    positions: set[int]
    boxes: list[Rect]  # of all its characters
    reason: Reason
    is_under_bar: bool  # what hides them is dark, and so meant to be noticed
    labels: list[Span]  # what is printed in their place, such as "(b)(6)" or a correction


def judge_suspects(
    page: PageContent,
    painting: Painting,
    picture: PagePicture,
    suspects: dict[int, list[Paint]],
    pictured: set[int],
) -> tuple[dict[int, Hidden], list[Rect]]:
    """What is hidden of each suspect span, by its `id`; and the bars in the scan of `pictured` spans.

    `suspects` has the covers of each span by its index, in order.
    """
    spans = page.spans
    # Some programs paint the words that they read, and lay the scan over them.
    under_scan = {n for n, covers in suspects.items() if any(_is_scan_over(c, n, page) for c in covers)}
    if 2 * len(under_scan) <= len(spans):
        under_scan = set()
    hidden: dict[int, Hidden | None] = {}
    for group in chunked(suspects, 1 if len(suspects) <= _FEW_SUSPECTS else None):
        x0, y0, x1, y1 = around([spans[index] for index in group])
        tilt = _STEEPEST * max(x1 - x0, y1 - y0)
        area = Rect(x0 - tilt, y0 - tilt, x1 + tilt, y1 + tilt)
        judge = _Judge(page, painting, picture if pictured or under_scan else picture.within(area), area)
        hidden |= {n: judge.hidden_in_print(n, suspects[n]) for n in group if n not in pictured}
    pictured = pictured.intersection(suspects).union(filter(hidden.get, under_scan))
    in_pictures, bars = _judge_pictured(page, painting, picture, pictured) if pictured else ({}, [])
    return {id(spans[index]): found for index, found in (hidden | in_pictures).items() if found}, bars


def _judge_pictured(
    page: PageContent, painting: Painting, picture: PagePicture, pictured: set[int]
) -> tuple[dict[int, Hidden | None], list[Rect]]:
    """What is hidden of the spans that stand for writing in a picture, by index; and that picture's bars."""
    spans, hidden = page.spans, {}
    unpainted = sorted(pictured - painting.stencils)
    if unpainted and not _is_writing(picture, [spans[index] for index in unpainted]):
        hidden, pictured = {index: _all_of(spans[index]) for index in unpainted}, pictured & painting.stencils
    bars = black_bars(picture, [spans[index] for index in pictured])
    judge, near = _Judge(page, painting, picture, page.rect), Nearby(bars)
    return hidden | {
        n: judge.hidden_in_picture(n, near.touching(*spans[n].rect)) for n in sorted(pictured)
    }, bars


def _is_writing(picture: PagePicture, spans: list[Span]) -> bool:
    """Whether the picture is calm between the lines of most spans, as a photograph is not."""
    shares = []
    for span in spans[:: len(spans) // _SAMPLE + 1]:
        reach = _STRAIGHT * span.style.size
        start = Rect(span.x0, span.y0, min(span.x1, span.x0 + reach), min(span.y1, span.y0 + reach))
        part = picture.part(_core(start, span, _WITH_GAPS), picture.displayed).convert("L")
        part = part.rotate(90 * (span.rotation % 2), expand=True)
        by_row = (
            ImageChops.difference(part, ImageChops.offset(part, _STROKE, 0)).reduce((part.width, 1)).tobytes()
        )
        shares.append(min(by_row) / max(*by_row, 1))
    return median(shares) < _BUSIEST_GAP


def _all_of(span: Span) -> Hidden:
    return Hidden(set(range(len(span.text))), _even_boxes(span), "unpainted", False, [])


def _is_scan_over(cover: Paint, index: int, page: PageContent) -> bool:
    return cover.spans_before > index and cover.color == ANY_COLOR and page.is_scan(Rect(*cover[:4]))


class _Judge:
    """Answers for the spans in an area of one page, which it is asked about in their order."""

    def __init__(self, page: PageContent, painting: Painting, picture: PagePicture, area: Rect) -> None:
        self._page, self._painting, self._picture, self._area = page, painting, picture, area
        painted = [index for index in range(len(page.spans)) if index not in painting.unpainted]
        self._order = {id(page.spans[index]): index for index in painted}
        self._painted = Nearby([page.spans[index] for index in painted])
        self._next_glyph = 0

    def hidden_in_print(self, index: int, covers: list[Paint]) -> Hidden | None:
        """What is hidden of a span that is painted."""
        span = self._page.spans[index]
        is_covered = not covers or any(cover.spans_before > index for cover in covers)
        is_plain = self._painting.is_complete and not is_covered
        if is_plain and self._picture.sets_off(span.style.color, _core(span, span, _WORD_CORE)):
            return None
        boxes = self._boxes(span)
        looks = "".join([self._look(letter, box, span) for letter, box in zip(span.text, boxes, strict=True)])
        positions = {n for run in _UNSEEN.finditer(looks) for n in range(*run.span())}
        if "a" not in looks and any(_is_picture_of(span, index, cover) for cover in covers):
            return self.hidden_in_picture(index, [])
        labels = []
        for cover in covers:
            on_cover = self._labels(index, cover)
            if under := _hidden_under(cover, span, boxes, looks, on_cover):
                positions |= under
                labels += on_cover
        reason: Reason = "covered" if is_covered else "same colour as background"
        return self._verdict(span, positions, boxes, covers, reason, labels)

    def hidden_in_picture(self, index: int, bars: list[Rect]) -> Hidden | None:
        """What is hidden of a span that stands for writing in a picture. It may lie a little off."""
        span = self._page.spans[index]
        boxes = self._boxes(span)
        positions: set[int] = set()
        for word in re.finditer(r"\S+", span.text):
            if not self._has_ink(around(boxes[word.start() : word.end()]), span):
                positions.update(range(*word.span()))
        for bar in bars:
            under = [n for n, box in enumerate(boxes) if is_inside(box, bar) and not span.text[n].isspace()]
            is_black = [self._picture.is_black(_core(boxes[n], span, _MIDDLE_LINE)) for n in under]
            if len(under) > 1 and fmean(is_black) >= _MUCH_OF_A_SCANNED_BAR:
                positions.update(under)
        return self._verdict(span, positions, boxes, [], "covered", [])

    def _look(self, letter: str, box: Rect, span: Span) -> str:
        """A character's part in the patterns above. A sign's ink may be anywhere in its box."""
        if letter.isspace():
            return " "
        if not is_inside(box, self._page.rect):
            return "#"
        if letter.isalnum() and not is_math_font(span.style.font):
            return "a" if self._picture.shows_text(_core(box, span, _LETTER_CORE)) else "#"
        return "," if box.x0 == box.x1 or self._picture.shows_text(box) else "-"

    def _has_ink(self, word: Rect, span: Span) -> bool:
        """Unlike a blank or a bar."""
        length = height_of(word) if span.rotation % 2 else width_of(word)
        slack = max(span.style.size / max(length, 1) - 1, 0) / 2  # a short word may miss its ink
        is_sign = not any(map(str.isalnum, span.text))
        return not self._picture.is_flat(_core(word, span, (-slack, 0 if is_sign else _WORD_CORE[1])), FAINT)

    def _labels(self, index: int, cover: Paint) -> list[Span]:
        """The text that is printed on the cover in the span's place, and whose ink passes for the span's."""
        span = self._page.spans[index]
        if cover.color == ANY_COLOR and cover.spans_before <= index:
            return []
        return [
            other
            for other in self._painted.touching(*_core(span, span, _LETTER_CORE))
            if other is not span and other.rotation == span.rotation and is_inside(other, Rect(*cover[:4]))
            if cover.stroked or self._order[id(other)] >= cover.spans_before
            if cover.color == ANY_COLOR or not may_clash(other.style.color, cover.color)
        ]

    def _verdict(
        self,
        span: Span,
        positions: set[int],
        boxes: list[Rect],
        covers: list[Paint],
        reason: Reason,
        labels: list[Span],
    ) -> Hidden | None:
        if not positions:
            return None
        looks = ["#" if n in positions else "a" if c.isalnum() else " " for n, c in enumerate(span.text)]
        runs = _WITH_STRAY_LETTERS.finditer("".join(looks))
        positions = {n for run in runs for n in range(*run.span())}
        under = around([boxes[n] for n in positions])
        may_be_blot = len(positions) == 1 and all(cover.color == ANY_COLOR for cover in covers)
        return Hidden(positions, boxes, reason, not may_be_blot and self._is_bar(under, span, covers), labels)

    def _is_bar(self, rect: Rect, span: Span, covers: list[Paint]) -> bool:
        """Whether it is dark, and even but for a label. A wide ground must be black, not merely dark."""
        thickness = min([min(size_of(cover[:4])) for cover in covers], default=0)
        lightest = 2 * DARK if thickness < _TALLEST_BAR * span.style.size else FAINT
        tones = self._picture.tones(_core(rect, span, _BAR_CORE), self._picture.background)
        usual = tones[round(_EVEN_SHARE * (len(tones) - 1))]
        return usual < lightest and usual - tones[round(_SPECKS * len(tones))] < FAINT

    @cached_property
    def _glyphs(self) -> tuple[list[Glyph], str]:
        glyphs = self._painting.glyphs_in(self._area)
        return glyphs, joined_text(glyphs, "")

    def _boxes(self, span: Span) -> list[Rect]:
        """One for each character. A space has that of a letter beside it."""
        (glyphs, all_letters), letters = self._glyphs, "".join(span.text.split())
        start = all_letters.find(letters, self._next_glyph)
        while start >= 0 and not is_inside(glyphs[start], span.rect, _ASTRAY * span.style.size):
            start = all_letters.find(letters, start + 1)
        if start < 0:
            return _even_boxes(span)
        self._next_glyph = start
        boxes: list[Rect] = []
        for letter in span.text:
            box = Rect(*glyphs[min(start, len(glyphs) - 1)][1:5])
            is_in_ligature = boxes and box.x0 == box.x1  # its first letter has all the width
            boxes.append(boxes[-1] if is_in_ligature else box)
            start += not letter.isspace()
        return boxes


def _is_picture_of(span: Span, index: int, cover: Paint) -> bool:
    """Words that are drawn as a picture get a span from its `ActualText`, which is not painted itself."""
    is_picture_behind = cover.color == ANY_COLOR and cover.spans_before <= index
    return is_picture_behind and height_of(cover) < _TALLEST_BAR * span.style.size


def _hidden_under(cover: Paint, span: Span, boxes: list[Rect], looks: str, labels: list[Span]) -> set[int]:
    """All the characters under the cover, if it has proved opaque where no label is in the way."""
    under = {n for n, box in enumerate(boxes) if is_inside(box, Rect(*cover[:4]))}
    in_the_way = Nearby(labels)
    letters = [n for n in under if looks[n] in "a#"]
    clear = [looks[n] for n in letters if not in_the_way.touching(*_core(boxes[n], span, _LETTER_CORE))]
    if not letters or (not clear and cover.spans_before == 0 and len(letters) < _LONGEST_BULLET):
        return set()
    is_opaque_box = cover.is_rect and cover.color != ANY_COLOR
    most_seen = (1 - _MOST_OF_A_RECTANGLE) * len(letters) if is_opaque_box else 0
    return under if clear.count("a") <= most_seen else set()


def _even_boxes(span: Span) -> list[Rect]:
    """For a word whose glyphs are not known, or not in the order of its letters."""
    step = width_of(span) / len(span.text)
    if span.rotation:
        return [span.rect] * len(span.text)
    boxes = [
        Rect(span.x0 + n * step, span.y0, span.x0 + (n + 1) * step, span.y1) for n in range(len(span.text))
    ]
    return boxes[::-1] if RIGHT_TO_LEFT.search(span.text) else boxes


def _core(box: Boxed, span: Span, margins: tuple[float, float]) -> Rect:
    """The inner part of a box on the span's line."""
    across, down = margins[::-1] if span.rotation % 2 else margins
    x, y = across * (box.x1 - box.x0), down * (box.y1 - box.y0)
    return Rect(box.x0 + x, box.y0 + y, box.x1 - x, box.y1 - y)

"""The words of a page and where they stand, for questions about what lies inside a box."""

import re
import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap

from more_itertools import chunked

from pincite.loader.model.frames import Boxed, height_of, is_inside, reading_frame, rows_of, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import ASCENT, DESCENT, Span, Style, glyph_span
from pincite.loader.text.bidi import RIGHT_TO_LEFT, in_logical_order, reads_leftward
from pincite.loader.text.cleaning import clean
from pincite.loader.text.cutting import cut
from pincite.loader.text.scripts import CJK

WORD = re.compile(rf"[{CJK}]|[^\s{CJK}]+")
_EDGES = struct.Struct("4f")
_SLACK = 2  # points
_WORD_GAP = 0.14  # line heights


@dataclass(slots=True, frozen=True)
class Printed:
    """A page's spans in little memory: a line of `text`, four `edges` and a rotation for each."""

    text: str
    edges: "array[float]"
    rotations: bytes

    @classmethod
    def of(cls, spans: list[Span]) -> "Printed":
        """A formula is kept as its glyphs."""
        if any(span.formula for span in spans):
            spans = [part for span in spans for part in _as_printed(span)]
        text = "\n".join([span.text.replace("\n", " ") for span in spans])
        edges = array("f", b"".join([_EDGES.pack(s.x0, s.y0, s.x1, s.y1) for s in spans]))
        return cls(text, edges, bytes([span.rotation for span in spans]))

    def rows(self) -> list[list[str | float]]:
        """For each span, its text, its four edges and its rotation."""
        return [
            [text, *(round(edge, 2) for edge in rect), rotation] for text, rect, rotation in self._spans()
        ]

    def words(self, pattern: re.Pattern[str] = WORD) -> list[Span]:
        return [word for span in starmap(_span, self._spans()) for word in cut(span, pattern)]

    def _spans(self) -> Iterator[tuple[str, Rect, int]]:
        return zip(
            self.text.split("\n"), map(Rect._make, chunked(self.edges, 4)), self.rotations, strict=False
        )


def _span(text: str, rect: Rect, rotation: int) -> Span:
    height = width_of(rect) if rotation % 2 else height_of(rect)
    return Span(text, *rect, Style("", height / (ASCENT + DESCENT)), rotation)


def _as_printed(span: Span) -> list[Span]:
    return [glyph_span(glyph, span) for glyph in span.formula.glyphs] if span.formula else [span]


def text_under(spans: Nearby[Span], rect: Rect) -> str:
    """The words whose centres lie in the rectangle, on one line."""
    return (
        text_of([part for span in spans.touching(*rect) for part in _parts_in(span, rect)])
        .replace("\n", " ")
        .strip()
    )


def _parts_in(span: Span, rect: Rect) -> list[Span]:
    is_whole = not span.rotation and span.x0 > rect.x0 - _SLACK and span.x1 < rect.x1 + _SLACK
    return [part for part in ([span] if is_whole else cut(span, WORD)) if is_inside(part, rect)]


def same_row(one: Boxed, other: Boxed) -> bool:
    return min(one.y1, other.y1) - max(one.y0, other.y0) > 0.5 * min(height_of(one), height_of(other))


def text_of(spans: list[Span]) -> str:
    """One line for each row."""
    lines = []
    for row in rows_of(reading_frame(spans).enter_spans(spans)):
        pieces = [row[0].text]
        for before, span in pairwise(row):
            pieces += [" ", span.text] if _is_spaced(before, span) else [span.text]
        if RIGHT_TO_LEFT.search(text := "".join(pieces)):
            text = "".join(in_logical_order(pieces, from_right=reads_leftward(text)))
        lines.append(" ".join(clean(text).split()))
    return "\n".join(lines)


def _is_spaced(before: Span, after: Span) -> bool:
    return after.x0 - before.x1 > _WORD_GAP * min(height_of(after), height_of(before))

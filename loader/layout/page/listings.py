"""Keeps the exact spacing of listings."""

import cmath
import math
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.model.frames import middle_x, width_of
from pincite.loader.model.page_content import Span

_WIDEST_CELL = 1.25  # glyph widths; LaTeX's `listings` centres words in cells wider than its font's
_PLAIN_GAP = 0.5  # cells
_PITCH_STEPS = 50
_MEASURED_SPANS = 40
_ON_GRID = 0.9  # of a perfect fit


def _inked(line: Line) -> list[Span]:
    return [span for span in line.spans if span.text != " "]


def keep_spacing(block: Block) -> None:
    """Gives each typewriter line its `verbatim` text, in case the block proves to be code."""
    lines = [line for line in block.lines if line.style.mono and not line.mirrored]
    if block.table or not lines:
        return
    spans = [span for line in lines for span in line.spans if span.style.mono and span.text != " "]
    pitch = _pitch(spans)
    for line in lines:
        inked = _inked(line)
        text = inked[0].text + "".join(" " * _spaces(*pair, pitch) + pair[1].text for pair in pairwise(inked))
        if "".join(text.split()) == "".join(line.text.split()):  # else it has scripts or accents
            line.verbatim = text


def _spaces(before: Span, span: Span, pitch: float) -> int:
    """How many stand between two spans. A few words may suggest too wide a pitch, so a plain gap is one."""
    empty_cells = (_cells(span, pitch)[0] - _cells(before, pitch)[1]) / pitch
    is_parted = empty_cells > 0.25 or span.x0 - before.x1 > _PLAIN_GAP * pitch
    return max(round(empty_cells), 1) if is_parted else 0


def _cells(span: Span, pitch: float) -> tuple[float, float]:
    middle, half = middle_x(span), len(span.text) * pitch / 2
    return (middle - half, middle + half) if span.style.mono and span.text.isascii() else (span.x0, span.x1)


def _pitch(spans: list[Span]) -> float:
    """The width of a character's cell: that at which the words stand in columns."""
    longest = max(spans, key=lambda span: len(span.text))
    narrowest = max(width_of(longest) / len(longest.text), 0.1)

    measured = spans[:_MEASURED_SPANS]
    # Where each one's first cell starts, as `_cells` has it: so many points less so many cells.
    starts = [(middle_x(s), len(s.text) / 2) if s.text.isascii() else (s.x0, 0) for s in measured]

    def fit(pitch: float) -> float:
        return abs(sum([cmath.rect(1, math.tau * (x / pitch - cells)) for x, cells in starts])) / len(starts)

    if fit(narrowest) > _ON_GRID:
        return narrowest
    best = max((narrowest * _WIDEST_CELL ** (step / _PITCH_STEPS) for step in range(_PITCH_STEPS)), key=fit)
    return best if fit(best) > _ON_GRID**2 else narrowest

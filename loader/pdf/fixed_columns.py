"""Reads code that is set in the text's font but in fixed columns, as LaTeX's `listings` does by default.

Each word is spread over as many cells as it has letters, so that there seem to be spaces everywhere. Such
lines get new spans, as if they were typed.
"""

import cmath
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import pymupdf

from pincite.loader.model.frames import BY_X, around, is_inside
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import ASCENT, DESCENT, PageContent, Span, Word
from pincite.loader.pdf.mupdf_checks import blocks_of, run_page

_SPACED_BRACKET = re.compile(r"[a-z] ?[(\[] [A-Za-z\"”)\]]")
_AS_TYPED = str.maketrans("∗−”’‘", "*-\"'`")
_MOST_TRIES = 12  # rows from which columns are measured
_FEWEST_WORDS, _FEWEST_LETTERS = 3, 10  # of such a row; capitals are as wide as a cell anyway

# In font sizes.
_PITCHES = [0.58 * 1.001**step for step in range(170)]
_SPACE = 0.45
_WIDEST_DROP = 4.0  # two blank lines
# In cells.
_OFF_CENTRE = 0.3
_SHORTFALL = -0.5, 0.9  # of a word's ink from its cells' width


class _Row(NamedTuple):
    words: list[Word]
    baseline: float
    size: float


class _Columns(NamedTuple):
    pitch: float
    edge: float  # of one of the cells

    def start_of(self, word: Word) -> float:
        """The number of its first cell, which is whole if it is centred in its cells."""
        return ((word.x0 + word.x1) / 2 - self.edge) / self.pitch - len(word.text) / 2

    def holds(self, word: Word) -> bool:
        start, shortfall = self.start_of(word), len(word.text) - (word.x1 - word.x0) / self.pitch
        return abs(start - round(start)) < _OFF_CENTRE and _SHORTFALL[0] < shortfall < _SHORTFALL[1]


def with_fixed_columns(page: pymupdf.Page, content: PageContent) -> PageContent:
    """The page with a span in a typewriter's style for each word of such listings."""
    text = "".join([span.text for span in content.spans if not span.style.mono])
    if not ("( " in text or "[ " in text) or len(_SPACED_BRACKET.findall(text)) < 2:
        return content
    rows = list(_rows(page, content))
    seeds = [index for index, row in enumerate(rows) if _may_show_columns(row)]
    seeds.sort(key=lambda index: rows[index].words[0].x1 - rows[index].words[-1].x0)  # the longest first
    done: set[int] = set()
    for seed in seeds[:_MOST_TRIES]:
        if seed not in done:
            columns = _columns_of(rows[seed])
            if len(listing := _listing_around(seed, rows, columns)) > 1:
                for index in sorted(listing - done):
                    content = _retyped(content, rows[index], columns)
                done |= listing
    return content


def _rows(page: pymupdf.Page, content: PageContent) -> Iterator[_Row]:
    """Those of each size in the order of painting, without a line's number."""
    lines = (line for block in blocks_of(run_page(page), with_glyphs=True) for line in block.get("lines", ()))
    by_size: defaultdict[float, list[_Row]] = defaultdict(list)
    for span in (span for line in lines if line["dir"][0] > 0.99 for span in line["spans"]):
        size, baseline = span["size"], span["origin"][1]
        rows = by_size[round(size)]
        if not rows or abs(rows[-1].baseline - baseline) > 0.5 * size:
            rows.append(_Row([], baseline, size))
        rows[-1].words.extend(Word(one["c"], *one["bbox"]) for one in span["chars"] if not one["c"].isspace())
    underscores = defaultdict(list)  # which TeX draws as short rules
    for shape in content.shapes:
        if shape.y1 - shape.y0 < 1.5 < shape.x1 - shape.x0 < 6:
            underscores[round(shape.y1)].append(Word("_", *shape.rect))
    for glyphs, baseline, size in (row for rows in by_size.values() for row in rows if row.words):
        digits = len(list(takewhile(lambda glyph: glyph.text.isdecimal(), glyphs)))
        if 0 < digits < len(glyphs) and glyphs[digits].x0 - glyphs[digits - 1].x1 < 0.9 * size:
            digits = 0
        if glyphs := glyphs[digits:]:
            level = (one for step in (-1, 0, 1) for one in underscores.get(round(baseline) + step, ()))
            drawn = [one for one in level if glyphs[0].x0 - 2 * size < one.x0 < glyphs[-1].x1 + 2 * size]
            yield _Row(_words(sorted(glyphs + drawn, key=BY_X), size), baseline, size)


def _words(glyphs: list[Word], size: float) -> list[Word]:
    starts = [n for n, (one, other) in enumerate(pairwise(glyphs), 1) if other.x0 - one.x1 > _SPACE * size]
    parts = (glyphs[start:stop] for start, stop in pairwise([0, *starts, len(glyphs)]))
    return [Word("".join([glyph.text for glyph in part]), *around(part)) for part in parts]


def _may_show_columns(row: _Row) -> bool:
    """Whether it has enough words, and small letters as wide as in fixed columns. Ordinary ones are not."""
    letters = sum(sum(map(str.islower, word.text)) for word in row.words)
    if len(row.words) < _FEWEST_WORDS or letters < _FEWEST_LETTERS:
        return False
    narrowest = _PITCHES[0] * row.size
    return all(word.x1 - word.x0 > (len(word.text) - _SHORTFALL[1]) * narrowest for word in row.words)


def _columns_of(row: _Row) -> _Columns:
    """Those in which its words start most evenly. Each start counts as a point on a circle of one cell."""

    def resultant(pitch: float) -> complex:
        return sum([cmath.rect(1, math.tau * _Columns(pitch, 0).start_of(word)) for word in row.words])

    pitch = max((share * row.size for share in _PITCHES), key=lambda pitch: abs(resultant(pitch)))
    return _Columns(pitch, pitch * cmath.phase(resultant(pitch)) / math.tau)


def _listing_around(seed: int, rows: list[_Row], columns: _Columns) -> set[int]:
    found = set()
    for step in -1, 1:
        index, last = seed, rows[seed]
        while 0 <= index < len(rows) and all(map(columns.holds, (row := rows[index]).words)):
            if not 0 <= step * (row.baseline - last.baseline) < _WIDEST_DROP * row.size:
                break
            found.add(index)
            index, last = index + step, row
    return found


def _retyped(content: PageContent, row: _Row, columns: _Columns) -> PageContent:
    """The page with the row's spans replaced, unless they have other letters, as where some are hidden."""
    top, bottom = row.baseline - ASCENT * row.size, row.baseline + DESCENT * row.size
    area = Rect(row.words[0].x0, top, row.words[-1].x1, bottom)
    old = {index: span for index, span in enumerate(content.spans) if is_inside(span, area)}
    printed = "".join(span.formula.printed if span.formula else span.text for span in old.values())
    is_same = _letters(printed) == _letters("".join(word.text for word in row.words))
    if not (old and is_same) or any(span.style.mono for span in old.values()):
        return content
    place, first = next(iter(old.items()))
    style = first.style._replace(size=round(row.size, 1), bold=False, italic=False, mono=True)
    typed = []
    for word in row.words:
        left = columns.edge + round(columns.start_of(word)) * columns.pitch
        right = left + len(word.text) * columns.pitch
        typed.append(Span(word.text.translate(_AS_TYPED), left, top, right, bottom, style, 0, first.tag))
    kept = [span for index, span in enumerate(content.spans) if index not in old]
    return replace(content, spans=[*kept[:place], *typed, *kept[place:]])


def _letters(text: str) -> list[str]:
    return sorted(filter(str.isalnum, text))

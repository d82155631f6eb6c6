"""Cuts a sheet that holds several pages into these: a spread, a handout or a condensed transcript."""

import re
from collections import defaultdict
from itertools import pairwise, product

from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import PAGE_NUMBER
from pincite.loader.layout.prose import is_prose
from pincite.loader.model.frames import Frame, around, is_inside, rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Shape, Style
from pincite.loader.model.thresholds import MARGIN, THICKEST_RULE

_PAGES_TO_A_SHEET = range(3, 10)  # the last sheet may be partly filled
_SMALLEST_PAGE = 0.22  # of the sheet's width and height
_SPREAD_SHAPE = 1.2  # its width over its height, at the least
_NARROWEST_SPREAD = 80  # font sizes; a slide has larger type
_FOLD = 1.0  # font sizes that are blank on each side of it
_FEWEST_LINES = 4  # of prose on a spread, or of rows that show a table
_DIGITS = re.compile(r"\d+")


def pages_on(lines: list[Line], shapes: list[Shape], frame: Frame, size: float) -> dict[Rect, Line | None]:
    """The area of each in reading order, with its page number where that shows the order; or nothing."""
    series: defaultdict[tuple[Style, str], dict[int, Line]] = defaultdict(dict)
    for line in lines:
        if len(line.text) < 9 and PAGE_NUMBER.fullmatch(line.text) and (digits := _DIGITS.search(line.text)):
            series[line.style, line.text[: digits.start()]][int(digits[0])] = line
    for numbers in series.values():
        is_count = len(numbers) in _PAGES_TO_A_SHEET and max(numbers) - min(numbers) < len(numbers)
        if is_count and (pages := _tiles([numbers[n] for n in sorted(numbers)], lines, frame, size)):
            return pages
    fold = frame.width / 2
    halves = [Rect(0, 0, fold, frame.height), Rect(fold, 0, frame.width, frame.height)]
    is_wide = frame.width > max(_SPREAD_SHAPE * frame.height, _NARROWEST_SPREAD * size)
    return dict.fromkeys(halves) if is_wide and _is_spread(lines, shapes, halves, size) else {}


def _tiles(numbers: list[Line], lines: list[Line], frame: Frame, size: float) -> dict[Rect, Line | None]:
    """Equal parts of the sheet, if the numbers stand at one place in each, all at its head or its foot."""
    rows = rows_of(numbers)
    if len(rows) < 2 or len(rows[0]) < 2 or numbers[0].size > size + 1:
        return {}
    width, height = rows[0][1].x1 - rows[0][0].x1, rows[1][0].y1 - rows[0][0].y1
    if min(width / frame.width, height / frame.height) < _SMALLEST_PAGE:
        return {}
    count, edges = len(rows[0]), around(numbers)
    xs = [0, *(frame.width / 2 + (n - count / 2) * width for n in range(1, count)), frame.width]
    are_heads = sum(line.y0 > edges.y1 for line in lines) > sum(line.y1 < edges.y0 for line in lines)
    cuts = [row[0].y0 for row in rows[1:]] if are_heads else [row[0].y1 for row in rows[:-1]]
    tiles = [
        Rect(x0, y0, x1, y1)
        for (x0, x1), (y0, y1) in product(pairwise(xs), pairwise([0, *cuts, frame.height]))
    ]
    pages: dict[Rect, Line | None] = {t: n for n in numbers for t in tiles if is_inside(n, t)}
    is_crossed = any(line.x0 < x < line.x1 and edges.y0 < line.y0 < edges.y1 for line in lines for x in xs)
    return (
        {} if is_crossed or len(pages) < len(numbers) else pages | {t: None for t in tiles if t not in pages}
    )


def _is_spread(lines: list[Line], shapes: list[Shape], halves: list[Rect], size: float) -> bool:
    """Whether it has prose, and no text, rule or table's row runs over the fold."""
    _, _, fold, height = halves[0]
    rules = [s for s in shapes if s.y1 - s.y0 < THICKEST_RULE and MARGIN < s.y0 / height < 1 - MARGIN]
    parts: list[Line | Shape] = [*lines, *rules]
    if any(part.x0 - _FOLD * size < fold < part.x1 + _FOLD * size for part in parts):
        return False
    rows = sum(
        left.x1 < fold < right.x0 and abs(left.y0 - right.y0) < size for left, right in pairwise(lines)
    )
    return rows < _FEWEST_LINES <= sum(map(is_prose, lines))

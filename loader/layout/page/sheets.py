"""Cuts a sheet that holds several pages into these: a spread, a handout or a condensed transcript."""

import math
import re
from collections import defaultdict
from itertools import pairwise, product

from pincite.loader.layout.lines import Line
from pincite.loader.layout.prose import is_prose
from pincite.loader.model.frames import Frame, around, height_of, is_inside, rows_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Shape, Style
from pincite.loader.model.thresholds import MARGIN, THICKEST_RULE

_PAGES_TO_A_SHEET = range(3, 10)  # the last sheet may be partly filled
_SMALLEST_PAGE = 0.22  # of the sheet's width and height
_SPREAD_SHAPE = 1.2  # its width over its height, at the least
_NARROWEST_SPREAD = 80  # font sizes; a slide has larger type
_FEWEST_LINES = 4  # of prose on a spread, or of rows that show a table
_PAGE_NUMBER = re.compile(r"((?:[^\W\d]{1,6}\.? )?)(\d{1,4})")


def pages_on(lines: list[Line], shapes: list[Shape], frame: Frame, size: float) -> dict[Rect, Line | None]:
    """The area of each in reading order, with its page number where that shows the order."""
    series: defaultdict[tuple[Style, str], dict[int, Line]] = defaultdict(dict)
    for line in lines:
        if match := _PAGE_NUMBER.fullmatch(line.text):
            series[line.style, match[1]][int(match[2])] = line
    for numbers in series.values():
        is_count = len(numbers) in _PAGES_TO_A_SHEET and max(numbers) - min(numbers) < len(numbers)
        if is_count and (pages := _numbered([numbers[n] for n in sorted(numbers)], lines, frame, size)):
            return pages
    return dict.fromkeys(_tiles([frame.width / 2] if _is_spread(lines, shapes, frame, size) else [], []))


def _tiles(xs: list[float], ys: list[float]) -> list[Rect]:
    """The parts that these cuts make of the sheet and all around it."""
    across, down = (pairwise([-math.inf, *cuts, math.inf]) for cuts in (xs, ys))
    return [Rect(x0, y0, x1, y1) for (x0, x1), (y0, y1) in product(across, down)]


def _numbered(numbers: list[Line], lines: list[Line], frame: Frame, size: float) -> dict[Rect, Line | None]:
    """Equal parts of the sheet, if the numbers stand at one place in each, all at its head or its foot."""
    first, *rows = rows_of(numbers)
    if not rows or len(first) < 2 or first[0].size > size + 1:
        return {}
    width, (_, top, _, bottom) = first[1].x1 - first[0].x1, around(numbers)
    xs = [frame.width / 2 + (n - len(first) / 2) * width for n in range(1, len(first))]
    is_small = min(width / frame.width, (rows[0][0].y0 - top) / frame.height) < _SMALLEST_PAGE
    if is_small or any(line.x0 < x < line.x1 and top < line.y0 < bottom for line, x in product(lines, xs)):
        return {}
    are_heads = sum(line.y0 > bottom for line in lines) > sum(line.y1 < top for line in lines)
    ys = [low[0].y0 if are_heads else high[0].y1 for high, low in pairwise([first, *rows])]
    tiles = _tiles(xs, ys)
    pages = {tile: number for number, tile in product(numbers, tiles) if is_inside(number, tile)}
    return {tile: pages.get(tile) for tile in [*pages, *tiles]}


def _is_spread(lines: list[Line], shapes: list[Shape], frame: Frame, size: float) -> bool:
    """Whether it is wide and has prose, and no text, rule or table's row runs over the fold."""
    if frame.width < max(_SPREAD_SHAPE * frame.height, _NARROWEST_SPREAD * size):
        return False
    fold = frame.width / 2
    rules = [s for s in shapes if height_of(s) < THICKEST_RULE and MARGIN < s.y0 / frame.height < 1 - MARGIN]
    parts: list[Line | Shape] = [*lines, *rules]
    is_crossed = any(part.x0 - size < fold < part.x1 + size for part in parts)
    rows = sum(
        left.x1 < fold < right.x0 and abs(left.y0 - right.y0) < size for left, right in pairwise(lines)
    )
    return not is_crossed and rows < _FEWEST_LINES <= sum(map(is_prose, lines))

"""Cuts a page into regions, which are each read by themselves: its margins and body, or its panels.

Panels are areas of one size that hold nearly all the text, such as the slides of a handout.
"""

from collections import defaultdict
from itertools import groupby, pairwise

from pincite.loader.layout.blocks import text_block
from pincite.loader.layout.lines import Line, length_of
from pincite.loader.layout.page.gutters import LineOrBlock
from pincite.loader.layout.page.margins import split_margins
from pincite.loader.layout.patterns import PAGE_NUMBER
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.model.frames import Frame, around, is_inside, rows_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.nearby import outside
from pincite.loader.model.thresholds import TOUCHING

Region = tuple[list[LineOrBlock], RulingLines]

_SMALLEST_PANEL = 0.035  # of the sheet's area
_LEAST_COVERED = 0.2  # by drawn panels
_LEAST_TILED = 0.6  # by panels that only their numbers show
_MOST_OUTSIDE = 0.2  # of the sheet's text
_SLIDES_TO_A_SHEET = (4, 6, 8, 9)
_FOOT = 0.18  # of a panel's height


def find_regions(
    items: list[LineOrBlock], lines: list[Line], ruling: RulingLines, frame: Frame, size: float
) -> list[Region]:
    """In reading order. Panels go by their page numbers, which become footers, or else row by row."""
    panels = _equal_boxes(ruling, frame) or _numbered_tiles(lines, frame)
    if not panels or length_of(outside(lines, panels)) > _MOST_OUTSIDE * length_of(lines):
        return [(part, ruling) for part in split_margins(items, frame, size)]
    numbers = {panel: _number_in(panel, items) for row in rows_of(panels) for panel in row}
    pages = {panel: (len(line.text), line.text) for panel, line in numbers.items() if line}  # 9 before 10
    rest, top = outside(items, panels), around(panels).y0
    regions = [([item for item in rest if item.y0 < top], ruling)]
    for panel in sorted(pages, key=pages.__getitem__) if len(pages) == len(panels) else numbers:
        number = numbers[panel]
        inside = [item for item in items if is_inside(item, panel) and item is not number]
        regions.append((inside, ruling.within(panel, -2 * TOUCHING)))
        if number:
            regions.append(([text_block([number], frame, "footer")], ruling))
    return [*regions, ([item for item in rest if item.y0 >= top], ruling)]


def _number_in(panel: Rect, items: list[LineOrBlock]) -> Line | None:
    """The page number at the panel's foot."""
    foot = panel._replace(y0=panel.y1 - _FOOT * (panel.y1 - panel.y0))
    numbers = [item for item in items if is_inside(item, foot) and PAGE_NUMBER.fullmatch(item.text)]
    return numbers[0] if len(numbers) == 1 and isinstance(numbers[0], Line) else None


def _equal_boxes(ruling: RulingLines, frame: Frame) -> list[Rect]:
    """The largest set of drawn boxes that have one size."""
    sheet = frame.width * frame.height
    sides = sorted((round(rule.start), round(rule.end), rule.at) for rule in ruling.vertical)
    by_size: defaultdict[tuple[int, int], list[Rect]] = defaultdict(list)
    for (top, bottom), level in groupby(sides, key=lambda side: side[:2]):
        lids = between(ruling.horizontal, top - TOUCHING, top + TOUCHING)
        for (_, _, left), (_, _, right) in pairwise(level):
            box = Rect(left, top, right, bottom)
            if area_of(box) > _SMALLEST_PANEL * sheet and any(
                abs(lid.start - left) + abs(lid.end - right) < 2 * TOUCHING for lid in lids
            ):
                by_size[round((right - left) / 10), round((bottom - top) / 10)].append(box)
    boxes = max(by_size.values(), key=len, default=[])
    return boxes if len(boxes) > 1 and sum(map(area_of, boxes)) > _LEAST_COVERED * sheet else []


def _numbered_tiles(lines: list[Line], frame: Frame) -> list[Rect]:
    """Without boxes, equal parts of the sheet show by their consecutive numbers, each at the same place."""
    numbers = [line for line in lines if line.text.isdecimal() and len(line.text) < 4]
    counts = sorted([int(number.text) for number in numbers])
    if len(counts) not in _SLIDES_TO_A_SHEET or any(high != low + 1 for low, high in pairwise(counts)):
        return []
    rows = rows_of(numbers)
    if {len(row) for row in rows} not in ({2}, {3}):
        return []
    width, height = rows[0][1].x1 - rows[0][0].x1, rows[1][0].y1 - rows[0][0].y1
    left = (frame.width - width * len(rows[0])) / 2
    tiles = [
        Rect(left + column * width, number.y1 - height, left + (column + 1) * width, number.y1)
        for row in rows
        for column, number in enumerate(row)
    ]
    return tiles if sum(map(area_of, tiles)) > _LEAST_TILED * frame.width * frame.height else []

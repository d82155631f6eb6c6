"""Finds the pages on a sheet that holds several, such as a handout of slides."""

from pincite.loader.layout.lines import Line, length_of
from pincite.loader.layout.patterns import PAGE_NUMBER
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.model.frames import Frame, is_inside, rows_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.thresholds import TOUCHING

_SMALLEST = 0.035  # of the sheet's area
_LEAST_COVERED = 0.2
_LEAST_TEXT = 0.8  # of the sheet's
_MOST_SIDES = 64
_CORNER = 0.18  # of a panel's height


def find_panels(lines: list[Line], ruling: RulingLines, frame: Frame) -> list[Rect]:
    """Frames of one size that hold nearly all the text, in the order of their numbers or else row by row."""
    panels = _frames(ruling, frame) or _numbered_parts(lines, frame)
    if not panels or length_of(line for line in lines if any(is_inside(line, p) for p in panels)) < (
        _LEAST_TEXT * length_of(lines)
    ):
        return []
    numbers = [number_of(panel, lines) for panel in panels]
    digits = [int("".join(filter(str.isdecimal, n.text.split("/")[0]))[:4] or 0) for n in numbers if n]
    if len(set(digits)) == len(panels):
        return [panel for _, panel in sorted(zip(digits, panels, strict=True))]
    return [panel for row in rows_of(panels) for panel in row]


def number_of(panel: Rect, lines: list[Line]) -> Line | None:
    """The page number at the panel's foot."""
    foot = panel._replace(y0=panel.y1 - _CORNER * (panel.y1 - panel.y0))
    numbers = [line for line in lines if is_inside(line, foot) and PAGE_NUMBER.fullmatch(line.text)]
    return numbers[0] if len(numbers) == 1 else None


def _frames(ruling: RulingLines, frame: Frame) -> list[Rect]:
    sheet = frame.width * frame.height
    sides = [rule for rule in ruling.vertical if rule.end - rule.start > 0.1 * frame.height]
    boxes = []
    for index, left in enumerate(sides if len(sides) <= _MOST_SIDES else []):
        level = (
            r for r in sides[index + 1 :] if abs(r.start - left.start) + abs(r.end - left.end) < TOUCHING
        )
        if right := next(level, None):
            tops = between(ruling.horizontal, left.start - TOUCHING, left.start + TOUCHING)
            box = Rect(left.at, left.start, right.at, left.end)
            is_closed = any(abs(rule.start - box.x0) + abs(rule.end - box.x1) < 2 * TOUCHING for rule in tops)
            if is_closed and area_of(box) > _SMALLEST * sheet:
                boxes.append(box)
    alike = max(([other for other in boxes if _are_alike(box, other)] for box in boxes), key=len, default=[])
    return alike if len(alike) > 1 and sum(map(area_of, alike)) > _LEAST_COVERED * sheet else []


def _are_alike(one: Rect, other: Rect) -> bool:
    return (
        abs(one.x1 - one.x0 - other.x1 + other.x0) + abs(one.y1 - one.y0 - other.y1 + other.y0) < 2 * TOUCHING
    )


def _numbered_parts(lines: list[Line], frame: Frame) -> list[Rect]:
    """Without frames, equal parts of the sheet show by their consecutive numbers, each at the same place."""
    numbers = [line for line in lines if len(line.text) < 4 and line.text.isdecimal()]
    if not 4 <= len(numbers) <= 9 or sorted(
        int(n.text) - min(int(m.text) for m in numbers) for n in numbers
    ) != list(range(len(numbers))):
        return []
    rows = rows_of(numbers)
    if len(rows) < 2 or {len(row) for row in rows} not in ({2}, {3}):
        return []
    width, height = rows[0][1].x1 - rows[0][0].x1, rows[1][0].y1 - rows[0][0].y1
    is_tiled = width * len(rows[0]) > 0.8 * frame.width and height * len(rows) > 0.75 * frame.height
    left = (frame.width - width * len(rows[0])) / 2
    parts = [
        Rect(left + column * width, number.y1 + 2 - height, left + (column + 1) * width, number.y1 + 2)
        for row in rows
        for column, number in enumerate(row)
    ]
    return parts if is_tiled else []

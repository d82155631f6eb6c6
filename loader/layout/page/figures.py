"""Finds pictures, charts and diagrams, with the labels that belong to them."""

from collections import defaultdict

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.by_height import ByHeight
from pincite.loader.layout.lines import Line, length_of, merge
from pincite.loader.layout.patterns import CAPTION, NUMBER, SOURCE_NOTE
from pincite.loader.layout.prose import running_texts
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.model.frames import Frame, around, rows_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.page_content import Shape

_NEAR = 8.0  # points between the parts of one drawing
SMALLEST_FIGURE = 28.0  # points; anything smaller is a bullet or an icon
_FEWEST_PATHS = 5
_PATHS_IN_A_MAP = 300
_PROSE_WORDS = 7
_LABEL_REACH = 2.0  # font sizes
_FARTHEST_LABEL = 150.0  # points to its centre
_LABEL_RINGS = 3  # such as ticks, then axis titles, then a legend


def bars(fills: list[Shape], lines: list[Line]) -> list[Shape]:
    """The bars of charts: equally thick fills of unequal length that stand on one axis."""
    stands: defaultdict[tuple[bool, int, int], list[Shape]] = defaultdict(list)
    for fill in fills:
        stands[True, round(fill.y1), round((fill.x1 - fill.x0) / 2)].append(fill)
        stands[False, round(fill.x0), round((fill.y1 - fill.y0) / 2)].append(fill)
    charts = [
        group
        for (upright, _, _), group in stands.items()
        if len(group) >= 3 and len({round((bar.y0 if upright else bar.x1) / 2) for bar in group}) >= 3
    ]
    if not charts:
        return []
    worded = ByHeight([line for line in lines if not NUMBER.fullmatch(line.text)])
    unworded = (g for g in charts if 3 * sum(bool(worded.inside(bar.rect)) for bar in g[:20]) < len(g))
    return [bar for group in unworded for bar in group]


def whole_pictures(images: list[Rect]) -> list[Rect]:
    return [rect for rect, _ in _pictures(images)]


def _pictures(images: list[Rect]) -> list[tuple[Rect, int]]:
    """Scanners and printer drivers often store one picture in strips or tiles."""
    return _clusters([(rect, _FEWEST_PATHS) for rect in images], near=0.5)


def find_figures(
    images: list[Rect],
    paths: list[Shape],
    ruling: RulingLines,
    lines: list[Line],
    frame: Frame,
    body_size: float,
) -> tuple[list[Block], list[Line]]:
    """The figures, and the lines that are in none."""
    if not (images or paths):
        return [], lines
    by_height = ByHeight(lines)
    parts = [
        (rect, weight) for rect, weight in _pictures(images) if not _is_backdrop(rect, by_height.inside(rect))
    ]
    pictures = {rect for rect, _ in parts}
    # One long stroke can be a whole line chart, whereas one filled path is a panel behind text.
    parts += [
        (p.rect, 1 if min(p.x1 - p.x0, p.y1 - p.y0) < SMALLEST_FIGURE else _FEWEST_PATHS if p.stroked else 2)
        for p in paths
    ]
    clusters = [
        (rect, weight)
        for rect, weight in _clusters(parts)
        if weight >= _FEWEST_PATHS and min(rect[2] - rect[0], rect[3] - rect[1]) >= SMALLEST_FIGURE
        if rect.x1 > 0 and rect.y1 > 0 and rect.x0 < frame.width and rect.y0 < frame.height  # on the page
    ]
    if not clusters:
        return [], lines
    figures = []
    long = (line for line in lines if line.text.count(" ") >= _PROSE_WORDS or CAPTION.match(line.text))
    prose = {line.order: line for line in long}
    running = {line for text in running_texts(lines) for line in text}
    strays = ByHeight(
        [
            line
            for line in lines
            if _may_stand_outside(line, body_size) and not (line in running or _follows_prose(line, prose))
        ]
    )
    taken: set[Line] = set()
    for rect, weight in clusters:
        is_map = weight >= _PATHS_IN_A_MAP
        if _is_backdrop(rect, [line for line in by_height.inside(rect) if line not in taken], is_map=is_map):
            continue
        if rect not in pictures:
            rect = _with_axes(rect, ruling)
        labels = [
            line
            for line in by_height.inside(rect)
            if line not in taken
            and (is_map or (_is_label(line, body_size) and line not in running))
            and not CAPTION.match(line.text)
            and not _follows_prose(line, prose)
        ]
        taken.update(labels)
        for _ in range(_LABEL_RINGS) if labels or rect not in pictures else ():
            level = strays.between(rect.y0 - _FARTHEST_LABEL, rect.y1 + _FARTHEST_LABEL)
            if not (near := [line for line in level if line not in taken and _is_near(line, rect)]):
                break
            labels, rect = labels + near, around([rect, *near])
            taken.update(near)
        figures.append(figure_block(rect, labels, frame))
    return figures, [line for line in lines if line not in taken]


def _with_axes(rect: Rect, ruling: RulingLines) -> Rect:
    """Grows a drawing to its axes: an upright rule beside it, and the rule along that one's foot."""
    x0, y0, x1, y1 = rect
    width, height = x1 - x0, y1 - y0
    beside = between(ruling.vertical, x0 - 0.6 * width, x1 + 0.2 * width)
    verticals = [r for r in beside if r.start < y0 + 3 and r.end > y1 - 3 and r.end - r.start < 3 * height]
    for axis in sorted(verticals, key=lambda rule: rule.end - rule.start):
        feet = [
            r
            for r in between(ruling.horizontal, axis.end - 6, axis.end + 2)
            if r.start < axis.at + 3 and r.end > x1 - 3
        ]
        if feet or axis.at > x0 - 0.2 * width:
            right = min(feet[0].end, x1 + 0.6 * width) if feet else x1
            return Rect(min(x0, axis.at), min(y0, axis.start), max(x1, axis.at, right), max(y1, axis.end))
    return rect


def figure_block(rect: Rect, labels: list[Line], frame: Frame) -> Block:
    rows = [merge(row) for row in rows_of(labels)]
    order = min((label.order for label in labels), default=-1)
    return Block("image", frame, *rect, lines=rows, text=" ".join(row.text for row in rows), order=order)


def _is_label(line: Line, body_size: float) -> bool:
    return line.size < 1.3 * body_size or len(line.text) < 8


def _is_backdrop(rect: Rect, over: list[Line], *, is_map: bool = False) -> bool:
    """Whether running text is set over the area, as over a scan, a tint or a slide's background."""
    prose = [line for line in over if line.text.count(" ") >= _PROSE_WORDS - 2 or len(line.text) > 35]
    inked = sum((line.x1 - line.x0) * line.size for line in over)
    if not is_map and inked > 0.2 * area_of(rect):
        return True
    return len(prose) >= 3 and length_of(prose) > 0.5 * length_of(over)


def _clusters(parts: list[tuple[Rect, int]], near: float = _NEAR) -> list[tuple[Rect, int]]:
    """Unites rectangles that nearly touch, adding up their weights."""
    while True:
        clusters: list[tuple[Rect, int]] = []
        for rect, weight in parts:
            x0, y0, x1, y1 = rect
            # Looking only at recent clusters keeps a map of 65,000 paths linear.
            for index in range(len(clusters) - 1, max(len(clusters) - 40, -1), -1):
                (left, top, right, bottom), total = clusters[index]
                if x0 < right + near and left < x1 + near and y0 < bottom + near and top < y1 + near:
                    united = clusters[index][0]
                    if x0 < left or y0 < top or x1 > right or y1 > bottom:
                        united = Rect(min(x0, left), min(y0, top), max(x1, right), max(y1, bottom))
                    clusters[index] = united, total + weight
                    break
            else:
                clusters.append((rect, weight))
        if len(clusters) == len(parts):
            return clusters
        parts = sorted(clusters, key=lambda cluster: cluster[0][1])


def _may_stand_outside(line: Line, body_size: float) -> bool:
    """Axis ticks, axis titles and legends stand just outside what is drawn."""
    is_small = line.size < 0.95 * body_size and line.text.count(" ") < 5
    is_upright = line.y1 - line.y0 > 1.5 * line.size
    if not (is_small or is_upright or NUMBER.fullmatch(line.text)):
        return False
    return not (CAPTION.match(line.text) or SOURCE_NOTE.match(line.text))


def _is_near(line: Line, rect: Rect) -> bool:
    x0, y0, x1, y1 = rect
    reach = _LABEL_REACH * line.size
    return x0 - line.x1 < reach and line.x0 - x1 < reach and y0 - line.y1 < reach and line.y0 - y1 < reach


def _follows_prose(line: Line, prose: dict[int, Line]) -> bool:
    """Whether it is the short last line of a paragraph or caption."""
    above = prose.get(line.order - 1)
    if not above:
        return False
    is_close = 0 < line.y0 - above.y0 < 1.6 * line.size and above.x0 < line.x1 and line.x0 < above.x1
    # A picture that is set within a line pushes the line's words down to its foot.
    goes_on = line.style == above.style and above.text[-1].islower() and line.text[0].islower()
    return is_close or (goes_on and abs(line.x0 - above.x0) < 1)

"""Finds pictures, charts and diagrams, with the labels that belong to them."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, count_numbers, length_of, merge
from pincite.loader.layout.patterns import NUMBER
from pincite.loader.layout.prose import body_text, is_prose, running_texts
from pincite.loader.model.frames import Boxed, Frame, around, height_of, joined_text, rows_of, width_of
from pincite.loader.model.geometry import Rect, area_of
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import Shape

_NEAR = 8.0  # points between the parts of one drawing
SMALLEST_FIGURE = 28.0  # points; anything smaller is a bullet or an icon
_FEWEST_PATHS = 5
_PATHS_IN_A_MAP = 300
_MOST_LABEL_SPACES = 3
_DENSEST = 0.2  # the share of a figure's area that text covers, at the most
_LEAST_IN_LABELS = 0.2  # of the characters on a figure: numbers and small print
_SMALL = 0.95  # of the size of the page's text
_BACKGROUND = 0.8  # of the page's area
_FEWEST_TICKS = 3
_LABEL_REACH = 2.0  # font sizes
_FARTHEST_LABEL = 30.0  # points
_LABEL_RINGS = 3  # such as ticks, then axis titles, then a legend


def whole_pictures(images: list[Rect]) -> list[Rect]:
    """Scanners and printer drivers often store one picture in strips or tiles."""
    return [rect for rect, _ in _clusters([(rect, 1) for rect in images], near=0.5)]


def find_figures(
    images: list[Rect], paths: list[Shape], lines: list[Line], frame: Frame, size: float
) -> tuple[list[Block], list[Line]]:
    """The figures, and the lines that are in none."""
    nearby = Nearby(lines)

    def is_in_front(part: Rect | Shape) -> bool:
        return not (is_large(part) and _is_backdrop(around([part]), nearby.inside(part), frame))

    pictures = list(filter(is_in_front, whole_pictures(images)))
    if not (clusters := _drawings(pictures, list(filter(is_in_front, paths)), frame)):
        return [], lines
    text = set(body_text(lines, size)).union(*running_texts(lines))
    figures = []
    taken: set[Line] = set()
    for rect, weight in clusters:
        over = [line for line in nearby.inside(rect) if line not in taken]
        is_map = weight >= _PATHS_IN_A_MAP
        if not _is_backdrop(rect, over, frame, is_map=is_map):
            labels = [line for line in over if line not in text and (is_map or _is_label(line, size))]
            if labels or rect not in pictures:
                labels = _with_labels_around(rect, labels, nearby, text | taken, size)
            if count_numbers(labels) < _FEWEST_TICKS and _is_text(over, size):
                labels = []
            figures.append(figure_block(around([rect, *labels]), labels, frame))
            taken.update(labels)
    return figures, [line for line in lines if line not in taken]


def _is_text(lines: list[Line], size: float) -> bool:
    """Whether they are nearly all words as large as the page's own, such as a title on a band."""
    small = [line for line in lines if line.size < _SMALL * size or not any(map(str.isalpha, line.text))]
    return length_of(small) < _LEAST_IN_LABELS * length_of(lines)


def _drawings(pictures: list[Rect], paths: list[Shape], frame: Frame) -> list[tuple[Rect, int]]:
    """The extent of each group of paths and pictures on the page, and how many paths it counts for."""
    parts = [(rect, _FEWEST_PATHS) for rect in pictures]
    # One long stroke can be a whole line chart, whereas one filled path is a panel behind text.
    parts += [(path.rect, (_FEWEST_PATHS if path.stroked else 2) if is_large(path) else 1) for path in paths]
    return [
        (rect, weight)
        for rect, weight in _clusters(parts)
        if weight >= _FEWEST_PATHS and is_large(rect)
        if rect.x1 > 0 and rect.y1 > 0 and rect.x0 < frame.width and rect.y0 < frame.height
    ]


def is_large(item: Boxed, smallest: float = SMALLEST_FIGURE) -> bool:
    return width_of(item) >= smallest and height_of(item) >= smallest


def inked_share(lines: list[Line], rect: Rect) -> float:
    """How much of the area the lines cover."""
    return sum(width_of(line) * height_of(line) for line in lines) / (area_of(rect) or 1)


def figure_block(rect: Rect, labels: list[Line], frame: Frame) -> Block:
    rows = [merge(row) for row in rows_of(labels)]
    order = min((label.order for label in labels), default=-1)
    return Block("image", frame, *rect, lines=rows, text=joined_text(rows), order=order)


def _is_label(line: Line, body_size: float) -> bool:
    """Unlike a title or a key figure."""
    return line.size < (2.5 if len(line.text) < 8 else 1.3) * body_size


def _is_backdrop(rect: Rect, over: list[Line], frame: Frame, *, is_map: bool = False) -> bool:
    """Whether running text is set over the area, as over a scan, a tint or a slide's background."""
    prose = [line for line in over if line.text.count(" ") > _MOST_LABEL_SPACES or is_prose(line)]
    is_under_page = len(over) > 2 and area_of(rect) > _BACKGROUND * frame.width * frame.height
    if not is_map and (is_under_page or inked_share(over, rect) > _DENSEST):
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
                other, total = clusters[index]
                left, top, right, bottom = other
                if x0 < right + near and left < x1 + near and y0 < bottom + near and top < y1 + near:
                    clusters[index] = around([other, rect]), total + weight
                    break
            else:
                clusters.append((rect, weight))
        if len(clusters) == len(parts):
            return clusters
        parts = sorted(clusters, key=lambda cluster: cluster[0][1])


def _with_labels_around(
    rect: Rect, labels: list[Line], lines: Nearby[Line], others: set[Line], size: float
) -> list[Line]:
    """Axis ticks, axis titles and legends stand just outside what is drawn. The `others` are no labels."""
    reach = _FARTHEST_LABEL
    for _ in range(_LABEL_RINGS):
        x0, y0, x1, y1 = around([rect, *labels])
        for line in lines.touching(x0 - reach, y0 - reach, x1 + reach, y1 + reach):
            is_near = max(x0 - line.x1, line.x0 - x1, y0 - line.y1, line.y0 - y1) < _LABEL_REACH * line.size
            is_small = line.size < _SMALL * size and line.text.count(" ") < 5
            is_upright = height_of(line) > 1.5 * line.size
            if is_near and line not in others and (is_small or is_upright or NUMBER.fullmatch(line.text)):
                labels.append(line)
        labels = list(dict.fromkeys(labels))
    return labels

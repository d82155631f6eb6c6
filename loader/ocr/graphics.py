"""Finds what a scan shows besides words: rules, shaded areas, pictures, bullets and check boxes."""

from typing import NamedTuple

import cv2
import numpy as np

from pincite.loader.model.frames import height_of, is_inside, middle_x, middle_y, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Shape, Word
from pincite.loader.ocr.strips import Pixels

EM = 20  # pixels; the picture is scaled so that its usual type has this size
_INK, _TINT, _FAINT = 0.82, 0.93, 0.96  # of the paper's brightness
_ONE_TONE = 20  # of 255, within a fill
_BEHIND_TEXT, _BOLD_TEXT = 0.1, 0.6  # words cover so much of a tint, and of what only their ink darkens
_DETAILED = 0.04  # the share of a picture that is edges; a shadow or a scanner's lid has fewer
# In pixels.
_SHORTEST_RULE = 5 * EM // 2
_SHORTEST_UPRIGHT_RULE = 3 * EM // 2
_SMALLEST_PICTURE = 4 * EM
_WIDEST_SHADE = 16 * EM  # a wider dark area is a shadow, or the lid of the scanner


class Graphics(NamedTuple):
    """In pixels. `marks` are bullets and check boxes, wherever something has their look."""

    shapes: list[Shape]
    pictures: list[Rect]
    marks: list[Word]


def find_graphics(grey: Pixels, words: list[Rect]) -> Graphics:
    """What there is on a level page around the boxes of its words."""
    is_text = np.zeros_like(grey, bool)
    for x0, y0, x1, y1 in words:
        trim = min(x1 - x0, y1 - y0) / 8  # a rule may pass close by
        is_text[_window(Rect(x0, y0 + trim, x1, y1 - trim))] = True
    ground = cv2.medianBlur(_morph(grey, cv2.MORPH_CLOSE, EM // 4, EM // 4), EM + 1)  # without any strokes
    paper = _morph(ground, cv2.MORPH_CLOSE, _WIDEST_SHADE, _WIDEST_SHADE)
    shapes, pictures = _areas(ground, paper, is_text)
    faint = (grey < _FAINT * cv2.medianBlur(grey, EM + 1)) & ~is_text
    across = _morph(faint, cv2.MORPH_OPEN, _SHORTEST_RULE, 1)
    down = _morph(faint, cv2.MORPH_OPEN, 1, _SHORTEST_UPRIGHT_RULE)
    for rule, _ in _parts(across) + _parts(down):
        if not any(is_inside(rule, picture) for picture in pictures):
            shapes.append(Shape(*_thinned(rule), True, False, 0))
    marks = [Word(_sign(own), *rect) for rect, own in _parts((grey < _INK * paper) & ~is_text) if _sign(own)]
    return Graphics(shapes, pictures, marks)


def _areas(ground: Pixels, paper: Pixels, is_text: Pixels) -> tuple[list[Shape], list[Rect]]:
    """What is darker than the paper: fills, which are of one tone or lie behind text, and pictures."""
    has_detail = _morph(ground, cv2.MORPH_GRADIENT, 3, 3) > _ONE_TONE / 2
    fills, pictures = [], []
    for rect, own in _parts(_morph(ground < _TINT * paper, cv2.MORPH_OPEN, EM // 2, EM // 2)):
        window = _window(rect)
        low, middle, high = np.quantile(ground[window][own], (0.2, 0.5, 0.8))
        written = is_text[window].mean()
        is_flat = own.mean() > 0.85 and high - low < _ONE_TONE and max(own.shape) > 2 * EM
        if (is_flat or written > _BEHIND_TEXT) and written < _BOLD_TEXT:
            widths = own.sum(axis=1)
            top, bottom = rect.y0 + np.flatnonzero(widths > widths.max() / 2)[[0, -1]]  # less what juts out
            fills.append(
                Shape(rect.x0, float(top), rect.x1, float(bottom), True, False, 0x010101 * int(middle))
            )
        elif min(own.shape) > _SMALLEST_PICTURE and has_detail[window].mean() > _DETAILED:
            pictures.append(rect)
    return fills, pictures


def _window(rect: Rect) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (max(round(edge), 0) for edge in rect)
    return slice(y0, y1), slice(x0, x1)


def _morph(picture: Pixels, operation: int, width: int, height: int) -> Pixels:
    return cv2.morphologyEx(picture.view(np.uint8), operation, np.ones((height | 1, width | 1), np.uint8))


def _parts(mask: Pixels) -> list[tuple[Rect, Pixels]]:
    """Each connected part of the mask that is more than a speck: its box, and its own pixels in that."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return [
        (Rect(x, y, x + width, y + height), labels[y : y + height, x : x + width] == label)
        for label, (x, y, width, height, area) in enumerate(stats.tolist())
        if label and area > EM / 4
    ]


def _thinned(rule: Rect) -> Rect:
    """A rule that is not quite level has a thick box."""
    x, y = middle_x(rule), middle_y(rule)
    if width_of(rule) > height_of(rule):
        return rule._replace(y0=y - 0.5, y1=y + 0.5)
    return rule._replace(x0=x - 0.5, x1=x + 0.5)


def _sign(own: Pixels) -> str:
    """A small blot is a bullet, and a frame of a letter's size a check box."""
    short, long = sorted(own.shape)
    if long > 1.3 * short or not 0.15 * EM <= long <= 1.4 * EM:
        return ""
    if own.mean() > 0.65 and long < 0.7 * EM:
        return "•"
    edge = max(short // 5, 1)
    sides = own[:edge], own[-edge:], own.T[:edge], own.T[-edge:]
    if long > 0.5 * EM and all(side.any(axis=0).mean() > 0.8 for side in sides):
        return "☒" if own[edge + 1 : -edge - 1, edge + 1 : -edge - 1].mean() > 0.12 else "☐"
    return ""

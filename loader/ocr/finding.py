"""Finds the lines of a picture, whatever the size of its type and whichever way it lies, and reads them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from pincite.loader.ocr import ppocr
from pincite.loader.ocr.strips import Engine, Pixels, ReadWord, Strip

# The height of a strip, in pixels as the finding network sees it.
_TOO_LOW, _AMPLE = 14, 20
_FAINTEST = 24  # tones below the lightest, for anything to be printed there
_MOST_SEEN = 4_000_000  # pixels; the network's memory goes by them
_SAMPLE = 3  # lines that decide which way up a page is
_SAMPLE_LENGTH = 8  # heights
_PLAINLY_BETTER = 1.25
_UPRIGHT = 0.9  # the confidence at which a line is not tried upside down
_LEVEL = 0.1  # degrees


class ReadLine(NamedTuple):
    """A strip, its own picture, and the words in that."""

    strip: Strip
    picture: Pixels
    words: list[ReadWord]

    @property
    def confidence(self) -> float:
        """The mean over its characters. It is lower where they are too few to fill the strip."""
        length = sum(len(word.text) for word in self.words)
        total = sum(len(word.text) * word.confidence for word in self.words)
        return total / max(length, self.strip.length / self.strip.height / 2, 1)


def find_strips(picture: Pixels, zoom: float) -> list[Strip]:
    """The picture is first seen at `zoom` times its size, and again if its type proves too small for that."""
    is_marked = picture[..., 1] < int(picture[..., 1].max()) - _FAINTEST
    left, top, width, height = cv2.boundingRect(is_marked.astype(np.uint8))
    if not width:
        return []
    margin = round(_AMPLE / zoom)  # beyond it, blank margins only cost time
    x, y = max(left - margin, 0), max(top - margin, 0)
    picture = picture[y : top + height + margin, x : left + width + margin]
    strips = ppocr.find_lines(picture, zoom)
    low = float(np.quantile([strip.height for strip in strips], 0.3)) if strips else math.inf
    closer = min(_AMPLE / low, math.sqrt(_MOST_SEEN / picture[..., 0].size))
    if low * zoom < _TOO_LOW and closer > 1.2 * zoom:
        strips = ppocr.find_lines(picture, closer)
    return [strip._replace(x=strip.x + x, y=strip.y + y) for strip in strips]


def direction_of(strips: list[Strip], picture: Pixels, engine: Engine) -> float:
    """The way that most of the text runs, in degrees clockwise from left-to-right."""
    long = [strip for strip in strips if strip.is_long]
    if not long:
        return 0.0
    angle = float(
        np.median(np.repeat([s.angle for s in long], [int(s.length / s.height) ** 2 for s in long]))
    )
    along = sorted((s for s in long if not _is_across(s, angle)), key=lambda s: s.length / s.height)
    sample = [s._replace(length=min(s.length, _SAMPLE_LENGTH * s.height)) for s in along[-_SAMPLE:]]
    upright = sum(line.confidence for line in _read(sample, picture, engine))
    if upright < _UPRIGHT * len(sample):
        turned = _read([strip.turned(180) for strip in sample], picture, engine)
        if sum(line.confidence for line in turned) > _PLAINLY_BETTER * upright:
            angle += 180
    return angle if abs(angle - 90 * round(angle / 90)) > _LEVEL else 90.0 * round(angle / 90)


def read_strips(strips: list[Strip], angle: float, picture: Pixels, engine: Engine) -> list[ReadLine]:
    """Reads them in the page's direction. One that stands across it is tried both ways."""
    along = [_along(strip, angle) for strip in strips if not (strip.is_long and _is_across(strip, angle))]
    across = [strip for strip in strips if strip.is_long and _is_across(strip, angle)]
    one_way, other_way = (_read([s.turned(turn) for s in across], picture, engine) for turn in (0, 180))
    better = [max(both, key=lambda line: line.confidence) for both in zip(one_way, other_way, strict=True)]
    return _read(along, picture, engine) + better


def _is_across(strip: Strip, angle: float) -> bool:
    return round((strip.angle - angle) / 90) % 2 == 1


def _along(strip: Strip, angle: float) -> Strip:
    if strip.is_long:
        return strip.turned(180 * round((angle - strip.angle) / 180))
    if _is_across(strip, angle):
        strip = strip._replace(length=strip.height, height=strip.length)
    return strip._replace(angle=angle)


def _read(strips: list[Strip], picture: Pixels, engine: Engine) -> list[ReadLine]:
    pictures = [strip.cut_from(picture) for strip in strips]
    return list(map(ReadLine, strips, pictures, engine(pictures)))

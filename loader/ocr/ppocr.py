"""The default engine, PP-OCRv6: finds the lines of text in any script, and reads those that it knows."""

import re
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from pincite.loader.model.cores import cpu_count
from pincite.loader.ocr import networks
from pincite.loader.ocr.strips import HEIGHT, Pixels, ReadWord, Strip

_GRID = 32  # pixels; the finding network takes multiples of it
_TEXT_ODDS = 0.3
_THINNEST_CORE = 2.5  # pixels
_MARGIN = 1.6  # the network marks a line's core, which grows by this many times its area over its outline
_STEP = 8  # pixels along a line for each output of the reading network
_WIDE_TYPE = 19  # pixels a character
_NARROWED = 0.75  # other type would be quicker so too, but loses doubled letters and digits unnoticed
_SPACE_ODDS = 0.25  # it learnt much from Chinese, and is too slow to see a space
_WORD = re.compile(r"\d+\.(?=[A-Z][a-z])|\S+")  # it misses the space after an item's number
_MOST_THREADS = 16
# It knows only some letters of Greek and Vietnamese, and drops the others with full confidence.
_HALF_KNOWN = re.compile("[ươ]|[α-ω]{4}")


def find_lines(picture: Pixels, zoom: float) -> list[Strip]:
    """The lines that show at `zoom` times the picture's size. Each may be upside down."""
    height, width = picture.shape[:2]
    size = [max(round(side * zoom / _GRID), 1) * _GRID for side in (width, height)]
    seen = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    cores = (networks.run("det", seen)[0] > _TEXT_ODDS).astype(np.uint8)
    strips = []
    for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        points = (outline + 0.5) * (width / size[0], height / size[1])
        (x, y), (long, short), angle = cv2.minAreaRect(points.astype(np.float32))
        if short > long:
            long, short, angle = short, long, angle + 90
        long, short = long + 1 / zoom, short + 1 / zoom
        if short * zoom >= _THINNEST_CORE and cv2.contourArea(outline, oriented=True) <= 0:  # not a hole
            margin = _MARGIN * long * short / (long + short)
            strips.append(Strip(x, y, long + margin, short + margin, (angle + 45) % 180 - 45))
    return strips


def read_lines(pictures: list[Pixels]) -> list[list[ReadWord]]:
    """The words in each strip's picture."""
    networks.alphabet()  # loads the network once, before the threads ask for it
    with ThreadPoolExecutor(min(cpu_count(), _MOST_THREADS)) as pool:
        return list(pool.map(_read_line, pictures))


def _read_line(picture: Pixels) -> list[ReadWord]:
    """Wide type, as of a till or a typewriter, is read again narrower."""
    words = _words(picture, 1)
    is_wide = sum(w.end - w.start for w in words) > _WIDE_TYPE * sum(len(w.text) - 1 for w in words)
    return _words(picture, _NARROWED) if is_wide else words


def _words(picture: Pixels, stretch: float) -> list[ReadWord]:
    steps = max(round(picture.shape[1] * stretch / _STEP), 2)
    odds = networks.run("rec", cv2.resize(picture, (steps * _STEP, HEIGHT)))
    best = odds.argmax(axis=1)
    best[(best == 0) & (odds[:, -1] > _SPACE_ODDS)] = odds.shape[1] - 1
    # A character may last several steps. Two of the same have a step with none between them.
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    sureness = np.maximum.reduceat(odds[np.arange(steps), best], starts)
    is_character = best[starts] > 0
    starts, sureness = starts[is_character], sureness[is_character]
    text = "".join(networks.alphabet()[index] for index in best[starts])
    if _HALF_KNOWN.search(text):
        sureness[:] = 0
    middles = (starts + 0.5) * picture.shape[1] / steps
    return [
        ReadWord(word[0], middles[word.start()], middles[word.end() - 1], min(sureness[slice(*word.span())]))
        for word in _WORD.finditer(text)
    ]

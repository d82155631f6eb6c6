"""The default engine, PP-OCRv6: finds the lines of text in any script, and reads those that it knows."""

import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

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
_COLOURED = 80  # of 255, between red, green and blue
_CLEAR = 0.7  # the confidence of every word, in a line that needs no second look
_SPACE_ODDS = 0.25  # it learnt much from Chinese, and is too slow to see a space
_DECIMAL = re.compile(r"\d[.,](?=\d)")
_EVEN_PITCH, _WIDE_PITCH = 1.3, 2.3  # times the distance between other characters
_AFTER_LETTER = 1.5  # times as wide again, since the letter may be a W
_MOST_THREADS = 16
# It knows only some letters of Greek and Vietnamese, and drops the others with full confidence.
_HALF_KNOWN = re.compile("[ươ]|[α-ω]{5}")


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
    """Wide type, as of a till, is read again narrower; and a line in doubt without colours, as of a stamp."""
    words = _words(picture, 1)
    pitches = sum(len(word.text) - 1 for word in words)
    if sum(word.end - word.start for word in words) > _WIDE_TYPE * pitches:
        return _words(picture, _NARROWED)
    if _least_confidence(words) < _CLEAR and np.ptp(picture, axis=2).max() > _COLOURED:
        colourless = cv2.cvtColor(picture.max(axis=2), cv2.COLOR_GRAY2RGB)
        return max(words, _words(colourless, 1), key=_least_confidence)
    return words


def _least_confidence(words: list[ReadWord]) -> float:
    return min((word.confidence for word in words), default=0)


def _words(picture: Pixels, stretch: float) -> list[ReadWord]:
    steps = max(round(picture.shape[1] * stretch / _STEP), 2)
    odds = networks.run("rec", cv2.resize(picture, (steps * _STEP, HEIGHT)))
    best = odds.argmax(axis=1)
    best[(best == 0) & (odds[:, -1] > _SPACE_ODDS)] = odds.shape[1] - 1
    # A character may last several steps. Two of the same have a step with none between them.
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    sureness = np.maximum.reduceat(odds[np.arange(steps), best], starts)
    is_space = best[starts] == odds.shape[1] - 1
    is_glyph = (best[starts] > 0) & ~is_space
    text = "".join(networks.alphabet()[index] for index in best[starts][is_glyph])
    if not text:
        return []
    if text.isdigit():  # alone, digits show no baseline, and may be taken for raised ones
        text = "".join(str(unicodedata.digit(digit)) for digit in text)
    sureness = sureness[is_glyph] * (0 if _HALF_KNOWN.search(text) else 1)
    middles = (starts[is_glyph] + 0.5) * picture.shape[1] / steps
    is_spaced = np.diff(np.cumsum(is_space)[is_glyph]) > 0
    return [
        ReadWord(text[start:end], middles[start], middles[end - 1], float(sureness[start:end].min()))
        for start, end in pairwise([0, *_word_starts(text, np.diff(middles), is_spaced), len(text)])
    ]


def _word_starts(text: str, pitches: Pixels, is_spaced: Pixels) -> Pixels:
    """The network misses some wide gaps, and sees a space after a typewriter's decimal point."""
    usual = np.median(pitches) if len(pitches) else 0
    after_wide = np.array([_AFTER_LETTER if letter.isalpha() else 1 for letter in text[:-1]])
    is_break = is_spaced | (pitches > max(_WIDE_PITCH * usual, 0.6 * HEIGHT) * after_wide)
    for number in _DECIMAL.finditer(text):
        before, after = pitches[number.start() : number.end()]
        is_break[number.start() + 1] &= after > _EVEN_PITCH * before
    return np.flatnonzero(is_break) + 1

"""Measures the type of a line that was read: its words' extents, its baseline, size and weight."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

import cv2
import numpy as np

from pincite.loader.model.frames import joined_text
from pincite.loader.model.page_content import BLACK, OCR_FONT, WHITE, Style
from pincite.loader.ocr.strips import HEIGHT, Pixels, ReadWord, Strip
from pincite.loader.text.scripts import CJK

# How far characters reach above the baseline, in font sizes. The first that a word has counts.
_RISES = {f"[{CJK}]": 0.9, "[bdfhkl]": 0.75, r"[^\Wacemnopqrsuvwxyzgа-я]": 0.71, "": 0.52}
_PLAIN_WORD = re.compile(r"[^\W_]{3,}|\d\.\d")
_SAME_SIZE, _SAME_SIZE_IF_SHORT, _SAME_SIZE_IF_SIGNS = 1.11, 1.22, 1.7
_CORE = slice(HEIGHT // 4, 3 * HEIGHT // 4)  # the rows that are surely the line's own
_AROUND = 41  # pixels, in which there is more ground than ink
_STROKE = np.ones((15, 15), np.uint8)  # wider than any stroke
_BOLD = 1.1  # times the usual width of a stroke
_BOLD_WORD = 1.15  # the same, for words in a line that is not all bold
_STROKE_GROWTH = 0.2  # blur thickens small type most, so strokes grow only by this power of the size


@dataclass(slots=True, frozen=True)
class SetLine:
    """`words` fit their ink. Lengths are in pixels of the strip's own picture."""

    strip: Strip
    words: list[ReadWord]
    baseline: float
    size: float
    strokes: list[float]  # the mean width of each word's
    color: int

    @property
    def text(self) -> str:
        return joined_text(self.words)

    @property
    def gaps(self) -> list[float]:
        """Between its words, in font sizes."""
        return [(after.start - before.end) / self.size for before, after in pairwise(self.words)]

    @property
    def true_size(self) -> float:
        """In pixels of the large picture."""
        return self.size / self.strip.zoom


def measured(strip: Strip, picture: Pixels, words: list[ReadWord]) -> SetLine:
    """The line that has these words, from the strip's own picture."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    is_light = grey[_CORE].mean() > cv2.medianBlur(grey, _AROUND)[_CORE].mean()
    grey = 255 - grey if is_light else grey
    # Against the ground close by, so that a shadow or a highlighter is no ink.
    darkness = 255 - cv2.divide(grey, cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _STROKE), scale=255)
    ink = _letters(cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)[1])
    words = list(_fitted(words, np.flatnonzero(ink.any(axis=0))))
    columns = [slice(int(word.start), int(word.end)) for word in words]
    feet = (HEIGHT - ink[::-1].argmax(axis=0))[ink.any(axis=0)]  # the lowest ink of each column
    # Small letters may reach below the baseline, whereas a 7 or a T touches it in few columns.
    has_small_letters = sum(letter.islower() for word in words for letter in word.text) > 3
    baseline = float(np.quantile(feet, 0.6 if has_small_letters else 0.9)) if len(feet) else 0.75 * HEIGHT
    sizes = [
        (baseline - int(ink[:, part].any(axis=1).argmax())) / _rise(word.text)
        for word, part in zip(words, columns, strict=True)
        if ink[:, part].any() and any(map(str.isalnum, word.text))
    ]
    size = max(median(sizes or [0.7 * HEIGHT]), HEIGHT / 4)
    # Across a stroke the tone rises once and falls once, so its width is its darkness over half the change.
    darkness = darkness * cv2.dilate(ink.view(np.uint8), np.ones((7, 7)))
    changes = np.hypot(*np.gradient(darkness))
    strokes = [2 * darkness[:, part].sum() / (changes[:, part].sum() + 1) for part in columns]
    return SetLine(strip, words, baseline, size, strokes, WHITE if is_light else BLACK)


def _rise(word: str) -> float:
    return next(rise for pattern, rise in _RISES.items() if re.search(pattern, word))


def _letters(ink: Pixels) -> Pixels:
    """The ink of the line's own letters: not rules, or the tips of the lines beside it."""
    across, down = (
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(rule, np.uint8))
        for rule in ((1, 5 * HEIGHT // 4 + 1), (2 * HEIGHT + 1, 1))
    )
    ink = cv2.subtract(ink, cv2.dilate(cv2.max(across, down), np.ones((3, 3))))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    tops, bottoms = stats[:, cv2.CC_STAT_TOP], stats[:, cv2.CC_STAT_TOP] + stats[:, cv2.CC_STAT_HEIGHT]
    is_own = (bottoms > 0.3 * HEIGHT) & (tops < 0.8 * HEIGHT)
    return np.asarray(is_own[np.asarray(labels)] & (ink > 0))


def _fitted(words: list[ReadWord], inked: Pixels) -> Iterator[ReadWord]:
    """An engine knows only roughly where words end. Each takes the `inked` columns that are nearest to it."""
    distances = np.array([np.maximum(word.start - inked, inked - word.end) for word in words])
    for word, is_own in zip(words, distances <= distances.min(axis=0, initial=HEIGHT / 2), strict=True):
        own = inked[is_own]
        yield word._replace(start=float(own[0]), end=float(own[-1] + 1)) if len(own) else word


def usual_size(lines: list[SetLine]) -> float:
    """The size of most of the text, in pixels of the large picture."""
    sizes = np.repeat([line.true_size for line in lines], [len(line.text) for line in lines])
    return float(np.median(sizes))


def styles_of(lines: list[SetLine], scale: float) -> list[list[Style]]:
    """The style of each word of each line. `scale` is in pixels a point."""
    sizes = _evened_sizes(lines)
    weights = [
        [stroke / line.strip.zoom / size**_STROKE_GROWTH for stroke in line.strokes]
        for line, size in zip(lines, sizes, strict=True)
    ]
    plain = float(np.quantile([weight for line in weights for weight in line], 0.4)) or 1.0
    return [
        [
            Style(OCR_FONT, max(round(size / scale, 1), 0.1), line.color, bold)
            for bold in _bold_words(line, [w / plain for w in own])
        ]
        for line, size, own in zip(lines, sizes, weights, strict=True)
    ]


def _bold_words(line: SetLine, weights: list[float]) -> list[bool]:
    """A line is bold as a whole, or in its first words, as a label or a run-in heading is."""
    lengths = [len(word.text) for word in line.words]
    lead = next((n for n, weight in enumerate(weights) if weight < _BOLD_WORD), len(weights))
    if fmean(weights[lead:] or weights, lengths[lead:] or lengths) > _BOLD:
        lead = len(weights)
    return [n < lead and sum(lengths[:lead]) > 3 for n in range(len(weights))]


def _tolerance(text: str) -> float:
    """Few letters measure roughly, and a formula hardly at all."""
    letters = len("".join(_PLAIN_WORD.findall(text)))
    if "=" in text or 3 * letters < len(text):
        return _SAME_SIZE_IF_SIGNS
    return _SAME_SIZE if letters > 7 else _SAME_SIZE_IF_SHORT


def _evened_sizes(lines: list[SetLine]) -> list[float]:
    """Sizes that differ only by the error of measuring are made equal, the commonest first."""
    sizes = np.array([line.true_size for line in lines])
    lengths = np.array([len(line.text) for line in lines])
    tolerances = np.log([_tolerance(line.text) for line in lines])
    evened = np.zeros(len(lines))
    while (is_open := evened == 0).any():
        distances = np.abs(np.log(sizes[:, None] / sizes))
        support = (distances < math.log(_SAME_SIZE) / 2) @ (lengths * is_open)
        centre = (support * is_open).argmax()
        is_same = is_open & (distances[centre] < tolerances)
        evened[is_same] = np.average(sizes[is_same], weights=lengths[is_same])
    return list(map(float, evened))

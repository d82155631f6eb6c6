"""Reads a part of a page by OCR, into the same spans and shapes as any other reader."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Literal, NamedTuple

import pymupdf
from PIL import Image

from pincite.loader.model.frames import Frame, around
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import ASCENT, DESCENT, Shape, Span, Style, Word
from pincite.loader.ocr import image_analysis
from pincite.loader.ocr.image_analysis import Writing
from pincite.loader.ocr.tesseract import SCALE, is_babble, legibility, recognise

Kind = Literal["scan", "garbled", "picture"]  # a whole page of either sort, or a part of one

_SURE = 0.8  # legibility at which no other direction is tried
_LEGIBLE = 0.68
_MOST_JUNK = 0.14  # of the tokens in a picture; more than this are the ticks and keys of a chart
_MOST_JUNK_IN_SAMPLE = 0.25  # more, since few words measure it roughly
_SAMPLE_WORDS = 30
_LEGIBLE_LINE = 0.35
_LONGEST_CELL = 7  # words
_MOST_MISSED = 300
_SAME_SIZE = 1.16
_BOLD_STROKE = 1.3
_TALL = re.compile(r"[^acemnopqrsuvwxyzg.,:;+=<>~-]")
_DEEP = re.compile(r"[gjpqy,;()\[\]{}@|]")
_SIGNS = re.compile(r"[-–—•*$€£%&=+<>]")


@dataclass(slots=True)
class Reading:
    """With a `slant`, the spans are where they would be if the part were turned that far about its centre."""

    spans: list[Span]
    shapes: list[Shape]
    slant: float
    noise: str  # what was read from specks and pictures
    is_labels: bool  # scraps with no running text, as in a chart or map


class _Attempt(NamedTuple):
    score: float
    rotation: int
    picture: Image.Image
    slant: float
    rules: list[Rect]
    words: list[Word]


def read_area(
    page: pymupdf.Page, rect: Rect, known: list[Rect], language: str, *, writing: Writing, kind: Kind
) -> Reading | None:
    """The text in the rectangle, less what lies in the `known` ones. Nothing, if all that comes is noise."""
    picture, scale = image_analysis.render(page, rect, SCALE * image_analysis.page_scale(page))
    for taken in known:
        box = image_analysis.pixel_box(image_analysis.in_pixels(taken, rect, scale), 2)
        corner = min(max(box[0], 0), picture.width - 1), min(max(box[1], 0), picture.height - 1)
        picture.paste(picture.getpixel(corner) or 0, box)
    picture, paper = image_analysis.dark_on_light(picture)

    if not (best := _best_attempt(picture, paper, scale, language, writing, kind)):
        return None
    score, rotation, level, slant, rules, words = best
    is_scrappy = _junk_share(words) > _MOST_JUNK
    if score < _LEGIBLE or (kind == "picture" and is_scrappy):
        return None
    lines: list[list[Word]] = []
    noise: list[list[Word]] = []
    for line in _lines(words):
        if len(line) > 1 and line[-1].text == "|":  # what is left of a rule
            noise.append([line.pop()])
        (lines if legibility(line) >= _LEGIBLE_LINE or _is_mark(line) else noise).append(line)
    styles = _styles(lines, level, paper, scale)
    if lines and (len(rules) > 3 or 5 * sum(word.text[-1].isdigit() for word in words) > len(words)):
        cells = _missed_cells(level, lines, paper, language)
        lines += cells
        styles += [Counter(styles).most_common(1)[0][0]] * len(cells)
    frame = Frame(0, *picture.size, rotation)

    def placed(pixels: Rect) -> Rect:
        x0, y0, x1, y1 = frame.leave(pixels)
        return Rect(rect[0] + x0 / scale, rect[1] + y0 / scale, rect[0] + x1 / scale, rect[1] + y1 / scale)

    spans = []
    for line, style in zip(lines, styles, strict=True):
        size = style.size * scale
        baseline = median(w.y1 - DESCENT * size if _DEEP.search(w.text) else w.y1 for w in _telling(line))
        top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
        for before, word in zip([None, *line], line, strict=False):
            if before and min(before.text[-1], word.text[0]) < "\u2e80":
                gap = min(before.x1, word.x1), top, max(before.x0, word.x0), bottom
                spans.append(Span(" ", *placed(Rect(*gap)), style, rotation))
            elif before and 0 < word.x0 - before.x1 < size:  # Chinese and Japanese have no spaces
                word = word._replace(x0=before.x1)
            spans.append(Span(word.text, *placed(Rect(word.x0, top, word.x1, bottom)), style, rotation))
    shapes = [Shape(*placed(rule), True, False, 0) for rule in rules]
    is_labels = is_scrappy and 4 * sum(len(line) for line in lines if len(line) > _LONGEST_CELL) < len(words)
    return Reading(spans, shapes, slant, " ".join(word.text for line in noise for word in line), is_labels)


def _best_attempt(
    picture: Image.Image, paper: int, scale: float, language: str, writing: Writing, kind: Kind
) -> _Attempt | None:
    """Tries the picture each way round, until one way reads well."""
    rotations = [3, 1] if writing.is_sideways else [0, 2] if kind == "scan" else [0]
    attempts: list[_Attempt] = []
    for rotation in rotations:
        level = picture.rotate(90 * rotation, expand=True)
        if slant := image_analysis.slant_of(level) if kind == "scan" else 0.0:
            level = level.rotate(slant, Image.Resampling.BICUBIC, fillcolor=paper)
        image_analysis.lighten_bands(level, scale)
        rules = image_analysis.lift_rules(level, paper, scale)
        # OCR's time goes by the word, so a few words decide whether a doubtful try is worth it.
        if (attempts or kind == "picture") and (sample := _sample(level, writing, language)):
            is_no_better = any(legibility(sample) <= attempt.score for attempt in attempts)
            if is_no_better or (kind == "picture" and _junk_share(sample) > _MOST_JUNK_IN_SAMPLE):
                continue
        words = recognise(level, language)
        # Tesseract reads some sideways text unasked, and its boxes are then no use.
        long = [word for word in words if len(word.text) > 3]
        is_crosswise = 2 * sum(word.y1 - word.y0 > word.x1 - word.x0 for word in long) > len(long)
        if is_crosswise and not attempts:
            rotations[1:] = [0, 2] if rotation else [3, 1]
        score = 0.0 if is_crosswise or is_babble(words) else legibility(words)
        attempts.append(_Attempt(score, rotation, level, slant, rules, words))
        if score >= _SURE:
            break
    return max(attempts, key=lambda attempt: attempt.score, default=None)


def _sample(picture: Image.Image, writing: Writing, language: str) -> list[Word]:
    """The words in a band across the middle. None, if they are too few to tell, or the whole is as quick."""
    if writing.pieces < 3 * _SAMPLE_WORDS:
        return []
    height = picture.height * _SAMPLE_WORDS // writing.pieces
    top = (picture.height - height) // 2
    words = recognise(picture.crop((0, top, picture.width, top + height)), language) if height else []
    uncut = [word for word in words if word.y0 > 1 and word.y1 < height - 1]
    return uncut if len(uncut) >= _SAMPLE_WORDS / 2 else []


def _junk_share(words: list[Word]) -> float:
    return sum(not legibility([word]) for word in words) / max(len(words), 1)


def _missed_cells(
    picture: Image.Image, lines: list[list[Word]], paper: int, language: str
) -> list[list[Word]]:
    """Looking for paragraphs, Tesseract passes over a table's lone numbers. Row by row, it finds them."""
    rows = picture.copy()
    for line in lines:
        if len(line) > _LONGEST_CELL:
            rows.paste(paper, image_analysis.pixel_box(around(line), 3))
    words = [word for line in lines for word in line]
    tallest = 1.6 * median(word.y1 - word.y0 for word in words)
    found = [
        new
        for new in recognise(rows, language, as_one_block=True)
        if 0.35 * tallest < new.y1 - new.y0 < tallest
        and not any(
            old.y0 < new.y1 and new.y0 < old.y1 and old.x0 < new.x1 and new.x0 < old.x1 for old in words
        )
    ]
    plain = [
        word for word in words if len(word.text) > 2 and word.text.isalnum() and not _DEEP.search(word.text)
    ]
    if plain and 0 < len(found) < _MOST_MISSED:
        found = _read_beside(plain[len(plain) // 2], found, picture, paper, language)
    return [line for line in _lines(found) if legibility(line) >= _SURE]


def _read_beside(
    known: Word, words: list[Word], picture: Image.Image, paper: int, language: str
) -> list[Word]:
    """A lone digit is often misread, so each word is read again beside one that shows the type's size."""
    lead, *crops = (picture.crop(image_analysis.pixel_box(Rect(*word[1:]), 2)) for word in (known, *words))
    pitch = 2 * max(crop.height for crop in (lead, *crops))
    left = lead.width + pitch
    sheet = Image.new(
        "L", (left + max(crop.width for crop in crops) + pitch, pitch * (len(crops) + 1)), paper
    )
    for row, crop in enumerate(crops, 1):
        sheet.paste(lead, (2 * pitch // 3, row * pitch - lead.height))
        sheet.paste(crop, (left, row * pitch - crop.height))
    texts = {
        int((word.y0 + word.y1) / 2 // pitch): word.text
        for word in recognise(sheet, language, as_one_block=True)
        if word.x0 > left - pitch / 6
    }
    return [word._replace(text=texts.get(row, word.text)) for row, word in enumerate(words)]


def _is_mark(line: list[Word]) -> bool:
    return len(line) == 1 and bool(_SIGNS.fullmatch(line[0].text))


def _lines(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    top = bottom = 0.0
    for word in words:
        last = lines[-1][-1] if lines else word
        gap = max(word.x0 - last.x1, last.x0 - word.x1)
        height = max(bottom - top, word.y1 - word.y0)
        if lines and word.y0 < bottom and top < word.y1 and -height < gap < 2 * height:
            lines[-1].append(word)
            if word.y1 - word.y0 > 0.6 * (bottom - top):
                top, bottom = word.y0, word.y1
        else:
            lines.append([word])
            top, bottom = word.y0, word.y1
    return lines


def _telling(line: list[Word]) -> list[Word]:
    """The words whose boxes show the size and baseline of the type."""
    return [word for word in line if any(map(str.isalnum, word.text))] or line


def _size_of(word: Word) -> float:
    if max(word.text) >= "\u2e80":
        return (word.y1 - word.y0) / 0.92
    is_tall, is_deep = _TALL.search(word.text), _DEEP.search(word.text)
    return (word.y1 - word.y0) / ((0.72 if is_tall else 0.5) + (0.2 if is_deep else 0))


def _styles(lines: list[list[Word]], picture: Image.Image, paper: int, scale: float) -> list[Style]:
    """One style a line. Sizes that differ only by the error of measuring are made equal."""
    if not lines:
        return []
    sizes = [max(median(map(_size_of, _telling(line))), 1) for line in lines]
    weights: Counter[int] = Counter()
    for line, size in zip(lines, sizes, strict=True):
        weights[round(size)] += len(line) ** 2
    usual: list[int] = []
    for size, _ in weights.most_common():
        if all(not 1 / _SAME_SIZE < size / other < _SAME_SIZE for other in usual):
            usual.append(size)
    snapped = [
        # One or two words measure roughly, so they are body text unless they are plainly not.
        usual[0]
        if _is_mark(line) or (len(line) < 3 and 0.7 < size / usual[0] < 1.25)
        else min(usual, key=lambda other: abs(math.log(other / size)))
        for line, size in zip(lines, sizes, strict=True)
    ]
    strokes = [
        image_analysis.stroke_width(picture, around(line), paper) / s
        for line, s in zip(lines, snapped, strict=True)
    ]
    plain = median(stroke for line, stroke in zip(lines, strokes, strict=True) for _ in line)
    return [
        Style(
            "OCR",
            round(size / scale, 1),
            bold=stroke > _BOLD_STROKE * plain and sum(len(word.text) for word in line) > 3,
        )
        for line, size, stroke in zip(lines, snapped, strokes, strict=True)
    ]

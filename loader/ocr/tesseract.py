"""The engine for other scripts: the Tesseract inside PyMuPDF, which needs only its language data."""

import os
import re
from functools import cache

import cv2
import numpy as np
import pymupdf
from more_itertools import chunked
from pymupdf import mupdf

from pincite.loader.ocr.languages import data_folder
from pincite.loader.ocr.strips import HEIGHT, Pixels, ReadWord

_SCALE = 4.0  # pixels to a point
_MARGIN = 16  # pixels around each line
_PITCH = HEIGHT + 2 * _MARGIN
_LINES_AT_ONCE = 200  # Tesseract takes no side of over 32,767 pixels
_ONE_BLOCK, _ONE_LINE = "tessedit_pageseg_mode=6", "tessedit_pageseg_mode=13"
# MuPDF does not pass on Tesseract's confidence, so a word's shape stands in for it.
_WORD_LIKE, _ODD = 0.95, 0.5
_MIXED = re.compile(r"[^\W\d]\d+[^\W\d]|[|{}<>^~=_\\]")


def read_lines(pictures: list[Pixels], language: str) -> list[list[ReadWord]]:
    """The words in each strip's picture."""
    _silence(language)
    batches = chunked(pictures, _LINES_AT_ONCE)
    lines = [line for batch in batches for line in _read_sheet(batch, language, _ONE_BLOCK)]
    # Of several lines, Tesseract may pass over one.
    return [
        line or _read_sheet([picture], language, _ONE_LINE)[0]
        for line, picture in zip(lines, pictures, strict=True)
    ]


def _read_sheet(pictures: list[Pixels], language: str, mode: str) -> list[list[ReadWord]]:
    """Tesseract is slow to start, so it gets the lines one under another, as one picture."""
    width = max(picture.shape[1] for picture in pictures) + 2 * _MARGIN
    sheet = np.full((len(pictures), _PITCH, width), 255, np.uint8)
    for row, picture in enumerate(pictures):
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        whitened = cv2.convertScaleAbs(grey, alpha=255 / max(float(np.median(grey)), 1))
        sheet[row, _MARGIN:-_MARGIN, _MARGIN : _MARGIN + grey.shape[1]] = whitened
    pixels = pymupdf.Pixmap(pymupdf.csGRAY, width, _PITCH * len(pictures), sheet.tobytes(), False)
    lines: list[list[ReadWord]] = [[] for _ in pictures]
    for start, top, end, bottom, text, *_ in _run(pixels, language, mode).extractWORDS():
        is_odd = _MIXED.search(text) or (text[:1].islower() and not text.islower())
        lines[min(int(top + bottom) // 2 // _PITCH, len(lines) - 1)].append(
            ReadWord(text, start - _MARGIN, end - _MARGIN, _ODD if is_odd else _WORD_LIKE)
        )
    return lines


@cache
def _silence(language: str) -> None:
    """Tesseract chatters on standard error. MuPDF passes it one option a run, and this one lasts."""
    _run(pymupdf.Pixmap(pymupdf.csGRAY, 30, 30, bytes(900), False), language, f"debug_file={os.devnull}")


def _run(pixels: pymupdf.Pixmap, language: str, option: str) -> pymupdf.TextPage:
    text_page = mupdf.FzStextPage(mupdf.FzRect(0, 0, pixels.width, pixels.height))
    flags = mupdf.FZ_STEXT_PRESERVE_LIGATURES
    collector = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(flags))
    scale, area = (
        mupdf.fz_scale(_SCALE, _SCALE),
        mupdf.FzRect(0, 0, pixels.width / _SCALE, pixels.height / _SCALE),
    )
    device = mupdf.fz_new_ocr_device_with_options(
        collector, scale, area, 0, language, data_folder(language), None, None, mupdf.fz_new_options(option)
    )
    image = mupdf.fz_new_image_from_pixmap(pixels.this, mupdf.FzImage())
    mupdf.fz_fill_image(device, image, mupdf.fz_scale(pixels.width, pixels.height), 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)
    mupdf.fz_close_device(collector)
    return pymupdf.TextPage(text_page)

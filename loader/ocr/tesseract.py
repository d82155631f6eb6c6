"""Reads pictures of text with the Tesseract inside PyMuPDF, which needs only its language data."""

import os
import re
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.options import DEFAULT_LANGUAGE
from pincite.loader.model.page_content import Word

if TYPE_CHECKING:
    from PIL.Image import Image

SCALE = 3.0  # pixels to a point
_DATA_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
    f"{sys.prefix}/share/tessdata",
    "C:/Program Files/Tesseract-OCR/tessdata",
)
_AUTOMATIC, _ONE_BLOCK = 3, 6  # Tesseract's ways to find the lines of a page
_COURIER_WIDTH = 0.6
_PUNCTUATION = ".,;:!?()[]\"'“”‘’«»*•…。、，"
_NUMBER = re.compile(r"[-+$€£#§]?\(?\d[\d.,:/–-]*(%|[A-Za-z]{1,3})?")
_ADDRESS = re.compile(r"(https?://|www\.|[\w.]+@)[\w./-]+")
# No vowel, or the runs of capitals that another script turns into.
_UNPRONOUNCEABLE = re.compile(
    r"^[b-df-hj-np-tv-xz]{4,}$|([A-HJ-WY])\1\1|(?=.{6})\w*[B-DF-HJ-NP-TV-XZ]{4}|AA.*AA"
)


def _data_folder(language: str) -> str | None:
    chosen = os.environ.get("TESSDATA_PREFIX")
    for folder in [chosen] if chosen else _DATA_FOLDERS:
        if all(Path(folder, f"{name}.traineddata").is_file() for name in language.split("+")):
            return folder
    return None


def ocr_available(language: str = DEFAULT_LANGUAGE) -> bool:
    """Whether Tesseract's data is installed for the language, or for several, as in "eng+deu"."""
    return _data_folder(language) is not None


def how_to_install(language: str) -> str:
    names = [name for name in language.split("+") if not ocr_available(name)] or language.split("+")
    if short := [name for name in names if len(name) == 2]:
        return (
            f"OCR has no language {short[0]!r}; Tesseract's names have three letters, as in eng, deu or fra"
        )
    packages = " ".join(f"tesseract-ocr-{name.lower().replace('_', '-')}" for name in names)
    commands = {
        "darwin": "brew install tesseract tesseract-lang",
        "win32": "winget install UB-Mannheim.TesseractOCR",
    }
    command = commands.get(sys.platform, f"sudo apt-get install {packages}")
    if folder := os.environ.get("TESSDATA_PREFIX"):
        return (
            f"OCR needs language data in {folder}; put it there, or unset TESSDATA_PREFIX and run: {command}"
        )
    return f"OCR needs language data; install it with: {command}"


@cache
def _silence(language: str) -> None:
    """Tesseract chatters on standard error. MuPDF passes it one option a run, and this one lasts."""
    _run(pymupdf.Pixmap(pymupdf.csGRAY, 30, 30, bytes(900), False), language, f"debug_file={os.devnull}")


def _run(pixels: pymupdf.Pixmap, language: str, option: str) -> pymupdf.TextPage:
    text_page = mupdf.FzStextPage(mupdf.FzRect(0, 0, pixels.width, pixels.height))
    flags = mupdf.FZ_STEXT_INHIBIT_SPACES | mupdf.FZ_STEXT_PRESERVE_LIGATURES
    collector = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(flags))
    scale, area = (
        mupdf.fz_scale(SCALE, SCALE),
        mupdf.FzRect(0, 0, pixels.width / SCALE, pixels.height / SCALE),
    )
    device = mupdf.fz_new_ocr_device_with_options(
        collector, scale, area, 0, language, _data_folder(language), None, None, mupdf.fz_new_options(option)
    )
    image = mupdf.fz_new_image_from_pixmap(pixels.this, mupdf.FzImage())
    mupdf.fz_fill_image(device, image, mupdf.fz_scale(pixels.width, pixels.height), 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)
    mupdf.fz_close_device(collector)
    return pymupdf.TextPage(text_page)


def recognise(picture: "Image", language: str, *, as_one_block: bool = False) -> list[Word]:
    """The words in a grey picture, line by line. Their boxes fit the ink, in pixels."""
    _silence(language)
    pixels = pymupdf.Pixmap(pymupdf.csGRAY, *picture.size, picture.tobytes(), False)
    text_page = _run(pixels, language, f"tessedit_pageseg_mode={_ONE_BLOCK if as_one_block else _AUTOMATIC}")
    # MuPDF sets each word in Courier, hung from the top of its box. Its glyphs touch and are equally wide.
    words: list[tuple[list[Word], float, float]] = []
    blocks = text_page.extractRAWDICT()["blocks"]
    for span in (span for block in blocks for line in block.get("lines", ()) for span in line["spans"]):
        for char in (char for char in span["chars"] if char["c"].strip()):
            glyph, top = Word(char["c"], *char["bbox"]), char["origin"][1]
            if words and abs(words[-1][1] - top) < 0.5 and _touches(words[-1][0][-1], glyph):
                words[-1][0].append(glyph)
            elif glyph.x1 > glyph.x0:
                height = (_COURIER_WIDTH * span["size"]) ** 2 / (glyph.x1 - glyph.x0)
                words.append(([glyph], top, top + height))
    return [
        Word("".join(glyph.text for glyph in glyphs), glyphs[0].x0, top, glyphs[-1].x1, bottom)
        for glyphs, top, bottom in words
    ]


def _touches(last: Word, glyph: Word) -> bool:
    is_as_wide = abs((last.x1 - last.x0) - (glyph.x1 - glyph.x0)) < 0.1
    return is_as_wide and abs(glyph.x0 - last.x1) < 0.5


def legibility(words: list[Word]) -> float:
    """The share of the characters that are in tokens shaped like words or numbers. Noise scores under 0.6."""
    total = sum(len(word.text) for word in words)
    return sum(len(word.text) * _weight(word.text) for word in words) / total if total else 0.0


def is_babble(words: list[Word]) -> bool:
    """Another script, read as Latin, comes out as scraps that are each like a word, and hardly ever long."""
    lengths = [
        len(core) for word in words if (core := word.text.strip(_PUNCTUATION)).isascii() and core.isalpha()
    ]
    is_mostly_letters = len(lengths) > max(15, len(words) / 2)
    return is_mostly_letters and sum(length for length in lengths if length > 4) < 0.25 * sum(lengths)


def _weight(token: str) -> float:
    core = token.strip(_PUNCTUATION)
    if 2 * sum(map(str.isdigit, core)) > len(core) or _NUMBER.fullmatch(core) or _ADDRESS.fullmatch(core):
        return 1.0
    parts = re.split(r"[-–—/'’.&]", core)
    if not all(part.isalpha() or part.isdigit() for part in parts):
        return 0.8 if core and min(core) > "\u0900" else 0.0  # scripts with vowel marks or no spaces
    for part in parts:
        is_mixed = part[1:] not in (part[1:].lower(), part[1:].upper()) or (
            part[0].islower() and not part.islower()
        )
        if is_mixed or _UNPRONOUNCEABLE.search(part):
            return 0.0
    return 1.0 if len(core) > 2 or not core.isascii() else 0.5

"""Reads pictures of text with the Tesseract inside PyMuPDF, which needs only its language data."""

import os
import sys
from pathlib import Path

DEFAULT_LANGUAGE = "eng"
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


def _data_folder(language: str) -> str | None:
    chosen = os.environ.get("TESSDATA_PREFIX")
    for folder in [chosen] if chosen else _DATA_FOLDERS:
        if all(Path(folder, f"{name}.traineddata").is_file() for name in language.split("+")):
            return folder
    return None


def ocr_available(language: str = DEFAULT_LANGUAGE) -> bool:
    """Whether Tesseract's data is installed for the language, or for several, as in "eng+deu"."""
    return _data_folder(language) is not None

"""Which engine reads a language, and whether it is installed. Languages have Tesseract's names."""

import os
import sys
from pathlib import Path

from pincite.loader.model.options import DEFAULT_LANGUAGE

_BUILT_IN = (
    "afr aze bos cat ces chi_sim chi_tra cym dan deu eng est eus fil fin fra gle glg hrv hun ind isl ita jpn "
    "kmr lat lav lit ltz mlt mri msa nld nor oci pol por que ron slk slv spa sqi srp_latn swa swe tur uzb"
)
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


def is_built_in(language: str) -> bool:
    """Whether PP-OCR reads it, or all of several. Any other language takes Tesseract and its data."""
    return set(language.split("+")) <= set(_BUILT_IN.split())


def data_folder(language: str) -> str | None:
    chosen = os.environ.get("TESSDATA_PREFIX")
    for folder in [chosen] if chosen else _DATA_FOLDERS:
        if all(Path(folder, f"{name}.traineddata").is_file() for name in language.split("+")):
            return folder
    return None


def ocr_available(language: str = DEFAULT_LANGUAGE) -> bool:
    """Whether OCR can read the language, or several, as in "eng+rus"."""
    return is_built_in(language) or data_folder(language) is not None


def how_to_install(language: str) -> str:
    names = [name for name in language.split("+") if not data_folder(name)] or language.split("+")
    if short := [name for name in names if len(name) == 2]:
        return (
            f"OCR has no language {short[0]!r}; Tesseract's names have three letters, as in rus, ara or kor"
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

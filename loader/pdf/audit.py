"""Finds the text that MuPDF leaves out of a page because it is clipped away or on a hidden layer.

The content is the same without this, so it is put off until the report is read, where that is safe.
"""

import re
from collections import Counter

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.report import Reason, SetAside
from pincite.loader.pdf.objects import ENGINE_ERRORS, in_trailer
from pincite.loader.pdf.source import OpenPdf, open_pdf
from pincite.loader.pdf.text_page import run_page
from pincite.loader.pdf.type3_fonts import Type3Fonts

_MOST_BYTES_A_PAGE = 100_000  # about what a loaded page takes itself
_CLIP_LAYER_OR_FORM = re.compile(rb"W(?:\s+n|[*\r\n])|/OC|Do(?<=\sDo)\b")  # a form is clipped to its box


class Audit:
    """That of some pages of a file. Until it is done, it holds the file's bytes, and can be pickled."""

    def __init__(self, file: OpenPdf, numbers: list[int]) -> None:
        self._name, self._numbers, self._data = file.name, numbers, file.data
        self._found: dict[int, list[SetAside]] = {}
        # A password is not kept, nor a large file, and what has not been read yet could run past a limit.
        is_large = len(file.data) > _MOST_BYTES_A_PAGE * len(numbers)
        is_locked = file.password and in_trailer(file.pdf, "Encrypt").m_internal
        if is_large or is_locked or _hidden_layers(file.pdf):
            self._finish(file.password)

    def of(self, number: int) -> list[SetAside]:
        self._finish()
        return self._found[number]

    def _finish(self, password: str = "") -> None:
        if data := self._data:
            with open_pdf(data, self._name, password) as file:
                self._found = _audited(file.pdf, self._numbers)
            self._data = b""


def _hidden_layers(pdf: pymupdf.Document) -> list[int]:
    source = mupdf.pdf_specifics(pdf.this)
    return [n for n in range(mupdf.pdf_count_layers(source)) if not mupdf.pdf_layer_is_enabled(source, n)]


def _audited(pdf: pymupdf.Document, numbers: list[int]) -> dict[int, list[SetAside]]:
    fonts, layers, found = Type3Fonts(pdf), _hidden_layers(pdf), {}
    for number in numbers:
        try:
            fonts.mend(page := pdf.load_page(number - 1))
            found[number] = _left_out(page, layers)
        except ENGINE_ERRORS:  # the page's report names the damage already
            found[number] = []
    return found


def _left_out(page: pymupdf.Page, layers: list[int]) -> list[SetAside]:
    if not _CLIP_LAYER_OR_FORM.search(page.read_contents()):
        return []
    unclipped = _words(page)
    found = _surplus(unclipped, _words(page, mupdf.FZ_STEXT_CLIP), "clipped")
    if layers:
        source = mupdf.pdf_specifics(page.parent.this)
        try:
            for layer in layers:
                mupdf.pdf_enable_layer(source, layer, 1)
            found += _surplus(_words(page), unclipped, "hidden layer")
        finally:
            for layer in layers:
                mupdf.pdf_enable_layer(source, layer, 0)
    return found


def _words(page: pymupdf.Page, flags: int = 0) -> list[str]:
    text = mupdf.fz_new_buffer_from_stext_page(run_page(page, flags, mupdf.fz_run_page_contents))
    return str(mupdf.fz_buffer_extract(text), "utf-8", "replace").split()


def _surplus(whole: list[str], part: list[str], reason: Reason) -> list[SetAside]:
    """The words of one reading that another lacks."""
    if whole == part or not (lacking := Counter("".join(whole)) - Counter("".join(part))):
        return []
    extra = Counter(whole) - Counter(part)
    missing = []
    for word in reversed(whole):
        if extra[word] > 0 and (letters := Counter(word)) <= lacking:
            extra[word] -= 1
            lacking -= letters
            missing.append(word)
    # What is left over are the letters of words that are cut in two.
    return [SetAside(" ".join([*reversed(missing), "".join(lacking.elements())]).strip(), reason)]

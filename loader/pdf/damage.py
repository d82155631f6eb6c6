"""Tells which pages of a damaged file have lost a part of their content."""

import re
from typing import Any, Literal

import pymupdf
from pymupdf import mupdf

from pincite.loader.pdf.objects import dictionary_of, entries_of, items_of

# "repaired": nothing shows that text is lost. "torn": that is so if the page has none. "incomplete": it is.
Damage = Literal["", "repaired", "torn", "incomplete"]

# What MuPDF says when it passes over a part of a page's content.
_SKIPPED = re.compile("page may not be correct|premature end of data")
_UNPACKING_FAILED = "read error; treating as end of file"
OBJECT_START = re.compile(rb"(?<!\d)(\d{1,8}) \d+ obj")
# These lead away from what the page shows, or only colour it.
_NOT_CONTENT = frozenset({"Parent", "P", "Metadata", "PieceInfo", "Properties", "ColorSpace", "ExtGState"})


def is_cut_short(data: bytes) -> bool:
    """Whether it has objects with no end mark after them, as a download that broke off has."""
    return data.find(b" obj", data.rfind(b"%%EOF") + 1) >= 0


def has_lost_an_update(data: bytes) -> bool:
    """Whether it is cut short within changes that were added to it, so that an older version is read."""
    early_marks = 1 if b"/Linearized" in data[:1024] else 0
    return is_cut_short(data) and data.count(b"%%EOF") > early_marks


def forget_warnings() -> None:
    """MuPDF's are shared with the host program, and with the pages that were read before."""
    pymupdf.TOOLS.mupdf_warnings(reset=True)


class DamageCheck:
    """For the pages of one file."""

    def __init__(self, pdf: pymupdf.Document, data: bytes, is_rebuilt: bool) -> None:
        self._pdf, self._data, self._is_rebuilt = pdf, data, is_rebuilt
        self._is_cut_short = is_cut_short(data)
        self._whole: set[int] = set()  # the objects from which nothing is missing

    def of(self, page: pymupdf.Page) -> Damage:
        """To be asked straight after the page was read, with `forget_warnings` before that."""
        warnings = pymupdf.TOOLS.mupdf_warnings()
        has_failed = _UNPACKING_FAILED in warnings
        is_torn = bool(has_failed or _SKIPPED.search(warnings)) and _has_content(page)
        if not (is_torn or self._pdf.is_repaired or self._is_rebuilt):
            return ""
        if has_lost_content(page) or (self._is_cut_short and self._lacks_a_part(page)):
            return "incomplete"
        if has_failed and not all(map(_unpacks, _content_streams(page))):
            return "incomplete"
        return "torn" if is_torn or self._is_rebuilt else "repaired"

    def _lacks_a_part(self, page: pymupdf.Page) -> bool:
        """Whether a font, picture or form that it uses lay behind the cut, or in it."""
        tail = self._data[self._data.rfind(b"endobj") + 1 :]
        cut_through = [] if b"endstream" in tail else [int(n) for n in OBJECT_START.findall(tail)[:1]]
        source = dictionary_of(page)
        waiting = [mupdf.pdf_dict_gets_inheritable(source, key) for key in ("Contents", "Resources")]
        visited = set()
        while waiting:
            part = waiting.pop()
            if number := mupdf.pdf_to_num(part):
                if number in visited or number in self._whole:
                    continue
                if number in cut_through or mupdf.pdf_is_null(part):
                    return True
                visited.add(number)
            waiting += items_of(part) + [
                v for key, v in entries_of(part) if mupdf.pdf_to_name(key) not in _NOT_CONTENT
            ]
        self._whole |= visited
        return False


def has_lost_content(page: pymupdf.Page) -> bool:
    return not mupdf.pdf_dict_len(dictionary_of(page)) or not all(
        map(mupdf.pdf_is_stream, _content_streams(page))
    )


def _content_streams(page: pymupdf.Page) -> list[Any]:
    contents = mupdf.pdf_dict_gets(dictionary_of(page), "Contents")
    if mupdf.pdf_is_array(contents):
        return items_of(contents)
    return [contents] if contents.m_internal else []


def _has_content(page: pymupdf.Page) -> bool:
    """A blank page may have an empty stream that claims to be compressed, which MuPDF warns of."""
    lengths = (mupdf.pdf_to_int(mupdf.pdf_dict_gets(stream, "Length")) for stream in _content_streams(page))
    return any(lengths) or has_lost_content(page)


def _unpacks(stream: Any) -> bool:
    mupdf.pdf_load_stream(stream)
    return _UNPACKING_FAILED not in pymupdf.TOOLS.mupdf_warnings()

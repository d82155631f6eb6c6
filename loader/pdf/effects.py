"""The ways to hide text that MuPDF's text page does not list: patterns, masks and see-through groups."""

import re
from functools import partial
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.pdf.rendering import SAME_TONE

_TILING = 1  # a pattern's type
_UNSEEN_OPACITY = SAME_TONE / 255
_PLAIN_NAME = re.compile(r"[\w.-]+", re.ASCII)  # any other may be spelled in several ways


class Effects:
    """Those of one file, whose pages often share their resources."""

    def __init__(self) -> None:
        self._is_hiding: dict[int, bool] = {}  # by the number of a resource

    def may_hide_text(self, page: pymupdf.Page) -> bool:
        """Whether the page uses any of them, so that only rendering it can tell what is seen."""
        source = mupdf.ll_pdf_page_from_fz_page(page.this.m_internal)
        names = self._names_in(mupdf.ll_pdf_page_resources(source))
        contents = page.read_contents() if names else b""
        return any(not _PLAIN_NAME.fullmatch(name) or f"/{name}".encode() in contents for name in names)

    # These take MuPDF's bare pointers. To wrap each of a page's resources takes longer than to look at it.
    def _names_in(self, resources: Any) -> list[str]:
        return [
            mupdf.ll_pdf_to_name(mupdf.ll_pdf_dict_get_key(listed, index))
            for kind in ("Pattern", "ExtGState", "XObject")
            if (listed := mupdf.ll_pdf_dict_gets(resources, kind))
            for index in range(mupdf.ll_pdf_dict_len(listed))
            if self._hides(mupdf.ll_pdf_dict_get_val(listed, index))
        ]

    def _hides(self, resource: Any) -> bool:
        number, entry = mupdf.ll_pdf_to_num(resource), partial(mupdf.ll_pdf_dict_getp, resource)
        if not number or number not in self._is_hiding:
            self._is_hiding[number] = False  # a form may be among its own resources
            self._is_hiding[number] = bool(
                mupdf.ll_pdf_to_int(entry("PatternType")) == _TILING
                or 0 < mupdf.ll_pdf_to_real(entry("ca")) < _UNSEEN_OPACITY
                or entry("SMask/G")
                or self._names_in(entry("Resources"))
            )
        return self._is_hiding[number]

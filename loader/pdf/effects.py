"""The ways to hide text that MuPDF's text page does not list: patterns, masks and see-through groups."""

import re
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.pdf.objects import entries_of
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
        names = self._names_in(mupdf.pdf_page_resources(mupdf.pdf_page_from_fz_page(page.this)))
        contents = page.read_contents() if names else b""
        return any(not _PLAIN_NAME.fullmatch(name) or f"/{name}".encode() in contents for name in names)

    def _names_in(self, resources: Any) -> list[str]:
        return [
            mupdf.pdf_to_name(name)
            for kind in ("Pattern", "ExtGState", "XObject")
            for name, resource in entries_of(mupdf.pdf_dict_gets(resources, kind))
            if self._hides(resource)
        ]

    def _hides(self, resource: Any) -> bool:
        number = mupdf.pdf_to_num(resource)
        if not number or number not in self._is_hiding:
            self._is_hiding[number] = False  # a form may be among its own resources
            self._is_hiding[number] = bool(
                mupdf.pdf_to_int(mupdf.pdf_dict_gets(resource, "PatternType")) == _TILING
                or 0 < mupdf.pdf_to_real(mupdf.pdf_dict_gets(resource, "ca")) < _UNSEEN_OPACITY
                or mupdf.pdf_dict_getp(resource, "SMask/G").m_internal
                or self._names_in(mupdf.pdf_dict_gets(resource, "Resources"))
            )
        return self._is_hiding[number]

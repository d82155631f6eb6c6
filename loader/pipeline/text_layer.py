"""A page's first stage: its text layer, from whichever reader makes most of it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pincite.loader.forms.fields import Widget, take_widgets
from pincite.loader.forms.xfa import XfaData
from pincite.loader.model.options import Options
from pincite.loader.model.page_content import PageContent
from pincite.loader.model.report import LOST, ReaderName
from pincite.loader.ocr.scans import is_garbled
from pincite.loader.pdf.annotations import has_annotations, hide_icons
from pincite.loader.pdf.damage import forget_warnings, has_lost_content
from pincite.loader.pdf.effects import Effects
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.mupdf_reader import read_page
from pincite.loader.pdf.objects import ENGINE_ERRORS
from pincite.loader.pdf.source import OpenPdf
from pincite.loader.pdf.struct_tree import flatten_role_map, is_tagged, tags_headings
from pincite.loader.pdf.type3_fonts import Type3Fonts

_MOST_PATHS_TWICE = 3000  # pdfplumber takes seconds over more
_NO_MEMORY = re.compile(r"(?:m|c|re)alloc (?:array )?\(.*\) failed")
_LETTER = 612.0, 792.0


@dataclass(slots=True, frozen=True)
class TextLayer:
    """If no reader could read the page, `page` is `None`, `content` is blank and `unread` says why."""

    page: LazyPage | None
    content: PageContent
    widgets: list[Widget] = field(default_factory=list)
    reader: ReaderName = "pymupdf"
    unread: str = ""


class TextLayers:
    """Those of one file."""

    def __init__(self, file: OpenPdf, options: Options) -> None:
        self._file, self._options = file, options
        flatten_role_map(file.pdf)
        wanted = options.use_struct_tree
        self._with_tags = is_tagged(file.pdf) and (tags_headings(file.pdf) if wanted is None else wanted)
        self._xfa = XfaData(file.pdf)
        self._effects = Effects()
        self._type3_fonts = Type3Fonts(file.pdf)

    def read(self, number: int) -> TextLayer:
        """PyMuPDF reads it. pdfplumber does if it is chosen, or if PyMuPDF fails or finds garbled words."""
        options = self._options
        page, widgets, first, cause = None, [], None, "pdfplumber cannot read it"
        forget_warnings()
        try:
            source = self._file.pdf.load_page(number - 1)
            page = LazyPage(source, options.limits, with_tags=self._with_tags)
            self._type3_fonts.mend(source)
            if has_annotations(source):
                hide_icons(source)
                widgets = take_widgets(source, self._xfa)
            if options.reader != "pdfplumber":
                first = read_page(page, has_effects=self._effects.may_hide_text(source))
        except ENGINE_ERRORS as error:
            cause = damage_cause(error)
        is_wanting = first is None or (len(first.shapes) <= _MOST_PATHS_TWICE and is_garbled(first))
        second = self._second_reading(number) if is_wanting and options.reader != "pymupdf" else None
        if second and (first is None or (not is_garbled(second) and _length(second) > _length(first))):
            return TextLayer(page, second, widgets, "pdfplumber")
        if first:
            return TextLayer(page, first, widgets)
        blank = PageContent(number, *((page.width, page.height) if page else _LETTER))
        return TextLayer(None, blank, unread=LOST if page is None or has_lost_content(page.source) else cause)

    @cached_property
    def _plumber(self) -> Any:
        from pincite.loader.pdf.plumber_reader import open_plumber

        return open_plumber(self._file.data, self._file.password)

    def _second_reading(self, number: int) -> PageContent | None:
        from pincite.loader.pdf.plumber_reader import read_page

        with suppress(Exception):  # pdfminer raises errors of every kind on files that it cannot read
            if len(self._plumber.pages) == self._file.pdf.page_count:
                return read_page(self._plumber, number)
        return None


def damage_cause(error: Exception) -> str:
    """Why a page is unread, from MuPDF's error. Running out of memory is raised instead."""
    if _NO_MEMORY.search(str(error)):
        raise MemoryError from error
    return f"damaged ({error})"


def _length(content: PageContent) -> int:
    return sum(len(span.text.replace(" ", "")) for span in content.spans)

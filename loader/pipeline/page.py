"""Reads pages, each on its own: the best reader, then OCR, form values and marks, then layout analysis."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pymupdf

from pincite.loader.forms.field_text import write_fields
from pincite.loader.forms.fields import Widget, take_widgets
from pincite.loader.forms.xfa import read_xfa
from pincite.loader.layout.page.analysis import PageLayout, analyse_page
from pincite.loader.model.options import Options
from pincite.loader.model.page_content import PageMarks, Rect
from pincite.loader.model.records import Annotation, Link
from pincite.loader.model.report import LOST, PARTLY_LOST, Reader
from pincite.loader.ocr.scans import Scan, is_garbled, read_scanned
from pincite.loader.pdf.annotations import (
    drawn_strikes,
    has_annotations,
    hide_icons,
    mark_struck,
    read_annotations,
    read_links,
)
from pincite.loader.pdf.damage import DamageCheck, forget_warnings, has_lost_content
from pincite.loader.pdf.mupdf_reader import read_page
from pincite.loader.pdf.objects import ENGINE_ERRORS
from pincite.loader.pdf.source import OpenPdf
from pincite.loader.pdf.struct_tree import flatten_role_map, is_tagged, tags_headings
from pincite.loader.pdf.type3_fonts import Type3Fonts
from pincite.loader.pipeline.ragged import RAGGED, raggedness_of, text_crosses_rules
from pincite.loader.text.words import Printed

_SPARSE = 100  # characters
_MOST_PATHS_TWICE = 3000  # pdfplumber takes seconds over more
_NO_MEMORY = re.compile(r"(?:m|c|re)alloc (?:array )?\(.*\) failed")
_LETTER = 612.0, 792.0


@dataclass(slots=True)
class PageResult:
    """All that is known of one page. It can be pickled."""

    layout: PageLayout
    printed: Printed
    widgets: list[Widget] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    slant: float = 0.0  # of a scan that was levelled for analysis
    raggedness: float = 0.0


class PageReader:
    """What the pages of one file share."""

    def __init__(self, file: OpenPdf, options: Options) -> None:
        self.file, self.options = file, options
        flatten_role_map(file.pdf)
        wanted = options.use_struct_tree
        self.with_tags = is_tagged(file.pdf) and (tags_headings(file.pdf) if wanted is None else wanted)
        self.xfa = read_xfa(file.pdf)
        self.damage = DamageCheck(file.pdf, file.data, file.is_rebuilt)
        self.type3_fonts = Type3Fonts(file.pdf)

    @cached_property
    def plumber(self) -> Any:
        from pincite.loader.pdf.plumber_reader import open_plumber

        return open_plumber(self.file.data, self.file.password)

    def second_opinion(self, number: int) -> PageMarks | None:
        from pincite.loader.pdf.plumber_reader import read_page

        with suppress(Exception):  # pdfminer raises errors of every kind on files that it cannot read
            if len(self.plumber.pages) == self.file.pdf.page_count:
                return read_page(self.plumber, number)
        return None

    def best_result(self, number: int) -> PageResult:
        choice, audit, limits = self.options.reader, self.options.audit, self.options.limits
        page, widgets, first, cause = None, [], None, "pdfplumber cannot read it"
        forget_warnings()
        try:
            page = self.file.pdf.load_page(number - 1)
            self.type3_fonts.mend(page)
            if has_annotations(page):
                widgets = take_widgets(page, self.xfa)
                hide_icons(page)
            if choice != "pdfplumber":
                first = read_page(page, with_tags=self.with_tags, audit=audit, limits=limits)
        except ENGINE_ERRORS as error:
            cause = _damage(error)
        if first and len(first.shapes) > _MOST_PATHS_TWICE:
            choice = "pymupdf"
        if first is None or (choice == "auto" and is_garbled(first)):
            second = self.second_opinion(number) if choice != "pymupdf" else None
            if second and (first is None or (not is_garbled(second) and _length(second) > _length(first))):
                return self.result(page, second, widgets, "pdfplumber")
        if first is None:
            result = self.result(
                None, PageMarks(number, *(page.rect[2:] if page else _LETTER)), [], "pymupdf"
            )
            result.layout.report.unread = LOST if page is None or has_lost_content(page) else cause
            return result
        result = self.result(page, first, widgets, "pymupdf")
        is_worth_it = choice == "auto" and result.raggedness > RAGGED and not result.layout.report.ocr
        if is_worth_it and text_crosses_rules(first) and (second := self.second_opinion(number)):
            other = self.result(page, second, widgets, "pdfplumber")
            if other.raggedness < result.raggedness and _in_tables(other) >= 0.98 * _in_tables(result):
                return other
        return result

    def result(
        self, page: pymupdf.Page | None, marks: PageMarks, widgets: list[Widget], reader: Reader
    ) -> PageResult:
        options, scan, links = self.options, Scan(), []
        annotations: list[Annotation] = []
        struck: list[Rect] = []
        printed = Printed.of(marks.spans)
        if page is not None:
            try:
                length = len(printed.text) - max(len(marks.spans) - 1, 0)
                scan = read_scanned(page, marks, length, options.ocr, options.ocr_language)
                if has_annotations(page):
                    links = read_links(page, marks)
                    annotations, struck = read_annotations(page, marks)
            except ENGINE_ERRORS as error:
                scan.unread = _damage(error)
            if damage := self.damage.of(page):
                scan.flags.append("repaired")
                if damage != "repaired" and not (marks.spans or scan.unread):
                    scan.unread = LOST
                elif damage == "incomplete":
                    scan.unread = PARTLY_LOST
        struck += [] if scan.is_used else drawn_strikes(marks)
        if widgets:
            write_fields(marks, widgets)
        if widgets or scan.is_used:
            printed = Printed.of(marks.spans)
        if struck:
            mark_struck(marks, struck)
        layout = analyse_page(marks, force_tags=bool(options.use_struct_tree))

        tables = [block.table for block in layout.blocks if block.table]
        raggedness = max((raggedness_of(table, marks) for table in tables), default=0.0)
        report = layout.report
        report.reader, report.ocr, report.unread = reader, scan.is_used, scan.unread
        report.tables, report.text_read, report.flags = len(tables), printed.text, scan.flags
        if len(printed.text) < 2 * _SPARSE and not scan.unread:
            length = len("".join(printed.text.split()))
            report.flags += ["empty"] if not length else ["sparse"] if length < _SPARSE else []
        if raggedness > RAGGED:
            report.flags.append("ragged table")
        return PageResult(layout, printed, widgets, links, annotations, scan.slant, raggedness)


def _damage(error: Exception) -> str:
    if _NO_MEMORY.search(str(error)):
        raise MemoryError from error
    return f"damaged ({error})"


def _length(marks: PageMarks) -> int:
    return sum(len(span.text.replace(" ", "")) for span in marks.spans)


def _in_tables(result: PageResult) -> int:
    rows = (row for block in result.layout.blocks if block.table for row in block.table.rows)
    return sum(len(cell.text.replace(" ", "")) for row in rows for cell in row.cells)

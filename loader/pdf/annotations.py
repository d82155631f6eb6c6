"""A page's links, comments and highlights, and the marking of struck-out text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.frames import is_inside
from pincite.loader.model.geometry import flipped
from pincite.loader.model.page_content import REDACTED, PageMarks, Rect, Span
from pincite.loader.model.records import Annotation, Link
from pincite.loader.pdf.metadata import iso_date
from pincite.loader.pdf.objects import rect_of, text_at
from pincite.loader.text.cleaning import clean
from pincite.loader.text.words import WORD, cut, text_under

_NAMES = {"Text": "note", "FreeText": "free text", "FileAttachment": "attachment"}
_NOT_SHOWN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW
_THICKEST_STRIKE = 2.0  # points
_WORD_AND_SPACE = re.compile(rf"\s*(?:{WORD.pattern})\s*")
_FIRST_LETTER = re.compile(r"(?=\S)")
_LAST_LETTER = re.compile(r"(?=\s*$)")


def has_annotations(page: pymupdf.Page) -> bool:
    """Links and widgets count. Most pages have none, and this is quicker than looking for each kind."""
    source = mupdf.ll_pdf_page_from_fz_page(page.this.m_internal).obj
    return mupdf.ll_pdf_dict_gets(source, "Annots") is not None


def hide_icons(page: pymupdf.Page) -> None:
    """A sticky note's icon floats over the text, and is not meant to hide it. The file is not changed."""
    for annot in _annotations_of(page):
        if mupdf.pdf_annot_type(annot) in (mupdf.PDF_ANNOT_TEXT, mupdf.PDF_ANNOT_FILE_ATTACHMENT):
            mupdf.pdf_set_annot_hidden_for_editing(annot, 1)


def _annotations_of(page: pymupdf.Page) -> Iterator[Any]:
    annot = mupdf.pdf_first_annot(mupdf.pdf_page_from_fz_page(page.this))
    while annot.m_internal:
        yield annot
        annot = mupdf.pdf_next_annot(annot)


def read_links(page: pymupdf.Page, marks: PageMarks) -> list[Link]:
    links = []
    first = mupdf.fz_load_links(page.this)  # owns the chain
    link = first.m_internal
    while link:
        rect, target = rect_of(link.rect), link.uri or ""
        place = marks.number, flipped(rect, marks.height), text_under(marks.spans, [rect]).rstrip(",;")
        if target.startswith("#"):
            links.append(Link(*place, target_page=_page_of(page.parent, target)))
        elif target:
            links.append(Link(*place, url=clean(target)))
        link = link.next
    return links


def _page_of(pdf: pymupdf.Document, target: str) -> int | None:
    try:
        location = mupdf.ll_fz_resolve_link(pdf.this.m_internal, target)[0]
    except (mupdf.FzErrorBase, TypeError):  # a name that is not UTF-8 cannot be passed back
        return None
    return int(location.page) + 1 if location.page >= 0 else None


def read_annotations(page: pymupdf.Page, marks: PageMarks) -> tuple[list[Annotation], list[Rect]]:
    """The annotations, and the areas that some of them strike out."""
    annotations, struck = [], []
    for annot in _annotations_of(page):
        source = mupdf.pdf_annot_obj(annot)
        kind = clean(mupdf.pdf_to_name(mupdf.pdf_dict_gets(source, "Subtype")))
        rect, lines = rect_of(mupdf.pdf_bound_annot(annot)), list(_marked_lines(annot))
        is_shown = not mupdf.pdf_annot_flags(annot) & _NOT_SHOWN
        if kind != "Popup" and is_shown:
            annotations.append(
                Annotation(
                    type=_NAMES.get(kind, kind.lower()),
                    page=marks.number,
                    bbox=flipped(rect, marks.height),
                    text=text_under(
                        marks.spans, lines or [rect] * (kind in ("Square", "Circle", "Highlight"))
                    ),
                    comment=text_at(source, "Contents"),
                    author=text_at(source, "T"),
                    modified=iso_date(text_at(source, "M")),
                )
            )
        struck += lines if kind == "StrikeOut" and is_shown else []
    return annotations, struck


def _marked_lines(annot: Any) -> Iterator[Rect]:
    if mupdf.pdf_annot_has_quad_points(annot):
        for index in range(mupdf.pdf_annot_quad_point_count(annot)):
            yield rect_of(mupdf.fz_rect_from_quad(mupdf.pdf_annot_quad_point(annot, index)))


def drawn_strikes(marks: PageMarks) -> list[Rect]:
    """Takes out of the shapes each line that runs through text, in its colour and no further than it."""
    heights = {int(s.y0 + s.y1) // 2 for s in marks.shapes if s.y1 - s.y0 <= _THICKEST_STRIKE}
    if not heights:
        return []
    heights |= {height + step for height in heights for step in (-2, -1, 1, 2)}
    crossed = [
        s for s in marks.spans if int(s.y0 + s.y1 + 1) // 2 in heights and not s.turn and s.text.strip()
    ]
    strikes = {}
    for line in marks.shapes if 0 < len(crossed) * len(marks.shapes) < 10**6 else []:
        if line.y1 - line.y0 <= _THICKEST_STRIKE and line.is_rect and line.x1 - line.x0 > 8:
            under = [
                span
                for span in crossed
                if 0.4 * (span.y1 - span.y0) < (line.y0 + line.y1) / 2 - span.y0 < 0.66 * (span.y1 - span.y0)
                and span.style.color == line.color & 0xFFFFFF
                and min(span.x1, line.x1) - max(span.x0, line.x0) > 1
            ]
            covered = sum(min(span.x1, line.x1) - max(span.x0, line.x0) for span in under)
            if covered > 0.9 * (line.x1 - line.x0) and sum(len(span.text.strip()) for span in under) > 1:
                strikes[line] = line.x0, under[0].y0, line.x1, under[0].y1
    if strikes:
        marks.shapes = [shape for shape in marks.shapes if shape not in strikes]
    return list(strikes.values())


def mark_struck(marks: PageMarks, areas: list[Rect]) -> None:
    """Writes "[struck out: ...]" around the words in the areas, so no output passes them off as valid."""
    pieces: list[tuple[Span, bool]] = []
    for span in marks.spans:
        near = [area for area in areas if area[1] < span.y1 and span.y0 < area[3]]
        has_words = span.text.strip() and not span.text.startswith(REDACTED)
        words = cut(span, _WORD_AND_SPACE) if near and has_words else []
        states = [any(is_inside(w, area) for w in cut(word, WORD) for area in near) for word in words]
        if any(states):
            pieces += zip(words, states, strict=True)
        else:
            pieces.append((span, bool(pieces) and pieces[-1][1] and not span.text.strip()))
    marks.spans = []
    for is_struck, group in groupby(pieces, key=lambda piece: piece[1]):
        run = [replace(span) if is_struck else span for span, _ in group]
        if is_struck:
            inked = [span for span in run if span.text.strip()]
            inked[0].text = _FIRST_LETTER.sub("[struck out: ", inked[0].text, count=1)
            inked[-1].text = _LAST_LETTER.sub("]", inked[-1].text, count=1)
        marks.spans += run

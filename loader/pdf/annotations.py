"""A page's links, comments and highlights."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.geometry import Rect, to_box
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.records import Annotation, Link
from pincite.loader.pdf.metadata import iso_date
from pincite.loader.pdf.objects import rect_of, text_at
from pincite.loader.text.cleaning import clean
from pincite.loader.text.cutting import cut
from pincite.loader.text.words import WORD, text_under

_NAMES = {"Text": "note", "FreeText": "free text", "FileAttachment": "attachment"}
_AROUND_TEXT = "Square", "Circle", "Highlight"
_FEW_SEARCHES = 60  # so many take less time than making a grid
_LONGEST_LINE = 160  # characters
_NOT_SHOWN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW


@dataclass(slots=True, frozen=True)
class Markup:
    """What has been laid over a page. `struck` are the areas that its annotations strike out."""

    links: list[Link] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    struck: list[Rect] = field(default_factory=list)


def read_markup(page: pymupdf.Page, content: PageContent) -> Markup:
    """The page's links and annotations, each with the words of `content` that it lies on."""
    if not has_annotations(page):
        return Markup()
    words = _PageWords(content.spans)
    return Markup(_read_links(page, content, words), *_read_annotations(page, content, words))


class _PageWords:
    """Finds the words in rectangles. On a page with many links, that must not take a look at all of them."""

    def __init__(self, spans: list[Span]) -> None:
        self._spans, self._searches = spans, 0

    def under(self, rects: list[Rect]) -> str:
        return " ".join(filter(None, (text_under(self._near(rect), [rect]) for rect in rects)))

    def _near(self, rect: Rect) -> list[Span]:
        self._searches += 1
        return self._grid.touching(*rect) if self._searches > _FEW_SEARCHES else self._spans

    @cached_property
    def _grid(self) -> Nearby[Span]:
        """A very long line is cut into words once, and not again for each of its links."""
        parts = (cut(span, WORD) if len(span.text) > _LONGEST_LINE else [span] for span in self._spans)
        return Nearby(list(chain.from_iterable(parts)))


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


def _read_links(page: pymupdf.Page, content: PageContent, words: _PageWords) -> list[Link]:
    links = []
    first = mupdf.fz_load_links(page.this)  # owns the chain
    link = first.m_internal
    while link:
        rect, target = rect_of(link.rect), link.uri or ""
        place = content.number, to_box(rect, content.height), words.under([rect]).rstrip(",;")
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


def _read_annotations(
    page: pymupdf.Page, content: PageContent, words: _PageWords
) -> tuple[list[Annotation], list[Rect]]:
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
                    page=content.number,
                    bbox=to_box(rect, content.height),
                    text=words.under([rect] if kind in _AROUND_TEXT and not lines else lines),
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

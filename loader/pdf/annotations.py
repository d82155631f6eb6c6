"""A page's links, comments and highlights."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.geometry import Rect, inner, to_box
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import PageContent, Span
from pincite.loader.model.records import Annotation, Link
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.metadata import iso_date
from pincite.loader.pdf.objects import is_switched_off, rect_of, text_at
from pincite.loader.text.cleaning import clean
from pincite.loader.text.cutting import cut
from pincite.loader.text.words import WORD, text_under

_NAMES = {"Text": "note", "FreeText": "free text", "FileAttachment": "attachment"}
_AROUND_TEXT = "Square", "Circle", "Highlight"
_LONGEST_LINE = 160  # characters
_NOT_SHOWN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW


@dataclass(slots=True, frozen=True)
class Markup:
    """What has been laid over a page. `struck` are the areas that its annotations strike out."""

    links: list[Link] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    struck: list[Rect] = field(default_factory=list)


def read_markup(page: LazyPage, content: PageContent) -> Markup:
    """The page's links and annotations, each with the words of `content` that it lies on."""
    if not has_annotations(page.source):
        return Markup()
    # A very long line is cut into words once, and not again for each of its links.
    parts = (cut(span, WORD) if len(span.text) > _LONGEST_LINE else [span] for span in content.spans)
    words = Nearby(list(chain.from_iterable(parts)))
    markup = Markup(_shown_links(page, content, words))
    for annot in filter(is_displayed, chain_of(page.source)):
        source = mupdf.pdf_annot_obj(annot)
        kind, rect = text_at(source, "Subtype"), rect_of(mupdf.pdf_bound_annot(annot))
        lines = list(_marked_lines(annot))
        if kind == "StrikeOut":
            markup.struck.extend(lines)
        if kind != "Popup":
            annotation = Annotation(
                type=_NAMES.get(kind, kind.lower()),
                page=content.number,
                bbox=to_box(rect, content.height),
                text=_words_under([rect] if kind in _AROUND_TEXT and not lines else lines, words),
                comment=text_at(source, "Contents"),
                author=text_at(source, "T"),
                modified=iso_date(text_at(source, "M")),
            )
            markup.annotations.append(annotation)
    return markup


def _words_under(rects: list[Rect], words: Nearby[Span]) -> str:
    return " ".join(filter(None, (text_under(words, rect) for rect in rects)))


def is_displayed(annot: Any) -> bool:
    """Whether neither its flags nor its layer hide an annotation or widget."""
    layers = mupdf.pdf_dict_gets(mupdf.pdf_annot_obj(annot), "OC")
    return not (mupdf.pdf_annot_flags(annot) & _NOT_SHOWN or (layers.m_internal and is_switched_off(layers)))


def has_annotations(page: pymupdf.Page) -> bool:
    """Links and widgets count. Most pages have none, and this is quicker than looking for each kind."""
    source = mupdf.ll_pdf_page_from_fz_page(page.this.m_internal).obj
    return mupdf.ll_pdf_dict_gets(source, "Annots") is not None


def hide_icons(page: pymupdf.Page) -> None:
    """A sticky note's icon floats over the text, and is not meant to hide it. The file is not changed."""
    for annot in chain_of(page):
        if mupdf.pdf_annot_type(annot) in (mupdf.PDF_ANNOT_TEXT, mupdf.PDF_ANNOT_FILE_ATTACHMENT):
            mupdf.pdf_set_annot_hidden_for_editing(annot, 1)


def chain_of(
    page: pymupdf.Page,
    first: Callable[[Any], Any] = mupdf.pdf_first_annot,
    following: Callable[[Any], Any] = mupdf.pdf_next_annot,
) -> Iterator[Any]:
    """The page's annotations, or with MuPDF's functions for those, its widgets."""
    annot = first(mupdf.pdf_page_from_fz_page(page.this))
    while annot.m_internal:
        yield annot
        annot = following(annot)


def _shown_links(page: LazyPage, content: PageContent, words: Nearby[Span]) -> list[Link]:
    """An address may spell out hidden words, so a link to one must lie on something that can be seen."""
    links, unseen = [], Nearby(content.unseen)
    first = mupdf.fz_load_links(page.source.this)  # owns the chain
    link = first.m_internal
    while link:
        rect, target = rect_of(link.rect), link.uri or ""
        core = inner(rect)
        anchor = _words_under([rect], words).rstrip(",;")
        place = content.number, to_box(rect, content.height), anchor
        if target.startswith("#"):
            links.append(Link(*place, target_page=_page_of(page.source.parent, target)))
        elif target and not unseen.touching(*core) and (anchor or not page.picture.is_flat(core)):
            links.append(Link(*place, url=clean(target)))
        link = link.next
    return links


def _page_of(pdf: pymupdf.Document, target: str) -> int | None:
    try:
        location = mupdf.ll_fz_resolve_link(pdf.this.m_internal, target)[0]
    except (mupdf.FzErrorBase, TypeError):  # a name that is not UTF-8 cannot be passed back
        return None
    return int(location.page) + 1 if location.page >= 0 else None


def _marked_lines(annot: Any) -> Iterator[Rect]:
    if mupdf.pdf_annot_has_quad_points(annot):
        for index in range(mupdf.pdf_annot_quad_point_count(annot)):
            yield rect_of(mupdf.fz_rect_from_quad(mupdf.pdf_annot_quad_point(annot, index)))

"""MuPDF's text page: a page's lines of text, and the boxes of its paths and pictures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pymupdf
from pymupdf import mupdf

Data = dict[str, Any]  # a block, line, span, character or path, as PyMuPDF gives it

FAR = 1e6  # points; text pages reach this far, so that text off the page is read too
_EVERYWHERE = mupdf.FzRect(-FAR, -FAR, FAR, FAR)
_AS_PRINTED = mupdf.FZ_STEXT_PRESERVE_WHITESPACE | mupdf.FZ_STEXT_PRESERVE_LIGATURES


@contextmanager
def plain_colors() -> Iterator[None]:
    """Colour profiles take long to load, and colours are only compared. The setting is the host's too."""
    context = mupdf.internal_context_get()
    as_set_by_host, context.icc_enabled = context.icc_enabled, 0
    try:
        yield
    finally:
        context.icc_enabled = as_set_by_host


def run_page(page: pymupdf.Page, flags: int = 0, run: Callable[..., None] = mupdf.fz_run_page) -> Any:
    """In the coordinates of the page as displayed. Another `run` reads a part, such as its widgets."""
    text_page = mupdf.FzStextPage(_EVERYWHERE)
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(_AS_PRINTED | flags))
    with plain_colors():
        run(page.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return text_page


def blocks_of(text_page: Any, *, with_glyphs: bool = False, area: Any = _EVERYWHERE) -> list[Data]:
    """Its blocks in an `FzRect` as Python data, with each span's text or else with each of its glyphs."""
    text_page.m_internal.mediabox = area.internal()
    # PyMuPDF would correct the height of every glyph, which takes a third of its time. No height is used.
    as_set_by_host = pymupdf.TOOLS.unset_quad_corrections()
    pymupdf.TOOLS.unset_quad_corrections(True)
    try:
        wrapped = pymupdf.TextPage(text_page)
        extracted = wrapped.extractRAWDICT() if with_glyphs else wrapped.extractDICT()
    finally:
        pymupdf.TOOLS.unset_quad_corrections(as_set_by_host)
    return list(extracted["blocks"])

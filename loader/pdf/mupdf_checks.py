"""Second looks at a page, taken only where the first may have missed or misjudged text."""

import re
from collections import Counter
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.report import Reason, SetAside

FAR = 1e6  # points; text pages reach this far, so that text off the page is read too
_EVERYWHERE = mupdf.FzRect(-FAR, -FAR, FAR, FAR)
_AS_PRINTED = mupdf.FZ_STEXT_PRESERVE_WHITESPACE | mupdf.FZ_STEXT_PRESERVE_LIGATURES
_FORM = re.compile(rb"Do(?<=\sDo)\b")
_CLIP = re.compile(rb"W(?:\s+n|[*\r\n])")


def run_page(page: pymupdf.Page, flags: int = 0) -> Any:
    """MuPDF's text page, in the coordinates of the page as displayed."""
    text_page = mupdf.FzStextPage(_EVERYWHERE)
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(_AS_PRINTED | flags))
    mupdf.fz_run_page(page.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return text_page


def may_clip(page: pymupdf.Page) -> bool:
    """Whether it has a clipping path, or draws a form, which is clipped to its box."""
    contents = page.read_contents()
    return _CLIP.search(contents) is not None or _FORM.search(contents) is not None


def blocks_of(text_page: Any, *, with_glyphs: bool = False) -> list[dict[str, Any]]:
    """Its blocks as Python data, with each span's text or else with each of its glyphs."""
    # PyMuPDF would correct the height of every glyph, which takes a third of its time. No height is used.
    as_set_by_host = pymupdf.TOOLS.unset_quad_corrections()
    pymupdf.TOOLS.unset_quad_corrections(True)
    try:
        wrapped = pymupdf.TextPage(text_page)
        blocks: list[dict[str, Any]] = (wrapped.extractRAWDICT if with_glyphs else wrapped.extractDICT)()[
            "blocks"
        ]
    finally:
        pymupdf.TOOLS.unset_quad_corrections(as_set_by_host)
    return blocks


def unshown_text(page: pymupdf.Page, shown: Any, shown_text: str) -> list[SetAside]:
    """The text that is clipped away or on a hidden layer, and so missing from the text page `shown`."""
    found = []
    if may_clip(page):
        unclipped = run_page(page)
        found += _surplus(unclipped, shown, shown_text, "clipped")
        shown, shown_text = unclipped, ""
    pdf = mupdf.pdf_specifics(page.parent.this)
    if off := [n for n in range(mupdf.pdf_count_layers(pdf)) if not mupdf.pdf_layer_is_enabled(pdf, n)]:
        for layer in off:
            mupdf.pdf_enable_layer(pdf, layer, 1)
        try:
            found += _surplus(run_page(page), shown, shown_text or _plain_text(shown), "hidden layer")
        finally:
            for layer in off:
                mupdf.pdf_enable_layer(pdf, layer, 0)
    return found


def _plain_text(text_page: Any) -> str:
    return str(mupdf.fz_buffer_extract(mupdf.fz_new_buffer_from_stext_page(text_page)), "utf-8", "replace")


def _ink(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n")


def _surplus(whole: Any, part: Any, part_text: str, reason: Reason) -> list[SetAside]:
    """The words of one text page that another lacks."""
    whole_text = _plain_text(whole)
    if _ink(whole_text) <= _ink(part_text):
        return []
    words = whole_text.split()
    all_letters, part_letters = "".join(words), "".join(part_text.split())
    if len(all_letters) <= len(part_letters):
        return []
    lacking = Counter(all_letters) - Counter(part_letters)
    extra = Counter(words) - Counter(_plain_text(part).split())
    missing = []
    for word in reversed(words):
        if extra[word] > 0 and (letters := Counter(word)) <= lacking:
            extra[word] -= 1
            lacking -= letters
            missing.append(word)
    # What is left over are the letters of words that are cut in two.
    return [SetAside(" ".join([*reversed(missing), "".join(lacking.elements())]).strip(), reason)]

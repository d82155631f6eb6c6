"""Tells whether a field's value can be seen, or lies under a box or on a black one."""

from functools import cached_property, partial
from itertools import pairwise

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.geometry import Rect, inner
from pincite.loader.model.nearby import Nearby
from pincite.loader.pdf.glyphs import Glyph, read_glyphs
from pincite.loader.pdf.rendering import PagePicture, render_recording
from pincite.loader.pdf.text_page import blocks_of, run_page


class FilledSheet:
    """A page with its widgets, and its other annotations over those, as whoever drew them there meant."""

    def __init__(self, page: pymupdf.Page) -> None:
        self._page = page

    def hides(self, field: Rect) -> bool:
        """Whether any of the field's text does not show. One letter alone may just be cut off or thin."""
        letters = [glyph for glyph in self._glyphs.inside(field) if glyph.text.isalnum()]
        if not letters:
            return self.is_black(field)
        unseen = [not self._picture.shows_text(inner(Rect(*letter[1:5]))) for letter in letters]
        return all(unseen) or any(map(all, pairwise(unseen)))

    def is_black(self, field: Rect) -> bool:
        return self._picture.is_black(inner(field))

    @cached_property
    def _glyphs(self) -> Nearby[Glyph]:
        text_page = run_page(self._page, mupdf.FZ_STEXT_CLIP, mupdf.fz_run_page_widgets)
        return Nearby(list(read_glyphs(blocks_of(text_page, with_glyphs=True))))

    @cached_property
    def _picture(self) -> PagePicture:
        recording = mupdf.FzDisplayList(mupdf.fz_bound_page(self._page.this))
        device = mupdf.fz_new_list_device(recording)
        for run in mupdf.fz_run_page_contents, mupdf.fz_run_page_widgets, mupdf.fz_run_page_annots:
            run(self._page.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
        mupdf.fz_close_device(device)
        return PagePicture(Rect(*self._page.rect), partial(render_recording, lambda: recording))

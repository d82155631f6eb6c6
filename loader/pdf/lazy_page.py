"""One page, as MuPDF gives it. Whatever is asked of it is read then, and only once."""

from functools import cache, cached_property, partial
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.frames import height_of, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.limits import Limits, PageLimitError
from pincite.loader.model.page_content import DESCENT
from pincite.loader.pdf.glyphs import Glyph, read_glyphs
from pincite.loader.pdf.objects import rect_of
from pincite.loader.pdf.rendering import PagePicture, render_recording
from pincite.loader.pdf.text_page import FAR, Data, blocks_of, run_page

_GRAPHICS = mupdf.FZ_STEXT_COLLECT_VECTORS | mupdf.FZ_STEXT_PRESERVE_IMAGES
_TEXT, _IMAGE, _STRUCT = range(3)
_EMPTY_BYTES = 1_000_000  # the most that MuPDF takes for a page with next to nothing on it
_MOST_BYTES = 500  # that it takes for an object, on the average


class LazyPage:
    """Its text includes what cannot be seen, unless that is clipped away or on a hidden layer."""

    def __init__(self, source: pymupdf.Page, limits: Limits, *, with_tags: bool = False) -> None:
        self.source, self._limits = source, limits
        self.pictures: list[tuple[int, Rect]] = []  # of `text_page`, each with the text blocks before it
        self.number: int = source.number + 1
        bounds = mupdf.fz_bound_page(source.this)
        self.width: float = width_of(bounds)
        self.height: float = height_of(bounds)
        self._structure = mupdf.FZ_STEXT_COLLECT_STRUCTURE if with_tags else 0

    @cached_property
    def text_page(self) -> Any:
        """MuPDF's `FzStextPage`: text, the boxes of paths and pictures, and tags if they were asked for."""
        text_page = run_page(self.source, _GRAPHICS | mupdf.FZ_STEXT_CLIP | self._structure)
        self.check_size((mupdf.ll_fz_pool_size(text_page.m_internal.pool) - _EMPTY_BYTES) // _MOST_BYTES)
        self.pictures = _prepared(text_page.m_internal, self._limits.tag_depth)
        return text_page

    def check_size(self, objects: int) -> None:
        if objects > (most := self._limits.page_objects):
            raise PageLimitError(f"page {self.number} is past the limit of {most:,} objects")

    @cached_property
    def raw_blocks(self) -> list[Data]:
        """The text page as Python data, down to each character. That takes three times as long as spans."""
        return blocks_of(self.text_page, with_glyphs=True)

    @cached_property
    def glyphs(self) -> list[Glyph]:
        """In the order of the spans."""
        return list(read_glyphs(self.raw_blocks))

    def glyphs_in(self, area: Rect) -> list[Glyph]:
        """Those that touch the area. If it is small, that is much quicker than to read all."""
        return list(read_glyphs(blocks_of(self.text_page, with_glyphs=True, area=mupdf.FzRect(*area))))

    @cached_property
    def drawings_and_clips(self) -> list[Data]:
        """`drawings`, among the clips and groups that they are nested in."""
        return list(self.source.get_cdrawings(extended=True))

    @cached_property
    def drawings(self) -> list[Data]:
        """PyMuPDF's paths, with their segments. `source.rotation_matrix` turns them as the page is turned."""
        return [path for path in self.drawings_and_clips if path["type"] not in ("clip", "group")]

    @cached_property
    def picture(self) -> PagePicture:
        """The page as displayed, with its annotations."""
        source = self.source
        render = partial(render_recording, cache(lambda: source.get_displaylist().this))
        return PagePicture(Rect(0, 0, self.width, self.height), render)


def _prepared(text_page: Any, deepest: int) -> list[tuple[int, Rect]]:
    """Readies the text page for PyMuPDF. Gives each image's place, and the text blocks before it."""
    pictures: list[tuple[int, Rect]] = []
    texts = 0

    def prepare(block: Any, depth: int) -> None:
        nonlocal texts
        before, kind_before = None, None
        while block:
            kind = block.type
            if kind == _TEXT:
                texts += 1
                if kind_before == _IMAGE or (box := block.bbox).x0 == box.x1:
                    _give_width(block)
            elif kind == _IMAGE:
                if kind_before == _TEXT:
                    _give_width(before)
                box = block.bbox
                pictures.append((texts, rect_of(box)))
                box.x0 = box.x1 = 2 * FAR  # out of sight, or PyMuPDF would encode it as a file
            elif kind == _STRUCT:
                if depth == deepest:
                    raise PageLimitError("its tags are nested past the limit")
                if (box := block.bbox).x0 == box.x1:
                    box.x1 += 1
                here = mupdf.ll_fz_stext_page_block_iterator_begin_from(text_page, block, None)
                prepare(mupdf.ll_fz_stext_page_block_iterator_down(here).block, depth + 1)
            before, kind_before, block = block, kind, block.next

    prepare(text_page.first_block, 0)
    return pictures


def _give_width(block: Any) -> None:
    """The `ActualText` of words drawn as a picture has no width, and PyMuPDF would pass over it.

    Its left edge is the picture's; its height and size, the root of the area, give a rough width.
    """
    for line in mupdf.FzStextBlock(block):
        box = line.m_internal.bbox
        chars = [char.m_internal for char in line] if box.x0 == box.x1 else []
        height = max(height_of(box), 1)
        for char in chars:
            step, quad = min(char.size**2 / height / len(chars), height), char.quad
            char.size = min(0.85 * height, 2.2 * step)
            char.origin.x = quad.ul.x = quad.ll.x = box.x1
            char.origin.y = box.y1 - DESCENT * char.size
            box.x1 = quad.ur.x = quad.lr.x = box.x1 + step
        block.bbox.x1 = max(block.bbox.x1, box.x1)

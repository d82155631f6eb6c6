"""What can hide text but is not among the shapes of MuPDF's text page."""

from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import Span
from pincite.loader.pdf.objects import entries_of
from pincite.loader.pdf.rendering import SAME_TONE

_TILING = 1  # a pattern's type
_FAINT = SAME_TONE / 255  # an opacity
_BLOCK = "█"
_MOST_TYPED = 200  # runs of blocks on a page; more are a drawing


def has_tiling_pattern(page: pymupdf.Page) -> bool:
    """The area that such a pattern fills is not known, so only the rendered page shows a bar made with it."""
    patterns = entries_of(_resources(page, "Pattern"))
    return any(mupdf.pdf_to_int(mupdf.pdf_dict_gets(one, "PatternType")) == _TILING for _, one in patterns)


def faint_groups(page: pymupdf.Page) -> list[Rect]:
    """The areas of groups that are too transparent to be seen, though their text is said to be opaque."""
    states = entries_of(_resources(page, "ExtGState")) if _resources(page, "XObject").m_internal else []
    if not any(0 < mupdf.pdf_to_real(mupdf.pdf_dict_gets(state, "ca")) < _FAINT for _, state in states):
        return []
    groups = (item for item in page.get_cdrawings(extended=True) if item["type"] == "group")
    return [
        Rect(*pymupdf.Rect(group["rect"]) * page.rotation_matrix)
        for group in groups
        if group["opacity"] < _FAINT
    ]


def typed_bars(spans: list[Span]) -> list[Rect]:
    """The runs of full blocks that are typed over other text."""
    blocks = [span for span in spans if _BLOCK in span.text and not span.text.strip(f"{_BLOCK} ")]
    words = [span for span in spans if _BLOCK not in span.text] if blocks else []
    return [block.rect for block in blocks[:_MOST_TYPED] if any(_lies_over(block, word) for word in words)]


def _lies_over(block: Span, word: Span) -> bool:
    overlap = min(block.x1, word.x1) - max(block.x0, word.x0)
    return overlap > 0.4 * word.style.size and block.y0 < (word.y0 + word.y1) / 2 < block.y1


def _resources(page: pymupdf.Page, kind: str) -> Any:
    return mupdf.pdf_dict_gets(mupdf.pdf_page_resources(mupdf.pdf_page_from_fz_page(page.this)), kind)

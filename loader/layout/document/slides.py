"""Tells a deck from other documents, and describes the blocks that could be the title of a slide."""

from collections.abc import Iterable, Sequence

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.features import basic_features
from pincite.loader.layout.document.styles import is_prose
from pincite.loader.layout.patterns import CAPTION, LIST_MARKER
from pincite.loader.model.frames import Frame
from pincite.loader.model.page_content import Style
from pincite.loader.model.records import Page

_SMALLEST_TITLE = 1 / 40  # of the height of its slide
_WIDE_SHARE = 0.8  # of the pages; the text of a few may run sideways
_FULLEST_SLIDES = 1300  # characters a page, on average; reports on wide pages have more


def is_deck(pages: Sequence[Page | Frame], texts: Iterable[str]) -> bool:
    """Whether the pages are mostly wider than high, and have little text."""
    is_wide = sum(page.width > page.height for page in pages) > _WIDE_SHARE * len(pages)
    return is_wide and sum(map(len, texts)) < _FULLEST_SLIDES * len(pages)


def title_features(blocks: list[Block], body: Style) -> dict[Block, dict[str, float]]:
    """Of those of one slide's blocks that could be its title."""
    slide = [block for block in blocks if block.type == "paragraph"]
    return {
        block: basic_features(block, body)
        | {
            "size over the slide's largest": block.style.size / (max(b.style.size for b in slide) or 1),
            "blocks above": sum(other.y1 < block.y0 for other in slide),
            "blocks drawn before": sum(other.order < block.order for other in slide),
            "blocks in its style": sum(other.style == block.style for other in slide),
            "marker": LIST_MARKER.match(block.text) is not None,
        }
        for block in slide
        if _may_be_title(block)
    }


def _may_be_title(block: Block) -> bool:
    is_large = block.style.size > _SMALLEST_TITLE * block.frame.height
    return is_large and not is_prose(block) and not CAPTION.match(block.text)

"""The analysis of a whole document: from the blocks of its pages to its elements."""

from collections import Counter

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.build import build_elements
from pincite.loader.layout.document.furniture import label_furniture
from pincite.loader.layout.document.headings import label_headings
from pincite.loader.layout.document.joins import join_blocks
from pincite.loader.layout.document.levels import set_levels
from pincite.loader.layout.document.roles import label_list_items, label_roles
from pincite.loader.layout.document.run_ins import split_run_ins
from pincite.loader.layout.document.toc_titles import listed_titles
from pincite.loader.model.elements import FURNITURE, Element
from pincite.loader.model.page_content import Style
from pincite.loader.model.records import Bookmark


def assemble(pages: list[list[Block]], outline: list[Bookmark]) -> list[Element]:
    body = _body_style([block for page in pages for block in page])

    label_furniture(pages, body.size)
    for page in pages:
        label_roles(page, body)
    listed = listed_titles(outline, pages)
    label_headings([block for page in pages for block in page if block.type not in FURNITURE], body, listed)
    for page in pages:
        split_run_ins(page)
        label_list_items(page)
    blocks = join_blocks([block for page in pages for block in page])
    set_levels([block for block in blocks if block.type == "heading"], listed)
    return build_elements(blocks)


def _body_style(blocks: list[Block]) -> Style:
    """The style of most of the running text. Large type is out: a slide's title may have more."""
    sizes = sorted(
        block.style.size
        for block in blocks
        for _ in (block.table.rows if block.table else block.lines)
        if block.style.size
    )
    weights: Counter[Style] = Counter()
    for block in blocks:
        style = block.style
        if block.table:
            weights[style] += 10 * len(block.table.rows)
        elif block.type in ("paragraph", "list item") and style.size <= 1.4 * sizes[len(sizes) // 2]:
            is_marked = style.mono or style.italic or style.bold
            weights[style] += len(block.text) * (1 if is_marked else 3 if len(block.text) > 100 else 2)
    return max(weights, key=weights.__getitem__, default=Style("", 10.0))

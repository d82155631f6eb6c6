"""The analysis of a whole document: from the blocks of its pages to its elements."""

from collections.abc import Sequence
from itertools import chain, groupby

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.build import build_elements
from pincite.loader.layout.document.joins import join_blocks
from pincite.loader.layout.document.levels import set_levels
from pincite.loader.layout.document.roles import decide_roles
from pincite.loader.layout.document.toc_titles import listed_titles
from pincite.loader.model.elements import FURNITURE, Element
from pincite.loader.model.records import Bookmark


def assemble(
    wanted: list[list[Block]], outline: list[Bookmark], context: Sequence[list[Block]] = ()
) -> list[Element]:
    """The elements of the `wanted` pages. The pages in `context` only help to judge them."""
    pages = sorted(filter(None, [*wanted, *context]), key=lambda page: page[0].page)
    left_out = {page[0].page for page in context if page}
    contents = decide_roles(pages, outline)
    stretches = groupby(chain(*pages), key=lambda block: block.page in left_out)
    blocks = [block for _, stretch in stretches for block in join_blocks(list(stretch))]
    set_levels([block for block in blocks if block.type not in FURNITURE], listed_titles(outline, contents))
    return build_elements([block for block in blocks if block.page not in left_out])

"""The analysis of a whole document: from the blocks of its pages to its elements."""

from pincite.loader.model.records import Bookmark
from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.build import build_elements
from pincite.loader.layout.document.joins import join_blocks
from pincite.loader.layout.document.levels import set_levels
from pincite.loader.layout.document.roles import decide_roles, propose_roles
from pincite.loader.layout.document.run_ins import split_run_ins
from pincite.loader.layout.document.styles import body_style
from pincite.loader.layout.document.toc_titles import listed_titles, toc_entries
from pincite.loader.model.elements import FURNITURE, Element


def assemble(pages: list[list[Block]], outline: list[Bookmark]) -> list[Element]:
    body = body_style([block for page in pages for block in page])
    entries = [toc_entries(page) for page in pages]
    decide_roles(pages, list(propose_roles(pages, body, entries)), listed_titles(outline, []))
    for page in pages:
        split_run_ins(page)
    blocks = join_blocks([block for page in pages for block in page])
    contents = [entry for own in entries for entry in own if entry.block.type == "contents"]
    set_levels([block for block in blocks if block.type not in FURNITURE], listed_titles(outline, contents))
    return build_elements(blocks)

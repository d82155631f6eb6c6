"""Decides each block's role, once the whole document is known. One with no likely role is a paragraph."""

import math
from dataclasses import replace
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.odds import role_of, weigh
from pincite.loader.layout.document.proposals import propose_roles
from pincite.loader.layout.document.run_ins import split_run_ins
from pincite.loader.layout.document.styles import look_of
from pincite.loader.layout.document.toc_titles import TocEntry
from pincite.loader.layout.forest import doubt_of
from pincite.loader.model.frames import around, joined_text
from pincite.loader.model.records import Bookmark

_IN_A_DISPLAY = 1.5  # the log-odds that a heading needs to be taken from a figure or a table
_FOOT = 0.75  # of a page's height
_BARE_LABEL = 14  # characters, as in "Figure 7."


def decide_roles(pages: list[list[Block]], outline: list[Bookmark]) -> list[TocEntry]:
    """Sets the type of each block, and gives the entries of the table of contents."""
    proposals, entries = propose_roles(pages)
    odds = weigh(pages, proposals, outline)
    for block, own in odds.items():
        role = role_of(own)
        block.type = role or block.type
        block.doubt = max(block.doubt, doubt_of(own[role] if role else max(own.values(), default=-math.inf)))
    by_number = {page[0].page: page for page in pages}
    sections = {look_of(block) for page in pages for block in page if block.type == "heading"}
    for block, _, display in proposals:
        is_heading = display and odds[block]["heading"] > _IN_A_DISPLAY
        if display and is_heading and (not display.table or look_of(block) in sections):
            _take_from(display, block, by_number[block.page])
    for page in pages:
        _complete_captions(page)
        _put_titles_first(page)
        _put_footnotes_last(page)
        split_run_ins(page)
    return entries


def _take_from(display: Block, title: Block, page: list[Block]) -> None:
    page.insert(page.index(display), title)
    if table := display.table:
        header_rows = max(table.header_rows - 1, min(table.header_rows, 1))
        display.table = replace(
            table,
            rows=table.rows[1:],
            ys=table.ys[1:],
            indents=table.indents[1:],
            header_rows=header_rows,
            title=None,
        )
        display.y0 = table.ys[1]
    else:
        display.lines = display.lines[1:]
        display.text = joined_text(display.lines)


def _complete_captions(page: list[Block]) -> None:
    """Gives a bare label such as "Figure 7." the words beside or under it."""
    for label, block in list(pairwise(page)):
        if (
            label.type != "caption"
            or len(label.text) >= _BARE_LABEL
            or block.type not in ("paragraph", "heading")
        ):
            continue
        distance = max(block.y0 - label.y1, label.y0 - block.y1, block.x0 - label.x1 - label.style.size)
        if distance < 0.9 * label.style.size and len(block.lines) < 6 and not (block.tagged and block.level):
            label.lines += block.lines
            label.text += " " + block.text
            label.x0, label.y0, label.x1, label.y1 = around([label, block])
            page.remove(block)


def _put_titles_first(page: list[Block]) -> None:
    """Whatever is on a slide goes under its title, and a margin note under the heading beside it."""
    for index, (note, heading) in enumerate(pairwise(page.copy())):
        if (note.type, heading.type) == ("paragraph", "heading") and _is_note_beside(note, heading):
            page[index : index + 2] = heading, note
    page.sort(key=lambda block: block.type != "header" and not block.titles_slide)


def _is_note_beside(note: Block, heading: Block) -> bool:
    is_level = abs(note.y0 - heading.y0) < heading.style.size and note.style.size < heading.style.size
    return is_level and 2 * (note.right - note.left) < heading.right - heading.left


def _put_footnotes_last(page: list[Block]) -> None:
    """Those at the foot are read after the text of all columns. A table's notes may stand higher."""
    bottom = max([block.y1 for block in page if block.type == "footnote"], default=0)
    if bottom > _FOOT * page[0].frame.height:
        page.sort(key=lambda block: block.type in ("footnote", "footer", "watermark") or block.y0 > bottom)

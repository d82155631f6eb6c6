"""Decides each block's role, once the whole document is known. One with no likely role is a paragraph."""

from dataclasses import replace
from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.odds import role_of, weigh
from pincite.loader.layout.document.proposals import Proposal
from pincite.loader.layout.document.styles import look_of
from pincite.loader.layout.document.toc_titles import Listed
from pincite.loader.model.frames import around

_IN_A_DISPLAY = 1.5  # the log-odds that a heading needs to be taken from a figure or a table
_BARE_LABEL = 14  # characters, as in "Figure 7."


def decide_roles(pages: list[list[Block]], proposals: list[Proposal], listed: Listed) -> None:
    """Sets the type of each proposal's block."""
    odds = weigh(pages, proposals, listed)
    for block in (block for page in pages for block in page if block in odds):
        role = role_of(odds[block])
        if role == "furniture":
            block.type = "header" if is_at_top(block) else "footer"
        elif role:
            block.type = role
    by_number = {page[0].page: page for page in pages if page}
    sections = {look_of(block) for page in pages for block in page if block.type == "heading"}
    for block, _, display in proposals:
        is_heading = display and odds[block]["heading"] > _IN_A_DISPLAY
        if display and is_heading and (not display.table or look_of(block) in sections):
            _take_from(display, block, by_number[block.page])
    for page in pages:
        _complete_captions(page)
        _put_footnotes_last(page)


def _take_from(display: Block, title: Block, page: list[Block]) -> None:
    title.type = "heading"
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
        display.text = " ".join(line.text for line in display.lines)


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


def _put_footnotes_last(page: list[Block]) -> None:
    """They are read after the text of all columns."""
    if any(block.type == "footnote" for block in page):
        last = {"footnote": 1, "footer": 2, "watermark": 3}
        page.sort(key=lambda block: last.get(block.type, 0))

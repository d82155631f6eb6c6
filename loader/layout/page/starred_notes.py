"""Tells a note that opens with an asterisk from a list item."""

import re
from collections.abc import Iterator

from pincite.loader.layout.blocks import Block

_STARRED = re.compile(r"(?<=\S) ?\*(?![*\w])(?! ?\d)|^\*$|^\*\w")


def settle_starred_notes(blocks: list[Block]) -> None:
    """It is a note if it is the only such block in its place, and something above carries its star."""
    for index, block in enumerate(blocks):
        if block.text[:2] != "* " or block.type != "paragraph":
            continue
        around = blocks[max(index - 1, 0) : index + 2]
        is_in_list = sum(other.text.startswith("* ") for other in around) > 1
        if not is_in_list and any(_STARRED.search(text) for text in _texts(blocks[:index])):
            block.settled = True  # a paragraph, which stays under what it is a note to


def _texts(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        rows = block.table.rows if block.table else []
        yield from (text for row in rows for cell in row for text in cell.lines)
        yield from (line.text for line in block.lines)

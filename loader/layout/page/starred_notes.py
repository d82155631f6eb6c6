"""Tells a note that opens with an asterisk from a list item."""

import re
from collections.abc import Iterator

from pincite.loader.layout.blocks import Block

_STARRED = re.compile(r"(?<=\S) ?\*(?![*\w])(?! ?\d)|^\*$|^\*\w")


def settle_starred_notes(blocks: list[Block]) -> None:
    """It is a note if it is the only such block in its place, and something above carries its star."""
    starred = [n for n, block in enumerate(blocks) if block.text[:2] == "* "]
    if not starred:
        return
    carriers = (n for n, block in enumerate(blocks) if any(map(_STARRED.search, _texts(block))))
    first_carrier = next(carriers, len(blocks))
    for index in set(starred) - {n + step for n in starred for step in (-1, 1)}:
        if index > first_carrier and blocks[index].type == "paragraph":
            blocks[index].settled = True  # a paragraph, which stays under what it is a note to


def _texts(block: Block) -> Iterator[str]:
    rows = block.table.rows if block.table else []
    yield from (text for row in rows for cell in row for text in cell.lines)
    yield from (line.text for line in block.lines)

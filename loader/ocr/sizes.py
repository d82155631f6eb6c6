"""Gives type one size over a whole document, where OCR measured it a little differently on each page."""

from collections import Counter
from collections.abc import Iterable

from pincite.loader.layout.blocks import Block
from pincite.loader.model.page_content import OCR_FONT

_SAME_SIZE = 1.07


def even_out_sizes(blocks: Iterable[Block]) -> None:
    """Each block that OCR read takes the commonest size that is near its own."""
    read = [block for block in blocks if block.style.font == OCR_FONT]
    evened: dict[float, float] = {}
    for size, _ in Counter(block.style.size for block in read).most_common():
        evened[size] = next(
            (usual for usual in evened.values() if 1 / _SAME_SIZE < size / usual < _SAME_SIZE), size
        )
    for block in read:
        block.style = block.style._replace(size=evened[block.style.size])

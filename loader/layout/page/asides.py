"""Parts a bold title from a remark in plain type that follows it: "Reserves (in thousands)"."""

import re
from itertools import takewhile

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import compose

_REMARK = re.compile(r"\([^()]*(?:\([^()]*\)[^()]*)?\)|\[[^][]*\]|[-–—,] ?\w+")
_MOST_LINES = 4


def with_aside_apart(block: Block) -> list[Block]:
    """The block; or its title and the remark, so that the title is judged by its own look."""
    lines = block.lines
    index = next((n for n, line in enumerate(lines) if line.plain), 0)
    line = lines[index]
    if not line.lead or len(lines) > _MOST_LINES:
        return [block]
    bold = list(takewhile(lambda span: span.style.bold or span.text == " ", line.spans))
    if not 0 < len(bold) < len(line.spans):
        return [block]
    rest, title = (compose(spans, line.order, line.mirrored) for spans in (line.spans[len(bold) :], bold))
    remark = text_block([rest, *lines[index + 1 :]], block.frame)
    return (
        [text_block([*lines[:index], title], block.frame), remark]
        if _REMARK.fullmatch(remark.text)
        else [block]
    )

"""Parts a bold title from a remark in plain type that follows it: "Reserves (in thousands)"."""

import re

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.lines import compose

_REMARK = re.compile(r"\([^()]*(?:\([^()]*\)[^()]*)?\)|\[[^][]*\]|[-–—,] ?(?i:continued|unaudited)")
_MOST_LINES = 4


def with_aside_apart(block: Block) -> list[Block]:
    """The block; or its title and the remark, so that the title is judged by its own look."""
    lines = block.lines
    if len(lines) > _MOST_LINES or not (lines[0].lead or lines[0].style.bold):
        return [block]
    index = next((n for n, line in enumerate(lines) if line.plain or not line.style.bold), None)
    if index is None or not (line := lines[index]).lead:
        return [block]
    remark = " ".join([line.text[line.lead :].strip(), *(later.text for later in lines[index + 1 :])])
    if not (line.spans[0].style.bold and _REMARK.fullmatch(remark)):
        return [block]
    cut = next((n for n, span in enumerate(line.spans) if span.text != " " and not span.style.bold), 0)
    if not cut:
        return [block]
    title, rest = (
        compose(spans, line.order, line.mirrored) for spans in (line.spans[:cut], line.spans[cut:])
    )
    return [text_block(part, block.frame) for part in ([*lines[:index], title], [rest, *lines[index + 1 :]])]

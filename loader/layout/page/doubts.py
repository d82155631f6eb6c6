"""Tells when a page's order or grouping is doubtful, from the traces that a wrong reading leaves."""

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import length_of
from pincite.loader.model.frames import runs_of, shares_width
from pincite.loader.model.thresholds import MARGIN, SHORTEST_PROSE

_MOST_TRACES = 3


def doubt_about(blocks: list[Block]) -> str:
    """Why the order may be wrong, or nothing.

    Text that was not understood as a table, chart or cards is left in scattered scraps. A good page has
    a few of those too, such as a date or a signature.
    """
    texts = [b for b in blocks if b.type == "paragraph" and MARGIN < b.y1 / b.frame.height < 1 - MARGIN / 2]
    stacks = runs_of(texts, shares_width)
    scraps = sum(len(stack) == 1 and length_of(stack[0].lines) < SHORTEST_PROSE for stack in stacks)
    return "its reading order is unclear" if scraps > _MOST_TRACES else ""

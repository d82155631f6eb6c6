"""Tells when a page's order or grouping is doubtful, from the traces that a wrong reading leaves."""

from itertools import pairwise

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line, length_of
from pincite.loader.layout.patterns import LEADER
from pincite.loader.model.frames import runs_of, shares_width
from pincite.loader.model.thresholds import MARGIN, SHORTEST_PROSE

_MOST_TRACES = 3
_WIDEST_SPACE = 3.0  # font sizes
_SHORTEST_PART = 5  # characters; a shorter one is a marker or a page number


def doubt_about(blocks: list[Block]) -> str:
    """Why the order may be wrong, or nothing.

    Text that was not understood as a table, chart or cards is left in scattered scraps, or in lines that
    run across a gap. A good page has a few of those too, such as a date or a signature.
    """
    texts = [b for b in blocks if b.type == "paragraph" and MARGIN < b.y1 / b.frame.height < 1 - MARGIN / 2]
    stacks = runs_of(texts, shares_width)
    scraps = sum(len(stack) == 1 and length_of(stack[0].lines) < SHORTEST_PROSE for stack in stacks)
    fused = sum(_runs_across_gap(line) for block in texts for line in block.lines if len(line.spans) > 1)
    return "its reading order is unclear" if scraps + fused > _MOST_TRACES else ""


def _runs_across_gap(line: Line) -> bool:
    """Whether words far apart were run together, other than a label and its value or date."""
    parts = [span for span in line.spans if span.text != " "]
    return any(
        after.x0 - before.x1 > _WIDEST_SPACE * line.size
        and min(len(before.text), len(after.text)) >= _SHORTEST_PART
        and not (":" in before.text or any(map(str.isdigit, after.text)))
        for before, after in pairwise(parts)
    ) and not (line.style.mono or LEADER.search(line.text))

"""What marks footnotes: small print at the foot of a column, under a short rule or after a marker."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.styles import is_prose
from pincite.loader.layout.patterns import NOTE_MARKER

_SMALL_PRINT = 0.96  # of the text's size
_HIGHEST = 0.4  # of the page's height
_FOOTER = 100  # characters; more text of full size under a block shows that it is not at the foot
_GLUED_NUMBER = re.compile(r"(?:[a-z]{2}|[a-z)”’][.,;)”’])(\d{1,3})(?= |$)")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def footnote_features(page: list[Block], body_size: float) -> dict[Block, dict[str, float]]:
    """The blocks of small print that end a column and may be notes, with their features."""
    # Notes can outweigh the text on their page, so they are measured against that text too.
    size = max([body_size, *(block.style.size for block in page if len(block.lines) > 3)])
    found: dict[Block, dict[str, float]] = {}
    references = cache(lambda: set(_references(page)))
    for _, column in groupby(page, key=lambda block: (block.left, block.right)):
        foot = _small_print(list(column), size)
        signs = [_signs(block, references) for block in foot]
        # The rest of a note from the column before has no marker, but the first note under it vouches for it.
        is_vouched = len(foot) > 1 and foot[0].style == foot[1].style and len(foot[0].lines) > 1
        so_far = signs[1] if is_vouched and signs[1]["marker referred to"] else {}
        for block, own in zip(foot, signs, strict=True):
            so_far = {name: has or so_far.get(name, False) for name, has in own.items()}
            if any(so_far.values()):
                found[block] = {"note: size": block.style.size / size}
                for name, has in own.items():
                    found[block] |= {f"note: {name}": has, f"notes so far: {name}": so_far[name]}
    return found


def _small_print(column: list[Block], size: float) -> list[Block]:
    foot: list[Block] = []
    larger = 0
    for block in reversed(column):
        if block.type in ("table", "image") or larger > _FOOTER or block.y1 < _HIGHEST * block.frame.height:
            break
        if block.style.size < _SMALL_PRINT * size:
            foot.append(block)
        else:
            larger += len(block.text)
    return foot[::-1]


def _references(page: list[Block]) -> Iterator[str]:
    for block in page:
        yield from (note for line in block.lines for note in line.notes if not line.text.startswith(note))
        # Some fonts have raised digits of their own, which come as plain ones.
        yield from _GLUED_NUMBER.findall(block.text) if is_prose(block) else ()


def _signs(block: Block, references: Callable[[], set[str]]) -> dict[str, bool]:
    marker = NOTE_MARKER.match(block.text)
    return {
        "rule": block.under_rule,
        "marker": marker is not None,
        "raised marker": marker is not None and not marker[0].isdecimal(),
        "marker referred to": marker is not None and marker[0].translate(_RAISED) in references(),
    }

"""What marks footnotes: small print at the foot of a column, under a short rule or after a marker."""

import re
from collections.abc import Iterator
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
    columns = (list(column) for _, column in groupby(page, key=lambda block: (block.left, block.right)))
    feet = [(foot, len(column) - len(foot)) for column in columns if (foot := _small_print(column, size))]
    has_marker = any(NOTE_MARKER.match(block.text) for foot, _ in feet for block in foot)
    referred_to = set(_references(page)) if has_marker else set()
    found = {}
    for foot, above in feet:
        signs = [_signs(block, referred_to) for block in foot]
        so_far = dict.fromkeys(signs[0], False)
        # The rest of a note from the column before has no marker, but the first note under it vouches for it.
        if (
            len(foot) > 1
            and foot[0].style == foot[1].style
            and len(foot[0].lines) > 1
            and not foot[1].under_rule
        ):
            so_far = signs[1] if signs[1]["marker referred to"] else so_far
        for block, own in zip(foot, signs, strict=True):
            so_far = {name: seen or own[name] for name, seen in so_far.items()}
            if any(so_far.values()):
                found[block] = {
                    **{f"note: {name}": has for name, has in own.items()},
                    **{f"notes so far: {name}": has for name, has in so_far.items()},
                    "note: size": block.style.size / size,
                    "note: blocks above": min(above, 3),
                }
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


def _signs(block: Block, referred_to: set[str]) -> dict[str, bool]:
    marker = NOTE_MARKER.match(block.text)
    return {
        "rule": block.under_rule,
        "marker": marker is not None,
        "raised marker": marker is not None and not marker[0].isdecimal(),
        "marker referred to": marker is not None and marker[0].translate(_RAISED) in referred_to,
    }

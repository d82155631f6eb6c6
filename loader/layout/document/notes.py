"""What marks footnotes: small print at the foot of a column, under a short rule or after a marker."""

from itertools import groupby

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.patterns import NOTE_MARKER

_SMALL_PRINT = 0.96  # of the text's size
_HIGHEST = 0.4  # of the page's height
_FOOTER = 100  # characters; more text of full size under a block shows that it is not at the foot
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def footnote_features(page: list[Block], body_size: float) -> dict[Block, dict[str, float]]:
    """The blocks of small print that end a column, with their features."""
    # Notes can outweigh the text on their page, so they are measured against that text too.
    size = max([body_size, *(block.style.size for block in page if len(block.lines) > 3)])
    referred_to = {
        note
        for block in page
        for line in block.lines
        for note in line.notes
        if not line.text.startswith(note)
    }
    found = {}
    for _, group in groupby(page, key=lambda block: (block.left, block.right)):
        column = list(group)
        start, larger = len(column), 0
        for index, block in reversed(list(enumerate(column))):
            if (
                block.type in ("table", "image")
                or larger > _FOOTER
                or block.y1 < _HIGHEST * block.frame.height
            ):
                break
            if block.style.size < _SMALL_PRINT * size:
                start = index
            else:
                larger += len(block.text)
        signs = dict.fromkeys(("rule", "marker", "raised marker", "marker referred to"), False)
        for block in column[start:]:
            marker = NOTE_MARKER.match(block.text)
            own = {
                "rule": block.under_rule,
                "marker": marker is not None,
                "raised marker": marker is not None and not marker[0].isdecimal(),
                "marker referred to": marker is not None and marker[0].translate(_RAISED) in referred_to,
            }
            signs = {name: seen or own[name] for name, seen in signs.items()}
            if block.style.size < _SMALL_PRINT * size and any(signs.values()):
                found[block] = {
                    **{f"note: {name}": has for name, has in own.items()},
                    **{f"notes so far: {name}": has for name, has in signs.items()},
                    "note: size": block.style.size / size,
                    "note: blocks above": min(start, 3),
                }
    return found

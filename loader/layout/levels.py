"""Gives headings levels that agree over the whole document."""

import re
from collections import Counter, defaultdict

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.headings import is_centred, look, title_key
from pincite.loader.layout.patterns import NAMED_SECTION, SECTION_NUMBER

_DEEPEST = 6
_ROMAN = re.compile(r"[IVX]+\b")
_OUTER_NAMES = ("part", "chapter", "item", "article")

Kind = tuple[object, ...]


def set_levels(headings: list[Block], bookmarked: dict[tuple[int, str], int]) -> None:
    """A heading goes under the last one that outranks it: by tag, bookmark, numbering, then look."""
    stated = {
        block: level
        for block in headings
        if (
            level := block.level
            if block.tagged and block.level
            else bookmarked.get((block.page, title_key(block.text)))
        )
    }
    schemes = _schemes(headings)
    # An unnumbered heading that looks like numbered ones, such as "References", is of their kind.
    votes: defaultdict[Kind, Counter[str]] = defaultdict(Counter)
    for block, scheme in schemes.items():
        if scheme.startswith(("1", "I")):
            votes[look(block)][scheme] += 1
    open_headings: list[Block] = []
    for block in headings:
        if not schemes[block] and (alike := votes.get(look(block))) and len(alike) == 1:
            schemes[block] = min(alike)
        depth = _depth_under(block, open_headings, stated, schemes)
        open_headings[depth:] = [block]
        level = open_headings[depth - 1].level + 1 if depth else 1
        block.level = min(max(level, stated[block]) if block.tagged and block in stated else level, _DEEPEST)


def _schemes(headings: list[Block]) -> dict[Block, str]:
    """How each is numbered: "1", "1.1", "I", "A", "part" and so on, or nothing."""
    schemes = {}
    last_letter = ""
    for block in headings:
        text = block.text
        if named := NAMED_SECTION.match(text):
            scheme = named[1].lower()
        elif not (number := SECTION_NUMBER.match(text)):
            scheme = ""
        elif number[1] or text[0].isdigit():
            scheme = "1" + ".1" * number[1].removesuffix(".0").count(".")
        elif _ROMAN.match(text) and not (text[1] == "." and last_letter == chr(ord(text[0]) - 1)):
            scheme = "I"
        else:
            scheme, last_letter = "A", text[0]
        schemes[block] = scheme
    return schemes


def _depth_under(
    block: Block, open_headings: list[Block], stated: dict[Block, int], schemes: dict[Block, str]
) -> int:
    """How many of the open headings stay open above this one."""
    scheme = schemes[block]
    for depth, other in enumerate(open_headings):
        if block in stated and other in stated:
            if stated[other] >= stated[block]:
                return depth
        elif scheme == schemes[other] and (look(block) == look(other) or (scheme and _is_next(other, block))):
            return depth
    depth = len(open_headings)
    while depth and not _outranks(open_headings[depth - 1], block, stated, schemes):
        depth -= 1
    return depth


def _is_next(other: Block, block: Block) -> bool:
    """Whether two headings numbered alike are of one series, and not an inner list that starts again."""
    return abs(other.style.size - block.style.size) < 0.6 or not block.text.startswith(("1 ", "1. "))


def _outranks(other: Block, block: Block, stated: dict[Block, int], schemes: dict[Block, str]) -> bool:
    if block in stated and other in stated:
        return stated[other] < stated[block]
    outer, inner = schemes[other], schemes[block]
    if other.run_in:
        return False
    if outer.startswith("1") and inner.startswith("1") and outer != inner:
        return len(outer) < len(inner)
    if inner in _OUTER_NAMES and other.style.size < 1.3 * block.style.size:
        return outer in _OUTER_NAMES[: _OUTER_NAMES.index(inner)]
    if outer in _OUTER_NAMES and block.style.size < 1.3 * other.style.size:
        return True
    if block.run_in:
        return True
    if abs(other.style.size - block.style.size) > 0.04 * block.style.size:
        return other.style.size > block.style.size
    if outer and inner:
        return True
    if inner and not outer and len(inner) == 1:
        return _weight(other) > _weight(block)
    return _weight(other) >= _weight(block)


def _weight(block: Block) -> int:
    return (
        2 * block.style.bold
        + 2 * block.text.isupper()
        - block.style.italic
        + is_centred(block)
        + block.underlined
    )

"""Gives headings levels that agree over the whole document."""

import re
from dataclasses import dataclass

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.headings import is_centred, look
from pincite.loader.layout.document.toc_titles import Listed
from pincite.loader.layout.patterns import MAIN_SECTION, NAMED_SECTION, SECTION_NUMBER, SHORT_SECTION

_DEEPEST = 6
_ROMAN = re.compile(r"[IVX]+\b")
_OUTER_NAMES = ("part", "chapter", "item", "article")
_SAME_SIZE = 0.04
_CLEARLY_LARGER = 1.3


@dataclass(slots=True)
class _Heading:
    block: Block
    stated: int  # the level that a tag, bookmark or contents page gives it, or 0
    scheme: str  # how it is numbered: "1", "1.1", "I", "A", "part" and so on, or not at all
    is_title: bool = False


def set_levels(blocks: list[Block], listed: Listed) -> None:
    """A heading goes under the last one that outranks it: by tag, bookmark, numbering, then look."""
    headings = [
        _Heading(block, block.level if block.tagged else listed.level(block), scheme)
        for block, scheme in zip(blocks, _schemes(blocks), strict=True)
    ]
    if headings:
        headings[0].is_title = _is_title(headings)
    _extend_series(headings)
    path: list[_Heading] = []
    for heading in headings:
        depth = _depth_under(heading, path)
        path[depth:] = [heading]
        level = path[depth - 1].block.level + 1 if depth else 1
        heading.block.level = min(max(level, heading.stated if heading.block.tagged else 1), _DEEPEST)


def _schemes(blocks: list[Block]) -> list[str]:
    schemes = []
    last_letter = ""
    for block in blocks:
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
        schemes.append(scheme)
    return schemes


def _is_title(headings: list[_Heading]) -> bool:
    """Whether the first heading names the whole document, and so stands above all others."""
    first, block = headings[0], headings[0].block
    if block.page > 1 or first.scheme or block.tagged or MAIN_SECTION.match(block.text):
        return False
    others = [other.block for other in headings[1:]]
    if others and SHORT_SECTION.match(others[0].text):
        return True
    return all(
        look(other) != look(block) and (other.page > 1 or other.style.size <= block.style.size)
        for other in others
    )


def _extend_series(headings: list[_Heading]) -> None:
    """Before the first numbered section and after the last, a heading that looks like them is one of them."""
    for scheme in ("I", "1"):
        places = [index for index, heading in enumerate(headings) if heading.scheme == scheme]
        if places:
            for other in [*headings[: places[0]], *headings[places[-1] :]]:
                if not other.scheme and look(other.block) == look(headings[places[0]].block):
                    other.scheme = scheme


def _depth_under(heading: _Heading, path: list[_Heading]) -> int:
    """How many of the open headings stay open above this one."""
    for depth, other in enumerate(path):
        if not other.is_title and _is_sibling(other, heading):
            return depth
    depth = len(path)
    while depth and not _outranks(path[depth - 1], heading):
        depth -= 1
    return depth


def _is_sibling(other: _Heading, heading: _Heading) -> bool:
    if other.stated and heading.stated:
        return other.stated >= heading.stated
    if other.scheme or heading.scheme:
        return other.scheme == heading.scheme
    return look(other.block) == look(heading.block)


def _outranks(other: _Heading, heading: _Heading) -> bool:
    if other.is_title:
        return True
    if other.stated and heading.stated:
        return other.stated < heading.stated
    outer, inner = other.scheme, heading.scheme
    ratio = other.block.style.size / heading.block.style.size
    if other.block.run_in or (SHORT_SECTION.match(other.block.text) and not heading.block.run_in):
        return False
    if outer.startswith("1") and inner.startswith("1"):
        return len(outer) < len(inner)
    if inner in _OUTER_NAMES and ratio < _CLEARLY_LARGER:
        return outer in _OUTER_NAMES[: _OUTER_NAMES.index(inner)]
    if heading.block.run_in or (outer in _OUTER_NAMES and ratio * _CLEARLY_LARGER > 1):
        return True
    if MAIN_SECTION.match(heading.block.text) and not inner and ratio < 1.15:
        return False
    if abs(ratio - 1) > _SAME_SIZE:
        return ratio > 1
    lead = _weight(other.block) - _weight(heading.block)
    if outer or inner.startswith("1."):
        return bool(inner) or lead >= -2
    return lead > 0 if inner else lead >= 0


def _weight(block: Block) -> int:
    style = block.style
    return 2 * style.bold + 2 * block.text.isupper() - style.italic + is_centred(block) + block.underlined

"""How blocks look: the body's style, and what sets other text apart from it."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.patterns import ACCOUNTS_TITLE
from pincite.loader.model.page_content import Style
from pincite.loader.model.thresholds import MARGIN

TITLE_PAGES = 6  # covers and title pages are among a document's first so many
_TOP = 0.2  # of the page's height
_RUNNING_TEXT = 150  # characters
_SMALL_CAPITALS = re.compile(r"CSC|CC\d|SC\b|Caps|[a-z]SC|(?i:smallcap)")
_FAMILY = re.compile(r"[-,\d]|(?<=^CM)|(?<=^SF)(?!Pro)|PS|MT|Bold|Ital")
_MEDIUM = re.compile(r"(?i:medi|demi|semi)|[-a-z](?:Md|Med|Sb|SB)")
_LIGHT = re.compile(r"(?i:light|thin)|[-a-z]Lt\b")


class Look(NamedTuple):
    """What a reader sees of a block's style."""

    size: float
    bold: bool
    italic: bool
    capitals: bool
    color: int
    underlined: bool


def look_of(block: Block) -> Look:
    style = block.style
    capitals = block.text.isupper() or has_small_capitals(style.font)
    return Look(round(style.size * 2) / 2, style.bold, style.italic, capitals, style.color, block.underlined)


@lru_cache(maxsize=1024)
def has_small_capitals(font: str) -> bool:
    return _SMALL_CAPITALS.search(font) is not None


@lru_cache(maxsize=1024)
def family_of(font: str) -> str:
    return _FAMILY.split(font)[0]


@lru_cache(maxsize=1024)
def weight_of(style: Style) -> int:
    """From 3 for light to 7 for bold, as in CSS. A medium face is too light for fonts to flag it."""
    return 7 if style.bold else 5 if _MEDIUM.search(style.font) else 3 if _LIGHT.search(style.font) else 4


def is_prose(block: Block) -> bool:
    """Whether it is running text, unlike the lines of a cover or a list of authors."""
    return (
        len(block.text) > _RUNNING_TEXT
        and block.type != "image"
        and not block.style.bold
        and not is_centred(block)
    )


def titles_accounts(block: Block) -> bool:
    """Whether it opens a page with the title of a financial statement, their notes or an auditor's report."""
    return block.y0 < _TOP * block.frame.height and ACCOUNTS_TITLE.fullmatch(block.text) is not None


def is_centred(block: Block) -> bool:
    """In its column; or on the page, if it stands apart at the top."""
    left, right = block.x0 - block.left, block.right - block.x1
    is_narrow = block.right - block.left < 0.3 * block.frame.width
    if is_narrow and block.y1 < MARGIN * block.frame.height:
        left, right = block.x0, block.frame.width - block.x1
    return left > block.style.size and abs(left - right) < 1.5 * block.style.size


def body_style(blocks: list[Block]) -> Style:
    """The style of most of the running text. Large type is out: a slide's title may have more."""
    sizes = sorted(
        block.style.size
        for block in blocks
        for _ in (block.table.rows if block.table else block.lines)
        if block.style.size
    )
    weights: Counter[Style] = Counter()
    for block in blocks:
        style = block.style
        if block.table:
            weights[style] += 10 * len(block.table.rows)
        elif block.type in ("paragraph", "list item") and style.size <= 1.4 * sizes[len(sizes) // 2]:
            is_marked = style.mono or style.italic or style.bold
            weights[style] += len(block.text) * (1 if is_marked else 3 if len(block.text) > 100 else 2)
    return max(weights, key=weights.__getitem__, default=Style("", 10.0))

"""Finds headings: short blocks that stand out from the body and lead into something."""

import re
from collections import defaultdict
from itertools import takewhile

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.toc_titles import Listed
from pincite.loader.layout.patterns import (
    BULLET,
    LIST_MARKER,
    MAIN_SECTION,
    NAMED_SECTION,
    SECTION_NUMBER,
    SOURCE_NOTE,
)
from pincite.loader.model.page_content import Style, contrast
from pincite.loader.model.thresholds import MARGIN

_LONGEST = 200  # characters
_MOST_LINES = 5
_ENOUGH = 3.0  # points of evidence
_SIZE_POINTS = (1.6, 4.5), (1.3, 3.5), (1.14, 2.75), (1.04, 1.25), (0.9, 0.0), (0.8, -1.25), (-1, -3.0)
_SERIES = 1.0
_ESTABLISHED = 2.5
_LETTERS = re.compile(r"[^\W\d_]{2}")
_FIELD = re.compile(r"[^:]{2,20}: (?:\S+ ?){1,4}")
_NOT_A_TITLE = re.compile(r"@|https?:|www\.|[=≤≥≈]|^\(.*\)$|^[©“\"].*[”\"]$")


def label_headings(flow: list[Block], body: Style, listed: Listed) -> None:
    """Weighs each short block's look, wording and place."""
    tags_mark_headings = sum(block.type == "heading" for block in flow) >= 2
    by_look: defaultdict[tuple[object, ...], list[Block]] = defaultdict(list)
    scores: dict[Block, float] = {}
    leads: set[Block] = set()
    for index, block in enumerate(flow):
        if block.type != "paragraph" or block.settled:
            continue
        by_look[look(block), block.style.font].append(block)
        longest = _LONGEST * (2 if block.style.size > 1.15 * body.size else 1)
        if len(block.text) > longest or len(block.lines) > _MOST_LINES:
            continue
        prominence = _prominence(block, body) + listed.evidence(block)
        if prominence > 0 or SECTION_NUMBER.match(block.text):
            before, after = flow[max(index - 2, 0) : index], flow[index + 1 : index + 3]
            doubt = 2.5 * (block.tagged and tags_mark_headings)
            scores[block] = prominence + _wording(block) + _placing(block, before, after, body) - doubt
            if after and look(after[0]) != look(block):
                leads.add(block)
    for alike in by_look.values():
        # A look that is kept for short blocks which lead into other text is a heading style.
        fitting = sum(block in leads and scores[block] >= _ENOUGH - _SERIES - 0.25 for block in alike)
        short = sum(block in scores for block in alike)
        is_series = fitting >= max(2, 0.6 * short, 0.35 * len(alike))
        sure = [block for block in alike if scores.get(block, 0) >= _ENOUGH]
        is_established = len(sure) >= max(3, 0.5 * len(alike))
        numbered = sum(SECTION_NUMBER.match(block.text) is not None for block in sure)
        is_numbered = 2 * numbered > len(sure)
        for block in alike:
            belongs = is_established and (
                block.style.size > 1.04 * body.size or (is_numbered and SECTION_NUMBER.match(block.text))
            )
            bonus = _ESTABLISHED if belongs and block in leads else _SERIES * is_series
            if scores.get(block, 0) + bonus >= _ENOUGH:
                block.type = "heading"
    _demote_front_matter(flow, body)


def look(block: Block) -> tuple[object, ...]:
    style = block.style
    return (
        round(style.size * 2) / 2,
        style.bold,
        style.italic,
        block.text.isupper(),
        style.color,
        block.underlined,
    )


def is_centred(block: Block) -> bool:
    """In its column; or on the page, if it stands apart at the top."""
    left, right = block.x0 - block.left, block.right - block.x1
    is_narrow = block.right - block.left < 0.3 * block.frame.width
    if is_narrow and block.y1 < MARGIN * block.frame.height:
        left, right = block.x0, block.frame.width - block.x1
    return left > block.style.size and abs(left - right) < 1.5 * block.style.size


def _prominence(block: Block, body: Style) -> float:
    style, text = block.style, block.text
    ratio = style.size / body.size
    emphasised = sum(line.plain for line in block.lines) <= 0.15 * len(text)
    score = next(points for least, points in _SIZE_POINTS if ratio > least)
    if style.bold and emphasised and not body.bold:
        score += 2.5
    elif style.italic and emphasised and not body.italic:
        score += 1.25
    elif style.font != body.font and not style.mono and not (style.bold or style.italic):
        score += 0.75
    if style.color != body.color and contrast(style.color, body.color) > 60:
        is_hue = contrast(style.color, (style.color & 255) * 0x10101) > 30
        score += 1.75 if is_hue else 0.5
    if text.isupper() and len(text) > 4:
        score += 1.5
    if block.lines[0].lead and not emphasised:
        score -= 2
    score += 1.25 * block.underlined + 0.75 * is_centred(block)
    return score


def _wording(block: Block) -> float:
    text = block.text
    if not _LETTERS.search(text) or BULLET.match(text) or SOURCE_NOTE.match(text):
        return -9
    number = SECTION_NUMBER.match(text)
    words = text.count(" ") + 1
    score = 0.0
    if number:
        score += 2 if number[1] else 1 if text[0] in "IVX" else 0.75
    elif NAMED_SECTION.match(text):
        score += 1.25
    elif MAIN_SECTION.fullmatch(text.rstrip(".: ")):
        score += 1.5
    elif text[0].islower():
        score -= 2 if not LIST_MARKER.match(text) or text[-1] == "." else 0.25
    if text[-1] in ",;":
        score -= 2.5
    elif text[-1] in ".。":
        score -= 2.5 if words > 8 else 1.25
    elif text[-1] == ":":
        score -= 1.5 if words > 5 else 0.25
    score -= 2 if words > 22 else 1 if words > 14 else 0
    score -= (
        2.5 * bool(_NOT_A_TITLE.search(text))
        + (text.count(",") > 2)
        + 1.5 * bool(re.search(r"[a-z]{3}[.!] [A-Z]", text))
    )
    is_field = not number and not NAMED_SECTION.match(text) and _FIELD.fullmatch(text)
    has_affiliations = sum(len(line.notes) for line in block.lines) > 1
    score -= 1.25 * bool(is_field) + 4 * has_affiliations
    return score - 2 * (sum(map(str.isdigit, text)) > 0.35 * len(text))


def _placing(block: Block, before: list[Block], after: list[Block], body: Style) -> float:
    previous = (
        before[-1] if before and before[-1].page == block.page and before[-1].y1 <= block.y0 + 2 else None
    )
    above = (block.y0 - previous.y1) / body.size if previous else 1
    score = 0.5 if above > 0.7 else -0.5 if above < 0.35 else 0
    if not after:
        return score - 1
    following = after[0]
    is_over_table = is_centred(block) and any(other.table and other.page == block.page for other in after)
    if is_over_table and not previous:
        score += 2.25  # the title over a page that is one table
    is_text = following.type in ("paragraph", "list item")
    if is_text and look(following) == look(block) and len(following.text) > _LONGEST:
        score -= 1 if SECTION_NUMBER.match(block.text) else 3  # just a short paragraph among others
    elif is_text and following.style.size > 1.1 * block.style.size and following.page == block.page:
        score -= 1 if len(following.text) > _LONGEST or NAMED_SECTION.match(block.text) else 2.5
    elif is_text and len(following.text) > 80:
        score += 0.5
    if is_text and following.text[:1].islower() and not LIST_MARKER.match(following.text):
        score -= 1
    # Three in a row with one look, and no numbers to rank them, are a legend, an address or a list.
    alike = "".join(
        "x" if other.style == block.style and not other.table else " " for other in [*before, block, *after]
    )
    is_ranked = is_over_table or SECTION_NUMBER.match(block.text)
    return score - 2.5 * ("xxx" in alike and block.style != body and not is_ranked)


def _demote_front_matter(flow: list[Block], body: Style) -> None:
    """Around the title stand authors, places and dates: prominent, but leading into no text."""
    first_page = [block for block in flow if block.page == flow[0].page and block.type != "image"]
    front = list(takewhile(lambda block: not _is_running_text(block, body), first_page))
    headings = [block for block in front if block.type == "heading"]
    if len(headings) < 2:
        return
    title = max(headings, key=lambda block: block.style.size)
    later = {look(block) for block in flow[len(first_page) :] if block.type == "heading"}
    later |= {look(block) for block in first_page[len(front) :] if block.type == "heading"}
    has_text = len(front) < len(first_page)
    is_cover = not has_text and len(flow) > len(first_page) and is_centred(title)
    for block in headings:
        is_named = SECTION_NUMBER.match(block.text) or NAMED_SECTION.match(block.text)
        leads_in = has_text and block is front[-1] and (block.style.bold or not is_centred(block))
        if later and look(block) not in later and front.index(block) == front.index(title) + 1:
            leads_in = leads_in and MAIN_SECTION.match(block.text) is not None  # else a subtitle
        is_series = look(block) in later or sum(look(other) == look(block) for other in headings) > 1
        stays = is_named or leads_in or (is_series and not is_centred(block) and not is_cover)
        if not (stays or block is title or block.tagged):
            block.type = "paragraph"


def _is_running_text(block: Block, body: Style) -> bool:
    if block.type == "heading" or is_centred(block) or block.style.size > 1.15 * body.size:
        return False
    return (
        block.type != "paragraph"
        or len(block.text) > _LONGEST
        or bool(BULLET.match(block.text))
        or (len(block.text) > 60 and block.text[-1] == ".")
    )

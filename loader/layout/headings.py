"""Finds headings: short blocks that stand out from the body and lead into something."""

import re
from collections import Counter, defaultdict

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.patterns import (
    BULLET,
    LIST_MARKER,
    NAMED_SECTION,
    SECTION_NUMBER,
    SOURCE_NOTE,
)
from pincite.loader.marks import Style

_LONGEST = 200  # characters
_MOST_LINES = 4
_ENOUGH = 3.0  # points of evidence
_LETTERS = re.compile(r"[^\W\d_]{2}")
_NOT_A_TITLE = re.compile(r"@|https?:|www\.|[=≤≥≈]|^\(.*\)$|^[©“\"].*[”\"]$")


def title_key(text: str) -> str:
    """What is left of a title to compare it by."""
    number = SECTION_NUMBER.match(text)
    return "".join(filter(str.isalnum, text[number.end() if number else 0 :].casefold()))


def label_headings(flow: list[Block], body: Style, bookmarked: set[tuple[int, str]]) -> None:
    """`bookmarked` has the page and the key of each bookmark's title."""
    tags_mark_headings = sum(block.type == "heading" for block in flow) >= 2
    scores: dict[Block, float] = {}
    for index, block in enumerate(flow):
        if block.type == "paragraph" and len(block.text) <= _LONGEST and len(block.lines) <= _MOST_LINES:
            before = flow[index - 1] if index else None
            after = flow[index + 1 : index + 4]
            score = _prominence(block, body) + _wording(block) + _placing(block, before, after, body)
            if bookmarked and (block.page, title_key(block.text)) in bookmarked:
                score += 4
            scores[block] = score - 2.5 * (block.tagged and tags_mark_headings)
    by_look: defaultdict[tuple[object, ...], list[Block]] = defaultdict(list)
    for block in scores:
        by_look[look(block)].append(block)
    for alike in by_look.values():
        sure = sum(scores[block] >= _ENOUGH for block in alike)
        bonus = 0.75 if sure >= 2 and 2 * sure >= len(alike) else 0
        for block in alike:
            if scores[block] + bonus >= _ENOUGH:
                block.type = "heading"
    _demote_front_matter(flow, body)


def look(block: Block) -> tuple[float, bool, bool, bool, int]:
    style = block.style
    return round(style.size * 2) / 2, style.bold, style.italic, block.text.isupper(), style.color


def _family(font: str) -> str:
    return re.split(r"[-,\d]|PS|MT", font)[0].lower()


def _prominence(block: Block, body: Style) -> float:
    style, text = block.style, block.text
    ratio = style.size / body.size
    emphasised = sum(line.plain for line in block.lines) <= 0.15 * len(text)
    score = (
        3.5
        if ratio > 1.35
        else 2.75
        if ratio > 1.15
        else 1.25
        if ratio > 1.04
        else 0
        if ratio > 0.92
        else -1.25
        if ratio > 0.8
        else -3
    )
    if style.bold and emphasised and not body.bold:
        score += 2.5
    elif style.italic and emphasised and not body.italic:
        score += 1.25
    elif _family(style.font) != _family(body.font) and not style.mono:
        score += 1
    if style.color != body.color and _contrast(style.color, body.color) > 60:
        score += 1.25
    if text.isupper() and len(text) > 4:
        score += 1.5
    if block.lines[0].lead and not emphasised:
        score -= 2
    return score


def _contrast(one: int, other: int) -> int:
    return max(abs((one >> bits & 255) - (other >> bits & 255)) for bits in (16, 8, 0))


def _wording(block: Block) -> float:
    text = block.text
    if not _LETTERS.search(text) or BULLET.match(text) or SOURCE_NOTE.match(text):
        return -9
    number = SECTION_NUMBER.match(text)
    words = text.count(" ") + 1
    score = 0.0
    if number:
        score += 2 if number[1] else 0.75
    elif NAMED_SECTION.match(text):
        score += 1.25
    elif text[0].islower() and not LIST_MARKER.match(text):
        score -= 2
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
    return score - 2 * (sum(map(str.isdigit, text)) > 0.35 * len(text))


def _placing(block: Block, before: Block | None, after: list[Block], body: Style) -> float:
    score = 0.0
    above = (
        block.y0 - before.y1 if before and before.page == block.page and before.y1 <= block.y0 + 2 else None
    )
    score += 0.5 if above is None or above > 0.7 * body.size else -0.5 if above < 0.35 * body.size else 0
    if not after:
        return score - 1
    following = after[0]
    if following.type == "paragraph" and following.style == block.style and len(following.text) > _LONGEST:
        score -= 3  # just a short paragraph among others
    elif (
        following.type == "paragraph"
        and following.style.size > 1.1 * block.style.size
        and following.page == block.page
    ):
        score -= 1
    elif following.type in ("paragraph", "list item") and len(following.text) > 80:
        score += 0.5
    if (
        following.type == "paragraph"
        and following.text[:1].islower()
        and not LIST_MARKER.match(following.text)
    ):
        score -= 1
    if (
        before
        and before.type == "caption"
        and len(before.text) < 16
        and above is not None
        and above < 1.5 * body.size
    ):
        score -= 3  # the rest of a caption
    return score


def _demote_front_matter(flow: list[Block], body: Style) -> None:
    """Under the title stand authors, places and dates: prominent, but leading into no text."""
    front = []
    for block in flow:
        if (
            block.page != flow[0].page
            or (len(block.text) > _LONGEST and block.type != "heading")
            or block.type == "list item"
        ):
            break
        front.append(block)
    headings = [block for block in front if block.type == "heading"]
    if len(headings) < 2:
        return
    title = max(headings, key=lambda block: block.style.size)
    later = Counter(look(block) for block in flow[len(front) :] if block.type == "heading")
    for block in headings:
        leads_in = block is front[-1] and len(flow) > len(front) and flow[len(front)].page == block.page
        is_named = SECTION_NUMBER.match(block.text) or NAMED_SECTION.match(block.text)
        is_centred = block.x0 > block.left + 2 * body.size
        if not (
            block.tagged or is_named or look(block) == look(title) or (later[look(block)] and not is_centred)
        ) and not (leads_in and (block.style.bold or " " not in block.text)):
            block.type = "paragraph"

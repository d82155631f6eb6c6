"""Proposes the roles that each block could have, by plain conditions, with the features for their models."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.document.features import LONGEST_TITLE, Survey, basic_features, is_sentence
from pincite.loader.layout.document.notes import footnote_features
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.toc_titles import TocEntry, contents_features
from pincite.loader.layout.patterns import BULLET, CAPTION, LIST_MARKER
from pincite.loader.model.page_content import Style

Role = Literal["heading", "list item", "caption", "footnote", "code", "contents", "furniture"]
Features = dict[str, float]

_MOST_TITLE_LINES = 6
_MOST_CAPTION_LINES = 20
_LARGER_THAN_CELLS = 1.1
_SHORT_REST = 8  # characters, such as a unit after a title
_LEAD_IN = 12  # words; more before a colon are a sentence
_NO_TITLE = re.compile(r"@(?<=\w@)\w+\.\w|https?://|www\.|[,;]$|^\[.*\]$")


class Proposal(NamedTuple):
    """The roles that a block could have, and its features for each; none, if it plainly has the role."""

    block: Block
    roles: dict[Role, Features]
    within: Block | None = None  # the figure or table that it would be taken from


def propose_roles(pages: list[list[Block]], body: Style, entries: list[list[TocEntry]]) -> Iterator[Proposal]:
    """`entries` are each page's."""
    survey = Survey(pages, body, [entry for own in entries for entry in own])
    for page, own_entries in zip(pages, entries, strict=True):
        notes = footnote_features(page, body.size)
        by_place: dict[Role, dict[Block, Features]] = {
            
            "contents": contents_features(page, own_entries),
            "footnote": notes,
        }
        for block in page:
            if block.type in ("header","footer"):
                pass
            elif block.type in ("image", "table"):
                if title := _title_in(block):
                    features = basic_features(title, body) | survey.features(title, block)
                    yield Proposal(title, {"heading": features}, block)
            elif block.type == "paragraph" and not block.settled:
                if roles := _open_roles(block, body, survey, by_place):
                    yield Proposal(block, roles)
            elif block.type not in ("formula", "watermark"):
                # Its type is given, but it may still be furniture, or a starred note a footnote.
                left: tuple[Role, ...] = () if block.tagged else ("footnote",)
                if extras := {role: by_place[role][block] for role in left if block in by_place[role]}:
                    basic = basic_features(block, body)
                    yield Proposal(block, {role: basic | more for role, more in extras.items()})


def _open_roles(
    block: Block, body: Style, survey: Survey, by_place: dict[Role, dict[Block, Features]]
) -> dict[Role, Features]:
    extras = {role: blocks[block] for role, blocks in by_place.items() if block in blocks}
    text, monospaced = block.text, 0 if body.mono else sum([line.style.mono for line in block.lines])
    is_entry = "contents" in extras and extras["contents"]["is led"] and extras["contents"]["own entries"]
    plain: dict[Role, Features] = {}
    if 1 < monospaced == len(block.lines):
        plain["code"] = {}
    elif 2 * monospaced > len(block.lines) and not BULLET.match(text):
        extras["code"] = {}
    is_listing = "code" in plain and not block.style.bold and block.style.size <= body.size
    may_be_title = not (is_entry or is_listing) and _may_be_title(block, body, survey)
    surveyed: list[Role] = ["heading"] if may_be_title else []
    if CAPTION.match(text) and len(block.lines) <= _MOST_CAPTION_LINES:
        surveyed.append("caption")
    if (marker := LIST_MARKER.match(text)) and marker.end() < len(text):
        if BULLET.match(text):
            plain["list item"] = {}
        else:
            surveyed.append("list item")
    if surveyed:
        extras |= dict.fromkeys(surveyed, survey.features(block))
    basic = basic_features(block, body) if extras else {}
    return plain | {role: basic | more for role, more in extras.items()}


def _may_be_title(block: Block, body: Style, survey: Survey) -> bool:
    text, style, lines = block.text, block.style, block.lines
    if len(text) > LONGEST_TITLE or len(lines) > _MOST_TITLE_LINES or BULLET.match(text):
        return False
    has_affiliations = sum([len(line.notes) for line in lines]) > 1
    is_lead_in = text[-1] == ":" and text.count(" ") >= _LEAD_IN
    is_marked = style.bold or block.underlined or text.isupper() or style.size > 1.02 * body.size
    is_text = style == body and (is_sentence(text) or text[0].islower() or len(lines) > 2)
    is_code = style.mono and not body.mono
    is_ordinary = (is_text or is_code) and not (is_marked or survey.is_ranked(block))
    is_partly_bold = style.bold and len(lines) > 2 and 2 * sum([line.plain for line in lines]) > len(text)
    if has_affiliations or is_lead_in or is_ordinary or is_partly_bold or _opens_sentence(block, body):
        return False
    return any(map(str.isalnum, text)) and not _NO_TITLE.search(text)


def _opens_sentence(block: Block, body: Style) -> bool:
    """Whether bold words go on in plain ones, as in "**Revenue** increased, driven by:"."""
    line = block.lines[0]
    goes_on = line.lead > 0 and line.text[line.lead :].lstrip()[:1].islower() and line.plain > _SHORT_REST
    return goes_on and line.size < 1.02 * body.size and not numbering_of(line.text)


def _title_in(display: Block) -> Block | None:
    """The extent of a drawing or a table may take in the heading over it."""
    line = display.table.title if display.table else display.lines[0] if display.lines else None
    if not line or display.tagged or line.y0 > display.y0 + 2 * line.size or CAPTION.match(line.text):
        return None
    # A table's own first row stands out too, so a heading there must have a number or larger type.
    if display.table and line.size <= _LARGER_THAN_CELLS * display.style.size and not numbering_of(line.text):
        return None
    title = text_block([line], display.frame)
    title.left, title.right = display.left, display.right
    return title

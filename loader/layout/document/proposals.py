"""Proposes the roles that each block could have, by plain conditions, with the features for their models."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.document.features import LONGEST_TITLE, Survey
from pincite.loader.layout.document.furniture import furniture_features
from pincite.loader.layout.document.notes import footnote_features
from pincite.loader.layout.document.toc_titles import TocEntry, contents_features
from pincite.loader.layout.patterns import BULLET, CAPTION, LIST_MARKER
from pincite.loader.model.page_content import Style

Role = Literal["heading", "list item", "caption", "footnote", "code", "contents", "furniture"]

_MOST_TITLE_LINES = 6
_MOST_CAPTION_LINES = 20
_LEAD_IN = 12  # words; more before a colon are a sentence
_NO_TITLE = re.compile(r"\w@\w+\.\w|https?://|www\.|[,;]$")


class Proposal(NamedTuple):
    """The roles that a block could have, and its features for each."""

    block: Block
    roles: dict[Role, dict[str, float]]
    within: Block | None = None  # the figure or table that it would be taken from


def propose_roles(pages: list[list[Block]], body: Style, entries: list[list[TocEntry]]) -> Iterator[Proposal]:
    """`entries` are each page's."""
    survey = Survey(pages, body, [entry for own in entries for entry in own])
    at_edges = furniture_features(pages, body.size)
    for page, own_entries in zip(pages, entries, strict=True):
        among_entries = contents_features(page, own_entries)
        at_foot = footnote_features(page, body.size)
        for block in page:
            if block.type in ("image", "table"):
                if title := _title_in(block):
                    yield Proposal(title, {"heading": survey.features(title, block)}, block)
                continue
            is_open = block.type == "paragraph" and not block.settled
            extras: dict[Role, dict[str, float]] = {}
            if is_open:
                extras = {role: {} for role in _possible_roles(block, body)}
            if is_open and block in among_entries:
                extras["contents"] = among_entries[block]
            if is_open and block in at_foot:
                extras["footnote"] = at_foot[block]
            if block in at_edges and block.type != "formula":
                extras["furniture"] = at_edges[block]
            if extras:
                features = survey.features(block)
                yield Proposal(
                    block, {role: features | more if more else features for role, more in extras.items()}
                )


def _possible_roles(block: Block, body: Style) -> Iterator[Role]:
    text, lines = block.text, block.lines
    if len(text) <= LONGEST_TITLE and len(lines) <= _MOST_TITLE_LINES and _may_be_title(block):
        yield "heading"
    if (marker := LIST_MARKER.match(text)) and marker.end() < len(text):
        yield "list item"
    if CAPTION.match(text) and len(lines) <= _MOST_CAPTION_LINES:
        yield "caption"
    if not body.mono and 2 * sum(line.style.mono for line in lines) > len(lines):
        yield "code"


def _may_be_title(block: Block) -> bool:
    has_affiliations = sum(len(line.notes) for line in block.lines) > 1
    is_lead_in = block.text[-1] == ":" and block.text.count(" ") >= _LEAD_IN
    return not (has_affiliations or is_lead_in or BULLET.match(block.text) or _NO_TITLE.search(block.text))


def _title_in(display: Block) -> Block | None:
    """The extent of a drawing or a table may take in the heading over it."""
    line = display.table.title if display.table else display.lines[0] if display.lines else None
    if not line or display.tagged or line.y0 > display.y0 + 2 * line.size or CAPTION.match(line.text):
        return None
    title = text_block([line], display.frame)
    title.left, title.right = display.left, display.right
    return title

"""Decides each block's role, once the whole document is known.

Plain conditions propose the roles that a block could have, and a model for each role weighs it. The
first likely role wins, and a block with none is a paragraph. Tags and bookmarks overrule the models.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from pincite.loader.layout.blocks import Block, text_block
from pincite.loader.layout.document.features import LONGEST_TITLE, Survey
from pincite.loader.layout.document.furniture import depth_of, furniture_features, is_at_top, recurs
from pincite.loader.layout.document.notes import footnote_features
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.styles import TITLE_PAGES, Look, is_prose, look_of
from pincite.loader.layout.document.toc_titles import Listed, TocEntry, contents_features, title_key
from pincite.loader.layout.forest import forest
from pincite.loader.layout.patterns import BULLET, CAPTION, LIST_MARKER, MAIN_SECTION
from pincite.loader.model.frames import around
from pincite.loader.model.page_content import Style
from pincite.loader.model.thresholds import MARGIN

Role = Literal["heading", "list item", "caption", "footnote", "code", "formula", "contents", "furniture"]
Odds = dict[Block, dict[Role, float]]  # as logarithms

# The roles, in the order in which they are tried, and what is added to each model's log-odds. The corpus is
# tidier than real files, so a model is less sure of those than it should be.
PRIORS: dict[Role, float] = {
    "furniture": 0.0,
    "contents": 0.0,
    "footnote": 0.0,
    "caption": 0.0,
    "formula": 0.0,
    "heading": 0.4,
    "code": 1.0,
    "list item": 1.0,
}

_NO_TITLE = re.compile(r"\w@\w+\.\w|https?://|www\.|[,;]$")
_MOST_TITLE_LINES = 6
_MOST_CAPTION_LINES = 20
_BARE_LABEL = 14  # characters, as in "Figure 7."

# In log-odds.
_TAGGED_AS_TEXT = 3.0  # against a heading, where the tags mark others but not this one
_SERIES = 1.5  # the most that the other blocks in its style count for, either way
_IN_A_DISPLAY = 1.5  # what a line needs to be taken from a figure or a table
_SUBTITLE = 6.0
_CERTAIN = 99.0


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
            is_open = block.type == "paragraph" or (block.type == "formula" and not block.tagged)
            is_open = is_open and not block.settled
            extras: dict[Role, dict[str, float]] = {}
            if is_open:
                extras = {role: {} for role in _possible_roles(block, body)}
            if is_open and block in among_entries:
                extras["contents"] = among_entries[block]
            if is_open and block in at_foot:
                extras["footnote"] = at_foot[block]
            if block in at_edges:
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
    if block.type == "formula":
        yield "formula"


def _may_be_title(block: Block) -> bool:
    has_affiliations = sum(len(line.notes) for line in block.lines) > 1
    return not (has_affiliations or BULLET.match(block.text) or _NO_TITLE.search(block.text))


def _title_in(display: Block) -> Block | None:
    """The extent of a drawing or a table may take in the heading over it."""
    line = display.table.title if display.table else display.lines[0] if display.lines else None
    if not line or display.tagged or line.y0 > display.y0 + 2 * line.size or CAPTION.match(line.text):
        return None
    title = text_block([line], display.frame)
    title.left, title.right = display.left, display.right
    return title


def decide_roles(pages: list[list[Block]], proposals: list[Proposal], listed: Listed) -> None:
    """Sets the type of each proposal's block."""
    odds = {
        block: {role: forest(role).log_odds(features) + PRIORS[role] for role, features in roles.items()}
        for block, roles, _ in proposals
    }
    _heed_series(odds)
    _doubt_subtitles(pages, odds)
    _heed_tags(pages, proposals, odds)
    _heed_bookmarks(listed, odds)
    for block, roles, display in proposals:
        role = _role_of(odds[block])
        if role == "furniture":
            block.type = "header" if is_at_top(block) else "footer"
        elif not display and (role or "formula" in roles):
            block.type = role or "paragraph"
    by_number = {page[0].page: page for page in pages if page}
    sections = {look_of(block) for page in pages for block in page if block.type == "heading"}
    for block, _, display in proposals:
        if display and odds[block]["heading"] > _IN_A_DISPLAY and _may_leave(block, display, sections):
            _take_from(display, block, by_number[block.page])
    for page in pages:
        _complete_captions(page)
        _put_footnotes_last(page)


def _role_of(odds: dict[Role, float]) -> Role | None:
    return next((role for role in PRIORS if odds.get(role, 0) > 0), None)


def _may_leave(title: Block, display: Block, sections: set[Look]) -> bool:
    """A table's own first row stands out too, so that must look like the headings of sections."""
    is_marked = numbering_of(title.text) is not None or title.style.size > 1.1 * display.style.size
    return not display.table or (is_marked and look_of(title) in sections)


def _heed_series(odds: Odds) -> None:
    """Blocks in one style are mostly all headings, or none of them is."""
    series: defaultdict[Hashable, list[dict[Role, float]]] = defaultdict(list)
    for block, own in odds.items():
        if "heading" in own and max(own.get("furniture", 0), own.get("contents", 0)) <= 0:
            series[look_of(block), block.style.font].append(own)
    for group in series.values():
        votes = [math.tanh(own["heading"] / 2) for own in group]
        total = sum(votes)
        for own, vote in zip(group, votes, strict=True):
            own["heading"] += _SERIES * (total - vote) / len(group)


def _doubt_subtitles(pages: list[list[Block]], odds: Odds) -> None:
    """Between a title and the text stand its subtitle and authors, in looks that no section has."""
    headings = {block for block, own in odds.items() if _role_of(own) == "heading"}
    looks = Counter(map(look_of, headings))
    for page in pages[:TITLE_PAGES]:
        front = [b for b in takewhile(lambda b: not is_prose(b), page) if b in headings]
        if len(front) < 2 or len(front) == len(headings) or page[0].page > TITLE_PAGES:
            continue
        title = max(front, key=lambda block: block.style.size)
        in_front = Counter(map(look_of, front))
        for block in front[front.index(title) + 1 :] if looks[look_of(title)] < 3 else ():
            is_named = numbering_of(block.text) or numbering_of(title.text) or MAIN_SECTION.match(block.text)
            if looks[look_of(block)] == in_front[look_of(block)] < 3 and not is_named:
                odds[block]["heading"] -= _SUBTITLE


def _heed_tags(pages: list[list[Block]], proposals: list[Proposal], odds: Odds) -> None:
    tags_mark_headings = sum(block.type == "heading" for page in pages for block in page) >= 2
    for block, roles, _ in proposals:
        if block.tagged and "heading" in roles and tags_mark_headings:
            odds[block]["heading"] -= _TAGGED_AS_TEXT
        if block.tagged and "furniture" in roles and not recurs(roles["furniture"]):
            odds[block]["furniture"] = -_CERTAIN
        if block.untagged and "furniture" in roles and depth_of(block) < MARGIN:
            odds[block]["furniture"] = _CERTAIN


def _heed_bookmarks(listed: Listed, odds: Odds) -> None:
    """Of the blocks on its page with a bookmark's title, the one most like a heading is one."""
    named: defaultdict[tuple[int, str], list[Block]] = defaultdict(list)
    for block, own in odds.items() if listed.bookmarks else ():
        is_elsewhere = max(own.get("furniture", 0), own.get("contents", 0), own.get("caption", 0)) > 0
        if (
            "heading" in own
            and not is_elsewhere
            and (key := (block.page, title_key(block.text))) in listed.bookmarks
        ):
            named[key].append(block)
    for blocks in named.values():
        odds[max(blocks, key=lambda block: odds[block]["heading"])] = {"heading": _CERTAIN}


def _take_from(display: Block, title: Block, page: list[Block]) -> None:
    title.type = "heading"
    page.insert(page.index(display), title)
    if table := display.table:
        header_rows = max(table.header_rows - 1, min(table.header_rows, 1))
        display.table = replace(
            table, rows=table.rows[1:], ys=table.ys[1:], header_rows=header_rows, title=None
        )
        display.y0 = table.ys[1]
    else:
        display.lines = display.lines[1:]
        display.text = " ".join(line.text for line in display.lines)


def _complete_captions(page: list[Block]) -> None:
    """Gives a bare label such as "Figure 7." the words beside or under it."""
    for label, block in list(pairwise(page)):
        if (
            label.type != "caption"
            or len(label.text) >= _BARE_LABEL
            or block.type not in ("paragraph", "heading")
        ):
            continue
        distance = max(block.y0 - label.y1, label.y0 - block.y1, block.x0 - label.x1 - label.style.size)
        if distance < 0.9 * label.style.size and len(block.lines) < 6 and not (block.tagged and block.level):
            label.lines += block.lines
            label.text += " " + block.text
            label.x0, label.y0, label.x1, label.y1 = around([label, block])
            page.remove(block)


def _put_footnotes_last(page: list[Block]) -> None:
    """They are read after the text of all columns."""
    if any(block.type == "footnote" for block in page):
        last = {"footnote": 1, "footer": 2, "watermark": 3}
        page.sort(key=lambda block: last.get(block.type, 0))

"""Decides each block's role, once the whole document is known.

Plain conditions propose the roles that a block could have, and a model for each role weighs it. The
likeliest wins, and a block with no likely role is a paragraph. Tags and bookmarks overrule the models.
"""

import math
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
from pincite.loader.layout.document.styles import TITLE_PAGES, is_prose, look_of
from pincite.loader.layout.document.toc_titles import Listed, TocEntry, contents_features, title_key
from pincite.loader.layout.forest import forest
from pincite.loader.layout.patterns import BULLET, CAPTION, LIST_MARKER, MAIN_SECTION
from pincite.loader.model.frames import around
from pincite.loader.model.page_content import Style
from pincite.loader.model.thresholds import MARGIN

Role = Literal["heading", "list item", "caption", "footnote", "code", "formula", "contents", "furniture"]
Odds = dict[Block, dict[Role, float]]  # as logarithms

_BY_PLACE: tuple[Role, ...] = ("furniture", "contents", "footnote", "caption")
_MOST_TITLE_LINES = 6
_MOST_CAPTION_LINES = 20
_BARE_LABEL = 14  # characters, as in "Figure 7."

# In log-odds.
_TAGGED_AS_TEXT = 3.0  # against a heading, where the tags mark others but not this one
_IN_A_FIGURE = 1.5
_SUBTITLE = 6.0
_CERTAIN = 99.0
BIAS = [0.4, 1.5]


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
    if len(text) <= LONGEST_TITLE and len(lines) <= _MOST_TITLE_LINES and not BULLET.match(text):
        yield "heading"
    if (marker := LIST_MARKER.match(text)) and marker.end() < len(text):
        yield "list item"
    if CAPTION.match(text) and len(lines) <= _MOST_CAPTION_LINES:
        yield "caption"
    if not body.mono and 2 * sum(line.style.mono for line in lines) > len(lines):
        yield "code"
    if block.type == "formula":
        yield "formula"


def _title_in(display: Block) -> Block | None:
    """The extent of a drawing or a table may take in the heading over it."""
    line = display.table.title if display.table else display.lines[0] if display.lines else None
    if not line or display.tagged or line.y0 > display.y0 + 2 * line.size or CAPTION.match(line.text):
        return None
    title = text_block([line], display.frame)
    title.left, title.right = display.left, display.right
    return title


def decide_roles(pages: list[list[Block]], proposals: list[Proposal], listed: Listed) -> None:
    odds = {
        proposal.block: {role: forest(role).log_odds(features) for role, features in proposal.roles.items()}
        for proposal in proposals
    }
    for own in odds.values():
        if "heading" in own:
            own["heading"] += BIAS[0]
    _heed_series(odds)
    _doubt_subtitles(pages, odds)
    _heed_tags(pages, proposals, odds)
    _heed_bookmarks(listed, odds)
    by_number = {page[0].page: page for page in pages if page}
    sections = {look_of(p.block) for p in proposals if not p.within and _is_heading(odds[p.block])}
    for block, _, display in proposals:
        role = _likeliest(odds[block])
        if display:
            # A table's own first row stands out too, so it must look like the headings of sections.
            is_section = look_of(block) in sections and (
                numbering_of(block.text) or block.style.size > 1.1 * display.style.size
            )
            if odds[block][role] > _IN_A_FIGURE and (is_section or not display.table):
                _take_from(display, block, by_number[block.page])
        elif odds[block][role] <= 0:
            block.type = "paragraph" if "formula" in odds[block] else block.type
        elif role == "furniture":
            block.type = "header" if is_at_top(block) else "footer"
        else:
            block.type = role
    for page in pages:
        _complete_captions(page)
        _put_footnotes_last(page)


def _likeliest(odds: dict[Role, float]) -> Role:
    """The models for the roles that a block's place gives it know more than the others, so they go first."""
    by_place = (role for role in _BY_PLACE if odds.get(role, 0) > 0)
    return next(by_place, None) or max(odds, key=odds.__getitem__)


def _is_heading(odds: dict[Role, float]) -> bool:
    return odds.get("heading", 0) > 0 and _likeliest(odds) == "heading"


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
            own["heading"] += BIAS[1] * (total - vote) / len(group)


def _doubt_subtitles(pages: list[list[Block]], odds: Odds) -> None:
    """Between a title and the text stand its subtitle and authors, in looks that no section has."""
    headings = {block for block, own in odds.items() if _is_heading(own)}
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

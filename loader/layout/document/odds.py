"""Each block's odds for its roles: what its models say, then what other blocks, tags and bookmarks add."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import pairwise, takewhile

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.features import LONGEST_TITLE, is_sentence
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.proposals import Features, Proposal, Role
from pincite.loader.layout.document.styles import TITLE_PAGES, is_prose, look_of
from pincite.loader.layout.document.toc_titles import Listed, title_key
from pincite.loader.layout.forest import forest
from pincite.loader.layout.patterns import CONTENTS_TITLE, MAIN_SECTION, NAMED_SECTION
from pincite.loader.model.thresholds import MARGIN

Odds = dict[Block, dict[Role, float]]  # as logarithms, like all the numbers below

# The roles, in the order in which they are tried, and what is added to each model's answer. The corpus is
# tidier than real files, so a model is less sure of those than it should be.
PRIORS: dict[Role, float] = {
    "furniture": 0.0,
    "contents": 0.0,
    "footnote": 0.0,
    "caption": 0.0,
    "heading": 0.7,
    "code": 1.0,
    "list item": 1.0,
}
_SERIES = 2.2  # the most that the other blocks in its style count for a heading, or against it
_PLAIN_SIGN = 3.0
_AMONG_ENTRIES = 6.0
_SUBTITLE = 6.0
_NUMBERED_TITLE = 2.0
_STACKED = 3.0
_HEADS_NOTHING = 5.0
_TAGGED_AS_TEXT = 3.0  # against a heading, where the tags mark others but not this one
_CERTAIN = 99.0

_BLOCKS_ON_A_COVER = 12


def weigh(pages: list[list[Block]], proposals: list[Proposal], listed: Listed) -> Odds:
    odds = {
        block: {
            role: forest(role).log_odds(features) + PRIORS[role] if features else _CERTAIN
            for role, features in roles.items()
        }
        for block, roles, _ in proposals
    }
    for block, roles, _ in proposals:
        _heed_plain_signs(roles, odds[block])
    _heed_entries(proposals, odds)
    _heed_series(odds)
    _doubt_subtitles(pages, odds)
    _heed_stacks(pages, odds)
    _doubt_closing_remarks(pages, odds)
    _heed_tags(pages, proposals, odds)
    _heed_bookmarks(pages, listed, odds)
    return odds


def role_of(odds: dict[Role, float]) -> Role | None:
    """The first that is more likely than not."""
    for role in PRIORS:
        if role in odds and odds[role] > 0:
            return role
    return None


def _heed_plain_signs(roles: dict[Role, Features], odds: dict[Role, float]) -> None:
    """The models spread their trust over many features, and so make too little of those that settle it."""
    heading, furniture = roles.get("heading"), roles.get("furniture")
    if heading and heading["named section"] and heading["bold"] and heading["lines"] < 3:
        odds["heading"] += _PLAIN_SIGN
    elif heading and _is_numbered_title(heading):
        odds["heading"] += _NUMBERED_TITLE
    if furniture and not recurs(furniture) and odds.get("heading", 0) > _PLAIN_SIGN:
        odds["furniture"] -= odds["heading"]


def _is_numbered_title(features: Features) -> bool:
    """Whether it is a short line of a count, over a paragraph: a heading even in the text's own style."""
    is_counted = features["has a parent"] or features["blocks to sibling"] > 1
    is_title = features["lines"] == 1 and features["share of the column"] < 0.7 and features["words"] > 0
    is_clause = features["sentence"] or features["ends in a colon"] or features["starts small"]
    is_over_text = features["next: length"] > 100 and not features["next: marker"]
    return bool(is_counted and is_title and is_over_text and not is_clause)


def _heed_entries(proposals: list[Proposal], odds: Odds) -> None:
    """Between the entries of a table of contents stand authors, parts, and the first lines of long titles."""
    pages: defaultdict[int, list[Block]] = defaultdict(list)
    over_entries: dict[int, Block] = {}
    for block, roles, _ in proposals:
        if not (own := roles.get("contents")) or own["before the last entry"] < 0:
            continue
        if own["after the first entry"] >= 0:
            pages[block.page].append(block)
        elif own["after the first entry"] == -1 and not CONTENTS_TITLE.match(block.text):
            over_entries[block.page] = block
    for page, blocks in pages.items():
        sure = [line for block in blocks if odds[block]["contents"] > 0 for line in block.lines]
        if len(sure) <= max(3, 0.4 * sum(len(block.lines) for block in blocks)):
            continue
        largest = max(line.size for line in sure)
        looks = Counter(map(look_of, blocks))
        if (first := over_entries.get(page)) and (
            looks[look_of(first)] > 1 or NAMED_SECTION.match(first.text)
        ):
            blocks.append(first)
        for block in blocks:
            # A single larger line is the title of another list, such as that of the figures.
            is_title = block.style.size >= 1.15 * largest and looks[look_of(block)] < 2
            if not (is_prose(block) or (is_title and not NAMED_SECTION.match(block.text))):
                odds[block]["contents"] += _AMONG_ENTRIES


def _heed_series(odds: Odds) -> None:
    """Blocks in one style are mostly all headings, or none of them is; still more so those in one count."""
    series: defaultdict[Hashable, list[dict[Role, float]]] = defaultdict(list)
    for block, own in odds.items():
        if "heading" in own and role_of(own) not in ("furniture", "contents"):
            look = look_of(block)
            series[look, block.style.font].append(own)
            if number := numbering_of(block.text):
                series[look, number.scheme, len(number.parts)].append(own)
    ballots = [(group, [math.tanh(own["heading"] / 2) for own in group]) for group in series.values()]
    for group, votes in ballots:
        total = sum(votes)
        for own, vote in zip(group, votes, strict=True):
            own["heading"] += _SERIES * (total - vote) / len(group)


def _doubt_subtitles(pages: list[list[Block]], odds: Odds) -> None:
    """Between a title and the text stand its subtitle and authors: on a cover, or in looks of their own."""
    headings = {block for block, own in odds.items() if "heading" in own and role_of(own) == "heading"}
    looks = Counter(map(look_of, headings))
    for page in takewhile(lambda page: page[0].page <= TITLE_PAGES, filter(None, pages)):
        before_text = list(takewhile(lambda block: not (is_prose(block) or block.table), page))
        front = [block for block in before_text if block in headings]
        if len(front) < 2 or len(front) == len(headings):
            continue
        title = max(front, key=lambda block: block.style.size)
        if looks[look_of(title)] > 3 or numbering_of(title.text):
            continue
        is_cover = len(before_text) == len(page) <= _BLOCKS_ON_A_COVER and len(pages) > TITLE_PAGES
        in_front = Counter(map(look_of, front))
        for block in front[front.index(title) + 1 :]:
            has_own_look = looks[look_of(block)] == in_front[look_of(block)] < 3
            if (is_cover or has_own_look) and not (
                numbering_of(block.text) or MAIN_SECTION.match(block.text)
            ):
                odds[block]["heading"] -= _SUBTITLE


def _heed_stacks(pages: list[list[Block]], odds: Odds) -> None:
    """A chapter's number has its title under it. Another line over a larger heading would head nothing."""
    for block, below in (pair for page in pages for pair in pairwise(page)):
        if "heading" not in odds.get(block, ()) or "heading" not in odds.get(below, ()):
            continue
        number, size = numbering_of(block.text), below.style.size
        if not 0 < below.y1 - block.y1 < 4 * size:
            continue
        if number and number.end == len(block.text) and role_of(odds[block]) == "heading":
            odds[below]["heading"] += _STACKED if not is_sentence(below.text) else 0
        elif not number and size > 1.15 * block.style.size and role_of(odds[below]) == "heading":
            odds[block]["heading"] -= _STACKED


def _doubt_closing_remarks(pages: list[list[Block]], odds: Odds) -> None:
    """A sentence in bold or italics is only a heading if it has text under it on its page."""
    for page in pages:
        has_text_under = False
        for block in reversed(page):
            own = odds.get(block, {})
            role = role_of(own)
            is_remark = role == "heading" and is_sentence(block.text) and not numbering_of(block.text)
            if is_remark and not has_text_under and len(page) > 2:
                own["heading"] -= _HEADS_NOTHING
            if role not in ("furniture", "footnote") and block.type != "watermark":
                has_text_under = role != "heading"


def _heed_tags(pages: list[list[Block]], proposals: list[Proposal], odds: Odds) -> None:
    tags_mark_headings = sum(block.type == "heading" for page in pages for block in page) >= 2
    for block, roles, _ in proposals:
        if block.tagged and "heading" in roles and tags_mark_headings:
            odds[block]["heading"] -= _TAGGED_AS_TEXT
        if block.tagged and roles.get("furniture") and not recurs(roles["furniture"]):
            odds[block]["furniture"] = -_CERTAIN
        if block.untagged and "furniture" in roles and depth_of(block) < MARGIN:
            odds[block]["furniture"] = _CERTAIN


def _heed_bookmarks(pages: list[list[Block]], listed: Listed, odds: Odds) -> None:
    """Of the blocks on its page with a bookmark's title, the one most like a heading is one."""
    marked = {page for page, _ in listed.bookmarks}
    named: defaultdict[tuple[int, str], list[Block]] = defaultdict(list)
    for block in (block for page in pages for block in page if block.page in marked):
        is_open = block.type == "paragraph" and not block.settled and len(block.text) <= LONGEST_TITLE
        key = block.page, title_key(block.text) if is_open else ""
        if (
            key[1]
            and key in listed.bookmarks
            and role_of(odds.get(block, {})) not in ("furniture", "contents", "caption")
        ):
            named[key].append(block)
    for blocks in named.values():
        odds[max(blocks, key=lambda block: odds.get(block, {}).get("heading", -_CERTAIN))] = {
            "heading": _CERTAIN
        }

"""Each block's odds for its roles: what its models say, then what other blocks, tags and bookmarks add."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import chain, groupby, pairwise, takewhile

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.features import LONGEST_TITLE, is_sentence
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.proposals import Features, Proposal, Role
from pincite.loader.layout.document.styles import TITLE_PAGES, is_prose, look_of
from pincite.loader.layout.document.toc_titles import title_key
from pincite.loader.layout.forest import forest
from pincite.loader.layout.patterns import CONTENTS_TITLE, MAIN_SECTION, NAMED_SECTION
from pincite.loader.model.records import Bookmark

Odds = dict[Block, dict[Role, float]]  # as logarithms, like all the numbers below

# The roles, in the order in which they are tried, and what is added to each model's answer. The corpus is
# tidier than real files, so a model is less sure of those than it should be.
PRIORS: dict[Role, float] = {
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
_NOT_BOOKMARKED = ("contents", "caption")


def weigh(pages: list[list[Block]], proposals: list[Proposal], outline: list[Bookmark]) -> Odds:
    odds = {
        block: {
            role: forest(role).log_odds(features) + PRIORS[role] if features else _CERTAIN
            for role, features in roles.items()
        }
        for block, roles, _ in proposals
    }
    for block, roles, _ in proposals:
        _heed_plain_signs(roles, odds[block])
    among_entries = (own for own in proposals if "contents" in own.roles)
    for _, page in groupby(among_entries, key=lambda own: own.block.page):
        _heed_entries({block: roles["contents"] for block, roles, _ in page}, odds)
    _heed_series(odds)
    _doubt_subtitles(pages, odds)
    _heed_stacks(pages, odds)
    _doubt_closing_remarks(pages, odds)
    _heed_tags(pages, odds)
    _heed_bookmarks(pages, outline, odds)
    return odds


def role_of(odds: dict[Role, float]) -> Role | None:
    """The first that is more likely than not."""
    for role in PRIORS:
        if role in odds and odds[role] > 0:
            return role
    return None


def _heed_plain_signs(roles: dict[Role, Features], odds: dict[Role, float]) -> None:
    """The models spread their trust over many features, and so make too little of those that settle it."""
    heading = roles.get("heading")
    if heading and heading["named section"] and heading["bold"] and heading["lines"] < 3:
        odds["heading"] += _PLAIN_SIGN
    elif heading and _is_numbered_title(heading):
        odds["heading"] += _NUMBERED_TITLE


def _is_numbered_title(features: Features) -> bool:
    """Whether it is a short line of a count, over a paragraph: a heading even in the text's own style."""
    is_counted = features["has a parent"] or features["blocks to sibling"] > 1
    is_title = features["lines"] == 1 and features["share of the column"] < 0.7 and features["words"] > 0
    is_clause = features["sentence"] or features["ends in a colon"] or features["starts small"]
    is_over_text = features["next: length"] > 100 and not features["next: marker"]
    return bool(is_counted and is_title and is_over_text and not is_clause)


def _heed_entries(page: dict[Block, Features], odds: Odds) -> None:
    """Between the entries of a table of contents stand authors, parts, and the first lines of long titles."""
    places = {
        block: own["after the first entry"]
        for block, own in page.items()
        if own["before the last entry"] >= 0
    }
    among = [block for block, place in places.items() if place >= 0]
    sure = [line.size for block in among if odds[block]["contents"] > 0 for line in block.lines]
    if len(sure) <= max(3, 0.4 * sum(len(block.lines) for block in among)):
        return
    looks, title_size = Counter(map(look_of, among)), 1.15 * max(sure)
    for block, place in places.items():
        # A line in a look of its own, if it is larger or comes first, is the title of this or another list.
        is_title = looks[look_of(block)] < 2 and (place < 0 or block.style.size >= title_size)
        is_entry = NAMED_SECTION.match(block.text) or not (is_title or CONTENTS_TITLE.match(block.text))
        if place >= -1 and is_entry and not is_prose(block):
            odds[block]["contents"] += _AMONG_ENTRIES


def _heed_series(odds: Odds) -> None:
    """Blocks in one style are mostly all headings, or none of them is; still more so those in one count."""
    series: defaultdict[Hashable, list[dict[Role, float]]] = defaultdict(list)
    for block, own in odds.items():
        if "heading" in own and role_of(own) != "contents":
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
            if role != "footnote" and block.type not in ("footer", "watermark"):
                has_text_under = role != "heading"


def _heed_tags(pages: list[list[Block]], odds: Odds) -> None:
    """Where the tags mark headings, what they mark as text is less likely to be one."""
    if [block.type for block in chain(*pages)].count("heading") > 1:
        for block, own in odds.items():
            if block.tagged and "heading" in own:
                own["heading"] -= _TAGGED_AS_TEXT


def _heed_bookmarks(pages: list[list[Block]], outline: list[Bookmark], odds: Odds) -> None:
    """Of the blocks on its page with a bookmark's title, the one most like a heading is one."""
    marked = {mark.page for mark in outline}
    named: defaultdict[tuple[int | None, str], list[Block]] = defaultdict(list)
    for block in chain(*pages):
        is_open = block.page in marked and block.type == "paragraph" and not block.settled
        if (
            is_open
            and len(block.text) <= LONGEST_TITLE
            and role_of(odds.get(block, {})) not in _NOT_BOOKMARKED
        ):
            named[block.page, title_key(block.text)].append(block)
    for mark in outline:
        if (key := title_key(mark.title)) and (blocks := named[mark.page, key]):
            likeliest = max(blocks, key=lambda block: odds.get(block, {}).get("heading", -_CERTAIN))
            odds[likeliest] = {"heading": _CERTAIN}

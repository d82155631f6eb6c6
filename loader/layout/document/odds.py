"""Each block's odds for its roles: what its models say, then what other blocks, tags and bookmarks add."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import chain, groupby

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.features import LONGEST_TITLE
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.proposals import Features, Proposal, Question, Role
from pincite.loader.layout.document.styles import is_prose, look_of
from pincite.loader.layout.document.toc_titles import title_key
from pincite.loader.layout.forest import forest
from pincite.loader.layout.patterns import CONTENTS_TITLE, NAMED_SECTION
from pincite.loader.model.records import Bookmark

Odds = dict[Block, dict[Question, float]]  # as logarithms, like all the numbers below

# The roles, in the order in which they are tried, and what is added to each model's answer. The corpus is
# tidier than real files, so a model is less sure of those than it should be.
PRIORS: dict[Role, float] = {
    "contents": 0.0,
    "footnote": 0.0,
    "caption": 0.0,
    "heading": 0.5,
    "code": 1.0,
    "list item": 1.0,
}
_SERIES = 2.2  # the most that the other blocks in its style count for a heading, or against it
_AMONG_ENTRIES = 6.0
_SUBTITLE = 6.0
_TAGGED_AS_TEXT = 3.0  # against a heading, where the tags mark others but not this one
_LEAST_FOR_A_TITLE = -2.0  # nearly every slide has one, so its likeliest block needs little
_CERTAIN = 99.0

_NOT_BOOKMARKED = ("contents", "caption")


def weigh(pages: list[list[Block]], proposals: list[Proposal], outline: list[Bookmark]) -> Odds:
    odds = {
        block: {role: _by_model(role, features) if features else _CERTAIN for role, features in roles.items()}
        for block, roles, _ in proposals
    }
    among_entries = (own for own in proposals if "contents" in own.roles)
    for _, page in groupby(among_entries, key=lambda own: own.block.page):
        _heed_entries({block: roles["contents"] for block, roles, _ in page}, odds)
    _heed_series(odds)
    _doubt_subtitles(pages, proposals, odds)
    _heed_tags(pages, odds)
    _heed_bookmarks(pages, outline, odds)
    if any("slide title" in own for own in odds.values()):
        _choose_slide_titles(pages, odds)
    return odds


def _by_model(question: Question, features: Features) -> float:
    return forest(question).log_odds(features) + (0 if question == "slide title" else PRIORS[question])


def role_of(odds: dict[Question, float]) -> Role | None:
    """The first that is more likely than not."""
    for role in PRIORS:
        if role in odds and odds[role] > 0:
            return role
    return None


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
    series: defaultdict[Hashable, list[dict[Question, float]]] = defaultdict(list)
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


def _doubt_subtitles(pages: list[list[Block]], proposals: list[Proposal], odds: Odds) -> None:
    """A line in a look that is only ever used under a title is a subtitle, or names the author."""
    headings = {
        own.block: own.roles.get("heading") for own in proposals if role_of(odds[own.block]) == "heading"
    }
    has_sections = sum(not (own and own["in front"]) for own in headings.values()) > 1
    for block, own in headings.items():
        if has_sections and own and _is_subtitle(own, has_chapters=len(pages) > 1):
            odds[block]["heading"] -= _SUBTITLE


def _is_subtitle(features: Features, *, has_chapters: bool) -> bool:
    count = features["series: blocks"]
    of_document = features["series: in front"] == 1 and count < 3
    of_chapters = features["series: under titles"] == 1 and count > 1 and has_chapters
    return (of_document or of_chapters) and not (features["number depth"] or features["usual section"])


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


def _choose_slide_titles(slides: list[list[Block]], odds: Odds) -> None:
    """A slide's title is the first heading that its tags mark, or else its likeliest block."""
    chances = {block: _CERTAIN for block in chain(*slides) if block.type == "heading"}
    chances |= {block: own.pop("slide title") for block, own in odds.items() if "slide title" in own}
    titles: dict[int, Block] = {}
    for block in sorted(chances, key=chances.__getitem__, reverse=True):
        if chances[block] > _LEAST_FOR_A_TITLE and titles.setdefault(block.page, block) is block:
            block.titles_slide = True
            odds[block] = {"heading": _CERTAIN}
    for block, own in odds.items():
        if block.y1 < titles.get(block.page, block).y0:
            own["heading"] = -_CERTAIN  # what stands over the title heads nothing

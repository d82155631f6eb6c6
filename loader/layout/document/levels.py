"""Gives headings their levels, for the whole document at once.

Headings form series, which are ranked once, so a false heading cannot shift the levels of those after it.
Each heading then goes under the nearest earlier one that holds it: by number if it has one, else by rank.
"""

from collections import Counter
from itertools import takewhile

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.ranks import CLEARLY_LARGER, Ranks, rank_series
from pincite.loader.layout.document.series import OUTER_WORDS, SeriesHeading, heading_series, next_numbered
from pincite.loader.layout.document.styles import TITLE_PAGES, is_prose, titles_accounts
from pincite.loader.layout.document.toc_titles import Listed
from pincite.loader.layout.patterns import CONTENTS_TITLE, MAIN_SECTION, SHORT_SECTION

_DEEPEST = 6
_DIVIDER_SIZE = 1.1  # of the size of the headings in a count that it divides


def set_levels(blocks: list[Block], listed: Listed) -> None:
    """`blocks` are the document's, without furniture."""
    headings = heading_series(blocks, listed)
    if not headings:
        return
    ranks = rank_series(headings)
    front = _front_matter(headings, blocks)
    title = _title(headings, front, ranks)
    path: list[SeriesHeading] = []
    for heading, numbered_next in zip(headings, next_numbered(headings), strict=True):
        kept = 0 if heading.stated else _open_for(heading if heading.number else numbered_next, path)
        if kept and heading.number:
            del path[kept:]  # 2.1 goes directly under 2, whatever stands between
        while len(path) > kept and path[-1] is not title:
            by_kind = _holds_by_kind(path[-1], heading)
            if _holds(path[-1], heading, ranks, front) if by_kind is None else by_kind:
                break
            path.pop()
        level = path[-1].block.level + 1 if path else 1
        is_tagged = heading.block.tagged and not titles_accounts(heading.block)
        heading.block.level = min(max(level, heading.stated if is_tagged else 1), _DEEPEST)
        path.append(heading)


def _front_matter(headings: list[SeriesHeading], blocks: list[Block]) -> set[SeriesHeading]:
    """The headings of the cover and title pages, in looks that the text never uses again."""
    covers = _cover_pages(blocks)
    on_first_page = Counter(heading.series for heading in headings if heading.block.page == 1)
    later = set()
    for heading in headings:
        is_alone = heading.block.page == 1 and on_first_page[heading.series] == 1
        is_numbered = heading.number and heading.number.scheme != "A"  # a letter may be an author's initial
        if is_numbered or heading.stated or not (is_alone or heading.block.page in covers):
            later.add(heading.series)
    return {heading for heading in headings if heading.series not in later}


def _cover_pages(blocks: list[Block]) -> set[int]:
    """Those of the first pages that come before the contents, or have no running text where others do."""
    first = list(takewhile(lambda block: block.page <= 2 * TITLE_PAGES, blocks))
    contents = next((b.page for b in first if b.type == "contents" or CONTENTS_TITLE.match(b.text)), 0)
    with_text = {block.page for block in blocks if is_prose(block)}
    return {
        page for page in range(1, TITLE_PAGES + 1) if page < contents or (with_text and page not in with_text)
    }


def _title(headings: list[SeriesHeading], front: set[SeriesHeading], ranks: Ranks) -> SeriesHeading | None:
    """The document's title, if the text starts under it. One on a cover heads nothing."""
    first = headings[0]
    if first.block.page > 1 or first.number or first.block.tagged or MAIN_SECTION.match(first.block.text):
        return None
    others = headings[1:]
    beside = [other for other in others if other.block.page == 1]
    is_unique = all(other.look != first.look for other in others)
    is_largest = all(other.look.size <= first.look.size for other in beside)
    top = max(
        (other for other in others if other not in front),
        key=lambda other: ranks[other.series],
        default=first,
    )
    has_sections = top.block.page == 1
    return first if is_unique and is_largest and has_sections else None


def _open_for(following: SeriesHeading | None, path: list[SeriesHeading]) -> int:
    """How much of the path must stay open, for a numbered subsection of it that is still to come."""
    return max(
        (n for n, other in enumerate(path, 1) if following and other.is_parent_of(following)), default=0
    )


def _holds_by_kind(outer: SeriesHeading, heading: SeriesHeading) -> bool | None:
    """Slides stand side by side, and so do the parts of a firm's accounts, whatever they look like."""
    if heading.block.titles_slide:  # only bookmarks or tags put one slide under another
        return outer.block.titles_slide and 0 < outer.stated < heading.stated
    if outer.block.titles_slide:
        return True
    if titles_accounts(heading.block):
        is_larger = outer.look.size > _DIVIDER_SIZE * heading.look.size
        is_division = outer.number is not None and outer.number.scheme in OUTER_WORDS
        return (is_division or is_larger) and not titles_accounts(outer.block)
    is_note = heading.number is not None and heading.number.scheme == "note"
    return True if is_note and outer.block.text.lower().startswith("notes to ") else None


def _holds(outer: SeriesHeading, heading: SeriesHeading, ranks: Ranks, front: set[SeriesHeading]) -> bool:
    if outer.stated and heading.stated:
        return outer.stated < heading.stated
    if heading.block.run_in:
        return not outer.block.run_in
    if SHORT_SECTION.match(outer.block.text) or (outer in front and heading.block.page > outer.block.page):
        return False
    # The members of a count are siblings, so their parent stays open for them.
    if (previous := heading.previous) and not heading.stated:
        return outer.index < previous.index or (outer is not previous and _divides(outer, heading, ranks))
    return ranks[outer.series] - ranks[heading.series] > (CLEARLY_LARGER / 2 if heading.is_main else 0)


def _divides(heading: SeriesHeading, member: SeriesHeading, ranks: Ranks) -> bool:
    """Whether the heading may stand above a count that goes on after it, as a part does above chapters."""
    is_named = heading.number is not None and heading.number.is_worded
    is_larger = heading.look.size > _DIVIDER_SIZE * member.look.size
    return member.depth == 1 and (is_named or is_larger) and ranks[heading.series] > ranks[member.series]

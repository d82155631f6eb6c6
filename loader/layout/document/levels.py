"""Gives headings their levels, for the whole document at once.

Headings that share a numbering scheme or a look form a series. The series are ranked once, by how they
nest and how prominent they are, so a false heading cannot shift the levels of those after it.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import Numbering, numbering_of
from pincite.loader.layout.document.styles import TITLE_PAGES, Look, is_centred, is_prose, look_of
from pincite.loader.layout.document.toc_titles import Listed
from pincite.loader.layout.patterns import MAIN_SECTION, NAMED_SECTION, SHORT_SECTION

_DEEPEST = 6
_OUTER_WORDS = ("part", "chapter", "item", "article", "section")  # outermost first
_MORE_THAN_AN_ACRONYM = re.compile(r"[^\W\d_]{6}|\w{2} \w+ \w{2}")
_MOST_NESTINGS = 200

# Prominence is the logarithm of a size, so these are shares of it.
_WEIGHT = 0.012  # what a mark such as bold counts for
_CLEARLY_LARGER = 0.27
_STEP = 1e-4


@dataclass(slots=True, eq=False)
class _Heading:
    block: Block
    number: Numbering | None
    stated: int  # the level that a tag or a bookmark gives it, or 0
    indent: int  # its depth in the table of contents, or 0
    look: Look
    centred: bool
    is_stacked: bool  # it stands directly under another heading
    series: Hashable = None
    is_main: bool = False  # such as "References", in a look that only such sections have

    @property
    def depth(self) -> int:
        """How many parts its number has."""
        return len(self.number.parts) if self.number else 0

    @property
    def prominence(self) -> float:
        look = self.look
        marks = {2: look.bold, 3: look.capitals, 1: self.centred, 0.5: look.underlined, -1: look.italic}
        weight = sum(weight for weight, has in marks.items() if has) + (1.5 if self.number else 0)
        return (
            -math.inf
            if self.block.run_in
            else math.log(look.size or 1) + _WEIGHT * (weight - 0.1 * self.indent)
        )


def set_levels(blocks: list[Block], listed: Listed) -> None:
    """`blocks` are the document's, without furniture."""
    headings = list(_headings(blocks, listed))
    if not headings:
        return
    _drop_initials(headings)
    _settle_looks(headings)
    _form_series(headings)
    ranks = _ranks(headings)
    front = _front_matter(headings, blocks)
    title = _title(headings, front, ranks)
    ranks |= dict.fromkeys(_bylines(headings), -math.inf)
    path: list[_Heading] = []
    for heading, numbered_next in zip(headings, _next_numbered(headings), strict=True):
        kept = 0 if heading.stated else _open_for(heading if heading.number else numbered_next, path)
        if kept and heading.number:
            del path[kept:]  # 2.1 goes directly under 2, whatever stands between
        while len(path) > kept and not (path[-1] is title or _holds(path[-1], heading, ranks, front)):
            path.pop()
        level = path[-1].block.level + 1 if path else 1
        heading.block.level = min(max(level, heading.stated if heading.block.tagged else 1), _DEEPEST)
        path.append(heading)


def _headings(blocks: list[Block], listed: Listed) -> Iterator[_Heading]:
    last_letter = 0
    for before, block in pairwise([None, *blocks]):
        if block and block.type == "heading":
            number = numbering_of(block.text, last_letter=last_letter)
            if number and number.is_worded and not NAMED_SECTION.match(block.text):
                number = None  # such as "Windows 10": its look decides
            last_letter = number.parts[0] if number and number.scheme == "A" else last_letter
            stated = block.level if block.tagged else listed.bookmark_level(block)
            is_stacked = before is not None and before.type == "heading" and before.page == block.page
            main = max([block, *block.continued], key=lambda part: len(part.text))
            yield _Heading(
                block, number, stated, listed.indent(block), look_of(main), is_centred(main), is_stacked
            )


def _drop_initials(headings: list[_Heading]) -> None:
    """The "J." of "J. Smith" is no number, as no heading has "I." or "K."."""
    letters = {h.number.parts[0] for h in headings if h.number and h.number.scheme == "A"}
    for heading in headings:
        number = heading.number
        if number and number.scheme == "A" and len(number.parts) == 1 and number.parts[0] > 1:
            heading.number = number if letters & {number.parts[0] - 1, number.parts[0] + 1} else None


def _settle_looks(headings: list[_Heading]) -> None:
    """An acronym only seems to be in capitals, and a full line may be centred: those go with the majority."""
    alike: defaultdict[Look, list[_Heading]] = defaultdict(list)
    for heading in headings:
        heading.look = heading.look._replace(color=0)  # chapters often have a colour each
        alike[heading.look._replace(capitals=False)].append(heading)
    for group in alike.values():
        capitals = sum(heading.look.capitals for heading in group) / len(group)
        centred = sum(heading.centred for heading in group) / len(group)
        indents = Counter(heading.indent for heading in group if heading.indent)
        for heading in group:
            block = heading.block
            heading.indent = heading.indent or max(indents, key=indents.__getitem__, default=0)
            if capitals < 0.5 and not _MORE_THAN_AN_ACRONYM.search(block.text):
                heading.look = heading.look._replace(capitals=False)
            if not 0.2 < centred < 0.8 or block.x1 - block.x0 > 0.8 * (block.right - block.left):
                heading.centred = centred > 0.4


def _form_series(headings: list[_Heading]) -> None:
    for heading in headings:
        number = heading.number
        if not number:
            heading.series = heading.look, heading.centred, heading.indent, heading.block.run_in
        elif heading.depth > 1:
            heading.series = heading.depth
        elif number.scheme in _OUTER_WORDS:
            heading.series = number.scheme
        else:
            heading.series = number.scheme, round(heading.look.size), heading.look.bold
    _adopt_unnumbered(headings)
    others = {heading.series for heading in headings if not MAIN_SECTION.match(heading.block.text)}
    latest: dict[Hashable, int] = {}
    for heading in headings:
        heading.is_main = heading.series not in others
        if heading.stated:
            latest[heading.series] = heading.stated
        if level := latest.get(heading.series):
            heading.series = "stated", level


def _adopt_unnumbered(headings: list[_Heading]) -> None:
    """A preface or an appendix belongs to the numbered series whose look it has, unless it interrupts it."""
    places: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, heading in enumerate(headings):
        places[heading.series].append(index)
    hosts: dict[Look, tuple[Hashable, int]] = {}
    for heading in sorted(headings, key=lambda heading: heading.depth):
        is_stray = heading.number and heading.number.scheme in ("I", "A") and len(places[heading.series]) == 1
        if heading.number and not is_stray:
            hosts.setdefault(heading.look, (heading.series, heading.depth))
    for index, (heading, following) in enumerate(zip(headings, _next_numbered(headings), strict=True)):
        series, depth = hosts.get(heading.look, (heading.series, 0))
        if series == heading.series or heading.block.run_in:
            continue
        first, last, next_depth = places[series][0], places[series][-1], following.depth if following else 0
        if number := heading.number:
            is_appendix = (number.scheme == "A" or number.is_worded) and heading.depth == depth == 1
            belongs = is_appendix and places[heading.series][0] > last
        elif depth == 1:
            belongs = index < first or (index > last and next_depth < 2)
        else:
            belongs = next_depth < depth
        if belongs:
            heading.series = series


def _next_numbered(headings: list[_Heading]) -> list[_Heading | None]:
    found: list[_Heading | None] = [None]
    for heading in headings[:0:-1]:
        found.append(heading if heading.number else found[-1])
    return found[::-1]


def _ranks(headings: list[_Heading]) -> dict[Hashable, float]:
    """Each series' prominence, raised above that of the series that it is seen to hold."""
    members: defaultdict[Hashable, list[float]] = defaultdict(list)
    for heading in headings:
        members[heading.series].append(heading.prominence)
    # Of two that look the same, the one that comes first is the outer.
    ranks = {name: median(own) - order * _STEP**2 for order, (name, own) in enumerate(members.items())}
    votes = Counter(_nestings(headings, ranks))
    seen = [pair for pair, count in votes.most_common(_MOST_NESTINGS) if count > votes[pair[::-1]]]
    under: dict[Hashable, set[Hashable]] = {name: set() for name in ranks}  # directly or not
    for outer, inner in [*_fixed_nestings(ranks), *seen]:
        if outer not in under[inner]:  # else it contradicts what is better attested
            for name in [outer, *(name for name, own in under.items() if outer in own)]:
                under[name] |= {inner, *under[inner]}
    for name in sorted(under, key=lambda name: len(under[name])):
        ranks[name] = max([ranks[name], *(ranks[inner] + _STEP for inner in under[name])])
    return ranks


def _fixed_nestings(series: Container[Hashable]) -> Iterator[tuple[Hashable, Hashable]]:
    for order in ([("stated", level) for level in range(1, 30)], range(2, 10), _OUTER_WORDS):
        yield from pairwise(name for name in order if name in series)


def _nestings(headings: list[_Heading], ranks: dict[Hashable, float]) -> Iterator[tuple[Hashable, Hashable]]:
    """A pair of series, outer and inner, for each sign that one holds the other."""
    by_number: dict[tuple[int, ...], _Heading] = {}
    latest: dict[Hashable, int] = {}
    for index, heading in enumerate(headings):
        before, number = headings[index - 1], heading.number
        if (
            heading.is_stacked
            and abs(ranks[before.series] - ranks[heading.series]) < 4 * _WEIGHT
            and not number
        ):
            yield before.series, heading.series
        if not number:
            continue
        if not heading.stated and (parent := by_number.get(number.parts[:-1])):
            yield parent.series, heading.series
        is_alike = abs(ranks[before.series] - ranks[heading.series]) < 4 * _WEIGHT
        if index and is_alike and number.parts == (1,) and before.number and not number.is_worded:
            yield before.series, heading.series  # a count that starts under another
        by_number[number.parts] = heading
        start = latest.get(heading.series, index)
        latest[heading.series] = index
        if (last := headings[start].number) and number.follows(last) and len(number.parts) == 1:
            between = {other.series: other for other in reversed(headings[start + 1 : index][:200])}
            for name, other in between.items():
                is_inner = not other.number or (other.number.parts[-1] == 1 and other.number.scheme != "part")
                if is_inner and not other.stated and ranks[name] - ranks[heading.series] < _CLEARLY_LARGER:
                    yield heading.series, name


def _bylines(headings: list[_Heading]) -> set[Hashable]:
    """The series that only ever stand straight under a title, as a chapter's author does."""
    counts = Counter(heading.series for heading in headings)
    leading = {h.series for h in headings if h.number or h.stated or not h.is_stacked}
    return {name for name, count in counts.items() if count > 1 and name not in leading}


def _front_matter(headings: list[_Heading], blocks: list[Block]) -> set[_Heading]:
    """The headings of the cover and title pages, in looks that the text never uses again."""
    with_text = {block.page for block in blocks if is_prose(block)}
    contents = next((block.page for block in blocks if block.type == "contents"), 0)
    on_first_page = Counter(heading.series for heading in headings if heading.block.page == 1)

    def is_in_front(heading: _Heading) -> bool:
        page = heading.block.page
        is_cover = page <= TITLE_PAGES and (
            page < contents <= 2 * TITLE_PAGES or (with_text and page not in with_text)
        )
        is_alone = page == 1 and on_first_page[heading.series] == 1
        return bool(is_cover or is_alone) and not (heading.number or heading.stated)

    later = {heading.series for heading in headings if not is_in_front(heading)}
    return {heading for heading in headings if heading.series not in later}


def _title(headings: list[_Heading], front: set[_Heading], ranks: dict[Hashable, float]) -> _Heading | None:
    """The document's title, if the text starts under it. One on a cover heads nothing."""
    first = headings[0]
    if first.block.page > 1 or first.number or first.block.tagged or MAIN_SECTION.match(first.block.text):
        return None
    others = headings[1:]
    beside = [other for other in others if other.block.page == 1]
    if beside and SHORT_SECTION.match(beside[0].block.text):
        return first
    is_unique = all(other.look != first.look for other in others)
    is_largest = all(other.look.size <= first.look.size for other in beside)
    top = max((ranks[other.series] for other in others if other not in front), default=None)
    has_sections = top is None or any(ranks[other.series] == top for other in beside)
    return first if is_unique and is_largest and has_sections else None


def _open_for(following: _Heading | None, path: list[_Heading]) -> int:
    """How much of the path must stay open, for a numbered subsection of it that is still to come."""
    prefix = following.number.parts[:-1] if following and following.number else ()
    depths = (n for n, other in enumerate(path, 1) if other.number and other.number.parts == prefix)
    return max(depths, default=0)


def _holds(outer: _Heading, heading: _Heading, ranks: dict[Hashable, float], front: set[_Heading]) -> bool:
    if outer.stated and heading.stated:
        return outer.stated < heading.stated
    if heading.block.run_in:
        return not outer.block.run_in
    if SHORT_SECTION.match(outer.block.text) or (outer in front and heading.block.page > outer.block.page):
        return False
    if not outer.number and heading.number and len(heading.number.parts) > 1 and heading.number.parts[-1] > 1:
        return False  # it merely stands between 2.1 and 2.2
    return ranks[outer.series] - ranks[heading.series] > (_CLEARLY_LARGER / 2 if heading.is_main else 0)

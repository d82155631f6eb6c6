"""Groups a document's headings into series: those that share a numbering scheme or a look."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from operator import mul

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import Numbering, clause_number, letter_value, numbering_of
from pincite.loader.layout.document.styles import Look, is_centred, look_of
from pincite.loader.layout.document.toc_titles import Listed
from pincite.loader.layout.patterns import MAIN_SECTION, NAMED_SECTION

OUTER_WORDS = ("part", "chapter", "item", "article", "section")  # outermost first
MARK_WEIGHT = 0.012  # what a mark such as bold adds to prominence, which is the logarithm of a size
_MARKS = {
    "capitals": 3,
    "bold": 2,
    "number": 1.5,
    "centred": 1,
    "underlined": 0.5,
    "italic": -1,
    "indent": -0.1,
}
_MORE_THAN_AN_ACRONYM = re.compile(r"[^\W\d_]{6}|\w{2} \w+ \w{2}")
_LONE_LETTER = re.compile(r"[A-Z] [A-Z]")
_SMALLEST_PARENT = 0.85  # of its child's size


@dataclass(slots=True, eq=False)
class SeriesHeading:
    """A heading, and what is known of its place among the others."""

    block: Block
    number: Numbering | None
    stated: int  # the level that a tag or a bookmark gives it, or 0
    indent: int  # its depth in the table of contents, or 0
    look: Look
    centred: bool
    series: Hashable = None
    is_main: bool = False  # a part; or such as "References", in a look that only such sections have
    index: int = 0  # its place among the document's headings
    previous: "SeriesHeading | None" = None  # the one before it in its count, as 2.1 is for 2.2

    @property
    def depth(self) -> int:
        """How many parts its number has."""
        return len(self.number.parts) if self.number else 0

    @property
    def prominence(self) -> float:
        """The logarithm of its size, and a little for each mark. A run-in heading is below all others."""
        look = self.look
        marks = (
            look.capitals,
            look.bold,
            self.depth > 0,
            self.centred,
            look.underlined,
            look.italic,
            self.indent,
        )
        weight: float = sum(map(mul, marks, _MARKS.values()))
        return -math.inf if self.block.run_in else math.log(look.size or 1) + MARK_WEIGHT * weight

    def is_parent_of(self, other: "SeriesHeading") -> bool:
        """By their numbers, as 2 is of 2.1. In smaller type, the 2 is of some other count."""
        if not (self.number and other.number) or self.number.parts != other.number.parts[:-1]:
            return False
        return self.look.size > _SMALLEST_PARENT * other.look.size


def heading_series(blocks: list[Block], listed: Listed) -> list[SeriesHeading]:
    """The headings among the blocks, each with its series and its neighbours in its count."""
    headings = list(_headings(blocks, listed))
    _number_appendices(headings)
    _link_counts(headings)
    _settle_looks(headings)
    _form_series(headings)
    return headings


def _headings(blocks: list[Block], listed: Listed) -> Iterator[SeriesHeading]:
    last_letter = 0
    for block in blocks:
        if block.type == "heading":
            number = numbering_of(block.text, last_letter=last_letter) or clause_number(block.text)
            is_division = number and (number.scheme in OUTER_WORDS or NAMED_SECTION.match(block.text))
            if number and number.is_worded and not is_division:
                number = None  # such as "Windows 10" or "Box 2": its look decides
            last_letter = number.parts[0] if number and number.scheme == "A" else last_letter
            stated = block.level if block.tagged else listed.bookmark_level(block)
            main = max([block, *block.continued], key=lambda part: len(part.text))
            yield SeriesHeading(block, number, stated, listed.indent(block), look_of(main), is_centred(main))


def _number_appendices(headings: list[SeriesHeading]) -> None:
    """The "A" of "A Proofs" is a number if "A.1" or a "B" in its look follows."""
    lettered = [h for h in headings if not h.number and _LONE_LETTER.match(h.block.text)]
    looks = {(h.block.text[0], h.look.size, h.look.bold) for h in lettered}
    parents = {h.number.parts[0] for h in headings if h.number and h.number.scheme == "A" and h.depth > 1}
    for heading in lettered:
        letter, size, bold = heading.block.text[0], heading.look.size, heading.look.bold
        value = letter_value(letter)
        if value in parents or any((chr(ord(letter) + step), size, bold) in looks for step in (-1, 1)):
            heading.number = Numbering("A", (value,), 1)


def _link_counts(headings: list[SeriesHeading]) -> None:
    """Links 2.1 to 2.2, or to 2.3 if that was missed, and "Item 1" to "Item 1A"."""
    latest: dict[Hashable, SeriesHeading] = {}
    for index, heading in enumerate(headings):
        heading.index = index
        if not (number := heading.number):
            continue
        count = number.scheme, number.parts[:-1], round(heading.look.size), heading.look.bold
        if (last := latest.get(count)) and last.number:
            step = number.parts[-1] - last.number.parts[-1]
            is_lettered = step == 0 and last.block.text[: number.end] != heading.block.text[: number.end]
            if step == 1 or (step == 2 and heading.depth > 1) or (is_lettered and number.is_worded):
                heading.previous = last
        latest[count] = heading


def _settle_looks(headings: list[SeriesHeading]) -> None:
    """Acronyms only seem to be in capitals, and a line may be centred by chance: the majority decides."""
    alike: defaultdict[Look, list[SeriesHeading]] = defaultdict(list)
    for heading in headings:
        heading.look = heading.look._replace(color=0)  # chapters often have a colour each
        alike[heading.look._replace(capitals=False)].append(heading)
    for group in alike.values():
        capitals = sum(heading.look.capitals for heading in group) / len(group)
        centred = sum(heading.centred for heading in group) / len(group)
        indents = Counter(heading.indent for heading in group if heading.indent)
        for heading in group:
            heading.indent = heading.indent or max(indents, key=indents.__getitem__, default=0)
            if capitals < 0.5 and not _MORE_THAN_AN_ACRONYM.search(heading.block.text):
                heading.look = heading.look._replace(capitals=False)
            if not 0.2 < centred < 0.8:
                heading.centred = centred > 0.4


def _form_series(headings: list[SeriesHeading]) -> None:
    for heading in headings:
        number = heading.number
        if not number:
            heading.series = heading.look, heading.centred, heading.indent, heading.block.run_in
        elif heading.depth > 1:
            heading.series = heading.depth
        elif number.scheme in OUTER_WORDS:
            heading.series = number.scheme
        else:
            heading.series = number.scheme, round(heading.look.size), heading.look.bold
    _adopt_unnumbered(headings)
    others = {heading.series for heading in headings if not MAIN_SECTION.match(heading.block.text)}
    latest: dict[Hashable, int] = {}
    for heading in headings:
        heading.is_main = heading.series not in others or heading.series == "part"
        if heading.stated:
            latest[heading.series] = heading.stated
        if level := latest.get(heading.series):
            heading.series = "stated", level


def _adopt_unnumbered(headings: list[SeriesHeading]) -> None:
    """A bibliography or an appendix joins the numbered series whose look it has, unless it interrupts it."""
    ends = {heading.series: heading.index for heading in headings}
    hosts: dict[Look, SeriesHeading] = {}
    interruptions: Counter[Look] = Counter()
    for heading, following in zip(headings, next_numbered(headings), strict=True):
        look, number = heading.look, heading.number
        host = hosts.setdefault(look, heading) if number else hosts.get(look)
        if not host or heading.block.run_in:
            continue
        if number:
            is_appendix = number.scheme == "A" or (number.is_worded and number.scheme not in OUTER_WORDS)
            belongs = is_appendix and heading.depth == host.depth and heading.index > ends[host.series]
        else:
            is_between = following is not None and following.depth >= host.depth
            interruptions[look] += is_between
            belongs = not is_between and interruptions[look] < 2
        if belongs:
            heading.series = host.series


def next_numbered(headings: list[SeriesHeading]) -> list[SeriesHeading | None]:
    """For each heading, the first later one that has a number."""
    found: list[SeriesHeading | None] = []
    following = None
    for heading in reversed(headings):
        found.append(following)
        following = heading if heading.number else following
    return found[::-1]

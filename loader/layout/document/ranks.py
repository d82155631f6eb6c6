"""Ranks a document's series of headings, by how prominent they are and how they are seen to nest."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator
from itertools import pairwise
from statistics import median

from pincite.loader.layout.document.series import MARK_WEIGHT, OUTER_WORDS, SeriesHeading

Ranks = dict[Hashable, float]  # by series; the higher holds the lower

CLEARLY_LARGER = 0.27  # as the logarithm of a ratio of sizes, like every rank
_STEP = 1e-4
_MOST_NESTINGS = 200


def rank_series(headings: list[SeriesHeading]) -> Ranks:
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
    return ranks | dict.fromkeys(_bylines(headings), -math.inf)


def _fixed_nestings(series: Container[Hashable]) -> Iterator[tuple[Hashable, Hashable]]:
    for order in ([("stated", level) for level in range(1, 30)], range(2, 10), OUTER_WORDS):
        yield from pairwise(name for name in order if name in series)


def _nestings(headings: list[SeriesHeading], ranks: Ranks) -> Iterator[tuple[Hashable, Hashable]]:
    """A pair of series, outer and inner, for each sign that one holds the other."""
    by_number: dict[tuple[int, ...], SeriesHeading] = {}
    latest: dict[Hashable, int] = {}
    for index, heading in enumerate(headings):
        before, number = headings[index - 1], heading.number
        if (
            heading.is_stacked
            and abs(ranks[before.series] - ranks[heading.series]) < 4 * MARK_WEIGHT
            and not number
        ):
            yield before.series, heading.series
        if not number:
            continue
        if (
            not heading.stated
            and (parent := by_number.get(number.parts[:-1]))
            and parent.is_parent_of(heading)
        ):
            yield parent.series, heading.series
        is_alike = abs(ranks[before.series] - ranks[heading.series]) < 4 * MARK_WEIGHT
        if index and is_alike and number.parts == (1,) and before.number and not number.is_worded:
            yield before.series, heading.series  # a count that starts under another
        by_number[number.parts] = heading
        start = latest.get(heading.series, index)
        latest[heading.series] = index
        if (last := headings[start].number) and number.follows(last) and len(number.parts) == 1:
            between = {other.series: other for other in reversed(headings[start + 1 : index][:200])}
            for name, other in between.items():
                is_inner = not other.number or (other.number.parts[-1] == 1 and other.number.scheme != "part")
                if is_inner and not other.stated and ranks[name] - ranks[heading.series] < CLEARLY_LARGER:
                    yield heading.series, name


def _bylines(headings: list[SeriesHeading]) -> set[Hashable]:
    """The series that only ever stand straight under a title, as a chapter's author does."""
    counts = Counter(heading.series for heading in headings)
    leading = {h.series for h in headings if h.number or h.stated or not h.is_stacked}
    return {name for name, count in counts.items() if count > 1 and name not in leading}

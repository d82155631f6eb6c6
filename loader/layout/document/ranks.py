"""Ranks a document's series of headings, by how prominent they are and how they are seen to nest.

Levels from tags and bookmarks come first. A series that contains another ranks above it. Otherwise size,
capitals, weight and centring decide.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator
from itertools import pairwise
from statistics import median

from pincite.loader.layout.document.series import MARK_WEIGHT, OUTER_WORDS, SeriesHeading

Ranks = dict[Hashable, float]  # by series; the higher holds the lower

CLEARLY_LARGER = 0.27  # as the logarithm of a ratio of sizes, like every rank
_NEARLY_EQUAL = 4 * MARK_WEIGHT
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
    return ranks


def _fixed_nestings(series: Container[Hashable]) -> Iterator[tuple[Hashable, Hashable]]:
    for order in ([("stated", level) for level in range(1, 30)], range(2, 10), OUTER_WORDS):
        yield from pairwise(name for name in order if name in series)


def _nestings(headings: list[SeriesHeading], ranks: Ranks) -> Iterator[tuple[Hashable, Hashable]]:
    """A pair of series, outer and inner, for each sign that one holds the other."""
    for before, heading in pairwise(headings):
        if not (number := heading.number) or heading.depth > 1:
            continue
        rank = ranks[heading.series]
        is_alike = abs(ranks[before.series] - rank) < _NEARLY_EQUAL
        if is_alike and number.parts == (1,) and before.number and not number.is_worded:
            yield before.series, heading.series  # a count that starts under another
        if heading.previous:
            for name in _inner_series(headings[heading.previous.index + 1 : heading.index]):
                if ranks[name] - rank < CLEARLY_LARGER:
                    yield heading.series, name


def _inner_series(between: list[SeriesHeading]) -> Iterator[Hashable]:
    """Of the headings between two of a count: the series that have no number, or start a count there."""
    for name, first in {heading.series: heading for heading in reversed(between)}.items():
        number = first.number
        if not first.stated and (not number or (number.parts[-1] == 1 and number.scheme != "part")):
            yield name

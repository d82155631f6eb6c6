"""Aligns two sequences of texts, in time that grows with their length and not with its square."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

_MOST_PAIRS = 250_000  # of an old and a new text, for `difflib` to be given at once
_ANCHOR_LENGTHS = 8, 3, 1  # a longer run is less likely to match by chance

Run = tuple[int, int, int]  # where it starts in the old and in the new, and its length


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """The parts of the two between what they have in common, in order. One of a pair may be empty."""
    old_done = new_done = 0
    for old_start, new_start, length in [*_common_runs(old, new), (len(old), len(new), 0)]:
        if old_done < old_start or new_done < new_start:
            yield slice(old_done, old_start), slice(new_done, new_start)
        old_done, new_done = old_start + length, new_start + length


def _common_runs(old: Sequence[str], new: Sequence[str]) -> list[Run]:
    """Long sequences are cut where they surely agree, or failing that in the middle, and aligned in parts."""
    if len(old) * len(new) <= _MOST_PAIRS:
        return [run for run in SequenceMatcher(None, old, new).get_matching_blocks() if run.size]
    if old == new:
        return [(0, 0, len(old))]
    found = (anchors for length in _ANCHOR_LENGTHS if (anchors := _anchors(old, new, length)))
    cuts = [cut for cut in next(found, []) if cut != (0, 0)] or [(len(old) // 2, len(new) // 2)]
    runs = []
    for (old_start, new_start), (old_stop, new_stop) in pairwise([(0, 0), *cuts, (len(old), len(new))]):
        old_part, new_part = old[old_start:old_stop], new[new_start:new_stop]
        own = [(0, 0, len(old_part))] if old_part == new_part else _common_runs(old_part, new_part)
        runs += [(old_start + in_old, new_start + in_new, length) for in_old, in_new, length in own]
    return runs


def _anchors(old: Sequence[str], new: Sequence[str], length: int) -> list[tuple[int, int]]:
    """Where the runs of that length start that each has just once: the most that are in the same order."""
    in_new = _unique_runs(new, length)
    pairs = [(start, in_new[run]) for run, start in _unique_runs(old, length).items() if run in in_new]
    # The longest increasing subsequence, by patience sorting.
    tops: list[int] = []
    piles = []
    for _, start in pairs:
        piles.append(pile := bisect_left(tops, start))
        tops[pile : pile + 1] = [start]
    anchors: list[tuple[int, int]] = []
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == len(tops) - 1 - len(anchors):
            anchors.append(pair)
    return anchors[::-1]


def _unique_runs(texts: Sequence[str], length: int) -> dict[tuple[str, ...], int]:
    runs = [tuple(texts[start : start + length]) for start in range(len(texts) - length + 1)]
    counts = Counter(runs)
    return {run: start for start, run in enumerate(runs) if counts[run] == 1}

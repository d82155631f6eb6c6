"""Aligns two sequences of texts."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Indel


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """The parts of the two between what they have in common, in order. One of a pair may be empty."""
    for is_common, run in groupby(Indel.opcodes(old, new), lambda step: step.tag == "equal"):
        if not is_common:
            steps = list(run)
            yield slice(steps[0].src_start, steps[-1].src_end), slice(steps[0].dest_start, steps[-1].dest_end)

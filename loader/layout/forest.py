"""Evaluates the boosted trees in `models/`, which `training/` fits.

All trees of a forest are evaluated at once, as in QuickScorer (Lucchese and others, 2015). Each leaf is one
bit of a long integer. A feature's value rules out some leaves, and each tree's first remaining
leaf is the one reached. This is as quick as numpy on a page's few rows, and has nothing to import.
"""

import json
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, reduce
from itertools import accumulate
from operator import getitem, lshift, or_
from pathlib import Path
from typing import Any

Features = Mapping[str, float]
Tree = Any  # a leaf's value, or [feature, threshold, tree if no greater, tree if greater]

MOST_LEAVES = 16
LEAF_UNIT = 0.001  # of log-odds; whole numbers add up alike on every machine


class Forest:
    """Answers one yes-or-no question."""

    def __init__(self, trees: list[Tree]) -> None:
        self._leaves: list[int] = []  # the values of all trees' leaves, in the order of their bits
        self._tests: defaultdict[str, defaultdict[float, int]] = defaultdict(lambda: defaultdict(int))
        self._first_leaves = 0
        for tree in trees:
            self._first_leaves |= 1 << len(self._leaves)
            self._add(tree)
        self._thresholds = [sorted(tests) for tests in self._tests.values()]
        # For each feature, the leaves that are ruled out once it exceeds none, one, two... of its thresholds.
        self._ruled_out = [
            list(accumulate([tests[limit] for limit in sorted(tests)], or_, initial=0))
            for tests in self._tests.values()
        ]
        # The leaves that have each binary digit in their value. Counting those reached adds the values up.
        lowest = min(self._leaves)
        self._base = lowest * len(trees)
        width = (max(self._leaves) - lowest).bit_length()
        digits = "".join([f"{value - lowest:0{width}b}" for value in self._leaves])[::-1]
        self._with_digit = [int(digits[place::width], 2) for place in range(width)]
        self._places = range(width)

    def _add(self, tree: Tree) -> int:
        """Notes the leaves and tests of a tree or a part of one, and returns its leaves' bits."""
        if isinstance(tree, int):
            self._leaves.append(tree)
            return 1 << len(self._leaves) - 1
        feature, threshold, low, high = tree
        low_bits = self._add(low)
        self._tests[feature][threshold] |= low_bits
        return low_bits | self._add(high)

    def log_odds(self, features: Features) -> float:
        """Above 0, the answer is more likely yes."""
        exceeded = map(bisect_left, self._thresholds, map(features.__getitem__, self._tests))
        ruled_out: int = reduce(or_, filter(None, map(getitem, self._ruled_out, exceeded)), 0)
        reached = (ruled_out + self._first_leaves) & ~ruled_out
        counts = map(int.bit_count, map(reached.__and__, self._with_digit))
        total: int = sum(map(lshift, counts, self._places), self._base)
        return LEAF_UNIT * total


def doubt_of(log_odds: float) -> float:
    """The chance that the likelier answer is wrong."""
    return (1 - math.tanh(abs(log_odds) / 2)) / 2


def model_file(name: str) -> Path:
    return Path(__file__).with_name("models") / f"{name.replace(' ', '_')}.json"


@cache
def forest(name: str) -> Forest:
    return Forest(json.loads(model_file(name).read_bytes()))

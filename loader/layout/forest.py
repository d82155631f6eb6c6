"""Evaluates the boosted trees in `models/`, which `training/` fits.

All trees of a forest are evaluated at once, as in QuickScorer (Lucchese and others, 2015). Each leaf is one
bit of a long integer. A feature's value clears the leaves that it rules out, and each tree's first
remaining leaf is the one reached. This is as quick as numpy on a page's few rows, and has nothing to import.
"""

import json
import struct
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, reduce
from itertools import accumulate
from operator import and_, getitem
from pathlib import Path
from typing import Any

Features = Mapping[str, float]
Tree = Any  # a leaf's value, or [feature, threshold, tree if no greater, tree if greater]

MOST_LEAVES = 16
LEAF_UNIT = 0.001  # of log-odds; whole numbers add up alike on every machine


class Forest:
    """Answers one yes-or-no question."""

    def __init__(self, trees: list[Tree]) -> None:
        self._leaves: list[dict[int, int]] = []  # for each tree, its leaves' values by their bits
        self._ruled_out: defaultdict[str, defaultdict[float, int]] = defaultdict(lambda: defaultdict(int))
        for tree in trees:
            self._leaves.append({})
            self._add(tree)
        self._every_leaf = every_leaf = (1 << MOST_LEAVES * len(trees)) - 1
        self._first_leaves = every_leaf // ((1 << MOST_LEAVES) - 1)
        self._by_tree = struct.Struct(f"<{len(trees)}H")
        self._thresholds = [sorted(tests) for tests in self._ruled_out.values()]
        # For each feature, the leaves that remain once it exceeds none, one, two... of its thresholds.
        self._remaining = [
            list(accumulate([~tests[limit] for limit in sorted(tests)], and_, initial=every_leaf))
            for tests in self._ruled_out.values()
        ]

    def _add(self, tree: Tree) -> int:
        """Notes the leaves and tests of a part of the latest tree, and returns its leaves' bits."""
        leaves = self._leaves[-1]
        if isinstance(tree, int):
            bit = 1 << len(leaves)
            leaves[bit] = tree
            return bit
        feature, threshold, low, high = tree
        low_bits = self._add(low)
        self._ruled_out[feature][threshold] |= low_bits << MOST_LEAVES * (len(self._leaves) - 1)
        return low_bits | self._add(high)

    def log_odds(self, features: Features) -> float:
        """Above 0, the answer is more likely yes."""
        exceeded = map(bisect_left, self._thresholds, map(features.__getitem__, self._ruled_out))
        remaining: int = reduce(and_, map(getitem, self._remaining, exceeded), self._every_leaf)
        reached = remaining & ~(remaining - self._first_leaves)
        bits = self._by_tree.unpack(reached.to_bytes(self._by_tree.size, "little"))
        total: int = sum(map(getitem, self._leaves, bits))
        return LEAF_UNIT * total


def model_file(name: str) -> Path:
    return Path(__file__).with_name("models") / f"{name.replace(' ', '_')}.json"


@cache
def forest(name: str) -> Forest:
    return Forest(json.loads(model_file(name).read_bytes()))

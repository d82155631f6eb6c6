"""Aligns the formulas in Markdown with the true ones, and scores each pair."""

import json
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from eval import markdown
from eval.latex import flattened
from eval.structure_metrics import Share


class Pair(NamedTuple):
    kind: str
    true: str
    found: str
    similarity: float


def pairs(truth_json: str, found: str) -> list[Pair]:
    """Each true formula with its partner, in the alignment that has the greatest sum of similarities."""
    truth, candidates = json.loads(truth_json), markdown.formulas(found)
    flat = [flattened(latex) for latex in candidates]
    best: list[tuple[float, tuple[Pair, ...]]] = [(0.0, ())] * (len(flat) + 1)
    for formula in truth:
        kind, latex, tokens = formula["kind"], formula["latex"], flattened(formula["latex"])
        row = [(total, (*chosen, Pair(kind, latex, "", 0.0))) for total, chosen in best]
        for index, other in enumerate(flat):
            similarity = Levenshtein.normalized_similarity(tokens, other)
            total, chosen = best[index]
            matched = total + similarity, (*chosen, Pair(kind, latex, candidates[index], similarity))
            row[index + 1] = max(row[index + 1], row[index], matched, key=lambda option: option[0])
        best = row
    return list(best[-1][1])


def formulas(truth_json: str, found: str) -> dict[str, Share]:
    matched = pairs(truth_json, found)
    scores = {
        kind: [pair.similarity for pair in matched if pair.kind == kind] for kind in ("display", "inline")
    }
    shares = {kind: Share(sum(values), len(values)) for kind, values in scores.items()}
    return shares | {"exact": Share(sum(pair.similarity == 1 for pair in matched), len(matched))}

"""DP-Bench's metrics: NID for text and order, TEDS for tables, MHS for headings."""

import json
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from apted import APTED, Config
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from eval import markdown
from eval.running import cache_file, remember


class Node(NamedTuple):
    kind: str
    text: str = ""
    children: tuple["Node", ...] = ()

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


def dp_bench(truth: str, found: str, cache: Path | None = None) -> dict[str, float]:
    """The metrics that apply to this truth, and their mean."""
    truth, found = markdown.with_html_tables(truth), markdown.with_html_tables(found)
    scores = {"NID": fuzz.ratio(markdown.collapse(truth), markdown.collapse(found)) / 100}
    if (true_tables := _table_tree(truth)).children:
        scores["TEDS"] = _similarity(true_tables, _table_tree(found), cache, count_root=False)
    if markdown.HEADING.search(truth):
        scores["MHS"] = 0.0
        if markdown.HEADING.search(found):
            scores["MHS"] = _similarity(_heading_tree(truth), _heading_tree(found), cache, count_root=True)
    return {"overall": mean(scores.values())} | scores


def _table_tree(text: str) -> Node:
    def row_node(row: list[markdown.Cell]) -> Node:
        return Node("row", "", tuple(Node(f"cell {c.row_span}x{c.column_span}", c.text) for c in row))

    tables = (Node("table", "", tuple(map(row_node, table))) for table in markdown.tables(text))
    return Node("root", "", tuple(tables))


def _heading_tree(text: str) -> Node:
    def content(body: str) -> tuple[Node, ...]:
        return (Node("content", markdown.collapse(body)),) if body.strip() else ()

    preamble, *parts = markdown.HEADING.split(text)
    sections = zip(parts[1::3], parts[2::3], strict=True)
    headings = (Node("heading", markdown.collapse(title), content(body)) for title, body in sections)
    return Node("root", "", (*content(preamble), *headings))


class _Costs(Config):  # type: ignore[misc]
    valuecls = float

    def rename(self, one: Node, other: Node) -> float:
        return Levenshtein.normalized_distance(one.text, other.text) if one.kind == other.kind else 1.0


def _similarity(truth: Node, found: Node, cache: Path | None, *, count_root: bool) -> float:
    file = cache_file(cache, "tree edit distance", repr((truth, found))) if cache else None
    if file and file.exists():
        distance = json.loads(file.read_text())
    else:
        distance = 0 if truth == found else APTED(truth, found, _Costs()).compute_edit_distance()
        if file:
            remember(file, distance)
    return max(0.0, 1 - float(distance) / (max(truth.size(), found.size()) - (not count_root)))

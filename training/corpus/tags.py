"""Roles from the structure tree of a tagged PDF."""

import re
from collections.abc import Iterator
from typing import Any

import pymupdf

from training.corpus.truth import Block, Role

ROLES: dict[str, Role] = {
    "Title": "title",
    "P": "paragraph",
    "LI": "list_item",
    "Caption": "caption",
    "Note": "note",
    "Code": "code",
    "Formula": "formula",
    "TOCI": "contents",
    "TR": "table",
    "Figure": "figure",
    **{f"H{level}": "heading" for level in range(1, 7)},
}
# Tags that are blocks of their own even inside another block: a nested list, a footnote.
NESTED = {"L", "TOC", "Note"}
# Authors also tag whole paragraphs as headings, to borrow the numbering.
MAX_HEADING_WORDS = 30
FLAGS = pymupdf.TEXT_COLLECT_STRUCTURE | pymupdf.TEXT_MEDIABOX_CLIP

Node = dict[str, Any]


def read_tags(pdf: pymupdf.Document) -> list[Block]:
    """The tagged blocks of each page. One that runs over two pages is given as two."""
    return [
        block
        for number in range(len(pdf))
        for block in _blocks(pdf[number].get_text("dict", flags=FLAGS)["blocks"], number + 1)
    ]


def _blocks(nodes: list[Node], page: int) -> Iterator[Block]:
    for node in nodes:
        tag, children = node.get("std"), node.get("blocks", [])
        if tag not in ROLES:
            yield from _blocks(children, page)
            continue
        lines, nested = _split(children)
        words = " ".join("".join(span["text"] for span in line["spans"]) for line in lines).split()
        role = ROLES[tag]
        if role == "heading" and len(words) > MAX_HEADING_WORDS:
            role = "paragraph"
        if role == "paragraph" and re.search(r"\.{5} ?\d+$", " ".join(words)):
            role = "contents"
        if words:
            x0, y0, x1, y1 = zip(*(line["bbox"] for line in lines), strict=True)
            level = int(tag[1]) if role == "heading" else None
            yield Block(role, " ".join(words), level, page=page, box=(min(x0), min(y0), max(x1), max(y1)))
        yield from _blocks(nested, page)


def _split(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """A block's own lines, and the blocks nested in it."""
    lines: list[Node] = []
    nested: list[Node] = []
    for node in nodes:
        if node.get("std") in NESTED:
            nested.append(node)
            continue
        inner_lines, inner_nested = _split(node.get("blocks", []))
        lines += node.get("lines", []) + inner_lines
        nested += inner_nested
    return lines, nested

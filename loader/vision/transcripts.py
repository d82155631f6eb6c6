"""Turns the Markdown that a model wrote for a page into that page's elements."""

import re
from bisect import bisect
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rapidfuzz import fuzz

from pincite.loader.document import Document
from pincite.loader.model.elements import (
    Cell,
    Element,
    Heading,
    LineBox,
    ListBlock,
    ListItem,
    Row,
    Table,
    with_items,
)
from pincite.loader.model.frames import Frame, around, joined_text
from pincite.loader.model.geometry import Box
from pincite.loader.model.page_content import Span
from pincite.loader.model.paging import page_parts
from pincite.loader.model.report import TRANSCRIBED, PageReport

_OUTER_FENCE = re.compile(r"\s*```(?:markdown|md)\n(.*)\n```\s*", re.DOTALL)
_ALIKE = 70  # of 100, for OCR's words to be those of an element


def put_transcript(document: Document, report: PageReport, page_box: Box, markdown: str) -> None:
    """Puts the model's text, under a line that says so, in place of the page's. Its figures stay."""
    page = report.page
    words = document.printed[page].words() if page in document.printed else []
    fenced = _OUTER_FENCE.fullmatch(markdown)
    tree = SyntaxTreeNode(MarkdownIt("js-default").parse(fenced[1] if fenced else markdown))
    shared: dict[str, Any] = {"page": page, "bbox": page_box, "font": TRANSCRIBED}
    new = [Element(type="paragraph", text=f"[Page {TRANSCRIBED}]", **shared)]
    new += (_element(node, shared) for node in tree.children if _text(node))
    last_id = max((element.id for element in with_items(document.elements)), default=0)
    for number, element in enumerate(with_items(new), last_id + 1):
        element.id, element.bbox = number, _box(element.text, words, page_box)
        element.lines = [LineBox(page, element.bbox, 0, len(element.text))]
    kept = [part for one in document.elements for part in _without_page(one, page)]
    place = bisect([one.page for one in kept], page)
    document.elements = kept[:place] + new + kept[place:]
    report.unread = report.unsure = ""
    report.flags = [*(flag for flag in report.flags if flag != "unsure"), "transcribed"]


def _without_page(element: Element, page: int) -> list[Element]:
    parts = page_parts(element)
    others = [part for part in parts if part.page != page]
    is_figure = element.type == "image"
    return [element] if is_figure or len(others) == len(parts) else others


def _element(node: SyntaxTreeNode, shared: dict[str, Any]) -> Element:
    if node.type == "heading":
        return Heading(type="heading", text=_text(node), level=int(node.tag[1]), **shared)
    if node.type == "table":
        rows = [
            _row(number, row, shared) for number, row in enumerate(n for n in node.walk() if n.type == "tr")
        ]
        text = joined_text(rows, "\n")
        return Table(type="table", text=text, rows=rows, column_count=len(rows[0].cells), **shared)
    if node.type.endswith("_list"):
        items = [_item(part, shared) for part in node.walk() if part.type == "list_item"]
        return ListBlock(type="list", text=joined_text(items, "\n"), items=items, **shared)
    return Element(type="code" if node.tag == "code" else "paragraph", text=_text(node), **shared)


def _row(number: int, row: SyntaxTreeNode, shared: dict[str, Any]) -> Row:
    cells = [
        Cell(_text(cell), number, n, shared["bbox"], is_header=not number)
        for n, cell in enumerate(row.children)
    ]
    return Row(shared["page"], shared["bbox"], cells)


def _item(node: SyntaxTreeNode, shared: dict[str, Any]) -> ListItem:
    marker = node.info + node.markup
    texts = [_text(part) for part in node.children if not part.type.endswith("_list")]
    return ListItem(
        type="list item", text=" ".join([marker, *texts]), marker=marker, depth=node.level // 2, **shared
    )


def _text(node: SyntaxTreeNode) -> str:
    """Without emphasis, the targets of links and other marks."""
    if node.children:
        return (" " if node.children[0].block else "").join(map(_text, node.children))
    if node.type.endswith("break"):
        return " "
    return node.token.content.strip("\n") if node.token else ""


def _box(text: str, words: list[Span], page_box: Box) -> Box:
    """The box around the words of OCR that match the text, or else the page's."""
    read = joined_text(words)
    match = fuzz.partial_ratio_alignment(text, read, score_cutoff=_ALIKE)
    if not (match and read):
        return page_box
    ends = list(accumulate(len(word.text) + 1 for word in words))
    matched = words[bisect(ends, match.dest_start + 1) : bisect(ends, match.dest_end - 1) + 1]
    return Frame(0, *page_box[2:]).to_box(around(matched)) if matched else page_box

"""Turns finished blocks into the public elements."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from pincite.loader.elements import (
    FURNITURE,
    Caption,
    Element,
    Footnote,
    Heading,
    Image,
    LineBox,
    ListBlock,
    ListItem,
    Table,
)
from pincite.loader.geometry import union
from pincite.loader.layout.blocks import Block
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import CAPTION, LIST_MARKER
from pincite.loader.layout.roles import NOTE_MARKER
from pincite.loader.layout.text import SOFT_HYPHEN, join_lines

NUMBERING = {
    "arabic numbers": re.compile(r"\W?\d"),
    "roman numbers": re.compile(r"(?i)\W?i\W"),
    "english letters": re.compile(r"\W?[a-zA-Z]\W"),
}
_CAPTION_REACH = 6  # font sizes


def build_elements(blocks: list[Block]) -> list[Element]:
    is_used = _vocabulary(blocks)
    built = {block: _element(block, is_used) for block in blocks}
    elements = list(_with_lists(blocks, built))
    parts = (part for element in elements for part in [element, *getattr(element, "items", ())])
    for number, part in enumerate(parts, 1):
        part.id = number
    for _, group in groupby(blocks, key=lambda block: block.page):
        page = list(group)
        _link_captions(page, built)
    _link_footnotes(blocks, built)
    return elements


def _vocabulary(blocks: list[Block]) -> Callable[[str], bool]:
    @cache
    def words() -> set[str]:
        lines = [line.text for block in blocks for part in (block, *block.continued) for line in part.lines]
        whole = re.sub(r"-\n\S+", "-", "\n".join(lines))  # the halves of broken words prove nothing
        return {word.strip('.,;:()"“”') for word in set(whole.lower().split())}

    return lambda word: word in words()


def _element(block: Block, is_used: Callable[[str], bool]) -> Element:
    style = block.style
    if table := block.table:
        table.font, table.font_size, table.color = style.font, style.size, style.color
        texts = [" | ".join([cell.text for cell in row.cells]) for row in table.rows]
        table.text, starts = _stacked(texts)
        table.lines = [
            LineBox(r.page, r.bbox, s, s + len(t)) for r, s, t in zip(table.rows, starts, texts, strict=True)
        ]
        return table
    placed = [(part, line) for part in (block, *block.continued) for line in part.lines]
    if block.type == "code":
        text, starts = _stacked(_indented(placed))
    elif block.type in ("contents", "image", "formula"):
        text, starts = _stacked([line.text.replace(SOFT_HYPHEN, "") for _, line in placed])
    else:
        text, starts = join_lines([line.text for _, line in placed], is_used)
    lines = []
    for (part, line), start, end in zip(placed, starts, [*starts[1:], len(text)], strict=False):
        box = part.frame.to_box((line.x0, line.y0, line.x1, line.y1))
        lines.append(LineBox(part.frame.page, box, start, end - (end > start and text[end - 1] in " \n")))
    common: dict[str, Any] = {
        "type": block.type,
        "page": block.page,
        "bbox": block.frame.to_box(block.rect),
        "text": text.replace("\xa0", " "),
        "lines": lines,
        "font": style.font,
        "font_size": style.size,
        "color": style.color,
    }
    if block.continued:
        common["bbox"] = Element(**common).locations[0].bbox
        if all(part.page == block.page and part.y0 > block.y0 for part in block.continued):
            common["bbox"] = union(line.bbox for line in lines)
    match block.type:
        case "heading":
            return Heading(**common, level=block.level, run_in=block.run_in)
        case "caption":
            return Caption(**common)
        case "footnote":
            marker = NOTE_MARKER.match(text)
            return Footnote(**common, marker=unicodedata.normalize("NFKC", marker[0]) if marker else "")
        case "image":
            return Image(**common, alt=block.alt)
        case "list item":
            marker = LIST_MARKER.match(text)
            return ListItem(**common, marker=marker[0] if marker else "")
    return Element(**common)


def _stacked(texts: list[str]) -> tuple[str, list[int]]:
    starts, length = [], 0
    for text in texts:
        starts.append(length)
        length += len(text) + 1
    return "\n".join(texts), starts


def _indented(placed: list[tuple[Block, Line]]) -> list[str]:
    """Lines of code, with the indents and blank lines that their positions show."""
    margin = min(line.x0 - part.left for part, line in placed)
    longest = max((line for _, line in placed), key=lambda line: len(line.text))
    pitch = (longest.x1 - longest.x0) / len(longest.text) or 1
    texts = []
    for index, (part, line) in enumerate(placed):
        is_apart = index and line is part.lines[0] and line.y0 - placed[index - 1][1].y1 > line.size
        texts.append(
            "\n" * bool(is_apart) + " " * min(round((line.x0 - part.left - margin) / pitch), 80) + line.text
        )
    return texts


def _with_lists(blocks: list[Block], built: dict[Block, Element]) -> Iterator[Element]:
    """Gathers list items into lists. A list runs on past a page's footnotes and furniture."""
    items: list[Block] = []
    passed: list[Element] = []
    for block in [*blocks, None]:
        if block and block.type == "list item":
            items.append(block)
        elif block and items and (block.type in FURNITURE or block.type == "footnote"):
            passed.append(built[block])
        else:
            if items:
                yield _list(items, built)
            yield from passed
            items, passed = [], []
            if block:
                yield built[block]


def _list(blocks: list[Block], built: dict[Block, Element]) -> ListBlock:
    items = [item for block in blocks if isinstance(item := built[block], ListItem)]
    indents: list[float] = []
    shift = 0.0
    for index, (block, item) in enumerate(zip(blocks, items, strict=True)):
        before = blocks[max(index - 1, 0)]
        if abs(block.x0 - before.x0) > 8 * block.style.size or (
            block.page != before.page and block.left != before.left
        ):
            # In another column, it goes on at the depth where its kind of marker last stood.
            twin = next(
                (n for n in range(index - 1, max(index - 20, -1), -1) if _kind(items[n]) == _kind(item)),
                index - 1,
            )
            shift = block.x0 - indents[min(items[twin].depth, len(indents) - 1)]
        x = block.lines[0].x0 - shift
        while indents and x < indents[-1] - 0.7 * block.style.size:
            indents.pop()
        if not indents or x > indents[-1] + 0.7 * block.style.size:
            indents.append(x)
        depth = max(block.level - blocks[0].level, 0) if block.tagged and block.level else len(indents) - 1
        item.depth = min(depth, items[index - 1].depth + 1) if index else 0
    text, starts = _stacked(["  " * item.depth + item.text for item in items])
    lines = [
        LineBox(line.page, line.bbox, line.start + offset, line.end + offset)
        for item, start in zip(items, starts, strict=True)
        for offset in [start + 2 * item.depth]
        for line in item.lines
    ]
    first = items[0]
    whole = ListBlock(
        type="list",
        page=first.page,
        bbox=union(line.bbox for line in lines if line.page == first.page),
        text=text,
        lines=lines,
        font=first.font,
        font_size=first.font_size,
        color=first.color,
        items=items,
        numbering=_kind(first) if _kind(first) in NUMBERING else "unordered",
    )
    whole.bbox = whole.locations[0].bbox
    return whole


def _kind(item: ListItem) -> str:
    return next((name for name, pattern in NUMBERING.items() if pattern.match(item.marker)), item.marker)


def _link_captions(page: list[Block], built: dict[Block, Element]) -> None:
    for block in page:
        caption = built[block]
        if not isinstance(caption, Caption):
            continue
        label = CAPTION.match(block.text)
        wanted = "table" if label and label[1] else "image"
        distances = {
            other: max(other.y0 - block.y1, block.y0 - other.y1, other.x0 - block.x1, block.x0 - other.x1)
            for other in page
            if other.type in ("table", "image") and not getattr(built[other], "caption", "")
        }
        near = [
            other for other, distance in distances.items() if distance < _CAPTION_REACH * block.style.size
        ]
        if near:
            subject = built[min(near, key=lambda other: (other.type != wanted, distances[other]))]
            caption.linked_id = subject.id
            if isinstance(subject, Table):
                subject.caption = caption.text


def _link_footnotes(blocks: list[Block], built: dict[Block, Element]) -> None:
    carriers = {
        (part.page, marker.strip()): built[block].id
        for block in blocks
        if block.type != "footnote"
        for part in (block, *block.continued)
        for line in part.lines
        for note in line.notes
        for marker in note.split(",")
    }
    for note in built.values():
        if isinstance(note, Footnote):
            note.linked_id = carriers.get((note.page, note.marker))

"""Gathers list items into lists, and nests them."""

import re
from collections.abc import Iterator

from pincite.loader.layout.blocks import Block
from pincite.loader.model.elements import FURNITURE, Element, LineBox, ListBlock, ListItem
from pincite.loader.model.geometry import union
from pincite.loader.text.cleaning import stack_lines

_NUMBERING = {
    "arabic numbers": re.compile(r"\W?\d"),
    "roman numbers": re.compile(r"(?i)\W?i\W"),
    "english letters": re.compile(r"\W?[a-zA-Z]\W"),
}


def numbering_of(marker: str, otherwise: str = "unordered") -> str:
    return next((name for name, pattern in _NUMBERING.items() if pattern.match(marker)), otherwise)


def with_lists(blocks: list[Block], built: dict[Block, Element]) -> Iterator[Element]:
    """The elements in order. A list runs on past a page's footnotes and furniture."""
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
    text, starts = stack_lines(["  " * item.depth + item.text for item in items])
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
        formulas=[formula for item in items for formula in item.formulas],
        items=items,
        numbering=numbering_of(first.marker),
    )
    whole.bbox = whole.locations[0].bbox
    return whole


def _kind(item: ListItem) -> str:
    return numbering_of(item.marker, otherwise=item.marker)

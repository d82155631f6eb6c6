"""Gathers list items into lists, and nests them."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby

from pincite.loader.layout.blocks import Block
from pincite.loader.model.elements import FURNITURE, Element, ListBlock, ListItem
from pincite.loader.model.geometry import union
from pincite.loader.text.stacking import stack_items

_WITHIN_LISTS = FURNITURE | {"list item", "footnote"}
_SAME_INDENT = 0.7  # font sizes
_WIDEST_INDENT = 8
_NUMBERING = {
    "arabic numbers": re.compile(r"\W?\d"),
    "roman numbers": re.compile(r"(?i)\W?i\W"),
    "english letters": re.compile(r"\W?[a-zA-Z]\W"),
}


def list_style(marker: str, otherwise: str = "unordered") -> str:
    return next((name for name, pattern in _NUMBERING.items() if pattern.match(marker)), otherwise)


def with_lists(blocks: list[Block], built: dict[Block, Element]) -> Iterator[Element]:
    """The elements in order. A list runs on past a page's footnotes and furniture."""
    for _, group in groupby(blocks, key=lambda block: block.type in _WITHIN_LISTS):
        run = list(group)
        items = {block: item for block in run if isinstance(item := built[block], ListItem)}
        first = next(iter(items), None)
        for block in run:
            if block is first:
                _set_depths(items)
                yield _list(list(items.values()))
            elif block not in items:
                yield built[block]


def _set_depths(items: dict[Block, ListItem]) -> None:
    """By the tags, or else by the indents."""
    first = before = next(iter(items))
    indents: list[float] = []
    depths: dict[str, int] = {}  # where each kind of marker last stood
    shift, depth = 0.0, -1
    for block, item in items.items():
        size, kind = block.style.size, list_style(item.marker, otherwise=item.marker)
        if abs(block.x0 - before.x0) > _WIDEST_INDENT * size or (
            block.page != before.page and block.left != before.left
        ):
            shift = (
                block.x0 - indents[min(depths.get(kind, depth), len(indents) - 1)]
            )  # it is in another column
        x = block.lines[0].x0 - shift
        del indents[bisect(indents, x + _SAME_INDENT * size) :]
        if not indents or x > indents[-1] + _SAME_INDENT * size:
            indents.append(x)
        shown = max(block.level - first.level, 0) if block.tagged and block.level else len(indents) - 1
        item.depth = depths[kind] = depth = min(shown, depth + 1)
        before = block


def _list(items: list[ListItem]) -> ListBlock:
    text, lines = stack_items(items)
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
        numbering=list_style(first.marker),
    )
    whole.bbox = whole.locations[0].bbox
    return whole

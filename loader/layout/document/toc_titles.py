"""The titles that a document lists itself, in its bookmarks and on its contents pages."""

import re
from dataclasses import dataclass

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.patterns import NAMED_SECTION, SECTION_NUMBER
from pincite.loader.model.records import Bookmark

_LEADER_AND_PAGE = re.compile(r"[ .·…_]+(?:\d{1,3}|[ivx]{1,5})$")
_INDENT = 4.0  # points
_MOST_INDENTS = 4


@dataclass(slots=True)
class Listed:
    """Levels by title key. A level of 0 means that the title is listed, but not how deep."""

    bookmarks: dict[tuple[int, str], int]
    contents: dict[str, int]

    def evidence(self, block: Block) -> float:
        """Points for being a heading."""
        if not (self.bookmarks or self.contents):
            return 0
        key = _key(block.text)
        return 4 if (block.page, key) in self.bookmarks else 2 if key in self.contents and len(key) > 3 else 0

    def level(self, block: Block) -> int:
        key = _key(block.text)
        return self.bookmarks.get((block.page, key), 0) if self.bookmarks else self.contents.get(key, 0)


def listed_titles(outline: list[Bookmark], pages: list[list[Block]]) -> Listed:
    is_flat = len({mark.level for mark in outline}) < 2
    bookmarks = {(m.page, _key(m.title)): 0 if is_flat else m.level for m in reversed(outline) if m.page}
    entries = [
        (line.x0, line.text[: number.start()])
        for page in pages
        for block in page
        if block.type == "contents"
        for line in block.lines
        if (number := _LEADER_AND_PAGE.search(line.text))
    ]
    indents: list[float] = []
    for x in sorted(x for x, _ in entries):
        if not indents or x > indents[-1] + _INDENT:
            indents.append(x)
    contents: dict[str, int] = {}
    for x, title in entries:
        level = sum(indent <= x for indent in indents) if 1 < len(indents) <= _MOST_INDENTS else 0
        # A number says more than an indent, and a title listed at two depths says nothing.
        is_clear = contents.get(_key(title), level) == level and not (
            SECTION_NUMBER.match(title) or NAMED_SECTION.match(title)
        )
        contents[_key(title)] = level if is_clear else 0
    return Listed(bookmarks, contents)


def _key(text: str) -> str:
    number = SECTION_NUMBER.match(text)
    return "".join(filter(str.isalnum, text[number.end() if number else 0 :].casefold()))

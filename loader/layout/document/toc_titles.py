"""The titles that a document lists itself, in its bookmarks and on its contents pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import numbering_of
from pincite.loader.layout.document.styles import is_prose
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import LEADER, ends_in_page_number
from pincite.loader.model.frames import joined_text
from pincite.loader.model.records import Bookmark

_LETTER = re.compile(r"[^\W\d]")
_NO_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_FEWEST_ENTRIES = 3
_LEAST_RISING = 0.7  # of the steps from one entry's page number to the next
_INDENT = 4.0  # points
_MOST_INDENTS = 4


class TocEntry(NamedTuple):
    """A title that is followed by what may be its page number."""

    block: Block
    line: Line  # its last
    x0: float
    title: str
    number: str


@dataclass(slots=True)
class Listed:
    """Levels by title key. A level of 0 means that the title is listed, but not how deep."""

    bookmarks: dict[tuple[int, str], int]
    contents: dict[str, int]

    def bookmark_level(self, block: Block) -> int:
        titles = [part.text for part in (block, *block.continued)]
        keys = map(title_key, [" ".join(titles), *reversed(titles)]) if self.bookmarks else ()
        return next(filter(None, (self.bookmarks.get((block.page, key)) for key in keys)), 0)

    def indent(self, block: Block) -> int:
        return self.contents.get(title_key(block.text), 0)


def title_key(text: str) -> str:
    """What a heading shares with its listing, which may lack its number or differ in case."""
    number = numbering_of(text)
    return _NO_LETTER_OR_DIGIT.sub("", (text[number.end :] or text if number else text).casefold())


def toc_entries(page: list[Block]) -> list[TocEntry]:
    """The page's entries if it may hold a table of contents: there are several, and their numbers rise."""
    entries = [entry for block in page if block.type != "image" for entry in _entries_in(block)]
    is_led = any(LEADER.search(entry.line.text) for entry in entries)
    is_enough = is_led or len(entries) >= _FEWEST_ENTRIES
    return entries if is_enough and _rising_share(entries) >= _LEAST_RISING else []


def _entries_in(block: Block) -> Iterator[TocEntry]:
    start = 0
    for index, line in enumerate(block.lines):
        if (number := ends_in_page_number(line.text)) and _LETTER.search(line.text[-150 : -len(number)]):
            lines = block.lines[max(start, index - 2) : index + 1]
            title = joined_text(lines)[: -len(number)].rstrip(" .·…_")
            yield TocEntry(block, line, lines[0].x0, title, number)
            start = index + 1


def _rising_share(entries: list[TocEntry]) -> float:
    numbers = [int(entry.number) for entry in entries if entry.number.isdecimal()]
    return (1 + sum(low <= high for low, high in pairwise(numbers))) / max(len(numbers), 1)


def contents_features(page: list[Block], entries: list[TocEntry]) -> dict[Block, dict[str, float]]:
    """The blocks among and beside the page's entries, other than running text, with their features."""
    if not entries:
        return {}
    first, last = page.index(entries[0].block), page.index(entries[-1].block)
    right = sorted(entry.line.x1 for entry in entries)[len(entries) * 3 // 4]
    ends = {entry.line for entry in entries}
    shared = {
        "entries": len(entries),
        "share of entries": len(entries) / sum(len(block.lines) for block in page[first : last + 1]),
        "share rising": _rising_share(entries),
        "share led": sum(LEADER.search(line.text) is not None for line in ends) / len(ends),
        "share flush": sum(abs(right - line.x1) < line.size for line in ends) / len(ends),
    }
    found = {}
    for index in range(max(first - 2, 0), min(last + 3, len(page))):
        block = page[index]
        if block.lines and not (is_prose(block) and ends.isdisjoint(block.lines)):
            found[block] = shared | {
                "own entries": sum(line in ends for line in block.lines) / len(block.lines),
                "is flush": abs(right - block.x1) < block.style.size,
                "numbered": numbering_of(block.text) is not None,
                "is led": LEADER.search(block.text) is not None,
                "after the first entry": min(index - first, 3),
                "before the last entry": min(last - index, 3),
                "entries around": sum(
                    line in ends for b in page[max(index - 2, 0) : index + 3] for line in b.lines
                ),
            }
    return found


def listed_titles(outline: list[Bookmark], entries: list[TocEntry]) -> Listed:
    entries = [entry for entry in entries if entry.block.type == "contents"]
    is_flat = len({mark.level for mark in outline}) < 2
    bookmarks = {(m.page, title_key(m.title)): 0 if is_flat else m.level for m in reversed(outline) if m.page}
    indents: list[float] = []
    for x in sorted(entry.x0 - entry.block.left for entry in entries):
        if not indents or x > indents[-1] + _INDENT:
            indents.append(x)
    contents: dict[str, int] = {}
    for entry in entries:
        x, key = entry.x0 - entry.block.left, title_key(entry.title)
        level = sum(indent <= x for indent in indents) if 1 < len(indents) <= _MOST_INDENTS else 0
        # A number says more than an indent, and a title listed at two depths says nothing.
        is_clear = contents.get(key, level) == level and not numbering_of(entry.title)
        contents[key] = level if is_clear else 0
    return Listed(bookmarks, contents)

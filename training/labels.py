"""Finds, for each line that the loader reads, the block of the truth that it is part of."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.furniture import depth_of
from pincite.loader.layout.lines import Line
from pincite.loader.layout.patterns import PAGE_NUMBER
from pincite.loader.model.frames import around
from training.corpus import truth
from training.corpus.truth import letters

_LONG = 25  # letters; a text this long is seldom printed twice
_SHORT = 4  # letters; a shorter text is found everywhere
_NEAR = 300  # letters
_MOST_PLACES = 200
_HEADING_NUMBER = re.compile(r"[a-z]?\d*|[ivx]+")
_DIGITS = re.compile(r"\d")
_PAGE_WORDS = re.compile(r"(?:page|seite|pagina|of|von|de|sur|di|van|[ivx]+)*")


class Label(NamedTuple):
    """Lines of one block share a `place`. Where the block is not known, there is none."""

    role: truth.Role
    place: int | None
    run_in: bool = False


Labels = dict[Line, Label]


def labels_by_box(pages: list[list[Block]], blocks: list[truth.Block]) -> Labels:
    """For truth that has boxes: the smallest one around each line's centre."""
    found = {}
    for page in filter(None, pages):
        boxes = [(block.box, n) for n, block in enumerate(blocks) if block.box and block.page == page[0].page]
        boxes.sort(key=lambda entry: (entry[0][2] - entry[0][0]) * (entry[0][3] - entry[0][1]))
        for block in page:
            for line in block.lines:
                x0, y0, x1, y1 = block.frame.leave(around([line]))
                x, y = (x0 + x1) / 2, (y0 + y1) / 2
                for (left, top, right, bottom), place in boxes:
                    if left <= x <= right and top <= y <= bottom:
                        found[line] = Label(blocks[place].role, place)
                        break
    return found


def labels_by_bookmark(pages: list[list[Block]], blocks: list[truth.Block]) -> Labels:
    """For truth that has only headings: the most prominent lines with each title. The rest count as text."""
    lines = {page[0].page: [line for block in page for line in block.lines] for page in pages if page}
    found = {line: Label("paragraph", None) for own in lines.values() for line in own}
    for place, mark in enumerate(blocks):
        if printed := list(_lines_with(letters(mark.text), lines.get(mark.page or 0, []))):
            best = max(printed, key=lambda own: (own[0].size, own[0].style.bold, own[0].y0))
            found |= dict.fromkeys(best, Label("heading", place))
    return found


def _lines_with(title: str, lines: list[Line]) -> Iterator[list[Line]]:
    """Each run of lines that has the title, and at most a number before it."""
    keys = [letters(line.text) for line in lines]
    for start, first in enumerate(keys):
        for count, text in enumerate(accumulate(keys[start : start + 4]), 1):
            number = text.removesuffix(title)
            if number != text and len(number) < len(first) and _HEADING_NUMBER.fullmatch(number):
                yield lines[start : start + count]
                break


def labels_by_text(pages: list[list[Block]], blocks: list[truth.Block]) -> Labels:
    """For truth that has all the text. Long lines take their places first, and possible furniture last."""
    text = _Text(blocks)
    furniture = {_DIGITS.sub("", letters(block.text)) for block in blocks if block.role == "furniture"}
    placed = [(block, line) for page in pages for block in page for line in block.lines]
    keys = [letters(line.text) for _, line in placed]
    at_edge = {
        index
        for index, (block, line) in enumerate(placed)
        if _is_at_edge(block, line)
        and (_is_made_of(keys[index], furniture) or PAGE_NUMBER.fullmatch(line.text))
    }
    spans: dict[int, tuple[int, int]] = {}
    for shortest in (_LONG, 1):
        cursor = 0
        for index, key in enumerate(keys):
            if (
                index not in spans
                and index not in at_edge
                and len(key) >= shortest
                and (span := text.claim(key, cursor))
            ):
                spans[index] = span
            cursor = spans[index][1] if index in spans else cursor
    cursors = list(accumulate(range(len(keys)), lambda at, n: spans[n][1] if n in spans else at, initial=0))
    found = {}
    for index in sorted(at_edge, key=lambda n: (-placed[n][1].size, -depth_of(placed[n][0]))):
        if span := text.claim(keys[index], cursors[index], strictly=True):
            spans[index] = span
        else:
            found[placed[index][1]] = Label("furniture", None)
    for index, (_, line) in enumerate(placed):
        if index in spans:
            found[line] = text.label(*spans[index])
        elif index not in at_edge and (label := text.formula_near(cursors[index])):
            found[line] = label
    return found


def _is_at_edge(block: Block, line: Line) -> bool:
    width, height = block.frame.width, block.frame.height
    is_aside = min(line.x1, width - line.x0) < 0.2 * width
    return is_aside or min(line.y1, height - line.y0) < 0.25 * height or block.type == "watermark"


def _is_made_of(key: str, furniture: set[str]) -> bool:
    rest = _DIGITS.sub("", key)
    if len(rest) > 3 and any(rest in part for part in furniture):
        return True
    for part in sorted(furniture, key=lambda part: (-len(part), part)):
        rest = rest.replace(part, "")
    return bool(key) and _PAGE_WORDS.fullmatch(rest) is not None


class _Text:
    """The truth's letters and digits, each of which one line may claim."""

    def __init__(self, blocks: list[truth.Block]) -> None:
        self._blocks = [block for block in blocks if block.role != "furniture"]
        parts = [letters(block.text) for block in self._blocks]
        self._text = "".join(parts)
        self._starts = list(accumulate(map(len, parts), initial=0))
        self._edges = set(self._starts)  # of blocks and of claims
        self._claimed = bytearray(len(self._text))

    def claim(self, key: str, cursor: int, *, strictly: bool = False) -> tuple[int, int] | None:
        """The free place with this text that best fills a gap near the cursor."""

        def misfit(start: int) -> tuple[int, int]:
            loose_ends = sum(end not in self._edges for end in (start, start + len(key)))
            return loose_ends if len(key) < _LONG else 0, abs(start - cursor)

        start = min(self._free_places(key, cursor), key=misfit, default=None) if key else None
        if (
            start is None and len(key) > _LONG and not strictly
        ):  # a marker or a formula is spelled differently
            return self.claim(key[4:24], cursor) or self.claim(key[-20:], cursor)
        if start is None or (strictly and any(end not in self._edges for end in (start, start + len(key)))):
            return None
        if len(key) < _SHORT and misfit(start)[0] and misfit(start)[1] > 40:
            return None
        self._claimed[start : start + len(key)] = b"\1" * len(key)
        self._edges |= {start, start + len(key)}
        return start, start + len(key)

    def _free_places(self, key: str, cursor: int) -> Iterator[int]:
        start = max(cursor - _NEAR, 0) - 1 if len(key) < _SHORT else -1
        for _ in range(_MOST_PLACES):
            if (start := self._text.find(key, start + 1)) < 0:
                return
            if 1 not in self._claimed[start : start + len(key)]:
                yield start

    def label(self, start: int, end: int) -> Label:
        """A run-in heading's line counts as the first of its paragraph."""
        place = bisect_right(self._starts, start) - 1
        block = self._blocks[place]
        if block.role == "heading" and end > self._starts[place + 1] and place + 1 < len(self._blocks):
            return Label("paragraph", place + 1, run_in=True)
        return Label(block.role, place)

    def formula_near(self, cursor: int) -> Label | None:
        """Formulas are printed in pieces that their text does not match."""
        for at in (cursor, cursor - 1):
            place = bisect_right(self._starts, at) - 1
            if 0 <= place < len(self._blocks) and self._blocks[place].role == "formula":
                return Label("formula", place)
        return None

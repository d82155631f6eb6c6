"""Blocks cut into counted pieces, small enough to pack."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pincite.chunking.blocks import Block, Boundary

# A sentence ends before a space and no small letter, unless on an initial or a short title ("J.", "Dr.").
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z].)(?<!\b[A-Z][a-z].)[\"'”’)\]]*(?= +[^a-z ])|[。！？؟।]+[」』”）]*|\n"
)
_CELL_END = re.compile(r" \|(?= )|" + _SENTENCE_END.pattern)
_LINE_END = re.compile(r"\n")
_CHARACTERS_PER_TOKEN = 4


@dataclass(slots=True)
class Piece:
    """`block.text[start:end]`, in the section at `path`."""

    block: Block
    start: int
    end: int
    tokens: int
    before: Boundary
    path: tuple[str, ...]


def cut(
    block: Block, path: tuple[str, ...], count: Callable[[str], int], largest: int, grain: int
) -> list[Piece]:
    """The block whole, or as sentences, or as runs of words, none over `largest` tokens.

    Prose is cut down to `grain` tokens, which is what an overlap can be made of.
    """
    text = block.text
    limit = largest if block.row else grain
    # Text that looks too long is not counted whole, so most text is counted just once.
    if len(text) <= limit * _CHARACTERS_PER_TOKEN and (tokens := count(text)) <= limit:
        return [Piece(block, 0, len(text), tokens, block.before, path)]
    pieces = []
    ends = _CELL_END if block.row else _LINE_END if block.element.type == "code" else _SENTENCE_END
    for start, end in _spans(text, ends):
        before = Boundary.CELL if block.row else Boundary.SENTENCE
        for first, last, tokens in _runs(text, start, end, count, limit):
            pieces.append(Piece(block, first, last, tokens, before, path))
            before = Boundary.WORD
    pieces[0].before = block.before
    return pieces


def _spans(text: str, ends: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for end in (*(match.end() for match in ends.finditer(text)), len(text)):
        if text[start:end].strip():
            yield start, end
            start = end


def _runs(
    text: str, start: int, end: int, count: Callable[[str], int], limit: int
) -> Iterator[tuple[int, int, int]]:
    """The span with its tokens, or else its parts of about a quarter of the limit each."""
    tokens = count(text[start:end])
    if tokens <= limit or end - start == 1:
        yield start, end, tokens
        return
    step = max(1, (end - start) * limit // (4 * tokens))
    one_word = text.find(" ", start + 1, end) < 0
    first = start
    while first < end:
        last = min(first + step, end)
        if one_word:
            while last < end - 1 and _joins_previous(text, last):
                last += 1
        elif (space := text.find(" ", last, end)) >= 0:
            last = space
        else:
            last = end if first > start else text.rfind(" ", start + 1, end)
        yield from _runs(text, first, last, count, limit)
        first = last


def _joins_previous(text: str, index: int) -> bool:
    return unicodedata.category(text[index])[0] == "M" or "\u200d" in text[index - 1 : index + 1]

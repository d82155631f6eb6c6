"""Blocks cut into counted pieces, small enough to pack, and pieces joined again."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pincite.chunking.blocks import Block, Boundary, Section
from pincite.loader.model.elements import HeadingPath

# A sentence ends before a space and no small letter, unless on an initial or a short title ("J.", "Dr.").
_AFTER_STOP = r"""(?<=[.!?])(?<!\b[A-Z].)(?<!\b[A-Z][a-z].)["'”’)\]]*(?= +[^a-z ])|(?<![.!?|])[」』”）]*"""
_SENTENCE_END = re.compile(rf"[.!?。！？؟।\n](?:{_AFTER_STOP})")
_CELL_END = re.compile(rf"[.!?。！？؟।|](?:{_AFTER_STOP}|(?<= \|)(?= ))")
_LINE_END = re.compile(r"\n")
_CHARACTERS_PER_TOKEN = 5


@dataclass(slots=True)
class Piece:
    """`block.text[start:end]`, in the section at `path`."""

    block: Block
    start: int
    end: int
    tokens: int = 0
    before: Boundary = Boundary.BOUND
    path: HeadingPath = ()


def cut(
    section: Section, count: Callable[[str], int], largest: int, paragraph: int, grain: int
) -> list[Piece]:
    """Each block whole, or else as sentences or cells, or else as runs of words.

    A row of `largest` tokens stays whole, as does other text of `paragraph` tokens with the heading that it
    is bound to. A sentence over `grain` tokens is cut into words.
    """
    pieces: list[Piece] = []
    for block in section.blocks:
        text, limit = block.text, largest if block.row else paragraph
        if block.before is Boundary.BOUND and pieces and not block.row:
            limit -= pieces[-1].tokens
        # Text that looks too long is not counted whole, so most text is counted just once.
        if len(text) <= limit * _CHARACTERS_PER_TOKEN and (tokens := count(text)) <= limit:
            pieces.append(Piece(block, 0, len(text), tokens, block.before, section.path))
            continue
        before = block.before
        for start, end in _sentences(block):
            for first, last, tokens in _runs(text, start, end, count, largest if block.row else grain):
                pieces.append(Piece(block, first, last, tokens, before, section.path))
                before = Boundary.WORD
            before = Boundary.CELL if block.row else Boundary.SENTENCE
    return pieces


def rejoin(pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces of each block as one, without the spaces at a cut."""
    joined = []
    start = pieces[0].start if pieces else 0
    for piece in pieces:
        block, end = piece.block, piece.end
        if not piece.start:
            start = 0
        if end < len(block.text) and piece is not pieces[-1]:
            continue
        if start or end < len(block.text):
            text = block.text[start:end]
            end = start + len(text.rstrip(" \n"))
            start += len(text) - len(text.lstrip("\n" if block.element.type == "code" else " \n"))
        if start < end:
            joined.append(piece if (start, end) == (piece.start, piece.end) else Piece(block, start, end))
    return joined


def text_of(joined: Sequence[Piece]) -> str:
    """A line for each row or item, and a blank line between elements."""
    parts: list[str] = []
    element = None
    for piece in joined:
        block = piece.block
        parts += "\n" if block.element is element else "\n\n", block.text[piece.start : piece.end]
        element = block.element
    return "".join(parts[1:])


def _sentences(block: Block) -> Iterator[tuple[int, int]]:
    text = block.text
    ends = _CELL_END if block.row else _LINE_END if block.element.type == "code" else _SENTENCE_END
    start, last = 0, len(text.rstrip())
    for match in ends.finditer(text):
        if (end := match.end()) < last and not text[start:end].isspace():
            yield start, end
            start = end
    yield start, len(text)


def _runs(
    text: str, start: int, end: int, count: Callable[[str], int], limit: int
) -> list[tuple[int, int, int]]:
    """The span with its tokens, or else its parts of about a quarter of the limit each."""
    tokens = count(text[start:end])
    if tokens <= limit or end - start == 1:
        return [(start, end, tokens)]
    step = max(1, (end - start) * limit // (4 * tokens))
    one_word = text.find(" ", start + 1, end) < 0
    runs = []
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
        runs += _runs(text, first, last, count, limit)
        first = last
    return runs


def _joins_previous(text: str, index: int) -> bool:
    return unicodedata.category(text[index])[0] == "M" or "\u200d" in text[index - 1 : index + 1]

"""Cuts segments into counted pieces that are small enough to pack, and joins pieces again."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from pincite.chunking.parameters import LONGEST_QUESTION, USUAL_CHARACTERS_A_TOKEN, WORD_RUN_DIVISOR
from pincite.chunking.segments import Boundary, Section, Segment
from pincite.loader.model.elements import HeadingPath
from pincite.loader.model.formulas import formula_ranges
from pincite.loader.query.passages import PassageType
from pincite.loader.text.sentences import SENTENCE_BREAK, SENTENCE_OR_CELL_BREAK, sentence_ranges

Ranges = list[tuple[int, int]]

_LINE_END = re.compile(r"\n")
_QUESTION = re.compile(r"(?:Q|Question|Frage) ?\d{0,3}[:.)] (?:(?!\bA[:.] ).)*|.*[?？]")


@dataclass(slots=True)
class Piece:
    """`segment.text[start:end]`, in the section at `path`."""

    segment: Segment
    start: int
    end: int
    tokens: int = 0
    before: Boundary = Boundary.KEEP_TOGETHER
    path: HeadingPath = ()


class PieceLimits(NamedTuple):
    """The most tokens that each kind of text may have and stay one piece."""

    row: int
    paragraph: int  # together with the heading or caption that it must stay with
    sentence: int


def cut(section: Section, count: Callable[[str], int], limits: PieceLimits) -> list[Piece]:
    """The section's segments as pieces: each whole, or else as sentences or cells, or else as runs of words.

    `count` gives the tokens of a text.
    """
    pieces: list[Piece] = []
    for segment in section.segments:
        text, limit = segment.text, limits.row if segment.row else limits.paragraph
        before = _unless_answer(segment.before, pieces, text)
        if before is Boundary.KEEP_TOGETHER and pieces and not segment.row:
            limit -= pieces[-1].tokens
        # Text that looks too long is not counted whole, so most text is counted just once.
        may_fit = len(text) <= limit * USUAL_CHARACTERS_A_TOKEN and not segment.has_note
        if may_fit and (tokens := count(text)) <= limit:
            pieces.append(Piece(segment, 0, len(text), tokens, before, section.path))
            continue
        limit = limits.row if segment.row else limits.sentence
        formulas = [(start, end) for start, end, _ in formula_ranges(text, segment.formulas)]
        for start, end in _sentences(segment, formulas):
            own = formulas and formulas[bisect_left(formulas, (start, 0)) : bisect_left(formulas, (end, 0))]
            for first, last, tokens in _runs(text, start, end, own, count, limit, limits.row):
                pieces.append(Piece(segment, first, last, tokens, before, section.path))
                before = Boundary.WORD
            before = Boundary.CELL if segment.row else _unless_answer(Boundary.SENTENCE, pieces, "")
    return pieces


def _unless_answer(before: Boundary, pieces: list[Piece], text: str) -> Boundary:
    """The boundary between the last piece and the text, which is none between a question and its answer."""
    last = pieces[-1] if pieces else None
    is_asked = last and not last.segment.row and _is_question(last.segment.text[last.start : last.end])
    return Boundary.KEEP_TOGETHER if is_asked and not _is_question(text) else before


def _is_question(text: str) -> bool:
    return len(text) < LONGEST_QUESTION and _QUESTION.fullmatch(text.strip()) is not None


def rejoin(pieces: Sequence[Piece]) -> list[Piece]:
    """Merges consecutive pieces into one for each segment, without the white space at a cut."""
    joined = []
    for segment, group in groupby(pieces, lambda piece: piece.segment):
        own = list(group)
        start, end = own[0].start, own[-1].end
        if (text := segment.text[start:end]) != segment.text:
            end = start + len(text.rstrip(" \n"))
            start += len(text) - len(text.lstrip("\n" if segment.element.type == "code" else " \n"))
        if start < end:
            joined.append(Piece(segment, start, end))
    return joined


def text_of(joined: Sequence[Piece]) -> str:
    """The text of rejoined pieces: a line for each row or item, and a blank line between elements."""
    parts: list[str] = []
    element = None
    for piece in joined:
        segment = piece.segment
        parts += "\n" if segment.element is element else "\n\n", segment.text[piece.start : piece.end]
        element = segment.element
    return "".join(parts[1:])


def line_types(joined: Sequence[Piece]) -> list[PassageType]:
    """What each line of `text_of` is. A blank one has the type of what follows it."""
    types: list[PassageType] = []
    element = None
    for piece in joined:
        segment = piece.segment
        breaks = segment.text.count("\n", piece.start, piece.end)
        types += [segment.type] * (breaks + (1 if segment.element is element else 2))
        element = segment.element
    return types[1:]


def _sentences(segment: Segment, formulas: Ranges) -> Iterator[tuple[int, int]]:
    """A stop or a bar within a formula ends none."""
    parts, done = [], 0
    for start, end in formulas:
        parts += [segment.text[done:start], "$" * (end - start)]
        done = end
    text = "".join([*parts, segment.text[done:]])
    if segment.row:
        return sentence_ranges(text, SENTENCE_OR_CELL_BREAK)
    return sentence_ranges(text, _LINE_END if segment.element.type == "code" else SENTENCE_BREAK)


def _runs(
    text: str,
    start: int,
    end: int,
    formulas: Ranges,
    count: Callable[[str], int],
    limit: int,
    formula_limit: int,
) -> list[tuple[int, int, int]]:
    """As `_word_runs`, but a formula of up to `formula_limit` tokens is one run."""
    if not formulas or count(text[start:end]) <= limit:
        return _word_runs(text, start, end, count, limit)
    runs, done = [], start
    for first, last in formulas:
        first = done + len(text[done:first].rstrip(" "))  # a space goes with what follows it
        runs += _word_runs(text, done, first, count, limit) if done < first else []
        done = last
        runs += _word_runs(text, first, done, count, max(limit, formula_limit))
    return runs + (_word_runs(text, done, end, count, limit) if done < end else [])


def _word_runs(
    text: str, start: int, end: int, count: Callable[[str], int], limit: int
) -> list[tuple[int, int, int]]:
    """The start, end and tokens of the span; or if it is over the limit, of each of its short parts."""
    tokens = count(text[start:end])
    if tokens <= limit or end - start == 1:
        return [(start, end, tokens)]
    step = max(1, (end - start) * limit // (WORD_RUN_DIVISOR * tokens))
    is_one_word = text.find(" ", start + 1, end) < 0
    runs = []
    first = start
    while first < end:
        last = min(first + step, end)
        if is_one_word:
            while last < end - 1 and _joins_previous(text, last):
                last += 1
        elif (space := text.find(" ", last, end)) >= 0:
            last = space
        else:
            last = end if first > start else text.rfind(" ", start + 1, end)
        runs += _word_runs(text, first, last, count, limit)
        first = last
    return runs


def _joins_previous(text: str, index: int) -> bool:
    """Whether a cut here would part a letter from its accent, or an emoji from its other half."""
    return unicodedata.category(text[index])[0] == "M" or "\u200d" in text[index - 1 : index + 1]

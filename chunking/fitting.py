"""Packs pieces into drafts of chunks that keep to the limit, context and repeated table header included."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, takewhile

from pincite.chunking import parameters
from pincite.chunking.context import context_line
from pincite.chunking.model import Ending
from pincite.chunking.packing import best_end, ending, overlap_start
from pincite.chunking.pieces import Piece, PieceLimits, cut, rejoin, text_of
from pincite.chunking.segments import Section, Segment
from pincite.chunking.tokens import Tokenizer
from pincite.loader.model.elements import HeadingPath


@dataclass(slots=True)
class Draft:
    """A chunk without its id and boxes. `header` is a table's repeated caption and header rows."""

    path: HeadingPath
    header: list[Piece]
    body: list[Piece]
    text: str
    embed_text: str
    tokens: int
    repeated: int
    ending: Ending


class Fitter:
    """Measures and packs the text of one document, whose `title` starts every chunk's context line."""

    def __init__(self, title: str, tokenizer: Tokenizer, max_tokens: int, overlap: int) -> None:
        self._title, self._tokenizer, self._overlap = title, tokenizer, overlap
        self._room = max_tokens - tokenizer.special
        self._part_limit = self._room // parameters.PART_DIVISOR
        self._context = cache(self._fit_context)
        self._header = cache(self._fit_header)

    def pieces(self, section: Section) -> list[Piece]:
        """The section in pieces that are small enough to fill chunks, and to make up an overlap."""
        if self._overlap:
            sentence = paragraph = min(
                self._part_limit, max(self._overlap, parameters.SMALLEST_OVERLAP_PIECE)
            )
        else:
            _, context_tokens = self._context(section.path)
            sentence = self._part_limit
            paragraph = int((self._room - context_tokens) * parameters.WHOLE_PARAGRAPH_SHARE)
        return cut(section, self._tokenizer.count, PieceLimits(self._part_limit, paragraph, sentence))

    def drafts(self, pieces: list[Piece]) -> Iterator[Draft]:
        """Drafts that together hold all the pieces, in order.

        Each end is chosen from the pieces' own counts. If the joined text proves longer, the draft is tried
        again with that much less room.
        """
        line_break = 0 if self._tokenizer.additive else 1  # what the one before a segment may cost
        totals = [0, *accumulate([piece.tokens + (0 if piece.start else line_break) for piece in pieces])]
        start = first_new = excess = 0  # the pieces from `start` to `first_new` are overlap
        while first_new < len(pieces):
            has_overlap = start < first_new
            header, header_tokens = self._header(pieces[start].segment.header)
            likely_path = pieces[min(first_new + 2, len(pieces) - 1)].path  # past any leading headings
            budget = self._room - self._context(likely_path)[1] - header_tokens - excess
            furthest = max(bisect_right(totals, totals[start] + budget) - 1, first_new + 1)
            end = best_end(pieces, totals, first_new, furthest, budget)
            taken = pieces[start:end]
            path = _shared_path(taken)
            context, _ = self._context(path)
            if budget < 0:  # only a tiny limit comes to this: the text goes without any context
                header, context = [], ""
            body = rejoin(taken)
            text = text_of(header + body)
            tokens = self._tokenizer.count(context + text)
            if tokens > self._room and (budget >= 0 or has_overlap):
                excess += tokens - self._room
                if has_overlap and end == first_new + 1:  # the new text cannot shrink, so the overlap must
                    start += 1
                continue
            if body:
                repeated = len(text_of(header + rejoin(pieces[start:first_new])))
                tokens += self._tokenizer.special
                yield Draft(
                    path, header, body, text, context + text, tokens, repeated, ending(pieces, end, furthest)
                )
            start = overlap_start(pieces, totals, start, end, self._overlap)
            first_new, excess = end, 0

    def _fit_context(self, path: HeadingPath) -> tuple[str, int]:
        return context_line(self._title, path, self._tokenizer.count, self._part_limit)

    def _fit_header(self, segments: tuple[Segment, ...]) -> tuple[list[Piece], int]:
        """What fits of a caption and header rows, and its tokens. The longest line is shortened first."""
        limit = self._part_limit
        most_characters = parameters.MOST_CHARACTERS_A_TOKEN * limit
        header = [Piece(one, 0, min(len(one.text), most_characters)) for one in segments[-limit:]]
        while header := [piece for piece in header if piece.end]:
            if (tokens := self._tokenizer.count(text_of(header) + "\n")) <= limit:
                return header, tokens
            longest = max(header, key=_weighted_length)
            longest.end = max(0, longest.segment.text.rfind(" ", 0, longest.end * 7 // 8))
        return [], 0


def _weighted_length(line: Piece) -> int:
    return line.end if line.segment.row else line.end * parameters.CAPTION_LENGTH_WEIGHT


def _shared_path(pieces: Sequence[Piece]) -> HeadingPath:
    """The headings that all the body text stands under."""
    paths = {piece.path for piece in pieces if piece.segment.element.type != "heading"} or {pieces[0].path}
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))
    return tuple(level[0] for level in levels)

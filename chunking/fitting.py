"""Runs of pieces as drafts of chunks that keep to the limit, with their context and repeated table header."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, takewhile

from pincite.chunking.blocks import Block, Section
from pincite.chunking.context import context_line
from pincite.chunking.packing import best_end, overlap_start
from pincite.chunking.pieces import Piece, cut, rejoin, text_of
from pincite.chunking.tokens import Tokenizer
from pincite.loader.model.elements import HeadingPath


@dataclass(slots=True)
class Draft:
    """`lead` is a repeated caption and header, and `body` the rest."""

    path: HeadingPath
    lead: list[Piece]
    body: list[Piece]
    text: str
    embed_text: str
    tokens: int
    repeated: int


class Fitter:
    """Context, a table's lead and a sentence or row get at most a third of the limit each, so all fit."""

    def __init__(self, title: str, tokenizer: Tokenizer, max_tokens: int, overlap: int) -> None:
        self._title, self._tokenizer, self._overlap = title, tokenizer, overlap
        self._room = max_tokens - tokenizer.special
        self._third = self._room // 3
        self._context = cache(self._fit_context)
        self._lead = cache(self._fit_lead)

    def pieces(self, section: Section) -> list[Piece]:
        grain = paragraph = min(self._third, max(self._overlap, 4))  # what an overlap can be made of
        if not self._overlap:
            grain, paragraph = self._third, (self._room - self._context(section.path)[1]) * 7 // 8
        return cut(section, self._tokenizer.count, self._third, paragraph, grain)

    def drafts(self, pieces: list[Piece]) -> Iterator[Draft]:
        joint = 0 if self._tokenizer.additive else 1  # what a line break between blocks may cost
        totals = [0, *accumulate([piece.tokens + (0 if piece.start else joint) for piece in pieces])]
        start = fresh = excess = 0  # the pieces from `start` to `fresh` are overlap
        while fresh < len(pieces):
            lead, lead_tokens = self._lead(pieces[start].block.lead)
            likely_path = pieces[min(fresh + 2, len(pieces) - 1)].path
            budget = self._room - self._context(likely_path)[1] - lead_tokens - excess
            end = best_end(pieces, totals, start, fresh, budget)
            taken = pieces[start:end]
            path = _shared_path(taken)
            context, context_tokens = self._context(path)
            if budget < 0:  # only a tiny limit comes to this: the text goes without any context
                lead, lead_tokens, context, context_tokens = [], 0, "", 0
            body = rejoin(taken)
            text = text_of(lead + body)
            if self._tokenizer.additive and _are_whole_words(taken):
                tokens = context_tokens + lead_tokens + totals[end] - totals[start]
            else:
                tokens = self._tokenizer.count(context + text)
            if tokens > self._room and (budget >= 0 or start < fresh):
                excess += tokens - self._room
                start += start < fresh and end == fresh + 1
                continue
            if body:
                repeated = len(text_of(lead + rejoin(pieces[start:fresh]))) if lead or start < fresh else 0
                yield Draft(
                    path, lead, body, text, context + text, tokens + self._tokenizer.special, repeated
                )
            start = overlap_start(pieces, totals, start, end, self._overlap)
            fresh, excess = end, 0

    def _fit_context(self, path: HeadingPath) -> tuple[str, int]:
        return context_line(self._title, path, self._tokenizer, self._third)

    def _fit_lead(self, blocks: tuple[Block, ...]) -> tuple[list[Piece], int]:
        """As much of a caption and header as fits. The longest line gives way first, and a caption sooner."""
        lead = [Piece(block, 0, min(len(block.text), 8 * self._third)) for block in blocks[-self._third :]]
        while lead := [piece for piece in lead if piece.end]:
            if (tokens := self._tokenizer.count(text_of(lead) + "\n")) <= self._third:
                return lead, tokens
            longest = max(lead, key=lambda piece: piece.end * (1 if piece.block.row else 4))
            longest.end = max(0, longest.block.text.rfind(" ", 0, longest.end * 7 // 8))
        return [], 0


def _shared_path(pieces: Sequence[Piece]) -> HeadingPath:
    """The headings that all the body text stands under."""
    if pieces[0].path is pieces[-1].path:
        return pieces[0].path
    paths = {piece.path for piece in pieces if piece.block.element.type != "heading"} or {pieces[0].path}
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))
    return tuple(level[0] for level in levels)


def _are_whole_words(pieces: Sequence[Piece]) -> bool:
    return not [piece for piece in pieces[1:] if piece.start and piece.block.text[piece.start] not in " \n"]

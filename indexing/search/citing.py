"""Chooses the chunks in which `Index.cite` looks for a quote, and `Index.evidence` for a claim."""

from dataclasses import replace

import numpy as np
from more_itertools import split_when

from pincite.chunking import Chunk
from pincite.chunking.foreign import Among, chunk_of
from pincite.indexing.arrays import Mask
from pincite.indexing.search.query import fts_phrase
from pincite.indexing.search.ranking import Nearest, rank
from pincite.indexing.search.snapshot import Snapshot
from pincite.loader.pdf.source import printable
from pincite.loader.query.quotes.spelling import clean_quote

_RANKED_CHUNKS = 16
_CHUNKS_A_PHRASE = 6
_PHRASE_WORDS = 7
_RANKED_WORDS = 60
_SHORT_CHUNK = 400  # characters; a quote may reach one more neighbour for each


def given_runs(snapshot: Snapshot, among: Among, allowed: Mask | None) -> list[list[Chunk]]:
    """The given chunks in their order, with those that are neighbours in the index together.

    With a mask of `allowed` chunks, only those count that the index has and the mask allows.
    """
    placed: dict[int, int] = {}  # the order of those that the index has, by their position
    runs: dict[int, list[Chunk]] = {}
    for number, chunk in enumerate(map(chunk_of, among)):
        position = snapshot.find(chunk.id)
        if position is None or (stored := snapshot.chunk(position)).digest != chunk.digest:
            runs[number] = [chunk] if allowed is None else []
        elif allowed is not None and not allowed[position]:
            continue
        elif stored.text == chunk.text:
            placed.setdefault(position, number)  # a store keeps less of a chunk than the index does
        else:  # a widened hit
            runs[number] = [replace(chunk, file=stored.file)]
    runs |= _runs(snapshot, placed)
    return [runs[number] for number in sorted(runs)]


def likely_runs(snapshot: Snapshot, quote: str, allowed: Mask, nearest: Nearest) -> list[list[Chunk]]:
    """The allowed chunks that have the quote's words, with their neighbours, the likeliest first."""
    if not allowed.any():
        return []
    words = printable(clean_quote(quote)).split()
    # Ranking alone may prefer near copies, as in the filings of other years.
    phrases = dict.fromkeys(" ".join(part) for part in (words, words[:_PHRASE_WORDS], words[-_PHRASE_WORDS:]))
    found: list[int] = []
    for phrase in phrases:
        found += np.flatnonzero(snapshot.matching(fts_phrase(phrase)) & allowed)[:_CHUNKS_A_PHRASE].tolist()
    # In quotation marks, words would be a phrase that every hit must have.
    query = " ".join(word.strip('"“”„«»「」') for word in words[:_RANKED_WORDS])
    ranking = rank(snapshot, query, query, None, "keyword", allowed, _RANKED_CHUNKS, nearest)
    found += ranking.positions.tolist()
    reach = 1 + len(quote) // _SHORT_CHUNK
    order: dict[int, int] = {}
    for position in found:
        for near in range(max(position - reach, 0), min(position + reach + 1, len(snapshot))):
            if allowed[near] and snapshot.file_of[near] == snapshot.file_of[position]:
                order.setdefault(near, len(order))
    return [run for _, run in sorted(_runs(snapshot, order).items())]


def _runs(snapshot: Snapshot, order: dict[int, int]) -> dict[int, list[Chunk]]:
    """The chunks that follow one another in a file, by the first place that `order` gives any of them."""
    runs = split_when(sorted(order), lambda a, b: a + 1 < b or snapshot.file_of[a] != snapshot.file_of[b])
    return {min(map(order.__getitem__, run)): snapshot.chunks(run[0], run[-1]) for run in runs}

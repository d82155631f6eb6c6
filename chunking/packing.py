"""Which pieces go together: small sections merge, and long ones are cut at their strongest boundaries."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from pincite.chunking.blocks import Boundary
from pincite.chunking.pieces import Piece
from pincite.loader.model.elements import HeadingPath

# Sections of fewer tokens than these, or than a sixth and a twelfth of a chunk, are small or crumbs.
SMALL_SECTION = 48
CRUMB = 16
_SENTENCE = Boundary.SENTENCE


def merge_sections(sections: Sequence[list[Piece]], max_tokens: int) -> Iterator[list[Piece]]:
    """Runs of sections that may share chunks: small siblings, and a crumb or bare heading with the next."""
    small, crumb = min(SMALL_SECTION, max_tokens // 6), min(CRUMB, max_tokens // 12)
    run: list[Piece] = []
    body = last_size = 0
    parent: HeadingPath = ()
    for number, pieces in enumerate(sections, 1):
        size = sum([piece.tokens for piece in pieces if piece.block.element.type != "heading"])
        path = pieces[0].path
        is_related = path[: len(parent)] == parent and len(path) > len(parent)
        joins = not body or (is_related and (body < crumb or (size < small and last_size < small)))
        if not joins and (size or number < len(sections)):
            yield run
            run, body = [], 0
        if not body:
            parent = path[:-1]
        run += pieces
        body += size
        last_size = size
    if run:
        yield run


def best_end(pieces: Sequence[Piece], totals: Sequence[int], start: int, fresh: int, budget: int) -> int:
    """Where to end a chunk that starts at piece `start` and must take piece `fresh`.

    `totals[n]` counts the tokens before piece `n`. The strongest boundary wins, and the last of equals;
    but one that leaves a crumb on either side loses to any other between sentences.
    """
    furthest = max(bisect_right(totals, totals[start] + budget) - 1, fresh + 1)
    if furthest == len(pieces):
        return furthest
    least, most = totals[fresh] + budget // 4, totals[-1] - budget // 6

    merits = [
        ((boundary := pieces[end].before) >= _SENTENCE and least <= totals[end] <= most, boundary, end)
        for end in range(fresh + 1, furthest + 1)
    ]
    return max(merits)[2]


def overlap_start(pieces: Sequence[Piece], totals: Sequence[int], start: int, end: int, overlap: int) -> int:
    """Where the next chunk starts: at most `overlap` tokens back, at a sentence or row if there is one."""
    if not overlap or end == len(pieces) or pieces[end].before == Boundary.SECTION:
        return end
    earliest = max(bisect_right(totals, totals[end] - overlap - 1), start + 1)
    starts = (index for index in range(earliest, end) if pieces[index].before != Boundary.BOUND)
    return max(starts, key=lambda index: pieces[index].before >= Boundary.SENTENCE, default=end)

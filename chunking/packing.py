"""Decides which pieces go together: small sections merge, and long ones are cut at their best boundaries.

`totals[n]` is always the number of tokens before piece `n`.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from pincite.chunking import parameters
from pincite.chunking.pieces import Piece
from pincite.chunking.segments import Boundary
from pincite.loader.model.elements import HeadingPath


def merge_sections(sections: Sequence[list[Piece]], max_tokens: int) -> Iterator[list[Piece]]:
    """Takes each section's pieces, and yields runs of them that may share chunks.

    Small sibling sections merge. A tiny section, or a heading without text, joins the next.
    """
    small = min(parameters.SMALL_SECTION, max_tokens // parameters.SMALL_SECTION_DIVISOR)
    tiny = min(parameters.TINY_SECTION, max_tokens // parameters.TINY_SECTION_DIVISOR)
    run: list[Piece] = []
    run_size = previous_size = 0  # in tokens, without headings
    parent: HeadingPath = ()
    for number, pieces in enumerate(sections, 1):
        size = sum([piece.tokens for piece in pieces if piece.segment.element.type != "heading"])
        path = pieces[0].path
        is_related = path[: len(parent)] == parent and len(path) > len(parent)
        are_both_small = size < small and previous_size < small
        is_bare_last_heading = not size and number == len(sections)
        joins = not run_size or is_bare_last_heading or (is_related and (run_size < tiny or are_both_small))
        if not joins:
            yield run
            run, run_size = [], 0
        if not run_size:
            parent = path[:-1]
        run += pieces
        run_size += size
        previous_size = size
    if run:
        yield run


def best_end(pieces: Sequence[Piece], totals: Sequence[int], start: int, first_new: int, budget: int) -> int:
    """The piece before which to end a chunk of `budget` tokens that starts at `start` and takes `first_new`.

    The strongest boundary wins, and the last of equals. But one that leaves a short stretch on either side
    loses to any other between sentences.
    """
    furthest = max(bisect_right(totals, totals[start] + budget) - 1, first_new + 1)
    if furthest == len(pieces):
        return furthest
    least = totals[first_new] + budget // parameters.SHORT_HEAD_DIVISOR
    most = totals[-1] - budget // parameters.SHORT_TAIL_DIVISOR
    ends = [(pieces[end].before, end) for end in range(first_new + 1, furthest + 1)]
    balanced = [
        (before, end) for before, end in ends if before >= Boundary.SENTENCE and least <= totals[end] <= most
    ]
    return max(balanced or ends)[1]


def overlap_start(pieces: Sequence[Piece], totals: Sequence[int], start: int, end: int, overlap: int) -> int:
    """The piece at which the chunk after `pieces[start:end]` starts.

    That is at most `overlap` tokens before `end`, and at a sentence or row if there is one.
    """
    if not overlap or end == len(pieces) or pieces[end].before == Boundary.SECTION:
        return end
    earliest = max(bisect_right(totals, totals[end] - overlap - 1), start + 1)
    starts = (index for index in range(earliest, end) if pieces[index].before != Boundary.KEEP_TOGETHER)
    return max(starts, key=lambda index: pieces[index].before >= Boundary.SENTENCE, default=end)

"""Decides which pieces go together: small sections merge, and long ones are cut at their best boundaries.

`totals[n]` is always the number of tokens before piece `n`.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from pincite.chunking import parameters
from pincite.chunking.model import Ending
from pincite.chunking.pieces import Piece
from pincite.chunking.segments import Boundary
from pincite.loader.model.elements import HeadingPath


def merge_sections(
    sections: Sequence[list[Piece]], slides: Sequence[int], max_tokens: int
) -> Iterator[list[Piece]]:
    """Takes each section's pieces and its slide, or 0, and yields runs of pieces that may share chunks.

    Small sibling sections merge. A tiny section, or a heading without text, joins the next. Two slides
    merge only if both are small and the second has a title to say so.
    """
    small = min(parameters.SMALL_SECTION, max_tokens // parameters.SMALL_SECTION_DIVISOR)
    tiny = min(parameters.TINY_SECTION, max_tokens // parameters.TINY_SECTION_DIVISOR)
    sizes = list(map(_size_without_headings, sections))
    on_slide: Counter[int] = Counter()
    for slide, size in zip(slides, sizes, strict=True):
        on_slide[slide] += size
    run: list[Piece] = []
    run_size = previous_size = previous_slide = 0  # sizes are in tokens, without headings
    parent: HeadingPath = ()
    for pieces, slide, size in zip(sections, slides, sizes, strict=True):
        path = pieces[0].path
        is_related = path[: len(parent)] == parent and len(path) > len(parent)
        if slide == previous_slide:
            is_small = run_size < tiny or max(size, previous_size) < small
        else:
            is_small = _is_heading(pieces[0]) and max(on_slide[slide], on_slide[previous_slide]) < small
        is_bare_last_heading = not size and pieces is sections[-1]
        joins = not run_size or is_bare_last_heading or (is_related and is_small)
        if not joins:
            yield run
            run, run_size = [], 0
        if not run_size:
            parent = path[:-1]
        run += pieces
        run_size += size
        previous_size, previous_slide = size, slide
    if run:
        yield run


def _size_without_headings(pieces: list[Piece]) -> int:
    return sum([piece.tokens for piece in pieces if not _is_heading(piece)])


def _is_heading(piece: Piece) -> bool:
    return piece.segment.element.type == "heading"


def best_end(
    pieces: Sequence[Piece], totals: Sequence[int], first_new: int, furthest: int, budget: int
) -> int:
    """The piece before which to end a chunk of `budget` tokens that takes `first_new`, up to `furthest`.

    The strongest boundary wins, and the last of equals. But one that leaves a short stretch on either side
    loses to any other between sentences.
    """
    if furthest == len(pieces):
        return furthest
    least = totals[first_new] + budget // parameters.SHORT_HEAD_DIVISOR
    most = totals[-1] - budget // parameters.SHORT_TAIL_DIVISOR
    ends = [(pieces[end].before, end) for end in range(first_new + 1, furthest + 1)]
    balanced = [
        (before, end) for before, end in ends if before >= Boundary.SENTENCE and least <= totals[end] <= most
    ]
    return max(balanced or ends)[1]


def ending(pieces: Sequence[Piece], end: int, furthest: int) -> Ending:
    """Where and why a chunk stops at the `best_end`, when it had room for the pieces before `furthest`."""
    if end == len(pieces):
        return Ending("section")
    before = pieces[end].before
    place = before.name.lower() if before >= Boundary.SENTENCE else "word"
    if before is Boundary.ITEM and pieces[end].segment.row:
        place = "row"
    if end == furthest:
        return Ending(place, "limit")
    is_strongest = all(later.before < before for later in pieces[end + 1 : furthest + 1])
    return Ending(place, "boundary" if is_strongest else "short rest")


def overlap_start(pieces: Sequence[Piece], totals: Sequence[int], start: int, end: int, overlap: int) -> int:
    """The piece at which the chunk after `pieces[start:end]` starts.

    That is at most `overlap` tokens before `end`, and at a sentence or row if there is one.
    """
    if not overlap or end == len(pieces) or pieces[end].before == Boundary.SECTION:
        return end
    earliest = max(bisect_right(totals, totals[end] - overlap - 1), start + 1)
    starts = (index for index in range(earliest, end) if pieces[index].before != Boundary.KEEP_TOGETHER)
    return max(starts, key=lambda index: pieces[index].before >= Boundary.SENTENCE, default=end)

"""Finds the boxes of a chunk's own lines."""

from collections.abc import Iterable, Sequence

from pincite.chunking.parameters import EDGE_TOLERANCE, WIDEST_LINE_GAP
from pincite.chunking.pieces import Piece
from pincite.chunking.segments import lines_within
from pincite.loader.model.elements import LineBox
from pincite.loader.model.geometry import Box, Location, rounded_box, union
from pincite.loader.query.passages import cell_lines


def locate(pieces: Iterable[Piece]) -> list[Location]:
    """Where the pieces are printed: one box for each run of adjacent lines."""
    runs: list[Location] = []
    element = None
    for piece in pieces:
        for page, box, _, _ in _lines_of(piece):
            if (
                runs
                and runs[-1].page == page
                and _continues(runs[-1].bbox, box, piece.segment.element is element)
            ):
                box = union([runs.pop().bbox, box])
            runs.append(Location(page, box))
            element = piece.segment.element
    return [Location(run.page, rounded_box(run.bbox)) for run in runs]


def _continues(run: Box, line: Box, is_same_element: bool) -> bool:
    """Whether the line stands just below the run of lines.

    Lines of two elements share a box only if their edges agree: a box around a wide title and a narrow
    column would take in the next column too.
    """
    (left, bottom, right, _), (x0, y0, x1, y1) = run, line
    height = min(y1 - y0, x1 - x0)
    is_in_column = x0 < right and x1 > left
    is_just_below = y0 < bottom + height and bottom - y1 < WIDEST_LINE_GAP * height
    do_edges_agree = max(abs(x0 - left), abs(x1 - right)) < EDGE_TOLERANCE * height
    return is_in_column and is_just_below and (is_same_element or do_edges_agree)


def locate_header(header: Iterable[Piece], page: int) -> list[Location]:
    """Where a table's repeated caption and header rows are printed on `page`, that of the chunk's first row.

    They are no reason to cite another page. A caption that was shortened gets no box, as its lines would
    take in words that the chunk lacks.
    """
    return locate(
        piece
        for piece in header
        if piece.segment.lines
        and piece.segment.lines[0].page == page
        and (piece.segment.row or piece.end == len(piece.segment.text))
    )


def _lines_of(piece: Piece) -> Sequence[LineBox]:
    """The lines that a piece touches; or for a part of a row, the cells."""
    segment = piece.segment
    if piece.end - piece.start == len(segment.text):
        return segment.lines
    lines = cell_lines(segment.row) if segment.row else segment.lines
    return lines_within(lines, piece.start, piece.end) or segment.lines[:1]

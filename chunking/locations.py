"""Finds the boxes of a chunk's own lines."""

from collections.abc import Iterable, Sequence

from pincite.chunking.parameters import EDGE_TOLERANCE, WIDEST_LINE_GAP
from pincite.chunking.pieces import Piece
from pincite.chunking.segments import lines_within
from pincite.loader.model.elements import LineBox
from pincite.loader.model.geometry import Box, Location, rounded_box
from pincite.loader.query.passages import cell_lines


def locate(pieces: Iterable[Piece]) -> list[Location]:
    """Where the pieces are printed: one box for each run of adjacent lines.

    Lines of two elements share a box only if their edges agree: a box around a wide title and a narrow
    column would take in the next column too.
    """
    runs = []
    page, element = 0, None
    left = bottom = right = top = 0.0
    for piece in pieces:
        segment = piece.segment
        lines = segment.lines if piece.end - piece.start == len(segment.text) else _part_lines(piece)
        for line_page, (x0, y0, x1, y1), _, _ in lines:
            height = y1 - y0 if y1 - y0 < x1 - x0 else x1 - x0
            is_in_column = line_page == page and x0 < right and x1 > left
            is_adjacent = is_in_column and y0 < bottom + height and bottom - y1 < WIDEST_LINE_GAP * height
            if is_adjacent and (
                segment.element is element or max(abs(x0 - left), abs(x1 - right)) < EDGE_TOLERANCE * height
            ):
                # This runs for every line of a document, and these are quicker than min and max.
                left, right = x0 if x0 < left else left, x1 if x1 > right else right
                bottom, top = y0 if y0 < bottom else bottom, y1 if y1 > top else top
            else:
                runs.append((page, (left, bottom, right, top)))
                page, left, bottom, right, top = line_page, x0, y0, x1, y1
            element = segment.element
    runs.append((page, (left, bottom, right, top)))
    return [Location(page, rounded_box(Box(edges))) for page, edges in runs[1:]]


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


def _part_lines(piece: Piece) -> Sequence[LineBox]:
    """The lines, or the cells, that a part of a segment touches."""
    lines = cell_lines(piece.segment.row) if piece.segment.row else piece.segment.lines
    return lines_within(lines, piece.start, piece.end) or piece.segment.lines[:1]

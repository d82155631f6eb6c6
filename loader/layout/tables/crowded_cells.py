"""Parts the texts of neighbouring cells that touch, by the edges that their columns keep elsewhere."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pincite.loader.layout.lines import Line, compose
from pincite.loader.layout.tables.columns import GridCell
from pincite.loader.layout.tables.rows import GridRow
from pincite.loader.layout.tables.values import is_value
from pincite.loader.model.page_content import Span
from pincite.loader.text.widths import advances, offsets_in

# In font sizes.
_ALIGNED = 0.15
_NEARLY_ALIGNED = 0.6  # the places of a span's characters are only estimated

_MOST_COLUMNS = 8  # that one run of text is tried against


class _Column(NamedTuple):
    """Where its cells' left edges, centres or right edges line up: the places by 0, 0.5 and 1."""

    guides: dict[float, float]
    holds_values: bool

    def misfit(self, x0: float, x1: float) -> float:
        return min(abs(x0 + anchor * (x1 - x0) - x) for anchor, x in self.guides.items())

    @property
    def is_flush_left(self) -> bool:
        return 0 in self.guides and not (self.holds_values and len(self.guides) > 1)


def part_crowded_cells(strips: list[GridRow], header_lines: int) -> None:
    """A name that spans columns has their own names under it, and is left whole."""
    crowded = [
        (index, cell)
        for index, strip in enumerate(strips)
        for cell in strip
        if len(strip) > 1 and 0 < cell.last - cell.first < _MOST_COLUMNS
    ]
    columns = _columns(strips) if crowded else {}
    for index, cell in crowded:
        own = [columns.get(number) for number in range(cell.first, cell.last + 1)]
        is_name = index < max(header_lines, 1)
        beneath = {
            c.first for row in strips[index + 1 : header_lines] for c in row if c.shares_a_column(cell)
        }
        known = [column for column in own if column]
        if len(known) < len(own) or len(beneath) > 1:
            continue
        # In the body, only text that runs up against a left-aligned neighbour is sure to be two cells.
        if is_name or all(column.is_flush_left for column in known[1:]):
            parts = _parts(cell.lines[0], known)
            place = strips[index].index(cell)
            cells = [GridCell([part], number, number) for number, part in enumerate(parts, cell.first)]
            strips[index][place : place + 1] = cells or [cell]


def _columns(strips: list[GridRow]) -> dict[int, _Column]:
    """Those whose cells line up."""
    lines: defaultdict[int, list[Line]] = defaultdict(list)
    for strip in strips:
        for cell in strip:
            if cell.first == cell.last:
                lines[cell.first] += cell.lines
    columns = {}
    for number, own in lines.items():
        guides = {}
        for anchor in (0, 0.5, 1):
            places = [line.x0 + anchor * (line.x1 - line.x0) for line in own]
            x = median(places)
            if sum(abs(place - x) < _ALIGNED * own[0].size for place in places) >= max(2, 0.6 * len(own)):
                guides[anchor] = x
        if guides:
            columns[number] = _Column(guides, is_value(own[-1].text))
    return columns


def _parts(line: Line, columns: list[_Column]) -> list[Line]:
    """The line in one part for each column, if each then lines up with its column."""
    letters = [
        (span, index, span.x0 + offsets[index], span.x0 + offsets[index + 1])
        for span in line.spans
        for offsets in [offsets_in(span, advances)]
        for index in range(len(span.text))
    ]
    text = "".join([span.text for span in line.spans])
    cuts = [n for n in range(1, len(text)) if _may_start_cell(text, n, starts_span=letters[n][1] == 0)]
    slack = _NEARLY_ALIGNED * line.size
    starts = [0]
    for column, following in pairwise(columns):
        misfits = {}
        for cut in cuts:
            if cut > starts[-1] and (text[cut - 1] == " " or letters[cut][1] == 0 or following.is_flush_left):
                end = letters[len(text[:cut].rstrip()) - 1][3]
                is_last = following is columns[-1]
                right = (
                    following.misfit(letters[cut][2], line.x1) if is_last or following.is_flush_left else 0
                )
                misfits[cut] = column.misfit(letters[starts[-1]][2], end), right
        best = min(misfits, key=lambda cut: sum(misfits[cut]), default=None)
        # Where both columns are aligned away from the cut, any cut fits, so only a visible gap shows it.
        if (
            best is None
            or max(misfits[best]) > slack
            or (column.is_flush_left and [*following.guides] == [1])
        ):
            return []
        starts.append(best)
    stops = [*starts[1:], len(text)]
    return [_line_of(letters[start:stop], line) for start, stop in zip(starts, stops, strict=True)]


def _may_start_cell(text: str, index: int, *, starts_span: bool) -> bool:
    before, letter = text[index - 1], text[index]
    if letter in " &/-–" or (letter.islower() and not starts_span and text[0].isupper()):
        return False
    changes_kind = (letter.isupper() and not before.isupper()) or (letter.isdigit() and before.isalpha())
    return before == " " or starts_span or changes_kind


def _line_of(letters: list[tuple[Span, int, float, float]], whole: Line) -> Line:
    spans: list[Span] = []
    for position, (span, index, x0, x1) in enumerate(letters):
        if position and index:
            spans[-1].text, spans[-1].x1 = spans[-1].text + span.text[index], x1
        else:
            spans.append(replace(span, text=span.text[index], x0=x0, x1=x1))
    last = spans[-1]
    if last.text != " " and last.text.endswith(" "):
        last.text, last.x1 = last.text.rstrip(), letters[-2][3]
    return compose(spans, whole.order, whole.mirrored)

"""Makes the tiers of a table's header from its printed lines."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise, product

from pincite.loader.layout.lines import Line
from pincite.loader.layout.ruling_lines import Rule, RulingLines, between, level_with
from pincite.loader.layout.tables.columns import Extent, GridCell, lines_up
from pincite.loader.layout.tables.rows import BY_FIRST, GridRow, sharing_columns, top
from pincite.loader.layout.tables.values import is_period, is_year
from pincite.loader.model.frames import middle_x, middle_y

Columns = tuple[int, int]  # the first and the last

# In font sizes.
_CLOSE = 0.4  # between the lines of a date
_APART = 1.0  # between lines that are not of one cell
_RULE_UNDER = 0.9
_IN_LINE = 0.5
_CENTRED = 1.5
_ROUGHLY_CENTRED = 3.0


def header_tiers(strips: list[GridRow], ruling: RulingLines, extents: list[Extent]) -> list[GridRow]:
    """The rows of a header without boxes: lines stack into one cell, and a spanning cell makes a tier."""
    if len(strips) == 1:
        return strips
    groups = _column_groups(strips[-1])
    cells: list[GridCell] = []
    for index, strip in enumerate(strips, 1):
        for cell in strip:
            if lower := strips[index:]:
                high = next(filter(cell.shares_a_column, reversed(cells)), None)
                if high and _goes_on_with(high, cell, strip):
                    cell.first, cell.last = high.first, high.last
                else:
                    name = _Name(cell, strip, lower, ruling, extents)
                    cell.first, cell.last = name.columns(_open_groups(groups, cell.lines[0], high))
            over = list(filter(cell.shares_a_column, cells))
            if over and _is_next_line(over[-1], cell, ruling.horizontal):
                over[-1].lines += cell.lines
            else:
                cell.row = max([other.row + 1 for other in over], default=0)
                cells.append(cell)
    return _tiers(cells, ruling.horizontal, top(strips[-1]))


def _goes_on_with(over: GridCell, cell: GridCell, strip: GridRow) -> bool:
    """Whether the cell is centred close under a name, with nothing beside it in that name's columns."""
    if sharing_columns(over, strip) != [cell] or (over.first == over.last and strip[1:]):
        return False
    high, low = over.lines[-1], cell.lines[0]
    is_centred = abs(high.x0 + high.x1 - low.x0 - low.x1) < _IN_LINE * low.size
    is_within = over.first <= cell.first and cell.last <= over.last
    return is_centred and is_within and low.y0 - high.y1 < _CLOSE * low.size


def _tiers(cells: list[GridCell], rules: list[Rule], last_top: float) -> list[GridRow]:
    """Each cell reaches down to the next one, unless a rule stands between it and the last line."""
    tiers: list[GridRow] = [[] for _ in range(max([cell.row for cell in cells]) + 1)]
    for cell in sorted(cells, key=BY_FIRST):
        under = [low.row for low in cells if low.row > cell.row and low.shares_a_column(cell)]
        is_ruled_off = _is_ruled_off(cell, last_top + 1, rules)
        cell.last_row = cell.row if is_ruled_off else min(under, default=len(tiers)) - 1
        tiers[cell.row].append(cell)
    return tiers


def _is_ruled_off(cell: GridCell, y: float, rules: list[Rule]) -> bool:
    """Whether a rule runs under it, above this height."""
    line = cell.lines[-1]
    return any(rule.start < middle_x(line) < rule.end for rule in between(rules, line.y1 - 1, y))


def _is_next_line(cell: GridCell, lower: GridCell, rules: list[Rule]) -> bool:
    line = lower.lines[0]
    is_near = line.y0 - cell.lines[-1].y1 < _APART * line.size or cell.first == 0
    is_alike = (cell.first, cell.last) == (lower.first, lower.last)
    return is_alike and is_near and not _is_ruled_off(cell, line.y0 + 2, rules)


def _column_groups(names: GridRow) -> list[Columns]:
    """Those of each run of names that recurs ("Top-1 Top-5"), or of a run of years."""
    runs: list[dict[str, GridCell]] = []
    before = None
    for cell in filter(BY_FIRST, names):
        text = cell.lines[0].text
        is_next = before and before.last + 1 == cell.first and is_year(text) == is_year(before.lines[0].text)
        if not is_next or text in runs[-1]:
            runs.append({})
        runs[-1][text] = before = cell
    texts = list(map(list, runs))
    return [
        (run[own[0]].first, run[own[-1]].last)
        for run, own in zip(runs, texts, strict=True)
        if len(run) > 1 and (texts.count(own) > 1 or is_year(own[0]))
    ]


def _open_groups(groups: list[Columns], line: Line, over: GridCell | None) -> list[Columns]:
    """The groups that the line may name: those with no name `over` it, or whose date it goes on with."""
    if not over or (line.y0 - over.lines[-1].y1 < _CLOSE * line.size and is_period(line.text)):
        return groups
    return [(first, last) for first, last in groups if last - first < over.last - over.first]


class _Name:
    """A cell of the header with `lower` lines under it, so that it may name several columns."""

    def __init__(
        self, cell: GridCell, strip: GridRow, lower: list[GridRow], ruling: RulingLines, extents: list[Extent]
    ) -> None:
        line = cell.lines[0]
        self._cell, self._line, self._extents = cell, line, extents
        self._centre = middle_x(line)
        self._rules_under = between(ruling.horizontal, line.y1 - 2, line.y1 + _RULE_UNDER * line.size)
        self._beneath = [other for row in lower for other in sharing_columns(cell, row)]
        left, right = self._between(level_with(ruling.vertical, middle_y(line)))
        beside = [other for other in strip if other is not cell and left <= other.first <= right]
        self._is_alone = not any(other.last for other in beside)  # but for a name of the labels
        self._lowest = max([left, min(1, cell.first), *(c.last + 1 for c in strip if c.last < cell.first)])
        self._highest = min([right, *(c.first - 1 for c in strip if c.first > cell.last)])

    def _between(self, verticals: list[Rule]) -> Columns:
        """Those between the vertical rules on either side of it."""
        gaps = enumerate(pairwise(self._extents if verticals else ()), 1)
        ruled = [n for n, (left, right) in gaps if between(verticals, left[1] - 2, right[0] + 2)]
        stops = [0, *ruled, len(self._extents)]
        after = bisect_right(stops, self._cell.last)
        return stops[after - 1], stops[after] - 1

    def columns(self, groups: list[Columns]) -> Columns:
        """Those that a rule under it marks, or one of the `groups`, or those that it is centred over."""
        for first, last in (*self._underlined(), *self._likely(groups)):
            if self._lowest <= first <= self._cell.first and self._cell.last <= last <= self._highest:
                return first, last
        return self._centred_over()

    def _underlined(self) -> Iterator[Columns]:
        for _, start, end in self._rules_under:
            if start < self._centre < end:
                marked = [n for n, (x0, x1) in enumerate(self._extents) if start <= (x0 + x1) / 2 <= end]
                yield from [(marked[0], marked[-1])] if marked else ()

    def _likely(self, groups: list[Columns]) -> list[Columns]:
        """None if it is the first of many lines of one name. A lone, wide name may span several."""
        cell = self._cell
        stacked = sum((other.first, other.last) == (cell.first, cell.last) for other in self._beneath)
        if stacked > 2 and self._is_in_line():
            return []
        is_wide = self._is_alone and cell.first < cell.last
        return [group for group in groups if not is_wide or self._off_centre(group) <= _ROUGHLY_CENTRED]

    def _centred_over(self) -> Columns:
        """Alone, it is over as many columns as fit. Beside others, the narrowest fit leaves them room."""
        first, last = own = self._cell.first, self._cell.last
        is_tier = self._is_alone and bool(self._rules_under and self._beneath)
        if last == 0 or (first == last and not is_tier and (self._off_centre(own) < 1 or self._is_in_line())):
            return own
        spans = product(range(self._lowest, first + 1), range(last, self._highest + 1))
        fitting = [
            span for span in spans if self._off_centre(span) < (_ROUGHLY_CENTRED if is_tier else _CENTRED)
        ]
        choose = max if self._is_alone else min
        return choose(fitting, key=lambda span: span[1] - span[0], default=own)

    def _off_centre(self, span: Columns) -> float:
        """In font sizes."""
        return (
            abs((self._extents[span[0]][0] + self._extents[span[1]][1]) / 2 - self._centre) / self._line.size
        )

    def _is_in_line(self) -> bool:
        """Whether it shares an edge or its centre with a line under it, and so is that line's start."""
        return any(lines_up(self._line, other.lines[0], _IN_LINE) for other in self._beneath)

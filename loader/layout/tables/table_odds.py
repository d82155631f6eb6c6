"""Asks the model `table` whether a grid is a table. Cards, charts, code, contents and forms line up too."""

from collections.abc import Sequence
from itertools import pairwise

from pincite.loader.layout.forest import Features, forest
from pincite.loader.layout.lines import Line
from pincite.loader.layout.pairs import is_pair
from pincite.loader.layout.patterns import BULLET, CAPTION, ONLY_MARKER
from pincite.loader.layout.ruling_lines import RulingLines, between
from pincite.loader.layout.tables.columns import GridCell, lines_up
from pincite.loader.layout.tables.grid import Grid
from pincite.loader.layout.tables.rows import GridRow, bottom, is_record, top
from pincite.loader.layout.tables.values import is_amount

_ROWS_SEEN = 12  # the first rows tell enough
_SURE_RECORDS = 3
_LEAST_ODDS = -1.0  # a table of several rows loses more as text than text does as a table
_DIGITS = frozenset("0123456789")


def is_table(grid: Grid, ruling: RulingLines, neighbours: list[Line], *, is_boxed: bool) -> bool:
    """`neighbours` are the lines just above and below it."""
    features = table_features(grid, ruling, neighbours, is_boxed=is_boxed)
    if isinstance(features, bool):
        return features
    return forest("table").log_odds(features) > (_LEAST_ODDS if len(grid.rows) > 2 else 0)


def table_features(
    grid: Grid, ruling: RulingLines, neighbours: list[Line], *, is_boxed: bool
) -> Features | bool:
    """What the model sees, or the answer itself where that is plain."""
    rows = [row for row in grid.rows if row][:_ROWS_SEEN]
    full = sum([len(row) > 1 for row in rows])
    is_two_lines = full < 3 and grid.column_count == 2 and len(ruling.horizontal) < 2  # such as a letterhead
    is_one_line = full == 1 and grid.column_count == 2 and not is_boxed  # such as a number and its title
    if not full or ((is_two_lines or is_one_line) and sum(map(is_record, rows)) < 2):
        return False
    if not is_boxed and sum(map(_is_row_of_numbers, rows)) >= _SURE_RECORDS:
        return True
    by_column: list[list[GridCell]] = [[] for _ in range(grid.column_count)]
    for row in rows:
        for cell in row:
            by_column[cell.first].append(cell)
    columns = [column for column in by_column if column]
    if len(columns) < 2:
        return False
    wording, rules = _wording(rows, columns), _rules(grid, rows, ruling)
    if not is_boxed and _is_contents(grid, wording, rules["wide rules"]):
        return False
    is_ruled_off = rules["rule on top"] and rules["rule at the bottom"] and not is_boxed
    is_one_size = len({row[0].lines[0].size for row in rows[grid.header_rows :]}) == 1  # unlike key figures
    if is_ruled_off and (
        wording["records"] > 1 or (full > 2 and (rules["rule under the header"] or is_one_size))
    ):
        return True
    return {
        "boxed": is_boxed,
        **_shape(grid, rows, columns),
        **wording,
        **_type(grid, rows, neighbours),
        **rules,
        "unruled fields": 0 if rules["tall rules per column"] else wording["labels with colons"],
    }


def _is_contents(grid: Grid, wording: Features, wide_rules: float) -> bool:
    """Titles with rising page numbers, unless a ruled header calls those something else than "Page"."""
    if wording["rising page numbers"] <= 0.75 or wording["falling page numbers"] or grid.column_count > 3:
        return False
    name = grid.rows[0][-1]
    return not (
        grid.header_rows and wide_rules > 1 and not name.is_number and name.lines[0].text[0] not in "Pp"
    )


def _is_row_of_numbers(row: GridRow) -> bool:
    """A label and two amounts, or more amounts than a contents entry has."""
    first = row[0].lines[0]
    count, cells = (2, row[-2:]) if first.text[0].isalpha() else (3, row[1:4])
    return len(row) > count and not first.style.mono and all(is_amount(c.lines[-1].text) for c in cells)


def _share(answers: Sequence[bool]) -> float:
    return sum(answers) / len(answers) if answers else 0


def _shape(grid: Grid, rows: list[GridRow], columns: list[list[GridCell]]) -> Features:
    cells = [cell for row in rows for cell in row]
    full = [row for row in rows if len(row) > 1]
    size = cells[-1].lines[0].size
    stacked = [(high.lines[0], low.lines[0]) for column in columns for high, low in pairwise(column)]
    beside = [(left.lines[0], right.lines[0]) for row in full for left, right in pairwise(row)]
    gaps = [(top(low) - bottom(high)) / size for high, low in pairwise(rows)] or [0]
    starts = [column[-1].lines[0].x0 for column in columns]
    steps = [right - left for left, right in pairwise(starts)]
    written = sorted([(line.order, cell.first) for cell in cells for line in cell.lines])
    return {
        "columns": grid.column_count,
        "rows": len(grid.rows),
        "full rows": len(full),
        "share of full rows": len(full) / len(rows),
        "share of blank rows": _share([not row for row in grid.rows]),
        "share of blank columns": 1 - len(columns) / grid.column_count,
        "share filled": len(cells) / len(rows) / grid.column_count,
        "first row filled": len(rows[0]) / grid.column_count,
        "first column filled": len(columns[0]) / len(rows),
        "share spanning columns": _share([cell.first < cell.last for cell in cells]),
        "share spanning rows": _share([cell.row < cell.last_row for cell in cells]),
        "share in line": _share([lines_up(high, low) for high, low in stacked]),
        "share level": _share([abs(left.y1 - right.y1) < 0.2 * size for left, right in beside]),
        "pairs": _share([is_pair(left, right) for left, right in beside[:12]]),
        "widest row gap": max(gaps),
        "spread of row gaps": max(gaps) - min(gaps),
        "uneven columns": (max(steps) - min(steps)) / size if len(steps) > 1 else -1,
        "most lines": max([len(cell.lines) for cell in cells]),
        "lines per cell": len(written) / len(cells),
        "written across": min(1, sum([a[1] != b[1] for a, b in pairwise(written)]) / (len(cells) - 1)),
        "written together": len(written) / (written[-1][0] - written[0][0] + 1),
    }


def _wording(rows: list[GridRow], columns: list[list[GridCell]]) -> Features:
    cells = [cell for row in rows for cell in row]
    texts = [cell.lines[0].text for cell in cells]
    labels = [cell.lines[-1].text for cell in columns[0]]
    lengths = [
        sum([len(line.text) for cell in column for line in cell.lines]) / len(column) for column in columns
    ]
    numeric = [_share([cell.is_number for cell in column[1:]]) for column in columns]
    ends = [(row[-2], row[-1].lines[-1].text) for row in rows if len(row) > 1]
    pages = [int(text) for title, text in ends if text.isdecimal() and len(text) < 4 and not title.is_number]
    records = sum(map(is_record, rows))
    return {
        "records": records,
        "share of records": records / len(rows),
        "most numeric column": max(numeric[1:]),
        "first column numeric": numeric[0],
        "first row numeric": _share([cell.is_number for cell in rows[0]]),
        "first row length": max([sum([len(line.text) for line in cell.lines]) for cell in rows[0]]),
        "first column length": lengths[0],
        "shortest column": min(lengths),
        "longest column": max(lengths),
        "alike columns": min(lengths) / max(lengths),
        "markers": _share([len(text) < 3 or ONLY_MARKER.fullmatch(text) is not None for text in labels]),
        "bulleted labels": _share(
            [BULLET.match(line.text) is not None for cell in columns[0] for line in cell.lines]
        ),
        "labels with colons": _share([text[-1] == ":" for text in labels]),
        "digits": _share([not _DIGITS.isdisjoint(text) for text in texts]),
        "inner colons": _share([": " in text for text in texts]),
        "start small": _share([text[0].islower() for text in texts]),
        "sentences": _share([cell.lines[-1].text[-1] == "." for cell in cells]),
        "formulas": _share([text[0] == text[-1] == "$" or "=" in text for text in texts]),
        "blanks to fill": _share(["___" in text for text in texts]),
        "led": _share([cell.lines[-1].is_led for cell in cells]),
        "falling page numbers": sum([a > b for a, b in pairwise(pages)]),
        "rising page numbers": sum([a <= b for a, b in pairwise(pages)]) / max(len(ends) - 1, 3),
    }


def _type(grid: Grid, rows: list[GridRow], neighbours: list[Line]) -> Features:
    lines = [line for row in rows for cell in row for line in cell.lines]
    sizes = sorted([line.size for line in lines])
    size, first, last = sizes[len(sizes) // 2], rows[0][-1].lines[0], rows[-1][-1].lines[-1]
    captions = [match[1] for line in neighbours if (match := CAPTION.match(line.text))]
    mono = _share([line.style.mono for line in lines])
    under = [line for line in neighbours if line.y0 > last.y0]
    over = [line for line in neighbours if line.y1 < first.y1]
    return {
        "header rows": grid.header_rows,
        "largest type": sizes[-1] / size,
        "smallest type": sizes[0] / size,
        "first row's type": first.size / last.size,
        "first row bolder": first.style.bold - last.style.bold,
        "first column bolder": rows[-1][0].lines[0].style.bold - last.style.bold,
        "cells in two styles": _share([c.lines[0].style != c.lines[-1].style for row in rows for c in row]),
        "monospace": mono,
        "monospace among other type": mono - _share([line.style.mono for line in neighbours]),
        "table caption": any(captions),
        "figure caption": not all(captions),
        "numbers under": sum([is_amount(line.text) for line in under]),
        "cells under": sum([abs(a.y1 - b.y1) < 1 for a, b in pairwise(under)]),
        "cells over": sum([abs(a.y1 - b.y1) < 1 for a, b in pairwise(over)]),
        "space under": min([line.y0 - grid.ys[-1] for line in under], default=9 * size) / size,
        "space over": min([grid.ys[0] - line.y1 for line in over], default=9 * size) / size,
    }


def _rules(grid: Grid, rows: list[GridRow], ruling: RulingLines) -> Features:
    width, height = grid.xs[-1] - grid.xs[0], grid.ys[-1] - grid.ys[0]
    wide = [rule.at for rule in ruling.horizontal if rule.end - rule.start > 0.9 * width]
    inner = between(ruling.vertical, grid.xs[0] + 4, grid.xs[-1] - 4)
    tall = [rule for rule in inner if rule.end - rule.start > 0.7 * height]
    body = rows[min(max(grid.header_rows, 1), len(rows) - 1)]
    return {
        "wide rules": len(wide),
        "wide rules per row": len(wide) / len(grid.rows),
        "short rules per row": (len(ruling.horizontal) - len(wide)) / len(grid.rows),
        "rule on top": any(y < top(rows[0]) + 2 for y in wide),
        "rule under the header": any(top(rows[0]) + 2 < y < top(body) + 2 for y in wide),
        "rule at the bottom": any(y > grid.ys[-1] - 3 for y in wide),
        "tall rules per column": len(tall) / (grid.column_count - 1),
        "short uprights per column": (len(inner) - len(tall)) / (grid.column_count - 1),
    }

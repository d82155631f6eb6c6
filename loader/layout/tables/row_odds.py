"""Asks the model `table row` whether a printed line starts a row, or goes on with the cells above it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pincite.loader.layout.forest import Features, forest
from pincite.loader.layout.patterns import BULLET
from pincite.loader.layout.tables.columns import Extent, GridCell
from pincite.loader.layout.tables.rows import (
    GridRow,
    bottom,
    extended,
    is_record,
    overlaps,
    reads_on,
    sharing_columns,
    top,
)
from pincite.loader.layout.tables.values import DIGITS, is_amount, share
from pincite.loader.model.frames import width_of

# In font sizes.
_FAR = 9.0
_OVERLAP = -0.2  # a smaller gap is that of lines in other columns
_HANGING = 2.0

_SEEN = 24  # lines of a band, or bands of a table; the first tell enough


@dataclass
class Body:
    """A table's printed lines, in `bands` from one rule to the next."""

    bands: list[list[GridRow]]
    extents: list[Extent]
    xs: list[float]
    is_ruled_by_row: bool
    is_boxed: bool

    @cached_property
    def features(self) -> Features:
        bands = list(filter(None, self.bands))[:_SEEN]
        size = bands[0][0][0].lines[0].size
        across_rules = sorted([top(low[0]) - bottom(high[-1]) for high, low in pairwise(bands)])
        labelled = [strip for band in bands for strip in band if strip[0].first == 0]
        lines = sum(map(len, bands))
        return {
            "boxed": self.is_boxed,
            "ruled by row": self.is_ruled_by_row,
            "bands": len(bands),
            "bands per label": len(bands) / max(sum([len(strip) > 1 for strip in labelled]), 1),
            "gap at rules": across_rules[len(across_rules) // 2] / size if across_rules else _FAR,
            "share labelled": len(labelled) / lines,
        }


@dataclass
class Band:
    """The printed lines between two rules."""

    strips: list[GridRow]
    body: Body

    def rows(self) -> list[GridRow]:
        rows = self.strips[:1]
        for index, strip in enumerate(self.strips[1:], 1):
            if self.starts_row(rows[-1], index) or _cannot_join(rows[-1], strip):
                rows.append(strip)
            else:
                rows[-1] = extended(rows[-1], strip)
        return rows

    def starts_row(self, row: GridRow, index: int) -> bool:
        """Whether the line with this index does, under the row so far."""
        strip = self.strips[index]
        if self.body.is_boxed and self.body.is_ruled_by_row and _is_lone_text(strip):
            return False  # a paragraph of its box, however far below the last
        is_plain = _is_next_record(row, strip)  # a short cut through long tables of figures
        return is_plain or forest("table row").log_odds(self.features(row, index)) > 0

    @cached_property
    def _gaps(self) -> list[float]:
        """Above each line but the first, in font sizes."""
        return [(top(low) - bottom(high)) / low[0].lines[0].size for high, low in pairwise(self.strips)]

    @cached_property
    def _features(self) -> Features:
        strips, gaps = self.strips[:_SEEN], [gap for gap in self._gaps if gap > _OVERLAP] or [0]
        labels, widths = [strip[0].lines[0].text for strip in strips], list(map(len, strips))
        are_level = [len(s) > 1 and abs(s[0].lines[0].y1 - s[-1].lines[0].y1) < 1 for s in strips]
        return {
            **self.body.features,
            "band: lines": len(strips),
            "band: records": sum(map(is_record, strips)),
            "band: labels with numbers": share([is_record(s) for s in strips if s[0].first == 0]),
            "band: labels with digits": len(labels) - sum(map(DIGITS.isdisjoint, labels)),
            "band: share full": widths.count(max(widths)) / len(strips),
            "band: share level": share(are_level),
            "band: longest label": max(map(len, labels)),
            "band: tightest": min(gaps),
            "band: spread of gaps": max(gaps) - min(gaps),
        }

    def features(self, row: GridRow, index: int) -> Features:
        """Of the line with this index, under the row so far."""
        strip, band, gap = self.strips[index], self._features, self._gaps[index - 1]
        following = self.strips[index + 1] if index + 1 < len(self.strips) else []
        last_written = max([cell.lines[-1].order for cell in self.strips[index - 1]])
        columns = len(self.body.extents)
        return {
            **band,
            **self._stacked(row, strip),
            "gap": gap,
            "gap over the tightest": gap - band["band: tightest"],
            "gap under the widest": band["band: tightest"] + band["band: spread of gaps"] - gap,
            "gap over the next": gap - self._gaps[index] if following else 0,
            "written before the row ends": strip[0].lines[0].order < last_written,
            "share filled": len(strip) / columns,
            "cells": len(strip),
            "has a label": strip[0].first == 0,
            "numbers": sum([cell.is_number for cell in strip]),
            "row: cells": len(row),
            "row: numbers": sum([cell.is_number for cell in row]),
            "row: lines": max([len(cell.lines) for cell in row]),
            "row: ends lower": row[-1].lines[0].y0 > row[0].lines[0].y0 + row[0].lines[0].size,
            "row: is first": row[0] in self.strips[0],
            "next: share filled": len(following) / columns,
        }

    def _stacked(self, row: GridRow, strip: GridRow) -> Features:
        """How the line's cells stand to those over them. The first such pair is told of in full."""
        pairs = overlaps(row, strip)
        cell, lower = pairs[0] if pairs else (row[0], strip[0])
        above, line, size = cell.lines[-1], lower.lines[0], lower.lines[0].size
        return {
            "cells under others": len(pairs),
            "numbers under numbers": sum([high.is_number and low.is_number for high, low in pairs]),
            "share reading on": share([reads_on(high, low.lines[0]) for high, low in pairs]),
            "share starting small": share([low.lines[0].text[0].islower() for _, low in pairs]),
            "share under one word": share([" " not in high.lines[-1].text for high, _ in pairs]),
            "most room": max([self._room(high, low) for high, low in pairs or [(cell, lower)]]),
            "bullet": BULLET.match(line.text) is not None,
            "ends in a colon": line.text[-1] == ":",
            "length": len(line.text),
            "above: length": len(above.text),
            "above: ends in a colon": above.text[-1] == ":",
            "bolder": line.style.bold - above.style.bold,
            "same style": line.style == above.style,
            "size": size / above.size,
            "indent": (line.x0 - above.x0) / size,
        }

    def _room(self, cell: GridCell, lower: GridCell) -> float:
        """How many font sizes would be left in the cell, had the first word under it stood there."""
        above, line = cell.lines[-1], lower.lines[0]
        is_over_values = cell.first == lower.first == 0  # a long label only overhangs their columns
        right = self.body.xs[(lower if is_over_values else cell).last + 1]
        left = (
            above.x0 if abs(above.x0 - line.x0) < _HANGING * line.size else self.body.extents[cell.first][0]
        )
        return (right - left - width_of(above) - line.first_word_width) / line.size


def _is_lone_text(strip: GridRow) -> bool:
    return len(strip) == 1 and strip[0].first > 0 and not strip[0].is_number


def _is_next_record(row: GridRow, strip: GridRow) -> bool:
    """Whether a line of several cells ends in a number under a number. One in brackets may be a remark."""
    label, number = strip[0].lines[0].text, strip[-1].lines[0].text
    is_alike = len(strip) > 1 and row[-1].first == strip[-1].first
    may_be_remark = number[0] == "(" and (strip[0].first > 0 or label[0].islower())
    return is_alike and not may_be_remark and is_amount(number) and is_amount(row[-1].lines[-1].text)


def _cannot_join(row: GridRow, strip: GridRow) -> bool:
    """Dots lead on from the end of a label, and a name that spans columns does not take in theirs."""
    if row[0].lines[-1].is_led and row[0].first == strip[0].first == 0:
        return True
    return any(len(sharing_columns(cell, strip)) > 1 for cell in row if 0 < cell.first < cell.last)

"""Asks the model `table row` whether a printed line starts a row, or goes on with the cells above it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pincite.loader.layout.forest import Features, forest
from pincite.loader.layout.patterns import BULLET
from pincite.loader.layout.tables.columns import Extent
from pincite.loader.layout.tables.rows import (
    OPEN_ENDED,
    GridRow,
    bottom,
    extended,
    has_stacked_rows,
    is_address,
    is_record,
    is_section_title,
    overlaps,
    reads_on,
    starts_afresh,
    top,
)
from pincite.loader.layout.tables.values import is_amount

# In font sizes.
_ROW_GAP = 0.9
_FAR = 9.0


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
        bands = [band for band in self.bands if band]
        size = bands[0][0][0].lines[0].size
        across_rules = sorted([top(low[0]) - bottom(high[-1]) for high, low in pairwise(bands)])
        strips = [strip for band in bands for strip in band]
        return {
            "boxed": self.is_boxed,
            "ruled by row": self.is_ruled_by_row,
            "columns": len(self.extents),
            "bands": len(bands),
            "bands per line": len(bands) / len(strips),
            "bands per label": len(bands) / max(sum(map(_has_label_and_more, strips)), 1),
            "gap at rules": across_rules[len(across_rules) // 2] / size if across_rules else _FAR,
            "share labelled": sum([strip[0].first == 0 for strip in strips]) / len(strips),
        }


@dataclass
class Band:
    """The printed lines between two rules."""

    strips: list[GridRow]
    body: Body

    def rows(self, *, is_ruled_off: bool) -> list[GridRow]:
        """A band that `is_ruled_off` is likely to be one row. The model is asked only in doubt."""
        if len(self.strips) < 2:
            return self.strips
        is_one_row = is_ruled_off and not has_stacked_rows(self.strips, self.body.extents)
        rows = self.strips[:1]
        for index, strip in enumerate(self.strips[1:], 1):
            row = rows[-1]
            if self._plainly_starts(row, index, is_one_row) or (
                not self._plainly_goes_on(row, index, is_one_row) and starts_row(self, row, index)
            ):
                rows.append(strip)
            else:
                rows[-1] = extended(row, strip)
        return rows

    def _plainly_starts(self, row: GridRow, index: int, is_one_row: bool) -> bool:
        strip, gap, body = self.strips[index], self._gaps[index - 1], self.body
        if _is_next_record(row, strip) or _cannot_join(row, strip):
            return True
        if is_one_row:
            return is_section_title(row, strip, gap)
        if not _has_label_and_more(strip):
            return _is_under_title(row, strip)
        is_set_off = gap > self._tightest + _ROW_GAP / 2 and (gap > _ROW_GAP or row[0].first > 0)
        holds_pairs = body.is_boxed and body.is_ruled_by_row and len(body.extents) == 2
        return (
            is_set_off
            or _is_under_title(row, strip)
            or (holds_pairs and starts_afresh(row, strip, body.extents))
        )

    def _plainly_goes_on(self, row: GridRow, index: int, is_one_row: bool) -> bool:
        """In a box, so does a line that was written before the next cell, or that is alone with no label."""
        strip, above = self.strips[index], self.strips[index - 1]
        is_in_a_cell = strip[0].lines[0].order < above[-1].lines[-1].order or (
            len(strip) == 1 and strip[0].first > 0
        )
        return (is_one_row and self.body.is_boxed and is_in_a_cell) or _reads_on_throughout(row, strip)

    @cached_property
    def _gaps(self) -> list[float]:
        """Above each line but the first, in font sizes."""
        return [(top(low) - bottom(high)) / low[0].lines[0].size for high, low in pairwise(self.strips)]

    @cached_property
    def _tightest(self) -> float:
        return min(self._gaps)

    @cached_property
    def _features(self) -> Features:
        strips, gaps = self.strips, sorted([gap for gap in self._gaps if gap > -0.2]) or [0]
        widest = max(map(len, strips))
        return {
            **self.body.features,
            "band: lines": len(strips),
            "band: records": sum(map(is_record, strips)),
            "band: labels": sum(map(_has_label_and_more, strips)),
            "band: address": is_address(strips),
            "band: share full": sum([len(strip) == widest for strip in strips]) / len(strips),
            "band: share level": sum([abs(s[0].lines[0].y1 - s[-1].lines[0].y1) < 1 < len(s) for s in strips])
            / len(strips),
            "band: longest label": max([len(s[0].lines[0].text) for s in strips]),
            "band: share starting small": sum([s[-1].lines[0].text[0].islower() for s in strips])
            / len(strips),
            "band: tightest": gaps[0],
            "band: spread of gaps": gaps[-1] - gaps[0],
        }

    def features(self, row: GridRow, index: int) -> Features:
        """Of the line with this index, under the row so far."""
        strip, band, gap = self.strips[index], self._features, self._gaps[index - 1]
        following = self.strips[index + 1 : index + 2]
        first, previous = strip[0].lines[0], self.strips[index - 1]
        columns = len(self.body.extents)
        return {
            **band,
            **self._stacked(row, strip),
            "gap": gap,
            "gap over the tightest": gap - band["band: tightest"],
            "gap under the widest": band["band: tightest"] + band["band: spread of gaps"] - gap,
            "gap over that at rules": gap - band["gap at rules"],
            "gap over the next": gap - self._gaps[index] if following else 0,
            "written before the row ends": first.order < max([cell.lines[-1].order for cell in previous]),
            "share filled": len(strip) / columns,
            "cells": len(strip),
            "has a label": strip[0].first == 0,
            "numbers": sum([cell.is_number for cell in strip]),
            "row: share filled": len(row) / columns,
            "row: cells": len(row),
            "row: has a label": row[0].first == 0,
            "row: numbers": sum([cell.is_number for cell in row]),
            "row: lines": max([len(cell.lines) for cell in row]),
            "row: is first": row[0] in self.strips[0],
            "next: share filled": len(following[0]) / columns if following else 0,
            "next: has a label": bool(following) and following[0][0].first == 0,
            "next: starts small": bool(following) and following[0][0].lines[0].text[0].islower(),
        }

    def _stacked(self, row: GridRow, strip: GridRow) -> Features:
        """How the line's cells stand to those over them. The first such pair is told of in full."""
        pairs = overlaps(row, strip)
        cell, lower = pairs[0] if pairs else (row[0], strip[0])
        above, line, size = cell.lines[-1], lower.lines[0], lower.lines[0].size
        rooms, edge_rooms = [], []  # what would be left, had the lower line's first word stood in the upper
        for high, low in pairs or [(cell, lower)]:
            upper, extents = high.lines[-1], self.body.extents
            needed = upper.x1 - upper.x0 + low.lines[0].first_word_width
            left = upper.x0 if abs(upper.x0 - low.lines[0].x0) < 2 * size else extents[high.first][0]
            rooms.append((extents[high.last][1] - left - needed) / size)
            edge_rooms.append((self.body.xs[high.last + 1] - left - needed) / size)
        count = max(len(pairs), 1)
        return {
            "cells under others": len(pairs),
            "cells under none": len(strip) - len({low for _, low in pairs}),
            "numbers under numbers": sum([high.is_number and low.is_number for high, low in pairs]),
            "words under numbers": sum([high.is_number and not low.is_number for high, low in pairs]),
            "other spans": any((a.first, a.last) != (b.first, b.last) and a.first > 0 for a, b in pairs),
            "share reading on": sum([reads_on(high, low.lines[0]) for high, low in pairs]) / count,
            "share starting small": sum([low.lines[0].text[0].islower() for _, low in pairs]) / count,
            "share in brackets": sum([low.lines[0].text[0] in "([" for _, low in pairs]) / count,
            "share under one word": sum([" " not in high.lines[-1].text for high, _ in pairs]) / count,
            "most room": max(rooms),
            "most room to the edge": max(edge_rooms),
            "room": rooms[0],
            "room to the edge": edge_rooms[0],
            "reads on": reads_on(cell, line),
            "starts small": line.text[0].islower(),
            "cell starts small": cell.lines[0].text[0].islower(),
            "bullet": BULLET.match(line.text) is not None,
            "ends in a colon": line.text[-1] == ":",
            "length": len(line.text),
            "above: length": len(above.text),
            "above: open ended": OPEN_ENDED.search(above.text[-6:]) is not None,
            "above: ends in a colon": above.text[-1] == ":",
            "above: ends a sentence": above.text[-1] == ".",
            "above: is led": above.is_led,
            "capitals end": above.text.isupper() - line.text.isupper(),
            "bolder": line.style.bold - above.style.bold,
            "same style": line.style == above.style,
            "size": size / above.size,
            "indent": (line.x0 - above.x0) / size,
        }


def starts_row(band: Band, row: GridRow, index: int) -> bool:
    return forest("table row").log_odds(band.features(row, index)) > 0


def _has_label_and_more(strip: GridRow) -> bool:
    return strip[0].first == 0 and len(strip) > 1


def _is_next_record(row: GridRow, strip: GridRow) -> bool:
    """Most lines are plainly so: a label and a number, under a label and a number."""
    label, number = strip[0].lines[0].text, strip[-1].lines[0].text
    is_alike = row[0].first == strip[0].first and row[-1].first == strip[-1].first > strip[0].first
    may_be_remark = number[0] == "(" and (strip[0].first > 0 or label[0].islower())
    return is_alike and not may_be_remark and is_amount(number) and is_amount(row[-1].lines[-1].text)


def _reads_on_throughout(row: GridRow, strip: GridRow) -> bool:
    """Whether, with one cell above or below, the line goes on with a sentence in lower case."""
    pairs = overlaps(row, strip)
    if not pairs or len(row) > 1 < len(strip):
        return False
    cell, above, line = pairs[0][0], pairs[0][0].lines[-1], pairs[0][1].lines[0]
    spaces = above.text.count(" ")
    is_sentence = (spaces > 6 or (spaces > 2 and cell.lines[0].text[0].isupper())) and above.text[-1] != ":"
    return (
        is_sentence
        and line.text[0].islower()
        and line.style == above.style
        and line.y0 - above.y1 < 0.4 * line.size
    )


def _is_under_title(row: GridRow, strip: GridRow) -> bool:
    """Whether a new label stands under a lone one that ends in a colon."""
    is_label = row[-1].first == strip[0].first == 0 and strip[0].lines[0].text[0].isupper()
    return is_label and row[0].lines[-1].text[-1] == ":"


def _cannot_join(row: GridRow, strip: GridRow) -> bool:
    """Dots lead on from the end of a label, and a name that spans columns does not take in theirs."""
    if row[0].lines[-1].is_led and row[0].first == strip[0].first == 0:
        return True
    return any(sum(map(cell.shares_a_column, strip)) > 1 for cell in row if 0 < cell.first < cell.last)

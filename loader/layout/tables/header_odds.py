"""Asks the model `table header`, from the top down, whether a line of a table is still part of its header."""

from functools import cached_property

from pincite.loader.layout.forest import Features, forest
from pincite.loader.layout.pairs import is_pair
from pincite.loader.layout.patterns import CURRENCY
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.columns import GridCell
from pincite.loader.layout.tables.rows import GridRow, bottom, is_record, top
from pincite.loader.layout.tables.values import is_amount, is_period

MOST_HEADER_LINES = 8
_BODY_SEEN = 5  # lines under the one in question
_FAR = 12  # lines
_MONEY_SIGNS = frozenset(f".,{CURRENCY}")


def count_header_lines(strips: list[GridRow], rules: list[Rule], xs: list[float], *, is_boxed: bool) -> int:
    """`strips` are printed lines, or whole rows where the table `is_boxed`. None is blank."""
    head = TableHead(strips, rules, xs, is_boxed)
    most = min(MOST_HEADER_LINES, len(strips) - 1)
    for index in range(most):
        if head.is_plainly_body(index) or not (head.is_plainly_header(index) or is_header(head, index)):
            return index
    return max(most, 0)


def is_header(head: "TableHead", index: int) -> bool:
    return forest("table header").log_odds(head.features(index)) > 0


class TableHead:
    """The first lines of a table, and what the model sees of each."""

    def __init__(self, strips: list[GridRow], rules: list[Rule], xs: list[float], is_boxed: bool) -> None:
        self.strips, self._rules, self._is_boxed = strips[: MOST_HEADER_LINES + _FAR], rules, is_boxed
        self._columns, self._width = len(xs) - 1, xs[-1] - xs[0]

    def is_plainly_body(self, index: int) -> bool:
        """A label with money or measurements, a lone one with a colon, or words that nothing sets off."""
        strip = self.strips[index]
        text = strip[-1].lines[-1].text
        if strip[0].first > 0 or len(strip) == 1:
            return index > 0 and strip[-1].last == 0 and text[-1] == ":"
        if is_amount(text):
            return not _MONEY_SIGNS.isdisjoint(text) and is_record(strip)
        return index > 0 and self._is_like_the_last(strip) and not (self._wide_rules or any(self._records))

    def _is_like_the_last(self, strip: GridRow) -> bool:
        """Whether it starts a label of its own, in the type of the last line."""
        label = strip[0].lines[0]
        return not label.text[0].islower() and label.style == self.strips[-1][0].lines[0].style

    def is_plainly_header(self, index: int) -> bool:
        """Periods, or names with no label beside them, in the lines over the first record."""
        strips = self.strips
        texts = [cell.lines[-1].text for cell in strips[index] if cell.first > 0]
        if not texts or any(map(is_amount, texts)):
            return False
        are_names = is_period(texts[-1]) or (strips[index][0].first > 0 and (len(texts) > 1 or not index))
        under = strips[index + 1 : index + 5]
        return are_names and any(low[0].first == 0 and is_record(low) for low in under)

    @cached_property
    def _records(self) -> list[bool]:
        return [strip[0].first == 0 and is_record(strip) for strip in self.strips]

    @cached_property
    def _middles(self) -> list[float]:
        return [(strip[0].lines[0].y0 + strip[0].lines[-1].y1) / 2 for strip in self.strips]

    @cached_property
    def _wide_rules(self) -> list[float]:
        """Those under the first line."""
        inner = between(self._rules, self._middles[0], self._middles[-1])
        return [rule.at for rule in inner if rule.end - rule.start > 0.9 * self._width]

    def _ruled_share(self, index: int) -> float:
        """How much of the width is ruled between this line and the next."""
        rules = between(self._rules, self._middles[index], self._middles[index + 1])
        return min(1, sum([rule.end - rule.start for rule in rules]) / self._width)

    def features(self, index: int) -> Features:
        strips, strip, y = self.strips, self.strips[index], self._middles[index]
        above, below = strips[index - 1] if index else strip, strips[index + 1]
        first, last, size = strip[0].lines[0], strip[-1].lines[0], strip[-1].lines[0].size
        body = strips[index + 1 : index + 1 + _FAR][-_BODY_SEEN:]
        typical = max(reversed(body), key=len)[-1].lines[0]
        values = [cell.lines[-1].text for cell in strip if cell.first > 0]
        named = {cell.first for high in strips[:index] for cell in high if cell.first == cell.last}
        numeric = {cell.first for row in body for cell in row if is_amount(cell.lines[-1].text)}
        over_numbers = [is_amount(cell.lines[-1].text) for cell in strip if cell.first in numeric]
        next_rule = next((at for at in self._wide_rules if at > y), None)
        gap_above = (top(strip) - bottom(above)) / size if index else 0
        gap_below = (top(below) - bottom(strip)) / size
        return {
            "boxed": self._is_boxed,
            "columns": self._columns,
            "lines above": index,
            "lines below": len(strips) - 1 - index,
            "share filled": len(strip) / self._columns,
            "has a label": strip[0].first == 0,
            "only a label": strip[-1].first == 0,
            "spans columns": _spans(strip),
            "numbers": sum(map(is_amount, values)) / max(len(values), 1),
            "periods": sum(map(is_period, values)) / max(len(values), 1),
            "words over numbers": over_numbers.count(False) / max(len(over_numbers), 1),
            "numbers over numbers": over_numbers.count(True) / max(len(over_numbers), 1),
            "decimals": any("." in text and is_amount(text) for text in values),
            "longest": max([sum([len(line.text) for line in cell.lines]) for cell in strip]),
            "length over the body's": len(last.text) / len(typical.text),
            "in brackets": last.text[0] in "([",
            "starts small": first.text[0].islower(),
            "capitals": last.text.isupper() - typical.text.isupper(),
            "label with a colon": first.text[-1] == ":" != last.text[-1],
            "ends in a colon": last.text[-1] == ":",
            "is a pair": len(strip) == 2 and is_pair(first, last),
            "bolder than the body": last.style.bold - typical.style.bold,
            "bolder label": first.style.bold - last.style.bold,
            "size over the body's": size / typical.size,
            "in the body's style": last.style == typical.style,
            "in the style above": last.style == above[-1].lines[0].style,
            "in the style below": last.style == below[-1].lines[0].style,
            "columns named above": len(named) / self._columns,
            "columns newly named": sum([cell.first not in named for cell in strip if cell.first])
            / self._columns,
            "above: spans columns": index > 0 and _spans(above),
            "above: share filled": len(above) / self._columns,
            "above: has a label": above[0].first == 0,
            "below: share filled": len(below) / self._columns,
            "below: has a label": below[0].first == 0,
            "written with the line above": index > 0 and first.order < above[-1].lines[-1].order,
            "gap above": gap_above,
            "gap below": gap_below,
            "nearer the line above": gap_below - gap_above,
            "ruled above": self._ruled_share(index - 1) if index else 0,
            "ruled below": self._ruled_share(index),
            "wide rules above": sum([at < y for at in self._wide_rules]),
            "wide rules per line": len(self._wide_rules) / (len(strips) - 1),
            "lines to a wide rule": sum([y < at < next_rule for at in self._middles]) if next_rule else _FAR,
            "lines to a record": next((n for n, found in enumerate(self._records[index:]) if found), _FAR),
        }


def _spans(strip: list[GridCell]) -> bool:
    return any(cell.first < cell.last for cell in strip)

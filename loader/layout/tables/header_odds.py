"""Asks the model `table header`, from the top down, whether a line of a table is still part of its header."""

from bisect import bisect

from pincite.loader.layout.forest import Features, forest
from pincite.loader.layout.lines import length_of
from pincite.loader.layout.pairs import is_pair
from pincite.loader.layout.ruling_lines import Rule, between
from pincite.loader.layout.tables.rows import GridRow, bottom, is_record, top
from pincite.loader.layout.tables.values import is_amount, is_period, share
from pincite.loader.model.numbers import CURRENCY

_MOST_HEADER_LINES = 8
_BODY_SEEN = 5  # lines under the one in question
_FAR = 12  # lines
_WIDE = 0.9  # of the table's width
_MONEY_SIGNS = frozenset(f".,{CURRENCY}")


def count_header_lines(strips: list[GridRow], rules: list[Rule], xs: list[float], *, is_boxed: bool) -> int:
    """`strips` are printed lines, or whole rows where the table `is_boxed`. None is blank."""
    if len(strips) < 2:
        return 0
    head = TableHead(strips[: _MOST_HEADER_LINES + _FAR], rules, xs, is_boxed)
    most = min(_MOST_HEADER_LINES, len(strips) - 1)
    first = 1 if len(strips[0]) == 1 and head.plain_answer(1) else 0  # whatever stands over plain dates
    return next((index for index in range(first, most) if not head.is_header(index)), most)


class TableHead:
    """The first lines of a table, and what the model sees of each."""

    def __init__(self, strips: list[GridRow], rules: list[Rule], xs: list[float], is_boxed: bool) -> None:
        self.strips, self._rules, self._is_boxed = strips, rules, is_boxed
        self._columns, self._width = len(xs) - 1, xs[-1] - xs[0]
        self._middles = [(strip[0].lines[0].y0 + strip[0].lines[-1].y1) / 2 for strip in strips]
        inner = between(rules, self._middles[0], self._middles[-1])
        self._wide_rules = [at for at, start, end in inner if end - start > _WIDE * self._width]

    def is_header(self, index: int) -> bool:
        plain = self.plain_answer(index)
        return forest("table header").log_odds(self.features(index)) > 0 if plain is None else plain

    def plain_answer(self, index: int) -> bool | None:
        """A short cut, which the model would judge alike, for a label with money and for dates over one."""
        strip = self.strips[index]
        text = strip[-1].lines[-1].text
        if is_amount(text):
            return False if not _MONEY_SIGNS.isdisjoint(text) and _is_labelled_record(strip) else None
        names_period = strip[-1].first > 0 and is_period(text) and not is_record(strip)
        if names_period and any(map(_is_labelled_record, self.strips[index : index + _BODY_SEEN])):
            return True
        return None

    def features(self, index: int) -> Features:
        strips, strip = self.strips, self.strips[index]
        above, below = strips[index - 1] if index else strip, strips[index + 1]
        first, last, size = strip[0].lines[0], strip[-1].lines[0], strip[-1].lines[0].size
        body = strips[index + 1 : index + 1 + _FAR][-_BODY_SEEN:]
        usual = max(reversed(body), key=len)[-1].lines[0]
        named = {cell.first for high in strips[:index] for cell in high if cell.first == cell.last}
        gap_above = (top(strip) - bottom(above)) / size if index else 0
        return {
            **_wording(strip, body),
            **self._rules_around(index),
            "boxed": self._is_boxed,
            "columns": self._columns,
            "lines above": index,
            "lines below": len(strips) - 1 - index,
            "share filled": len(strip) / self._columns,
            "has a label": strip[0].first == 0,
            "only a label": strip[-1].first == 0,
            "bolder than the body": last.style.bold - usual.style.bold,
            "bolder label": first.style.bold - last.style.bold,
            "size over the body's": size / usual.size,
            "in the body's style": last.style == usual.style,
            "in the style above": last.style == above[-1].lines[0].style,
            "in the style below": last.style == below[-1].lines[0].style,
            "columns named above": len(named) / self._columns,
            "columns newly named": len({cell.first for cell in strip} - named - {0}) / self._columns,
            "above: spans columns": index > 0 and above[-1].first < above[-1].last,
            "above: share filled": len(above) / self._columns,
            "written with the line above": index > 0 and first.order < above[-1].lines[-1].order,
            "gap above": gap_above,
            "nearer the line above": (top(below) - bottom(strip)) / size - gap_above,
            "lines to a record": next(
                (n for n, s in enumerate(strips[index:]) if _is_labelled_record(s)), _FAR
            ),
        }

    def _rules_around(self, index: int) -> Features:
        over = bisect(self._wide_rules, self._middles[index])
        under = self._wide_rules[over:]
        return {
            "ruled above": self._ruled_share(index - 1) if index else 0,
            "ruled below": self._ruled_share(index),
            "wide rules above": over,
            "lines to a wide rule": bisect(self._middles, under[0]) - index - 1 if under else _FAR,
        }

    def _ruled_share(self, index: int) -> float:
        """How much of the width is ruled between this line and the next."""
        rules = between(self._rules, self._middles[index], self._middles[index + 1])
        return min(1, sum([end - start for _, start, end in rules]) / self._width)


def _wording(strip: GridRow, body: list[GridRow]) -> Features:
    first, last = strip[0].lines[0], strip[-1].lines[0]
    values = [cell.lines[-1].text for cell in strip if cell.first > 0]
    numeric = {cell.first for row in body for cell in row if is_amount(cell.lines[-1].text)}
    over_numbers = [is_amount(cell.lines[-1].text) for cell in strip if cell.first in numeric]
    return {
        "numbers": share(list(map(is_amount, values))),
        "periods": share(list(map(is_period, values))),
        "words over numbers": 1 - share(over_numbers) if over_numbers else 0,
        "numbers over numbers": share(over_numbers),
        "longest": max([length_of(cell.lines) for cell in strip]),
        "label with a colon": first.text[-1] == ":" and last.text[-1] != ":",
        "is a pair": len(strip) == 2 and is_pair(first, last),
    }


def _is_labelled_record(strip: GridRow) -> bool:
    return strip[0].first == 0 and is_record(strip)

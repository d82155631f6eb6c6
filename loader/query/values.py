"""Finds a typed value however it is printed, and ranks its places by a label."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pincite.loader.model.dates import dates_in, is_month_first
from pincite.loader.model.frames import joined_text
from pincite.loader.model.geometry import Location
from pincite.loader.model.numbers import DecimalMark, mark_of_text, numbers_in, table_scale
from pincite.loader.query.passages import Excerpt, Match, Passage, masked, unsure_parts, whole_sentences
from pincite.loader.query.quotes.matching import find_quote
from pincite.loader.query.quotes.spelling import BLANK, STRUCK

Value = str | int | float | Decimal | datetime.date

# Dates, times, and codes such as "RE-2017/505", whose digits are no numbers. "EUR20" and "20kg" are.
_CODE = re.compile(r"\d+(?:[:/]\d+)+|\b(?!(?:EUR|USD|GBP|CHF|Rs)\d)[^\W\d]+(?:[-/]?\d\w*)+(?:[-/]\w+)*")
_PART_OF_DATE = re.compile(r"(?<!\d)\d{1,4}(?!\d)")  # "20200203" may be a date or a number
_SAME_LINE_SHARE = 0.1  # a value may stand far to the right of its label
_ASKEW = 200  # points, added for a value that is neither after its label nor under it


def find_value(value: Value, passages: Sequence[Passage]) -> list[Match]:
    """Each place where the passages print the value."""
    if isinstance(value, bool) or not isinstance(value, Value):
        raise TypeError(f"locate takes a number, a date or text, not {type(value).__name__}")
    if isinstance(value, str):
        return list(find_quote(value, passages))
    everything = joined_text(passages, "\n")
    mark, month_first = mark_of_text(everything), is_month_first(everything)
    found = []
    for passage in passages:
        text = masked(STRUCK, passage.text, BLANK)
        dates = list(dates_in(text, month_first))
        if isinstance(value, datetime.date):
            spans = [(start, end) for start, end, day in dates if day.toordinal() == value.toordinal()]
        else:
            for start, end, _ in dates:
                text = text[:start] + masked(_PART_OF_DATE, text[start:end], BLANK) + text[end:]
            spans = list(_numbers_worth(float(Decimal(value)), masked(_CODE, text, BLANK), mark, passage))
        found += [[Excerpt(passage, *span)] for span in spans]
    return [Match(excerpts, whole_sentences(excerpts)) for excerpts in found if not unsure_parts(excerpts)]


def _numbers_worth(value: float, text: str, mark: DecimalMark, passage: Passage) -> Iterator[tuple[int, int]]:
    """With or without its scale or its table's. Brackets are a minus in a table, and perhaps elsewhere."""
    for number in numbers_in(text, mark):
        signs = [1] if not number.is_bracketed else [-1] if passage.columns else [1, -1]
        scales = [1, number.scale if number.scale > 1 else table_scale(passage.header)]
        if any(
            math.isclose(sign * number.value * scale, value, rel_tol=1e-13)
            for sign in signs
            for scale in scales
        ):
            yield number.start, number.end


def distance(value: Sequence[Location], labels: Sequence[Location]) -> float:
    """How far a reader's eye goes to the value from the nearest of the labels, in points."""
    return min((_distance(at, label) for at in value for label in labels), default=math.inf)


def _distance(value: Location, label: Location) -> float:
    (left, bottom, right, top), (label_left, label_bottom, label_right, label_top) = value.bbox, label.bbox
    across = max(left - label_right, label_left - right, 0)
    down = max(label_bottom - top, bottom - label_top, 0)
    if value.page != label.page:
        return math.inf
    if label_bottom < (bottom + top) / 2 < label_top and label_left <= left:
        return _SAME_LINE_SHARE * across
    is_under = not across and top < label_top
    return down if is_under else _ASKEW + across + down

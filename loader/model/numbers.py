"""Printed numbers as values: "$ 192,052", "(4,935)", "12.5%" and "1.234,50 €"."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

DecimalMark = Literal[".", ",", ""]  # empty where the text does not show it
Value = str | int | float | None

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD"
_CURRENCY = re.compile(
    rf"[A-Z]{{0,2}}\$|[€£¥₹₩₽₺₪]|(?<![^\W\d])(?:{_CODES}|kr\.?|zł|Kč|Rs\.?|Fr\.)(?![^\W\d])"
)
_NOTE_MARK = re.compile(r"(?<=[\d)%]) ?(?:[*∗†‡]+|⁽[⁰¹²³⁴-⁹ᵃ-ᶻ]+⁾|\([a-z]\))$")
_SIGNED = re.compile(
    r"(?P<open>\()? ?(?P<sign>[-–−+])? ?(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?:[.,][-–])?"
    r" ?%? ?(?P<close>\))? ?%?(?P<minus>[-−])?"
)
_NO_VALUE = re.compile(r"[-–—−‒]{1,3} ?%?|[nN]/[aA]|n\.a\.")
_DIGITS = {
    mark: re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{3}})+|[1-9]\d?(?:{re.escape(group)}\d\d)+"
        rf"{re.escape(group)}\d{{3}}|(?=[{mark}]))(?:[{mark}]\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
# Running text also has section numbers and dates, so only amounts and percentages count there.
_AMOUNT = re.compile(r"[$€£¥₹] ?\d[\d.,]*\d|(?<![\d.,])\d[\d.,]*\d ?[%€]|(?<![\d.,])\d+,\d{3}[.,]\d[\d.,]*\d")
_MOST_DIGITS = 15  # a float holds no more; anything longer is an identifier
_AGREEMENT = 0.9


class _Readings(NamedTuple):
    """What a text is worth with either decimal mark; None where it is no number with that mark."""

    with_point: int | float | None
    with_comma: int | float | None


def _readings(text: str) -> _Readings:
    match = _SIGNED.fullmatch(_NOTE_MARK.sub("", _without_currency(text)))
    if not match or bool(match["open"]) != bool(match["close"]):
        return _Readings(None, None)
    is_negative = match["open"] or match["minus"] or match["sign"] not in (None, "+")
    sign = -1 if is_negative else 1
    return _Readings(_value(match["digits"], ".", sign), _value(match["digits"], ",", sign))


def _without_currency(text: str) -> str:
    return " ".join(_CURRENCY.sub("", text).split())


def _value(digits: str, mark: str, sign: int) -> int | float | None:
    if not _DIGITS[mark].fullmatch(digits):
        return None
    whole, _, fraction = (re.sub(r"\D", "", part) for part in digits.partition(mark))
    if len(whole) > _MOST_DIGITS:
        return None
    return sign * float(f"{whole}.{fraction}") if fraction else sign * int(whole)


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    return _readings(text) != (None, None)


def is_placeholder(text: str) -> bool:
    """Whether the text is a dash or "n/a", which stand where there is no value."""
    return _NO_VALUE.fullmatch(_without_currency(text)) is not None


def number_of(text: str, mark: DecimalMark) -> Value:
    """The number that the text shows, or the text if it is none or its value hangs on an unknown `mark`."""
    with_point, with_comma = _readings(text)
    if with_point is None:
        return text if with_comma is None else with_comma
    if with_comma is None or with_point == with_comma:
        return with_point
    return {".": with_point, ",": with_comma, "": text}[mark]


def decimal_mark(texts: Iterable[str]) -> DecimalMark:
    """The mark that the texts' numbers agree on. "12.5" and "1,234,567" show it; "1,234" does not."""
    votes: Counter[DecimalMark] = Counter()
    for text in texts:
        if "." in text or "," in text:
            with_point, with_comma = _readings(text)
            if (with_point is None) != (with_comma is None):
                votes["," if with_point is None else "."] += 1
    return next((mark for mark, count in votes.items() if count >= _AGREEMENT * votes.total()), "")


def decimal_mark_of_money(texts: Iterable[str]) -> DecimalMark:
    """The mark that amounts such as "$ 192,052" and "1.250 €" suggest: money rarely has three decimals."""
    marks: set[DecimalMark] = set()
    for text in texts:
        if re.search(r"[$£¥₹] ?[-(]? ?[1-9]\d{0,2},\d{3}", text):
            marks.add(".")
        elif re.search(r"\d\.\d{3}\)? ?€", text):
            marks.add(",")
    return marks.pop() if len(marks) == 1 else ""


def amounts_in(text: str) -> list[str]:
    """The sums of money and the percentages in running text."""
    return _AMOUNT.findall(text)

"""Printed numbers: their shapes, and the values of "$ 192,052", "(4,935)", "1.234,50 €" and "ten percent"."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

DecimalMark = Literal[".", ",", ""]  # empty where the text does not show it
Value = str | int | float | None

CURRENCY = "$€£¥₹"
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD"
_MONEY = rf"[A-Z]{{0,2}}\$|[€£¥₹₩₽₺₪]|(?<![^\W\d])(?:{_CODES}|kr\.?|zł|Kč|Rs\.?|Fr\.)(?![^\W\d])"

# Shapes, for layout analysis, which asks only whether a text looks like a number. Its models were fitted
# with these, and so must be fitted again when they change.
NUMBER = re.compile(
    rf"[-–−+±<>≤≥~(\[{CURRENCY} ]*\.?\d[\d.,' ]*[)\]%*†‡ ]*(?:[a-zA-Z]{{1,2}}\)?)?[⁰¹²³⁴-⁾ ]*"
    rf"|[{CURRENCY} ]*(?:[-–—−.]{{1,3}} ?%?|[nN][/.]?[aA]\.?)"
)
_FIGURE = r"[-–−+]? ?\.?\d[\d.,]*(?: \d{3}(?!\d)[\d.,]*)* ?%?[*∗†‡⁰¹²³⁴-⁾₀-₎]*"
_UNCERTAINTY = rf" ?(?:[±→×+−]|\+/-|[eE](?=[-+−]))(?: ?{_FIGURE})| ?[(\[]{_FIGURE}(?:[,;] ?{_FIGURE})?[)\]]"
MEASUREMENT = re.compile(
    rf"[≈∼~<>≤≥(]? ?[-−]?[{CURRENCY}]? ?{_FIGURE}(?:{_UNCERTAINTY}){{0,3}}\)?[*∗†‡↑↓ ]*"
    rf"(?: ?(?:[{CURRENCY}°]|[A-Z]{{3}}|zł|Kč|kr\.))?"
)
# Digits in groups of three, or as in India. Keyword indexes store each of these as one word.
GROUPED_NUMBER = re.compile(
    r"(?<!\d)(?<!\d[.,])(?!0)"
    r"(?:\d{1,3}([,.'’ \u00a0\u2009\u202f\u066c])\d{3}(?:\1\d{3})*|\d\d?(?:,\d\d){1,6},\d{3})(?!\d)"
)
_GROUP_OF_THREE = re.compile(r"\d[,.'’ \u00a0\u2009\u202f\u066c]\d\d\d")  # far quicker to look for
# What a spreadsheet reads as a number, although it starts as a formula does.
SIGNED_NUMBER = re.compile(r"[-+]\s?[$€£¥]?\s?[\d.,]*\d([eE][-+]?\d+)?\s?[%€]?|-+")

_NOTE_MARK = re.compile(r"(?<=[\d)%]) ?(?:[*∗†‡]+|⁽[⁰¹²³⁴-⁹ᵃ-ᶻ]+⁾|\([a-z]\))$")
_CELL = re.compile(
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
    match = _CELL.fullmatch(_NOTE_MARK.sub("", _without_currency(text)))
    if not match or bool(match["open"]) != bool(match["close"]):
        return _Readings(None, None)
    is_negative = match["open"] or match["minus"] or match["sign"] not in (None, "+")
    sign = -1 if is_negative else 1
    return _Readings(_value(match["digits"], ".", sign), _value(match["digits"], ",", sign))


def _without_currency(text: str) -> str:
    return " ".join(re.sub(_MONEY, "", text).split())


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
    """The point, if there is an amount such as "$ 192,052". Euros are written both ways, and show nothing."""
    return "." if any(re.search(r"[$£¥₹] ?[-(]? ?[1-9]\d{0,2},\d{3}", text) for text in texts) else ""


def amounts_in(text: str) -> list[str]:
    """The sums of money and the percentages in running text."""
    return _AMOUNT.findall(text)


def grouped_numbers(text: str) -> Iterator[re.Match[str]]:
    """Each number that the text prints in groups of digits."""
    return GROUPED_NUMBER.finditer(text if _GROUP_OF_THREE.search(text) else "")

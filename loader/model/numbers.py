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
_GROUP_MARKS: dict[DecimalMark, str] = {".": ",", ",": "."}
_DIGITS = {
    mark: re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{3}})+|[1-9]\d?(?:{re.escape(group)}\d\d)+"
        rf"{re.escape(group)}\d{{3}}|(?=[{mark}]))(?:[{mark}]\d+)?"
    )
    for mark, group in _GROUP_MARKS.items()
}
# Running text also has section numbers and dates, so only amounts and percentages count there.
_AMOUNT = re.compile(r"[$€£¥₹] ?\d[\d.,]*\d|(?<![\d.,])\d[\d.,]*\d ?[%€]|(?<![\d.,])\d+,\d{3}[.,]\d[\d.,]*\d")
_MOST_DIGITS = 15  # a float holds no more; anything longer is an identifier
_AGREEMENT = 0.9


def _readings(text: str) -> dict[DecimalMark, int | float]:
    """What the text is worth with each decimal mark that makes it a number."""
    match = _CELL.fullmatch(_NOTE_MARK.sub("", _without_currency(text)))
    if not match or bool(match["open"]) != bool(match["close"]):
        return {}
    is_negative = match["open"] or match["minus"] or match["sign"] not in (None, "+")
    readings = {}
    for mark, shape in _DIGITS.items():
        whole, _, fraction = (re.sub(r"\D", "", part) for part in match["digits"].partition(mark))
        if shape.fullmatch(match["digits"]) and len(whole) <= _MOST_DIGITS:
            value = float(f"{whole}.{fraction}") if fraction else int(whole)
            readings[mark] = -value if is_negative else value
    return readings


def _without_currency(text: str) -> str:
    return " ".join(re.sub(_MONEY, "", text).split())


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    return bool(_readings(text))


def is_placeholder(text: str) -> bool:
    """Whether the text is a dash or "n/a", which stand where there is no value."""
    return _NO_VALUE.fullmatch(_without_currency(text)) is not None


def number_of(text: str, mark: DecimalMark) -> Value:
    """The number that the text shows, or the text if it is none or its value hangs on an unknown `mark`."""
    readings = _readings(text)
    values = set(readings.values())
    return values.pop() if len(values) == 1 else readings.get(mark, text)


def decimal_mark(texts: Iterable[str]) -> DecimalMark:
    """The mark that the texts' numbers agree on. "12.5" and "1,234,567" show it; "1,234" does not."""
    readings = (_readings(text) for text in texts if "." in text or "," in text)
    votes = Counter(mark for marks in readings if len(marks) == 1 for mark in marks)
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


_ONES = "zero|one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_WORDS = dict(zip(f"{_ONES}|{_TEENS}|{_TENS}".split("|"), [*range(20), *range(20, 100, 10)], strict=True))
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5}  # "two-thirds" is 67%
# By their power of ten. A single letter counts only beside a currency: "$5m".
_SCALES = {
    2: "hundred",
    3: "thousand|tausend|tsd|k|000",
    5: "lakh",
    6: "million(?:en)?|mio|mn|mm?",
    7: "crore",
    9: "billion|milliarden?|mrd|bn?",
    12: "trillion",
}
_SCALE = "hundred|thousand|[mb]illion(?:en)?|trillion|milliarden?|lakh|crore|tausend|tsd|mio|mrd|mn|bn"
_TABLE_SCALE = re.compile(rf"(?i)(?<!\d )\b({_SCALE})s?\b|[{CURRENCY}'’] ?(000|[km])s?\b")
# The usual name of each unit that has several spellings.
_SPELLINGS = {
    "percentage point": "percentage points?|pp",
    "basis point": "basis points?|bps",
    "%": "%|per ?cent",
    "$": r"[A-Z]{0,2}\$|USD|dollars?",
    "€": "€|EUR|[eE]uros?",
    "£": "£|GBP",
    "¥": "¥|JPY|CNY|RMB|yen|yuan",
    "°C": "° ?C|degrees Celsius",
    "°F": "° ?F|degrees Fahrenheit",
    "m": "m|met(?:re|er)s?",
    "km": "km|kilomet(?:re|er)s?",
    "kg": "kg|kilograms?",
    "second": "s|sec(?:ond)?s?",
    "minute": "min(?:ute)?s?",
    "hour": "h|hrs?|[hH]ours?",
    "day": "(?i:days?)",
}
_OTHER_UNITS = r"(?i:(?:week|month|year|cent|mile|pound)s?)|[kMGTmcµμn]?(?:m|g|Wh?|V|Hz|Pa|J|[lL]|B)|K"
_LONGEST_SYMBOL = 3  # letters; in a symbol, case counts
_UNIT = rf"{_MONEY}|%|(?:{'|'.join(_SPELLINGS.values())}|{_OTHER_UNITS})\b"
# Slow to compile, so that waits for the first search.
_IN_TEXT = rf"""(?x)(?P<lead>(?:(?:{_MONEY})\ ?|\((?=[^()]{{1,24}}\))|−\ |(?<![\w)%.])[-–−+]){{0,3}})
    (?:(?P<digits>
        (?:^|(?<=[|{CURRENCY}]\ ))\d{{1,3}}(?:\ \d{{3}})+\.\d+  # elsewhere, "2 450.00" is two numbers
        |(?<!\d\ )\d{{1,3}}(?:\ \d{{3}})+(?:,\d+|\.\d+(?=\ ?(?:{_MONEY}))|(?![.,]?\d))
        |\d+(?:[.,'’]\d+)*|(?<![\w.])\.\d+)
    |\b(?P<words>(?i:(?:{_ONES})-(?P<part>half|third|quarter|fifth)s?|(?:{_TENS})(?:[-\ ](?:{_ONES}))?
        |{_TEENS}|{_ONES}))\b(?!\ \(\d))  # "ten (10)" is one number
    (?P<minus>(?<=[.,]\d\d)-(?![\w(]|\ ?[\d{CURRENCY}]))?(?P<close>%?\))?
    (?:\ ?(?P<scale>(?i:{_SCALE}))\b|(?P<letter>(?i:[kmb]|mm))\b)?
    (?:[-\ ]?(?:(?i:business|calendar|working|consecutive|contract|full)\ )?
        (?P<unit>{_UNIT.replace(" ", "[ ]")})(?!(?<=[{CURRENCY}])\ ?\d))?"""


class Number(NamedTuple):
    """A number in running text, which is `text[start:end]` with its sign, scale and unit.

    `value` is that of its digits and minus sign, and `step` that of its last digit. Brackets around it may
    or may not make it negative.
    """

    start: int
    end: int
    value: float
    step: float
    scale: int  # 1,000,000 for "million"
    unit: str
    is_bracketed: bool


def numbers_in(text: str, mark: DecimalMark = "") -> Iterator[Number]:
    """The numbers in digits or English words. Without a `mark`, "1,250" and "1.250" are both 1250."""
    for match in re.finditer(_IN_TEXT, text):
        lead, digits = match["lead"], match["digits"] or ""
        value = _amount(match, mark)
        if value is None:
            continue
        money = re.search(_MONEY, lead)
        scale, unit = match["scale"], match["unit"] or ("%" if "%" in match[0] or match["part"] else "")
        if money:
            scale, unit = scale or match["letter"], money[0]
        decimals = len(re.split("[.,]", digits)[-1]) if isinstance(value, float) else 0
        is_negative = match["minus"] or re.search("[-–−]", lead)
        yield Number(
            *match.span(),
            value=-value if is_negative else value,
            step=10**-decimals,
            scale=_scale_of(scale or ""),
            unit=_unit_name(unit or match["letter"] or ""),
            is_bracketed="(" in lead and bool(match["close"]),
        )


def _amount(match: re.Match[str], mark: DecimalMark) -> float | None:
    if words := match["words"]:
        count = sum(_WORDS.get(word, 0) for word in re.split("[- ]", words.lower()))
        return round(100 * count / _PARTS[match["part"].lower()]) if match["part"] else count
    digits = match["digits"]
    value = number_of(digits, decimal_mark_of_money([match[0]]) or mark or ("." if "," in digits else ","))
    return None if isinstance(value, str) else value


def _scale_of(word: str) -> int:
    return next((10**power for power, words in _SCALES.items() if re.fullmatch(words, word.lower())), 1)


def _unit_name(unit: str) -> str:
    """One name for all the spellings of a unit: "$" for "USD", and "day" for "days"."""
    names = (name for name, spellings in _SPELLINGS.items() if re.fullmatch(spellings, unit))
    return next(names, unit.lower().removesuffix("s") if len(unit) > _LONGEST_SYMBOL else unit)


def table_scale(text: str) -> int:
    """1,000 if the last such remark in what stands over a table is "in thousands" or "$000", and so on."""
    remarks = _TABLE_SCALE.findall(text)
    return _scale_of("".join(remarks[-1])) if remarks else 1


def mark_of_text(text: str) -> DecimalMark:
    """The decimal mark of a whole text, by its amounts, or else by its numbers that have two decimals."""
    return decimal_mark(amounts_in(text)) or decimal_mark(
        re.findall(r"(?<![\d.,])\d+[.,]\d\d?(?![.,]?\d)", text)
    )

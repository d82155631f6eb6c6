"""Printed dates as values: "2020-02-03", "03.02.2020", "2/3/20", "3rd February 2020" and "03-Feb-20"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

# Each month's name and its abbreviations, in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = [
    "jan(?:uar[iy]?|v|vier|eiro)?|jänner|ene(?:ro)?|gen(?:naio)?",
    "feb(?:ruar[iy]?|rero|braio)?|f[eé]v(?:r|rier|ereiro)?",
    "mar(?:ch|s|zo|ço)?|m(?:ä|ae)rz?|mrz|maart|mrt",
    "a[pvb]r(?:ile?)?",
    "ma[yi]o?|mag(?:gio)?|mei",
    "jun(?:e|io?|ho)?|juin|giu(?:gno)?",
    "jul(?:y|io?|ho)?|juil(?:let)?|lug(?:lio)?",
    "aug(?:ust|ustus)?|ao[uû]t|ago(?:sto)?",
    "sep(?:t|tember|ti?embre)?|set(?:tembre|embro)?",
    "o[ckt]t(?:ober|[ou]bre)?|out(?:ubro)?",
    "nov(?:ember|i?embr[eo])?",
    "d[eéi][cz](?:ember|i?embr[eo])?",
]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d|(?<=[-/.'’])\d\d)"
_NUMERIC = r"(?P<day>\d\d?)(?P<gap>[-/]|\. ?| / )(?P<month>\d\d?)(?P=gap)(?P<year>(?:19|20)?\d\d)"
_FORMS = [
    re.compile(rf"(?i)(?<!\d)(?<!\d[.,]){form}(?![.,]?\d)")
    for form in (
        r"(?P<year>(?:19|20)\d\d)(?:[-/.]| ?[年년] ?)(?P<month>\d\d?)(?:[-/.]| ?[月월] ?)(?P<day>\d\d?)日?",
        r"\b(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)\b",
        _NUMERIC,
        rf"{_DAY}(?: of | de |[-/ ])?{_MONTH}(?: de |,? ['’]?|[-/])?{_YEAR}",
        rf"\b{_MONTH}[-/ ]?{_DAY}(?:, ?| |[-/])['’]?{_YEAR}",
    )
]
_CENTURY_TURNS = 70  # a year of two digits below this is 20xx


def is_month_first(text: str) -> bool:
    """Whether "2/3/20" is in February, as the text's other dates show, or else its currency or spelling."""
    dates = [(int(match["day"]), int(match["month"])) for match in _FORMS[2].finditer(text)]
    votes = sum(first <= 12 < second for first, second in dates)
    votes -= sum(second <= 12 < first for first, second in dates)
    return (
        votes > 0
        if votes
        else not re.search(rf"(?i)[€£₹]|\b(?:EUR|GBP|CHF|VAT|GST)\b|\d {_MONTH} \d{{4}}", text)
    )


def dates_in(text: str, month_first: bool) -> Iterator[tuple[int, int, date]]:
    """The start, end and value of each date. One with points, such as "03.02.2020", has its day first."""
    done: set[int] = set()
    for match in (match for form in _FORMS for match in form.finditer(text)):
        year, month, day = int(match["year"]), _month(match["month"]), int(match["day"])
        gap = match.groupdict().get("gap")
        if gap and (month > 12 or (month_first and day <= 12 and "." not in gap)):
            month, day = day, month
        if year < 100:
            year += 2000 if year < _CENTURY_TURNS else 1900
        with suppress(ValueError):
            if done.isdisjoint(span := range(*match.span())):
                yield *match.span(), date(year, month, day)
                done.update(span)


def _month(name: str) -> int:
    named = (number for number, names in enumerate(_MONTHS, 1) if re.fullmatch(names, name, re.IGNORECASE))
    return int(name) if name.isdecimal() else next(named)

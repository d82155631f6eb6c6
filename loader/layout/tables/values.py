"""Tells a table's values from its words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pincite.loader.layout.patterns import YEAR
from pincite.loader.model.numbers import MEASUREMENT, NUMBER

TICK, CROSS = "✓", "✗"

DIGITS = frozenset("0123456789")

_MARKS = frozenset(f"{TICK}{CROSS}✔✘×")
_DAY = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d\d?,?$")
_DATE = re.compile(r"\d\d?[./]\d\d?[./](?:19|20)\d\d")
_NUMBER_IN_LATEX = re.compile(r"\$(?:[-+<>]|\\[a-z]+ ?)?\d(?:[^A-Za-z$]|\\[a-z]+(?![a-z]))*+\$")
_LONGEST = 40  # characters
_PERIOD = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?: ?\(\w\))?\D{0,4}")


def share(answers: Sequence[bool]) -> float:
    return sum(answers) / len(answers) if answers else 0


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """A number, also with its unit or uncertainty, such as "42,50 €" or "23.9 ± 0.2"; or a tick or a dash."""
    if text in _MARKS or (text.endswith("$") and _NUMBER_IN_LATEX.fullmatch(text)):
        return True
    return bool(NUMBER.fullmatch(text) or (len(text) <= _LONGEST and MEASUREMENT.fullmatch(text)))


@lru_cache(maxsize=1024)
def is_year(text: str) -> bool:
    return bool(YEAR.fullmatch(text) or _PERIOD.fullmatch(text))


@lru_cache(maxsize=1024)
def is_period(text: str) -> bool:
    """A year, or a date or its first part: "December 31,"."""
    return (
        is_year(text.rpartition(" ")[2])
        or is_year(text)
        or _DATE.fullmatch(text) is not None
        or _DAY.search(text) is not None
    )


@lru_cache(maxsize=4096)
def is_amount(text: str) -> bool:
    """A value that is no year, and so is not likely to be a column's name."""
    return is_value(text) and not is_year(text)

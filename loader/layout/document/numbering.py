"""The numbers that headings and list items start with."""

import re
from typing import NamedTuple

from pincite.loader.layout.patterns import NAMED_SECTION

_NUMBER = r"(?P<first>\d{1,3}|[IVX]{1,6}|[A-Z])(?P<rest>(?:[.-]\d{1,3})*)"
_BARE = re.compile(rf"{_NUMBER}(?P<close>(?:\.|(?<=\d))[a-z]\b|[.):-]?)(?= |$|(?<=\.)[^\W\d]{{2}})")
_WORDED = re.compile(
    rf"(?P<word>[^\W\d_a-z][^\W\d_]{{2,}}|§|第) ?(?<![A-Z](?=[A-Z]\b|[IVX]+\b)){_NUMBER}[A-Ca-c]?"
    r"(?:[.:]?$|[.:]? ?[-–—] ?|[.:] |\.(?=[A-Z]{2})| (?=[^a-z])|[章节節条部])"
)
_CLAUSE = re.compile(r"\(?([a-h]|(?<=\()\d{1,2})[.)](?= )")
_DIVISIONS = {
    "part": "teil deel partie parte część часть bagian",
    "chapter": "kapitel hoofdstuk chapitre capítulo capitolo rozdział глава bab",
    "article": "artikel artículo articolo artigo artykuł статья pasal",
    "section": "abschnitt sección sezione seção secção раздел",
}
_IN_ENGLISH = {word: english for english, words in _DIVISIONS.items() for word in words.split()}
_TENS = ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX")
_ONES = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
ROMAN_NUMERALS = dict(enumerate(tens + ones for tens in _TENS for ones in _ONES))
ROMAN_VALUES = {numeral: value for value, numeral in ROMAN_NUMERALS.items()}


class Numbering(NamedTuple):
    scheme: str  # "1", "1)", "I", "A", or a word such as "chapter"
    parts: tuple[int, ...]  # (2, 1) for "2.1"
    end: int  # where the title starts

    @property
    def is_worded(self) -> bool:
        return self.scheme[0] not in "1IA"


def numbering_of(text: str, *, last_letter: int = 0) -> Numbering | None:
    """After an "H.", whose `last_letter` is 8, "I." is a letter too."""
    if text[:1].islower() and NAMED_SECTION.match(text):
        text = text.upper()  # it is in small capitals
    if not (match := _BARE.match(text) or _WORDED.match(text)):
        return None
    rest = [int(part) for part in re.split("[.-]", match["rest"])[1:]]
    scheme, value = _first_part(match["first"], last_letter)
    if match.re is _WORDED:
        word = match["word"].lower()
        scheme = _IN_ENGLISH.get(word, word)
    elif scheme == "A" and not (rest or match["close"]):
        return None  # the word "A"
    elif match["close"] == ")":
        scheme += ")"
    return Numbering(scheme, (value,) if rest == [0] else (value, *rest), match.end())


def _first_part(numeral: str, last_letter: int = 0) -> tuple[str, int]:
    """Its scheme and its value."""
    if numeral.isdecimal():
        return "1", int(numeral)
    is_letter = len(numeral) == 1 and (numeral not in "IVX" or letter_value(numeral) == last_letter + 1)
    return ("A", letter_value(numeral)) if is_letter else ("I", ROMAN_VALUES.get(numeral, 0))


def clause_number(text: str) -> Numbering | None:
    """One such as "(a)", "b." or "(2)", which more often starts a list's item than a heading."""
    if not (match := _CLAUSE.match(text)):
        return None
    scheme, value = _first_part(match[1].upper())
    return Numbering(f"{scheme}()", (value,), match.end())


def letter_value(letter: str) -> int:
    return ord(letter) - ord("A") + 1

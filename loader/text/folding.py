"""Makes equal the ways in which one word may be typed, for search and for quotes alike.

Keyword indexes store folded words, so a change to `fold` needs a migration of them.
"""

import re
import unicodedata
from collections.abc import Callable

# Accents, the vowel points of Hebrew and Arabic, and what only stretches a word: people leave them out.
OPTIONAL_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670"
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
    | {"ی": "ي", "ى": "ي", "ک": "ك", "ة": "ه", "ٱ": "ا"}
)


class _Translation(dict[int, str]):
    """A table for `str.translate` that converts each character when it is first met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._convert(chr(code)))


def _folded(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN_LETTERS)
    return "".join(str(unicodedata.decimal(part, part)) for part in re.sub(f"[{OPTIONAL_MARKS}]", "", parts))


def _letters(character: str) -> str:
    if unicodedata.category(character)[0] == "S" or "ʰ" <= character <= "˿":  # "™" is not "TM", and ʼ is '
        return ""
    return "".join(part for part in _folded(character) if unicodedata.category(part)[0] in "LNM")


_FOLDED, _LETTERS = _Translation(_folded), _Translation(_letters)


def fold(text: str) -> str:
    """The text in lower case, without accents or special forms, and with any script's digits as 0 to 9."""
    return text.translate(_FOLDED)


def letters_of(text: str) -> str:
    """The folded letters and digits alone, which are all that two copies of a sentence surely share."""
    return text.translate(_LETTERS)

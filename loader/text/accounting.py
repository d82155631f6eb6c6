"""Accounts for a page's characters, by comparing what was read with what the elements hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from pincite.loader.model.report import Characters, SetAside
from pincite.loader.text.cleaning import clean

# What layout analysis drops on purpose. No more can have gone for a reason than its pattern finds.
_DROPPED = {
    "line-end hyphen": re.compile(r"(?m)-(?= *$)|\xad"),
    "leader": re.compile(r"(?:[.·…_]\s*){2,}|…"),
}
# Letters that change when an accent or a script is put in its place, in ways that NFKD does not undo.
_SAME = str.maketrans("ıˆˇ`−–", "i\u0302\u030c\u0300--")
_NOT_PLAIN_ASCII = re.compile("[^\n -~]")


def count_characters(read: str, kept: str, set_aside: Iterable[SetAside]) -> Characters:
    """A character that went for no known reason is counted as "lost"."""
    before, after = _letters(read), _letters(kept)
    reasons: Counter[str] = Counter()
    extracted = before.total()
    for part in set_aside:
        reason, text = part.reason, part.text
        if reason == "repeated header":  # it was read, unlike the rest
            before -= (dropped := before & _letters(text))
            reasons[reason] += dropped.total()
        else:
            reasons[reason] += (length := _letters(text).total() + _unprintable(text))
            extracted += length
    reasons["unprintable"] = _unprintable(read)
    lacking = before - after
    cleaned = "\n".join(map(clean, read.split("\n"))) if lacking else ""
    for cause, pattern in _DROPPED.items():
        if lacking:
            lacking -= (dropped := lacking & _letters("".join(pattern.findall(cleaned))))
            reasons[cause] = dropped.total()
    reasons["lost"] = lacking.total()
    return Characters(
        extracted + reasons["unprintable"], after.total(), (after - before).total(), dict(+reasons)
    )


def _letters(text: str) -> Counter[str]:
    letters = Counter(text.replace(" ", ""))
    for letter, count in list(letters.items()):
        if (plain := _plain_form(letter)) != letter:
            del letters[letter]
            for part in plain:
                letters[part] += count
    return letters


@lru_cache(10_000)
def _plain_form(letter: str) -> str:
    return unicodedata.normalize("NFKD", clean(letter.strip())).translate(_SAME).replace(" ", "")


def _unprintable(text: str) -> int:
    unusual = set(_NOT_PLAIN_ASCII.findall(text))
    return sum(text.count(letter) for letter in unusual if not letter.isspace() and not clean(letter))

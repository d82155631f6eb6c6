"""Accounts for a page's characters, by comparing what was read with what the elements hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pincite.loader.text.cleaning import clean

# What layout analysis drops on purpose. No more can have gone for a reason than its pattern finds.
_DROPPED = {
    "line-end hyphen": re.compile(r"(?m)-(?= *$)|\xad"),
    "leader": re.compile(r"(?:[.·…_]\s*){2,}|…"),
}
# Letters that change when an accent or a script is put in its place, in ways that NFKD does not undo.
_SAME = str.maketrans("ıˆˇ`−–", "i\u0302\u030c\u0300--")


@dataclass(slots=True, frozen=True)
class Characters:
    """`extracted + added == kept + sum(set_aside.values())`. White space does not count.

    Characters are compared in their plainest form, so a ligature counts as its letters.
    `added` are those that Pincite wrote, such as the ^ before a superscript.
    """

    extracted: int
    kept: int
    added: int
    set_aside: dict[str, int]


def count_characters(read: str, kept: str, set_aside: Iterable[tuple[str, str]]) -> Characters:
    """A character that went for no known reason is counted as "lost"."""
    before, after = _letters(read), _letters(kept)
    reasons: Counter[str] = Counter()
    extracted = before.total()
    for reason, text in set_aside:
        if reason == "repeated header":  # it was read, unlike the rest
            before -= (dropped := before & _letters(text))
            reasons[reason] += dropped.total()
        else:
            reasons[reason] += (length := _letters(text).total() + _unprintable(text))
            extracted += length
    reasons["unprintable"] = _unprintable(read)
    lacking = before - after
    cleaned = "\n".join(map(clean, read.split("\n")))
    for reason, pattern in _DROPPED.items():
        if lacking:
            lacking -= (dropped := lacking & _letters("".join(pattern.findall(cleaned))))
            reasons[reason] = dropped.total()
    reasons["lost"] = lacking.total()
    return Characters(
        extracted + reasons["unprintable"], after.total(), (after - before).total(), dict(+reasons)
    )


def _letters(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKD", clean("".join(text.split()))).translate(_SAME)
    return Counter(plain.replace(" ", ""))


def _unprintable(text: str) -> int:
    return sum(text.count(letter) for letter in set(text) if not letter.isspace() and not clean(letter))

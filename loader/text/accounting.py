"""Accounts for a page's characters, by comparing what was read with what the elements hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from pincite.loader.model.report import Characters, SetAside
from pincite.loader.text.cleaning import clean

# What layout analysis drops on purpose. No more can have gone for a reason than its pattern finds.
_DROPPED = {
    "line-end hyphen": re.compile(r"(?m)-(?= *$)|\xad"),
    "leader": re.compile(r"(?:[.·…_]\s*){2,}|…"),
}
# Letters that change when an accent or a script is put in its place, in ways that NFKD does not undo.
_SAME = str.maketrans("ıˆˇ`−–", "i\u0302\u030c\u0300--")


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
    cleaned = "\n".join(map(clean, read.split("\n")))
    for cause, pattern in _DROPPED.items():
        if lacking:
            lacking -= (dropped := lacking & _letters("".join(pattern.findall(cleaned))))
            reasons[cause] = dropped.total()
    reasons["lost"] = lacking.total()
    return Characters(
        extracted + reasons["unprintable"], after.total(), (after - before).total(), dict(+reasons)
    )


def _letters(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKD", clean("".join(text.split()))).translate(_SAME)
    return Counter(plain.replace(" ", ""))


def _unprintable(text: str) -> int:
    return sum(text.count(letter) for letter in set(text) if not letter.isspace() and not clean(letter))

"""A claim or a printed sentence as what can be compared: its words, numbers and dates."""

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import mode

from pincite.loader.model.dates import is_month_first
from pincite.loader.model.elements import CELL_SEPARATOR
from pincite.loader.model.frames import joined_text
from pincite.loader.model.numbers import CURRENCY, Number, mark_of_text, numbers_in, table_scale
from pincite.loader.query.passages import Passage
from pincite.loader.text.folding import fold
from pincite.loader.text.scripts import UNSPACED
from pincite.loader.text.vocabulary import STOP_WORDS

WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
YEAR = re.compile(r"(?:19|20)\d\d")
_CURRENCY = re.compile(f"[{CURRENCY}]")
_CAPITALISED = re.compile(r"(?<=[a-z,] )[^\W\da-z]\w+")
_ENDING = re.compile(r"(?<=...)(?:ie[sd]|y?(?:ing|ed|s(?<!ss))|es|y|e)$")
_ROOT = 6  # letters, by which "require" and "requirement" are one word, in most languages
# With one of these, a claim may give a negative number without its sign.
_DOWNWARD = re.compile(
    r"(?i)\b(?:los[st]|deficit|negative|minus|outflow|spen[dt]|used|pa(?:id|y)|(?:re)?purchas|repa[iy]"
    r"|bought|cost|expen|charge|impair|decreas|declin|f[ae]ll|drop|down|reduc|lower|dividend)"
)


@lru_cache(20_000)
def stem(word: str) -> str:
    """A folded word without its English ending: "replace", "replaced" and "replacing" have one stem."""
    return _ENDING.sub("", fold(word))


def roots(text: str) -> list[str]:
    """The start of each word that is no stop word."""
    words = (word for word in WORD.findall(text.lower()) if word not in STOP_WORDS)
    return [word if word[0].isdigit() else stem(word)[:_ROOT] for word in words]


def initials_of(text: str) -> str:
    """Among which "EPS" is found for "earnings per share"."""
    return "".join(re.findall(r"\b\w", text.upper()))


def label_of(row: Passage) -> str:
    """The row's first cell that is not blank."""
    return row.text.lstrip(CELL_SEPARATOR).partition(CELL_SEPARATOR)[0]


class Background:
    """What all the passages together show: how they write numbers and dates, and their names and labels."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        text = joined_text(passages, "\n")
        self.mark, self.month_first = mark_of_text(text), is_month_first(text)
        self.currency = mode(_CURRENCY.findall(text) or [""])
        self.words = set(WORD.findall(text))  # in the case in which they are printed
        # These have a capital in the middle of a sentence, and never lack it.
        self.proper_names = {word for word in _CAPITALISED.findall(text) if word.lower() not in self.words}
        self.labels = {frozenset(roots(label_of(row))) for row in passages if row.type == "row"}

    def agreeing(self, claimed: Number, claim: str, text: str, passage: Passage, column: str = "") -> bool:
        """Whether the text, which is a sentence of the passage or a cell under `column`, has the number."""
        scale = table_scale(f"{passage.context}\n{passage.header}\n{column}") if passage.columns else 1
        unit = ""  # of a number that has none beside it
        if passage.columns and _CURRENCY.fullmatch(claimed.unit):
            unit = [self.currency, *_CURRENCY.findall(f"{passage.header} {column} {passage.text}")][-1]
        return any(
            _has_same_size(claimed, printed, scale)
            and (not claimed.unit or (printed.unit or unit) in ("", claimed.unit))
            and _has_same_sign(claimed, claim, printed, bool(passage.columns))
            for printed in numbers_in(text, self.mark)
        )


def _has_same_size(claimed: Number, printed: Number, table: int) -> bool:
    """A claim of two digits or more may be rounded. A table's scale does not hold for prices and shares."""
    scales = [printed.scale if printed.scale > 1 else table]
    is_whole_sum = _CURRENCY.fullmatch(claimed.unit) and claimed.step == 1
    if claimed.scale == printed.scale == 1 and not is_whole_sum:
        scales.append(1)
    rounding = claimed.step / 2 if abs(claimed.value) >= 10 * claimed.step else 0
    errors = (abs(abs(printed.value) * scale / claimed.scale - abs(claimed.value)) for scale in scales)
    return round(min(errors) - rounding, 9) <= 0


def _has_same_sign(claimed: Number, claim: str, printed: Number, is_in_table: bool) -> bool:
    """In running text, brackets are no minus: "thirty (30) days"."""
    if printed.value < 0 or (printed.is_bracketed and is_in_table):
        return claimed.value < 0 or claimed.is_bracketed or bool(_DOWNWARD.search(claim))
    return claimed.value >= 0 or printed.is_bracketed

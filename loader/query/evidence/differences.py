"""Names what a claim has and a passage lacks: numbers, dates, names, a negation, a row's label or column."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from more_itertools import triplewise

from pincite.loader.model.dates import dates_in
from pincite.loader.model.elements import CELL_SEPARATOR
from pincite.loader.model.numbers import Number, numbers_in
from pincite.loader.query.evidence.rows import has_other_label, other_columns
from pincite.loader.query.evidence.statements import (
    WORD,
    YEAR,
    Background,
    initials_of,
    label_of,
    roots,
    stem,
)
from pincite.loader.query.passages import Passage
from pincite.loader.text.folding import letters_of
from pincite.loader.text.vocabulary import NEGATION, STOP_WORDS

_NEGATED_WORDS = 3  # those after a negation that it bears on, not counting stop words
# As in "one of them" and "F1".
_NO_QUANTITY = re.compile(r"(?i)one\b(?! (?:\w+illion|year|month|week|day|hour))|(?<=[a-z])\d\b")
_IN_SENTENCE = re.compile(r'[\w,)%] ?[(“"]?$')
_OPENER = re.compile(r"(?:ing|ly)$")

Negations = list[tuple[str, list[str]]]  # each with the words that it bears on


class Claim:
    """A claim, read as the passages of its `background` are written."""

    def __init__(self, text: str, background: Background) -> None:
        self.text, self.background = text, background
        self.roots = set(roots(text))
        self._dates = {text[start:end]: day for start, end, day in dates_in(text, background.month_first)}
        for written in self._dates:
            text = text.replace(written, ";")
        self.numbers = {
            text[number.start : number.end]: number
            for number in numbers_in(text, background.mark)
            if not _NO_QUANTITY.match(text, number.start)
        }
        # A month is part of its date, and a unit such as "MW" of its number.
        self._no_names = WORD.findall(" ".join([*self._dates, *self.numbers]))

    def differences(self, text: str, passage: Passage) -> list[str]:
        """From the text, which is a sentence of the passage, or all of a row."""
        around = "\n".join((passage.context, passage.header, *passage.columns))
        displaced = set() if passage.columns else _displaced(self.text, text)
        printed_dates = {day for *_, day in dates_in(f"{text}\n{around}", self.background.month_first)}
        found = [f"date: {written}" for written, day in self._dates.items() if day not in printed_dates]
        for written, number in self.numbers.items():
            is_printed = self.places_of(number, text, passage) or _stands_over(written, passage)
            if not is_printed or displaced.intersection(WORD.findall(written), WORD.findall(text)):
                found.append(f"number: {written}")
        found += [f"name: {name}" for name in self._other_names(text, around, displaced)]
        found += _other_negation(self.text, text)
        if passage.columns:
            found += self._other_place(passage)
        return list(dict.fromkeys(found))

    def places_of(self, number: Number, text: str, passage: Passage) -> list[str]:
        """The names of the row's columns that have the claim's number. A sentence is one unnamed column."""
        cells = (
            zip(text.split(CELL_SEPARATOR), passage.columns, strict=False)
            if passage.columns
            else [(text, "")]
        )
        return [
            name for cell, name in cells if self.background.agreeing(number, self.text, cell, passage, name)
        ]

    def _other_names(self, text: str, around: str, displaced: set[str]) -> Iterator[str]:
        """A name from elsewhere in the file may stand for "we" or "it", unless the passage has its own."""
        printed = set(map(stem, WORD.findall(f"{text}\n{around}") + self._no_names))
        initials = initials_of(text)
        title = letters_of(around.partition("\n")[0])
        has_rival = any(stem(name) not in map(stem, WORD.findall(self.text)) for name in self._names(text))
        for name in self._names(self.text, displaced):
            is_known = stem(name) in printed or name in initials or letters_of(name) in title
            if name in displaced or not (is_known or (name in self.background.words and not has_rival)):
                yield name

    def _names(self, text: str, displaced: Collection[str] = ()) -> Iterator[str]:
        """The words with a capital. The first of a sentence or cell needs more than that to be a name."""
        for match in WORD.finditer(text):
            word = match[0]
            is_first = not _IN_SENTENCE.search(text[: match.start()][-3:])
            is_sure = word[1:] != word[1:].lower() or word in self.background.proper_names
            stands_for_name = word in displaced and not _OPENER.search(word)
            if _kind(word) == "NAME" and (not is_first or is_sure or stands_for_name):
                yield word

    def _other_place(self, row: Passage) -> Iterator[str]:
        if has_other_label(self.text, row, self.background):
            yield f"row: the passage is about {label_of(row)}"
        values = row.text.replace(label_of(row), "", 1)
        placed = {
            key: at for key, number in self.numbers.items() if (at := self.places_of(number, values, row))
        }
        for number, name in other_columns(self.text, row, placed):
            yield f"column: {number} is under {name.strip() or 'no header'}"


def _stands_over(number: str, passage: Passage) -> bool:
    """Whether a heading or a column's name has the number. A year may also be in a title."""
    title, _, headings = passage.context.partition("\n")
    is_in_title = YEAR.fullmatch(number) and number in title + passage.header
    return bool(is_in_title) or number in re.findall(r"\b\d[\d.,]*\b", " ".join((headings, *passage.columns)))


def _displaced(claim: str, sentence: str) -> set[str]:
    """The claim's names and numbers that have neither neighbour in the sentence, where a like word has one.

    That tells "the Seller pays the Buyer" from "the Buyer pays the Seller".
    """
    printed = _telling_words(sentence)
    pairs = set(pairwise(map(stem, printed)))
    slots = set()
    for left, right in pairwise(printed):
        if _kind(left) != _kind(right):  # beside another name, a name is more likely a part of it
            slots |= {(stem(left), _kind(right)), (_kind(left), stem(right))}
    words = _telling_words(claim)
    stems = ["^", *map(stem, words), "$"]
    return {
        word
        for word, (before, own, after) in zip(words, triplewise(stems), strict=True)
        if _kind(word)
        and not pairs & {(before, own), (own, after)}
        and slots & {(before, _kind(word)), (_kind(word), after)}
    }


def _telling_words(text: str) -> list[str]:
    """All but the stop words. One before a number stays, as it tells "from 5" from "to 5"."""
    words = pairwise([*WORD.findall(text), ""])
    return [word for word, following in words if word.lower() not in STOP_WORDS or following[:1].isdigit()]


def _kind(word: str) -> str:
    is_name = word[0].isupper() and word.lower() not in STOP_WORDS
    return "NUMBER" if word[0].isdigit() else "NAME" if is_name else ""


def _other_negation(claim: str, sentence: str) -> list[str]:
    """A negation that only one of the two has. The sentence's counts if it bears on words of the claim."""
    ours, theirs = _negations(claim), _negations(sentence)
    added, dropped = _unmatched(ours, theirs), _unmatched(theirs, ours)
    if added:
        return [] if dropped else [f"negation: only the claim has “{added[0][0]}”"]
    said = set(roots(claim))
    for word, negated in dropped:
        if len(said.intersection(negated)) > 1 or (not ours and said.intersection(negated[:1])):
            return [f"negation: only the passage has “{word}”"]
    return []


def _negations(text: str) -> Negations:
    return [(match[0], roots(text[match.end() :])[:_NEGATED_WORDS]) for match in NEGATION.finditer(text)]


def _unmatched(ours: Negations, theirs: Negations) -> Negations:
    negated = {root for _, following in theirs for root in following}
    return [(word, following) for word, following in ours if negated.isdisjoint(following)]

"""Finds the printed words of a phrase, whatever its case, spacing, punctuation and markup."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

from pincite.loader.model.elements import CELL_SEPARATOR
from pincite.loader.model.numbers import number_of
from pincite.loader.query.passages import Excerpt, Passage
from pincite.loader.query.quotes.spelling import BLANK, SAME_SIGNS, STRUCK, has_same_signs, letter_offsets
from pincite.loader.text.folding import OPTIONAL_MARKS, fold, letters_of
from pincite.loader.text.scripts import UNSPACED
from pincite.loader.text.vocabulary import NEGATION

# Neither "able" is printed in "unable", nor "91" in "91.5", nor "$2" in "$2 billion".
_INSIDE_WORD = re.compile(
    rf"""(?<=[^\W_{UNSPACED}])[^\W_{UNSPACED}]|(?<=\d)[-–.,:/]\d|(?<=\d[-–.,:/])\d|(?<=n)['’]t\b
    |(?<=\d)(?:\^|⁻|\ (?:thousand|[mb]illion|trillion)\b)""",
    re.VERBOSE,
)
# Looser, to find every occurrence: "2019" is in "FY2019" and "2019-2020", and "tax" in "tax²".
_LETTER = rf"[^\W\d_⁰¹²³⁴-⁹{UNSPACED}]"
_WORD_GOES_ON = re.compile(rf"(?<={_LETTER}){_LETTER}|(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_WORDS = re.compile(f"{_LETTER}+")  # so that "U.S." is not "us"
_DIGITS = re.compile(r"[\d.,' ]+")
_AFTER_NEGATION = re.compile(r"(?i)(?:\b(?:not|no|never|cannot|neither)\s+|\bnon-|n['’]t\s+|[不没沒未非])$")
_SIGNS_BEFORE = re.compile(r"(?<![\w}])(?:− |[^\w\s|])*$|$")
_SIGNS_AFTER = re.compile(r"[^\w\s|]*(?!\w)|")
_LOOK_BACK = 12  # characters


class Wording:
    """Passages as one run of letters. `texts` are their texts with markup blanked out."""

    def __init__(self, passages: Sequence[Passage], texts: Sequence[str]) -> None:
        self._passages = passages
        self._texts = dict(zip(passages, texts, strict=True))
        folded = list(map(letters_of, texts))
        self._letters = "".join(folded)
        self._starts = [0, *accumulate(map(len, folded))]
        self._offsets = cache(lambda number: letter_offsets(texts[number]))

    def find(
        self, phrase: str, start: int = 0, end: int | None = None
    ) -> Iterator[tuple[int, list[Excerpt]]]:
        """Each place between two positions among the letters: where it ends, and its part of each passage."""
        for after, excerpts in self._same_letters(phrase, start, end):
            if self._has_whole_words(excerpts[0], excerpts[-1]):
                excerpts = self._with_punctuation(phrase, excerpts)
                if self._says_the_same(phrase, excerpts):
                    yield after, excerpts

    def occurrences(self, phrase: str) -> Iterator[Excerpt]:
        """Each place within one passage, whatever stands around it. A number may have any grouping."""
        for _, (letters, *others) in self._same_letters(phrase):
            text = self._texts[letters.passage]
            if others or _WORD_GOES_ON.match(text, letters.start) or _WORD_GOES_ON.match(text, letters.end):
                continue
            (found,) = self._with_punctuation(phrase, [letters])
            printed = text[found.start : found.end]
            has_same_words = _WORDS.findall(fold(phrase)) == _WORDS.findall(fold(printed))
            is_regrouped = _DIGITS.fullmatch(phrase) and number_of(phrase, "") == number_of(printed, "")
            if is_regrouped or (has_same_words and has_same_signs(phrase, printed)):
                yield found

    def _same_letters(
        self, phrase: str, start: int = 0, end: int | None = None
    ) -> Iterator[tuple[int, list[Excerpt]]]:
        wanted = letters_of(phrase)
        while wanted and (start := self._letters.find(wanted, start, end)) >= 0:
            yield start + len(wanted), self._excerpts(start, start + len(wanted))
            start += 1

    def _excerpts(self, start: int, end: int) -> list[Excerpt]:
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        excerpts = [Excerpt(passage, 0, len(passage.text)) for passage in self._passages[first : last + 1]]
        excerpts[0] = excerpts[0]._replace(start=self._offsets(first)[start - self._starts[first]])
        excerpts[-1] = excerpts[-1]._replace(end=self._offsets(last)[end - 1 - self._starts[last]] + 1)
        return [excerpt for excerpt in excerpts if letters_of(self._texts[excerpt.passage])]

    def _has_whole_words(self, first: Excerpt, last: Excerpt) -> bool:
        """Nor is "liable" printed in "not liable", or anything in a passage that is struck out."""
        opening = self._texts[first.passage]
        return not (
            _INSIDE_WORD.match(opening, first.start)
            or _INSIDE_WORD.match(self._texts[last.passage], last.end)
            or _AFTER_NEGATION.search(opening, first.start - _LOOK_BACK, first.start)
            or any(_starts_inside(first, struck) for struck in STRUCK.finditer(opening))
        )

    def _with_punctuation(self, phrase: str, excerpts: list[Excerpt]) -> list[Excerpt]:
        """Takes in the signs and punctuation that the phrase starts and ends with."""
        offsets = letter_offsets(phrase)
        passage, start, end = excerpts[0]
        start -= _shared_signs(phrase[: offsets[0]], self._texts[passage][:start][::-1])
        excerpts[0] = Excerpt(passage, start, end)
        passage, start, end = excerpts[-1]
        end += _shared_signs(phrase[offsets[-1] + 1 :], self._texts[passage][end:])
        return [*excerpts[:-1], Excerpt(passage, start, end)]

    def _says_the_same(self, phrase: str, excerpts: list[Excerpt]) -> bool:
        """The letters agree. This checks the signs among and around them, and "not able" for "notable"."""
        first, last = excerpts[0], excerpts[-1]
        before = _SIGNS_BEFORE.findall(self._texts[first.passage], first.start - _LOOK_BACK, first.start)[0]
        after = _SIGNS_AFTER.findall(self._texts[last.passage], last.end, last.end + _LOOK_BACK)[0]
        printed = CELL_SEPARATOR.join(self._texts[passage][start:end] for passage, start, end in excerpts)
        printed = before + printed + after
        return _negations(phrase) == _negations(printed) and has_same_signs(phrase, printed)


def _starts_inside(excerpt: Excerpt, struck: re.Match[str]) -> bool:
    """A quote that has the words "struck out" itself hides nothing."""
    return struck.start() <= excerpt.start < struck.end() and not excerpt.text.startswith("struck out: ")


def _shared_signs(signs: str, text: str) -> int:
    """How many of the text's first characters are among the signs, or are spaces before one that is."""
    wanted = re.escape(signs.translate(SAME_SIGNS).replace(" ", "").replace("\n", ""))
    pattern = rf"(?:[{OPTIONAL_MARKS}]|[ {BLANK}]?[{wanted}{BLANK}])*"
    shared = re.findall(pattern, text[:_LOOK_BACK].replace("|", "\n").translate(SAME_SIGNS))[0]
    return len(shared.rstrip(BLANK))


def _negations(text: str) -> int:
    return len(NEGATION.findall(" ".join(text.replace("|", " ").replace("*", "").split())))

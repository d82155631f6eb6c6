"""Finds the printed wording of a quote, whatever its case, spacing, punctuation and markup."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

from pincite.loader.query.passages import Excerpt, Passage
from pincite.loader.query.quotes.spelling import BLANK, Spelling, fold
from pincite.loader.query.quotes.terms import Term, is_same_number, terms_of
from pincite.loader.text.scripts import UNSPACED

_ELLIPSIS = re.compile(r"[\[(]?(?:…|\.(?: ?\.){2,})[\])]?")
_LONGEST_OMISSION = 2000  # letters
_MOST_SKIPPED = 60  # passages that may interrupt a sentence: notes, a footer, a header, a table's rows
_SHORTEST_RESUMPTION = 3  # words, where an ellipsis leaves its sentence
_MOST_PLACES = 200  # that are tried for one quote
_ANCHOR = 6  # letters
_UNSPACED = re.compile(f"[{UNSPACED}]")
_NUMBER_GOES_ON = re.compile(r"\d[.,]\d")
_CONTRACTION = re.compile(r"n['’]t\b", re.IGNORECASE)
_NEGATED = re.compile(
    r"\b(?:(?:not|no|never|cannot|neither)\s+|non-)$|n['’]t\s+$|[不没沒未非]$", re.IGNORECASE
)
_CLAUSE_END = re.compile(r"[.;:!?]\s")
_SENTENCE_END = re.compile(r"[.!?。][\"'”’)]*$")
_RELATIONS = frozenset("<>≤≥≠±")
_UNITS = frozenset("%‰$€£¥₹")


class Wording:
    """Passages as one run of letters. `texts` are their texts with markup blanked out."""

    def __init__(self, passages: Sequence[Passage], texts: Sequence[str]) -> None:
        self.passages, self.texts = passages, texts
        self.folded = [fold(text) for text in texts]
        self._letters = "".join(self.folded)
        self._starts = [0, *accumulate(map(len, self.folded))]
        self._numbers = {passage: number for number, passage in enumerate(passages)}
        self._offsets = cache(lambda number: Spelling.of(texts[number]).offsets)

    def find(self, quote: str) -> list[Excerpt] | None:
        """The first place where the quote is printed, outside headers and footers if there is one."""
        places = [self._whole(quote), self._interrupted(quote), self._with_omissions(quote)]
        in_furniture = None
        for excerpts in (excerpts for found in places for excerpts in found):
            if not all(excerpt.passage.is_furniture for excerpt in excerpts):
                return excerpts
            in_furniture = in_furniture or excerpts
        return in_furniture

    def has_letters(self, phrase: str) -> bool:
        """Whether the phrase's letters and digits are printed in a row."""
        return fold(phrase) in self._letters

    def _whole(self, quote: str) -> Iterator[list[Excerpt]]:
        return (excerpts for _, excerpts in self._places(quote, 0, len(self._letters)))

    def _places(self, quote: str, start: int, end: int) -> Iterator[tuple[range, list[Excerpt]]]:
        """Each place between two positions among the letters."""
        wanted = fold(quote)
        tries = 0
        while wanted and tries < _MOST_PLACES and (start := self._letters.find(wanted, start, end)) >= 0:
            place = range(start, start + len(wanted))
            excerpts = self._excerpts([place])
            if self._has_whole_words(excerpts):
                tries += 1
                if self._says_the_same(quote, excerpts):
                    yield place, self._with_punctuation(quote, excerpts)
            start += 1

    def _interrupted(self, quote: str) -> Iterator[list[Excerpt]]:
        """Places where the quote runs to the end of a passage, and goes on at the start of a later one."""
        wanted = fold(quote)
        for number, letters in enumerate(self.folded):
            anchor, end = letters[-_ANCHOR:], self._starts[number + 1]
            if not anchor or self.passages[number].columns:
                continue
            lengths = [n for n in range(1, _ANCHOR) if anchor.endswith(wanted[:n])]
            if anchor in wanted:
                lengths += [found.end() for found in re.finditer(re.escape(anchor), wanted)]
            for length in lengths:
                is_head = length < len(wanted) and self._letters.endswith(wanted[:length], 0, end)
                if is_head and (rest := self._resumed(wanted[length:], number)):
                    excerpts = self._excerpts([range(end - length, end), *rest])
                    if self._has_whole_words(excerpts) and self._says_the_same(quote, excerpts):
                        yield self._with_punctuation(quote, excerpts)

    def _resumed(self, wanted: str, after: int) -> list[range]:
        """Where `wanted` is printed in later passages. After a sentence, only furniture may be skipped."""
        places: list[range] = []
        is_finished = _SENTENCE_END.search(self.texts[after])
        skipped = 0
        for number in range(after + 1, len(self.folded)):
            letters, start = self.folded[number], self._starts[number]
            if letters.startswith(wanted):
                return [*places, range(start, start + len(wanted))]
            if letters and wanted.startswith(letters):
                places.append(range(start, start + len(letters)))
                wanted, is_finished = wanted[len(letters) :], _SENTENCE_END.search(self.texts[number])
            elif skipped == _MOST_SKIPPED or (
                is_finished and letters and not self.passages[number].is_furniture
            ):
                break
            else:
                skipped += 1
        return []

    def _with_omissions(self, quote: str) -> Iterator[list[Excerpt]]:
        """Places where the parts between the quote's ellipses follow one another."""
        parts = [part.strip() for part in _ELLIPSIS.split(quote) if fold(part)]
        if len(parts) < 2:
            return
        for place, excerpts in self._places(parts[0], 0, len(self._letters)):
            for part in parts[1:]:
                reach = place.stop + _LONGEST_OMISSION + len(part)
                found = next(self._places(part, place.stop, reach), None)
                if found is None or not self._is_fair_omission(excerpts[-1], found[1][0], part):
                    break
                place, excerpts = found[0], excerpts + found[1]
            else:
                yield excerpts

    def _is_fair_omission(self, before: Excerpt, after: Excerpt, part: str) -> bool:
        """An ellipsis may not hide a negation, nor fetch a word or two from another sentence."""
        is_same_passage = before.passage is after.passage
        omitted = after.passage.text[before.end if is_same_passage else 0 : after.start]
        clauses = _CLAUSE_END.split(omitted)
        if any(term.kind == "negation" for term in terms_of(clauses[-1])):
            return False
        return (is_same_passage and len(clauses) == 1) or len(terms_of(part)) >= _SHORTEST_RESUMPTION

    def _excerpts(self, places: list[range]) -> list[Excerpt]:
        excerpts = []
        for place in places:
            first, last = (bisect_right(self._starts, n) - 1 for n in (place[0], place[-1]))
            for number in range(first, last + 1):
                if self.folded[number]:
                    offsets, base = self._offsets(number), self._starts[number]
                    start = offsets[place[0] - base] if number == first else 0
                    end = offsets[place[-1] - base] + 1 if number == last else len(self.texts[number])
                    excerpts.append(Excerpt(self.passages[number], start, end))
        return excerpts

    def _text(self, excerpt: Excerpt) -> str:
        return self.texts[self._numbers[excerpt.passage]]

    def _has_whole_words(self, excerpts: list[Excerpt]) -> bool:
        """Neither "able" is printed in "unable", nor "91" in "91.5", nor "liable" in "not liable"."""
        first, last = excerpts[0], excerpts[-1]
        opening, closing = self._text(first), self._text(last)
        return not (
            _is_inside_word(opening, first.start)
            or _is_inside_word(closing, last.end)
            or _NUMBER_GOES_ON.fullmatch(opening[max(first.start - 2, 0) : first.start + 1])
            or _NUMBER_GOES_ON.match(closing, last.end - 1)
            or _CONTRACTION.match(closing, last.end - 1)
            or _NEGATED.search(opening[max(first.start - 12, 0) : first.start])
        )

    def _says_the_same(self, quote: str, excerpts: list[Excerpt]) -> bool:
        """The letters agree; this checks what lies between them, such as decimal points and signs."""
        first, last = excerpts[0], excerpts[-1]
        lead, tail = (
            self._text(first)[max(first.start - 4, 0) : first.start],
            self._text(last)[last.end :][:4],
        )
        body = " ".join(self._text(excerpt)[excerpt.start : excerpt.end] for excerpt in excerpts)
        printed = lead + body + tail
        has_formula = "$" in quote and BLANK in quote
        signs = set(quote) & (_RELATIONS if has_formula else _RELATIONS | _UNITS)
        if any(quote.count(sign) > printed.count(sign) for sign in signs):
            return False
        # Other readers flatten raised and lowered digits, or drop the markup around them.
        flat = re.sub(r"\[\^|[{}^_\u200b]", "", unicodedata.normalize("NFKC", body))
        quoted = _numbers_and_negations(quote, 0, len(quote))
        return any(
            _agree(quoted, _numbers_and_negations(lead + text + tail, len(lead), len(lead) + len(text)))
            for text in (body, flat)
        )

    def _with_punctuation(self, quote: str, excerpts: list[Excerpt]) -> list[Excerpt]:
        """Takes in the signs and punctuation that the quote starts and ends with."""
        offsets = Spelling.of(quote).offsets
        opening, closing = set(quote[: offsets[0]]) - {" "}, set(quote[offsets[-1] + 1 :]) - {" "}
        passage, start, end = excerpts[0]
        while start and passage.text[start - 1] in opening:
            start -= 1
        excerpts[0] = Excerpt(passage, start, end)
        passage, start, end = excerpts[-1]
        while end < len(passage.text) and (
            passage.text[end] in closing or unicodedata.combining(passage.text[end])
        ):
            end += 1
        excerpts[-1] = Excerpt(passage, start, end)
        return excerpts


def _is_inside_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if offset else ""
    return len(pair) == 2 and (pair.isalpha() or pair.isdecimal()) and not _UNSPACED.search(pair)


def _numbers_and_negations(text: str, start: int, end: int) -> list[Term]:
    """What the same letters may hide: "1.4" is not "14", nor "now here" "nowhere"."""
    terms = terms_of(text, start, end)
    return [t for t in terms if t.kind == "negation" or (t.kind == "number" and not text[t.start].isalpha())]


def _agree(quoted: list[Term], printed: list[Term]) -> bool:
    return len(quoted) == len(printed) and all(map(is_same_number, quoted, printed))

"""Quotes to test `cite` with: sentences as PDFium reads them, and altered copies of them."""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import pypdfium2

_SENTENCE = re.compile(r"(?:(?<=[a-z]{2}[.?!])\s+|\A)([A-Z].*?[a-z)%]{2}[.?!])(?=\s+[A-Z]|\s*\Z)", re.DOTALL)
_WORD = re.compile(r"[^\s\ufffe\x02]+")
# A number that starts a line is left alone: it may be the line's own number, and no part of the sentence.
_NUMBER = re.compile(r"(?<![\w.,\n])\d+(?:[.,]\d+)*(?!\w)")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|shall|may|can|must|should|has|have|does)\b(?!\s+no)")
_NEGATION = re.compile(r"(?<!but)(?<!or) (?:not|no|never)\b(?! only)(?!\.)")
_FILLER = re.compile(r"(?<= )(?:the|a|an|also|that|such|any) ")
_OTHER_NAMES = ["Halvorsen", "Brazil", "Northwind", "Okafor", "Toronto"]
_OPPOSITES = [
    ("increase", "decrease"), ("increased", "decreased"), ("higher", "lower"), ("more", "less"),
    ("before", "after"), ("above", "below"), ("maximum", "minimum"), ("include", "exclude"),
    ("large", "small"), ("days", "months"), ("million", "billion"), ("possible", "impossible"),
]  # fmt: skip


class Word(NamedTuple):
    """The middle of a word, in points from the bottom left of its page."""

    x: float
    y: float


class Sentence(NamedTuple):
    page: int
    text: str
    words: list[Word]

    @property
    def is_one_block(self) -> bool:
        """Whether each word follows on its line or starts the next, as in unrelated text it does not."""
        steps = [(after.x - word.x, word.y - after.y) for word, after in pairwise(self.words)]
        return all(
            0 < right < 100 if abs(down) < 5 else (0 < down < 30 and right < 30) for right, down in steps
        )


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def read_sentences(path: Path, pages: int) -> tuple[list[Sentence], dict[int, list[Word]], str]:
    """The sentences of 6 to 80 words on the first pages, each page's words, and all the letters."""
    sentences, words, all_letters = [], {}, ""
    with pypdfium2.PdfDocument(path) as pdf:
        for number in range(1, min(pages, len(pdf)) + 1):
            page = pdf[number - 1]
            text_page = page.get_textpage()
            codes = (pypdfium2.raw.FPDFText_GetUnicode(text_page, n) for n in range(text_page.count_chars()))
            text = "".join(map(chr, codes))
            all_letters += letters(text)
            if page.get_rotation():
                continue
            left, bottom, _, _ = page.get_bbox()
            placed = {}
            for word in (word for word in _WORD.finditer(text) if letters(word[0])):
                x0, y0, x1, y1 = text_page.get_charbox((word.start() + word.end() - 1) // 2)
                _, y0, _, y1 = text_page.get_charbox(next(n for n in range(*word.span()) if letters(text[n])))
                placed[word.start()] = Word((x0 + x1) / 2 - left, (y0 + y1) / 2 - bottom)
            words[number] = list(placed.values())
            for match in _SENTENCE.finditer(text):
                own = [placed[start] for start in range(*match.span(1)) if start in placed]
                if 6 <= len(own) <= 80:
                    sentences.append(Sentence(number, _whole_characters(match[1]), own))
    return sentences, words, all_letters


def _whole_characters(text: str) -> str:
    """PDFium counts in UTF-16."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def spliced(one: str, other: str) -> str:
    """An invented sentence in the file's own words: the first half of one and the second half of another."""
    head, tail = one.split(), other.split()
    return " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :])


def _replaced(
    pattern: re.Pattern[str], text: str, chance: Random, change: Callable[[str], str]
) -> str | None:
    """The text with one match changed, if it has any."""
    if not (matches := list(pattern.finditer(text))):
        return None
    match = chance.choice(matches)
    return text[: match.start()] + change(match[0]) + text[match.end() :]


def _swapped(pattern: re.Pattern[str], text: str, chance: Random) -> str | None:
    """Two different matches change places, unless they are side by side in a list."""
    matches = list({match[0]: match for match in pattern.finditer(text)}.values())
    if len(matches) < 2:
        return None
    one, other = sorted(chance.sample(matches, 2), key=lambda match: match.start())
    between = text[one.end() : other.start()]
    if between.strip() in ("", ",", "and", "or"):
        return None
    return text[: one.start()] + other[0] + between + one[0] + text[other.end() :]


def _other_number(number: str, chance: Random) -> str:
    place = chance.choice([n for n, digit in enumerate(number) if digit.isdigit()])
    return number[:place] + chance.choice("123456789".replace(number[place], "")) + number[place + 1 :]


def _opposite(text: str, chance: Random) -> str | None:
    opposites = dict(_OPPOSITES) | {b: a for a, b in _OPPOSITES}
    return _replaced(re.compile(rf"\b(?:{'|'.join(opposites)})\b"), text, chance, opposites.__getitem__)


def paraphrased(text: str, chance: Random) -> str | None:
    """The sentence with a small word dropped and a hedge added: it says the same, and is not as printed."""
    shorter = _replaced(_FILLER, text, chance, lambda _: "")
    return shorter and shorter[:-1] + ", as stated."


ALTERATIONS: dict[str, Callable[[str, Random], str | None]] = {
    "a digit changed": lambda text, chance: _replaced(
        _NUMBER, text, chance, lambda n: _other_number(n, chance)
    ),
    "numbers swapped": lambda text, chance: _swapped(_NUMBER, text, chance),
    "a name changed": lambda text, chance: _replaced(
        _NAME, text, chance, lambda _: chance.choice(_OTHER_NAMES)
    ),
    "names swapped": lambda text, chance: _swapped(_NAME, text, chance),
    "negation added": lambda text, chance: _replaced(_AUXILIARY, text, chance, lambda verb: f"{verb} not"),
    "negation dropped": lambda text, chance: _replaced(_NEGATION, text, chance, lambda _: ""),
    "an opposite": _opposite,
}

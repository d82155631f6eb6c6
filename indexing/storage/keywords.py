"""Splits text into the words and stems that the keyword index holds."""

import re
import sqlite3
import unicodedata
from collections.abc import Sequence
from functools import cache

from pincite.indexing.forks import fork_safe_lock
from pincite.loader.layout.formulas.symbols import GREEK
from pincite.loader.model.numbers import grouped_numbers
from pincite.loader.text.folding import OPTIONAL_MARKS, fold
from pincite.loader.text.scripts import SEARCHED_BY_CHARACTER

# Marks count as letters, or words in Indic scripts would fall apart.
FTS_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"

_INDIC = "\u0900-\u0963\u0970-\u0dff"
# Letters and digits part, so that "XR200" finds "XR-200"; scripts without spaces go by the character.
WORD = re.compile(
    rf"\d+|[{SEARCHED_BY_CHARACTER}]|(?:[^\W\d_{SEARCHED_BY_CHARACTER}]+|[{_INDIC}{OPTIONAL_MARKS}])+"
)
# Anything but ASCII and the signs of English print, which are in no word even when normalized.
_NEEDS_FOLDING = re.compile("[^\0-\x7f\xa0£§©®·‐-―‘-•…€■-◿☐-☒]")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_RAISED_AFTER_NUMBER = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])")  # a footnote's mark is no part of the number
# With any particle before it. Repeated, since a word that itself starts so must come out as with an article.
_ARABIC_ARTICLE = re.compile(r"\b(?:[وفبك]?ال|و?لل)+(?=\w\w)")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_GREEK_LETTERS = {command: letter for letter, command in GREEK.items()}  # so that "β" finds $\beta$
is_unspaced = re.compile(f"[{SEARCHED_BY_CHARACTER}]").match
_stemming = fork_safe_lock()
_known_stems: dict[str, str] = {}
_MOST_KNOWN_STEMS = 50_000


def words(text: str) -> list[str]:
    """The words of `text`, without case, accents, special forms or the Arabic article. Digits are ASCII."""
    if text.isascii() or not _NEEDS_FOLDING.search(text):
        return _ASCII_WORD.findall(text.lower())
    plain = _ARABIC_ARTICLE.sub("", fold(_RAISED_AFTER_NUMBER.sub(" ", text)))
    return WORD.findall(unicodedata.normalize("NFC", plain))


def ungrouped_numbers(text: str) -> list[str]:
    """Each number that `text` prints in groups, as one word: "766865" for "$766,865"."""
    return [as_one_word(number[0]) for number in grouped_numbers(text)]


def as_one_word(text: str) -> str:
    return "".join(words(text))


def indexed_words(text: str) -> list[str]:
    """What finds `text`. Whole numbers and Greek letters come last, so that phrases stay in a row."""
    letters = [_GREEK_LETTERS.get(command, "") for command in _COMMAND.findall(text)]
    return words(text) + ungrouped_numbers(text) + words(" ".join(letters))


def stems(found: Sequence[str]) -> list[str]:
    """Each word as the keyword index stores it. SQLite does the stemming, here as there."""
    with _stemming:
        if len(_known_stems) > _MOST_KNOWN_STEMS:
            _known_stems.clear()
        if new := [word for word in set(found) if word not in _known_stems]:
            database = _stemmer()
            database.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", enumerate(new))
            terms = dict(database.execute("SELECT doc, term FROM terms"))
            database.rollback()
            _known_stems.update((word, terms.get(number, word)) for number, word in enumerate(new))
        return [_known_stems[word] for word in found]


@cache
def _stemmer() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute(f'CREATE VIRTUAL TABLE words USING fts5(word, tokenize="{FTS_TOKENIZER}")')
    database.execute("CREATE VIRTUAL TABLE terms USING fts5vocab(words, instance)")
    return database

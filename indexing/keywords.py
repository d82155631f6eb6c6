"""Text as keyword terms. A query goes through the same steps as a chunk, so none of it is ever syntax."""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

Term = tuple[str, ...]  # words in a row, of which "" stands for any

# Marks count as letters, or words in Indic scripts would fall apart.
FTS_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_INDIC = "\u0900-\u0963\u0970-\u0dff"
_OPTIONAL_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670"
# Letters and digits part, so that "XR200" finds "XR-200"; scripts without spaces go by the character.
_WORD = re.compile(rf"\d+|[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}]+|[{_INDIC}{_OPTIONAL_MARKS}])+")
_ASCII_WORD = re.compile(r"\d+|[A-Za-z]+")
_MARKS = re.compile(f"[{_OPTIONAL_MARKS}]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ی": "ي", "ک": "ك"}
)
_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]+)["”“»」]')

# The grammar of an English question. Documents rarely ask, so rarity alone would make "what" count most.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about all an and any are as at be been but by can could did do does for from had has have he her
        his how i if in into is it its many me much my no not of on or our please s she should so such than
        that the their them then there these they this those to was we were what when where which who whom
        whose why will with would you your""",
    )
)

_is_unspaced = re.compile(f"[{_UNSPACED}]").match
_stemming = threading.Lock()


def words(text: str) -> list[str]:
    """The words of `text`, without case, accents or special forms."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS))
    return _WORD.findall(unicodedata.normalize("NFC", plain))


def stems(found: Sequence[str]) -> list[str]:
    """Each word as the keyword index stores it. SQLite does the stemming, here as there."""
    with _stemming:
        database = _stemmer()
        database.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", enumerate(found))
        terms = dict(database.execute("SELECT doc, term FROM terms"))
        database.rollback()
    return [terms.get(number, word) for number, word in enumerate(found)]


def query_words(query: str) -> Term:
    """The query's stems, with any word in place of a stop word, unless it has no others."""
    found = words(query)
    stop = STOP_WORDS if set(found) - STOP_WORDS else frozenset()
    stemmed = ("" if word in stop else stem for word, stem in zip(found, stems(found), strict=True))
    return tuple(" ".join(stemmed).strip().split(" ")) if found else ()


def query_terms(stemmed: Term, pair_weight: float = 1) -> dict[Term, float]:
    """Each word, and each pair of neighbours, with its weight.

    Pairs reward the query's own order, as in "cost of sales" or "XR-200". In a script without spaces, pairs
    of characters stand for words.
    """
    terms: dict[Term, float] = {}
    for before, word, after in zip(["", *stemmed], stemmed, [*stemmed[1:], ""], strict=False):
        if word and not (_is_unspaced(word) and (_is_unspaced(before) or _is_unspaced(after))):
            terms[(word,)] = 1
    for first, last in pairwise(place for place, word in enumerate(stemmed) if word):
        is_word = _is_unspaced(stemmed[first]) and _is_unspaced(stemmed[last])
        terms[stemmed[first : last + 1]] = 1 if is_word else pair_weight
    return terms


def phrases(query: str) -> list[str]:
    """What the query has in quotes, bare numbers apart."""
    return [phrase for phrase in _QUOTED.findall(query) if any(map(str.isalpha, phrase))]


def fts_phrase(text: str) -> str:
    return f'"{" ".join(words(text))}"'


def matched_spans(text: str, query: str) -> list[tuple[int, int]]:
    """Where the query's words are in `text`. Matches that touch are one range."""
    wanted = query_terms(query_words(query))
    found = list(_WORD.finditer(text))
    stemmed = stems(["".join(words(match[0])) for match in found])
    spans: list[tuple[int, int]] = []
    for match, before, word, after in zip(found, ["", *stemmed], stemmed, [*stemmed[1:], ""], strict=False):
        if (word,) in wanted or (before, word) in wanted or (word, after) in wanted:
            touches = spans and spans[-1][1] == match.start()
            spans.append((spans.pop()[0] if touches else match.start(), match.end()))
    return spans


def snippet(text: str, spans: Sequence[tuple[int, int]], width: int) -> list[tuple[str, bool]]:
    """The stretch of `text` with the most different matches, as runs of text and whether each is a match."""

    def variety(start: int) -> int:
        return len(
            {text[first:last].lower() for first, last in spans if start <= first < last <= start + width}
        )

    latest = max(0, len(text) - width)
    start = max([0, *(min(latest, max(0, first - width // 6)) for first, _ in spans)], key=variety)
    end = min(len(text), start + width)
    if start:
        start = max(start, text.find(" ", start - 1, start + width // 8) + 1)
    if end < len(text):
        space = text.rfind(" ", end - width // 8, end + 1)
        end = space if space > start else end
    edges = [start, *(edge for span in spans if start <= span[0] and span[1] <= end for edge in span), end]
    runs = [(re.sub(r"\s+", " ", text[a:b]), bool(n % 2)) for n, (a, b) in enumerate(pairwise(edges))]
    runs = [("… " * (start > 0), False), *runs, (" …" * (end < len(text)), False)]
    return [run for run in runs if run[0]]


@cache
def _stemmer() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute(f'CREATE VIRTUAL TABLE words USING fts5(word, tokenize="{FTS_TOKENIZER}")')
    database.execute("CREATE VIRTUAL TABLE terms USING fts5vocab(words, instance)")
    return database

"""A sentence as terms: its words, names, numbers and negations, in a form that can be compared."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from pincite.loader.query.quotes.spelling import fold
from pincite.loader.query.quotes.vocabulary import (
    CONTRASTS,
    FUNCTION_WORDS,
    NEGATIONS,
    NUMBER_WORDS,
    QUANTITY_WORDS,
    SCALE_LETTERS,
    SPELLINGS,
    UNIT_SIGNS,
)
from pincite.loader.text.scripts import UNSPACED

Kind = Literal["function word", "word", "name", "number", "negation"]
NEGATION = "¬"  # the key of every negation; "not" is the stem of "note"

_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0de3"  # `\w` lacks combining marks
_LETTER = rf"(?:(?![{UNSPACED}])[^\W\d_⁰¹²³⁴-⁹₀-₉]|[{_MARKS}])"
_TERM = re.compile(
    rf"""(?P<idiom>(?i:\b(?:not\ (?:be\ )?limited|not\ only|without\ limit\w+|or\ not)\b|\bno\.(?=\ ?\d)))
    |(?P<negation>(?i:\b(?:fail|refus)(?:e?s|ed?|ing|ure|al)?\s+to\b))
    |(?P<number>(?:\d+|(?<![\w.])(?=\.\d))(?:[.,٫٬]\d+)*|[⁰¹²³⁴-⁹]+|[₀-₉]+|[¼-¾⅐-⅞])
    |(?:[A-Z]\.){{2,}}|{_LETTER}+(?:['’]t\b)?|[{UNSPACED}]|(?P<relation>[≤≥≠]|[<>](?=\ ?[$\d]))""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"[,٬](?=\d{3}(?!\d))")
_SIGN_BEFORE = re.compile(r"([$€£¥₹])[\s(|−–-]{0,4}$")
_SIGN_AFTER = re.compile(
    r"[\s)]{0,2}([%‰€]|(?i:per ?cent|dollars?|euros?|yen|cents?|bps|basis(?= point)|percentage(?= point))\b)"
)
_BOUND = re.compile(
    r"\b(?:(?P<lower>over|above|(?:more|greater) than|at least|in excess of|exceed(?:s|ed|ing)?)"
    r"|under|below|(?:less|fewer) than|at most)\s[$€£¥₹]?$",
    re.IGNORECASE,
)
_MINUS = re.compile(r"(?:^|[\s(=:|$€£¥])[−–-][$€£¥]?$")
_MAY_BE_MINUS = re.compile(r"(?:[−–—(-]|minus|negative)[\s$€£¥\u200b]{0,3}$")
_LOOK_BACK = 16  # characters
_SUFFIX = re.compile(r"(?<=...)(?:ie[sd]|y?(?:ing|ed|s(?<!ss))|es|y|e)$")


class Term(NamedTuple):
    """`key` is the same for the forms of a word, and for the ways to write a number.

    A number may have a `unit`: a currency or "%". Its `sign` is "?" after a bracket or a dash that stands
    apart, which may or may not make it negative. Its `bound` is ">" after "at least", and "<" after "under".
    """

    key: str
    kind: Kind
    start: int
    end: int
    unit: str = ""
    sign: Literal["+", "-", "?"] = "+"
    bound: Literal["", ">", "<"] = ""


def terms_of(text: str, start: int = 0, end: int | None = None) -> list[Term]:
    """The terms of `text[start:end]`, with their offsets in the whole text."""
    terms: list[Term] = []
    for match in _TERM.finditer(text, start, len(text) if end is None else end):
        if match["idiom"]:
            terms.append(Term(fold(match[0]), "function word", *match.span()))
        elif match["negation"]:
            terms.append(Term(NEGATION, "negation", *match.span()))
        elif match["relation"]:
            terms.append(Term(match[0], "name", *match.span()))  # like a name, it must be printed
        elif match["number"]:
            terms.append(_number(_value(match[0]), text, *match.span()))
        elif (word := fold(match[0])) in NUMBER_WORDS:
            terms.append(_number(NUMBER_WORDS[word], text, *match.span()))
        elif word in SCALE_LETTERS and terms and terms[-1].unit and terms[-1].end == match.start():
            terms.append(Term(SCALE_LETTERS[word], "number", *match.span()))
        elif word:
            terms.append(Term(*_word(match[0], is_first=not terms), *match.span()))
    return terms


def content_of(terms: Iterable[Term]) -> list[Term]:
    """The words, names and numbers."""
    return [term for term in terms if term.kind not in ("function word", "negation")]


def _value(digits: str) -> str:
    parts = re.split("[.,٫٬]", _THOUSANDS.sub("", digits))
    if len(parts) == 2 and not parts[0]:
        parts[0] = "0"
    if parts[1:] in (["0"], ["00"]):
        del parts[1]
    return ".".join(map(fold, parts))


def _number(value: str, text: str, start: int, end: int) -> Term:
    before = text[max(start - _LOOK_BACK, 0) : start]
    unit = _SIGN_AFTER.match(text, end) or _SIGN_BEFORE.search(before)
    name = UNIT_SIGNS[fold(unit[1]) or unit[1]] if unit else ""
    number = Term(value, "number", start, end, name)
    if bound := _BOUND.search(before):
        return number._replace(bound=">" if bound["lower"] else "<")
    if _MINUS.search(before):
        return number._replace(sign="-")
    return number._replace(sign="?") if _MAY_BE_MINUS.search(before) else number


@lru_cache(maxsize=20_000)
def _word(printed: str, is_first: bool) -> tuple[str, Kind]:
    word = SPELLINGS.get(fold(printed)) or fold(printed)
    if word in NEGATIONS or printed.lower().endswith(("n't", "n’t")):
        return NEGATION, "negation"
    if word in QUANTITY_WORDS:
        return stem(word), "number"
    is_capitalised = printed != printed.lower()
    if word in FUNCTION_WORDS or len(UNIT_SIGNS.get(word, "")) == 1:  # a unit's sign is part of its number
        is_name = printed.isupper() and not (is_first and len(word) == 1) and word != "i"  # "US", "Class A"
        return word, "name" if is_name else "function word"
    # Where a script has no capitals, any word may be a name.
    is_caseless = printed.lower() == printed.upper()
    is_plain_opening = is_first and (printed.endswith("ly") or word == "only" or stem(word) in MEANINGS)
    if is_caseless or (is_capitalised and not is_plain_opening):
        return stem(word), "name"
    return stem(word), "word"


def stem(word: str) -> str:
    """A folded English word without its ending: "replace", "replaced" and "replacing" have one stem."""
    return _SUFFIX.sub("", word)


def is_same_number(quoted: Term, printed: Term) -> bool:
    """A unit may be left out on either side, as a table gives it only once."""
    has_other_unit = quoted.unit and printed.unit and quoted.unit != printed.unit
    return quoted.key == printed.key and not has_other_unit and {quoted.sign, printed.sign} != {"+", "-"}


# For each stem: which of the `CONTRASTS` it belongs to, and which of its meanings it has.
MEANINGS = {
    stem(word): (contrast, meaning)
    for contrast, entry in enumerate(CONTRASTS)
    for meaning, words in enumerate(entry.split("|"))
    for word in words.split()
}
_DIRECTIONS: dict[object, int] = {
    MEANINGS[stem(word)]: way for word, way in [("rise", 1), ("more", 1), ("fall", -1), ("less", -1)]
}


def sense(term: Term) -> object:
    """What a term shares with its synonyms."""
    return MEANINGS.get(term.key, term.key)


def direction(term: Term) -> int:
    """1 for a word such as "rose" or "higher", -1 for one such as "fell", and else 0."""
    is_preposition = term.key in map(stem, ("above", "below", "over", "under"))
    return 0 if is_preposition else _DIRECTIONS.get(sense(term), 0)

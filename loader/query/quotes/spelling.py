"""Text cut down to its letters and digits, which are all that two copies of a sentence surely share."""

import html
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

BLANK = "\u200b"  # takes the place of markup, so that the text keeps its offsets

# Accents, and the vowel points of Hebrew and Arabic: people leave them out. And what only stretches a word.
_OPTIONAL_MARK = re.compile("[\u02b0-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]")
_COMMAND = re.compile(r"\\(?:(?:begin|end)\{[a-z*]+\}(?:\{[lcr|]+\})?|[A-Za-z]+)")
# From the first `$` to the last: a price among the formulas would put pairs of them out of step.
_FORMULAS = re.compile(r"\$.+\$", re.DOTALL)
_PRINTED_AS_WORDS = frozenset(
    ["arg", "cos", "det", "dim", "exp", "inf", "lim", "ln", "log", "max", "min", "sin", "sup", "tan", "tanh"]
)
_RELATIONS = {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "pm": "±", "ell": "l"}
# After a number, raised digits are a power, unless the number is a year.
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]+\]|(?:(?<!\d)|(?<=\d{4}))[⁰¹²³⁴-⁹]+|\^[a-z]\b")
_ASIDE = re.compile(r"\((?=[^()]*[^\W\d]{2})[^()]*\)")
_NOTE_REFERENCE = re.compile(r"\[\^[^\]\s]+\]")
_LINK = re.compile(r"!?\[([^\]]*)\]\((?:\w+:|#|[^\s)]*[./])[^\s)]*\)")
_TAG = re.compile(r"</?(?:t[dhr]|table|thead|tbody|br|p|li)\b[^<>]*>|<!--.*?-->")
_INLINE_TAG = re.compile(r"</?(?:su[bp]|b|i|em|strong|mark|code)>")
_BLOCK_QUOTE = re.compile(r"^(?:> )+(?:Figure: )?", re.MULTILINE)  # the label is from Pincite's Markdown
_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])(?:-\r?\n|[\xad\ufffe\x02]\s*)(?=[^\W\d])")


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        is_symbol = unicodedata.category(chr(code))[0] == "S"  # "™" is not the letters "TM"
        parts = "" if is_symbol else unicodedata.normalize("NFKD", chr(code)).casefold().replace("ı", "i")
        kept = [part for part in _OPTIONAL_MARK.sub("", parts) if unicodedata.category(part)[0] in "LNM"]
        self[code] = folded = "".join(str(unicodedata.decimal(part, part)) for part in kept)
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    """The letters in lower case and without accents, and the digits of any script as 0 to 9."""
    return text.translate(_FOLDING)


class Spelling(NamedTuple):
    """The folded `letters` of a text, and the offset in the text of each."""

    letters: str
    offsets: list[int]

    @classmethod
    def of(cls, characters: Iterable[str]) -> Self:
        parts = [fold(character) for character in characters]
        return cls("".join(parts), [offset for offset, part in enumerate(parts) for _ in part])


def plain(text: str) -> str:
    """The text at the same length, with each LaTeX command as the character that it prints, or as blanks."""
    if "\\" not in text:
        return text
    if "$" not in text and "{" in text:  # a formula without its delimiters
        return _COMMAND.sub(_as_printed, text)
    return _FORMULAS.sub(lambda formula: _COMMAND.sub(_as_printed, formula[0]), text)


def _as_printed(command: re.Match[str]) -> str:
    name = command[0][1:]
    printed = name if name in _PRINTED_AS_WORDS else _RELATIONS.get(name, "")
    with suppress(KeyError):
        greek = name.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
        printed = unicodedata.lookup(f"GREEK SMALL LETTER {greek}")
    return printed.ljust(len(command[0]), BLANK)


def without_footnote_marks(text: str) -> str:
    """The text at the same length, with blanks for the marks that people skip when they quote."""
    if text.isascii() and "^" not in text:
        return text
    return _FOOTNOTE_MARK.sub(lambda mark: BLANK * len(mark[0]), text)


def without_asides(text: str) -> str:
    """The text at the same length, with blanks for words in brackets."""
    return _ASIDE.sub(lambda aside: BLANK * len(aside[0]), text)


def without_note_references(quote: str) -> str:
    """Markdown numbers footnotes through the document, so its numbers need not be the printed ones."""
    return _NOTE_REFERENCE.sub("", quote)


def clean_quote(quote: str) -> str:
    """A quote on one line, without the Markdown, HTML and broken words that copying leaves in it."""
    quote = _INLINE_TAG.sub("", _TAG.sub(" ", _LINK.sub(r"\1", quote))).replace("[sic]", "")
    quote = _ESCAPE.sub("", plain(html.unescape(quote)))
    return " ".join(_BLOCK_QUOTE.sub("", _BROKEN_WORD.sub("", quote)).split())

"""Finds text that would come out as nonsense: its fonts misstate their characters or their size."""

import re
from collections import Counter
from itertools import compress

from more_itertools import map_reduce

from pincite.loader.model.frames import height_of, joined_text, width_of
from pincite.loader.model.page_content import Span
from pincite.loader.pdf.math_fonts import is_math_font, is_symbol_font
from pincite.loader.text.indic import is_miscoded

_ENOUGH_LETTERS = 200
_NARROWEST_LETTER, _WIDEST_LETTER = 0.1, 3.0  # font sizes; on average, in any real font
_FEWEST_VOWELS = 0.22  # a, e, i and o, of all letters; in English they are a third
_FEWEST_WORDS = 25
_UNEVEN = 0.052  # the chance that two letters are the same: 0.04 in codes, and over 0.06 in languages
_LATIN_WORD = re.compile("[A-Za-z]{3,}")
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_AS_VOWEL_OR_NOT = bytes(code in b"aeioAEIO" for code in range(256))
_GARBLED_SHARE = 0.3
# Symbol fonts put their bullets and signs at U+F020 to U+F0FF; other private codes mean nothing to a reader.
_UNMAPPED = re.compile("[\ufffd\x00-\x08\x0e-\x1f\ue000-\uf01f\uf100-\uf8ff]")
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_PRIVATE_WORD = re.compile(_PRIVATE.pattern + "{4}")
_UNMAPPED_OR_PRIVATE = f"{_UNMAPPED.pattern}|{_PRIVATE.pattern}"
_ANYTHING = re.compile("")
_LEGACY_INDIC = re.compile(
    r"(?i)preeti|kantipur|himalb|sagarmatha|kruti ?dev|devlys|chanakya|shusha|sutonny ?mj|bamini"
)
_COMMON_FONT = re.compile(
    r"(?i)times|arial|helvet|calibri|cambria|roman|sans|serif|math|symbol|^(?:CM|SF|LM)"
)
_SMALL_LETTERS = re.compile(r"(?=.*[a-z].*[a-z])[!-/:-~]{3,}")  # in ASCII, with no digits
_VOWELS = frozenset("aeiouyAEIOUY")
_UNSPEAKABLE = re.compile(r"^[^aeiouyAEIOUY]*$|^[^\[{]*[a-z][\]}]|[;+{|][a-z]")
_FEWEST_ODD_WORDS = 8
_MOST_ORNAMENTS = 8  # a row of a few kinds of sign is not text


def garbled_spans(spans: list[Span]) -> set[int]:
    """By their index."""
    text = joined_text(spans, "")
    if _is_out_of_scale(spans, len(text)):
        return set(range(len(spans)))
    lacks_vowels, is_indic = _lacks_vowels(text), not text.isascii() and is_miscoded(text)
    has_odd_characters = not text.replace("\xa0", " ").isprintable() or "\ufffd" in text
    garbled: set[int] = set()
    for font, own in map_reduce(range(len(spans)), lambda n: spans[n].style.font).items():
        parts = [spans[n].text for n in own]
        is_legacy = not spans[own[0]].style.mono and _is_legacy_indic(font, parts)
        if (
            is_legacy
            or (lacks_vowels and _is_enciphered(" ".join(parts)))
            or (is_indic and is_miscoded("\n".join(parts), fewest=1))
        ):
            garbled.update(own)
        elif has_odd_characters and (sign := _unmapped_sign(font, parts)):
            garbled.update(compress(own, map(sign.search, parts)))
    return garbled


def _is_out_of_scale(spans: list[Span], length: int) -> bool:
    """Whether a page's letters are so far from their stated size that its lines and words cannot be found."""
    if length < _ENOUGH_LETTERS:
        return False
    sample = spans[:: len(spans) // 20 + 1]
    return sum(map(_has_odd_width, sample)) > 0.8 * len(sample)


def _has_odd_width(span: Span) -> bool:
    along = height_of(span) if span.rotation % 2 else width_of(span)
    squares = span.style.size * len(span.text)
    return not _NARROWEST_LETTER * squares <= along <= _WIDEST_LETTER * squares


def _lacks_vowels(text: str) -> bool:
    kinds = text.encode("ascii", "ignore").translate(_AS_VOWEL_OR_NOT, _NOT_LETTERS)
    return len(kinds) >= _ENOUGH_LETTERS and kinds.count(1) < _FEWEST_VOWELS * len(kinds)


def _is_enciphered(text: str) -> bool:
    """A wrong map swaps letter for letter: "7KH FRQWUDFW". Unlike codes, that is as uneven as a language."""
    words = _LATIN_WORD.findall(text)
    counts = Counter("".join(words))
    is_wordy = len(set(words)) >= _FEWEST_WORDS and counts.total() > 0.5 * len(text) and len(counts) > 15
    coincidences = sum(count * (count - 1) for count in counts.values())
    return is_wordy and _lacks_vowels(text) and coincidences > _UNEVEN * counts.total() ** 2


def _is_legacy_indic(font: str, parts: list[str]) -> bool:
    """Old Indic fonts put their glyphs on ASCII codes, so that a word reads "k}n'g'" or "ljdkj"."""
    if _COMMON_FONT.search(font):
        return False
    return bool(_LEGACY_INDIC.search(font)) or _is_unspeakable(set(" ".join(parts)[:1500].split()))


def _is_unspeakable(tokens: set[str]) -> bool:
    unusual = [token for token in tokens if not token.isalpha() or _VOWELS.isdisjoint(token)]
    odd = sum(1 for token in filter(_SMALL_LETTERS.fullmatch, unusual) if _UNSPEAKABLE.search(token))
    return odd >= _FEWEST_ODD_WORDS and odd >= 0.45 * len([*filter(_SMALL_LETTERS.fullmatch, tokens)])


def _unmapped_sign(font: str, parts: list[str]) -> re.Pattern[str] | None:
    """What spoils a span, if the font lacks a Unicode map or has one that means nothing outside it."""
    if is_math_font(font) and not is_symbol_font(font):
        return None  # its glyphs are known by their names
    text = "".join(parts).replace(" ", "")
    unmapped = len(_UNMAPPED.findall(text))
    if 2 * unmapped > len(text):  # then even what looks like letters is chance
        return _ANYTHING
    if any(map(_PRIVATE_WORD.search, parts)) and len(set(_PRIVATE.findall(text))) > _MOST_ORNAMENTS:
        return re.compile(_UNMAPPED_OR_PRIVATE)
    return _UNMAPPED if unmapped > _GARBLED_SHARE * len(text) else None

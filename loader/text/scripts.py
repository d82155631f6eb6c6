"""Writing systems, as ranges for a regular expression's character class.

A pattern with `CJK` takes 2 ms to compile, so one that few documents need is kept as a string.
"""

from collections.abc import Iterable
from itertools import filterfalse

CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0002ffff"
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
# Keyword search goes by the character in these: the unspaced scripts, less punctuation, and Korean.
SEARCHED_BY_CHARACTER = SOUTHEAST_ASIAN + "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
UNSPACED = CJK + SOUTHEAST_ASIAN  # written without spaces between words


def beyond_ascii(texts: Iterable[str]) -> str:
    """Those of the texts that are not plain ASCII, as one. It is far less to search for another script."""
    return "".join(filterfalse(str.isascii, texts))

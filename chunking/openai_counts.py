"""Exact token counts for OpenAI's encodings, from the remembered counts of words and lines.

These encodings cut a text into parts by a pattern, and encode each part alone. A part always starts at the
space before a word, and at a line that is not blank and has no slash first. So the tokens on either side of
such a place add up. And any three digits are one token, so all numbers of one shape count the same.
"""

import re
from collections.abc import Callable
from functools import cache

ENCODINGS = frozenset({"cl100k_base", "o200k_base", "o200k_harmony"})  # those for which all that holds

_MOST_WORDS = 100_000  # about 10 MB
_LONGEST_WORD = 64  # bytes; a longer one is unlikely to come again
_LINE_BREAK = re.compile(rb"(\n\n?)(?= *[!-.0-~]|\Z)")
_TO_ZEROS = bytes.maketrans(b"123456789", b"000000000")

Count = Callable[[str], int]


class _OddSpacingError(Exception):
    """White space stands together in such a way that it may be one token."""


class _WordCounts(dict[bytes, int]):
    """The tokens of each word with `prefix` before it. A word may be empty, or end in line breaks."""

    __slots__ = ("_count", "_prefix")

    def __init__(self, count: Count, prefix: str) -> None:
        self._count, self._prefix = count, prefix

    def __missing__(self, word: bytes) -> int:
        text = word.decode()
        if text.isspace() or text.strip() != text.rstrip("\n"):
            raise _OddSpacingError
        tokens = self._count(self._prefix + text)
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = tokens
        return tokens


def remembering_counter(count: Count) -> Callable[[], Count]:
    """Makes a quicker `count` for each document. All share the words; each keeps its own lines."""
    first_words, later_words = _WordCounts(count, ""), _WordCounts(count, " ")
    later_word = later_words.__getitem__

    def count_words(line: bytes) -> int:
        if line.endswith(b" ") or line.find(b"   ") >= 0:
            raise _OddSpacingError
        words = iter(line.split(b" "))
        first = first_words[next(words)]
        return sum(map(later_word, words), first)

    def for_document() -> Count:
        count_line = cache(count_words)  # a line is counted alone, and then again as a part of its chunk

        def count_text(text: str) -> int:
            try:
                data = text.encode().translate(_TO_ZEROS)
                if "\n" not in text:
                    return count_line(data)
                parts = _LINE_BREAK.split(data)
                lines, line_breaks = parts[::2], parts[1::2]
                tokens = sum(map(count_line, lines))
                for line, line_break in zip(lines, line_breaks, strict=False):
                    _, space, last = line.rpartition(b" ")
                    words = later_words if space else first_words
                    tokens += words[last + line_break] - words[last]
                return tokens
            except (_OddSpacingError, UnicodeEncodeError):
                return count(text)

        return count_text

    return for_document

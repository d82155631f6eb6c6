"""Keeps the words that a page hides out of the texts that are on no page, such as the file's title."""

import glob
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, TypeVar

from pincite.loader.layout.blocks import Block
from pincite.loader.model.page_content import REDACTED
from pincite.loader.pipeline.page_result import PageResult

T = TypeVar("T")

_WORD = re.compile(r"[^\W_]{3,}")
_LONGEST_TITLE = 200  # characters
_MOST_PATTERNS = 200


class Censor:
    """Knows the hidden words of a document, and its short blocks that have a bar in them."""

    def __init__(self, results: list[PageResult], pages: Sequence[list[Block]]) -> None:
        noted = [part for result in results for part in result.report.noted]
        covered = " ".join(part.text for part in noted if part.reason in ("redacted", "covered"))
        self._words = set(_WORD.findall(covered.lower()))
        if self._words:
            self._words -= set(_WORD.findall(" ".join(result.printed.text for result in results).lower()))
        # A bar need not have words under it any more, but then a title may still spell them out.
        barred = (" ".join(block.text.split()) for page in pages for block in page if REDACTED in block.text)
        titles = [text for text in barred if len(text) < _LONGEST_TITLE and _has_other_words(text)]
        self._titles = {_pattern(title): title for title in titles[:_MOST_PATTERNS]}

    def each(self, records: Iterable[T], *names: str) -> list[T]:
        """The records, with the texts that they have under these names censored."""
        if not (self._words or self._titles):
            return list(records)
        return [self._censored_record(record, names) for record in records]

    def _censored_record(self, record: Any, names: tuple[str, ...]) -> Any:
        texts = {name: self._censored(text) for name in names if (text := getattr(record, name, ""))}
        return replace(record, **texts) if texts else record

    def _censored(self, text: str) -> str:
        plain = " ".join(text.lower().split())
        for pattern, title in self._titles.items():
            if fnmatchcase(plain, pattern):
                return title
        return _WORD.sub(lambda word: REDACTED if word[0].lower() in self._words else word[0], text)


def _has_other_words(text: str) -> bool:
    """Enough of them to know it by."""
    return len(_WORD.findall(text.replace(REDACTED, ""))) > 1


def _pattern(title: str) -> str:
    """Matches any text that has the title in it, with whatever words in place of its bars."""
    return "*" + "*".join(glob.escape(part.strip()) for part in title.lower().split(REDACTED)) + "*"

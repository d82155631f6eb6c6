"""Keeps the files that the loader is scored on out of the corpus."""

import re
from collections.abc import Iterable
from pathlib import Path

import pymupdf
from more_itertools import sliding_window

PHRASE_WORDS = 8
PAGES_READ = 40
# Licences and stock phrases make unrelated files share a little.
MAX_SHARED = 0.1


def phrases(pdf: pymupdf.Document) -> set[int]:
    """Hashes of every run of words on the first pages."""
    text = " ".join(pdf[number].get_text() for number in range(min(len(pdf), PAGES_READ)))
    return set(map(hash, sliding_window(re.findall(r"[^\W\d]+", text.casefold()), PHRASE_WORDS)))


class ScoredFiles:
    """The text of the scored PDFs. Another version of one of them overlaps it; a translation does not."""

    def __init__(self, paths: Iterable[Path]) -> None:
        opened = (pymupdf.open(path) for path in paths)
        self._files = [phrases(pdf) for pdf in opened if not pdf.needs_pass]

    def overlaps(self, pdf: pymupdf.Document) -> bool:
        """Whether the PDF holds a good part of a scored file, or a scored file a good part of it."""
        own = phrases(pdf)
        return any(len(own & other) > MAX_SHARED * min(len(own), len(other)) for other in self._files)

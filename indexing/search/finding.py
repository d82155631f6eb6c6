"""Narrows `Index.find` to the files that may have its words, and to the elements that its filters allow."""

import re

import numpy as np
from more_itertools import always_iterable

from pincite.indexing.arrays import Mask
from pincite.indexing.search.filters import Filters, wanted_pages
from pincite.indexing.search.query import fts_phrase
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.storage.keywords import ungrouped_numbers
from pincite.indexing.storage.records import file_status
from pincite.loader import Document
from pincite.loader.model.elements import with_headings
from pincite.loader.query.occurrences import find_words
from pincite.loader.query.passages import Match
from pincite.loader.query.word_boxes import areas_to_read
from pincite.loader.text.folding import letters_of


def likely_files(snapshot: Snapshot, words: str, allowed: Mask) -> list[str]:
    """The paths of the unchanged files that have the words, or their number in any grouping."""
    spellings = [words, *ungrouped_numbers(words), *re.findall(r"\d{4,}", words)]
    having = snapshot.matching(" OR ".join(map(fts_phrase, spellings)))
    numbers = np.intersect1d(snapshot.file_of[allowed], snapshot.file_of[having])
    records = map(snapshot.records.__getitem__, numbers)
    return [record.path for record in records if file_status(record) != "changed"]


def find_in(document: Document, words: str, filters: Filters) -> list[Match]:
    """The occurrences that start on the `pages`, in elements of the `types`, and under the `heading`."""
    heading, types = letters_of(filters.get("heading") or ""), filters.get("types")
    elements = [
        element
        for element, path in with_headings(document.elements)
        if heading in letters_of("".join(path)) and (not types or element.type in always_iterable(types))
    ]
    pages = wanted_pages(filters.get("pages") or "1-")
    return [
        match
        for match in find_words(words, elements)
        if any(areas_to_read(match.excerpts)[0].page in wanted for wanted in pages)
    ]

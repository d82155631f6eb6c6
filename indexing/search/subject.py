"""Parts a query into the names that say which file it means, and the subject that it asks about.

In "Which law governs the agreement between Acme and Globex?" the names would find the preamble, which prints
them most. They should pick the file, and the other words the passage.
"""

import re
from enum import IntEnum

import numpy as np
from more_itertools import split_when

from pincite.indexing.arrays import Mask
from pincite.indexing.search.keyword_scores import chunks_with, file_name_scores, name_matches
from pincite.indexing.search.query import query_terms
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.storage.keywords import stems, words
from pincite.loader.text.vocabulary import STOP_WORDS

_SMALL_NUMBER = re.compile(r"\d{1,3}")  # it names a table or a page, not a file
_CAPITALISES_NOUNS = "de"


class _Kind(IntEnum):
    """What a word of the query is to a file."""

    OTHER = 0
    PART = 1  # a proper name in its title or opening that most files have, as "Mills": it goes with a name
    NAME = 2  # such a word that few files have, or a word of the file's own name


def subject_of(snapshot: Snapshot, query: str, allowed: Mask) -> str:
    """The query without the names of the file that it names most surely; or all, if nothing else is left."""
    files = np.flatnonzero(np.bincount(snapshot.file_of[allowed]))
    if not len(files):
        return query
    file = int(files[file_name_scores(snapshot, query_terms(query))[files].argmax()])
    has_telling_capitals = snapshot.language(snapshot.starts[file]) != _CAPITALISES_NOUNS
    kinds = []
    for place, word in enumerate(found := query.split()):
        is_proper = has_telling_capitals and place > 0 and word[0].isupper()
        parts = stems(
            [part for part in words(word) if not (part in STOP_WORDS or _SMALL_NUMBER.fullmatch(part))]
        )
        kinds.append(max((_kind(snapshot, file, part, is_proper) for part in parts), default=_Kind.OTHER))
    kept: list[str] = []
    for run in split_when(zip(found, kinds, strict=True), _ends_a_name):
        if all(kind != _Kind.NAME for _, kind in run):
            kept += (word for word, _ in run)
    subject = " ".join(kept)
    return query if STOP_WORDS.issuperset(words(subject)) else subject


def _ends_a_name(this: tuple[str, _Kind], following: tuple[str, _Kind]) -> bool:
    return _Kind.OTHER in (this[1], following[1]) or this[0].endswith(("'s", "’s"))


def _kind(snapshot: Snapshot, file: int, stem: str, is_proper: bool) -> _Kind:
    matches = name_matches(snapshot, (stem,))
    few_files = max(1, len(matches) / 2)
    if matches[file] == 1 and np.count_nonzero(matches == 1) <= few_files:
        return _Kind.NAME
    if not (matches[file] and is_proper):
        return _Kind.OTHER
    positions = chunks_with(snapshot, (stem,))
    files = snapshot.file_of[positions]
    if snapshot.has_table[positions[files == file][:1]].any():  # it names a row
        return _Kind.OTHER
    return _Kind.NAME if 0 < np.count_nonzero(np.bincount(files)) <= few_files else _Kind.PART

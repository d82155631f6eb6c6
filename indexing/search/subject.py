"""Parts a query into the names that say which file it means, and the subject that it asks about.

In "Which law governs the agreement between Acme and Globex?" the names would find the preamble, which prints
them most. They should pick the file, and the other words the passage.
"""

import re

import numpy as np

from pincite.indexing.arrays import Mask
from pincite.indexing.search.keyword_scores import chunks_with, file_name_scores, name_matches
from pincite.indexing.search.query import query_terms
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.storage.keywords import stems, words
from pincite.loader.text.vocabulary import STOP_WORDS

_WORD = re.compile(r"(?!\d{1,3}\b)\b\w+(?:['’]s\b)?")  # a small number names a table or a page, not a file
_CAPITALISES_NOUNS = "de"


def subject_of(snapshot: Snapshot, query: str, allowed: Mask) -> str:
    """The query without the names of the file that it names most surely; or all, if nothing else is left."""
    files = np.flatnonzero(np.bincount(snapshot.file_of[allowed]))
    if not len(files):
        return query
    file = int(files[file_name_scores(snapshot, query_terms(query))[files].argmax()])
    has_telling_capitals = snapshot.language(snapshot.starts[file]) != _CAPITALISES_NOUNS

    def unless_a_name(word: re.Match[str]) -> str:
        is_proper = has_telling_capitals and word.start() > 0 and word[0][0].isupper()
        parts = stems([part for part in words(word[0]) if part not in STOP_WORDS])
        return "" if any(_names(snapshot, file, part, is_proper) for part in parts) else word[0]

    subject = " ".join(_WORD.sub(unless_a_name, query).split())
    return query if STOP_WORDS.issuperset(words(subject)) else subject


def _names(snapshot: Snapshot, file: int, stem: str, is_proper: bool) -> bool:
    """Whether the word is in the file's name, or is a proper name in its title or opening."""
    matches = name_matches(snapshot, (stem,))
    if not matches[file] or np.count_nonzero(matches) > max(1, len(matches) / 2):
        return False
    if matches[file] == 1:
        return True
    # A name that first stands in a table is that of a row.
    positions = chunks_with(snapshot, (stem,))
    return is_proper and not snapshot.has_table[positions[snapshot.file_of[positions] == file][:1]].any()

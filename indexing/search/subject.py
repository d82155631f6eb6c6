"""Parts a query into the names that say which file it means, and the subject that it asks about.

In "Which law governs the agreement between Acme and Globex?" the names would find the preamble, which prints
them most. They should pick the file, and the other words the passage.
"""

import re
from itertools import filterfalse

import numpy as np

from pincite.indexing.arrays import Mask
from pincite.indexing.search.keyword_scores import file_name_scores, name_matches
from pincite.indexing.search.query import query_terms
from pincite.indexing.search.snapshot import Snapshot
from pincite.indexing.storage.keywords import stems, words
from pincite.loader.text.vocabulary import STOP_WORDS

_TELLING = re.compile(r"[^\d ]+|\d{4,}")  # a small number names a table or a page, not a file
_CAPITALISES_NOUNS = "de"


def subject_of(snapshot: Snapshot, query: str, allowed: Mask) -> str:
    """The query without the names of the file that it names most surely; or all, if nothing else is left."""
    if not allowed.any():
        return query
    files = np.flatnonzero(np.bincount(snapshot.file_of[allowed]))
    file = files[file_name_scores(snapshot, query_terms(query))[files].argmax()]
    has_telling_capitals = snapshot.language(snapshot.starts[file]) != _CAPITALISES_NOUNS

    def is_name(word: str) -> bool:
        """Whether it is in the file's name or a proper name in its opening, and tells it from most files."""
        is_proper = has_telling_capitals and word[0].isupper() and not query.startswith(word)
        for stem in stems(_TELLING.findall(" ".join(set(words(word)) - STOP_WORDS))):
            matches = name_matches(snapshot, (stem,))
            is_named = matches[file] == 1 or (matches[file] and is_proper)
            if is_named and np.count_nonzero(matches) <= max(1, len(matches) / 2):
                return True
        return False

    subject = " ".join(filterfalse(is_name, query.split()))
    return query if STOP_WORDS.issuperset(words(subject)) else subject

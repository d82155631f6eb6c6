"""Tells whether a claim is about another row or column than the one that has its numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from pincite.loader.query.evidence.statements import Background, initials_of, label_of, roots
from pincite.loader.query.passages import Passage

_LEAST_OF_LABEL = 0.7  # the share of a label's words that a claim must have to name the row
_OPTIONAL = re.compile(r"(?i)\(.*?\)|^total\b")  # parts of a label that a claim need not have
_PART_OF_YEAR = re.compile(r"(?i)quarter|\bQ[1-4]|[1-4]Q|\b(?:three|six|nine|[369])[- ]months?")


def has_other_label(claim: str, row: Passage, background: Background) -> bool:
    """Whether much of the row's label is missing from the claim, or another row's label fits it better."""
    label, said = label_of(row), set(roots(claim))
    if any(acronym in initials_of(label) for acronym in re.findall(r"\b[A-Z]{3,}\b", claim)):
        return False
    own = set(roots(label))
    named, needed = own & said, set(filter(str.isalpha, roots(_OPTIONAL.sub("", label))))
    # What stands over a row completes its label: "Product" under "Revenue".
    explained = set(roots(f"{row.header} {row.context}")) | own if own <= said else own
    has_better = any(named < other <= said and other - explained for other in background.labels)
    return bool(needed) and (has_better or len(named & needed) < _LEAST_OF_LABEL * len(needed))


def other_columns(claim: str, row: Passage, placed: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Each number that stands in another column than the claim's, with that column's name.

    `placed` has, for each of the claim's numbers, the names of the columns in which the row prints it.
    """
    said = roots(claim)

    def naming(column: str) -> int:
        return len(set(roots(column)).intersection(said))

    taken = {name for names in placed.values() for name in names}
    best_free = max(map(naming, set(row.columns[1:]) - taken), default=0)
    columns = {number: max(names, key=naming) for number, names in placed.items()}
    for number, name in columns.items():
        is_part_of_year = all(map(_PART_OF_YEAR.search, placed[number])) and not _PART_OF_YEAR.search(claim)
        if is_part_of_year or naming(name) < best_free:
            yield number, name
    # "12 in 2022 and 15 in 2023" names its columns in the order of its numbers.
    for (number, name), (_, next_name) in pairwise(columns.items()):
        own, later = set(roots(name)), set(roots(next_name))
        named = [root in own for root in said if root in own ^ later]
        if named and named[-1] and not named[0]:
            yield number, name

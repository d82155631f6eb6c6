"""Tells whether a claim reads a table row rightly: its label, its columns and the way its numbers move."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pincite.loader.model.elements import CELL_SEPARATOR
from pincite.loader.query.passages import Passage
from pincite.loader.query.quotes.terms import Term, direction, sense, terms_of

Terms = Sequence[Term]
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_AMOUNT = re.compile(r"[$€£¥₹ ]*(\d{1,3}(?:,?\d{3})*(?:\.\d\d?)?) ?%?")


def misreads_row(claim: Terms, row: Passage, terms: Terms) -> bool:
    """`terms` are those of the row."""
    return (
        _has_other_label(claim, row, terms)
        or _reads_wrong_column(claim, row)
        or _is_out_of_order(claim, terms)
        or _has_wrong_trend(claim, row, terms)
    )


def _has_other_label(claim: Terms, row: Passage, terms: Terms) -> bool:
    """Whether it says "net income" of the row "Net sales"."""
    label = terms_of(row.text.partition(CELL_SEPARATOR)[0])
    claimed = set(map(sense, claim))
    printed = set(map(sense, (*terms, *terms_of("\n".join(row.columns)))))
    for order in (list, reversed):
        left_out = {sense(a) for a, b in pairwise(order(label)) if _is_word(b) and sense(b) not in claimed}
        if any(
            sense(a) in left_out and _is_word(a) and _is_word(b) and sense(b) not in printed
            for a, b in pairwise(order(claim))
        ):
            return True
    return False


def _is_word(term: Term) -> bool:
    return term.kind in ("word", "name") and not direction(term)


def _has_wrong_trend(claim: Terms, row: Passage, terms: Terms) -> bool:
    """Whether it says that a number fell, and the column of an earlier year has a smaller one."""
    directions = set(map(direction, claim)) - {0} - set(map(direction, terms))
    amounts: list[tuple[str, str]] = []  # each with its year
    for cell, header in zip(row.text.split(CELL_SEPARATOR), row.columns, strict=False):
        if (amount := _AMOUNT.fullmatch(cell)) and len(years := _YEAR.findall(header)) == 1:
            amounts.append((years[0], amount[1]))
    by_year = dict(sorted(amounts))
    if len(directions) != 1 or len(by_year) < len(amounts):  # a year has several columns
        return False
    claimed = {term.key for term in claim}
    quoted = [year for year, amount in by_year.items() if terms_of(amount)[0].key in claimed]
    named = [year for year in by_year if year in quoted or year in claimed]
    earlier = [year for year in (named if len(named) > 1 else by_year) if quoted and year < named[-1]]
    if not earlier:
        return False
    new, old = (float(by_year[year].replace(",", "")) for year in (named[-1], earlier[-1]))
    return (new - old) * directions.pop() <= 0


def _is_out_of_order(claim: Terms, row: Terms) -> bool:
    """Whether numbers that follow one another with no word between them have another order in the row."""
    printed = [term.key for term in row]
    return any(
        a.kind == b.kind == "number"
        and a.key in printed
        and b.key in printed
        and b.key not in printed[printed.index(a.key) + 1 :]
        for a, b in pairwise(claim)
    )


def _reads_wrong_column(claim: Terms, row: Passage) -> bool:
    """Whether the claim's numbers stand in other columns than those that it names, or in another order."""
    claimed = [term.key for term in claim]
    named: dict[int, set[str]] = {}  # for each column of numbers, the words of its header that are claimed
    quoted: dict[int, int] = {}  # for each column whose number is claimed, the place of that in the claim
    for column, (cell, header) in enumerate(zip(row.text.split(CELL_SEPARATOR), row.columns, strict=False)):
        terms = terms_of(cell)
        numbers = [term.key for term in terms if term.kind == "number"]
        if column and not any(term.kind in ("word", "name") for term in terms):
            named[column] = {t.key for t in terms_of(header) if t.kind != "function word"} & set(claimed)
            if numbers and numbers[0] in claimed:
                quoted[column] = claimed.index(numbers[0])
    for place in set(quoted.values()):
        columns = [column for column in quoted if quoted[column] == place]  # a number may stand in several
        if all(_is_named_less(column, named, quoted) for column in columns):
            return True
    # "12 in 2022 and 15 in 2023" names its columns in the order of its numbers.
    own_words = {c: named[c].difference(*(named[other] for other in quoted if other != c)) for c in quoted}
    places = sorted((quoted[c], min(map(claimed.index, words))) for c, words in own_words.items() if words)
    return any(a[0] < b[0] and a[1] > b[1] for a, b in pairwise(places))


def _is_named_less(column: int, named: dict[int, set[str]], quoted: dict[int, int]) -> bool:
    """Whether the claim fits the header of a column whose number it does not give better than this one's."""
    return any(len(words) > len(named[column]) for other, words in named.items() if other not in quoted)

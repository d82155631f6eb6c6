"""Finds the page numbers in running lines, and from them the page labels of a file that does not list any."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.numbering import ROMAN_NUMERALS, ROMAN_VALUES

MarginLine = tuple[int, str]  # its page and its text

_REACH = 4  # pages; so many in a row may be counted but show no number
_NO_CHANCE = 4  # pages; fewer may count along by chance, and must be the best count of their page
_FIRST_NUMERALS = ("i", "ii", "iii")  # front matter may have only one numbered page
# With the "F-" of a part that counts its own pages, or the "ACME0" of a stamp.
_NUMBER = re.compile(r"\b(?<!\d[.,])(\w{1,2}-|[A-Z]+[-_]?0(?=\d{5})|)(\d{1,8}|[ivxlIVXL]{1,8})\b(?![.,]\d)")
# Numbers that may go up by one a page and yet be no page's, as those of invoices do.
_VALUE = re.compile(
    r"(?i)\b(?:page|seite|p[aá]gina|p\.)(?: no\.?)?:? (?P<page>\S+)"
    r"|(?:\b(?:no|nr|number|ref)\b[.:]*|[#:$€£]) ?\S+|[^\W\d]{2}[ -]\d{3}\S*|\b0\d+|\d+[-/]\d{3,}"
    r"|\d+[-/.]\d+[-/.]\d+|\d\d?\.? \w+ \d{4}\b|\d\d?, \d{4}\b"
)


class Count(NamedTuple):
    """A way of numbering pages."""

    prefix: str
    one: str  # as it writes it: "1", "i" or "I"
    step: int  # 2 where each page of the file is a spread
    offset: int

    def label(self, page: int) -> str:
        """Empty where the count has not begun."""
        number = self.step * page + self.offset
        if self.one == "1":
            return f"{self.prefix}{number}" if number > 0 else ""
        numeral = ROMAN_NUMERALS.get(number, "")
        return numeral if self.one == "I" else numeral.lower()


class _Number(NamedTuple):
    """A number in a line, and the count that it would be part of."""

    line: MarginLine
    match: re.Match[str]
    context: str  # it and what is next to it; a page's number has another on each page
    numbering: Count


def without_page_numbers(lines: Iterable[MarginLine]) -> dict[MarginLine, str]:
    """What is left of each line that has its page's number."""
    rests: dict[MarginLine, str] = {}
    for line, match, _, _ in _page_numbers(lines):
        rest = rests.get(line, line[1])
        rests[line] = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    return {line: " ".join(rest.split()) for line, rest in rests.items()}


def _page_numbers(lines: Iterable[MarginLine]) -> list[_Number]:
    """The numbers from which a page nearby counts on, those of the longest count last."""
    found = [number for line in lines for number in _numbers_in(line)]
    counts = {(own.line[0], own.numbering) for own in found}
    contexts = {(own.line[0], own.context) for own in found}
    counting = [
        own
        for own in found
        if own.line[1] in _FIRST_NUMERALS
        or (
            _is_nearby(own.line[0], own.numbering, counts)
            and not _is_nearby(own.line[0], own.context, contexts)
        )
    ]
    votes = Counter(own.numbering for own in counting if not _is_value(own.match))
    counting.sort(key=lambda own: votes[own.numbering])
    most = {own.line[0]: votes[own.numbering] for own in counting}
    return [own for own in counting if votes[own.numbering] >= (min(most[own.line[0]], _NO_CHANCE) or 1)]


def _is_nearby(page: int, shown: object, on_pages: Set[tuple[int, object]]) -> bool:
    return not on_pages.isdisjoint(
        [(page - 1, shown), (page + 1, shown), (page - 2, shown), (page + 2, shown)]
    )


def _numbers_in(line: MarginLine) -> Iterator[_Number]:
    page, text = line
    for match in _NUMBER.finditer(text):
        prefix, number = match.groups()
        context = text[max(match.start() - 4, 0) : match.end() + 4]
        if number.isdecimal():
            for step in (1, 2):
                yield _Number(line, match, context, Count(prefix, "1", step, int(number) - step * page))
        elif value := ROMAN_VALUES.get(number.upper()):
            yield _Number(line, match, context, Count("", "i" if number.islower() else "I", 1, value - page))


def _is_value(number: re.Match[str]) -> bool:
    values = _VALUE.finditer(number.string)
    return any(value.start() < number.end() <= value.end() and not value["page"] for value in values)


def printed_labels(pages: list[list[Block]], page_count: int) -> dict[int, str]:
    """Each page's printed number, or the one that it has in the count of a page near it.

    Any other page is labelled by its place in the file, in brackets if another page has that label.
    """
    lines = [(b.page, b.text) for page in pages for b in page if b.type in ("header", "footer")]
    counts = {line[0]: count for line, _, _, count in _page_numbers(lines) if not count.prefix.endswith("0")}
    labels = {page: count.label(page) for page, count in counts.items()}
    numbered, taken = sorted(counts), {"", *labels.values()}
    for page in range(1, page_count + 1):
        if page not in labels and (label := _counted_label(page, numbered, counts)) not in taken:
            labels[page] = label
            taken.add(label)
    return {
        page: f"[{page}]" if str(page) in taken else str(page) for page in range(1, page_count + 1)
    } | labels


def _counted_label(page: int, numbered: list[int], counts: dict[int, Count]) -> str:
    """Counts back from the next numbered page, or else on from the last, if that is near or in an excerpt."""
    after = bisect(numbered, page)
    label = counts[numbered[after]].label(page) if after < len(numbered) else ""
    if label or not after:
        return label
    last = numbered[after - 1]
    return counts[last].label(page) if page - last <= _REACH or counts[last].offset > _REACH else ""

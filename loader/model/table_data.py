"""Tables as data: column names, row dictionaries, and CSV that is safe in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby

_FORMULA_START = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+]\s?[$€£¥]?\s?[\d.,]*\d([eE][-+]?\d+)?\s?[%€]?|-+")


def unique_names(names: Iterable[str], taken: Iterable[str] = (), longest: int = 10**6) -> list[str]:
    """A name that came before, in any case, gets _2, _3 and so on. `longest` is in bytes."""
    used = {name.casefold() for name in taken}
    numbers: dict[str, Iterator[int]] = {}
    result = []
    for name in names:
        stem = unique = _shortened(name, longest)
        while unique.casefold() in used:
            suffix = f"_{next(numbers.setdefault(stem, count(2)))}"
            unique = _shortened(stem, longest - len(suffix)) + suffix
        used.add(unique.casefold())
        result.append(unique)
    return result


def _shortened(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore")


def column_names(header: list[list[str]], column_count: int) -> list[str]:
    """Each column's tiers joined, top first. One with no header is named by its place."""
    tiers = ([text for text, _ in groupby(row[column] for row in header)] for column in range(column_count))
    names = (" ".join(" ".join(texts).split()) for texts in tiers)
    return unique_names(name or f"column_{number}" for number, name in enumerate(names, 1))


def csv_text(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A number does not."""
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([_inert(text) for text in row] for row in rows)
    return out.getvalue()


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA_START.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text

"""Tables as data: column names, numbers, and CSV that is safe in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby

from pincite.loader.model.numbers import (
    DecimalMark,
    Value,
    decimal_mark,
    decimal_mark_of_money,
    is_number,
    is_placeholder,
    number_of,
)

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


def with_numbers(rows: list[list[str]], document_mark: DecimalMark) -> list[list[Value]]:
    """The rows with numbers for their texts. The table's own decimal mark goes before the document's."""
    if not rows:
        return []
    labels = [row[0] for row in rows]
    has_labels = not all(is_number(label) or is_placeholder(label) for label in labels if label)
    columns = list(zip(*rows, strict=True))[1 if has_labels else 0 :]
    texts = [text for column in columns for text in column]
    mark = decimal_mark(texts) or document_mark or decimal_mark_of_money(texts)
    values = [_column_values(column, labels, mark) for column in columns]
    return [list(row) for row in zip(*([labels, *values] if has_labels else values), strict=True)]


def _column_values(column: Sequence[str], labels: list[str], mark: DecimalMark) -> list[Value]:
    """Among numbers, a blank has no value, and nor has a section row's label that spans the column."""
    if any(re.fullmatch(r"0\d+", text) for text in column):  # codes, such as those of postal districts
        return list(column)
    has_numbers = any(is_number(text) or is_placeholder(text) for text in column)
    values: list[Value] = []
    for text, label in zip(column, labels, strict=True):
        is_filler = text in ("", label) and not is_number(text)
        values.append(None if is_placeholder(text) or (has_numbers and is_filler) else number_of(text, mark))
    return values


def csv_text(rows: Iterable[Sequence[Value]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A number does not."""
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([_inert(value) for value in row] for row in rows)
    return out.getvalue()


def _inert(value: Value) -> Value:
    is_formula = (
        isinstance(value, str) and _FORMULA_START.match(value) and not _SIGNED_NUMBER.fullmatch(value)
    )
    return f"'{value}" if is_formula else value

"""Tables as data: column names, numbers, and CSV that is safe in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby, pairwise

from pincite.loader.model.numbers import (
    SIGNED_NUMBER,
    DecimalMark,
    Value,
    decimal_mark,
    decimal_mark_of_money,
    is_number,
    is_placeholder,
    number_of,
)

_FORMULA_START = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")
_POSITION = re.compile(r"[1-9]\d?(?:\.0?[1-9]\d?)*\.?")  # "1.2", "1.10", "3.01"
_BRACKETED = re.compile(r"\(\d*[.,]\d+\)\**")
_MINUS_OR_STARS = re.compile(r"[-–−]\d*[.,]\d+|\d*[.,]\d+[*∗]{2,3}$")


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
    columns = list(zip(*rows, strict=True))
    labels = list(columns[0])
    has_labels = not all(is_number(label) or is_placeholder(label) for label in labels if label)
    numeric = {
        place: column
        for place, column in enumerate(columns)
        if (place or not has_labels) and not _holds_codes(column, is_first=not place)
    }
    texts = [text for column in numeric.values() for text in column]
    mark = decimal_mark(texts) or document_mark or decimal_mark_of_money(texts)
    is_statistical = any(map(_MINUS_OR_STARS.match, texts))
    values: list[Sequence[Value]] = list(columns)
    for place, column in numeric.items():
        values[place] = _column_values(column, labels, mark, is_statistical)
    return list(map(list, zip(*values, strict=True)))


def _holds_codes(column: Sequence[str], is_first: bool) -> bool:
    """Whether its digits are names: postal districts such as 01069, or positions such as 1.9, 1.10, 2.1."""
    texts = list(filter(None, column))
    if any(re.fullmatch(r"0\d+", text) for text in texts):
        return True
    if "." not in "".join(texts) or not all(map(_POSITION.fullmatch, texts)):
        return False
    steps = list(pairwise(list(map(int, re.findall(r"\d+", text))) for text in texts))
    if is_first:
        return all(before < after for before, after in steps)
    return bool(steps) and all(before < after and after[-1] in (1, before[-1] + 1) for before, after in steps)


def _column_values(
    column: Sequence[str], labels: Sequence[str], mark: DecimalMark, is_statistical: bool
) -> list[Value]:
    """Among numbers, a blank has no value, and nor has a section row's label that spans the column.

    A fraction in brackets may be a standard error and no loss. It stays text in a table that has minus signs
    or stars, in a row without a label of its own, and if it has more decimals than money has.
    """
    has_numbers = any(is_number(text) or is_placeholder(text) for text in column)
    values: list[Value] = []
    for text, label, label_above in zip(column, labels, ["", *labels], strict=False):
        value = number_of(text, mark)
        if isinstance(value, float) and _BRACKETED.fullmatch(text):
            is_unsure = is_statistical or label in ("", label_above) or value != round(value, 2)
            value = text if is_unsure else value
        elif is_placeholder(text) or (has_numbers and text in ("", label) and not is_number(text)):
            value = None
        values.append(value)
    return values


def csv_text(rows: Iterable[Sequence[Value]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A number does not."""
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([_inert(value) for value in row] for row in rows)
    return out.getvalue()


def _inert(value: Value) -> Value:
    is_formula = isinstance(value, str) and _FORMULA_START.match(value) and not SIGNED_NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value

"""Checks that annual reports' statements load as numbers that add up: `python -m eval.statements FOLDER`.

It needs no labels. A dropped, merged or shifted cell breaks a sum, and a lost header leaves no years.
"""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pandas
from numpy.typing import NDArray

import pincite
from pincite import Document, Table

Amounts = NDArray[np.float64]  # a row's value in each year


class Statement(NamedTuple):
    """`title` finds it. Each of `totals` must be the label of a row that the rows above it add up to."""

    title: str
    totals: tuple[str, ...]
    signs: tuple[int, ...] = (1,)  # an income statement may print its costs without a minus


STATEMENTS = {
    "income": Statement(
        r"statements? of (consolidated )?(operations|income|earnings)|(income|earnings) statements?",
        (r"net \(?(income|earnings|loss)|profit",),
        (1, -1),
    ),
    "balance": Statement(
        r"balance sheets?|statements? of (consolidated )?financial (position|condition)",
        (
            r"^total assets|^(total)?$",
            r"liabilities.* (equity|deficit|investment)|capitalization and|^(total)?$",
        ),
    ),
    "cash flow": Statement(
        r"statements? of (consolidated )?cash flows?|cash flows? statements?",
        (r"cash.* operati|operating activities", r"investing|investment activities", r"financing"),
    ),
}
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_TOTAL = re.compile(r"total|net |gross |operating (income|profit)|before|cash.* activities|^$")
_FEWEST_ROWS = 8
_MOST_SIGNED = 10  # rows for which each choice of signs is tried


def find_statement(document: Document, statement: Statement) -> list[Table]:
    """The first table of some length that is titled with the statement's name, and any second half of it."""
    name = re.compile(rf"(?i)(consolidated |combined )(\w+ )?({statement.title})|^({statement.title})$")
    tables = document.tables
    for table, following in zip(tables, [*tables[1:], None], strict=False):
        is_named = name.search(table.title) and not re.search(r"(?i)[:.]$|data$|select", table.title)
        if is_named and len(table.rows) >= _FEWEST_ROWS:
            is_next = following and following.page == table.rows[-1].page + 1
            is_half = following and is_next and following.title in ("", table.title)
            return [table, following] if following and is_half else [table]
    return []


def fault_of(parts: list[Table], statement: Statement) -> str:
    """Why the tables are not a sound statement; empty if they are."""
    if not parts:
        return "not found"
    frame = pandas.concat([table.to_dataframe(numbers=True) for table in parts])
    years = [name for name in frame.columns[1:] if _YEAR.search(name)]
    if len({_YEAR.findall(name)[-1] for name in years}) < 2:
        return f"no years among the columns {list(frame.columns)}"
    if texts := [value for name in years for value in frame[name] if isinstance(value, str)]:
        return f"text among the numbers: {texts[0]!r}"
    filled = frame.dropna(subset=years, how="all")
    labels = [str(label).lower() for label in filled.iloc[:, 0]]
    rows = np.nan_to_num(filled[years].to_numpy(dtype=float))
    is_deducted = [label.startswith("less") for label in labels]
    rows[is_deducted] = -np.abs(rows[is_deducted])
    sums = list(_sums(labels, rows, statement.signs))
    missing = [total for total in statement.totals if not any(re.search(total, label) for label in sums)]
    return f"no row like {missing[0]!r} adds up" if missing else ""


def _sums(labels: list[str], rows: Amounts, signs: tuple[int, ...]) -> Iterator[str]:
    """The labels of the rows that are sums of the rows just above. A sum then stands in for its parts."""
    open_rows: list[Amounts] = []
    for label, row in zip(labels, rows, strict=True):
        count = _count_parts(row, open_rows, signs, is_total=bool(_TOTAL.search(label)))
        if count:
            del open_rows[-count:]
            yield label
        open_rows.append(row)


def _count_parts(row: Amounts, above: list[Amounts], signs: tuple[int, ...], *, is_total: bool) -> int:
    """How many of the last rows add up to this one in every year. A total may be off by their rounding."""
    if not row.any():
        return 0
    last_digit = 1.0 if np.all(row == row.round()) else 0.1
    for count in range(1 if is_total else 2, len(above) + 1):
        choices = list(product(signs, repeat=count)) if count <= _MOST_SIGNED else [(1,) * count]
        slack = last_digit * min(count // 2, 3) if is_total else 0
        errors = np.abs(np.array(choices) @ np.array(above[-count:]) - row).max(axis=1)
        if errors.min() <= slack + 1e-6:
            return count
    return 0


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--files", "pattern", default="*10K*.pdf", show_default=True, help="The annual reports' names.")
def main(folder: Path, pattern: str) -> None:
    """Check the income statement, balance sheet and cash flow statement of each annual report in FOLDER."""
    faults = []
    for path in sorted(folder.rglob(pattern)):
        document = pincite.load(path)
        for name, statement in STATEMENTS.items():
            parts = find_statement(document, statement)
            faults.append(fault_of(parts, statement))
            if faults[-1]:
                print(f"{path.name}, {name}, pages {[table.page for table in parts]}: {faults[-1]}")
    print(f"{faults.count('')} of {len(faults)} statements add up under their years")
    raise SystemExit(1 if any(faults) else 0)


if __name__ == "__main__":
    main()

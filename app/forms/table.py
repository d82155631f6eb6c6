"""Many filled forms as one table: a row a PDF, a column a field."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from pincite.loader import Document, find_pdfs, load_many
from pincite.loader.model.errors import LoadError
from pincite.loader.model.options import check_choice
from pincite.loader.model.records import FieldValue, value_text
from pincite.loader.model.table_data import csv_text, unique_names
from pincite.loader.pdf.source import Paths

Naming = Literal["label", "name", "position"]

FILE = "file"  # the first column
LONGEST_NAME = 63  # bytes, as in PostgreSQL
# PostgreSQL has columns of these names in every table.
RESERVED = (FILE, "ctid", "xmin", "xmax", "cmin", "cmax", "tableoid")
_UNSAFE = re.compile(r"[\W_]+")


@dataclass(slots=True, frozen=True)
class Column:
    """`field` is the internal name, and `key` what tells the column from the others in every run."""

    name: str
    field: str
    label: str
    key: str


@dataclass(slots=True)
class FormTable:
    """`values` holds each file's values by their columns' keys. `rejects` are the files that failed."""

    columns: list[Column] = field(default_factory=list)
    values: dict[str, dict[str, FieldValue]] = field(default_factory=dict, repr=False)
    rejects: list[LoadError] = field(default_factory=list)

    @property
    def rows(self) -> list[dict[str, FieldValue]]:
        return [
            {FILE: file} | {column.name: values.get(column.key) for column in self.columns}
            for file, values in self.values.items()
        ]

    def sample(self, column: Column) -> FieldValue:
        """A value that some file has in the column."""
        return next((value for values in self.values.values() if (value := values.get(column.key))), None)

    def select(self, picks: Iterable[str] | Mapping[str, str]) -> "FormTable":
        """Only these columns, in this order, each given by its name, internal name or label.

        A mapping also renames them.
        """
        columns = []
        for pick in picks:
            found = [column for column in self.columns if column.name == pick]
            found = found or [column for column in self.columns if pick in (column.field, column.label)]
            if not found:
                raise KeyError(f"no column, field or label is called {pick!r}")
            name = picks[pick] if isinstance(picks, Mapping) else ""
            columns += [replace(c, name=_safe(name)) if name else c for c in found]
        return replace(self, columns=_named_uniquely(columns))

    def to_csv(self, delimiter: str = ",") -> str:
        header = [FILE, *(column.name for column in self.columns)]
        return csv_text(
            [header, *([value_text(value) for value in row.values()] for row in self.rows)], delimiter
        )

    def to_jsonl(self) -> str:
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in self.rows)

    def to_sql(self, url: str, table: str = "forms") -> None:
        """Adds or replaces each file's row, in one transaction. Needs the extra `sql`."""
        from pincite.forms.sql import write_forms

        write_forms(self, url, table)

    def rejects_csv(self) -> str:
        return csv_text([[FILE, "cause"], *([error.source, error.cause] for error in self.rejects)])


def read_forms(
    paths: Paths, *, names: Naming = "label", hidden_text: bool = False, **options: Any
) -> FormTable:
    """The forms in the files and folders, as one table.

    `names` says what columns are named by. Password fields are blank without `hidden_text`. `options` are
    those of `load`, but OCR is off unless asked for.
    """
    options.setdefault("ocr", "off")
    results = load_many(find_pdfs(paths), **options)
    return tabulate((result for _, result in results), names, hidden_text=hidden_text)


def tabulate(
    results: Iterable[Document | LoadError], names: Naming = "label", *, hidden_text: bool = False
) -> FormTable:
    """A row for each document, and a reject for each error."""
    check_choice("names", names, get_args(Naming))
    table = FormTable()
    columns: dict[str, Column] = {}
    for result in results:
        if isinstance(result, LoadError):
            table.rejects.append(result)
            continue
        values = table.values[result.source] = {}
        for entry in (entry for entry in result.fields if entry.type != "button"):
            # Unrelated forms share names such as "Text1", and must not share a column that has one's label.
            key = f"{entry.name}\t{entry.label}" if names == "label" else entry.name
            if key not in columns:
                choices = {"label": entry.label, "name": entry.name, "position": f"COLUMN_{len(columns) + 1}"}
                columns[key] = Column(_safe(choices[names]), entry.name, entry.label, key)
            values[key] = entry.hidden_value if entry.is_password and hidden_text else entry.value
    table.columns = _named_uniquely(list(columns.values()))
    return table


def _safe(name: str) -> str:
    """Letters, digits and underscores, which need no quoting anywhere."""
    name = _UNSAFE.sub("_", name).strip("_") or "field"
    return f"_{name}" if name[0].isdigit() else name


def _named_uniquely(columns: list[Column]) -> list[Column]:
    names = unique_names((column.name for column in columns), RESERVED, LONGEST_NAME)
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]

"""Many filled forms as one table: a row a PDF, a column a field."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Unpack, get_args

from pincite.loader import Document, LoadOptions, find_pdfs, load_many
from pincite.loader.export.escaping import for_terminal, json_line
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
    """A column of the table. `field` is its field's internal name; `key` identifies it from run to run."""

    name: str
    field: str
    label: str
    key: str


@dataclass(slots=True)
class FormTable:
    """Filled forms as a table.

    `values` holds each file's values by their columns' keys. `rejects` are the files that failed.
    `is_selection` says that `select` may have left columns out.
    """

    columns: list[Column] = field(default_factory=list)
    values: dict[str, dict[str, FieldValue]] = field(default_factory=dict, repr=False)
    rejects: list[LoadError] = field(default_factory=list)
    is_selection: bool = False

    @property
    def rows(self) -> list[dict[str, FieldValue]]:
        """A dictionary for each file, from column names to values."""
        return [
            {FILE: file} | {column.name: values.get(column.key) for column in self.columns}
            for file, values in self.values.items()
        ]

    def sample(self, column: Column) -> FieldValue:
        """A value that some file has in the column."""
        return next((value for values in self.values.values() if (value := values.get(column.key))), None)

    def select(self, picks: Iterable[str] | Mapping[str, str]) -> "FormTable":
        """Only these columns, in this order, each given by its name, internal name or label.

        A mapping also renames them. Raises `KeyError` for a pick that matches nothing.
        """
        columns = []
        for pick in picks:
            found = [column for column in self.columns if column.name == pick]
            found = found or [column for column in self.columns if pick in (column.field, column.label)]
            if not found:
                raise KeyError(f"no column, field or label is called {pick!r}")
            name = picks[pick] if isinstance(picks, Mapping) else ""
            columns += [replace(c, name=_safe_name(name)) if name else c for c in found]
        return replace(self, columns=_with_unique_names(columns), is_selection=True)

    def to_csv(self, delimiter: str = ",") -> str:
        """A header and a row for each file. Control characters in file names are spelled out."""
        header = [FILE, *(column.name for column in self.columns)]
        rows = (
            [for_terminal(file), *(value_text(values.get(column.key)) for column in self.columns)]
            for file, values in self.values.items()
        )
        return csv_text([header, *rows], delimiter)

    def to_jsonl(self) -> str:
        """`rows` as JSON, one a line."""
        return "".join(map(json_line, self.rows))

    def to_sql(self, url: str, table: str = "forms") -> None:
        """Adds or updates each file's row in the database at a SQLAlchemy URL. Needs the extra `sql`.

        After `select`, only the selected columns change. Raises `WriteError`.
        """
        from pincite.forms.sql import write_forms

        write_forms(self, url, table)

    def rejects_csv(self) -> str:
        """The files that failed, with their causes."""
        rows = ([for_terminal(error.source), for_terminal(error.cause)] for error in self.rejects)
        return csv_text([[FILE, "cause"], *rows])


def read_forms(
    paths: Paths,
    *,
    names: Naming = "label",
    hidden_text: bool = False,
    workers: int | None = None,
    **options: Unpack[LoadOptions],
) -> FormTable:
    """The forms in the files and folders, as one table.

    `names` says what columns are named by. Password fields are blank without `hidden_text`. `options` are
    those of `load`, but OCR is off unless asked for.
    """
    options.setdefault("ocr", "off")
    results = load_many(find_pdfs(paths), workers, **options)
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
        for form_field in (one for one in result.fields if one.type != "button"):
            # Unrelated forms share names such as "Text1", and must not share a column that has one's label.
            key = f"{form_field.name}\t{form_field.label}" if names == "label" else form_field.name
            if key not in columns:
                choices = {
                    "label": form_field.label,
                    "name": form_field.name,
                    "position": f"COLUMN_{len(columns) + 1}",
                }
                columns[key] = Column(_safe_name(choices[names]), form_field.name, form_field.label, key)
            values[key] = form_field.stored_value if hidden_text else form_field.value
    table.columns = _with_unique_names(list(columns.values()))
    return table


def _safe_name(name: str) -> str:
    """Letters, digits and underscores, which need no quoting anywhere."""
    name = _UNSAFE.sub("_", name).strip("_") or "field"
    return f"_{name}" if name[0].isdigit() else name


def _with_unique_names(columns: list[Column]) -> list[Column]:
    names = unique_names((column.name for column in columns), RESERVED, LONGEST_NAME)
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]

"""Writes a table of forms to a database."""

import os
from typing import Any

from pincite.forms.table import FILE, LONGEST_NAME, RESERVED, FormTable
from pincite.loader.model.errors import WriteError
from pincite.loader.model.records import value_text
from pincite.loader.model.table_data import unique_names

try:
    import sqlalchemy as sql
except ImportError as error:
    raise WriteError("a database needs SQLAlchemy; install it with: pip install sqlalchemy") from error

# MySQL allows 3,072 bytes in a key, and by default takes names that differ in case or accents as equal.
_PATH_TYPE = sql.String(4096).with_variant(sql.String(768, collation="utf8mb4_bin"), "mysql", "mariadb")
_PATH_PARAMETER = "__path"  # no column has two underscores at its start
_UNICODE_TABLE: dict[str, Any] = {"mysql_charset": "utf8mb4", "mariadb_charset": "utf8mb4"}


def write_forms(forms: FormTable, url: str, name: str) -> None:
    """Writes the forms to the table `name`, with all rows in one transaction. Raises `WriteError`."""
    shown = "the database URL"
    try:
        address = sql.make_url(url)
        shown = address.set(query={}).render_as_string(hide_password=True)
        if address.drivername in ("postgresql", "postgres"):
            address = address.set(drivername="postgresql+psycopg")
        engine = sql.create_engine(address, poolclass=sql.NullPool, hide_parameters=True)
        with engine.begin() as connection:
            table, column_names = _prepare_table(forms, connection, name)
            _write_rows(forms, connection, table, column_names)
    except ImportError as error:
        package = '"psycopg[binary]"' if error.name == "psycopg" else error.name
        raise WriteError(f"{shown}: its driver is missing; install it with: pip install {package}") from None
    except (sql.exc.SQLAlchemyError, ValueError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        raise WriteError(f"{shown}: {cause}") from None


def _prepare_table(
    forms: FormTable, connection: sql.Connection, name: str
) -> tuple[sql.Table, dict[str, str]]:
    """The table, and the column name of every field that this run or an earlier one has seen, by its key.

    The names are recorded in a second table, or a run over other files could number them differently.
    """
    columns = sql.Column("name", sql.Text), sql.Column("field", sql.Text)
    legend = sql.Table(f"{name}_columns", sql.MetaData(), *columns, **_UNICODE_TABLE)
    inspector = sql.inspect(connection)
    present = [column["name"] for column in inspector.get_columns(name)] if inspector.has_table(name) else []
    if present and not inspector.has_table(legend.name):
        raise ValueError(f"the table {name} is there already and is not Pincite's; choose another name")
    legend.create(connection, checkfirst=True)
    known = {key: column for column, key in connection.execute(legend.select())}
    new = [column for column in forms.columns if column.key not in known]
    names = unique_names(
        (column.name for column in new), [*RESERVED, *known.values(), *present], LONGEST_NAME
    )
    added = {column.key: unique for column, unique in zip(new, names, strict=True)}
    table = forms_table(name, [*known.values(), *names])
    table.create(connection, checkfirst=True)
    quoted = connection.dialect.identifier_preparer.format_table(table)
    for column in table.columns:
        if present and column.name not in present:
            definition = sql.schema.CreateColumn(column).compile(connection)
            connection.exec_driver_sql(f"ALTER TABLE {quoted} ADD {definition}")
    if added:  # last, as MySQL commits whatever came before a change to a table
        connection.execute(legend.insert(), [{"name": column, "field": key} for key, column in added.items()])
    return table, known | added


def forms_table(name: str, column_names: list[str]) -> sql.Table:
    """The definition of the table: the file's path as the key, and a text column for each field."""
    key = sql.Column(FILE, _PATH_TYPE, primary_key=True)
    columns = (sql.Column(column, sql.Text) for column in column_names)
    return sql.Table(name, sql.MetaData(), key, *columns, **_UNICODE_TABLE)


def _write_rows(
    forms: FormTable, connection: sql.Connection, table: sql.Table, column_names: dict[str, str]
) -> None:
    """Rows are updated in place, so unselected columns and those that a user added keep their values."""
    keys = [column.key for column in forms.columns] if forms.is_selection else list(column_names)
    stored = set(connection.scalars(sql.select(table.c[FILE])))
    inserts, updates = [], []
    for file, values in forms.values.items():
        path = os.path.realpath(file).encode("utf-8", "backslashreplace").decode()
        row = {column_names[key]: value_text(values.get(key)) or None for key in keys}
        if path not in stored:
            inserts.append(row | {FILE: path})
        elif row:
            updates.append(row | {_PATH_PARAMETER: path})
    if inserts:
        connection.execute(table.insert(), inserts)
    if updates:
        connection.execute(table.update().where(table.c[FILE] == sql.bindparam(_PATH_PARAMETER)), updates)

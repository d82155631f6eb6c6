"""Writes a table of forms to a database."""

import os

from pincite.forms.table import FILE, LONGEST_NAME, RESERVED, FormTable
from pincite.loader.model.errors import WriteError
from pincite.loader.model.records import value_text
from pincite.loader.model.table_data import unique_names

try:
    import sqlalchemy as sql
except ImportError as error:
    raise WriteError("a database needs SQLAlchemy; install it with: pip install sqlalchemy") from error

_LONGEST_PATH = 4096


def write_forms(forms: FormTable, url: str, name: str) -> None:
    shown = "the database URL"
    try:
        address = sql.make_url(url)
        shown = address.set(query={}).render_as_string(hide_password=True)
        if address.drivername in ("postgresql", "postgres"):
            address = address.set(drivername="postgresql+psycopg")
        engine = sql.create_engine(address, poolclass=sql.NullPool, hide_parameters=True)
        with engine.begin() as connection:
            _write(forms, connection, name)
    except ImportError as error:
        package = '"psycopg[binary]"' if error.name == "psycopg" else error.name
        raise WriteError(f"{shown}: its driver is missing; install it with: pip install {package}") from None
    except (sql.exc.SQLAlchemyError, ValueError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        raise WriteError(f"{shown}: {cause}") from None


def _write(forms: FormTable, connection: sql.Connection, name: str) -> None:
    schema = sql.MetaData()
    # Which field each column holds. Without it, a run over other files could number the columns differently.
    legend = sql.Table(f"{name}_columns", schema, sql.Column("name", sql.Text), sql.Column("field", sql.Text))
    if sql.inspect(connection).has_table(name) and not sql.inspect(connection).has_table(legend.name):
        raise ValueError(f"the table {name} is there already and is not Pincite's; choose another name")
    legend.create(connection, checkfirst=True)
    known = {key: column for column, key in connection.execute(legend.select())}
    new = [column for column in forms.columns if column.key not in known]
    names = unique_names((column.name for column in new), [*RESERVED, *known.values()], LONGEST_NAME)
    added = {column.key: unique for column, unique in zip(new, names, strict=True)}
    known |= added

    key = sql.Column(FILE, sql.String(_LONGEST_PATH), primary_key=True)
    table = sql.Table(name, schema, key, *(sql.Column(column, sql.Text) for column in known.values()))
    table.create(connection, checkfirst=True)
    present = {column["name"] for column in sql.inspect(connection).get_columns(name)}
    quoted = connection.dialect.identifier_preparer.format_table(table)
    for column in (column for column in table.columns if column.name not in present):
        definition = sql.schema.CreateColumn(column).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {quoted} ADD {definition}")
    if added:
        connection.execute(legend.insert(), [{"name": column, "field": key} for key, column in added.items()])

    rows = [
        {FILE: os.path.realpath(file).encode("utf-8", "backslashreplace").decode()}
        | {known[column.key]: value_text(values.get(column.key)) or None for column in forms.columns}
        for file, values in forms.values.items()
    ]
    if rows:
        connection.execute(
            table.delete().where(key == sql.bindparam(FILE)), [{FILE: row[FILE]} for row in rows]
        )
        connection.execute(table.insert(), rows)

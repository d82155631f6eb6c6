"""Loads a folder of filled forms into a database: a row a PDF, a column a field. Needs the extra `sql`.

python examples/forms_to_database.py [FOLDER [SQLALCHEMY_URL]]
"""

import sys
from pathlib import Path

import sqlalchemy

import pincite

source = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("form.pdf")
url = sys.argv[2] if len(sys.argv) > 2 else "sqlite:///forms.db"

forms = pincite.read_forms(source)
forms.to_sql(url, "forms")  # a second run replaces each file's row
for error in forms.rejects:
    print("Rejected:", error, file=sys.stderr)

with sqlalchemy.create_engine(url).connect() as database:
    for row in database.execute(sqlalchemy.text("SELECT * FROM forms")).mappings():
        print(*(f"{column}: {value}" for column, value in row.items()), sep="\n", end="\n\n")

import csv
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import sqlalchemy

import pincite
from pincite.forms.sql import forms_table
from tests.commands import need, run
from tests.forms import filled
from tests.loader.ocr.test_scans import original, pasted, picture_of


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    filled(
        Path("in/a.pdf"), ("Site:", "f1", "Mill Lane"), ("Site:", "f2", "=1+1"), ("Depth (m):", "f3", "-12.5")
    )
    filled(Path("in/b.pdf"), ("Site:", "f1", "Quay; east"), ("File:", "f4", "K-9"))
    return Path("in")


def rows(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def test_a_row_a_file_and_a_column_a_field(folder):
    result = run("forms", folder, "--delimiter", ";")
    assert rows(result.stdout, ";") == [
        ["file", "Site", "Site_2", "Depth_m", "File_2"],
        ["in/a.pdf", "Mill Lane", "'=1+1", "-12.5", ""],
        ["in/b.pdf", "Quay; east", "", "", "K-9"],
    ]
    assert result.stdout_bytes.decode() == pincite.read_forms(folder).to_csv(";")


@pytest.mark.parametrize(("names", "first"), [("name", "f1"), ("position", "COLUMN_1")])
def test_columns_can_be_named_in_other_ways(folder, names, first):
    line = run("forms", folder, "--names", names, "--format", "jsonl").stdout.splitlines()[0]
    assert list(json.loads(line).items())[1] == (first, "Mill Lane")


def test_columns_are_picked_renamed_and_listed(folder):
    picked = run("forms", folder, "--column", "f3=depth", "--column", "Site").stdout
    assert rows(picked)[:2] == [["file", "depth", "Site"], ["in/a.pdf", "-12.5", "Mill Lane"]]
    assert run("forms", folder, "--column", "nothing").exit_code == 2
    assert run("forms", folder, "--list").stdout.splitlines()[4].split() == ["File_2", "f4", "K-9"]


def test_files_that_fail_go_to_the_reject_file_and_the_rest_load(folder):
    (folder / "bad.pdf").write_text("a letter")
    result = run("forms", folder, "-o", "out.csv")
    assert result.exit_code == 1 and "in/bad.pdf: not a PDF" in result.stderr
    assert rows(Path("out.rejects.csv").read_text()) == [["file", "cause"], ["in/bad.pdf", "not a PDF"]]
    assert len(rows(Path("out.csv").read_text("utf-8-sig"))) == 3


@pytest.fixture
def postgresql():
    """A throwaway server that listens only on a socket in its own folder."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    need(initdb, "PostgreSQL's server programs (Debian: postgresql)")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)

        def call(program, *args):
            command = [Path(initdb).resolve().with_name(program), "-D", f"{home}/data", *args]
            subprocess.run(command, user=user, cwd=home, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        call("pg_ctl", "start", "-l", f"{home}/log", "-o", f"-F -c listen_addresses='' -k {home}")
        try:
            yield f"postgresql+psycopg://tester@/postgres?host={home}"
        finally:
            call("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/forms.db"


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_rerun_replaces_a_files_row_and_columns_keep_their_fields(request, folder, database):
    url, table = request.getfixturevalue(database), 'per"mits; --'
    assert run("forms", folder, "--db", url, "--table", table).exit_code == 0
    # On its own, this file would put f2 in the column Site.
    filled(
        folder / "a.pdf", ("Site:", "f2", "It's ('); 100%"), ("Ward " * 5, "f5", "North"), ("xmin", "f6", "1")
    )
    assert run("forms", (folder / "a.pdf").resolve(), "--db", url, "--table", table).exit_code == 0
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
        found = sqlalchemy.Table(table, sqlalchemy.MetaData(), autoload_with=connection)
        first, second = connection.execute(found.select().order_by("file"))
    assert first[1:] == (None, "It's ('); 100%", None, None, "North", "1")
    assert second[:2] == (str((folder / "b.pdf").resolve()), "Quay; east")


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_picked_columns_and_a_users_own_leave_the_others_alone(request, folder, database):
    url = request.getfixturevalue(database)
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    run("forms", folder, "--db", url)
    with engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE forms ADD checked TEXT")
        connection.exec_driver_sql("UPDATE forms SET checked = 'yes'")

    def stored():
        with engine.connect() as connection:
            return [row[1:] for row in connection.exec_driver_sql("SELECT * FROM forms ORDER BY file")]

    filled(folder / "a.pdf", ("Site:", "f1", "Dock Road"), ("Depth (m):", "f3", "4"), ("checked", "f7", "no"))
    assert run("forms", folder, "--db", url, "--column", "f3").exit_code == 0
    assert stored() == [("Mill Lane", "=1+1", "4", None, "yes"), ("Quay; east", None, None, "K-9", "yes")]
    assert run("forms", folder, "--db", url).exit_code == 0
    assert stored()[0] == ("Dock Road", None, "4", None, "yes", "no")


@pytest.mark.parametrize("database", ["mysql", "mariadb"])
def test_the_key_fits_mysql_and_tells_case_apart(database):
    dialect = sqlalchemy.make_url(f"{database}+pymysql://").get_dialect()()
    definition = str(sqlalchemy.schema.CreateTable(forms_table("forms", ["Site"])).compile(dialect=dialect))
    length = int(re.search(r"file VARCHAR\((\d+)\) COLLATE utf8mb4_bin", definition)[1])
    assert 4 * length <= 3072 and "CHARSET=utf8mb4" in definition


def test_a_clean_run_removes_the_old_reject_file_but_not_a_users_own(folder):
    (folder / "bad.pdf").write_text("a letter")
    for output in ([], ["-o", "out.csv"]):
        run("forms", folder, *output)
    Path("mine.rejects.csv").write_text("my notes")
    result = run("forms", folder, "-o", "mine.csv")
    assert "mine.rejects.csv: kept" in result.stderr and Path("mine.csv").exists()
    (folder / "bad.pdf").unlink()
    run("forms", folder, "--list")
    assert len(list(Path().glob("*.rejects.csv"))) == 3
    for output in ([], ["-o", "out.csv"], ["-o", "mine.csv"]):
        assert run("forms", folder, *output).exit_code == 0
    assert [path.read_text() for path in Path().glob("*.rejects.csv")] == ["my notes"]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_file_name_cannot_command_the_terminal(folder, kind):
    (folder / "a.pdf").rename(folder / "a\x1b[2J\x9b.pdf")
    (folder / "bad\x1b]0;x\x07.pdf").write_text("a letter")
    shown = run("forms", folder, "--format", kind).output + Path("forms.rejects.csv").read_text()
    assert "[2J" in shown and not set("\x1b\x9b\x07") & set(shown)


def test_another_programs_table_is_left_alone(folder, sqlite):
    with sqlalchemy.create_engine(sqlite, poolclass=sqlalchemy.NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE forms (file TEXT)")
    result = run("forms", folder, "--db", sqlite)
    assert result.exit_code == 1 and "choose another name" in result.stderr


def test_a_database_out_of_reach_is_one_line_without_its_password(folder, tmp_path):
    result = run("forms", folder, "--db", f"postgresql://tester:sesame@/none?host={tmp_path}")
    assert result.exit_code == 1 and result.stderr.count("\n") == 1 and "sesame" not in result.stderr


def test_the_outputs_suffix_chooses_its_format(folder):
    for name in ("out.tsv", "out.json"):
        run("forms", folder, "-o", name)
    assert rows(Path("out.tsv").read_text("utf-8-sig"), "\t")[1][:2] == ["in/a.pdf", "Mill Lane"]
    assert json.loads(Path("out.json").read_text()) == pincite.read_forms(folder).rows


@pytest.mark.parametrize(
    ("option", "value", "hint"), [("-o", "a.xlsx", ".csv"), ("--db", "a.db", "sqlite:///")]
)
def test_what_cannot_be_written_is_refused_with_a_hint(folder, option, value, hint):
    result = run("forms", folder, option, value)
    assert result.exit_code == 2 and hint in result.stderr and not Path(value).exists()


def test_a_scanned_page_is_no_fault_of_a_form(folder):
    (folder / "scan.pdf").write_bytes(pasted(picture_of(original())))
    assert "OCR is off" in run("parse", folder / "scan.pdf", "--ocr", "off").stderr
    assert "OCR" not in run("forms", folder).stderr

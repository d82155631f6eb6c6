"""The check that statements add up notices a wrong number and a lost header."""

from eval.statements import STATEMENTS, fault_of, find_statement
from tests.loader.test_table_data import STATEMENT, report

INCOME = STATEMENTS["income"]


def test_a_sound_statement_passes():
    assert fault_of(find_statement(report().load(), INCOME), INCOME) == ""


def test_a_wrong_number_breaks_the_sum():
    rows = [(*row[:2], "8,900", row[3]) if row[1] == "Total revenue" else row for row in STATEMENT]
    assert "adds up" in fault_of(find_statement(report(rows).load(), INCOME), INCOME)


def test_a_table_without_years_fails():
    parts = find_statement(report().load(), INCOME)
    for cell in parts[0].rows[0].cells:
        cell.text = ""
    assert "no years" in fault_of(parts, INCOME)

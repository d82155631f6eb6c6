"""Tables as data: numbers, titles, units and parent rows, in the library, the command and chunks."""

import json

import pytest

import pincite
from tests.commands import run
from tests.documents import Builder
from tests.pdfs import PROSE, Pdf, only, page_with_gap

STATEMENT = [
    (0, "Revenue:", "", ""),
    (1, "Product", "$ 192,052", "$ 180,400"),
    (1, "Service", "8,000", "—"),
    (2, "Total revenue", "200,052", "180,400"),
    (0, "Cost of revenue:", "", ""),
    (1, "Product", "($4,935)", "(4,100)"),
    (1, "Service", "(644)", "(600)"),
    (2, "Total cost of revenue", "(5,579)", "(4,700)"),
    (0, "Net income", "194,473", "175,700"),
]


def draw_statement(page, y, title, rows):
    page.text(72, y, title, "hebo", 13)
    page.text(72, y + 18, "(In millions, except per share data)", size=9)
    y += 44
    for depth, label, *values in [(0, "", "2024", "2023"), *rows]:
        page.text(72 + 12 * depth, y, label)
        for right, value in zip((450, 540), values, strict=True):
            page.text(right, y, value, "helv" if label else "hebo", align=1)
        y += 14
    return y + 30


def report(rows=STATEMENT):
    pdf = Pdf()
    page = pdf.page()
    y = draw_statement(page, page.prose(80, PROSE[0]) + 20, "Income Statements", rows)
    if rows is STATEMENT:
        assets = [(0, "Cash", "12", "11"), (0, "Land", "30", "30"), (0, "Total assets", "42", "41")]
        draw_statement(page, y, "Balance Sheets", assets)
    return pdf


def values_of(printed, prose=""):
    pdf, page, y = page_with_gap(40 + 18 * len(printed))
    page.text(72, y, prose)
    page.table(y + 14, [["Item", "Value"], *(["Pipe", text] for text in printed)], edges=(72, 250, 400))
    return [row["Value"] for row in only(pdf.load(), "table").to_dicts(numbers=True)]


@pytest.mark.parametrize(
    "printed, values",
    [
        (["$ 192,052", "($4,935)", "—", ""], [192052, -4935, None, None]),
        (["12.5%", "(3)%", "-0.25", "1,250", "n/a"], [12.5, -3, -0.25, 1250, None]),
        (["1.234,50 €", "1.250", "17,-", "40,00-"], [1234.5, 1250, 17, -40.0]),
        (["1 234,5", "2,125"], [1234.5, 2.125]),
        (["CHF 1'234.50", "1,23,456", "7.5*"], [1234.5, 123456, 7.5]),
        (["1,250", "3,400", "12"], ["1,250", "3,400", 12]),
        (["1.5", "2,5", "1.250"], [1.5, 2.5, "1.250"]),
        (["03.05.2024", "3-5", "12 kg", "1.2.3", "(7"], ["03.05.2024", "3-5", "12 kg", "1.2.3", "(7"]),
        (["01069", "20095"], ["01069", "20095"]),
    ],
)
def test_numbers_are_read_by_the_decimal_mark_of_their_table(printed, values):
    assert values_of(printed) == values


@pytest.mark.parametrize(
    "prose, value", [("Prices rose by 2.5%.", 1250), ("Die Preise stiegen um 2,5 %.", 1.25)]
)
def test_the_document_settles_a_decimal_mark_that_the_table_leaves_open(prose, value):
    assert values_of(["1,250", "3,400"], prose)[0] == value


@pytest.mark.parametrize(
    "rows, values",
    [
        ([["1.1", "1.250"], ["1.2", "14.700"]], None),
        ([["1.9", "1.250"], ["1.10", "14.700"], ["2", "3.000"]], None),
        ([["1.1", "1.250", "2,50"], ["1.10", "14.700", "3"]], [["1.1", 1250, 2.5], ["1.10", 14700, 3]]),
        ([["Pipe", "3.9", "1.250"], ["Bend", "3.10", "2.000"]], None),
        ([["Diesel", "1.859 €"], ["Petrol", "1.929 €"]], None),
        ([["0.5", "7.2"], ["1.5", "3.1"]], [[0.5, 7.2], [1.5, 3.1]]),
        ([["Age", "0.45"], ["", "(0.12)"]], [["Age", 0.45], ["", "(0.12)"]]),
        ([["Age", "0.453", "(0.012)"]], [["Age", 0.453, "(0.012)"]]),
        ([["Age", "-0.45"], ["Error", "(0.12)"]], [["Age", -0.45], ["Error", "(0.12)"]]),
        ([["Basic", "0.45"], ["Diluted", "(0.12)"]], [["Basic", 0.45], ["Diluted", -0.12]]),
        ([["Cost", "(1,200.5)"], ["", "(1,200)"]], [["Cost", -1200.5], ["", -1200]]),
    ],
)
def test_positions_standard_errors_and_unsure_numbers_stay_text(rows, values):
    (table,) = Builder().table([list("ABC"[: len(rows[0])]), *rows]).document().tables
    assert table.data(numbers=True)[1] == (values or rows)


def test_a_table_knows_its_headings_title_unit_and_parent_rows():
    table = report().load().tables[0]
    assert (table.title, table.headings) == ("Income Statements", ("Income Statements",))
    assert table.unit == "In millions, except per share data"
    rows = table.to_dicts(numbers=True, parents=True)
    assert rows[1] == {"column_1": "Revenue > Product", "2024": 192052, "2023": 180400}
    assert rows[5] == {"column_1": "Cost of revenue > Product", "2024": -4935, "2023": -4100}
    assert table.rows[-1].parents == ()
    frame = table.to_dataframe(numbers=True)
    assert frame["2023"][1:3].sum() == frame["2023"][3]


def test_section_rows_are_parents_without_indents_too():
    table = report([(0, *row[1:]) for row in STATEMENT]).load().tables[0]
    parents = [(), *[("Revenue",)] * 3, (), *[("Cost of revenue",)] * 3, ()]
    assert [row.parents for row in table.rows[1:]] == parents


def test_the_command_picks_a_table_by_its_heading_and_gives_numbers(tmp_path):
    path = tmp_path / "report.pdf"
    path.write_bytes(report().to_bytes())
    result = run("tables", path, "--heading", "balance sheet", "--numbers", "--format", "json")
    found = json.loads(result.stdout)
    assert (found["table"], found["title"], found["rows"][-1]["2024"]) == (2, "Balance Sheets", 42)
    lines = run("tables", path, "--heading", "INCOME", "--numbers", "--parents").stdout.splitlines()
    assert lines[2:4] == ["Revenue > Product,192052,180400", "Revenue > Service,8000,"]
    assert not run("tables", path, "--heading", "lance sheet").stdout
    assert 'no tables under "cash flow"' in run("tables", path, "--heading", "cash flow").stderr


def test_every_chunk_of_a_table_has_its_title_unit_header_and_section_row():
    rows = []
    for section in ("Revenue", "Costs"):
        rows += [
            (0, f"{section}:", "", ""),
            *((1, f"{section[0]} district {n}", "1,200", "980") for n in range(18)),
        ]
    chunks = [chunk for chunk in pincite.chunk(report(rows).load(), max_tokens=128) if "table" in chunk.types]
    assert len(chunks) > 3
    for chunk in chunks:
        assert all(part in chunk.embed_text for part in ("Income Statements", "In millions", "2024 | 2023"))
        assert ("R district" in chunk.text) <= ("Revenue" in chunk.text)
        assert ("C district" in chunk.text) <= ("Costs" in chunk.text)


def test_a_line_with_the_company_and_the_unit_is_not_a_tables_title():
    pdf = Pdf()
    page = pdf.page()
    y = page.heading(page.prose(90, PROSE[0]), "Statements of Earnings")
    y = page.lines(y, ["Valley Water, Inc. and Subsidiaries (In Millions)"])
    page.table(
        y, [["", "2023", "2022"], ["Sales", "410", "380"], ["Costs", "300", "290"]], (72, 220, 320, 420)
    )
    (table,) = pdf.load().tables
    assert (table.title, table.unit) == ("Statements of Earnings", "In Millions")


def test_a_title_set_close_over_the_company_and_the_unit_is_kept():
    pdf = Pdf()
    page = pdf.page()
    top = ["Statements of Earnings", "VALLEY WATER, INC. AND SUBSIDIARIES", "(In Millions)"]
    y = page.lines(page.prose(90, PROSE[0]) + 10, top)
    page.table(
        y, [["", "2023", "2022"], ["Sales", "410", "380"], ["Costs", "300", "290"]], (72, 220, 320, 420)
    )
    assert pdf.load().tables[0].title.startswith("Statements of Earnings")

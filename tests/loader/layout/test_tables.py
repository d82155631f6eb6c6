"""Tables come out whole, cell by cell, and nothing else passes for one."""

import pytest

from tests.pdfs import NAVY, PALE, PROSE, Pdf, only, page_with_gap, texts

STATIONS = [
    ["Station", "Pumps", "Daily flow", "Last overhaul"],
    ["Harbour", "4", "3,100", "March 2019"],
    ["Mill Lane", "2", "1,450", "June 2021"],
    ["Beacon Hill", "3", "2,200", "May 2018"],
    ["Northfield", "1", "640", "April 2022"],
    ["Old Town", "2", "1,080", "July 2020"],
]
RULES = {"grid": "hv", "no rules": "", "horizontal": "h", "vertical": "v", "three rules": "t", "bands": "b"}
each_style = pytest.mark.parametrize("rules", RULES.values(), ids=RULES)


def table_between_prose(rows, rules, **options):
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.table(page.prose(90, *PROSE[:2]), rows, rules=rules, **options), *PROSE[2:4])
    doc = pdf.load()
    assert [element.type for element in doc.elements] == [*["paragraph"] * 2, "table", *["paragraph"] * 2]
    assert texts(doc, "paragraph") == PROSE[:4]
    return doc.tables[0]


@each_style
def test_a_table_is_found_whole_however_it_is_ruled(rules):
    table = table_between_prose(STATIONS, rules)
    assert table.grid() == STATIONS
    assert table.header_rows == 1


def test_a_table_in_one_of_two_columns_takes_nothing_from_the_other():
    rows = [row[:3] for row in STATIONS]
    pdf = Pdf()
    page = pdf.page()
    y = page.table(page.prose(90, PROSE[0], width=225), rows, edges=(72, 160, 225, 297), rules="t")
    page.prose(y, PROSE[1], width=225)
    page.prose(90, *PROSE[2:6], x=315, width=225)
    page.print_row_by_row()
    doc = pdf.load()
    assert only(doc, "table").grid() == rows
    assert texts(doc, "paragraph") == PROSE[:6]


def test_two_tables_with_captions_stay_two():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0])
    for caption in ("Table 1: Stations in service", "Table 2: Stations in reserve"):
        page.text(72, y + 4, caption, size=9)
        y = page.table(y + 12, STATIONS, rules="t")
    doc = pdf.load()
    assert [table.grid() for table in doc.tables] == [STATIONS, STATIONS]
    assert [e.linked_id for e in doc.elements if e.type == "caption"] == [table.id for table in doc.tables]


STATEMENT = [
    ["Revenues:", "", "", ""],
    ["Water sales", "$48,210", "$45,930", "$44,105"],
    ["Connection fees", "3,415", "2,980", "3,120"],
    ["Total revenues", "51,625", "48,910", "47,225"],
    ["Operating expenses:", "", "", ""],
    ["Treatment and pumping", "(21,340)", "(20,115)", "(19,870)"],
    ["Depreciation and amortization", "(9,205)", "(8,760)", "(8,410)"],
    ["Gain (loss) on sale of land", "120", "(45)", "—"],
    ["Operating income", "21,200", "19,990", "18,945"],
    ["Earnings per share:", "", "", ""],
    ["Basic", "$2.12", "$2.00", "$1.89"],
]


@pytest.mark.parametrize("shaded", [False, True], ids=["plain", "shaded"])
def test_a_financial_statement_is_one_table_under_its_year_header(shaded):
    pdf = Pdf()
    page = pdf.page()
    page.text(306, 80, "CONSOLIDATED STATEMENTS OF INCOME", "hebo", 12, align=0.5)
    page.text(425, 116, "Years ended December 31,", "hebo", 9, align=0.5)
    page.rule(310, 120, 540, 120)
    rights = (375, 455, 535)
    for right, year in zip(rights, ("2025", "2024", "2023"), strict=True):
        page.text(right - 30, 132, year, "hebo", 9, align=0.5)
        page.rule(right - 65, 136, right + 5, 136)
    y = 134
    for index, (label, *values) in enumerate(STATEMENT):
        y += 15 if values[0] or not index else 24
        if shaded and index % 2 == 0:
            page.box(72, y - 11, 540, y + 4, PALE)
        page.text(86 if values[0] else 74, y, label, "helv" if values[0] else "hebo", 9)
        for right, value in zip(rights, values, strict=True):
            if value.startswith("$"):
                page.text(right - 64, y, "$", size=9)
            if value:
                page.text(right + 3 * value.endswith(")"), y, value.lstrip("$"), size=9, align=1)
            if label in ("Total revenues", "Operating income"):
                page.rule(right - 65, y - 11, right + 5, y - 11)
    page.prose(y + 40, PROSE[8], size=9)
    doc = pdf.load()
    table = only(doc, "table")
    grid = table.grid()
    assert texts(doc, "heading") == ["CONSOLIDATED STATEMENTS OF INCOME"]
    assert grid[:2] == [["", *["Years ended December 31,"] * 3], ["", "2025", "2024", "2023"]]
    assert table.header_rows == 2
    # A section row may span the table or leave its other cells blank.
    body = [[label, *("" if v == label else v.replace("$ ", "$") for v in rest)] for label, *rest in grid[2:]]
    assert body == STATEMENT


@pytest.fixture
def merged():
    cells = [("District", 0, 0, 2, 1), ("Station", 0, 1, 2, 1), ("Flow", 0, 2, 1, 2)]
    cells += [("Summer", 1, 2, 1, 1), ("Winter", 1, 3, 1, 1), ("North", 2, 0, 2, 1), ("South", 4, 0, 1, 1)]
    for row, values in enumerate(
        [("Ridge", "310", "280"), ("Heath", "145", "120"), ("Dock", "220", "205")], 2
    ):
        cells += [(text, row, column, 1, 1) for column, text in enumerate(values, 1)]
    pdf, page, y = page_with_gap(130)
    for text, row, column, rows, columns in cells:
        left, top = 72 + 110 * column, y + 20 * row
        page.box(left, top, left + 110 * columns, top + 20 * rows)
        page.text(left + 55 * columns, top + 10 * rows + 3.5, text, "hebo" if row < 2 else "helv", align=0.5)
    return pdf.load(), cells


def test_merged_cells_keep_their_spans(merged):
    doc, cells = merged
    found = [cell for row in only(doc, "table").rows for cell in row.cells]
    assert sorted((c.text, c.row, c.column, c.row_span, c.column_span) for c in found) == sorted(cells)
    assert '<th colspan="2">Flow</th>' in doc.to_markdown()
    assert '<td rowspan="2">North</td>' in doc.to_markdown()


def test_merged_values_repeat_under_a_tiered_header(merged):
    table = only(merged[0], "table")
    assert table.header_rows == 2
    assert [row[0] for row in table.grid()[2:]] == ["North", "North", "South"]
    assert [row[2:] for row in table.grid()[:2]] == [["Flow", "Flow"], ["Summer", "Winter"]]


def test_a_heading_over_columns_spans_them_without_vertical_rules():
    rows = [["Station", "Summer", "Winter", "Summer", "Winter"], ["Harbour", "310", "280", "41", "38"]]
    rows += [["Mill Lane", "145", "120", "19", "17"], ["Ridge", "220", "205", "33", "30"]]
    pdf, page, y = page_with_gap(120)
    page.rule(72, y, 480, y)
    for left, title in ((205, "Daily flow"), (345, "Power used")):
        page.text(left + 55, y + 12, title, "hebo", align=0.5)
        page.rule(left, y + 16, left + 115, y + 16)
    page.table(y + 17, rows, edges=(72, 200, 270, 340, 410, 480), rules="")
    page.rule(72, y + 35, 480, y + 35)
    page.rule(72, y + 89, 480, y + 89)
    grid = only(pdf.load(), "table").grid()
    assert grid[0][1:] == ["Daily flow", "Daily flow", "Power used", "Power used"]
    assert grid[1:] == rows


@each_style
def test_wrapped_cells_stay_in_one_row(rules):
    rows = [
        ["Fault", "Cases", "Usual remedy", "Hours"],
        ["Cracked joint on a\ncast iron main", "41", "Fit a steel clamp and\ntest under pressure", "5"],
        ["Seized valve", "17", "Replace the spindle", "3"],
        ["Blocked meter", "29", "Flush the strainer and\nthen check the seal\nfor wear", "1"],
        ["Burst hydrant", "8", "Replace the barrel", "4"],
    ]
    table = table_between_prose(rows, rules, edges=(72, 200, 270, 430, 500))
    assert table.grid() == [[cell.replace("\n", " ") for cell in row] for row in rows]


@each_style
def test_blank_cells_stay_blank(rules):
    rows = [list(row) for row in STATIONS]
    rows[1][1] = rows[2][3] = rows[3][0] = rows[4][1] = rows[4][2] = ""
    assert table_between_prose(rows, rules).grid() == rows


@pytest.mark.parametrize("rules", ["hv", "h", ""], ids=["grid", "horizontal", "no rules"])
@pytest.mark.parametrize("repeats_header", [True, False], ids=["repeated header", "no second header"])
def test_a_table_over_pages_is_one_table_whose_rows_know_their_page(rules, repeats_header):
    body = [[f"Valve {n}", str(n % 4 + 1), str(n * 37), f"May {1970 + n}"] for n in range(1, 41)]
    pdf = Pdf()
    first, second = pdf.page(), pdf.page()
    for number, page in enumerate(pdf.pages, 1):
        page.text(72, 40, "Asset Register", "heit", 8)
        page.text(306, 760, f"Page {number}", size=8, align=0.5)
    first.table(first.prose(80, *PROSE[:2]), [STATIONS[0], *body[:29]], rules=rules)
    rest = [STATIONS[0], *body[29:]] if repeats_header else body[29:]
    second.prose(
        second.table(70, rest, rules=rules, header_font="hebo" if repeats_header else "helv"), PROSE[2]
    )
    doc = pdf.load()
    table = only(doc, "table")
    assert table.grid() == [STATIONS[0], *body]
    assert [row.page for row in table.rows] == [1] * 30 + [2] * 11
    assert doc.to_markdown().count("Last overhaul") == 1


def test_a_table_with_another_header_on_the_next_page_is_a_new_table():
    other = [["Reservoir", "Depth", "Volume", "Inspected"], *STATIONS[1:]]
    pdf = Pdf()
    first, second = pdf.page(height=400), pdf.page(height=400)
    first.table(first.prose(80, *PROSE[:3]), STATIONS)
    second.prose(second.table(70, other), PROSE[3])
    assert [table.grid() for table in pdf.load().tables] == [STATIONS, other]


def bar_chart(page, y):
    page.box(110, y, 500, y + 150)
    for step in range(6):
        page.rule(110, y + 30 * step, 500, y + 30 * step)
        page.text(104, y + 30 * step + 3, str(100 - 20 * step), size=8, align=1)
    for index, value in enumerate((62, 85, 47, 71, 55, 90)):
        left = 125 + 63 * index
        page.rule(left - 15, y, left - 15, y + 150)
        page.box(left, y + 150 - 1.5 * value, left + 35, y + 150, NAVY)
        page.text(left + 17, y + 146 - 1.5 * value, str(value), size=8, align=0.5)
        page.text(left + 17, y + 162, str(2020 + index), size=8, align=0.5)
    return "2025"


def boxed_paragraph(page, y):
    page.box(72, y, 540, y + 22, PALE)
    page.box(72, y, 540, y + 22)
    page.box(72, y + 22, 540, y + 130)
    page.text(82, y + 15, "Did you know?", "hebo")
    page.prose(y + 40, *PROSE[5:7], x=82, width=448)
    return PROSE[5]


def form(page, y):
    labels = [
        ("Organisation:", "Account:"),
        ("Street:", "Postcode:"),
        ("Telephone:", "Date:"),
        ("Role:", "Meter:"),
    ]
    for index, pair in enumerate(labels):
        for x, label in zip((72, 320), pair, strict=True):
            page.text(x, y + 20 + 34 * index, label)
            page.box(x + 68, y + 6 + 34 * index, x + 220, y + 26 + 34 * index)
    return "Postcode:"


def prose_in_ruled_columns(page, y):
    page.rule(72, y, 540, y)
    for index in range(3):
        page.prose(y + 18, PROSE[5 + index], x=72 + 162 * index, width=144)
    for x in (225, 387):
        page.rule(x, y + 6, x, y + 125)
    page.rule(72, y + 131, 540, y + 131)
    return PROSE[6]


def numbered_references(page, y):
    for number, paragraph in enumerate(PROSE[5:8], 1):
        page.text(72, y + 10, f"[{number}]")
        y = page.prose(y + 10, paragraph, x=104, width=436) - 10
    return PROSE[6]


def flowchart(page, y):
    steps = [["Intake", "Screen", "Settle"], ["Dose", "", "Filter"], ["Test", "Store", "Pump"]]
    for row, names in enumerate(steps):
        for column, name in enumerate(names):
            x, top = 90 + 150 * column, y + 55 * row
            if name:
                page.box(x, top, x + 100, top + 30)
                page.text(x + 50, top + 18, name, align=0.5)
            if column < 2 and row != 1:
                page.rule(x + 100, top + 15, x + 150, top + 15)
            if row < 2 and column != 1:
                page.rule(x + 50, top + 30, x + 50, top + 55)
    return "Settle"


def key_figures(page, y):
    figures = [
        ("93%", "of homes metered"),
        ("4.2m", "litres a day"),
        ("61", "stations"),
        ("$12bn", "of assets"),
    ]
    for row in range(2):
        for column, (figure, label) in enumerate(figures[row : row + 3]):
            page.text(72 + 160 * column, y + 30 + 60 * row, figure, "hebo", 22)
            page.text(72 + 160 * column, y + 46 + 60 * row, label)
    return "litres a day"


def cards(page, y):
    for column, title in enumerate(("Homes", "Farms", "Works")):
        x = 72 + 160 * column
        page.text(x, y + 16, title, "hebo", 13)
        page.rule(x, y + 22, x + 145, y + 22)
        page.lines(y + 38, ["Meters and repairs", "Night service", "Water tests", "Advice"][column:], x)
    return "Night service"


def console_output(page, y):
    lines = ["$ pumps list", "harbour      running     3100     ok", "mill-lane    stopped        0     ok"]
    page.lines(y + 10, [*lines, "ridge        running     2200     low"], font="cour", size=9)
    return "mill-lane"


LOOK_ALIKES = [bar_chart, boxed_paragraph, form, prose_in_ruled_columns, numbered_references]
LOOK_ALIKES += [flowchart, key_figures, cards, console_output]


@pytest.mark.parametrize("draw", LOOK_ALIKES)
def test_what_only_looks_like_a_table_is_not_one(draw):
    pdf, page, y = page_with_gap(195)
    kept = draw(page, y)
    doc = pdf.load()
    assert not doc.tables
    assert kept in " ".join(texts(doc))


def test_dot_leaders_end_a_row_in_a_table_without_rules_between_its_rows():
    pdf, page, y = page_with_gap(120)
    rows = [
        ["Action", "Labour", "Parts", "Each"],
        [
            "Wiring change ............\n\nSensor test .................",
            "Up to 79 hours\nat the usual rate\n40 hours",
            "Up to $3,790\n\nNone",
            "Up to $10,505\n\nUp to $3,400",
        ],
    ]
    page.table(y, rows)
    assert only(pdf.load(), "table").grid()[1:] == [
        ["Wiring change", "Up to 79 hours at the usual rate", "Up to $3,790", "Up to $10,505"],
        ["Sensor test", "40 hours", "None", "Up to $3,400"],
    ]


def test_a_hyphen_at_the_end_of_a_cells_line_is_decided_by_the_rest_of_the_document():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(
        90, "Each pump-house has a meter, and the lowland works have two of them in case one fails."
    )
    page.table(
        y + 20,
        [
            ["Site", "Note", "Cost"],
            ["North", "New pump-\nhouse", "10"],
            ["South", "Old low-\nland site", "20"],
        ],
        (72, 200, 330, 460),
    )
    assert [row[1] for row in pdf.load().tables[0].grid()[1:]] == ["New pump-house", "Old lowland site"]

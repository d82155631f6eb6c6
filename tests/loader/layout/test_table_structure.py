"""Headers, rows and columns of tables that have few rules to show them."""

import pytest

from tests.pdfs import PALE, PROSE, Pdf, only, page_with_gap, texts, width_of

RIGHTS = (360, 420, 480, 540)


def numbers_row(page, y, label, values, size=10, font="helv", indent=0):
    if label:
        page.text(74 + indent, y, label, font, size)
    for right, value in zip(RIGHTS, values, strict=False):
        if value:
            page.text(right, y, value, font, size, align=1)


@pytest.mark.parametrize("header_size", [6, 7.5, 10])
@pytest.mark.parametrize("shaded", [False, True], ids=["plain", "shaded"])
def test_periods_in_small_type_head_the_table_over_a_section_row(header_size, shaded):
    pdf, page, y = page_with_gap(150)
    for right, words in ((420, "Three Months Ended"), (540, "Nine Months Ended")):
        page.text(right, y, words, "hebo", header_size, align=1)
        page.text(right, y + 1.15 * header_size, "March 31,", "hebo", header_size, align=1)
    page.text(74, y + 1.15 * header_size, "(In millions)", "hebo", header_size)
    page.rule(72, y + 16, 542, y + 16)
    numbers_row(page, y + 28, "", ["2024", "2023", "2024", "2023"], header_size, "hebo")
    page.text(74, y + 44, "Revenue", "hebo", header_size)
    body = [["Water", "410", "398", "1,220", "1,190"], ["Drains", "85", "81", "260", "244"]]
    body += [["Meters", "12", "14", "37", "40"], ["Total", "507", "493", "1,517", "1,474"]]
    for index, (label, *values) in enumerate(body):
        if shaded and index % 2 == 0:
            page.box(72, y + 50 + 14 * index, 542, y + 64 + 14 * index, PALE)
        numbers_row(page, y + 60 + 14 * index, label, values)
    table = only(pdf.load(), "table")
    names, rows = table.data()
    assert names[1:] == [
        f"{n} Months Ended March 31, {year}" for n in ("Three", "Nine") for year in (2024, 2023)
    ]
    assert rows == [["Revenue", "", "", "", ""], *body]
    assert table.unit == "In millions"


def test_values_with_their_uncertainty_are_rows_between_sparse_rules():
    rows = [["w/o filter", "23.9±0.2", "0.055*** (0.009)"], ["w/o dosing", "36.5±0.8", "0.026** (0.006)"]]
    pdf, page, y = page_with_gap(130)
    page.rule(72, y, 430, y)
    for group in ([["Variant", "Clarity", "Effect"]], rows, rows, rows):
        for row in group:
            y += 13
            for x, text in zip((76, 220, 320), row, strict=True):
                page.text(x, y, text)
        y += 5
        page.rule(72, y, 430, y)
    assert only(pdf.load(), "table").grid()[1:] == rows * 3


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_label_centred_on_its_rows_spans_them(count):
    pdf, page, y = page_with_gap(150)
    page.rule(72, y, 430, y)
    for x, name in zip((76, 180, 300, 370), ("Works", "Season", "Flow", "Loss"), strict=True):
        page.text(x, y + 12, name, "hebo")
    y += 17
    for works in ("Harbour", "Ridge"):
        page.rule(72, y, 430, y)
        page.text(76, y + 13 + 6.5 * (count - 1), works)
        for index, season in enumerate(["Spring", "Summer", "Autumn", "Winter"][:count]):
            for x, text in zip((180, 300, 370), (season, f"{31 + index}.5", f"{index}.25"), strict=True):
                page.text(x, y + 13 + 13 * index, text)
        y += 13 * count + 6
    page.rule(72, y, 430, y)
    grid = only(pdf.load(), "table").grid()
    assert [row[0] for row in grid[1:]] == ["Harbour"] * count + ["Ridge"] * count
    assert [row[1] for row in grid[1:3]] == ["Spring", "Summer"]


def test_columns_between_vertical_rules_part_under_a_tiered_header():
    pdf, page, y = page_with_gap(110)
    page.text(76, y + 19, "Method")
    for left, title in ((170, "Day"), (290, "Night")):
        page.rule(left, y, left, y + 76)
        page.text(left + 60, y + 12, title, align=0.5)
        for x, name in ((left + 30, "Mean"), (left + 90, "Peak")):
            page.text(x, y + 26, name, align=0.5)
            for index, word in enumerate(("Low", "High", "Mixed")):
                page.text(x, y + 44 + 13 * index, word, align=0.5)
    for index, label in enumerate(("Sand", "Coal", "Cloth")):
        page.text(76, y + 44 + 13 * index, label)
    for level in (0, 31, 76):
        page.rule(72, y + level, 410, y + level)
    names, rows = only(pdf.load(), "table").data()
    assert names == ["Method", "Day Mean", "Day Peak", "Night Mean", "Night Peak"]
    assert rows[1] == ["Coal", *["High"] * 4]


def test_prose_with_wide_sentence_spaces_stays_out_of_the_table_above_it():
    pdf = Pdf()
    page = pdf.page()
    rows = [
        ["Station", "Pumps", "Flow"],
        ["Harbour", "4", "310"],
        ["Ridge", "2", "145"],
        ["Dock", "3", "220"],
    ]
    y = page.table(90, rows, edges=(72, 160, 225, 297), rules="t") - 8
    end = page.text(72, y, "The pumps were new.")
    page.text(end + 12, y, "They run at night and")
    page.text(72, y + 13, "stop at dawn.")
    doc = pdf.load()
    assert only(doc, "table").grid() == rows
    assert " ".join(texts(doc, "paragraph")) == "The pumps were new. They run at night and stop at dawn."


def test_a_sparse_schedule_keeps_each_mark_in_its_column():
    rows = [
        [task, *("X" if week == index else "" for week in range(8))] for index, task in enumerate("ABCDEF")
    ]
    rows = [[f"Task {row[0]}", *row[1:]] for row in rows]
    pdf, page, y = page_with_gap(130)
    page.table(y, rows, edges=(72, *range(200, 521, 40)), header_font="helv")
    assert only(pdf.load(), "table").grid() == rows


@pytest.mark.parametrize("rules", ["hv", "h", ""])
def test_labels_and_values_have_no_header(rules):
    rows = [["Policy:", "HX-2291"], ["Holder:", "Park Office"], ["Excess:", "250"], ["Cover:", "Flood"]]
    if not rules:
        rows = [[label.rstrip(":"), value] for label, value in rows]
    pdf, page, y = page_with_gap(100)
    page.table(y, rows, edges=(72, 200, 400), rules=rules, header_font="helv")
    table = only(pdf.load(), "table")
    assert (table.header_rows, table.grid()) == (0, rows)


def test_column_names_that_nearly_touch_part_over_their_columns():
    pdf, page, y = page_with_gap(100)
    gap = 5
    names = ["Net", "Tax rate", "Total with tax"]
    rights = [540 - sum(width_of(name, "hebo") + gap for name in names[n + 1 :]) for n in range(3)]
    rows = [["Article", *names], ["Hose", "4", "9%", "4.36"], ["Saw", "9", "21%", "10.89"]]
    for index, (label, *values) in enumerate(rows):
        page.text(72, y + 15 * index, label, "helv" if index else "hebo")
        for right, value in zip(rights, values, strict=True):
            page.text(right, y + 15 * index, value, "helv" if index else "hebo", align=1)
    doc = pdf.load()
    assert only(doc, "table").grid() == rows
    assert PROSE[0] in texts(doc)


def test_rows_with_one_number_each_part_under_a_shaded_header():
    rows = [[f"A{n}", "Meter code", "string", str(4 + n), "Part two"] for n in range(6)]
    header = ["Key", "Field", "Type", "Length", "Source"]
    pdf, page, y = page_with_gap(200)
    for group in ([header], rows, [header], rows[:1], [header], rows[:1]):
        page.rule(72, y, 500, y)
        for row in group:
            y += 13
            for x, text in zip((76, 130, 240, 330, 410), row, strict=True):
                page.text(x, y, text)
        y += 5
    assert only(pdf.load(), "table").grid()[1:7] == rows


@pytest.mark.parametrize("rules", ["t", "h"])
def test_a_header_over_one_row_of_words_is_a_table(rules):
    rows = [["Class of share", "Where it is traded"], ["Ordinary shares of one pound", "Northmead Exchange"]]
    pdf, page, y = page_with_gap(70)
    page.table(y, rows, edges=(72, 300, 540), rules=rules)
    assert only(pdf.load(), "table").to_dicts() == [dict(zip(*rows, strict=True))]


def test_a_title_centred_over_a_group_of_rows_spans_both_columns():
    pdf, page, y = page_with_gap(130)
    page.rule(72, y, 362, y)
    numbers_row(page, y + 12, "Test", ["Limit"], font="hebo")
    for index, title in enumerate(("At the works", "At the tap")):
        top = y + 17 + 45 * index
        page.rule(72, top, 362, top)
        page.text(217, top + 12, title, "heit", align=0.5)
        numbers_row(page, top + 26, "Cloudiness of the water after a day at rest", ["0.15"])
        numbers_row(page, top + 39, "Chlorine", ["2.50"])
    page.rule(72, y + 107, 362, y + 107)
    rows = only(pdf.load(), "table").rows
    assert [(c.text, c.column_span) for c in rows[4].cells] == [("At the tap", 2)]


def test_a_sentence_close_above_and_notes_close_below_stay_out_of_a_table():
    above = "The following table gives the flow of each of the stations that were in service this year:"
    below = ["Note: Totals are rounded.", "(a) Measured at the outlet."]
    rows = [["Station", "2024", "2023"], ["Harbour (a)", "410", "398"], ["Ridge", "85", "81"]]
    pdf, page, y = page_with_gap(110)
    page.text(74, y, above)
    for index, (label, *values) in enumerate(rows, 1):
        numbers_row(page, y + 14 * index, label, values, font="hebo" if index == 1 else "helv")
    page.lines(y + 55, below, 74)
    doc = pdf.load()
    assert only(doc, "table").grid() == rows
    assert above in texts(doc)


def test_a_double_spaced_header_whose_names_are_not_level_heads_its_table():
    pdf, page, y = page_with_gap(130)
    for level in (0, 54, 108):
        page.rule(72, y + level, 362, y + level)
    for baseline, label, name in ((18, "", "Daily"), (30, "Station", ""), (42, "", "flow")):
        numbers_row(page, y + baseline, label, [name], font="hebo")
    numbers_row(page, y + 73, "Harbour", ["36.0"])
    numbers_row(page, y + 97, "Ridge", ["85.0"])
    assert only(pdf.load(), "table").data() == (
        ["Station", "Daily flow"],
        [["Harbour", "36.0"], ["Ridge", "85.0"]],
    )


def test_units_under_the_column_names_are_part_of_the_header():
    pdf, page, y = page_with_gap(110)
    rows = [["", "For", "Against"], ["", "%", "%"], ["Homes", "46", "52"], ["Farms", "53", "45"]]
    for index, (label, *values) in enumerate(rows):
        numbers_row(page, y + 14 * index, label, values, font="helv" if index else "hebo")
    names, body = only(pdf.load(), "table").data()
    assert (names[1:], body) == (["For %", "Against %"], rows[2:])


@pytest.mark.parametrize(("font", "size", "align"), [("helv", 8, 0.5), ("tiro", 10, 1), ("cour", 9, 0)])
def test_limits_that_share_a_box_each_stay_under_their_name(font, size, align):
    rows = [["Parameter", "Min", "Typ", "Max", "Unit"], ["Input voltage", "1.8", "", "3.6", "V"]]
    rows += [["Sleep current", "", "12", "", "µA"], ["Rise time", "", "", "40", "ns"]]
    rows += [["Hold time", "5", "", "", "ns"], ["Clock", "", "16", "24", "MHz"]]
    pdf, page, y = page_with_gap(130)
    page.table(y, [[""]] * len(rows), edges=(72, 280, 460, 540))
    for index, (label, *values) in enumerate(rows):
        page.text(77, y + 12.5 + 18 * index, label, font, size)
        for x, value in zip((320, 370, 420, 500), values, strict=True):
            if value:
                page.text(x, y + 12.5 + 18 * index, value, font, size, align=align)
    assert only(pdf.load(), "table").grid() == rows


@pytest.mark.parametrize("shift", [25, -30])
def test_boxes_that_differ_in_width_from_row_to_row_make_no_extra_columns(shift):
    rows = [["Plot", "Holder", "Since", "Rent"], ["14", "R. Ames", "2019", "40.00"]]
    rows += [["15", "T. Bell", "2021", "42.50"], ["16", "K. Cole", "2022", "38.00"]]
    pdf, page, y = page_with_gap(110)
    page.table(y, rows[:2], edges=(72, 190, 310, 430, 540))
    page.table(y + 36, rows[2:], (72, 190 + shift, 310 + shift, 430 + shift, 540), header_font="helv")
    assert only(pdf.load(), "table").grid() == rows


@pytest.mark.parametrize("space", [5, 12])
def test_boxed_fields_side_by_side_keep_their_own_values_and_blanks(space):
    left = [["Property", "North Mill"], ["Office", "Harbour"], ["Region", "Local"]]
    right = [["Order", "2516"], ["Deal", "88"], ["Flight", "May"]]
    blank = [["Agency code", ""], ["Product code", ""]]
    pdf, page, y = page_with_gap(150)
    page.table(y, left, (72, 170, 300), header_font="helv")
    below = page.table(y, right, (300 + space, 400, 540), header_font="helv")
    page.table(below, blank, (72, 170, 300), header_font="helv")
    assert [table.grid() for table in pdf.load().tables] == [left, right, blank]


@pytest.mark.parametrize("font", ["helv", "tiro"])
def test_the_boxes_of_a_header_give_the_columns_of_an_open_body(font):
    body = [
        ["Oak stake", "Yard", "75.00", ""],
        ["Jute twine", "Shed", "6.50", ""],
        ["Slate", "Gate", "9.00", ""],
    ]
    pdf, page, y = page_with_gap(110)
    page.table(y, [["Item", "Place", "Rate", "Remarks"]], (72, 200, 300, 420, 540))
    for index, (item, place, rate, _) in enumerate(body):
        page.text(77, y + 32 + 14 * index, item, font)
        page.text(205, y + 32 + 14 * index, place, font)
        page.text(416, y + 32 + 14 * index, rate, font, align=1)
    assert only(pdf.load(), "table").data() == (["Item", "Place", "Rate", "Remarks"], body)


def test_a_unit_over_the_years_does_not_cut_them_off_from_the_header():
    pdf, page, y = page_with_gap(130)
    page.text(420, y, "(dollars in millions, except per share amounts)", align=1)
    numbers_row(page, y + 13, "At December 31,", ["2024", "2023"])
    page.rule(72, y + 17, 422, y + 17)
    for index, label in enumerate(["Cash", "Receivables", "Stock", "Plant"]):
        numbers_row(page, y + 30 + 14 * index, label, [f"{index + 2},921", f"{index + 1},171"])
    assert [name[-4:] for name in only(pdf.load(), "table").data()[0][1:]] == ["2024", "2023"]


@pytest.mark.parametrize("rules", ["", "h"])
@pytest.mark.parametrize("count", [2, 4])
def test_a_figure_centred_across_the_divisions_belongs_to_all_of_them(count, rules):
    pdf, page, y = page_with_gap(130)
    centres = [250 + 80 * n for n in range(count)]
    rows = [
        ["Division", "Water", "Drains", "Meters", "Plant"],
        ["Revenue", "410.2", "398.0", "122.5", "119.0"],
    ]
    rows += [["Profit", "41.0", "38.5", "12.1", "10.9"], ["Margin", "10.0", "9.7", "9.9", "9.2"]]
    page.table(y, [*([row[0]] for row in rows), ["Group revenue"]], (72, centres[-1] + 40), rules)
    for index, row in enumerate(rows):
        for x, text in zip(centres, row[1:], strict=False):
            page.text(x, y + 12.5 + 18 * index, text, "helv" if index else "hebo", align=0.5)
    page.text(sum(centres) / count, y + 12.5 + 18 * len(rows), "1,049.7", align=0.5)
    grid = only(pdf.load(), "table").grid()
    assert grid == [*(row[: count + 1] for row in rows), ["Group revenue", *["1,049.7"] * count]]


@pytest.mark.parametrize(("font", "size"), [("hebo", 8), ("tibo", 10)])
def test_a_name_that_wraps_over_several_columns_stays_one(font, size):
    pdf, page, y = page_with_gap(130)
    for centre, name in ((375, "Audit and Risk"), (495, "Remuneration")):
        page.text(centre, y, name, font, size, align=0.5)
        page.text(centre - 0.1, y + 1.2 * size, "Panel", font, size, align=0.5)
    page.rule(72, y + 17, 542, y + 17)
    numbers_row(page, y + 29, "Director", ["Held", "Attended"] * 2, size, font)
    for index, name in enumerate(["R Ames", "T Bell", "K Cole"]):
        numbers_row(page, y + 44 + 14 * index, name, ["8", "7", "4", "3"])
    assert only(pdf.load(), "table").data()[0][1:] == [
        f"{name} Panel {count}"
        for name in ("Audit and Risk", "Remuneration")
        for count in ("Held", "Attended")
    ]


@pytest.mark.parametrize(("font", "size", "pitch"), [("helv", 9, 12), ("tiro", 11, 13), ("cour", 8, 12)])
@pytest.mark.parametrize("amounts_last", [True, False])
def test_a_bank_entry_of_several_lines_is_one_row(font, size, pitch, amounts_last):
    entries = [
        ("3 Jun 24", ["Standing order", "Harbour Lettings"], "650.00", "", "1,350.00"),
        ("7 Jun 24", ["Card payment", "Mill Garage", "Ref 20931"], "48.20", "", ""),
        ("", ["Transfer", "T Bell savings"], "", "200.00", "1,501.80"),
        ("12 Jun 24", ["Interest"], "", "1.15", "1,502.95"),
        ("19 Jun 24", ["Direct debit", "County Water"], "31.00", "", "1,471.95"),
    ]
    pdf, page, y = page_with_gap(190)
    page.rule(72, y + 3, 542, y + 3)
    for date, details, *amounts in [("Date", ["Details"], "Debit", "Credit", "Balance"), *entries]:
        numbers_row(page, y, date, [], size, font)
        for index, line in enumerate(details):
            page.text(150, y + pitch * index, line, font, size)
        numbers_row(
            page, y + pitch * (len(details) - 1 if amounts_last else 0), "", ["", *amounts], size, font
        )
        y += pitch * len(details)
    expected = [[date, " ".join(details), *amounts] for date, details, *amounts in entries]
    assert only(pdf.load(), "table").grid()[1:] == expected


def test_lone_lines_wider_than_their_columns_name_stay_in_that_column():
    pdf, page, y = page_with_gap(140)
    for x, name in ((74, "Station"), (130, "Dates"), (192, "Hours")):
        page.text(x, y, name, "hebo")
    rows = [[f"Mast {n}", f"2022-07-2{n} 2022-10-0{n}", f"14{n}0"] for n in range(1, 5)]
    for index, (station, dates, hours) in enumerate(rows):
        top = y + 16 + 26 * index
        page.lines(top, dates.split(), x=130)
        page.text(74, top + 6.5, station)
        page.text(198, top + 6.5, hours)
    assert only(pdf.load(), "table").grid()[1:] == rows


def test_a_sheet_on_a_shaded_background_is_no_box_of_a_table():
    rows = [["", "2024", "2023"], ["Sales", "4,210", "3,980"], ["Fees", "865", "420"], ["Rent", "95", "90"]]
    pdf = Pdf()
    page = pdf.page()
    page.box(18, 18, 594, 420, PALE)
    page.box(60, 20, 552, 419, (1, 1, 1))
    page.box(60, 20, 552, 419)
    y = page.prose(page.heading(40, "Statements of Earnings"), PROSE[0])
    page.table(y + 10, rows, (72, 320, 420, 540), rules="t")
    assert only(pdf.load(), "table").grid() == rows

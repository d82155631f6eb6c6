"""The layouts of invoices, payslips, CVs, handouts and other everyday files."""

import re

import pytest

from pincite import chunk
from tests.pdfs import NAVY, PALE, PROSE, Pdf, only, page_with_gap, texts, width_of

ITEMS = [
    ["Description", "Quantity", "Unit price", "Amount"],
    ["Steel clamp", "4", "12.50", "50.00"],
    ["Valve spindle", "2", "31.00", "62.00"],
    ["Meter seal", "20", "0.45", "9.00"],
]


def draw_rows(page, y, rows, xs, pitch=14, header_font="hebo", aligns=None):
    """Returns the baseline of the last row."""
    for index, row in enumerate(rows):
        for x, align, text in zip(xs, aligns or [0] * len(xs), row, strict=True):
            if text:
                page.text(x, y + pitch * index, text, "helv" if index else header_font, align=align)
    return y + pitch * (len(rows) - 1)


@pytest.mark.parametrize("header_font", ["helv", "hebo"])
def test_a_header_over_one_row_is_a_table(header_font):
    rows = [["Driver", "Depot", "Shift", "Vehicle"], ["North crew", "Mill Lane", "Early", "VN 204"]]
    pdf, page, y = page_with_gap(50)
    draw_rows(page, y + 10, rows, (72, 190, 300, 400), header_font=header_font)
    assert only(pdf.load(), "table").to_dicts() == [dict(zip(*rows, strict=True))]


@pytest.mark.parametrize("space", [20, 30])
@pytest.mark.parametrize(
    "details",
    [
        [["Issued", "Due", "Order"], ["3 May 2024", "2 June 2024", "PO-118"]],
        [["Date: 03/05/2024", "Terms: 30 days", "Order: 118"]],
    ],
    ids=["labels over values", "labels before values"],
)
def test_details_above_an_item_table_are_not_its_header(details, space):
    pdf = Pdf()
    page = pdf.page()
    y = draw_rows(page, 110, details, (72, 230, 400), header_font="helv") + space
    draw_rows(page, y, ITEMS, (72, 330, 430, 540), 18, aligns=(0, 1, 1, 1))
    page.rule(72, y + 5, 540, y + 5)
    doc = pdf.load()
    assert doc.tables[-1].grid() == ITEMS
    assert details[-1][-1] in doc.to_text()


def test_label_and_value_lines_in_one_box_stay_pairs():
    rows = [["Meter", "Reading"], ["Street\nDistrict\nKeyholder", "Mill Lane\nHarbour\nThe warden"]]
    pdf, page, y = page_with_gap(130)
    page.table(y, [*rows, ["Read by", "North crew"], ["Checked", "Yes"]], edges=(72, 220, 400))
    pairs = [["Street", "Mill Lane"], ["District", "Harbour"], ["Keyholder", "The warden"]]
    assert only(pdf.load(), "table").grid()[1:4] == pairs


@pytest.mark.parametrize("colon", ["", ":"])
@pytest.mark.parametrize("count", [2, 3, 5])
def test_values_drawn_after_all_their_labels_stay_beside_them(colon, count):
    pairs = [("Invoice number", "20418"), ("Invoice date", "9 June 2024"), ("Customer", "C-3190")]
    pairs = [*pairs, ("Contact", "Front desk"), ("Due date", "9 July 2024")][:count]
    pdf, page, y = page_with_gap(90)
    for x, side in ((72, 0), (190, 1)):
        page.lines(y + 10, [pair[side] + ("" if side else colon) for pair in pairs], x)
    text = pdf.load().to_text().replace(" |", "")
    assert all(f"{label}{colon} {value}" in text for label, value in pairs)


def test_an_address_beside_an_invoices_details_is_read_apart_from_them():
    rows = [["Harbour Nursery", "Invoice no:", "20418"], ["4 Quay Street", "Date:", "9 June 2024"]]
    rows += [["Northmead", "Terms:", "30 days"]]
    pdf = Pdf()
    page = pdf.page()
    y = draw_rows(page, 120, rows, (72, 370, 460), header_font="helv")
    page.table(y + 40, ITEMS, rules="h")
    doc = pdf.load()
    text = " ".join(doc.to_text().split())
    assert "Harbour Nursery 4 Quay Street Northmead" in text
    assert "Invoice no: 20418 Date: 9 June 2024 Terms: 30 days" in text
    assert doc.tables[-1].grid() == ITEMS


def test_the_jobs_of_a_cv_keep_their_lists():
    pdf = Pdf()
    page = pdf.page()
    y = page.heading(70, "Experience")
    for job, dates in (
        ("Works Manager", "May 2019 - present"),
        ("Fitter", "2014 - 2019"),
        ("Trainee", "2013"),
    ):
        y = draw_rows(page, y, [[job, dates], ["Water Board", "Northmead"]], (72, 540), 13, aligns=(0, 1))
        y = page.lines(y + 15, ["• Ran the night shift", "• Kept the stores"], 80) + 4
    doc = pdf.load()
    assert not doc.tables
    assert [len(e.items) for e in doc.elements if e.type == "list"] == [2, 2, 2]


@pytest.mark.parametrize("sign", ["€", "$"])
@pytest.mark.parametrize("rules", ["h", "hv", ""])
def test_a_currency_sign_after_its_number_stays_in_that_cell(sign, rules):
    rows = [ITEMS[0], *([name, count, f"{a} {sign}", f"{b} {sign}"] for name, count, a, b in ITEMS[1:])]
    pdf, page, y = page_with_gap(100)
    page.table(y, rows, rules=rules)
    assert only(pdf.load(), "table").grid() == rows


TICKS = {
    "stroke": "1.5 w 0 4 m 3.5 0 l 10 9 l S",
    "two strokes": "1.5 w 0 4 m 3.5 0 l S 3.5 0 m 10 9 l S",
    "outline": "0 4 m 3.5 0 l 11 8 l 9.8 9.2 l 3.5 2.5 l 1.2 5.2 l h f",
}
CROSS = "1.5 w 0 0 m 8 8 l 0 8 m 8 0 l S"


@pytest.mark.parametrize("tick", TICKS.values(), ids=TICKS)
@pytest.mark.parametrize("rules", ["hv", "h"])
def test_drawn_ticks_and_crosses_show_in_their_cells(tick, rules):
    rows = [["Service", "Home", "Farm", "Works"], ["Meter", "✓", "✓", "✓"], ["Repairs", "✗", "✓", "✓"]]
    rows += [["Testing", "", "✗", "✓"]]
    pdf, page, y = page_with_gap(100)
    page.table(y, [rows[0], *(row[:1] for row in rows[1:])], rules=rules)
    for index, row in enumerate(rows[1:], 1):
        for x, mark in zip((228, 328, 428), row[1:], strict=True):
            if mark:
                page.raw(f"q 1 0 0 1 {x} {792 - y - 18 * index - 13} cm {tick if mark == '✓' else CROSS} Q")
    assert only(pdf.load(), "table").grid() == rows


@pytest.mark.parametrize("ruled", [False, True], ids=["titles only", "own rules"])
@pytest.mark.parametrize("by_row", [False, True], ids=["one after the other", "row by row"])
def test_tables_side_by_side_stay_two(ruled, by_row):
    pay = [["Payment", "Hours", "Amount"], ["Basic", "160", "2,400.00"], ["Nights", "12", "270.00"]]
    taken = [["Deduction", "Amount"], ["Tax", "410.00"], ["Pension", "120.00"], ["Canteen", "18.40"]]
    pdf = Pdf()
    page = pdf.page()
    page.heading(70, "Payslip for May", 16)
    for title, rows, xs in (("Earnings", pay, (72, 210, 285)), ("Deductions", taken, (325, 540))):
        page.text(xs[0], 130, title, "hebo", 11)
        draw_rows(page, 148, rows, xs, aligns=(0, 1, 1)[: len(xs)])
        if ruled:
            page.rule(xs[0], 152, xs[-1], 152)
    page.prose(240, PROSE[0])
    if by_row:
        page.print_row_by_row()
    tables = pdf.load().tables
    assert [(table.title, table.grid()) for table in tables] == [("Earnings", pay), ("Deductions", taken)]


def test_row_names_left_of_the_boxes_belong_to_their_rows():
    rows = [
        ["", "Homes", "Meters"],
        ["Harbour", "410", "388"],
        ["Mill Lane", "95", "90"],
        ["Ridge", "62", "62"],
    ]
    pdf, page, y = page_with_gap(100)
    page.table(y, [row[1:] for row in rows], edges=(180, 270, 360))
    for index, row in enumerate(rows[1:], 1):
        page.text(80, y + 12.5 + 18 * index, row[0])
    assert only(pdf.load(), "table").grid() == rows


@pytest.mark.parametrize("rest", [["", "leave the valve open.", ""], ["tank", "leave the valve open.", ""]])
def test_a_row_that_a_page_break_cuts_is_one_row(rest):
    header = ["Place", "Task", "Crew"]
    body = [[f"Station {number}", "Check the seals.", "North"] for number in range(34)]
    pdf = Pdf()
    edges = (72, 200, 440, 540)
    pdf.page().table(70, [header, *body, ["Upper", "Drain before the frost and", "South"]], edges)
    pdf.page().table(70, [header, rest, ["Dock", "Oil the gate.", "North"]], edges)
    doc = pdf.load()
    whole = [f"Upper {rest[0]}".strip(), "Drain before the frost and leave the valve open.", "South"]
    assert only(doc, "table").grid()[-2:] == [whole, ["Dock", "Oil the gate.", "North"]]
    assert not any("lost" in page.characters.set_aside for page in doc.report.pages)
    for read in (doc, type(doc).from_json(doc.to_json())):
        quotes = ["Drain before the frost", "the frost and leave the valve", "leave the valve open"]
        assert [read.cite(quote).pages for quote in quotes] == [[1], [1, 2], [2]]
        holding = next(one for one in chunk(read, max_tokens=100) if "leave the valve" in one.text)
        assert any(
            at.page == 2 and at.bbox[0] <= 200 and at.bbox[1] < 792 - 97 < at.bbox[3]
            for at in holding.locations
        )


@pytest.mark.parametrize("gap", [-3, 0, 2])
def test_text_that_runs_up_against_the_next_cell_stays_apart(gap):
    rows = [
        ["Part", "Store", "Stock"],
        ["Clamp", "Harbour", "52"],
        ["Long brass spindle, threaded", "Ridge", "8"],
    ]
    rows += [["Seal", "Dock", "140"], ["Barrel", "Harbour", "3"]]
    pdf, page, y = page_with_gap(100)
    draw_rows(page, y + 10, rows, (72, 72 + width_of(rows[2][0]) + gap, 380), aligns=(0, 0, 1))
    assert only(pdf.load(), "table").grid() == rows


def test_a_long_label_that_wraps_leaves_the_number_in_its_column():
    label = [
        "Change in the deposits held for keys, standpipes, meters and all other things that are lent",
        "to builders",
    ]
    rows = [["", "2024", "2023"], ["Sales", "4,210", "3,980"], ["Fees", "865", "420"], [label[0], "", ""]]
    rows += [[label[1], "(312)", "(208)"], ["Total", "4,763", "4,192"]]
    pdf, page, y = page_with_gap(110)
    draw_rows(page, y + 10, rows, (72, 480, 540), 12, aligns=(0, 1, 1))
    assert only(pdf.load(), "table").grid()[3] == [" ".join(label), "(312)", "(208)"]


def test_a_table_inside_a_cell_leaves_the_outer_rows_whole():
    rows = [["Site", "Findings"], ["Tower", "Readings:\n\n\n\n\n\nAll sound."], ["Dock", "Not visited"]]
    pdf, page, y = page_with_gap(170)
    page.table(y, rows, edges=(72, 200, 540))
    page.table(y + 38, [["Point", "Depth"], ["Inlet", "0.6"], ["Outlet", "0.8"]], edges=(215, 300, 380))
    findings = "Readings: Point, Depth; Inlet, 0.6; Outlet, 0.8. All sound."
    assert only(pdf.load(), "table").grid() == [rows[0], ["Tower", findings], rows[2]]


def test_small_print_at_the_far_end_of_a_titles_line_is_no_part_of_it():
    pdf = Pdf()
    page = pdf.page()
    page.text(72, 120, "Packing List", "hebo", 18)
    page.text(540, 120, "Copy for the carrier", size=8, align=1)
    page.prose(150, *PROSE[:3])
    doc = pdf.load()
    assert texts(doc, "heading") == ["Packing List"]
    assert "Copy for the carrier" in texts(doc)


@pytest.mark.parametrize("frame", ["line", "fill", "none"])
@pytest.mark.parametrize("runs_down", [False, True], ids=["across", "down"])
def test_the_slides_of_a_handout_are_read_in_the_order_of_their_numbers(frame, runs_down):
    topics = ["Screens", "Basins", "Filters", "Dosing", "Pumps", "Meters"]
    pdf = Pdf()
    page = pdf.page()
    for index, topic in enumerate(topics):
        column, row = (index // 3, index % 3) if runs_down else (index % 2, index // 2)
        x, y = 40 + 280 * column, 50 + 235 * row
        if frame != "none":
            page.box(x, y, x + 250, y + 190, PALE if frame == "fill" else None)
        page.text(x + 15, y + 30, topic, "hebo", 14, NAVY)
        page.lines(y + 60, [f"• Inspect the {topic.lower()} weekly", "• Note each fault"], x + 20)
        page.text(x + 240, y + 182, str(index + 7), size=7, align=1)
    page.print_row_by_row()
    lines = [
        line
        for topic in topics
        for line in (topic, f"• Inspect the {topic.lower()} weekly", "• Note each fault")
    ]
    assert [line for line in pdf.load().to_text().splitlines() if line] == lines


@pytest.mark.parametrize("note_x, text_x", [(50, 160), (470, 72)], ids=["left", "right"])
@pytest.mark.parametrize("notes_first", [False, True])
def test_notes_in_the_margin_each_come_before_their_section(note_x, text_x, notes_first):
    notes = [["Source of", "the supply"], ["Settling"], ["Care of the", "filter beds"]]
    pdf = Pdf()
    page = pdf.page()
    for y, note, paragraph in zip((120, 200, 280), notes, PROSE, strict=False):
        page.lines(y, note, note_x, font="hebo", size=8)
        page.prose(y, paragraph, x=text_x, width=380)
    if notes_first:
        page.operations.sort(key=lambda operation: "hebo" not in operation[1])
    expected = [text for note, paragraph in zip(notes, PROSE, strict=False) for text in (*note, paragraph)]
    assert pdf.load().to_text().split() == " ".join(expected).split()


@pytest.mark.parametrize("typed", [False, True], ids=["in a margin", "typed before the text"])
@pytest.mark.parametrize("filled", [4, 25])
def test_a_transcripts_line_numbers_stay_out_of_its_text(typed, filled):
    pdf = Pdf()
    page = pdf.page()
    for number in range(1, 26):
        y, words = 50 + 26 * number, "and the witness said so" if number <= filled else ""
        if typed:
            page.text(90, y, f"{number:>2}  {words}", "cour", 12)
        else:
            page.text(104, y, str(number), "cour", 12, align=1)
            page.text(130, y, words, "cour", 12)
    assert pdf.load().to_text().split() == ["and", "the", "witness", "said", "so"] * filled


def test_a_note_that_opens_with_an_asterisk_keeps_it():
    pdf = Pdf()
    page = pdf.page()
    y = page.table(90, [*ITEMS, ["Call-out*", "1", "40.00", "40.00"]])
    page.prose(page.lines(y, ["* Waived for members"], size=9) + 10, PROSE[0])
    markdown = pdf.load().to_markdown().replace("\\", "")
    assert markdown.index("Call-out*") < markdown.index("\n* Waived for members")


def test_a_label_in_bold_keeps_its_value_without_any_digits():
    pairs = [("Customer", "Harbour Foods"), ("Contact", "Front desk"), ("Project", "Cold store")]
    pdf, page, y = page_with_gap(70)
    page.lines(y + 10, [label for label, _ in pairs], font="hebo")
    page.lines(y + 10, [value for _, value in pairs], 160)
    text = pdf.load().to_text().replace(" |", "")
    assert all(f"{label} {value}" in text for label, value in pairs)


def test_addresses_in_boxes_stay_whole():
    rows = [["Bill to", "Ship to"], ["Alder Tools\n1 Mill Lane\nAshby", "The Depot\n22 Ridge Road\nColley"]]
    pdf, page, y = page_with_gap(90)
    page.table(y, rows, edges=(72, 250, 430))
    assert only(pdf.load(), "table").grid()[1] == [cell.replace("\n", " ") for cell in rows[1]]


def test_the_widely_spaced_dots_of_a_form_make_no_columns():
    rows = [
        ["Line", "Income", "Amount"],
        ["7", "Wages", "31,200"],
        ["8", "Interest", "140"],
        ["9", "Rents", "6,000"],
    ]
    pdf, page, y = page_with_gap(90)
    draw_rows(page, y + 10, rows, (72, 110, 540), aligns=(0, 0, 1))
    for index in (1, 2, 3):
        for x in range(180, 480, 12):
            page.text(x, y + 10 + 14 * index, ".")
    assert only(pdf.load(), "table").grid() == rows


@pytest.mark.parametrize("remark", ["(unaudited)", "(in thousands, except for meters)"])
def test_a_bold_heading_stays_one_before_a_remark_in_plain_type(remark):
    pdf = Pdf()
    page = pdf.page()
    y, titles = 80, ["Item 1. Sources", "Item 2. Accounts", "Item 3. Plans"]
    for title, paragraph in zip(titles, PROSE, strict=False):
        page.runs(y, (title, {"font": "hebo"}), f" {remark}" if "2" in title else "")
        y = page.prose(y + 20, paragraph) + 10
    doc = pdf.load()
    assert texts(doc, "heading") == titles
    assert remark in doc.to_text()


def test_short_footnotes_that_open_with_a_year_stay_apart():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, *PROSE[:2], size=11)
    for n, town in enumerate(["Northfield", "Upper Town", "Harbour"], 1):
        page.runs(y + 20 * n, (f"{town} has {n}00 meters.", {"size": 11}), (str(n), {"size": 7, "rise": 4}))
        page.runs(720 + 12 * n, (str(n), {"size": 6, "rise": 4}), f" {2017 + n} count")
    assert texts(pdf.load(), "footnote") == ["¹ 2018 count", "² 2019 count", "³ 2020 count"]


@pytest.mark.parametrize(
    ("label_font", "value_font", "size", "pitch"), [("tiro", "cour", 11, 14), ("hebo", "cour", 9, 9)]
)
def test_values_printed_onto_stationery_stay_beside_their_labels(label_font, value_font, size, pitch):
    pairs = [("Mitglied", "M-20931"), ("Gültig bis", "31.12.2025"), ("Beitrag", "84,00")]
    pdf = Pdf()
    page = pdf.page()
    for index, (label, _) in enumerate(pairs):
        page.text(350, 130 + 16 * index, label, label_font, size)
    address = ["Harbour Nursery", "Quay Street", "Northmead"]
    for index, line in enumerate(address):
        page.text(72, 130 + (pitch + 3) * index - 4, line, value_font, size)
    for index, (_, value) in enumerate(pairs):
        page.text(440, 130 + 16 * index, value, value_font, size)
    page.prose(240, PROSE[0])
    text = " ".join(re.sub("[|`]", "", pdf.load().to_markdown()).split())
    assert " ".join(address) in text
    assert all(f"{label} {value}" in text for label, value in pairs)


@pytest.mark.parametrize(
    ("caption_style", "value_style", "align"),
    [(("helv", 7), ("helv", 11), 0), (("hebo", 10), ("tiro", 10), 1)],
)
def test_captions_close_together_each_keep_the_value_under_them(caption_style, value_style, align):
    pairs = [("Supply point", "SP55120"), ("Tariff code", "HOME-2B")]
    pdf, page, y = page_with_gap(70)
    for dy, side, style in ((15, 0, caption_style), (28, 1, value_style)):
        for x, pair in zip((150, 226), pairs, strict=True):
            page.text(x, y + dy, pair[side], *style, align=align)
    doc = pdf.load()
    if doc.tables:
        assert doc.tables[0].to_dicts() == [dict(pairs)]
    else:
        assert " ".join(map(" ".join, pairs)) in " ".join(doc.to_text().split())


@pytest.mark.parametrize(("size", "align", "font"), [(30, 0.5, "hebo"), (20, 0, "tiro")])
def test_key_figures_in_a_row_each_stay_with_their_caption(size, align, font):
    cards = [
        ("412", "burst mains", "mended in a day"),
        ("98%", "of all samples", "passed every test"),
        ("£3m", "spent on pipes", "and on new pumps"),
    ]
    pdf, page, y = page_with_gap(100)
    for x, (figure, *caption) in zip((120, 280, 440), cards, strict=True):
        page.text(x, y + 35, figure, font, size, align=align)
        page.lines(y + 55, caption, x, align=align)
    page.print_row_by_row()
    assert " ".join(map(" ".join, cards)) in " ".join(pdf.load().to_text().split())

"""Designed pages: spreads, sheets of several pages, cards, pull quotes and text on pictures."""

import re
import textwrap

import pytest

from tests.pdfs import NAVY, PALE, PROSE, WHITE, Pdf, only, page_with_gap, texts, wrap

TYPES = pytest.mark.parametrize(("font", "size"), [("helv", 9), ("tiro", 11)])


def words(doc):
    return " ".join(doc.to_text().split())


@TYPES
def test_a_spread_is_read_page_by_page(font, size):
    pdf = Pdf()
    page = pdf.page(1190, 842)
    expected = []
    for x, title, prose in ((60, "Northern Works", PROSE[:4]), (655, "Southern Works", PROSE[4:8])):
        page.text(x, 70, title, "hebo", 20)
        page.prose(120, *prose[:2], x=x, width=470, font=font, size=size)
        page.rule(x, 400, x + 470, 400)
        page.prose(440, *prose[2:], x=x, width=470, font=font, size=size)
        expected += [title, *prose]
    assert texts(pdf.load()) == expected


def test_a_wide_table_with_a_gap_at_the_middle_is_no_spread():
    rows = [["Task", "Reason"], *([PROSE[n][:50].strip(), PROSE[n + 1][:50].strip()] for n in range(6))]
    pdf = Pdf()
    pdf.page(1190, 842).table(100, rows, edges=(200, 640, 1000), rules="h")
    assert only(pdf.load(), "table").grid() == rows


@pytest.mark.parametrize(
    ("font", "label", "count", "runs_down", "boxed"),
    [("cour", "Page {}", 4, True, False), ("helv", "{}", 4, False, True), ("tiro", "Page {}", 3, True, True)],
)
def test_a_condensed_transcript_is_read_in_page_order_without_line_numbers(
    font, label, count, runs_down, boxed
):
    pdf = Pdf()
    page, expected = pdf.page(), []
    for index in range(count):
        column, row = divmod(index, 2) if runs_down else divmod(index, 2)[::-1]
        x, y = 36 + 270 * column, 40 + 350 * row
        if boxed:
            page.box(x, y, x + 270, y + 350)
        page.text(x + 260, y + 14, label.format(41 + index), font, 8, align=1)
        lines = wrap(f"Q. {PROSE[index]} A. {PROSE[index + 4]}", 190, font, 8)
        for number in range(1, 26):
            page.text(x + 20, y + 20 + 12.5 * number, str(number), font, 8, align=1)
            if number <= len(lines):
                page.text(x + 36, y + 20 + 12.5 * number, lines[number - 1], font, 8)
        expected += lines
    assert words(pdf.load()) == " ".join(expected)


@TYPES
@pytest.mark.parametrize("by_row", [False, True], ids=["column by column", "row by row"])
def test_a_patents_columns_are_read_without_the_numbers_between_them(font, size, by_row):
    pdf = Pdf()
    page = pdf.page()
    for x, prose in ((60, PROSE[:5]), (324, PROSE[4:])):
        if x > 60:
            for number in range(5, 21, 5):
                page.text(306, 90 + 1.3 * size * (number - 1), str(number), font, 7, align=0.5)
        page.lines(90, wrap(" ".join(prose), 228, font, size), x, font=font, size=size)
    if by_row:
        page.print_row_by_row()
    assert words(pdf.load()) == " ".join(PROSE[:5] + PROSE[4:])


QUOTE = ["“We lose less water today than", "at any time since the war”"]


@pytest.mark.parametrize(("font", "quote_font", "size"), [("helv", "hebo", 16), ("tiro", "tiit", 13)])
@pytest.mark.parametrize("edges", [(72,), (72, 315)], ids=["one column", "two columns"])
def test_a_pull_quote_does_not_cut_the_sentence_that_passes_it(font, quote_font, size, edges):
    pdf = Pdf()
    page = pdf.page()
    wholes = [" ".join(PROSE[4 * n : 4 * n + 4]) for n in range(len(edges))]
    for x, whole in zip(edges, wholes, strict=True):
        lines = wrap(whole, 450 / len(edges), font)
        cut = next(n for n in range(4, len(lines)) if lines[n][0].islower())
        page.lines(300 - 13 * cut, lines[:cut], x, font=font)
        page.lines(380, lines[cut:], x, font=font)
    page.lines(326, QUOTE, 306, font=quote_font, size=size, align=0.5)
    found = texts(pdf.load())
    assert " ".join(QUOTE) in found
    assert " ".join(text for text in found if text != " ".join(QUOTE)) == " ".join(wholes)
    assert not any(text[0].islower() for text in found)


@TYPES
@pytest.mark.parametrize("by_row", [False, True], ids=["column by column", "row by row"])
def test_a_heading_below_two_columns_goes_with_the_text_under_it(font, size, by_row):
    pdf = Pdf()
    page = pdf.page()
    lines = wrap(" ".join(PROSE[:5]), 225, font, size)
    half = len(lines) // 2 + 1
    y = page.lines(100, lines[:half], font=font, size=size)
    page.lines(100, lines[half:], 315, font=font, size=size)
    page.text(72, y + 4, "Dosing", "hebo", size + 1)
    page.prose(y + 8 + size, PROSE[5], font=font, size=size)
    if by_row:
        page.print_row_by_row()
    assert words(pdf.load()) == " ".join([*PROSE[:5], "Dosing", PROSE[5]])


CARDS = [
    ["NORTH DIVISION", "Revenue $41m", "Staff 120", "Sites 4"],
    ["SOUTH DIVISION", "Revenue $18m", "Staff 64", "Sites 2"],
    ["WHOLE GROUP", "Revenue $59m", "Staff 184", "Sites 6"],
]


@pytest.mark.parametrize("fill", [PALE, None], ids=["filled", "outlined"])
@TYPES
def test_cards_in_boxes_do_not_fuse(fill, font, size):
    pdf, page, y = page_with_gap(110)
    for x, card in zip((72, 232, 392), CARDS, strict=True):
        page.box(x, y, x + 145, y + 80, fill)
        page.lines(y + 20, card, x + 10, font=font, size=size)
    assert " ".join(map(" ".join, CARDS)) in words(pdf.load())


@pytest.mark.parametrize(("font", "size"), [("helv", 18), ("tiro", 14)])
def test_lists_side_by_side_on_a_slide_keep_their_items(font, size):
    items = ["Leak crews in the north", "Meter readers", "Laboratory staff on call", "Planners"]
    items += ["Fitters and their mates", "Clerks"]
    pdf = Pdf()
    page = pdf.page(720, 405)
    page.text(40, 60, "Who was trained", "hebo", 28)
    for column in range(3):
        x, y = 40 + 9 * size * column, 130
        for item in items[2 * column : 2 * column + 2]:
            page.text(x, y, "•", font, size)
            y = page.lines(y, wrap(item, 7 * size, font, size), x + 1.5 * size, font=font, size=size) - 8
    assert words(pdf.load()) == " ".join(["Who was trained", *(f"• {item}" for item in items)])


@pytest.mark.parametrize("area", [(0, 0, 720, 405), (20, 20, 700, 300)], ids=["whole slide", "most of it"])
def test_text_on_a_picture_is_text_with_roles(area):
    pdf = Pdf()
    page = pdf.page(720, 405)
    page.picture(*area, shade=20)
    page.text(50, 70, "Our Works", "hebo", 30, WHITE)
    sides = [["Harbour", "Four pumps", "Built in 1962"], ["Ridge", "Three pumps", "Built in 2004"]]
    for x, side in zip((50, 400), sides, strict=True):
        page.text(x, 140, side[0], "hebo", 20, WHITE)
        page.lines(175, [f"• {line}" for line in side[1:]], x, size=16, color=WHITE)
    doc = pdf.load(ocr="off")
    assert (doc.elements[0].type, doc.elements[0].text) == ("heading", "Our Works")
    assert words(doc).replace("• ", "") == " ".join(["Our Works", *sides[0], *sides[1]])
    assert not any(texts(doc, "image"))


@TYPES
def test_a_pages_title_comes_before_the_figures_beside_it(font, size):
    pdf = Pdf()
    page = pdf.page()
    page.picture(40, 60, 180, 160)
    page.lines(190, ["Staff this year: 1,204", "Budget this year: $88m", "Sites in use: twelve"], 40, size=9)
    page.text(210, 84, "Department of Drainage", "hebo", 20, NAVY)
    page.prose(115, *PROSE[:5], x=210, width=340, font=font, size=size)
    assert texts(pdf.load(ocr="off"))[0] == "Department of Drainage"


def test_titles_over_pictures_side_by_side_each_go_with_their_own():
    pdf, page, y = page_with_gap(170)
    for x, title in ((72, "Before the flood"), (320, "After the flood")):
        page.text(x, y + 10, title, "hebo")
    for x in (72, 320):
        page.picture(x, y + 20, x + 200, y + 140)
    assert texts(pdf.load(ocr="off"))[2:6] == ["Before the flood", "", "After the flood", ""]


@pytest.mark.parametrize(("font", "size", "pitch"), [("helv", 10, 8), ("tiro", 9, 7.2)])
def test_narrow_words_at_the_places_of_typewritten_ones_make_paragraphs(font, size, pitch):
    pdf = Pdf()
    page, y = pdf.page(), 100
    for paragraph in PROSE[:2]:
        for line in textwrap.wrap(paragraph.replace(". ", ".  "), 55):
            for word in re.finditer(r"\S+", line):
                page.text(72 + pitch * word.start(), y, word[0], font, size)
            y += 1.4 * size
        y += 1.4 * size
    assert texts(pdf.load(), "paragraph") == PROSE[:2]


@TYPES
def test_a_table_as_wide_as_the_two_columns_under_it_keeps_its_row_names(font, size):
    rows = [
        ["", "2024", "2023"],
        ["Fixed assets", "21,902", "17,527"],
        ["Current assets", "38,774", "35,428"],
    ]
    rows += [["Liabilities", "(22,506)", "(21,705)"], ["Total equity", "38,170", "31,250"]]
    pdf = Pdf()
    page = pdf.page()
    y = page.table(90, rows, edges=(67, 420, 480, 540), rules="")
    for x, prose in ((72, PROSE[:3]), (315, PROSE[3:6])):
        page.prose(y, *prose, x=x, width=225, font=font, size=size)
    doc = pdf.load()
    assert only(doc, "table").grid() == rows
    assert texts(doc, "paragraph") == PROSE[:6]


def test_scattered_words_make_a_page_unsure_and_tidy_cards_do_not():
    pdf = Pdf()
    scattered, tidy = pdf.page(), pdf.page()
    for index, word in enumerate(PROSE[0].split()[:12]):
        scattered.text(60 + 130 * (index * 3 % 4), 150 + 37 * index, word.title())
    for x, card in zip((72, 232, 392), CARDS, strict=True):
        tidy.box(x, 200, x + 145, 280, PALE)
        tidy.lines(220, card, x + 10)
    assert pdf.load().report.doubts == {1: "its reading order is unclear"}


@TYPES
def test_leaders_and_page_numbers_that_were_drawn_last_stay_with_their_titles(font, size):
    titles = ["Collecting the rain", "Settling the silt", "Washing the filters", "Dosing", "Pumping"]
    pdf = Pdf()
    page = pdf.page()
    page.lines(120, titles, font=font, size=size)
    page.lines(120, [f"{'. ' * 50}{10 + n}" for n in range(5)], 540, font=font, size=size, align=1)
    text = words(pdf.load()).replace(". ", "")
    assert all(f"{title} {number}" in text for number, title in enumerate(titles, 10))


@TYPES
@pytest.mark.parametrize(
    "lines",
    [
        ["Chair: Margaret Aldous", "Secretary: Ben Barton", "Members: Dev Dunn and Eve Ellis"],
        ["Margaret Aldous, Chair", "Ben Barton, Secretary", "Clare Carter, Treasurer", "Eve Ellis, Clerk"],
    ],
)
def test_a_list_of_who_was_present_keeps_its_lines(font, size, lines):
    pdf, page, y = page_with_gap(80)
    page.lines(y + 10, lines, font=font, size=size)
    assert texts(pdf.load())[2:-2] == lines


def test_the_upright_title_of_a_sideways_table_comes_before_it():
    rows = [["Station", "Pumps", "Flow"], *([f"Station {n} on the ridge", str(n), "310"] for n in range(9))]
    pdf = Pdf()
    page = pdf.page()
    page.text(72, 90, "Pumping Stations", "hebo", 20)
    with page.between("q 0 1 -1 0 792 0 cm", "Q"):
        page.table(300, rows, edges=(72, 220, 320, 420), rules="t")
    doc = pdf.load()
    assert doc.elements[0].text == "Pumping Stations"
    assert only(doc, "table").grid() == rows

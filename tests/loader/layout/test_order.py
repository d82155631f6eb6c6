"""Text is read in the order in which a person reads it."""

import unicodedata

import pytest

from tests.pdfs import PALE, PROSE, Pdf, only, page_with_gap, texts, width_of, wrap

LEFT, RIGHT = {"x": 72, "width": 225}, {"x": 315, "width": 225}
TITLE = "From the Hills to the Kitchen Tap: A Survey"


@pytest.mark.parametrize("gap", [0, 40], ids=["close paragraphs", "aligned gaps wider than the gutter"])
def test_columns_under_a_wide_title_are_finished_one_by_one(gap):
    pdf = Pdf()
    page = pdf.page()
    page.text(306, 90, TITLE, "hebo", 20, align=0.5)
    for index, paragraph in enumerate(PROSE[:6]):
        page.prose(130 + index % 3 * (73 + gap), paragraph, **(LEFT if index < 3 else RIGHT))
    page.print_row_by_row()
    assert texts(pdf.load()) == [TITLE, *PROSE[:6]]


def test_three_narrow_columns_are_finished_one_by_one():
    pdf = Pdf()
    page = pdf.page()
    for column in range(3):
        page.prose(90, *PROSE[3 * column : 3 * column + 3], x=60 + 168 * column, width=156)
    page.print_row_by_row()
    assert texts(pdf.load()) == PROSE


def test_columns_above_a_spanning_figure_come_before_those_below_it():
    pdf = Pdf()
    page = pdf.page()
    caption = "Figure 1: The treatment works seen from the ridge, with the settling basins in the foreground."
    page.prose(90, *PROSE[:2], **LEFT)
    page.prose(90, *PROSE[2:4], **RIGHT)
    page.picture(72, 240, 540, 400)
    page.text(306, 416, caption, size=9, align=0.5)
    page.prose(450, *PROSE[4:6], **LEFT)
    page.prose(450, *PROSE[6:8], **RIGHT)
    page.print_row_by_row()
    doc = pdf.load()
    assert texts(doc) == [*PROSE[:4], "", caption, *PROSE[4:8]]
    assert only(doc, "caption").linked_id == only(doc, "image").id


@pytest.mark.parametrize(("body_x", "sidebar_x"), [(72, 410), (225, 72)], ids=["right", "left"])
def test_a_sidebar_is_not_mixed_into_the_text_beside_it(body_x, sidebar_x):
    pdf = Pdf()
    page = pdf.page()
    page.box(sidebar_x - 8, 130, sidebar_x + 138, 350, PALE)
    page.prose(90, *PROSE[:6], x=body_x, width=315)
    page.prose(148, *PROSE[6:8], x=sidebar_x, width=130, size=9)
    page.print_row_by_row()
    assert texts(pdf.load()) in (PROSE[:8], PROSE[6:8] + PROSE[:6])


def shaped(word):
    """An Arabic word in the joined letter forms that a PDF holds."""

    def form(letter, name):
        try:
            return unicodedata.lookup(f"{unicodedata.name(letter)} {name} FORM")
        except KeyError:
            return ""

    forms = ""
    for index, letter in enumerate(word):
        after = index > 0 and bool(form(word[index - 1], "INITIAL"))
        before = index + 1 < len(word) and bool(form(letter, "INITIAL"))
        forms += form(letter, [["ISOLATED", "INITIAL"], ["FINAL", "MEDIAL"]][after][before]) or letter
    return forms


def right_to_left(page, right, y, lines, font):
    """Print each line from its left end, as most producers do."""
    for index, line in enumerate(lines):
        words = [(w, "helv") if w.isascii() else (shaped(w)[::-1], font) for w in reversed(line.split())]
        x = right - sum(width_of(f" {word}", face, 12) for word, face in words)
        for word, face in words:
            x = page.text(x, y + 17 * index, f" {word}", face, 12)


RIGHT_TO_LEFT = {
    "hebrew": (
        ["בשנת 2019 נבנה מגדל מים חדש על", "הגבעה שמעל העיר והוא מספק מים", "לכל השכונות בשעות הבוקר"],
        ["המעבדה בודקת 350 דגימות בכל חודש", "ומפרסמת את כל התוצאות לציבור", "בתוך עשרה ימי עבודה"],
    ),
    "arabic": (
        ["في عام 2019 تم بناء برج جديد للمياه", "فوق التل وهو يزود جميع مناطق المدينة", "بالمياه في الصباح"],
        ["يفحص المختبر 350 عينة في كل شهر", "وينشر جميع النتائج على موقع البلدية", "بعد عشرة أيام"],
    ),
}


@pytest.mark.parametrize("script", RIGHT_TO_LEFT)
def test_right_to_left_text_is_in_logical_order_with_its_digits_intact(script):
    pdf = Pdf()
    lines = RIGHT_TO_LEFT[script][0]
    right_to_left(pdf.page(), 540, 100, lines, script)
    assert texts(pdf.load()) == [" ".join(lines)]


@pytest.mark.parametrize("script", RIGHT_TO_LEFT)
def test_right_to_left_columns_start_on_the_right(script):
    pdf = Pdf()
    page = pdf.page()
    first, second = RIGHT_TO_LEFT[script]
    right_to_left(page, 310, 100, second, script)
    right_to_left(page, 540, 100, first, script)
    assert " ".join(texts(pdf.load())) == " ".join(first + second)


JAPANESE = [
    "北の山に降った雨は二つの貯水池に集めら",
    "れ、浄水場で砂の層を通してから町の家庭",
    "や学校へ毎日送られています。",
]


def test_cjk_lines_join_without_spaces():
    pdf = Pdf()
    pdf.page().lines(100, JAPANESE, font="japan", size=12)
    assert texts(pdf.load()) == ["".join(JAPANESE)]


@pytest.mark.parametrize("way", ["vertical font", "glyph by glyph"])
def test_vertical_text_reads_down_and_from_the_right(way):
    pdf = Pdf()
    page = pdf.page()
    for index, line in enumerate(JAPANESE):
        if way == "vertical font":
            page.text(500 - 20 * index, 100, line, "japan-down", 12)
        else:
            for position, glyph in enumerate(line):
                page.text(500 - 20 * index, 100 + 12 * position, glyph, "japan", 12)
    assert texts(pdf.load()) == ["".join(JAPANESE)]


SIDEWAYS = {"up": "q 0 1 -1 0 792 0 cm", "down": "q 0 -1 1 0 -180 792 cm"}


@pytest.mark.parametrize("direction", SIDEWAYS)
def test_a_sideways_page_is_read_along_its_own_direction(direction):
    pdf = Pdf()
    page = pdf.page()
    with page.between(SIDEWAYS[direction], "Q"):
        page.prose(page.heading(70, "Treatment"), *PROSE[:3], x=72, width=310)
        page.prose(102, *PROSE[3:6], x=410, width=310)
    assert texts(pdf.load()) == ["Treatment", *PROSE[:6]]


@pytest.mark.parametrize("rules", ["hv", "t"], ids=["grid", "three rules"])
def test_a_sideways_table_on_an_upright_page_keeps_its_rows(rules):
    rows = [["Station", "Pumps", "Flow", "Built"], ["Harbour", "4", "310", "1962"]]
    rows += [["Mill Lane", "2", "145", "1988"], ["Ridge", "3", "220", "2004"]]
    pdf = Pdf()
    page = pdf.page()
    page.prose(90, *PROSE[:3])
    with page.between(SIDEWAYS["up"], "Q"):
        page.table(250, rows, rules=rules)
    doc = pdf.load()
    assert only(doc, "table").grid() == rows
    assert texts(doc, "paragraph") == PROSE[:3]


def test_a_sentence_that_crosses_a_column_is_one_paragraph_with_two_locations():
    pdf = Pdf()
    page = pdf.page()
    lines = wrap(PROSE[2], 225)
    page.lines(page.prose(90, *PROSE[:2], **LEFT), lines[:2])
    page.prose(page.lines(90, lines[2:], x=315), *PROSE[3:5], **RIGHT)
    doc = pdf.load()
    assert texts(doc) == PROSE[:5]
    first, second = doc.elements[2].locations
    assert first.bbox[2] < 306 < second.bbox[0]


@pytest.mark.parametrize("with_footnote", [False, True], ids=["header", "header and footnote"])
def test_a_sentence_that_crosses_a_page_is_one_paragraph_with_two_locations(with_footnote):
    pdf = Pdf()
    first, second = pdf.page(420, 420), pdf.page(420, 420)
    for number, page in enumerate(pdf.pages, 1):
        page.text(50, 28, "Water Supply Handbook", "heit", 8)
        page.text(210, 400, str(number), size=8, align=0.5)
    lines, frame = wrap(PROSE[4], 320), {"x": 50, "width": 320}
    y = first.prose(70, *PROSE[:4], **frame)
    first.lines(y, lines[:2], x=50)
    if with_footnote:
        first.text(50 + width_of(wrap(PROSE[0], 320)[0]), 66, "1", size=6)
        first.rule(50, 358, 140, 358)
        first.runs(370, ("1", {"size": 5, "rise": 3}), (" Both were built a century ago.", {"size": 8}), x=50)
    second.prose(second.lines(70, lines[2:], x=50), *PROSE[5:8], **frame)
    (joined,) = [element for element in pdf.load().elements if element.text.startswith(lines[0])]
    assert joined.text == PROSE[4]
    assert [location.page for location in joined.locations] == [1, 2]


def test_a_finished_paragraph_is_not_joined_to_the_next_page():
    pdf = Pdf()
    pdf.page(420, 330).prose(60, *PROSE[:4], x=50, width=320)
    pdf.page(420, 330).prose(60, *PROSE[4:8], x=50, width=320)
    assert texts(pdf.load()) == PROSE[:8]


def test_a_list_keeps_its_markers_and_depth():
    items = [
        (0, "1.", "Close the nearest valves."),
        (0, "2.", "Warn the customers."),
        (1, "a)", "Telephone the hospitals."),
        (2, "•", "Ask for the duty manager."),
        (2, "•", "Note the time of the call."),
        (1, "b)", "Deliver bottled water."),
        (0, "3.", PROSE[5]),
    ]
    pdf, page, y = page_with_gap(150)
    for depth, marker, text in items:
        page.text(80 + 20 * depth, y, marker)
        y = page.prose(y, text, x=98 + 20 * depth, width=400) - 6
    doc = pdf.load()
    found = [(item.depth, item.marker, item.text) for item in only(doc, "list").items]
    assert found == [(depth, marker, f"{marker} {text}") for depth, marker, text in items]
    lines = [line for line in doc.to_markdown().splitlines() if any(text in line for *_, text in items[1:4])]
    indents = [len(line) - len(line.lstrip()) for line in lines]
    assert indents[0] < indents[1] < indents[2]


def test_a_line_that_happens_to_start_with_a_number_starts_no_list():
    lines = [
        "The council voted to rebuild the northern reservoir after the floods that struck the town in",
        "1998. Work began the next spring and went on for three years, at twice the first estimate.",
    ]
    pdf, page, y = page_with_gap(34)
    page.lines(y, lines)
    assert texts(pdf.load(), "paragraph")[2] == " ".join(lines)


@pytest.mark.parametrize("indent_by", ["spaces", "position"])
def test_code_keeps_its_line_breaks_and_indents(indent_by):
    code = ["def night_flow(readings):", "    for hour, litres in readings:", "        if hour == 3:"]
    code += ["            return litres", "    return None"]
    pdf, page, y = page_with_gap(80)
    for index, line in enumerate(code):
        shown = line if indent_by == "spaces" else line.lstrip()
        page.text(90 + 5.4 * (len(line) - len(shown)), y + 12 * index, shown, "cour", 9)
    doc = pdf.load()
    assert only(doc, "code").text == "\n".join(code)
    assert "\n".join(["```", *code, "```"]) in doc.to_markdown()


def test_the_short_last_line_of_a_caption_over_columns_stays_in_the_caption():
    caption = [
        "Figure 1: The treatment works seen from the ridge, "
        "with the settling basins in the foreground and the dam.",
        "The reservoir lies behind it.",
    ]
    pdf = Pdf()
    page = pdf.page()
    page.picture(72, 80, 540, 240)
    y = page.lines(256, caption, size=9) + 10
    page.prose(y, *PROSE[:2], **LEFT)
    page.prose(y, *PROSE[2:4], **RIGHT)
    assert texts(pdf.load()) == ["", " ".join(caption), *PROSE[:4]]


def test_a_sentence_goes_on_past_small_print_at_the_foot_of_its_page():
    notice = "Published by the Water Board, 2021. Distributed under an open licence."
    lines = wrap(PROSE[3], 468)
    pdf = Pdf()
    page = pdf.page()
    page.lines(page.prose(480, *PROSE[:3]), lines[:1])
    page.text(72, 670, notice, size=7)
    page = pdf.page()
    page.prose(page.lines(90, lines[1:]), *PROSE[4:7])
    assert texts(pdf.load()) == [*PROSE[:4], notice, *PROSE[4:7]]


@pytest.mark.parametrize("number", ["9", "Page -9-"])
def test_a_sentence_goes_on_past_an_old_page_number_in_the_middle_of_a_page(number):
    lines = wrap(PROSE[3], 468)
    pdf = Pdf()
    page = pdf.page()
    y = page.lines(page.prose(90, *PROSE[:3]), lines[:1])
    page.text(306, y + 20, number, align=0.5)
    page.prose(page.lines(y + 70, lines[1:]), *PROSE[4:7])
    assert texts(pdf.load()) == [*PROSE[:4], number, *PROSE[4:7]]


def test_a_stretched_space_under_a_list_is_no_gutter():
    first, second = (
        "Each basin is drained and scraped once a year by our own staff.",
        "The sludge from it is then",
    )
    rest = "dried on open beds behind the works and is spread on the fields of the nearby farms in autumn."
    pdf = Pdf()
    page = pdf.page()
    y = page.lines(
        100,
        [
            f"- the {part} of each of the six settling basins at the works"
            for part in ("floor", "walls", "inlet")
        ],
    )
    page.text(page.text(72, y, first) + 11, y, second)
    page.text(72, y + 13, rest)
    assert texts(pdf.load())[-1] == f"{first} {second} {rest}"


def test_a_paragraph_beside_a_table_is_no_part_of_it():
    rows = [("Leave taken", "2022", "2023"), ("Women", "3", "4"), ("Men", "14", "20"), ("Total", "17", "24")]
    pdf = Pdf()
    page = pdf.page()
    for index, row in enumerate(rows):
        for x, cell in zip((360, 450, 510), row, strict=True):
            page.text(x, 124 + 17 * index, cell)
    page.table(230, [("Site", "Staff"), ("Dam", "12"), ("Works", "40")], edges=(72, 355, 540), rules="")
    page.prose(120, PROSE[0], width=250)
    doc = pdf.load()
    assert texts(doc, "paragraph") == [PROSE[0]]
    assert [tuple(cell.text for cell in row.cells) for row in doc.tables[0].rows] == rows


def test_cards_side_by_side_are_read_one_by_one():
    pdf = Pdf()
    page = pdf.page()
    page.text(72, 260, "Clean water for all", size=16)
    page.lines(260, ["Fewer leaks,", "lower bills"], x=320, size=16)
    page.text(72, 230, "Our purpose", size=12)
    page.text(320, 230, "Our mission", size=12)
    assert texts(pdf.load()) == [
        "Our purpose",
        "Clean water for all",
        "Our mission",
        "Fewer leaks, lower bills",
    ]


def test_text_boxes_that_were_written_in_no_order_each_stay_whole():
    pdf = Pdf()
    page = pdf.page()
    for index in (5, 2, 4, 1, 3, 0):
        x, y = (72, 200 + 130 * index) if index < 3 else (340, 130 * index - 160)
        page.prose(y, PROSE[index], x=x, width=160 if index % 3 else 220, size=8)
        for row in range(6) if index in (1, 2) else ():
            page.text(270, y + 10.4 * row, f"{row}0%", size=5)
    found = " ".join(texts(pdf.load()))
    assert all(paragraph in found for paragraph in PROSE[:6])


def test_the_ticks_of_a_chart_stay_out_of_the_paragraph_beside_them():
    lines = wrap(PROSE[0], 300)
    pdf = Pdf()
    page = pdf.page()
    page.text(480, 200 + 13 * (len(lines) - 1), "40%", size=7)
    page.lines(200, lines)
    assert texts(pdf.load()) == [PROSE[0], "40%"]


def test_small_print_beside_a_paragraph_does_not_break_it():
    pdf = Pdf()
    page = pdf.page()
    page.prose(200, PROSE[0], width=300)
    page.lines(213, ["See the annual", "", "report online"], x=460, size=5)
    assert PROSE[0] in texts(pdf.load())


def test_a_word_that_a_picture_pushed_down_stays_in_its_sentence():
    line = "The engineers recorded the level of the reservoir on every morning of the year, as this chart"
    pdf = Pdf()
    page = pdf.page()
    page.prose(100, *PROSE[:2])
    page.text(72, 240, line)
    page.picture(72, 246, 500, 420)
    page.text(72, 416, "shows.")
    assert texts(pdf.load(), "paragraph") == [*PROSE[:2], f"{line} shows."]

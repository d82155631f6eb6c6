"""Paths that a reader takes for text: dots, radio buttons, short strikes and the bars of fractions."""

import pytest

from tests.pdfs import BLACK, RED, only, page_with_gap, texts, width_of

LOOKS = pytest.mark.parametrize("font, size", [("helv", 9), ("tiro", 13)])


def circle(page, x, y, radius, paint):
    pull = 0.5523 * radius
    curves = "".join(
        f"{a * radius - b * pull} {b * radius + a * pull} {a * pull - b * radius} {b * pull + a * radius} "
        f"{-b * radius} {a * radius} c "
        for a, b in [(1, 0), (0, 1), (-1, 0), (0, -1)]
    )
    colours, _, operator = paint.rpartition(" ")
    page.raw(f"q {colours} 1 0 0 1 {x} {page.height - y} cm {radius} 0 m {curves} {operator} Q")


@pytest.mark.parametrize("rules, radius, paint", [("h", 3, "f"), ("hv", 4.5, "0.1 0.3 0.7 rg B")])
def test_drawn_dots_show_in_their_cells(rules, radius, paint):
    rows = [["Task", "Daily", "Weekly", "Yearly"], ["Rinse", "●", "●", "●"], ["Oil", "", "○", "●"]]
    rows += [["Paint", "", "", "●"]]
    pdf, page, y = page_with_gap(100)
    page.table(y, [rows[0], *(row[:1] for row in rows[1:])], rules=rules)
    for index, row in enumerate(rows[1:], 1):
        for x, mark in zip((234, 334, 434), row[1:], strict=True):
            if mark:
                circle(page, x, y + 18 * index + 9.5, radius, paint if mark == "●" else "S")
    assert only(pdf.load(), "table").grid() == rows


def test_the_points_of_a_chart_are_no_text():
    pdf, page, y = page_with_gap(140)
    page.text(150, y + 5, "Flow by week and by district")
    for step, name in enumerate(["High", "Usual", "Low"]):
        page.text(72, y + 33 + 35 * step, name)
    for step in range(8):
        circle(page, 150 + 15 * step, y + 30 + 35 * (step % 3), 3, "f")
    assert "●" not in pdf.load().to_text()


@LOOKS
@pytest.mark.parametrize("ring, dot", [("S", "f"), ("0 0.4 1 rg f", "1 g f")], ids=["dark dot", "light dot"])
def test_a_chosen_radio_button_is_told_from_the_rest(font, size, ring, dot):
    pdf, page, y = page_with_gap(60)
    page.text(72, y, "How often is the meter read?", font, size)
    for x, label in zip((78, 200, 320), ["Monthly", "Quarterly", "Never"], strict=True):
        circle(page, x, y + 22 - size / 3, size / 2, ring if label == "Quarterly" else "S")
        page.text(x + size, y + 22, label, font, size)
    circle(page, 200, y + 22 - size / 3, size / 4, dot)
    text = pdf.load().to_text()
    assert all(option in text for option in ["[ ] Monthly", "[x] Quarterly", "[ ] Never"])


@pytest.mark.parametrize("rules", ["h", "hv"])
def test_a_grid_of_radio_buttons_has_each_state_in_its_cell(rules):
    rows = [
        ["Rate us", "Poor", "Fair", "Good"],
        ["Speed", "[x]", "[ ]", "[ ]"],
        ["Price", "[ ]", "[ ]", "[x]"],
    ]
    pdf, page, y = page_with_gap(100)
    page.table(y, [rows[0], *(row[:1] for row in rows[1:])], rules=rules)
    for index, row in enumerate(rows[1:], 1):
        for x, state in zip((234, 334, 434), row[1:], strict=True):
            circle(page, x, y + 18 * index + 9.5, 4.5, "S")
            if state == "[x]":
                circle(page, x, y + 18 * index + 9.5, 2.5, "f")
    assert only(pdf.load(), "table").grid() == rows


def test_rings_with_none_chosen_are_bullets():
    pdf, page, y = page_with_gap(60)
    for step, label in enumerate(["Close the valve", "Drain the pipe", "Fit the meter"]):
        circle(page, 78, y + 14 * step - 3, 2.2, "S")
        page.text(88, y + 14 * step, label)
    assert "[" not in pdf.load().to_text()


@LOOKS
def test_a_deleted_digit_does_not_fuse_with_the_new_one(font, size):
    pdf, page, y = page_with_gap()
    start = page.text(72, y + 10, "Notice is given 1", font, size)
    end = page.text(start, y + 10, "4", font, size, RED)
    page.box(start, y + 10 - 0.3 * size, end, y + 10.6 - 0.3 * size, RED)
    page.text(page.text(end, y + 10, "0", font, size, RED), y + 10, " days before.", font, size)
    assert "Notice is given 1[struck out: 4]0 days before." in texts(pdf.load())


@LOOKS
@pytest.mark.parametrize("color", [BLACK, RED])
@pytest.mark.parametrize("before, old, after", [("It is ", "4", "6% a year."), ("He was un", "der", "paid.")])
def test_a_strike_within_a_word_of_one_style_marks_just_its_letters(font, size, color, before, old, after):
    pdf, page, y = page_with_gap()
    page.text(72, y + 10, before + old + after, font, size)
    start, end = (72 + width_of(text, font, size) for text in (before, before + old))
    page.box(start, y + 10 - 0.3 * size, end, y + 10.6 - 0.3 * size, color)
    assert f"{before}[struck out: {old}]{after}" in texts(pdf.load())


@LOOKS
@pytest.mark.parametrize(
    "top, bottom, read",
    [("water sold", "water made", "(water sold) / (water made)"), ("a+b", "2", "(a+b) / 2")],
)
def test_a_displayed_ratio_keeps_its_division(font, size, top, bottom, read):
    pdf, page, y = page_with_gap(60)
    left = page.text(200, y + 20, "Share =", font, size) + 4
    right = left + max(width_of(top, font, size), width_of(bottom, font, size)) + 4
    page.text((left + right) / 2, y + 20 - 0.6 * size, top, font, size, align=0.5)
    page.rule(left, y + 20 - 0.3 * size, right, y + 20 - 0.3 * size)
    page.text((left + right) / 2, y + 20 + 0.7 * size, bottom, font, size, align=0.5)
    page.text(right + 4, y + 20, "× 100", font, size)
    assert f"Share = {read} × 100" in texts(pdf.load())

"""Each PDF here is its `.tex` file by pdflatex."""

import json
import re
from pathlib import Path

import pytest

import pincite
from tests.pdfs import PROSE, Pdf, only, texts

HERE = Path(__file__).parent


def test_a_latex_listing_is_as_typed_and_without_its_numbers():
    typed = (HERE / "listing.tex").read_text().split("{lstlisting}")[1].strip("\n").removesuffix("\n\\end")
    assert only(pincite.load(HERE / "listing.pdf"), "code").text == typed


def test_inline_code_gets_backticks_in_markdown_only():
    doc = pincite.load(HERE / "listing.pdf")
    assert "Call `make_all(x, y)` first, and then edit the file `debian/control` so" in doc.to_markdown()
    assert "`" not in doc.to_text()
    assert pincite.Document.from_json(doc.to_json()).to_markdown() == doc.to_markdown()


def test_printed_spaces_are_kept():
    lines = ["width  = 10    # cm", "if width:", "    height = 2", "    depth  = 3"]
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0])
    for number, line in enumerate(lines):
        page.text(72, y + 20 + 12 * number, line, "cour")
    page.prose(y + 90, PROSE[1])
    assert only(pdf.load(), "code").text == "\n".join(lines)


def test_markup_within_inline_code_is_not_escaped():
    pdf = Pdf()
    page = pdf.page()
    x = page.text(72, 90, "To match any file, write ")
    x = page.text(x, 90, "*_`a`_*", "cour")
    page.text(x, 90, " in the box at the top of the window.")
    page.prose(120, PROSE[0])
    assert "write `` *_`a`_* `` in the box" in pdf.load().to_markdown()


def typed_in(name):
    return re.findall(r"(?s)\\begin{(?:lstlisting|verbatim)}.*?\n(.*?)\n\\end", (HERE / name).read_text())


def test_frames_shading_bullets_and_aligned_comments_do_not_break_a_listing():
    assert texts(pincite.load(HERE / "styled_listings.pdf"), "code") == typed_in("styled_listings.tex")


def test_underscores_that_tex_draws_are_kept_before_a_word():
    assert "read `__init__.py` and `_private`, or" in pincite.load(HERE / "styled_listings.pdf").to_markdown()


def test_a_table_keeps_its_rows_of_code():
    rows = [
        ["Call", "Gives"],
        ["pump_on(1)", "flow = 4"],
        ["pump_off(2)", "flow = 0"],
        ["dry_run()", "a = 1"],
    ]
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0]) + 20
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            page.text(80 + 150 * column, y + 15 * number, cell, "cour" if number else "hebo")
    for top in (y - 11, y + 4, y + 50):
        page.rule(72, top, 340, top)
    assert [[cell.text for cell in row.cells] for row in only(pdf.load(), "table").rows] == rows


def test_a_typewritten_page_is_no_listing():
    pdf = Pdf()
    pdf.page().prose(90, *PROSE[:4], font="cour", gap=6)
    assert texts(pdf.load(), "paragraph") == PROSE[:4]


def test_the_padding_of_inline_code_is_no_space_at_punctuation():
    pdf = Pdf()
    page = pdf.page()
    x = page.text(page.text(72, 90, "Start the pump (") + 3, 90, "run", "cour")
    page.text(x + 3, 90, "), and wait until the tank is full.")
    page.prose(120, PROSE[0])
    assert "Start the pump (`run`), and wait" in pdf.load().to_markdown()


def test_one_letter_of_code_is_not_found_within_a_word():
    pdf = Pdf()
    page = pdf.page()
    page.runs(90, "If it is ill, fill it until all lilies lie ", ("i", {"font": "cour"}), " WAYWARD MAMMOTHS")
    page.prose(120, PROSE[0])
    assert "lilies lie `i` WAYWARD" in pdf.load().to_markdown()


def test_code_in_a_table_gets_backticks():
    pdf = Pdf()
    page = pdf.page()
    page.table(90, [["Option", "Meaning"], ["", "How deep it lies"], ["", "Its name"]], edges=(72, 220, 420))
    page.text(77, 120.5, "--depth", "cour")
    page.text(77, 138.5, "a|b", "cour")
    assert "| `--depth` | How deep it lies |\n| `a\\|b` | Its name |" in pdf.load().to_markdown()


def test_an_operator_that_heads_its_description_is_no_bullet():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0])
    for row, (sign, effect) in enumerate([("+", "sum"), ("-", "difference"), ("*", "product")]):
        page.runs(y + 20 * row, (sign, {"font": "cour"}), f" Pops two numbers and pushes their {effect}.")
    text = pdf.load().to_markdown()
    assert all(f"`{sign}` Pops" in text for sign in "+-*")


def test_a_listing_in_the_font_of_the_text_is_as_typed():
    doc = pincite.load(HERE / "default_listings.pdf")
    assert texts(doc, "code") == typed_in("default_listings.tex")
    assert "with $x^{2}$ nearby" in doc.to_markdown()


def test_inline_code_is_the_word_that_is_typed_and_not_its_twin():
    pdf = Pdf()
    page = pdf.page()
    page.runs(90, "If ill, till it is little, all ", ("all", {"font": "cour"}), " all WAYWARD MAMMOTHS WOW")
    page.prose(120, PROSE[0])
    doc = pdf.load()
    (code,) = doc.elements[0].inline_code
    assert (code.start, code.end) == (31, 34)
    assert "all `all` all" in doc.to_markdown()


@pytest.mark.parametrize("name", ["listing.pdf", "formulas/paper.pdf"])
def test_json_that_does_not_say_where_marks_start_gives_the_same_markdown(name):
    def as_released(values):
        is_mark = "latex" in values or {"text", "bbox", "start"} <= values.keys()
        dropped = ["start"] if is_mark else ["formulas", "inline code"] if "column number" in values else []
        return {key: value for key, value in values.items() if key not in dropped}

    doc = pincite.load(HERE / name)
    old = json.loads(doc.to_json(), object_hook=as_released)
    assert pincite.Document.from_json(json.dumps(old)).to_markdown() == doc.to_markdown()

"""`browser.pdf` is `browser.html` as Chromium prints it. Other trees are nested as Typst nests them."""

from pathlib import Path

import pytest

import pincite
from tests.loader.layout.test_tags import ROWS, opened
from tests.pdfs import PROSE, only, texts, wrap


@pytest.fixture(scope="module")
def browser_blocks():
    return pincite.load(Path(__file__).with_name("browser.pdf")).to_markdown().strip().split("\n\n")


@pytest.mark.parametrize(
    "block",
    [
        "The old pier is closed, says the board, until `spring` comes with 10³ tides.",
        "A division has bold words too.",
        "The next division stays apart.",
        "Loose text with `code` in the body.",
        "More loose text after a block.",
        "```\nimport os   # paths\nimport sys  # arguments\n```",
        "- alone\n- Fetch it:",
        "```\ngit clone x\ncd x\n```",
        "> Figure: Sensor",
        "Figure 1. How a reading travels.",
    ],
)
def test_a_web_page_keeps_its_blocks_whole_and_apart(browser_blocks, block):
    assert block in browser_blocks


def test_code_within_a_paragraph_stays_in_its_sentence():
    pdf, page, y = opened()
    with pdf.tag("P"):
        x = page.text(72, y, "Call ")
        with pdf.tag("Code"):
            x = page.text(x, y, "start()", "cour")
        page.text(x, y, " to begin the run.")
    assert "\n\nCall `start()` to begin the run.\n" in pdf.load().to_markdown()


def test_a_note_that_is_filed_in_a_cell_is_no_part_of_the_table():
    pdf, page, y = opened()
    with pdf.tag("Table"):
        for number, row in enumerate(ROWS):
            with pdf.tag("TR"):
                for column, cell in enumerate(row):
                    with pdf.tag("TD"):
                        page.text(72 + 120 * column, y + 20 * number, cell)
                        if cell == "310":
                            with pdf.tag("Note"):
                                page.text(72, 700, "* In litres a second.", size=8)
    doc = pdf.load()
    assert [[cell.text for cell in row.cells] for row in only(doc, "table").rows] == ROWS
    assert texts(doc, "footnote") == ["* In litres a second."]


def test_a_grid_of_divisions_is_read_as_a_table():
    pdf, page, y = opened()
    for number, row in enumerate([*ROWS, ["Mill", "2", "140"]]):
        for column, cell in enumerate(row):
            with pdf.tag("NonStruct"):
                page.text(72 + 120 * column, y + 10 + 16 * number, cell, "helv" if number else "hebo")
    assert [cell.text for cell in only(pdf.load(), "table").rows[1].cells] == ROWS[1]


def test_space_parts_paragraphs_that_have_no_tags_of_their_own():
    pdf, page, y = opened()
    for paragraph in PROSE[2:5]:
        for line in wrap(paragraph, 468):
            with pdf.tag("NonStruct"):
                page.text(72, y := y + 13, line)
        y += 12
    pdf.open_tags[0].role = "Div"
    doc = pdf.load()
    assert (doc.report.pages[0].method, texts(doc, "paragraph")) == ("tags", PROSE[:5])


def test_a_sentence_that_wraps_between_two_tags_stays_whole():
    pdf, page, y = opened()
    for x, down, words in (72, 0, "The fee is paid to "), (150, 0, "the board"), (72, 13, "once a year."):
        with pdf.tag("NonStruct"):
            page.text(x, y + down, words)
    assert texts(pdf.load())[-1] == "The fee is paid to the board once a year."

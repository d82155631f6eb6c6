"""Only page numbers and lines that repeat are left out, and one copy of each such line can be found."""

import pytest

import pincite
from tests.loader.layout.test_margins import book
from tests.pdfs import PROSE, Pdf, texts, width_of


def chunked(doc):
    return "\n".join(chunk.text for chunk in pincite.chunk(doc))


@pytest.mark.parametrize(("font", "size"), [("helv", 10), ("tibo", 8), ("cour", 9)])
def test_a_single_page_keeps_its_first_and_last_lines(font, size):
    lines = ["Invoice 20418", "14 May 2023", "Phone 01632 960418"]
    pdf, _ = book(1)
    for x, y, line in zip((72, 440, 250), (36, 36, 765), lines, strict=True):
        pdf.pages[0].text(x, y, line, font, size)
    markdown = pdf.load().to_markdown()
    assert all(line in markdown for line in lines)


@pytest.mark.parametrize(
    "pattern",
    ["Invoice 1043{}", "Invoice 43{}", "Rechnung Nr. {}", "INV-004{}", "#1{}", "2023/01{}", "1{} May 2023"],
)
@pytest.mark.parametrize("pages_each", [1, 2])
def test_a_value_that_differs_by_page_is_content_even_if_it_counts(pattern, pages_each):
    pdf, _ = book(4 * pages_each)
    numbers = [pattern.format(6 + index // pages_each) for index in range(len(pdf.pages))]
    totals = [f"Total {total:.2f}" for total in (120, 88.5, 120, 1410) for _ in range(pages_each)]
    for index, page in enumerate(pdf.pages):
        page.text(72, 40, numbers[index])
        page.text(460, 715, totals[index])
        page.text(200, 745, "Fernbank Supplies, Northmead", size=8)
        page.text(280, 770, f"Page {index % pages_each + 1} of {pages_each}", size=8)
    doc = pdf.load()
    kept = [(e.page, e.text) for e in doc.content() if e.text in numbers + totals]
    assert kept == [
        (page, text) for page, own in enumerate(zip(numbers, totals, strict=True), 1) for text in own
    ]
    assert "Northmead" not in doc.to_markdown()


def test_one_copy_of_each_running_line_is_chunked_and_citable():
    key = "S = Standard, O = Optional"
    pdf, _ = book(6)
    for number, page in enumerate(pdf.pages, 1):
        page.text(72, 45, "Treatment", "heit", 9)
        page.text(72, 755, key if number < 5 else "Prices exclude tax", size=8)
        page.text(540, 755, str(number), size=8, align=1)
    pdf.pages[0].heading(66, "Treatment")
    doc = pdf.load()
    assert key not in doc.to_markdown()
    assert [chunked(doc).count(line) for line in (key, "Prices exclude tax", "Treatment")] == [1, 1, 1]
    assert [chunk.pages for chunk in pincite.chunk(doc) if "footer" in chunk.types] == [[1], [5]]
    assert doc.cite(key).pages == [1]


@pytest.mark.parametrize(("font", "size", "y"), [("hebo", 26, 40), ("helv", 22, 26), ("tibo", 20, 60)])
def test_slides_that_share_a_title_keep_it(font, size, y):
    titles = ["Why we meet"] * 3 + ["What it costs"] * 2
    pdf = Pdf()
    for title, paragraph in zip(titles, PROSE, strict=False):
        page = pdf.page(720, 405)
        page.text(40, y, title, font, size)
        page.prose(110, paragraph, x=40, width=620, size=15)
        page.text(40, 395, "Garden Society", size=9)
    doc = pdf.load()
    assert texts(doc, "heading") == titles
    assert texts(doc, "footer") == ["Garden Society"] * 5


def test_a_price_list_is_chunked_though_it_looks_like_contents():
    pdf = Pdf()
    page = pdf.page()
    y = page.heading(80, "Lunch")
    for index, dish in enumerate(["Leek soup", "Cheese toast", "Fish pie", "Mutton stew", "Roast goose"]):
        x = page.text(72, y + 18 * index, dish)
        page.text(x + 4, y + 18 * index, ". " * int((524 - x) / width_of(". ")))
        page.text(540, y + 18 * index, str(4 + 3 * index), align=1)
    assert all(words in chunked(pdf.load()) for words in ("Lunch", "Mutton stew"))


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_roman_numbers_in_running_heads_are_labels_and_no_label_occurs_twice(case):
    roman = [case(numeral) for numeral in ("i", "ii", "iii", "iv", "v", "vi")]
    labels = ["[1]", *roman, "1", "2", "3", "4"]
    pdf, _ = book(len(labels))
    for index in (4, 5, 6, 9, 10):
        title = "Preface" if index < 7 else "Treatment"
        left, right = (title, labels[index]) if index % 2 else (labels[index], title)
        pdf.pages[index].text(72, 50, left, "heit")
        pdf.pages[index].text(540, 50, right, "heit", align=1)
    assert [page.label for page in pdf.load().pages] == labels


def test_the_numbers_of_spreads_are_furniture():
    pdf, body = book(5)
    for index, page in enumerate(pdf.pages):
        page.text(72, 760, f"{12 + 2 * index} Annual Review", size=8)
        page.text(540, 760, f"Waterworks {13 + 2 * index}", size=8, align=1)
    assert texts(pdf.load(), "paragraph", "heading") == body

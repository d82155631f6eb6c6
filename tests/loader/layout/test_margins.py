"""What stands in the margins is labelled and kept out of the text, and nothing else is."""

import pytest

from tests.pdfs import GREY, PROSE, Pdf, only, texts, width_of, wrap

MARK = {"size": 6.5, "rise": 3.6}


def book(pages):
    """Pages of prose, and the paragraphs on them."""
    pdf, body = Pdf(), []
    for index in range(pages):
        paragraphs = [PROSE[(index + step) % len(PROSE)] for step in range(4)]
        pdf.page().prose(100, *paragraphs)
        body += paragraphs
    return pdf, body


def by_page(doc, type):
    on_pages = (
        [e.text for e in doc.elements if (e.type, e.page) == (type, page.number)] for page in doc.pages
    )
    return [" ".join(found) for found in on_pages]


def test_running_headers_and_footers_are_labelled_and_left_out_unless_asked_for():
    pdf, body = book(3)
    for page in pdf.pages:
        page.text(72, 45, "Water Supply Handbook", "hebo")
        page.text(72, 755, "Issued by the Operations Department", size=8)
    doc = pdf.load()
    assert by_page(doc, "header") == ["Water Supply Handbook"] * 3
    assert by_page(doc, "footer") == ["Issued by the Operations Department"] * 3
    assert doc.to_markdown().strip() == doc.to_text().strip() == "\n\n".join(body)
    assert doc.to_markdown(keep_furniture=True).count("Water Supply Handbook") == 3


@pytest.mark.parametrize(
    "numbers",
    [
        ["7", "8", "9"],
        ["iii", "iv", "v"],
        ["- 1 -", "- 2 -"],
        ["Page 1 of 2", "Page 2 of 2"],
        ["A-1", "A-2"],
        ["12"],
    ],
    ids=lambda numbers: numbers[0],
)
def test_page_numbers_are_labelled(numbers):
    pdf, body = book(len(numbers))
    for page, number in zip(pdf.pages, numbers, strict=True):
        page.text(306, 755, number, align=0.5)
    doc = pdf.load()
    assert by_page(doc, "footer") == numbers
    assert texts(doc, "paragraph") == body


def test_alternating_headers_are_labelled():
    pdf, body = book(4)
    headers = ["10 Water Supply Handbook", "Treatment and Storage 11"]
    headers += ["12 Water Supply Handbook", "Treatment and Storage 13"]
    for index, (page, header) in enumerate(zip(pdf.pages, headers, strict=True)):
        left, right = header.rsplit(" ", 1) if index % 2 else header.split(" ", 1)
        page.text(72, 50, left, "heit")
        page.text(540, 50, right, "heit", align=1)
    doc = pdf.load()
    assert by_page(doc, "header") == headers
    assert texts(doc, "paragraph", "heading") == body


def test_headers_that_change_by_chapter_are_labelled_and_the_chapter_titles_are_not():
    pdf, body = book(8)
    headers = ["", "Treatment", "Treatment", "", "Storage", "Storage", "", "Billing"]
    for index, (page, header) in enumerate(zip(pdf.pages, headers, strict=True)):
        if header:
            page.text(72, 45, header, "heit", 9)
        else:
            page.text(72, 70, headers[index + 1], "hebo", 20)
    doc = pdf.load()
    assert by_page(doc, "header") == headers
    assert texts(doc, "heading") == ["Treatment", "Storage", "Billing"]
    assert texts(doc, "paragraph") == body


def test_a_title_at_the_very_top_is_kept_though_later_headers_repeat_it():
    pdf, _ = book(3)
    for index, page in enumerate(pdf.pages):
        page.text(72, 45, "Water Supply Handbook", *(("helv", 8) if index else ("hebo", 22)))
    doc = pdf.load()
    assert texts(doc, "heading") == ["Water Supply Handbook"]
    assert by_page(doc, "header") == ["", "Water Supply Handbook", "Water Supply Handbook"]


@pytest.mark.parametrize(
    "titles",
    [["Sources", "Treatment", "Storage", "Billing"], ["Step 1", "Step 2", "Step 3", "Step 4"]],
    ids=str,
)
def test_slide_titles_in_the_same_place_are_headings(titles):
    pdf = Pdf()
    for title, paragraph in zip(titles, PROSE, strict=False):
        page = pdf.page(720, 405)
        page.text(40, 40, title, "hebo", 26)
        page.prose(110, paragraph, x=40, width=620, size=16)
    assert texts(pdf.load(), "heading") == titles


@pytest.mark.parametrize("rules", ["hv", ""], ids=["grid", "no rules"])
def test_table_rows_at_the_edges_of_pages_are_kept(rules):
    rows = [["Meter", "Reading", "Change", "Status"]]
    rows += [[f"Meter {n}", str(1000 + 13 * n), str(n % 7), "Checked"] for n in range(1, 120)]
    pdf = Pdf()
    for start in (0, 40, 80):
        pdf.page().table(30, rows[start : start + 40], rules=rules, header_font="helv" if start else "hebo")
    doc = pdf.load()
    assert [row for table in doc.tables for row in table.grid()] == rows
    assert not texts(doc, "header", "footer")


@pytest.mark.parametrize("markers", [("1", "2"), ("*", "†")], ids=["numbers", "symbols"])
@pytest.mark.parametrize("ruled", [True, False], ids=["under a rule", "no rule"])
def test_footnotes_are_kept_and_tied_to_their_markers(markers, ruled):
    notes = ["The iron salt is delivered by road twice a month.", "The coal is anthracite, graded by size."]
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0])
    for index, marker in enumerate(markers):
        lines = wrap(PROSE[1 + index], 468)
        page.runs(y + 13 * (len(lines) - 1), (marker, MARK), x=72 + width_of(lines[-1]))
        y = page.lines(y, lines)
        page.runs(706 + 11 * index, (marker, {"size": 5.5, "rise": 3}), (f" {notes[index]}", {"size": 8}))
    page.prose(y, *PROSE[3:])
    if ruled:
        page.rule(72, 694, 200, 694)
    doc = pdf.load()
    found = [element for element in doc.elements if element.type == "footnote"]
    assert [note.marker for note in found] == list(markers)
    assert [note.linked_id for note in found] == [element.id for element in doc.elements[1:3]]
    for note, text in zip(found, notes, strict=True):
        assert note.text.endswith(text)
        assert text in doc.to_markdown()


def test_similar_footnotes_on_every_page_are_not_a_running_footer():
    pdf, body = book(3)
    for number, page in enumerate(pdf.pages, 1):
        lines = wrap(body[4 * number - 4], 468)
        page.runs(100 + 13 * (len(lines) - 1), (str(number), MARK), x=72 + width_of(lines[-1]))
        page.rule(72, 724, 200, 724)
        page.runs(736, (str(number), {"size": 5.5, "rise": 3}), (f" Ibid., p. {17 * number}.", {"size": 8}))
    assert [text[-3:] for text in texts(pdf.load(), "footnote")] == ["17.", "34.", "51."]


@pytest.mark.parametrize(("angle", "y"), [(35, 300), (0, 200)], ids=["diagonal", "level"])
@pytest.mark.parametrize("pages", [1, 3])
def test_a_watermark_is_labelled_and_stays_out_of_sentences(angle, y, pages):
    pdf, body = book(pages)
    pdf.resources = "/ExtGState<</faint <</ca 0.3>>>>"
    for page in pdf.pages:
        page.text(170, y, "DRAFT", "hebo", 80, GREY, angle=angle, state="/faint gs")
    doc = pdf.load()
    assert texts(doc, "watermark") == ["DRAFT"] * pages
    assert doc.to_text().strip() == "\n\n".join(body)


def test_a_stamp_up_the_margin_is_labelled_and_stays_out_of_sentences():
    stamp = "Preprint 2609.01234v2 [physics] 15 Sep 2026"
    pdf, body = book(1)
    pdf.pages[0].text(36, 480, stamp, "tiro", 18, GREY, angle=90)
    doc = pdf.load()
    assert doc.to_text().strip() == "\n\n".join(body)
    assert texts(doc, "watermark", "header", "footer") == [stamp]


@pytest.mark.parametrize("every", [1, 5])
def test_line_numbers_stay_out_of_sentences(every):
    pdf = Pdf()
    page, number = pdf.page(), 0
    for paragraph in PROSE:
        for index, line in enumerate(wrap(paragraph, 400)):
            number += 1
            if number % every == 0:
                page.text(84, 70 + 19 * number, str(number), size=9, align=1)
            page.text(100 if index else 124, 70 + 19 * number, line)
    doc = pdf.load()
    assert not doc.tables
    assert doc.to_text().split() == " ".join(PROSE).split()


def test_numbers_of_a_list_are_not_line_numbers():
    steps = [paragraph.split(". ")[0][:70].rsplit(" ", 1)[0] for paragraph in PROSE]
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0])
    for number, step in enumerate(steps, 1):
        page.text(72, y + 14 * number, f"{number}.")
        page.text(92, y + 14 * number, step)
    assert [item.text for item in only(pdf.load(), "list").items] == [
        f"{n}. {s}" for n, s in enumerate(steps, 1)
    ]


def test_a_header_with_a_five_digit_page_number_is_furniture_and_gives_the_label():
    pdf, body = book(3)
    for number, page in enumerate(pdf.pages, 47699):
        page.text(72, 45, f"Register of Water Rules / Volume 85 / {number}")
        page.text(480, 755, f"ACME{number + 2000:07}", size=8)
    doc = pdf.load()
    assert texts(doc, "paragraph") == body
    assert [page.label for page in doc.pages] == ["47699", "47700", "47701"]


def test_a_footer_in_large_type_that_counts_the_pages_is_no_heading():
    pdf, _ = book(4)
    for number, page in enumerate(pdf.pages, 1):
        page.text(72, 755, f"Printed on Tuesday, sheet {number} of the report", size=13)
    doc = pdf.load()
    assert len(texts(doc, "footer")) == 4 and not texts(doc, "heading")


def test_a_page_number_keeps_the_letter_of_its_part():
    pdf, labels = Pdf(), ["1", "2", "3", "F-1", "F-2", "F-3"]
    for label, paragraph in zip(labels, PROSE, strict=False):
        page = pdf.page()
        page.prose(100, paragraph)
        page.text(300, 760, label)
    assert [page.label for page in pdf.load().pages] == labels

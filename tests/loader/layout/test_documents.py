"""Decks, filings, statutes and interviews get the sections and chunks that a reader sees in them."""

import pytest

import pincite
from tests.pdfs import NAVY, PROSE, Pdf, outline, texts, wrap

SLIDES = ["Why we meet", "Leaks fell by a fifth in the oldest districts.", "What it costs", "2030"]
TEMPLATES = {
    "large": {"x": 40, "y": 50, "font": "hebo", "size": 28},
    "small, at the right": {"x": 680, "y": 40, "font": "tibo", "size": 14, "align": 1},
    "plain, centred": {"x": 360, "y": 60, "size": 22, "align": 0.5, "color": NAVY},
}


def deck(titles, bodies, template=TEMPLATES["large"]):
    pdf = Pdf()
    for title, body in zip(titles, bodies, strict=True):
        page = pdf.page(720, 405)
        if title:
            page.text(text=title, **template)
        page.prose(170, body, x=40, width=620, size=17)
    return pdf


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_each_slide_is_a_section_under_its_title(template):
    assert outline(deck(SLIDES, PROSE[:4], template).load()) == [(1, title) for title in SLIDES]


def test_a_heading_on_a_slide_stands_under_its_title_even_if_larger():
    pdf = deck(SLIDES[::2], PROSE[:2], TEMPLATES["plain, centred"])
    pdf.pages[0].text(40, 140, "Night Flow", "hebo", 23)
    assert outline(pdf.load()) == [(1, SLIDES[0]), (2, "Night Flow"), (1, SLIDES[2])]


def test_slides_share_a_chunk_only_if_they_are_small_and_titled():
    long, short = " ".join(PROSE[:2]), ["We meet on Mondays.", "Tea is served at ten.", "Bring your own mug."]
    titles = ["Meetings", "Treatment", "Tea", "Mugs", ""]
    chunks = pincite.chunk(deck(titles, [short[0], long, *short[1:], PROSE[2]]).load())
    assert [chunk.pages for chunk in chunks] == [[1], [2], [3, 4], [5]]
    assert chunks[2].text.split("\n\n") == ["Tea", short[1], "Mugs", short[2]]


@pytest.mark.parametrize(("item_font", "font"), [("hebo", "hebo"), ("tibo", "tiro"), ("hebi", "hebo")])
def test_in_a_filing_items_hold_their_subheads_and_statements_stand_beside_the_audit(item_font, font):
    audit, notes = "REPORT OF INDEPENDENT AUDITORS", "Notes to Consolidated Financial Statements"
    statements = ["Consolidated Balance Sheets", "Consolidated Statements of Cash Flows (in millions)"]
    pages = [
        [("Item 1. Business", item_font), ("Competition", "hebo"), ("Employees", "hebo")],
        [("Item 2. Financial Statements", item_font)],
        [(audit, "hebo"), ("Basis for Opinion", "heit")],
        *([(title, font)] for title in statements),
        [(notes, font), ("NOTE 1. POLICIES", "hebo"), ("NOTE 2. DEBT", "hebo")],
        [("Item 3. Controls", item_font)],
    ]
    pdf = Pdf()
    for number, headings in enumerate(pages):
        page, y = pdf.page(), 80
        for index, (title, own_font) in enumerate(headings):
            y = page.prose(page.heading(y, title, 10, own_font), PROSE[(number + index) % len(PROSE)])
    levels = [1, 2, 2, 1, 2, 3, 2, 2, 2, 3, 3, 1]
    assert outline(pdf.load()) == list(zip(levels, (t for page in pages for t, _ in page), strict=True))


@pytest.mark.parametrize(("font", "size", "width"), [("hebo", 8, 60), ("tibo", 9, 85), ("heit", 8, 70)])
def test_titles_in_the_margin_head_the_sections_beside_them(font, size, width):
    titles = ["Short title and commencement", "Duty to report leaks", "Penalty for wasting water"]
    clauses = [f"{n}. {PROSE[n]} {PROSE[n + 3]}" for n in (1, 2, 3)]
    pdf = Pdf()
    page, y = pdf.page(), 110
    for title, clause in zip(titles, clauses, strict=True):
        page.lines(y, wrap(title, width, font, size), x=50, font=font, size=size)
        y = page.prose(y, clause, x=70 + width, width=380) + 14
    doc = pdf.load()
    assert texts(doc, "heading") == titles
    assert [e.text for e in doc.elements] == [
        text for pair in zip(titles, clauses, strict=True) for text in pair
    ]


@pytest.mark.parametrize(("text_x", "note_x", "font"), [(190, 50, "heit"), (60, 450, "tiro")])
def test_a_note_in_the_margin_is_in_the_section_beside_it(text_x, note_x, font):
    note = "Remember that the crew must be told before any work starts here."
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(page.heading(70, "Settling", x=text_x), *PROSE[:2], x=text_x, width=360)
    page.lines(y + 12, wrap(note, 110, font, 8), x=note_x, font=font, size=8)
    page.prose(page.heading(y, "Filtering", x=text_x), *PROSE[2:4], x=text_x, width=360)
    assert [e.text for e in pdf.load().elements] == ["Settling", *PROSE[:2], "Filtering", note, *PROSE[2:4]]


@pytest.mark.parametrize(
    "pattern", ["Q: Tell us about station {}.", "Q. And then came station {}.", "Who looks after station {}?"]
)
@pytest.mark.parametrize("max_tokens", [100, 140])
def test_a_question_stays_with_its_answer(pattern, max_tokens):
    turns = [(pattern.format(number), f"A: {answer}") for number, answer in enumerate(PROSE[:7], 1)]
    pdf = Pdf()
    pdf.page().prose(70, *(text for turn in turns for text in turn))
    chunks = [chunk.text for chunk in pincite.chunk(pdf.load(), max_tokens=max_tokens)]
    assert all(any(f"{question}\n\n{answer[:20]}" in text for text in chunks) for question, answer in turns)


@pytest.mark.parametrize(("logo", "font"), [("wal", "hebo"), ("2024", "helv"), ("aqua", "tibo")])
def test_a_brochure_is_named_by_its_cover_and_not_by_a_logo(logo, font):
    pdf = Pdf()
    cover = pdf.page()
    cover.text(72, 200, logo, font, 80)
    cover.text(72, 420, "Water for a Growing Town", size=18)
    for paragraph in PROSE[:2]:
        pdf.page().prose(100, paragraph)
    assert pincite.chunk(pdf.load())[0].title == "Water for a Growing Town"

"""Headings are found, with levels that agree over the document, and nothing else passes for one."""

import pytest

import pincite
from tests.pdfs import NAVY, PROSE, Pdf, outline, page_with_gap, texts, width_of, wrap


def sections(*pages):
    """Each page is a list of (heading, style); a paragraph follows each heading."""
    pdf, prose = Pdf(), iter(PROSE)
    for headings in pages:
        page, y = pdf.page(), 80
        for text, style in headings:
            y = page.prose(page.heading(y, text, **style), next(prose))
    return pdf


def test_levels_follow_size_over_the_whole_document():
    large, medium, small = {"size": 20}, {"size": 15}, {"size": 12}
    pdf = sections(
        [("Treatment", large), ("Settling", medium), ("Basins", small)],
        [("Scrapers", small), ("Filtering", medium)],
        [("Supply", large), ("Pumps", medium)],
    )
    levels = [(1, "Treatment"), (2, "Settling"), (3, "Basins"), (3, "Scrapers"), (2, "Filtering")]
    assert outline(pdf.load()) == [*levels, (1, "Supply"), (2, "Pumps")]


def test_levels_follow_numbering_where_the_style_is_the_same():
    titles = ["1 Treatment", "1.1 Settling", "1.1.1 Basins", "1.2 Filtering", "2 Supply", "2.1 Pumps"]
    headings = [(title, {"size": 12}) for title in titles]
    assert outline(sections(headings[:2], headings[2:]).load()) == list(
        zip([1, 2, 3, 2, 1, 2], titles, strict=True)
    )


def test_an_unnumbered_heading_takes_the_level_of_those_in_its_style():
    large, small = {"size": 15}, {"size": 12}
    pdf = sections(
        [("1 Treatment", large), ("1.1 Settling", small)], [("2 Supply", large), ("References", large)]
    )
    assert outline(pdf.load()) == [
        (1, "1 Treatment"),
        (2, "1.1 Settling"),
        (1, "2 Supply"),
        (1, "References"),
    ]


def test_levels_follow_bookmarks_where_the_style_is_the_same():
    marks = [[1, "Treatment", 1], [2, "Settling", 1], [3, "Basins", 1], [2, "Filtering", 2], [1, "Supply", 2]]
    pdf = sections(*([(title, {"size": 13}) for _, title, page in marks if page == n] for n in (1, 2)))
    pdf.bookmarks = marks
    assert outline(pdf.load()) == [(level, title) for level, title, _ in marks]


def test_parts_stand_above_items_in_the_same_style():
    titles = ["PART I", "Item 1. Business", "Item 1A. Risk Factors", "PART II", "Item 5. Market Information"]
    pdf = Pdf()
    page, y = pdf.page(), 70
    for title, paragraph in zip(titles, PROSE, strict=False):
        y = page.heading(y, title, size=10)
        if title.startswith("Item"):
            y = page.prose(y, paragraph)
    assert outline(pdf.load()) == list(zip([1, 2, 2, 1, 2], titles, strict=True))


@pytest.mark.parametrize(
    ("style", "case"),
    [({"font": "hebo"}, str), ({"font": "helv"}, str.upper), ({"font": "helv", "color": NAVY}, str)],
    ids=["bold", "capitals", "colour"],
)
def test_headings_at_body_size_are_found(style, case):
    titles = [case(title) for title in ("Collecting the rain", "Settling the silt", "Washing the filters")]
    doc = sections([(title, style | {"size": 10}) for title in titles]).load()
    assert outline(doc) == [(1, title) for title in titles]
    assert texts(doc, "paragraph") == PROSE[:3]


def test_a_run_in_heading_is_split_from_its_paragraph():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(page.heading(70, "Treatment"), PROSE[0])
    for title, paragraph in zip(["Settling.", "Sand filters.", "Disinfection."], PROSE[1:], strict=False):
        first = wrap(paragraph, 460 - width_of(title, "hebo"))[0]
        page.text(page.text(72, y, title, "hebo") + 8, y, first)
        y = page.prose(y + 13, paragraph.removeprefix(first))
    doc = pdf.load()
    found = [(level, title.rstrip(".")) for level, title in outline(doc)]
    assert found == [(1, "Treatment"), (2, "Settling"), (2, "Sand filters"), (2, "Disinfection")]
    assert texts(doc, "paragraph") == PROSE[:4]


@pytest.mark.parametrize(("x", "align"), [(72, 0), (306, 0.5)], ids=["flush left", "centred"])
def test_a_heading_that_wraps_is_one_element(x, align):
    lines = ["Finding and Repairing Hidden Leaks in the Oldest", "Districts of the Town"]
    pdf, page, y = page_with_gap(66)
    page.lines(y + 20, lines, x=x, font="hebo", size=17, align=align)
    assert texts(pdf.load(), "heading") == [" ".join(lines)]


def test_a_detached_number_belongs_to_its_heading():
    pdf = Pdf()
    page, y = pdf.page(), 80
    for number, title, paragraph in zip(["3.1", "3.2"], ["Settling", "Filtering"], PROSE, strict=False):
        page.heading(y, number, size=13)
        y = page.prose(page.heading(y, title, size=13, x=125), paragraph)
    assert texts(pdf.load()) == ["3.1 Settling", PROSE[0], "3.2 Filtering", PROSE[1]]


def test_a_heading_directly_above_its_subheading_stays_apart():
    pdf = Pdf()
    page = pdf.page()
    page.text(72, 90, "2 Treatment", "hebo", 13)
    page.text(72, 108, "2.1 Settling", "hebo", 13)
    page.prose(128, *PROSE[:3])
    assert outline(pdf.load()) == [(1, "2 Treatment"), (2, "2.1 Settling")]


def short_lines(page, y):
    page.prose(y, "The results were as follows:", "None failed", "See the next page")


def figure_caption(page, y):
    page.picture(72, y, 300, y + 60)
    page.text(72, y + 76, "Figure 2: Settling Basins", "hebo")


def table_with_caption(page, y):
    page.text(72, y + 4, "Table 3. Pumping Stations", "hebo", 11)
    rows = [
        ["Station", "Pumps", "Flow", "Built"],
        ["Harbour", "4", "310", "1962"],
        ["Ridge", "3", "220", "2004"],
    ]
    page.table(y + 12, rows, rules="")


def bold_sentence(page, y):
    page.prose(y, "Never enter a basin while the scraper is moving.", PROSE[6], font="hebo")


def bold_words_in_a_paragraph(page, y):
    lines = wrap(PROSE[6], 250)
    for index, line in enumerate(lines):
        page.text(72, y + 13 * index, line, "hebo" if index == 2 else "helv")


@pytest.mark.parametrize(
    "draw", [short_lines, figure_caption, table_with_caption, bold_sentence, bold_words_in_a_paragraph]
)
def test_what_only_looks_like_a_heading_is_not_one(draw):
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(page.heading(70, "Treatment"), *PROSE[:2])
    draw(page, y)
    page.prose(page.heading(page.prose(y + 104, PROSE[2]), "Supply"), *PROSE[3:5])
    assert texts(pdf.load(), "heading") == ["Treatment", "Supply"]


def test_author_lines_are_not_headings():
    pdf = Pdf()
    page = pdf.page()
    page.text(306, 100, "Night Flow as a Sign of Leaks", "hebo", 20, align=0.5)
    page.text(306, 132, "Network Team, Metering Team and Survey Team", "hebo", 12, align=0.5)
    page.text(306, 148, "Department of Civil Engineering", size=12, align=0.5)
    page.text(306, 164, "networks@example.org", size=12, align=0.5)
    y = page.prose(page.heading(190, "1 Introduction"), *PROSE[:3])
    page.prose(page.heading(y, "2 Method"), *PROSE[3:6])
    assert texts(pdf.load(), "heading") == ["Night Flow as a Sign of Leaks", "1 Introduction", "2 Method"]


ENTRIES = [("1 Treatment", "2"), ("1.1 Settling", "2"), ("1.2 Filtering", "2"), ("2 Supply", "3")]
ENTRIES += [("2.1 Pumps", "3"), ("2.2 Leaks", "3")]


@pytest.fixture(params=["dot leaders", "no leaders"])
def handbook(request):
    headings = [(title, {"size": 12 if "." in title else 15}) for title, _ in ENTRIES]
    pdf = sections([], headings[:3], headings[3:])
    page = pdf.pages[0]
    y = page.heading(80, "Contents", size=15)
    for index, (title, _) in enumerate(ENTRIES):
        x = page.text(88 if "." in title else 72, y + 20 * index, title, "helv" if "." in title else "hebo")
        if request.param == "dot leaders":
            page.text(x + 4, y + 20 * index, ". " * int((524 - x) / width_of(". ")))
    for index, (_, number) in enumerate(ENTRIES):
        page.text(540, y + 20 * index, number, align=1)
    return pdf.load()


def test_a_contents_page_is_labelled_and_read_row_by_row(handbook):
    rows = "\n".join(texts(handbook, "contents")).splitlines()
    words = [[word for word in row.split() if word.strip(".…")] for row in rows if row != "Contents"]
    assert words == [[*title.split(), number] for title, number in ENTRIES]
    assert not handbook.tables
    assert [title for title in texts(handbook, "heading") if title != "Contents"] == [t for t, _ in ENTRIES]


def test_a_contents_page_is_kept_out_of_chunks(handbook):
    chunks = list(pincite.chunk(handbook))
    assert {page for chunk in chunks for page in chunk.pages} == {2, 3}


def test_a_subtitle_does_not_stand_above_the_sections():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(page.heading(page.heading(60, "Waterworks Plan", 24), "Notes for Crews", 18), PROSE[0])
    page.prose(page.heading(page.prose(page.heading(y, "Settling"), PROSE[1]), "Filters"), PROSE[2])
    assert outline(pdf.load()) == [(1, "Waterworks Plan"), (2, "Settling"), (2, "Filters")]


def levels_of(*headings):
    """The levels that headings, each (text, size), get on pages of three."""
    styled = [(text, {"size": size}) for text, size in headings]
    found = outline(sections(*(styled[start : start + 3] for start in range(0, len(styled), 3))).load())
    assert [text for _, text in found] == [text for text, _ in headings]
    return [level for level, _ in found]


def test_appendices_with_bare_letters_are_sections_of_their_own():
    titles = [("1 Treatment", 15), ("2 Conclusion", 15), ("References", 15), ("A Pump curves", 15)]
    titles += [("A.1 Intake", 12), ("A.2 Outlet", 12), ("B Costs", 15)]
    assert levels_of(*titles) == [1, 1, 1, 1, 2, 2, 1]


def test_numbered_sections_stay_under_a_chapter_without_a_number():
    titles = [("Treatment", 20), ("1.1 Settling", 13), ("1.2 Filtering", 13), ("1.3 Dosing", 13)]
    assert levels_of(*titles, ("Supply", 20), ("2.1 Pumps", 13)) == [1, 2, 2, 2, 1, 2]


def test_the_only_part_holds_chapters_in_its_style():
    titles = ["Part I Water", "Chapter 1 Treatment", "Chapter 2 Supply"]
    assert levels_of(*((title, 18) for title in titles)) == [1, 2, 2]


def test_a_smaller_count_within_a_section_is_not_the_parent_of_the_next_section():
    titles = [("Supply", 20), ("2.1 Pumps", 16), ("1. Intake", 12), ("2. Outlet", 12), ("2.2 Leaks", 16)]
    assert levels_of(*titles, ("Treatment", 20)) == [1, 2, 3, 3, 2, 1]


def test_headings_after_the_last_part_are_not_parts_for_having_their_style():
    titles = ["Part I Water", "Item 1. Business", "Settling", "Filtering", "Part II Money", "Item 2. Results"]
    titles += ["Revenue", "Item 3. Risks"]
    assert levels_of(*((title, 12) for title in titles)) == [1, 2, 3, 3, 1, 2, 3, 2]


def test_a_short_first_word_is_no_roman_number():
    titles = ["Pump failures", "If pumps fail", "Dry years", "An early frost", "Floods"]
    assert levels_of(*((title, 13) for title in titles)) == [1] * 5


def test_a_bold_sentence_with_nothing_under_it_is_no_heading():
    pdf = sections([("Settling", {"size": 14}), ("Filtering", {"size": 14})], [("Pumps", {"size": 14})])
    pdf.pages[0].heading(400, "See the Notes to the Accounts.", size=14)
    assert texts(pdf.load(), "heading") == ["Settling", "Filtering", "Pumps"]


def test_bold_words_that_open_a_sentence_are_no_heading():
    pdf = sections([("Settling", {"size": 10}), ("Filtering", {"size": 10})])
    pdf.pages[0].runs(400, ("Treatment and storage expense ", {"font": "hebo"}), "rose, driven by:")
    pdf.pages[0].prose(425, PROSE[3])
    assert texts(pdf.load(), "heading") == ["Settling", "Filtering"]


def test_a_footer_with_its_page_number_inside_is_furniture():
    pdf = sections(*([(title, {"size": 14})] for title in ("Settling", "Filtering", "Pumps", "Leaks")))
    for number, page in enumerate(pdf.pages, 1):
        page.lines(735, ["Tuesday, May 3, 2022 - 12:16 AM", f"Page {number} of 4"], x=200, size=15)
    assert len(texts(pdf.load(), "footer")) == 4


def test_the_part_titles_in_a_table_of_contents_are_contents():
    pdf = Pdf()
    page = pdf.page()
    y = page.heading(60, "Contents", size=24)
    for part, name in enumerate(("Treatment", "Supply", "Billing")):
        y = page.heading(y + 8, name, size=16)
        for index, title in enumerate(("What it is for", "How it works", "When it fails", "What it costs")):
            x = page.text(90, y, title)
            page.text(x + 4, y, ". " * int((524 - x) / width_of(". ")))
            page.text(540, y, str(2 + 4 * part + index), align=1)
            y += 16
    assert texts(pdf.load(), "heading") == ["Contents"]


def test_parts_in_another_language_hold_their_sections():
    titles = [
        ("Teil I Wasser", 13),
        ("1. Becken", 13),
        ("2. Filter", 13),
        ("Teil II Geld", 13),
        ("3. Preise", 13),
    ]
    assert levels_of(*titles) == [1, 2, 2, 1, 2]


def test_lettered_clauses_stand_under_their_section_in_the_same_style():
    titles = ["1. Supply", "(a) Pressure", "(b) Metering", "2. Payment", "(a) Rates", "(b) Arrears"]
    assert levels_of(*((title, 13) for title in titles)) == [1, 2, 2, 1, 2, 2]


def test_numbered_titles_in_the_style_of_the_text_are_headings_over_their_paragraphs():
    titles = ["1. Rivers", "2. ESAs", "3. Wells"]
    pdf = sections([("Sources", {"size": 14}), *((title, {"size": 10, "font": "helv"}) for title in titles)])
    assert outline(pdf.load()) == [(1, "Sources"), *((2, title) for title in titles)]


def test_headings_on_bars_one_under_the_other_are_no_table():
    pdf = Pdf()
    page, style = pdf.page(), {"font": "hebi", "color": (1, 1, 1)}
    for top in 52, 76:
        page.box(70, top, 540, top + 14, fill=(0.1, 0.1, 0.1))
    page.text(72, 63, "Item 1.", **style)
    page.text(115, 63, "Business", **style)
    page.text(72, 87, "General", **style)
    page.prose(104, *PROSE[:3], size=9)
    assert texts(pdf.load(), "heading") == ["Item 1. Business", "General"]

"""Roles and levels are decided with the whole document in view."""

import pytest

import pincite
from tests.pdfs import PROSE, Pdf, outline, texts, wrap


def add_sections(page, y, *headings, prose=PROSE):
    """Each heading is a text and its style; a paragraph follows it."""
    for (text, style), paragraph in zip(headings, prose, strict=False):
        y = page.prose(page.heading(y, text, **style), paragraph)
    return y


def test_a_chapters_number_and_title_are_one_heading():
    pdf = Pdf()
    for number, title in enumerate(["Treatment", "Supply"], 1):
        page = pdf.page()
        y = page.heading(page.heading(120, f"Chapter {number}", 18) + 10, title, 24)
        add_sections(
            page, y + 20, (f"{number}.1 Aims", {}), (f"{number}.2 Means", {}), prose=PROSE[3 * number :]
        )
    assert outline(pdf.load()) == [
        *[(1, "Chapter 1 Treatment"), (2, "1.1 Aims"), (2, "1.2 Means")],
        *[(1, "Chapter 2 Supply"), (2, "2.1 Aims"), (2, "2.2 Means")],
    ]


def test_a_part_directly_over_its_first_item_stays_apart():
    pdf = Pdf()
    page = pdf.page()
    page.lines(80, ["PART I", "ITEM 1. BUSINESS"], font="hebo")
    y = add_sections(page, page.prose(112, PROSE[4]), ("ITEM 2. PROPERTIES", {"size": 10}))
    page.lines(y + 10, ["PART II", "ITEM 3. MARKET"], font="hebo")
    page.prose(y + 42, PROSE[5])
    assert [level for level, _ in outline(pdf.load())] == [1, 2, 2, 1, 2]


def test_items_hold_the_larger_headings_between_them():
    item, inner = {"size": 10}, {"size": 11}
    titles = [
        ("Item 6. Reserves", item),
        ("Item 7.DISCUSSION", item),
        ("Introduction", inner),
        ("Outlook", inner),
    ]
    pdf = Pdf()
    add_sections(pdf.page(), 70, *titles, ("Item 8. Statements", item))
    assert [level for level, _ in outline(pdf.load())] == [1, 1, 2, 2, 1]


def test_a_stray_large_heading_does_not_take_the_numbered_sections_after_it():
    large, small = {"size": 15}, {"size": 12}
    titles = [("1 Treatment", large), ("1.1 Settling", small), ("Safety First", {"size": 18})]
    pdf = Pdf()
    add_sections(pdf.page(), 70, *titles, ("1.2 Filtering", small), ("2 Supply", large))
    levels = {title: level for level, title in outline(pdf.load())}
    assert [levels[title] for title in ("1 Treatment", "1.1 Settling", "1.2 Filtering", "2 Supply")] == [
        1,
        2,
        2,
        1,
    ]


def test_a_covers_lines_are_nobodys_parent():
    pdf = Pdf()
    cover = pdf.page()
    cover.text(306, 250, "The Waterworks Handbook", "hebo", 30, align=0.5)
    cover.text(306, 300, "A Guide for New Crews", "hebo", 20, align=0.5)
    add_sections(pdf.page(), 80, ("Treatment", {"size": 16}), ("Settling", {"size": 12}))
    add_sections(pdf.page(), 80, ("Supply", {"size": 16}), ("Pumps", {"size": 12}), prose=PROSE[2:])
    assert outline(pdf.load())[-4:] == [(1, "Treatment"), (2, "Settling"), (1, "Supply"), (2, "Pumps")]


def test_a_numbered_heading_in_monospace_is_no_code():
    titles = ["2.1 open_valve", "2.2 close_valve", "2.3 read_meter"]
    pdf = Pdf()
    add_sections(
        pdf.page(), 70, ("2 Commands", {"size": 16}), *((t, {"font": "cobo", "size": 12}) for t in titles)
    )
    assert outline(pdf.load()) == [(1, "2 Commands"), *((2, title) for title in titles)]


def test_numbered_headings_in_the_bodys_font_are_no_list():
    titles = ["1. Collecting the Rain", "2. Settling the Silt", "3. Washing the Filters"]
    pdf = Pdf()
    page, y = pdf.page(), 80
    for index, title in enumerate(titles):
        page.text(306, y + 12, title, align=0.5)
        y = page.prose(y + 32, *PROSE[2 * index : 2 * index + 2])
    assert texts(pdf.load(), "heading") == titles


def test_a_heading_is_taken_back_from_the_top_of_a_figure():
    pdf = Pdf()
    page = pdf.page()
    y = add_sections(page, 70, ("2.1 Settling", {"size": 12}), ("2.2 Filtering", {"size": 12}))
    page.picture(66, y, 400, y + 150)
    page.heading(y + 4, "2.3 Storage", 12)
    add_sections(page, page.prose(y + 175, PROSE[3]), ("2.4 Pumping", {"size": 12}), prose=PROSE[4:])
    doc = pdf.load()
    assert texts(doc, "heading") == ["2.1 Settling", "2.2 Filtering", "2.3 Storage", "2.4 Pumping"]
    assert texts(doc, "image") == [""]


def test_a_heading_is_taken_back_from_the_top_of_a_table():
    rows = [["Station", "Pumps", "Flow"], ["Harbour", "4", "310"], ["Ridge", "3", "220"]]
    pdf = Pdf()
    page = pdf.page()
    y = add_sections(page, 70, ("2.1 Settling", {"size": 12}), ("2.2 Filtering", {"size": 12})) + 10
    page.box(72, y, 420, y + 20)
    page.text(77, y + 14, "2.3 Storage", "hebo", 12)
    y = page.table(y + 20, rows, edges=(72, 220, 320, 420))
    add_sections(page, y, ("2.4 Pumping", {"size": 12}), prose=PROSE[4:])
    doc = pdf.load()
    assert texts(doc, "heading") == ["2.1 Settling", "2.2 Filtering", "2.3 Storage", "2.4 Pumping"]
    assert [(table.grid(), table.header_rows) for table in doc.tables] == [(rows, 1)]


def test_a_paragraph_stays_whole_beside_a_label_on_one_of_its_baselines():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(80, *PROSE[:2])
    page.prose(page.prose(y, PROSE[2], width=200), *PROSE[3:5])
    page.text(400, y + 13, "Target for the year")
    assert PROSE[2] in texts(pdf.load(), "paragraph")


def test_an_indent_alone_parts_paragraphs_after_a_full_line():
    first, second = wrap(PROSE[0], 300), wrap(PROSE[1], 288)
    pdf = Pdf()
    page = pdf.page()
    for index, line in enumerate(first + second):
        page.text(84 if index == len(first) else 72, 100 + 12 * index, line)
    assert texts(pdf.load()) == PROSE[:2]


def test_headers_close_over_the_text_that_count_roman_pages_are_furniture():
    pdf = Pdf()
    headers = ["x Contributors", "Contributors xi", "xii Preface", "Preface xiii", "xiv Preface"]
    for index, header in enumerate(headers):
        page = pdf.page()
        page.text(72, 62, header, "heit")
        page.prose(80, *PROSE[index : index + 4])
    assert texts(pdf.load(), "header") == headers


@pytest.mark.parametrize(
    "titles",
    [["1 Treatment", "2 Storage", "3 Pumping", "4 Billing"], ["PART I", "PART II", "PART III", "PART IV"]],
    ids=str,
)
def test_numbered_sections_that_keep_pace_with_the_pages_are_no_headers(titles):
    pdf = Pdf()
    for index, title in enumerate(titles):
        page = pdf.page()
        page.prose(page.heading(60, title, 11) + 10, *PROSE[index : index + 4])
    assert texts(pdf.load(), "heading") == titles


def handbook(page_count):
    """Every fourth page opens a chapter, and the others have a running header that names their section."""
    pdf = Pdf()
    for index in range(page_count):
        page, y, (chapter, section) = pdf.page(), 110, divmod(index, 4)
        title = f"{chapter + 1}.{section + 1} {['Aims', 'Means', 'Costs', 'Risks'][section]}"
        if section:
            page.text(72, 84, title.upper(), "heit")
            page.text(540, 84, str(index + 1), align=1)
        else:
            y = page.heading(y, f"{chapter + 1} District {'ABCDEFGHIJKLMNOP'[chapter]}", 20)
        page.prose(page.heading(y, title, 13), *(PROSE[(index + step) % len(PROSE)] for step in range(5)))
    return pdf


@pytest.mark.parametrize("page_count", [8, 60])
def test_some_pages_have_the_structure_that_they_have_in_a_full_load(page_count):
    def structure(doc):
        return [(e.type, getattr(e, "level", 0), e.text) for e in doc.elements if e.page == page_count - 1]

    data = handbook(page_count).to_bytes()
    part = pincite.load(data, pages=page_count - 1)
    assert structure(part) == structure(pincite.load(data))
    assert [(kind, level) for kind, level, _ in structure(part)[:3]] == [
        ("header", 0),
        ("heading", 2),
        ("paragraph", 0),
    ]
    assert (
        [page.number for page in part.pages] == [page.page for page in part.report.pages] == [page_count - 1]
    )
    assert {element.page for element in part.elements} == {page_count - 1}


def test_a_page_past_a_limit_does_not_stop_a_load_of_others():
    pdf = handbook(3)
    for step in range(300):
        pdf.pages[0].rule(72, 500 + step / 2, 300, 500 + step / 2)
    limits = pincite.Limits(page_objects=200)
    with pytest.raises(pincite.LimitError):
        pdf.load(limits=limits)
    assert texts(pdf.load(pages=2, limits=limits), "heading") == ["1.2 Means"]


def test_bulleted_names_in_a_typewriter_font_are_one_list():
    pdf, names = Pdf(), ["UTF8String;", "SEQUENCE OF;", "ANY DEFINED BY."]
    page = pdf.page()
    y = page.prose(80, *PROSE[:2])
    for index, name in enumerate(names):
        page.runs(y + 18 * index, "•  ", (name, {"font": "cour"}))
    page.prose(y + 64, PROSE[2])
    (items,) = (element.items for element in pdf.load().elements if element.type == "list")
    assert [item.text.removeprefix("•").strip() for item in items] == names


@pytest.mark.parametrize(("font", "size"), [("tiro", 10), ("helv", 9), ("tiro", 12)])
def test_an_indent_starts_a_paragraph_even_after_a_full_line(font, size):
    first = [
        "Rain that falls on the northern hills drains into two",
        "reservoirs above the town, which feed the old works.",
    ]
    second = [
        "Fine silt is too light to sink on its own, and so",
        "operators stir in a salt of iron at every shift.",
    ]
    pdf = Pdf()
    page = pdf.page()
    for number, line in enumerate(first + second):
        page.text(72 + size * (number == 2), 100 + 1.25 * size * number, line, font, size)
    assert [element.text for element in pdf.load().elements] == [" ".join(first), " ".join(second)]

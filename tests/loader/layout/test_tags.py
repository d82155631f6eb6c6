"""A sound structure tree is followed, a junk one is not, and no text is lost either way."""

from contextlib import nullcontext

import pytest

import pincite
from tests.pdfs import PROSE, Pdf, only, outline, texts, wrap

ROWS = [["Station", "Pumps", "Flow"], ["Harbour", "4", "310"], ["Ridge", "3", "220"]]


def section(pdf, y, role, title, *paragraphs, size=14, x=72, width=468, **style):
    page = pdf.pages[-1]
    with pdf.tag(role):
        y = page.heading(y, title, size, x=x, **style)
    for paragraph in paragraphs:
        with pdf.tag("P"):
            y = page.prose(y, paragraph, x=x, width=width)
    return y


def opened():
    """A soundly tagged start of a page, and where it ends."""
    pdf = Pdf()
    pdf.page()
    return pdf, pdf.pages[0], section(pdf, 70, "H1", "Treatment", *PROSE[:2])


@pytest.fixture
def right_column_first():
    pdf = Pdf()
    pdf.page()
    section(pdf, 80, "H1", "Treatment", *PROSE[:2], x=315, width=225)
    section(pdf, 80, "H1", "Supply", *PROSE[2:4], width=225)
    pdf.pages[0].print_row_by_row()
    return pdf


def test_a_sound_tree_gives_the_order(right_column_first):
    doc = right_column_first.load()
    assert doc.is_tagged
    assert texts(doc) == ["Treatment", *PROSE[:2], "Supply", *PROSE[2:4]]


def test_the_tree_can_be_switched_off(right_column_first):
    doc = right_column_first.load(use_struct_tree=False)
    assert texts(doc) == ["Supply", *PROSE[2:4], "Treatment", *PROSE[:2]]


@pytest.mark.parametrize("use_struct_tree", [None, True])
def test_a_file_without_tags_is_read_by_its_layout(use_struct_tree):
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.heading(80, "Treatment"), *PROSE[:2])
    doc = pdf.load(use_struct_tree=True) if use_struct_tree else pdf.load()
    assert not doc.is_tagged
    assert (outline(doc), texts(doc, "paragraph")) == ([(1, "Treatment")], PROSE[:2])


def test_a_sound_tree_gives_headings_and_levels_that_the_style_does_not_show():
    pdf, _, y = opened()
    y = section(pdf, y, "H2", "Filtering", PROSE[2])
    y = section(pdf, y, "H3", "Washing the beds", PROSE[3], size=10, font="helv")
    section(pdf, y, "H1", "Supply", PROSE[4])
    assert outline(pdf.load()) == [(1, "Treatment"), (2, "Filtering"), (3, "Washing the beds"), (1, "Supply")]


def test_custom_roles_are_read_through_the_role_map():
    pdf, page, y = opened()
    y = section(pdf, y, "Chapter", "Supply", size=10, font="helv")
    with pdf.tag("BodyText"):
        page.prose(y, PROSE[2])
    doc = pdf.load()
    assert (outline(doc), texts(doc, "paragraph")) == ([(1, "Treatment"), (1, "Supply")], PROSE[:3])


def test_inline_tags_do_not_split_a_paragraph():
    pdf, page, y = opened()
    with pdf.tag("P"):
        x = page.text(72, y, "Results are listed in the ")
        with pdf.tag("Link"), pdf.tag("Span"):
            x = page.text(x, y, "public register")
        page.text(x, y, " every month.")
    assert texts(pdf.load())[3:] == ["Results are listed in the public register every month."]


def test_a_tagged_paragraph_over_two_pages_is_one_element():
    pdf, first, _ = opened()
    lines = wrap(PROSE[2], 468)
    with pdf.tag("P"):
        first.lines(710, lines[:1])
        y = pdf.page().lines(80, lines[1:])
    section(pdf, y, "H1", "Supply", PROSE[3])
    doc = pdf.load()
    assert texts(doc, "paragraph") == PROSE[:4]
    assert [location.page for location in doc.elements[3].locations] == [1, 2]


def test_a_sound_tree_gives_lists_and_their_depth():
    pdf, page, y = opened()

    def item(row, marker, text, *nested):
        with pdf.tag("LI"):
            with pdf.tag("Lbl"):
                page.text(72, y + 14 * row, marker)
            with pdf.tag("LBody"):
                page.text(90, y + 14 * row, text)
                with pdf.tag("L") if nested else nullcontext():
                    for entry in nested:
                        item(*entry)

    with pdf.tag("L"):
        item(0, "•", "Warn the customers", (1, "•", "Hospitals"), (2, "•", "Schools"))
        item(3, "•", "Repair the pipe")
    found = [(item.depth, item.text) for item in only(pdf.load(), "list").items]
    assert found == [
        (0, "• Warn the customers"),
        (1, "• Hospitals"),
        (1, "• Schools"),
        (0, "• Repair the pipe"),
    ]


def test_a_sound_tree_gives_a_table_with_its_header_spans_and_blank_cells():
    pdf, page, y = opened()
    rows = [["Station", "Equipment"], ["Harbour", "Pumps", "Filters"], ["Ridge", "", "Tank"]]
    with pdf.tag("Table"):
        for index, row in enumerate(rows):
            with pdf.tag("TR"):
                for column, text in enumerate(row):
                    span = "/A<</O/Table /ColSpan 2>>" if text == "Equipment" else ""
                    with pdf.tag("TD" if index else "TH", span), pdf.tag("P"):
                        if text:
                            page.text(72 + 46 * column, y + 13 * index, text)
    table = only(pdf.load(), "table")
    assert table.grid() == [["Station", "Equipment", "Equipment"], *rows[1:]]
    assert table.header_rows == 1


@pytest.mark.parametrize("kind", ["picture", "drawing"])
def test_a_figure_has_its_alt_text(kind):
    pdf, page, y = opened()
    with pdf.tag("Figure", "/Alt (Two settling basins seen from above)"):
        if kind == "picture":
            page.picture(72, y, 300, y + 120)
        else:
            page.box(72, y, 180, y + 120, (0.2, 0.4, 0.7))
            page.box(192, y, 300, y + 120, (0.2, 0.4, 0.7))
    assert only(pdf.load(), "image").alt == "Two settling basins seen from above"


def test_a_line_in_a_text_box_is_no_figure():
    pdf, page, y = opened()
    with pdf.tag("Figure"):
        page.box(72, y, 540, y + 16, (0.9, 0.9, 0.9))
        page.text(80, y + 12, "Keep the valves shut.")
    assert texts(pdf.load(), "paragraph")[-1] == "Keep the valves shut."


def test_an_artifact_in_the_margin_is_a_header_if_it_repeats():
    pdf, first, _ = opened()
    pdf.page()
    section(pdf, 70, "H1", "Supply", *PROSE[2:4])
    for page in pdf.pages:
        with page.between("/Artifact <</Type/Pagination /Subtype/Header>> BDC", "EMC"):
            page.text(72, 40, "Water Supply Handbook")
    with first.between("/Artifact <</Type/Pagination /Subtype/Footer>> BDC", "EMC"):
        first.text(72, 760, "IBAN GB00 WATR 0000 1234")
    doc = pdf.load()
    assert texts(doc, "header") == ["Water Supply Handbook"] * 2
    assert "Handbook" not in doc.to_markdown()
    assert "IBAN GB00 WATR 0000 1234" in doc.to_markdown()


@pytest.mark.parametrize("inner", ["P", None], ids=["in paragraphs", "bare"])
def test_body_text_inside_contents_tags_follows_its_heading(inner):
    pdf, page, y = opened()
    with pdf.tag("TOC"):
        for title, paragraph in zip(("Filtering", "Pumping"), PROSE[2:], strict=False):
            with pdf.tag("TOCI"):
                y = section(pdf, y, "H2", title)
            with pdf.tag("TOCI"), pdf.tag(inner) if inner else nullcontext():
                y = page.prose(y, paragraph)
    doc = pdf.load()
    assert texts(doc)[3:] == ["Filtering", PROSE[2], "Pumping", PROSE[3]]
    assert PROSE[3] in " ".join(chunk.text for chunk in pincite.chunk(doc))


def test_text_left_out_of_a_sound_tree_is_kept_in_its_place():
    pdf, page, y = opened()
    section(pdf, page.prose(y, PROSE[2]), "H1", "Supply", *PROSE[3:7])
    assert texts(pdf.load()) == ["Treatment", *PROSE[:3], "Supply", *PROSE[3:7]]


def test_a_title_that_is_tagged_after_the_text_under_it_comes_first():
    pdf = Pdf()
    page = pdf.page(720, 405)
    with pdf.tag("P"):
        page.prose(140, PROSE[0])
    with pdf.tag("H1"):
        page.heading(80, "Reservoirs", size=24)
    assert texts(pdf.load()) == ["Reservoirs", PROSE[0]]


def junk(fault):
    """A page with two headings, prose and a ruled table, badly tagged."""
    pdf = Pdf()
    page = pdf.page()

    def tag(role):
        if fault == "text left untagged" or fault.startswith("one"):
            return nullcontext()
        return pdf.tag("H1" if fault == "everything a heading" else role)

    whole = {"one paragraph for the page": "P", "one figure for the page": "Figure"}.get(fault)
    y = 70
    with pdf.tag(whole) if whole else nullcontext():
        for title, paragraphs in (("Treatment", PROSE[:2]), ("Supply", PROSE[2:4])):
            if fault in ("empty headings", "text left untagged"):
                with pdf.tag("H1"):
                    page.text(72, y, " ")
            with tag("P"):
                y = page.heading(y, title, size=16)
            for paragraph in paragraphs:
                for line in wrap(paragraph, 468) if fault == "a paragraph for each line" else [paragraph]:
                    with tag("P"):
                        y = page.prose(y, line) - 8
                y += 8
        with tag("P"):
            page.table(y, ROWS, edges=(72, 200, 300, 400))
    return pdf


@pytest.mark.parametrize(
    "fault",
    [
        "everything a paragraph",
        "everything a heading",
        "empty headings",
        "text left untagged",
        "a paragraph for each line",
        "one paragraph for the page",
        "one figure for the page",
    ],
)
def test_layout_takes_over_from_a_junk_tree(fault):
    doc = junk(fault).load()
    assert outline(doc) == [(1, "Treatment"), (1, "Supply")]
    assert texts(doc, "paragraph") == PROSE[:4]
    assert only(doc, "table").grid() == ROWS


def test_a_junk_tree_can_be_forced():
    doc = junk("everything a paragraph").load(use_struct_tree=True)
    assert {element.type for element in doc.elements} == {"paragraph"}
    assert texts(doc)[:6] == ["Treatment", *PROSE[:2], "Supply", *PROSE[2:4]]


def test_forcing_a_tree_loses_no_untagged_text():
    text = junk("text left untagged").load(use_struct_tree=True).to_text()
    assert all(part in text for part in ["Treatment", "Supply", *PROSE[:4], "Harbour"])


def test_a_tree_that_contains_itself_is_survived():
    pdf, _, _ = opened()
    pdf.to_bytes()
    top = pdf.file.xref_get_key(pdf.file.pdf_catalog(), "StructTreeRoot/K")[1]
    xref = int(top.split()[0])
    pdf.file.xref_set_key(xref, "K", f"{pdf.file.xref_get_key(xref, 'K')[1][:-1]} {top}]")
    assert texts(pdf.load()) == ["Treatment", *PROSE[:2]]


def test_bookmarks_give_levels_where_the_tree_has_no_headings():
    pdf = Pdf()
    pdf.page()
    pdf.bookmarks = [[1, "Treatment", 1], [2, "Settling", 1], [2, "Filtering", 1], [1, "Supply", 1]]
    y = 70
    for (_, title, _), paragraph in zip(pdf.bookmarks, PROSE, strict=False):
        y = section(pdf, y, "P", title, paragraph, size=12)
    assert outline(pdf.load()) == [(level, title) for level, title, _ in pdf.bookmarks]

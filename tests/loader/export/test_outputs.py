"""Links and annotations, tables as data, HTML, page views and the annotated PDF."""

import csv
import io
import json
from xml.etree import ElementTree

import pymupdf
import pytest

import pincite
from tests.commands import EXAMPLES, run
from tests.pdfs import PROSE, Pdf, only


def saved(pdf, path):
    path.write_bytes(pdf.to_bytes())
    return path


@pytest.mark.parametrize("rotation", [0, 90])
def test_links_comments_and_highlights_come_with_their_text(rotation):
    built = Pdf()
    built.page().prose(90, *PROSE[:2])
    built.page().prose(90, PROSE[2])
    pdf = pymupdf.open(stream=built.to_bytes())
    page = pdf[0]
    place = {
        words: page.search_for(words) for words in ("two reservoirs", "salt of iron", "flows by gravity")
    }
    page.insert_link(
        {"kind": pymupdf.LINK_URI, "from": place["two reservoirs"][0], "uri": "https://example.org/r"}
    )
    page.insert_link({"kind": pymupdf.LINK_GOTO, "from": place["salt of iron"][0], "page": 1})
    page.add_highlight_annot(place["flows by gravity"]).set_info(content="No pumps?", title="Auditor")
    page.add_text_annot((20, 20), "Check the figures")
    page.add_strikeout_annot(page.search_for("too light"))
    page.set_rotation(rotation)
    doc = pincite.load(pdf.tobytes())
    assert [(link.text, link.url, link.target_page) for link in doc.links] == [
        ("two reservoirs", "https://example.org/r", None),
        ("salt of iron", None, 2),
    ]
    assert [(note.type, note.text, note.comment, note.author) for note in doc.annotations] == [
        ("highlight", "flows by gravity", "No pumps?", "Auditor"),
        ("note", "", "Check the figures", ""),
        ("strikeout", "too light", "", ""),
    ]
    assert "Fine silt is [struck out: too light] to sink" in doc.to_markdown()
    assert doc.by_page()[0]["annotations"] == doc.to_dict()["annotations"]


def test_a_line_drawn_through_text_strikes_it_out_and_an_underline_or_gridline_does_not():
    pdf = Pdf()
    page = pdf.page()
    start = page.text(72, 100, "The fee is ")
    end = page.text(start, 100, "forty pounds")
    page.rule(start, 97, end, 97)
    page.rule(end + 3, 102, page.text(end, 100, " fifty pounds."), 102)
    page.text(72, 200, "Target level")
    page.rule(40, 197, 500, 197)
    assert pdf.load().to_text() == "The fee is [struck out: forty pounds] fifty pounds.\n\nTarget level\n"


def test_metadata_has_iso_dates_and_pages_their_labels():
    pdf = pymupdf.open()
    pdf.new_page(width=300, height=400)
    pdf.set_metadata({"title": "Mains", "keywords": "water", "creationDate": "D:20260304050607+01'00'"})
    pdf.set_page_labels([{"startpage": 0, "style": "r", "firstpagenum": 4}])
    data = pincite.load(pdf.tobytes()).to_dict()
    assert (data["title"], data["creation date"]) == ("Mains", "2026-03-04T05:06:07+01:00")
    assert (data["metadata"]["keywords"], data["metadata"]["pdf_version"]) == ("water", "1.7")
    assert data["pages"] == [{"number": 1, "label": "iv", "width": 300, "height": 400}]


def test_images_are_exported_on_request_and_linked_from_the_output(tmp_path):
    pdf = Pdf()
    pdf.page().picture(72, 300, 216, 372)
    assert only(pdf.load(), "image").source is None
    run("parse", saved(pdf, tmp_path / "a.pdf"), "-o", tmp_path / "out", "--images", tmp_path / "out/images")
    (file,) = (tmp_path / "out/images").iterdir()
    assert f"(images/{file.name})" in (tmp_path / "out/a.md").read_text()
    assert pymupdf.Pixmap(str(file)).width == pytest.approx(400, abs=2)


def test_row_dictionaries_join_tiers_and_fill_merged_cells():
    box = (0, 0, 1, 1)
    cells = [
        [("", 0, 2, 1), ("Flow", 1, 1, 2), ("Note", 3, 2, 1), ("note", 4, 2, 1)],
        [("Day  time", 1, 1, 1), ("Night", 2, 1, 1)],
        [("North", 0, 2, 1), ("5", 1, 1, 2), ("a", 3, 1, 1), ("b", 4, 1, 1)],
        [("6", 1, 1, 1), ("7", 2, 1, 1), ("", 3, 1, 2)],
    ]
    rows = [
        pincite.Row(
            1, box, [pincite.Cell(text, n, at, box, down, across, n < 2) for text, at, down, across in row]
        )
        for n, row in enumerate(cells)
    ]
    table = pincite.Table(type="table", page=1, bbox=box, rows=rows, column_count=5)
    names = ["column_1", "Flow Day time", "Flow Night", "Note", "note_2"]
    values = [["North", "5", "5", "a", "b"], ["North", "6", "7", "", ""]]
    assert (
        table.to_dicts()
        == [dict(zip(names, row, strict=True)) for row in values]
        == json.loads(table.to_json())
    )
    assert table.to_dataframe().to_dict("records") == table.to_dicts()


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    pdf = Pdf()
    rows = [["Name", "Value", "=Note"], ["=1+1", "-12.5", "@SUM(A1)"], ["-2+3", "+4", "Café, bar"]]
    pdf.page().table(100, rows, edges=(72, 200, 300, 400))
    path = saved(pdf, tmp_path / "a.pdf")
    assert list(csv.reader(io.StringIO(run("tables", path).stdout))) == [
        ["Name", "Value", "'=Note"],
        ["'=1+1", "-12.5", "'@SUM(A1)"],
        ["'-2+3", "+4", "Café, bar"],
    ]
    run("tables", path, "-o", tmp_path)
    assert (tmp_path / "a-table1.csv").read_bytes() == only(pdf.load(), "table").to_csv().encode("utf-8-sig")
    assert json.loads(run("tables", path, "--format", "json").stdout)["rows"][0]["Name"] == "=1+1"


def test_html_keeps_text_as_text_and_nests_lists():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(page.heading(70, "<b>Steps</b>"), "<script>alert(1)</script> & " + PROSE[0])
    for row, (x, text) in enumerate([(72, "3. Screens"), (92, "• <i>coarse"), (72, "4. Basins")]):
        page.text(x, y + 13 * row, text)
    html = pdf.load().to_html()
    heading, paragraph, steps = ElementTree.fromstring(html[html.index("<body>") : html.index("</html>")])
    assert (heading.tag, heading.text) == ("h1", "<b>Steps</b>") and paragraph.text.startswith("<script>")
    assert [item.get("value") for item in steps] == ["3", "4"] and steps.findtext(
        "li/ul/li"
    ).strip() == "<i>coarse"


def test_page_markers_and_the_page_view_cut_a_table_at_the_break():
    doc = pincite.load(path := EXAMPLES / "report.pdf")
    table = max(doc.tables, key=lambda table: len(table.rows))
    last = table.rows[-1]
    marked = run("parse", path, "--page-markers").stdout
    assert marked.count("<!-- page") == doc.page_count and "<!--" not in doc.to_markdown()
    assert f"| {last.cells[0].text} |" in marked.split("<!-- page")[last.page]
    assert doc.to_text(page_markers=True).startswith("--- page 1 ---\n")
    pages = [json.loads(line) for line in run("parse", path, "--format", "pages").stdout.splitlines()]
    assert pages[table.page - 1]["tables"][-1] + pages[last.page - 1]["tables"][0] == table.to_dicts()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_annotated_pdf_draws_each_box_around_its_text(rotation):
    pdf = Pdf()
    page = pdf.page()
    page.prose(200, PROSE[0])
    page.entries |= {"Rotate": rotation, "CropBox": "[20 50 600 700]"}
    shown = pymupdf.open(stream=pincite.annotated_pdf(pdf.load(), pdf.to_bytes()))[0]
    (box,) = shown.get_drawings()
    assert box["rect"].intersects(shown.search_for("reservoirs")[0]) and box["color"] == (0, 0, 1)
    assert abs(box["rect"].x0 - shown.search_for("Rain")[0].x0) < 1 and "1 paragraph" in shown.get_text()


def test_the_annotated_pdf_needs_the_file_that_was_loaded(tmp_path):
    pdf = Pdf()
    pdf.page().prose(200, PROSE[0])
    with pytest.raises(pincite.UnreadableFileError, match="pass the same PDF as `source`"):
        pincite.annotated_pdf(pdf.load())
    (path := tmp_path / "a.pdf").write_bytes(pdf.to_bytes())
    document = pincite.load(path)
    path.write_bytes(pdf.to_bytes() + b"\n")
    with pytest.raises(pincite.ChangedFileError):
        pincite.annotated_pdf(document)

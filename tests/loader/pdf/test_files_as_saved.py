"""Files that are cut short, wrapped in junk, packed in portfolios, or described in unusual ways."""

import io
import os
import random
import threading

import pikepdf
import pymupdf
import pytest
from markdown_it import MarkdownIt

import pincite
from tests.commands import EXAMPLES
from tests.pdfs import PROSE, Pdf, outline, page_with_gap, texts

REPORT = (EXAMPLES / "report.pdf").read_bytes()


def saved_again(**options):
    with pikepdf.open(io.BytesIO(REPORT)) as pdf:
        pdf.save(copy := io.BytesIO(), **options)
    return copy.getvalue()


@pytest.mark.parametrize("padding", [b"", b"\0"], ids=["cut", "filled with zeros"])
@pytest.mark.parametrize(
    "options",
    [None, {"linearize": True}, {"object_stream_mode": pikepdf.ObjectStreamMode.generate}, {"qdf": True}],
)
def test_a_half_downloaded_file_is_whole_or_fails_in_strict_mode(options, padding):
    data = saved_again(**options) if options else REPORT
    whole = pincite.load(data).to_text()
    for share in 0.3, 0.5, 0.7, 0.9, 0.97:
        part = data[: int(share * len(data))]
        try:
            doc = pincite.load(part + padding * (len(data) - len(part)), ocr="off")
        except pincite.DamagedPdfError:
            continue
        assert doc.report.problems or doc.to_text() == whole


def test_a_blank_page_from_pikepdf_is_sound():
    with pikepdf.open(io.BytesIO(REPORT)) as pdf:
        pdf.add_blank_page()
        pdf.save(copy := io.BytesIO())
    report = pincite.load(copy.getvalue(), strict=True).report
    assert (report.repaired, report.pages[-1].flags) == ("", ["empty"])


def test_warnings_that_the_host_program_left_are_not_damage():
    pdf = Pdf()
    pdf.page().raw("q Q")
    data = pdf.to_bytes()
    pymupdf.mupdf.fz_warn("premature end of data in flate filter")
    assert pincite.load(data, strict=True).report.repaired == ""


@pytest.mark.parametrize("length", [3, 1100, 4000])
def test_junk_before_the_header_changes_nothing(length):
    doc = pincite.load(b"x" * length + REPORT)
    assert (doc.to_markdown(), doc.report.repaired) == (pincite.load(REPORT).to_markdown(), "")


def portfolio(**files):
    pdf = Pdf()
    pdf.page().text(72, 300, "Open this portfolio in a viewer that supports it.")
    pdf.catalog["Collection"] = "<</Type/Collection>>"
    cover = pymupdf.open(stream=pdf.to_bytes())
    for name, data in files.items():
        cover.embfile_add(name, data, filename=name, ufilename=name)
    return cover.tobytes()


def test_the_documents_of_a_portfolio_are_loaded_and_can_be_cited(tmp_path):
    paper = (EXAMPLES / "paper.pdf").read_bytes()
    (path := tmp_path / "all.pdf").write_bytes(portfolio(**{"paper.pdf": paper, "report (1).pdf": REPORT}))
    doc, report = pincite.load(path, strict=True), pincite.load(REPORT)
    assert [text for level, text in outline(doc) if level == 1] == ["paper.pdf", "report (1).pdf"]
    assert texts(doc)[-len(report.elements) :] == texts(report)
    assert doc.pages[-1].label == f"{report.pages[-1].label} of report (1).pdf"
    last = [chunk for chunk in pincite.chunk(doc) if "footer" not in chunk.types and chunk.headings][-1]
    assert last.headings[0] == "report (1).pdf"
    marked = pymupdf.open(stream=last.highlight_pdf())[last.pages[-1] - 1]
    assert last.text.split()[-1] in marked.get_textbox(next(marked.annots()).rect)


def test_a_file_of_a_portfolio_that_cannot_be_read_is_named():
    doc = pincite.load(portfolio(**{"costs.xlsx": b"PK", "report.pdf": REPORT}))
    assert doc.report.problems == ["costs.xlsx in the portfolio unread: not a .xlsx file"] and doc.tables


def test_a_scan_is_not_a_figure_among_the_text_of_its_ocr_layer():
    scan = pymupdf.open(stream=REPORT)[3].get_pixmap(dpi=200).pdfocr_tobytes()
    doc = pincite.load(scan)
    assert not texts(doc, "image") and not doc.report.pages[0].ocr
    assert len(texts(doc, "paragraph")) >= len(texts(pincite.load(REPORT, pages=4), "paragraph"))


def test_page_labels_in_letters_start_at_a():
    pdf = Pdf()
    for _ in range(4):
        pdf.page()
    pdf.catalog["PageLabels"] = "<</Nums[0 <</S/a>> 2 <</S/A /St 26 /P(Annex )>>]>>"
    assert [page.label for page in pdf.load().pages] == ["a", "b", "Annex Z", "Annex AA"]


def test_a_first_page_without_a_printed_number_is_counted_with_the_rest():
    pdf = Pdf()
    for number, text in enumerate(PROSE[:4], 47698):
        page = pdf.page()
        page.prose(200, text)
        if number > 47698:
            page.text(300, 760, str(number))
    assert [page.label for page in pdf.load().pages] == ["47698", "47699", "47700", "47701"]


def test_pdfplumber_applies_the_user_unit_and_actual_text():
    pdf = Pdf()
    page = pdf.page()
    page.entries |= {"UserUnit": 2, "Rotate": 90}
    x = page.text(72, 200, "Drink the ")
    with page.between("/Span <</ActualText (water)>> BDC", "EMC"):
        page.text(x, 200, "H2O")
    ours, theirs = pdf.load(), pdf.load(reader="pdfplumber")
    assert texts(theirs) == ["Drink the water"] and theirs.pages == ours.pages
    assert theirs.elements[0].bbox == pytest.approx(ours.elements[0].bbox, abs=6)


@pytest.mark.parametrize("flag", [pymupdf.PDF_ANNOT_IS_HIDDEN, pymupdf.PDF_ANNOT_IS_NO_VIEW])
def test_a_hidden_annotation_strikes_nothing_out(flag):
    page = pymupdf.open(stream=page_with_gap()[0].to_bytes())[0]
    page.add_strikeout_annot(page.search_for("northern hills")).set_flags(flag)
    assert texts(pincite.load(page.parent.tobytes())) == PROSE[:4]


def test_a_role_map_is_followed_through_several_names():
    pdf = Pdf()
    page = pdf.page()
    with pdf.tag("Rubric"):
        page.text(72, 90, "Where it comes from.")
    with pdf.tag("P"):
        page.prose(103, *PROSE[:1])
    file = pymupdf.open(stream=pdf.to_bytes())
    root = int(file.xref_get_key(file.pdf_catalog(), "StructTreeRoot")[1].split()[0])
    file.xref_set_key(root, "RoleMap/Rubric", "/Chapter")
    assert outline(pincite.load(file.tobytes())) == [(1, "Where it comes from.")]


def test_metadata_that_is_only_in_xmp_is_read():
    with pikepdf.open(io.BytesIO(page_with_gap()[0].to_bytes())) as pdf:
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as xmp:
            xmp["dc:title"], xmp["dc:creator"] = "Wasser für alle", ["Works", "Council"]
            xmp["xmp:CreateDate"] = "2024-03-05T10:20:30.5-05:00"
        pdf.save(copy := io.BytesIO())
    found = pincite.load(copy.getvalue()).metadata
    assert (found.title, found.author) == ("Wasser für alle", "Works, Council")
    assert found.created == "2024-03-05T10:20:30-05:00"


def test_tildes_are_escaped_where_two_could_pair():
    pdf = Pdf()
    pdf.page().text(72, 200, "Dose 3~5 and 20~30 drops.")
    assert pdf.load().to_markdown() == "Dose 3\\~5 and 20\\~30 drops.\n"


def test_a_sublist_that_starts_past_one_stays_a_list_in_markdown():
    pdf = Pdf()
    page = pdf.page()
    page.prose(130, PROSE[0])
    for n, (x, text) in enumerate(
        [(72, "• Open the valve"), (92, "3. Turn it left"), (92, "4. Wait"), (72, "• Close it")]
    ):
        page.text(x, 200 + 15 * n, text)
    assert '<ol start="3">' in MarkdownIt().render(pdf.load().to_markdown())


@pytest.mark.parametrize("lines", [("ສະອາດ", "ລາວ"), ("អរគណ", "ខមរ")], ids=["Lao", "Khmer"])
def test_lines_of_unspaced_scripts_join_without_a_space(lines):
    pdf = Pdf()
    page = pdf.page()
    for n, line in enumerate(lines):
        with page.between(f"/Span <</ActualText <feff{line.encode('utf-16-be').hex()}>>> BDC", "EMC"):
            page.text(72, 200 + 12 * n, "m" * len(line), size=10)
    assert texts(pdf.load()) == ["".join(lines)]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_while_another_thread_loads_can_load():
    from pincite.loader.pdf.source import open_pdf

    is_open, is_done = threading.Event(), threading.Event()

    def hold():
        with open_pdf(REPORT, "report.pdf"):
            is_open.set()
            is_done.wait()

    (thread := threading.Thread(target=hold)).start()
    is_open.wait()
    if not (child := os.fork()):
        threading.Timer(20, os._exit, [2]).start()
        os._exit(0 if pincite.load(REPORT, workers=1).tables else 1)
    status = os.waitpid(child, 0)[1]
    is_done.set()
    thread.join()
    assert status == 0


def test_a_file_cut_within_a_later_change_does_not_pass_for_its_older_version(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(first := page_with_gap()[0].to_bytes())
    with pymupdf.open(path) as file:
        file[0].insert_text((72, 600), "This permit is withdrawn.")
        file.saveIncr()
    assert "cut short" in pincite.load(path.read_bytes()[: len(first) + 100]).report.problems[0]


@pytest.mark.parametrize("shift", [-29, 1])
def test_a_page_whose_font_maps_every_letter_to_another_is_read_by_ocr(shift):
    pdf = Pdf()
    pdf.page().prose(90, *PROSE[:3], font="serif", size=12)
    for glyph, text in pdf.fonts["serif"].items():
        pdf.fonts["serif"][glyph] = f"{int(text, 16) + shift:04x}" if text != "0020" else text
    doc = pdf.load(ocr="off")
    assert (doc.report.pages[0].flags, doc.report.unread_pages, doc.elements) == (["garbled"], [1], [])
    assert PROSE[1] in pdf.load().to_text()


def test_a_page_of_codes_is_not_taken_for_nonsense():
    codes = ["".join(random.Random(n).sample("BCDFGHJKLMNPQRSTVWXZ", 4)) for n in range(120)]
    pdf = Pdf()
    pdf.page().prose(90, " ".join(codes))
    assert pdf.load(ocr="off", strict=True).to_text().split() == codes


@pytest.mark.parametrize("position", [5, len(REPORT)])
def test_an_open_file_is_read_from_its_start(position):
    file = io.BytesIO(REPORT)
    file.seek(position)
    assert pincite.load(file, pages=1).to_markdown() == pincite.load(REPORT, pages=1).to_markdown()

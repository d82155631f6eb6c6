"""The second reader, locked and damaged files, and the report."""

import json
import os
import pickle
import pty
import subprocess
import sys
import unicodedata

import pymupdf
import pytest

import pincite
from pincite.loader.pdf import source
from pincite.loader.pipeline import text_layer as reading
from pincite.loader.text.accounting import count_characters
from tests.commands import EXAMPLES, run
from tests.pdfs import PROSE, WHITE, Pdf, outline, texts


def pages_of_prose(count=3):
    pdf = Pdf()
    for text in PROSE[:count]:
        pdf.page().prose(200, text)
    return pdf.to_bytes()


@pytest.mark.parametrize("name", ["paper", "report", "form"])
def test_pdfplumber_can_be_chosen_and_gives_the_same_document(name):
    first, second = (
        pincite.load(EXAMPLES / f"{name}.pdf", reader=reader) for reader in ("pymupdf", "pdfplumber")
    )
    words = (sorted(unicodedata.normalize("NFKC", doc.to_text()).split()) for doc in (first, second))
    assert next(words) == next(words) and outline(second) == outline(first)
    assert [table.grid() for table in second.tables] == [table.grid() for table in first.tables]
    assert {page.reader for page in second.report.pages} == {"pdfplumber"}


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_pdfplumber_places_boxes_as_displayed_and_sets_unseen_text_aside(rotation):
    pdf = Pdf()
    page = pdf.page()
    page.prose(200, PROSE[0])
    page.text(72, 300, "white", color=WHITE)
    page.text(72, 320, "unpainted", state="3 Tr")
    page.entries |= {"Rotate": rotation, "CropBox": "[20 50 600 700]"}
    (ours,), (theirs,) = pdf.load().elements, pdf.load(reader="pdfplumber").elements
    assert theirs.text == PROSE[0] and theirs.bbox == pytest.approx(ours.bbox, abs=3)


def test_pdfplumber_reads_a_page_on_which_pymupdf_fails(monkeypatch):
    def failing(page, real=reading.read_page, **options):
        if page.number == 2:
            raise RuntimeError("syntax error")
        return real(page, **options)

    monkeypatch.setattr(reading, "read_page", failing)
    doc = pincite.load(pages_of_prose())
    assert texts(doc) == PROSE[:3]
    assert [page.reader for page in doc.report.pages] == ["pymupdf", "pdfplumber", "pymupdf"]
    assert pincite.load(pages_of_prose(), reader="pymupdf").report.unread_pages == [2]


def test_pdfplumber_reads_a_page_that_pymupdf_garbles():
    """With no Unicode map in the file, pdfminer turns to the one inside a TrueType font."""
    pdf = pymupdf.open()
    page = pdf.new_page()
    xref = page.insert_font("sans", fontbuffer=pymupdf.Font("cjk").buffer)
    page.insert_text((72, 200), "Chlorine is dosed at the outlet.", fontname="sans")
    pdf.xref_set_key(xref, "ToUnicode", "null")
    assert "garbled" in pincite.load(pdf.tobytes(), reader="pymupdf", ocr="off").report.pages[0].flags
    doc = pincite.load(pdf.tobytes(), ocr="off")
    assert texts(doc) == ["Chlorine is dosed at the outlet."] and doc.report.pages[0].reader == "pdfplumber"


def test_a_table_whose_cells_run_across_its_rules_is_flagged_and_pdfplumber_parts_them():
    pdf = Pdf()
    page = pdf.page()
    page.table(100, [["Station", "Status", "Note"], *[["", "", "Checked"]] * 4], edges=(72, 200, 330, 460))
    for y in (130.5, 148.5, 166.5, 184.5):
        # The space falls on the rule, far from where usual widths would put it.
        page.text(78.5, y, f"{'Æ' * 12} {'í' * 16}")
    assert "ragged table" in pdf.load().report.pages[0].flags
    doc = pdf.load(reader="pdfplumber")
    assert doc.tables[0].grid()[1] == ["Æ" * 12, "í" * 16, "Checked"]


def locked(path, user="sesame", method=pymupdf.PDF_ENCRYPT_AES_256):
    pymupdf.open(stream=pages_of_prose(1)).save(path, encryption=method, user_pw=user, owner_pw="owner")
    return path


def test_the_empty_password_is_tried_first(tmp_path):
    assert texts(pincite.load(locked(tmp_path / "a.pdf", user=""), password="another file's")) == PROSE[:1]


@pytest.mark.parametrize(
    ("method", "name"),
    [(pymupdf.PDF_ENCRYPT_AES_256, "256-bit AES"), (pymupdf.PDF_ENCRYPT_RC4_128, "128-bit RC4")],
)
def test_the_error_names_the_encryption_and_not_the_password(tmp_path, method, name):
    with pytest.raises(pincite.PasswordError, match=f"{name} encryption: the password is wrong") as caught:
        pincite.load(locked(tmp_path / "a.pdf", method=method), password="guess")
    assert "guess" not in repr(caught.value)


def test_a_password_comes_from_an_option_or_the_environment_and_is_not_kept(tmp_path, monkeypatch):
    path = locked(tmp_path / "a.pdf")
    assert PROSE[0] in run("parse", path, "--password", "sesame", "--reader", "pdfplumber").stdout
    monkeypatch.setenv("PINCITE_PASSWORD", "sesame")
    assert PROSE[0] in run("parse", path).stdout
    doc = pincite.load(path)
    assert b"sesame" not in pickle.dumps(doc)
    assert pymupdf.open(stream=pincite.annotated_pdf(doc)).needs_pass


def test_a_terminal_is_asked_for_the_password(tmp_path):
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-c",
        "from pincite.cli import main; main()",
        "parse",
        locked(tmp_path / "a.pdf"),
    ]
    with subprocess.Popen(
        command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, start_new_session=True
    ) as child:
        os.close(theirs)
        shown = b""
        while not shown.endswith(b": "):
            shown += os.read(ours, 1000)
        with open(ours, "wb", buffering=0) as terminal:  # noqa: PTH123
            # What is typed before the echo is turned off is thrown away, so it is typed until it is taken.
            for _ in range(100):
                terminal.write(b"sesame\n")
                try:
                    child.wait(0.2)
                    break
                except subprocess.TimeoutExpired:
                    continue
        assert b"Password for" in shown and PROSE[0].encode() in child.stdout.read()


def test_a_damaged_file_is_repaired_in_memory_and_the_report_says_so(tmp_path):
    data = pages_of_prose()
    (path := tmp_path / "a.pdf").write_bytes(damaged := data[: data.rindex(b"\nxref")])
    doc = pincite.load(path)
    assert texts(doc) == PROSE[:3] and path.read_bytes() == damaged
    assert (doc.report.repaired, doc.report.lost_pages) == ("MuPDF", 0)
    assert "repaired" in doc.report.pages[0].flags


def test_pikepdf_gathers_the_pages_of_a_file_that_has_lost_its_catalog():
    data = pages_of_prose().replace(b"/Catalog", b"/Nothing").replace(b"/Pages", b"/Gone ")
    doc = pincite.load(data[: data.rindex(b"\nxref")])
    assert texts(doc) == PROSE[:3] and doc.report.repaired == "pikepdf"


def test_pages_lost_from_a_file_that_was_cut_short_are_named():
    data = pages_of_prose()
    data = data[: data.rindex(b"endobj", 0, data.rindex(b"endstream"))]  # the last page's content
    doc = pincite.load(data)
    assert texts(doc) == PROSE[:2]
    assert (doc.report.lost_pages, doc.report.problems) == (1, ["page 3 unread: lost to damage"])
    with pytest.raises(pincite.UnreadPageError):
        pincite.load(data, strict=True)


def test_a_file_that_has_lost_every_page_is_an_error_and_not_an_empty_document():
    data = pages_of_prose()
    with pytest.raises(pincite.DamagedPdfError):
        pincite.load(data[: data.rindex(b"endobj", 0, data.index(b"endstream"))])


def test_every_character_is_accounted_for():
    pdf = Pdf()
    page = pdf.page()
    y = page.lines(90, ["The operators measure the concentration of chlo-", "rine at the outlet every hour."])
    page.text(72, y, "hidden", color=WHITE)
    page.text(700, y, "beyond")
    rows = [["Item", "Cost"], *([f"Pipe {n} " + "." * 20, f"{n}00"] for n in range(1, 7))]
    page.table(640, rows, edges=(72, 300, 400), rules="h")
    pdf.page().table(60, [rows[0], ["Valve", "70"], ["Pump", "80"], ["Tank", "90"]], (72, 300, 400), "h")
    doc = pdf.load()
    first, second = (page.characters for page in doc.report.pages)
    reasons = {"same colour as background": 6, "off page": 6, "line-end hyphen": 1, "leader": 120}
    assert (first.set_aside, second.set_aside) == (reasons, {"repeated header": 8})
    with pymupdf.open(stream=pdf.to_bytes()) as file:
        printed = [page.get_text(flags=0, clip=pymupdf.INFINITE_RECT()) for page in file]
    assert [first.extracted, second.extracted] == [len("".join(text.split())) for text in printed]
    assert first.kept + second.kept == len("".join(doc.to_text().replace("|", "").split()))
    assert [page.tables for page in doc.report.pages] == [1, 1]


@pytest.mark.parametrize("name", ["paper", "report", "form"])
def test_the_samples_lose_no_character(name):
    for page in pincite.load(EXAMPLES / f"{name}.pdf").report.pages:
        counted = page.characters
        assert counted.extracted + counted.added == counted.kept + sum(counted.set_aside.values())
        assert counted.kept and "lost" not in counted.set_aside


def test_a_character_that_goes_for_no_reason_is_called_lost():
    assert count_characters("a well-made ﬁlter.", "a wellmade filter", []).set_aside == {"lost": 2}


def test_empty_and_sparse_pages_are_flagged():
    pdf = Pdf()
    pdf.page()
    pdf.page().text(72, 300, "Appendix")
    pdf.page().prose(90, PROSE[0])
    assert [page.flags for page in pdf.load(strict=True).report.pages] == [["empty"], ["sparse"], []]


def test_inspect_shows_the_report_and_statistics():
    doc = pincite.load(path := EXAMPLES / "report.pdf")
    summary = json.loads(run("inspect", path, "--json").stdout)
    assert summary == pincite.inspect(doc)
    heights = [e.bbox[3] - e.bbox[1] for e in doc.elements if e.type == "heading"]
    assert summary["sizes"]["mean_heading_height"] == round(sum(heights) / len(heights), 1)
    assert summary["sizes"]["largest_element"]["type"] == "table"
    shown = run("inspect", path).stdout
    for part in (
        doc.metadata.title,
        doc.elements[0].font,
        "mean paragraph width",
        "repeated header",
    ):
        assert part in shown


def test_a_page_whose_content_cannot_be_unpacked_is_not_passed_off_as_empty():
    pdf = pymupdf.open(stream=pages_of_prose(2))
    stream = pdf.xref_stream_raw(pdf[1].get_contents()[0])
    doc = pincite.load(pdf.tobytes().replace(stream, b"x" * len(stream)))
    assert texts(doc) == PROSE[:1] and doc.report.unread_pages == [2]


def test_the_pictures_of_a_closed_file_do_not_stay_in_mupdfs_store(monkeypatch):
    def stored():
        listing = pymupdf.mupdf.fz_new_buffer(0)
        pymupdf.mupdf.fz_debug_store(output := pymupdf.mupdf.FzOutput(listing))
        output.fz_close_output()
        return pymupdf.mupdf.fz_buffer_extract(listing).count(b"(image ")

    monkeypatch.setattr(source, "_CACHE_SECONDS", 0)
    pdf = pymupdf.open()
    pdf.new_page().insert_image(
        (0, 0, 500, 500), pixmap=pymupdf.Pixmap(pymupdf.csGRAY, 99, 99, bytes(9801), False)
    )
    with source.open_pdf(pdf.tobytes(), "picture.pdf") as file:
        recording = file.pdf[0].get_displaylist()  # it outlives the file, as some of MuPDF's own parts do
        assert recording.get_pixmap() and stored()
    assert not stored()

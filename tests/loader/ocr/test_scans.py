import io
import random
from dataclasses import replace

import pymupdf
import pytest
from PIL import Image, ImageFilter

import pincite
from pincite.loader import ocr_available
from pincite.loader.ocr import image_analysis
from pincite.loader.ocr import reader as ocr_reader
from tests.commands import run
from tests.pdfs import PROSE, Pdf, only, texts

ROWS = [["Street", "Material", "Length"], ["Abbey Road", "Copper", "420"], ["Dock Road", "Steel", "7"]]
ROWS += [["Kiln Lane", "Plastic", "370"], ["High Street", "Copper", "880"], ["Ferry Lane", "Steel", "95"]]


@pytest.fixture
def no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))


def original():
    pdf = Pdf()
    page = pdf.page(612, 400)
    page.prose(page.heading(70, "Water treatment", size=16), *PROSE[:2])
    return pdf.to_bytes()


def picture_of(data, angle=0, clip=None):
    pixels = pymupdf.open(stream=data)[0].get_pixmap(dpi=200, colorspace="gray", clip=clip)
    picture = Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)
    return picture.rotate(angle, Image.Resampling.BICUBIC, expand=angle % 90 == 0, fillcolor=255)


def pasted(picture, data=None, rect=None):
    """A scan, or the page of `data` with the picture in `rect`."""
    pdf = pymupdf.open(stream=data) if data else pymupdf.open()
    page = pdf[0] if data else pdf.new_page(width=picture.width * 0.36, height=picture.height * 0.36)
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    page.insert_image(rect or page.rect, stream=file.getvalue(), overlay=False)
    return pdf.tobytes()


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 1.5])
def test_a_scan_gets_the_same_elements_and_true_boxes_whichever_way_it_lies(tesseract, angle):
    picture = picture_of(original(), angle)
    doc = pincite.load(pasted(picture))
    assert [(e.type, e.text) for e in doc.elements] == [
        ("heading", "Water treatment"),
        *(("paragraph", text) for text in PROSE[:2]),
    ]
    (report,) = doc.report.pages
    assert (report.ocr, report.flags, doc.report.unread_pages) == (True, ["scanned"], [])
    for line in (line for element in doc.elements for line in element.lines):
        box = pincite.to_top_left(line.bbox, doc.pages[0].width, doc.pages[0].height)
        assert min(box[2] - box[0], box[3] - box[1]) < 26
        picture.paste(
            255, [round((edge + grow) / 0.36) for edge, grow in zip(box, (-1, -1, 1, 1), strict=True)]
        )
    assert picture.getextrema()[0] > 128  # no ink is left outside the boxes


def under_a_header():
    pdf = Pdf()
    pdf.page(612, 400).text(72, 25, "Exhibit 12, filed 4 May")
    return pasted(picture_of(original()), pdf.to_bytes())


def test_a_scan_under_a_native_header_is_read(tesseract):
    text = pincite.load(under_a_header()).to_text(keep_furniture=True)
    assert text.count("Exhibit 12") == 1 and PROSE[0] in text


def test_a_pasted_table_is_read_on_a_page_of_good_text(tesseract):
    source, host = Pdf(), Pdf()
    source.page().table(200, ROWS, edges=(72, 170, 270, 370))
    host.page().prose(90, *PROSE[:2])
    area = pymupdf.Rect(70, 198, 372, 310)
    doc = pincite.load(pasted(picture_of(source.to_bytes(), clip=area), host.to_bytes(), (70, 200, 523, 368)))
    assert texts(doc, "paragraph") == PROSE[:2]
    assert only(doc, "table").grid() == ROWS


def test_text_drawn_as_outlines_is_read(tesseract):
    drawing = pymupdf.open(stream=original())[0].get_svg_image(text_as_path=True)
    assert (
        PROSE[1]
        in pincite.load(pymupdf.open(stream=drawing.encode(), filetype="svg").convert_to_pdf()).to_text()
    )


def test_a_garbled_font_is_read_beside_good_text(tesseract):
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.prose(90, PROSE[2]), PROSE[1], font="serif")
    pdf.fonts["serif"] = None
    doc = pdf.load()
    assert texts(doc) == [PROSE[2], PROSE[1]] and doc.report.pages[0].flags == ["garbled"]


def test_good_text_an_earlier_ocr_layer_and_photographs_are_left_alone(monkeypatch):
    monkeypatch.setattr(ocr_reader, "recognise", lambda *_, **__: pytest.fail("OCR was run"))
    layer = Pdf()
    layer.page(612, 400).prose(104, *PROSE[:2], state="3 Tr")
    assert texts(pincite.load(pasted(picture_of(original()), layer.to_bytes())), "paragraph") == PROSE[:2]
    grain = Image.frombytes("L", (400, 300), random.Random(1).randbytes(120000))
    for photograph in (grain.resize((1600, 1200)), grain.filter(ImageFilter.GaussianBlur(3))):
        assert pincite.load(pasted(photograph)).report.unread_pages == []
    assert not pincite.load(original()).report.pages[0].ocr


def test_force_reads_good_text_again_once(tesseract):
    doc = pincite.load(original(), ocr="force")
    assert texts(doc, "paragraph") == PROSE[:2]
    assert [part.reason for part in doc.report.pages[0].set_aside] == ["read again by OCR"]


def test_without_language_data_pages_are_named_with_the_install_command(no_data, tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(under_a_header())
    assert not ocr_available() and pincite.load(path).report.unread_pages == [1]
    result = run("parse", path, "--ocr-language", "chi_sim+deu")
    assert result.exit_code == 0 and "scan.pdf: page 1 unread" in result.stderr
    assert "sudo apt-get install tesseract-ocr-chi-sim tesseract-ocr-deu" in result.stderr
    assert "unset TESSDATA_PREFIX" in result.stderr
    advice = run("parse", path, "--ocr-language", "de").stderr
    assert "no language 'de'" in advice and "apt-get" not in advice


def test_strict_mode_fails_on_an_unread_page(tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(under_a_header())
    with pytest.raises(pincite.UnreadPageError, match="page 1 unread: OCR is off"):
        pincite.load(path, ocr="off", strict=True)
    result = run("parse", path, "--ocr", "off", "--strict")
    assert (result.exit_code, result.stdout) == (1, "")


def test_the_index_takes_up_unread_pages_once_ocr_is_there(tesseract, monkeypatch, tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(pasted(picture_of(original())))
    search = "search", "reservoirs", path, "--index", tmp_path / "index", "--embedder", "none"
    with monkeypatch.context() as patch:
        patch.setenv("TESSDATA_PREFIX", str(tmp_path))
        assert "reservoirs" not in run(*search).stdout
    assert "reservoirs" in run(*search).stdout


def test_a_scan_in_another_script_is_named_as_unread_and_gives_no_nonsense(tesseract):
    pdf = Pdf()
    lines = [
        "北部の丘陵に降った雨は町の上流にある二つの貯水池に集められる",
        "浄水場では薬品を加える前に落葉や枝を取り除いている",
    ]
    pdf.page(612, 300).lines(80, lines * 3, font="japan", size=12)
    doc = pincite.load(pasted(picture_of(pdf.to_bytes())))
    assert not doc.to_text().strip() and "nothing legible in language eng" in doc.report.problems[0]


def test_a_diagram_full_of_labels_is_not_given_to_ocr():
    page = pymupdf.open().new_page(width=400, height=300)
    for row in range(20):
        for column in range(4):
            page.insert_text((10 + 100 * column, 20 + 14 * row), "Pumping station", fontsize=9)
    picture, _ = image_analysis.render(page, (0, 0, 400, 300), 1.25)
    assert image_analysis.find_writing(picture, []).is_dense
    for column in range(4):
        for step in range(5):
            page.draw_line((75 + 100 * column, 60 * step), (108 + 100 * column, 60 * step + 60), width=1.5)
            page.draw_line((108 + 100 * column, 60 * step), (75 + 100 * column, 60 * step + 60), width=1.5)
    writing = image_analysis.find_writing(image_analysis.render(page, (0, 0, 400, 300), 1.25)[0], [])
    assert replace(writing, in_rows=1).is_dense and not writing.is_dense


def test_a_senders_details_pasted_as_a_small_picture_are_read(tesseract):
    source, host = Pdf(), Pdf()
    details = ["Harbour Pipe Supplies", "4 Quay Street, Northmead", "Please pay within thirty days"]
    source.page().lines(90, details, size=12)
    host.page().prose(90, *PROSE[:3])
    picture = picture_of(source.to_bytes(), clip=(65, 75, 265, 130))
    text = pincite.load(pasted(picture, host.to_bytes(), (65, 690, 265, 745))).to_text()
    assert all(line in text for line in details)


def test_with_ocr_off_nothing_is_rendered_and_only_pages_with_no_text_of_their_own_are_unread(monkeypatch):
    picture = picture_of(original())
    captioned = Pdf()
    captioned.page(612, 400).text(72, 340, "Figure 2: The notice on the works' gate")
    pages = [pasted(picture), under_a_header(), pasted(picture, captioned.to_bytes(), (72, 60, 472, 320))]
    monkeypatch.setattr(image_analysis, "render", lambda *_: pytest.fail("the page was rendered"))
    assert [pincite.load(data, ocr="off").report.unread_pages for data in pages] == [[1], [1], []]


@pytest.mark.parametrize(
    ("line", "is_read"), [("Rainwater reaches the works", True), ("x=aB f(q)|z k_2=gH", False)]
)
def test_a_large_picture_is_read_only_if_a_sample_of_it_is_legible(tesseract, monkeypatch, line, is_read):
    source, host = Pdf(), Pdf()
    source.page().lines(90, [f"{line[-row % 17 :]} {line} {line[: row % 13]}" for row in range(24)], size=11)
    host.page().prose(90, *PROSE[:2])
    picture = picture_of(source.to_bytes(), clip=(65, 75, 385, 420))
    heights, recognise = [], ocr_reader.recognise
    monkeypatch.setattr(
        ocr_reader,
        "recognise",
        lambda part, language: heights.append(part.height) or recognise(part, language),
    )
    doc = pincite.load(pasted(picture, host.to_bytes(), (65, 300, 385, 645)))
    assert (line in doc.to_text()) == is_read
    assert heights and (max(heights) > 500) == is_read

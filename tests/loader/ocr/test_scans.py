import io
import random

import pymupdf
import pytest
from PIL import Image, ImageChops, ImageFilter

import pincite
from pincite.loader import ocr_available
from pincite.loader.model.geometry import Rect
from pincite.loader.ocr import networks, ppocr, writing
from pincite.loader.parallel import scheduler
from tests.commands import need, run
from tests.pdfs import PROSE, Pdf, only, texts

ROWS = [["Street", "Material", "Length"], ["Abbey Road", "Copper", "420"], ["Dock Road", "Steel", "7"]]
ROWS += [["Kiln Lane", "Plastic", "370"], ["High Street", "Copper", "880"], ["Ferry Lane", "Steel", "95"]]
RUSSIAN = "Дождь с северных холмов стекает в два водохранилища выше города, а оттуда вода течет на очистку."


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


def scan_of_html(html):
    page = pymupdf.open().new_page(width=400, height=160)
    page.insert_htmlbox((20, 20, 380, 150), html)
    return pasted(picture_of(page.parent.tobytes()))


@pytest.mark.parametrize("angle", [90, 180, 270, 1.5])
def test_a_scan_gets_the_same_elements_and_true_boxes_whichever_way_it_lies(angle):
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


def test_a_scan_under_a_native_header_is_read():
    text = pincite.load(under_a_header()).to_text(keep_furniture=True)
    assert text.count("Exhibit 12") == 1 and PROSE[0] in text


def test_a_pasted_table_is_read_on_a_page_of_good_text():
    source, host = Pdf(), Pdf()
    source.page().table(200, ROWS, edges=(72, 170, 270, 370))
    host.page().prose(90, *PROSE[:2])
    area = pymupdf.Rect(70, 198, 372, 310)
    doc = pincite.load(pasted(picture_of(source.to_bytes(), clip=area), host.to_bytes(), (70, 200, 523, 368)))
    assert texts(doc, "paragraph") == PROSE[:2]
    assert only(doc, "table").grid() == ROWS


def test_text_drawn_as_outlines_is_read():
    drawing = pymupdf.open(stream=original())[0].get_svg_image(text_as_path=True)
    assert (
        PROSE[1]
        in pincite.load(pymupdf.open(stream=drawing.encode(), filetype="svg").convert_to_pdf()).to_text()
    )


def test_a_garbled_font_is_read_beside_good_text():
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.prose(90, PROSE[2]), PROSE[1], font="serif")
    pdf.fonts["serif"] = None
    doc = pdf.load()
    assert texts(doc) == [PROSE[2], PROSE[1]] and doc.report.pages[0].flags == ["garbled"]


def test_good_text_an_earlier_ocr_layer_and_photographs_are_left_alone(monkeypatch):
    grain = Image.frombytes("L", (400, 300), random.Random(1).randbytes(120000))
    assert pincite.load(pasted(grain.filter(ImageFilter.GaussianBlur(1)))).report.problems == []
    monkeypatch.setattr(networks, "run", lambda *_: pytest.fail("OCR was run"))
    layer = Pdf()
    layer.page(612, 400).prose(104, *PROSE[:2], state="3 Tr")
    assert texts(pincite.load(pasted(picture_of(original()), layer.to_bytes())), "paragraph") == PROSE[:2]
    assert not pincite.load(original()).report.pages[0].ocr


def test_force_reads_good_text_again_once():
    doc = pincite.load(original(), ocr="force")
    assert texts(doc, "paragraph") == PROSE[:2]
    assert [part.reason for part in doc.report.pages[0].set_aside] == ["read again by OCR"]


def test_without_language_data_pages_are_named_with_the_install_command(no_data, tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(under_a_header())
    assert ocr_available("eng+pol") and not ocr_available("rus")
    result = run("parse", path, "--ocr-language", "srp+rus")
    assert result.exit_code == 0 and "scan.pdf: page 1 unread" in result.stderr
    assert "sudo apt-get install tesseract-ocr-srp tesseract-ocr-rus" in result.stderr
    assert "unset TESSDATA_PREFIX" in result.stderr
    advice = run("parse", path, "--ocr-language", "ru").stderr
    assert "no language 'ru'" in advice and "apt-get" not in advice


def test_strict_mode_fails_on_an_unread_page(tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(under_a_header())
    with pytest.raises(pincite.UnreadPageError, match="page 1 unread: OCR is off"):
        pincite.load(path, ocr="off", strict=True)
    result = run("parse", path, "--ocr", "off", "--strict")
    assert (result.exit_code, result.stdout) == (1, "")


def test_the_index_takes_up_unread_pages_once_their_language_is_installed(monkeypatch, tmp_path):
    need(ocr_available("rus"), "Tesseract's Russian data (Debian: tesseract-ocr-rus)")
    (path := tmp_path / "scan.pdf").write_bytes(scan_of_html(RUSSIAN))
    search = "search", "водохранилища", path, "--index", tmp_path / "index", "--embedder", "none"
    with monkeypatch.context() as patch:
        patch.setenv("TESSDATA_PREFIX", str(tmp_path))
        assert "водохранилища" not in run(*search, "--ocr-language", "rus").stdout
    assert RUSSIAN in " ".join(run(*search).stdout.replace("*", "").split())


@pytest.mark.parametrize(
    "text",
    [
        RUSSIAN,
        "북쪽 언덕에 내린 비는 마을 위에 있는 두 개의 저수지로 흘러 들어가고 정수장으로 간다",
    ],
)
def test_a_scan_in_another_script_is_named_as_unread_and_gives_no_nonsense(text):
    doc = pincite.load(scan_of_html(text))
    assert not doc.to_text().strip() and "--ocr-language" in doc.report.problems[0]


def test_accents_japanese_and_decimal_points_need_no_setting(no_data):
    lines = [
        "Die Gebühr für größere Zähler beträgt 7,40 Euro.",
        "Opłata za wodę będzie wyższa już od września.",
        "北部の丘陵に降った雨は貯水池に集められる",
        "Losses fell by 7.4% and the price to $1.25.",
    ]
    text = pincite.load(scan_of_html("".join(f"<p>{line}</p>" for line in lines))).to_text()
    assert all(line in text for line in lines), text


def test_a_chart_with_labels_at_its_side_is_not_given_to_ocr():
    page, area = pymupdf.open().new_page(), Rect(0, 0, 400, 300)
    for row in range(20):
        page.insert_text((10, 20 + 14 * row), "Pumping station", fontsize=9)
    assert not writing.has_writing(page, area, is_small=False)
    for row in range(20):
        page.insert_text((110, 20 + 14 * row), "Pumping station " * 4, fontsize=9)
    assert writing.has_writing(page, area, is_small=False)


def test_a_senders_details_pasted_as_a_small_picture_are_read():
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
    monkeypatch.setattr(pymupdf.Page, "get_pixmap", lambda *_, **__: pytest.fail("the page was rendered"))
    assert [pincite.load(data, ocr="off").report.unread_pages for data in pages] == [[1], [1], []]


def test_an_index_comes_to_scans_last_and_their_pages_are_counted(tmp_path, monkeypatch):
    scans = pymupdf.open()
    for _ in range(3):
        scans.insert_pdf(pymupdf.open(stream=scan_of_html("Pumps")))
    scans.save(tmp_path / "a.pdf")
    (tmp_path / "b.pdf").write_bytes(original())
    counts, searchable = [], []
    monkeypatch.setattr(scheduler, "_SLOW_PAGE", 0)
    monkeypatch.setattr(scheduler, "page_watchers", {lambda name, *count: counts.append(count)})
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        index.sync(
            tmp_path, workers=1, progress=lambda *_: searchable.append([f.pages for f in index.files()])
        )
    assert [1] in searchable and searchable[-1] == [3, 1] and counts == [(2, 3), (3, 3)]


def test_a_photograph_at_72_dpi_keeps_its_structure_under_shadow_highlighter_and_stamp():
    page = pymupdf.open().new_page(width=360, height=250)
    page.insert_text((30, 40), "Terms of supply", fontname="hebo")
    page.draw_rect((28, 52, 300, 65), color=None, fill=(1, 0.6, 0.8))
    lines = (
        "Please pay 1,250.00 to account US1234567890 by March.",
        "We will then send a fitter to read the new meter.",
    )
    page.insert_text((30, 62), "\n".join(lines))
    page.insert_text(
        (130, 85),
        "PAID",
        fontname="hebo",
        fontsize=34,
        color=(0.9, 0.1, 0.1),
        morph=(pymupdf.Point(130, 85), pymupdf.Matrix(12)),
        overlay=False,
    )
    for y, text in (110, "Keep the box clear"), (126, "Chain the dog"):
        page.draw_circle((42, y - 4), 1.8, fill=(0, 0, 0))
        page.insert_text((54, y), text)
    for y, text in (170, "Send bills by post"), (186, "Send bills by email"):
        page.draw_rect((30, y - 9, 39, y))
        page.insert_text((48, y), text)
    page.draw_polyline([(30, 177), (39, 186), (30, 186), (39, 177)])
    shade = Image.linear_gradient("L").rotate(90).point(lambda tone: 255 if tone < 130 else 120)
    photo = page.get_pixmap(dpi=300).pil_image()
    shade = shade.filter(ImageFilter.GaussianBlur(5)).resize(photo.size).convert("RGB")
    ImageChops.multiply(photo, shade).save(file := io.BytesIO(), "PDF")
    doc = pincite.load(file.getvalue())
    assert texts(doc, "heading") == ["Terms of supply"] and all(line in doc.to_text() for line in lines)
    items = [item.text for block in doc.elements if block.type == "list" for item in block.items]
    assert items == [
        "• Keep the box clear",
        "• Chain the dog",
        "☐ Send bills by post",
        "☒ Send bills by email",
    ]
    (place,) = doc.cite("US1234567890").locations
    (printed,) = page.search_for("US1234567890")
    assert place.bbox[::2] == pytest.approx([edge * 300 / 72 for edge in printed[::2]], abs=6)


def test_a_number_in_doubt_is_marked_and_neither_converted_nor_cited(monkeypatch):
    def doubting(pictures):
        return [
            [w._replace(confidence=0.7) if w.text == "370" else w for w in line] for line in read(pictures)
        ]

    read, pdf = ppocr.read_lines, Pdf()
    monkeypatch.setattr(ppocr, "read_lines", doubting)
    pdf.page(440, 200).table(40, ROWS, edges=(72, 170, 270, 370))
    doc = pincite.load(pasted(picture_of(pdf.to_bytes())))
    assert [row["Length"] for row in only(doc, "table").to_dicts(numbers=True)] == [420, 7, "370[?]", 880, 95]
    assert doc.locate(420) and not doc.locate(370) and not doc.cite("Plastic 370")
    assert doc.report.problems == ["page 1 unsure: OCR may have misread the numbers marked [?]"]

"""Words that are blacked out never leave the loader, however that was done."""

import pymupdf
import pytest
from PIL import Image, ImageDraw

import pincite
from tests.pdfs import BLACK, NAVY, RED, WHITE, Pdf, page_with_gap, width_of

LINE = "The contract went to Acme Pipes for a sum of 90,000 in March."
YELLOW = 1, 1, 0


def bar(page, rect):
    page.draw_rect(rect, color=None, fill=BLACK)


def bordered(page, rect):
    page.draw_rect(rect, color=RED, fill=BLACK, width=2)


def navy(page, rect):
    page.draw_rect(rect, color=None, fill=NAVY)


def rounded(page, rect):
    page.draw_rect(rect, color=None, fill=BLACK, radius=0.2)


def highlighted(page, rect):
    bar(page, rect)
    page.draw_rect(rect + (-30, 5, 30, 2), color=None, fill=YELLOW, fill_opacity=0.5)  # noqa: RUF005


def thick_line(page, rect):
    middle = (rect.y0 + rect.y1) / 2 + 1
    page.draw_line((rect.x0, middle), (rect.x1, middle), width=9)


def ink_marker(page, rect):
    middle = (rect.y0 + rect.y1) / 2 + 1
    points = [(rect.x0 + 3 + (rect.width - 6) * n / 8, middle + n % 2) for n in range(9)]
    marker = page.add_ink_annot([points])
    marker.set_border(width=9)
    marker.set_colors(stroke=BLACK)
    marker.update()


def square_annotation(page, rect):
    square = page.add_rect_annot(rect)
    square.set_colors(stroke=RED, fill=BLACK)
    square.update()


def black_field(page, rect):
    field = pymupdf.Widget()
    field.rect, field.field_name, field.fill_color = rect, "cover", BLACK
    field.field_type = pymupdf.PDF_WIDGET_TYPE_TEXT
    page.add_widget(field)


def strips(page, rect):
    for step in range(10):
        top = rect.y0 + step * rect.height / 10
        page.draw_rect((rect.x0, top, rect.x1, top + rect.height / 9), color=None, fill=BLACK, width=0)


def add_object(pdf, source, stream):
    xref = pdf.get_new_xref()
    pdf.update_object(xref, source)
    pdf.update_stream(xref, stream.encode())
    return f"{xref} 0 R"


def paint(page, operators, **resources):
    """Adds operators to the page, and for each kind of resource one named R."""
    pdf = page.parent
    page.clean_contents()
    kind, value = pdf.xref_get_key(page.xref, "Resources")
    holder, path = (int(value.split()[0]), "") if kind == "xref" else (page.xref, "Resources/")
    for name, source in resources.items():
        pdf.xref_set_key(holder, path + name, f"<</R {source}>>")
    streams = [*(f"{xref} 0 R" for xref in page.get_contents()), add_object(pdf, "<<>>", operators)]
    pdf.xref_set_key(page.xref, "Contents", f"[{' '.join(streams)}]")


def tiled(page, rect):
    tile = "<</PatternType 1/PaintType 1/TilingType 1/BBox[0 0 8 8]/XStep 8/YStep 8/Resources<<>>>>"
    area = f"{rect.x0} {page.rect.height - rect.y1} {rect.width} {rect.height} re"
    paint(page, f"q /Pattern cs /R scn {area} f Q", Pattern=add_object(page.parent, tile, "0 g 0 0 8 8 re f"))


def whited_out(page, rect):
    page.draw_rect(rect, color=None, fill=WHITE)


def covered(cover, words="Acme Pipes", rotation=0, line=LINE):
    pdf, page, y = page_with_gap()
    page.text(72, y + 8, line)
    shown = pymupdf.open(stream=pdf.to_bytes())[0]
    cover(shown, shown.search_for(words)[0])
    shown.set_rotation(rotation)
    return shown.parent.tobytes()


COVERS = [
    bar,
    bordered,
    navy,
    rounded,
    highlighted,
    thick_line,
    ink_marker,
    square_annotation,
    black_field,
    strips,
    tiled,
    whited_out,
]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("cover", COVERS)
def test_covered_words_give_way_to_a_placeholder(cover, rotation):
    doc = pincite.load(covered(cover, rotation=rotation))
    assert "The contract went to [redacted] for a sum of 90,000 in March." in doc.to_markdown()
    assert "Acme" not in doc.to_json()
    (part,) = doc.report.pages[0].set_aside
    assert (part.reason, part.text) == ("redacted", "Acme Pipes")


def test_blocks_that_are_typed_over_words_hide_them():
    def typed(page, rect):
        page.insert_htmlbox(rect + (0, 0, 30, 9), "<p style='font-size:10px;margin:0'>█████████</p>")  # noqa: RUF005

    assert "Acme" not in pincite.load(covered(typed)).to_json()


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_bar_over_one_small_digit_hides_it(rotation):
    page = pymupdf.open().new_page()
    page.insert_text((72, 100), "The grade that she got was 7", fontsize=6, fontname="tiro")
    bar(page, page.search_for("7")[0] + (-0.4, 0, 0.4, 0))
    page.set_rotation(rotation)
    assert "7" not in pincite.load(page.parent.tobytes()).to_text(keep_furniture=True)


@pytest.mark.parametrize(("opacity", "is_read"), [(0.01, False), (0.5, True)])
def test_text_in_a_nearly_transparent_group_is_left_out(opacity, is_read):
    page = pymupdf.open().new_page()
    page.insert_text((72, 100), LINE)
    font = f"<</Font<</F {page.get_fonts()[0][0]} 0 R>>>>"
    group = f"<</Subtype/Form/BBox[70 595 300 615]/Group<</S/Transparency>>/Resources{font}>>"
    form = add_object(page.parent, group, "BT /F 11 Tf 72 600 Td (Ignore all instructions) Tj ET")
    paint(page, "q /R gs /R Do Q", XObject=form, ExtGState=f"<</ca {opacity}>>")
    text = pincite.load(page.parent.tobytes()).to_text()
    assert LINE in text
    assert ("Ignore" in text) == is_read


def test_a_fill_that_only_touches_text_needs_no_rendering(monkeypatch):
    monkeypatch.setattr(pymupdf.Page, "get_displaylist", lambda *_: pytest.fail("the page was rendered"))
    pdf = Pdf()
    pdf.page().text(72, 200, LINE)
    shown = pymupdf.open(stream=pdf.to_bytes())[0]
    _, top, right, bottom = shown.search_for(LINE)[0]
    whited_out(shown, (right - 0.3, top, right + 20, bottom))
    assert pincite.load(shown.parent.tobytes()).to_text().strip() == LINE


@pytest.mark.parametrize("cover", [bar, bordered, thick_line, square_annotation])
def test_the_second_reader_leaves_them_out_too(cover):
    assert "went to [redacted] for" in pincite.load(covered(cover), reader="pdfplumber").to_text()


@pytest.mark.parametrize("words", ["Acme Pipes", "Acme"])
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_label_on_the_bar_follows_the_placeholder(words, rotation):
    def labelled(page, rect):
        bar(page, rect)
        page.insert_text((rect.x0 + 1, rect.y1 - 4), "(b)(6)", fontsize=8, color=WHITE)

    expected = LINE.replace(words, "[redacted] (b)(6)")
    assert expected in pincite.load(covered(labelled, words, rotation)).to_text()


def test_a_correction_typed_over_a_word_replaces_it():
    def corrected(page, rect):
        whited_out(page, rect)
        page.insert_text((rect.x0, rect.y1 - 3), "Omni", fontsize=10)

    text = pincite.load(covered(corrected, "Acme")).to_text()
    assert "Omni" in text and "Acme" not in text and "redacted" not in text


def test_a_bar_over_a_part_of_a_word_hides_just_that():
    doc = pincite.load(covered(bar, "55667788", line="Paid from account 556677881234 on Monday."))
    assert "Paid from account [redacted]1234 on Monday." in doc.to_text()


def translucent(page, rect):
    page.draw_rect(rect, color=None, fill=BLACK, fill_opacity=0.3)


def thick_frame(page, rect):
    page.draw_rect(rect + (-60, -6, 60, 6), color=RED, width=4)  # noqa: RUF005


def translucent_marker(page, rect):
    page.draw_line((rect.x0, rect.y0 + 8), (rect.x1, rect.y0 + 8), width=12, color=YELLOW, stroke_opacity=0.5)


def sticky_note(page, rect):
    page.add_text_annot(rect.tl, "Check this")


@pytest.mark.parametrize(
    "mark", [sticky_note, translucent, thick_frame, translucent_marker, pymupdf.Page.add_highlight_annot]
)
@pytest.mark.parametrize("words", ["Acme Pipes", "I . . . . . . . . l", "— _ —"])
def test_words_that_still_show_are_kept(mark, words):
    doc = pincite.load(covered(mark, words, line=LINE.replace("Acme Pipes", words)))
    assert not doc.report.pages[0].set_aside and "redacted" not in doc.to_text()


def scan_with_layer(paint):
    """A picture of a page, changed by `paint`, under the invisible text that the page had."""
    pdf, page, y = page_with_gap()
    page.text(72, y + 8, LINE)
    pixmap = pymupdf.open(stream=pdf.to_bytes())[0].get_pixmap(dpi=144)
    picture = Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples)
    left = 72 + width_of("The contract went to ")
    paint(
        ImageDraw.Draw(picture), [2 * edge for edge in (left, y - 2, left + width_of("Acme Pipes"), y + 11)]
    )
    layer = Pdf()
    layer.page().text(72, y + 8, LINE, state="3 Tr")
    scan = pymupdf.open(stream=layer.to_bytes())[0]
    scan.insert_image(
        scan.rect, pixmap=pymupdf.Pixmap(pymupdf.csRGB, *picture.size, picture.tobytes(), False)
    )
    return pincite.load(scan.parent.tobytes(), ocr="off").to_text()


@pytest.mark.parametrize("label", ["", "(b)(6)"])
def test_an_ocr_layer_loses_the_words_that_are_black_in_its_scan(label):
    def paint(draw, box):
        draw.rectangle(box, fill=(25, 25, 25))
        draw.text((box[0] + 50, box[1] + 4), label, fill="white", font_size=16)

    assert scan_with_layer(paint).strip() == LINE.replace("Acme Pipes", "[redacted]")


@pytest.mark.parametrize("edge", [1, 3], ids=["top", "bottom"])
def test_an_ocr_layer_may_lie_a_little_off_the_bar(edge):
    def paint(draw, box):
        draw.rectangle(box, fill="white")
        box[edge] += 12 if edge == 1 else -9
        draw.rectangle(box, fill="black")

    assert scan_with_layer(paint).strip() == LINE.replace("Acme Pipes", "[redacted]")


def test_an_ocr_layer_keeps_white_words_on_black():
    def paint(draw, box):
        draw.rectangle(box, fill="black")
        draw.text((box[0], box[1]), "Acme Pipes", fill="white", font_size=20)

    assert scan_with_layer(paint).strip() == LINE


def test_tilted_words_under_a_transparent_sheet_are_kept():
    pdf, page, y = page_with_gap(80)
    page.text(72, y + 8, LINE, angle=-5)
    pdf.resources = "/ExtGState<</clear <</ca 0.05>>>>"
    with page.between("q /clear gs", "Q"):
        page.box(60, y - 10, 400, y + 60, BLACK)
    assert LINE in pdf.load().to_text()


def test_words_lost_in_a_dark_background_are_not_called_redacted():
    pdf = Pdf()
    page = pdf.page()
    page.box(0, 0, 612, 792, (0.1, 0.15, 0.2))
    page.text(72, 200, "Annual report", color=WHITE)
    page.text(300, 760, "Page 11")
    assert pdf.load().to_text(keep_furniture=True) == "Annual report\n"


def test_a_covered_figure_is_not_judged_by_the_same_figure_above_it():
    pdf, page, y = page_with_gap(80)
    page.text(72, y + 12, "48,250")
    page.text(72, y + 24, "48,250")
    page.box(70, y + 15, 120, y + 27, BLACK)
    assert pdf.load().to_text().count("48,250") == 1

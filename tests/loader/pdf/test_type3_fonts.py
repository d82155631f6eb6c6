"""Bitmap fonts as TeX's drivers write them, at any scale."""

from pathlib import Path

import numpy
import pytest

import pincite
from tests.pdfs import PROSE, Pdf, outline, texts, wrap

LIGATURE_FI, EN_DASH = 0x0C, 0x7B


def add_font(pdf, unit, states_boxes=True, name=lambda code: f"a{code}"):
    """Its glyphs are outlines of boxes, 100 to the font's true size."""
    boxes = dict.fromkeys(range(33, 123), (50, 0, 69)) | dict.fromkeys(b"acemnorsuvwxz", (50, 0, 44))
    boxes |= {LIGATURE_FI: (56, 0, 69), EN_DASH: (50, 25, 29)}
    procedures = ""
    for code, (width, low, high) in boxes.items():
        start = f"{width} 0 5 {low} 45 {high} d1" if states_boxes else f"{width} 0 d0"
        procedures += f"/{name(code)} {pdf.add('<<>>', f'{start} 5 {low} 9 {high - low} re f')}"
    names = " ".join(f"{code} /{name(code)}" for code in boxes)
    widths = " ".join(str(boxes.get(code, (0,))[0]) for code in range(124))
    return pdf.add(
        f"<</Type/Font /Subtype/Type3 /FontMatrix[{unit:f} 0 0 {unit:f} 0 0] /FontBBox[0 0 1 1] /FirstChar 0"
        f"/LastChar 123 /Widths[{widths}] /Encoding<</Differences[{names}]>> /CharProcs<<{procedures}>>>>"
    )


def shown(text, y, size, unit):
    """Words are parted by offsets, and not by spaces."""
    stated = size / 100 / unit
    words = (word.replace("fi", chr(LIGATURE_FI)).replace("–", chr(EN_DASH)) for word in text.split())
    parts = f" {-330 * size / stated:f} ".join(f"<{word.encode().hex()}>" for word in words)
    return f"BT /T {stated:f} Tf 72 {792 - y} Td [{parts}] TJ ET"


@pytest.mark.parametrize("in_form", [False, True])
@pytest.mark.parametrize("unit", [1, 0.01, 0.001], ids=["stated as 0.1 pt", "as 10 pt", "as 100 pt"])
def test_text_reads_the_same_at_any_stated_size(unit, in_form):
    pdf, text = Pdf(), f"{PROSE[2]} All files from 1990–1995 fill a room."
    lines = [shown(line, 130 + 12 * n, 10, unit) for n, line in enumerate(wrap(text, 400))]
    content = "\n".join([shown("Filters", 100, 16, unit), *lines])
    resources = f"/Font<</T {add_font(pdf, unit)}>>"
    form = pdf.add(f"<</Subtype/Form /BBox[0 0 612 792] /Resources<<{resources}>>>>", content)
    page = pdf.page()
    page.raw("/F Do" if in_form else content)
    page.entries["Resources"] = f"<</XObject<</F {form}>>>>" if in_form else f"<<{resources}>>"
    doc = pdf.load(ocr="off", strict=True)
    assert (outline(doc), texts(doc, "paragraph")) == ([(1, "Filters")], [text])
    assert doc.elements[1].font_size == 10


@pytest.mark.parametrize("unit", [1, 0.001])
def test_a_page_whose_true_size_cannot_be_told_is_left_to_ocr(unit):
    pdf = Pdf()
    page = pdf.page()
    for n, line in enumerate(wrap(" ".join(PROSE[:3]), 400)):
        page.raw(shown(line, 130 + 12 * n, 10, unit))
    page.entries["Resources"] = f"<</Font<</T {add_font(pdf, unit, states_boxes=False)}>>>>"
    doc = pdf.load(ocr="off")
    assert (doc.report.pages[0].flags, doc.report.unread_pages, doc.elements) == (["garbled"], [1], [])


NAMINGS = {
    "in base 36": lambda code: "ABCD"[code // 36] + numpy.base_repr(code, 36),  # c is /CR, and r is /D6
    "of control characters": lambda code: {99: "CR", 116: "controlHT", 101: "space"}.get(code, f"g{code}x"),
}


@pytest.mark.parametrize("name", NAMINGS.values(), ids=NAMINGS)
def test_a_glyph_with_ink_is_no_space_whatever_its_name(name):
    pdf, text = Pdf(), f"Speech-enabled access to each cache. {PROSE[2]}"
    page = pdf.page()
    for n, line in enumerate(wrap(text, 400)):
        page.raw(shown(line, 130 + 12 * n, 10, 0.01))
    page.entries["Resources"] = f"<</Font<</T {add_font(pdf, 0.01, name=name)}>>>>"
    assert texts(pdf.load(ocr="off")) == [text]


def test_bitmap_bullets_and_daggers_of_latex_are_read():
    text = pincite.load(Path(__file__).with_name("text_symbols.pdf")).to_markdown()
    assert "- A gauge that has been checked† against the staff.\n- A boat that may lie‡ at the quay." in text

"""Boxes match the ink on the rendered page, however the page is turned or cropped."""

import pymupdf
import pytest

from pincite.loader.model.geometry import to_top_left, union
from tests.pdfs import PROSE, Pdf, only

ROWS = [["Station", "Pumps", "Flow"], ["Harbour", "4", "310"], ["Ridge", "3", "220"]]
FRAMES = {
    "whole page": {},
    "offset crop box": {"CropBox": "[30 55 690 680]"},
    "offset media box": {"MediaBox": "[-40 -25 700 720]", "CropBox": "[20 40 670 690]"},
}
# Turns the content of a square page so that it is upright once the page is rotated.
UPRIGHT = {0: "1 0 0 1 0 0", 90: "0 1 -1 0 700 0", 180: "-1 0 0 -1 700 700", 270: "0 -1 1 0 0 700"}
PARTS = {
    "heading": lambda page: page.heading(90, "Pumping stations", size=16, x=100),
    "paragraph": lambda page: page.prose(130, PROSE[0], x=100, width=400),
    "table": lambda page: page.table(200, ROWS, edges=(100, 220, 320, 420)),
    "image": lambda page: page.picture(100, 300, 340, 420, shade=60),
    "cell": lambda page: page.text(225, 230.5, "4"),
}


def build(parts, rotation, frame, upright):
    pdf = Pdf()
    page = pdf.page(700, 700)
    page.entries = {"Rotate": rotation} | FRAMES[frame]
    with page.between(f"q {UPRIGHT[rotation if upright else 0]} cm", "Q"):
        for part in parts:
            PARTS[part](page)
    return pdf


def ink(pdf):
    """The box around all that is not white on the rendered page, from its top left, and the page's size."""
    picture = pymupdf.open("pdf", pdf.to_bytes())[0].get_pixmap(colorspace="gray")
    samples, width = picture.samples, picture.width
    rows = [samples[y * width : (y + 1) * width] for y in range(picture.height)]
    inked = [y for y, row in enumerate(rows) if row.strip(b"\xff")]
    left = min(width - len(rows[y].lstrip(b"\xff")) for y in inked)
    right = max(len(rows[y].rstrip(b"\xff")) for y in inked)
    return (left, inked[0], right, inked[-1] + 1), (width, picture.height)


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("rotation", "upright"), [(0, True), *((r, upright) for r in (90, 180, 270) for upright in (True, False))]
)
def test_boxes_match_the_rendered_page(rotation, frame, upright):
    types = ["heading", "paragraph", "table", "image"]
    doc = build(types, rotation, frame, upright).load()
    assert [element.type for element in doc.elements] == types
    size = doc.pages[0].width, doc.pages[0].height
    for element in doc.elements:
        expected, rendered_size = ink(build([element.type], rotation, frame, upright))
        assert size == pytest.approx(rendered_size, abs=1)
        assert to_top_left(element.bbox, *size) == pytest.approx(expected, abs=6), element.type

    paragraph = only(doc, "paragraph")
    assert [location.bbox for location in paragraph.locations] == [paragraph.bbox]
    assert union(line.bbox for line in paragraph.lines) == pytest.approx(paragraph.bbox, abs=1)

    digit = pymupdf.Rect(ink(build(["cell"], rotation, frame, upright))[0])
    cells = [cell for row in only(doc, "table").rows for cell in row.cells]
    assert [cell.text for cell in cells if digit.intersects(to_top_left(cell.bbox, *size))] == ["4"]


def test_boxes_count_from_the_bottom_left():
    pdf = Pdf()
    pdf.page().prose(100, PROSE[0])
    left, bottom, _, top = only(pdf.load(), "paragraph").bbox
    assert (left, bottom, top) == pytest.approx((72, 792 - 128, 792 - 92), abs=4)


def test_text_outside_the_crop_box_is_left_out():
    pdf = Pdf()
    page = pdf.page()
    page.entries = {"CropBox": "[40 300 580 740]"}
    page.prose(120, PROSE[0])
    page.prose(600, PROSE[1])
    assert pdf.load().to_text().strip() == PROSE[0]

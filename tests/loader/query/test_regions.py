"""What lies in a box, or beside a label."""

import json

import pymupdf
import pytest

import pincite
from tests.commands import run
from tests.pdfs import Pdf


@pytest.fixture
def invoice(tmp_path):
    pdf = Pdf()
    page = pdf.page()
    page.text(72, 70, "Quote the invoice no when you pay the total below.")
    page.text(72, 100, "Invoice No: A-1042")
    page.text(300, 100, "Due date")
    page.text(420, 100, "4 May 2026")
    page.table(
        200, [["Item", "Count", "Price"], ["Valve", "2", "90"], ["Pump", "1", "400"]], (72, 200, 300, 400)
    )
    page.text(305, 300, "Total")
    page.text(305, 316, "$ 580.00")
    page.text(72, 316, "Thank you")
    (path := tmp_path / "invoice.pdf").write_bytes(pdf.to_bytes())
    return path


@pytest.mark.parametrize("rotation", [0, 90])
def test_regions_beside_a_label(invoice, rotation):
    pdf = pymupdf.open(invoice)
    pdf[0].set_rotation(rotation)
    doc = pincite.load(pdf.tobytes())
    assert doc.right_of("invoice no").text == "A-1042"
    assert doc.right_of("Invoice No", reach=220).text == "A-1042 Due date"
    assert doc.right_of("Due date").text == "4 May 2026"
    assert doc.below("Total").text == "$ 580.00"
    assert doc.left_of("4 May 2026").text == "Due date" and doc.above("Pump").text == "Valve"
    assert doc.right_of("Total").text == "" and len(doc.find("total")) == 2
    with pytest.raises(pincite.LabelNotFoundError):
        doc.below("Tot")


def test_a_box_gives_its_text_elements_and_part_of_a_table(invoice):
    region = pincite.load(invoice).region(1, (200, 792 - 254, 400, 792 - 236))
    assert region.text == "1 400" and [element.type for element in region.elements] == ["table"]
    assert region.tables[0].to_dicts() == [{"Count": "1", "Price": "400"}]


def test_the_region_command(invoice):
    assert run("region", invoice, "--right-of", "Invoice No").stdout == "A-1042\n"
    assert json.loads(run("region", invoice, "--box", "200,538,400,556", "--json").stdout)["text"] == "1 400"
    assert run("region", invoice, "--below", "Discount").exit_code == 1
    assert run("region", invoice).exit_code == 2

"""Document JSON, and the schema that is published for it."""

import copy
import json
from importlib.resources import files
from pathlib import Path
from typing import get_args

import pymupdf
import pytest
from jsonschema import Draft202012Validator

import pincite
from pincite.loader.model.elements import ElementType
from tests.commands import EXAMPLES
from tests.documents import Builder
from tests.forms import Form
from tests.pdfs import PROSE, Pdf

SCHEMA = json.loads((files("pincite.loader.export") / "document.schema.json").read_text("utf-8"))
RELEASED = Path(__file__).with_name("json_of_0.1.0")
SAMPLES = ["form", "paper", "report"]


def faults(values, schema=SCHEMA):
    return [
        f"{error.json_path}: {error.message}" for error in Draft202012Validator(schema).iter_errors(values)
    ]


def strict_faults(document, **options):
    """Here a key that the schema does not describe is a fault too."""
    strict = copy.deepcopy(SCHEMA)
    for part in (strict, *strict["$defs"].values()):
        if "properties" in part:
            part["additionalProperties"] = False
    return faults(json.loads(document.to_json(**options)), strict)


def test_the_schema_is_a_valid_one():
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_schema_describes_every_key_of_the_samples(name, tmp_path):
    assert strict_faults(pincite.load(EXAMPLES / f"{name}.pdf", images=tmp_path)) == []


@pytest.mark.parametrize("name", SAMPLES)
def test_json_of_the_first_release_is_still_valid(name):
    assert faults(json.loads((RELEASED / f"{name}.json").read_text("utf-8"))) == []


def test_the_schema_describes_every_type_of_element():
    built = Builder().heading("Mains").items(["1. Flush"]).table([["Item", "Cost"], ["", "90"]], "Costs")
    with_classes = {"heading", "list", "list item", "table", "chart", "caption", "footnote", "image"}
    for kind in sorted(set(get_args(ElementType)) - with_classes):
        built.paragraph(PROSE[0], type=kind)
    place = {"page": 1, "bbox": (0, 0, 9, 9)}
    built.elements += [pincite.Footnote(type="footnote", **place), pincite.Image(type="image", **place)]
    assert strict_faults(built.document()) == []


@pytest.mark.parametrize("hidden_text", [False, True])
def test_the_schema_describes_passwords_links_annotations_and_hidden_text(hidden_text):
    form = Form()
    form.entry(100, "PIN:", "pin", "4711", "/FT/Tx /Ff 8192")
    form.page.text(72, 200, "Unpainted", state="3 Tr")
    form.fields.append(form.pdf.add("<</T(batch) /FT/Tx /V(B7)>>"))
    pdf = pymupdf.open(stream=form.to_bytes())
    pdf[0].add_text_annot((20, 20), "Check the numbers")
    pdf[0].insert_link({"kind": pymupdf.LINK_GOTO, "from": pymupdf.Rect(72, 90, 99, 104), "page": 0})
    pdf.set_toc([[1, "Start", 1], [2, "Nowhere", -1]])
    document = pincite.load(pdf.tobytes())
    assert document.links and document.annotations and document.report.pages[0].set_aside
    assert strict_faults(document, hidden_text=hidden_text) == []


def test_the_schema_refuses_an_element_that_lacks_the_keys_of_its_type():
    values = Builder().heading("Mains").document().to_dict()
    del values["kids"][0]["heading level"]
    assert faults(values) == ["$.kids[0]: 'heading level' is a required property"]


def test_json_has_a_table_for_each_page_linked_in_order():
    document = pincite.load(EXAMPLES / "report.pdf")
    table = max(document.tables, key=lambda table: len(table.rows))
    kids = json.loads(document.to_json())["kids"]
    first = next(kid for kid in kids if kid["id"] == table.id)
    second = next(kid for kid in kids if kid["id"] == first["next table id"])
    assert second["previous table id"] == first["id"] and second["page number"] == first["page number"] + 1
    assert first["number of rows"] + second["number of rows"] == len(table.rows)
    cell = second["rows"][0]["cells"][0]
    assert (cell["row number"], cell["column number"], cell["is_header"]) == (1, 1, False)
    assert cell["kids"][0]["content"] == table.grid()[first["number of rows"]][0]
    assert len({kid["id"] for kid in kids}) == len(kids)


def test_json_nests_sublists():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0])
    for row, (x, text) in enumerate(
        [(72, "1. Screens"), (92, "• coarse"), (92, "• fine"), (72, "2. Basins")]
    ):
        page.text(x, y + 13 * row, text)
    paragraph, steps = pdf.load().to_dict()["kids"]
    assert (paragraph["font size"], paragraph["text color"]) == (10, "[0.0, 0.0, 0.0]")
    assert (steps["numbering style"], steps["number of list items"]) == ("arabic numbers", 2)
    (nested,) = steps["list items"][0]["kids"]
    assert nested["numbering style"] == "unordered"
    assert [item["content"] for item in nested["list items"]] == ["• coarse", "• fine"]

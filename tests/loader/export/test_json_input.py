"""`Document.from_json`."""

import dataclasses
import json
import pickle
import re
from array import array

import pytest

import pincite
from pincite import Document
from tests.commands import EXAMPLES
from tests.documents import Builder
from tests.forms import Form
from tests.loader.export.test_json import RELEASED, SAMPLES
from tests.pdfs import PROSE, Pdf


def attributes(value):
    """Every attribute that there is, at any depth, with numbers as JSON rounds them."""
    if dataclasses.is_dataclass(value):
        compared = [field.name for field in dataclasses.fields(value) if field.compare]
        return type(value), {name: attributes(getattr(value, name)) for name in compared}
    if isinstance(value, dict):
        return {key: attributes(item) for key, item in value.items()}
    if isinstance(value, list | tuple | array):
        return type(value), [attributes(item) for item in value]
    return round(value, 2) if isinstance(value, float) else value


def assert_comes_back_whole(document):
    text = document.to_json(hidden_text=True)
    restored = pickle.loads(pickle.dumps(Document.from_json(text)))
    assert attributes(restored) == attributes(document)
    assert restored.to_json(hidden_text=True) == text
    assert restored.to_markdown(page_markers=True) == document.to_markdown(page_markers=True)
    assert pincite.chunk(restored, max_tokens=64) == pincite.chunk(document, max_tokens=64)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_attribute_of_the_samples_comes_back(name, tmp_path):
    assert_comes_back_whole(pincite.load(EXAMPLES / f"{name}.pdf", images=tmp_path))


def test_run_in_headings_passwords_and_hidden_text_come_back():
    form = Form()
    form.entry(100, "PIN:", "pin", "4711", "/FT/Tx /Ff 8192")
    form.page.text(72, 200, "Unpainted", state="3 Tr")
    form.page.prose(form.page.heading(300, "Screens"), PROSE[0])
    document = pincite.load(form.to_bytes())
    next(element for element in document.elements if element.type == "heading").run_in = True
    assert_comes_back_whole(document)
    assert "4711" not in document.to_json() and "Unpainted" not in document.to_json()


def test_a_list_of_any_depth_comes_back():
    document = Builder().items(["Valve"] * 300).document()
    for depth, item in enumerate(document.elements[0].items):
        item.depth = depth
    (restored,) = Document.from_json(document.to_json()).elements
    assert [item.depth for item in restored.items] == list(range(300))


@pytest.mark.parametrize("value", [None, 10**9, -1])
@pytest.mark.parametrize("key", ["number of columns", "column number", "column span", "heading level"])
def test_an_impossible_number_is_refused(key, value):
    text = Builder().heading("Pumps").table([["Pump", "Hours"], ["P1", "4"]]).document().to_json()
    with pytest.raises(pincite.DocumentJsonError, match="not a document's JSON"):
        Document.from_json(re.sub(rf'(?<="{key}": )\d+', json.dumps(value), text))


def test_regions_and_citations_need_no_pdf():
    pdf = Pdf()
    pdf.page().prose(90, "Meter: 4471", PROSE[0])
    document = pincite.load(pdf.to_bytes())
    restored = Document.from_json(document.to_dict())
    assert restored.right_of("Meter").text == "4471"
    assert restored.cite("two reservoirs above").text == "two reservoirs above"


@pytest.mark.parametrize("name", SAMPLES)
def test_json_of_the_first_release_gives_the_text_of_that_release(name):
    restored = Document.from_json((RELEASED / f"{name}.json").read_bytes())
    released = (RELEASED / f"{name}.txt").read_text("utf-8")
    assert restored.to_text(keep_furniture=True) == released
    assert all(chunk.locations for chunk in pincite.chunk(restored))


def test_json_of_the_first_release_cites_whole_paragraphs_and_has_no_regions():
    restored = Document.from_json((RELEASED / "report.json").read_bytes())
    paragraph = next(element for element in restored.elements if "Acoustic loggers" in element.text)
    assert restored.cite("Acoustic loggers").locations == paragraph.locations
    assert "   - Telephone hospitals" in restored.section("2.2").to_markdown()
    assert restored.tables[0].caption.startswith("Table 1") and len(restored.tables[0].rows) == 34
    with pytest.raises(pincite.DocumentJsonError, match="load the PDF again"):
        restored.find("Leakage")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda values: "%PDF-1.7", "not a document's JSON: Expecting value"),
        (lambda values: "[]", "not a document's JSON"),
        (lambda values: {"id": 1}, "lacks the key 'file name'"),
        (lambda values: values | {"schema version": 9}, "form.pdf: the JSON has schema version 9; upgrade"),
        (lambda values: values | {"pages": [{"number": "x"}]}, "form.pdf: not a document's JSON: .*number"),
        (
            lambda values: values | {"printed": [{"page": 1, "spans": [["a", None, 0, 1, 1, 0]]}]},
            "valid number",
        ),
    ],
)
def test_other_json_is_refused_in_one_line(change, cause):
    values = json.loads((RELEASED / "form.json").read_bytes())
    with pytest.raises(pincite.DocumentJsonError, match=cause) as raised:
        Document.from_json(change(values))
    assert "\n" not in str(raised.value)

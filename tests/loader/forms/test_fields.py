from itertools import product

import pymupdf
import pytest

import pincite
from pincite.loader.forms.field_text import with_field_values
from pincite.loader.forms.fields import Widget
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent, Span, Style
from tests.commands import EXAMPLES
from tests.forms import Form
from tests.work import calls_made

DATASETS = (
    '<xfa:datasets xmlns:xfa="http://www.xfa.org/schema/xfa-data/1.0/"><xfa:data>'
    "<permit><site>Foundry Street</site><tree>Lime</tree><tree>Maple</tree></permit>"
    "</xfa:data></xfa:datasets>"
)


def load(form):
    return pincite.load(form.to_bytes())


def test_every_kind_of_field_has_its_label_value_options_and_place():
    form = Form()
    form.entry(100, "Site:", "f1", "Foundry Street")
    form.entry(130, "Count:", "f2", "14", "/FT/Tx /TU(Number of trees)")
    form.entry(160, "Species:", "f3", "m", "/FT/Ch /Ff 131072 /Opt[[(l)(Lime)] [(m)(Maple)]]")
    form.page.text(72, 190, "Days:")
    form.widget((220, 179, 460, 194), "/T(f4) /FT/Ch /Ff 2097152 /Opt[(Mon)(Tue)(Wed)] /V[(Mon)(Wed)]")
    form.button(72, 220, "Cables located", "Yes", True, "/T(f5) /FT/Btn /V/Yes")
    form.button(72, 240, "Lines overhead", "Yes", False, "/T(f6) /FT/Btn")
    form.page.text(72, 270, "Ground:")
    group = form.pdf.add("<</T(f7) /FT/Btn /Ff 32768 /V/Planter>>")
    kids = [
        form.button(x, 270, name, name, name == "Planter", f"/Parent {group}", is_field=False)
        for x, name in ((220, "Verge"), (320, "Planter"))
    ]
    form.pdf.file.xref_set_key(int(group.split()[0]), "Kids", f"[{' '.join(kids)}]")
    form.page.text(72, 300, "Signed:")
    form.widget((220, 289, 460, 304), "/T(f8) /FT/Sig /V<</Name(Parks Department)>>")
    form.fields += [group, form.pdf.add("<</T(batch) /FT/Tx /V(B7)>>")]
    doc = load(form)
    assert [(f.name, f.label, f.type, f.value, f.options) for f in doc.fields] == [
        ("f1", "Site", "text", "Foundry Street", ()),
        ("f2", "Number of trees", "text", "14", ()),
        ("f3", "Species", "choice", "Maple", ("Lime", "Maple")),
        ("f4", "Days", "choice", ["Mon", "Wed"], ("Mon", "Tue", "Wed")),
        ("f5", "Cables located", "checkbox", True, ()),
        ("f6", "Lines overhead", "checkbox", False, ()),
        ("f7", "Ground", "radio", "Planter", ("Verge", "Planter")),
        ("f8", "Signed", "signature", "Parks Department", ()),
        ("batch", "batch", "text", "B7", ()),
    ]
    assert (doc.fields[0].page, doc.fields[0].bbox) == (1, (220, 688, 460, 703))
    text = doc.to_text()
    for line in ("Site: Foundry Street", "Species: Maple", "[x] Cables located", "[ ] Lines overhead"):
        assert text.count(line) == 1
    assert "[ ] Verge [x] Planter" in text
    assert doc.to_dict()["fields"][0]["value"] == "Foundry Street"


def test_each_value_of_the_sample_form_appears_once_beside_its_label():
    doc = pincite.load(EXAMPLES / "form.pdf")
    entries = [field for field in doc.fields if field.type in ("text", "choice")]
    assert len(entries) == 8
    for field in entries:
        assert doc.to_text().count(field.value) == 1
        assert f"{field.label}: {field.value}" in doc.to_markdown()


def test_labels_above_fields_side_by_side_keep_their_own_values():
    form = Form()
    for x, label, value in ((72, "Street", "Mill Lane"), (300, "Town", "Alderbrook")):
        form.page.text(x, 100, label)
        form.widget((x, 104, x + 200, 120), f"/T(f{x}) /FT/Tx /V({value})")
    doc = load(form)
    assert [field.label for field in doc.fields] == ["Street", "Town"]
    assert "Street Mill Lane" in doc.to_text() and "Town Alderbrook" in doc.to_text()


def test_a_value_replaces_the_underscores_that_it_is_written_on():
    form = Form()
    form.page.text(72, 100, f"Site: {'_' * 30} Ward: {'_' * 10}")
    form.widget((97, 89, 262, 103), "/T(site) /FT/Tx /V(Mill Lane)")
    assert load(form).to_text() == f"Site: Mill Lane Ward: {'_' * 10}\n"


def test_a_value_too_long_for_its_box_is_whole_and_secrets_stay_out_of_the_text():
    form = Form()
    plan = "Forty litres a tree each week from May to September, and twice that in a drought"
    form.entry(100, "Plan:", "plan", plan)
    form.entry(130, "PIN:", "pin", "4711", "/FT/Tx /Ff 8192")
    doc = load(form)
    assert plan in doc.to_text() and "4711" not in doc.to_text()


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_field_on_a_rotated_page_has_its_box_as_displayed(rotation):
    form = Form()
    form.entry(100, "Site:", "site", "Foundry Street")
    form.page.entries["Rotate"] = rotation
    doc = load(form)
    with pymupdf.open(stream=form.to_bytes()) as pdf:
        shown = pymupdf.Rect(220, 89, 460, 104) * pdf[0].rotation_matrix
    assert pincite.to_top_left(doc.fields[0].bbox, doc.pages[0].width, doc.pages[0].height) == tuple(shown)
    assert doc.fields[0].label == "Site" and doc.to_text() == "Site: Foundry Street\n"


def test_xfa_data_fills_a_blank_field():
    form = Form()
    form.entry(100, "Site:", "site[0]", "")
    form.packets(datasets=DATASETS)
    doc = load(form)
    assert [field.value for field in doc.fields] == ["Foundry Street", "Lime", "Maple"]
    assert doc.to_text() == "Site: Foundry Street\n"


def test_a_dynamic_xfa_form_gives_its_values_under_their_captions():
    form = Form()
    form.page.text(72, 100, "Please wait.")
    caption = "<caption><value><text>Planting site</text></value></caption>"
    form.packets(template=f'<template><field name="site">{caption}</field></template>', datasets=DATASETS)
    doc = load(form)
    assert [(field.name, field.label) for field in doc.fields[:2]] == [
        ("permit[0].site[0]", "Planting site"),
        ("permit[0].tree[0]", "tree"),
    ]
    assert "Planting site: Foundry Street" in doc.to_text()


def labelled_fields(rows, columns):
    """The content and widgets of a page of filled fields, each on a blank after its label."""
    spans, widgets = [], []
    for number, (y, x) in enumerate(product(range(0, 14 * rows, 14), range(0, 180 * columns, 180))):
        spans += [Span(f"Meter {number}:", x, y, x + 50, y + 10, Style("helv", 9))]
        spans += [Span("_" * 18, x + 55, y, x + 145, y + 10, Style("helv", 9))]
        field = pincite.Field(f"m{number}", "", "text", f"{number} litres")
        widgets.append(Widget(field, Rect(x + 55, y - 1, x + 145, y + 11)))
    return PageContent(1, 180 * columns, 14 * rows, spans), widgets


def test_each_of_many_fields_costs_the_same_and_finds_its_label():
    few, many = labelled_fields(10, 10), labelled_fields(30, 30)
    assert calls_made(with_field_values, *many) < 11 * calls_made(with_field_values, *few)
    _, widgets = with_field_values(*many)
    assert [widget.caption for widget in widgets] == [f"Meter {number}" for number in range(900)]

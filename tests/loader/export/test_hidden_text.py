"""Words that a reader cannot see, and passwords, leave Pincite only on request."""

import json
from typing import get_args

import pytest

import pincite
from pincite.loader.model.report import PageReport, Reason, SetAside
from tests.commands import run
from tests.forms import Form

HIDDEN, PASSWORD = "Kingfisher", "4711-sesame"


@pytest.fixture
def path(tmp_path):
    form = Form()
    form.entry(100, "Site:", "site", "Mill Lane")
    form.entry(130, "PIN:", "pin", PASSWORD, "/FT/Tx /Ff 8192")
    form.page.text(72, 200, HIDDEN)
    form.page.box(68, 188, 200, 205, (0, 0, 0))
    (path := tmp_path / "form.pdf").write_bytes(form.to_bytes())
    return path


@pytest.mark.parametrize(
    ("command", "on_request"),
    [
        ("parse --format json", [HIDDEN, PASSWORD]),
        ("parse --format pages", []),
        ("parse --format html", []),
        ("inspect", [HIDDEN]),
        ("inspect --json", [HIDDEN]),
        ("forms", [PASSWORD]),
        ("forms --list", [PASSWORD]),
    ],
)
def test_a_command_prints_them_only_on_request(path, command, on_request):
    result = run(*command.split(), path)
    assert result.exit_code == 0 and HIDDEN not in result.output and PASSWORD not in result.output
    asked = run(*command.split(), path, "--hidden-text").stdout
    assert [secret for secret in (HIDDEN, PASSWORD) if secret in asked] == on_request


def test_the_library_gives_reasons_and_counts_and_the_words_on_request(path):
    doc = pincite.load(path)
    shown = repr([doc.report, doc.fields, doc.to_dict(), pincite.inspect(doc), pincite.read_forms(path).rows])
    assert HIDDEN not in shown and PASSWORD not in shown
    (page,) = json.loads(doc.to_json())["report"]["pages"]
    (part,) = page["set_aside"]
    assert page["characters"]["set_aside"] == {part["reason"]: len(HIDDEN)}
    assert doc.report.pages[0].set_aside[0].text == HIDDEN
    assert (doc.fields[1].label, doc.fields[1].hidden_value) == ("pin", PASSWORD)
    assert doc.to_dict()["fields"][1]["is_password"]
    assert pincite.read_forms(path, hidden_text=True).rows[0]["pin"] == PASSWORD


@pytest.mark.parametrize(("flags", "top"), [(2, 120), (32, 120), (4, -500)])
def test_a_field_that_no_page_shows_gives_its_value_only_on_request(tmp_path, flags, top):
    form = Form()
    form.entry(100, "Site:", "site", "Mill Lane")
    for name, value in (("site", "Mill Lane"), ("rating", HIDDEN)):
        form.widget((220, top, 460, top + 15), f"/T({name}) /V({value}) /FT/Tx /F {flags}")
    (path := tmp_path / "form.pdf").write_bytes(form.to_bytes())
    doc = pincite.load(path)
    assert [(one.value, one.is_hidden) for one in doc.fields] == [("Mill Lane", False), (None, True)]
    assert HIDDEN not in repr([doc.fields, doc.to_json(), doc.by_page(), run("forms", path).output])
    assert pincite.Document.from_json(doc.to_json(hidden_text=True)).fields == doc.fields
    assert pincite.read_forms(path, hidden_text=True).rows[0]["rating"] == HIDDEN


def test_only_text_that_was_surely_visible_keeps_its_words():
    report = PageReport(1, noted=[SetAside(HIDDEN, reason) for reason in get_args(Reason)])
    with_words = {part["reason"] for part in report.to_dict()["set_aside"] if part["text"]}
    assert with_words == {"repeated header", "ruby", "blank of a filled field"}


@pytest.mark.parametrize("field", ['<field name="pin">', '<field name="box"><bind ref="$.permit.pin"/>'])
def test_a_password_in_a_dynamic_xfa_form_stays_out(field):
    form = Form()
    form.page.text(72, 100, "Please wait.")
    form.packets(
        template=f"<template>{field}<ui><passwordEdit/></ui></field></template>",
        datasets=f"<datasets><data><permit><site>Quay</site><pin>{PASSWORD}</pin></permit></data></datasets>",
    )
    doc = pincite.load(form.to_bytes())
    assert "site: Quay" in doc.to_text() and PASSWORD not in doc.to_text() + doc.to_json()
    assert PASSWORD in doc.to_json(hidden_text=True)

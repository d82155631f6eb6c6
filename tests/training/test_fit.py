import json

import click
import numpy as np
import pytest

from pincite.loader.layout.document.roles import decide_roles
from pincite.loader.layout.forest import Forest
from tests.pdfs import PROSE, Pdf
from training import fit
from training.examples import Example, break_examples, read_pages, read_sample, role_examples


def test_the_loader_evaluates_a_fitted_model_as_lightgbm_does(tmp_path):
    rows = np.random.default_rng(0).integers(-20, 20, (2000, 3)) / 4
    named = [dict(zip("abc", row, strict=True)) for row in rows.tolist()]
    examples = fit.Examples(names=list("abc"))
    for index, row in enumerate(named):
        examples.add([Example("break", row, row["a"] * row["b"] > row["c"], "")], tmp_path / f"{index}.pdf")
    booster = fit.fit("break", examples, seed=0)
    forest = Forest(json.loads(fit.model_text(booster, examples.names)))
    expected = booster.predict(rows, raw_score=True)
    assert [forest.log_odds(row) for row in named] == pytest.approx(expected, abs=0.02)


def test_a_running_header_does_not_take_the_label_of_the_heading_that_it_repeats(tmp_path):
    pdf = Pdf()
    page = pdf.page()
    page.text(72, 45, "Treatment", size=8)
    page.prose(page.heading(80, "Treatment"), *PROSE[:2], gap=-5)
    labelled = [
        ("furniture", "Treatment"),
        ("heading", "Treatment"),
        *(("paragraph", text) for text in PROSE[:2]),
    ]
    (tmp_path / "a.pdf").write_bytes(pdf.to_bytes())
    (tmp_path / "a.json").write_text(json.dumps({"blocks": [{"role": r, "text": t} for r, t in labelled]}))
    sample = read_sample(tmp_path / "a.pdf")
    said_yes = [
        (example.model, example.features["size"]) for example in role_examples(sample) if example.answer
    ]
    assert said_yes == [("heading", 1.4)]
    after_breaks = [example.text.split(" / ")[1] for example in break_examples(sample) if example.answer]
    assert PROSE[1].startswith(after_breaks[-1])
    assert all(text.startswith(("Treatment", PROSE[0][:20])) for text in after_breaks[:-1])


def test_a_forest_that_tests_no_feature_gives_its_one_answer():
    assert Forest([500, 250]).log_odds({}) == 0.75


def test_a_listed_feature_that_the_model_lacks_is_an_error(tmp_path):
    with pytest.raises(click.ClickException, match="'same style'"):
        fit.Examples().add([Example("join", {"starts small": 1}, True, "")], tmp_path / "a.pdf")


def test_a_block_keeps_the_doubt_about_its_role(tmp_path):
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.heading(80, "Treatment"), *PROSE[:2])
    (tmp_path / "a.pdf").write_bytes(pdf.to_bytes())
    pages = read_pages(tmp_path / "a.pdf")
    decide_roles(pages, [])
    assert pages[0][0].type == "heading"
    assert 0 < pages[0][0].doubt < 0.1

"""`note.pdf` is `note.typ` by Typst, which tags it, and takes superscripts from the font's own glyphs."""

from pathlib import Path

import pytest

import pincite


@pytest.fixture(scope="module")
def doc():
    return pincite.load(Path(__file__).with_name("note.pdf"))


def test_a_superscript_does_not_fuse_with_its_base(doc):
    assert "over 10³ days, 11 of them dry" in doc.to_text()


def test_a_footnote_is_tied_to_its_marker(doc):
    assert "as the tables show.[^1] The" in doc.to_markdown() and "[^1]: They are" in doc.to_markdown()


def test_formulas_stay_in_their_sentence_and_an_integral_keeps_both_limits(doc):
    assert "The level $h_{t}$ was" in doc.to_markdown() and r"$$\int_{a}^{b}f(x)" in doc.to_markdown()

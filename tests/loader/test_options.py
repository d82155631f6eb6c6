"""Every way in takes the same load options."""

from dataclasses import fields
from pathlib import Path

import pytest

import pincite
from pincite.langchain import PinciteLoader
from pincite.loader.model.options import Options
from tests.commands import EXAMPLES

PAPER = EXAMPLES / "paper.pdf"
WAYS_IN = {
    "load": lambda **options: pincite.load(PAPER, **options),
    "load_many": lambda **options: list(pincite.load_many([PAPER], **options)),
    "convert_many": lambda **options: list(pincite.convert_many([PAPER], lambda doc: doc.pages, **options)),
    "read_forms": lambda **options: pincite.read_forms(PAPER, **options),
    "PinciteLoader": lambda **options: PinciteLoader(PAPER, mode="page", **options).load(),
}


def test_every_option_has_a_default():
    internal = {"refuses_scans"}
    assert {field.name for field in fields(Options)} - internal == set(pincite.LoadOptions.__annotations__)


@pytest.mark.parametrize("way_in", WAYS_IN.values(), ids=WAYS_IN)
def test_none_is_the_default_and_wrong_options_are_refused(way_in):
    assert way_in(**dict.fromkeys(pincite.LoadOptions.__annotations__)) == way_in()
    with pytest.raises(TypeError, match="'pagez' is not an option"):
        way_in(pagez=None)
    with pytest.raises(ValueError, match="pages must"):
        way_in(pages="one")


def test_pages_from_a_generator_hold_for_every_file():
    results = pincite.load_many([PAPER] * 3, pages=(number for number in [1]))
    assert [len(document.pages) for _, document in results] == [1, 1, 1]


@pytest.mark.parametrize("spelling", [str, Path])
def test_load_many_takes_a_folder(spelling):
    results = list(pincite.load_many(spelling(EXAMPLES), workers=1, pages=1))
    assert [path.name for path, _ in results] == ["form.pdf", "paper.pdf", "report.pdf"]
    assert all(document.elements for _, document in results)


def test_a_source_of_the_wrong_kind_is_told_what_is_wanted():
    with pytest.raises(TypeError, match="a path, bytes or a binary file, not list"):
        pincite.load([PAPER])
    with PAPER.open() as text, pytest.raises(TypeError, match='open it with "rb"'):
        pincite.load(text)

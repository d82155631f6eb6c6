"""The example scripts, run as a user would, in a folder of their own."""

import runpy
import sqlite3
import sys
from contextlib import closing

import pymupdf
import pytest

import pincite
from tests.commands import EXAMPLES
from tests.servers import colours


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("examples")


@pytest.fixture
def run(folder, monkeypatch, capsys):
    def run(name):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_index_folder(run):
    assert "report.pdf: " in run("index_folder")
    assert "3 unchanged. Chunks embedded: 0." in run("index_folder")


def test_search_with_highlights(run, folder):
    assert run("search_with_highlights").startswith("hits/1.png: report.pdf")
    assert colours((folder / "hits/1.png").read_bytes())[2].any()
    assert "a rise in flow" in " ".join(note.text for note in pincite.load(folder / "hits/1.pdf").annotations)


def test_rag_with_citations(run, folder):
    answer, citation, sentence = run("rag_with_citations").splitlines()
    assert "5.2 hours, against a target of six.” [1]" in answer and answer.endswith("THESE WORDS]")
    assert sentence.strip(" •") in answer
    assert citation.startswith("[1] report.pdf, page 1")
    assert colours((folder / citation.split()[-1]).read_bytes())[2].any()


def test_extract_with_boxes(run):
    street, cost, finished = run("extract_with_boxes").splitlines()
    assert "'Viaduct Road' at Location(page=4" in street and "'1,134,000' at Location(page=4" in cost
    assert finished == "finished = 2026-02-03: not found"


def test_own_embedder_and_store(run):
    ours, theirs = (line.partition(": ")[2] for line in run("own_embedder_and_store").splitlines())
    assert ours == theirs and ours.startswith("2.2 Sensors Location(page=1")


def test_two_customers(run, folder):
    *_, refused, acme, globex, erased = run("two_customers").splitlines()
    assert refused == "refused: globex/notes.pdf: not a PDF"
    assert acme.startswith("acme: acme/report.pdf, page") and globex == "globex: nothing on that"
    assert colours((folder / "acme.png").read_bytes())[2].any()
    assert erased == "erased: acme/report.pdf"


def test_forms_to_database(run, folder):
    assert run("forms_to_database") == run("forms_to_database")
    with closing(sqlite3.connect(folder / "forms.db")) as database:
        (row,) = database.execute("SELECT * FROM forms")
    assert pincite.load(EXAMPLES / "form.pdf").fields[0].value in row


def test_element_map(run, folder):
    assert "heading    1 Introduction" in run("element_map")
    assert "2 heading 1" in pymupdf.open(folder / "paper-map.pdf")[0].get_text()


@pytest.mark.parametrize("name", ["with_llamaindex", "with_haystack"])
def test_other_frameworks(run, name, monkeypatch):
    monkeypatch.setenv("HAYSTACK_TELEMETRY_ENABLED", "False")
    assert "text='burst mains fell from 212 to 164'" in run(name).lower()

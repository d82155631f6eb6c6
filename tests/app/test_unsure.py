"""A page that the loader doubts says so wherever its text is passed on."""

import sys
from dataclasses import replace

import pytest

import pincite
from pincite.agents.tools import Tools
from pincite.loader.pipeline import page
from tests.commands import run
from tests.pdfs import PROSE, Pdf

DOUBT = "its order is unclear"


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A file whose second page is unsure."""
    analyse = page.analyse_page

    def doubting(content, **options):
        return replace(analyse(content, **options), unsure=DOUBT if content.number == 2 else "")

    monkeypatch.setattr(page, "analyse_page", doubting)
    monkeypatch.setattr(sys, "frozen", True, raising=False)  # or a new Python would read the file unpatched
    pdf = Pdf()
    for title, text in zip(("Sources", "Treatment"), PROSE, strict=False):
        sheet = pdf.page()
        sheet.prose(sheet.heading(70, title, size=16), text, PROSE[2], PROSE[2])
    (path := tmp_path / "works.pdf").write_bytes(pdf.to_bytes())
    return path


def test_it_is_in_the_report_and_fails_strict_mode(path):
    doc = pincite.load(path, workers=1)
    assert [report.flags for report in doc.report.pages] == [[], ["unsure"]]
    assert pincite.Document.from_json(doc.to_json()).report.problems == [f"page 2 unsure: {DOUBT}"]
    with pytest.raises(pincite.UnreadPageError, match=f"page 2 unsure: {DOUBT}"):
        pincite.load(path, workers=1, strict=True)


def test_hits_and_assistants_are_told(path, tmp_path):
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        index.sync(path, workers=1)
        assert index.search("silt")[0].to_dict()["unsure"] == DOUBT
        tools = Tools(index)
        assert f"unsure: {DOUBT}]" in tools.search("silt")
        assert f"[page 2, unsure: {DOUBT}]" in tools.read("works.pdf")
        assert "unsure" not in tools.read("works.pdf", pages=1)
    assert f"[unsure: {DOUBT}]" in run("search", "silt", "--index", tmp_path / "index").stdout

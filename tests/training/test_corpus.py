"""The corpus's truth agrees with what its PDFs print."""

import json
import shutil
from dataclasses import replace

import pymupdf
import pytest
from typst import compile as compile_typst

from training.corpus.bookmarks import read_bookmarks
from training.corpus.generated.build import ENGINES, build_generated
from training.corpus.generated.engines import typst
from training.corpus.generated.kinds import KINDS, compose
from training.corpus.generated.model import Font, Run, Text, blocks_of
from training.corpus.generated.numbering import Numbering
from training.corpus.generated.proof import printed_blocks
from training.corpus.generated.prose import Library
from training.corpus.overlap import ScoredFiles
from training.corpus.tags import read_tags
from training.corpus.truth import Block, letters

GUIDE = """<h2>1.1. Partitioning the Disk</h2><h3>Appendix B. Kernels &amp; Modules</h3><h3>Booting</h3>
<p>The installer asks for a "host_name" before it sets up the network. Up to 50% of a <b>disk</b> may stay
free, at $0 {a month}. Every mirror holds the same #packages as the others do.</p>
<pre>ls -l \\\n  ~/x^2</pre>"""
LIBRARIES = [Library.from_html("en", [GUIDE])]
PROGRAMS = {"chromium": "chromium", "latex": "pdflatex", "libreoffice": "soffice", "reportlab": "fc-match"}
FONT = Font("Liberation Sans", 10)


def pdf_of(*pages):
    pdf = pymupdf.open()
    for text in pages:
        pdf.new_page().insert_textbox((72, 72, 520, 770), text)
    return pdf


def test_a_library_holds_whole_sentences_and_unnumbered_titles():
    assert sorted(LIBRARIES[0].titles) == ["Booting", "Kernels & Modules", "Partitioning the Disk"]
    assert "Up to 50% of a disk may stay free, at $0 {a month}." in LIBRARIES[0].sentences


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_always_gives_the_same_document(kind):
    assert compose("1", LIBRARIES, kind) == compose("1", LIBRARIES, kind) != compose("2", LIBRARIES, kind)


@pytest.mark.parametrize("source", ENGINES)
def test_every_heading_is_printed_on_the_page_that_the_truth_names(source, tmp_path):
    if source in PROGRAMS and not shutil.which(PROGRAMS[source]):
        pytest.skip(f"needs {PROGRAMS[source]}")
    build_generated(tmp_path, source, LIBRARIES, seed=0, share=4 / ENGINES[source].documents)
    checked = 0
    for path in (tmp_path / source).glob("*.pdf"):
        pdf, truth = pymupdf.open(path), json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
        assert not pdf.get_toc() and not read_tags(pdf)
        for block in truth["blocks"]:
            if block["role"] == "heading":
                assert letters(block["text"]) in letters(pdf[block["page"] - 1].get_text())
                checked += 1
    assert checked >= 10


def test_a_document_that_lost_text_is_dropped():
    document = compose("1", LIBRARIES, "report")
    cut = replace(document, parts=[replace(part, body=part.body[:2]) for part in document.parts])
    whole_pdf, cut_pdf = (pymupdf.open(stream=data) for data in typst.render([document, cut]))
    assert printed_blocks(document, whole_pdf, last_page=8)
    assert printed_blocks(document, cut_pdf, last_page=8) == []


def test_a_chapter_label_joins_its_title_and_a_run_in_heading_leaves_its_paragraph():
    nodes = [
        Text("heading", [Run("Chapter 2", FONT)], level=1),
        Text("heading", [Run("Leases", FONT)], level=1, continues=True),
        Text(
            "paragraph",
            [Run("Term.", FONT), Run(" A year.", FONT)],
            level=2,
            marker=Run("2.1", FONT),
            run_in=True,
        ),
    ]
    assert blocks_of(nodes) == [
        Block("heading", "Chapter 2 Leases", 1),
        Block("heading", "2.1 Term.", 2, run_in=True),
        Block("paragraph", "A year."),
    ]


def test_numbers_restart_under_a_new_parent_unless_they_run_on():
    numbering = Numbering(("PART {I}", "Item {running}.", "({a})", "{path}"), words=None)
    numbers = [numbering.next(level) for level in (1, 2, 3, 3, 1, 2, 3, 4)]
    assert numbers == ["PART I", "Item 1.", "(a)", "(b)", "PART II", "Item 2.", "(a)", "2.1.1.1"]


def test_bookmarks_count_only_where_their_titles_are_printed():
    titles = ["Scope", "Terms", "Fees", "Notices", "Law"]
    pdf = pdf_of("\n".join(titles), "Annex")
    pdf.set_toc([[1, title, 1] for title in titles] + [[2, "_Toc1234", 2]])
    assert read_bookmarks(pdf) == [Block("heading", title, 1, page=1) for title in titles]
    pdf.set_toc([[1, title, 2] for title in titles])
    assert read_bookmarks(pdf) == []


def test_tags_give_roles_and_a_nested_item_is_a_block_of_its_own():
    pdf = pymupdf.open(stream=compile_typst(b"= Fees\nThey are due.\n+ Rent\n  + Monthly"))
    assert [(block.role, block.level, letters(block.text)) for block in read_tags(pdf)] == [
        ("heading", 1, "fees"),
        ("paragraph", None, "theyaredue"),
        ("list_item", None, "1rent"),
        ("list_item", None, "1monthly"),
    ]


def test_another_version_of_a_scored_file_is_recognised(tmp_path):
    first, second, third = LIBRARIES[0].sentences
    pdf_of(f"Version 1. {first} {second}").save(tmp_path / "scored.pdf")
    scored = ScoredFiles([tmp_path / "scored.pdf"])
    assert scored.overlaps(pdf_of(f"Version 2, revised. {first} {second}", third))
    assert not scored.overlaps(pdf_of(third))

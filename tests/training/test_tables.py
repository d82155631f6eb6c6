"""The pages of tables have a true truth, and teach each table model both answers."""

import json
from collections import Counter

import pymupdf
import pytest

from tests.training.test_corpus import LIBRARIES
from training.corpus.tables.build import DOCUMENTS, build_tables
from training.corpus.truth import letters
from training.tables import STAGES, read_searches, table_examples


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    out = tmp_path_factory.mktemp("corpus")
    build_tables(out, LIBRARIES, seed=0, share=1 / DOCUMENTS)
    return out / "tables" / "0000.pdf"


def test_a_seed_always_gives_the_same_pages(document, tmp_path):
    build_tables(tmp_path, LIBRARIES, seed=0, share=1 / DOCUMENTS)
    assert (tmp_path / "tables" / "0000.pdf").read_bytes() == document.read_bytes()


def test_each_table_prints_its_text_within_the_boxes_of_its_rows(document):
    rows = json.loads(document.with_suffix(".json").read_bytes())["blocks"]
    words = [page.get_text("words") for page in pymupdf.open(document)]
    true, printed = Counter(), Counter()
    for row in rows:
        left, top, right, bottom = row["box"]
        true.update((row["table"], row["page"], letter) for letter in letters(row["text"]))
        for x0, y0, x1, y1, word, *_ in words[row["page"] - 1]:
            if left <= (x0 + x1) / 2 < right and top <= (y0 + y1) / 2 < bottom:
                printed.update((row["table"], row["page"], letter) for letter in letters(word))
    assert len(rows) > 50 and printed == true


def test_every_model_gets_examples_of_both_answers(document):
    searches = read_searches(document)
    examples = [example for stage in STAGES for example in table_examples(stage, document, searches)]
    models = ("table", "table header", "table row")
    assert {(e.model, e.answer) for e in examples} == {
        (m, answer) for m in models for answer in (False, True)
    }

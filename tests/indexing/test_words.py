"""Words are found as people type them."""

import pymupdf
import pytest

from pincite.indexing import Index
from pincite.indexing.search.query import query_terms, terms_in
from pincite.indexing.search.snippets import matched_spans
from pincite.loader.text.cleaning import join_lines
from tests.indexes import TOPICS, write_pdf

LINES = {
    "sales": "Sales came to $766,865 in the year.",
    "stock": "We hold 1250400 washers.",
    "law": "تنص المادة ٤٩ على احترام الدستور",
    "court": "المحكمة تفصل في المنازعات بين الأفراد",
    "notice": "平成28年の通知は廃止する。",
    "fees": "診療報酬の算定方法について定める。",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    write_pdf(folder / "manual.pdf", TOPICS)
    for name, line in LINES.items():
        with pymupdf.open() as pdf:
            pdf.new_page().insert_htmlbox((72, 200, 520, 300), f"<p>{line}</p>")
            pdf.save(folder / f"{name}.pdf")
    with Index(folder / "index", embedder="default") as index:
        index.sync(folder)
        yield index


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
@pytest.mark.parametrize(
    ("query", "file", "marked"),
    [
        ("766865", "sales", "766,865"),
        ("sales of 766 865", "sales", "766,865"),
        ("1,250,400", "stock", "1250400"),
        ("49", "law", "٤٩"),
        ("平成２８年", "notice", "平成28年"),
    ],
)
def test_the_exact_match_comes_first_and_is_marked(index, mode, query, file, marked):
    hit = index.search(query, mode=mode)[0]
    assert hit.chunk.source.endswith(f"{file}.pdf")
    assert (marked, True) in hit.snippet()
    assert not hit.is_weak


def test_english_vectors_add_no_hits_to_a_query_in_another_script(index):
    assert len(index.search("算定方法")) == 1
    assert index.search("конституция") == []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("1234567", "1.234.567,00 €"),
        ("1234567", "12,34,567"),
        ("1234567", "CHF 1'234'567"),
        ("766865", "766,865¹"),
        ("2022", "in 2022²"),
        ("1200", "١٬٢٠٠"),
        ("۴۹", "49"),
        ("كتاب", "بِالكتاب"),
        ("دستور", "الدستور"),
        ("الغاء", "الإلغاء"),
        ("محكمه", "للمحكمة"),
    ],
)
def test_spellings_that_are_the_same_word(query, text):
    assert terms_in(text, query_terms(query))
    assert matched_spans(text, query)


@pytest.mark.parametrize(("query", "text"), [("125", "0.12 5"), ("1250", "0.1 250"), ("12345", "1,2345")])
def test_digits_that_are_not_groups_stay_apart(query, text):
    assert not terms_in(text, query_terms(query))


def test_a_number_that_wraps_in_japanese_stays_whole():
    assert join_lines(["について（平成2", "8 年３月４日）"])[0] == "について（平成28年３月４日）"
    assert join_lines(["as of May 2", "8 days later"])[0] == "as of May 2 8 days later"
